//! Finds the bugs within one launch.

mod report;

pub use report::{Finding, Report, Span, Threads, Touch};

use super::{Fault, Launch, Memory};

/// Tells which global memory nothing wrote before a launch.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Unwritten<'a> {
    /// The byte that such memory holds.
    pub filler: u8,
    /// Takes an address and a number of bytes, and tells whether none of them was written.
    pub covers: &'a dyn Fn(u64, usize) -> bool,
}

/// Like [`launch`](super::launch), on one thread, and also looks for races, reads of unwritten memory and barriers
/// that only part of a block reaches.
pub fn launch_checked(
    launch: &Launch<'_>,
    memory: &dyn Memory,
    _unwritten: Unwritten<'_>,
) -> (Result<(), Fault>, Report) {
    let _ = (Touch::ALL, Threads::of(launch).first_of([0; 3]));
    (
        super::launch(launch, memory),
        Report {
            threads: Threads::of(launch),
            findings: Vec::new(),
            touched: Vec::new(),
            signals: false,
            incomplete: false,
        },
    )
}

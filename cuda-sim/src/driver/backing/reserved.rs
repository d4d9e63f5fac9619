//! The bytes behind a reserved range of addresses.
//!
//! They are one run of host memory, so that a copy or a library's routine can cross from one mapping into the next.
//! Only the pages that are used cost the host anything.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block::{PIECE, garbage};
use crate::driver::prelude::*;

/// Addresses are reserved and mapped in steps of this size.
pub(crate) const GRANULARITY: usize = 2 << 20;
const PIECES_IN_A_STEP: usize = GRANULARITY / PIECE;

pub(super) struct Reserved {
    pages: Pages,
    /// The mapped steps, and which of their pieces have been filled with garbage.
    steps: BTreeMap<usize, [bool; PIECES_IN_A_STEP]>,
}

impl Reserved {
    pub fn new(len: usize) -> Option<Self> {
        Some(Self { pages: Pages::of_len(len)?, steps: BTreeMap::new() })
    }

    pub fn set_mapped(&mut self, range: Range<usize>, is_mapped: bool) {
        for step in range.start / GRANULARITY..range.end / GRANULARITY {
            _ = if is_mapped {
                self.steps.insert(step, [false; PIECES_IN_A_STEP])
            } else {
                self.steps.remove(&step)
            };
        }
    }

    /// The host address of the first byte of all, once `range` is ready for use. It is a fault if that is not mapped.
    pub fn start(&mut self, range: Range<usize>) -> Status<*mut u8> {
        for piece in range.start / PIECE..range.end.div_ceil(PIECE) {
            let step = self.steps.get_mut(&(piece / PIECES_IN_A_STEP)).ok_or(ILLEGAL_ADDRESS)?;
            if !std::mem::replace(&mut step[piece % PIECES_IN_A_STEP], true) {
                // SAFETY: a mapped step lies within the pages.
                unsafe { self.pages.start.add(piece * PIECE).write_bytes(garbage(), PIECE) };
            }
        }
        Ok(self.pages.start)
    }
}

#[cfg(not(unix))]
use super::block::Block as Pages;

#[cfg(not(unix))]
impl Pages {
    fn of_len(len: usize) -> Option<Self> {
        Self::new(len, 4096)
    }
}

/// Host memory that may be far more than the host has, which its allocator would refuse.
#[cfg(unix)]
struct Pages {
    start: *mut u8,
    len: usize,
}

// SAFETY: the pages are this value's own.
#[cfg(unix)]
unsafe impl Send for Pages {}

#[cfg(unix)]
impl Pages {
    fn of_len(len: usize) -> Option<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the system chooses the address.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
        };
        (start != libc::MAP_FAILED).then(|| Self { start: start.cast(), len })
    }
}

#[cfg(unix)]
impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and nothing points into it any more.
        unsafe { libc::munmap(self.start.cast(), self.len) };
    }
}

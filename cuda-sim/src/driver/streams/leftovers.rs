//! With `CUDA_SIM_CHECK`, runs at exit the work that nothing has waited for. A missing wait is the usual cause of a race
//! between streams, and the check sees only what runs.

use std::sync::Once;

use super::queue::Halt;
use crate::driver::objects::allocation::Kind;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::State;
use crate::process;
use crate::report::say;

/// Called once the driver is initialised, so that the handler runs before the driver shuts down.
pub(super) fn run_at_exit() {
    extern "C" fn at_exit() {
        if process::usable().is_ok() {
            _ = std::panic::catch_unwind(run);
        }
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the C library runs or drops the handler before it unloads this code.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}

impl State {
    /// Whether queued work may call the program or touch its memory, which is no longer safe at exit.
    fn needs_the_program(&self) -> bool {
        let mut queued = self.streams.values().flat_map(|stream| &stream.queue.operations);
        self.allocations.values().any(|allocation| matches!(allocation.kind, Kind::Registered { .. }))
            || queued.any(|operation| match &operation.work {
                Work::Copy(copy) => copy.to.is_pageable() || (copy.from.is_pageable() && !copy.staged),
                work => matches!(work, Work::Host(_) | Work::Routine(_) | Work::Branch(_)),
            })
    }
}

fn run() {
    let mut state = State::lock();
    let ends = state.ends(state.contexts.keys());
    if !ends.is_empty() && state.needs_the_program() {
        return say("the program ends with work that it has not waited for, which goes unchecked");
    }
    for end in ends {
        while let Err(Halt::Ready(stream)) = state.advance(end) {
            let job = state.claim(stream, false);
            drop(state);
            // Nobody is left to end a kernel's wait.
            job.run(&|| State::lock().fault = Some(DEINITIALIZED));
            state = State::lock();
        }
    }
}

//! The events and streams that a context keeps for this crate's own use. It must be current for every call here.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};

use cuda_sys::driver::{CUstream, CUstream_flags, CUstream_st};

use super::fence::{Fence, SpareEvents};
use super::future::Watcher;
use crate::checked;
use crate::cleanup::{every_step, first_error};
use crate::context::ContextState;
use crate::error::Result;
use crate::ffi::{Raw, fetch};
use crate::process::lock;

/// A private stream of a context.
#[derive(Clone, Copy)]
pub(crate) enum Service {
    /// For work that a call waits for before it returns. Nothing else ever delays it.
    Setup,
    /// For frees that must wait for several streams, or have none of their own.
    Frees,
    /// For the staged copy whose turn it is. On a user's stream it could meet other threads' work.
    Staging,
    /// For what runs at once when a capture allocates or uploads.
    BesideCapture,
    /// For the legacy stream's late events. It is a blocking stream, so it waits for the legacy one. An event
    /// on that one itself would make the user's blocking streams wait for each other, and break their captures.
    AfterLegacy,
}

#[derive(Default)]
pub(crate) struct Support {
    pub(super) events: SpareEvents,
    pub(super) watcher: Watcher,
    /// The ends of streams that were destroyed with work under way.
    loose_ends: Mutex<VecDeque<Arc<Fence>>>,
    services: Mutex<[Option<Raw<CUstream_st>>; 5]>,
}

impl Support {
    pub(crate) fn service(&self, service: Service) -> Result<CUstream> {
        let flags = match service {
            Service::AfterLegacy => CUstream_flags::CU_STREAM_DEFAULT,
            _ => CUstream_flags::CU_STREAM_NON_BLOCKING,
        };
        match &mut lock(&self.services)[service as usize] {
            Some(stream) => Ok(stream.0),
            // SAFETY: the out-pointer is valid.
            slot => Ok(slot.insert(Raw(fetch(|raw| unsafe { checked::cuStreamCreate(raw, flags.0) })?)).0),
        }
    }

    /// Runs `reset` while no thread of ours calls the driver in this context.
    #[cfg(feature = "runtime")]
    pub(crate) fn without_watcher<T>(&self, reset: impl FnOnce() -> T) -> T {
        self.watcher.paused(reset)
    }

    /// Has the context's release wait for the end of a stream that is about to be destroyed, so that a fault in
    /// its work is not lost.
    pub(super) fn remember_end(&self, end: Arc<Fence>) -> Result<()> {
        /// Enough to keep the list short, and few enough to keep a stream's drop quick.
        const CHECKED: usize = 4;
        let mut ends = lock(&self.loose_ends);
        let count = ends.len().min(CHECKED);
        ends.push_back(end);
        every_step((0..count).map(|_| {
            // SAFETY: the context is current.
            let reached = unsafe { ends[0].is_reached() };
            if let Ok(true) = reached {
                ends.pop_front();
            } else {
                ends.rotate_left(1)
            }
            reached.map(drop)
        }))
    }
}

impl ContextState for Support {
    fn release(&mut self) -> Result<()> {
        self.watcher.close();
        let ends = mem::take(&mut *lock(&self.loose_ends));
        let services = mem::take(&mut *lock(&self.services)).into_iter().flatten();
        // SAFETY: these handles are the live context's, and each stream is destroyed once.
        let outcome = unsafe {
            every_step(
                (ends.into_iter().map(|end| end.wait()))
                    .chain(services.clone().map(|stream| checked::cuStreamSynchronize(stream.0)))
                    .chain(services.map(|stream| checked::cuStreamDestroy_v2(stream.0))),
            )
        };
        first_error(outcome, self.events.destroy())
    }
}

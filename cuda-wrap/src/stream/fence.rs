//! Fences: the events by which this crate orders its own work. A context uses them again and again.

use std::mem;
use std::sync::{Arc, Mutex};

use cuda_sys::driver::{CUevent_flags, CUevent_st, CUresult, CUstream};

use crate::cleanup::every_step;
use crate::context::ContextFlags;
use crate::error::Result;
use crate::ffi::{Raw, fetch};
use crate::process::lock;
use crate::{checked, process};

/// A context's unused events: first those on which a waiting thread spins, then those on which it sleeps.
#[derive(Clone, Default)]
pub(super) struct SpareEvents(Arc<Mutex<[Vec<Raw<CUevent_st>>; 2]>>);

/// A recorded event. Its holder keeps the context alive. When it drops, any thread may record the event next;
/// so a fence that was recorded in a capture must be kept until that capture has ended.
pub(crate) struct Fence {
    event: Raw<CUevent_st>,
    sleeps: bool,
    spare: SpareEvents,
}

impl SpareEvents {
    /// Records an event at the present end of `stream`.
    ///
    /// # Safety
    ///
    /// `stream` is a live stream of these events' context, which is current.
    pub(super) unsafe fn record(&self, stream: CUstream) -> Result<Fence> {
        // Any library can change a primary context's flags at any time.
        let sleeps = ContextFlags::of_current()?.contains(ContextFlags::SCHED_BLOCKING_SYNC);
        // SAFETY: the caller's promise.
        unsafe { self.record_as(stream, sleeps) }
    }

    /// Like [`record`](Self::record), whatever the context's flags. A stream takes only some dozens of pending events
    /// that a thread can sleep on; the next one blocks.
    ///
    /// # Safety
    ///
    /// As for `record`.
    pub(super) unsafe fn record_as(&self, stream: CUstream, sleeps: bool) -> Result<Fence> {
        let waiting = if sleeps { CUevent_flags::CU_EVENT_BLOCKING_SYNC.0 } else { 0 };
        let flags = CUevent_flags::CU_EVENT_DISABLE_TIMING.0 | waiting;
        let spare = lock(&self.0)[usize::from(sleeps)].pop();
        // SAFETY: the out-pointer is valid, the event is this context's, and the caller vouches for the stream.
        unsafe {
            let event = spare.map_or_else(|| fetch(|raw| checked::cuEventCreate(raw, flags)).map(Raw), Ok)?;
            let mut fence = Fence { event, sleeps, spare: self.clone() };
            fence.move_to(stream).map(|()| fence)
        }
    }

    /// The context must be current.
    pub(super) fn destroy(&self) -> Result<()> {
        let events = mem::take(&mut *lock(&self.0)).concat();
        // SAFETY: no fence has these events.
        every_step(events.into_iter().map(|event| unsafe { checked::cuEventDestroy_v2(event.0) }))
    }
}

impl Fence {
    /// Records the event again, at the present end of `stream`. Earlier waits for it stay as they are.
    ///
    /// # Safety
    ///
    /// `stream` is a live stream of the fence's context.
    pub(super) unsafe fn move_to(&mut self, stream: CUstream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { checked::cuEventRecord(self.event.0, stream) }
    }

    /// Makes `stream` wait for the event.
    ///
    /// # Safety
    ///
    /// `stream` and the fence's context are alive.
    pub(super) unsafe fn hold_back(&self, stream: CUstream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { checked::cuStreamWaitEvent(stream, self.event.0, 0) }
    }

    /// Blocks until the event is reached.
    ///
    /// # Safety
    ///
    /// The fence's context is alive.
    pub(crate) unsafe fn wait(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { checked::cuEventSynchronize(self.event.0) }
    }

    /// Ends a fence that has outlived the release of its context's spare events.
    ///
    /// # Safety
    ///
    /// The fence's context is alive.
    pub(crate) unsafe fn wait_and_destroy(self) -> Result<()> {
        // SAFETY: the caller's promise.
        let (waited, spare) = (unsafe { self.wait() }, self.spare.clone());
        drop(self);
        every_step([waited, spare.destroy()])
    }

    /// # Safety
    ///
    /// The fence's context is alive.
    pub(crate) unsafe fn is_reached(&self) -> Result<bool> {
        // SAFETY: the caller's promise.
        is_done(unsafe { checked::cuEventQuery(self.event.0) })
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        if !process::forked() {
            lock(&self.spare.0)[usize::from(self.sleeps)].push(self.event);
        }
    }
}

/// Reads the status of a query, in which "not ready" is an answer and no error.
pub(super) fn is_done(query: Result<()>) -> Result<bool> {
    match query {
        Err(error) if error.is(CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
        query => query.map(|()| true),
    }
}

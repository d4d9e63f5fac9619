//! Futures of the user's events.
//!
//! A future waits for the *recording* that its event had when the future was made, and asks the event itself for
//! as long as it can. Before the event is recorded again, destroyed or given away, a fence takes its place.

use std::sync::{Arc, Mutex, Weak};

use cuda_sys::driver::{CUevent, CUevent_st, CUstream_flags};

use super::{Position, Signal};
use crate::checked;
use crate::cleanup::first_error;
use crate::context::Context;
use crate::error::Result;
use crate::ffi::{Raw, fetch};
use crate::process::{self, lock};
use crate::stream::{Fence, Stream, Support, is_done};

/// What an event knows of its latest recording.
#[derive(Default)]
pub(in crate::stream) struct Latest(Mutex<(Option<Position>, Weak<Recording>)>);

/// One recording of an event, shared by its futures.
pub(in crate::stream) struct Recording(Mutex<Source>);

enum Source {
    Event(Raw<CUevent_st>),
    Fence(Fence),
    Known(Result<()>),
}

impl Latest {
    /// What a new future of `event`, which this belongs to, waits for.
    pub(in crate::stream) fn signal(&self, event: CUevent) -> (Signal, Position) {
        let (position, known) = &mut *lock(&self.0);
        let recording =
            known.upgrade().unwrap_or_else(|| Arc::new(Recording(Mutex::new(Source::Event(Raw(event))))));
        *known = Arc::downgrade(&recording);
        (Signal::Event(recording), position.get_or_insert_default().clone())
    }

    /// Runs `record`, which records the event on `stream`.
    pub(in crate::stream) fn replace(
        &self,
        stream: &Stream,
        record: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (position, known) = &mut *lock(&self.0);
        detach(known, stream.context());
        *position = match process::is_capturing() {
            true => record().map(|()| None),
            false => stream.in_lane(record).map(|((), position)| Some(position.without_timeline())),
        }?;
        Ok(())
    }

    /// Lets the pending futures do without the event, which is of `context`.
    pub(in crate::stream) fn detach(&self, context: &Context) {
        detach(&mut lock(&self.0).1, context);
    }
}

/// An error is the futures' to report.
fn detach(known: &mut Weak<Recording>, context: &Context) {
    let Some(recording) = std::mem::take(known).upgrade() else { return };
    let source = &mut *lock(&recording.0);
    if let Source::Event(event) = *source {
        // SAFETY: the event is alive until this returns, and its context is current.
        let replaced = context.identity().activate_for_release(|| unsafe { replacement(context, event.0) });
        *source = replaced.unwrap_or_else(|error| Source::Known(Err(error)));
    }
}

/// The fence goes on a new stream, where it waits for this event alone.
///
/// # Safety
///
/// `event` is a live event of `context`, which is current.
unsafe fn replacement(context: &Context, event: CUevent) -> Result<Source> {
    // SAFETY: the caller's promise, and the stream is ours. Its work still runs after it is destroyed.
    unsafe {
        if is_done(checked::cuEventQuery(event))? {
            return Ok(Source::Known(Ok(())));
        }
        let stream = fetch(|raw| checked::cuStreamCreate(raw, CUstream_flags::CU_STREAM_NON_BLOCKING.0))?;
        let fence = checked::cuStreamWaitEvent(stream, event, 0)
            .and_then(|()| context.state::<Support>().events.record_as(stream, false));
        first_error(fence.map(Source::Fence), checked::cuStreamDestroy_v2(stream))
    }
}

impl Recording {
    /// # Safety
    ///
    /// The event's context is alive.
    pub(super) unsafe fn is_reached(&self) -> Result<bool> {
        match &*lock(&self.0) {
            // SAFETY: the caller's promise, and the event goes only after `detach`, which needs this lock.
            Source::Event(event) => is_done(unsafe { checked::cuEventQuery(event.0) }),
            // SAFETY: the caller's promise.
            Source::Fence(fence) => unsafe { fence.is_reached() },
            Source::Known(outcome) => outcome.clone().map(|()| true),
        }
    }
}

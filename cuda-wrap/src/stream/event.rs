//! Events: points in a stream's work, to wait for and to time.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use cuda_sys::driver::{CUevent, CUevent_flags, CUevent_st, CUresult};

use super::future::Latest;
use super::{Stream, Work, capture, is_done};
use crate::checked;
use crate::cleanup::{Owned, Release, Resource, ResourceKind};
use crate::context::{Context, ContextFlags};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{Raw, fetch, flags};
use crate::gate::{Gate, Pass};
use crate::process;

flags! {
    /// How an event behaves. By default it keeps time, and a thread that waits for it spins unless the
    /// context has [`SCHED_BLOCKING_SYNC`](ContextFlags::SCHED_BLOCKING_SYNC).
    #[doc(alias = "CUevent_flags")]
    EventFlags {
        /// A thread that waits for the event sleeps.
        #[doc(alias = "CU_EVENT_BLOCKING_SYNC")]
        BLOCKING_SYNC = CUevent_flags::CU_EVENT_BLOCKING_SYNC,
        /// The event keeps no time, which makes it cheaper.
        #[doc(alias = "CU_EVENT_DISABLE_TIMING")]
        DISABLE_TIMING = CUevent_flags::CU_EVENT_DISABLE_TIMING,
        /// The event can be exported to another process. It implies `DISABLE_TIMING`.
        #[doc(alias = "CU_EVENT_INTERPROCESS")]
        INTERPROCESS = CUevent_flags::CU_EVENT_INTERPROCESS,
    }
}

/// A point in a stream's work. One that has never been recorded counts as reached.
///
/// ```
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let (stream, start, end) = (context.stream()?, context.event()?, context.event()?);
///
/// stream.record(&start)?;
/// let buffer = stream.zeros::<u8>(1 << 20)?;
/// stream.record(&end)?;
/// println!("{:?}", end.elapsed_since(&start)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUevent")]
pub struct Event(Owned<Handle>);

struct Handle {
    raw: Raw<CUevent_st>,
    context: Context,
    owned: bool,
    gate: Arc<Gate>,
    latest: Latest,
}

impl Context {
    /// Creates an event that keeps time.
    #[doc(alias = "cuEventCreate")]
    #[track_caller]
    pub fn event(&self) -> Result<Event> {
        self.event_with(EventFlags::default())
    }

    /// Creates an event with flags.
    #[track_caller]
    #[doc(alias = "cudaEventCreateWithFlags")]
    pub fn event_with(&self, mut flags: EventFlags) -> Result<Event> {
        let about = Resource::here(ResourceKind::Event);
        if flags.contains(EventFlags::INTERPROCESS) {
            flags |= EventFlags::DISABLE_TIMING;
        }
        self.release_quick();
        self.call(|| {
            // The driver applies the context's flag to streams alone.
            if ContextFlags::of_current()?.contains(ContextFlags::SCHED_BLOCKING_SYNC) {
                flags |= EventFlags::BLOCKING_SYNC;
            }
            // SAFETY: the out-pointer is valid, and the new event is ours.
            unsafe {
                let raw = fetch(|raw| checked::cuEventCreate(raw, flags.bits()))?;
                Ok(Event::wrap(self, raw, true, about))
            }
        })
    }
}

impl Stream {
    /// Moves `event`, which must be of this stream's context, to the present end of the stream.
    #[doc(alias = "cuEventRecord")]
    pub fn record(&self, event: &Event) -> Result<()> {
        self.context().check_owns("stream", event.0.about(), event.context().identity())?;
        let record = || {
            if process::is_capturing() && !capture::claim_event(&event.0.gate) {
                return Err(taken());
            }
            let _pass = event.0.pass()?;
            // SAFETY: the stream and the event are of the live context.
            event.latest().replace(self, || unsafe { checked::cuEventRecord(event.as_raw(), self.as_raw()) })
        };
        self.submit(Work::Capturable, |_| {}, record)
    }

    /// Makes later work on this stream wait for where `event` was last recorded; the host does not wait.
    /// The event may be of another context or device.
    #[doc(alias = "cuStreamWaitEvent")]
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.submit(
            Work::Capturable,
            |_| {},
            || {
                if event.context() != self.context() {
                    event.context().identity().check_alive()?;
                }
                let _pass = event.0.pass()?;
                // SAFETY: the contexts of both are alive.
                self.in_turn(|| unsafe { checked::cuStreamWaitEvent(self.as_raw(), event.as_raw(), 0) })
            },
        )
    }
}

impl Event {
    /// # Safety
    ///
    /// `raw` is an event of `context`. If `owned`, it is handed over; otherwise it outlives the handle.
    pub(crate) unsafe fn wrap(context: &Context, raw: CUevent, owned: bool, about: Resource) -> Self {
        let (gate, latest) = Default::default();
        Self(context.own(Handle { raw: Raw(raw), context: context.clone(), owned, gate, latest }, about))
    }

    pub(super) fn latest(&self) -> &Latest {
        &self.0.latest
    }

    /// Runs a call on the event that a capture forbids, with its context current.
    pub(crate) fn control<T>(&self, what: &str, call: impl FnOnce() -> Result<T>) -> Result<T> {
        self.context().call_outside_capture(what, || {
            let _pass = self.0.pass()?;
            call()
        })
    }

    /// The context that the event belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether the work before the event has finished. It does not wait.
    #[doc(alias = "cuEventQuery", alias = "query")]
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is of the live context.
        let query = || is_done(unsafe { checked::cuEventQuery(self.as_raw()) });
        self.control("query an event", query)
    }

    /// Blocks until the work before the event has finished.
    #[doc(alias = "cuEventSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is of the live context.
        let wait = || unsafe { checked::cuEventSynchronize(self.as_raw()) };
        self.control("synchronize an event", wait)?;
        self.context().release_quick();
        Ok(())
    }

    /// Waits for both events, and returns the GPU's time from `start` to this one, to about a microsecond.
    #[doc(alias = "cuEventElapsedTime")]
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        self.context().check_owns("later event", start.0.about(), start.context().identity())?;
        start.synchronize()?;
        self.synchronize()?;
        let elapsed = || {
            let _pass = start.0.pass()?;
            // SAFETY: the events are of the live context, and the out-pointer is valid.
            fetch(|out| unsafe { checked::cuEventElapsedTime_v1(out, start.as_raw(), self.as_raw()) })
        };
        let milliseconds = self.control("time an event", elapsed).map_err(|error| {
            if !error.is(CUresult::CUDA_ERROR_INVALID_HANDLE) {
                return error;
            }
            let cause = "both events must have been recorded, and neither made with DISABLE_TIMING";
            error.with_kind(ErrorKind::InvalidInput).with_cause(cause)
        })?;
        Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).map_err(|_| {
            Error::new(
                ErrorKind::InvalidInput,
                format!("the start event is {} ms after this one", -milliseconds),
            )
        })
    }

    /// Destroys the event; work that waits for it still does.
    #[doc(alias = "cuEventDestroy")]
    pub fn close(self) -> Result<()> {
        self.0.close()
    }

    /// The C handle, which stays ours. It is a `cudaEvent_t` too.
    #[must_use]
    pub fn as_raw(&self) -> CUevent {
        self.0.raw.0
    }

    /// Uses an event that stays its owner's.
    ///
    /// # Safety
    ///
    /// `raw` is an event of `context`, which the driver cannot check, and outlives the handle. If the handle drops in
    /// a callback or a capture, `raw` also outlives its [futures](Self::finished).
    #[track_caller]
    pub unsafe fn borrow_raw(context: &Context, raw: CUevent) -> Result<Self> {
        context.check_handle("event", raw)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::wrap(context, raw, false, Resource::here(ResourceKind::Event)) })
    }

    /// Adopts an event, which the handle destroys. After an error it is still the caller's.
    ///
    /// # Safety
    ///
    /// `raw` is a live event of `context` that the caller owns and does not destroy.
    #[track_caller]
    pub unsafe fn from_raw(context: &Context, raw: CUevent) -> Result<Self> {
        // SAFETY: it stays alive, as it becomes ours.
        let mut event = unsafe { Self::borrow_raw(context, raw) }?;
        event.0.owned = true;
        Ok(event)
    }

    /// Gives the event to the caller, who must keep its context alive and call `cuEventDestroy`; a borrowed
    /// one stays its owner's.
    pub fn into_raw(mut self) -> Result<CUevent> {
        self.context().check_handle("event", self.as_raw())?;
        self.latest().detach(self.context());
        self.0.owned = false;
        Ok(self.as_raw())
    }
}

impl Handle {
    /// Keeps other threads' captures from recording the event, or fails if one has. This thread's own
    /// capture needs no pass.
    fn pass(&self) -> Result<Option<Pass<'_>>> {
        if capture::has_event(&self.gate) { Ok(None) } else { self.gate.pass().map(Some).ok_or_else(taken) }
    }
}

#[cold]
fn taken() -> Error {
    Error::new(ErrorKind::Capture, "another thread is capturing a graph in which it has recorded this event")
}

impl Release for Handle {
    fn release(&mut self) -> Result<()> {
        self.latest.detach(&self.context);
        if !self.owned {
            return Ok(());
        }
        let _pass = self.pass()?;
        // SAFETY: the event is ours, and nothing refers to it any more.
        self.context.identity().activate_for_release(|| unsafe { checked::cuEventDestroy_v2(self.raw.0) })
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("raw", &self.as_raw()).field("context", self.context()).finish()
    }
}

//! Streams: the handle, and the ways to get one.

mod callback;
mod capture;
mod event;
mod fence;
mod fixed_options;
mod future;
mod graph;
mod member;
mod order;
mod per_thread;
mod queue;
mod raw;
mod registry;
mod submit;
mod support;
mod uses;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use capture::{is_only_in_capture, keep_priorities_in_graph};
use cuda_sys::driver::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream, CUstream_flags};
pub use event::{Event, EventFlags};
pub(crate) use fence::Fence;
use fence::is_done;
pub(crate) use fixed_options::PROGRAMMATIC_EDGES;
pub use future::Finished;
pub(crate) use future::{Position, Wait, check_reached, polled_after_end};
pub use graph::Graph;
pub(crate) use order::{Access, Dependency, History, Timeline, Tracked};
pub(crate) use queue::Kind;
use queue::Queue;
use registry::StreamLocks;
pub use submit::Work;
pub(crate) use support::{Service, Support};
pub use uses::Uses;

use crate::checked;
use crate::cleanup::{self, Key, Owned, Release, Resource, ResourceKind, Which, first_error};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;
use crate::gate::Pass;
use crate::process::lock;

/// A queue of GPU work. Clones are cheap and name the same queue.
///
/// Work on one stream runs in order, and streams run beside each other. Buffers order themselves between
/// streams: a stream that reads one waits for its last writer, and one that writes or frees it waits for
/// all. Streams that this crate creates do not wait for the legacy default stream.
///
/// ```
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let (first, second) = (context.stream()?, context.stream()?);
///
/// let mut buffer = first.zeros::<u32>(3)?;
/// first.fill(&mut buffer, 7)?;
/// assert_eq!(second.download(&buffer)?, [7, 7, 7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUstream")]
#[derive(Clone)]
pub struct Stream(Arc<Owned<Handle>>);

struct Handle {
    timeline: Arc<Timeline>,
    /// Takes the place of `timeline` once the clones only borrow the stream.
    after_into_raw: OnceLock<Arc<Timeline>>,
    locks: Arc<StreamLocks>,
    attachments: [OnceLock<Box<dyn Attachment>>; 2],
    context: Context,
}

/// What `memory` keeps for a stream's handle, and must finish with while the stream is still there.
pub(crate) trait Attachment: Any + Send + Sync {
    /// Runs before each attempt to release the stream. A temporary error puts that off.
    fn close(&self, context: &Context) -> Result<()>;
}

impl Context {
    /// Creates a stream.
    #[doc(alias = "cuStreamCreate")]
    #[track_caller]
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// Creates a stream whose kernels go before those of streams with a higher number. The driver clamps
    /// `priority` to [`stream_priorities`](Self::stream_priorities).
    #[doc(alias = "cuStreamCreateWithPriority")]
    #[track_caller]
    pub fn stream_with_priority(&self, priority: i32) -> Result<Stream> {
        let about = Resource::here(ResourceKind::Stream);
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING.0;
        self.release_quick();
        self.call(|| {
            // SAFETY: the out-pointer is valid, and the new stream is ours.
            unsafe {
                let raw = fetch(|raw| checked::cuStreamCreateWithPriority(raw, flags, priority))?;
                Ok(Stream::wrap(self, raw, Kind::Owned, about))
            }
        })
    }
}

impl Stream {
    /// # Safety
    ///
    /// `raw` is a stream of `context`, and `kind` tells the truth of it.
    pub(crate) unsafe fn wrap(context: &Context, raw: CUstream, kind: Kind, about: Resource) -> Self {
        let (timeline, locks) = (context.timeline_of(raw, kind), context.locks_of(raw));
        let (after_into_raw, attachments) = Default::default();
        let handle = Handle { timeline, after_into_raw, locks, attachments, context: context.clone() };
        Self(Arc::new(context.own(handle, about)))
    }

    /// One of the private streams of `context`, which must be current.
    pub(crate) fn service(context: &Context, service: Service, about: Resource) -> Result<Self> {
        let raw = context.state::<Support>().service(service)?;
        // SAFETY: the stream lives as long as the context.
        Ok(unsafe { Self::wrap(context, raw, Kind::Lasting, about) })
    }

    /// The context that the stream belongs to.
    #[inline]
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The stream's priority; a lower number is more urgent.
    #[doc(alias = "cuStreamGetPriority")]
    pub fn priority(&self) -> Result<i32> {
        self.control("ask for a stream's priority", || {
            // SAFETY: the stream is alive and the out-pointer valid.
            fetch(|out| unsafe { checked::cuStreamGetPriority(self.as_raw(), out) })
        })
    }

    /// Whether all work on the stream has finished. It does not wait.
    #[doc(alias = "cuStreamQuery", alias = "query")]
    pub fn is_done(&self) -> Result<bool> {
        is_done(self.watch_finish("query a stream", checked::cuStreamQuery))
    }

    /// Whether work given to the stream now would go into a graph instead of running. That is so while any code
    /// captures it, and inside the closure of a [`capture`](Self::capture) on any stream of its context. The
    /// legacy stream is never captured.
    #[doc(alias = "cuStreamIsCapturing", alias = "capture_status")]
    pub fn is_capturing(&self) -> Result<bool> {
        self.context().call(|| match self.pass() {
            _ if self.is_legacy() => Ok(false),
            Ok(_pass) if !capture::is_in(self.context()) => self.queue().is_capturing(),
            _ => Ok(true),
        })
    }

    /// Blocks until all work on the stream has finished. It then releases the handles that the stream's
    /// [callbacks](Self::add_callback) have dropped, and waits as those drops would have.
    #[doc(alias = "cuStreamSynchronize")]
    pub fn synchronize(&self) -> Result<()> {
        self.watch_finish("synchronize a stream", checked::cuStreamSynchronize)?;
        cleanup::release_all(Which::From(self.callback_site()));
        self.context().release_quick();
        Ok(())
    }

    /// Gives up this handle, and destroys the stream if it was the last owner; its work still finishes.
    ///
    /// Clones own the stream, and so do buffers whose latest write is on it. If any remain, the error is
    /// [`InUse`](crate::ErrorKind::InUse) and names them.
    #[doc(alias = "cuStreamDestroy")]
    pub fn close(self) -> Result<()> {
        cleanup::close_shared(self.0)
    }

    /// Makes a driver call whose success shows that the stream's earlier work has finished.
    fn watch_finish(&self, what: &str, call: unsafe fn(CUstream) -> Result<()>) -> Result<()> {
        self.control(what, || {
            let timeline = self.timeline();
            // The wait counts too, as it covers what other code has enqueued.
            let count = timeline.count_work();
            // SAFETY: the stream is alive.
            unsafe { call(self.as_raw()) }.map(|()| timeline.set_finished(count))
        })
    }

    pub(crate) fn key(&self) -> Key {
        Key::of(&self.0)
    }

    /// The handle's attachment of this type, made on first need. A stream that other code destroys has none.
    pub(crate) fn attachment<T: Attachment>(&self, make: impl Fn() -> T) -> Option<&T> {
        let slots = self.0.attachments.iter().filter(|_| self.queue().is_owned() || self.is_legacy());
        let mut values = slots.map(|slot| slot.get_or_init(|| Box::new(make())));
        values.find_map(|value| (&**value as &dyn Any).downcast_ref())
    }

    /// The timeline of the queue that this thread reaches through the handle.
    #[inline]
    pub(crate) fn timeline(&self) -> Cow<'_, Arc<Timeline>> {
        match self.is_shared() {
            true => Cow::Borrowed(self.0.after_into_raw.get().unwrap_or(&self.0.timeline)),
            false => Cow::Owned(self.context().timeline_of(CU_STREAM_PER_THREAD, Kind::Borrowed)),
        }
    }

    #[inline]
    fn queue(&self) -> &Queue {
        &self.0.timeline.queue
    }

    /// Records an event at the present end of the stream. The context must be current.
    pub(crate) fn fence(&self) -> Result<Fence> {
        self.queue().record()
    }

    /// Keeps our captures off the stream, or fails if another thread's is on it.
    #[inline]
    fn pass(&self) -> Result<Pass<'_>> {
        let refusal = || if self.is_legacy() { legacy_would_break_a_capture() } else { taken() };
        self.0.locks.gate.pass().ok_or_else(refusal)
    }

    /// Runs a `cuGraphLaunch` or `cuStreamWaitEvent` on the stream; see [`StreamLocks::turn`].
    fn in_turn(&self, call: impl FnOnce() -> Result<()>) -> Result<()> {
        let _turn = self.is_shared().then(|| lock(&self.0.locks.turn));
        call()
    }

    fn is_legacy(&self) -> bool {
        self.as_raw() == CU_STREAM_LEGACY
    }

    /// Whether other threads reach the same queue through this handle.
    #[inline]
    fn is_shared(&self) -> bool {
        self.as_raw() != CU_STREAM_PER_THREAD
    }
}

/// The error at a stream's closed gate.
#[cold]
fn taken() -> Error {
    let message = "another thread is capturing a graph on this stream, or is in its into_raw";
    Error::new(ErrorKind::Capture, message)
}

#[cold]
fn legacy_would_break_a_capture() -> Error {
    let message = "cannot use the legacy default stream while a graph is being captured on a stream that it \
                   waits for, such as a per-thread default stream; capture on one from Context::stream";
    Error::new(ErrorKind::Capture, message)
}

impl Release for Handle {
    fn release(&mut self) -> Result<()> {
        let attachments = self.attachments.iter().filter_map(OnceLock::get);
        let closed = cleanup::every_step(attachments.map(|attachment| attachment.close(&self.context)));
        if closed.as_ref().is_err_and(Error::is_temporary) {
            return closed;
        }
        self.attachments = Default::default();
        first_error(self.destroy(), closed)
    }
}

impl Handle {
    fn destroy(&self) -> Result<()> {
        if !self.timeline.queue.is_owned() {
            return Ok(());
        }
        let (timeline, raw) = (&self.timeline, self.timeline.queue.raw.0);
        self.context.identity().activate_for_release(|| {
            let is_idle = match timeline.queue.is_capturing() {
                Ok(true) => return Err(Error::during_capture("destroy a stream")),
                // SAFETY: the stream is alive.
                asked => asked.and_then(|_| is_done(unsafe { checked::cuStreamQuery(raw) })),
            };
            let sealed = match if let Ok(true) = is_idle { Ok(None) } else { timeline.seal() } {
                Ok(Some(end)) => self.context.state::<Support>().remember_end(end.fence),
                // Buffers that it has read may still need an event, and so the stream itself.
                Err(error) if Arc::strong_count(timeline) > 1 => {
                    return first_error(is_idle.map(drop), Err(error));
                }
                unneeded => {
                    timeline.seal_finished();
                    unneeded.map(drop)
                }
            };
            // SAFETY: the stream is ours, and nothing refers to it any more.
            cleanup::every_step([is_idle.map(drop), sealed, unsafe { checked::cuStreamDestroy_v2(raw) }])
        })
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("raw", &self.as_raw()).field("context", self.context()).finish()
    }
}

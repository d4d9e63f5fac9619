//! Futures.
//!
//! Each future waits for an event. Its first `poll` asks the driver, and then leaves a waker with the context's
//! [`Watcher`], a thread that asks again from time to time; [`pace`] decides when. The driver's
//! own ways to wake a thread do not serve. A callback holds up its stream, and waits for every other stream's
//! callbacks. An event to sleep on needs a thread for each stream, and the 57th pending one blocks its recording.
//!
//! A stream reaches its events in order, so the watcher asks only about the first of each [`Lane`].

mod lane;
mod pace;
mod recording;
mod wait;
mod watcher;

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll};

pub(crate) use lane::{Lane, Position};
pub(super) use recording::Latest;
use wait::Signal;
pub(crate) use wait::{Wait, check_reached, polled_after_end};
pub(super) use watcher::Watcher;

use super::{Event, Stream};
use crate::cleanup::{Entry, Resource, ResourceKind};
use crate::error::Result;

/// The future of [`Stream::finished`] and [`Event::finished`], for any executor.
///
/// It keeps the context alive, but not the stream or the event. A fault, a reset or the end of the context completes
/// it with that error. Neither polling nor cancelling it waits, and the work runs whether it is awaited or not.
///
/// ```
/// async fn clear(stream: &cuda_wrap::Stream, buffer: &mut cuda_wrap::Buffer<f32>) -> cuda_wrap::Result<()> {
///     stream.fill(buffer, 0.0)?;
///     stream.finished().await
/// }
/// ```
#[must_use = "a future does nothing unless it is awaited"]
pub struct Finished(Result<(Entry, Wait)>);

impl Stream {
    /// A future for the work that the stream has now. Later work is neither waited for nor held up. Any error comes
    /// from the future, such as that of a stream that is being captured.
    #[doc(alias = "cuStreamAddCallback", alias = "cuStreamSynchronize")]
    #[track_caller]
    pub fn finished(&self) -> Finished {
        Finished::new(self.control("await a stream", || {
            let (fence, position) = self.fence_to_await()?;
            Ok(Wait::for_fence(self.context(), fence, position))
        }))
    }
}

impl Event {
    /// A future for the work before the event, as it was last recorded. Recording the event again or dropping it
    /// changes nothing for the future; but if C code or another process records it, the future follows.
    #[doc(alias = "cuEventSynchronize")]
    #[track_caller]
    pub fn finished(&self) -> Finished {
        Finished::new(self.control("await an event", || {
            let (signal, position) = self.latest().signal(self.as_raw());
            Ok(Wait::new(self.context(), signal, position))
        }))
    }
}

impl Finished {
    #[track_caller]
    fn new(wait: Result<Wait>) -> Self {
        let about = Resource::here(ResourceKind::Future);
        Self(wait.map(|wait| (Entry::new(about, wait.context().key()), wait)))
    }
}

impl Future for Finished {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        self.0.as_mut().map_err(|error| error.clone())?.1.poll(task)
    }
}

impl fmt::Debug for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Finished").field(&self.0.as_ref().map(|(_, wait)| wait.context())).finish()
    }
}

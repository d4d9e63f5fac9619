//! What every future does: polling, and cancelling.

use std::mem::{self, ManuallyDrop};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::task::{self, Poll, ready};
use std::time::Instant;

use super::Position;
use super::pace::Style;
use super::recording::Recording;
use super::watcher::Ticket;
use crate::cleanup::{self, Place};
use crate::context::{Context, ContextFlags, Identity};
use crate::error::{Error, ErrorKind, Result};
use crate::process::{self, Mode};
use crate::stream::{Fence, Support};

/// An event to wait for. It must be dropped before its context is released.
#[derive(Clone)]
pub(in crate::stream) enum Signal {
    Fence(Arc<Fence>),
    Event(Arc<Recording>),
}

/// A future's wait for its event.
pub(crate) struct Wait {
    stage: Stage,
    position: Position,
    context: ManuallyDrop<Context>,
}

// A waker's panic leaves a wait as it was.
impl UnwindSafe for Wait {}
impl RefUnwindSafe for Wait {}

enum Stage {
    /// `poll` asks the driver itself, and has done so since this time and in this style.
    Asking(Signal, Option<(Instant, Style)>),
    Watched(Ticket),
    Ended(Result<()>),
}

impl Signal {
    /// Asks the driver. `context`, which is the event's, must not be released meanwhile.
    pub(super) fn is_reached(&self, context: &Identity) -> Result<bool> {
        // SAFETY: the context is alive.
        let reached = context.activate_for_release(|| unsafe {
            match self {
                Self::Fence(fence) => fence.is_reached(),
                Self::Event(recording) => recording.is_reached(),
            }
        });
        // A reset on another thread may have come between the check and the query.
        reached.map_err(|error| context.check_alive().err().filter(Error::is_stale).unwrap_or(error))
    }
}

impl Wait {
    pub(in crate::stream) fn new(context: &Context, signal: Signal, position: Position) -> Self {
        position.set_awaited();
        Self { stage: Stage::Asking(signal, None), position, context: ManuallyDrop::new(context.clone()) }
    }

    /// `fence` is of `context`, and was recorded at `position`.
    pub(crate) fn for_fence(context: &Context, fence: Arc<Fence>, position: Position) -> Self {
        Self::new(context, Signal::Fence(fence), position)
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    /// Once it is ready, it gives the same outcome again.
    pub(crate) fn poll(&mut self, task: &task::Context<'_>) -> Poll<Result<()>> {
        if process::forked() {
            return Poll::Ready(process::check_usable());
        }
        let outcome = ready!(self.advance(task));
        if outcome.is_ok() {
            self.position.set_finished();
        }
        self.stage = Stage::Ended(outcome.clone());
        self.context.release_quick();
        Poll::Ready(outcome)
    }

    fn advance(&mut self, task: &task::Context<'_>) -> Poll<Result<()>> {
        // In a callback or a capture, the driver is left to the watcher.
        let (identity, may_ask) = (self.context.identity(), process::mode() == Mode::Normal);
        match &mut self.stage {
            Stage::Asking(signal, begun) => {
                if may_ask && signal.is_reached(identity)? {
                    return Poll::Ready(Ok(()));
                }
                let (since, style) = match *begun {
                    Some(begun) => begun,
                    None if may_ask => {
                        (Instant::now(), Style::of(identity.activate(ContextFlags::of_current)?))
                    }
                    None => (Instant::now(), Style::default()),
                };
                *begun = Some((since, style));
                let pace = &self.position.lane.pace;
                let spins = style == Style::Spin && self.position.is_last();
                let stays = may_ask && (spins || pace.should_poll_again(style, since.elapsed()));
                let watcher = &self.context.state::<Support>().watcher;
                let Some(watcher) = (if stays { None } else { watcher.running(identity)? }) else {
                    task.waker().wake_by_ref();
                    return Poll::Pending;
                };
                let ticket = watcher.watch(signal.clone(), &self.position, style, since, task.waker());
                self.stage = Stage::Watched(ticket);
                Poll::Pending
            }
            // The results of the work are gone too if a reset has come since.
            Stage::Watched(ticket) => ticket
                .poll(task.waker())
                .map(|outcome| outcome.and_then(|()| if may_ask { identity.check_alive() } else { Ok(()) })),
            Stage::Ended(outcome) => Poll::Ready(outcome.clone()),
        }
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let stage = mem::replace(&mut self.stage, Stage::Ended(Ok(())));
        // SAFETY: `self` is never used again.
        let context = unsafe { ManuallyDrop::take(&mut self.context) };
        match stage {
            _ if process::forked() => mem::forget(stage),
            Stage::Ended(_) => {}
            // This may be the last handle of the context, whose release waits.
            _ => {
                drop(stage);
                cleanup::without_waiting(context.site(Place::Call), || drop(context));
            }
        }
    }
}

/// For the release of what a cancelled copy uses: it is put off until `end`, which is of `context`, is reached.
pub(crate) fn check_reached(context: &Context, end: &Fence) -> Result<()> {
    // SAFETY: the context is alive.
    match context.identity().activate_for_release(|| unsafe { end.is_reached() })? {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::InCallback, "its copy is still under way")),
    }
}

/// The error of a future that has given its value already.
#[cold]
pub(crate) fn polled_after_end() -> Error {
    Error::new(ErrorKind::InvalidInput, "the future was polled again after it had completed")
}

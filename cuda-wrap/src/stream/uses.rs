//! What happens to each piece of memory that some work declares, before and after that work is enqueued.

use std::sync::Arc;
use std::{fmt, mem};

use super::order::{Access, Dependency, History, Point, Timeline, Tracked};
use super::queue::Kind;
use super::{Stream, capture};
use crate::cleanup::{self, Place, Retained, first_error};
use crate::context::beside_capture;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The work is about to be enqueued, so its stream must wait for the uses that conflict with it.
    Wait,
    /// It has been enqueued with this count.
    Note(u64),
    /// It has finished.
    Forget,
    /// It goes into this thread's capture.
    Capture,
}

/// Collects what some work uses: a launch, through [`Arg`](crate::Arg), or a call of
/// [`extend::submit`](crate::extend::submit).
pub struct Uses<'a, 'stream> {
    stream: &'stream Stream,
    context_id: u64,
    timeline: &'a Arc<Timeline>,
    step: Step,
    /// Whether the stream is in a capture that is not this thread's. The driver is asked only where it matters.
    is_captured: Option<bool>,
    /// One early event serves all the memory of the work.
    early: Option<Point>,
    outcome: Result<()>,
}

impl<'a, 'stream> Uses<'a, 'stream> {
    #[inline]
    pub(super) fn new(
        stream: &'stream Stream,
        timeline: &'a Arc<Timeline>,
        is_captured: Option<bool>,
    ) -> Self {
        let (context_id, step) = (stream.context().id(), Step::Wait);
        Self { stream, context_id, timeline, step, is_captured, early: None, outcome: Ok(()) }
    }

    /// Takes `step` for all that `declare` names, and returns the first error.
    #[inline]
    pub(super) fn run(&mut self, step: Step, declare: impl FnOnce(&mut Self)) -> Result<()> {
        self.step = step;
        declare(self);
        mem::replace(&mut self.outcome, Ok(()))
    }

    /// Declares a use of memory, which must be of the stream's context or open to its device.
    #[inline(always)]
    pub(crate) fn add(&mut self, memory: &Arc<impl Tracked>, access: Access) {
        if !self.is_open(memory.history(), access) {
            self.check_and_add(memory, access);
        }
    }

    #[cold]
    fn check_and_add(&mut self, memory: &Arc<impl Tracked>, access: Access) {
        let (history, context) = (memory.history(), self.stream.context());
        let is_open = history.context.id != self.context_id && memory.is_open_to(context.device());
        let owner = &history.context;
        match if is_open { owner.check_alive() } else { context.check_owns("stream", history.about, owner) } {
            Ok(()) => self.add_from_any_context(memory, access),
            refused => self.keep_first_error(refused),
        }
    }

    /// Declares a use of memory whose context the caller has found alive.
    pub(crate) fn add_from_any_context(&mut self, memory: &Arc<impl Tracked>, access: Access) {
        self.take_step(memory.history(), access, &|| memory.clone());
    }

    /// Declares a use that a graph has captured.
    pub(super) fn add_replayed(&mut self, memory: &Arc<dyn Tracked>, access: Access) {
        if !self.is_open(memory.history(), access) {
            self.take_step(memory.history(), access, &|| memory.clone());
        }
    }

    /// Declares something that a graph of this work must keep alive.
    #[inline]
    pub(crate) fn keep_in_graph<T: Send + Sync + 'static>(&mut self, resource: &Arc<T>) {
        if let Step::Capture = self.step {
            capture::keep(resource.clone());
        }
    }

    /// The fast path, which takes no lock. It tells whether that was all there was to do.
    #[inline(always)]
    fn is_open(&self, history: &History, access: Access) -> bool {
        history.context.id == self.context_id
            && match self.step {
                Step::Wait => history.is_open_for(self.timeline, access),
                Step::Note(count) => history.extend_open(self.timeline, access, count),
                Step::Forget | Step::Capture => false,
            }
    }

    fn take_step(&mut self, history: &History, access: Access, share: &dyn Fn() -> Arc<dyn Tracked>) {
        // The steps that call the driver activate the context again, since `declare` may have pushed another.
        let context = self.stream.context().identity();
        // An entry that goes may be the last thing to hold another context.
        let outcome = cleanup::without_waiting(self.stream.context().site(Place::Call), || match self.step {
            Step::Wait => {
                self.thin_out(history)?;
                let earlier = history.dependencies(Some(self.timeline), access);
                if earlier.is_empty() { Ok(()) } else { context.activate(|| self.wait_for(earlier)) }
            }
            Step::Note(count) => self.note(history, access, count),
            Step::Forget => {
                history.forget(|work| work.precedes(self.timeline, self.timeline.finished()));
                Ok(())
            }
            Step::Capture => context.activate(|| capture::uses(self.stream, share(), access)),
        });
        self.keep_first_error(outcome);
    }

    pub(crate) fn keep_first_error(&mut self, outcome: Result<()>) {
        self.outcome = mem::replace(&mut self.outcome, Ok(())).and(outcome);
    }

    fn wait_for(&mut self, dependencies: Vec<Dependency>) -> Result<()> {
        let context = self.stream.context().identity();
        for earlier in dependencies {
            if self.is_captured()? {
                // A capture cannot depend on work outside it, so that work finishes first.
                beside_capture(|| earlier.wait(context))?;
            } else if !earlier.precedes(self.timeline, u64::MAX)
                && let Some(point) = earlier.live_point(context)?
            {
                // SAFETY: the stream is alive, and so is the point's context.
                self.stream.in_turn(|| unsafe { point.fence.hold_back(self.stream.as_raw()) })?;
                self.timeline.note_wait(&earlier.timeline, point.count);
            }
        }
        Ok(())
    }

    /// Keeps the history of memory that ever new streams read from growing without end.
    fn thin_out(&self, history: &History) -> Result<()> {
        let Some(crowd) = history.crowd() else { return Ok(()) };
        let is_local = |timeline: &&Arc<Timeline>| timeline.queue.context.identity.id == self.context_id;
        for timeline in crowd.iter().filter(is_local).filter(|timeline| timeline.may_be_gone()) {
            if let Some(point) = timeline.pending_point()
                // SAFETY: the fence's context is the stream's, which is alive.
                && beside_capture(|| unsafe { point.fence.is_reached() })?
            {
                timeline.set_finished(point.count);
            }
        }
        history.forget(|work| work.has_finished() && work.timeline.may_be_gone());
        Ok(())
    }

    fn note(&mut self, history: &History, access: Access, count: u64) -> Result<()> {
        let (stream, kind) = (self.stream, self.timeline.queue.kind);
        let is_early = kind == Kind::Borrowed || history.take_early_event(access);
        let early = if is_early { self.early_event() } else { Ok(None) };
        let retain = || match (kind, access) {
            (Kind::Owned, Access::Write) => Some(Retained::new(history.about, stream.0.clone())),
            // A peer's `close` must know that we still use its context.
            _ => (stream.context().id() != history.context.id)
                .then(|| stream.context().retained_by(history.about)),
        };
        match (early, kind) {
            // The work is in other code's graph, and has not run.
            (Ok(None), Kind::Borrowed) => Ok(()),
            // Nothing could wait for this work later, so it must not outlive the call.
            (Err(error), Kind::Borrowed) => first_error(Err(error), stream.finish()),
            (early, _) => {
                history.note(self.timeline, access, count, early.clone().ok().flatten(), retain);
                early.map(drop)
            }
        }
    }

    /// `None` in other code's capture, where an event would not run.
    fn early_event(&mut self) -> Result<Option<Point>> {
        if self.early.is_none() {
            let (context, timeline) = (self.stream.context().identity(), self.timeline);
            self.early =
                context.activate(|| (!self.is_captured()?).then(|| timeline.record_early()).transpose())?;
        }
        Ok(self.early.clone())
    }

    fn is_captured(&mut self) -> Result<bool> {
        let is_captured = self.is_captured.map_or_else(|| self.timeline.queue.is_capturing(), Ok)?;
        Ok(*self.is_captured.insert(is_captured))
    }
}

impl fmt::Debug for Uses<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Uses").finish_non_exhaustive()
    }
}

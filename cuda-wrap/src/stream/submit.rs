//! The one path by which work reaches a stream.

use std::sync::Arc;

use super::order::{Access, History, Timeline, Tracked};
use super::queue::Kind;
use super::uses::{Step, Uses};
use super::{Stream, capture};
use crate::checked;
use crate::cleanup::{Resource, first_error};
use crate::context::beside_capture;
use crate::error::{Error, Result};
use crate::gate::Pass;
use crate::process;

/// How some work relates to graph capture and to the host. The text names the work in the error that a capture
/// gets, and completes "cannot …".
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Work {
    /// It only adds to the stream, so a graph can capture it.
    Capturable,
    /// It only adds to the stream, but must run exactly once, or calls what a capture forbids.
    NotCapturable(&'static str),
    /// It borrows host memory or gives a result to the host, so the stream is waited for before the call returns.
    Blocking(&'static str),
}

impl Stream {
    /// Runs `enqueue` with the context current, after the stream has been made to wait for what `declare`
    /// names. `enqueue` may fail halfway, so its work is noted either way.
    #[inline]
    pub(crate) fn submit<T>(
        &self,
        work: Work,
        declare: impl Fn(&mut Uses<'_, '_>),
        enqueue: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let outcome = self.context().call(|| {
            let _pass = match work {
                Work::Capturable if process::is_capturing() => {
                    return self.capture_uses(&declare).and_then(|()| enqueue());
                }
                Work::Capturable => self.pass()?,
                Work::NotCapturable(what) | Work::Blocking(what) => self.pass_outside_capture(what)?,
            };
            let (timeline, is_blocking) =
                (self.timeline(), self.must_wait_now() || matches!(work, Work::Blocking(_)));
            let mut uses = Uses::new(self, &timeline, (!matches!(work, Work::Capturable)).then_some(false));
            uses.run(Step::Wait, &declare)?;
            let mut outcome = enqueue();
            let count = timeline.count_work();
            if is_blocking {
                outcome = first_error(outcome, self.finish().map(|()| timeline.set_finished(count)));
                if outcome.is_ok() {
                    return first_error(outcome, uses.run(Step::Forget, &declare));
                }
            }
            first_error(outcome, uses.run(Step::Note(count), &declare))
        });
        if let Work::Blocking(_) = work {
            self.context().release_quick();
        }
        outcome
    }

    /// Runs a call on the stream that declares no memory and that a capture forbids.
    pub(crate) fn control<T>(&self, what: &str, call: impl FnOnce() -> Result<T>) -> Result<T> {
        self.context().call(|| {
            let (_pass, must_wait) = (self.pass_outside_capture(what)?, self.must_wait_now());
            first_error(call(), if must_wait { self.finish() } else { Ok(()) })
        })
    }

    fn pass_outside_capture(&self, what: &str) -> Result<Pass<'_>> {
        process::check_not_capturing(what)?;
        let pass = self.pass()?;
        if self.queue().is_capturing()? { Err(Error::during_capture(what)) } else { Ok(pass) }
    }

    fn capture_uses(&self, declare: &dyn Fn(&mut Uses<'_, '_>)) -> Result<()> {
        capture::join(self)?;
        Uses::new(self, &self.timeline(), None).run(Step::Capture, declare)
    }

    /// Inside [`control`](Self::control), notes memory that has just been allocated in stream order.
    pub(crate) fn note_allocation(&self, memory: &Arc<impl Tracked>) -> Result<()> {
        let timeline = self.timeline();
        let mut uses = Uses::new(self, &timeline, Some(false));
        uses.run(Step::Note(timeline.count_work()), |uses| uses.add(memory, Access::Write))
    }

    /// Has the paused history of a block from this stream's free list serve the buffer `about`.
    #[inline]
    pub(crate) fn resume_history(&self, history: &mut History, about: Resource) {
        history.about = about;
        if let Some((_, Some(retained))) = history.sole_entry() {
            retained.resume(about, self.0.clone());
        }
    }

    /// The first half of [`submit`](Self::submit), for a guard under which other code enqueues the work. Outside a
    /// capture it returns the timeline that has waited, for the guard to keep.
    pub(crate) fn begin_use(&self, declare: &dyn Fn(&mut Uses<'_, '_>)) -> Result<Option<Arc<Timeline>>> {
        self.context().call(|| {
            if process::is_capturing() {
                return self.capture_uses(declare).map(|()| None);
            }
            let (_pass, _, timeline) = (self.pass()?, self.must_wait_now(), self.timeline());
            Uses::new(self, &timeline, None).run(Step::Wait, declare)?;
            Ok(Some(timeline.into_owned()))
        })
    }

    /// The second half. A capture may have begun or ended since the first.
    pub(crate) fn end_use(&self, declare: &dyn Fn(&mut Uses<'_, '_>), began_outside: bool) -> Result<()> {
        self.context().call(|| {
            let is_capturing = process::is_capturing();
            if began_outside {
                let (pass, timeline) = (self.pass(), self.timeline());
                // Behind a closed gate no early event can be recorded. The one that sealed the timeline serves.
                let mut uses = Uses::new(self, &timeline, pass.is_err().then_some(true));
                uses.run(Step::Note(timeline.count_work()), declare)?;
                if !(is_capturing && timeline.queue.kind != Kind::Borrowed || self.is_legacy()) {
                    pass?;
                }
            }
            match is_capturing {
                true => self.capture_uses(declare),
                false if self.must_wait_now() => self.finish(),
                false => Ok(()),
            }
        })
    }

    /// Inside blocking work, precedes a call that copies from or to ordinary host memory. The driver would
    /// wait for the stream too, but with a lock held that keeps other threads from creating streams and events,
    /// allocating and capturing.
    pub(crate) fn before_pageable_copy(&self) -> Result<()> {
        self.finish()
    }

    /// Waits for work that may touch borrowed host memory; the context must be current. After a fault
    /// nothing runs any more. After any other error the work might, so it is waited for in other ways
    /// before that error is returned.
    pub(crate) fn finish(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        let wait = || unsafe { checked::cuStreamSynchronize(self.as_raw()) };
        let wait_otherwise = |_| match self.context().wait_for_all() {
            // SAFETY: the context is alive.
            Err(refused) if refused.is_temporary() => unsafe { self.fence()?.wait() },
            outcome => outcome,
        };
        match wait() {
            // During other code's capture the driver refuses every wait but an exempt one for the stream.
            Err(error) if !error.is_sticky() => {
                first_error(Err(error), beside_capture(|| wait().or_else(wait_otherwise)))
            }
            outcome => outcome,
        }
    }
}

//! Ordering between streams. `docs/ordering.md` explains it with an example.
//!
//! - Each stream has a [`Timeline`], which counts the work that is submitted to it.
//! - Each allocation has a [`History`]: the timeline and count of its last write, and of each read since.
//!
//! Before new work is enqueued, the history gives the [`Dependency`] on each use that conflicts with it.
//! Afterwards the work is counted, and noted in the history.
//!
//! `history.rs` and `timeline.rs` only keep the books, so that `tests/model` can check them with
//! loom. This file has the host's waits.

mod history;
mod slots;
mod timeline;

use std::any::Any;
use std::sync::Arc;

use cuda_sys::driver::CUstream;
pub(crate) use history::{Access, Dependency, History};
pub(crate) use timeline::{Point, Timeline};

use super::fence::is_done;
use crate::checked;
use crate::context::Identity;
use crate::device::Device;
use crate::error::Result;

/// Something that has a history, and that a graph keeps alive.
pub(crate) trait Tracked: Any + Send + Sync {
    fn history(&self) -> &History;

    /// Whether the streams of other contexts on `device` may use it.
    fn is_open_to(&self, _device: Device) -> bool {
        false
    }
}

impl Dependency {
    pub(crate) fn new(timeline: &Arc<Timeline>, count: u64) -> Self {
        Self { early: None, timeline: timeline.clone(), count }
    }

    /// The point to wait for, unless the work is over. `current` is the current context.
    pub(super) fn live_point(&self, current: &Identity) -> Result<Option<Point>> {
        let context = &self.timeline.queue.context.identity;
        match if context.id == current.id { self.point() } else { context.activate(|| self.point()) } {
            // A peer's context has died, and its work with it.
            Err(error) if error.is_stale() => Ok(None),
            outcome => outcome,
        }
    }

    /// Whether the work has finished, as far as the stream can be asked now. Its context must be current.
    pub(crate) fn poll(&self) -> Result<bool> {
        // SAFETY: the stream is alive while its timeline is not sealed, and nobody captures it.
        let is_idle = |stream| is_done(unsafe { checked::cuStreamQuery(stream) });
        let ask = || self.timeline.queue.if_free_to_use()?.map_or(Ok(false), is_idle);
        if self.has_finished() { Ok(true) } else { self.timeline.unless_sealed(ask).unwrap_or(Ok(false)) }
    }

    /// Blocks until the work has finished. `current` is the current context.
    pub(crate) fn wait(&self, current: &Identity) -> Result<()> {
        let point = self.live_point(current)?;
        // SAFETY: the point is of a live context, which the timeline keeps alive.
        point.as_ref().map_or(Ok(()), |point| unsafe { point.fence.wait() })?;
        self.timeline.set_finished(point.map_or(self.count, |point| point.count));
        Ok(())
    }

    /// Makes a private stream of `current`, the current context, wait for the work.
    ///
    /// # Safety
    ///
    /// `stream` is alive, and nobody captures it.
    pub(crate) unsafe fn hold_back(&self, stream: CUstream, current: &Identity) -> Result<()> {
        // SAFETY: the caller's promise, and the point is of a live context.
        self.live_point(current)?.map_or(Ok(()), |point| unsafe { point.fence.hold_back(stream) })
    }
}

impl History {
    /// Blocks until the host may make `access`. The memory's context must be current.
    pub(crate) fn wait(&self, access: Access) -> Result<()> {
        self.dependencies(None, access).iter().try_for_each(|earlier| earlier.wait(&self.context))?;
        self.forget(Dependency::has_finished);
        Ok(())
    }
}

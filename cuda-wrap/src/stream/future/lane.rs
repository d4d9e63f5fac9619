//! The order in which a stream reaches the events that can be awaited.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use super::pace::Pace;
use crate::error::Result;
use crate::process::lock;
use crate::stream::{Fence, Service, Stream, Support, Timeline};

/// What the futures of one stream share. It keeps neither the stream nor the context alive.
#[derive(Default)]
pub(crate) struct Lane {
    /// Held while an event gets its count and is recorded, so that the counts are in the stream's order.
    recording: Mutex<()>,
    /// The highest count that a future has been made for.
    awaited: AtomicU64,
    pub(super) pace: Pace,
}

/// Where an event was recorded. The default is an unknown place, in a lane of its own.
#[derive(Clone, Default)]
pub(crate) struct Position {
    pub(super) lane: Arc<Lane>,
    pub(super) count: u64,
    timeline: Weak<Timeline>,
}

impl Stream {
    /// Runs `record`, which records an event at the present end of this stream, and tells where that is.
    pub(crate) fn in_lane<T>(&self, record: impl FnOnce() -> Result<T>) -> Result<(T, Position)> {
        let timeline = self.timeline();
        let lane = timeline.queue.lane.get_or_init(Arc::default);
        let _recording = lock(&lane.recording);
        let (count, timeline) = (timeline.count_work(), Arc::downgrade(&timeline));
        Ok((record()?, Position { lane: lane.clone(), count, timeline }))
    }

    /// Records an event for a future. The context must be current, and the stream in no capture.
    pub(crate) fn fence_to_await(&self) -> Result<(Arc<Fence>, Position)> {
        let support = self.context().state::<Support>();
        let raw = if self.is_legacy() { support.service(Service::AfterLegacy)? } else { self.as_raw() };
        // SAFETY: the stream is alive, and its context current.
        self.in_lane(|| unsafe { support.events.record_as(raw, false) }.map(Arc::new))
    }
}

impl Position {
    /// Whether a future has been made for this place, or for a later one of the stream.
    pub(crate) fn is_awaited(&self) -> bool {
        self.lane.awaited.load(Relaxed) >= self.count
    }

    /// Whether no future has been made for a later place.
    pub(super) fn is_last(&self) -> bool {
        self.lane.awaited.load(Relaxed) == self.count
    }

    /// For a user's event. Other code may record that elsewhere, so reaching it proves nothing about this stream.
    pub(super) fn without_timeline(self) -> Self {
        Self { timeline: Weak::new(), ..self }
    }

    pub(super) fn set_awaited(&self) {
        self.lane.awaited.fetch_max(self.count, Relaxed);
    }

    /// Spares the stream's buffers a wait for the work up to here. The caller holds the context.
    pub(super) fn set_finished(&self) {
        if let Some(timeline) = self.timeline.upgrade() {
            timeline.set_finished(self.count);
        }
    }
}

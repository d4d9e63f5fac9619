//! What a stream remembers: how much it was given, how much has finished, and what it has waited for.
//!
//! Work is counted *after* it has been enqueued. So an event that is recorded after the count was read as N
//! comes after all work up to N, however many threads use the stream.
//!
//! A timeline is *sealed* while no event can be recorded on its stream: during a capture of ours, and for good
//! once the stream is destroyed or given away. The event that was recorded just before stands for all its work.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::{Arc, Weak};

use crate::error::Result;
use crate::process::{lock, unique_number};
use crate::stream::fence::Fence;
use crate::stream::queue::Queue;
use crate::sync::{AtomicU64, Mutex};

/// An event that comes after a stream's work up to `count`.
#[derive(Clone)]
pub(crate) struct Point {
    pub(crate) count: u64,
    pub(crate) fence: Arc<Fence>,
}

/// The latest wait of one stream for another.
struct Wait {
    id: u64,
    other: Weak<Timeline>,
    /// How far the other stream is waited for.
    count: u64,
    /// The wait's own count on the waiting stream.
    at: u64,
}

#[derive(Default)]
struct End {
    latest: Option<Point>,
    sealed: bool,
}

// Threads that have a stream each must not share a cache line.
#[repr(align(64))]
pub(crate) struct Timeline {
    pub(crate) id: u64,
    /// If the stream allows late events, a small number that no other live timeline of the context has.
    pub(super) slot: usize,
    submitted: AtomicU64,
    /// How far the host has seen the stream finish.
    finished: AtomicU64,
    /// In the order of the other timelines' ids.
    waits: Mutex<Vec<Wait>>,
    /// While this is locked and not sealed, a stream that allows late events is alive and not in our capture.
    end: Mutex<End>,
    // Last, since it keeps the events' context alive.
    pub(crate) queue: Queue,
}

impl Timeline {
    pub(crate) fn new(queue: Queue, slot: usize) -> Self {
        let (submitted, finished, waits, end) = Default::default();
        Self { id: unique_number(), slot, submitted, finished, waits, end, queue }
    }

    /// Counts work that has just been enqueued, and returns its count.
    #[inline]
    pub(crate) fn count_work(&self) -> u64 {
        self.submitted.fetch_add(1, AcqRel) + 1
    }

    /// The count of the latest work. Reading it as an update means that a thread whose work is counted later
    /// sees all that the caller did before, which [`History`](super::History) relies on.
    pub(crate) fn submitted(&self) -> u64 {
        self.submitted.fetch_add(0, AcqRel)
    }

    /// A count that covers all work that happened before this call. Unlike `submitted`, it writes nothing.
    #[inline]
    pub(crate) fn seen(&self) -> u64 {
        self.submitted.load(Acquire)
    }

    pub(crate) fn finished(&self) -> u64 {
        self.finished.load(Acquire)
    }

    pub(crate) fn set_finished(&self, count: u64) {
        self.finished.fetch_max(count, Release);
    }

    /// Notes that this stream has just been made to wait for `other` up to `count`.
    pub(crate) fn note_wait(&self, other: &Arc<Self>, count: u64) {
        let (mut waits, at) = (lock(&self.waits), self.count_work());
        match waits.binary_search_by_key(&other.id, |wait| wait.id) {
            Ok(known) if waits[known].count < count => (waits[known].count, waits[known].at) = (count, at),
            Ok(_) => {}
            Err(place) => {
                waits.insert(place, Wait { id: other.id, other: Arc::downgrade(other), count, at });
                waits.retain(|wait| wait.other.strong_count() > 0);
            }
        }
    }

    /// Whether this stream, by its count `at`, has waited for `other` up to `count`.
    pub(crate) fn has_waited(&self, at: u64, other: &Self, count: u64) -> bool {
        let waits = lock(&self.waits);
        let known = waits.binary_search_by_key(&other.id, |wait| wait.id);
        known.is_ok_and(|known| waits[known].count >= count && waits[known].at <= at)
    }

    /// Records an early event: one straight after work that the caller has enqueued.
    pub(crate) fn record_early(&self) -> Result<Point> {
        self.record(&mut lock(&self.end), Queue::record)
    }

    /// A point after the work up to `count`, unless that has finished. It records a late event if none will do.
    pub(crate) fn point_after(&self, count: u64) -> Result<Option<Point>> {
        let mut end = lock(&self.end);
        match end.latest.clone() {
            _ if self.finished() >= count => Ok(None),
            Some(latest) if end.sealed || latest.count >= count => {
                Ok(Some(Point { count: count.max(latest.count), ..latest }))
            }
            _ => self.record(&mut end, Queue::record_late).map(Some),
        }
    }

    /// Whether the stream may have been destroyed.
    pub(crate) fn may_be_gone(&self) -> bool {
        !self.queue.allows_late_events() || lock(&self.end).sealed
    }

    /// The event that was recorded last, unless it is known to have been reached.
    pub(crate) fn pending_point(&self) -> Option<Point> {
        lock(&self.end).latest.clone().filter(|latest| latest.count > self.finished())
    }

    fn record(&self, end: &mut End, record: fn(&Queue) -> Result<Fence>) -> Result<Point> {
        let count = self.submitted();
        Ok(end.latest.insert(Point { count, fence: Arc::new(record(&self.queue)?) }).clone())
    }

    /// Seals the timeline and returns its last event, unless it is sealed already. No thread may be adding work.
    pub(crate) fn seal(&self) -> Result<Option<Point>> {
        let mut end = lock(&self.end);
        let point = (!end.sealed).then(|| self.record(&mut end, Queue::record_late)).transpose()?;
        end.sealed = true;
        Ok(point)
    }

    /// Seals for good a timeline for whose work nobody needs to wait, whatever count they ask about.
    pub(crate) fn seal_finished(&self) {
        self.set_finished(u64::MAX);
        lock(&self.end).sealed = true;
    }

    pub(crate) fn unseal(&self) {
        lock(&self.end).sealed = false;
    }

    /// Runs `call` unless the timeline is sealed, and keeps it from being sealed meanwhile.
    pub(crate) fn unless_sealed<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        let end = lock(&self.end);
        (!end.sealed).then(call)
    }
}

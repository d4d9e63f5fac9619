//! When a stream's operations would have ended on a device that runs each as early as it can. Events tell these times.
//!
//! The simulator runs work late, and often one piece after another. On the timeline a piece starts once it is queued
//! and all that it waits for has ended, and lasts as long as it took to run. So independent streams overlap, and no
//! time is ever ahead of the real clock.

use std::collections::VecDeque;
use std::time::Instant;

/// How many of the latest operations are remembered.
const LENGTH: usize = 256;

#[derive(Default)]
pub(crate) struct Timeline(VecDeque<Instant>);

impl Timeline {
    /// Adds an operation that has ended now, as one does that waits for the host or for another process.
    pub fn push(&mut self) {
        self.0.truncate(LENGTH - 1);
        self.0.push_front(Instant::now());
    }

    /// Moves the end of the latest operation to an earlier time.
    pub fn backdate(&mut self, end: Instant) {
        if let Some(latest) = self.0.front_mut() {
            *latest = end;
        }
    }

    /// The end of the operation that so many `later` ones have followed, or a later time if it is forgotten.
    pub fn end(&self, later: u64) -> Option<Instant> {
        self.0.get(later as usize).or(self.0.back()).copied()
    }
}

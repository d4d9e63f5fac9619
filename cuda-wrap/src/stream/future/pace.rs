//! When to ask the driver again.
//!
//! A query costs far less than waking a thread does. So a wait that is likely to be short stays with its task, which
//! gives way to the executor's others and asks again. Any other goes to the watcher, whose pauses grow with it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::context::ContextFlags;

/// Going to sleep and waking up would take about as long as a wait of this length.
const SHORT: Duration = Duration::from_micros(100);
/// A pause is at most this fraction of the wait so far.
const FRACTION: u32 = 64;
const LONGEST_PAUSE: Duration = Duration::from_millis(9);
/// With many lanes, the longest pause grows by this much for each.
const PAUSE_FOR_A_LANE: Duration = Duration::from_micros(100);

/// How the context's flags say to wait.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    #[default]
    SpinThenSleep,
    Spin,
    Sleep,
}

/// Whether a lane's latest wait was short.
#[derive(Default)]
pub(super) struct Pace(AtomicBool);

impl Style {
    pub(super) fn of(flags: ContextFlags) -> Self {
        if flags.contains(ContextFlags::SCHED_BLOCKING_SYNC) {
            Self::Sleep
        } else if flags.contains(ContextFlags::SCHED_SPIN) || flags.contains(ContextFlags::SCHED_YIELD) {
            Self::Spin
        } else {
            Self::SpinThenSleep
        }
    }
}

impl Pace {
    /// How long the watcher leaves a lane alone that has shown no progress for `waited`, and is one of `lanes`.
    pub(super) fn pause(&self, style: Style, waited: Duration, lanes: usize) -> Duration {
        if style == Style::Spin || self.should_poll_again(style, waited) {
            return Duration::ZERO;
        }
        (waited / FRACTION).clamp(SHORT / 2, LONGEST_PAUSE.max(PAUSE_FOR_A_LANE * lanes as u32))
    }

    /// Notes that a wait has ended, which was last seen pending after `waited`.
    pub(super) fn note(&self, waited: Duration) {
        self.0.store(waited < SHORT, Relaxed);
    }

    /// Whether the wait is likely to end before the watcher could take it over, so that the task had better just
    /// give way to the executor's others.
    pub(super) fn should_poll_again(&self, style: Style, waited: Duration) -> bool {
        style != Style::Sleep && waited < SHORT && self.0.load(Relaxed)
    }
}

//! A stream's queue of work that has not run yet, and positions in it.

use std::collections::VecDeque;
use std::time::Instant;

use super::timeline::Timeline;
use super::work::Work;
use crate::driver::backing::shared::Mark;
use crate::driver::prelude::*;
use crate::probe::Observers;

/// A point in a stream, which is reached when `count` operations are done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub stream: Handle,
    pub count: u64,
}

pub(crate) struct Operation {
    pub work: Work,
    /// What it waits for in other streams.
    pub after: Vec<Ticket>,
    pub observers: Observers,
    pub queued: Instant,
}

#[derive(Default)]
pub(crate) struct Queue {
    pub operations: VecDeque<Operation>,
    /// How many operations have finished.
    pub done: u64,
    pub timeline: Timeline,
    /// When it last got work: the value of a counter that all streams share.
    pub fed: u64,
    /// The sum of the queued operations' [`Work::weight`].
    pub weight: usize,
    /// How many queries in a row have found work unfinished.
    pub polls: u32,
    /// The first operation is a host function that has started.
    pub in_host_function: bool,
    /// One of this stream's host functions had to be started because nothing waited for it. The program evidently
    /// waits for them outside CUDA, so later ones start without the delay.
    pub impatient: bool,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    pub fn newest_first(&mut self) -> impl Iterator<Item = &mut Work> {
        self.operations.iter_mut().rev().map(|operation| &mut operation.work)
    }
}

/// A stream's first operation, while a thread runs it without the driver's lock.
pub(crate) struct Running {
    /// Whether the thread is one of the simulator's own.
    pub in_background: bool,
    /// Whether its kernel has been seen to wait for the host or another kernel.
    pub is_waiting: bool,
}

/// Work that must run even if no call in this process waits for it.
#[derive(Default)]
pub(crate) struct Unattended {
    pub watched: Vec<(Ticket, Due)>,
    pub watcher_runs: bool,
    pub idle_watcher_runs: bool,
    /// Whether the program has ever had memory that both it and the device can touch.
    pub host_sees_memory: bool,
    /// Whether a call has been under way since the idle watcher last looked.
    pub has_called: bool,
    /// What is watched because a stream waits for a value in memory.
    pub hurried: Vec<Ticket>,
    /// The end of the queue of each stream that was destroyed with work left.
    pub destroyed: VecDeque<Ticket>,
}

/// When unattended work must run: at once, at a time, or as soon as another process waits for it.
pub(crate) enum Due {
    Now,
    At(Instant),
    WhenWanted(Mark),
}

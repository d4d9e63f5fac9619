//! What a call does with the queues: it adds work, asks about it, or waits for it.
//!
//! Everything here but [`Sim::submit`] and [`Sim::enqueue`] may release the lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::background::{PATIENCE, run_job};
use super::leftovers;
use super::queue::Halt;
use crate::driver::objects::graph::Node;
use crate::driver::objects::queue::{Due, Operation, Ticket};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// How many queries find a stream's work unfinished before one runs it.
const POLLS: u32 = 2;
/// The [`Work::weight`] that a stream holds before its oldest work runs.
const MAX_WEIGHT: usize = 1024;
/// How many destroyed streams may keep work before the oldest of them runs.
const MAX_DESTROYED: usize = 256;
/// How long a library's routine stays queued that others may be waiting for.
const PEER_PATIENCE: Duration = Duration::from_millis(10);

impl Sim {
    /// Gives work to a stream, or to the graph that the stream is capturing.
    pub fn submit(&mut self, stream: Handle, work: Work) -> Status {
        if self.streams[&stream].capture.is_some() {
            self.capture_node(stream, Node::doing(work));
        } else {
            self.enqueue(stream, work, None);
        }
        Ok(())
    }

    /// Queues work, and returns the point at which it is done.
    pub fn enqueue(&mut self, handle: Handle, work: Work, after: Option<Ticket>) -> Ticket {
        static ENQUEUED: AtomicU64 = AtomicU64::new(0);
        let mut dependencies = self.implicit_dependencies(handle);
        dependencies.extend(after);
        let moment = self.moment_of(handle, &work, after);
        if moment.is_some() {
            leftovers::run_at_exit();
        }
        let observers = self.observers.at(moment);
        let stream = self.streams.at(handle);
        let due = match &work {
            Work::Host(_) if stream.queue.impatient => Some(Due::At(Instant::now())),
            Work::Host(_) => Some(Due::At(Instant::now() + PATIENCE)),
            Work::Routine(routine) if routine.has_peers => Some(Due::At(Instant::now() + PEER_PATIENCE)),
            Work::Signal(mark) => Some(Due::WhenWanted(mark.clone())),
            _ => None,
        };
        stream.queue.fed = ENQUEUED.fetch_add(1, Relaxed);
        stream.queue.weight += work.weight();
        stream.queue.operations.push_back(Operation {
            work,
            after: dependencies,
            observers,
            queued: Instant::now(),
        });
        let context = stream.context;
        self.contexts.at(context).busy.insert(handle);
        let ticket = self.tail(handle);
        if let Some(due) = due {
            self.watch(ticket, due);
        }
        self.watch_for_idleness();
        if self.streams[&handle].queue.weight > MAX_WEIGHT && !self.overfull.contains(&handle) {
            self.overfull.push(handle);
        }
        ticket
    }

    /// Runs work up to `goal`, with its kernels on this thread, until something else has to happen first.
    fn drive(&mut self, goal: Ticket) -> Result<(), Halt> {
        loop {
            match self.press_on(goal) {
                Err(Halt::Ready(stream)) => {
                    let job = self.claim(stream, false);
                    self.unlocked(|| run_job(job));
                }
                outcome => return outcome,
            }
        }
    }

    /// As [`drive`](Self::drive), and waits for other threads' kernels too, unless those wait themselves.
    fn work_off(&mut self, goal: Ticket) -> bool {
        loop {
            match self.drive(goal) {
                Err(Halt::Running { is_waiting: false }) => self.pause(),
                outcome => return outcome.is_ok(),
            }
        }
    }

    /// Runs work for a query. Its kernels get a thread of their own, as one may be waiting for the caller.
    fn run_for_query(&mut self, goal: Ticket) -> bool {
        let mut has_started = false;
        loop {
            match self.press_on(goal) {
                Err(Halt::Ready(stream)) => {
                    self.start_runner(stream, goal);
                    has_started = true;
                }
                Err(Halt::Running { is_waiting: false }) if has_started => self.pause(),
                outcome => return outcome.is_ok(),
            }
        }
    }

    /// Answers `cuStreamQuery` or `cuEventQuery`. Unfinished work is reported as not ready [`POLLS`] times, and then
    /// run.
    pub fn poll(&mut self, tickets: &[Ticket]) -> Status {
        let mut finished = true;
        for &ticket in tickets {
            if !self.reached(ticket) {
                let polls = &mut self.streams.at(ticket.stream).queue.polls;
                *polls = (*polls + 1) % (POLLS + 1);
                finished &= *polls == 0 && self.run_for_query(ticket);
            }
        }
        self.healthy()?;
        ensure(finished, NOT_READY).map(|()| self.note_wait(tickets))
    }

    /// Answers `cuStreamQuery`.
    pub fn poll_stream(&mut self, stream: Handle) -> Status {
        let implied = self.ends_implied_by(stream);
        self.poll(&self.outstanding(stream)).map(|()| self.note_seen(&implied))
    }

    /// Ends a call. It runs the work that has piled up, which [`enqueue`](Self::enqueue) may not.
    pub fn settle(&mut self) {
        if !self.has_entered() {
            return;
        }
        for stream in std::mem::take(&mut self.overfull) {
            while let Some(queue) = self.streams.get(&stream).map(|stream| &stream.queue)
                && queue.weight > MAX_WEIGHT
                && queue.operations.len() > 1
                && self.work_off(Ticket { stream, count: queue.done + 1 })
            {}
        }
        // A program that has seen a sticky fault may free its own memory at once.
        while self.fault.is_some() && !self.running.is_empty() {
            self.pause();
        }
    }

    /// Takes over the work of a stream that was just destroyed.
    pub fn leave_unattended(&mut self, stream: Handle) {
        let tail = self.tail(stream);
        self.remove_if_spent(stream);
        if !self.reached(tail) {
            self.unattended.destroyed.push_back(tail);
        }
        while self.unattended.destroyed.len() > MAX_DESTROYED
            && let oldest = self.unattended.destroyed[0]
            && self.work_off(oldest)
        {
            self.unattended.destroyed.retain(|&other| other != oldest);
        }
    }

    /// Waits until no running kernel has the allocation at `address`, be it one of another context or a later one.
    pub fn finish_kernels_on(&mut self, address: u64) {
        while self.is_in_use(address) {
            self.pause();
        }
    }

    /// Blocks until all of `tickets` are reached. Other threads may change the state meanwhile.
    pub fn finish(&mut self, tickets: Vec<Ticket>) {
        loop {
            if tickets.iter().filter(|&&ticket| self.drive(ticket).is_err()).count() == 0 {
                return self.note_wait(&tickets);
            }
            self.pause();
        }
    }

    pub fn finish_stream(&mut self, stream: Handle) {
        let implied = self.ends_implied_by(stream);
        self.finish(self.outstanding(stream));
        self.note_seen(&implied);
    }

    /// Runs every stream up to its last copy from or to pinned memory.
    pub fn finish_pinned_copies(&mut self) {
        let is_pinned_copy =
            |operation: &Operation| matches!(&operation.work, Work::Copy(copy) if copy.uses_pinned_memory());
        let ends = self.streams.iter().filter_map(|(&handle, stream)| {
            let last = stream.queue.operations.iter().rposition(is_pinned_copy)?;
            Some(Ticket { stream: handle, count: stream.queue.done + last as u64 + 1 })
        });
        self.finish(ends.collect());
    }

    pub fn finish_context(&mut self, context: Handle) {
        let ends = self.ends([&context]);
        let all = self.ends_in_context(context);
        self.finish(ends);
        self.note_seen(&all);
    }

    /// Waits for all work in the current context, and returns that context. Calls that synchronise implicitly, such
    /// as a module load, use this.
    pub fn finish_current_context(&mut self) -> Status<Handle> {
        self.finish_context(self.current()?);
        self.current()
    }
}

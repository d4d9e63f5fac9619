//! Tracks what each stream's work depends on, and runs only what a goal needs.

use std::cmp::Reverse;
use std::thread;
use std::time::Instant;

use crate::driver::objects::queue::{Operation, Ticket};
use crate::driver::objects::work::{HostFunction, Work};
use crate::driver::prelude::*;
use crate::driver::state::{PROGRESS, State};
use crate::probe::Observers;
use crate::process::IN_HOST_FUNCTION;
use crate::report::say;

/// Why work has stopped short of its goal.
pub(super) enum Halt {
    /// This stream's next work runs without the lock, as a [`Job`](super::job::Job).
    Ready(Handle),
    /// Another thread runs such work.
    Running { is_waiting: bool },
    /// A stream waits for a value in memory.
    Value,
    /// A stream waits for a host function, another process or a routine's peers.
    Held,
}

impl State {
    /// The end of a stream's work so far.
    pub fn tail(&self, stream: Handle) -> Ticket {
        let queue = &self.streams[&stream].queue;
        Ticket { stream, count: queue.done + queue.operations.len() as u64 }
    }

    /// The end of each stream that has work in these contexts, that of the stream which got work last first. If the
    /// program forgot to order two streams, this is the order most likely to expose it.
    pub(super) fn ends<'a>(&self, contexts: impl IntoIterator<Item = &'a Handle>) -> Vec<Ticket> {
        let contexts = contexts.into_iter().filter_map(|context| self.contexts.get(context));
        let mut ends: Vec<_> =
            contexts.flat_map(|context| &context.busy).map(|&stream| self.tail(stream)).collect();
        ends.sort_by_key(|end| Reverse(self.streams[&end.stream].queue.fed));
        ends
    }

    /// What new work on a stream waits for because of the legacy stream's rules.
    pub(super) fn implicit_dependencies(&self, handle: Handle) -> Vec<Ticket> {
        let stream = &self.streams[&handle];
        let context = &self.contexts[&stream.context];
        if handle == context.legacy_stream {
            let blocking =
                context.busy.iter().filter(|&&other| other != handle && self.streams[&other].is_blocking());
            blocking.map(|&other| self.tail(other)).collect()
        } else if stream.is_blocking() && context.busy.contains(&context.legacy_stream) {
            vec![self.tail(context.legacy_stream)]
        } else {
            Vec::new()
        }
    }

    /// What a wait for a stream waits for.
    pub fn outstanding(&self, stream: Handle) -> Vec<Ticket> {
        let mut tickets =
            if self.is_legacy(stream) { self.implicit_dependencies(stream) } else { Vec::new() };
        tickets.push(self.tail(stream));
        tickets
    }

    /// Runs work up to `goal`, and whatever that depends on, as far as it can with the lock held.
    pub(super) fn advance(&mut self, goal: Ticket) -> Result<(), Halt> {
        let mut goals = vec![goal];
        while let Some(&goal) = goals.last() {
            if self.reached(goal) {
                goals.pop();
                continue;
            }
            let next = &self.streams[&goal.stream].queue.operations[0];
            if let Some(&dependency) = next.after.iter().find(|&&ticket| !self.reached(ticket)) {
                goals.push(dependency);
            } else {
                self.step(goal.stream)?;
            }
        }
        Ok(())
    }

    /// Does the first operation of a stream, or starts it.
    fn step(&mut self, handle: Handle) -> Result<(), Halt> {
        if let Some(running) = self.running.get(&handle) {
            return Err(Halt::Running { is_waiting: running.is_waiting });
        }
        let stream = &self.streams[&handle];
        let Operation { work, observers, .. } = &stream.queue.operations[0];
        match work {
            _ if stream.queue.in_host_function => return Err(Halt::Held),
            Work::Host(function) if self.fault.is_none() || function.runs_after_fault => {
                // The function may tell the program's threads how far the stream has got.
                let seen = observers.moment.clone();
                match start_host_function(handle, function.clone(), self.fault, observers.clone()) {
                    Ok(()) => self.streams.at(handle).queue.in_host_function = true,
                    Err(error) => {
                        say(format_args!("cannot start a thread for a host function: {error}"));
                        self.fault = Some(OPERATING_SYSTEM);
                        self.pop(handle);
                    }
                }
                self.note_seen(&seen);
                return Err(Halt::Held);
            }
            Work::Await(mark) if self.fault.is_none() && !mark.request() => return Err(Halt::Held),
            Work::AwaitValue(wait) if self.fault.is_none() => match wait.check() {
                Err(NOT_READY) => return Err(Halt::Value),
                outcome => self.fault = outcome.err(),
            },
            Work::Routine(routine) if self.fault.is_none() => match routine.run(self, observers) {
                Err(NOT_READY) => return Err(Halt::Held),
                outcome => self.fault = outcome.err(),
            },
            Work::Kernel(_) | Work::Branch(_) if self.fault.is_none() => return Err(Halt::Ready(handle)),
            _ => {}
        }
        let (start, began) = (self.earliest_start(handle), Instant::now());
        let operation = self.pop(handle);
        if let Work::Stamp(time) = &operation.work {
            _ = time.set(start);
        }
        self.execute(operation.work, &operation.observers);
        if let Some(stream) = self.streams.get_mut(&handle) {
            stream.queue.timeline.backdate(start + began.elapsed());
        }
        Ok(())
    }

    /// When the first operation of a stream starts on its timeline. All that it waits for is done.
    pub(super) fn earliest_start(&self, stream: Handle) -> Instant {
        let queue = &self.streams[&stream].queue;
        let Operation { work, after, queued, .. } = &queue.operations[0];
        let end = |ticket: &Ticket| match self.streams.get(&ticket.stream) {
            Some(other) => other.queue.timeline.end(other.queue.done - ticket.count),
            None => Some(Instant::now()),
        };
        match work {
            Work::Await(_) | Work::AwaitValue(_) | Work::Routine(_) => Instant::now(),
            _ => after.iter().filter_map(end).chain(queue.timeline.end(0)).fold(*queued, Instant::max),
        }
    }

    pub(super) fn pop(&mut self, handle: Handle) -> Operation {
        let stream = self.streams.at(handle);
        let queue = &mut stream.queue;
        let operation = queue.operations.pop_front().expect("the stream has work");
        queue.done += 1;
        queue.timeline.push();
        queue.weight -= operation.work.weight();
        queue.in_host_function = false;
        if queue.is_empty() {
            queue.polls = 0;
            self.contexts.at(stream.context).busy.remove(&handle);
            self.remove_if_spent(handle);
        }
        operation
    }

    /// Forgets a destroyed stream once it has no work left.
    pub fn remove_if_spent(&mut self, handle: Handle) {
        let stream = &self.streams[&handle];
        if stream.destroyed && stream.queue.is_empty() {
            self.contexts.at(stream.context).objects.remove(&handle);
            self.streams.remove(&handle);
        }
    }
}

/// Runs a host function on a thread of its own, as the real driver does, so that it may block.
fn start_host_function(
    stream: Handle,
    function: HostFunction,
    fault: Option<CUresult>,
    observers: Observers,
) -> std::io::Result<()> {
    let run = move || {
        IN_HOST_FUNCTION.set(true);
        let attachments = observers.attach();
        (function.call)(fault.unwrap_or(CUresult::CUDA_SUCCESS));
        drop(attachments);
        State::lock().pop(stream);
        PROGRESS.notify_all();
    };
    thread::Builder::new().name("cuda-sim host function".into()).spawn(run).map(drop)
}

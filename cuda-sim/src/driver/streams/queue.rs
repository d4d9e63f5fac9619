//! Defers stream work until something waits for it, and then runs only what that wait depends on.
//!
//! A GPU does all work sooner or later, and correct programs may rely on that. So work also runs when it is polled
//! often enough, when too much of it piles up, and when a host function or another process is left waiting.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use crate::driver::objects::graph::Node;
use crate::driver::objects::queue::{Due, Operation, Ticket};
use crate::driver::objects::work::{HostFunction, Work};
use crate::driver::prelude::*;
use crate::driver::state::{PROGRESS, Sim, State};
use crate::probe::Observers;
use crate::process::{self, IN_HOST_FUNCTION};
use crate::report::say;

/// How many queries find a stream's work unfinished before one runs it.
const POLLS: u32 = 2;
/// The [`Work::weight`] that a stream holds before its oldest work runs.
const MAX_WEIGHT: usize = 1024;
/// How many destroyed streams may keep work before the oldest of them runs.
const MAX_DESTROYED: usize = 256;
/// How long a host function that nobody waits for stays queued.
const PATIENCE: Duration = Duration::from_millis(500);
/// The same for a library's routine that others may be waiting for.
const PEER_PATIENCE: Duration = Duration::from_millis(10);

impl State {
    /// The end of a stream's work so far.
    pub fn tail(&self, stream: Handle) -> Ticket {
        let queue = &self.streams[&stream].queue;
        Ticket { stream, count: queue.done + queue.operations.len() as u64 }
    }

    /// What new work on a stream waits for because of the legacy stream's rules.
    fn implicit_dependencies(&self, handle: Handle) -> Vec<Ticket> {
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

    /// Answers `cuStreamQuery` or `cuEventQuery`. Unfinished work is reported as not ready [`POLLS`] times, and then
    /// run.
    pub fn poll(&mut self, tickets: &[Ticket]) -> Status {
        let mut finished = true;
        for &ticket in tickets {
            if !self.reached(ticket) {
                let polls = &mut self.streams.at(ticket.stream).queue.polls;
                *polls = (*polls + 1) % (POLLS + 1);
                finished &= *polls == 0 && self.advance(ticket);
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

    /// Runs work up to `goal`, and whatever that depends on. Returns false if it had to stop early, at a host
    /// function or at a wait for another process or a routine's peers.
    fn advance(&mut self, goal: Ticket) -> bool {
        let mut goals = vec![goal];
        while let Some(&goal) = goals.last() {
            if self.reached(goal) {
                goals.pop();
                continue;
            }
            let next = &self.streams[&goal.stream].queue.operations[0];
            if let Some(&dependency) = next.after.iter().find(|&&ticket| !self.reached(ticket)) {
                goals.push(dependency);
            } else if !self.step(goal.stream) {
                return false;
            }
        }
        true
    }

    /// Starts the first operation of a stream, and tells whether it is done.
    fn step(&mut self, handle: Handle) -> bool {
        let stream = &self.streams[&handle];
        let Operation { work, observers, .. } = &stream.queue.operations[0];
        match work {
            _ if stream.queue.in_host_function => return false,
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
                return false;
            }
            Work::Await(mark) if self.fault.is_none() && !mark.request() => return false,
            Work::AwaitValue(wait) if self.fault.is_none() => match wait.check() {
                Err(NOT_READY) => {
                    self.hurry_all();
                    return false;
                }
                outcome => self.fault = outcome.err(),
            },
            Work::Routine(routine) if self.fault.is_none() => match routine.run(self, observers) {
                Err(NOT_READY) => return false,
                outcome => self.fault = outcome.err(),
            },
            Work::Kernel(earlier) if self.fault.is_none() => {
                if let Some(Operation { work: Work::Kernel(next), after, observers: watching, .. }) =
                    stream.queue.operations.get(1)
                    && next.shape.options.dependent
                    && after.iter().all(|&ticket| self.reached(ticket))
                {
                    self.fault = next.overtake(watching, (earlier, observers), self).err();
                    self.pop(handle);
                    self.pop(handle);
                    return true;
                }
            }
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
        true
    }

    /// When the first operation of a stream starts on its timeline. All that it waits for is done.
    fn earliest_start(&self, stream: Handle) -> Instant {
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

    fn pop(&mut self, handle: Handle) -> Operation {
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

    /// Takes over the work of a stream that was just destroyed.
    pub fn leave_unattended(&mut self, stream: Handle) {
        let tail = self.tail(stream);
        self.remove_if_spent(stream);
        if !self.reached(tail) {
            self.unattended.destroyed.push_back(tail);
        }
        while self.unattended.destroyed.len() > MAX_DESTROYED && self.advance(self.unattended.destroyed[0]) {
            self.unattended.destroyed.pop_front();
        }
    }

    fn watch(&mut self, ticket: Ticket, due: Due) {
        self.unattended.watched.push((ticket, due));
        if !self.unattended.watcher_runs {
            let watcher = thread::Builder::new().name("cuda-sim".into()).spawn(|| {
                while process::usable().is_ok() && State::lock().run_what_is_due() {
                    thread::sleep(Duration::from_millis(1));
                }
            });
            self.unattended.watcher_runs = watcher.is_ok();
        }
    }

    /// Makes all queued work due, since any of it may write the value that a stream waits for.
    fn hurry_all(&mut self) {
        let busy = self.contexts.values().flat_map(|context| &context.busy);
        for end in busy.map(|&stream| self.tail(stream)).collect::<Vec<_>>() {
            if !self.unattended.hurried.contains(&end) {
                self.unattended.hurried.push(end);
                self.watch(end, Due::At(Instant::now()));
            }
        }
        let mut hurried = std::mem::take(&mut self.unattended.hurried);
        hurried.retain(|&end| !self.reached(end));
        self.unattended.hurried = hurried;
    }

    /// Runs the watched work that is due, and tells whether any is left to watch.
    fn run_what_is_due(&mut self) -> bool {
        let mut watched = std::mem::take(&mut self.unattended.watched);
        let now = Instant::now();
        watched.retain(|(ticket, due)| match due {
            _ if self.reached(*ticket) => false,
            Due::At(time) if *time <= now => {
                let queue = &mut self.streams.at(ticket.stream).queue;
                queue.impatient |= !queue.in_host_function;
                !self.advance(*ticket)
            }
            Due::WhenWanted(mark) if mark.is_wanted() => !self.advance(*ticket),
            _ => true,
        });
        watched.append(&mut self.unattended.watched);
        self.unattended.watcher_runs = !watched.is_empty();
        self.unattended.watched = watched;
        self.unattended.watcher_runs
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
        loop {
            let queue = &self.streams[&handle].queue;
            let oldest = Ticket { stream: handle, count: queue.done + 1 };
            if queue.weight <= MAX_WEIGHT || oldest.count == ticket.count || !self.advance(oldest) {
                return ticket;
            }
        }
    }

    /// Blocks until all of `tickets` are reached. Other threads may change the state meanwhile.
    pub fn finish(&mut self, tickets: Vec<Ticket>) {
        loop {
            if tickets.iter().filter(|&&ticket| !self.advance(ticket)).count() == 0 {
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
        let busy = self.contexts.get(&context).into_iter().flat_map(|context| &context.busy);
        let mut ends: Vec<_> = busy.map(|&stream| self.tail(stream)).collect();
        // Start with the stream that got work last. If the program forgot to order two streams, this is the order
        // most likely to expose it.
        ends.sort_by_key(|end| Reverse(self.streams[&end.stream].queue.fed));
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

//! The simulator's own threads, which run the work that no call waits for.
//!
//! - The *watcher* looks at the watched work every millisecond, and starts what is due. It never runs a kernel itself.
//! - A *runner* runs kernels up to one point of a stream. A kernel that waits for another thus holds up only its own.
//! - The *idle watcher* makes work due when the program has stopped calling, as it may be polling memory.

use std::thread;
use std::time::{Duration, Instant};

use super::job::Job;
use super::queue::Halt;
use crate::driver::objects::queue::{Due, Ticket};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::State;
use crate::process::{self, IN_CALL};
use crate::report::say;

/// How long work stays queued that the program may be waiting for outside CUDA.
pub(super) const PATIENCE: Duration = Duration::from_millis(500);
/// How often the idle watcher looks in that time. It counts looks, so a stopped process does not seem idle.
const LOOKS: u32 = 5;
/// The looks after which even work starts that the host does not seem to poll for. Until then, a program that pauses
/// instead of synchronising still reads stale data.
const LOOKS_FOR_ALL: u32 = 20 * LOOKS;

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let work = || {
        IN_CALL.set(true);
        work();
    };
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}

/// Runs a job on the calling thread, which does not hold the lock.
pub(super) fn run_job(job: Job) {
    let stream = job.stream;
    job.run(&|| {
        let mut state = State::lock();
        state.running.at(stream).is_waiting = true;
        state.hurry_all();
    });
}

impl State {
    /// As [`advance`](Self::advance), and lets other work go on if a stream waits for a value.
    pub(super) fn press_on(&mut self, goal: Ticket) -> Result<(), Halt> {
        self.advance(goal).inspect_err(|halt| {
            if matches!(halt, Halt::Value) {
                self.hurry_all();
            }
        })
    }

    /// Starts a runner at the job that is ready in `stream`. It goes on towards `goal` for as long as it can.
    pub(super) fn start_runner(&mut self, stream: Handle, goal: Ticket) {
        let mut job = self.claim(stream, true);
        let started = spawn("cuda-sim kernels", move || {
            loop {
                run_job(job);
                let mut state = State::lock();
                let Err(Halt::Ready(stream)) = state.press_on(goal) else { return };
                job = state.claim(stream, true);
            }
        });
        if let Err(error) = started {
            say(format_args!("cannot start a thread for a kernel: {error}"));
            self.running.remove(&stream);
            self.fault = Some(OPERATING_SYSTEM);
        }
    }

    pub(super) fn watch(&mut self, ticket: Ticket, due: Due) {
        self.unattended.watched.push((ticket, due));
        if !self.unattended.watcher_runs {
            let watcher = spawn("cuda-sim", || {
                while process::usable().is_ok() && State::lock().run_what_is_due() {
                    thread::sleep(Duration::from_millis(1));
                }
            });
            self.unattended.watcher_runs = watcher.is_ok();
        }
    }

    /// Makes all queued work due, since any of it may write the value that a stream, a kernel or the host waits for.
    fn hurry_all(&mut self) {
        self.hurry(self.ends(self.contexts.keys()));
    }

    fn hurry(&mut self, ends: Vec<Ticket>) {
        for end in ends {
            if !self.unattended.hurried.contains(&end) {
                self.unattended.hurried.push(end);
                self.watch(end, Due::Now);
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
                let is_running = self.running.contains_key(&ticket.stream);
                let queue = &mut self.streams.at(ticket.stream).queue;
                queue.impatient |= !queue.in_host_function && !is_running;
                !self.advance_in_background(*ticket)
            }
            Due::WhenWanted(mark) if mark.is_wanted() => !self.advance_in_background(*ticket),
            Due::Now => !self.advance_in_background(*ticket),
            _ => true,
        });
        watched.append(&mut self.unattended.watched);
        self.unattended.watcher_runs = !watched.is_empty();
        self.unattended.watched = watched;
        self.unattended.watcher_runs
    }

    /// Tells whether `goal` has been reached. To keep the order of kernels, a runner starts only when all others wait.
    fn advance_in_background(&mut self, goal: Ticket) -> bool {
        let outcome = self.press_on(goal);
        if let Err(Halt::Ready(stream)) = outcome
            && self.running.values().all(|running| running.is_waiting || !running.in_background)
        {
            self.start_runner(stream, goal);
        }
        outcome.is_ok()
    }

    /// Whether work may set a flag for the host: a kernel that is given memory which the host sees, or a write of one
    /// value to such memory.
    fn may_signal_host(&self, work: &Work) -> bool {
        match work {
            Work::Kernel(kernel) => {
                let words = kernel.parameters.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
                let addresses = words.chain(kernel.variables.iter().copied());
                addresses
                    .filter_map(|at| self.overlapping(at, 1))
                    .any(|(_, found)| found.kind.is_host_visible())
            }
            Work::Fill(fill) => fill.place.is_host_visible() && fill.place.span <= size_of::<u64>(),
            _ => false,
        }
    }

    /// Makes each stream due up to its last work that [may signal the host](Self::may_signal_host).
    fn hurry_signals(&mut self) {
        let ends = self.ends(self.contexts.keys()).into_iter().filter_map(|Ticket { stream, .. }| {
            let queue = &self.streams[&stream].queue;
            let last =
                queue.operations.iter().rposition(|operation| self.may_signal_host(&operation.work))?;
            Some(Ticket { stream, count: queue.done + last as u64 + 1 })
        });
        self.hurry(ends.collect());
    }

    /// Starts the idle watcher, if the host could see the effect of queued work without a call.
    pub(super) fn watch_for_idleness(&mut self) {
        if !self.unattended.host_sees_memory || self.unattended.idle_watcher_runs {
            return;
        }
        let watcher = spawn("cuda-sim idle", || {
            let mut quiet_looks = 0;
            loop {
                thread::sleep(PATIENCE / LOOKS);
                if process::usable().is_err() {
                    return;
                }
                let mut state = State::lock();
                if state.contexts.values().all(|context| context.busy.is_empty()) {
                    state.unattended.idle_watcher_runs = false;
                    return;
                }
                let is_active = std::mem::take(&mut state.unattended.has_called) || !state.running.is_empty();
                quiet_looks = if is_active { 0 } else { quiet_looks + 1 };
                match quiet_looks {
                    LOOKS => state.hurry_signals(),
                    LOOKS_FOR_ALL.. => state.hurry_all(),
                    _ => {}
                }
            }
        });
        self.unattended.idle_watcher_runs = watcher.is_ok();
    }
}

//! The thread that wakes a context's futures.
//!
//! It starts with the first future that has to wait, and ends with the context. It holds no handle, so it never runs
//! a release and never makes a `close` fail. Instead the context's release waits for [`Shared::asking`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};
use std::{mem, thread};

use super::pace::Style;
use super::{Lane, Position, Signal};
use crate::cleanup::{self, Hold, Place, Site};
use crate::context::Identity;
use crate::error::{Error, ErrorKind, Result};
use crate::process::{lock, unique_number};
use crate::{exit, os};

/// An exit that takes this long may be waiting for a future. Any sooner, tasks would wake only to report an error.
const EXIT_GRACE: Duration = Duration::from_secs(1);

/// Part of a context's state.
#[derive(Default)]
pub(in crate::stream) struct Watcher(OnceLock<Arc<Shared>>);

pub(super) struct Shared {
    context: Identity,
    is_spawned: AtomicBool,
    is_running: AtomicBool,
    /// Held by the thread while it calls the driver or has a [`Waiter`] outside `state`. No future takes it.
    asking: Mutex<()>,
    /// Never held during a call of the driver or of a waker.
    state: Mutex<State>,
    changed: Condvar,
    /// Pauses end on multiples of their length from here, so that one waking serves many lanes.
    start: Instant,
}

#[derive(Default)]
struct State {
    /// By the address of their lane, plus 1 for users' events. None is empty.
    lines: BTreeMap<usize, Line>,
    /// When each line is due.
    schedule: BTreeSet<(Instant, usize)>,
    is_asleep: bool,
    is_closed: bool,
}

/// The futures of one lane.
struct Line {
    lane: Arc<Lane>,
    waiters: BTreeMap<Turn, Arc<Waiter>>,
    style: Style,
    /// Since when the first waiter has been waited for.
    since: Instant,
    /// How long after that it was last found pending.
    waited: Duration,
    due: Instant,
}

/// A waiter's count in its lane, and a number that no other has.
type Turn = (u64, u64);

struct Waiter {
    signal: Signal,
    slot: Mutex<Slot>,
}

enum Slot {
    Waiting(Waker),
    Ready(Result<()>),
    /// The future has taken its outcome, or was dropped.
    Gone,
}

/// A future's place with the watcher, which dropping it gives up.
pub(super) struct Ticket {
    shared: Arc<Shared>,
    line: usize,
    turn: Turn,
    waiter: Arc<Waiter>,
}

impl Watcher {
    /// Starts the thread if need be, and gives it once it runs. That may be never: no thread starts while another
    /// holds the loader's lock, as a library's initialiser that awaits does.
    pub(super) fn running(&self, context: &Identity) -> Result<Option<&Arc<Shared>>> {
        let shared = self.0.get_or_init(|| {
            let (is_spawned, is_running, asking, state, changed) = Default::default();
            let (context, start) = (*context, Instant::now());
            Arc::new(Shared { context, is_spawned, is_running, asking, state, changed, start })
        });
        if shared.is_running.load(Relaxed) {
            return Ok(Some(shared));
        }
        if !os::is_unloading() && !shared.is_spawned.swap(true, Relaxed) {
            os::stay_loaded();
            let own = shared.clone();
            thread::Builder::new().name("cuda-futures".into()).spawn(move || own.run()).map_err(|error| {
                shared.is_spawned.store(false, Relaxed);
                Error::new(ErrorKind::Other, format!("cannot start the thread that wakes futures: {error}"))
            })?;
        }
        thread::yield_now();
        Ok(None)
    }

    /// Runs `work` while the thread stays out of the driver.
    #[cfg(feature = "runtime")]
    pub(in crate::stream) fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _asking = self.0.get().map(|shared| lock(&shared.asking));
        work()
    }

    /// Ends the thread, which touches nothing of the context afterwards. No future is left.
    pub(in crate::stream) fn close(&self) {
        if let Some(shared) = self.0.get() {
            lock(&shared.state).is_closed = true;
            shared.changed.notify_one();
            drop(lock(&shared.asking));
        }
    }
}

/// A context that was reset is not released.
impl Drop for Watcher {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    /// Has `waker` woken when `signal`, which has been waited for `since`, is reached or fails.
    pub(super) fn watch(
        self: &Arc<Self>,
        signal: Signal,
        position: &Position,
        style: Style,
        since: Instant,
        waker: &Waker,
    ) -> Ticket {
        // Other code may have moved a user's event to a slower stream, so no fence stands behind one.
        let key = Arc::as_ptr(&position.lane).addr() + usize::from(matches!(signal, Signal::Event(_)));
        let waiter = Arc::new(Waiter { signal, slot: Mutex::new(Slot::Waiting(waker.clone())) });
        let turn = (position.count, unique_number());
        let mut state = lock(&self.state);
        let (lane, waited) = (position.lane.clone(), since.elapsed());
        let new = || Line { lane, waiters: BTreeMap::new(), style, since, waited, due: since };
        let line = state.lines.entry(key).or_insert_with(new);
        line.waiters.insert(turn, waiter.clone());
        if line.first().0 == turn {
            (line.style, line.since, line.waited) = (style, since, waited);
            state.set_due(key, since);
            if mem::take(&mut state.is_asleep) {
                drop(state);
                self.changed.notify_one();
            }
        }
        Ticket { shared: self.clone(), line: key, turn, waiter }
    }

    fn run(&self) {
        // A thread-local with a destructor takes the loader's lock, and the driver may have one.
        thread_local!(static PAST_THE_LOADER: Box<()> = Box::default());
        PAST_THE_LOADER.with(|_| self.is_running.store(true, Relaxed));
        let (mut wakers, mut is_exiting) = (Vec::new(), false);
        let site = Site { device: self.context.device.ordinal(), place: Place::Call };
        while self.wait_until_due() {
            // The handler and the wakers are other code, which may drop anything but must not wait here.
            cleanup::without_waiting(site, || {
                let hold = Hold::new();
                let ask = |signal: &Signal| signal.is_reached(&self.context);
                if is_exiting {
                    let message = "the driver has shut down, because the process is exiting";
                    self.ask_due(&|_| Err(Error::new(ErrorKind::ShutDown, message)), &mut wakers);
                } else if exit::unless_exiting(|| self.ask_due(&ask, &mut wakers)).is_none() {
                    thread::sleep(EXIT_GRACE);
                    is_exiting = true;
                }
                drop(hold);
                if wakers.is_empty() {
                    thread::yield_now();
                }
                wakers.drain(..).for_each(wake);
            });
        }
    }

    /// Returns false once the context has gone.
    fn wait_until_due(&self) -> bool {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let left = state.schedule.first().map(|(due, _)| due.saturating_duration_since(Instant::now()));
            state.is_asleep = left != Some(Duration::ZERO);
            state = match left {
                Some(Duration::ZERO) => return true,
                Some(left) => {
                    self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0
                }
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        false
    }

    /// Asks about the first waiter of each line that is due, until one has ended.
    fn ask_due(&self, ask: &dyn Fn(&Signal) -> Result<bool>, wakers: &mut Vec<Waker>) {
        let (_asking, start) = (lock(&self.asking), Instant::now());
        while wakers.is_empty() {
            let Some((key, (turn, waiter))) = lock(&self.state).first_due(start) else { return };
            let answer = ask(&waiter.signal);
            let (mut state, now) = (lock(&self.state), Instant::now());
            let lines = state.lines.len();
            // A future may have come or gone meanwhile.
            if let Some(line) = state.lines.get_mut(&key).filter(|line| line.first().0 == turn) {
                let pause = if let Ok(false) = answer {
                    line.waited = now - line.since;
                    line.lane.pace.pause(line.style, line.waited, lines)
                } else {
                    line.lane.pace.note(mem::take(&mut line.waited));
                    line.since = now;
                    Duration::ZERO
                };
                state.set_due(key, self.end_of_pause(now, pause));
            }
            if !matches!(answer, Ok(false)) {
                state.remove(key, turn);
                drop(state);
                wakers.extend(waiter.complete(answer.map(drop)));
            }
        }
    }

    /// The first multiple after `now` of `pause`, which is rounded down to a power of two.
    fn end_of_pause(&self, now: Instant, pause: Duration) -> Instant {
        let step = 1 << pause.as_nanos().max(1).ilog2();
        self.start + Duration::from_nanos(((now - self.start).as_nanos() as u64 + 1).next_multiple_of(step))
    }
}

fn wake(waker: Waker) {
    if let Err(panic) = cleanup::contain_panic(|| waker.wake()) {
        cleanup::report(&Error::new(
            ErrorKind::CallbackPanicked,
            format!("a future's waker panicked: {panic}"),
        ));
    }
}

impl State {
    fn first_due(&self, now: Instant) -> Option<(usize, (Turn, Arc<Waiter>))> {
        let &(_, key) = self.schedule.first().filter(|(due, _)| *due <= now)?;
        let (turn, waiter) = self.lines[&key].first();
        Some((key, (turn, waiter.clone())))
    }

    fn set_due(&mut self, key: usize, due: Instant) {
        if let Some(line) = self.lines.get_mut(&key) {
            self.schedule.remove(&(mem::replace(&mut line.due, due), key));
            self.schedule.insert((due, key));
        }
    }

    /// The caller holds the waiter too, so that it does not drop under the lock.
    fn remove(&mut self, key: usize, turn: Turn) {
        let Some(line) = self.lines.get_mut(&key) else { return };
        line.waiters.remove(&turn);
        if line.waiters.is_empty() {
            self.schedule.remove(&(line.due, key));
            self.lines.remove(&key);
        }
    }
}

impl Line {
    fn first(&self) -> (Turn, &Arc<Waiter>) {
        let (turn, waiter) = self.waiters.first_key_value().expect("no line is empty");
        (*turn, waiter)
    }
}

impl Waiter {
    fn complete(&self, outcome: Result<()>) -> Option<Waker> {
        let before = mem::replace(&mut *lock(&self.slot), Slot::Ready(outcome.clone()));
        if let Slot::Waiting(waker) = before {
            return Some(waker);
        }
        _ = outcome.inspect_err(cleanup::report);
        None
    }
}

impl Ticket {
    pub(super) fn poll(&self, waker: &Waker) -> Poll<Result<()>> {
        let waiting = Slot::Waiting(waker.clone());
        let before = mem::replace(&mut *lock(&self.waiter.slot), waiting);
        match before {
            Slot::Ready(outcome) => Poll::Ready(outcome),
            _ => Poll::Pending,
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.shared.state).remove(self.line, self.turn);
        let before = mem::replace(&mut *lock(&self.waiter.slot), Slot::Gone);
        if let Slot::Ready(Err(unseen)) = before {
            cleanup::report(&unseen);
        }
    }
}

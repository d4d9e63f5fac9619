//! The threads that help with a context's staged copies, and sleep between them.
//!
//! A copy offers its work and a number of seats. A helper that wakes takes a seat if one is left, and otherwise
//! sleeps again. So a copy waits only for the helpers that have joined it, never for one to wake.
//!
//! This code may be in a shared library that its host unloads. glibc keeps a library loaded while a thread has a
//! thread-local of it to destroy. So each helper makes one before the copy that hired it goes on, and is joined when the
//! context is released.

use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::os;
use crate::process::lock;

/// How many helpers a thread wakes. One that woke them all would be late for its own work.
const FAN_OUT: usize = 3;
/// A thread cannot start while another holds the loader's lock, as a library's initialiser that copies does.
const START_WITHIN: Duration = Duration::from_secs(1);
/// A thread with nothing to do yields this often, for about a millisecond, and then sleeps.
const YIELDS: u32 = 2000;

#[derive(Default)]
pub(super) struct Crew {
    board: Arc<Board>,
    helpers: Vec<JoinHandle<()>>,
    /// The library stays loaded for good, and the helpers are never waited for.
    is_detached: bool,
}

#[derive(Default)]
struct Board {
    offer: Mutex<Offer>,
    changed: Condvar,
    /// The helpers that are inside the work. It rises only under the lock, while the work is on offer.
    seated: AtomicUsize,
    started: AtomicUsize,
}

#[derive(Default)]
struct Offer {
    /// It really lives only until it is taken back and no helper is seated.
    work: Option<&'static (dyn Fn() + Sync)>,
    seats: usize,
    /// Helpers that are still to be woken.
    calls: usize,
    dismissed: bool,
}

impl Crew {
    /// Starts helpers until there are `wanted`, or the system refuses. The others then do their share.
    fn hire(&mut self, wanted: usize) {
        while self.helpers.len() < wanted && !os::is_unloading() {
            let board = self.board.clone();
            let Ok(helper) = thread::Builder::new().name("cuda-wrap copy".into()).spawn(move || {
                thread_local!(static KEEPS_LOADED: Box<()> = Box::default());
                KEEPS_LOADED.with(|_| board.started.fetch_add(1, Release));
                board.serve();
            }) else {
                break;
            };
            self.helpers.push(helper);
        }
        let (mut since, mut idle) = (None, 0);
        while !self.is_detached && (cfg!(windows) || self.board.started.load(Acquire) < self.helpers.len()) {
            // Windows has no such rule, and drops thread-locals under its loader's lock, where a join never ends.
            if cfg!(windows) || since.get_or_insert_with(Instant::now).elapsed() > START_WITHIN {
                os::stay_loaded();
                self.is_detached = true;
            }
            idle = pause(idle);
        }
    }

    /// Runs `lead`, while up to `seats` helpers run `work`, which must end once `lead` has. `lead` gets the
    /// number of helpers that are at it.
    pub(super) fn share<R>(
        &mut self,
        seats: usize,
        work: &(dyn Fn() + Sync),
        lead: impl FnOnce(&AtomicUsize) -> R,
    ) -> R {
        struct TakeBack<'a>(&'a Board);
        impl Drop for TakeBack<'_> {
            fn drop(&mut self) {
                *lock(&self.0.offer) = Offer::default();
                let mut idle = 0;
                while self.0.seated.load(Acquire) > 0 {
                    idle = pause(idle);
                }
            }
        }
        self.hire(seats);
        let _take_back = TakeBack(&self.board);
        // SAFETY: only the lifetime changes. A helper uses `work` only while it is seated, and `_take_back` keeps
        // this function from returning or unwinding until none is or can be.
        let work = unsafe { mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
        let mut offer = lock(&self.board.offer);
        *offer = Offer { work: Some(work), seats, calls: seats, dismissed: false };
        self.board.call_more(offer);
        lead(&self.board.seated)
    }
}

impl Board {
    /// Wakes a few more helpers, which do the same.
    fn call_more(&self, mut offer: MutexGuard<'_, Offer>) {
        let calls = offer.calls.min(FAN_OUT);
        offer.calls -= calls;
        drop(offer);
        (0..calls).for_each(|_| self.changed.notify_one());
    }

    /// The life of a helper.
    fn serve(&self) {
        loop {
            let has_nothing = |offer: &mut Offer| offer.seats == 0 && !offer.dismissed;
            let mut offer = self
                .changed
                .wait_while(lock(&self.offer), has_nothing)
                .unwrap_or_else(PoisonError::into_inner);
            let Some(work) = offer.work else { return };
            offer.seats -= 1;
            self.seated.fetch_add(1, Relaxed);
            self.call_more(offer);
            work();
            self.seated.fetch_sub(1, Release);
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        lock(&self.board.offer).dismissed = true;
        self.board.changed.notify_all();
        self.helpers.drain(..).filter(|_| !self.is_detached).for_each(|helper| _ = helper.join());
    }
}

/// Lets other threads run, and returns how often this one has now been idle in a row.
pub(super) fn pause(idle: u32) -> u32 {
    if idle < YIELDS {
        thread::yield_now();
    } else {
        thread::sleep(Duration::from_micros(50));
    }
    idle.saturating_add(1)
}

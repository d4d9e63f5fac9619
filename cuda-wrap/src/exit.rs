//! Keeping our own threads out of a driver that is shutting down.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

/// A call that the driver holds up for longer does not hold up the exit.
const PATIENCE: Duration = Duration::from_millis(200);

static EXITING: AtomicBool = AtomicBool::new(false);
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// Follows `cuInit`. Exit handlers run in reverse, so ours is the last before the driver's own.
pub(crate) fn watch_for_exit() {
    extern "C" fn at_exit() {
        EXITING.store(true, SeqCst);
        let start = Instant::now();
        while UNDER_WAY.load(SeqCst) > 0 && !crate::fork::forked() && start.elapsed() < PATIENCE {
            thread::yield_now();
        }
    }
    // SAFETY: the function does not unwind, and the C library runs it before it unloads this code.
    unsafe { libc::atexit(at_exit) };
}

/// Runs `call` unless the driver is about to shut down, and has the exit wait for it.
pub(crate) fn unless_exiting<T>(call: impl FnOnce() -> T) -> Option<T> {
    UNDER_WAY.fetch_add(1, SeqCst);
    let outcome = (!EXITING.load(SeqCst)).then(call);
    UNDER_WAY.fetch_sub(1, SeqCst);
    outcome
}

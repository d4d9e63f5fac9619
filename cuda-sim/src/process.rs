//! The life of the process and its threads: initialisation, `fork` and exit.
//!
//! The thread-locals have no destructors, because calls also arrive from other destructors and from `atexit`.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::status::{DEINITIALIZED, NOT_INITIALIZED, Status, ensure};

static INITIALIZED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static THREAD: Cell<u64> = const { Cell::new(0) };
    pub(crate) static IN_CALL: Cell<bool> = const { Cell::new(false) };
    pub(crate) static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Names a thread; never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ThreadId(pub u64);

pub(crate) fn thread() -> ThreadId {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if THREAD.get() == 0 {
        THREAD.set(NEXT.fetch_add(1, Ordering::Relaxed));
    }
    ThreadId(THREAD.get())
}

/// Tells whether the calling thread is inside the simulator.
///
/// The simulator shares the program's allocator. An allocator that counts what the code under test allocates
/// can call this to leave the simulator's own allocations out.
#[must_use]
pub fn in_call() -> bool {
    IN_CALL.get()
}

/// Locks a mutex even if a panic, which the entry point has reported, poisoned it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Marks the driver as initialised. As with the real one, it shuts down after the exit handlers that are
/// registered from now on, and before the older ones.
pub(crate) fn initialize() {
    extern "C" fn at_exit() {
        EXITING.store(true, Ordering::Release);
    }
    #[cfg(unix)]
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Release);
    }
    // SAFETY: both handlers only store a flag, and the C library runs or drops them before it unloads this code.
    unsafe {
        libc::atexit(at_exit);
        #[cfg(unix)]
        libc::pthread_atfork(None, None, Some(in_child));
    }
    INITIALIZED.store(true, Ordering::Release);
}

pub(crate) fn initialized() -> bool {
    INITIALIZED.load(Ordering::Acquire)
}

/// Tells whether this process was forked from one that had initialised the driver.
pub(crate) fn forked() -> bool {
    FORKED.load(Ordering::Acquire)
}

pub(crate) fn not_exiting() -> Status {
    ensure(!EXITING.load(Ordering::Acquire), DEINITIALIZED)
}

/// Fails where the driver is gone for good.
pub(crate) fn usable() -> Status {
    ensure(!forked(), NOT_INITIALIZED)?;
    not_exiting()
}

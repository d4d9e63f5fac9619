//! The life of the process and its threads: initialisation, `fork` and exit.
//!
//! The thread-locals have no destructors, because calls also arrive from other destructors and from `atexit`.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::status::{DEINITIALIZED, NOT_INITIALIZED, Status, ensure};

static INITIALIZED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// The longest that an exit waits for kernels to stop. A signal's handler may call `exit` from within one.
const EXIT_PATIENCE: Duration = Duration::from_secs(2);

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
        EXITING.store(true, Ordering::SeqCst);
        let start = Instant::now();
        while !forked() && BUSY.load(Ordering::SeqCst) > 0 && start.elapsed() < EXIT_PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    #[cfg(unix)]
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Release);
    }
    // SAFETY: both handlers touch only atomics, and the C library runs or drops them before it unloads this code.
    unsafe {
        libc::atexit(at_exit);
        #[cfg(unix)]
        libc::pthread_atfork(None, None, Some(in_child));
    }
    INITIALIZED.store(true, Ordering::Release);
}

/// Held while a kernel runs. The driver's shutdown waits for it, since older exit handlers may free what it touches.
pub(crate) struct Busy(());

impl Busy {
    pub fn begin() -> Status<Self> {
        BUSY.fetch_add(1, Ordering::SeqCst);
        let busy = Self(());
        not_exiting().map(|()| busy)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(crate) fn initialized() -> bool {
    INITIALIZED.load(Ordering::Acquire)
}

/// Tells whether this process was forked from one that had initialised the driver.
pub(crate) fn forked() -> bool {
    FORKED.load(Ordering::Acquire)
}

pub(crate) fn not_exiting() -> Status {
    ensure(!EXITING.load(Ordering::SeqCst), DEINITIALIZED)
}

/// Fails where the driver is gone for good.
pub(crate) fn usable() -> Status {
    ensure(!forked(), NOT_INITIALIZED)?;
    not_exiting()
}

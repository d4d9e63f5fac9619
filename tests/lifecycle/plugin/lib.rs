//! A shared library with a copy of cuda-wrap of its own, which `unloading.rs` loads and unloads.

use std::ffi::{c_char, c_void};
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};

use cuda_wrap::cuda_sys::driver::LIBRARY;
use cuda_wrap::{Buffer, Device, Finished, Result};

/// Has this copy take the driver's functions from its host.
///
/// # Safety
///
/// `resolve` gives the driver's function for a C string, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn use_driver(resolve: unsafe extern "C" fn(*const c_char) -> *const c_void) {
    // SAFETY: the caller's promise. A copy that has stayed loaded has its resolver already.
    _ = unsafe { LIBRARY.install(move |name| resolve(name.as_ptr())) };
}

/// Copies under a guard, and leaves nothing behind.
#[unsafe(no_mangle)]
pub extern "C" fn tidy() -> bool {
    succeeds(|| {
        let stream = Device::get(0)?.primary_context()?.per_thread_stream();
        stream.context().scope(|| stream.download(&stream.upload(&[1])?).map(drop))
    })
}

/// Makes a copy that is large enough to start threads, and drops its context.
#[unsafe(no_mangle)]
pub extern "C" fn stage() -> bool {
    succeeds(|| Device::get(0)?.primary_context()?.upload(&vec![1_u8; 16 << 20]).map(drop))
}

/// Like `stage`, but keeps its context, and so the threads, until an exit handler drops it.
#[unsafe(no_mangle)]
pub extern "C" fn stage_and_keep() -> bool {
    static KEPT: Mutex<Option<Buffer<u8>>> = Mutex::new(None);
    extern "C" fn at_exit() {
        drop(KEPT.lock().unwrap().take());
    }
    succeeds(|| {
        *KEPT.lock().unwrap() = Some(Device::get(0)?.primary_context()?.upload(&vec![1_u8; 16 << 20])?);
        // SAFETY: the handler does not unwind.
        unsafe { libc::atexit(at_exit) };
        Ok(())
    })
}

/// Has the library's unloading run `await_the_host` and `stage`.
#[unsafe(no_mangle)]
pub extern "C" fn work_at_unload() -> bool {
    extern "C" fn at_unload() {
        assert!(await_the_host() && stage());
    }
    // SAFETY: the handler does not unwind.
    unsafe { libc::atexit(at_unload) == 0 }
}

/// Awaits the stream whose address is in `HOST_STREAM`, where no thread can start.
fn await_the_host() -> bool {
    succeeds(|| {
        let raw = std::env::var("HOST_STREAM").unwrap().parse::<usize>().unwrap();
        // SAFETY: the host's promise.
        let stream = unsafe { cuda_wrap::Stream::borrow_raw(&Device::get(0)?.primary_context()?, raw as _) }?;
        assert!(poll_while_woken(&mut stream.finished())?.is_ready(), "nothing would wake the task");
        Ok(())
    })
}

/// Runs `stage` under the loader's lock, if the host has put the address of its resolver in `STAGE_AT_LOAD`; and
/// `await_the_host` for `AWAIT_AT_LOAD`.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static INITIALISER: extern "C" fn() = {
    extern "C" fn at_load() {
        type Resolve = unsafe extern "C" fn(*const c_char) -> *const c_void;
        for (name, work) in
            [("STAGE_AT_LOAD", (|| stage()) as fn() -> bool), ("AWAIT_AT_LOAD", await_the_host)]
        {
            if let Ok(address) = std::env::var(name) {
                // SAFETY: the host's promise.
                unsafe { use_driver(mem::transmute::<usize, Resolve>(address.parse().unwrap())) };
                assert!(work());
            }
        }
    }
    at_load
};

/// Adds a callback that calls `later` to a stream of the host's.
///
/// # Safety
///
/// `stream` is a live stream of the primary context of device 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn add_callback(stream: *mut c_void, later: extern "C" fn()) -> bool {
    succeeds(|| {
        // SAFETY: the caller's promise.
        let stream =
            unsafe { cuda_wrap::Stream::borrow_raw(&Device::get(0)?.primary_context()?, stream.cast()) }?;
        stream.add_callback(move || later())
    })
}

/// Leaves a future pending on a stream of the host's, with a waker that calls `later`.
///
/// # Safety
///
/// `stream` is a live stream of the primary context of device 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn leave_a_future(stream: *mut c_void, later: extern "C" fn()) -> bool {
    struct Later(extern "C" fn());
    impl Wake for Later {
        fn wake(self: Arc<Self>) {
            self.0();
        }
    }
    succeeds(|| {
        // SAFETY: the caller's promise.
        let stream =
            unsafe { cuda_wrap::Stream::borrow_raw(&Device::get(0)?.primary_context()?, stream.cast()) }?;
        let (future, waker) = (Box::leak(Box::new(stream.finished())), Waker::from(Arc::new(Later(later))));
        _ = poll_while_woken(future)?;
        _ = Pin::new(future).poll(&mut Context::from_waker(&waker))?;
        Ok(())
    })
}

/// Leaves a context pushed.
#[unsafe(no_mangle)]
pub extern "C" fn forget_a_guard() -> bool {
    succeeds(|| Device::get(0)?.primary_context()?.push().map(mem::forget))
}

/// Until the thread that wakes futures has started, a future wakes its own task.
fn poll_while_woken(future: &mut Finished) -> Poll<Result<()>> {
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, SeqCst);
        }
    }
    let woken = Arc::new(Woken(AtomicBool::new(false)));
    loop {
        let outcome = Pin::new(&mut *future).poll(&mut Context::from_waker(&woken.clone().into()));
        if outcome.is_ready() || !woken.0.swap(false, SeqCst) {
            return outcome;
        }
    }
}

fn succeeds(work: impl FnOnce() -> Result<()>) -> bool {
    work().inspect_err(|error| eprintln!("{error}")).is_ok()
}

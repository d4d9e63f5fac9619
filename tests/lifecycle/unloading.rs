//! A host unloads a shared library that has used this crate.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::transmute_copy;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

use cuda_wrap::Stream;
use cuda_wrap::cuda_sys::driver::LIBRARY;

use crate::common::{Blocker, on_new_thread, primary};
use crate::support::{Test, example_path, test};

pub fn tests() -> Vec<Test> {
    let tests = [
        test(a_tidy_library_is_really_unloaded),
        test(a_library_stays_only_while_it_has_copy_threads).env("CUDA_WRAP_COPY_THREADS", "3"),
        test(an_initialiser_can_stage_a_copy).env("CUDA_WRAP_COPY_THREADS", "3"),
        test(an_initialiser_can_await),
        test(a_finaliser_can_await_and_stage_a_copy).env("CUDA_WRAP_COPY_THREADS", "3"),
        test(a_pending_callback_still_runs),
        test(a_pending_future_is_still_woken),
        test(forgotten_guards_take_one_thread_key_in_all),
    ];
    tests.map(|test| test.isolated().needs("the examples built", || path().exists())).into()
}

fn path() -> PathBuf {
    example_path("libunloaded.so")
}

fn open(flags: i32) -> *mut c_void {
    let path = CString::new(path().into_os_string().into_vec()).unwrap();
    // SAFETY: the library's initialiser does nothing that a test has not asked for.
    unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | flags) }
}

/// # Safety
///
/// `name` is a C string.
unsafe extern "C" fn resolve(name: *const c_char) -> *const c_void {
    // SAFETY: the caller's promise.
    LIBRARY.symbol(unsafe { CStr::from_ptr(name) }).map_or(ptr::null(), |address| address.as_ptr())
}

/// Loads the library, has `call` call its function `name` on a thread that then ends, and unloads it.
///
/// # Safety
///
/// `F` is the type of that function.
unsafe fn with_library<F: Send>(name: &CStr, call: impl FnOnce(F) -> bool + Send) {
    type UseDriver = unsafe extern "C" fn(unsafe extern "C" fn(*const c_char) -> *const c_void);
    let library = NonNull::new(open(0)).expect("the library loads").as_ptr();
    // SAFETY: the caller's promise, and the library is open until its functions have returned.
    unsafe {
        let symbol = |name: &CStr| NonNull::new(libc::dlsym(library, name.as_ptr())).expect("it is exported");
        transmute_copy::<_, UseDriver>(&symbol(c"use_driver"))(resolve);
        let function = transmute_copy::<_, F>(&symbol(name));
        assert!(on_new_thread(|| call(function)));
        assert_eq!(libc::dlclose(library), 0);
    }
}

fn a_tidy_library_is_really_unloaded() {
    let _kept_active = primary();
    // SAFETY: this is the function's type.
    unsafe { with_library(c"tidy", |tidy: extern "C" fn() -> bool| tidy()) };
    assert!(open(libc::RTLD_NOLOAD).is_null());
}

fn a_library_stays_only_while_it_has_copy_threads() {
    let _kept_active = primary();
    for (name, stays) in [(c"stage", false), (c"stage_and_keep", true)] {
        // SAFETY: this is the function's type.
        unsafe { with_library(name, |stage: extern "C" fn() -> bool| stage()) };
        assert_eq!(!open(libc::RTLD_NOLOAD).is_null(), stays, "{name:?}");
    }
}

fn an_initialiser_can_stage_a_copy() {
    let _kept_active = primary().upload(&[1]).unwrap();
    // SAFETY: no other thread reads the environment, and this is the function's type.
    unsafe {
        std::env::set_var("STAGE_AT_LOAD", (resolve as *const () as usize).to_string());
        with_library(c"tidy", |tidy: extern "C" fn() -> bool| tidy());
    }
    assert!(
        !open(libc::RTLD_NOLOAD).is_null(),
        "its threads could not start, so nobody waited for their end"
    );
}

/// A stream that is busy for a while, and that the library finds in `HOST_STREAM`.
fn busy_stream() -> Stream {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    let stream = primary().upload(&[1]).unwrap().context().stream().unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe { std::env::set_var("HOST_STREAM", (stream.as_raw() as usize).to_string()) };
    let linger = || {
        HAS_BEGUN.store(true, SeqCst);
        thread::sleep(Duration::from_millis(300));
    };
    stream.add_callback(linger).unwrap();
    // The callback's thread could not start under the loader's lock.
    while !HAS_BEGUN.load(SeqCst) {
        stream.is_done().unwrap();
    }
    stream
}

fn an_initialiser_can_await() {
    let stream = busy_stream();
    // SAFETY: no other thread reads the environment, and this is the function's type.
    unsafe {
        std::env::set_var("AWAIT_AT_LOAD", (resolve as *const () as usize).to_string());
        with_library(c"tidy", |tidy: extern "C" fn() -> bool| tidy());
    }
    assert!(stream.is_done().unwrap());
}

fn a_finaliser_can_await_and_stage_a_copy() {
    let stream = busy_stream();
    // SAFETY: this is the function's type.
    unsafe { with_library(c"work_at_unload", |arrange: extern "C" fn() -> bool| arrange()) };
    assert!(stream.is_done().unwrap() && open(libc::RTLD_NOLOAD).is_null());
    // A thread that it had left behind would crash now.
    thread::sleep(Duration::from_millis(50));
}

fn a_pending_callback_still_runs() {
    static RAN: AtomicBool = AtomicBool::new(false);
    extern "C" fn later() {
        RAN.store(true, SeqCst);
    }
    type AddCallback = unsafe extern "C" fn(*mut c_void, extern "C" fn()) -> bool;
    let stream = primary().stream().unwrap();
    let blocker = Blocker::new(&stream).unwrap();
    // SAFETY: this is the function's type, and the stream is as it asks.
    unsafe { with_library(c"add_callback", |add: AddCallback| add(stream.as_raw().cast(), later)) };
    assert!(!RAN.load(SeqCst));
    drop(blocker);
    stream.synchronize().unwrap();
    assert!(RAN.load(SeqCst));
}

fn a_pending_future_is_still_woken() {
    static WOKEN: (Mutex<bool>, Condvar) = (Mutex::new(false), Condvar::new());
    extern "C" fn later() {
        *WOKEN.0.lock().unwrap() = true;
        WOKEN.1.notify_one();
    }
    type Leave = unsafe extern "C" fn(*mut c_void, extern "C" fn()) -> bool;
    let stream = primary().stream().unwrap();
    let blocker = Blocker::new(&stream).unwrap();
    // SAFETY: this is the function's type, and the stream is as it asks.
    unsafe { with_library(c"leave_a_future", |leave: Leave| leave(stream.as_raw().cast(), later)) };
    let woken = WOKEN.0.lock().unwrap();
    assert!(!*woken);
    drop(blocker);
    assert!(*WOKEN.1.wait_timeout_while(woken, Duration::from_secs(60), |woken| !*woken).unwrap().0);
}

fn forgotten_guards_take_one_thread_key_in_all() {
    let _kept_active = primary();
    let first_free_key_after = |loads| {
        let mut key = 0;
        // SAFETY: this is the function's type, the out-pointer is valid, and the key is ours.
        unsafe {
            (0..loads)
                .for_each(|_| with_library(c"forget_a_guard", |forget: extern "C" fn() -> bool| forget()));
            assert_eq!((libc::pthread_key_create(&raw mut key, None), libc::pthread_key_delete(key)), (0, 0));
        }
        key
    };
    assert_eq!(first_free_key_after(1), first_free_key_after(5));
}

//! Futures that meet a fault, a reset, a fork or the exit.

use std::sync::Mutex;
use std::time::Duration;
use std::{mem, process, thread};

use cuda_wrap::{Context, DevicePtr, ErrorKind, LaunchConfig, Stream, checked, cleanup};
use cuda_wrap_examples::TESTING;

use super::{Any, one_of_each, start};
use crate::common::{Blocker, all_reports, assert_none, collect_reports, device, primary};
use crate::foreign;
use crate::support::executor::block_on;
use crate::support::{Output, Test, assert_mentions, simulated, test};

pub fn tests() -> Vec<Test> {
    let quiet = |output: &Output| {
        let is_quiet = output.stderr.lines().all(|line| line.starts_with("cuda-sim: using"));
        assert!(output.status.success() && is_quiet, "{output:?}");
    };
    vec![
        test(a_fault_completes_every_future),
        test(a_reset_completes_every_future),
        #[cfg(feature = "runtime")]
        test(the_runtime_s_reset_completes_every_future)
            .needs("cudart", || cuda_wrap::runtime::version().is_ok()),
        test(a_dead_context_completes_every_future),
        #[cfg(unix)]
        test(a_forked_child_gets_errors),
        test(the_process_exits_under_pending_futures).check(quiet),
        test(exit_handlers_can_await).without_driver().check(move |output| {
            quiet(output);
            assert_mentions(&output.stdout, &["before the driver ends: Ok(())", "after: Err(ShutDown)"]);
        }),
    ]
}

#[track_caller]
fn assert_all_fail(futures: Vec<Any>, kind: ErrorKind) {
    for future in futures {
        let error = block_on(future).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
    }
}

fn a_fault_completes_every_future() {
    collect_reports();
    let (context, event) = (primary(), primary().event().unwrap());
    let (stream, other) = (context.stream().unwrap(), context.stream().unwrap());
    let poke = context.load_module(&TESTING).unwrap().kernel::<(*mut u32, u32)>("poke").unwrap();
    let blocker = Blocker::new(&stream).unwrap();
    // SAFETY: the kernel faults, and so writes nothing.
    unsafe { poke.launch(&stream, LaunchConfig::new(1, 1), (DevicePtr::from_raw(8), 1)) }.unwrap();
    stream.record(&event).and_then(|()| other.wait(&event)).unwrap();
    let [mut pending, mut behind, unpolled] = [&stream, &other, &stream].map(|s| one_of_each(s).unwrap());
    pending.append(&mut behind);
    let task = start(&mut pending);
    drop(blocker);
    task.wait_for(pending.len());
    assert_all_fail(pending, ErrorKind::DeviceFault);
    assert_all_fail(unpolled, ErrorKind::DeviceFault);
    assert!(block_on(stream.finished()).unwrap_err().is_sticky());
}

/// `end` waits for the stream, which goes on only once it has begun.
fn ends_every_future(context: &Context, end: impl FnOnce()) {
    collect_reports();
    let stream = context.stream().unwrap();
    let blocker = Blocker::new(&stream).unwrap();
    let [mut pending, unpolled, mut cancelled] = [(); 3].map(|()| one_of_each(&stream).unwrap());
    let task = start(&mut pending);
    start(&mut cancelled);
    thread::spawn(move || (thread::sleep(Duration::from_millis(100)), drop(blocker)));
    end();
    task.wait_for(pending.len());
    assert_all_fail(pending, ErrorKind::ContextLost);
    assert_all_fail(unpolled, ErrorKind::ContextLost);
    drop(cancelled);
    assert_eq!(block_on(stream.finished()).unwrap_err().kind(), ErrorKind::ContextLost);
    assert!(cleanup::live().iter().all(|resource| resource.kind() != cleanup::ResourceKind::Transfer));
    assert_none(&all_reports());
    one_of_each(&primary().stream().unwrap()).unwrap().into_iter().try_for_each(block_on).unwrap();
}

fn a_reset_completes_every_future() {
    ends_every_future(&primary(), || foreign::reset(device()));
}

#[cfg(feature = "runtime")]
fn the_runtime_s_reset_completes_every_future() {
    // SAFETY: nothing of the device is used again.
    ends_every_future(&primary(), || unsafe { cuda_wrap::runtime::reset_device(device()) }.unwrap());
}

fn a_dead_context_completes_every_future() {
    let context = device().create_context().unwrap();
    // SAFETY: the driver tells that the context is gone, so nothing destroys it again.
    ends_every_future(&context, || unsafe { checked::cuCtxDestroy_v2(context.as_raw()) }.unwrap());
}

#[cfg(unix)]
fn a_forked_child_gets_errors() {
    let stream = primary().stream().unwrap();
    let blocker = Blocker::new(&stream).unwrap();
    let ([mut pending, mut dropped], mut status) = ([(); 2].map(|()| one_of_each(&stream).unwrap()), -1);
    start(&mut pending);
    start(&mut dropped);
    // SAFETY: the child touches no lock of the parent's other threads.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            pending.push(Box::pin(stream.finished()));
            assert_all_fail(pending, ErrorKind::Forked);
            drop(dropped);
            libc::_exit(0);
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    assert_eq!(status, 0);
    drop(blocker);
    pending.into_iter().try_for_each(block_on).unwrap();
}

/// A stream whose work outlasts the process.
fn endless(context: &Context) -> Stream {
    let stream = context.stream().unwrap();
    if simulated() {
        mem::forget(Blocker::new(&stream).unwrap());
    } else {
        let (slow, mut buffer) =
            (crate::common::Slow::with_spins(context, u32::MAX).unwrap(), stream.zeros(1).unwrap());
        slow.fill(&stream, &mut buffer, 1).unwrap();
        mem::forget((slow, buffer));
    }
    stream
}

fn the_process_exits_under_pending_futures() {
    let stream = endless(&device().create_context_with(cuda_wrap::ContextFlags::SCHED_SPIN).unwrap());
    // The last future of a stream would spin in its own thread, and not in the watcher.
    let (futures, _last) = (one_of_each(&stream).unwrap(), stream.finished());
    for future in futures {
        thread::spawn(|| block_on(future).unwrap());
    }
    thread::sleep(Duration::from_millis(50));
    process::exit(0);
}

fn exit_handlers_can_await() {
    static FUTURES: Mutex<Vec<Any>> = Mutex::new(Vec::new());
    fn next() -> Result<(), ErrorKind> {
        block_on(FUTURES.lock().unwrap().pop().unwrap()).map_err(|error| error.kind())
    }
    extern "C" fn before_the_driver_ends() {
        println!("before the driver ends: {:?}", next());
    }
    extern "C" fn after_the_driver_ends() {
        println!("after: {:?}", next());
    }
    // SAFETY: the handler takes nothing. Handlers run in reverse order, so this one follows the driver's.
    unsafe { libc::atexit(after_the_driver_ends) };
    simulated();
    let (context, quick) = (primary(), primary().stream().unwrap());
    // SAFETY: the handler takes nothing.
    unsafe { libc::atexit(before_the_driver_ends) };
    let mut futures: Vec<Any> = vec![Box::pin(endless(&context).finished())];
    start(&mut futures);
    futures.push(Box::pin(quick.finished()));
    *FUTURES.lock().unwrap() = futures;
    mem::forget((context, quick));
}

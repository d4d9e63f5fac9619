//! Races between streams, and the ways of ordering that prevent them.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::mpsc;

use cuda_sys::driver::{CUresult, CUstream, CUstreamCaptureMode};

use super::{checked, cu, findings, launch};
use crate::driver::Module;
use crate::support::{Test, assert_mentions};

const BLOCKING: u32 = 0;
const NON_BLOCKING: u32 = 1;
const LEGACY: CUstream = null_mut();

pub fn tests() -> Vec<Test> {
    vec![
        checked("streams_race_whichever_runs_first", race_whichever_runs_first),
        checked("streams_that_are_ordered", ordered),
        checked("streams_that_only_seem_ordered", seemingly_ordered),
        checked("streams_on_separate_bytes", separate_bytes),
        checked("streams_with_kernels", kernels),
        checked("work_left_at_exit", left_at_exit).check(|output| {
            assert!(output.status.success(), "{output:?}");
            assert_mentions(
                &output.stderr,
                &["misuse: race between streams", "read by a copy", "kernel `fill`"],
            );
        }),
        checked("graph_branches", graph_branches),
        checked("stream_ordered_allocation", stream_ordered_allocation),
        checked("streams_without_the_variable", |_| assert_eq!(two_writes([1, 1], |_, _| {}), [""; 0]))
            .env("CUDA_SIM_CHECK", "0"),
    ]
}

pub fn stream(flags: u32) -> CUstream {
    let mut stream = null_mut();
    cu!(cuStreamCreate(&mut stream, flags));
    stream
}

pub fn allocate(bytes: usize) -> u64 {
    let mut address = 0;
    cu!(cuMemAlloc_v2(&mut address, bytes));
    address
}

fn fill(address: u64, bytes: usize, stream: CUstream) {
    cu!(cuMemsetD8Async(address, 1, bytes, stream));
}

fn record(stream: CUstream) -> cuda_sys::driver::CUevent {
    let mut event = null_mut();
    cu!(cuEventCreate(&mut event, 0));
    cu!(cuEventRecord(event, stream));
    event
}

pub fn wait(waiter: CUstream, awaited: CUstream) {
    cu!(cuStreamWaitEvent(waiter, record(awaited), 0));
}

/// The findings when two streams write one buffer. Flags of 2 stand for the legacy stream.
fn two_writes(flags: [u32; 2], between: impl FnOnce(CUstream, CUstream)) -> Vec<String> {
    let ([first, second], memory) =
        (flags.map(|flags| if flags == 2 { LEGACY } else { stream(flags) }), allocate(64));
    findings(|| {
        fill(memory, 64, first);
        between(first, second);
        fill(memory, 64, second);
        cu!(cuCtxSynchronize());
    })
}

fn race_whichever_runs_first(_: &Module) {
    for first in [0, 1] {
        let (streams, memory, other) = ([stream(BLOCKING), stream(BLOCKING)], allocate(64), allocate(64));
        let found = findings(|| {
            for _ in 0..3 {
                fill(memory, 40, streams[0]);
                cu!(cuMemcpyDtoDAsync_v2(other, memory + 32, 32, streams[1]));
            }
            cu!(cuStreamSynchronize(streams[first]));
            cu!(cuStreamSynchronize(streams[1 - first]));
        });
        assert_eq!(found.len(), 1, "{found:#?}");
        let [writer, reader] = streams.map(|stream| format!("in stream {stream:p}"));
        assert_mentions(&found[0], &["race between streams at byte 32 of an allocation of 64 bytes"]);
        assert_mentions(
            &found[0],
            &[&format!("write by a memset {writer}"), &format!("read by a copy {reader}")],
        );
    }
}

fn ordered(_: &Module) {
    /// # Safety
    /// `sender` is a boxed sender, which this takes.
    unsafe extern "system" fn send(sender: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { Box::from_raw(sender.cast::<mpsc::Sender<()>>()) }.send(()).unwrap();
    }
    let ways: [fn(CUstream, CUstream); 8] = [
        |first, second| wait(second, first),
        |first, second| {
            let between = stream(NON_BLOCKING);
            wait(between, first);
            wait(second, between);
            cu!(cuStreamDestroy_v2(between));
        },
        |first, _| cu!(cuStreamSynchronize(first)),
        |first, _| cu!(cuEventSynchronize(record(first))),
        |_, _| cu!(cuCtxSynchronize()),
        |_, _| cu!(cuMemFree_v2(allocate(1))),
        |first, _| {
            // SAFETY: the stream is alive.
            while unsafe { cuda_sys::driver::cuStreamQuery(first) }.unwrap() != CUresult::CUDA_SUCCESS {}
        },
        |first, _| {
            let (sender, receiver) = mpsc::channel::<()>();
            cu!(cuLaunchHostFunc(first, Some(send), Box::into_raw(Box::new(sender)).cast()));
            receiver.recv().unwrap();
        },
    ];
    for (index, way) in ways.into_iter().enumerate() {
        assert_eq!(two_writes([NON_BLOCKING; 2], way), [""; 0], "{index}");
    }
    assert_eq!(two_writes([BLOCKING, 2], |_, _| {}), [""; 0]);
    assert_eq!(two_writes([2, BLOCKING], |_, _| {}), [""; 0]);
    assert_eq!(two_writes([BLOCKING; 2], |_, _| _ = record(LEGACY)), [""; 0]);
    assert_eq!(two_writes([BLOCKING, NON_BLOCKING], |_, _| cu!(cuStreamSynchronize(LEGACY))), [""; 0]);
}

fn seemingly_ordered(_: &Module) {
    assert_eq!(two_writes([NON_BLOCKING, 2], |_, _| {}).len(), 1);
    assert_eq!(two_writes([BLOCKING; 2], wait).len(), 1, "the wrong stream waits");
    assert_eq!(two_writes([BLOCKING; 2], |_, second| cu!(cuStreamSynchronize(second))).len(), 1);
    assert_eq!(two_writes([BLOCKING; 2], |first, _| cu!(cuStreamDestroy_v2(first))).len(), 1);
    // So much work makes the simulator run the first write, but a GPU need not have.
    let crowd = |first, _| (0..2000).for_each(|_| _ = record(first));
    assert_eq!(two_writes([BLOCKING; 2], crowd).len(), 1);
}

fn separate_bytes(_: &Module) {
    let (streams, memory) = ([stream(BLOCKING), stream(BLOCKING)], allocate(64));
    let columns = |width| {
        findings(|| {
            cu!(cuMemsetD2D8Async(memory, 16, 1, width, 4, streams[0]));
            cu!(cuMemsetD2D8Async(memory + 8, 16, 2, 8, 4, streams[1]));
            cu!(cuCtxSynchronize());
        })
    };
    assert_eq!((columns(8).len(), columns(9).len()), (0, 1));
}

fn graph_branches(_: &Module) {
    for is_ordered in [true, false] {
        let (main, side, memory) = (stream(NON_BLOCKING), stream(NON_BLOCKING), allocate(64));
        let (mut graph, mut executable) = (null_mut(), null_mut());
        cu!(cuStreamBeginCapture_v2(main, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
        fill(memory, 64, main);
        wait(side, main);
        fill(memory, 32, side);
        fill(memory + if is_ordered { 32 } else { 31 }, 32, main);
        wait(main, side);
        cu!(cuStreamEndCapture(main, &mut graph));
        cu!(cuGraphInstantiateWithFlags(&mut executable, graph, 0));
        let found = findings(|| {
            fill(memory, 64, main);
            cu!(cuGraphLaunch(executable, main));
            cu!(cuGraphLaunch(executable, side));
            fill(memory, 64, side);
            cu!(cuCtxSynchronize());
        });
        assert_eq!(found.len(), usize::from(!is_ordered), "{found:#?}");
        found.iter().for_each(|found| assert_mentions(found, &["between branches of a graph at byte 31"]));
    }
}

fn stream_ordered_allocation(_: &Module) {
    for missing in ["nothing", "its allocation", "its release"] {
        let (owner, user, mut memory) = (stream(BLOCKING), stream(BLOCKING), 0);
        let found = findings(|| {
            cu!(cuMemAllocAsync(&mut memory, 64, owner));
            if missing != "its allocation" {
                wait(user, owner);
            }
            fill(memory, 64, user);
            if missing != "its release" {
                wait(owner, user);
            }
            cu!(cuMemFreeAsync(memory, owner));
            cu!(cuStreamSynchronize(user));
            cu!(cuStreamSynchronize(owner));
        });
        assert_eq!(found.len(), usize::from(missing != "nothing"), "{found:#?}");
        found.iter().for_each(|found| assert_mentions(found, &[missing, "a memset"]));
    }
}

fn left_at_exit(module: &Module) {
    let (memory, mut result) = (allocate(1024), [0_u8; 1024]);
    launch(module, "fill", stream(NON_BLOCKING), [memory, 0]);
    cu!(cuMemcpyDtoH_v2(result.as_mut_ptr().cast(), memory, 1024));
    // Unloading the module would wait.
    std::process::exit(0);
}

fn kernels(module: &Module) {
    let (streams, data) = ([stream(BLOCKING), stream(BLOCKING)], module.zeros::<i32>(1024));
    let at = |index: u64| data.address + 4 * index;
    cu!(cuCtxSynchronize());
    let beside_add = |kernel, arguments| {
        findings(|| {
            launch(module, kernel, streams[0], arguments);
            launch(module, "add", streams[1], [at(0), at(256)]);
            cu!(cuStreamSynchronize(streams[0]));
            cu!(cuStreamSynchronize(streams[1]));
        })
    };
    assert_eq!(beside_add("add", [at(0), at(256)]), [""; 0], "atomics and reads do not race");
    assert_eq!(beside_add("fill", [at(512), 0]), [""; 0]);
    let found = beside_add("fill", [at(256 + 70), 0]);
    assert_eq!(found.len(), 1, "{found:#?}");
    let accesses = [
        "write by kernel `fill`, block (0,0,0), thread (0,0,0)",
        "read by kernel `add`, block (1,0,0), thread (6,0,0)",
    ];
    assert_mentions(&found[0], &[accesses[0], accesses[1], "cases.cu:"]);
}

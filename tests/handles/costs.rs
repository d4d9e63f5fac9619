//! The speed of the hot paths, guarded by counts and not by clocks.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cuda_sim::Probe;
use cuda_wrap::{ArgList, LaunchConfig, Stream};

use crate::support::{Test, test};
use crate::{add, context, stream};

pub fn tests() -> Vec<Test> {
    let tests = [
        test(a_warm_launch_makes_few_calls_and_no_allocation),
        test(a_list_costs_what_a_tuple_does),
        test(a_list_allocates_only_beyond_its_documented_size),
        test(a_second_lookup_makes_no_call),
        test(an_allocation_costs_the_same_among_ten_times_as_many),
        test(readers_that_come_and_go_are_not_kept),
    ];
    tests.into_iter().map(|test| test.needs_simulator("it counts driver calls").isolated()).collect()
}

/// Counts what a thread allocates outside the simulator.
struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it passes every request on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + usize::from(!cuda_sim::in_call()));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + usize::from(!cuda_sim::in_call()));
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static COUNTING: Counting = Counting;

#[derive(Debug, PartialEq)]
struct Cost {
    calls: Vec<&'static str>,
    allocations: usize,
}

fn cost(work: impl FnOnce()) -> Cost {
    let probe = Probe::new();
    let before = ALLOCATIONS.get();
    work();
    let allocations = ALLOCATIONS.get() - before;
    Cost { calls: probe.calls().iter().map(|call| call.name).collect(), allocations }
}

/// A closure that launches on three buffers which `home` has made.
fn launcher(home: &Stream) -> impl FnMut(&Stream) + use<> {
    let (add, [a, b, mut sum]) = (add(), [(); 3].map(|()| home.zeros::<f32>(1).unwrap()));
    // SAFETY: it touches one element.
    move |stream| unsafe { add.launch(stream, LaunchConfig::new(1, 1), (&a, &b, &mut sum, 1)) }.unwrap()
}

fn a_warm_launch_makes_few_calls_and_no_allocation() {
    let stream = stream();
    let mut launch = launcher(&stream);
    launch(&stream);
    let current = ["cuCtxGetId", "cuCtxGetCurrent", "cuLaunchKernel"];
    let without =
        ["cuCtxGetId", "cuCtxGetCurrent", "cuCtxPushCurrent_v2", "cuLaunchKernel", "cuCtxPopCurrent_v2"];
    assert_eq!(cost(|| launch(&stream)), Cost { calls: without.to_vec(), allocations: 0 });
    let _guard = context().push().unwrap();
    assert_eq!(cost(|| launch(&stream)), Cost { calls: current.to_vec(), allocations: 0 });
}

fn a_list_costs_what_a_tuple_does() {
    let (stream, add) = (stream(), add());
    let (mut tuple, [a, b, mut sum]) = (launcher(&stream), [(); 3].map(|()| stream.zeros::<f32>(1).unwrap()));
    let mut list = || {
        let mut args = ArgList::new();
        args.read(&a).read(&b).write(&mut sum).value(1_u32);
        // SAFETY: these are the kernel's parameters, and it touches one element.
        unsafe { add.launch_list(&stream, LaunchConfig::new(1, 1), &args) }.unwrap();
    };
    tuple(&stream);
    list();
    assert_eq!(cost(list), Cost { allocations: 0, ..cost(|| tuple(&stream)) });
}

fn a_list_allocates_only_beyond_its_documented_size() {
    let allocations = |count, size| {
        let mut args = ArgList::new();
        cost(|| (0..count).for_each(|_| _ = args.bytes(&[0; 513][..size]))).allocations
    };
    assert_eq!([allocations(32, 16), allocations(1, 512)], [0, 0]);
    assert!(allocations(33, 1) > 0 && allocations(1, 513) > 0);
}

fn a_second_lookup_makes_no_call() {
    assert!(cost(|| drop(add())).calls.contains(&"cuModuleGetFunction"));
    assert_eq!(cost(|| drop(add())).calls, [""; 0]);
}

fn an_allocation_costs_the_same_among_ten_times_as_many() {
    let (stream, mut live) = (stream(), Vec::with_capacity(100_000));
    let costs = [10_000, 100_000].map(|count| {
        // SAFETY: nothing reads them.
        live.resize_with(count, || unsafe { stream.uninit::<u8>(1) }.unwrap());
        drop(stream.zeros::<u8>(1));
        let from_list = cost(|| drop(stream.zeros::<u8>(1).unwrap()));
        assert_eq!(from_list.allocations, 0);
        stream.context().trim_pool().unwrap();
        [from_list, cost(|| drop(stream.zeros::<u8>(1).unwrap()))]
    });
    assert!(costs[0][1].allocations > 0, "the counter counts: {:?}", costs[0]);
    assert_eq!(costs[0], costs[1]);
    std::mem::forget(live);
}

fn readers_that_come_and_go_are_not_kept() {
    let (context, probe) = (context(), Probe::new());
    let weights = context.upload(&[1_u8]).unwrap();
    for _ in 0..1000 {
        let stream = context.stream().unwrap();
        stream.copy(&weights, &mut stream.zeros(1).unwrap()).unwrap();
        stream.synchronize().unwrap();
    }
    assert!(probe.live().len() < 100, "{}", probe.live().len());
}

//! What only the simulator promises: deferred work, its settings, and the choice of a driver.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    let fails_with = |parts: &'static [&str]| {
        move |output: &crate::support::Output| {
            assert!(!output.status.success());
            assert_mentions(&output.stderr, parts);
        }
    };
    let tests = [
        fact(a_missing_wait_gives_a_wrong_answer),
        fact(a_wait_for_the_context_runs_the_latest_work_first),
        fact(fresh_and_reused_memory_holds_garbage),
        fact(fresh_memory_can_hold_zeros).env("CUDA_SIM_ZEROED_MEMORY", "1"),
        fact(a_copy_leaves_unregistered_memory_alone),
        #[cfg(target_os = "linux")]
        fact(host_memory_may_lie_where_the_legacy_layout_maps_it),
        #[cfg(target_os = "linux")]
        fact(an_unused_global_costs_the_host_nothing).isolated(),
        fact(a_box_stays_in_the_allocation_of_its_base),
        fact(child_graphs_cannot_grow_without_end),
        fact(a_long_chain_of_waits_finishes),
        fact(a_kernel_that_overruns_is_named).check(|output| {
            assert!(output.status.success(), "{output:?}");
            assert_mentions(&output.stderr, &["store", "thread", "0x"]);
        }),
        fact(a_function_that_is_not_modelled_says_so).check(|output| {
            assert!(output.status.success(), "{output:?}");
            assert_mentions(&output.stderr, &["cuMemImportFromShareableHandle", "does not model"]);
        }),
        fact(the_profiler_calls_only_need_a_context),
        fact(memory_stays_flat_on_eight_threads).isolated(),
        fact(the_size_of_a_device_can_be_set).env("CUDA_SIM_MEMORY", "64MiB"),
        fact(the_devices_can_be_counted_and_renumbered)
            .env("CUDA_SIM_DEVICES", "4")
            .env("CUDA_VISIBLE_DEVICES", "3,1"),
        fact(an_old_driver_lacks_new_functions).env("CUDA_SIM_DRIVER_VERSION", "12000"),
        fact(features_can_be_taken_away)
            .env("CUDA_SIM_PEER_ACCESS", "0")
            .env("CUDA_SIM_POOLS", "0")
            .env("CUDA_SIM_CONCURRENT_MANAGED_ACCESS", "0")
            .env("CUDA_SIM_IPC", "0"),
        fact(the_choice_is_announced_once).check(|output| {
            assert_eq!(output.stderr.matches("using the simulator").count(), 1, "{output:?}")
        }),
        crate::support::named("simulator::a_bad_setting_is_an_error", || ())
            .env("CUDA_SIM_DEVICES", "many")
            .check(fails_with(&["CUDA_SIM_DEVICES", "many"])),
        crate::support::named("simulator::the_real_driver_can_be_demanded", || ())
            .env("CUDA_SIM", "0")
            .env("CUDA_WRAP_DRIVER", "no-such-driver")
            .check(fails_with(&["cannot load the CUDA driver", "no-such-driver"])),
    ];
    tests.map(|test| test.needs_simulator("it is the subject")).into()
}

fn a_missing_wait_gives_a_wrong_answer() {
    let _scope = scope();
    let (writer, reader, store, memory, host) = (stream(), stream(), store(), holding(&[1]), pinned(4));
    poke(host, 0);
    must!(launch(store, writer, memory, 2));
    must!(cuMemcpyDtoHAsync(host, memory, 4, reader));
    same!(peek(host), 0);
    must!(cuStreamSynchronize(reader));
    same!((peek(host), word(memory)), (1, 1));

    // A wait runs what it depends on, and nothing after it.
    let written = recorded_on(writer);
    must!(launch(store, writer, memory, 3));
    must!(cuEventSynchronize(written));
    same!(word(memory), 2);
    returns!(NOT_READY: cuStreamQuery(writer));
}

fn a_wait_for_the_context_runs_the_latest_work_first() {
    let _scope = scope();
    let (older, newer, store, host) = (stream(), stream(), store(), pinned(4));
    for (writer, reader) in [(older, newer), (newer, older)] {
        let memory = holding(&[1]);
        must!(launch(store, writer, memory, 2));
        must!(cuMemcpyDtoHAsync(host, memory, 4, reader));
        must!(cuCtxSynchronize());
        same!((peek(host), word(memory)), (1, 2));
    }
}

fn fresh_and_reused_memory_holds_garbage() {
    let _scope = scope();
    let (pool, large) = (pool(), plain(1024 * MIB));
    let used = from_pool(pool, 4, LEGACY);
    must!(cuMemsetD8Async(used, 0, 4, LEGACY));
    must!(cuMemFreeAsync(used, LEGACY));
    for address in
        [plain(4), large + 1000 * MIB as u64, managed(4), pinned(4) as u64, from_pool(pool, 4, LEGACY)]
    {
        holds!(word(address) != 0);
    }
}

/// The program may have freed the memory by the time that the copy runs.
fn fresh_memory_can_hold_zeros() {
    context();
    let used = pooled(4, LEGACY);
    returns!(SUCCESS: cuMemsetD32Async(used, 7, 1, LEGACY), cuMemFreeAsync(used, LEGACY));
    same!([pooled(4, LEGACY), plain(4), managed(4), pinned(4) as CUdeviceptr].map(word), [0; 4]);
}

fn a_copy_leaves_unregistered_memory_alone() {
    let (_scope, probe) = (scope(), cuda_sim::Probe::new());
    let (stream, memory, host) = (stream(), holding(&[7]), registered(4));
    let graph = capture(stream, || must!(cuMemcpyDtoHAsync(host, memory, 4, stream)));
    must!(cuMemHostUnregister(host));
    must!(cuGraphLaunch(instantiate(graph), stream));
    must!(cuStreamSynchronize(stream));
    same!((peek(host), probe.misuses().len()), (0, 1));
    must!(cuGraphDestroy(graph));
}

#[cfg(target_os = "linux")]
fn host_memory_may_lie_where_the_legacy_layout_maps_it() {
    let _scope = scope();
    let (hint, flags) = (0x2aaa_aaaa_b000 as *mut c_void, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the address is only a hint, so the new mapping disturbs nothing.
    let host = unsafe { libc::mmap(hint, 4, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    assert_ne!(host, libc::MAP_FAILED);
    must!(cuMemcpyDtoH(host, holding(&[7]), 4));
    same!(peek(host), 7);
}

#[cfg(target_os = "linux")]
fn an_unused_global_costs_the_host_nothing() {
    context();
    let ptx = c".version 7.0\n.target sm_70\n.address_size 64\n.visible .global .u32 large[268435456] = {7};";
    let module = get!(|module| cuModuleLoadData(module, ptx.as_ptr().cast()));
    let start = get!(|start| cuModuleGetGlobal(start, null_mut(), module, c"large".as_ptr()));
    same!((words(start), word(start + 1000 * MIB as u64)), ([7, 0], 0));
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    holds!(pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096 < 200 * MIB);
}

fn a_box_stays_in_the_allocation_of_its_base() {
    let _scope = scope();
    let (one, other, host) = (plain(512), plain(512), pageable(4));
    let (base, neighbour) = (one.min(other), one.max(other));
    let copy = CUDA_MEMCPY3D {
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
        srcHost: host,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
        dstDevice: base,
        WidthInBytes: 4,
        Height: 1,
        Depth: 1,
        ..Default::default()
    };
    returns!(SUCCESS: cuMemcpy3D(&CUDA_MEMCPY3D { dstZ: 127, ..copy }));
    returns!(INVALID_VALUE:
        cuMemcpy3D(&CUDA_MEMCPY3D { dstZ: (neighbour - base) as usize / 4, ..copy }),
        cuMemcpy3D(&CUDA_MEMCPY3D { srcHost: null_mut(), srcZ: 1, ..copy }),
    );
}

fn child_graphs_cannot_grow_without_end() {
    let _scope = scope();
    let graph = get!(|graph| cuGraphCreate(graph, 0));
    must!(cuGraphAddEmptyNode(&mut null_mut(), graph, null_mut(), 0));
    let doubled = |_| {
        let copy = get!(|copy| cuGraphClone(copy, graph));
        let status = call!(cuGraphAddChildGraphNode(&mut null_mut(), graph, null_mut(), 0, copy));
        must!(cuGraphDestroy(copy));
        crate::facts::name(status)
    };
    same!((0..17).map(doubled).position(|status| status == "NOT_SUPPORTED"), Some(16));
    returns!(INVALID_VALUE: cuGraphAddChildGraphNode(&mut null_mut(), graph, null_mut(), 0, graph));
    must!(cuGraphDestroy(graph));

    let wrapped = |&inner: &CUgraph| {
        let outer = get!(|graph| cuGraphCreate(graph, 0));
        (call!(cuGraphAddChildGraphNode(&mut null_mut(), outer, null_mut(), 0, inner)).0 == 0)
            .then_some(outer)
    };
    same!(std::iter::successors(Some(get!(|graph| cuGraphCreate(graph, 0))), wrapped).take(99).count(), 64);
}

fn a_long_chain_of_waits_finishes() {
    let _scope = scope();
    let (event, memory) = (event(), holding(&[0]));
    for value in 1..=20_000 {
        let stream = stream();
        must!(cuStreamWaitEvent(stream, event, 0));
        must!(cuMemsetD32Async(memory, value, 1, stream));
        must!(cuEventRecord(event, stream));
    }
    must!(cuEventSynchronize(event));
    same!(word(memory), 20_000);
}

fn a_kernel_that_overruns_is_named() {
    context();
    let (memory, _neighbour) = (plain(512), plain(512));
    must!(launch(store(), LEGACY, memory + 512, 1));
    returns!(ILLEGAL_ADDRESS: cuCtxSynchronize());
}

fn a_function_that_is_not_modelled_says_so() {
    context();
    returns!(NOT_SUPPORTED: cuMemImportFromShareableHandle(&mut 0, null_mut(), CUmemAllocationHandleType(1)));
}

fn the_profiler_calls_only_need_a_context() {
    let _scope = scope();
    returns!(SUCCESS: cuProfilerStart(), cuProfilerStop());
    pop();
    returns!(INVALID_CONTEXT: cuProfilerStart());
}

/// Counts the bytes that the process holds.
struct Counting(AtomicIsize);

#[global_allocator]
static HELD: Counting = Counting(AtomicIsize::new(0));

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract.
        unsafe { self.alloc_zeroed(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller keeps the contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller keeps the contract.
        unsafe { System.dealloc(start, layout) }
    }
}

/// Nothing ever waits, so the queues and the destroyed streams must limit themselves.
fn memory_stays_flat_on_eight_threads() {
    let shared = primary() as usize;
    let lasting: [usize; 8] = std::array::from_fn(|_| stream() as usize);
    let churn = |lasting: CUstream, rounds| {
        must!(cuCtxSetCurrent(shared as CUcontext));
        for round in 0..rounds {
            let stream = stream();
            let memory = pooled(100 + round % 50, stream);
            must!(cuMemsetD8Async(memory, 0, 100, stream));
            must!(cuMemFreeAsync(memory, stream));
            must!(cuStreamDestroy(stream));
            must!(cuEventDestroy(recorded_on(lasting)));
        }
    };
    let held_after = |rounds: usize| {
        std::thread::scope(|threads| {
            for stream in lasting {
                threads.spawn(move || churn(stream as CUstream, rounds / 8));
            }
        });
        HELD.0.load(Relaxed)
    };
    let (warm, later) = (held_after(10_000), held_after(20_000));
    assert!(later - warm < 64 << 10, "{warm} bytes became {later}");
}

fn the_size_of_a_device_can_be_set() {
    context();
    let free = || get!(|free| cuMemGetInfo(free, &mut 0)) / MIB;
    let (memory, pooled) = (plain(24 * MIB), pooled(36 * MIB, LEGACY));
    returns!(OUT_OF_MEMORY: cuMemAlloc(&mut 0, 8 * MIB), cuMemAllocAsync(&mut 0, 8 * MIB, LEGACY));
    must!(cuMemFreeAsync(pooled, LEGACY));
    must!(cuCtxSynchronize());
    same!(free(), 40);
    must!(cuMemFree(memory));
    same!(free(), 64);
}

fn the_devices_can_be_counted_and_renumbered() {
    same!(device_count(), 2);
    let bus = |device| {
        get!(|bus| cuDeviceGetAttribute(bus, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device))
    };
    same!([0, 1].map(bus), [4, 2]);
}

fn an_old_driver_lacks_new_functions() {
    same!(driver_version(), 12000);
    let present = [c"cuCtxGetId", c"cuFuncGetParamInfo", c"cuCtxCreate_v4"]
        .map(|name| !cuda_sim::resolve(name).is_null());
    same!(present, [true, false, false]);
}

fn features_can_be_taken_away() {
    let (other, _current) = (context_on(1), context());
    same!(get!(|can| cuDeviceCanAccessPeer(can, 0, 1)), 0);
    same!(attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED), 0);
    returns!(PEER_ACCESS_UNSUPPORTED: cuCtxEnablePeerAccess(other, 0));
    returns!(NOT_SUPPORTED:
        cuMemAllocAsync(&mut 0, 8, LEGACY),
        cuMemPoolCreate(&mut null_mut(), &pool_properties(0)),
        cuIpcGetMemHandle(&mut CUipcMemHandle::default(), plain(8)),
        cuEventCreate(&mut null_mut(), 6),
    );
    same!(attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS), 0);
    returns!(INVALID_DEVICE:
        cuMemPrefetchAsync_v1(managed(8), 8, -1, LEGACY),
        cuMemAdvise_v1(managed(8), 8, CUmem_advise::CU_MEM_ADVISE_SET_ACCESSED_BY, 0),
    );
    crate::peers::a_peer_copy_needs_no_access();
}

fn the_choice_is_announced_once() {
    holds!(on_another_thread(simulated) && simulated());
}

//! Reserved addresses, and the memory that is mapped to them.

use CUpointer_attribute as A;

use crate::prelude::*;

const STEP: usize = 2 * MIB;
const FAR: u64 = STEP as u64;

pub fn tests() -> Vec<Test> {
    let peers = || device_count() > 1 && get!(|can| cuDeviceCanAccessPeer(can, 1, 0)) == 1;
    vec![
        fact(sizes_come_in_steps_and_need_no_context),
        fact(memory_is_mapped_and_unmapped_as_a_whole),
        fact(the_attributes_tell_a_reservation_from_a_mapping),
        fact(a_graphs_memory_is_an_accessible_mapping),
        fact(copies_cross_mappings_but_no_gaps),
        fact(copies_need_access),
        fact(contents_follow_the_handle),
        lone_fact(no_call_waits),
        lone_fact(no_call_breaks_a_capture),
        lone_fact(a_relaxed_free_waits_for_the_context_and_spares_a_capture),
        fact(mappings_outlive_a_reset).isolated(),
        fact(a_kernel_faults_beyond_the_mapping_and_the_calls_still_work).isolated(),
        fact(a_peer_needs_access_of_its_own).needs("peer access", peers).isolated(),
        fact(pending_work_faults_once_its_memory_is_unmapped)
            .needs_simulator("on a GPU it is a race")
            .isolated(),
        fact(a_released_handle_is_gone).crashes(&["cuMemMap", "is used after it was released"]),
    ]
}

fn properties(device: CUdevice) -> CUmemAllocationProp {
    let type_ = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
    CUmemAllocationProp { type_, location: on_device(device), ..Default::default() }
}

fn access(device: CUdevice, flags: u32) -> CUmemAccessDesc {
    CUmemAccessDesc { location: on_device(device), flags: CUmemAccess_flags(flags) }
}

fn reserved(steps: usize) -> CUdeviceptr {
    get!(|start| cuMemAddressReserve(start, steps * STEP, 0, 0, 0))
}

fn physical(steps: usize) -> CUmemGenericAllocationHandle {
    get!(|handle| cuMemCreate(handle, steps * STEP, &properties(0), 0))
}

/// Maps new memory, to which device 0 gets these access flags.
fn map(address: CUdeviceptr, steps: usize, flags: u32) -> CUdeviceptr {
    let memory = physical(steps);
    must!(cuMemMap(address, steps * STEP, 0, memory, 0));
    must!(cuMemRelease(memory));
    must!(cuMemSetAccess(address, steps * STEP, &access(0, flags), 1));
    address
}

fn free(start: CUdeviceptr, steps: usize) {
    returns!(SUCCESS: cuMemUnmap(start, steps * STEP), cuMemAddressFree(start, steps * STEP));
}

/// Asks through the call that takes several attributes, which does not fail for an unknown address.
fn ask<const N: usize>(address: CUdeviceptr, attributes: [A; N]) -> [u64; N] {
    attributes.map(|mut attribute| {
        let mut value = 0u64;
        must!(cuPointerGetAttributes(1, &mut attribute, &mut (&raw mut value).cast(), address));
        value
    })
}

fn sizes_come_in_steps_and_need_no_context() {
    same!(attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED), 1);
    for option in [0, 1].map(CUmemAllocationGranularity_flags) {
        same!(get!(|step| cuMemGetAllocationGranularity(step, &properties(0), option)), STEP);
    }
    let untyped = CUmemAllocationProp { type_: CUmemAllocationType(0), ..properties(0) };
    returns!(INVALID_VALUE:
        cuMemGetAllocationGranularity(&mut 0, &properties(0), CUmemAllocationGranularity_flags(2)),
        cuMemAddressReserve(&mut 0, 0, 0, 0, 0),
        cuMemAddressReserve(&mut 0, STEP + 4096, 0, 0, 0),
        cuMemAddressReserve(&mut 0, STEP, 3, 0, 0),
        cuMemAddressReserve(&mut 0, STEP, 0, 123, 0),
        cuMemAddressReserve(&mut 0, STEP, 0, 0, 1),
        cuMemCreate(&mut 0, 0, &properties(0), 0),
        cuMemCreate(&mut 0, 4096, &properties(0), 0),
        cuMemCreate(&mut 0, STEP, &properties(0), 1),
        cuMemCreate(&mut 0, STEP, &untyped, 0),
        cuMemRelease(0),
    );
    returns!(INVALID_DEVICE: cuMemCreate(&mut 0, STEP, &properties(99), 0));
    returns!(OUT_OF_MEMORY: cuMemCreate(&mut 0, 1 << 40, &properties(0), 0), cuMemAddressReserve(&mut 0, 1 << 50, 0, 0, 0));
    let vast = get!(|start| cuMemAddressReserve(start, 1 << 40, 1 << 30, 0, 0));
    same!(vast % (1 << 30), 0);
    free(map(vast, 1, 3), (1 << 40) / STEP);
}

fn memory_is_mapped_and_unmapped_as_a_whole() {
    let _scope = scope();
    let (start, one, two) = (reserved(4), physical(1), physical(2));
    returns!(NOT_SUPPORTED: cuMemMap(start, STEP, 0, two, 0), cuMemMap(start, STEP, STEP, two, 0));
    returns!(NOT_SUPPORTED: cuMemMap(start, 2 * STEP, 0, one, 0));
    returns!(SUCCESS: cuMemMap(start, 2 * STEP, 0, two, 0));
    returns!(INVALID_VALUE:
        cuMemMap(plain(STEP), STEP, 0, one, 0),
        cuMemMap(start + FAR, STEP, 0, one, 0),
        cuMemMap(start + 2 * FAR + 4096, STEP, 0, one, 0),
        cuMemMap(start + 2 * FAR, STEP, 0, one, 1),
        cuMemSetAccess(start, STEP, &access(0, 3), 1),
        cuMemSetAccess(start, 3 * STEP, &access(0, 3), 1),
        cuMemSetAccess(start, 2 * STEP, &access(0, 3), 0),
        cuMemSetAccess(start, 2 * STEP, &access(0, 2), 1),
        cuMemSetAccess(start, 2 * STEP, &access(99, 3), 1),
        cuMemUnmap(start, 0),
        cuMemUnmap(start, STEP),
        cuMemUnmap(start + FAR, STEP),
        cuMemAddressFree(start, 4 * STEP),
        cuIpcGetMemHandle(&mut std::mem::zeroed(), start),
    );
    same!(get!(|handle| cuMemRetainAllocationHandle(handle, start as *mut c_void)), two);
    returns!(SUCCESS: cuMemRelease(two), cuMemRelease(two), cuMemRelease(one));
    returns!(SUCCESS: cuMemUnmap(start + 3 * FAR, STEP), cuMemUnmap(start, 4 * STEP));
    returns!(INVALID_VALUE: cuMemAddressFree(start, STEP), cuMemAddressFree(start + FAR, 3 * STEP));
    returns!(SUCCESS: cuMemAddressFree(start, 4 * STEP));
}

const MAPPING: [A; 6] = [
    A::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    A::CU_POINTER_ATTRIBUTE_CONTEXT,
    A::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
    A::CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
    A::CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
    A::CU_POINTER_ATTRIBUTE_MAPPING_SIZE,
];

fn the_attributes_tell_a_reservation_from_a_mapping() {
    let _scope = scope();
    let start = map(reserved(5), 2, 3);
    let (read_only, closed, gap) = (map(start + 2 * FAR, 1, 1), map(start + 3 * FAR, 1, 0), start + 4 * FAR);
    for address in [start + FAR, closed, gap] {
        let range = [A::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, A::CU_POINTER_ATTRIBUTE_RANGE_SIZE];
        same!(ask(address, range), [start, 5 * FAR]);
    }
    same!(ask(start + FAR, MAPPING), [2, 0, 0, 3, start, 2 * FAR]);
    same!(ask(read_only + 8, MAPPING), [2, 0, 0, 1, read_only, FAR]);
    same!(ask(closed, MAPPING), [2, 0, 0, 0, closed, FAR]);
    same!(ask(gap, MAPPING), [0; 6]);
    let flags =
        [start, read_only, closed, plain(4)].map(|at| get!(|flags| cuMemGetAccess(flags, &on_device(0), at)));
    same!(flags, [3, 1, 0, 0]);
    same!(get!(|len| cuMemGetAddressRange(null_mut(), len, start + FAR)), 2 * STEP);
    returns!(INVALID_VALUE: cuMemGetAccess(&mut 0, &on_device(0), gap));
    returns!(NOT_FOUND: cuMemGetAddressRange(&mut 0, &mut 0, gap), cuMemGetAddressRange(&mut 0, &mut 0, closed));
    free(start, 5);
}

/// It belongs to no context either, so `Buffer::borrow_raw` walks its mappings unless it has a pool.
fn a_graphs_memory_is_an_accessible_mapping() {
    let (_scope, stream, mut memory) = (scope(), stream(), 0);
    let graph = capture(stream, || memory = pooled(40 * STEP, stream));
    returns!(SUCCESS: cuGraphLaunch(instantiate(graph), stream), cuStreamSynchronize(stream));
    for address in [memory, memory + 39 * FAR] {
        let [memory_type, _, _, flags, ..] = ask(address, MAPPING);
        same!((memory_type, flags), (2, 3));
    }
    returns!(SUCCESS: cuMemFree(memory), cuGraphDestroy(graph));
}

fn copies_cross_mappings_but_no_gaps() {
    let _scope = scope();
    let (start, other) = (map(reserved(4), 1, 3), holding(&[1, 2]));
    let (seam, end) = (map(start + FAR, 1, 3) - 4, start + 2 * FAR - 4);
    map(start + 3 * FAR, 1, 3);
    returns!(SUCCESS: cuMemsetD32(start, 7, 2 * STEP / 4), cuMemcpyDtoD(seam, other, 8));
    must!(launch(store(), LEGACY, seam + 8, 3));
    same!(words(seam - 4), [7, 1, 2, 3, 7]);
    returns!(INVALID_VALUE:
        cuMemsetD32(end, 0, 2),
        cuMemsetD32(end + 4, 0, 1),
        cuMemcpyDtoD(other, end, 8),
        cuMemcpyHtoD(end, pageable(8), 8),
    );
    free(start, 4);
}

fn copies_need_access() {
    let _scope = scope();
    let start = map(reserved(1), 1, 0);
    returns!(INVALID_VALUE: cuMemcpyDtoH(pageable(4), start, 4), cuMemcpyHtoD(start, pageable(4), 4));
    returns!(SUCCESS: cuMemSetAccess(start, STEP, &access(0, 1), 1), cuMemcpyDtoH(pageable(4), start, 4));
    returns!(INVALID_VALUE: cuMemcpyHtoD(start, pageable(4), 4), cuMemsetD8Async(start, 0, 4, LEGACY));
    free(start, 1);
}

fn contents_follow_the_handle() {
    let _scope = scope();
    let (start, memory) = (reserved(2), physical(1));
    returns!(SUCCESS: cuMemMap(start, STEP, 0, memory, 0), cuMemSetAccess(start, STEP, &access(0, 3), 1));
    returns!(SUCCESS: cuMemsetD32(start + 8, 5, 1), cuCtxSynchronize(), cuMemUnmap(start, STEP));
    returns!(SUCCESS: cuMemMap(start + FAR, STEP, 0, memory, 0), cuMemRelease(memory));
    must!(cuMemSetAccess(start + FAR, STEP, &access(0, 3), 1));
    same!(word(start + FAR + 8), 5);
    free(start, 2);
}

fn no_call_waits() {
    let _scope = scope();
    holds!(overtakes(stream(), || free(map(reserved(1), 1, 3), 1)));
}

fn no_call_breaks_a_capture() {
    let (_scope, stream) = (scope(), stream());
    must!(cuStreamBeginCapture(stream, GLOBAL));
    free(map(reserved(1), 1, 3), 1);
    must!(cuGraphDestroy(get!(|graph| cuStreamEndCapture(stream, graph))));
}

/// The deleter of a DLPack export relies on this.
fn a_relaxed_free_waits_for_the_context_and_spares_a_capture() {
    let (_scope, busy, captured) = (scope(), stream(), stream());
    holds!(waits(busy, || {
        let mut mode = RELAXED;
        must!(cuStreamBeginCapture(captured, GLOBAL));
        must!(cuThreadExchangeStreamCaptureMode(&mut mode));
        returns!(SUCCESS: cuMemFree(plain(1)), cuThreadExchangeStreamCaptureMode(&mut mode));
        must!(cuGraphDestroy(get!(|graph| cuStreamEndCapture(captured, graph))));
    }));
}

fn mappings_outlive_a_reset() {
    must!(cuCtxSetCurrent(primary()));
    let start = map(reserved(1), 1, 3);
    returns!(SUCCESS: cuMemsetD32(start, 9, 1), cuCtxSynchronize(), cuDevicePrimaryCtxReset(0));
    let other = context();
    same!(word(start), 9);
    must!(cuCtxDestroy(other));
    free(start, 1);
}

fn a_kernel_faults_beyond_the_mapping_and_the_calls_still_work() {
    context();
    let start = map(reserved(2), 1, 3);
    must!(launch(store(), LEGACY, start + FAR, 1));
    returns!(ILLEGAL_ADDRESS: cuCtxSynchronize());
    map(start + FAR, 1, 3);
    free(start, 2);
}

fn a_peer_needs_access_of_its_own() {
    let (owner, start) = (context(), map(reserved(2), 1, 3));
    let closed = map(start + FAR, 1, 3);
    must!(cuMemSetAccess(start, STEP, &access(1, 3), 1));
    context_on(1);
    returns!(SUCCESS: cuCtxEnablePeerAccess(owner, 0), launch(store(), LEGACY, start, 7));
    same!(word(start), 7);
    must!(launch(store(), LEGACY, closed, 7));
    returns!(ILLEGAL_ADDRESS: cuCtxSynchronize());
}

fn pending_work_faults_once_its_memory_is_unmapped() {
    context();
    let start = map(reserved(1), 1, 3);
    must!(cuMemsetD8Async(start, 0, 4, stream()));
    free(start, 1);
    returns!(ILLEGAL_ADDRESS: cuCtxSynchronize());
}

fn a_released_handle_is_gone() {
    context();
    let memory = physical(1);
    must!(cuMemRelease(memory));
    call!(cuMemMap(reserved(1), STEP, 0, memory, 0));
}

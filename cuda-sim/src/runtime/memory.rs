//! The runtime's allocations, its hints for managed memory, and memory that processes share.

use cuda_sys::runtime::{cudaExtent, cudaPitchedPtr};

use super::forward;
use crate::driver::objects::allocation::Kind;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

forward! { bind:
    cudaMemRangeGetAttribute(out: Pointer, size: usize, which: CUmem_range_attribute, address: CUdeviceptr, len: usize)
        => cuMemRangeGetAttribute;
    cudaMemRangeGetAttributes(
        outs: Array<*mut c_void>, sizes: Array<usize>, which: Array<CUmem_range_attribute>, count: usize,
        address: CUdeviceptr, len: usize
    ) => cuMemRangeGetAttributes;
    cudaMemGetInfo(free: Option<Out<usize>>, total: Option<Out<usize>>) => cuMemGetInfo_v2;
    cudaMallocHost(address: Out<*mut c_void>, len: usize) => cuMemAllocHost_v2;
    cudaHostAlloc(address: Out<*mut c_void>, len: usize, flags: c_uint) => cuMemHostAlloc;
    cudaFreeHost(start: Pointer) => cuMemFreeHost;
    cudaHostRegister(start: Pointer, len: usize, flags: c_uint) => cuMemHostRegister_v2;
    cudaHostUnregister(start: Pointer) => cuMemHostUnregister;
    cudaHostGetFlags(flags: Out<c_uint>, host: Pointer) => cuMemHostGetFlags;
    cudaFree(address: u64) => cuMemFree_v2;
    cudaStreamAttachMemAsync(stream: CUstream, address: u64, len: usize, flags: c_uint) => cuStreamAttachMemAsync;
    advise_by_ordinal(address: u64, len: usize, advice: CUmem_advise, device: c_int) => cuMemAdvise_v1;
    advise_by_location(address: u64, len: usize, advice: CUmem_advise, location: CUmemLocation) => cuMemAdvise_v2;
    prefetch_by_ordinal(address: u64, len: usize, device: c_int, stream: CUstream) => cuMemPrefetchAsync_v1;
    prefetch_by_location(address: u64, len: usize, location: CUmemLocation, flags: c_uint, stream: CUstream) => cuMemPrefetchAsync_v2;
    cudaIpcGetMemHandle(handle: Out<CUipcMemHandle>, address: u64) => cuIpcGetMemHandle;
    cudaIpcOpenMemHandle(address: Out<u64>, handle: CUipcMemHandle, flags: c_uint) => cuIpcOpenMemHandle_v2;
    cudaIpcCloseMemHandle(address: u64) => cuIpcCloseMemHandle;
}

/// Unlike the driver, the runtime answers a request for nothing with null.
fn allocate(sim: &mut Sim, address: &Out<*mut c_void>, kind: Kind, len: usize) -> Status {
    sim.bind()?;
    address.set(if len == 0 { 0 } else { sim.allocate_now(kind, len)? } as *mut c_void)
}

/// Returns the address and the pitch.
fn allocate_rows(sim: &mut Sim, width: usize, height: usize) -> Status<(u64, usize)> {
    sim.bind()?;
    if width == 0 || height == 0 { Ok((0, 0)) } else { sim.allocate_pitched(width, height) }
}

pub(crate) fn cudaMalloc(sim: &mut Sim, address: Out<*mut c_void>, len: usize) -> Status {
    allocate(sim, &address, Kind::Plain, len)
}

pub(crate) fn cudaMallocManaged(
    sim: &mut Sim,
    address: Out<*mut c_void>,
    len: usize,
    flags: c_uint,
) -> Status {
    ensure(matches!(flags, 1 | 2), INVALID_VALUE)?;
    allocate(sim, &address, Kind::Managed, len)
}

pub(crate) fn cudaMallocPitch(
    sim: &mut Sim,
    address: Out<*mut c_void>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> Status {
    let allocated = allocate_rows(sim, width, height)?;
    address.set(allocated.0 as *mut c_void)?;
    pitch.set(allocated.1)
}

pub(crate) fn cudaMalloc3D(sim: &mut Sim, memory: Out<cudaPitchedPtr>, extent: cudaExtent) -> Status {
    let (address, pitch) = allocate_rows(sim, extent.width, extent.height.saturating_mul(extent.depth))?;
    memory.set(cudaPitchedPtr {
        ptr: address as *mut c_void,
        pitch,
        xsize: extent.width,
        ysize: extent.height,
    })
}

pub(crate) fn cudaHostGetDevicePointer(
    sim: &mut Sim,
    address: Out<*mut c_void>,
    host: Pointer,
    flags: c_uint,
) -> Status {
    sim.bind()?;
    ensure(sim.allocation(host.address())?.1.kind.is_host() && flags == 0, INVALID_VALUE)?;
    address.set(host.host()?)
}

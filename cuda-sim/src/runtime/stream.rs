//! The runtime's streams, events and launches. Its handles are the driver's.

use cuda_sys::runtime::{cudaError, cudaLaunchConfig_t, dim3};

use super::{forward, status};
use crate::driver::objects::launch::Shape;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

forward! { bind:
    cudaStreamCreate(stream: Out<CUstream>; 0) => cuStreamCreate;
    cudaStreamCreateWithFlags(stream: Out<CUstream>, flags: c_uint) => cuStreamCreate;
    cudaStreamCreateWithPriority(stream: Out<CUstream>, flags: c_uint, priority: c_int) => cuStreamCreateWithPriority;
    cudaStreamDestroy(stream: CUstream) => cuStreamDestroy_v2;
    cudaStreamSynchronize(stream: CUstream) => cuStreamSynchronize;
    cudaStreamQuery(stream: CUstream) => cuStreamQuery;
    cudaStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) => cuStreamWaitEvent;
    cudaStreamGetDevice(stream: CUstream, device: Out<c_int>) => cuStreamGetDevice;
    cudaStreamGetFlags(stream: CUstream, flags: Out<c_uint>) => cuStreamGetFlags;
    cudaStreamGetId(stream: CUstream, id: Out<c_ulonglong>) => cuStreamGetId;
    cudaStreamGetPriority(stream: CUstream, priority: Out<c_int>) => cuStreamGetPriority;
    cudaLaunchHostFunc(stream: CUstream, function: CUhostFn, data: Pointer) => cuLaunchHostFunc;
    cudaEventCreate(event: Out<CUevent>; 0) => cuEventCreate;
    cudaEventCreateWithFlags(event: Out<CUevent>, flags: c_uint) => cuEventCreate;
    cudaEventDestroy(event: CUevent) => cuEventDestroy_v2;
    cudaEventRecord(event: CUevent, stream: CUstream) => cuEventRecord;
    cudaEventQuery(event: CUevent) => cuEventQuery;
    cudaEventSynchronize(event: CUevent) => cuEventSynchronize;
    cudaEventElapsedTime(milliseconds: Out<f32>, start: CUevent, end: CUevent) => cuEventElapsedTime_v2;
}

/// Launches a kernel or a function that the driver API has loaded. Nothing registers host stubs here.
pub(crate) fn cudaLaunchKernel(
    sim: &mut Sim,
    function: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Array<*mut c_void>,
    dynamic_shared: usize,
    stream: CUstream,
) -> Status {
    let config = cudaLaunchConfig_t {
        gridDim: grid,
        blockDim: block,
        dynamicSmemBytes: dynamic_shared,
        stream,
        ..Default::default()
    };
    cudaLaunchKernelExC(sim, &config, function, arguments)
}

pub(crate) fn cudaLaunchKernelExC(
    sim: &mut Sim,
    config: &cudaLaunchConfig_t,
    function: *const c_void,
    arguments: Array<*mut c_void>,
) -> Status {
    sim.bind()?;
    let function: CUfunction = function.cast_mut().cast();
    ensure(!function.is_null(), status(cudaError::cudaErrorInvalidDeviceFunction))?;
    ensure(sim.issued(Handle::of(function)), INVALID_HANDLE)?;
    let dynamic_shared = u32::try_from(config.dynamicSmemBytes).map_err(|_| INVALID_VALUE)?;
    // SAFETY: the caller states the count, and the attributes have the numbers and the layout of the driver's.
    let options = unsafe { sim.launch_options(config.attrs.cast(), config.numAttrs)? };
    let [grid, block] = [config.gridDim, config.blockDim].map(|dim3 { x, y, z }| [x, y, z]);
    sim.launch(function, Shape { grid, block, dynamic_shared, options }, config.stream, &arguments, None)
}

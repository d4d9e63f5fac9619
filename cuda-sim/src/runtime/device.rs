//! The runtime's lazy initialisation, its current device and its last error.

use std::cell::Cell;

use cuda_sys::runtime::{cudaDeviceAttr, cudaError, cudaInitDeviceFlagsAreValid};

use super::entry_points::LAST_ERROR;
use super::{forward, status};
use crate::driver::api as driver;
use crate::driver::objects::context::MAP_HOST;
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::versions;

thread_local! {
    /// The device for a thread that has no current context.
    static DEVICE: Cell<usize> = const { Cell::new(0) };
}

impl Sim {
    /// Initialises the driver and enters it.
    pub(super) fn start(&mut self) -> Status {
        let too_old = settings().driver_version < 13000 && versions::runtime() >= 13000;
        ensure(!too_old, status(cudaError::cudaErrorInsufficientDriver))?;
        driver::cuInit(self, 0)?;
        self.enter()
    }

    /// Starts, and makes a context current unless one is. A primary context that was reset comes back to life.
    pub(super) fn bind(&mut self) -> Status {
        self.start()?;
        match self.top().map_or(Some(DEVICE.get()), |context| self.device_of_primary(context)) {
            Some(device) => self.select(device),
            None => Ok(()),
        }
    }

    fn select(&mut self, device: usize) -> Status {
        let unavailable = status(cudaError::cudaErrorDevicesUnavailable);
        // It fails only after a sticky fault, when no context can start any more.
        let context = self.retain_for_runtime(device).map_err(|_| unavailable)?;
        driver::cuCtxSetCurrent(self, context.raw())
    }

    fn current_device(&self) -> Status<usize> {
        let Some(context) = self.top() else { return Ok(DEVICE.get()) };
        let created = || self.contexts.get(&context).map(|context| context.device);
        self.device_of_primary(context).or_else(created).ok_or(CONTEXT_IS_DESTROYED)
    }
}

forward! { start:
    cudaGetDeviceCount(count: Out<c_int>) => cuDeviceGetCount;
    cudaDeviceCanAccessPeer(can: Out<c_int>, device: c_int, peer: c_int) => cuDeviceCanAccessPeer;
    cudaDeviceGetPCIBusId(id: Array<c_char>, capacity: c_int, device: c_int) => cuDeviceGetPCIBusId;
    cudaDeviceGetByPCIBusId(device: Out<c_int>, id: &CStr) => cuDeviceGetByPCIBusId;
    cudaDeviceGetP2PAttribute(value: Out<c_int>, attribute: CUdevice_P2PAttribute, device: c_int, peer: c_int) => cuDeviceGetP2PAttribute;
}

forward! { bind:
    cudaDeviceSynchronize() => cuCtxSynchronize;
    cudaDeviceGetStreamPriorityRange(least: Option<Out<c_int>>, greatest: Option<Out<c_int>>) => cuCtxGetStreamPriorityRange;
    cudaDeviceGetLimit(value: Out<usize>, limit: CUlimit) => cuCtxGetLimit;
    cudaDeviceSetLimit(limit: CUlimit, value: usize) => cuCtxSetLimit;
    cudaDeviceGetCacheConfig(config: Out<CUfunc_cache>) => cuCtxGetCacheConfig;
    cudaDeviceSetCacheConfig(config: CUfunc_cache) => cuCtxSetCacheConfig;
    cudaDeviceGetSharedMemConfig(config: Out<CUsharedconfig>) => cuCtxGetSharedMemConfig;
    cudaDeviceSetSharedMemConfig(config: CUsharedconfig) => cuCtxSetSharedMemConfig;
    cudaCtxResetPersistingL2Cache() => cuCtxResetPersistingL2Cache;
    cudaProfilerStart() => cuProfilerStart;
    cudaProfilerStop() => cuProfilerStop;
}

pub(crate) use driver::cuDriverGetVersion as cudaDriverGetVersion;

pub(crate) fn cudaRuntimeGetVersion(_: &mut Sim, version: Out<c_int>) -> Status {
    version.set(versions::runtime() as c_int)
}

pub(crate) fn cudaGetLastError(_: &mut Sim) -> Status {
    LAST_ERROR.take().map_or(Ok(()), Err)
}

pub(crate) fn cudaPeekAtLastError(_: &mut Sim) -> Status {
    LAST_ERROR.get().map_or(Ok(()), Err)
}

pub(crate) fn cudaGetDevice(sim: &mut Sim, device: Out<c_int>) -> Status {
    sim.start()?;
    device.set(sim.current_device()? as c_int)
}

/// Like `cudaSetDevice`, but the thread's context and device stay as they are.
pub(crate) fn cudaInitDevice(sim: &mut Sim, device: c_int, device_flags: c_uint, flags: c_uint) -> Status {
    sim.start()?;
    ensure(flags & !cudaInitDeviceFlagsAreValid == 0, INVALID_VALUE)?;
    if flags != 0 {
        driver::cuDevicePrimaryCtxSetFlags_v2(sim, device, device_flags & !MAP_HOST)?;
    }
    let device = sim.device(device)?;
    sim.retain_for_runtime(device).map(drop)
}

pub(crate) fn cudaSetDevice(sim: &mut Sim, device: c_int) -> Status {
    sim.start()?;
    let device = sim.device(device)?;
    sim.select(device).map(|()| DEVICE.set(device))
}

/// Makes the first of the devices that of a thread which has no context yet.
pub(crate) fn cudaSetValidDevices(sim: &mut Sim, devices: Array<c_int>, count: c_int) -> Status {
    sim.start()?;
    ensure((0..=sim.devices.len() as c_int).contains(&count), INVALID_VALUE)?;
    // SAFETY: the caller states the count.
    let devices = (0..count as usize).map(|index| sim.device(unsafe { devices.get(index)? }));
    DEVICE.set(devices.collect::<Status<Vec<_>>>()?.first().copied().unwrap_or(0));
    Ok(())
}

pub(crate) fn cudaSetDeviceFlags(sim: &mut Sim, flags: c_uint) -> Status {
    sim.start()?;
    let device = sim.current_device()?;
    driver::cuDevicePrimaryCtxSetFlags_v2(sim, device as CUdevice, flags & !MAP_HOST)
}

pub(crate) fn cudaGetDeviceFlags(sim: &mut Sim, flags: Out<c_uint>) -> Status {
    sim.start()?;
    let of_primary = sim.devices[sim.current_device()?].primary.flags;
    match sim.top() {
        None => flags.set(of_primary | MAP_HOST),
        Some(context) if sim.contexts.contains_key(&context) => driver::cuCtxGetFlags(sim, flags),
        Some(_) => flags.set(of_primary),
    }
}

pub(crate) fn cudaDeviceGetAttribute(
    sim: &mut Sim,
    value: Out<c_int>,
    attribute: cudaDeviceAttr,
    device: c_int,
) -> Status {
    sim.start()?;
    value.set(sim.device_attribute(CUdevice_attribute(attribute.0), device)?)
}

/// Resets the primary context of the current device. Under any other context it does nothing.
pub(crate) fn cudaDeviceReset(sim: &mut Sim) -> Status {
    sim.start()?;
    match sim.top().map_or(Some(DEVICE.get()), |context| sim.device_of_primary(context)) {
        Some(device) => driver::cuDevicePrimaryCtxReset_v2(sim, device as CUdevice),
        None => Ok(()),
    }
}

pub(crate) fn cudaDeviceEnablePeerAccess(sim: &mut Sim, peer: c_int, flags: c_uint) -> Status {
    let peer = primary_of(sim, peer)?;
    driver::cuCtxEnablePeerAccess(sim, peer, flags)
}

pub(crate) fn cudaDeviceDisablePeerAccess(sim: &mut Sim, peer: c_int) -> Status {
    let peer = primary_of(sim, peer)?;
    driver::cuCtxDisablePeerAccess(sim, peer)
}

/// The primary context of another device that a call names.
pub(super) fn primary_of(sim: &mut Sim, device: c_int) -> Status<CUcontext> {
    sim.bind()?;
    let device = sim.device(device)?;
    Ok(sim.retain_for_runtime(device)?.raw())
}

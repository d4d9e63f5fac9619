//! Primary contexts. Each device has one, whose handle and retain count survive a reset.

use crate::driver::objects::context::{MAP_HOST, check_context_flags};
use crate::driver::objects::device::Primary;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    /// Starts the primary context of a device unless it is active.
    pub fn activate_primary(&mut self, device: usize) -> Status<Handle> {
        let Primary { handle, flags, .. } = self.devices[device].primary;
        if !self.contexts.contains_key(&handle) {
            self.healthy()?;
            self.start_context(handle, device, flags);
        }
        Ok(handle)
    }

    pub fn retain_primary(&mut self, device: usize, retain: Tracked) -> Status<Handle> {
        let handle = self.activate_primary(device)?;
        self.devices[device].primary.retains.push(retain);
        Ok(handle)
    }

    /// Activates a primary context for the runtime, which retains it once and never releases it. Probes do not see
    /// that retain, so no test reports it as a leak.
    #[cfg(feature = "runtime")]
    pub fn retain_for_runtime(&mut self, device: usize) -> Status<Handle> {
        let primary = &self.devices[device].primary;
        if primary.held_by_runtime && !primary.retains.is_empty() {
            return self.activate_primary(device);
        }
        let unwatched =
            crate::probe::Observers::default().track(ResourceKind::PrimaryRetain, 0, Some(device));
        self.retain_primary(device, unwatched)
            .inspect(|_| self.devices[device].primary.held_by_runtime = true)
    }
}

pub(crate) fn cuDevicePrimaryCtxRetain(sim: &mut Sim, context: Out<CUcontext>, device: CUdevice) -> Status {
    let device = sim.device(device)?;
    let retain = sim.track(ResourceKind::PrimaryRetain, device);
    context.set(sim.retain_primary(device, retain)?.raw())
}

pub(crate) fn cuDevicePrimaryCtxRelease_v2(sim: &mut Sim, device: CUdevice) -> Status {
    let device = sim.device(device)?;
    let Primary { handle, ref retains, .. } = sim.devices[device].primary;
    ensure(!retains.is_empty(), INVALID_CONTEXT)?;
    if retains.len() == 1 {
        sim.finish_context(handle);
    }
    // A wait lets other threads retain and release. So none may be left for the reset, which would not see a retain.
    while sim.devices[device].primary.retains.len() == 1 && sim.wait_for_users(handle) {}
    let retains = &sim.devices[device].primary.retains;
    let last = retains.len().checked_sub(1).ok_or(INVALID_CONTEXT)?;
    let own = retains.iter().rposition(|retain| retain.made_under(&sim.observers));
    sim.devices[device].primary.retains.remove(own.unwrap_or(last));
    if last == 0 { cuDevicePrimaryCtxReset_v2(sim, device as CUdevice) } else { Ok(()) }
}

/// Before CUDA 11, a release too many was no error.
pub(crate) fn cuDevicePrimaryCtxRelease_v1(sim: &mut Sim, device: CUdevice) -> Status {
    let retained = !sim.devices[sim.device(device)?].primary.retains.is_empty();
    if retained { cuDevicePrimaryCtxRelease_v2(sim, device) } else { Ok(()) }
}

/// Before CUDA 11, a reset was also a release.
pub(crate) fn cuDevicePrimaryCtxReset_v1(sim: &mut Sim, device: CUdevice) -> Status {
    cuDevicePrimaryCtxReset_v2(sim, device)?;
    cuDevicePrimaryCtxRelease_v1(sim, device)
}

/// Before CUDA 11, the flags of an active context could not change.
pub(crate) fn cuDevicePrimaryCtxSetFlags_v1(sim: &mut Sim, device: CUdevice, flags: c_uint) -> Status {
    let handle = sim.devices[sim.device(device)?].primary.handle;
    ensure(!sim.contexts.contains_key(&handle), PRIMARY_CONTEXT_ACTIVE)?;
    cuDevicePrimaryCtxSetFlags_v2(sim, device, flags)
}

pub(crate) fn cuDevicePrimaryCtxReset_v2(sim: &mut Sim, device: CUdevice) -> Status {
    let device = sim.device(device)?;
    let primary = &mut sim.devices[device].primary;
    primary.flags = 0;
    let handle = primary.handle;
    sim.end_context(handle);
    Ok(())
}

pub(crate) fn cuDevicePrimaryCtxSetFlags_v2(sim: &mut Sim, device: CUdevice, flags: c_uint) -> Status {
    let device = sim.device(device)?;
    check_context_flags(flags)?;
    ensure(flags & MAP_HOST == 0, INVALID_VALUE)?;
    let primary = &mut sim.devices[device].primary;
    primary.flags = flags;
    let handle = primary.handle;
    if let Some(context) = sim.contexts.get_mut(&handle) {
        context.flags = flags;
    }
    Ok(())
}

pub(crate) fn cuDevicePrimaryCtxGetState(
    sim: &mut Sim,
    device: CUdevice,
    flags: Out<c_uint>,
    active: Out<c_int>,
) -> Status {
    let primary = &sim.devices[sim.device(device)?].primary;
    flags.set(primary.flags)?;
    active.set(sim.contexts.contains_key(&primary.handle).into())
}

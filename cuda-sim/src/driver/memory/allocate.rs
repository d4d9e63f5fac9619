//! Makes and frees allocations of every kind, with the calls for plain, pitched and managed memory.

use std::sync::atomic::Ordering::SeqCst;

use crate::driver::backing::address_space::ALIGNMENT;
use crate::driver::backing::storage::Storage;
use crate::driver::objects::allocation::{Allocation, Kind};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    /// Allocates new memory for `context`.
    pub fn allocate(&mut self, kind: Kind, len: usize, context: Handle) -> Status<u64> {
        self.allocate_aligned(kind, len, ALIGNMENT, context)
    }

    pub fn allocate_aligned(
        &mut self,
        kind: Kind,
        len: usize,
        alignment: usize,
        context: Handle,
    ) -> Status<u64> {
        let device = self.contexts[&context].device;
        if kind.is_host_visible() {
            let (storage, address) = Storage::host_visible(len, alignment)?;
            while let Some((stale, _)) = self.overlapping(address, len) {
                self.misuse("host memory was freed while it was still registered");
                self.release(stale);
            }
            self.add_allocation(address, kind, storage, context);
            return Ok(address);
        }
        let charge = kind.charge(len).ok_or(OUT_OF_MEMORY)?;
        self.make_room(device, charge);
        let left = self.devices[device].free_bytes.checked_sub(charge).ok_or(OUT_OF_MEMORY)?;
        let address = self.addresses.take(len, alignment).ok_or(OUT_OF_MEMORY)?;
        self.devices[device].free_bytes = left;
        self.add_allocation(address, kind, Storage::device(len), context);
        Ok(address)
    }

    pub fn add_allocation(&mut self, address: u64, kind: Kind, storage: Arc<Storage>, context: Handle) {
        let (device, context) = match kind {
            Kind::Pooled(pool) => (self.pools[&pool].device, None),
            Kind::Graph { .. } => (self.contexts[&context].device, None),
            _ => (self.contexts[&context].device, Some(context)),
        };
        if let Some(context) = context {
            self.contexts.at(context).memory.insert(address);
        }
        let tracked = kind.resource().map(|kind| self.observers.track(kind, storage.len(), Some(device)));
        let id = self.new_handle().serial();
        let sync_memops = kind.is_managed();
        self.unattended.host_sees_memory |= kind.is_host_visible();
        self.allocations.insert(
            address,
            Allocation {
                kind,
                id,
                device,
                context,
                storage,
                freed: false,
                sync_memops,
                placement: Default::default(),
                tracked,
            },
        );
    }

    /// Allocates in the current context for a call that is not stream-ordered, and so is unsafe during capture.
    pub fn allocate_now(&mut self, kind: Kind, len: usize) -> Status<u64> {
        let context = self.current()?;
        self.refuse_during_capture()?;
        ensure(len > 0, INVALID_VALUE)?;
        self.allocate(kind, len, context)
    }

    /// Waits for the work of the context that owns an allocation, and releases it.
    pub fn release_when_idle(&mut self, address: u64) -> Status {
        let Allocation { id, context, .. } = *self.allocation_at(address)?;
        if let Some(context) = context {
            self.finish_context(context);
        }
        self.finish_kernels_on(address);
        self.healthy()?;
        ensure(self.allocation_at(address)?.id == id, INVALID_VALUE)?;
        self.check_importers(id);
        self.release(address);
        Ok(())
    }

    /// Finds the kind of memory that a free refers to. If no allocation starts at `address`, that is recorded as a
    /// misuse: once the address is reused, the same call would free someone else's memory.
    pub fn kind_to_free(&self, address: u64) -> Status<Kind> {
        let found = self.allocation_at(address).map(|allocation| allocation.kind);
        found.inspect_err(|_| self.misuse(format_args!("no live allocation starts at {address:#x}")))
    }

    /// Records a free of memory that another process has open.
    pub fn check_importers(&self, id: u64) {
        if self.exports.live.get(&id).is_some_and(|shared| shared.header().importers.load(SeqCst) > 0) {
            self.misuse("exported memory is freed before another process has closed it");
        }
    }
}

pub(crate) fn cuMemGetInfo_v2(sim: &mut Sim, free: Option<Out<usize>>, total: Option<Out<usize>>) -> Status {
    free.set(sim.devices[sim.contexts[&sim.current()?].device].free_bytes)?;
    total.set(settings().memory)
}

pub(crate) fn cuMemAlloc_v2(sim: &mut Sim, address: Out<CUdeviceptr>, len: usize) -> Status {
    address.set(0)?;
    address.set(sim.allocate_now(Kind::Plain, len)?)
}

impl Sim {
    /// Returns the address and the pitch.
    pub fn allocate_pitched(&mut self, width: usize, height: usize) -> Status<(u64, usize)> {
        let pitch = width.checked_next_multiple_of(ALIGNMENT).ok_or(OUT_OF_MEMORY)?;
        Ok((self.allocate_now(Kind::Plain, pitch.saturating_mul(height))?, pitch))
    }
}

pub(crate) fn cuMemAllocPitch_v2(
    sim: &mut Sim,
    address: Out<CUdeviceptr>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element_size: c_uint,
) -> Status {
    ensure(matches!(element_size, 4 | 8 | 16), INVALID_VALUE)?;
    let allocated = sim.allocate_pitched(width, height)?;
    address.set(allocated.0)?;
    pitch.set(allocated.1)
}

pub(crate) fn cuMemAllocManaged(
    sim: &mut Sim,
    address: Out<CUdeviceptr>,
    len: usize,
    flags: c_uint,
) -> Status {
    address.set(0)?;
    ensure(matches!(flags, 1 | 2), INVALID_VALUE)?;
    address.set(sim.allocate_now(Kind::Managed, len)?)
}

pub(crate) fn cuMemFree_v2(sim: &mut Sim, address: CUdeviceptr) -> Status {
    sim.current_or_none()?;
    sim.refuse_during_capture()?;
    if address == 0 {
        return Ok(());
    }
    match sim.kind_to_free(address)? {
        Kind::Plain | Kind::Managed => sim.release_when_idle(address),
        // Stream-ordered memory is freed without a wait.
        Kind::Pooled(_) | Kind::Graph { .. } => {
            if sim.retire(address)? {
                sim.release(address);
            }
            Ok(())
        }
        _ => Err(INVALID_VALUE),
    }
}

//! The calls for memory pools and stream-ordered allocation.

use super::pointer::location_id;
use crate::driver::objects::allocation::Kind;
use crate::driver::objects::device::can_access_peer;
use crate::driver::objects::pool::Pool;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

fn supported() -> Status {
    ensure(settings().pools, NOT_SUPPORTED)
}

impl Sim {
    fn pool(&self, pool: CUmemoryPool) -> Status<Handle> {
        supported()?;
        let handle = Handle::of(pool);
        match self.pools.get(&handle) {
            Some(pool) if !pool.destroyed => Ok(handle),
            _ => Err(self.bad_handle("pool", handle, INVALID_VALUE)),
        }
    }

    /// Finds a pool for a call that a capture forbids.
    fn pool_outside_capture(&mut self, pool: CUmemoryPool) -> Status<Handle> {
        let pool = self.pool(pool)?;
        self.refuse_during_capture().map(|()| pool)
    }

    pub fn device_at(&self, location: &CUmemLocation) -> Status<usize> {
        match location.type_ {
            CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE => {
                self.device(location_id(location)).map_err(|_| INVALID_VALUE)
            }
            CUmemLocationType::CU_MEM_LOCATION_TYPE_INVALID => Err(INVALID_VALUE),
            _ => Err(self.not_modelled("pools of host memory")),
        }
    }

    /// Allocates from `pool`, or from the current pool of the stream's device.
    pub fn allocate_async(&mut self, len: usize, pool: Option<Handle>, stream: CUstream) -> Status<u64> {
        let stream = self.stream_for_work(stream)?;
        supported()?;
        if len == 0 {
            return Ok(0);
        }
        let context = self.streams[&stream].context;
        let handle = pool.unwrap_or(self.devices[self.contexts[&context].device].current_pool);
        let Pool { device, used, reserved, .. } = self.pools[&handle];
        if self.streams[&stream].capture.is_some() {
            return self.allocate_in_graph(len, device, stream);
        }
        self.refuse_during_capture()?;
        self.make_room(device, len.saturating_sub(reserved - used));
        let state = &mut **self;
        let pool = state.pools.at(handle);
        pool.take(len, &mut state.devices[pool.device].free_bytes)?;
        let kind = Kind::Pooled(handle);
        match self.reuse_queued_free(stream, kind, len) {
            Some(address) => {
                self.note_free_finished(handle, len);
                let storage = self.allocations[&address].storage.clone();
                self.add_allocation(address, kind, storage, context);
                Ok(address)
            }
            None => self
                .allocate(kind, len, context)
                .inspect_err(|_| self.pools.at(handle).used -= len)
                .inspect(|&address| self.note_allocation(stream, address)),
        }
    }

    /// Reuses an allocation of the same pool and size, if its free is among the last few operations queued on this
    /// stream.
    fn reuse_queued_free(&mut self, stream: Handle, kind: Kind, len: usize) -> Option<u64> {
        let State { streams, allocations, .. } = &mut **self;
        streams.at(stream).queue.newest_first().take(8).find_map(|work| {
            let Work::Free { address, id } = *work else { return None };
            let old =
                allocations.get(&address).filter(|old| (old.id, old.kind, old.len()) == (id, kind, len))?;
            *work = Work::Scramble(old.storage.clone());
            Some(address)
        })
    }
}

pub(crate) fn cuMemAllocAsync(
    sim: &mut Sim,
    address: Out<CUdeviceptr>,
    len: usize,
    stream: CUstream,
) -> Status {
    address.set(0)?;
    address.set(sim.allocate_async(len, None, stream)?)
}

pub(crate) fn cuMemAllocFromPoolAsync(
    sim: &mut Sim,
    address: Out<CUdeviceptr>,
    len: usize,
    pool: CUmemoryPool,
    stream: CUstream,
) -> Status {
    let pool = sim.pool(pool)?;
    address.set(0)?;
    address.set(sim.allocate_async(len, Some(pool), stream)?)
}

pub(crate) fn cuMemFreeAsync(sim: &mut Sim, address: CUdeviceptr, stream: CUstream) -> Status {
    let stream = sim.stream_for_work(stream)?;
    supported()?;
    if address == 0 {
        return Ok(());
    }
    let kind = sim.kind_to_free(address)?;
    if sim.streams[&stream].capture.is_some() {
        return sim.free_in_graph(address, stream);
    }
    sim.refuse_during_capture()?;
    ensure(kind != Kind::Managed, NOT_SUPPORTED)?;
    ensure(matches!(kind, Kind::Pooled(_) | Kind::Graph { .. } | Kind::Plain), INVALID_VALUE)?;
    let id = sim.allocations[&address].id;
    sim.check_importers(id);
    let work = if sim.retire(address)? { Work::Free { address, id } } else { Work::Nothing };
    sim.submit(stream, work)
}

pub(crate) fn cuMemPoolCreate(sim: &mut Sim, pool: Out<CUmemoryPool>, properties: &CUmemPoolProps) -> Status {
    supported()?;
    sim.healthy()?;
    sim.refuse_during_capture()?;
    ensure(properties.allocType == CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE)?;
    let device = sim.device_at(&properties.location)?;
    // Before CUDA 12.2 the limit's bytes were reserved.
    ensure(properties.maxSize == 0 || settings().driver_version >= 12020, INVALID_VALUE)?;
    let (handle, tracked) = (sim.new_handle(), Some(sim.track(ResourceKind::Pool, device)));
    sim.pools.insert(handle, Pool { max_size: properties.maxSize, tracked, ..Pool::new(device) });
    pool.set(handle.raw())
}

pub(crate) fn cuMemPoolDestroy(sim: &mut Sim, pool: CUmemoryPool) -> Status {
    let handle = sim.pool_outside_capture(pool)?;
    let state = &mut **sim;
    let pool = state.pools.at(handle);
    let device = &mut state.devices[pool.device];
    ensure(handle != device.default_pool, INVALID_VALUE)?;
    if device.current_pool == handle {
        device.current_pool = device.default_pool;
    }
    (pool.destroyed, pool.tracked) = (true, None);
    state.trim_pool(handle, 0);
    state.note_end(handle, "it was destroyed");
    Ok(())
}

pub(crate) fn cuMemPoolTrimTo(sim: &mut Sim, pool: CUmemoryPool, keep: usize) -> Status {
    let pool = sim.pool_outside_capture(pool)?;
    sim.trim_pool(pool, keep);
    Ok(())
}

pub(crate) fn cuDeviceGetDefaultMemPool(sim: &mut Sim, pool: Out<CUmemoryPool>, device: CUdevice) -> Status {
    supported()?;
    pool.set(sim.devices[sim.device(device)?].default_pool.raw())
}

pub(crate) fn cuDeviceGetMemPool(sim: &mut Sim, pool: Out<CUmemoryPool>, device: CUdevice) -> Status {
    supported()?;
    pool.set(sim.devices[sim.device(device)?].current_pool.raw())
}

pub(crate) fn cuDeviceSetMemPool(sim: &mut Sim, device: CUdevice, pool: CUmemoryPool) -> Status {
    let (device, pool) = (sim.device(device)?, sim.pool(pool)?);
    ensure(sim.pools[&pool].device == device, INVALID_VALUE)?;
    sim.devices[device].current_pool = pool;
    Ok(())
}

/// The device whose pools a location and a type of allocation stand for.
fn device_of_pools(
    sim: &Sim,
    location: Option<&CUmemLocation>,
    kind: CUmemAllocationType,
) -> Status<CUdevice> {
    let location = location.ok_or(INVALID_VALUE)?;
    match kind {
        CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED => Ok(sim.device_at(location)? as CUdevice),
        CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_MANAGED => {
            Err(sim.not_modelled("pools of managed memory"))
        }
        _ => Err(INVALID_VALUE),
    }
}

pub(crate) fn cuMemGetDefaultMemPool(
    sim: &mut Sim,
    pool: Out<CUmemoryPool>,
    location: Option<&CUmemLocation>,
    kind: CUmemAllocationType,
) -> Status {
    let device = device_of_pools(sim, location, kind)?;
    cuDeviceGetDefaultMemPool(sim, pool, device)
}

pub(crate) fn cuMemGetMemPool(
    sim: &mut Sim,
    pool: Out<CUmemoryPool>,
    location: Option<&CUmemLocation>,
    kind: CUmemAllocationType,
) -> Status {
    let device = device_of_pools(sim, location, kind)?;
    cuDeviceGetMemPool(sim, pool, device)
}

pub(crate) fn cuMemSetMemPool(
    sim: &mut Sim,
    location: Option<&CUmemLocation>,
    kind: CUmemAllocationType,
    pool: CUmemoryPool,
) -> Status {
    // No pool here is one of managed memory.
    ensure(kind == CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED, INVALID_VALUE)?;
    let device = device_of_pools(sim, location, kind)?;
    cuDeviceSetMemPool(sim, device, pool)
}

pub(crate) fn cuMemPoolGetAttribute(
    sim: &mut Sim,
    pool: CUmemoryPool,
    attribute: CUmemPool_attribute,
    out: Pointer,
) -> Status {
    let pool = sim.pool_outside_capture(pool)?;
    let pool = &sim.pools[&pool];
    let bytes = match attribute {
        // SAFETY: the reuse policies are `int`s.
        CUmemPool_attribute(policy @ 1..=3) => return unsafe { out.write(pool.reuse[policy as usize - 1]) },
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => pool.release_threshold,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT => pool.reserved as u64,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => pool.reserved_high as u64,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT => pool.used as u64,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH => pool.used_high as u64,
        _ => return Err(INVALID_VALUE),
    };
    // SAFETY: the sizes have 64 bits.
    unsafe { out.write(bytes) }
}

pub(crate) fn cuMemPoolSetAttribute(
    sim: &mut Sim,
    pool: CUmemoryPool,
    attribute: CUmemPool_attribute,
    value: Pointer,
) -> Status {
    let pool = sim.pool_outside_capture(pool)?;
    let pool = sim.pools.at(pool);
    // SAFETY: it is called only for sizes, which have 64 bits.
    let bytes = || unsafe { value.read::<u64>() };
    match attribute {
        // SAFETY: the reuse policies are `int`s.
        CUmemPool_attribute(policy @ 1..=3) => pool.reuse[policy as usize - 1] = unsafe { value.read()? },
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => pool.release_threshold = bytes()?,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if bytes()? == 0 => {
            pool.reserved_high = pool.reserved;
        }
        CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_HIGH if bytes()? == 0 => pool.used_high = pool.used,
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

pub(crate) fn cuMemPoolSetAccess(
    sim: &mut Sim,
    pool: CUmemoryPool,
    descriptions: Array<CUmemAccessDesc>,
    count: usize,
) -> Status {
    let pool = sim.pool(pool)?;
    let owner = sim.pools[&pool].device;
    for index in 0..count {
        // SAFETY: the caller states the count.
        let CUmemAccessDesc { location, flags } = unsafe { descriptions.get(index)? };
        let device = sim.device_at(&location)?;
        let keeps_own = device == owner && flags == CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        ensure(keeps_own || can_access_peer(device, owner), INVALID_DEVICE)?;
        sim.pools.at(pool).access.insert(device, flags);
    }
    Ok(())
}

pub(crate) fn cuMemPoolGetAccess(
    sim: &mut Sim,
    flags: Out<CUmemAccess_flags>,
    pool: CUmemoryPool,
    location: Option<&CUmemLocation>,
) -> Status {
    flags.set(sim.pools[&sim.pool(pool)?].access_from(sim.device_at(location.ok_or(INVALID_VALUE)?)?))
}

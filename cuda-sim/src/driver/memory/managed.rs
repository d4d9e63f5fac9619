//! The hints for managed memory. They are checked and can be read back, and change nothing else.

use super::pointer::location_id;
use crate::driver::objects::placement::Hints;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

impl State {
    fn check_managed(&self, address: CUdeviceptr, len: usize) -> Status {
        ensure(len > 0 && self.range(address, len)?.0.kind.is_managed(), INVALID_VALUE)
    }

    /// Changes the hints of the pages that a checked range touches.
    fn hint(&mut self, address: CUdeviceptr, len: usize, change: impl Fn(&mut Hints)) -> Status {
        let (start, _) = self.allocation(address)?;
        self.allocations.at(start).placement.change((address - start) as usize, len, change);
        Ok(())
    }

    /// Checks an ordinal that may also be `CU_DEVICE_CPU`.
    fn check_processor(&self, device: CUdevice) -> Status {
        if device == -1 {
            return Ok(());
        }
        self.device(device)?;
        ensure(settings().concurrent_managed_access, INVALID_DEVICE)
    }
}

/// The ordinal of a location, with -1 for the host.
fn processor(location: CUmemLocation) -> Status<CUdevice> {
    match location.type_ {
        CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE if location_id(&location) < 0 => Err(INVALID_DEVICE),
        CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE => Ok(location_id(&location)),
        CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST
        | CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST_NUMA
        | CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT => Ok(-1),
        _ => Err(INVALID_VALUE),
    }
}

pub(crate) fn cuMemPrefetchAsync_v1(
    sim: &mut Sim,
    address: CUdeviceptr,
    len: usize,
    device: CUdevice,
    stream: CUstream,
) -> Status {
    let stream = sim.stream_for_work(stream)?;
    sim.refuse_if_capturing(stream)?;
    sim.check_managed(address, len)?;
    sim.check_processor(device)?;
    // The stream's device needs it too.
    ensure(settings().concurrent_managed_access, INVALID_DEVICE)?;
    sim.hint(address, len, |hints| hints.prefetched = Some(device))?;
    sim.submit(stream, Work::Nothing)
}

pub(crate) fn cuMemPrefetchAsync_v2(
    sim: &mut Sim,
    address: CUdeviceptr,
    len: usize,
    location: CUmemLocation,
    flags: c_uint,
    stream: CUstream,
) -> Status {
    ensure(flags == 0, INVALID_VALUE)?;
    cuMemPrefetchAsync_v1(sim, address, len, processor(location)?, stream)
}

/// The first two kinds of advice are about reading, and name no processor.
fn names_a_processor(advice: CUmem_advise) -> bool {
    advice.0 > CUmem_advise::CU_MEM_ADVISE_UNSET_READ_MOSTLY.0
        && advice != CUmem_advise::CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION
}

pub(crate) fn cuMemAdvise_v1(
    sim: &mut Sim,
    address: CUdeviceptr,
    len: usize,
    advice: CUmem_advise,
    device: CUdevice,
) -> Status {
    sim.current()?;
    sim.refuse_during_capture()?;
    ensure((1..=CUmem_advise::CU_MEM_ADVISE_UNSET_ACCESSED_BY.0).contains(&advice.0), INVALID_VALUE)?;
    sim.check_managed(address, len)?;
    if names_a_processor(advice) {
        sim.check_processor(device)?;
    }
    sim.hint(address, len, |hints| match advice {
        CUmem_advise::CU_MEM_ADVISE_SET_READ_MOSTLY => hints.read_mostly = true,
        CUmem_advise::CU_MEM_ADVISE_UNSET_READ_MOSTLY => hints.read_mostly = false,
        CUmem_advise::CU_MEM_ADVISE_SET_PREFERRED_LOCATION => hints.preferred = Some(device),
        CUmem_advise::CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => hints.preferred = None,
        CUmem_advise::CU_MEM_ADVISE_SET_ACCESSED_BY => _ = hints.accessed_by.insert(device),
        _ => _ = hints.accessed_by.remove(&device),
    })
}

pub(crate) fn cuMemAdvise_v2(
    sim: &mut Sim,
    address: CUdeviceptr,
    len: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> Status {
    ensure(location.type_ != CUmemLocationType::CU_MEM_LOCATION_TYPE_INVALID, INVALID_VALUE)?;
    let device = if names_a_processor(advice) { processor(location)? } else { -1 };
    sim.check_processor(device).map_err(|_| INVALID_VALUE)?;
    cuMemAdvise_v1(sim, address, len, advice, device)
}

pub(crate) fn cuStreamAttachMemAsync(
    sim: &mut Sim,
    stream: CUstream,
    address: CUdeviceptr,
    len: usize,
    flags: c_uint,
) -> Status {
    let stream = sim.stream_for_work(stream)?;
    sim.refuse_if_capturing(stream)?;
    ensure(flags != CUmemAttach_flags::CU_MEM_ATTACH_SINGLE.0 || !sim.is_legacy(stream), INVALID_VALUE)?;
    let memory = sim.allocation_at(address)?;
    let whole = len == 0 || len == memory.len();
    ensure(memory.kind.is_managed() && whole && matches!(flags, 1 | 2 | 4), INVALID_VALUE)?;
    sim.submit(stream, Work::Nothing)
}

pub(crate) fn cuMemRangeGetAttribute(
    sim: &mut Sim,
    out: Pointer,
    size: usize,
    attribute: CUmem_range_attribute,
    address: CUdeviceptr,
    len: usize,
) -> Status {
    use {CUmem_range_attribute as A, CUmemLocationType as L};
    const NOWHERE: c_int = -2;
    sim.current()?;
    sim.check_managed(address, len)?;
    let (memory, offset) = sim.range(address, len)?;
    let Hints { read_mostly, preferred, accessed_by, prefetched } = memory.placement.common(offset, len);
    let kind = |place: Option<CUdevice>| match place {
        None => L::CU_MEM_LOCATION_TYPE_INVALID.0 as c_int,
        Some(-1) => L::CU_MEM_LOCATION_TYPE_HOST.0 as c_int,
        Some(_) => L::CU_MEM_LOCATION_TYPE_DEVICE.0 as c_int,
    };
    let is_list = attribute == A::CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
    ensure(size == 4 || (is_list && size > 0 && size.is_multiple_of(4)), INVALID_VALUE)?;
    let values = match attribute {
        A::CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY => vec![read_mostly.into()],
        A::CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY => {
            let (host, devices): (Vec<_>, _) = accessed_by.into_iter().partition(|&device| device < 0);
            [devices, host].concat()
        }
        A::CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION | A::CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID => {
            Vec::from_iter(preferred)
        }
        A::CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION
        | A::CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID => Vec::from_iter(prefetched),
        A::CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE => vec![kind(preferred)],
        A::CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE => vec![kind(prefetched)],
        _ => return Err(INVALID_VALUE),
    };
    let padded = values.into_iter().chain(std::iter::repeat(NOWHERE)).take(size / 4);
    // SAFETY: the caller states the size.
    unsafe { Array::<c_int>::convert(out.host::<c_int>()?)?.fill(padded) }
}

pub(crate) fn cuMemRangeGetAttributes(
    sim: &mut Sim,
    outs: Array<*mut c_void>,
    sizes: Array<usize>,
    attributes: Array<CUmem_range_attribute>,
    count: usize,
    address: CUdeviceptr,
    len: usize,
) -> Status {
    ensure(count > 0, INVALID_VALUE)?;
    (0..count).try_for_each(|index| {
        // SAFETY: each array has `count` elements, and each pointer has room for its size.
        let (out, size, attribute) =
            unsafe { (Pointer::convert(outs.get(index)?)?, sizes.get(index)?, attributes.get(index)?) };
        cuMemRangeGetAttribute(sim, out, size, attribute, address, len)
    })
}

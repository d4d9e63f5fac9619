//! What the driver tells about an address.

use crate::driver::objects::allocation::{Allocation, Kind, READ_ONLY};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

enum Value {
    Word(u32),
    Wide(u64),
}

impl Value {
    /// # Safety
    /// `out` has room for the attribute that this is the value of.
    unsafe fn write(self, out: Pointer) -> Status {
        // SAFETY: the variant has the size of the attribute.
        unsafe {
            match self {
                Self::Word(value) => out.write(value),
                Self::Wide(value) => out.write(value),
            }
        }
    }
}

/// The value of an attribute, and whether the memory has one. Without one, the value is the driver's default.
fn attribute(sim: &Sim, attribute: CUpointer_attribute, address: u64) -> Status<(Value, bool)> {
    use CUpointer_attribute as A;
    let found = sim.described_allocation(address);
    let word = |get: &dyn Fn(&Allocation) -> u32| {
        (Value::Word(found.map_or(0, |(_, allocation)| get(allocation))), found.is_some())
    };
    let wide = |get: &dyn Fn(u64, &Allocation) -> Option<u64>| {
        let value = found.and_then(|(start, allocation)| get(start, allocation));
        (Value::Wide(value.unwrap_or(0)), value.is_some())
    };
    let handle = |handle: Option<Handle>| Some(handle.map_or(0, |handle| handle.raw::<c_void>() as u64));
    let reserved = sim.reserved(address, 1);
    Ok(match attribute {
        // The range of virtual memory is its reservation, which the query for several attributes gives even where
        // nothing is mapped.
        A::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR if reserved.is_ok() => {
            (Value::Wide(reserved?.0), found.is_some())
        }
        A::CU_POINTER_ATTRIBUTE_RANGE_SIZE if reserved.is_ok() => {
            (Value::Wide(reserved?.1.len() as u64), found.is_some())
        }
        A::CU_POINTER_ATTRIBUTE_CONTEXT => wide(&|_, memory| handle(memory.context)),
        A::CU_POINTER_ATTRIBUTE_MEMORY_TYPE => word(&|memory| match memory.kind.is_host() {
            true => CUmemorytype::CU_MEMORYTYPE_HOST.0,
            false => CUmemorytype::CU_MEMORYTYPE_DEVICE.0,
        }),
        A::CU_POINTER_ATTRIBUTE_DEVICE_POINTER => {
            wide(&|_, memory| (!memory.kind.is_closed()).then_some(address))
        }
        A::CU_POINTER_ATTRIBUTE_HOST_POINTER if found.is_none() => (Value::Wide(address), false),
        A::CU_POINTER_ATTRIBUTE_HOST_POINTER => {
            wide(&|_, memory| memory.kind.is_host_visible().then_some(address))
        }
        A::CU_POINTER_ATTRIBUTE_BUFFER_ID | A::CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => {
            wide(&|_, memory| Some(memory.id))
        }
        A::CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => word(&|memory| memory.sync_memops.into()),
        A::CU_POINTER_ATTRIBUTE_IS_MANAGED => word(&|memory| memory.kind.is_managed().into()),
        A::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL if found.is_none() => (Value::Word(-2_i32 as u32), false),
        A::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => word(&|memory| memory.device as u32),
        A::CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE => {
            word(&|memory| (memory.kind == Kind::Plain && settings().ipc).into())
        }
        A::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR | A::CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => {
            wide(&|start, _| Some(start))
        }
        A::CU_POINTER_ATTRIBUTE_RANGE_SIZE | A::CU_POINTER_ATTRIBUTE_MAPPING_SIZE => {
            wide(&|_, memory| Some(memory.len() as u64))
        }
        A::CU_POINTER_ATTRIBUTE_MAPPED => word(&|_| 1),
        A::CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE
        | A::CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => word(&|_| 0),
        A::CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES => wide(&|_, _| Some(0)),
        A::CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => {
            let context = sim.current()?;
            word(&|memory| match memory.kind {
                Kind::Registered { flags } if flags & READ_ONLY != 0 => 1,
                Kind::Mapped(mapping) => mapping.access(sim.contexts[&context].device),
                _ if sim.can_access(context, memory) => 3,
                _ => 0,
            })
        }
        A::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => {
            wide(&|_, memory| handle(if let Kind::Pooled(pool) = memory.kind { Some(pool) } else { None }))
        }
        A::CU_POINTER_ATTRIBUTE_P2P_TOKENS => {
            return Err(sim.not_modelled(format_args!("pointer attribute {}", attribute.0)));
        }
        _ => return Err(INVALID_VALUE),
    })
}

pub(crate) fn cuPointerGetAttribute(
    sim: &mut Sim,
    out: Pointer,
    which: CUpointer_attribute,
    address: CUdeviceptr,
) -> Status {
    if which == CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_POINTER {
        sim.live_context(std::ptr::null_mut()).map_err(|_| INVALID_CONTEXT)?;
    }
    let (value, known) = attribute(sim, which, address)?;
    ensure(known, INVALID_VALUE)?;
    // SAFETY: the caller gives room for the attribute.
    unsafe { value.write(out) }
}

pub(crate) fn cuPointerGetAttributes(
    sim: &mut Sim,
    count: c_uint,
    attributes: Array<CUpointer_attribute>,
    outs: Array<*mut c_void>,
    address: CUdeviceptr,
) -> Status {
    (0..count as usize).try_for_each(|index| {
        // SAFETY: both arrays have `count` elements, and each pointer has room for its attribute.
        unsafe {
            attribute(sim, attributes.get(index)?, address)?.0.write(Pointer::convert(outs.get(index)?)?)
        }
    })
}

pub(crate) fn cuPointerSetAttribute(
    sim: &mut Sim,
    value: Pointer,
    which: CUpointer_attribute,
    address: CUdeviceptr,
) -> Status {
    ensure(which == CUpointer_attribute::CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, INVALID_VALUE)?;
    let (start, _) = sim.allocation(address)?;
    // SAFETY: the attribute is an `int`.
    sim.allocations.at(start).sync_memops = unsafe { value.read::<c_int>()? } != 0;
    Ok(())
}

pub(crate) fn cuMemGetAddressRange_v2(
    sim: &mut Sim,
    start: Option<Out<CUdeviceptr>>,
    len: Option<Out<usize>>,
    address: CUdeviceptr,
) -> Status {
    sim.current()?;
    let found =
        sim.allocation(address).ok().filter(|(_, memory)| !memory.kind.is_closed()).ok_or(NOT_FOUND)?;
    start.set(found.0)?;
    len.set(found.1.len())
}

pub(crate) fn location_id(location: &CUmemLocation) -> c_int {
    // SAFETY: every field of the union is plain data.
    unsafe { location.__bindgen_anon_1.id }
}

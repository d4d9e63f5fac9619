//! What the driver knows of an address.

use std::ffi::{c_int, c_uint, c_void};

use cuda_sys::driver::{CUdeviceptr, CUmemorytype, CUpointer_attribute};

use crate::checked;
use crate::context::Context;
use crate::error::{Bytes, Error, ErrorKind, Result};

/// What the driver knows of the allocation around an address.
#[derive(Default)]
pub(super) struct PointerAttributes {
    /// 0 if the driver does not know the address.
    memory_type: c_uint,
    managed: c_uint,
    device: c_int,
    start: CUdeviceptr,
    size: usize,
    /// 0 for memory that belongs to no context, as mapped and pooled memory do.
    context: usize,
}

/// Asks for each attribute, into the place beside it. A context must be current.
///
/// # Safety
///
/// Each place has its attribute's type.
unsafe fn ask<const N: usize>(
    address: CUdeviceptr,
    pairs: [(CUpointer_attribute, *mut c_void); N],
) -> Result<()> {
    let (mut attributes, mut places) = (pairs.map(|pair| pair.0), pairs.map(|pair| pair.1));
    // SAFETY: the caller's promise, and the driver takes any address.
    unsafe {
        checked::cuPointerGetAttributes(N as c_uint, attributes.as_mut_ptr(), places.as_mut_ptr(), address)
    }
}

/// Fails unless mappings that the current context can access cover `bytes` at `address`. The driver gives the whole
/// reservation as the range of such memory.
fn check_mapped(address: CUdeviceptr, bytes: usize) -> Result<()> {
    let mut next = address;
    while next - address < bytes as CUdeviceptr {
        let (mut memory_type, mut access, mut pool, mut start, mut size) = (0u32, 0u32, 0usize, 0u64, 0usize);
        let pairs = [
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut memory_type).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, (&raw mut access).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (&raw mut pool).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, (&raw mut start).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MAPPING_SIZE, (&raw mut size).cast()),
        ];
        // SAFETY: each place has its attribute's type.
        unsafe { ask(next, pairs) }?;
        let problem = match start.saturating_add(size as CUdeviceptr) {
            _ if memory_type == 0 => "is reserved but not mapped",
            // A pool's allocation is mapped as a whole. Nor is there more to learn from a driver that names no mapping.
            end if pool != 0 || end <= next => break,
            _ if access == 0 => "is mapped, but cuMemSetAccess has not opened it to this device",
            end => {
                next = end;
                continue;
            }
        };
        let message = format!("{} at {address:#x} cannot be used: {next:#x} {problem}", Bytes(bytes));
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    Ok(())
}

impl PointerAttributes {
    /// A context must be current.
    pub(super) fn of(address: CUdeviceptr) -> Result<Self> {
        let mut this = Self::default();
        let pairs = [
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut this.memory_type).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut this.managed).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut this.device).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (&raw mut this.start).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE, (&raw mut this.size).cast()),
            (CUpointer_attribute::CU_POINTER_ATTRIBUTE_CONTEXT, (&raw mut this.context).cast()),
        ];
        // SAFETY: each place has its attribute's type.
        unsafe { ask(address, pairs) }?;
        Ok(this)
    }

    pub(super) fn is_known(&self) -> bool {
        self.memory_type != 0
    }

    /// Fails unless `context` addresses `bytes` at `address`.
    pub(super) fn check(&self, context: &Context, address: CUdeviceptr, bytes: usize) -> Result<()> {
        if !self.is_known() {
            if self.size > 0 {
                check_mapped(address, bytes)?;
            }
            let message = format!(
                "{address:#x} is not memory that CUDA knows: it is host memory, or has been freed, or is allocated \
                 by a graph that has not run"
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let on_one_device = self.memory_type == CUmemorytype::CU_MEMORYTYPE_DEVICE.0 && self.managed == 0;
        if on_one_device && usize::try_from(self.device) != Ok(context.device().ordinal()) {
            let message = format!("{address:#x} is on device {}, but was given with {context}", self.device);
            return Err(Error::new(ErrorKind::WrongContext, message));
        }
        let room = self.size.saturating_sub(address.wrapping_sub(self.start) as usize);
        if bytes > room {
            let message = format!(
                "{} do not fit at {address:#x}: its allocation ends after {}",
                Bytes(bytes),
                Bytes(room)
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        if on_one_device && self.context == 0 { check_mapped(address, bytes) } else { Ok(()) }
    }

    /// Fails unless `cuMemFree` takes `address`.
    pub(super) fn check_can_free(&self, address: CUdeviceptr) -> Result<()> {
        let problem = if self.memory_type == CUmemorytype::CU_MEMORYTYPE_HOST.0 && self.managed == 0 {
            "it is pinned host memory".to_owned()
        } else if self.start != address {
            format!("its allocation starts at {:#x}", self.start)
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::InvalidInput, format!("{address:#x} cannot be adopted: {problem}")))
    }
}

//! The driver's calls for a memory pool.

use cuda_sys::driver::{
    CUdeviceptr, CUmemAllocationType, CUmemLocationType, CUmemPool_attribute, CUmemPoolHandle_st,
    CUmemPoolProps, CUstream,
};

use crate::checked;
use crate::device::Device;
use crate::error::{ErrorKind, Result};
use crate::ffi::{Raw, fetch};

pub(super) struct RawPool(Raw<CUmemPoolHandle_st>);

impl RawPool {
    /// `None` if the process lacks the addresses for one.
    pub(super) fn new(device: Device) -> Result<Option<Self>> {
        let mut properties = CUmemPoolProps {
            allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            ..Default::default()
        };
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.__bindgen_anon_1.id = device.as_raw();
        // SAFETY: both pointers are valid.
        match fetch(|raw| unsafe { checked::cuMemPoolCreate(raw, &raw const properties) }) {
            // A new pool takes no memory, but it reserves more addresses than `ulimit -v` usually allows.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(None),
            created => Ok(Some(Self(Raw(created?)))),
        }
    }

    /// # Safety
    ///
    /// `stream` is a live stream on the pool's device.
    pub(super) unsafe fn allocate(&self, bytes: usize, stream: CUstream) -> Result<CUdeviceptr> {
        // SAFETY: the caller's promise, and the out-pointer is valid.
        fetch(|at| unsafe { checked::cuMemAllocFromPoolAsync(at, bytes, self.0.0, stream) })
    }

    pub(super) fn get(&self, attribute: CUmemPool_attribute) -> Result<usize> {
        // SAFETY: the pool is alive, and no attribute is wider than 64 bits.
        fetch(|bytes: *mut u64| unsafe { checked::cuMemPoolGetAttribute(self.0.0, attribute, bytes.cast()) })
            .map(|bytes| bytes as usize)
    }

    pub(super) fn set(&self, attribute: CUmemPool_attribute, bytes: usize) -> Result<()> {
        let mut bytes = bytes as u64;
        // SAFETY: the pool is alive, and no attribute is wider than 64 bits. An `int` is the low half.
        unsafe { checked::cuMemPoolSetAttribute(self.0.0, attribute, (&raw mut bytes).cast()) }
    }

    pub(super) fn trim_to(&self, reserved: usize) -> Result<()> {
        // SAFETY: the pool is alive.
        unsafe { checked::cuMemPoolTrimTo(self.0.0, reserved) }
    }

    pub(super) fn destroy(self) -> Result<()> {
        // SAFETY: the pool is ours. The driver keeps it until the last of its memory is freed.
        unsafe { checked::cuMemPoolDestroy(self.0.0) }
    }
}

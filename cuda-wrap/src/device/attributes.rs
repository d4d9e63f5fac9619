//! Typed getters for a device's attributes.

use std::ffi::c_int;

use cuda_sys::driver::{CUcomputemode, CUcomputemode_enum, CUdevice_attribute};

use super::{Device, Version};
use crate::error::Result;
use crate::ffi::fetch;
use crate::{checked, process};

/// Who may create contexts on a device.
#[doc(alias = "CUcomputemode")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ComputeMode {
    /// Any number of processes.
    #[doc(alias = "CU_COMPUTEMODE_DEFAULT")]
    Default,
    /// Nobody.
    #[doc(alias = "CU_COMPUTEMODE_PROHIBITED")]
    Prohibited,
    /// One process at a time.
    #[doc(alias = "CU_COMPUTEMODE_EXCLUSIVE_PROCESS")]
    ExclusiveProcess,
    /// A value that is newer than this crate.
    Unknown(u32),
}

/// A type that the driver reports as an `int`.
trait FromAttribute {
    fn from_attribute(value: c_int) -> Self;
}

impl FromAttribute for bool {
    fn from_attribute(value: c_int) -> Self {
        value != 0
    }
}

impl FromAttribute for u32 {
    fn from_attribute(value: c_int) -> Self {
        value.cast_unsigned()
    }
}

impl FromAttribute for usize {
    fn from_attribute(value: c_int) -> Self {
        value.cast_unsigned() as Self
    }
}

impl FromAttribute for ComputeMode {
    fn from_attribute(value: c_int) -> Self {
        match CUcomputemode_enum(value.cast_unsigned()) {
            CUcomputemode::CU_COMPUTEMODE_DEFAULT => Self::Default,
            CUcomputemode::CU_COMPUTEMODE_PROHIBITED => Self::Prohibited,
            CUcomputemode::CU_COMPUTEMODE_EXCLUSIVE_PROCESS => Self::ExclusiveProcess,
            unknown => Self::Unknown(unknown.0),
        }
    }
}

/// A getter for each attribute, named as in C without the prefix.
macro_rules! getters {
    ($($(#[$doc:meta])* $name:ident: $ty:ty,)*) => { paste::paste! {
        impl Device {
            $(
                $(#[$doc])*
                #[doc(alias = "CU_DEVICE_ATTRIBUTE_" $name:upper)]
                #[inline]
                pub fn $name(self) -> Result<$ty> {
                    self.typed(CUdevice_attribute::[<CU_DEVICE_ATTRIBUTE_ $name:upper>])
                }
            )*
        }
    } };
}

getters! {
    /// The most threads in a block.
    max_threads_per_block: u32,
    /// The most threads that one multiprocessor holds at a time.
    max_threads_per_multiprocessor: u32,
    /// The most blocks that one multiprocessor holds at a time.
    max_blocks_per_multiprocessor: u32,
    /// The number of multiprocessors.
    multiprocessor_count: u32,
    /// The threads in a warp.
    warp_size: u32,
    /// The most 32-bit registers that a block can use.
    max_registers_per_block: u32,
    /// The 32-bit registers of one multiprocessor.
    max_registers_per_multiprocessor: u32,
    /// The bytes of shared memory that any block can use.
    max_shared_memory_per_block: usize,
    /// The bytes of shared memory that a block can use after
    /// [`set_max_dynamic_shared_memory`](crate::Kernel::set_max_dynamic_shared_memory).
    max_shared_memory_per_block_optin: usize,
    /// The bytes of shared memory of one multiprocessor.
    max_shared_memory_per_multiprocessor: usize,
    /// The bytes of `__constant__` memory.
    total_constant_memory: usize,
    /// The bytes of L2 cache.
    l2_cache_size: usize,
    /// The largest pitch of a 2-D copy, in bytes.
    max_pitch: usize,
    /// The peak clock in kHz.
    clock_rate: u32,
    /// The peak memory clock in kHz.
    memory_clock_rate: u32,
    /// The width of the memory bus in bits.
    global_memory_bus_width: u32,
    /// How many copies can run beside kernels.
    async_engine_count: u32,
    /// Who may create contexts.
    compute_mode: ComputeMode,
    /// Whether the GPU shares its memory with the host, as on Jetson.
    integrated: bool,
    /// Whether error correction is on.
    ecc_enabled: bool,
    /// Whether a watchdog ends long kernels.
    kernel_exec_timeout: bool,
    /// Whether kernels of one context can overlap.
    concurrent_kernels: bool,
    /// Whether the device has managed memory.
    managed_memory: bool,
    /// Whether the host may touch managed memory while kernels run.
    concurrent_managed_access: bool,
    /// Whether the device has stream-ordered memory pools.
    memory_pools_supported: bool,
    /// Whether the device can have a [`GrowingBuffer`](crate::GrowingBuffer).
    virtual_memory_management_supported: bool,
    /// Whether the device has cooperative launches.
    cooperative_launch: bool,
    /// Whether the device has clusters of blocks.
    cluster_launch: bool,
    /// Whether the device has [tensor maps](crate::TensorMap).
    tensor_map_access_supported: bool,
}

impl Device {
    /// Any attribute, as the driver gives it.
    #[doc(alias = "cuDeviceGetAttribute")]
    pub fn attribute(self, attribute: CUdevice_attribute) -> Result<i32> {
        process::check_usable()?;
        // SAFETY: the out-pointer is valid, and the driver refuses attributes that it does not know.
        fetch(|value| unsafe { checked::cuDeviceGetAttribute(value, attribute, self.as_raw()) })
    }

    fn typed<T: FromAttribute>(self, attribute: CUdevice_attribute) -> Result<T> {
        self.attribute(attribute).map(T::from_attribute)
    }

    /// The compute capability, such as 9.0.
    #[doc(alias = "cuDeviceComputeCapability", alias = "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR")]
    pub fn compute_capability(self) -> Result<Version> {
        Ok(Version::new(
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ))
    }

    /// The most threads of a block along x, y and z.
    #[doc(alias = "CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X")]
    pub fn max_block_dim(self) -> Result<[u32; 3]> {
        Ok([
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ])
    }

    /// The most blocks of a grid along x, y and z.
    #[doc(alias = "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X")]
    pub fn max_grid_dim(self) -> Result<[u32; 3]> {
        Ok([
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            self.typed(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::{ComputeMode, FromAttribute};

    #[test]
    fn an_unknown_compute_mode_is_kept() {
        assert_eq!(ComputeMode::from_attribute(77), ComputeMode::Unknown(77));
    }
}

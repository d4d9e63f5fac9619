//! The attributes of a device: an H100's limits, with 0 for each feature that the simulator lacks.

use crate::driver::objects::array::Layout;
use crate::driver::objects::limits::{
    self, BLOCKS_PER_MULTIPROCESSOR, COMPUTE_CAPABILITY, MAX_BLOCK, MAX_GRID, MAX_PITCH,
    MAX_THREADS_PER_BLOCK, MULTIPROCESSORS, SHARED_PER_BLOCK, SHARED_PER_BLOCK_OPT_IN,
    SHARED_PER_MULTIPROCESSOR, SHARED_RESERVED_PER_BLOCK, THREADS_PER_MULTIPROCESSOR, WARP_SIZE,
};
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

/// Matches an attribute by the ends of the names; one that is not listed is 0.
macro_rules! values {
    ($attribute:expr; $($($name:ident)|+ => $value:expr,)*) => {
        paste::paste! {
            match $attribute {
                $($(CUdevice_attribute::[<CU_DEVICE_ATTRIBUTE_ $name>])|+ => $value,)*
                _ => 0,
            }
        }
    };
}

impl State {
    pub fn device_attribute(&self, attribute: CUdevice_attribute, device: CUdevice) -> Status<c_int> {
        let device = &self.devices[self.device(device)?];
        ensure(attribute.0 != 0 && attribute.0 <= last_attribute().0, INVALID_VALUE)?;
        let value: u32 = values! { attribute;
            MAX_THREADS_PER_BLOCK => MAX_THREADS_PER_BLOCK,
            MAX_BLOCK_DIM_X => MAX_BLOCK[0],
            MAX_BLOCK_DIM_Y => MAX_BLOCK[1],
            MAX_BLOCK_DIM_Z => MAX_BLOCK[2],
            MAX_GRID_DIM_X => MAX_GRID[0],
            MAX_GRID_DIM_Y => MAX_GRID[1],
            MAX_GRID_DIM_Z => MAX_GRID[2],
            MAX_SHARED_MEMORY_PER_BLOCK => SHARED_PER_BLOCK,
            MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => SHARED_PER_BLOCK_OPT_IN,
            RESERVED_SHARED_MEMORY_PER_BLOCK => SHARED_RESERVED_PER_BLOCK,
            MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => SHARED_PER_MULTIPROCESSOR,
            MAX_THREADS_PER_MULTIPROCESSOR => THREADS_PER_MULTIPROCESSOR,
            MAX_BLOCKS_PER_MULTIPROCESSOR => BLOCKS_PER_MULTIPROCESSOR,
            MULTIPROCESSOR_COUNT => MULTIPROCESSORS,
            WARP_SIZE => WARP_SIZE,
            MAX_PITCH => MAX_PITCH,
            COMPUTE_CAPABILITY_MAJOR => COMPUTE_CAPABILITY.0,
            COMPUTE_CAPABILITY_MINOR => COMPUTE_CAPABILITY.1,
            TOTAL_CONSTANT_MEMORY | MAX_REGISTERS_PER_BLOCK | MAX_REGISTERS_PER_MULTIPROCESSOR => 65536,
            CLOCK_RATE => 1_980_000,
            MEMORY_CLOCK_RATE => 2_619_000,
            GLOBAL_MEMORY_BUS_WIDTH => 5120,
            L2_CACHE_SIZE => 50 << 20,
            MAX_PERSISTING_L2_CACHE_SIZE => 32_768_000,
            MAX_ACCESS_POLICY_WINDOW_SIZE => limits::MAX_ACCESS_POLICY_WINDOW,
            ASYNC_ENGINE_COUNT => 3,
            SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 2,
            MEM_SYNC_DOMAIN_COUNT => 4,
            PCI_BUS_ID => device.pci_bus() as u32,
            MULTI_GPU_BOARD_GROUP_ID => device.board as u32,
            NUMA_ID => u32::MAX,
            MEMORY_POOLS_SUPPORTED => settings().pools.into(),
            CONCURRENT_MANAGED_ACCESS => settings().concurrent_managed_access.into(),
            CLUSTER_LAUNCH => settings().clusters.into(),
            COOPERATIVE_LAUNCH => settings().cooperative_launch.into(),
            VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => settings().virtual_memory.into(),
            IPC_EVENT_SUPPORTED => settings().ipc.into(),
            GPU_OVERLAP | CAN_MAP_HOST_MEMORY | CONCURRENT_KERNELS | ECC_ENABLED | UNIFIED_ADDRESSING
            | STREAM_PRIORITIES_SUPPORTED | GLOBAL_L1_CACHE_SUPPORTED | LOCAL_L1_CACHE_SUPPORTED | MANAGED_MEMORY
            | COMPUTE_PREEMPTION_SUPPORTED | CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
            | CAN_USE_64_BIT_STREAM_MEM_OPS | CAN_USE_STREAM_WAIT_VALUE_NOR
            | HOST_REGISTER_SUPPORTED | READ_ONLY_HOST_REGISTER_SUPPORTED => 1,
            TEXTURE_ALIGNMENT | SURFACE_ALIGNMENT => limits::TEXTURE_ALIGNMENT,
            TEXTURE_PITCH_ALIGNMENT => limits::TEXTURE_PITCH_ALIGNMENT,
            MAXIMUM_TEXTURE1D_WIDTH => limits::MAX_ARRAY[0][0],
            MAXIMUM_TEXTURE2D_WIDTH => limits::MAX_ARRAY[1][0],
            MAXIMUM_TEXTURE2D_HEIGHT => limits::MAX_ARRAY[1][1],
            MAXIMUM_TEXTURE3D_WIDTH => limits::MAX_ARRAY[2][0],
            MAXIMUM_TEXTURE3D_HEIGHT => limits::MAX_ARRAY[2][1],
            MAXIMUM_TEXTURE3D_DEPTH => limits::MAX_ARRAY[2][2],
            MAXIMUM_SURFACE1D_WIDTH => limits::MAX_SURFACE[0][0],
            MAXIMUM_SURFACE2D_WIDTH => limits::MAX_SURFACE[1][0],
            MAXIMUM_SURFACE2D_HEIGHT => limits::MAX_SURFACE[1][1],
            MAXIMUM_SURFACE3D_WIDTH => limits::MAX_SURFACE[2][0],
            MAXIMUM_SURFACE3D_HEIGHT => limits::MAX_SURFACE[2][1],
            MAXIMUM_SURFACE3D_DEPTH => limits::MAX_SURFACE[2][2],
            MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE => limits::MAX_ARRAY[3][0],
            MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE => limits::MAX_ARRAY[3][1],
            MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE => limits::MAX_ARRAY[3][2],
            MAXIMUM_TEXTURE2D_LINEAR_WIDTH => limits::MAX_PITCHED_TEXTURE[0],
            MAXIMUM_TEXTURE2D_LINEAR_HEIGHT => limits::MAX_PITCHED_TEXTURE[1],
            MAXIMUM_TEXTURE2D_LINEAR_PITCH => limits::MAX_PITCHED_TEXTURE[2],
            MAXIMUM_TEXTURE1D_LAYERED_WIDTH | MAXIMUM_SURFACE1D_LAYERED_WIDTH => limits::MAX_LAYERED[0][0],
            MAXIMUM_TEXTURE1D_LAYERED_LAYERS | MAXIMUM_SURFACE1D_LAYERED_LAYERS => limits::MAX_LAYERED[0][2],
            MAXIMUM_TEXTURE2D_LAYERED_WIDTH | MAXIMUM_SURFACE2D_LAYERED_WIDTH => limits::MAX_LAYERED[1][0],
            MAXIMUM_TEXTURE2D_LAYERED_HEIGHT | MAXIMUM_SURFACE2D_LAYERED_HEIGHT => limits::MAX_LAYERED[1][1],
            MAXIMUM_TEXTURE2D_LAYERED_LAYERS | MAXIMUM_SURFACE2D_LAYERED_LAYERS => limits::MAX_LAYERED[1][2],
            MAXIMUM_TEXTURECUBEMAP_WIDTH | MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH | MAXIMUM_SURFACECUBEMAP_WIDTH
            | MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH => limits::MAX_CUBEMAP[0],
            MAXIMUM_TEXTURECUBEMAP_LAYERED_LAYERS | MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS => limits::MAX_CUBEMAP[2],
            MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH | MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH | MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT
            | MAXIMUM_TEXTURE2D_GATHER_WIDTH | MAXIMUM_TEXTURE2D_GATHER_HEIGHT => limits::MAX_MIPMAP_SIDE,
            MAXIMUM_TEXTURE1D_LINEAR_WIDTH => limits::MAX_LINEAR_TEXTURE,
        };
        Ok(value as c_int)
    }
}

/// The last attribute that the simulated version knows.
fn last_attribute() -> CUdevice_attribute {
    match settings().driver_version {
        ..12010 => CUdevice_attribute::CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS,
        12010..13000 => CUdevice_attribute::CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED,
        13000 => CUdevice_attribute::CU_DEVICE_ATTRIBUTE_ONLY_PARTIAL_HOST_NATIVE_ATOMIC_SUPPORTED,
        _ => CUdevice_attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX.0 - 1),
    }
}

pub(crate) fn cuDeviceGetAttribute(
    sim: &mut Sim,
    value: Out<c_int>,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Status {
    value.set(sim.device_attribute(attribute, device)?)
}

pub(crate) fn cuDeviceComputeCapability(
    sim: &mut Sim,
    major: Out<c_int>,
    minor: Out<c_int>,
    device: CUdevice,
) -> Status {
    sim.device(device)?;
    major.set(COMPUTE_CAPABILITY.0 as c_int)?;
    minor.set(COMPUTE_CAPABILITY.1 as c_int)
}

pub(crate) fn cuDeviceGetProperties(sim: &mut Sim, properties: Out<CUdevprop>, device: CUdevice) -> Status {
    use CUdevice_attribute as A;
    let get = |attribute| sim.device_attribute(attribute, device);
    properties.set(CUdevprop {
        maxThreadsPerBlock: MAX_THREADS_PER_BLOCK as c_int,
        maxThreadsDim: MAX_BLOCK.map(|size| size as c_int),
        maxGridSize: MAX_GRID.map(|size| size as c_int),
        sharedMemPerBlock: SHARED_PER_BLOCK as c_int,
        totalConstantMemory: get(A::CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
        SIMDWidth: WARP_SIZE as c_int,
        memPitch: MAX_PITCH as c_int,
        regsPerBlock: get(A::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,
        clockRate: get(A::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
        textureAlign: get(A::CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?,
    })
}

pub(crate) fn cuDeviceGetTexture1DLinearMaxWidth(
    sim: &mut Sim,
    width: Out<usize>,
    format: CUarray_format,
    channels: c_uint,
    device: CUdevice,
) -> Status {
    sim.device(device)?;
    Layout::dense(format, channels, [1, 0, 0])?;
    width.set(limits::MAX_LINEAR_TEXTURE as usize)
}

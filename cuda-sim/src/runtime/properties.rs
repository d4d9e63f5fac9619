//! The properties of devices and pointers, whose structures differ between cudart 12 and 13.

/// Defines the functions for the `cudaDeviceProp` in scope. The arguments are the fields that only it has.
macro_rules! get_properties {
    ($name:ident $($field:ident: $attribute:ident,)*) => {
        pub(crate) fn $name(sim: &mut Sim, out: Out<cudaDeviceProp>, device: c_int) -> Status {
            sim.start()?;
            let mut properties = cudaDeviceProp {
                uuid: sim.devices[sim.device(device)?].uuid(),
                totalGlobalMem: settings().memory,
                maxThreadsDim: MAX_BLOCK.map(|limit| limit as c_int),
                maxGridSize: MAX_GRID.map(|limit| limit as c_int),
                ..cudaDeviceProp::default()
            };
            for (letter, byte) in properties.name.iter_mut().zip(DEVICE_NAME.bytes()) {
                *letter = byte as c_char;
            }
            copy_attributes! { sim, device, properties;
                $($field: $attribute,)*
                sharedMemPerBlock: MAX_SHARED_MEMORY_PER_BLOCK,
                regsPerBlock: MAX_REGISTERS_PER_BLOCK,
                warpSize: WARP_SIZE,
                memPitch: MAX_PITCH,
                maxThreadsPerBlock: MAX_THREADS_PER_BLOCK,
                totalConstMem: TOTAL_CONSTANT_MEMORY,
                major: COMPUTE_CAPABILITY_MAJOR,
                minor: COMPUTE_CAPABILITY_MINOR,
                textureAlignment: TEXTURE_ALIGNMENT,
                texturePitchAlignment: TEXTURE_PITCH_ALIGNMENT,
                multiProcessorCount: MULTIPROCESSOR_COUNT,
                canMapHostMemory: CAN_MAP_HOST_MEMORY,
                surfaceAlignment: SURFACE_ALIGNMENT,
                concurrentKernels: CONCURRENT_KERNELS,
                ECCEnabled: ECC_ENABLED,
                pciBusID: PCI_BUS_ID,
                asyncEngineCount: ASYNC_ENGINE_COUNT,
                unifiedAddressing: UNIFIED_ADDRESSING,
                memoryBusWidth: GLOBAL_MEMORY_BUS_WIDTH,
                l2CacheSize: L2_CACHE_SIZE,
                persistingL2CacheMaxSize: MAX_PERSISTING_L2_CACHE_SIZE,
                maxThreadsPerMultiProcessor: MAX_THREADS_PER_MULTIPROCESSOR,
                streamPrioritiesSupported: STREAM_PRIORITIES_SUPPORTED,
                globalL1CacheSupported: GLOBAL_L1_CACHE_SUPPORTED,
                localL1CacheSupported: LOCAL_L1_CACHE_SUPPORTED,
                sharedMemPerMultiprocessor: MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
                regsPerMultiprocessor: MAX_REGISTERS_PER_MULTIPROCESSOR,
                managedMemory: MANAGED_MEMORY,
                multiGpuBoardGroupID: MULTI_GPU_BOARD_GROUP_ID,
                concurrentManagedAccess: CONCURRENT_MANAGED_ACCESS,
                computePreemptionSupported: COMPUTE_PREEMPTION_SUPPORTED,
                canUseHostPointerForRegisteredMem: CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM,
                sharedMemPerBlockOptin: MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                maxBlocksPerMultiProcessor: MAX_BLOCKS_PER_MULTIPROCESSOR,
                accessPolicyMaxWindowSize: MAX_ACCESS_POLICY_WINDOW_SIZE,
                reservedSharedMemPerBlock: RESERVED_SHARED_MEMORY_PER_BLOCK,
                hostRegisterSupported: HOST_REGISTER_SUPPORTED,
                hostRegisterReadOnlySupported: READ_ONLY_HOST_REGISTER_SUPPORTED,
                memoryPoolsSupported: MEMORY_POOLS_SUPPORTED,
                memoryPoolSupportedHandleTypes: MEMPOOL_SUPPORTED_HANDLE_TYPES,
                cooperativeLaunch: COOPERATIVE_LAUNCH,
                clusterLaunch: CLUSTER_LAUNCH,
                ipcEventSupported: IPC_EVENT_SUPPORTED,
                hostNativeAtomicSupported: HOST_NATIVE_ATOMIC_SUPPORTED,
                pageableMemoryAccess: PAGEABLE_MEMORY_ACCESS,
                maxTexture1D: MAXIMUM_TEXTURE1D_WIDTH,
                maxTexture1DMipmap: MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH,
                maxTextureCubemap: MAXIMUM_TEXTURECUBEMAP_WIDTH,
                maxSurface1D: MAXIMUM_SURFACE1D_WIDTH,
                maxSurfaceCubemap: MAXIMUM_SURFACECUBEMAP_WIDTH,
            }
            copy_extents! { sim, device, properties;
                maxTexture2D: TEXTURE2D [WIDTH HEIGHT],
                maxTexture2DMipmap: TEXTURE2D_MIPMAPPED [WIDTH HEIGHT],
                maxTexture2DLinear: TEXTURE2D_LINEAR [WIDTH HEIGHT PITCH],
                maxTexture2DGather: TEXTURE2D_GATHER [WIDTH HEIGHT],
                maxTexture3D: TEXTURE3D [WIDTH HEIGHT DEPTH],
                maxTexture3DAlt: TEXTURE3D [WIDTH_ALTERNATE HEIGHT_ALTERNATE DEPTH_ALTERNATE],
                maxTexture1DLayered: TEXTURE1D_LAYERED [WIDTH LAYERS],
                maxTexture2DLayered: TEXTURE2D_LAYERED [WIDTH HEIGHT LAYERS],
                maxTextureCubemapLayered: TEXTURECUBEMAP_LAYERED [WIDTH LAYERS],
                maxSurface2D: SURFACE2D [WIDTH HEIGHT],
                maxSurface3D: SURFACE3D [WIDTH HEIGHT DEPTH],
                maxSurface1DLayered: SURFACE1D_LAYERED [WIDTH LAYERS],
                maxSurface2DLayered: SURFACE2D_LAYERED [WIDTH HEIGHT LAYERS],
                maxSurfaceCubemapLayered: SURFACECUBEMAP_LAYERED [WIDTH LAYERS],
            }
            out.set(properties)
        }

        /// The devices are all alike, so the first matches as well as any.
        pub(crate) fn cudaChooseDevice(sim: &mut Sim, device: Out<c_int>, _: &cudaDeviceProp) -> Status {
            sim.start()?;
            device.set(0)
        }
    };
}

/// Defines the function for the `cudaPointerAttributes` in scope.
macro_rules! get_pointer_attributes {
    () => {
        pub(crate) fn cudaPointerGetAttributes(
            sim: &mut Sim,
            out: Out<cudaPointerAttributes>,
            pointer: Pointer,
        ) -> Status {
            sim.bind()?;
            let mut attributes = cudaPointerAttributes { device: -2, ..Default::default() };
            attributes.hostPointer = pointer.address() as *mut c_void;
            if let Some((_, memory)) = sim.described_allocation(pointer.address()) {
                attributes.device = memory.device as c_int;
                attributes.devicePointer = attributes.hostPointer;
                attributes.type_ = match memory.kind {
                    kind if kind.is_host() => cudaMemoryType::cudaMemoryTypeHost,
                    kind if kind.is_managed() => cudaMemoryType::cudaMemoryTypeManaged,
                    _ => {
                        attributes.hostPointer = std::ptr::null_mut();
                        cudaMemoryType::cudaMemoryTypeDevice
                    }
                };
            }
            out.set(attributes)
        }
    };
}

macro_rules! copy_attributes {
    ($sim:ident, $device:ident, $properties:ident; $($field:ident: $attribute:ident,)*) => { paste::paste! { $(
        $properties.$field =
            $sim.device_attribute(CUdevice_attribute::[<CU_DEVICE_ATTRIBUTE_ $attribute>], $device)? as _;
    )* } };
}

macro_rules! copy_extents {
    ($sim:ident, $device:ident, $properties:ident; $($field:ident: $of:ident [$($axis:ident)*],)*) => { paste::paste! { $(
        $properties.$field =
            [$($sim.device_attribute(CUdevice_attribute::[<CU_DEVICE_ATTRIBUTE_MAXIMUM_ $of _ $axis>], $device)?),*];
    )* } };
}

pub(super) mod v12 {
    use cuda_sys::runtime::v12::{cudaDeviceProp, cudaMemoryType, cudaPointerAttributes};

    use crate::driver::api::DEVICE_NAME;
    use crate::driver::objects::limits::{MAX_BLOCK, MAX_GRID};
    use crate::driver::prelude::*;
    use crate::driver::state::Sim;

    get_pointer_attributes!();
    get_properties! { cudaGetDeviceProperties_v2
        clockRate: CLOCK_RATE,
        maxTexture1DLinear: MAXIMUM_TEXTURE1D_LINEAR_WIDTH,
        deviceOverlap: GPU_OVERLAP,
        memoryClockRate: MEMORY_CLOCK_RATE,
        singleToDoublePrecisionPerfRatio: SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
    }
    pub(crate) use cudaGetDeviceProperties_v2 as cudaGetDeviceProperties_v1;
}

pub(super) mod v13 {
    use cuda_sys::runtime::v13::{cudaDeviceProp, cudaMemoryType, cudaPointerAttributes};

    use crate::driver::api::DEVICE_NAME;
    use crate::driver::objects::limits::{MAX_BLOCK, MAX_GRID};
    use crate::driver::prelude::*;
    use crate::driver::state::Sim;

    get_pointer_attributes!();
    get_properties! { cudaGetDeviceProperties deviceNumaId: NUMA_ID, }
}

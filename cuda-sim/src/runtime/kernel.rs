//! Finds the kernel that a program names, and tells its attributes and occupancy.

use cuda_sys::runtime::{cudaError, cudaFuncAttributes, cudaLaunchConfig_t};

use super::launch::driver_config;
use super::registry::{self, BinaryId, Kind};
use super::status;
use crate::driver::api as driver;
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::versions;

pub(super) const INVALID_DEVICE_FUNCTION: CUresult = status(cudaError::cudaErrorInvalidDeviceFunction);

impl Sim {
    /// The driver's handle for a stub, which is its function in the current context, or for what already is a handle.
    pub(super) fn kernel(&mut self, kernel: *const c_void) -> Status<CUfunction> {
        self.bind()?;
        ensure(!kernel.is_null(), INVALID_DEVICE_FUNCTION)?;
        let Some((binary, name)) = registry::find(Kind::Kernel, kernel) else {
            let handle = Handle::of(kernel.cast_mut());
            let unknown =
                || if versions::runtime() < 13000 { INVALID_DEVICE_FUNCTION } else { INVALID_HANDLE };
            return self.issued(handle).then(|| handle.raw()).ok_or_else(unknown);
        };
        self.registered_module(binary)?;
        let kernel = self.registered_kernel(binary, &name)?;
        Ok(self.function_in(kernel.raw(), self.current()?)?.raw())
    }

    fn registered_kernel(&mut self, binary: BinaryId, name: &CStr) -> Status<Handle> {
        let library = self.registered_library(binary)?;
        let library = &self.libraries[&library];
        let index = driver::kernel_index(&*library.program.clone()?, name);
        Ok(library.kernels[index.map_err(|_| INVALID_DEVICE_FUNCTION)?])
    }

    /// Like [`Self::kernel`], but also turns a library's kernel into its function in the current context.
    fn current_function(&mut self, kernel: *const c_void) -> Status<CUfunction> {
        let kernel = self.kernel(kernel)?;
        Ok(self.function_in(kernel, self.current()?)?.raw())
    }
}

/// Defines functions that are a driver function under another name, but for the kernel that follows the `;`.
macro_rules! forward_with_kernel {
    ($($name:ident($($before:ident: $first:ty),*; kernel $(, $after:ident: $last:ty)*) => $target:ident;)*) => {$(
        pub(crate) fn $name(sim: &mut Sim, $($before: $first,)* kernel: *const c_void, $($after: $last),*) -> Status {
            let function = sim.current_function(kernel)?;
            driver::$target(sim, $($before,)* function, $($after),*)
        }
    )*};
}

forward_with_kernel! {
    cudaFuncGetName(name: Out<*const c_char>; kernel) => cuFuncGetName;
    cudaFuncGetParamInfo(; kernel, index: usize, offset: Out<usize>, size: Option<Out<usize>>) => cuFuncGetParamInfo;
    cudaFuncSetCacheConfig(; kernel, config: CUfunc_cache) => cuFuncSetCacheConfig;
    cudaFuncSetSharedMemConfig(; kernel, config: CUsharedconfig) => cuFuncSetSharedMemConfig;
    cudaOccupancyAvailableDynamicSMemPerBlock(bytes: Out<usize>; kernel, blocks: c_int, threads: c_int)
        => cuOccupancyAvailableDynamicSMemPerBlock;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Out<c_int>; kernel, threads: c_int, shared: usize)
        => cuOccupancyMaxActiveBlocksPerMultiprocessor;
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: Out<c_int>; kernel, threads: c_int, shared: usize, flags: c_uint
    ) => cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags;
}

/// cudart 13 sets it for the device, so that it outlasts a reset. 12.0 sets it in the context.
pub(crate) fn cudaFuncSetAttribute(
    sim: &mut Sim,
    kernel: *const c_void,
    attribute: CUfunction_attribute,
    value: c_int,
) -> Status {
    let function = sim.current_function(kernel)?;
    match registry::find(Kind::Kernel, kernel).filter(|_| versions::runtime() >= 13000) {
        Some((binary, name)) => {
            let (kernel, device) =
                (sim.registered_kernel(binary, &name)?, sim.contexts[&sim.current()?].device);
            driver::cuKernelSetAttribute(sim, attribute, value, kernel.raw(), device as CUdevice)
        }
        None => driver::cuFuncSetAttribute(sim, function, attribute, value),
    }
}

pub(crate) fn cudaKernelSetAttributeForDevice(
    sim: &mut Sim,
    kernel: CUkernel,
    attribute: CUfunction_attribute,
    value: c_int,
    device: c_int,
) -> Status {
    sim.start()?;
    driver::cuKernelSetAttribute(sim, attribute, value, kernel, device)
}

pub(crate) fn cudaGetFuncBySymbol(sim: &mut Sim, function: Out<CUfunction>, stub: *const c_void) -> Status {
    function.set(sim.current_function(stub)?)
}

pub(crate) fn cudaGetKernel(sim: &mut Sim, kernel: Out<CUkernel>, stub: *const c_void) -> Status {
    sim.bind()?;
    let (binary, name) = registry::find(Kind::Kernel, stub).ok_or(INVALID_DEVICE_FUNCTION)?;
    sim.registered_module(binary)?;
    kernel.set(sim.registered_kernel(binary, &name)?.raw())
}

pub(crate) fn cudaFuncGetParamCount(sim: &mut Sim, kernel: *const c_void, count: Out<usize>) -> Status {
    let function = sim.current_function(kernel)?;
    count.set(sim.function(function)?.kernel().parameters.len())
}

pub(crate) fn cudaFuncGetAttributes(
    sim: &mut Sim,
    out: Out<cudaFuncAttributes>,
    kernel: *const c_void,
) -> Status {
    let function = sim.current_function(kernel)?;
    let (function, device) = (sim.function(function)?, sim.contexts[&sim.current()?].device);
    macro_rules! attributes {
        ($($field:ident: $attribute:ident,)*) => { paste::paste! { cudaFuncAttributes {
            $($field: function.attribute(CUfunction_attribute::[<CU_FUNC_ATTRIBUTE_ $attribute>], device)? as _,)*
            ..Default::default()
        } } };
    }
    out.set(attributes! {
        sharedSizeBytes: SHARED_SIZE_BYTES,
        constSizeBytes: CONST_SIZE_BYTES,
        localSizeBytes: LOCAL_SIZE_BYTES,
        maxThreadsPerBlock: MAX_THREADS_PER_BLOCK,
        numRegs: NUM_REGS,
        ptxVersion: PTX_VERSION,
        binaryVersion: BINARY_VERSION,
        cacheModeCA: CACHE_MODE_CA,
        maxDynamicSharedSizeBytes: MAX_DYNAMIC_SHARED_SIZE_BYTES,
        preferredShmemCarveout: PREFERRED_SHARED_MEMORY_CARVEOUT,
        clusterDimMustBeSet: CLUSTER_SIZE_MUST_BE_SET,
        requiredClusterWidth: REQUIRED_CLUSTER_WIDTH,
        requiredClusterHeight: REQUIRED_CLUSTER_HEIGHT,
        requiredClusterDepth: REQUIRED_CLUSTER_DEPTH,
        clusterSchedulingPolicyPreference: CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        nonPortableClusterSizeAllowed: NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
    })
}

pub(crate) fn cudaOccupancyMaxActiveClusters(
    sim: &mut Sim,
    clusters: Out<c_int>,
    kernel: *const c_void,
    config: &cudaLaunchConfig_t,
) -> Status {
    let function = sim.current_function(kernel)?;
    driver::cuOccupancyMaxActiveClusters(sim, clusters, function, &driver_config(config)?)
}

pub(crate) fn cudaOccupancyMaxPotentialClusterSize(
    sim: &mut Sim,
    size: Out<c_int>,
    kernel: *const c_void,
    config: &cudaLaunchConfig_t,
) -> Status {
    let function = sim.current_function(kernel)?;
    driver::cuOccupancyMaxPotentialClusterSize(sim, size, function, &driver_config(config)?)
}

//! Lets a function of the runtime take its arguments as the driver's types, where the two have one layout.

use std::mem::transmute;

use cuda_sys::runtime::*;

use crate::driver::prelude::*;

/// Converts each type on the left to the one on its right: by value, and behind a pointer in each form that
/// [`Argument`] has. Both must be plain data with the same fields, and enums must number their values alike.
macro_rules! same_layout {
    ($($runtime:ty => $driver:ty,)*) => {$(
        impl Argument<$runtime> for $driver {
            #[allow(clippy::transmutes_expressible_as_ptr_casts, reason = "only some are pointers")]
            unsafe fn convert(raw: $runtime) -> Status<Self> {
                // SAFETY: the types have one layout.
                Ok(unsafe { transmute::<$runtime, Self>(raw) })
            }
        }
        same_layout!(@pointers *mut $runtime, *mut $driver: Out<$driver>, Option<Out<$driver>>, Array<$driver>, Option<&$driver>, &mut $driver);
        same_layout!(@pointers *const $runtime, *const $driver: &$driver, Array<$driver>);
    )*};
    (@pointers $from:ty, $to:ty: $($target:ty),*) => {$(
        impl Argument<$from> for $target {
            unsafe fn convert(raw: $from) -> Status<Self> {
                // SAFETY: the caller's promise, and the types have one layout.
                unsafe { Argument::convert(raw as $to) }
            }
        }
    )*};
}

same_layout! {
    *mut c_void => CUdeviceptr,
    cudaArray_t => CUarray,
    cudaDeviceP2PAttr => CUdevice_P2PAttribute,
    cudaDriverEntryPointQueryResult => CUdriverProcAddressQueryResult,
    cudaFuncAttribute => CUfunction_attribute,
    cudaFuncCache => CUfunc_cache,
    cudaGraphEdgeData => CUgraphEdgeData,
    cudaGraphExecUpdateResultInfo => CUgraphExecUpdateResultInfo,
    cudaGraphInstantiateParams => CUDA_GRAPH_INSTANTIATE_PARAMS,
    cudaGraphMemAttributeType => CUgraphMem_attribute,
    cudaGraphNodeType => CUgraphNodeType,
    cudaHostNodeParams => CUDA_HOST_NODE_PARAMS,
    cudaIpcEventHandle_t => CUipcEventHandle,
    cudaIpcMemHandle_t => CUipcMemHandle,
    cudaJitOption => CUjit_option,
    cudaLaunchAttributeID => CUlaunchAttributeID,
    cudaLaunchAttributeValue => CUlaunchAttributeValue,
    cudaLimit => CUlimit,
    cudaMemAccessDesc => CUmemAccessDesc,
    cudaMemAccessFlags => CUmemAccess_flags,
    cudaMemAllocNodeParams => CUDA_MEM_ALLOC_NODE_PARAMS,
    cudaMemAllocationType => CUmemAllocationType,
    cudaMemLocation => CUmemLocation,
    cudaMemoryAdvise => CUmem_advise,
    cudaMemPoolAttr => CUmemPool_attribute,
    cudaMemPoolProps => CUmemPoolProps,
    cudaMemRangeAttribute => CUmem_range_attribute,
    cudaMemsetParams => CUDA_MEMSET_NODE_PARAMS,
    cudaMipmappedArray_t => CUmipmappedArray,
    cudaSharedMemConfig => CUsharedconfig,
    cudaStreamCallback_t => CUstreamCallback,
    cudaStreamCaptureMode => CUstreamCaptureMode,
    cudaStreamCaptureStatus => CUstreamCaptureStatus,
    cudaArray_const_t => CUarray,
    cudaMipmappedArray_const_t => CUmipmappedArray,
    *const cudaGraphEdgeData => *const CUgraphEdgeData,
    // The fields of some kinds of node differ, and `graph_node` converts those.
    v12::cudaGraphNodeParams => CUgraphNodeParams,
    v13::cudaGraphNodeParams => CUgraphNodeParams,
}

impl Argument<*const c_void> for CUdeviceptr {
    unsafe fn convert(raw: *const c_void) -> Status<Self> {
        Ok(raw as Self)
    }
}

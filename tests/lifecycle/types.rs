//! What the types promise, checked as this file compiles. What they forbid is in `compile_fail` doctests.

use std::panic::{RefUnwindSafe, UnwindSafe};

use cuda_wrap::cleanup::{Handler, Resource};
use cuda_wrap::*;

const fn owned<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
const fn shared<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + 'static>() {}
const fn borrowed<T: Send + Sync>() {}

const _: () = {
    shared::<(Device, Context, Stream, Module, Kernel<(*mut f32, *const f32)>, DevicePtr<f32>)>();
    shared::<(Error, Resource, ContextStack, Push)>();
    owned::<(Buffer<f32>, Managed<f32>, Pitched<f32>, Pinned<f32>, Transfer<f32>, TransferError<f32>)>();
    owned::<(Finished, Download<f32>, TransferFuture<f32>)>();
    owned::<(Event, Graph, Image, ipc::Mapping<f32>)>();
    shared::<(ipc::MemoryDescriptor, ipc::EventDescriptor, cuda_sim::Probe)>();
    #[cfg(feature = "nvrtc")]
    shared::<(nvrtc::Program, nvrtc::Compiled, nvrtc::Cache)>();
    #[cfg(feature = "cublas")]
    shared::<cublas::Cublas>();
    #[cfg(feature = "cublaslt")]
    shared::<(cublaslt::CublasLt, cublaslt::Plan<f32>, cublaslt::Matmul)>();
    owned::<(Array<f32>, Surface)>();
    shared::<(Texture, Sampling)>();
    borrowed::<(Volume<'_, f32>, VolumeMut<'_, f32>, ArgList<'_>)>();
    owned::<GrowingBuffer<f32>>();
    #[cfg(feature = "dlpack")]
    owned::<dlpack::Tensor<f32>>();
    borrowed::<Handler>();
    borrowed::<(&DeviceSlice<f32>, View<'_, f32>, ViewMut<'_, f32>, Rows<'_, f32>, RowsMut<'_, f32>)>();
    assert!(size_of::<Error>() == size_of::<usize>() && size_of::<Result<()>>() == size_of::<usize>());
};

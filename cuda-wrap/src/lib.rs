#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Start at |
//! |---|---|
//! | pick a GPU | [`Device`] |
//! | get a context, or make one current for C code | [`Context`], [`ContextGuard`] |
//! | allocate and copy | [`Stream`], [`Buffer`], [`SharedBuffer`], [`Pinned`], [`Managed`], [`Pitched`] |
//! | grow a buffer in place | [`GrowingBuffer`] |
//! | sample or write images and volumes | [`Array`], [`Texture`], [`Surface`] |
//! | load and launch kernels | [`include_kernels!`], [`include_image!`], [`Module`], [`Kernel`], [`LaunchConfig`] |
//! | time, order or replay work | [`Event`], [`Graph`] |
//! | await work | [`Finished`], [`Download`], [`Transfer`] |
//! | see cleanup errors and leaks | [`cleanup`] |
//! | wrap a C library of your own | [`extend`] |
//! | call any C function | [`checked`]; the search also finds handles by their C names |
//!
//! Handles are `'static`, `Send` and `Sync`, guards and borrowed parts aside. Any call that reaches the
//! driver can fail with an [`Error`], and none panics. Launching a kernel or a graph is `unsafe`.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("CUDA 12 and later need a 64-bit target");

#[doc(hidden)]
#[path = "generated.rs"]
pub mod __generated;
pub mod checked;
pub mod cleanup;
mod context;
#[cfg(feature = "cublas")]
pub mod cublas;
#[cfg(feature = "cublaslt")]
pub mod cublaslt;
#[cfg(feature = "cufft")]
pub mod cufft;
#[cfg(feature = "curand")]
pub mod curand;
mod device;
#[cfg(feature = "dlpack")]
pub mod dlpack;
mod error;
mod exit;
pub mod extend;
mod ffi;
mod fork;
mod gate;
mod growing;
pub mod ipc;
mod kernel;
mod memory;
mod module;
#[cfg(feature = "nccl")]
pub mod nccl;
#[cfg(feature = "nvjitlink")]
pub mod nvjitlink;
#[cfg(feature = "nvrtc")]
pub mod nvrtc;
mod os;
mod process;
#[cfg(feature = "runtime")]
pub mod runtime;
mod settings;
mod stream;
mod sync;
pub mod tensor_map;
mod texture;

pub use bytemuck;
pub use context::{Context, ContextFlags, ContextGuard, ContextKind, ContextStack, Limit, MemoryInfo, Push};
pub use cuda_sys;
pub use device::{ComputeMode, Device, Uuid, Version, driver_version};
pub use error::{Code, Error, ErrorKind, Result};
pub use growing::GrowingBuffer;
pub use kernel::{Arg, Args, Extent, Kernel, LaunchConfig, RawArg, Signature, Untyped};
pub use kernel::{ArgList, AsVoid};
pub use memory::{Advice, MemoryLocation, PoolUsage};
pub use memory::{
    Buffer, Destination, DevicePtr, DeviceSlice, Managed, Pinned, Pitched, PtrGuard, Refused, Registered,
    Rows, RowsMut, SharedBuffer, Source, Transfer, TransferError, View, ViewMut,
};
pub use memory::{Download, TransferFuture};
pub use module::{Image, Module};
pub use stream::{Event, EventFlags, Finished, Graph, Stream, Uses};
pub use tensor_map::TensorMap;
pub use texture::{AddressMode, Array, FilterMode, Sampling, Surface, Texel, Texture, Volume, VolumeMut};

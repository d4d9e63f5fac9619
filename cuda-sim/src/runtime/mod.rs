//! A part of the runtime API, as cudart 12 or 13, over the model of the driver.
//!
//! The two libraries number their common errors alike, so the model's statuses serve for both.

#![allow(non_snake_case, reason = "the functions have their C names")]

mod device;
mod entry_points;
mod memory;
mod properties;
mod stream;

pub(crate) use entry_points::TABLES;

use crate::driver::prelude::*;
use cuda_sys::runtime::cudaError;

/// A status that only the runtime has.
const fn status(error: cudaError) -> CUresult {
    CUresult(error.0)
}

/// Defines functions that are a driver function under another name. `$prepare` is how much of the runtime's lazy
/// initialisation they need, and the arguments after a `;` are the driver function's last.
macro_rules! forward {
    ($prepare:ident: $($name:ident($($arg:ident: $ty:ty),* $(; $($fixed:expr),*)?) => $target:ident;)*) => {$(
        pub(crate) fn $name(sim: &mut Sim, $($arg: $ty),*) -> Status {
            sim.$prepare()?;
            crate::driver::api::$target(sim, $($arg,)* $($($fixed),*)?)
        }
    )*};
}
use forward;

/// The modelled functions that cudart 12 and 13 share.
mod api {
    pub(crate) use super::{device::*, memory::*, stream::*};
    use crate::entry::also_with_suffix;

    also_with_suffix! { _ptds: cudaMemcpy cudaMemcpy2D cudaMemset cudaMemset2D }
    also_with_suffix! { _ptsz:
        cudaMemcpyAsync cudaMemcpy2DAsync cudaMemsetAsync cudaMemset2DAsync cudaMallocAsync cudaFreeAsync
        cudaEventRecord cudaLaunchHostFunc cudaLaunchKernel cudaStreamGetDevice cudaStreamGetFlags
        cudaStreamGetId cudaStreamGetPriority cudaStreamQuery cudaStreamSynchronize cudaStreamWaitEvent
        cudaLaunchKernelExC
    }
}

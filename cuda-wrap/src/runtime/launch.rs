//! Launches through `cudaLaunchKernel`.

use std::ffi::c_void;

use cuda_sys::runtime::{cudaError_t, cudaLaunchConfig_t, dim3};

use super::without_last_error;
use crate::checked;
use crate::error::Result;
use crate::kernel::{Args, DriverShape, Function, Kernel, LaunchConfig, Signature};
use crate::stream::{Stream, Work};

/// [`Kernel::launch`] through the runtime, with the same checks and ordering.
///
/// NVIDIA does not promise that every cudart takes a kernel that the driver has loaded. Where one refuses
/// it, the driver launches it.
///
/// # Safety
///
/// As for [`Kernel::launch`].
#[doc(alias = "cudaLaunchKernel")]
pub unsafe fn launch<S>(
    kernel: &Kernel<S>,
    stream: &Stream,
    config: LaunchConfig,
    args: impl Args<S>,
) -> Result<()> {
    // SAFETY: the caller's promise, and the kernel is checked to be of the stream's live context.
    let launch = |shape| unsafe {
        enqueue(kernel.as_raw().cast(), Some(kernel.function()), stream, &config, shape, &args)
    };
    let refusals = [cudaError_t::cudaErrorInvalidDeviceFunction, cudaError_t::cudaErrorInvalidResourceHandle];
    let declare = kernel.declaring(|uses| args.declare(uses));
    let submit = |shape| stream.submit(Work::Capturable, declare, || launch(shape));
    match kernel.checked_launch(stream, &config, submit) {
        Err(error) if refusals.into_iter().any(|status| error.is(status)) => {
            // SAFETY: the caller's promise.
            unsafe { kernel.launch(stream, config, args) }
        }
        outcome => outcome,
    }
}

/// Launches a `__global__` function of C++ code by its address on the host, as `<<<>>>` does. Name its
/// signature, as in `launch_symbol::<(*mut f32, u32)>`; nothing can check it.
///
/// nvcc 13 does not export kernels from a shared library, so have the C++ code hand over the address.
///
/// # Safety
///
/// As for [`Kernel::launch`]. `symbol` is a kernel of code that links the cudart in use as a shared library
/// (`nvcc -cudart shared`), and that code stays loaded while the launch or a graph of it can run.
#[doc(alias = "cudaLaunchKernel")]
pub unsafe fn launch_symbol<S: Signature>(
    symbol: *const c_void,
    stream: &Stream,
    config: LaunchConfig,
    args: impl Args<S>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let launch = |shape| unsafe { enqueue(symbol, None, stream, &config, shape, &args) };
    let shape = config.for_driver()?;
    stream.submit(Work::Capturable, |uses| args.declare(uses), || launch(shape))
}

/// # Safety
///
/// `function` is a kernel that may run with `args`, `loaded` is the same one if we have loaded it, and the stream's
/// context is current.
unsafe fn enqueue<S>(
    function: *const c_void,
    loaded: Option<&Function>,
    stream: &Stream,
    config: &LaunchConfig,
    plain: Option<DriverShape>,
    args: &impl Args<S>,
) -> Result<()> {
    let Some((grid, block, shared)) = plain else {
        // SAFETY: the caller's promise, and the pointers are to values of the types in `S`.
        return args
            .with_params(|params| unsafe { enqueue_extended(function, loaded, stream, config, params) });
    };
    let [grid, block] = [grid, block].map(|[x, y, z]| dim3 { x, y, z });
    args.with_params(|params| {
        // SAFETY: the caller's promise, and the pointers are to values of the types in `S`.
        without_last_error(|| unsafe {
            checked::cudaLaunchKernel(
                function,
                grid,
                block,
                params.as_mut_ptr(),
                shared as usize,
                stream.as_raw(),
            )
        })
    })
}

/// # Safety
///
/// As for [`enqueue`]; `params` point to the kernel's parameters.
#[cold]
unsafe fn enqueue_extended(
    function: *const c_void,
    loaded: Option<&Function>,
    stream: &Stream,
    config: &LaunchConfig,
    params: &mut [*mut c_void],
) -> Result<()> {
    let Some(mut extended) = config.prepare(stream, loaded)? else { return Ok(()) };
    let ((grid, block, shared), driver) = (extended.shape, extended.for_driver(stream.as_raw()));
    let [grid, block] = [grid, block].map(|[x, y, z]| dim3 { x, y, z });
    let config = cudaLaunchConfig_t {
        gridDim: grid,
        blockDim: block,
        dynamicSmemBytes: shared as usize,
        stream: driver.hStream,
        attrs: driver.attrs.cast(),
        numAttrs: driver.numAttrs,
    };
    // SAFETY: the caller's promise. The runtime's attributes have the numbers and the layout of the driver's.
    without_last_error(|| unsafe {
        checked::cudaLaunchKernelExC(&raw const config, function, params.as_mut_ptr())
    })
}

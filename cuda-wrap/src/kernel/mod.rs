//! Kernels: finding one, checking its signature, and launching it.

mod arg_list;
mod args;
mod attributes;
mod config;
mod field;
mod inline_vec;
mod limits;
mod options;
mod raw_arg;
mod residency;

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, ptr};

pub use arg_list::ArgList;
pub(crate) use arg_list::Object;
pub(crate) use args::pointer_args;
pub use args::{Arg, Args, AsVoid, Signature, Untyped};
pub(crate) use config::DriverShape;
pub use config::{Extent, LaunchConfig};
use cuda_sys::driver::CUfunction;
use options::KnownOptions;
pub use raw_arg::RawArg;

use crate::checked;
use crate::cleanup::{Entry, Resource, ResourceKind};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::module::{Module, Symbol};
use crate::stream::{Stream, Uses, Work};

/// A `__global__` function whose C parameters are the tuple `S`. Clones are cheap.
///
/// ```
/// use cuda_wrap::{Device, LaunchConfig};
/// # cuda_sim::select_driver()?;
/// # let ptx = ".version 8.0\n.target sm_50\n.address_size 64\n.entry store(.param .u64 p, .param .u32 v)
/// # { .reg .b64 a; .reg .b32 b; ld.param.u64 a, [p]; ld.param.u32 b, [v]; st.u32 [a], b; ret; }";
///
/// let context = Device::get(0)?.primary_context()?;
/// let stream = context.stream()?;
/// // extern "C" __global__ void store(unsigned* to, unsigned value) { *to = value; }
/// let store = context.load_ptx(ptx)?.kernel::<(*mut u32, u32)>("store")?;
///
/// let mut word = stream.zeros::<u32>(1)?;
/// // SAFETY: `store` writes one word.
/// unsafe { store.launch(&stream, LaunchConfig::new(1, 1), (&mut word, 7))? };
/// assert_eq!(stream.download(&word)?, [7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The arguments are checked as the program compiles. A buffer that is borrowed to read is no `*mut`:
///
/// ```compile_fail,E0277
/// # use cuda_wrap::*;
/// # unsafe fn f(store: Kernel<(*mut u32, u32)>, stream: Stream, word: Buffer<u32>) {
/// store.launch(&stream, LaunchConfig::new(1, 1), (&word, 7));
/// # }
/// ```
///
/// Nor is a `u64` a `u32`:
///
/// ```compile_fail,E0277
/// # use cuda_wrap::*;
/// # unsafe fn f(store: Kernel<(*mut u32, u32)>, stream: Stream, mut word: Buffer<u32>) {
/// store.launch(&stream, LaunchConfig::new(1, 1), (&mut word, 7_u64));
/// # }
/// ```
#[doc(alias = "CUfunction")]
pub struct Kernel<S>(Arc<Function>, PhantomData<fn(S)>);

pub(crate) struct Function {
    _entry: Entry,
    about: Resource,
    symbol: Arc<Symbol>,
    module: Module,
    known: KnownOptions,
}

impl Module {
    /// Finds a kernel, and checks the number and the sizes of its parameters against `S`.
    ///
    /// A driver before 12.4 cannot tell them, so there they are read from the image's PTX, and the check is
    /// skipped if it has none uncompressed. It cannot tell `f32` from `u32`.
    ///
    /// The module remembers each name that it has found, so a second lookup makes no driver call. Such a lookup
    /// cannot notice that other code has reset the context, and succeeds until some call has reported
    /// [`ErrorKind::ContextLost`]. Every use of the kernel gives that error, as for one that was found earlier.
    #[doc(alias = "cuModuleGetFunction", alias = "cuFuncGetParamInfo")]
    #[track_caller]
    pub fn kernel<S: Signature>(&self, name: &str) -> Result<Kernel<S>> {
        let (about, symbol) = (Resource::here(ResourceKind::Kernel), self.symbol(name)?);
        Ok(Kernel(Function::new(self, symbol, about, S::SIZES, std::any::type_name::<S>())?, PhantomData))
    }
}

impl Function {
    /// Checks the parameters' `sizes`, which are those of the type named `signature`.
    fn new(
        module: &Module,
        symbol: Arc<Symbol>,
        about: Resource,
        sizes: Option<&[usize]>,
        signature: &str,
    ) -> Result<Arc<Self>> {
        let function = Self {
            _entry: Entry::new(about, module.key()),
            about,
            symbol,
            module: module.clone(),
            known: KnownOptions::default(),
        };
        if let Some(sizes) = sizes {
            function.check_sizes(sizes, &format_args!("the signature `{signature}`"))?;
        }
        Ok(Arc::new(function))
    }

    fn check_sizes(&self, given: &[usize], what: &dyn fmt::Display) -> Result<()> {
        let Some(real) = self.symbol.sizes.as_deref().filter(|&real| real != given) else { return Ok(()) };
        let problem = match real.iter().zip(given).position(|(real, given)| real != given) {
            Some(index) if real.len() == given.len() => {
                format!("parameter {} has {} bytes, not {}", index + 1, real[index], given[index])
            }
            _ => format!("it takes {} parameters, not {}", real.len(), given.len()),
        };
        let message = format!(
            "{what} does not fit the kernel {:?}: {problem} (its sizes are {real:?})",
            self.symbol.name
        );
        Err(Error::new(ErrorKind::SignatureMismatch, message))
    }
}

impl<S> Kernel<S> {
    /// Enqueues the kernel on `stream`, ordered against other streams' use of the buffers among `args`.
    /// It returns at once; a fault in the kernel shows in a later call.
    ///
    /// # Safety
    ///
    /// `S` has the kernel's parameter types. With this shape and these arguments, the kernel stays within
    /// its buffers, writes none that it gets as `*const`, and uses any [`DevicePtr`](crate::DevicePtr) only
    /// while that memory is there. Each pointer is aligned as its C type is: `[f32; 4]` promises 4 bytes, and a
    /// `float4` needs 16.
    ///
    /// It stores only through a [`TensorMap`](crate::TensorMap) that it gets as `&mut`. A map does not borrow its
    /// buffer, so keep the rule of a borrow yourself: no other thread writes that buffer during this call, or uses it
    /// at all if the kernel stores, and the host holds no reference into it that the kernel conflicts with. It stores
    /// to no memory that is only yours to read, such as a read-only tensor.
    ///
    /// A [programmatic dependent](LaunchConfig::programmatic_dependent) kernel calls `cudaGridDependencySynchronize()`
    /// before it ends, also if it has nothing to do. Until a thread has made that call, or synchronised with one that
    /// has, it writes no global memory, not even a new buffer. Nor does it read any that earlier work may still be
    /// writing, on this stream or on one that the launch is ordered after. The kernel never reads such memory through a
    /// `const __restrict__` pointer or `__ldg`, since those loads can move before the call.
    #[doc(alias = "cuLaunchKernel", alias = "cuLaunchKernelEx")]
    #[inline]
    pub unsafe fn launch(&self, stream: &Stream, config: LaunchConfig, args: impl Args<S>) -> Result<()> {
        // SAFETY: the caller's promise, and the pointers are to values of the types in `S`.
        args.with_params(|params| unsafe { self.enqueue(stream, &config, params, |uses| args.declare(uses)) })
    }

    /// Like [`launch`](Self::launch), with a list that is built at run time. Its number and sizes are
    /// checked at each call, as far as [`Module::kernel`] can. Get the kernel as [`Untyped`] if no signature is known.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch), and the arguments have the kernel's parameter types.
    #[doc(alias = "cuLaunchKernel")]
    pub unsafe fn launch_raw(
        &self,
        stream: &Stream,
        config: LaunchConfig,
        args: &[RawArg<'_>],
    ) -> Result<()> {
        let mut list = ArgList::new();
        args.iter().for_each(|arg| arg.add_to(&mut list));
        // SAFETY: the caller's promise.
        unsafe { self.launch_list(stream, config, &list) }
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch); `params` point to the kernel's parameters.
    #[inline]
    unsafe fn enqueue(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        params: &mut [*mut c_void],
        declare: impl Fn(&mut Uses<'_, '_>),
    ) -> Result<()> {
        let (function, params, extra) = (self.as_raw(), params.as_mut_ptr(), ptr::null_mut());
        self.checked_launch(stream, config, |shape| {
            stream.submit(Work::Capturable, self.declaring(&declare), move || {
                let Some(([gx, gy, gz], [bx, by, bz], shared)) = shape else {
                    // SAFETY: the caller's promise, and the function and the stream are of the live context.
                    return unsafe { self.0.enqueue_extended(stream, config, params) };
                };
                let stream = stream.as_raw();
                // SAFETY: the caller's promise, and the function and the stream are of the live context.
                unsafe {
                    checked::cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, params, extra)
                }
            })
        })
    }

    /// Adds the kernel itself to what a launch uses.
    #[inline]
    pub(crate) fn declaring(&self, arguments: impl Fn(&mut Uses<'_, '_>)) -> impl Fn(&mut Uses<'_, '_>) {
        move |uses| {
            uses.keep_in_graph(&self.0);
            arguments(uses);
        }
    }

    /// Checks the stream and the shape, and explains the error of `submit`. It gets no shape unless the
    /// launch is plain.
    #[inline]
    pub(crate) fn checked_launch(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        submit: impl FnOnce(Option<DriverShape>) -> Result<()>,
    ) -> Result<()> {
        stream.context().check_owns("stream", &self.0.about, self.context().identity())?;
        self.0.check_present()?;
        let launched = config.for_driver().and_then(submit);
        launched.map_err(|error| limits::explain(error, config, &self.untyped()))
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn function(&self) -> &Function {
        &self.0
    }

    /// Runs a driver call that takes the kernel's handle, with its context current.
    fn call<T>(&self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        self.0.check_present()?;
        self.context().call(call)
    }

    /// For code that need not be compiled for each signature.
    fn untyped(&self) -> Kernel<Untyped> {
        Kernel(self.0.clone(), PhantomData)
    }

    /// The name that it was found by.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.symbol.name
    }

    /// The context that the kernel is loaded into.
    #[inline]
    #[must_use]
    pub fn context(&self) -> &Context {
        self.0.module.context()
    }

    /// The module that holds the kernel, and the [globals](Module::global) of its source.
    #[must_use]
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// The C handle, which stays the module's. It is null for a field of [`include_kernels!`](crate::include_kernels)
    /// whose kernel exists only on other GPUs.
    #[must_use]
    pub fn as_raw(&self) -> CUfunction {
        self.0.symbol.raw.0
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<S> fmt::Debug for Kernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.name()).field("context", self.context()).finish()
    }
}

#[cfg(test)]
mod tests {
    use crate::process::LOCKS;
    use crate::{Device, LaunchConfig};

    #[test]
    fn a_repeated_launch_takes_no_lock() {
        cuda_sim::select_driver().unwrap();
        let context = Device::get(0).unwrap().primary_context().unwrap();
        let ptx =
            ".version 8.0\n.target sm_50\n.address_size 64\n.entry k(.param .u64 a, .param .u64 b) { ret; }";
        let kernel = context.load_ptx(ptx).unwrap().kernel::<(*const u8, *mut u8)>("k").unwrap();
        let weights = context.stream().unwrap().zeros(1).unwrap();
        let streams = (0..256).map(|_| context.stream().unwrap()).chain([context.legacy_stream()]);
        let mut lanes = Vec::from_iter(streams.map(|stream| (stream.zeros(1).unwrap(), stream)));
        let [first, _, third] = [(); 3].map(|()| {
            let before = LOCKS.get();
            for (output, stream) in &mut lanes {
                // SAFETY: the kernel does nothing.
                unsafe { kernel.launch(stream, LaunchConfig::new(1, 1), (&weights, output)) }.unwrap();
            }
            LOCKS.get() - before
        });
        assert!(first > 0);
        assert_eq!(third, 0);
    }
}

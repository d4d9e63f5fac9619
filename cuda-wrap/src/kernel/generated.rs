//! What the code that `cuda-wrap-build` generates from a kernel's source relies on.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use super::{Function, Kernel, Signature};
use crate::cleanup::{Resource, ResourceKind};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::Raw;
use crate::module::{Module, Symbol};

/// Declares the struct `Kernels` for a source that this crate's `build.rs` gave to `cuda_build::Build::kernels`. The
/// name is the source file's, without `.cu`.
///
/// The struct has a public [`Kernel`] for each kernel, with the signature that nvcc found, and is `Clone`.
/// `Kernels::load(&context)` loads the image. Give each source a module of its own:
///
/// ```text
/// // build.rs
/// cuda_build::Build::new().kernels("kernels/blur.cu")?;
///
/// // src/lib.rs
/// mod blur {
///     cuda_wrap::include_kernels!("blur");
/// }
///
/// let kernels = blur::Kernels::load(&context)?;
/// unsafe { kernels.blur.launch(&stream, config, (&input, &mut output, 2.0, n))? };
/// ```
///
/// A kernel that the source defines only for other GPUs has a field too. Using it fails with
/// [`ErrorKind::NotFound`].
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        // The generated code cannot know what the crate calls this dependency.
        use $crate as __cuda_wrap;
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "`include_kernels!` needs a build.rs that calls cuda-wrap-build"),
            "/",
            $name,
            ".kernels.rs"
        ));
    };
}

/// Makes `$name!(Type, "advice")` that type of an optional dependency, and an error without its feature. Another type
/// in its place would break a crate as soon as some other crate turned the feature on.
macro_rules! optional_types {
    ($feature:literal, $name:ident, $dependency:ident, $dollar:tt) => {
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
                    ($dollar ty:ident, $dollar advice:literal) => { $crate::$dependency::$dollar ty };
                }

        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
                    ($dollar ty:ident, $dollar advice:literal) => { ::core::compile_error!($dollar advice) };
                }
    };
}

optional_types!("half", __half_type, __half, $);
optional_types!("float8", __float8_type, __float8, $);

impl Module {
    /// What `Kernels::load` calls for each field: finds the kernel under the first of `symbols` that the module has.
    ///
    /// An image and its fallback may come from two versions of nvcc, which name some kernels differently.
    #[doc(hidden)]
    #[track_caller]
    pub fn generated_kernel<S: Signature>(&self, symbols: &[&str]) -> Result<Kernel<S>> {
        Ok(Kernel(self.first_function(symbols, S::SIZES, std::any::type_name::<S>())?, PhantomData))
    }

    #[track_caller]
    fn first_function(
        &self,
        symbols: &[&str],
        sizes: Option<&[usize]>,
        signature: &str,
    ) -> Result<Arc<Function>> {
        let about = Resource::here(ResourceKind::Kernel);
        for name in symbols {
            match self.symbol(name) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                found => return Function::new(self, found?, about, sizes, signature),
            }
        }
        let name = symbols.first().copied().unwrap_or_default().to_owned();
        let absent = Symbol { raw: Raw(ptr::null_mut()), name, sizes: None };
        Function::new(self, Arc::new(absent), about, sizes, signature)
    }
}

impl Function {
    /// Fails for a field of `Kernels` that the module lacks, whose null handle must not reach the driver.
    #[inline]
    pub(super) fn check_present(&self) -> Result<()> {
        if self.symbol.raw.0.is_null() { Err(self.absence()) } else { Ok(()) }
    }

    #[cold]
    fn absence(&self) -> Error {
        let message = format!(
            "the code that was loaded for this GPU has no kernel {:?}: its source defines it only for other \
             values of __CUDA_ARCH__, and checked-in PTX is compiled for the lowest architecture",
            self.symbol.name
        );
        Error::new(ErrorKind::NotFound, message)
    }
}

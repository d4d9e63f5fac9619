//! All that the code from `cuda-wrap-build` names, and the macro that includes that code.
//!
//! A type of an optional dependency comes from a macro, which is an error without the feature. Another type in its
//! place would break a crate as soon as some other crate turned the feature on.

#[cfg(feature = "float8")]
pub use float8;
#[cfg(feature = "half")]
pub use half;

pub use crate::{__float8_type, __half_type, include_image};
pub use crate::{Context, DevicePtr, Kernel, Result, Untyped, cuda_sys};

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
/// [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        // The generated code cannot know what the crate calls this dependency.
        use $crate::__generated as __cuda_wrap;
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "`include_kernels!` needs a build.rs that calls cuda-wrap-build"),
            "/",
            $name,
            ".kernels.rs"
        ));
    };
}

#[cfg(feature = "half")]
#[doc(hidden)]
#[macro_export]
macro_rules! __half_type {
    ($name:ident, $advice:literal) => {
        $crate::__generated::half::$name
    };
}

#[cfg(not(feature = "half"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __half_type {
    ($name:ident, $advice:literal) => {
        ::core::compile_error!($advice)
    };
}

#[cfg(feature = "float8")]
#[doc(hidden)]
#[macro_export]
macro_rules! __float8_type {
    ($name:ident, $advice:literal) => {
        $crate::__generated::float8::$name
    };
}

#[cfg(not(feature = "float8"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __float8_type {
    ($name:ident, $advice:literal) => {
        ::core::compile_error!($advice)
    };
}

//! The parts of the sweep that use the libraries' handles.

use crate::workflow::Part;

pub const LIBRARY_PARTS: &[(&str, Part)] = &[
    ("growing", crate::growing::grow_and_shrink),
    #[cfg(feature = "cublas")]
    ("cublas", super::blas::cublas),
    #[cfg(feature = "cublaslt")]
    ("cublaslt", super::blas::cublaslt),
    #[cfg(feature = "dlpack")]
    ("dlpack", crate::dlpack::exchange),
    #[cfg(feature = "cufft")]
    ("cufft", super::math::cufft),
    #[cfg(feature = "curand")]
    ("curand", super::math::curand),
];

//! The libraries' status codes, and what each means for the caller.
//!
//! [`Code`] has a variant for each descriptor in `cuda-sys/src/libraries.rs` that has a `code` part. Its fields
//! are all optional, and come in this order:
//!
//! | Field | Meaning |
//! |---|---|
//! | `name` | The library's function that names a status, in [`returned_by`] or [`written_by`] |
//! | `description` | Its function that describes a status, likewise |
//! | `numbered_like_driver` | Whether a number means what it does in the driver, whose kind and advice then apply |
//! | `kinds` | The [`ErrorKind`] of particular statuses. The others have the driver's, or `Other` |

use std::ffi::{CStr, c_char};
use std::{fmt, ptr};

use cuda_sys::Unavailable;
use cuda_sys::driver::CUresult;

use super::ErrorKind;
use crate::fork::forked;

pub(crate) const FORK_ADVICE: &str = "this process was forked after CUDA was initialised, and a forked child \
    cannot use CUDA; spawn a new process instead (std::process::Command, or the \"spawn\" start method in \
    Python), or fork before the first CUDA call";

macro_rules! define_code {
    ($(
        $(#[doc = $doc:literal])*
        #[cfg $cfg:tt]
        mod $module:ident -> $status:ident {
            $(per_major $submodules:tt)?
            loader $loader:tt
            generator $generator:tt
            $(code $variant:ident {
                $(name: $get_name:ident($name:ident),)?
                $(description: $get_description:ident($description:ident),)?
                $(numbered_like_driver: $like_driver:literal,)?
                $(kinds: [$($constant:ident => $kind:ident,)*],)?
            })?
        }
    )*) => {
        paste::paste! {
            /// A status and the library that returned it; the libraries' numbers overlap.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[non_exhaustive]
            pub enum Code {
                $($(
                    #[doc = concat!("From a function of [`cuda_sys::", stringify!($module), "`].")]
                    #[doc(alias = "" $status)]
                    #[cfg $cfg]
                    $variant(cuda_sys::$module::$status),
                )?)*
            }
        }

        $($(
            #[cfg $cfg]
            impl From<cuda_sys::$module::$status> for Code {
                #[inline]
                fn from(status: cuda_sys::$module::$status) -> Self {
                    Self::$variant(status)
                }
            }
        )?)*

        impl Code {
            /// The number, which is 0 for success in every library.
            #[inline]
            #[must_use]
            pub fn value(self) -> u32 {
                match self {
                    $($(#[cfg $cfg] Self::$variant(status) => status.0,)?)*
                }
            }

            /// The C name, if the bindings have the status.
            fn name_in_bindings(self) -> Option<&'static str> {
                match self {
                    $($(#[cfg $cfg] Self::$variant(status) => status.name(),)?)*
                }
            }

            fn name_from_library(self) -> Option<&'static str> {
                match self {
                    $($($(
                        // SAFETY: the descriptor names a function that gives a constant string for any status.
                        #[cfg $cfg]
                        Self::$variant(status) => unsafe { $get_name(cuda_sys::$module::$name, status) },
                    )?)?)*
                    #[allow(unreachable_patterns, reason = "some libraries have no such function")]
                    _ => None,
                }
            }

            fn description_from_library(self) -> Option<&'static str> {
                match self {
                    $($($(
                        // SAFETY: the descriptor names a function that gives a constant string for any status.
                        #[cfg $cfg]
                        Self::$variant(status) => unsafe { $get_description(cuda_sys::$module::$description, status) },
                    )?)?)*
                    #[allow(unreachable_patterns, reason = "some libraries have no such function")]
                    _ => None,
                }
            }

            /// The driver's status of the same meaning.
            fn as_driver(self) -> Option<CUresult> {
                match self {
                    $($($(#[cfg $cfg] Self::$variant(status) if $like_driver => Some(CUresult(status.0)),)?)?)*
                    _ => None,
                }
            }

            pub(super) fn kind(self) -> ErrorKind {
                match self {
                    $($($($(#[cfg $cfg] Self::$variant(cuda_sys::$module::$status::$constant) => ErrorKind::$kind,)*)?)?)*
                    _ => self.as_driver().map_or(ErrorKind::Other, driver_kind),
                }
            }
        }
    };
}

cuda_sys::libraries!(define_code);

impl Code {
    /// The C name, such as `CUDA_ERROR_OUT_OF_MEMORY`. For a status that is newer than the bindings, the
    /// library is asked; `None` if it has no name for it either.
    #[doc(alias = "cuGetErrorName")]
    #[must_use]
    pub fn name(self) -> Option<&'static str> {
        // For a number that they do not know, some libraries give a sentence.
        let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.name_in_bindings().or_else(|| self.name_from_library().filter(is_name))
    }

    /// The library's own description, if it can still give one.
    pub(super) fn text(self) -> Option<&'static str> {
        self.description_from_library().filter(|&text| Some(text) != self.name())
    }

    pub(super) fn advice(self) -> Option<&'static str> {
        driver_advice(self.as_driver()?)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name().unwrap_or("an unknown status"), self.value())
    }
}

/// The text that `function` writes for a status. A forked child, which must not call CUDA, gets `None`.
///
/// # Safety
///
/// `function` takes any status, and writes null or a constant string if it writes at all.
unsafe fn written_by<S>(
    function: unsafe fn(S, *mut *const c_char) -> Result<S, Unavailable>,
    status: S,
) -> Option<&'static str> {
    let mut text = ptr::null();
    if !forked() {
        // SAFETY: the caller vouches for `function`, and `text` outlives the call.
        unsafe { function(status, &raw mut text) }.ok()?;
    }
    // SAFETY: the caller vouches for the string.
    unsafe { constant(text) }
}

/// The text that `function` returns for a status. A forked child gets `None`.
///
/// # Safety
///
/// `function` takes any status, and returns null or a constant string.
#[allow(dead_code, reason = "only libraries behind a feature return their texts")]
unsafe fn returned_by<S>(
    function: unsafe fn(S) -> Result<*const c_char, Unavailable>,
    status: S,
) -> Option<&'static str> {
    // SAFETY: the caller vouches for `function` and its string.
    if forked() { None } else { unsafe { constant(function(status).ok()?) } }
}

/// # Safety
///
/// `text` is null or a constant string of a library. No library is ever unloaded.
unsafe fn constant(text: *const c_char) -> Option<&'static str> {
    // SAFETY: passed on to the caller.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?.to_str().ok()
}

/// A pattern for any of these statuses, without their `CUDA_ERROR_` prefix.
macro_rules! status {
    ($($name:ident)|+) => { paste::paste! { $(CUresult::[<CUDA_ERROR_ $name>])|+ } };
}

#[rustfmt::skip]
fn driver_kind(status: CUresult) -> ErrorKind {
    match status {
        status!(NOT_INITIALIZED) if forked() => ErrorKind::Forked,
        status!(DEINITIALIZED) => ErrorKind::ShutDown,
        status!(STUB_LIBRARY) => ErrorKind::LibraryNotFound,
        status!(NO_DEVICE | INVALID_DEVICE) => ErrorKind::NoDevice,
        status!(INVALID_VALUE | LAUNCH_OUT_OF_RESOURCES | INVALID_CLUSTER_SIZE | COOPERATIVE_LAUNCH_TOO_LARGE)
            => ErrorKind::InvalidInput,
        status!(OUT_OF_MEMORY) => ErrorKind::OutOfMemory,
        status!(NOT_FOUND) => ErrorKind::NotFound,
        status!(CONTEXT_IS_DESTROYED) => ErrorKind::ContextLost,
        status!(NOT_SUPPORTED | CALL_REQUIRES_NEWER_DRIVER | UNSUPPORTED_LIMIT | PEER_ACCESS_UNSUPPORTED)
            => ErrorKind::Unsupported,
        status!(INVALID_IMAGE | INVALID_PTX | INVALID_SOURCE | NO_BINARY_FOR_GPU | UNSUPPORTED_PTX_VERSION)
            => ErrorKind::InvalidImage,
        status!(STREAM_CAPTURE_UNSUPPORTED | STREAM_CAPTURE_INVALIDATED | STREAM_CAPTURE_MERGE
            | STREAM_CAPTURE_UNMATCHED | STREAM_CAPTURE_UNJOINED | STREAM_CAPTURE_ISOLATION
            | STREAM_CAPTURE_IMPLICIT | STREAM_CAPTURE_WRONG_THREAD | CAPTURED_EVENT) => ErrorKind::Capture,
        status!(ILLEGAL_ADDRESS | LAUNCH_TIMEOUT | ASSERT | HARDWARE_STACK_ERROR | ILLEGAL_INSTRUCTION
            | MISALIGNED_ADDRESS | INVALID_ADDRESS_SPACE | INVALID_PC | LAUNCH_FAILED | TENSOR_MEMORY_LEAK
            | ECC_UNCORRECTABLE | NVLINK_UNCORRECTABLE | CONTAINED | EXTERNAL_DEVICE | MPS_CLIENT_TERMINATED)
            => ErrorKind::DeviceFault,
        _ => ErrorKind::Other,
    }
}

fn driver_advice(status: CUresult) -> Option<&'static str> {
    Some(match status {
        status!(NOT_INITIALIZED) if forked() => FORK_ADVICE,
        status!(NOT_INITIALIZED) => {
            "call cuInit first; if this process was forked after CUDA was initialised, spawn it instead"
        }
        status!(STUB_LIBRARY) => {
            "the loaded libcuda is the toolkit's stub, which is only for linking; install NVIDIA's driver and \
             take the `stubs` folder off the library path"
        }
        status!(NO_DEVICE) => {
            "no GPU is visible: check nvidia-smi, CUDA_VISIBLE_DEVICES and, in a container, that it was \
             given a GPU"
        }
        status!(INVALID_CONTEXT) => "this thread may have no current context; push one",
        status!(CONTEXT_IS_DESTROYED) => "other code has reset or destroyed the context; get a new one",
        status!(SYSTEM_DRIVER_MISMATCH) => {
            "libcuda and the kernel module differ; reboot after a driver update"
        }
        status!(LAUNCH_OUT_OF_RESOURCES) => "use fewer threads a block; see Kernel::max_threads_per_block",
        status!(STREAM_CAPTURE_ISOLATION) => "a capture can wait only for events that were recorded in it",
        _ if driver_kind(status) == ErrorKind::DeviceFault => {
            "this fault is sticky: it comes from earlier work on the GPU, every later call fails too, and the \
             process must restart (CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer finds the kernel)"
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(feature = "runtime")]
    #[test]
    fn the_runtime_shares_the_driver_s_kinds_and_advice_unless_it_has_its_own() {
        use cuda_sys::runtime::cudaError_t;

        let fault = Code::from(cudaError_t::cudaErrorIllegalAddress);
        assert_eq!(fault.kind(), ErrorKind::DeviceFault);
        assert!(fault.advice().is_some_and(|advice| advice.contains("sticky")));
        let old_driver = Code::from(cudaError_t::cudaErrorInsufficientDriver);
        assert_eq!((old_driver.kind(), old_driver.advice()), (ErrorKind::Unsupported, None));
    }

    #[cfg(feature = "cublas")]
    #[test]
    fn another_library_s_number_does_not_mean_what_the_driver_s_does() {
        use cuda_sys::cublas::cublasStatus_t;

        let code = Code::from(cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED);
        assert_eq!(code.value(), CUresult::CUDA_ERROR_NOT_INITIALIZED.0);
        assert_eq!((code.kind(), code.advice()), (ErrorKind::OutOfMemory, None));
        assert_eq!(Code::from(cublasStatus_t::CUBLAS_STATUS_NOT_INITIALIZED).kind(), ErrorKind::Other);
    }

    #[cfg(feature = "cufft")]
    #[test]
    fn a_status_that_only_an_older_release_has_keeps_its_name() {
        let code = Code::from(cuda_sys::cufft::cufftResult(0xC));
        assert_eq!(code.to_string(), "CUFFT_PARSE_ERROR (12)");
    }

    #[test]
    fn the_driver_s_statuses_have_names_and_kinds_without_a_driver() {
        let code = Code::from(CUresult::CUDA_ERROR_OUT_OF_MEMORY);
        assert_eq!(code.to_string(), "CUDA_ERROR_OUT_OF_MEMORY (2)");
        assert_eq!(code.kind(), ErrorKind::OutOfMemory);
    }
}

//! The runtime's entry points, and the last error that they leave.

use std::cell::Cell;
use std::ffi::*;
use std::sync::LazyLock;

use cuda_sys::driver::CUresult;
use cuda_sys::runtime::*;

use crate::driver::api::{Messages, familiar_description};
use crate::entry::{self, Body, Code};
use crate::status::NOT_READY;
use crate::symbols::{Function, Library};

pub(crate) static TABLES: [&[&Function]; 6] = [
    common::FUNCTIONS,
    common::OTHERS,
    unlisted::FUNCTIONS,
    unlisted::OTHERS,
    v12::FUNCTIONS,
    v13::FUNCTIONS,
];

thread_local! {
    pub(super) static LAST_ERROR: Cell<Option<CUresult>> = const { Cell::new(None) };
}

impl Code for cudaError {
    fn from_status(status: CUresult) -> Self {
        Self(status.0)
    }
}

fn run(function: &'static Function, body: Body<'_>) -> CUresult {
    let status = entry::run(function, body);
    if !matches!(status, CUresult::CUDA_SUCCESS | NOT_READY) && function.symbol != "cudaGetLastError" {
        LAST_ERROR.set(Some(status));
    }
    status
}

/// Makes a call into the model for one of the hooks that usually need none.
pub(super) fn run_hook(symbol: &str, body: Body<'_>) -> cudaError {
    let hook = unlisted::OTHERS.iter().find(|hook| hook.symbol == symbol);
    hook.map_or(cudaError::cudaErrorUnknown, |hook| cudaError::from_status(run(hook, body)))
}

/// Defines the entry points of one list. The functions that only one cudart has get a prefix of their own.
macro_rules! define_runtime {
    ($major:expr, $prefix:literal, $model:path; $($functions:tt)*) => {
        crate::entry::entry_points!(
            crate::symbols::Library::Runtime { major: $major }, all(), $prefix, $model, super::run;
            $($functions)*
        );
    };
}

/// Defines `OTHERS`, the entry points that make no call into the model, from the functions of the same names in `$plain`.
macro_rules! define_others {
    ($plain:path; $($name:ident($($arg:ident: $ty:ty),*) -> $ret:ty = $symbol:literal since $since:literal;)*) => {
        use $plain as plain;

        pub static OTHERS: &[&super::Function] =
            &[$(&super::Function::new($symbol, $since, super::Library::Runtime { major: None }, $name as *const _)),*];
        $(
            /// # Safety
            /// The arguments are what NVIDIA's documentation asks for, or what nvcc's code passes.
            #[unsafe(export_name = concat!(env!("CUDA_SIM_SYMBOL_PREFIX"), $symbol))]
            #[allow(unused_unsafe, clippy::unused_unit)]
            unsafe extern "system" fn $name($($arg: $ty),*) -> $ret {
                // SAFETY: the caller vouches for the arguments.
                unsafe { plain::$name($($arg),*) }
            }
        )*
    };
}

mod common {
    use std::ffi::*;

    use cuda_sys::runtime::*;

    macro_rules! define {
        (status { $($functions:tt)* } other { $($others:tt)* } $($rest:tt)*) => {
            define_runtime!(None, "", crate::runtime::api; $($functions)*);
            define_others!(super::plain; $($others)*);
        };
    }
    cuda_sys::runtime_functions!(define);
}

mod unlisted {
    use std::ffi::*;

    use cuda_sys::runtime::*;

    macro_rules! define {
        (status { $($functions:tt)* } other { $($others:tt)* }) => {
            define_runtime!(None, "", crate::runtime::api; $($functions)*);
            define_others!(crate::runtime::hooks; $($others)*);
        };
    }
    crate::runtime::unlisted::unlisted_functions!(define);
}

mod v12 {
    use std::ffi::*;

    use cuda_sys::runtime::v12::*;

    macro_rules! define {
        (status { $($functions:tt)* } $($rest:tt)*) => {
            define_runtime!(Some(12), "v12_", crate::runtime::api::v12; $($functions)*);
        };
    }
    cuda_sys::runtime_v12_functions!(define);
}

mod v13 {
    use std::ffi::*;

    use cuda_sys::runtime::v13::*;

    macro_rules! define {
        (status { $($functions:tt)* } $($rest:tt)*) => {
            define_runtime!(Some(13), "v13_", crate::runtime::api::v13; $($functions)*);
        };
    }
    cuda_sys::runtime_v13_functions!(define);
}

mod plain {
    use super::*;

    const UNRECOGNIZED: &CStr = c"unrecognized error code";

    static MESSAGES: LazyLock<Messages> = LazyLock::new(|| {
        Messages::new(|code| {
            let name = cudaError(code).name()?;
            let familiar = match cudaError(code) {
                cudaError::cudaErrorMemoryAllocation => Some("out of memory"),
                cudaError::cudaErrorInvalidConfiguration => Some("invalid configuration argument"),
                cudaError::cudaErrorInvalidPitchValue => Some("invalid pitch argument"),
                cudaError::cudaErrorInvalidMemcpyDirection => Some("invalid copy direction for memcpy"),
                cudaError::cudaErrorInvalidSymbol => Some("invalid device symbol"),
                cudaError::cudaErrorInsufficientDriver => {
                    Some("CUDA driver version is insufficient for CUDA runtime version")
                }
                cudaError::cudaErrorPeerAccessAlreadyEnabled => Some("peer access is already enabled"),
                cudaError::cudaErrorCooperativeLaunchTooLarge => {
                    Some("too many blocks in cooperative launch")
                }
                cudaError::cudaErrorECCUncorrectable => Some("uncorrectable ECC error encountered"),
                _ => familiar_description(CUresult(code)),
            };
            Some((name, familiar.map_or_else(|| words_of(name), str::to_owned)))
        })
    });

    /// Turns `cudaErrorInvalidSymbol` into `invalid symbol`.
    fn words_of(name: &str) -> String {
        let letters = name.trim_start_matches("cudaError").chars();
        let spaced =
            letters.flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase()));
        spaced.collect::<String>().trim_start().to_owned()
    }

    pub fn cudaGetErrorName(error: cudaError) -> *const c_char {
        MESSAGES.name(error.0).unwrap_or(UNRECOGNIZED).as_ptr()
    }

    pub fn cudaGetErrorString(error: cudaError) -> *const c_char {
        MESSAGES.description(error.0).unwrap_or(UNRECOGNIZED).as_ptr()
    }

    pub fn cudaCreateChannelDesc(
        x: c_int,
        y: c_int,
        z: c_int,
        w: c_int,
        f: cudaChannelFormatKind,
    ) -> cudaChannelFormatDesc {
        cudaChannelFormatDesc { x, y, z, w, f }
    }
}

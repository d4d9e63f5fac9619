//! Which version of CUDA the simulator is, and so which functions it has.
//!
//! The driver's version is a setting. So is the runtime's, but unless that is set, the simulator is the cudart that the
//! program has loaded: the program may need any function of that major version.

use crate::settings;
use crate::symbols::{Function, Library};

/// Tells whether the simulated version of its library has a function. With malformed settings every function is
/// present, so that the first call can say what is wrong with them.
pub(crate) fn has(function: &Function) -> bool {
    settings::checked().map_or(true, |settings| match function.library {
        Library::Driver => function.since <= settings.driver_version,
        Library::StandIn => true,
        #[cfg(feature = "runtime")]
        Library::Runtime { major } => {
            let version = settings.runtime_version;
            (function.since <= version && major.is_none_or(|major| major == version / 1000))
                || (!settings.runtime_version_is_set
                    && major.map_or_else(|| cudart_is_loaded(12) || cudart_is_loaded(13), cudart_is_loaded))
        }
    })
}

/// The runtime's version, for use inside a call.
#[cfg(feature = "runtime")]
pub(crate) fn runtime() -> u32 {
    const LAST_OF_12: u32 = 12090;
    let settings = settings::settings();
    match loaded_major().filter(|_| !settings.runtime_version_is_set) {
        Some(12) => settings.driver_version.min(LAST_OF_12),
        Some(_) => settings.driver_version.max(13000),
        None => settings.runtime_version,
    }
}

/// The newest cudart in the process.
#[cfg(feature = "runtime")]
pub(crate) fn loaded_major() -> Option<u32> {
    [13, 12].into_iter().find(|&major| cudart_is_loaded(major))
}

/// It needs neither the environment nor an allocation, so it works while the program is being relocated.
#[cfg(all(feature = "runtime", target_os = "linux"))]
fn cudart_is_loaded(major: u32) -> bool {
    use std::ffi::{CStr, c_int, c_void};

    /// # Safety
    /// Only `dl_iterate_phdr` calls it, with a pointer to a `&[u8]`.
    unsafe extern "C" fn is_it(object: *mut libc::dl_phdr_info, _: usize, wanted: *mut c_void) -> c_int {
        // SAFETY: the loader describes an object, with its name, and passes on the pointer that it was given below.
        let (path, wanted) = unsafe { (CStr::from_ptr((*object).dlpi_name), *wanted.cast::<&[u8]>()) };
        path.to_bytes()
            .rsplit(|&byte| byte == b'/')
            .next()
            .is_some_and(|file| file.starts_with(wanted))
            .into()
    }
    let mut name: &[u8] = if major == 12 { b"libcudart.so.12" } else { b"libcudart.so.13" };
    // SAFETY: `name` outlives the call, and has the type that `is_it` reads.
    unsafe { libc::dl_iterate_phdr(Some(is_it), (&raw mut name).cast()) != 0 }
}

#[cfg(all(feature = "runtime", not(target_os = "linux")))]
fn cudart_is_loaded(_: u32) -> bool {
    false
}

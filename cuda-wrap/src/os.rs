//! What this crate asks of the operating system.

use std::ffi::c_void;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Bytes, Error, ErrorKind, Result};

/// Keeps the shared library that holds this crate loaded for good, because code that we do not control is
/// about to get one of its functions to call later. In an executable it changes nothing.
pub(crate) fn stay_loaded() {
    static DONE: Once = Once::new();
    // The loader's lock is taken outside the `Once`: a library's initialiser may hold it and come here too.
    if !DONE.is_completed() {
        keep_library_of(stay_loaded as *const c_void);
        DONE.call_once(|| ());
    }
}

static UNLOADING: AtomicBool = AtomicBool::new(false);

/// Finalisers run in the reverse of the order of linking. So this one comes before those of the code that uses this
/// crate, and before the one that runs a library's exit handlers and C++ destructors.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FINALISER: extern "C" fn() = {
    extern "C" fn note_unloading() {
        UNLOADING.store(true, Ordering::Relaxed);
    }
    note_unloading
};

/// Whether it is too late for [`stay_loaded`], so that a new thread would outlive its code.
pub(crate) fn is_unloading() -> bool {
    UNLOADING.load(Ordering::Relaxed)
}

#[cfg(unix)]
fn keep_library_of(address: *const c_void) {
    // SAFETY: zeros are a valid `Dl_info`, and its name is the loader's own string. The library is loaded
    // already, so no initialiser runs.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
        if libc::dladdr(address, &raw mut library) != 0 && libc::dlopen(library.dli_fname, flags).is_null() {
            // It is the executable. Other code must not find that error later.
            libc::dlerror();
        }
    }
}

#[cfg(windows)]
fn keep_library_of(address: *const c_void) {
    const PIN_BY_ADDRESS: u32 = 0x1 | 0x4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    // SAFETY: the address is only compared, and the out-pointer is valid.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, address, &mut std::ptr::null_mut()) };
}

pub(crate) fn page_size() -> usize {
    #[cfg(unix)]
    // SAFETY: the call takes no pointer.
    return unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    #[cfg(not(unix))]
    4096
}

/// Refuses `bytes` that the host's installed memory and `on_device` more cannot hold together. A host that overcommits
/// would grant them, and kill the process once they are written. `what` completes "the host has no room".
pub(crate) fn check_room(what: &str, bytes: usize, on_device: usize) -> Result<()> {
    #[cfg(unix)]
    // SAFETY: the call takes no pointer.
    let pages = usize::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }).ok();
    #[cfg(not(unix))]
    let pages: Option<usize> = None;
    match pages.map(|pages| pages.saturating_mul(page_size())) {
        Some(host) if bytes.saturating_sub(on_device) > host => {
            let mut message =
                format!("the host has no room {what} {}: its memory is {}", Bytes(bytes), Bytes(host));
            if on_device > 0 {
                message += &format!(", and the device's {}", Bytes(on_device));
            }
            Err(Error::new(ErrorKind::OutOfMemory, message))
        }
        _ => Ok(()),
    }
}

/// Whether `ulimit -v` is in force.
pub(crate) fn address_space_is_limited() -> bool {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the out-pointer is valid.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
        limit.rlim_cur != libc::RLIM_INFINITY
    }
    #[cfg(not(unix))]
    false
}

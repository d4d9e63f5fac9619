//! What this crate asks of the operating system.

use std::ffi::c_void;
use std::sync::Once;

use crate::error::{Bytes, Error, ErrorKind, Result};
#[cfg(unix)]
use crate::ffi::Raw;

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

/// Keeps that library loaded while threads of ours run its code. On Windows it stays for good.
pub(crate) struct KeepLoaded(#[cfg(unix)] Raw<c_void>);

#[cfg(unix)]
impl KeepLoaded {
    pub(crate) fn new() -> Self {
        Self(Raw(reopen(stay_loaded as *const c_void, 0)))
    }
}

#[cfg(windows)]
impl KeepLoaded {
    pub(crate) fn new() -> Self {
        stay_loaded();
        Self()
    }
}

#[cfg(unix)]
impl Drop for KeepLoaded {
    fn drop(&mut self) {
        if !self.0.0.is_null() {
            // SAFETY: the handle is ours. Whatever has called into the library holds it too.
            unsafe { libc::dlclose(self.0.0) };
        }
    }
}

#[cfg(unix)]
fn keep_library_of(address: *const c_void) {
    reopen(address, libc::RTLD_NODELETE);
}

/// A new handle of the shared library that holds `address`, or null.
#[cfg(unix)]
fn reopen(address: *const c_void, flags: libc::c_int) -> *mut c_void {
    // SAFETY: zeros are a valid `Dl_info`, and its name is the loader's own string. The library is loaded
    // already, so no initialiser runs.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address, &raw mut library) == 0 {
            return std::ptr::null_mut();
        }
        let handle = libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | flags);
        if handle.is_null() {
            // It is the executable. Other code must not find that error later.
            libc::dlerror();
        }
        handle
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

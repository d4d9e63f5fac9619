//! The calling thread's frames of machine code. Names and lines are slow to find, so the command looks them up, and
//! only for the pushes that it reports.

use std::ffi::{CStr, c_void};
use std::fmt::Write;
use std::mem::MaybeUninit;

/// Deeper frames are left out.
pub(super) const MOST_FRAMES: usize = 48;

/// A line for each frame, the innermost first, without those of `libcuda_sim.so`.
pub(super) fn native() -> String {
    let mut addresses = [std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the array has room for that many.
    let found = unsafe { libc::backtrace(addresses.as_mut_ptr(), MOST_FRAMES as _) };
    let mut text = String::new();
    // A return address can belong to the next line of source, so step back into the call.
    let places = addresses[..found as usize].iter().filter_map(|address| place(address.wrapping_byte_sub(1)));
    let places: Vec<_> = places.collect();
    // A Rust program that links the simulator shares a file with it, and keeps all frames.
    let own = places.first().map(|(file, _)| file).filter(|file| *file != "/proc/self/exe");
    for (file, offset) in places.iter().skip_while(|(file, _)| Some(file) == own) {
        let file = std::fs::canonicalize(file).unwrap_or_else(|_| file.into());
        _ = writeln!(text, "{offset:#x}\t{}", file.display());
    }
    text
}

/// The file whose code has called the simulator.
pub(crate) fn caller() -> Option<String> {
    Some(native().lines().next()?.split_once('\t')?.1.to_owned())
}

/// The file that holds some code, and the address that the linker gave it there.
fn place(address: *mut c_void) -> Option<(String, usize)> {
    const RTLD_DL_LINKMAP: libc::c_int = 2;
    /// The start of the loader's `link_map`.
    #[repr(C)]
    struct Loaded {
        bias: usize,
        name: *const libc::c_char,
    }
    let mut loaded = std::ptr::null_mut();
    // SAFETY: both results have room. A file whose code is on this thread's stack stays loaded, with its `link_map`.
    let (bias, name) = unsafe {
        let found = libc::dladdr1(address, MaybeUninit::uninit().as_mut_ptr(), &mut loaded, RTLD_DL_LINKMAP);
        let loaded = loaded.cast::<Loaded>().as_ref().filter(|_| found != 0)?;
        (loaded.bias, CStr::from_ptr(loaded.name).to_string_lossy())
    };
    // The program itself has no name there.
    let name = if name.is_empty() { "/proc/self/exe".into() } else { name.into_owned() };
    Some((name, address.addr().wrapping_sub(bias)))
}

//! The calling thread's call stack. The names and lines of machine code are slow to find, so the command looks them up, and
//! only for the pushes that it reports.

use std::ffi::{CStr, c_void};
use std::fmt::Write;
use std::mem::MaybeUninit;

/// Deeper frames are left out.
const MOST_FRAMES: usize = 48;

/// A line for each frame, the innermost first. Python's frames take the place of its interpreter's.
pub(super) fn of_this_thread() -> String {
    let (interpreter, script) = super::python::frames(MOST_FRAMES).unzip();
    let interpreter = interpreter.and_then(place).map(|(file, _)| file);
    let mut text = String::new();
    for (file, offset) in callers().into_iter().take_while(|(file, _)| Some(file) != interpreter.as_ref()) {
        _ = writeln!(text, "{offset:#x}\t{}", resolved(file));
    }
    text + &script.unwrap_or_default()
}

/// The file and the offset of each frame, the innermost first, without those of `libcuda_sim.so`.
fn callers() -> Vec<(String, usize)> {
    let mut addresses = [std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the array has room for that many.
    let found = unsafe { libc::backtrace(addresses.as_mut_ptr(), MOST_FRAMES as _) };
    // A return address can belong to the next line of source, so step back into the call.
    let places = addresses[..found as usize].iter().filter_map(|address| place(address.wrapping_byte_sub(1)));
    let mut places = places.peekable();
    // A Rust program that links the simulator shares a file with it, and keeps all frames.
    let own = places.peek().map(|(file, _)| file.clone()).filter(|file| file != "/proc/self/exe");
    places.skip_while(|(file, _)| Some(file) == own.as_ref()).collect()
}

fn resolved(file: String) -> String {
    std::fs::canonicalize(&file).map_or(file, |path| path.display().to_string())
}

/// The file whose code has called the simulator.
pub(crate) fn caller() -> Option<String> {
    callers().into_iter().next().map(|(file, _)| resolved(file))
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

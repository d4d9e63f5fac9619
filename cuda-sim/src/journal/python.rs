//! The calling thread's Python frames, which say more than the interpreter's machine code would.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::Write;

use super::frames::MOST_FRAMES;

type Object = *mut c_void;

/// Finds a function of CPython in the process, or returns `None` from the caller.
macro_rules! python {
    ($name:ident($($argument:ty),*) $(-> $result:ty)?) => {
        std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>>(
            libc::dlsym(libc::RTLD_DEFAULT, concat!(stringify!($name), "\0").as_ptr().cast()),
        )?
    };
}

/// A line for each frame, the innermost first, if the thread runs CPython 3.10 or later and holds its lock. Taking
/// that lock here could deadlock the program.
pub(super) fn frames() -> Option<String> {
    // SAFETY: these are the prototypes of CPython's C API. The thread holds the interpreter's lock, and each new
    // reference is given back. With the collector off, none of the program's code runs meanwhile.
    unsafe {
        let usable = python!(Py_IsInitialized() -> c_int)() != 0
            && python!(PyGILState_Check() -> c_int)() != 0
            && python!(PyErr_Occurred() -> Object)().is_null();
        usable.then_some(())?;
        let innermost = python!(PyEval_GetFrame() -> Object);
        let caller = python!(PyFrame_GetBack(Object) -> Object);
        let code_of = python!(PyFrame_GetCode(Object) -> Object);
        let line_of = python!(PyFrame_GetLineNumber(Object) -> c_int);
        let attribute = python!(PyObject_GetAttrString(Object, *const c_char) -> Object);
        let utf8 = python!(PyUnicode_AsUTF8(Object) -> *const c_char);
        let clear_error = python!(PyErr_Clear());
        let (keep, release) = (python!(Py_IncRef(Object)), python!(Py_DecRef(Object)));
        let collect_again = python!(PyGC_Enable() -> c_int);
        let collected = python!(PyGC_Disable() -> c_int)() != 0;

        let text_of = |code, name: &CStr| {
            let value = attribute(code, name.as_ptr());
            let text = if value.is_null() { std::ptr::null() } else { utf8(value) };
            let text =
                if text.is_null() { c"?" } else { CStr::from_ptr(text) }.to_string_lossy().into_owned();
            clear_error();
            release(value);
            text
        };
        let mut lines = String::new();
        let mut frame = innermost();
        keep(frame);
        for _ in 0..MOST_FRAMES {
            if frame.is_null() {
                break;
            }
            let code = code_of(frame);
            let (name, file) = (text_of(code, c"co_name"), text_of(code, c"co_filename"));
            _ = writeln!(lines, "{name} at {file}:{}", line_of(frame));
            release(code);
            let outer = caller(frame);
            release(std::mem::replace(&mut frame, outer));
        }
        release(frame);
        if collected {
            collect_again();
        }
        (!lines.is_empty()).then_some(lines)
    }
}

//! The calling thread's Python frames, which say more than the interpreter's machine code would.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::Write;

type Object = *mut c_void;

/// Finds a function of CPython in the process, or returns `None` from the caller.
macro_rules! python {
    ($name:ident($($argument:ty),*) $(-> $result:ty)?) => {
        std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>>(
            libc::dlsym(libc::RTLD_DEFAULT, concat!(stringify!($name), "\0").as_ptr().cast()),
        )?
    };
}

/// Returns an address in the code of CPython, and a line for each of up to `most` frames, the innermost first. That needs
/// version 3.10 or later, and the interpreter's lock. To wait for it could deadlock the program, so this takes it only if
/// no other thread runs Python.
pub(super) fn frames(most: usize) -> Option<(*mut c_void, String)> {
    // SAFETY: these are the prototypes of CPython's C API. Those that run before the lock is held need none, and read
    // only this thread's state and its interpreter.
    unsafe {
        let is_running = python!(Py_IsInitialized() -> c_int);
        (is_running() != 0).then_some(())?;
        let own = Some(python!(PyGILState_GetThisThreadState() -> Object)()).filter(|own| !own.is_null())?;
        let interpreter = python!(PyThreadState_GetInterpreter(Object) -> Object)(own);
        let is_alone = python!(PyInterpreterState_ThreadHead(Object) -> Object)(interpreter) == own
            && python!(PyThreadState_Next(Object) -> Object)(own).is_null();
        (is_alone || python!(PyGILState_Check() -> c_int)() != 0).then_some(())?;
        let unlock = python!(PyGILState_Release(c_int));
        let before = python!(PyGILState_Ensure() -> c_int)();
        let lines = frames_under_lock(most);
        unlock(before);
        Some((is_running as *mut c_void, lines?))
    }
}

/// # Safety
/// The thread holds the interpreter's lock.
unsafe fn frames_under_lock(most: usize) -> Option<String> {
    // SAFETY: these are the prototypes of CPython's C API, and each new reference is given back. With the collector off,
    // none of the program's code runs meanwhile.
    unsafe {
        python!(PyErr_Occurred() -> Object)().is_null().then_some(())?;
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
        for _ in 0..most {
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

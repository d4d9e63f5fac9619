//! Keeps errors and panics from crossing into the host.

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

/// Returns null, or the text of an error or a panic, which lasts until this thread's next failure.
pub fn boundary(work: impl FnOnce() -> Result<(), Box<dyn Error>>) -> *const c_char {
    thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());
    let text = match catch_unwind(AssertUnwindSafe(|| work().map_err(|error| error.to_string()))) {
        Ok(Ok(())) => return ptr::null(),
        Ok(Err(text)) => text,
        Err(_) => return c"the library panicked; see stderr".as_ptr(),
    };
    let keep = |message: &RefCell<CString>| {
        message.replace(CString::new(text.replace('\0', " ")).unwrap_or_default());
        message.borrow().as_ptr()
    };
    MESSAGE.try_with(keep).unwrap_or(c"the library failed while its thread was ending".as_ptr())
}

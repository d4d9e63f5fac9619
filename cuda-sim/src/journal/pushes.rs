//! A file for each context that a call has pushed and none has popped.
//!
//! A context that `cuCtxSetCurrent` or the runtime has put on an empty stack gets none, since no pop is due for it.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use cuda_sys::driver::CUcontext;

use super::{FOLDER, frames};
use crate::process;
use crate::symbols::Function;

thread_local! {
    /// No file of this thread is for a place above this depth.
    static DEEPEST: Cell<usize> = const { Cell::new(0) };
}

/// Brings the calling thread's files up to date after a call that has succeeded. The caller holds no lock.
pub(crate) fn note_call(function: &Function, context_stack: fn() -> Vec<CUcontext>) {
    if FOLDER.is_none() {
        return;
    }
    let pushes = match function.bare_name() {
        "cuCtxCreate" | "cuCtxPushCurrent" => true,
        "cuCtxDestroy" | "cuCtxDetach" | "cuCtxPopCurrent" | "cuCtxSetCurrent" => false,
        _ => return,
    };
    let stack = context_stack();
    for path in (stack.len() + 1..=DEEPEST.replace(stack.len())).filter_map(path_at) {
        // A place that no push has filled has no file.
        _ = fs::remove_file(path);
    }
    if let (true, Some(context), Some(path)) = (pushes, stack.last(), path_at(stack.len())) {
        // SAFETY: `gettid` has no conditions.
        let thread = unsafe { libc::syscall(libc::SYS_gettid) };
        let frames = frames::of_this_thread();
        let text = format!("{context:p} on thread {thread}, by {}\n{frames}", function.bare_name());
        fs::write(path, text).unwrap_or_else(|error| super::warn(&error));
    }
}

/// The file for a place in the calling thread's stack, counted from 1 at the bottom.
fn path_at(depth: usize) -> Option<PathBuf> {
    super::path(format_args!("-{:08}-{depth:08}.push", process::thread().0))
}

//! The `cuda-sim` command needs Linux with glibc, so elsewhere a process keeps nothing for it.

use cuda_sys::driver::CUcontext;

use crate::symbols::Function;

pub(crate) fn count(_: usize, _: &dyn std::fmt::Debug, _: usize, _: isize) {}

pub(crate) fn note_call(_: &Function, _: fn() -> Vec<CUcontext>) {}

pub(crate) fn note_finding(_: &str) {}

pub(crate) fn caller() -> Option<String> {
    None
}

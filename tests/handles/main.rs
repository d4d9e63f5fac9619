//! What each handle does, and how it refuses bad input.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod arrays;
mod captured_steps;
mod checked;
mod copies;
mod costs;
mod devices;
mod graphs;
mod kernels;
mod launch_options;
mod memory;
mod modules;
mod ordering_costs;
mod placement;
mod pool;
mod signatures;
#[cfg(any(feature = "half", feature = "float8"))]
mod small_floats;
mod storage;
mod streams;
mod tensor_maps;
mod textures;
mod tour;

use std::sync::OnceLock;

use cuda_wrap::{Context, Device, Error, ErrorKind, Kernel, Module, Signature, Stream};
use cuda_wrap_examples::{ARITHMETIC, HOPPER_TESTING, TESTING};

fn main() -> std::process::ExitCode {
    let topics = [
        arguments::tests,
        arrays::tests,
        captured_steps::tests,
        checked::tests,
        copies::tests,
        costs::tests,
        devices::tests,
        graphs::tests,
        kernels::tests,
        launch_options::tests,
        memory::tests,
        modules::tests,
        ordering_costs::tests,
        placement::tests,
        pool::tests,
        signatures::tests,
        #[cfg(any(feature = "half", feature = "float8"))]
        small_floats::tests,
        storage::tests,
        streams::tests,
        tensor_maps::tests,
        textures::tests,
        tour::tests,
    ];
    support::main(topics.into_iter().flat_map(|tests| tests()).collect())
}

type Add = (*const f32, *const f32, *mut f32, u32);

/// One context for all tests, as starting one takes a GPU a tenth of a second.
fn context() -> Context {
    Context::global().unwrap()
}

fn stream() -> Stream {
    context().stream().unwrap()
}

fn add() -> Kernel<Add> {
    static MODULE: OnceLock<Module> = OnceLock::new();
    MODULE.get_or_init(|| context().load_module(&ARITHMETIC).unwrap()).kernel("add").unwrap()
}

fn testing<S: Signature>(name: &str) -> Kernel<S> {
    static MODULE: OnceLock<Module> = OnceLock::new();
    MODULE.get_or_init(|| context().load_module(&TESTING).unwrap()).kernel(name).unwrap()
}

fn hopper<S: Signature>(name: &str) -> Kernel<S> {
    static MODULE: OnceLock<Module> = OnceLock::new();
    MODULE.get_or_init(|| context().load_module(&HOPPER_TESTING).unwrap()).kernel(name).unwrap()
}

/// Rounds that keep a GPU busy for milliseconds. The simulator defers work, so it needs none.
fn spins() -> u32 {
    if support::simulated() { 1 } else { 1_000_000 }
}

fn device() -> Device {
    Device::get(0).unwrap()
}

/// Asserts that a call failed for this reason, and that its message holds each of `parts`.
#[track_caller]
fn assert_fails<T>(outcome: Result<T, impl Into<Error>>, kind: ErrorKind, parts: &[&str]) {
    let error: Error = outcome.err().expect("the call fails").into();
    assert_eq!(error.kind(), kind, "{error}");
    support::assert_mentions(error, parts);
}

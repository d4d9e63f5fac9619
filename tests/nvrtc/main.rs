//! Run-time compilation with the real NVRTC.

#[path = "../support/mod.rs"]
mod support;

mod cache;
mod compiling;
mod headers;
mod keys;
#[cfg(target_os = "linux")]
mod process_wide;

use std::process;

use cuda_wrap::nvrtc::{self, Compiled};
use cuda_wrap::{Device, LaunchConfig, driver_version};
use support::{Scratch, Test};

/// Every NVRTC that we support knows it.
const ARCHITECTURE: &str = "compute_80";
const STORE_VALUE: &str = "extern \"C\" __global__ void store(int* out) { *out = VALUE; }\n";

fn main() -> process::ExitCode {
    let topics = [
        compiling::tests(),
        cache::tests(),
        headers::tests(),
        keys::tests(),
        #[cfg(target_os = "linux")]
        process_wide::tests(),
    ];
    let tests = topics.into_iter().flatten();
    let mut tests: Vec<_> = tests.map(|test| test.needs("NVRTC", || nvrtc::version().is_ok())).collect();
    tests.push(compiling::without_nvrtc());
    support::main(tests)
}

/// Ignores a test that loads what it compiles where the driver cannot.
fn loading(test: Test) -> Test {
    test.needs("a driver that can load this NVRTC's code", || {
        nvrtc::version().is_ok_and(|nvrtc| {
            let (simulated, driver) = (support::simulated(), driver_version().unwrap());
            driver >= nvrtc || !simulated && driver.major == nvrtc.major
        })
    })
}

fn device() -> Device {
    Device::get(0).unwrap()
}

/// Runs a kernel that takes an `int*`, and returns what it stored.
fn run(compiled: &Compiled, kernel: &str) -> i32 {
    let context = device().primary_context().unwrap();
    let (stream, module) = (context.stream().unwrap(), context.load_module(compiled.image()).unwrap());
    let (kernel, mut out) = (module.kernel::<(*mut i32,)>(kernel).unwrap(), stream.zeros(1).unwrap());
    // SAFETY: the tests' kernels write one element.
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), (&mut out,)) }.unwrap();
    stream.download(&out).unwrap()[0]
}

/// Asserts that the PTX has a constant, which needs no driver that can load it.
#[track_caller]
fn assert_stores(compiled: &Compiled, value: i32) {
    support::assert_mentions(compiled.ptx().unwrap(), &[&format!(", {value};")]);
}

impl Scratch {
    fn cache(&self) -> nvrtc::Cache {
        nvrtc::Cache::open(&self.0).unwrap()
    }
}

/// A program whose kernel `store` stores `value`.
fn storing(value: i32) -> nvrtc::Program {
    nvrtc::Program::new(STORE_VALUE).option(format!("-DVALUE={value}"))
}

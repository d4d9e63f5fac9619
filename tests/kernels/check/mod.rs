//! `CUDA_SIM_CHECK` reports each buggy case, at the right lines, and none of the correct ones.

mod streams;

use cuda_sim::Probe;

use crate::driver::{Driver, Module};
use crate::support::{self, Test};

pub fn tests() -> Vec<Test> {
    streams::tests()
}

/// Makes a test that runs under the check, and gets the kernels of `cuda/cases.cu`.
fn checked(name: &str, body: impl FnOnce(&Module) + Send + 'static) -> Test {
    let body = || body(&Module::load(Driver::Chosen, include_bytes!("cuda/cases.ptx")));
    support::named(&format!("check::{name}"), body)
        .env("CUDA_SIM_CHECK", "1")
        .needs_simulator("it has the check")
}

/// The misuses of the work that `body` queues.
fn findings(body: impl FnOnce()) -> Vec<String> {
    let probe = Probe::new();
    body();
    probe.misuses().into_iter().map(|misuse| misuse.message).collect()
}

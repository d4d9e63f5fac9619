//! Kernels and single instructions give the same answers on the simulator and on a GPU.

mod arithmetic;
mod builds;
mod calls;
mod check;
mod concurrency;
mod cooperation;
mod driver;
mod faults;
mod instructions;
mod loading;
mod matrices;
mod memory;
mod operands;
mod recent;
#[path = "../support/mod.rs"]
mod support;
mod tensor;
mod textures;

use driver::Module;

/// Launches kernels of `cuda/all.cu` and compares their results with those of Rust code.
type Check = (&'static str, fn(&Module));

macro_rules! checks {
    ($($check:ident),* $(,)?) => { &[$((stringify!($check), $check)),*] };
}
use checks;

fn main() -> std::process::ExitCode {
    let checks =
        [arithmetic::CHECKS, memory::CHECKS, cooperation::CHECKS, calls::CHECKS, tensor::CHECKS].concat();
    let mut tests = instructions::tests();
    tests.extend(matrices::tests());
    tests.extend(check::tests());
    tests.extend(recent::tests());
    tests.extend(concurrency::tests());
    let all = checks.clone();
    let run_all = move |module: &Module| all.iter().for_each(|(_, check)| check(module));
    tests.push(builds::BUILDS[0].test("on_several_threads", run_all).env("CUDA_SIM_THREADS", "3"));
    tests.extend(textures::tests());
    tests.push(support::named("loading", loading::check));
    for build in &builds::BUILDS {
        let plain = checks.iter().map(|&(name, check)| build.test(name, check));
        tests.extend(plain.chain([calls::printing(build)]).chain(faults::tests(build)));
    }
    support::main(tests)
}

/// The same numbers on every machine and with every version of every crate, as pinned answers need.
fn numbers(seed: u64) -> impl Iterator<Item = u64> {
    (1..).map(move |index: u64| {
        let mix = |value: u64| (value ^ value >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mix(mix(mix(seed << 32 | index)))
    })
}

/// `count` arbitrary values, each made from 32 random bits.
fn values<T>(count: usize, make: impl Fn(u32) -> T) -> Vec<T> {
    numbers(count as u64).take(count).map(|bits| make((bits >> 32) as u32)).collect()
}

/// Runs one warp of a kernel whose only argument is an `int` for each thread, and checks those.
#[track_caller]
fn assert_each_thread(module: &Module, kernel: &str, expected: impl Fn(i32) -> i32) {
    let out = module.zeros::<i32>(32);
    module.run(kernel, driver::line(1, 32), &[&out]);
    assert_eq!(out.read(), (0..32).map(expected).collect::<Vec<_>>());
}

//! Times kernels on the simulator beside plain C loops, and how long it takes to give up on an endless kernel.
//!
//! After a change to `kernels.cu`, run `nvcc --ptx kernels.cu` with the toolkit of `scripts/install-toolkit --oldest`.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/kernels/driver.rs"]
mod driver;

use std::ffi::c_long;
use std::process::Command;
use std::time::Instant;

use driver::{Driver, Module, Shape, line};

const ELEMENTS: u32 = 1 << 22;
const PLAIN: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/plain");

unsafe extern "C" {
    /// The CPU time of the process, in microseconds under POSIX.
    safe fn clock() -> c_long;
}

/// The CPU time and the time on the clock, in seconds.
fn seconds(work: impl FnOnce()) -> (f64, f64) {
    let (ticks, start) = (clock(), Instant::now());
    work();
    ((clock() - ticks) as f64 / 1e6, start.elapsed().as_secs_f64())
}

/// The time and the digest that `plain.c` gives.
fn in_c(kernel: &str, n: u32) -> (f64, u32) {
    let output = Command::new(PLAIN).args([kernel, &n.to_string()]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let (time, digest) = text.trim().split_once(' ').expect("it prints two numbers");
    (time.parse().unwrap(), digest.parse().unwrap())
}

fn main() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/plain.c");
    assert!(Command::new("cc").args(["-O2", source, "-o", PLAIN]).status().unwrap().success());
    let module = Module::load(Driver::Simulator, include_bytes!("kernels.ptx"));
    // Small whole numbers, so that every order of additions gives the same bits.
    let input = |factor: u32, shift: u32| {
        module.upload(&Vec::from_iter((0..ELEMENTS).map(|i| (i.wrapping_mul(factor) >> shift) as f32)))
    };
    let (a, b) = (input(2654435761, 30), input(2246822519, 29));
    let tiles = |n: u32| Shape([n / 16, n / 16, 1], [16, 16, 1], 0);

    println!("The least of three runs, in seconds.");
    println!("{:12}{:>9}{:>11}{:>11}{:>11}{:>8}", "kernel", "n", "elapsed", "CPU", "CPU in C", "ratio");
    for (kernel, n, shape) in [
        ("sgemm", 512, tiles(512)),
        ("transpose", 2048, tiles(2048)),
        ("add", ELEMENTS, line(ELEMENTS / 256, 256)),
        ("strided_sum", ELEMENTS, line(256, 256)),
        ("tree_sum", ELEMENTS, line(ELEMENTS / 256, 256)),
    ] {
        let (plain, expected) = in_c(kernel, n);
        let times = [(); 3].map(|()| {
            let out = module.zeros::<f32>(ELEMENTS as usize);
            let time = seconds(|| module.run(kernel, shape, &[&a, &b, &out, &n]));
            let digest =
                out.read().iter().fold(0_u32, |digest, &x| digest.wrapping_mul(31).wrapping_add(x as u32));
            assert_eq!(digest, expected, "{kernel} differs from C");
            time
        });
        let (cpu, elapsed) = times.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
        println!("{kernel:12}{n:9}{elapsed:11.3}{cpu:11.3}{plain:11.4}{:8.1}", cpu / plain);
    }

    let stop = || assert_eq!(module.try_run("endless", line(1, 32), &[&a]), "CUDA_ERROR_LAUNCH_TIMEOUT");
    println!("An endless kernel of one warp stopped after {:.1} s of CPU time.", seconds(stop).0);
}

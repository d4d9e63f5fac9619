//! How long the simulator takes to add a million elements, and to give up on an endless kernel.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/kernels/driver.rs"]
mod driver;

use std::time::Instant;

use driver::{Driver, Module, line};

const COUNT: u32 = 1_000_000;
const ENDLESS: &str = ".version 8.0 .target sm_70 .address_size 64
    .entry endless(.param .u64 out) {
        .reg .b64 out_address; .reg .f32 x;
        ld.param.u64 out_address, [out];
    again:
        ld.global.f32 x, [out_address]; add.f32 x, x, 1.0; st.global.f32 [out_address], x; bra again;
    }";

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn main() {
    let module = Module::load(Driver::Simulator, include_bytes!("../../tests/kernels/cuda/all.ptx"));
    let (ones, sum) = (module.upload(&vec![1_f32; COUNT as usize]), module.zeros::<f32>(COUNT as usize));
    let twos = module.upload(&vec![2_f32; COUNT as usize]);
    let add = || module.run("vector_add", line(COUNT.div_ceil(256), 256), &[&ones, &twos, &sum, &COUNT]);
    let mut times = [(); 5].map(|()| seconds(add));
    times.sort_by(f64::total_cmp);
    assert!(sum.read().iter().all(|sum| *sum == 3.0));
    println!("vector add of {COUNT} elements: {:.3} s (median of {})", times[2], times.len());

    let endless = Module::load(Driver::Simulator, ENDLESS.as_bytes());
    let stop = || assert_eq!(endless.try_run("endless", line(1, 32), &[&sum]), "CUDA_ERROR_LAUNCH_TIMEOUT");
    println!("endless kernel stopped after {:.1} s", seconds(stop));
}

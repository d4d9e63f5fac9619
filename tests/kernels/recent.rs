//! Instructions that the CUDA kernels cannot hold, as those are also built for older devices.

use cuda_wrap::Version;

use crate::driver::{Driver, Module, line};
use crate::support::{self, Test};
use crate::{Check, assert_each_thread, checks, values};

const CHECKS: &[Check] =
    checks![barrier_phases, bulk_copies, eight_bit_floats, scalar_video, vector_parameters];

pub fn tests() -> Vec<Test> {
    let test = |&(name, check): &Check| {
        let body = move || check(&Module::load(Driver::Chosen, include_bytes!("recent.ptx")));
        support::named(&format!("recent::{name}"), body).needs("driver 12.1, for PTX ISA 8.1", || {
            cuda_wrap::driver_version().unwrap() >= Version::new(12, 1)
        })
    };
    let wide = support::named("recent::wide_atomics", wide_atomics)
        .needs("driver 12.3, for PTX ISA 8.3", || {
            cuda_wrap::driver_version().unwrap() >= Version::new(12, 3)
        });
    CHECKS.iter().map(test).chain([wide]).collect()
}

fn barrier_phases(module: &Module) {
    let out = module.zeros::<[u32; 4]>(4);
    module.run("barrier_phases", line(1, 1), &[&out]);
    assert_eq!(out.read(), [[9, 0, 0, 1], [7, 0, 0, 1], [7, 1, 1, 0], [6, 0, 1, 0]]);
}

fn bulk_copies(module: &Module) {
    let input = values(128, |bits| bits);
    let data = module.upload(&input);
    module.run("bulk_copies", line(1, 128), &[&data]);
    assert_eq!(data.read(), input.into_iter().rev().collect::<Vec<_>>());
}

fn eight_bit_floats(module: &Module) {
    // A number, its E4M3 and E5M2, and those two as `f16`.
    let rows: [(f32, [u16; 4]); 9] = [
        (-0.0, [0x80, 0x80, 0x8000, 0x8000]),
        (1.0625, [0x38, 0x3c, 0x3c00, 0x3c00]),
        (1.1875, [0x3a, 0x3d, 0x3d00, 0x3d00]),
        (-3.0 / 1024.0, [0x82, 0x9a, 0x9c00, 0x9a00]),
        (1.0 / 65536.0, [0x00, 0x01, 0x0000, 0x0100]),
        (256.0, [0x78, 0x5c, 0x5c00, 0x5c00]),
        (500.0, [0x7e, 0x60, 0x5f00, 0x6000]),
        (f32::NEG_INFINITY, [0xfe, 0xfb, 0xdf00, 0xfb00]),
        (f32::NAN, [0x7f, 0x7f, 0x7fff, 0x7fff]),
    ];
    let out = module.zeros::<[u16; 4]>(rows.len());
    module.run(
        "eight_bit_floats",
        line(1, rows.len() as u32),
        &[&module.upload(&rows.map(|row| row.0)), &out],
    );
    assert_eq!(out.read(), rows.map(|row| row.1));
}

fn scalar_video(module: &Module) {
    let input: Vec<_> = (0..40).zip(values(40, |bits| bits)).map(|(n, x)| [x, n, x / 3, 0]).collect();
    let data = module.upload(&input);
    module.run("scalar_video", line(1, 40), &[&data]);
    let expected = |[a, b, c, _]: [u32; 4]| {
        [a.unbounded_shr(b), a << (b % 32), a.wrapping_add(b), a.abs_diff(b)].map(|x| x.wrapping_add(c))
    };
    assert_eq!(data.read(), input.into_iter().map(expected).collect::<Vec<_>>());
}

fn vector_parameters(module: &Module) {
    assert_each_thread(module, "vector_parameters", |t| (t + 20 + 4000) * 100 + (300 - t));
}

fn wide_atomics() {
    let module = Module::load(Driver::Chosen, include_bytes!("wide.ptx"));
    let out = module.upload(&[[5_u64, 7]; 3]);
    module.run("wide_atomics", line(2, 32), &[&out]);
    assert_eq!(out.read(), [[5 + 64, 7 + 3 * 64], [11, 13], [5, 7]]);
}

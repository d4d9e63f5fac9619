//! Reads textures of every format, shape and mode at arbitrary points. On a GPU each answer is compared with the
//! simulator's, and everywhere the simulator's are compared with a digest of those that passed that test.

use std::fmt::Write;
use std::ptr::{null, null_mut};

use cuda_sys::driver::*;

use crate::driver::{Driver, Module, call, line, status};
use crate::instructions::digest;
use crate::numbers;
use crate::support::{self, Test};

/// A name, the format, the bytes of a channel, and the digest of the answers.
const FORMATS: [(&str, CUarray_format, usize, &str); 9] = [
    ("f32", CUarray_format::CU_AD_FORMAT_FLOAT, 4, "fa9e8982"),
    ("f16", CUarray_format::CU_AD_FORMAT_HALF, 2, "84977838"),
    ("u8", CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8, 1, "7f719ffd"),
    ("i8", CUarray_format::CU_AD_FORMAT_SIGNED_INT8, 1, "7029e324"),
    ("u16", CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16, 2, "a198e1f8"),
    ("i16", CUarray_format::CU_AD_FORMAT_SIGNED_INT16, 2, "266f917c"),
    ("u8_as_integers", CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8, 1, "bc065a06"),
    ("i16_as_integers", CUarray_format::CU_AD_FORMAT_SIGNED_INT16, 2, "bbe827b5"),
    ("u32_as_integers", CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32, 4, "666974af"),
];

/// As `cuArray3DCreate` takes them. The last is that of pitched memory, whose rows are eight elements apart.
const SHAPES: [[usize; 3]; 4] = [[7, 0, 0], [5, 6, 0], [3, 4, 5], [6, 5, 0]];
const POINTS: usize = 64;

pub fn tests() -> Vec<Test> {
    let test =
        |index: usize| support::named(&format!("textures::{}", FORMATS[index].0), move || check(index));
    (0..FORMATS.len()).map(test).collect()
}

#[derive(Clone, Copy, Debug)]
struct Case {
    format: usize,
    shape: usize,
    is_linear: bool,
    address: u32,
    is_normalized: bool,
}

impl Case {
    fn gives_integers(self) -> bool {
        FORMATS[self.format].0.ends_with("integers")
    }
}

/// Each has four channels, and its place here is the seed of its elements and points.
fn cases() -> impl Iterator<Item = (u64, Case)> {
    let all = (0..FORMATS.len() * 64).map(|bits| Case {
        format: bits >> 6,
        shape: bits >> 4 & 3,
        is_linear: bits & 8 != 0,
        address: bits as u32 >> 1 & 3,
        is_normalized: bits & 1 != 0,
    });
    (1..).zip(all.filter(|case| !(case.is_linear && case.gives_integers())))
}

fn ptx() -> String {
    let mut text = ".version 8.0\n.target sm_50\n.address_size 64\n".to_owned();
    for (dimensions, coordinates) in [(1, "x"), (2, "x, y"), (3, "x, y, z, z")] {
        let kernel = format!(
            ".entry read{dimensions}(.param .u64 texture, .param .u64 points) {{
                .reg .b64 t, p; .reg .b32 x, y, z, w;
                ld.param.u64 t, [texture]; ld.param.u64 p, [points]; mov.u32 x, %tid.x; mad.wide.u32 p, x, 16, p;
                ld.v4.b32 {{x, y, z, w}}, [p];
                tex.{dimensions}d.v4.f32.f32 {{x, y, z, w}}, [t, {{{coordinates}}}];
                st.v4.b32 [p], {{x, y, z, w}};
            }}\n"
        );
        text += &kernel;
    }
    text
}

/// The bits of each point, and of what the texture gives there.
fn answers(module: &Module, seed: u64, case: Case) -> [Vec<[u32; 4]>; 2] {
    let ((_, format, size, _), shape, mut random) = (FORMATS[case.format], SHAPES[case.shape], numbers(seed));
    let integers = case.gives_integers();
    let channel = |bits: u64| match format {
        CUarray_format::CU_AD_FORMAT_FLOAT => ((bits >> 40) as f32 / 8_388_608.0 - 1.0).to_bits(),
        // Below 2, and so finite.
        CUarray_format::CU_AD_FORMAT_HALF => (bits >> 32) as u32 & 0xbfff,
        _ => (bits >> 32) as u32,
    };
    let bytes: Vec<u8> = random
        .by_ref()
        .take(240)
        .flat_map(|bits| channel(bits).to_le_bytes().into_iter().take(size))
        .collect();
    let mut coordinate = |length: usize| {
        let normalized = (3 * (random.next().unwrap() >> 42)) as f32 / 4_194_304.0 - 1.0;
        (if case.is_normalized { normalized } else { normalized * length.max(1) as f32 }).to_bits()
    };
    let points: Vec<_> =
        (0..POINTS).map(|_| shape.map(&mut coordinate)).map(|[x, y, z]| [x, y, z, 0]).collect();

    let (driver, memory) = (module.driver, module.upload(&bytes));
    let (mut resource, mut array, mut texture) = (CUDA_RESOURCE_DESC::default(), null_mut(), 0);
    if case.shape == 3 {
        resource.resType = CUresourcetype::CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D = CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_4 {
            devPtr: memory.address,
            format,
            numChannels: 4,
            width: shape[0],
            height: shape[1],
            pitchInBytes: 32 * size,
        };
    } else {
        let [width, height, depth] = shape;
        let description = CUDA_ARRAY3D_DESCRIPTOR {
            Width: width,
            Height: height,
            Depth: depth,
            Format: format,
            NumChannels: 4,
            Flags: 0,
        };
        call!(driver, cuArray3DCreate_v2(&raw mut array => _, &raw const description => _));
        let copy = CUDA_MEMCPY3D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
            srcDevice: memory.address,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_ARRAY,
            dstArray: array,
            WidthInBytes: 4 * size * width,
            Height: height.max(1),
            Depth: depth.max(1),
            ..Default::default()
        };
        call!(driver, cuMemcpy3D_v2(&raw const copy => _));
        resource.res.array.hArray = array;
    }
    let sampling = CUDA_TEXTURE_DESC {
        addressMode: [CUaddress_mode_enum(case.address); 3],
        filterMode: CUfilter_mode_enum(case.is_linear.into()),
        flags: u32::from(integers) * CU_TRSF_READ_AS_INTEGER
            + u32::from(case.is_normalized) * CU_TRSF_NORMALIZED_COORDINATES,
        borderColor: if integers { [1, 2, 3, 4].map(f32::from_bits) } else { [0.25, 0.5, 0.75, 1.0] },
        ..Default::default()
    };
    call!(driver, cuTexObjectCreate(
        &raw mut texture => _, &raw const resource => _, &raw const sampling => _, null() => *const CUDA_RESOURCE_VIEW_DESC
    ));
    let (dimensions, values) = (shape.iter().filter(|&&length| length > 0).count(), module.upload(&points));
    module.run(&format!("read{dimensions}"), line(1, POINTS as u32), &[&texture, &values]);
    call!(driver, cuTexObjectDestroy(texture => _));
    if !array.is_null() {
        call!(driver, cuArrayDestroy(array => _));
    }
    [points, values.read()]
}

/// How far the simulator's answers may be from a GPU's.
fn tolerance(case: Case) -> f32 {
    match (FORMATS[case.format].0, SHAPES[case.shape]) {
        ("i8", _) if case.is_linear => 1.01 / 32767.0,
        ("f16", [_, _, depth]) if case.is_linear && depth > 0 => 1e-6,
        _ => 0.0,
    }
}

fn check(format: usize) {
    let all = |driver| {
        let module = Module::load(driver, ptx().as_bytes());
        let cases = cases().filter(|(_, case)| case.format == format);
        cases.map(|(seed, case)| (case, answers(&module, seed, case))).collect::<Vec<_>>()
    };
    let (simulated, mut report) = (all(Driver::Simulator), String::new());
    let real = if support::simulated() { Vec::new() } else { all(Driver::Chosen) };
    for ((case, [points, ours]), (_, [_, real])) in simulated.iter().zip(real) {
        let is_near = |(ours, real): (u32, u32)| {
            ours == real || (f32::from_bits(ours) - f32::from_bits(real)).abs() < tolerance(*case)
        };
        let mut different = (0..POINTS).filter(|&at| !ours[at].into_iter().zip(real[at]).all(is_near));
        if let Some(at) = different.next() {
            let (point, others) = (points[at].map(f32::from_bits), different.count());
            writeln!(
                report,
                "{case:?} at {point:?}: GPU {:x?}, simulator {:x?} ({others} more)",
                real[at], ours[at]
            )
            .unwrap();
        }
    }
    assert!(report.is_empty(), "\n{report}");
    let words = simulated.iter().flat_map(|(_, [_, values])| values.as_flattened());
    assert_eq!(digest(words.map(|&word| word.into())), FORMATS[format].3);
}

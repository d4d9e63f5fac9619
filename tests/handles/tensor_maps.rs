//! The rules of a tensor map, its ordering and lifetime, and on a GPU what it loads and stores.

#[path = "../support/maps.rs"]
mod maps;

use cuda_wrap::cuda_sys::driver::CUtensorMap;
use cuda_wrap::tensor_map::{Builder, Element, Swizzle};
use cuda_wrap::{
    ArgList, DeviceSlice, ErrorKind, LaunchConfig, Result, Rows, Stream, TensorMap, bytemuck, checked,
};
use maps::map_of;

use crate::support::{Test, assert_mentions, test};
use crate::{assert_fails, context, device, hopper, stream};

pub fn tests() -> Vec<Test> {
    let launching = [
        test(a_map_orders_its_buffer),
        test(a_map_keeps_its_buffer_and_so_does_its_graph).isolated(),
        test(a_map_of_another_or_a_reset_context_is_refused).isolated(),
        test(a_kernel_loads_tiles).needs_gpu("it uses TMA"),
        test(a_kernel_stores_a_tile).needs_gpu("it uses TMA"),
        test(the_simulator_names_the_instruction_that_it_refuses)
            .check(|output| {
                assert!(output.status.success(), "{output:?}");
                assert_mentions(&output.stderr, &["unsupported instruction `cp.async.bulk.tensor.2d"]);
            })
            .needs_simulator("it has no TMA"),
    ];
    let launching = launching.map(|test| test.needs("clusters", || device().cluster_launch().unwrap()));
    [test(a_broken_rule_is_named), test(the_limits_themselves_are_allowed)]
        .into_iter()
        .chain(launching)
        .collect()
}

fn matrix() -> Builder {
    TensorMap::tiled(&[32, 32], &[8, 8])
}

fn a_broken_rule_is_named() {
    let (tiled, kind) = (TensorMap::tiled, ErrorKind::InvalidInput);
    let words = stream().zeros::<u32>(1024).unwrap();
    for (builder, part) in [
        (tiled(&[], &[]), "the shape has 0 dimensions, but must have 1 to 5"),
        (tiled(&[4; 6], &[4; 6]), "the shape has 6 dimensions"),
        (tiled(&[32, 32], &[8]), "the tile has 1 dimensions, but the shape has 2"),
        (tiled(&[32, 0], &[8, 8]), "the length in dimension 1 is 0, but must be from 1 to 4294967296"),
        (tiled(&[usize::MAX, 2], &[8, 8]), "the length in dimension 0 is 18446744073709551615"),
        (tiled(&[32, 32], &[8, 257]), "the tile's length in dimension 1 is 257, but must be from 1 to 256"),
        (
            tiled(&[32, 32], &[6, 8]),
            "a tile's row of 6 elements has 24 bytes, but must have a multiple of 16",
        ),
        (tiled(&[32, 32], &[256, 256]), "a tile has 262144 bytes, but must fit"),
        (tiled(&[30, 32], &[8, 8]), "dimension 1 is 120 bytes, but must be a multiple of 16; pad the rows"),
        (
            tiled(&[1 << 32; 5], &[8; 5]),
            "dimension 2 is 18446744073709551615 bytes, but must be less than 2^40",
        ),
        (tiled(&[32, 33], &[8, 8]), "the tensor spans 4224 bytes, but the buffer has only 4096"),
        (matrix().byte_strides(&[144]), "the tensor spans 4592 bytes"),
        (matrix().byte_strides(&[4, 128]), "there are 2 strides, but must be 1"),
        (matrix().byte_strides(&[1 << 40]), "less than 2^40"),
        (matrix().steps(&[]), "there are 0 steps, but must be 1"),
        (matrix().steps(&[9]), "the step in dimension 1 is 9, but must be from 1 to 8"),
        (tiled(&[32, 32], &[12, 8]).swizzle(Swizzle::Bytes32), "48 bytes, but the swizzle allows at most 32"),
        (matrix().l2_promotion(32), "is 32 bytes, but must be 0, 64, 128 or 256"),
        (matrix().fill_with_nan(), "fill_with_nan needs elements of f16, bf16, f32 or f64"),
        (matrix().round_to_tf32(), "round_to_tf32 needs elements of f32"),
    ] {
        assert_fails(builder.build(&words), kind, &["building a tensor map", part]);
    }
    assert_fails(tiled(&[8], &[8]).build(&words.slice(1..).unwrap()), kind, &["a multiple of 16 bytes"]);
    assert_fails(tiled(&[8], &[8]).build(&words.slice(..0).unwrap()), kind, &["the buffer has only 0"]);
    assert_fails(
        tiled(&[5], &[8]).build(&words.slice(..7).unwrap()),
        kind,
        &["needs 32 bytes, but has only 28"],
    );
}

/// On a GPU this shows that the driver has no rule that the builder lacks.
fn the_limits_themselves_are_allowed() {
    fn check<T: Element>(builder: Builder) {
        let built = builder.build(&stream().zeros::<T>(1024).unwrap());
        if device().tensor_map_access_supported().unwrap() {
            built.unwrap_or_else(|error| panic!("{builder:?}: {error}"));
        } else {
            assert_fails(built, ErrorKind::Unsupported, &["device 0", "lacks tensor maps (TMA)"]);
        }
    }
    let tiled = TensorMap::tiled;
    check::<u8>(tiled(&[1], &[256]));
    check::<i16>(tiled(&[8, 2, 2, 2, 16], &[8, 1, 2, 3, 256]).steps(&[1, 8, 2, 8]));
    check::<i32>(tiled(&[4, 1 << 32], &[4, 1]).byte_strides(&[0]));
    check::<u64>(tiled(&[3, 1], &[2, 1]).byte_strides(&[(1 << 40) - 16]));
    check::<i64>(tiled(&[2, 4, 8], &[2, 1, 1]).byte_strides(&[128, 16]));
    check::<f32>(matrix().swizzle(Swizzle::Bytes32).round_to_tf32().fill_with_nan().l2_promotion(64));
    check::<f64>(matrix().swizzle(Swizzle::Bytes64).fill_with_nan().l2_promotion(256));
    check::<u32>(tiled(&[32, 32], &[256, device().max_shared_memory_per_block_optin().unwrap() >> 10]));
    #[cfg(feature = "half")]
    check::<half::bf16>(matrix().swizzle(Swizzle::Bytes128).fill_with_nan());
}

fn add(stream: &Stream, from: &TensorMap, to: &mut TensorMap, key: u32) -> Result<()> {
    // SAFETY: the kernel touches the 16 words of each map, which only this thread uses.
    unsafe { hopper::<maps::Add>(maps::add_name()).launch(stream, LaunchConfig::new(1, 1), (from, to, key)) }
}

fn a_map_orders_its_buffer() {
    let (first, second, third) = (stream(), stream(), stream());
    let (mut from, to) = (first.zeros(16).unwrap(), first.zeros(16).unwrap());
    let (source, mut target) = (map_of(&from).unwrap(), map_of(&to).unwrap());
    for as_list in [false, true] {
        first.fill(&mut from, 5).unwrap();
        if as_list {
            let (kernel, mut args) = (hopper::<maps::Add>(maps::add_name()), ArgList::new());
            args.read_tensor_map(&source).write_tensor_map(&mut target).value(2_u32);
            // SAFETY: as in `add`.
            unsafe { kernel.launch_list(&second, LaunchConfig::new(1, 1), &args) }.unwrap();
        } else {
            add(&second, &source, &mut target, 1).unwrap();
        }
        assert_eq!(third.download(&to).unwrap(), [6 + u32::from(as_list); 16]);
    }
    // A later write waits for the kernel's read.
    add(&second, &source, &mut target, 3).unwrap();
    first.fill(&mut from, 0).unwrap();
    first.synchronize().unwrap();
    assert_eq!(third.download(&to).unwrap(), [8; 16]);
}

fn a_map_keeps_its_buffer_and_so_does_its_graph() {
    let stream = stream();
    let (from, to) = (context().upload(&[5; 16]).unwrap(), stream.zeros(16).unwrap());
    let source = map_of(&from).unwrap();
    assert_fails(from.close(), ErrorKind::InUse, &["a tensor map", "tensor_maps.rs"]);
    // Load the module before the capture.
    hopper::<maps::Add>(maps::add_name());
    let mut graph = stream.capture(|| add(&stream, &source, &mut map_of(&to)?, 1)).unwrap();
    drop(source);
    // SAFETY: the graph keeps both buffers.
    unsafe { graph.launch(&stream) }.unwrap();
    assert_eq!(crate::stream().download(&to).unwrap(), [6; 16]);
}

fn a_map_of_another_or_a_reset_context_is_refused() {
    let (stream, other) = (stream(), device().create_context().unwrap());
    let words = stream.zeros(16).unwrap();
    let (foreign, mut own) = (map_of(&other.zeros(16).unwrap()).unwrap(), map_of(&words).unwrap());
    assert_eq!(foreign.context(), &other);
    assert_fails(add(&stream, &foreign, &mut own, 0), ErrorKind::WrongContext, &["belongs to"]);
    let source = map_of(&words).unwrap();
    // SAFETY: none of our calls is under way.
    unsafe { checked::cuDevicePrimaryCtxReset_v2(device().as_raw()) }.unwrap();
    assert_fails(add(&stream, &source, &mut own, 0), ErrorKind::ContextLost, &[]);
    assert_fails(TensorMap::tiled(&[16], &[16]).build(&words), ErrorKind::ContextLost, &[]);
}

/// The first `len` words of shared memory after a load of the tile at `(x, y)`.
fn try_load(map: &TensorMap, (x, y): (i32, i32), len: usize) -> Result<Vec<u32>> {
    let (stream, kernel) = (stream(), hopper::<(CUtensorMap, i32, i32, *mut u32, u32)>("load_tile"));
    let mut out = stream.zeros(len)?;
    // SAFETY: the callers give the length of their tile, which is at most 1024 words.
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), (map, x, y, &mut out, 4 * len as u32)) }?;
    stream.download(&out)
}

fn a_kernel_loads_tiles() {
    fn load<T: Element>(builder: Builder, from: &DeviceSlice<T>, at: (i32, i32), len: usize) -> Vec<u32> {
        try_load(&builder.build(from).unwrap(), at, len).unwrap()
    }
    let (stream, numbers) = (stream(), Vec::from_iter(0..1024_u32));
    let words = stream.upload(&numbers).unwrap();
    let tile = |len: u32, word: &dyn Fn(u32) -> u32| Vec::from_iter((0..len).map(word));

    assert_eq!(load(matrix(), &words, (8, 16), 64), tile(64, &|i| (16 + i / 8) * 32 + 8 + i % 8));
    assert_eq!(load(matrix().steps(&[2]), &words, (0, 1), 32), tile(32, &|i| (1 + i / 8 * 2) * 32 + i % 8));
    let corner = |outside| tile(64, &|i| if i < 8 && i % 8 < 4 { 1020 + i } else { outside });
    assert_eq!(load(matrix(), &words, (28, 31), 64), corner(0));
    let floats = words.cast::<f32>().unwrap();
    let filled = load(matrix().fill_with_nan(), &floats, (28, 31), 64);
    let named = filled.iter().map(|&bits| if f32::from_bits(bits).is_nan() { 1 } else { bits });
    assert_eq!(Vec::from_iter(named), corner(1));

    // Piece n of row r moves to place n ^ r.
    let swizzled = TensorMap::tiled(&[32, 32], &[32, 8]).swizzle(Swizzle::Bytes128);
    assert_eq!(load(swizzled, &words, (0, 0), 256), tile(256, &|i| i ^ ((i / 32) << 2)));

    let precise = stream.upload(&[1.0 + 1.0 / 8192.0_f32; 1024]).unwrap();
    let rounded = load(matrix().round_to_tf32(), &precise, (0, 0), 64);
    assert_eq!(bytemuck::cast_slice::<_, f32>(&rounded), [1.0; 64]);

    let mut pitched = context().pitched_zeros::<u32>(9, 10).unwrap();
    stream.copy_2d(Rows::new(&numbers[..90], 9, 10).unwrap(), pitched.rows_mut()).unwrap();
    let padded = TensorMap::tiled(&[9, 10], &[8, 8]).byte_strides(&[pitched.pitch()]);
    let elements = pitched.as_bytes().cast::<u32>().unwrap();
    assert_eq!(load(padded, &elements, (0, 2), 64), tile(64, &|i| (2 + i / 8) * 9 + i % 8));
}

fn a_kernel_stores_a_tile() {
    let (stream, kernel) = (stream(), hopper::<(CUtensorMap, i32, i32)>("store_tile"));
    let words = stream.zeros::<u32>(1024).unwrap();
    let mut map = matrix().build(&words).unwrap();
    // SAFETY: the kernel stores one tile, which the map cuts at the tensor's edge.
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), (&mut map, 28, 30)) }.unwrap();
    let mut expected = [0; 1024];
    expected[988..992].copy_from_slice(&[1, 2, 3, 4]);
    expected[1020..].copy_from_slice(&[9, 10, 11, 12]);
    assert_eq!(crate::stream().download(&words).unwrap(), expected);

    // It cuts a row only at a multiple of 16 bytes.
    let words = stream.zeros::<u32>(16).unwrap();
    let mut map = TensorMap::tiled(&[5, 1], &[12, 1]).byte_strides(&[64]).build(&words).unwrap();
    // SAFETY: as above.
    unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1), (&mut map, 0, 0)) }.unwrap();
    let stored = stream.download(&words).unwrap();
    assert_eq!((&stored[..5], &stored[8..]), (&[1, 2, 3, 4, 5][..], &[0; 8][..]));
}

fn the_simulator_names_the_instruction_that_it_refuses() {
    let map = map_of(&stream().zeros(16).unwrap()).unwrap();
    assert_fails(try_load(&map, (0, 0), 16), ErrorKind::DeviceFault, &["ILLEGAL_INSTRUCTION"]);
}

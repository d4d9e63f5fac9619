//! Textures and surfaces, as kernels see them.

use std::sync::OnceLock;
use std::thread;

use bytemuck::Pod;
use cuda_wrap::{
    AddressMode, Arg, ArgList, DeviceSlice, ErrorKind, FilterMode, Kernel, LaunchConfig, Module, Result,
    Rows, Sampling, Signature, Stream, Surface, Texel, Texture, Uses, Volume,
};
use cuda_wrap_examples::TEXTURE_TESTING;

use crate::support::{Test, test};
use crate::{assert_fails, context, device, spins, stream};

pub fn tests() -> Vec<Test> {
    vec![
        test(each_address_mode_gives_its_element),
        test(each_axis_has_its_own_mode),
        test(the_linear_filter_stays_near_the_exact_blend),
        test(each_element_type_gives_its_values_and_its_border),
        test(textures_over_rows_skip_the_padding),
        test(what_the_driver_would_ignore_or_refuse_is_named),
        test(surfaces_of_each_dimension_read_and_write),
        test(launches_are_ordered_with_the_memory_behind_their_objects),
        test(objects_keep_their_memory_and_launches_their_objects),
        test(textures_follow_pooled_managed_and_growing_memory),
        test(a_graph_keeps_objects_and_can_be_updated_to_others),
        test(lists_and_structs_order_their_objects),
        test(threads_share_a_texture),
    ]
}

const POINT: Sampling = Sampling::new();
const LINEAR: Sampling = POINT.with_filter(FilterMode::Linear);

fn kernel<S: Signature>(name: &str) -> Kernel<S> {
    static MODULE: OnceLock<Module> = OnceLock::new();
    MODULE.get_or_init(|| context().load_module(&TEXTURE_TESTING).unwrap()).kernel(name).unwrap()
}

/// `T` is `f32` or `i32`, whichever the texture gives.
fn sample<T: Pod>(name: &str, texture: &Texture, dimensions: usize, points: &[[f32; 3]]) -> Vec<[T; 4]> {
    let (stream, config) = (stream(), LaunchConfig::new(1, points.len()));
    let (points, mut out) = (stream.upload(points).unwrap(), stream.zeros(points.len()).unwrap());
    let sample = kernel::<(u64, u32, *const [f32; 3], *mut [T; 4])>(name);
    // SAFETY: each thread has a point and a result.
    unsafe { sample.launch(&stream, config, (texture, dimensions as u32, &points, &mut out)) }.unwrap();
    stream.download(&out).unwrap()
}

/// The first channel at each point.
fn floats(texture: &Texture, dimensions: usize, points: &[[f32; 3]]) -> Vec<f32> {
    sample("sample_floats", texture, dimensions, points).into_iter().map(|[first, ..]| first).collect()
}

/// Enqueues a slow copy of a texture of 2 x 2 words.
fn read(stream: &Stream, texture: &Texture) -> Result<cuda_wrap::Buffer<u32>> {
    let (mut out, read) = (stream.zeros(4)?, kernel::<(u64, *mut u32, u32)>("slow_read"));
    // SAFETY: the kernel writes four words.
    unsafe { read.launch(stream, LaunchConfig::new(1, (2, 2)), (texture, &mut out, spins())) }.map(|()| out)
}

/// Enqueues a slow addition to a surface of 2 x 2 words.
fn add(stream: &Stream, surface: &mut Surface, value: u32) -> Result<()> {
    let add = kernel::<(u64, u32, u32, u32)>("slow_add");
    // SAFETY: the block is as large as the surface.
    unsafe { add.launch(stream, LaunchConfig::new(1, (2, 2)), (surface, 2, value, spins())) }
}

fn each_address_mode_gives_its_element() {
    let array = context().array_from(&[1f32, 2.0, 3.0], &[3]).unwrap();
    let centres: Vec<_> = (-4..7).map(|index| [(index as f32 + 0.5) / 3.0, 0.0, 0.0]).collect();
    for (mode, expected) in [
        (AddressMode::Clamp, [1u8, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3]),
        (AddressMode::Border, [9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 9]),
        (AddressMode::Wrap, [3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1]),
        (AddressMode::Mirror, [3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1]),
    ] {
        let sampling = POINT.with_address(mode).with_border_color([9.0; 4]).with_normalized_coordinates();
        assert_eq!(
            floats(&array.texture(sampling).unwrap(), 1, &centres),
            expected.map(f32::from),
            "{mode:?}"
        );
    }
    let edges = [0.0, 0.5, 2.75, 4.0].map(|x| [x, 0.0, 0.0]);
    let texture = array.texture(LINEAR.with_address(AddressMode::Border)).unwrap();
    assert_eq!(floats(&texture, 1, &edges), [0.5, 1.0, 2.25, 0.0]);
}

fn each_axis_has_its_own_mode() {
    let array = context().array_from(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], &[2, 2, 2]).unwrap();
    let modes = [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Border];
    let texture = array.texture(POINT.with_address_by_axis(modes).with_normalized_coordinates()).unwrap();
    let points = [[1.25, 0.25, 0.75], [0.25, 1.25, 0.25], [0.25, 0.25, 1.25], [-0.25, -0.25, 0.75]];
    assert_eq!(floats(&texture, 3, &points), [5.0, 3.0, 0.0, 6.0]);
}

fn the_linear_filter_stays_near_the_exact_blend() {
    let mut rng = fastrand::Rng::with_seed(3);
    for extent in [&[9][..], &[5, 6], &[4, 3, 5]] {
        let host: Vec<f32> = (0..extent.iter().product()).map(|_| rng.f32()).collect();
        let texture = context().array_from(&host, extent).unwrap().texture(LINEAR).unwrap();
        let points: Vec<_> = (0..200).map(|_| [(); 3].map(|()| rng.f32() * 8.0 - 1.0)).collect();
        for (point, value) in points.iter().zip(floats(&texture, extent.len(), &points)) {
            let corner = |corner: usize| {
                let (mut index, mut weight) = (0, 1.0);
                for (axis, &length) in extent.iter().enumerate().rev() {
                    let at = (point[axis] - 0.5).floor() + (corner >> axis & 1) as f32;
                    index = index * length + (at as usize).min(length - 1);
                    weight *= 1.0 - (point[axis] - 0.5 - at).abs();
                }
                host[index] * weight
            };
            let exact: f32 = (0..1 << extent.len()).map(corner).sum();
            assert!(
                (value - exact).abs() <= extent.len() as f32 / 128.0,
                "{value}, not {exact}, at {point:?}"
            );
        }
    }
}

fn each_element_type_gives_its_values_and_its_border() {
    /// The one element, and the border beside it.
    fn get<T: Texel, V: Pod>(name: &str, element: T, sampling: Sampling) -> Vec<[V; 4]> {
        let array = context().array_from(&[element], &[1, 1]).unwrap();
        let texture = array.texture(sampling.with_address(AddressMode::Border)).unwrap();
        sample(name, &texture, 2, &[[0.5, 0.5, 0.0], [1.5, 0.5, 0.0]])
    }
    let (integers, floats, fractions) = ("sample_integers", "sample_floats", POINT.with_normalized_values());
    let (signed, unsigned) =
        (POINT.with_border_color([-7.0, 0.0, 1.0, 127.0]), POINT.with_border_color([7.0, 0.0, 1.0, 255.0]));
    assert_eq!(get::<_, i32>(integers, [0u8, 1, 128, 255], unsigned), [[0, 1, 128, 255], [7, 0, 1, 255]]);
    assert_eq!(get::<_, i32>(integers, [0i8, -1, -128, 127], signed), [[0, -1, -128, 127], [-7, 0, 1, 127]]);
    assert_eq!(get::<_, i32>(integers, [65535u16; 4], unsigned), [[65535; 4], [7, 0, 1, 255]]);
    assert_eq!(get::<_, i32>(integers, [-300i16; 4], POINT), [[-300; 4], [0; 4]]);
    assert_eq!(get::<_, i32>(integers, [i32::MIN; 4], signed), [[i32::MIN; 4], [-7, 0, 1, 127]]);
    assert_eq!(get::<_, u32>(integers, [u32::MAX; 4], unsigned), [[u32::MAX; 4], [7, 0, 1, 255]]);
    assert_eq!(get::<_, f32>(floats, [-1.5f32; 4], signed), [[-1.5; 4], [-7.0, 0.0, 1.0, 127.0]]);
    let white = fractions.with_border_color([1.0; 4]);
    assert_eq!(get::<_, f32>(floats, [0u8, 51, 255, 255], white), [[0.0, 0.2, 1.0, 1.0], [1.0; 4]]);
    assert_eq!(get::<_, f32>(floats, [0, i16::MIN, -32767, 32767], fractions)[0], [0.0, -1.0, -1.0, 1.0]);
    #[cfg(feature = "half")]
    assert_eq!(get::<_, f32>(floats, [1.5, -0.25].map(half::f16::from_f32), POINT)[0][..2], [1.5, -0.25]);
}

fn textures_over_rows_skip_the_padding() {
    let (stream, points) = (stream(), [[0.5, 0.5, 0.0], [1.0, 1.0, 0.0], [9.0, 9.0, 0.0]]);
    let mut pitched = context().pitched_zeros::<f32>(3, 2).unwrap();
    stream.fill(pitched.as_bytes_mut(), 0x7f).unwrap();
    stream.copy_2d(Rows::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3, 2).unwrap(), pitched.rows_mut()).unwrap();
    assert_eq!(floats(&pitched.texture(LINEAR).unwrap(), 2, &points), [1.0, 3.0, 6.0]);
    let corner = pitched.rows().window(..2, 1..).unwrap();
    assert_eq!(floats(&corner.texture(LINEAR).unwrap(), 2, &points), [4.0, 4.5, 5.0]);
    let plain = context().upload(&(0..16u8).map(f32::from).collect::<Vec<_>>()).unwrap();
    assert_eq!(
        floats(&Rows::new(&plain, 8, 2).unwrap().texture(LINEAR).unwrap(), 2, &points),
        [0.0, 4.5, 15.0]
    );
}

fn what_the_driver_would_ignore_or_refuse_is_named() {
    let (context, kind) = (context(), ErrorKind::InvalidInput);
    let (bytes, words) =
        (context.array_zeros::<u8>(&[2]).unwrap(), context.array_zeros::<i32>(&[2]).unwrap());
    assert_fails(
        bytes.texture(LINEAR),
        kind,
        &["linear filter needs floats", "u8", "with_normalized_values"],
    );
    assert_fails(words.texture(LINEAR), kind, &["linear filter needs floats", "i32", "store f32"]);
    assert_fails(words.texture(POINT.with_normalized_values()), kind, &["8 or 16 bits", "not i32"]);
    assert_fails(
        bytes.texture(POINT.with_address(AddressMode::Mirror)),
        kind,
        &["Mirror", "normalized_coord"],
    );
    assert_fails(bytes.texture(POINT.with_border_color([256.0; 4])), kind, &["border 256", "0.0..=255.0"]);
    assert_fails(bytes.texture(POINT.with_border_color([0.5; 4])), kind, &["0.5 is not whole", "gives u8"]);
    assert_fails(
        bytes.texture(POINT.with_border_color([2.0; 4]).with_normalized_values()),
        kind,
        &["0.0..=1.0"],
    );
    bytes
        .texture(POINT.with_address_by_axis([AddressMode::Clamp, AddressMode::Wrap, AddressMode::Wrap]))
        .unwrap();

    let (pitched, buffer) =
        (context.pitched_zeros::<u8>(8, 2).unwrap(), context.zeros::<u8>(1 << 22).unwrap());
    let over = |width, height| Rows::new(&buffer.slice(..width * height)?, width, height)?.texture(POINT);
    assert_fails(Rows::new(&[0u8; 64], 32, 2).unwrap().texture(POINT), kind, &["on the host"]);
    assert_fails(
        pitched.rows().window(1.., ..).unwrap().texture(POINT),
        kind,
        &["start at a multiple of 512"],
    );
    assert_fails(over(40, 2), kind, &["pitch must be a multiple of 32", "it is 40"]);
    assert_fails(over(32, 0), kind, &["cannot be empty", "32 x 0"]);
    assert_fails(over(32, 70000), kind, &["32 x 70000 is too large", "131072 x 65000"]);

    let (elsewhere, stream) = (device().create_context().unwrap(), stream());
    let mut foreign = elsewhere.array_zeros::<u32>(&[2, 2]).unwrap();
    assert_fails(read(&stream, &foreign.texture(POINT).unwrap()), ErrorKind::WrongContext, &["the texture"]);
    assert_fails(add(&stream, &mut foreign.surface().unwrap(), 1), ErrorKind::WrongContext, &["the surface"]);
}

fn surfaces_of_each_dimension_read_and_write() {
    let (stream, add) = (stream(), kernel::<(u64, u32, u32, u32)>("slow_add"));
    for (dimensions, block) in [(1, [24, 1, 1]), (2, [8, 3, 1]), (3, [4, 3, 2])] {
        let mut array = context().array_from(&Vec::from_iter(0..24u32), &block[..dimensions]).unwrap();
        let arguments = (&mut array.surface().unwrap(), dimensions as u32, 100, 0);
        // SAFETY: the block is as large as the surface.
        unsafe { add.launch(&stream, LaunchConfig::new(1, block), arguments) }.unwrap();
        assert_eq!(stream.download_array(&array).unwrap(), Vec::from_iter(100..124));
    }
}

fn launches_are_ordered_with_the_memory_behind_their_objects() {
    let run = || -> Result<()> {
        let (context, [a, b, c]) = (context(), [stream(), stream(), stream()]);
        let mut array = context.array_from(&[1u32, 2, 3, 4], &[2, 2])?;
        let (texture, mut surface, mut second) = (array.texture(POINT)?, array.surface()?, array.surface()?);
        add(&a, &mut surface, 10)?;
        let after_one = read(&b, &texture)?;
        add(&c, &mut second, 100)?;
        let after_two = read(&a, &texture)?;
        b.copy_3d(Volume::new(&[0; 4], &[2, 2])?, &mut array)?;
        add(&c, &mut surface, 5)?;
        assert_eq!(b.download_array(&array)?, [5; 4]);
        assert_eq!(
            [c.download(&after_one)?, c.download(&after_two)?],
            [[11, 12, 13, 14], [111, 112, 113, 114]]
        );

        let mut pitched = context.pitched_zeros::<u32>(2, 2)?;
        let texture = pitched.texture(POINT)?;
        add(&a, &mut surface, 1)?;
        a.copy_3d(&array, pitched.rows_mut())?;
        let seen = read(&b, &texture)?;
        c.copy_2d(Rows::new(&[0; 4], 2, 2)?, pitched.rows_mut())?;
        assert_eq!(c.download(&seen)?, [6; 4]);
        Ok(())
    };
    run().unwrap();
}

fn objects_keep_their_memory_and_launches_their_objects() {
    let run = || -> Result<()> {
        let (context, stream) = (context(), stream());
        let (mut array, mut pitched) = (context.array_zeros::<u32>(&[2, 2])?, context.pitched_zeros(2, 2)?);
        stream.copy_2d(Rows::new(&[8u32; 4], 2, 2)?, pitched.rows_mut())?;
        let (mut surface, textures) = (array.surface()?, [array.texture(POINT)?, pitched.texture(POINT)?]);
        assert_fails(array.close(), ErrorKind::InUse, &["the array", "the texture made", "the surface made"]);
        assert_fails(
            pitched.close(),
            ErrorKind::InUse,
            &["the buffer", "gone: the texture made at", file!()],
        );
        assert_fails(textures[0].clone().close(), ErrorKind::InUse, &["1 other handle"]);
        add(&stream, &mut surface, 3)?;
        drop(surface);
        let [first, second] = textures.map(|texture| read(&stream, &texture));
        assert_eq!([stream.download(&*first?)?, stream.download(&*second?)?], [[3; 4], [8; 4]]);
        Ok(())
    };
    run().unwrap();
}

fn textures_follow_pooled_managed_and_growing_memory() {
    fn over(words: &DeviceSlice<u32>) -> Result<Texture> {
        Rows::new(words, 8, 2)?.window(..2, ..)?.texture(POINT)
    }
    let run = || -> Result<()> {
        let (context, [a, b]) = (context(), [stream(), stream()]);
        // The stream would give a dropped buffer's memory to the next of its size.
        let pooled = a.upload(&[1; 16]).and_then(|buffer| over(&buffer))?;
        let _next = a.upload(&[9u32; 16])?;
        assert_eq!(b.download(&*read(&b, &pooled)?)?, [1; 4]);

        let mut managed = context.managed_zeros(16)?;
        let texture = over(&managed)?;
        a.fill(&mut managed, 2)?;
        let seen = read(&b, &texture)?;
        a.fill(&mut managed, 9)?;
        assert_eq!(a.download(&seen)?, [2; 4]);

        let mut growing = context.growing_buffer(1 << 22)?;
        growing.resize(&a, 16)?;
        let texture = over(&growing)?;
        growing.resize(&a, 1 << 20)?;
        a.fill(&mut growing, 3)?;
        let seen = read(&b, &texture)?;
        growing.resize(&a, 0)?;
        assert_fails(growing.shrink_to_fit(), ErrorKind::InUse, &["a texture"]);
        drop(growing);
        assert_eq!([a.download(&seen)?, a.download(&*read(&a, &texture)?)?], [[3; 4]; 2]);
        Ok(())
    };
    run().unwrap();
}

fn a_graph_keeps_objects_and_can_be_updated_to_others() {
    let run = || -> Result<()> {
        let (context, stream, other) = (context(), stream(), stream());
        // A capture cannot load the module.
        drop(kernel::<cuda_wrap::Untyped>("slow_add"));
        let (mut array, mut start) = (context.array_zeros(&[2, 2])?, stream.upload(&[1u32; 4])?);
        let (texture, mut surface) = (array.texture(POINT)?, array.surface()?);
        let (mut graph, out) = stream.capture_with(|| {
            assert_fails(context.array_zeros::<u8>(&[1]), ErrorKind::Capture, &["create an array"]);
            assert_fails(array.texture(POINT), ErrorKind::Capture, &["create a texture"]);
            assert_fails(array.surface(), ErrorKind::Capture, &["create a surface"]);
            assert_fails(stream.download_array(&array), ErrorKind::Capture, &["copy to host memory"]);
            stream.copy_3d(Volume::new(&start, &[2, 2])?, &mut array)?;
            add(&other, &mut surface, 10)?;
            read(&stream, &texture)
        })?;
        assert_fails(surface.close(), ErrorKind::InUse, &["the graph"]);
        drop(texture);
        for value in [1, 2] {
            stream.fill(&mut start, value)?;
            // SAFETY: the graph keeps all that it uses.
            unsafe { graph.launch(&other) }?;
            assert_eq!([stream.download_array(&array)?, stream.download(&out)?], [[value + 10; 4]; 2]);
        }

        let first = array.texture(POINT)?;
        let mut graph = stream.capture(|| read(&stream, &first).map(drop))?;
        let second = context.array_from(&[7u32; 4], &[2, 2])?.texture(POINT)?;
        let out = graph.update(&stream, || read(&stream, &second))?;
        drop(second);
        // SAFETY: as above.
        unsafe { graph.launch(&other) }?;
        assert_eq!(stream.download(&out)?, [7; 4]);

        // The driver changes the copy in place only if it has one row.
        for (value, extent) in [(3u32, &[2, 2][..]), (4, &[2, 2]), (5, &[4]), (6, &[4])] {
            let (from, mut to) = (stream.upload(&[value; 4])?, context.array_zeros(extent)?);
            graph.update(&stream, || stream.copy_3d(Volume::new(&from, extent)?, &mut to))?;
            // SAFETY: as above.
            unsafe { graph.launch(&other) }?;
            assert_eq!(stream.download_array(&to)?, [value; 4]);
        }
        Ok(())
    };
    run().unwrap();
}

fn lists_and_structs_order_their_objects() {
    struct Material<'a>(&'a Texture);
    // SAFETY: it passes and declares the texture.
    unsafe impl Arg<[u64; 1]> for Material<'_> {
        fn to_param(&self) -> [u64; 1] {
            [self.0.as_raw()]
        }

        fn declare(&self, uses: &mut Uses<'_, '_>) {
            Arg::declare(&self.0, uses);
        }
    }
    let run = || -> Result<()> {
        let ([a, b], config) = ([stream(), stream()], LaunchConfig::new(1, (2, 2)));
        let read = kernel::<([u64; 1], *mut u32, u32)>("slow_read");
        let add = kernel::<cuda_wrap::Untyped>("slow_add");
        let mut array = context().array_zeros::<u32>(&[2, 2])?;
        let (texture, mut surface) = (array.texture(POINT)?, array.surface()?);
        let (mut listed, mut wrapped) = (b.zeros::<u32>(4)?, b.zeros::<u32>(4)?);
        let mut adding = ArgList::new();
        adding.surface(&mut surface).value(2u32).value(5u32).value(spins());
        // SAFETY: the arguments fit the kernels, whose blocks are as large as the array.
        unsafe {
            add.launch_list(&a, config, &adding)?;
            read.launch_list(&b, config, ArgList::new().texture(&texture).write(&mut listed).value(0u32))?;
            add.launch_list(&a, config, &adding)?;
            read.launch(&b, config, (Material(&texture), &mut wrapped, 0))?;
        }
        assert_eq!([b.download(&listed)?, b.download(&wrapped)?], [[5; 4], [10; 4]]);
        Ok(())
    };
    run().unwrap();
}

fn threads_share_a_texture() {
    let mut array = context().array_zeros::<u32>(&[2, 2]).unwrap();
    let (texture, mut surface) = (array.texture(POINT).unwrap(), array.surface().unwrap());
    for round in 1..4 {
        add(&stream(), &mut surface, 1).unwrap();
        let check = || {
            let (stream, own) = (stream(), array.texture(POINT).unwrap());
            for texture in [&texture, &own] {
                assert_eq!(stream.download(&read(&stream, texture).unwrap()).unwrap(), [round; 4]);
            }
        };
        thread::scope(|scope| _ = [(); 8].map(|()| scope.spawn(check)));
    }
}

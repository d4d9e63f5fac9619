//! Arrays, and copies of boxes.

use std::fmt::Debug;
use std::ops::Range;

use cuda_wrap::cleanup::{self, ResourceKind};
use cuda_wrap::cuda_sys::driver::{CUDA_MEMCPY2D, CUmemorytype};
use cuda_wrap::extend::{self, Work};
use cuda_wrap::{ErrorKind, Result, Rows, RowsMut, Texel, Uses, Volume, VolumeMut};

use crate::support::{Test, assert_mentions, test};
use crate::{assert_fails, context, device, spins, stream, testing};

pub fn tests() -> Vec<Test> {
    vec![
        test(every_element_type_and_shape_starts_as_zeros_and_keeps_its_bytes),
        test(windows_between_every_kind_of_memory_agree_with_the_host),
        test(rows_are_boxes_of_one_slice),
        test(bad_extents_are_named_with_their_limits),
        test(bad_copies_are_refused_and_empty_ones_do_nothing),
        test(copies_and_declared_work_are_ordered_between_streams),
        test(arrays_count_against_the_memory_limit).isolated(),
    ]
}

fn every_element_type_and_shape_starts_as_zeros_and_keeps_its_bytes() {
    fn check<T: Texel + Debug>() -> Result<()> {
        let (context, stream, mut rng) = (context(), stream(), fastrand::Rng::with_seed(1));
        for extent in [&[1][..], &[37], &[5, 1], &[9, 13], &[1, 1, 1], &[3, 6, 7]] {
            let mut host = vec![T::zeroed(); extent.iter().product()];
            let zeros = stream.download_array(&context.array_zeros::<T>(extent)?)?;
            assert_eq!(bytemuck::cast_slice::<T, u8>(&zeros), bytemuck::cast_slice::<T, u8>(&host));
            rng.fill(bytemuck::cast_slice_mut(&mut host));
            let array = context.array_from(&host, extent)?;
            assert_eq!((array.extent(), array.context()), (extent, &context));
            let back = stream.download_array(&array)?;
            assert_eq!(bytemuck::cast_slice::<T, u8>(&back), bytemuck::cast_slice::<T, u8>(&host));
        }
        Ok(())
    }
    let checks =
        [check::<u8>, check::<[i8; 4]>, check::<[u16; 2]>, check::<i16>, check::<i32>, check::<[f32; 4]>];
    checks.into_iter().try_for_each(|check| check()).unwrap();
    #[cfg(feature = "half")]
    check::<[half::f16; 2]>().unwrap();
}

fn windows_between_every_kind_of_memory_agree_with_the_host() {
    const EXTENT: [usize; 3] = [7, 5, 4];
    fn places([x, y, z]: [Range<usize>; 3]) -> Vec<usize> {
        let rows = z.flat_map(|z| y.clone().map(move |y| (z * EXTENT[1] + y) * EXTENT[0]));
        rows.flat_map(|row| x.clone().map(move |x| row + x)).collect()
    }
    let run = || -> Result<()> {
        let (context, stream, mut rng) = (context(), stream(), fastrand::Rng::with_seed(2));
        let source: Vec<u16> = (1..=140).collect();
        let (in_buffer, in_array) = (stream.upload(&source)?, context.array_from(&source, &EXTENT)?);
        let (mut host, mut models) = (vec![0; 140], [(); 3].map(|()| vec![0; 140]));
        let (mut buffer, mut array) = (stream.zeros(140)?, context.array_zeros(&EXTENT)?);
        for round in 0..90 {
            let size = EXTENT.map(|length| rng.usize(1..=length));
            let [read, written] = [(); 2].map(|()| {
                [0, 1, 2].map(|axis| {
                    let start = rng.usize(..=EXTENT[axis] - size[axis]);
                    start..start + size[axis]
                })
            });
            let from = [Volume::new(&source, &EXTENT)?, Volume::new(&in_buffer, &EXTENT)?, in_array.volume()];
            let to = match round % 3 {
                0 => VolumeMut::new(&mut host, &EXTENT)?,
                1 => VolumeMut::new(&mut buffer, &EXTENT)?,
                _ => array.volume_mut(),
            };
            let ([a, b, c], [x, y, z]) = (read.clone(), written.clone());
            // A window of a window counts from the first one's corner.
            let from = from[round / 3 % 3].window(a.start.., .., c)?.window(..a.len(), b, ..)?;
            stream.copy_3d(from, to.window(x, y, z)?)?;
            for (from, to) in places(read).into_iter().zip(places(written)) {
                models[round % 3][to] = source[from];
            }
            assert_eq!([host.clone(), stream.download(&buffer)?, stream.download_array(&array)?], models);
        }
        Ok(())
    };
    run().unwrap();
}

fn rows_are_boxes_of_one_slice() {
    let (context, stream) = (context(), stream());
    let mut pitched = context.pitched_zeros::<u32>(3, 2).unwrap();
    let (mut array, mut host) = (context.array_zeros(&[2, 2, 2]).unwrap(), [0; 6]);
    stream.copy_3d(Rows::new(&[1, 2, 3, 4, 5, 6], 3, 2).unwrap(), pitched.rows_mut()).unwrap();
    let (right, back) =
        (pitched.rows().window(1.., ..).unwrap(), array.volume_mut().window(.., .., 1..).unwrap());
    stream.copy_3d(right, back).unwrap();
    assert_eq!(stream.download_array(&array).unwrap(), [0, 0, 0, 0, 2, 3, 5, 6]);
    let left = pitched.rows_mut().window(..2, ..).unwrap();
    stream.copy_3d(array.volume().window(.., .., 1..).unwrap(), left).unwrap();
    stream.copy_3d(pitched.rows(), RowsMut::new(&mut host, 3, 2).unwrap()).unwrap();
    assert_eq!(host, [2, 3, 3, 5, 6, 6]);
}

fn bad_extents_are_named_with_their_limits() {
    let (context, kind) = (context(), ErrorKind::InvalidInput);
    let zeros = |extent: &[usize]| context.array_zeros::<u8>(extent);
    assert_fails(zeros(&[]), kind, &["one to three lengths, not 0"]);
    assert_fails(zeros(&[1; 4]), kind, &["one to three lengths, not 4"]);
    assert_fails(zeros(&[4, 0]), kind, &["an array cannot be empty", "4 x 0"]);
    assert_fails(zeros(&[4, 0, 4]), kind, &["an array cannot be empty", "4 x 0 x 4"]);
    assert_fails(zeros(&[1 << 20]), kind, &["an array of 1048576 is too large", "is 131072"]);
    assert_fails(zeros(&[2, 65537]), kind, &["2 x 65537", "131072 x 65536"]);
    assert_fails(zeros(&[usize::MAX; 3]), kind, &["16384 x 16384 x 16384"]);
    assert_fails(context.array_from(&[0u8; 5], &[2, 3]), kind, &["5 elements", "2 x 3"]);
    assert_fails(Volume::new(&[0u8; 0], &[1 << 63, 2]), kind, &["0 elements"]);
    // These are too large only for a surface.
    assert_fails(zeros(&[100_000]).unwrap().surface(), kind, &["a surface of 100000", "32768"]);
    assert_fails(zeros(&[1, 1, 20000]).unwrap().surface(), kind, &["1 x 1 x 20000", "16384"]);
}

fn bad_copies_are_refused_and_empty_ones_do_nothing() {
    let (stream, kind) = (stream(), ErrorKind::InvalidInput);
    let mut array = context().array_from(&[1u8; 6], &[3, 2]).unwrap();
    let turned = Volume::new(&[0; 6], &[2, 3]).unwrap();
    assert_fails(stream.copy_3d(turned, &mut array), kind, &["2 x 3 x 1", "3 x 2 x 1"]);
    assert_fails(array.volume().window(..4, .., ..), kind, &["0..4", "3 columns"]);
    assert_fails(array.volume_mut().window(.., .., 1..2), kind, &["1..2", "1 slices"]);
    let nothing = Volume::new(&[0u8; 0], &[3, 0]).unwrap();
    stream.copy_3d(nothing, array.volume_mut().window(.., 2.., ..).unwrap()).unwrap();
    let elsewhere = device().create_context().unwrap().stream().unwrap();
    assert_fails(elsewhere.download_array(&array), ErrorKind::WrongContext, &["the array of", "belongs to"]);
    assert_eq!(stream.download_array(&array).unwrap(), [1; 6]);
}

fn copies_and_declared_work_are_ordered_between_streams() {
    let run = || -> Result<()> {
        let (context, streams) = (context(), [stream(), stream(), stream()]);
        let (mut first, mut second) = (context.array_zeros(&[2, 2])?, context.array_zeros(&[2, 2])?);
        let (mut buffer, fill) = (streams[0].zeros(4)?, testing::<(*mut u32, u32, u32, u32)>("slow_fill"));
        // SAFETY: the kernel writes four elements.
        unsafe {
            fill.launch(&streams[0], cuda_wrap::LaunchConfig::new(1, 4), (&mut buffer, 7, 4, spins()))
        }?;
        streams[1].copy_3d(Volume::new(&buffer, &[2, 2])?, &mut first)?;
        streams[2].copy_3d(&first, &mut second)?;
        streams[0].copy_3d(Volume::new(&[9; 4], &[2, 2])?, &mut first)?;
        assert_eq!(
            [streams[1].download_array(&second)?, streams[1].download_array(&first)?],
            [[7; 4], [9; 4]]
        );

        // SAFETY: as above.
        unsafe {
            fill.launch(&streams[0], cuda_wrap::LaunchConfig::new(1, 4), (&mut buffer, 8, 4, spins()))
        }?;
        streams[0].copy_3d(Volume::new(&buffer, &[2, 2])?, &mut first)?;
        let top_row = CUDA_MEMCPY2D {
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_ARRAY,
            srcArray: first.as_raw(),
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_ARRAY,
            dstArray: second.as_raw(),
            WidthInBytes: 8,
            Height: 1,
            ..Default::default()
        };
        let declare = |uses: &mut Uses<'_, '_>| {
            uses.read_array(&first);
            uses.write_array(&second);
        };
        // SAFETY: both arrays have that row, and are declared.
        let copy = || unsafe { cuda_wrap::checked::cuMemcpy2DAsync(&top_row, streams[1].as_raw()) };
        extend::submit(&streams[1], Work::Capturable, declare, copy)?;
        assert_eq!(streams[2].download_array(&second)?, [8, 8, 7, 7]);
        Ok(())
    };
    run().unwrap();
}

fn arrays_count_against_the_memory_limit() {
    let (context, device) = (context(), device());
    let too_much = context.array_zeros::<[f32; 4]>(&[16384; 3]);
    assert_fails(too_much, ErrorKind::OutOfMemory, &["cuArray3DCreate", "requested", "free of"]);
    device.set_memory_limit(Some(1 << 20));
    let array = context.array_zeros::<[u8; 4]>(&[512, 256]).unwrap();
    let line = cleanup::live().into_iter().find(|resource| resource.kind() == ResourceKind::Array).unwrap();
    assert_eq!((device.memory_in_use(), line.bytes()), (1 << 19, 1 << 19));
    assert_mentions(line, &["array of 524288 bytes", file!()]);
    assert_fails(
        context.array_zeros::<f32>(&[512, 257]),
        ErrorKind::MemoryLimit,
        &["524288 bytes are in use"],
    );
    assert_fails(context.zeros::<u8>(600_000), ErrorKind::MemoryLimit, &["524288 bytes are in use"]);
    let texture = array.texture(Default::default()).unwrap();
    assert_fails(
        array.close(),
        ErrorKind::InUse,
        &["the array of 524288 bytes", "gone: the texture made at"],
    );
    assert_eq!(device.memory_in_use(), 1 << 19);
    texture.close().unwrap();
    assert_eq!(device.memory_in_use(), 0);
    context.array_zeros::<f32>(&[512, 512]).unwrap();
    // The padding counts, which here is most of it.
    assert_fails(context.array_zeros::<u8>(&[1, 20000]), ErrorKind::MemoryLimit, &["requested"]);

    device.set_memory_limit(None);
    for extent in [&[32768][..], &[1000, 1000], &[1, 1, 16384]] {
        let before = context.memory_info().unwrap().free;
        let _arrays = [(); 8].map(|()| context.array_zeros::<f32>(extent).unwrap());
        let (taken, counted) =
            (before.saturating_sub(context.memory_info().unwrap().free), device.memory_in_use());
        // Other processes may be using a GPU.
        assert!(taken == counted || !crate::support::simulated(), "{extent:?} took {taken}, not {counted}");
    }
}

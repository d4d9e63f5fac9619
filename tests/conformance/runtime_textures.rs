//! The runtime's arrays, textures and channel formats.

use cuda_sys::runtime::{
    self as rt, cudaChannelFormatKind as K, cudaMemcpyKind as Kind, v13::cudaResourceDesc,
};

use crate::facts::short_name;
use crate::prelude::*;
use crate::texture_layers::read;

pub fn tests() -> Vec<Test> {
    let tests = [
        fact(a_format_has_one_two_or_four_equal_channels),
        fact(a_run_of_bytes_goes_on_into_the_next_row),
        fact(a_copy_must_fit_its_array_and_its_direction),
        fact(a_texture_is_checked_and_described),
    ];
    tests.map(|test| test.isolated().needs("cudart", || rt::LIBRARY.load().is_ok())).into()
}

const UP: Kind = Kind::cudaMemcpyHostToDevice;
const DOWN: Kind = Kind::cudaMemcpyDeviceToHost;

fn format([x, y, z, w]: [i32; 4], f: K) -> rt::cudaChannelFormatDesc {
    rt::cudaChannelFormatDesc { x, y, z, w, f }
}

pub fn floats(width: usize, height: usize) -> rt::cudaArray_t {
    get!(|array| rt::cudaMallocArray(
        array,
        &format([32, 0, 0, 0], K::cudaChannelFormatKindFloat),
        width,
        height,
        0
    ))
}

fn a_format_has_one_two_or_four_equal_channels() {
    let (array, unsigned, float) =
        (&mut null_mut(), K::cudaChannelFormatKindUnsigned, K::cudaChannelFormatKindFloat);
    for (bits, kind) in
        [([8, 8, 8, 0], unsigned), ([8, 16, 0, 0], unsigned), ([8, 0, 8, 0], unsigned), ([8, 0, 0, 0], float)]
    {
        returns!(InvalidChannelDescriptor: rt::cudaMallocArray(array, &format(bits, kind), 8, 4, 0));
    }
    let halves = format([16, 16, 0, 0], float);
    returns!(InvalidValue: rt::cudaMallocArray(array, &halves, 0, 0, 0), rt::cudaMallocArray(array, &halves, 8, 4, 1));
    must!(rt::cudaMallocArray(array, &halves, 8, 0, 0));
    let (found, size) = (
        get!(|found| rt::cudaGetChannelDesc(found, *array)),
        get!(|size| rt::cudaArrayGetInfo(null_mut(), size, null_mut(), *array)),
    );
    same!((found.x, found.y, found.z, found.f, size.width, size.height), (16, 16, 0, float, 8, 0));
    returns!(InvalidResourceHandle: rt::cudaGetChannelDesc(&mut Default::default(), null()));
    returns!(Success: rt::cudaFreeArray(*array), rt::cudaFreeArray(null_mut()), rt::cudaFreeMipmappedArray(null_mut()));
}

fn a_run_of_bytes_goes_on_into_the_next_row() {
    let (first, second, values, mut column) = (floats(2, 3), floats(2, 3), [1_u32, 2, 3, 4, 5], [0_u32; 3]);
    must!(rt::cudaMemcpyToArray(first, 4, 0, values.as_ptr().cast(), 20, UP));
    must!(rt::cudaMemcpyArrayToArray(second, 0, 0, first, 4, 0, 20, Kind::cudaMemcpyDeviceToDevice));
    must!(rt::cudaMemcpy2DFromArray(column.as_mut_ptr().cast(), 4, second, 0, 0, 4, 3, DOWN));
    same!(column, [1, 3, 5]);
    returns!(InvalidValue: rt::cudaMemcpyToArray(first, 4, 1, values.as_ptr().cast(), 16, UP));
}

fn a_copy_must_fit_its_array_and_its_direction() {
    let (array, host) = (floats(8, 4), pageable(512));
    returns!(InvalidMemcpyDirection:
        rt::cudaMemcpyToArray(array, 0, 0, host, 8, DOWN),
        rt::cudaMemcpyToArray(array, 0, 0, host, 8, Kind::cudaMemcpyHostToHost),
        rt::cudaMemcpyFromArray(host, array, 0, 0, 8, UP),
        rt::cudaMemcpy2DArrayToArray(array, 0, 0, floats(8, 0), 0, 0, 32, 1, UP),
    );
    returns!(InvalidPitchValue: rt::cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 2, UP));
    returns!(InvalidValue:
        rt::cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 1, UP),
        rt::cudaMemcpy2DToArray(array, 0, 0, host, 64, 64, 1, UP),
    );
    returns!(InvalidResourceHandle: rt::cudaMemcpy2DToArray(null_mut(), 0, 0, host, 32, 32, 1, UP));
    returns!(Success: rt::cudaMemcpy2DToArray(array, 0, 0, host, 0, 16, 1, UP));
}

fn a_texture_is_checked_and_described() {
    // The structure of cudart 13 begins with that of 12.
    let is_12 = get!(|version| rt::cudaRuntimeGetVersion(version)) < 13000;
    let create = |array, sampling: rt::cudaTextureDesc| {
        let (mut resource, mut texture) = (cudaResourceDesc::default(), 0);
        resource.res.array.array = array;
        let status = match is_12 {
            true => call!(rt::v12::cudaCreateTextureObject(
                &mut texture,
                (&raw const resource).cast(),
                &sampling,
                null()
            )),
            false => call!(rt::v13::cudaCreateTextureObject(&mut texture, &resource, &sampling, null())),
        };
        (short_name(status.name()), texture)
    };
    let bytes = get!(|array| rt::cudaMallocArray(
        array,
        &format([8, 0, 0, 0], K::cudaChannelFormatKindUnsigned),
        2,
        1,
        0
    ));
    must!(rt::cudaMemcpyToArray(bytes, 0, 0, [0_u8, 255].as_ptr().cast(), 2, UP));
    let blending = rt::cudaTextureDesc {
        filterMode: rt::cudaTextureFilterMode::cudaFilterModeLinear,
        ..Default::default()
    };
    let fractions =
        rt::cudaTextureDesc { readMode: rt::cudaTextureReadMode::cudaReadModeNormalizedFloat, ..blending };
    same!(create(bytes, blending).0, "InvalidFilterSetting");
    same!(create(floats(8, 0), fractions).0, "InvalidNormSetting");
    same!(create(null_mut(), blending).0, "InvalidResourceHandle");

    let (_, texture) = create(bytes, fractions);
    same!(read("2d", "[t, {x, y}]", texture, [[0.5, 0.5, 0.0], [1.5, 0.5, 0.0]]), [0.0, 1.0]);
    let found = get!(|found| rt::cudaGetTextureObjectTextureDesc(found, texture));
    same!((found.readMode, found.filterMode), (fractions.readMode, fractions.filterMode));
    let resource: cudaResourceDesc = match is_12 {
        true => get!(|found| rt::v12::cudaGetTextureObjectResourceDesc(
            <*mut cudaResourceDesc>::cast(found),
            texture
        )),
        false => get!(|found| rt::v13::cudaGetTextureObjectResourceDesc(found, texture)),
    };
    // SAFETY: it is the texture of an array.
    same!(unsafe { resource.res.array.array }, bytes);
    returns!(Success: rt::cudaDestroyTextureObject(texture));
}

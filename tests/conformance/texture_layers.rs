//! Layered, cubemap and mipmapped arrays, gathers and queries, and the copies of an array's first row.

use CUaddress_mode as M;

use crate::prelude::*;
use crate::textures::{FLOAT, array, copy, described, linear, point, surface, texture, whole};

pub fn tests() -> Vec<Test> {
    vec![
        fact(layers_and_faces_need_a_shape_that_fits),
        fact(a_mipmap_halves_all_but_its_layers),
        fact(a_row_copy_stays_in_the_first_row),
        fact(a_box_can_be_copied_between_contexts),
        fact(a_layer_is_clamped_and_never_blended),
        fact(a_direction_picks_a_face),
        fact(a_gather_gives_the_four_corners),
        fact(a_level_of_detail_picks_and_blends_levels),
        fact(a_surface_counts_layers_and_faces_alike),
        fact(a_kernel_can_ask_for_the_size),
    ]
}

const LAYERED: u32 = CUDA_ARRAY3D_LAYERED;
const CUBEMAP: u32 = CUDA_ARRAY3D_CUBEMAP;
const GATHER: u32 = CUDA_ARRAY3D_TEXTURE_GATHER;
const SURFACE: u32 = CUDA_ARRAY3D_SURFACE_LDST;

/// Makes the elements of an array count up from `first`.
fn number(array: CUarray, first: usize) {
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, .. } =
        get!(|found| cuArray3DGetDescriptor(found, array));
    let size = [4 * Width, Height.max(1), Depth.max(1)];
    let values = Vec::from_iter((first..).take(Width * size[1] * size[2]).map(|value| value as f32));
    must!(cuMemcpy3D(&copy(values.as_ptr() as u64, array, size)));
}

fn numbered(extent: [usize; 3], flags: u32) -> CUDA_RESOURCE_DESC {
    let array = get!(|array| cuArray3DCreate(array, &described(extent, FLOAT, 1, flags)));
    number(array, 0);
    whole(array)
}

/// Runs `instruction` for each point. It finds `object` in `t`, the point in `x`, `y`, `z` and `w`, and the whole
/// parts of those in `i`, `j`, `k` and `l`. Its results are what it leaves in `x`, `y`, `z` and `w`.
pub fn run<const N: usize>(instruction: &str, object: u64, points: [[f32; 4]; N]) -> [[f32; 4]; N] {
    let ptx = format!(
        ".version 8.0\n.target sm_50\n.address_size 64\n.entry read(.param .u64 points, .param .u32 unused) {{
            .reg .b64 t, p; .reg .b32 x, y, z, w, i, j, k, l;
            mov.b64 t, {object}; ld.param.u64 p, [points]; mov.u32 i, %tid.x; mad.wide.u32 p, i, 16, p;
            ld.v4.b32 {{x, y, z, w}}, [p];
            cvt.rzi.s32.f32 i, x; cvt.rzi.s32.f32 j, y; cvt.rzi.s32.f32 k, z; cvt.rzi.s32.f32 l, w;
            {instruction}; st.v4.b32 [p], {{x, y, z, w}};
        }}\0"
    );
    let kernel = function_of(get!(|module| cuModuleLoadData(module, ptx.as_ptr().cast())), c"read");
    let points = holding(points.map(|point| point.map(f32::to_bits)).as_flattened());
    must!(launch_shaped(kernel, LEGACY, points, 0, [1; 3], [N as u32, 1, 1], 0));
    std::array::from_fn(|index| words(points + 16 * index as u64).map(f32::from_bits))
}

/// The first channel that `tex` gives for each point. `operands` follow the results.
pub fn read<const N: usize>(
    modifiers: &str,
    operands: &str,
    texture: u64,
    points: [[f32; 3]; N],
) -> [f32; N] {
    let instruction = format!("tex.{modifiers}.v4.f32.f32 {{x, y, z, w}}, {operands}");
    run(&instruction, texture, points.map(|[x, y, z]| [x, y, z, 1.0])).map(|values| values[0])
}

fn normalized(sampling: CUDA_TEXTURE_DESC, mode: M) -> CUDA_TEXTURE_DESC {
    CUDA_TEXTURE_DESC { flags: CU_TRSF_NORMALIZED_COORDINATES, addressMode: [mode; 3], ..sampling }
}

fn layers_and_faces_need_a_shape_that_fits() {
    let _scope = scope();
    let fits = |&(extent, flags): &_| {
        call!(cuArray3DCreate(&mut null_mut(), &described(extent, FLOAT, 1, flags))).0 == 0
    };
    let good = [
        ([8, 0, 3], LAYERED),
        ([8, 4, 1], LAYERED),
        ([8, 8, 6], CUBEMAP | SURFACE),
        ([8, 8, 12], CUBEMAP | LAYERED),
        ([8, 8, 0], GATHER | SURFACE),
    ];
    let bad = [
        ([8, 4, 0], LAYERED),
        ([8, 4, 2049], LAYERED),
        ([32769, 0, 1], LAYERED),
        ([8, 4, 6], CUBEMAP),
        ([8, 8, 12], CUBEMAP),
        ([8, 8, 7], CUBEMAP | LAYERED),
        ([8, 0, 0], GATHER),
        ([8, 8, 8], GATHER),
        ([8, 8, 2], GATHER | LAYERED),
        ([40000, 8, 0], GATHER),
    ];
    same!(Vec::from_iter([&good[..], &bad].concat().into_iter().filter(fits)), good);
}

fn a_mipmap_halves_all_but_its_layers() {
    let (_scope, description) = (scope(), described([10, 4, 3], FLOAT, 1, LAYERED));
    let [single, full] =
        [0, 9].map(|levels| get!(|mipmap| cuMipmappedArrayCreate(mipmap, &description, levels)));
    let level = |level| get!(|array| cuMipmappedArrayGetLevel(array, full, level));
    let sizes = [0, 1, 2, 3].map(|at| get!(|found| cuArray3DGetDescriptor(found, level(at))));
    same!(
        sizes.map(|size| [size.Width, size.Height, size.Depth]),
        [[10, 4, 3], [5, 2, 3], [2, 1, 3], [1, 1, 3]]
    );
    same!(level(3), level(3));
    returns!(INVALID_VALUE:
        cuMipmappedArrayGetLevel(&mut null_mut(), single, 1),
        cuMipmappedArrayGetLevel(&mut null_mut(), full, 4),
    );
    returns!(INVALID_HANDLE: cuMipmappedArrayDestroy(null_mut()));
    returns!(SUCCESS: cuArrayDestroy(level(3)), cuMipmappedArrayDestroy(full));
}

fn a_row_copy_stays_in_the_first_row() {
    let (_scope, [line, sheet], host) = (scope(), [array([8, 0, 0]), array([8, 4, 0])], pinned(64));
    let (from, to) = (holding(&[1, 2, 3]), plain(8));
    poke(host, 4);
    returns!(SUCCESS:
        cuMemcpyDtoA(line, 4, from, 12),
        cuMemcpyHtoAAsync(line, 16, host, 4, LEGACY),
        cuMemcpyAtoA(sheet, 24, line, 12, 8),
        cuMemcpyAtoD(to, sheet, 24, 8),
        cuMemcpyAtoH(host, line, 8, 4),
        cuMemcpyHtoA(line, 1, host, 3),
    );
    same!((words(to), peek(host)), ([3, 4], 2));
    returns!(INVALID_VALUE:
        cuMemcpyHtoA(line, 4, host, 32),
        cuMemcpyHtoA(sheet, 0, host, 64),
        cuMemcpyHtoA(sheet, 32, host, 4),
        cuMemcpyHtoA(null_mut(), 0, host, 4),
        cuMemcpyDtoA(line, 0, pageable(32) as CUdeviceptr, 32),
    );
}

fn a_box_can_be_copied_between_contexts() {
    let (source, from) = (scope(), holding(&[1, 2, 3, 4]));
    let (target, to, stream) = (scope(), plain(8), stream());
    let column = CUDA_MEMCPY3D_PEER {
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
        srcDevice: from,
        srcContext: source.0,
        srcXInBytes: 4,
        srcPitch: 8,
        srcHeight: 1,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
        dstDevice: to,
        dstContext: target.0,
        dstPitch: 4,
        dstHeight: 1,
        WidthInBytes: 4,
        Height: 1,
        Depth: 2,
        ..Default::default()
    };
    must!(cuMemcpy3DPeer(&column));
    same!(words(to), [2, 4]);
    must!(cuMemcpy3DPeerAsync(&CUDA_MEMCPY3D_PEER { srcXInBytes: 0, ..column }, stream));
    must!(cuStreamSynchronize(stream));
    same!(words(to), [1, 3]);
}

fn a_layer_is_clamped_and_never_blended() {
    let _scope = scope();
    let [sheets, lines] = [[4, 4, 3], [4, 0, 3]].map(|extent| texture(numbered(extent, LAYERED), linear()));
    let points = [[1.5, 2.5, 0.0], [1.5, 2.5, 2.0], [1.5, 2.5, 3.0], [1.5, 2.5, -1.0], [1.25, 2.0, 1.0]];
    same!(read("a2d", "[t, {k, x, y, y}]", sheets, points), [9.0, 41.0, 41.0, 41.0, 22.75]);
    same!(read("a1d", "[t, {k, x}]", lines, points), [1.0, 9.0, 9.0, 9.0, 4.75]);
    // A plain texture is its own first layer.
    same!(read("2d", "[t, {x, y}]", sheets, [points[1]]), [9.0]);
    same!(read("a2d", "[t, {k, x, y, y}]", texture(numbered([4, 4, 0], 0), point()), [points[1]]), [9.0]);
}

fn a_direction_picks_a_face() {
    let (_scope, cube) = (scope(), numbered([4, 4, 6], CUBEMAP));
    let (clamp, wrap) = (M::CU_TR_ADDRESS_MODE_CLAMP, M::CU_TR_ADDRESS_MODE_WRAP);
    let along = |sampling, mode, directions| {
        read("cube", "[t, {x, y, z, z}]", texture(cube, normalized(sampling, mode)), directions)
    };
    let faces = [
        [1.0, 0.3, 0.6],
        [-1.0, 0.3, 0.6],
        [0.3, 1.0, 0.6],
        [0.3, -1.0, 0.6],
        [0.3, 0.6, 1.0],
        [0.3, 0.6, -1.0],
    ];
    same!(along(point(), clamp, faces), [4.0, 23.0, 46.0, 50.0, 66.0, 81.0]);
    same!(
        along(linear(), clamp, faces).map(|value| value * 256.0),
        [997.0, 5707.0, 11494.0, 13134.0, 17230.0, 21018.0]
    );
    let ties = [[1.0, 1.0, 0.2], [1.0, 0.2, 1.0], [0.2, 1.0, 1.0], [1.0; 3], [-1.0; 3], [0.0; 3]];
    same!(along(point(), clamp, ties), [43.0, 71.0, 66.0, 67.0, 95.0, 74.0]);
    same!(along(point(), wrap, ties), [40.0, 68.0, 66.0, 64.0, 80.0, 74.0]);
    let cubes = texture(numbered([4, 4, 12], CUBEMAP | LAYERED), normalized(point(), clamp));
    same!(read("acube", "[t, {l, x, y, z}]", cubes, [faces[0]]), [100.0]);
}

fn a_gather_gives_the_four_corners() {
    let (_scope, square) = (scope(), numbered([4, 4, 0], GATHER));
    let points =
        [[1.0, 1.0], [1.499, 1.497], [0.0, 0.0], [3.9, 3.9], [-3.0, 2.0]].map(|[x, y]| [x, y, 0.0, 0.0]);
    same!(
        run("tld4.r.2d.v4.f32.f32 {x, y, z, w}, [t, {x, y}]", texture(square, point()), points),
        [[4.0, 5.0, 1.0, 0.0], [5.0, 6.0, 2.0, 1.0], [0.0; 4], [15.0; 4], [8.0, 8.0, 4.0, 4.0]]
    );
}

/// Four levels, from 8 by 8 elements down. Each counts up from 1024 times its number.
fn pyramid() -> CUDA_RESOURCE_DESC {
    let mipmap = get!(|mipmap| cuMipmappedArrayCreate(mipmap, &described([8, 8, 0], FLOAT, 1, 0), 4));
    (0..4).for_each(|level| {
        number(get!(|array| cuMipmappedArrayGetLevel(array, mipmap, level)), 1024 * level as usize)
    });
    CUDA_RESOURCE_DESC { resType: CUresourcetype::CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, ..whole(mipmap.cast()) }
}

fn a_level_of_detail_picks_and_blends_levels() {
    let (_scope, pyramid) = (scope(), pyramid());
    // Its coordinates are normalized even without the flag.
    let nearest = CUDA_TEXTURE_DESC { maxMipmapLevelClamp: 9.0, ..point() };
    let blended = CUDA_TEXTURE_DESC { mipmapFilterMode: CUfilter_mode::CU_TR_FILTER_MODE_LINEAR, ..nearest };
    let narrow = CUDA_TEXTURE_DESC { minMipmapLevelClamp: 0.25, maxMipmapLevelClamp: 1.25, ..blended };
    let biased = CUDA_TEXTURE_DESC { mipmapLevelBias: 1.0, ..blended };
    let points = [-1.0, 0.05, 0.5, 2.5, 9.0].map(|level| [0.3, 0.6, level]);
    let levels = |sampling| read("level.2d", "[t, {x, y}], z", texture(pyramid, sampling), points);
    same!(levels(nearest), [34.0, 34.0, 1033.0, 3072.0, 3072.0]);
    same!(levels(blended), [34.0, 80.828_125, 533.5, 2561.0, 3072.0]);
    same!(levels(narrow), [283.75, 283.75, 533.5, 1287.25, 1287.25]);
    same!(levels(biased), [34.0, 1_080.671_9, 1541.5, 3072.0, 3072.0]);
    let base = |sampling| read("2d", "[t, {x, y}]", texture(pyramid, sampling), [points[0]]);
    same!([narrow, biased].map(base), [[283.75], [34.0]]);
    let slopes = [0.125, 0.25, 0.5].map(|slope| [0.3, 0.6, slope]);
    let operands = "[t, {x, y}], {z, i}, {i, z}";
    same!(read("grad.2d", operands, texture(pyramid, blended), slopes), [34.0, 1033.0, 2050.0]);
}

fn a_surface_counts_layers_and_faces_alike() {
    let _scope = scope();
    let [layers, cube] = [([4, 4, 3], LAYERED), ([4, 4, 6], CUBEMAP)]
        .map(|(extent, flags)| surface(numbered(extent, flags | SURFACE)));
    let load = |edge: &str, surface| {
        let points = [1.0, 5.0, -1.0].map(|layer| [4.0, 2.0, layer, 0.0]);
        run(&format!("suld.b.a2d.b32.{edge} {{x}}, [t, {{k, i, j, j}}]"), surface, points)
            .map(|values| values[0])
    };
    same!(load("clamp", layers), [25.0, 41.0, 41.0]);
    same!(load("zero", layers), [25.0, 0.0, 0.0]);
    same!(load("zero", cube), [25.0, 89.0, 0.0]);
}

fn a_kernel_can_ask_for_the_size() {
    let _scope = scope();
    let ask = |instructions, object| run(instructions, object, [[0.0; 4]])[0].map(f32::to_bits);
    let size = |(extent, flags)| {
        ask(
            "txq.width.b32 x, [t]; txq.height.b32 y, [t]; txq.depth.b32 z, [t]",
            texture(numbered(extent, flags), point()),
        )
    };
    same!(
        [([4, 0, 0], 0), ([4, 4, 0], 0), ([4, 4, 3], 0)].map(size),
        [[4, 1, 0, 0], [4, 4, 0, 0], [4, 4, 3, 0]]
    );
    same!(
        [([4, 0, 3], LAYERED), ([4, 4, 6], CUBEMAP), ([4, 4, 12], CUBEMAP | LAYERED)].map(size),
        [[4, 3, 0, 0], [4, 4, 0, 0], [4, 4, 2, 0]]
    );
    let second_level = |resource| ask("txq.level.width.b32 x, [t], 1", texture(resource, point()))[0];
    same!([pyramid(), numbered([4, 4, 0], 0)].map(second_level), [4, 0]);
    same!(ask("suq.depth.b32 x, [t]", surface(numbered([4, 4, 3], LAYERED | SURFACE)))[0], 3);
}

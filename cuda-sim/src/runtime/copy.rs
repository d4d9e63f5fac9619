//! The runtime's copies and memsets.

use cuda_sys::runtime::{
    cudaArray_t, cudaError, cudaExtent, cudaMemcpy3DParms, cudaMemcpy3DPeerParms, cudaMemcpyAttributes,
    cudaMemcpyKind, cudaMemcpySrcAccessOrder, cudaPitchedPtr,
};

use super::device::primary_of;
use super::status;
use crate::driver::api as driver;
use crate::driver::objects::transfer::{End, Extent};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

pub(super) const INVALID_DIRECTION: CUresult = status(cudaError::cudaErrorInvalidMemcpyDirection);
pub(super) const INVALID_PITCH: CUresult = status(cudaError::cudaErrorInvalidPitchValue);

/// Whether the source and the destination must be memory that a device knows.
pub(super) fn direction(kind: cudaMemcpyKind) -> Status<(bool, bool)> {
    match kind {
        cudaMemcpyKind::cudaMemcpyHostToHost | cudaMemcpyKind::cudaMemcpyDefault => Ok((false, false)),
        cudaMemcpyKind::cudaMemcpyHostToDevice => Ok((false, true)),
        cudaMemcpyKind::cudaMemcpyDeviceToHost => Ok((true, false)),
        cudaMemcpyKind::cudaMemcpyDeviceToDevice => Ok((true, true)),
        _ => Err(INVALID_DIRECTION),
    }
}

/// Copies between two starts, each with its pitch.
fn copy(
    sim: &mut Sim,
    to: (Pointer, usize),
    from: (Pointer, usize),
    extent: Extent,
    kind: cudaMemcpyKind,
    stream: Option<CUstream>,
) -> Status {
    sim.bind()?;
    let (from_device, to_device) = direction(kind)?;
    let fits = extent.height <= 1 || extent.width <= to.1.min(from.1);
    ensure(fits, INVALID_PITCH)?;
    let end = |(start, pitch), on_device| End::new(start, pitch, on_device);
    sim.copy(end(to, to_device), end(from, from_device), extent, stream)
}

pub(super) fn copy_row(
    sim: &mut Sim,
    to: Pointer,
    from: Pointer,
    len: usize,
    kind: cudaMemcpyKind,
    stream: Option<CUstream>,
) -> Status {
    copy(sim, (to, 0), (from, 0), Extent::row(len), kind, stream)
}

fn fill(
    sim: &mut Sim,
    start: Pointer,
    pitch: usize,
    value: c_int,
    extent: Extent,
    stream: Option<CUstream>,
) -> Status {
    sim.bind()?;
    sim.fill(start, pitch, &[value as u8], extent, stream)
}

fn fill_3d(
    sim: &mut Sim,
    memory: cudaPitchedPtr,
    value: c_int,
    extent: cudaExtent,
    stream: Option<CUstream>,
) -> Status {
    let cudaExtent { width, height, depth } = extent;
    if width == 0 || height == 0 || depth == 0 {
        return sim.bind();
    }
    ensure(depth == 1 || height <= memory.ysize, INVALID_VALUE)?;
    // Slices with no rows between them are one rectangle.
    let (slices, rows) =
        if height == memory.ysize { (1, height.saturating_mul(depth)) } else { (depth, height) };
    let slice = memory.pitch.saturating_mul(memory.ysize);
    // The last slice goes first, so that a box that is too deep changes nothing.
    (0..slices).rev().try_for_each(|index| {
        // SAFETY: a memset only accepts memory that the simulator has allocated.
        let start = unsafe {
            Pointer::convert((memory.ptr as u64).saturating_add(index.saturating_mul(slice) as u64))?
        };
        fill(sim, start, memory.pitch, value, Extent::rectangle(width, rows), stream)
    })
}

/// Defines the copies and memsets, either blocking or with a stream.
macro_rules! copies_and_memsets {
    ($($suffix:ident $stream:ident)?) => { paste::paste! {
        pub(crate) fn [<cudaMemcpy $($suffix)?>](
            sim: &mut Sim, to: Pointer, from: Pointer, len: usize, kind: cudaMemcpyKind, $($stream: CUstream)?
        ) -> Status {
            copy_row(sim, to, from, len, kind, None$(.or(Some($stream)))?)
        }

        #[expect(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaMemcpy2D $($suffix)?>](
            sim: &mut Sim, to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize,
            height: usize, kind: cudaMemcpyKind, $($stream: CUstream)?
        ) -> Status {
            copy(sim, (to, to_pitch), (from, from_pitch), Extent::rectangle(width, height), kind, None$(.or(Some($stream)))?)
        }

        pub(crate) fn [<cudaMemset $($suffix)?>](
            sim: &mut Sim, start: Pointer, value: c_int, len: usize, $($stream: CUstream)?
        ) -> Status {
            fill(sim, start, 0, value, Extent::row(len), None$(.or(Some($stream)))?)
        }

        pub(crate) fn [<cudaMemset2D $($suffix)?>](
            sim: &mut Sim, start: Pointer, pitch: usize, value: c_int, width: usize, height: usize,
            $($stream: CUstream)?
        ) -> Status {
            fill(sim, start, pitch, value, Extent::rectangle(width, height), None$(.or(Some($stream)))?)
        }

        pub(crate) fn [<cudaMemset3D $($suffix)?>](
            sim: &mut Sim, memory: cudaPitchedPtr, value: c_int, extent: cudaExtent, $($stream: CUstream)?
        ) -> Status {
            fill_3d(sim, memory, value, extent, None$(.or(Some($stream)))?)
        }
    } };
}

copies_and_memsets!();
copies_and_memsets!(Async stream);

pub(crate) fn cudaMemcpyPeer(
    sim: &mut Sim,
    to: Pointer,
    to_device: c_int,
    from: Pointer,
    from_device: c_int,
    len: usize,
) -> Status {
    let (to_context, from_context) = (primary_of(sim, to_device)?, primary_of(sim, from_device)?);
    driver::cuMemcpyPeer(sim, to, to_context, from, from_context, len)
}

pub(crate) fn cudaMemcpyPeerAsync(
    sim: &mut Sim,
    to: Pointer,
    to_device: c_int,
    from: Pointer,
    from_device: c_int,
    len: usize,
    stream: CUstream,
) -> Status {
    let (to_context, from_context) = (primary_of(sim, to_device)?, primary_of(sim, from_device)?);
    driver::cuMemcpyPeerAsync(sim, to, to_context, from, from_context, len, stream)
}

impl Sim {
    /// The driver's form of a 3-D copy. The runtime counts in elements wherever an array has a part in it.
    pub(super) fn driver_copy(&mut self, copy: &cudaMemcpy3DParms) -> Status<CUDA_MEMCPY3D> {
        self.bind()?;
        let (from_device, to_device) = direction(copy.kind)?;
        let any_direction = copy.kind == cudaMemcpyKind::cudaMemcpyDefault;
        // The type of an end's memory, and for an array the size of its elements.
        let end = |array: cudaArray_t, memory: cudaPitchedPtr, on_device| {
            ensure(array.is_null() != memory.ptr.is_null(), INVALID_VALUE)?;
            Ok(match (array.is_null(), on_device) {
                (true, true) => (CUmemorytype::CU_MEMORYTYPE_DEVICE, None),
                (true, false) => (CUmemorytype::CU_MEMORYTYPE_UNIFIED, None),
                (false, false) if !any_direction => return Err(INVALID_DIRECTION),
                _ => (
                    CUmemorytype::CU_MEMORYTYPE_ARRAY,
                    Some(self.array(array.cast())?.layout.element_bytes()),
                ),
            })
        };
        let (from, from_element) = end(copy.srcArray, copy.srcPtr, from_device)?;
        let (to, to_element) = end(copy.dstArray, copy.dstPtr, to_device)?;
        ensure(from_element.zip(to_element).is_none_or(|(from, to)| from == to), INVALID_VALUE)?;
        let bytes = |count: usize, element: Option<usize>| count.saturating_mul(element.unwrap_or(1));
        let cudaExtent { width, height, depth } = copy.extent;
        let width = bytes(width, from_element.or(to_element));
        for memory in [copy.srcPtr, copy.dstPtr].into_iter().filter(|memory| !memory.ptr.is_null()) {
            let one_row = height <= 1 && depth <= 1;
            ensure(
                one_row || (width <= memory.pitch && (depth <= 1 || height <= memory.ysize)),
                INVALID_PITCH,
            )?;
        }
        // The driver checks even the strides that a copy does not need.
        let pitch = |memory: cudaPitchedPtr, y, z| {
            if height > 1 || depth > 1 || y > 0 || z > 0 { memory.pitch } else { 0 }
        };
        let rows = |memory: cudaPitchedPtr, z| if depth > 1 || z > 0 { memory.ysize } else { 0 };
        Ok(CUDA_MEMCPY3D {
            srcXInBytes: bytes(copy.srcPos.x, from_element),
            srcY: copy.srcPos.y,
            srcZ: copy.srcPos.z,
            srcMemoryType: from,
            srcDevice: copy.srcPtr.ptr as u64,
            srcArray: copy.srcArray.cast(),
            srcPitch: pitch(copy.srcPtr, copy.srcPos.y, copy.srcPos.z),
            srcHeight: rows(copy.srcPtr, copy.srcPos.z),
            dstXInBytes: bytes(copy.dstPos.x, to_element),
            dstY: copy.dstPos.y,
            dstZ: copy.dstPos.z,
            dstMemoryType: to,
            dstDevice: copy.dstPtr.ptr as u64,
            dstArray: copy.dstArray.cast(),
            dstPitch: pitch(copy.dstPtr, copy.dstPos.y, copy.dstPos.z),
            dstHeight: rows(copy.dstPtr, copy.dstPos.z),
            WidthInBytes: width,
            Height: height,
            Depth: depth,
            ..Default::default()
        })
    }
}

pub(crate) fn cudaMemcpy3D(sim: &mut Sim, copy: &cudaMemcpy3DParms) -> Status {
    let copy = sim.driver_copy(copy)?;
    driver::cuMemcpy3D_v2(sim, &copy)
}

pub(crate) fn cudaMemcpy3DAsync(sim: &mut Sim, copy: &cudaMemcpy3DParms, stream: CUstream) -> Status {
    let copy = sim.driver_copy(copy)?;
    driver::cuMemcpy3DAsync_v2(sim, &copy, stream)
}

fn between_peers(sim: &mut Sim, copy: &cudaMemcpy3DPeerParms) -> Status<CUDA_MEMCPY3D_PEER> {
    let cudaMemcpy3DPeerParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, .. } = *copy;
    let (srcContext, dstContext) = (primary_of(sim, copy.srcDevice)?, primary_of(sim, copy.dstDevice)?);
    let kind = cudaMemcpyKind::cudaMemcpyDeviceToDevice;
    let copy = sim.driver_copy(&cudaMemcpy3DParms {
        srcArray,
        srcPos,
        srcPtr,
        dstArray,
        dstPos,
        dstPtr,
        extent,
        kind,
    })?;
    macro_rules! with_contexts {
        ($($field:ident)*) => {
            CUDA_MEMCPY3D_PEER { $($field: copy.$field,)* srcContext, dstContext, ..Default::default() }
        };
    }
    Ok(with_contexts! {
        srcXInBytes srcY srcZ srcMemoryType srcDevice srcArray srcPitch srcHeight
        dstXInBytes dstY dstZ dstMemoryType dstDevice dstArray dstPitch dstHeight WidthInBytes Height Depth
    })
}

pub(crate) fn cudaMemcpy3DPeer(sim: &mut Sim, copy: &cudaMemcpy3DPeerParms) -> Status {
    let copy = between_peers(sim, copy)?;
    driver::cuMemcpy3DPeer(sim, &copy)
}

pub(crate) fn cudaMemcpy3DPeerAsync(sim: &mut Sim, copy: &cudaMemcpy3DPeerParms, stream: CUstream) -> Status {
    let copy = between_peers(sim, copy)?;
    driver::cuMemcpy3DPeerAsync(sim, &copy, stream)
}

/// `cudaMemcpyBatchAsync`. Each of the attributes holds from the copy that `firsts` gives for it.
#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn copy_batch<Source>(
    sim: &mut Sim,
    targets: Array<*mut c_void>,
    sources: Array<Source>,
    lens: Array<usize>,
    count: usize,
    attributes: Array<cudaMemcpyAttributes>,
    firsts: Array<usize>,
    attribute_count: usize,
    stream: CUstream,
) -> Status
where
    Pointer: Argument<Source> + Argument<*mut c_void>,
{
    sim.bind()?;
    let queue = sim.stream_outside_capture(stream)?;
    ensure(!sim.is_legacy(queue) && (1..=count).contains(&attribute_count), INVALID_VALUE)?;
    let mut must_have_read = false;
    // SAFETY: the caller states both counts, and vouches for the memory.
    unsafe {
        ensure(firsts.get(0)? == 0, INVALID_VALUE)?;
        for index in 0..attribute_count {
            let order = attributes.get(index)?.srcAccessOrder;
            ensure((1..=3).contains(&order.0) && firsts.get(index)? < count, INVALID_VALUE)?;
            must_have_read |= order == cudaMemcpySrcAccessOrder::cudaMemcpySrcAccessOrderDuringApiCall;
        }
        // The copies of a batch have no order, and this one shows a program that relies on theirs.
        for index in (0..count).rev() {
            let (to, from) = (Pointer::convert(targets.get(index)?)?, Pointer::convert(sources.get(index)?)?);
            copy_row(sim, to, from, lens.get(index)?, cudaMemcpyKind::cudaMemcpyDefault, Some(stream))?;
        }
    }
    if must_have_read { driver::cuStreamSynchronize(sim, stream) } else { Ok(()) }
}

/// The same in cudart 12, which also tells which copy failed, or `SIZE_MAX` if it does not know.
#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn copy_batch_with_failure(
    sim: &mut Sim,
    targets: Array<*mut c_void>,
    sources: Array<*mut c_void>,
    lens: Array<usize>,
    count: usize,
    attributes: Array<cudaMemcpyAttributes>,
    firsts: Array<usize>,
    attribute_count: usize,
    failed: Option<Out<usize>>,
    stream: CUstream,
) -> Status {
    failed.set(usize::MAX)?;
    copy_batch(sim, targets, sources, lens, count, attributes, firsts, attribute_count, stream)
}

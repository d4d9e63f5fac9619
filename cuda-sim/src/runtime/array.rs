//! The runtime's arrays, their channel formats, and their 1-D and 2-D copies. A `cudaArray_t` is a `CUarray`.

use std::ptr::null_mut;

use CUarray_format as F;
use cuda_sys::runtime::cudaChannelFormatKind as K;
use cuda_sys::runtime::{cudaChannelFormatDesc, cudaError, cudaExtent, cudaMemcpyKind};

use super::copy::{INVALID_DIRECTION, INVALID_PITCH, direction};
use super::{forward, status};
use crate::driver::api as driver;
use crate::driver::objects::transfer::{End, Extent};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// The kind and the bits of a channel in each of the driver's formats.
const FORMATS: [(K, c_int, F); 8] = [
    (K::cudaChannelFormatKindUnsigned, 8, F::CU_AD_FORMAT_UNSIGNED_INT8),
    (K::cudaChannelFormatKindUnsigned, 16, F::CU_AD_FORMAT_UNSIGNED_INT16),
    (K::cudaChannelFormatKindUnsigned, 32, F::CU_AD_FORMAT_UNSIGNED_INT32),
    (K::cudaChannelFormatKindSigned, 8, F::CU_AD_FORMAT_SIGNED_INT8),
    (K::cudaChannelFormatKindSigned, 16, F::CU_AD_FORMAT_SIGNED_INT16),
    (K::cudaChannelFormatKindSigned, 32, F::CU_AD_FORMAT_SIGNED_INT32),
    (K::cudaChannelFormatKindFloat, 16, F::CU_AD_FORMAT_HALF),
    (K::cudaChannelFormatKindFloat, 32, F::CU_AD_FORMAT_FLOAT),
];

pub(super) fn channel_description(format: F, channels: c_uint) -> Status<cudaChannelFormatDesc> {
    let (f, bits, _) = FORMATS.into_iter().find(|known| known.2 == format).ok_or(INVALID_VALUE)?;
    let [x, y, z, w] = [0, 1, 2, 3].map(|channel| if channel < channels { bits } else { 0 });
    Ok(cudaChannelFormatDesc { x, y, z, w, f })
}

impl Sim {
    /// The driver's format, and the number of channels.
    pub(super) fn format(
        &self,
        &cudaChannelFormatDesc { x, y, z, w, f }: &cudaChannelFormatDesc,
    ) -> Status<(F, c_uint)> {
        if f.0 > K::cudaChannelFormatKindNone.0 {
            return Err(self.not_modelled("video, compressed and normalized formats"));
        }
        let channels = match [y, z, w] {
            [0, 0, 0] => Some(1),
            others if others == [x, 0, 0] => Some(2),
            others => (others == [x; 3]).then_some(4),
        };
        let format = FORMATS.into_iter().find(|known| (known.0, known.1) == (f, x)).map(|known| known.2);
        format.zip(channels).ok_or(status(cudaError::cudaErrorInvalidChannelDescriptor))
    }

    /// The runtime's flags have the values of the driver's.
    fn array_description(
        &mut self,
        channels: &cudaChannelFormatDesc,
        cudaExtent { width, height, depth }: cudaExtent,
        Flags: c_uint,
    ) -> Status<CUDA_ARRAY3D_DESCRIPTOR> {
        self.bind()?;
        let (Format, NumChannels) = self.format(channels)?;
        Ok(CUDA_ARRAY3D_DESCRIPTOR { Width: width, Height: height, Depth: depth, Format, NumChannels, Flags })
    }
}

pub(crate) fn cudaMallocArray(
    sim: &mut Sim,
    array: Out<CUarray>,
    channels: &cudaChannelFormatDesc,
    width: usize,
    height: usize,
    flags: c_uint,
) -> Status {
    cudaMalloc3DArray(sim, array, channels, cudaExtent { width, height, depth: 0 }, flags)
}

pub(crate) fn cudaMalloc3DArray(
    sim: &mut Sim,
    array: Out<CUarray>,
    channels: &cudaChannelFormatDesc,
    extent: cudaExtent,
    flags: c_uint,
) -> Status {
    array.set(null_mut())?;
    let description = sim.array_description(channels, extent, flags)?;
    driver::cuArray3DCreate_v2(sim, array, &description)
}

pub(crate) fn cudaMallocMipmappedArray(
    sim: &mut Sim,
    mipmap: Out<CUmipmappedArray>,
    channels: &cudaChannelFormatDesc,
    extent: cudaExtent,
    levels: c_uint,
    flags: c_uint,
) -> Status {
    mipmap.set(null_mut())?;
    let description = sim.array_description(channels, extent, flags)?;
    driver::cuMipmappedArrayCreate(sim, mipmap, &description, levels)
}

forward! { bind:
    cudaGetMipmappedArrayLevel(array: Out<CUarray>, mipmap: CUmipmappedArray, level: c_uint) => cuMipmappedArrayGetLevel;
}

pub(crate) fn cudaFreeArray(sim: &mut Sim, array: CUarray) -> Status {
    sim.bind()?;
    if array.is_null() { Ok(()) } else { driver::cuArrayDestroy(sim, array) }
}

pub(crate) fn cudaFreeMipmappedArray(sim: &mut Sim, mipmap: CUmipmappedArray) -> Status {
    sim.bind()?;
    if mipmap.is_null() { Ok(()) } else { driver::cuMipmappedArrayDestroy(sim, mipmap) }
}

pub(crate) fn cudaArrayGetInfo(
    sim: &mut Sim,
    channels: Option<Out<cudaChannelFormatDesc>>,
    extent: Option<Out<cudaExtent>>,
    flags: Option<Out<c_uint>>,
    array: CUarray,
) -> Status {
    sim.bind()?;
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags } =
        sim.array(array)?.description;
    channels.set(channel_description(Format, NumChannels)?)?;
    extent.set(cudaExtent { width: Width, height: Height, depth: Depth })?;
    flags.set(Flags)
}

pub(crate) fn cudaGetChannelDesc(
    sim: &mut Sim,
    channels: Out<cudaChannelFormatDesc>,
    array: CUarray,
) -> Status {
    cudaArrayGetInfo(sim, Some(channels), None, None, array)
}

/// One end of a copy, as the program gave it.
#[derive(Clone, Copy)]
enum Side {
    /// With the byte and the row at which the copy begins.
    Array(CUarray, usize, usize),
    /// With the pitch.
    Linear(Pointer, usize),
}

impl Sim {
    fn end_of(&self, side: Side, on_device: bool, kind: cudaMemcpyKind, extent: Extent) -> Status<End> {
        match side {
            Side::Array(array, x, y) => {
                ensure(on_device || kind == cudaMemcpyKind::cudaMemcpyDefault, INVALID_DIRECTION)?;
                self.array(array)?;
                self.end_in_array(array, [x, y, 0], extent)
            }
            Side::Linear(start, pitch) => {
                ensure(extent.height <= 1 || extent.width <= pitch, INVALID_PITCH)?;
                ensure(pitch == 0 || extent.width <= pitch, INVALID_VALUE)?;
                Ok(End::new(start, pitch, on_device))
            }
        }
    }

    fn copy_rectangle(
        &mut self,
        [to, from]: [Side; 2],
        extent: Extent,
        kind: cudaMemcpyKind,
        stream: Option<CUstream>,
    ) -> Status {
        self.bind()?;
        let (from_device, to_device) = direction(kind)?;
        let (to, from) =
            (self.end_of(to, to_device, kind, extent)?, self.end_of(from, from_device, kind, extent)?);
        self.copy(to, from, extent, stream)
    }

    /// Copies a run of bytes, which in an array goes on from the end of one row into the next.
    fn copy_run(
        &mut self,
        [to, from]: [Side; 2],
        len: usize,
        kind: cudaMemcpyKind,
        stream: Option<CUstream>,
    ) -> Status {
        self.bind()?;
        let (from_device, to_device) = direction(kind)?;
        let end = |side, on_device| {
            let end = self.end_of(side, on_device, kind, Extent::row(len.min(1)))?;
            // An array's rows have no gaps here.
            let fits = end.array.is_none() || len <= end.rows * end.pitch - end.corner;
            ensure(fits, INVALID_VALUE).map(|()| end)
        };
        let (to, from) = (end(to, to_device)?, end(from, from_device)?);
        self.copy(to, from, Extent::row(len), stream)
    }
}

/// Defines the copies between an array and other memory, either blocking or with a stream.
macro_rules! copies {
    ($($suffix:ident $stream:ident)?) => { paste::paste! {
        #[allow(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaMemcpyToArray $($suffix)?>](
            sim: &mut Sim, to: CUarray, x: usize, y: usize, from: Pointer, len: usize, kind: cudaMemcpyKind,
            $($stream: CUstream)?
        ) -> Status {
            sim.copy_run([Side::Array(to, x, y), Side::Linear(from, 0)], len, kind, None$(.or(Some($stream)))?)
        }

        #[allow(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaMemcpyFromArray $($suffix)?>](
            sim: &mut Sim, to: Pointer, from: CUarray, x: usize, y: usize, len: usize, kind: cudaMemcpyKind,
            $($stream: CUstream)?
        ) -> Status {
            sim.copy_run([Side::Linear(to, 0), Side::Array(from, x, y)], len, kind, None$(.or(Some($stream)))?)
        }

        #[expect(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaMemcpy2DToArray $($suffix)?>](
            sim: &mut Sim, to: CUarray, x: usize, y: usize, from: Pointer, pitch: usize, width: usize, height: usize,
            kind: cudaMemcpyKind, $($stream: CUstream)?
        ) -> Status {
            let sides = [Side::Array(to, x, y), Side::Linear(from, pitch)];
            sim.copy_rectangle(sides, Extent::rectangle(width, height), kind, None$(.or(Some($stream)))?)
        }

        #[expect(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaMemcpy2DFromArray $($suffix)?>](
            sim: &mut Sim, to: Pointer, pitch: usize, from: CUarray, x: usize, y: usize, width: usize, height: usize,
            kind: cudaMemcpyKind, $($stream: CUstream)?
        ) -> Status {
            let sides = [Side::Linear(to, pitch), Side::Array(from, x, y)];
            sim.copy_rectangle(sides, Extent::rectangle(width, height), kind, None$(.or(Some($stream)))?)
        }
    } };
}

copies!();
copies!(Async stream);

#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn cudaMemcpyArrayToArray(
    sim: &mut Sim,
    to: CUarray,
    to_x: usize,
    to_y: usize,
    from: CUarray,
    from_x: usize,
    from_y: usize,
    len: usize,
    kind: cudaMemcpyKind,
) -> Status {
    sim.copy_run([Side::Array(to, to_x, to_y), Side::Array(from, from_x, from_y)], len, kind, None)
}

#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn cudaMemcpy2DArrayToArray(
    sim: &mut Sim,
    to: CUarray,
    to_x: usize,
    to_y: usize,
    from: CUarray,
    from_x: usize,
    from_y: usize,
    width: usize,
    height: usize,
    kind: cudaMemcpyKind,
) -> Status {
    let sides = [Side::Array(to, to_x, to_y), Side::Array(from, from_x, from_y)];
    sim.copy_rectangle(sides, Extent::rectangle(width, height), kind, None)
}

//! An array, and the formats of its elements.

use cuda_ptx::{Channel, Texels};

use crate::driver::backing::storage::Storage;
use crate::driver::prelude::*;

/// Its elements lie in rows with no gaps, which no program can tell.
pub(crate) struct CudaArray {
    pub context: Handle,
    pub device: usize,
    pub description: CUDA_ARRAY3D_DESCRIPTOR,
    pub layout: Layout,
    pub storage: Arc<Storage>,
    pub _tracked: Tracked,
}

/// How the elements of an array or a texture lie in their storage.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub channel: Channel,
    pub channels: usize,
    pub dimensions: usize,
    /// In elements, and 1 beyond the dimensions.
    pub extent: [usize; 3],
    pub pitch: usize,
}

impl Layout {
    /// Rows with no gaps. `extent` has 0 for a dimension that is absent. It fails if the format is not one of those that are modelled.
    pub fn dense(format: CUarray_format, channels: c_uint, extent: [usize; 3]) -> Status<Self> {
        let channel = match format {
            CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8 => Channel::U8,
            CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16 => Channel::U16,
            CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32 => Channel::U32,
            CUarray_format::CU_AD_FORMAT_SIGNED_INT8 => Channel::I8,
            CUarray_format::CU_AD_FORMAT_SIGNED_INT16 => Channel::I16,
            CUarray_format::CU_AD_FORMAT_SIGNED_INT32 => Channel::I32,
            CUarray_format::CU_AD_FORMAT_HALF => Channel::F16,
            CUarray_format::CU_AD_FORMAT_FLOAT => Channel::F32,
            // Video, compressed and normalized formats.
            other if (0x50..=0xff).contains(&other.0) => return Err(NOT_SUPPORTED),
            _ => return Err(INVALID_VALUE),
        };
        ensure(matches!(channels, 1 | 2 | 4), INVALID_VALUE)?;
        let (channels, [width, height, depth]) = (channels as usize, extent);
        let dimensions = 1 + usize::from(height > 0) + usize::from(depth > 0);
        let extent = [width, height.max(1), depth.max(1)];
        Ok(Self {
            channel,
            channels,
            dimensions,
            extent,
            pitch: extent[0].saturating_mul(channel.bytes() * channels),
        })
    }

    pub fn element_bytes(self) -> usize {
        self.channel.bytes() * self.channels
    }

    /// Whether it has elements, and is within `limit`.
    pub fn fits(self, limit: [u32; 3]) -> bool {
        (0..3).all(|axis| (1..=limit[axis] as usize).contains(&self.extent[axis]))
    }

    /// The bytes from the first element to just past the last. The layout must fit some limit.
    pub fn span(self) -> usize {
        let [width, height, depth] = self.extent;
        (height * depth - 1) * self.pitch + width * self.element_bytes()
    }

    /// The device memory that an array takes: rows of whole 64 bytes, in whole tiles of up to 128 rows or 16 slices.
    pub fn charge(self) -> usize {
        let tiled =
            |len: usize, least, most| len.next_multiple_of(len.next_power_of_two().clamp(least, most));
        let rows = tiled(self.extent[1], 8, if self.dimensions == 3 { 8 } else { 128 });
        self.pitch.next_multiple_of(64) * rows * tiled(self.extent[2], 1, 16)
    }

    pub fn at(self, host: *mut u8) -> Texels {
        Texels {
            host,
            channel: self.channel,
            channels: self.channels,
            dimensions: self.dimensions,
            extent: self.extent,
            pitch: self.pitch,
        }
    }
}

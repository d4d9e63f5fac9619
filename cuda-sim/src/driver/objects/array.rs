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
    /// Where it begins in the storage.
    pub offset: usize,
    pub role: Role,
    /// A level has none, as it ends with its mipmap.
    pub _tracked: Option<Tracked>,
}

impl CudaArray {
    pub fn can_be_surface(&self) -> bool {
        self.description.Flags & CUDA_ARRAY3D_SURFACE_LDST != 0 && !matches!(self.role, Role::Mipmap(_))
    }
}

#[derive(PartialEq)]
pub(crate) enum Role {
    Plain,
    /// A mipmapped array, with the arrays that are its levels.
    Mipmap(Vec<Handle>),
    Level,
}

/// How the elements of an array or a texture lie in their storage.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub channel: Channel,
    pub channels: usize,
    pub dimensions: usize,
    /// In elements, and 1 beyond the dimensions. Layers and a cubemap's faces lie along z.
    pub extent: [usize; 3],
    pub pitch: usize,
    pub is_layered: bool,
    pub is_cube: bool,
    pub levels: usize,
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
            is_layered: false,
            is_cube: false,
            levels: 1,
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
        let (offset, Self { extent: [width, height, depth], pitch, .. }) = self.level(self.levels - 1);
        offset + (height * depth - 1) * pitch + width * self.element_bytes()
    }

    /// The offset and the layout of one level of a mipmap.
    pub fn level(self, level: usize) -> (usize, Self) {
        let Texels { host, extent, pitch, .. } = self.at(std::ptr::null_mut()).level(level);
        (host.addr(), Self { extent, pitch, levels: 1, ..self })
    }

    /// The device memory that an array takes: rows of whole 64 bytes, in whole tiles of up to 128 rows or 16 slices.
    pub fn charge(self) -> usize {
        let tiled =
            |len: usize, least, most| len.next_multiple_of(len.next_power_of_two().clamp(least, most));
        let levels = (0..self.levels).map(|level| self.level(level).1);
        let bytes = levels.map(|Self { extent: [_, height, depth], pitch, .. }| match self.dimensions {
            3 => pitch.next_multiple_of(64) * tiled(height, 8, 8) * tiled(depth, 1, 16),
            _ => pitch.next_multiple_of(64) * tiled(height, 8, 128) * depth,
        });
        bytes.sum()
    }

    pub fn at(self, host: *mut u8) -> Texels {
        Texels {
            host,
            channel: self.channel,
            channels: self.channels,
            dimensions: self.dimensions,
            extent: self.extent,
            pitch: self.pitch,
            is_layered: self.is_layered,
            is_cube: self.is_cube,
            levels: self.levels,
        }
    }
}

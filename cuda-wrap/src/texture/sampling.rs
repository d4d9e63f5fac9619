//! How a texture turns coordinates into a value.

use cuda_sys::driver::{
    CU_TRSF_NORMALIZED_COORDINATES, CU_TRSF_READ_AS_INTEGER, CUDA_TEXTURE_DESC, CUaddress_mode, CUfilter_mode,
};

use super::invalid;
use super::texel::Format;
use crate::error::Result;

/// What a texture gives for a coordinate outside it.
#[doc(alias = "CUaddress_mode", alias = "cudaTextureAddressMode")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The nearest element.
    #[default]
    Clamp,
    /// Zeros, or the value of [`Sampling::with_border_color`].
    Border,
    /// The texture repeats. It needs [normalized coordinates](Sampling::with_normalized_coordinates).
    Wrap,
    /// The texture repeats, and every other time backwards. It needs normalized coordinates too.
    Mirror,
}

/// What a texture gives between the centres of its elements. The centre of element `i` is at `i + 0.5`.
#[doc(alias = "CUfilter_mode", alias = "cudaTextureFilterMode")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterMode {
    /// The nearest element.
    #[default]
    Point,
    /// A blend of the two, four or eight nearest, with weights in steps of 1/256. The kernel must get floats, so
    /// integers need [normalized values](Sampling::with_normalized_values).
    Linear,
}

/// How a [`Texture`](crate::Texture) is read. By default coordinates count elements and are clamped, and the kernel
/// gets the nearest element as it is, except that `f16` becomes `float`.
///
/// ```
/// use cuda_wrap::{AddressMode, FilterMode, Sampling};
///
/// const TILED: Sampling =
///     Sampling::new().with_filter(FilterMode::Linear).with_address(AddressMode::Wrap).with_normalized_coordinates();
/// ```
#[doc(alias = "CUDA_TEXTURE_DESC", alias = "cudaTextureDesc")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Sampling {
    address: [AddressMode; 3],
    filter: FilterMode,
    border: [f32; 4],
    normalized_coordinates: bool,
    normalized_values: bool,
}

impl Sampling {
    /// The default.
    pub const fn new() -> Self {
        Self {
            address: [AddressMode::Clamp; 3],
            filter: FilterMode::Point,
            border: [0.0; 4],
            normalized_coordinates: false,
            normalized_values: false,
        }
    }

    /// Sets the filter.
    pub const fn with_filter(self, filter: FilterMode) -> Self {
        Self { filter, ..self }
    }

    /// Sets the address mode of every axis.
    pub const fn with_address(self, mode: AddressMode) -> Self {
        self.with_address_by_axis([mode; 3])
    }

    /// Sets the address modes of x, y and z. That of an axis which the texture lacks has no effect.
    pub const fn with_address_by_axis(self, address: [AddressMode; 3]) -> Self {
        Self { address, ..self }
    }

    /// Sets what the kernel gets in each channel beyond the edges of an axis whose address mode is
    /// [`Border`](AddressMode::Border). It does not set that mode. The color is converted to the element type, so it
    /// must be in that type's range, and whole if the kernel gets integers.
    #[doc(alias = "borderColor")]
    pub const fn with_border_color(self, border: [f32; 4]) -> Self {
        Self { border, ..self }
    }

    /// Has coordinates run from 0 to 1 across the texture, whatever its size.
    #[doc(alias = "CU_TRSF_NORMALIZED_COORDINATES")]
    pub const fn with_normalized_coordinates(self) -> Self {
        Self { normalized_coordinates: true, ..self }
    }

    /// Has the kernel get integers of 8 or 16 bits as floats: from 0 to 1 if unsigned, and from -1 to 1 if signed.
    #[doc(alias = "cudaReadModeNormalizedFloat", alias = "CU_TRSF_READ_AS_INTEGER")]
    pub const fn with_normalized_values(self) -> Self {
        Self { normalized_values: true, ..self }
    }

    /// The driver's form. It refuses what the driver would silently ignore or get wrong.
    pub(super) fn describe(self, format: Format, dimensions: usize) -> Result<CUDA_TEXTURE_DESC> {
        let (name, can_normalize) = (format.name, !format.is_float() && format.channel_bytes < 4);
        let gives_integers = !format.is_float() && !self.normalized_values;
        if self.normalized_values && !can_normalize {
            return Err(invalid(format!("only integers of 8 or 16 bits have normalized values, not {name}")));
        }
        if gives_integers && self.filter == FilterMode::Linear {
            let remedy = if can_normalize { "add `with_normalized_values`" } else { "store f32" };
            return Err(invalid(format!(
                "the linear filter needs floats, but the texture gives {name}; {remedy}"
            )));
        }
        let mut description = CUDA_TEXTURE_DESC {
            addressMode: [CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
            filterMode: match self.filter {
                FilterMode::Point => CUfilter_mode::CU_TR_FILTER_MODE_POINT,
                FilterMode::Linear => CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
            },
            flags: if gives_integers { CU_TRSF_READ_AS_INTEGER } else { 0 }
                | if self.normalized_coordinates { CU_TRSF_NORMALIZED_COORDINATES } else { 0 },
            borderColor: self.border_for(format)?,
            ..Default::default()
        };
        // The other axes must clamp: a GPU reads a 1-D texture on the edge of y, where a border would count half.
        for (raw, mode) in description.addressMode.iter_mut().zip(self.address).take(dimensions) {
            *raw = match mode {
                AddressMode::Clamp => CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
                AddressMode::Border => CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER,
                _ if !self.normalized_coordinates => {
                    let message = format!("the address mode {mode:?} needs `with_normalized_coordinates`");
                    return Err(invalid(message));
                }
                AddressMode::Wrap => CUaddress_mode::CU_TR_ADDRESS_MODE_WRAP,
                AddressMode::Mirror => CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
            };
        }
        Ok(description)
    }

    /// Where a texture gives integers, the driver takes the bits of its border for integers too.
    fn border_for(self, format: Format) -> Result<[f32; 4]> {
        if format.is_float() {
            return Ok(self.border);
        }
        let (values, is_signed) = ((1u64 << (8 * format.channel_bytes)) as f64, format.name.starts_with('i'));
        let range = match (self.normalized_values, is_signed) {
            (true, true) => -1.0..=1.0,
            (true, false) => 0.0..=1.0,
            (false, true) => -values / 2.0..=values / 2.0 - 1.0,
            (false, false) => 0.0..=values - 1.0,
        };
        let mut border = [0.0; 4];
        for (raw, value) in border.iter_mut().zip(self.border).take(format.channels as usize) {
            if !range.contains(&value.into()) {
                return Err(invalid(format!(
                    "the border {value} is outside the texture's values, {range:?}"
                )));
            }
            if !self.normalized_values && value.fract() != 0.0 {
                return Err(invalid(format!(
                    "the border {value} is not whole, but the texture gives {}",
                    format.name
                )));
            }
            *raw = if self.normalized_values { value } else { f32::from_bits(value as i64 as u32) };
        }
        Ok(border)
    }
}

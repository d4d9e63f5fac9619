//! Sizes of one to three dimensions, and a device's limits on them.

use std::fmt;

use cuda_sys::driver::CUdevice_attribute;

use super::invalid;
use crate::device::Device;
use crate::error::Result;

/// Lengths in elements, x first. Those beyond the dimensions are 1.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) lengths: [usize; 3],
    pub(super) dimensions: usize,
}

/// Lists attributes by the ends of their names.
macro_rules! maximum {
    ($($name:ident)*) => { paste::paste! { &[$(CUdevice_attribute::[<CU_DEVICE_ATTRIBUTE_MAXIMUM_ $name>]),*] } };
}

/// The attributes that limit each length.
pub(super) type Limit = &'static [CUdevice_attribute];

/// By the number of dimensions.
pub(super) const ARRAY: [Limit; 3] = [
    maximum!(TEXTURE1D_WIDTH),
    maximum!(TEXTURE2D_WIDTH TEXTURE2D_HEIGHT),
    maximum!(TEXTURE3D_WIDTH TEXTURE3D_HEIGHT TEXTURE3D_DEPTH),
];
pub(super) const SURFACE: [Limit; 3] = [
    maximum!(SURFACE1D_WIDTH),
    maximum!(SURFACE2D_WIDTH SURFACE2D_HEIGHT),
    maximum!(SURFACE3D_WIDTH SURFACE3D_HEIGHT SURFACE3D_DEPTH),
];
/// A 3-D array can be deeper if its slices are smaller.
pub(super) const DEEP_ARRAY: Limit =
    maximum!(TEXTURE3D_WIDTH_ALTERNATE TEXTURE3D_HEIGHT_ALTERNATE TEXTURE3D_DEPTH_ALTERNATE);
pub(super) const PITCHED: Limit = maximum!(TEXTURE2D_LINEAR_WIDTH TEXTURE2D_LINEAR_HEIGHT);

impl Extent {
    pub(super) fn new(given: &[usize]) -> Result<Self> {
        let (mut lengths, dimensions) = ([1; 3], given.len());
        if !(1..=3).contains(&dimensions) {
            return Err(invalid(format!("an extent has one to three lengths, not {dimensions}")));
        }
        lengths[..dimensions].copy_from_slice(given);
        Ok(Self { lengths, dimensions })
    }

    pub(super) fn largest(limit: Limit, device: Device) -> Result<Self> {
        let mut lengths = [1; 3];
        for (length, &attribute) in lengths.iter_mut().zip(limit) {
            *length = device.attribute(attribute)?.unsigned_abs() as usize;
        }
        Ok(Self { lengths, dimensions: limit.len() })
    }

    pub(super) fn as_slice(&self) -> &[usize] {
        &self.lengths[..self.dimensions]
    }

    /// The number of elements, if it can be counted.
    pub(super) fn count(self) -> Option<usize> {
        if self.is_empty() { Some(0) } else { self.lengths.into_iter().try_fold(1, usize::checked_mul) }
    }

    pub(super) fn is_empty(self) -> bool {
        self.lengths.contains(&0)
    }

    pub(super) fn fits(self, largest: Self) -> bool {
        (0..3).all(|axis| self.lengths[axis] <= largest.lengths[axis])
    }

    /// Fails unless `what` can have this extent on `device`.
    pub(super) fn check(self, what: &str, limit: Limit, device: Device) -> Result<()> {
        if self.is_empty() {
            return Err(invalid(format!("{what} cannot be empty, but its extent is {self}")));
        }
        match Self::largest(limit, device)? {
            largest if self.fits(largest) => Ok(()),
            largest => {
                Err(invalid(format!("{what} of {self} is too large; the limit on {device} is {largest}")))
            }
        }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.lengths[0])?;
        self.as_slice()[1..].iter().try_for_each(|length| write!(f, " x {length}"))
    }
}

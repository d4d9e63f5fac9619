//! The shape of a launch.

use std::array;

use crate::error::{Error, ErrorKind, Result};

/// A size in one, two or three dimensions: an `i32`, `u32`, `i64`, `u64` or `usize`, or a tuple or array of
/// two or three, x first. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid or a block",
    note = "pass an `i32`, `u32`, `i64`, `u64` or `usize`, or a tuple or array of two or three"
)]
pub trait Extent: sealed::Extent {}

#[diagnostic::do_not_recommend]
impl<E: sealed::Extent> Extent for E {}

mod sealed {
    pub trait Length: Copy {
        /// Wide enough to name a bad length in an error.
        fn widen(self) -> i64;
    }

    pub trait Extent {
        /// A block that suits most kernels of this many dimensions.
        const BLOCK: [i64; 3];
        fn lengths(self) -> [i64; 3];
    }
}

use sealed::Length;

macro_rules! lengths {
    ($($ty:ty),*) => { $(
        impl Length for $ty {
            #[inline]
            fn widen(self) -> i64 {
                (self as i128).min(i64::MAX.into()) as i64
            }
        }

        impl sealed::Extent for $ty {
            const BLOCK: [i64; 3] = [256, 1, 1];

            #[inline]
            fn lengths(self) -> [i64; 3] {
                [self.widen(), 1, 1]
            }
        }
    )* };
}

lengths!(i32, u32, i64, u64, usize);

impl<X: Length, Y: Length> sealed::Extent for (X, Y) {
    const BLOCK: [i64; 3] = [16, 16, 1];

    fn lengths(self) -> [i64; 3] {
        [self.0.widen(), self.1.widen(), 1]
    }
}

impl<X: Length, Y: Length, Z: Length> sealed::Extent for (X, Y, Z) {
    const BLOCK: [i64; 3] = [8, 8, 4];

    fn lengths(self) -> [i64; 3] {
        [self.0.widen(), self.1.widen(), self.2.widen()]
    }
}

impl<L: Length> sealed::Extent for [L; 2] {
    const BLOCK: [i64; 3] = <(L, L)>::BLOCK;

    fn lengths(self) -> [i64; 3] {
        <(L, L)>::from(self).lengths()
    }
}

impl<L: Length> sealed::Extent for [L; 3] {
    const BLOCK: [i64; 3] = <(L, L, L)>::BLOCK;

    fn lengths(self) -> [i64; 3] {
        self.map(L::widen)
    }
}

pub(super) fn lengths_of(extent: impl Extent) -> [i64; 3] {
    extent.lengths()
}

/// The grid, the block, the dynamic shared memory and the options of a launch. A launch with a bad one fails with an
/// error that names the limit.
///
/// ```
/// use cuda_wrap::LaunchConfig;
///
/// assert_eq!(LaunchConfig::covering(1000), LaunchConfig::new(4, 256));
/// assert_eq!(LaunchConfig::covering((33, 2)), LaunchConfig::new((3, 1), (16, 16)));
///
/// let tiled = LaunchConfig::covering_with(1000_i64, 128).with_shared_memory(512);
/// assert_eq!((tiled.grid(), tiled.block(), tiled.shared_memory()), ([8, 1, 1], [128, 1, 1], 512));
/// ```
#[doc(alias = "CUlaunchConfig", alias = "dim3")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct LaunchConfig {
    pub(super) grid: [i64; 3],
    pub(super) block: [i64; 3],
    pub(super) shared_bytes: usize,
    pub(super) options: Options,
}

/// There is nothing to cover, which unlike an empty grid is no error.
pub(super) const IDLE: u8 = 1;
pub(super) const CLUSTER: u8 = 2;
pub(super) const COOPERATIVE: u8 = 4;
pub(super) const DEPENDENT: u8 = 8;
pub(super) const PRIORITY: u8 = 16;

/// All that sets a launch apart from a plain one. It fits one word, and a plain launch tests only `flags`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Options {
    /// Each length is cut to the range of the type, which is far beyond any device's limit.
    pub(super) cluster: [i16; 3],
    pub(super) priority: i8,
    pub(super) flags: u8,
}

const _: () = assert!(size_of::<LaunchConfig>() == 64);

impl Options {
    #[inline]
    fn plain(is_idle: bool) -> Self {
        Self { flags: if is_idle { IDLE } else { 0 }, ..Self::default() }
    }

    #[inline]
    fn is_plain(self) -> bool {
        self.flags == 0
    }

    pub(super) fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn cluster(self) -> Option<[i64; 3]> {
        self.has(CLUSTER).then(|| self.cluster.map(i64::from))
    }
}

/// The grid, the block and the shared bytes.
pub(crate) type DriverShape = ([u32; 3], [u32; 3], u32);

impl LaunchConfig {
    /// `grid` blocks of `block` threads each.
    #[inline]
    pub fn new(grid: impl Extent, block: impl Extent) -> Self {
        Self { grid: grid.lengths(), block: block.lengths(), shared_bytes: 0, options: Options::plain(false) }
    }

    /// At least one thread for each point of `extent`, in blocks of 256, 16 × 16 or 8 × 8 × 4. The kernel
    /// must skip the threads beyond it. With an empty extent the launch does nothing.
    #[inline]
    pub fn covering<E: Extent>(extent: E) -> Self {
        Self::cover(extent.lengths(), E::BLOCK)
    }

    /// Like [`covering`](Self::covering), in blocks of your choice.
    #[inline]
    pub fn covering_with(extent: impl Extent, block: impl Extent) -> Self {
        Self::cover(extent.lengths(), block.lengths())
    }

    #[inline]
    fn cover(extent: [i64; 3], block: [i64; 3]) -> Self {
        let blocks = |axis: usize| match extent[axis] {
            length @ ..=0 => length,
            length => (length - 1) / block[axis].max(1) + 1,
        };
        Self {
            grid: array::from_fn(blocks),
            block,
            shared_bytes: 0,
            options: Options::plain(extent.into_iter().min() == Some(0)),
        }
    }

    /// Gives each block `bytes` of `extern __shared__` memory. Above 48 KiB, call
    /// [`Kernel::set_max_dynamic_shared_memory`](super::Kernel::set_max_dynamic_shared_memory) first.
    pub fn with_shared_memory(self, bytes: usize) -> Self {
        Self { shared_bytes: bytes, ..self }
    }

    /// The blocks along x, y and z.
    #[must_use]
    pub fn grid(&self) -> [usize; 3] {
        self.grid.map(|length| usize::try_from(length).unwrap_or(0))
    }

    /// The threads of a block along x, y and z.
    #[must_use]
    pub fn block(&self) -> [usize; 3] {
        self.block.map(|length| usize::try_from(length).unwrap_or(0))
    }

    /// The bytes of dynamic shared memory of a block.
    #[must_use]
    pub fn shared_memory(&self) -> usize {
        self.shared_bytes
    }

    /// The shape of a plain launch as C takes it, or `None` for one that has options or nothing to cover.
    #[inline]
    pub(crate) fn for_driver(&self) -> Result<Option<DriverShape>> {
        if self.options.is_plain() { self.checked_shape().map(Some) } else { Ok(None) }
    }

    /// The driver checks the limits; only what would not survive the conversion, or a capture, is refused here.
    #[inline]
    pub(super) fn checked_shape(&self) -> Result<DriverShape> {
        // One test for all six: only a length from 1 to `i32::MAX` and its predecessor both fit 31 bits.
        let bits = |lengths: [i64; 3]| {
            lengths.into_iter().fold(0, |bits, length| bits | length | length.wrapping_sub(1))
        };
        match i32::try_from(self.shared_bytes) {
            Ok(shared) if (bits(self.grid) | bits(self.block)) >> 31 == 0 => Ok((
                self.grid.map(|length| length as u32),
                self.block.map(|length| length as u32),
                shared as u32,
            )),
            _ => Err(self.out_of_range()),
        }
    }

    #[cold]
    pub(super) fn out_of_range(&self) -> Error {
        Error::new(ErrorKind::InvalidInput, format!("{self:?} is out of range"))
    }
}

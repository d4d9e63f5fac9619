//! Copies of boxes of elements, between arrays and other memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};

use bytemuck::Pod;
use cuda_sys::driver::{CUDA_MEMCPY3D, CUmemorytype};

use super::array_handle::Handle;
use super::extent::Extent;
use super::invalid;
use crate::checked;
use crate::error::Result;
use crate::extend::Owner;
use crate::memory::{Destination, Place, Rows, RowsMut, Source, resolve};
use crate::stream::{Access, Stream, Uses, Work};

/// A box of elements in an [`Array`](super::Array), on the host or on the device, for [`Stream::copy_3d`] to read. What has fewer
/// than three dimensions is one slice, or one row, thick.
///
/// `&Array` and [`Rows`] convert into one.
#[derive(Clone, Copy)]
pub struct Volume<'a, T>(pub(super) Region<'a>, pub(super) PhantomData<fn() -> T>);

/// A box of elements for [`Stream::copy_3d`] to write. `&mut Array` and [`RowsMut`] convert into one.
///
/// Nothing else reads its array meanwhile:
///
/// ```compile_fail,E0502
/// # fn f(stream: cuda_wrap::Stream, mut array: cuda_wrap::Array<u8>) -> cuda_wrap::Result<()> {
/// stream.copy_3d(&array, &mut array)
/// # }
/// ```
#[derive(Debug)]
pub struct VolumeMut<'a, T>(pub(super) Volume<'a, T>);

/// A box without its element type. It lies within its memory, which whoever holds it keeps borrowed.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    memory: Memory<'a>,
    element_bytes: usize,
    corner: [usize; 3],
    extent: Extent,
}

#[derive(Clone, Copy)]
enum Memory<'a> {
    Array(&'a Owner<Handle>),
    /// Rows are `pitch` bytes apart, and slices so many `rows`.
    Linear {
        start: Place<'a>,
        pitch: usize,
        rows: usize,
    },
}

impl<'a> Region<'a> {
    pub(super) fn of(array: &'a Owner<Handle>) -> Self {
        let element_bytes = array.format.bytes();
        Self { memory: Memory::Array(array), element_bytes, corner: [0; 3], extent: array.extent }
    }

    /// The `len` elements at `start`, with no gaps.
    pub(super) fn dense(start: Place<'a>, len: usize, extent: Extent, element_bytes: usize) -> Result<Self> {
        if extent.count() != Some(len) {
            return Err(invalid(format!(
                "length mismatch: {len} elements do not fill an extent of {extent}"
            )));
        }
        let [width, rows, _] = extent.lengths;
        let memory = Memory::Linear { start, pitch: width.saturating_mul(element_bytes), rows };
        Ok(Self { memory, element_bytes, corner: [0; 3], extent })
    }

    /// The caller has checked that the part is within the box.
    pub(super) fn part(self, corner: [usize; 3], lengths: [usize; 3]) -> Self {
        let corner = [0, 1, 2].map(|axis| self.corner[axis] + corner[axis]);
        Self { corner, extent: Extent { lengths, dimensions: 3 }, ..self }
    }

    fn window(self, ranges: [Range<usize>; 3]) -> Self {
        self.part(ranges.each_ref().map(|range| range.start), ranges.each_ref().map(Range::len))
    }

    fn is_on_host(self) -> bool {
        matches!(self.memory, Memory::Linear { start: Place::Host(_), .. })
    }

    fn declare(self, uses: &mut Uses<'_, '_>, access: Access) {
        match (self.memory, access) {
            (Memory::Array(array), Access::Read) => uses.needs(array),
            (Memory::Array(array), Access::Write) => uses.needs_exclusively(array),
            (Memory::Linear { start, .. }, _) => start.declare(uses, access),
        }
    }
}

impl<'a, T: Pod> Volume<'a, T> {
    /// Sees `elements` as a box with no gaps, in which x runs fastest. `extent` has one to three lengths, x first.
    pub fn new(elements: &'a (impl Source<T> + ?Sized), extent: &[usize]) -> Result<Self> {
        let all = elements.elements();
        Ok(Self(Region::dense(all.place, all.len, Extent::new(extent)?, size_of::<T>())?, PhantomData))
    }

    /// Some columns of some rows of some slices.
    pub fn window(
        self,
        columns: impl RangeBounds<usize>,
        rows: impl RangeBounds<usize>,
        slices: impl RangeBounds<usize>,
    ) -> Result<Self> {
        let [width, height, depth] = self.0.extent.lengths;
        let ranges = [
            resolve(columns, width, "columns")?,
            resolve(rows, height, "rows")?,
            resolve(slices, depth, "slices")?,
        ];
        Ok(Self(self.0.window(ranges), PhantomData))
    }
}

impl<'a, T: Pod> VolumeMut<'a, T> {
    /// Like [`Volume::new`].
    pub fn new(elements: &'a mut (impl Destination<T> + ?Sized), extent: &[usize]) -> Result<Self> {
        let all = elements.elements_mut();
        Ok(Self(Volume(
            Region::dense(all.place, all.len, Extent::new(extent)?, size_of::<T>())?,
            PhantomData,
        )))
    }

    /// Some columns of some rows of some slices.
    pub fn window(
        self,
        columns: impl RangeBounds<usize>,
        rows: impl RangeBounds<usize>,
        slices: impl RangeBounds<usize>,
    ) -> Result<Self> {
        self.0.window(columns, rows, slices).map(Self)
    }
}

impl<'a, T: Pod> From<Rows<'a, T>> for Volume<'a, T> {
    fn from(Rows { place, shape, .. }: Rows<'a, T>) -> Self {
        let memory = Memory::Linear { start: place, pitch: shape.pitch, rows: shape.height };
        let extent = Extent { lengths: [shape.width, shape.height, 1], dimensions: 2 };
        Self(Region { memory, element_bytes: size_of::<T>(), corner: [0; 3], extent }, PhantomData)
    }
}

impl<'a, T: Pod> From<RowsMut<'a, T>> for VolumeMut<'a, T> {
    fn from(rows: RowsMut<'a, T>) -> Self {
        Self(rows.0.into())
    }
}

impl<T> fmt::Debug for Volume<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Region { corner, extent, .. } = self.0;
        f.debug_struct("Volume")
            .field("corner", &corner)
            .field("extent", &extent.lengths)
            .field("on_host", &self.0.is_on_host())
            .finish()
    }
}

impl Stream {
    /// Copies a box to another of the same width, height and depth. Each end is an [`Array`](super::Array), [`Rows`] or any other
    /// [`Volume`], of one to three dimensions.
    ///
    /// A copy on the device only joins the stream, and a graph can capture it. One that borrows host memory has
    /// finished on return, and with it the stream's earlier work.
    #[doc(alias = "cuMemcpy3DAsync", alias = "cuMemcpyHtoA", alias = "cuMemcpyAtoH", alias = "cuMemcpyAtoA")]
    pub fn copy_3d<'a, T: Pod>(
        &self,
        from: impl Into<Volume<'a, T>>,
        to: impl Into<VolumeMut<'a, T>>,
    ) -> Result<()> {
        copy(self, from.into().0, to.into().0.0)
    }
}

/// Copies between regions of one element type. `to` is the caller's alone to write.
pub(super) fn copy(stream: &Stream, from: Region<'_>, to: Region<'_>) -> Result<()> {
    if from.extent.lengths != to.extent.lengths {
        let [from, to] = [from, to].map(|end| Extent { dimensions: 3, ..end.extent });
        return Err(invalid(format!("shape mismatch: the source is {from} and the destination {to}")));
    }
    let host_work = match (from.is_on_host(), to.is_on_host()) {
        (true, _) => Some(Work::Blocking("copy from host memory")),
        (_, true) => Some(Work::Blocking("copy to host memory")),
        _ => None,
    };
    let declare = |uses: &mut Uses<'_, '_>| {
        from.declare(uses, Access::Read);
        to.declare(uses, Access::Write);
    };
    stream.submit(host_work.unwrap_or(Work::Capturable), declare, || {
        if from.extent.is_empty() || from.element_bytes == 0 {
            return Ok(());
        }
        if host_work.is_some() {
            stream.before_pageable_copy()?;
        }
        // SAFETY: both boxes are borrowed and declared, and work on host memory has finished on return.
        unsafe { enqueue(stream, from, to) }
    })
}

/// # Safety
///
/// The regions have one size and do not overlap, the stream may use them until the copy has ended, and its context
/// is current.
pub(super) unsafe fn enqueue(stream: &Stream, from: Region<'_>, to: Region<'_>) -> Result<()> {
    let [width, height, depth] = from.extent.lengths;
    let mut copy = CUDA_MEMCPY3D {
        WidthInBytes: width * from.element_bytes,
        Height: height,
        Depth: depth,
        ..Default::default()
    };
    macro_rules! describe {
        ($end:ident as $side:ident) => {
            paste::paste! {
                let [x, y, z] = $end.corner;
                (copy.[<$side XInBytes>], copy.[<$side Y>], copy.[<$side Z>]) = (x * $end.element_bytes, y, z);
                copy.[<$side MemoryType>] = match $end.memory {
                    Memory::Array(array) => {
                        copy.[<$side Array>] = array.raw;
                        CUmemorytype::CU_MEMORYTYPE_ARRAY
                    }
                    Memory::Linear { start, pitch, rows } => {
                        (copy.[<$side Pitch>], copy.[<$side Height>]) = (pitch, rows);
                        match start {
                            Place::Host(start) => {
                                copy.[<$side Host>] = start.cast();
                                CUmemorytype::CU_MEMORYTYPE_HOST
                            }
                            Place::Device(_, start) => {
                                copy.[<$side Device>] = start;
                                CUmemorytype::CU_MEMORYTYPE_DEVICE
                            }
                        }
                    }
                };
            }
        };
    }
    describe!(from as src);
    describe!(to as dst);
    // SAFETY: the caller's promise.
    unsafe { checked::cuMemcpy3DAsync_v2(&raw const copy, stream.as_raw()) }
}

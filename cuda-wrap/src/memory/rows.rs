//! Copies of rectangles.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;
use cuda_sys::driver::{CUDA_MEMCPY2D, CUmemorytype};

use super::place::Place;
use super::place::sealed::Elements;
use super::{Destination, Source, copy, resolve};
use crate::checked;
use crate::error::{Error, ErrorKind, Result};
use crate::stream::{Stream, Work};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// In elements.
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// In bytes.
    pub(crate) pitch: usize,
}

/// A rectangle of elements on the host or the device, for [`Stream::copy_2d`] to read.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    pub(crate) place: Place<'a>,
    pub(crate) shape: Shape,
    _elements: PhantomData<fn() -> T>,
}

/// A rectangle of elements on the host or the device, for [`Stream::copy_2d`] to write.
#[derive(Debug)]
pub struct RowsMut<'a, T>(pub(crate) Rows<'a, T>);

impl<'a, T: Pod> Rows<'a, T> {
    /// Sees `elements` as `height` rows of `width`, with no gaps. For rows with gaps, take a
    /// [`window`](Self::window) of wider ones.
    pub fn new(elements: &'a (impl Source<T> + ?Sized), width: usize, height: usize) -> Result<Self> {
        Self::dense(&elements.elements(), width, height)
    }

    fn dense(elements: &Elements<'a>, width: usize, height: usize) -> Result<Self> {
        if width.checked_mul(height) != Some(elements.len) {
            let message =
                format!("length mismatch: {} elements are not {height} rows of {width}", elements.len);
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let pitch = if height == 0 { 0 } else { width * size_of::<T>() };
        // SAFETY: the rows are exactly the elements.
        Ok(unsafe { Self::from_parts(elements.place, Shape { width, height, pitch }) })
    }

    /// # Safety
    ///
    /// The memory at `place` has the rows of `shape`.
    pub(super) unsafe fn from_parts(place: Place<'a>, shape: Shape) -> Self {
        Self { place, shape, _elements: PhantomData }
    }

    /// Some columns of some rows.
    pub fn window(self, columns: impl RangeBounds<usize>, rows: impl RangeBounds<usize>) -> Result<Self> {
        let Shape { width, height, pitch } = self.shape;
        let (columns, rows) = (resolve(columns, width, "columns")?, resolve(rows, height, "rows")?);
        let offset = if rows.is_empty() { 0 } else { rows.start * pitch + columns.start * size_of::<T>() };
        // SAFETY: the ranges are within the shape.
        Ok(unsafe {
            Self::from_parts(
                self.place.offset(offset),
                Shape { width: columns.len(), height: rows.len(), pitch },
            )
        })
    }

    /// Describes a copy, and gives its two ends. An empty one has no width.
    pub(crate) fn copy_to(self, to: RowsMut<'a, T>) -> Result<(CUDA_MEMCPY2D, Place<'a>, Place<'a>)> {
        let (Shape { width, height, .. }, RowsMut(to)) = (self.shape, to);
        if (width, height) != (to.shape.width, to.shape.height) {
            let message = format!(
                "shape mismatch: the source has {height} rows of {width} and the destination {} rows of {}",
                to.shape.height, to.shape.width
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let mut copy = CUDA_MEMCPY2D {
            srcPitch: self.shape.pitch,
            dstPitch: to.shape.pitch,
            WidthInBytes: if height == 0 { 0 } else { width * size_of::<T>() },
            Height: height,
            ..Default::default()
        };
        let (host, device) = (CUmemorytype::CU_MEMORYTYPE_HOST, CUmemorytype::CU_MEMORYTYPE_DEVICE);
        match self.place {
            Place::Host(start) => (copy.srcMemoryType, copy.srcHost) = (host, start.cast()),
            Place::Device(_, start) => (copy.srcMemoryType, copy.srcDevice) = (device, start),
        }
        match to.place {
            Place::Host(start) => (copy.dstMemoryType, copy.dstHost) = (host, start.cast()),
            Place::Device(_, start) => (copy.dstMemoryType, copy.dstDevice) = (device, start),
        }
        Ok((copy, self.place, to.place))
    }
}

impl<'a, T: Pod> RowsMut<'a, T> {
    /// Like [`Rows::new`].
    pub fn new(
        elements: &'a mut (impl Destination<T> + ?Sized),
        width: usize,
        height: usize,
    ) -> Result<Self> {
        Rows::dense(&elements.elements_mut(), width, height).map(Self)
    }

    /// Some columns of some rows.
    pub fn window(self, columns: impl RangeBounds<usize>, rows: impl RangeBounds<usize>) -> Result<Self> {
        self.0.window(columns, rows).map(Self)
    }
}

impl<T> fmt::Debug for Rows<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on_host = matches!(self.place, Place::Host(_));
        f.debug_struct("Rows").field("shape", &self.shape).field("on_host", &on_host).finish()
    }
}

impl Stream {
    /// Copies a rectangle to another of the same width and height. What they were made from gives the
    /// direction, and it waits as [`copy`](Self::copy) does. See [`Pitched`](crate::Pitched) for an example.
    #[doc(alias = "cuMemcpy2DAsync")]
    pub fn copy_2d<T: Pod>(&self, from: Rows<'_, T>, to: RowsMut<'_, T>) -> Result<()> {
        let (copy, from, to) = from.copy_to(to)?;
        let work = copy::work_for(from, to);
        self.submit(work, copy::declare(from, to), || {
            if copy.WidthInBytes == 0 {
                return Ok(());
            }
            if let Work::Blocking(_) = work {
                self.before_pageable_copy()?;
            }
            // SAFETY: both rectangles are borrowed, and work on host memory has finished on return.
            unsafe { checked::cuMemcpy2DAsync_v2(&raw const copy, self.as_raw()) }
        })
    }
}

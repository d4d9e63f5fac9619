//! Seeing the same bytes as elements of another type.

use std::any::type_name;

use bytemuck::Pod;
use cuda_sys::driver::CUdeviceptr;

use super::slice::Span;
use super::{Buffer, DeviceSlice, Refused, SharedBuffer, View, ViewMut};
use crate::error::{Error, ErrorKind, Result};

impl<T: Pod> Span<T> {
    /// How many elements of `U` the bytes are.
    fn len_as<U: Pod>(&self) -> Result<usize> {
        let (bytes, size, alignment) = (self.len * size_of::<T>(), size_of::<U>(), align_of::<U>());
        let problem = match bytes.checked_rem(size) {
            _ if !self.address.is_multiple_of(alignment as CUdeviceptr) => {
                format!("the address {:#x} is not a multiple of its alignment, {alignment}", self.address)
            }
            _ if size == size_of::<T>() => return Ok(self.len),
            Some(0) => return Ok(bytes / size),
            _ => format!("{bytes} bytes are not a whole number of its {size}-byte elements"),
        };
        let message = format!("cannot cast `{}` to `{}`: {problem}", type_name::<T>(), type_name::<U>());
        Err(Error::new(ErrorKind::InvalidInput, message))
    }

    /// A view of the same bytes.
    ///
    /// # Safety
    ///
    /// The elements are borrowed for `'a`.
    unsafe fn view_as<'a, U: Pod>(&self) -> Result<View<'a, U>> {
        // SAFETY: these are the same bytes, and they are aligned; the rest is the caller's promise.
        self.len_as::<U>().map(|len| unsafe { View::new(self.borrow(self.address, len)) })
    }

    /// Casts an owner, or gives it back inside the error.
    fn into_cast<U: Pod, B>(self, wrap: fn(Self) -> B) -> Result<Span<U>, Refused<B>> {
        match self.len_as::<U>() {
            // SAFETY: these are the same bytes, and they are aligned.
            Ok(len) => Ok(unsafe { Span::new(self.memory.into_inner(), self.address, len) }),
            Err(error) => Err(Refused { error, given: wrap(self) }),
        }
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// Borrows the same bytes as elements of `U`. They must be aligned for `U`, and a whole number of them.
    /// The view is ordered between streams together with the rest of its buffer.
    ///
    /// ```
    /// # cuda_sim::select_driver()?;
    /// let stream = cuda_wrap::Device::get(0)?.primary_context()?.stream()?;
    /// let mut bytes = stream.zeros::<u8>(4)?;
    ///
    /// stream.fill(&mut bytes.cast_mut::<u16>()?, 0x0707)?;
    /// assert_eq!(stream.download(&bytes.cast::<u32>()?)?, [0x0707_0707]);
    /// assert!(bytes.slice(1..3)?.cast::<u16>().is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "transmute")]
    pub fn cast<U: Pod>(&self) -> Result<View<'_, U>> {
        // SAFETY: the view borrows `self`.
        unsafe { self.span.view_as() }
    }

    /// Like [`cast`](Self::cast), to write.
    #[doc(alias = "transmute_mut")]
    pub fn cast_mut<U: Pod>(&mut self) -> Result<ViewMut<'_, U>> {
        // SAFETY: `self` is borrowed mutably.
        self.cast().map(|view| unsafe { view.assume_mut() })
    }
}

impl<'a, T: Pod> View<'a, T> {
    /// Like [`DeviceSlice::cast`], but the result borrows only what this view does. So `slice` and `cast` can be
    /// chained.
    pub fn cast<U: Pod>(&self) -> Result<View<'a, U>> {
        // SAFETY: this view borrows the elements for `'a`.
        unsafe { self.span.view_as() }
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// Like [`DeviceSlice::cast_mut`], but the result takes this view's place. So it can follow `slice_mut` in a
    /// chain.
    pub fn into_cast<U: Pod>(self) -> Result<ViewMut<'a, U>> {
        // SAFETY: only the result borrows the elements for `'a`.
        Ok(unsafe { self.span.view_as()?.assume_mut() })
    }
}

impl<T: Pod> Buffer<T> {
    /// Turns the buffer into one of `U`, under the rules of [`DeviceSlice::cast`]. Nothing is copied.
    pub fn into_cast<U: Pod>(self) -> Result<Buffer<U>, Refused<Self>> {
        self.0.into_cast(Self).map(Buffer)
    }
}

impl<T: Pod> SharedBuffer<T> {
    /// Turns this share into one of `U`, under the rules of [`DeviceSlice::cast`]. Nothing is copied.
    pub fn into_cast<U: Pod>(self) -> Result<SharedBuffer<U>, Refused<Self>> {
        self.0.into_cast(Self).map(SharedBuffer)
    }
}

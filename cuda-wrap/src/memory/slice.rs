//! A run of elements in device memory, and borrowed parts of it.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::RangeBounds;
use std::{fmt, ptr};

use bytemuck::Pod;
use cuda_sys::driver::CUdeviceptr;

use super::free_list::Share;
use super::{DevicePtr, Memory, resolve};
use crate::context::Context;
use crate::error::Result;

/// Elements within an allocation.
pub(crate) struct Span<T> {
    pub(crate) memory: Share,
    pub(super) address: CUdeviceptr,
    pub(super) len: usize,
    _elements: PhantomData<fn() -> T>,
}

impl<T> Span<T> {
    /// # Safety
    ///
    /// `len` aligned elements at `address` lie within `memory`.
    pub(crate) unsafe fn new(memory: Memory, address: CUdeviceptr, len: usize) -> Self {
        Self { memory: Share::new(memory), address, len, _elements: PhantomData }
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &DeviceSlice<T> {
        // SAFETY: a `DeviceSlice` with an empty tail is a `Span`, by `repr(C)`.
        unsafe { &*(ptr::slice_from_raw_parts(ptr::from_ref(self).cast::<()>(), 0) as *const DeviceSlice<T>) }
    }

    #[inline]
    pub(crate) fn as_mut_slice(&mut self) -> &mut DeviceSlice<T> {
        // SAFETY: as in `as_slice`. The result is unsized, so nothing can be swapped through it.
        unsafe {
            &mut *(ptr::slice_from_raw_parts_mut(ptr::from_mut(self).cast::<()>(), 0) as *mut DeviceSlice<T>)
        }
    }

    /// Elements of the same allocation that do not count as an owner.
    ///
    /// # Safety
    ///
    /// `len` aligned elements at `address` lie within the span, and they are not used after its owner is gone.
    pub(super) unsafe fn borrow<U>(&self, address: CUdeviceptr, len: usize) -> ManuallyDrop<Span<U>> {
        // SAFETY: the copy of the `Arc` is never dropped; the rest is the caller's promise.
        ManuallyDrop::new(unsafe { Span::new(ptr::read(&raw const *self.memory), address, len) })
    }
}

impl<T> Clone for Span<T> {
    fn clone(&self) -> Self {
        Self { memory: Share::new(self.memory.clone()), ..*self }
    }
}

/// Elements in device memory. It is to [`Buffer`](crate::Buffer) what `[T]` is to `Vec<T>`: take
/// `&DeviceSlice<T>` to read, and `&mut DeviceSlice<T>` to write.
///
/// Streams are ordered by whole allocations, so two streams that write different parts of one buffer take
/// turns.
#[repr(C)]
pub struct DeviceSlice<T> {
    pub(crate) span: Span<T>,
    _unsized: [()],
}

impl<T: Pod> DeviceSlice<T> {
    /// The number of elements.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.span.len
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.span.len == 0
    }

    pub(crate) fn bytes(&self) -> usize {
        self.span.len * size_of::<T>()
    }

    /// The context that the memory belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.span.memory.context
    }

    /// The address for C, which stays ours; 0 for an empty buffer. Work that uses it is not ordered: see
    /// [`read_on`](Self::read_on).
    #[inline]
    #[must_use]
    pub fn as_raw(&self) -> CUdeviceptr {
        self.span.address
    }

    /// [`as_raw`](Self::as_raw), with its type.
    #[must_use]
    pub fn as_ptr(&self) -> DevicePtr<T> {
        DevicePtr::from_raw(self.span.address)
    }

    /// Borrows some of the elements to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        let range = resolve(range, self.len(), "elements")?;
        let address = self.span.address + (range.start * size_of::<T>()) as CUdeviceptr;
        // SAFETY: the range is checked, and the view borrows `self`.
        Ok(unsafe { View::new(self.span.borrow(address, range.len())) })
    }

    /// Borrows some of the elements to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.slice(range).map(|view| ViewMut(view.0, PhantomData))
    }

    /// Borrows the elements before `middle` and the rest, both to write.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        Ok((ViewMut(self.slice(..middle)?.0, PhantomData), ViewMut(self.slice(middle..)?.0, PhantomData)))
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Span { memory, address, len, .. } = &self.span;
        write!(f, "[{}; {len}] at {address:#x} in {}", std::any::type_name::<T>(), memory.context)
    }
}

/// A part of a buffer, borrowed to read. It dereferences to [`DeviceSlice`].
///
/// ```compile_fail,E0505
/// # fn f(buffer: cuda_wrap::Buffer<u8>) -> cuda_wrap::Result<()> {
/// let part = buffer.slice(..1)?;
/// drop(buffer);
/// part.len();
/// # Ok(()) }
/// ```
pub struct View<'a, T>(ManuallyDrop<Span<T>>, PhantomData<&'a ()>);

/// A part of a buffer, borrowed to write. It dereferences to [`DeviceSlice`].
///
/// Nothing else reads the buffer meanwhile, and no part can be swapped for one that lives less long:
///
/// ```compile_fail,E0502
/// # fn f(stream: cuda_wrap::Stream, mut buffer: cuda_wrap::Buffer<u8>) -> cuda_wrap::Result<()> {
/// let mut part = buffer.slice_mut(..)?;
/// stream.copy(&buffer, &mut part)
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # fn f(mut buffer: cuda_wrap::Buffer<u8>, mut part: cuda_wrap::ViewMut<'_, u8>) {
/// std::mem::swap(&mut *buffer, &mut *part);
/// # }
/// ```
pub struct ViewMut<'a, T>(ManuallyDrop<Span<T>>, PhantomData<&'a mut ()>);

impl<'a, T> View<'a, T> {
    /// # Safety
    ///
    /// The elements are borrowed for `'a`.
    pub(super) unsafe fn new(span: ManuallyDrop<Span<T>>) -> Self {
        Self(span, PhantomData)
    }

    /// # Safety
    ///
    /// Nothing else uses the elements while the result does.
    pub(super) unsafe fn assume_mut(self) -> ViewMut<'a, T> {
        ViewMut(self.0, PhantomData)
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        // SAFETY: the range is the whole, and the clone has the same lifetime.
        unsafe { Self::new(self.0.borrow(self.0.address, self.0.len)) }
    }
}

/// Makes a type whose first field is a `Span` dereference to its elements.
macro_rules! derefs_to_slice {
    (mut $ty:ty) => {
        derefs_to_slice!($ty);

        impl<T> std::ops::DerefMut for $ty {
            #[inline]
            fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
                self.0.as_mut_slice()
            }
        }
    };
    ($ty:ty) => {
        impl<T> std::ops::Deref for $ty {
            type Target = DeviceSlice<T>;

            #[inline]
            fn deref(&self) -> &DeviceSlice<T> {
                self.0.as_slice()
            }
        }

        impl<T> std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.as_slice().fmt(f)
            }
        }
    };
}
pub(crate) use derefs_to_slice;

derefs_to_slice!(View<'_, T>);
derefs_to_slice!(mut ViewMut<'_, T>);

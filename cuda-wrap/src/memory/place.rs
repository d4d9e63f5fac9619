//! The ends of a copy, whose types give its direction.

use std::sync::Arc;

use bytemuck::Pod;
use cuda_sys::driver::CUdeviceptr;

use super::pinned::Pages;
use super::{Buffer, DeviceSlice, Managed, Memory, Pinned, Registered, SharedBuffer, View, ViewMut};
use crate::cleanup::Owned;
use crate::stream::{Access, Uses};

/// Elements that a copy can read: a slice, array, `Vec`, [`Pinned`] or [`Registered`] on the host, or a [`Buffer`],
/// [`Managed`], [`Mapping`](crate::ipc::Mapping) or a part of one on the device. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "cannot copy `{T}` from `{Self}`",
    note = "pass `&` of a slice, array, `Vec`, `Pinned`, buffer or part of one"
)]
pub trait Source<T: Pod>: sealed::Source<T> {}

/// Elements that a copy can write: whatever is a [`Source`] and is not borrowed to read. The trait is
/// sealed.
#[diagnostic::on_unimplemented(
    message = "cannot copy `{T}` into `{Self}`",
    note = "pass `&mut` of a slice, array, `Vec`, `Pinned`, buffer or part of one, with the source's element type"
)]
pub trait Destination<T: Pod>: sealed::Destination<T> {}

#[diagnostic::do_not_recommend]
impl<T: Pod, S: sealed::Source<T> + ?Sized> Source<T> for S {}
#[diagnostic::do_not_recommend]
impl<T: Pod, D: sealed::Destination<T> + ?Sized> Destination<T> for D {}

/// Where some bytes start. Whoever holds one keeps them borrowed.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Host(*mut u8),
    Device(&'a Memory, CUdeviceptr),
}

// SAFETY: a place stands for a borrow of `Pod` elements, which are plain bytes.
unsafe impl Send for Place<'_> {}
// SAFETY: as above.
unsafe impl Sync for Place<'_> {}

impl Place<'_> {
    pub(super) fn offset(self, bytes: usize) -> Self {
        match self {
            Self::Host(start) => Self::Host(start.wrapping_add(bytes)),
            Self::Device(memory, start) => Self::Device(memory, start + bytes as CUdeviceptr),
        }
    }

    pub(crate) fn declare(self, uses: &mut Uses<'_, '_>, access: Access) {
        if let Self::Device(memory, _) = self {
            uses.add(memory, access);
        }
    }
}

pub(crate) mod sealed {
    #[expect(missing_debug_implementations, reason = "users cannot name it")]
    pub struct Elements<'a> {
        pub(crate) place: super::Place<'a>,
        pub(crate) len: usize,
        /// Its pages, if it is a whole `Pinned`.
        pub(in crate::memory) pinned: Option<&'a super::Arc<super::Owned<super::Pages>>>,
    }

    pub trait Source<T> {
        fn elements(&self) -> Elements<'_>;
    }

    pub trait Destination<T> {
        fn elements_mut(&mut self) -> Elements<'_>;
    }
}

use sealed::Elements;

impl<T: Pod> sealed::Source<T> for [T] {
    fn elements(&self) -> Elements<'_> {
        Elements { place: Place::Host(self.as_ptr().cast_mut().cast()), len: self.len(), pinned: None }
    }
}

impl<T: Pod> sealed::Destination<T> for [T] {
    fn elements_mut(&mut self) -> Elements<'_> {
        Elements { place: Place::Host(self.as_mut_ptr().cast()), len: self.len(), pinned: None }
    }
}

impl<T: Pod> sealed::Source<T> for DeviceSlice<T> {
    fn elements(&self) -> Elements<'_> {
        Elements { place: Place::Device(&self.span.memory, self.as_raw()), len: self.len(), pinned: None }
    }
}

impl<T: Pod> sealed::Destination<T> for DeviceSlice<T> {
    fn elements_mut(&mut self) -> Elements<'_> {
        sealed::Source::elements(self)
    }
}

impl<T: Pod, const N: usize> sealed::Source<T> for [T; N] {
    fn elements(&self) -> Elements<'_> {
        self.as_slice().elements()
    }
}

impl<T: Pod, const N: usize> sealed::Destination<T> for [T; N] {
    fn elements_mut(&mut self) -> Elements<'_> {
        self.as_mut_slice().elements_mut()
    }
}

impl<T: Pod> sealed::Source<T> for Pinned<T> {
    fn elements(&self) -> Elements<'_> {
        Elements { place: Place::Host(self.start().cast()), len: self.len(), pinned: Some(&self.pages) }
    }
}

impl<T: Pod> sealed::Destination<T> for Pinned<T> {
    fn elements_mut(&mut self) -> Elements<'_> {
        sealed::Source::elements(self)
    }
}

impl<T: Pod> sealed::Source<T> for Registered<T> {
    fn elements(&self) -> Elements<'_> {
        self.0.elements()
    }
}

/// Implements the traits for types that dereference to one of the above.
macro_rules! by_deref {
    (read: $($source:ty),*; write: $($both:ty),*) => {
        by_deref!(Source elements [] $($source,)* $($both,)*);
        by_deref!(Destination elements_mut [mut] $($both,)*);
    };
    ($trait:ident $method:ident $borrow:tt $($ty:ty,)*) => { $(by_deref!(@one $trait $method $borrow $ty);)* };
    (@one $trait:ident $method:ident [$($mut:tt)?] $ty:ty) => {
        impl<T: Pod> $crate::memory::sealed::$trait<T> for $ty {
            fn $method(&$($mut)? self) -> $crate::memory::sealed::Elements<'_> {
                (**self).$method()
            }
        }
    };
}
pub(crate) use by_deref;

by_deref! {
    read: &[T], &DeviceSlice<T>, SharedBuffer<T>, View<'_, T>;
    write: &mut [T], &mut DeviceSlice<T>, Vec<T>, Box<[T]>, Buffer<T>, Managed<T>, ViewMut<'_, T>
}

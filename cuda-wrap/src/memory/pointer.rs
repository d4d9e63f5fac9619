//! A device address with a type.

use std::marker::PhantomData;
use std::{fmt, hash, ptr};

use bytemuck::{Pod, Zeroable};
use cuda_sys::driver::CUdeviceptr;

/// A device address that owns, borrows and orders nothing.
///
/// It carries foreign, null and aliased pointers to kernels, and sits in parameter structs.
#[doc(alias = "CUdeviceptr")]
#[repr(transparent)]
pub struct DevicePtr<T>(CUdeviceptr, PhantomData<fn() -> T>);

// SAFETY: it is a `u64`.
unsafe impl<T> Zeroable for DevicePtr<T> {}
// SAFETY: it is a `u64`.
unsafe impl<T: 'static> Pod for DevicePtr<T> {}

impl<T> DevicePtr<T> {
    /// The null pointer.
    #[must_use]
    pub const fn null() -> Self {
        Self::from_raw(0)
    }

    /// The pointer with this address.
    #[must_use]
    pub const fn from_raw(address: CUdeviceptr) -> Self {
        Self(address, PhantomData)
    }

    /// The address, as the driver API takes it.
    #[must_use]
    pub const fn as_raw(self) -> CUdeviceptr {
        self.0
    }

    /// The address, as the runtime API, cuBLAS and MPI take it. The host must not dereference it.
    #[must_use]
    pub fn as_mut_ptr(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    /// Whether the address is 0.
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// The same address with another type.
    #[must_use]
    pub const fn cast<U>(self) -> DevicePtr<U> {
        DevicePtr::from_raw(self.0)
    }

    /// The address `count` elements on.
    #[must_use]
    pub const fn wrapping_add(self, count: usize) -> Self {
        Self::from_raw(self.0.wrapping_add(count.wrapping_mul(size_of::<T>()) as CUdeviceptr))
    }
}

impl<T> Clone for DevicePtr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePtr<T> {}

impl<T> Default for DevicePtr<T> {
    fn default() -> Self {
        Self::null()
    }
}

impl<T> PartialEq for DevicePtr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for DevicePtr<T> {}

impl<T> hash::Hash for DevicePtr<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for DevicePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DevicePtr({:#x})", self.0)
    }
}

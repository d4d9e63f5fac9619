//! Memory that the driver moves between the host and the device.

use std::ptr::NonNull;

use bytemuck::Pod;
use cuda_sys::driver::CUmemAttach_flags;

use super::buffer::about;
use super::slice::{Span, derefs_to_slice};
use super::{Allocation, Backing, Buffer, DeviceSlice};
use crate::context::Context;
use crate::error::Result;
use crate::ffi::fetch;
use crate::stream::Access;
use crate::{checked, os};

/// Managed memory, which has one address on the host and the device. It dereferences to [`DeviceSlice`],
/// so kernels and copies take it as they take a [`Buffer`]; that is the safe way to reach it.
/// [`Stream::prefetch`](crate::Stream::prefetch) and [`advise`](DeviceSlice::advise) steer where it is kept.
/// Dropping it waits for all work in the context.
pub struct Managed<T>(Span<T>);

derefs_to_slice!(mut Managed<T>);

impl Context {
    /// Allocates `len` zeros of managed memory. It is ready for any stream.
    #[doc(alias = "cuMemAllocManaged")]
    #[track_caller]
    pub fn managed_zeros<T: Pod>(&self, len: usize) -> Result<Managed<T>> {
        let about = about::<T>(len)?;
        os::check_room("for managed memory of", about.bytes(), self.device().total_memory()?)?;
        let flags = CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL.0;
        // SAFETY: the out-pointer is valid.
        let allocate =
            || fetch(|address| unsafe { checked::cuMemAllocManaged(address, about.bytes(), flags) });
        let memory = self
            .call_outside_capture("allocate", || Allocation::plain(self, about, Backing::PLAIN, allocate))?;
        // SAFETY: the memory has the size of `len` elements.
        let mut buffer = unsafe { Buffer::new(memory, len) };
        self.zero_now(&mut buffer)?;
        Ok(Managed(buffer.0))
    }
}

impl<T: Pod> Managed<T> {
    /// Waits for the work that writes the memory, and lends it to the host.
    ///
    /// # Safety
    ///
    /// While the slice lives, nothing resets the context, and no graph or raw pointer writes the memory.
    /// Without [`concurrent_managed_access`](crate::Device::concurrent_managed_access), as on Windows and
    /// Jetson, no kernel at all runs on the device.
    pub unsafe fn as_host_slice(&self) -> Result<&[T]> {
        // SAFETY: the writers have finished; the rest is the caller's promise.
        self.host_slice(Access::Read).map(|slice| unsafe { slice.as_ref() })
    }

    /// Waits for all work on the memory, and lends it to the host to change.
    ///
    /// # Safety
    ///
    /// As for [`as_host_slice`](Self::as_host_slice), and no graph, texture or raw pointer reads the memory
    /// either.
    pub unsafe fn as_host_slice_mut(&mut self) -> Result<&mut [T]> {
        // SAFETY: all work has finished; the rest is the caller's promise.
        self.host_slice(Access::Write).map(|mut slice| unsafe { slice.as_mut() })
    }

    fn host_slice(&self, access: Access) -> Result<NonNull<[T]>> {
        self.wait(access)?;
        let start = NonNull::new(self.as_ptr().as_mut_ptr()).unwrap_or(NonNull::dangling());
        Ok(NonNull::slice_from_raw_parts(start, self.len()))
    }

    /// Frees the memory; see [`Buffer::close`].
    #[doc(alias = "cuMemFree")]
    pub fn close(self) -> Result<()> {
        Buffer(self.0).close()
    }
}

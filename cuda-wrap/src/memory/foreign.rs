//! Device memory that passes between us and C.

use std::sync::atomic::Ordering;

use bytemuck::Pod;
use cuda_sys::driver::CUdeviceptr;

use super::attributes::PointerAttributes;
use super::buffer::about;
use super::{Allocation, Backing, Buffer};
use crate::cleanup::Resource;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::stream::Access;

impl<T: Pod> Buffer<T> {
    /// Uses `len` elements that stay their owner's. The driver checks their device and extent, and that they are
    /// mapped if their addresses are reserved.
    ///
    /// To order our work after the owner's pending work, drop a [`write_on`](crate::DeviceSlice::write_on)
    /// guard for the owner's stream. Dropping the buffer waits for its work on our streams, but not on
    /// borrowed ones: those are their owner's to order.
    ///
    /// # Safety
    ///
    /// The memory stays allocated until the buffer and the graphs, textures and tensor maps that use it are dropped,
    /// and their work on borrowed and default streams has finished. A drop in a callback or a capture is put off, and
    /// does not count; a [`close`](Self::close) that succeeds does. No Rust reference points into it meanwhile.
    #[doc(alias = "cuPointerGetAttributes")]
    #[track_caller]
    pub unsafe fn borrow_raw(context: &Context, address: CUdeviceptr, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap_foreign(context, address, len, |_| Backing::Borrowed) }
    }

    /// Adopts an allocation of at least `len` elements, which the buffer frees with `cuMemFree`. It counts
    /// against the memory limit. After an error it is still the caller's.
    ///
    /// # Safety
    ///
    /// `address` comes from `cuMemAlloc`, `cudaMalloc` or the like in `context`, the caller owns it and
    /// does not free it, and its pending work has finished. Nothing that borrows it, such as a graph from
    /// before [`into_raw`](Self::into_raw), is used once the buffer is gone.
    #[track_caller]
    pub unsafe fn from_raw(context: &Context, address: CUdeviceptr, len: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap_foreign(context, address, len, |_| Backing::PLAIN) }
    }

    /// # Safety
    ///
    /// `backing` tells the truth.
    #[track_caller]
    pub(crate) unsafe fn wrap_foreign(
        context: &Context,
        address: CUdeviceptr,
        len: usize,
        backing: impl FnOnce(Resource) -> Backing,
    ) -> Result<Self> {
        let about = about::<T>(len)?;
        let backing = backing(about);
        let adopted = matches!(backing, Backing::Plain(_));
        let memory = context.call(|| {
            if about.bytes() == 0 && (address == 0 || !adopted) {
                // SAFETY: there are no bytes.
                return Ok(unsafe { Allocation::wrap(context, address, Backing::Empty, None, about) });
            }
            if !address.is_multiple_of(align_of::<T>() as CUdeviceptr) {
                let message =
                    format!("{address:#x} is not aligned to the element type's {} bytes", align_of::<T>());
                return Err(Error::new(ErrorKind::InvalidInput, message));
            }
            let found = PointerAttributes::of(address)?;
            found.check(context, address, about.bytes())?;
            if adopted {
                found.check_can_free(address)?;
            }
            let reservation =
                adopted.then(|| context.device().budget().reserve(about.bytes())).transpose()?;
            // SAFETY: the checks above, and the caller's promise.
            Ok(unsafe { Allocation::wrap(context, address, backing, reservation, about) })
        })?;
        // SAFETY: the extent and the alignment are checked.
        Ok(unsafe { Self::new(memory, len) })
    }

    /// Waits for the buffer's work, and gives the memory to the caller, who must keep its context alive and
    /// call `cuMemFree`. Borrowed memory and a module's global stay their owners'. Graphs, textures and tensor maps
    /// that hold the buffer borrow it from then on. After an error, as during a capture, the buffer is dropped.
    pub fn into_raw(self) -> Result<CUdeviceptr> {
        let memory = &self.0.memory;
        self.context().call_outside_capture("give up a buffer", || memory.history.wait(Access::Write))?;
        memory.given_up.store(true, Ordering::Relaxed);
        Ok(self.as_raw())
    }
}

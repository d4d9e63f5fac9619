//! Owned device memory.

use bytemuck::Pod;

use super::allocate::{Fill, allocate_linear};
use super::slice::{Span, derefs_to_slice};
use super::{Allocation, Backing, DeviceSlice, Memory, byte_size};
use crate::checked;
use crate::cleanup::{Resource, ResourceKind};
use crate::context::Context;
use crate::error::Result;
use crate::process::{self, Mode};
use crate::stream::{Service, Stream, Work, is_only_in_capture};

/// Elements in device memory. It dereferences to [`DeviceSlice`].
///
/// | Made by | Memory | Drop |
/// |---|---|---|
/// | [`Stream::zeros`], [`Stream::upload`] | From the context's pool; cheap | Frees in stream order |
/// | [`Context::zeros`], [`Context::upload`] | Plain, which IPC can export | Waits for its own work |
///
/// ```
/// # cuda_sim::select_driver()?;
/// let stream = cuda_wrap::Device::get(0)?.primary_context()?.stream()?;
///
/// let mut buffer = stream.upload(&[1, 2, 3, 4])?;
/// stream.copy(&[8, 9], &mut buffer.slice_mut(2..)?)?;
/// assert_eq!(stream.download(&buffer)?, [1, 2, 8, 9]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Elements are [`Pod`], since the device can write any bits:
///
/// ```compile_fail,E0277
/// # fn f(stream: cuda_wrap::Stream) {
/// stream.zeros::<bool>(1);
/// # }
/// ```
#[doc(alias = "CUdeviceptr")]
pub struct Buffer<T>(pub(super) Span<T>);

derefs_to_slice!(mut Buffer<T>);

/// The ledger's line for `len` elements that the caller's caller allocates.
#[track_caller]
pub(crate) fn about<T>(len: usize) -> Result<Resource> {
    Ok(Resource::here(ResourceKind::Buffer).with_bytes(byte_size::<T>(len)?))
}

impl<T: Pod> Buffer<T> {
    /// # Safety
    ///
    /// `memory` starts with `len` aligned elements.
    pub(crate) unsafe fn new(memory: Memory, len: usize) -> Self {
        let address = memory.address;
        // SAFETY: the caller's promise.
        Self(unsafe { Span::new(memory, address, len) })
    }

    /// Frees the memory. If a graph still uses it, the error is [`InUse`](crate::ErrorKind::InUse), and it
    /// goes with the graph. A buffer that was allocated in this thread's capture is left to that capture.
    #[doc(alias = "cuMemFree", alias = "cuMemFreeAsync")]
    pub fn close(self) -> Result<()> {
        if is_only_in_capture(&self.0.memory) {
            Ok(())
        } else {
            Allocation::close(self.0.memory.into_inner())
        }
    }
}

/// What new memory holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// Anything. The caller writes it before it can be read.
    Unwritten,
    /// The caller enqueues a write of all of it. In a capture that does not run yet, so it holds zeros until then.
    Overwritten,
    Zeros,
}

impl Stream {
    /// Allocates `len` zeros from the context's pool, in this stream's order.
    #[doc(alias = "cuMemAllocFromPoolAsync", alias = "cuMemAllocAsync")]
    #[track_caller]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, Start::Zeros)
    }

    /// Allocates a copy of `host` from the context's pool. The copy, and with it the stream's earlier work,
    /// has finished on return; [`enqueue_upload`](Self::enqueue_upload) does not wait.
    #[doc(alias = "cuMemcpyHtoD")]
    #[track_caller]
    pub fn upload<T: Pod>(&self, host: &[T]) -> Result<Buffer<T>> {
        process::check_not_capturing("copy from host memory")?;
        let mut buffer = self.allocate(host.len(), Start::Unwritten)?;
        self.copy(host, &mut buffer).map(|()| buffer)
    }

    /// Allocates a copy of `from` from the context's pool, in this stream's order.
    #[doc(alias = "clone_dtod", alias = "clone")]
    #[track_caller]
    pub fn duplicate<T: Pod>(&self, from: &DeviceSlice<T>) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(from.len(), Start::Overwritten)?;
        self.copy(from, &mut buffer).map(|()| buffer)
    }

    /// Like [`zeros`](Self::zeros), without the cost of writing them.
    ///
    /// # Safety
    ///
    /// No element is read before it has been written.
    #[doc(alias = "cuMemAllocFromPoolAsync")]
    #[track_caller]
    pub unsafe fn uninit<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len, Start::Unwritten)
    }

    #[track_caller]
    pub(super) fn allocate<T: Pod>(&self, len: usize, start: Start) -> Result<Buffer<T>> {
        let about = about::<T>(len)?;
        match process::mode() {
            Mode::Capture => self.allocate_captured(about, len, start),
            _ => self.allocate_as(about, len, start),
        }
    }

    /// Allocates outside a capture. `about` has at least the size of `len` elements.
    pub(super) fn allocate_as<T: Pod>(&self, about: Resource, len: usize, start: Start) -> Result<Buffer<T>> {
        self.allocate_and(about, len, &|address| match start {
            // SAFETY: the stream is alive, and fills only the new memory.
            Start::Zeros => unsafe { checked::cuMemsetD8Async(address, 0, about.bytes(), self.as_raw()) },
            _ => Ok(()),
        })
    }

    /// Like [`allocate_as`](Self::allocate_as). `fill` runs with the context current, and counts as the first write.
    pub(super) fn allocate_and<T: Pod>(
        &self,
        about: Resource,
        len: usize,
        fill: Fill<'_>,
    ) -> Result<Buffer<T>> {
        self.context().release_quick();
        let memory = self.control("allocate", || Allocation::on_stream(self, about, fill))?;
        // SAFETY: the memory has the size of `len` elements.
        Ok(unsafe { Buffer::new(memory, len) })
    }
}

impl Context {
    /// Allocates `len` zeros of plain memory, which IPC and MPI can export. It is ready for any stream.
    #[doc(alias = "cuMemAlloc")]
    #[track_caller]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: it is filled before anything can read it.
        let mut buffer = unsafe { self.uninit(len) }?;
        self.zero_now(&mut buffer)?;
        Ok(buffer)
    }

    /// Allocates a copy of `host` in plain memory. It is ready for any stream.
    #[track_caller]
    pub fn upload<T: Pod>(&self, host: &[T]) -> Result<Buffer<T>> {
        // SAFETY: it is filled before anything can read it.
        let mut buffer = unsafe { self.uninit(host.len()) }?;
        self.setup_stream()?.copy(host, &mut buffer)?;
        Ok(buffer)
    }

    /// Like [`zeros`](Self::zeros), without the cost of writing them.
    ///
    /// # Safety
    ///
    /// No element is read before it has been written.
    #[doc(alias = "cuMemAlloc")]
    #[track_caller]
    pub unsafe fn uninit<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let about = about::<T>(len)?;
        let memory = self.call_outside_capture("allocate", || {
            Allocation::plain(self, about, Backing::Linear, || allocate_linear(about.bytes()))
        })?;
        // SAFETY: the memory has the size of `len` elements.
        Ok(unsafe { Buffer::new(memory, len) })
    }

    /// Zeroes new memory, and waits for that alone.
    #[track_caller]
    pub(crate) fn zero_now<T: Pod>(&self, slice: &mut DeviceSlice<T>) -> Result<()> {
        self.setup_stream()?.repeat(Work::Blocking("allocate"), slice, &[0])
    }

    #[track_caller]
    pub(crate) fn setup_stream(&self) -> Result<Stream> {
        let about = Resource::here(ResourceKind::Stream);
        self.call(|| Stream::service(self, Service::Setup, about))
    }
}

//! Exporting memory, and checking a descriptor before it is opened.

use std::ffi::c_uint;

use cuda_sys::driver::{CUdeviceptr, CUpointer_attribute, CUresult};

use super::format::{self, Kind};
use super::mapping::{Mapping, allocation_around};
use super::source::{NO_HANDLE, RawHandle, Source, explain_unsupported};
use super::{Element, Tag};
use crate::checked;
use crate::cleanup::{Resource, ResourceKind};
use crate::context::Context;
use crate::device::{Device, Uuid};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;
use crate::memory::{Backing, DeviceSlice};
use crate::stream::Access;

/// Names elements in another process's device memory. [`DeviceSlice::export_ipc`] makes it.
#[doc(alias = "CUipcMemHandle")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemoryDescriptor {
    source: Source,
    tag: Tag,
    element_size: usize,
    len: usize,
    /// In bytes. A handle opens at the start of its allocation, whatever address it was made from.
    offset: usize,
}

impl<T: Element> DeviceSlice<T> {
    /// Waits for the buffer's pending work, and describes these elements for other processes.
    ///
    /// The memory must be plain: from [`Context::zeros`] or [`Context::upload`], or C's `cudaMalloc`.
    /// Pooled and managed memory, a module's global and a [`Mapping`] are refused.
    ///
    /// # Safety
    ///
    /// The memory stays allocated, and its context is not reset, until every other process has closed it
    /// and none will open it again. Nothing orders the processes' work: while one writes an element, no
    /// other uses it. They are trusted, as the handle gives access beyond these elements.
    #[doc(alias = "cuIpcGetMemHandle")]
    pub unsafe fn export_ipc(&self) -> Result<MemoryDescriptor> {
        let (context, memory) = (self.context(), &self.span.memory);
        let (handle, offset) = context.call_outside_capture("export memory", || {
            check_backing(&memory.backing)?;
            let found = if self.bytes() == 0 { (NO_HANDLE, 0) } else { handle_of(context, self.as_raw())? };
            memory.history.wait(Access::Write).map(|()| found)
        })?;
        let source = Source::here(context, handle)?;
        Ok(MemoryDescriptor { source, tag: T::TAG, element_size: size_of::<T>(), len: self.len(), offset })
    }
}

const USE_PLAIN: &str = "allocate with Context::zeros or Context::upload, and copy into that";

fn not_exportable(what: &str, advice: &str) -> Error {
    Error::new(ErrorKind::InvalidInput, format!("{what} cannot be exported; {advice}"))
}

fn check_backing(backing: &Backing) -> Result<()> {
    match backing {
        Backing::Empty | Backing::Linear | Backing::Plain(_) | Backing::Borrowed => Ok(()),
        Backing::Pooled(..) => Err(not_exportable("pooled memory, which a Stream allocates,", USE_PLAIN)),
        Backing::Within(_) => {
            Err(not_exportable("a module's global, or other memory that a handle owns,", USE_PLAIN))
        }
        Backing::Growing(..) => Err(not_exportable("a growing buffer", USE_PLAIN)),
        Backing::Imported(_) => {
            Err(not_exportable("a mapping of another process's memory", "pass on that process's descriptor"))
        }
    }
}

/// The handle of the allocation around `address`, and the offset in it. The context must be current.
fn handle_of(context: &Context, address: CUdeviceptr) -> Result<(RawHandle, usize)> {
    let attribute = CUpointer_attribute::CU_POINTER_ATTRIBUTE_IS_MANAGED;
    // SAFETY: the place has the attribute's type.
    if fetch::<c_uint>(|out| unsafe { checked::cuPointerGetAttribute(out.cast(), attribute, address) })? != 0
    {
        return Err(not_exportable("managed memory", USE_PLAIN));
    }
    let start = allocation_around(address)?.start;
    // SAFETY: the out-pointer is valid.
    match fetch(|handle| unsafe { checked::cuIpcGetMemHandle(handle, start) }) {
        Ok(handle) => Ok((handle.reserved, (address - start) as usize)),
        Err(error) if error.is(CUresult::CUDA_ERROR_INVALID_VALUE) => Err(error.with_cause(format!(
            "only memory from cuMemAlloc or cudaMalloc can be exported, not pooled, mapped or host memory; \
             {USE_PLAIN}"
        ))),
        Err(error) => Err(explain_unsupported(error, context)),
    }
}

impl MemoryDescriptor {
    /// The bytes to send, which every later release reads.
    #[must_use]
    pub fn to_bytes(&self) -> Vec<u8> {
        let words = [self.tag.0, self.element_size as u64, self.len as u64, self.offset as u64];
        format::encode(Kind::Memory, &self.source, &words)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote; it needs no driver. Bytes that are truncated, damaged
    /// or followed by more are [`InvalidInput`](ErrorKind::InvalidInput), and those of a newer format
    /// [`Unsupported`](ErrorKind::Unsupported).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (source, [tag, size, len, offset]) = format::decode(Kind::Memory, bytes)?;
        if i64::try_from(u128::from(size) * u128::from(len) + u128::from(offset)).is_err() {
            let fault = format!("is damaged: {len} elements of {size} bytes at offset {offset} overflow");
            return Err(format::invalid(&fault));
        }
        let [element_size, len, offset] = [size, len, offset].map(|word| word as usize);
        Ok(Self { source, tag: Tag(tag), element_size, len, offset })
    }

    /// The number of elements.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the elements have the tag and the size of `T`.
    #[must_use]
    pub fn holds<T: Element>(&self) -> bool {
        (self.tag, self.element_size) == (T::TAG, size_of::<T>())
    }

    /// The memory's device, under the number that it has in this process.
    pub fn device(&self) -> Result<Device> {
        self.source.device()
    }

    /// The UUID of the memory's device, which need not be visible.
    #[must_use]
    pub fn device_uuid(&self) -> Uuid {
        self.source.device
    }

    /// Maps the elements into `context`. That is a context of their [`device`](Self::device), or of one
    /// that can access it as a peer, which the driver then enables. Of the contexts that a process has on a
    /// device, only one may open an exporter's memory; the primary context is the safe choice.
    ///
    /// If the exporter has exited, the error is [`ExporterGone`](ErrorKind::ExporterGone). That it has
    /// freed the memory cannot be detected.
    ///
    /// # Safety
    ///
    /// The descriptor is one that [`DeviceSlice::export_ipc`] made, and the exporter keeps the memory
    /// allocated until the mapping and the graphs that use it are gone. While one process writes an element,
    /// no other uses it. No copy has overlapping mappings as its two ends.
    #[doc(alias = "cuIpcOpenMemHandle")]
    #[track_caller]
    pub unsafe fn open<T: Element>(&self, context: &Context) -> Result<Mapping<T>> {
        let about = Resource::here(ResourceKind::Mapping);
        if !self.holds::<T>() {
            return Err(format::invalid(&format!(
                "has the wrong element type: it holds {} ({} bytes each), not {} ({} bytes each)",
                self.tag,
                self.element_size,
                T::TAG,
                size_of::<T>()
            )));
        }
        context.release_all();
        let exporter = self.source.exporter;
        // SAFETY: the caller's promise.
        let open = |handle| unsafe { Mapping::open(context, exporter, handle, self.offset, self.len, about) };
        context.call_outside_capture("open an IPC descriptor", || self.source.open(context, open))
    }
}

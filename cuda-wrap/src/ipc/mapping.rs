//! Another process's memory, mapped into a context.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use bytemuck::Pod;
use cuda_sys::driver::{CUdeviceptr, CUipcMem_flags, CUipcMemHandle, CUresult};

use super::format;
use super::source::{Exporter, RawHandle};
use crate::checked;
use crate::cleanup::{self, Resource, first_error};
use crate::context::{Context, Identity};
use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::ffi::fetch;
use crate::kernel::pointer_args;
use crate::memory::{Allocation, Backing, DeviceSlice, Memory, Span, by_deref, byte_size, derefs_to_slice};
use crate::process::{self, lock};
use crate::stream::Access;

/// Elements in another process's device memory, from
/// [`MemoryDescriptor::open`](super::MemoryDescriptor::open). It dereferences to [`DeviceSlice`], so kernels
/// and copies take it as they take a [`Buffer`](crate::Buffer).
///
/// A context's mappings of one allocation share their stream ordering and their line in the ledger. The
/// last to drop waits for the work of all, and unmaps. They do not count against the memory limit.
pub struct Mapping<T>(Span<T>, Import);

derefs_to_slice!(mut Mapping<T>);
by_deref!(read: ; write: Mapping<T>);
pointer_args!(*mut T, write, []: &mut Mapping<T>);
pointer_args!(*const T, read, []: &mut Mapping<T>, &Mapping<T>);

/// An opened allocation. The outer `Arc` counts mappings alone, so that `close` tells them from graphs.
type Import = Arc<Memory>;

/// An import that may have been closed.
struct Known {
    context: Identity,
    exporter: Exporter,
    start: CUdeviceptr,
    import: Weak<Memory>,
}

static IMPORTS: Mutex<Vec<Known>> = Mutex::new(Vec::new());

/// Held to map and to unmap. Where two threads do so at once, the driver can fail with `ALREADY_MAPPED`.
static TURN: Mutex<()> = Mutex::new(());

impl<T: Pod> Mapping<T> {
    /// Maps `len` elements that start `offset` bytes into an allocation. The context must be current.
    ///
    /// # Safety
    ///
    /// `handle` is of an allocation that outlives the mapping.
    pub(super) unsafe fn open(
        context: &Context,
        exporter: Exporter,
        handle: RawHandle,
        offset: usize,
        len: usize,
        about: Resource,
    ) -> Result<Self> {
        let bytes = byte_size::<T>(len)?;
        let (import, offset) = if bytes == 0 {
            // SAFETY: there are no bytes.
            (Arc::new(unsafe { Allocation::wrap(context, 0, Backing::Empty, None, about) }), 0)
        } else {
            // SAFETY: the caller's promise.
            (unsafe { import(context, exporter, handle, about) }?, offset)
        };
        let room = import.about().bytes();
        if offset > room || bytes > room - offset {
            let (bytes, room) = (Bytes(bytes), Bytes(room));
            let fault = format!("does not fit its allocation of {room}: it names {bytes} at offset {offset}");
            return Err(format::invalid(&fault));
        }
        let address = import.address + offset as CUdeviceptr;
        if !address.is_multiple_of(align_of::<T>() as CUdeviceptr) {
            let fault = format!("has offset {offset}, but its elements are aligned to {}", align_of::<T>());
            return Err(format::invalid(&fault));
        }
        // SAFETY: the extent and the alignment are checked.
        Ok(Self(unsafe { Span::new(Memory::clone(&import), address, len) }, import))
    }

    /// Waits for the work on the memory, and unmaps it unless other mappings of the allocation remain. The
    /// exporter may free it once all are closed. If a graph outlives the last mapping, the error is
    /// [`InUse`](ErrorKind::InUse), and the memory stays mapped until the graph is gone.
    #[doc(alias = "cuIpcCloseMemHandle")]
    pub fn close(self) -> Result<()> {
        let Self(span, import) = self;
        let memory = span.memory.into_inner();
        let waited = process::check_usable().and_then(|()| {
            process::check_not_capturing("wait for a mapping")?;
            memory.context.identity().activate_for_release(|| memory.history.wait(Access::Write))
        });
        drop(memory);
        // Unmapping meets whatever the wait has met, and knows more about it.
        Arc::into_inner(import).map_or(Ok(()), cleanup::close_shared)?;
        waited.or_else(|error| if error.kind() == ErrorKind::ShutDown { Ok(()) } else { Err(error) })
    }
}

/// Opens an allocation, or finds it open. The context must be current.
///
/// # Safety
///
/// `handle` is of an allocation that outlives the import.
unsafe fn import(
    context: &Context,
    exporter: Exporter,
    handle: RawHandle,
    about: Resource,
) -> Result<Import> {
    // SAFETY: the caller's promise.
    let start = unsafe { map(handle) }.map_err(|error| explain_second_context(error, context, exporter))?;
    // SAFETY: the driver counts opens, and this undoes the one above, which nothing uses.
    let undo = || unsafe { unmap(start) };
    let bytes = match allocation_around(start) {
        Ok(range) => (range.end - start) as usize,
        Err(error) => return first_error(Err(error), undo()),
    };
    let mut imports = lock(&IMPORTS);
    let mut same = imports.iter().filter(|known| (known.context.id, known.start) == (context.id(), start));
    if let Some(known) = same.find_map(|known| known.import.upgrade()) {
        drop(imports);
        return undo().map(|()| known);
    }
    // SAFETY: the driver has just mapped these bytes.
    let memory =
        unsafe { Allocation::wrap(context, start, Backing::Imported(unmap), None, about.with_bytes(bytes)) };
    let import = Arc::new(memory);
    imports.retain(|known| known.import.strong_count() > 0);
    imports.push(Known { context: *context.identity(), exporter, start, import: Arc::downgrade(&import) });
    Ok(import)
}

/// # Safety
///
/// As for [`import`].
unsafe fn map(handle: RawHandle) -> Result<CUdeviceptr> {
    let (handle, flags) =
        (CUipcMemHandle { reserved: handle }, CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS.0);
    let _turn = lock(&TURN);
    // SAFETY: the out-pointer is valid, and the caller vouches for the handle.
    fetch(|start| unsafe { checked::cuIpcOpenMemHandle_v2(start, handle, flags) })
}

/// # Safety
///
/// `start` is from [`map`] in the current context, and nothing relies on that call any more.
unsafe fn unmap(start: CUdeviceptr) -> Result<()> {
    let _turn = lock(&TURN);
    // SAFETY: the caller's promise.
    unsafe { checked::cuIpcCloseMemHandle(start) }
}

/// The driver refuses a second context of a device with the status that it has for an exporter that has gone.
fn explain_second_context(error: Error, context: &Context, exporter: Exporter) -> Error {
    let (imports, device) = (lock(&IMPORTS), context.device());
    let first = imports.iter().find(|known| {
        let beside = known.context.device == device && known.context.id != context.id();
        beside && known.exporter == exporter && known.import.strong_count() > 0
    });
    match first.filter(|_| error.is(CUresult::CUDA_ERROR_INVALID_HANDLE)) {
        Some(first) => error.with_kind(ErrorKind::WrongContext).with_cause(format!(
            "another context of {device} has opened this exporter's memory, which only one may: use {}",
            first.context
        )),
        None => error,
    }
}

/// The addresses of the allocation that holds `address`. A context must be current.
pub(super) fn allocation_around(address: CUdeviceptr) -> Result<Range<CUdeviceptr>> {
    let mut size = 0;
    // SAFETY: the out-pointers are valid.
    let start = fetch(|start| unsafe { checked::cuMemGetAddressRange_v2(start, &raw mut size, address) })?;
    Ok(start..start + size as CUdeviceptr)
}

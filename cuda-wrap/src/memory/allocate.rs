//! Getting device memory: from a free list, the pool or the driver, within the memory limit.

use std::sync::Arc;

use cuda_sys::driver::CUdeviceptr;

use super::allocation::{Allocation, Backing, FreeList, Memory};
use super::pool::Pool;
use super::{free_list, reserves};
use crate::checked;
use crate::cleanup::{Resource, first_error};
use crate::context::Context;
use crate::device::Reservation;
use crate::error::{Bytes, ErrorKind, Result};
use crate::ffi::fetch;
use crate::stream::Stream;

pub(super) type Fill<'a> = &'a dyn Fn(CUdeviceptr) -> Result<()>;

/// The context must be current.
pub(super) fn allocate_linear(bytes: usize) -> Result<CUdeviceptr> {
    // SAFETY: the out-pointer is valid.
    fetch(|address| unsafe { checked::cuMemAlloc_v2(address, bytes) })
}

/// Allocates `bytes` of device memory that is no [`Allocation`], as [`Allocation::plain`] would. They count against
/// the memory limit until the reservation drops. The context must be current.
pub(crate) fn allocate_plain<T>(
    context: &Context,
    bytes: usize,
    allocate: impl FnMut() -> Result<T>,
) -> Result<(T, Reservation)> {
    prepare_for_plain(context)?;
    within_limit(context, bytes, allocate)
}

fn prepare_for_plain(context: &Context) -> Result<()> {
    // Otherwise a program that drops such memory only in callbacks would pile it up.
    context.release_all();
    if context.device().memory_limit().is_some() {
        // What the pool keeps counts as held.
        reserves::trim(context)?;
    }
    Ok(())
}

/// Counts `bytes` against the memory limit and calls `allocate`, again after making room if the device is full.
fn within_limit<T>(
    context: &Context,
    bytes: usize,
    mut allocate: impl FnMut() -> Result<T>,
) -> Result<(T, Reservation)> {
    let reserve = || context.device().budget().reserve(bytes);
    let reservation = reserve().or_else(|_| {
        context.release_all();
        reserve()
    })?;
    let out_of_memory =
        |outcome: &Result<_>| matches!(outcome, Err(error) if error.kind() == ErrorKind::OutOfMemory);
    let mut outcome = allocate();
    if out_of_memory(&outcome) && reserves::make_room(context, bytes)? {
        outcome = allocate();
    }
    if out_of_memory(&outcome) {
        let (requested, device) = (Bytes(bytes), context.device());
        let cause = match context.memory_info() {
            Ok(info) => format!(
                "requested {requested}, but {device} has {} free of {}",
                Bytes(info.free),
                Bytes(info.total)
            ),
            Err(_) => format!("requested {requested} on {device}"),
        };
        outcome = outcome.map_err(|error| error.with_cause(cause));
    }
    Ok((outcome?, reservation))
}

impl Allocation {
    /// Allocates `about.bytes()` with `allocate`, a call that is not in stream order. The memory is
    /// ready for any stream. The context must be current.
    pub(crate) fn plain(
        context: &Context,
        about: Resource,
        backing: Backing,
        allocate: impl FnMut() -> Result<CUdeviceptr>,
    ) -> Result<Memory> {
        prepare_for_plain(context)?;
        Self::new(context, about, backing, allocate)
    }

    /// Allocates in the order of `stream`, from the pool if the device has pools. If there are bytes, `fill` gets
    /// their address, and may enqueue their first write. It must run inside [`Stream::control`].
    pub(super) fn on_stream(stream: &Stream, about: Resource, fill: Fill<'_>) -> Result<Memory> {
        let (context, bytes) = (stream.context(), about.bytes());
        let (pool, list) = (Pool::of(context)?, FreeList::of(stream)?);
        let memory = match pool.zip(list).and_then(|(pool, list)| list.take(stream, pool, about)) {
            Some(memory) => memory,
            None => Self::from_driver(stream, pool, list, about)?,
        };
        let filled = if bytes == 0 { Ok(()) } else { fill(memory.address) };
        first_error(filled, stream.note_allocation(&memory))?;
        pool.map_or(Ok(()), |pool| pool.adjust())?;
        Ok(memory)
    }

    fn from_driver(
        stream: &Stream,
        pool: Option<&Pool>,
        list: Option<&FreeList>,
        about: Resource,
    ) -> Result<Memory> {
        let (context, bytes) = (stream.context(), about.bytes());
        let Some(pool) = pool else {
            return Self::plain(context, about, Backing::Linear, || allocate_linear(bytes));
        };
        Self::new(context, about, Backing::Pooled(Arc::downgrade(&stream.timeline()), list.cloned()), || {
            free_list::shrink(stream, pool, bytes);
            // SAFETY: the stream is of the pool's live context.
            let address = unsafe { pool.allocate(bytes, stream.as_raw()) }?;
            free_list::while_still(context, || pool.note_peak());
            Ok(address)
        })
    }

    fn new(
        context: &Context,
        about: Resource,
        backing: Backing,
        allocate: impl FnMut() -> Result<CUdeviceptr>,
    ) -> Result<Memory> {
        let bytes = about.bytes();
        if bytes == 0 {
            // SAFETY: there are no bytes.
            return Ok(unsafe { Self::wrap(context, 0, Backing::Empty, None, about) });
        }
        let (address, reservation) = within_limit(context, bytes, allocate)?;
        // SAFETY: the driver has just allocated it.
        Ok(unsafe { Self::wrap(context, address, backing, Some(reservation), about) })
    }
}

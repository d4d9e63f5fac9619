//! A buffer that grows in place.

mod address_range;

use std::sync::Arc;

use address_range::AddressRange;
use bytemuck::Pod;

use crate::cleanup::{Resource, ResourceKind, first_error};
use crate::context::{Context, beside_capture};
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::extend::Owner;
use crate::kernel::pointer_args;
use crate::memory::{Allocation, Backing, Buffer, DeviceSlice, Memory, SharedBuffer, Span};
use crate::memory::{allocate_plain, by_deref, byte_size, derefs_to_slice};
use crate::stream::{Access, Stream, Work};

/// A buffer whose address never changes, and which takes device memory only as it grows. Nothing is copied when it
/// does, so pending work, pointers and graphs stay valid. It dereferences to [`DeviceSlice`].
///
/// Memory is taken in the driver's steps, usually of 2 MiB, and counts against the
/// [memory limit](Device::set_memory_limit). The reserved addresses do not. Dropping it waits for its own work.
///
/// ```
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let stream = context.stream()?;
/// let mut cache = context.growing_buffer::<u32>(1 << 30)?;
/// let address = cache.as_raw();
///
/// cache.resize(&stream, 2)?;
/// stream.copy(&[7, 8], &mut cache)?;
/// cache.resize(&stream, 1_000_000)?;
/// assert_eq!(stream.download(&cache.slice(..3)?)?, [7, 8, 0]);
/// assert_eq!(cache.as_raw(), address);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "vmm", alias = "virtual memory", alias = "expandable_segments")]
pub struct GrowingBuffer<T>(Span<T>, Room);

/// Where a buffer grows. It is not generic, so its code is compiled once.
struct Room {
    range: Owner<AddressRange>,
    max_len: usize,
}

derefs_to_slice!(mut GrowingBuffer<T>);
by_deref!(read:; write: GrowingBuffer<T>);
pointer_args!(*mut T, write, []: &mut GrowingBuffer<T>);
pointer_args!(*const T, read, []: &mut GrowingBuffer<T>, &GrowingBuffer<T>);

impl Context {
    /// Reserves addresses for `max_len` elements, which may be far more than the device can hold. The buffer starts
    /// empty, and has no memory yet.
    #[doc(alias = "cuMemAddressReserve")]
    #[track_caller]
    pub fn growing_buffer<T: Pod>(&self, max_len: usize) -> Result<GrowingBuffer<T>> {
        let (memory, range) = self.reserve_addresses(byte_size::<T>(max_len)?)?;
        // SAFETY: there are no elements yet, and the address is aligned to a whole page.
        Ok(GrowingBuffer(unsafe { Span::new(memory, range.start, 0) }, Room { range, max_len }))
    }

    #[track_caller]
    fn reserve_addresses(&self, bytes: usize) -> Result<(Memory, Owner<AddressRange>)> {
        let (device, about) = (self.device(), Resource::here(ResourceKind::Buffer));
        let range = Owner::new(self, || {
            if !device.virtual_memory_management_supported()? {
                let message =
                    format!("{device} lacks virtual memory management, which a growing buffer needs");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            AddressRange::new(device, bytes)
        })?;
        let backing = Backing::Growing(range.retained_by(about), range.allowed.clone());
        // SAFETY: `about` has no bytes, and the backing keeps all that is mapped later.
        Ok((unsafe { Allocation::wrap(self, range.start, backing, None, about) }, range))
    }
}

impl<T: Pod> GrowingBuffer<T> {
    /// The length that it can reach.
    #[must_use]
    pub fn max_len(&self) -> usize {
        self.1.max_len
    }

    /// The length that it can reach without taking more memory.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.1.range.usable().checked_div(size_of::<T>()).unwrap_or(usize::MAX).min(self.1.max_len)
    }

    /// Changes the length. New elements are zeroed in the order of `stream`, after
    /// [`ensure_capacity`](Self::ensure_capacity); a capture refuses that. A shorter length keeps the memory, until
    /// [`shrink_to_fit`](Self::shrink_to_fit).
    ///
    /// After an error the length and the elements are as they were.
    #[doc(alias = "grow", alias = "truncate")]
    pub fn resize(&mut self, stream: &Stream, len: usize) -> Result<()> {
        let old = self.len();
        if len > old {
            self.ensure_capacity(len)?;
            let address = self.as_raw() + self.bytes() as u64;
            // SAFETY: these elements are mapped, and are only written.
            let mut new = unsafe { Span::<T>::new(self.0.memory.clone(), address, len - old) };
            stream.repeat(Work::NotCapturable("grow a buffer"), new.as_mut_slice(), &[0])?;
        }
        // SAFETY: so many elements are mapped, and are initialised in the order of their uses.
        self.0 = unsafe { Span::new(self.0.memory.clone(), self.as_raw(), len) };
        Ok(())
    }

    /// Takes the memory for `len` elements in all, so that growing so far cannot run out of it and is quick. If it
    /// has to take any, it is an allocation like [`Context::zeros`], which a capture refuses.
    #[doc(alias = "reserve", alias = "cuMemCreate", alias = "cuMemMap")]
    pub fn ensure_capacity(&mut self, len: usize) -> Result<()> {
        self.1.ensure(&self.0.memory, len, size_of::<T>())
    }

    /// Gives the memory beyond the length back to the device, after waiting for the buffer's work. Memory goes in the
    /// pieces in which it came, so up to 64 MiB can stay.
    ///
    /// If there is memory to free but a graph, a texture or a tensor map holds the buffer, the error is
    /// [`ErrorKind::InUse`].
    #[doc(alias = "cuMemUnmap")]
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        self.1.shrink(&self.0.memory, self.bytes())
    }

    /// Lets the streams of every context on `device` use the buffer, in kernels and copies, as it is and as it grows.
    /// Their work is ordered with all its other uses. This needs no
    /// [`enable_peer_access`](Context::enable_peer_access), and opens nothing else.
    ///
    /// If `device` has no path to this memory, the error is [`ErrorKind::Unsupported`].
    #[doc(alias = "cuMemSetAccess")]
    pub fn allow_access(&mut self, device: Device) -> Result<()> {
        self.1.allow(device)
    }

    /// Fixes the length, and turns the buffer into the first of any number of owners. They keep all its capacity, so
    /// call [`shrink_to_fit`](Self::shrink_to_fit) first.
    #[must_use]
    pub fn into_shared(self) -> SharedBuffer<T> {
        self.into_parts().0.into_shared()
    }

    /// Frees the memory and the addresses; see [`Buffer::close`].
    #[doc(alias = "cuMemAddressFree")]
    pub fn close(self) -> Result<()> {
        let (buffer, range) = self.into_parts();
        match buffer.close() {
            // The memory has other owners, or is released later, and takes the addresses with it.
            Err(error) if error.kind() == ErrorKind::InUse || error.is_temporary() => Err(error),
            closed => first_error(closed, range.close()),
        }
    }

    fn into_parts(self) -> (Buffer<T>, Owner<AddressRange>) {
        let len = self.len();
        // SAFETY: the elements are at the start of the memory.
        (unsafe { Buffer::new(self.0.memory.into_inner(), len) }, self.1.range)
    }
}

impl Room {
    fn ensure(&self, memory: &Memory, len: usize, element_size: usize) -> Result<()> {
        let Self { range, max_len } = self;
        if len > *max_len {
            let message = format!("the buffer cannot grow to {len} elements: it has addresses for {max_len}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let bytes = (len * element_size).next_multiple_of(range.granularity).saturating_sub(range.usable());
        if bytes == 0 {
            return Ok(());
        }
        let context = range.context();
        let grow = || {
            // Otherwise we would take all of the device's memory for a moment before we failed.
            if bytes > context.device().total_memory()? {
                return Err(Error::new(ErrorKind::OutOfMemory, "out of memory"));
            }
            range.grow(bytes)
        };
        context.call_outside_capture("grow a buffer", || {
            range.count(allocate_plain(context, bytes, grow)?.1);
            memory.list_with_bytes(range.usable());
            Ok(())
        })
    }

    fn shrink(&self, memory: &Memory, bytes: usize) -> Result<()> {
        let (range, context, what) = (&self.range, self.range.context(), "shrink a buffer");
        let outcome = context.call_outside_capture(what, || {
            if !range.has_pieces_from(bytes) {
                return Ok(());
            }
            // A graph's release may have been put off.
            context.release_all();
            if Arc::strong_count(memory) > 1 {
                let message = format!(
                    "the {} cannot shrink while a graph, a texture or a tensor map uses it",
                    memory.about()
                );
                return Err(Error::new(ErrorKind::InUse, message));
            }
            beside_capture(|| {
                memory.history.wait(Access::Write)?;
                // SAFETY: the work has finished, no other owner can bring more, and the buffer ends at `bytes`.
                unsafe { range.shrink(bytes) }
            })
        });
        memory.list_with_bytes(range.usable());
        outcome
    }

    fn allow(&self, device: Device) -> Result<()> {
        let (context, own) = (self.range.context(), self.range.context().device());
        context.call_outside_capture("give access to a buffer", || {
            if device != own && !device.can_access_peer(own)? {
                let message = format!("{device} has no peer access to {own}; use Stream::copy_peer instead");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            self.range.allow(device)
        })
    }
}

//! Copies of runs of elements.

use std::ptr;

use bytemuck::Pod;

use super::host_block::HostBlock;
use super::place::Place;
use super::staging::{self, Direction};
use super::{Destination, DeviceSlice, Source, check_lengths, pages};
use crate::checked;
use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::process::is_capturing;
use crate::stream::{Access, Stream, Uses, Work};

/// A copy that touches host memory has finished with it on return; others only join the stream.
pub(super) fn work_for(from: Place<'_>, to: Place<'_>) -> Work {
    match (from, to) {
        (Place::Device(..), Place::Device(..)) => Work::Capturable,
        (Place::Host(_), _) => Work::Blocking("copy from host memory"),
        (_, Place::Host(_)) => Work::Blocking("copy to host memory"),
    }
}

pub(crate) fn declare<'a>(from: Place<'a>, to: Place<'a>) -> impl Fn(&mut Uses<'_, '_>) + 'a {
    move |uses| {
        from.declare(uses, Access::Read);
        to.declare(uses, Access::Write);
    }
}

/// An empty `Vec` with room for `len` elements, which a buffer or an array has.
pub(crate) fn room_to_download<T>(len: usize) -> Result<Vec<T>> {
    let (mut host, bytes) = (Vec::<T>::new(), len * size_of::<T>());
    host.try_reserve_exact(len).map_err(|_| {
        Error::new(ErrorKind::OutOfMemory, format!("the host has no room to download {}", Bytes(bytes)))
    })?;
    pages::prefer_huge(host.as_mut_ptr().cast(), bytes);
    Ok(host)
}

impl Stream {
    /// Copies all of `from` to `to`, which must be as long. Their types give the direction.
    ///
    /// A copy between buffers only joins the stream. One that borrows host memory, pinned or not, has
    /// finished on return, and with it the stream's earlier work; [`start_upload`](Self::start_upload) and
    /// [`start_download`](Self::start_download) do not wait.
    ///
    /// A [capture](Self::capture) takes a copy between a buffer and a whole [`Pinned`](crate::Pinned). The graph
    /// keeps the pinned memory, and each replay copies what is there at the time.
    #[doc(alias = "cuMemcpyHtoDAsync", alias = "cuMemcpyDtoHAsync", alias = "cuMemcpyDtoDAsync")]
    pub fn copy<T: Pod>(
        &self,
        from: &(impl Source<T> + ?Sized),
        to: &mut (impl Destination<T> + ?Sized),
    ) -> Result<()> {
        let (from, to) = (from.elements(), to.elements_mut());
        check_lengths(from.len, to.len)?;
        let bytes = from.len * size_of::<T>();
        let (direction, pages, host, device) = match (from.place, from.pinned, to.place, to.pinned) {
            (Place::Host(host), Some(pages), Place::Device(_, device), _) if is_capturing() => {
                (Direction::Up, pages, host, device)
            }
            (Place::Device(_, device), _, Place::Host(host), Some(pages)) if is_capturing() => {
                (Direction::Down, pages, host, device)
            }
            // SAFETY: both ends are borrowed, and have this size.
            _ => return unsafe { self.copy_bytes(from.place, to.place, bytes) },
        };
        let declare = |uses: &mut Uses<'_, '_>| {
            uses.add(pages, if direction == Direction::Up { Access::Read } else { Access::Write });
            declare(from.place, to.place)(uses);
        };
        // SAFETY: both ends have this size, and the graph keeps them.
        let enqueue = || unsafe { direction.enqueue(host, device, bytes, self.as_raw()) };
        self.submit(Work::Capturable, declare, || if bytes == 0 { Ok(()) } else { enqueue() })
    }

    /// Copies the elements to a new `Vec`, after the stream's earlier work.
    #[doc(alias = "cuMemcpyDtoH", alias = "to_vec")]
    pub fn download<T: Pod>(&self, from: &DeviceSlice<T>) -> Result<Vec<T>> {
        let (mut host, bytes) = (room_to_download::<T>(from.len())?, from.bytes());
        let start = host.as_mut_ptr().cast();
        // SAFETY: the `Vec` has room for the bytes, and the copy writes all of them before it succeeds.
        unsafe {
            self.copy_bytes(Place::Device(&from.span.memory, from.as_raw()), Place::Host(start), bytes)?;
            host.set_len(from.len());
        }
        Ok(host)
    }

    /// Copies between buffers of any contexts and devices, in the order of this stream and of both buffers.
    /// A graph cannot capture it.
    ///
    /// Between two devices it is direct only for plain memory, such as that of
    /// [`Context::zeros`](crate::Context::zeros), after
    /// [`enable_peer_access`](crate::Context::enable_peer_access). That call does not open the pooled
    /// memory of [`zeros`](Self::zeros) and [`upload`](Self::upload), which may go through the host.
    #[doc(alias = "cuMemcpyPeerAsync")]
    pub fn copy_peer<T: Pod>(&self, from: &DeviceSlice<T>, to: &mut DeviceSlice<T>) -> Result<()> {
        check_lengths(from.len(), to.len())?;
        let (source, target) = (from.context(), to.context());
        source.check_handle("context", source.as_raw())?;
        target.identity().check_alive()?;
        let declare = |uses: &mut Uses<'_, '_>| {
            uses.add_from_any_context(&from.span.memory, Access::Read);
            uses.add_from_any_context(&to.span.memory, Access::Write);
        };
        self.submit(Work::NotCapturable("make a peer copy"), declare, || match from.bytes() {
            0 => Ok(()),
            // SAFETY: all three contexts are alive, and both ends have this size.
            bytes => unsafe {
                checked::cuMemcpyPeerAsync(
                    to.as_raw(),
                    target.as_raw(),
                    from.as_raw(),
                    source.as_raw(),
                    bytes,
                    self.as_raw(),
                )
            },
        })
    }

    /// # Safety
    ///
    /// `bytes` at `from` can be read, and `bytes` at `to` are the caller's alone to write.
    unsafe fn copy_bytes(&self, from: Place<'_>, to: Place<'_>, bytes: usize) -> Result<()> {
        let mut detour = None;
        // SAFETY: the caller's promise. Host memory outlives the copy, because that work is blocking.
        let outcome = self.submit(work_for(from, to), declare(from, to), || unsafe {
            match (from, to) {
                _ if bytes == 0 => Ok(()),
                (Place::Device(_, from), Place::Device(_, to)) => {
                    checked::cuMemcpyDtoDAsync_v2(to, from, bytes, self.as_raw())
                }
                (Place::Host(host), Place::Device(_, device)) => {
                    staging::copy(self, Direction::Up, host, device, bytes)
                }
                (Place::Device(_, device), Place::Host(host)) => {
                    match HostBlock::for_download(self.context(), host, bytes)? {
                        Some(block) => {
                            let (block, _) = detour.insert((block, host));
                            Direction::Down.enqueue(block.start.0, device, bytes, self.as_raw())
                        }
                        None => staging::copy(self, Direction::Down, host, device, bytes),
                    }
                }
                (Place::Host(from), Place::Host(to)) => {
                    ptr::copy_nonoverlapping(from, to, bytes);
                    Ok(())
                }
            }
        });
        // After an error the copy may still run, so the block is leaked.
        if let (Ok(()), Some((block, host))) = (&outcome, detour) {
            // SAFETY: the copy into the block has finished; the rest is the caller's promise.
            unsafe { ptr::copy_nonoverlapping(block.start.0, host, bytes) };
            block.keep(self.context());
        }
        outcome
    }
}

//! Downloads that can be awaited.
//!
//! The stream copies into pinned blocks, from which the last `poll` fills the `Vec`. Unpinning would wait for the
//! whole context, so every block is kept for the next download, on the context's [`Shelf`].

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};
use std::{fmt, ptr};

use bytemuck::Pod;

use super::copy::room_to_download;
use super::host_block::{HostBlock, LARGEST_SPARE, Shelf};
use super::staging::Direction;
use super::{DeviceSlice, Memory};
use crate::cleanup::{Owned, Release, Resource, ResourceKind, first_error};
use crate::context::{Context, beside_capture};
use crate::error::{Error, Result};
use crate::os;
use crate::stream::{Access, Fence, Stream, Uses, Wait, Work, check_reached, polled_after_end};

/// A download takes blocks of this size, and one of a smaller power of two for the rest.
const BLOCK: usize = LARGEST_SPARE;

/// The future of [`Stream::download_async`]. Cancelling it never waits.
#[must_use = "the elements are lost unless this is awaited"]
pub struct Download<T> {
    /// The wait drops last, so that it is what lets go of the context.
    started: Result<(Owned<Blocks>, Wait)>,
    len: usize,
    _elements: PhantomData<fn() -> T>,
}

/// The pinned memory of one download.
struct Blocks {
    list: Vec<HostBlock>,
    /// Comes after the copies, until they are known to have finished.
    end: Option<Arc<Fence>>,
    context: Context,
}

impl Stream {
    /// Starts to copy the elements to a new `Vec`, and returns at once. The future gives what `from` holds after the
    /// stream's earlier work; `from` can be written or dropped meanwhile. Any error comes from the future.
    ///
    /// The bytes pass through pinned memory, which the context keeps for later downloads, and the last `poll` copies
    /// them out of it. For many megabytes, await [`start_download`](Self::start_download) instead.
    ///
    /// ```
    /// async fn read_back(stream: &cuda_wrap::Stream) -> cuda_wrap::Result<()> {
    ///     let buffer = stream.enqueue_upload(&[1, 2, 3])?;
    ///     assert_eq!(stream.download_async(&buffer).await?, [1, 2, 3]);
    ///     Ok(())
    /// }
    /// ```
    #[doc(alias = "cuMemcpyDtoHAsync")]
    #[track_caller]
    pub fn download_async<T: Pod>(&self, from: &DeviceSlice<T>) -> Download<T> {
        let about = Resource::here(ResourceKind::Transfer).with_bytes(from.bytes());
        let started = self.start_blocks(&from.span.memory, from.as_raw(), about);
        Download { started, len: from.len(), _elements: PhantomData }
    }

    /// `memory` has `about.bytes()` at `address`.
    fn start_blocks(&self, memory: &Memory, address: u64, about: Resource) -> Result<(Owned<Blocks>, Wait)> {
        let (context, bytes) = (self.context(), about.bytes());
        // It frees the blocks of cancelled downloads.
        context.release_quick();
        let mut blocks = context.own(Blocks { list: Vec::new(), end: None, context: context.clone() }, about);
        let declare = |uses: &mut Uses<'_, '_>| uses.add(memory, Access::Read);
        let wait = self.submit(Work::NotCapturable("copy to host memory"), declare, || {
            blocks.take(bytes)?;
            let copied = blocks.list.iter().zip((0..bytes).step_by(BLOCK)).try_for_each(|(block, offset)| {
                let (from, size) = (address + offset as u64, BLOCK.min(bytes - offset));
                // SAFETY: both ends have this size, and the block is kept until the copy has finished.
                unsafe { Direction::Down.enqueue(block.start.0, from, size, self.as_raw()) }
            });
            let (end, position) = match self.fence_to_await() {
                Ok(recorded) => recorded,
                // With no event, the blocks can be used again only after a wait for the stream.
                Err(error) => {
                    return first_error(Err(error), self.finish().inspect_err(|_| blocks.list.clear()));
                }
            };
            blocks.end = Some(end.clone());
            copied.map(|()| Wait::for_fence(context, end, position))
        })?;
        Ok((blocks, wait))
    }
}

impl Blocks {
    /// Takes blocks for `bytes`. The context must be current.
    fn take(&mut self, bytes: usize) -> Result<()> {
        if bytes > BLOCK {
            os::check_room("to download", bytes.saturating_mul(2), 0)?;
        }
        for offset in (0..bytes).step_by(BLOCK) {
            let size = (bytes - offset).next_power_of_two().max(os::page_size()).min(BLOCK);
            match self.context.state::<Shelf>().take(size) {
                Some(block) => self.list.push(block),
                None => beside_capture(|| HostBlock::pin(size).map(|block| self.list.push(block)))?,
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The copies have finished, and `to` has room for their `bytes`.
    unsafe fn copy_out(&mut self, to: *mut u8, bytes: usize) {
        for (block, offset) in self.list.iter().zip((0..bytes).step_by(BLOCK)) {
            // SAFETY: the caller's promise.
            unsafe { ptr::copy_nonoverlapping(block.start.0, to.add(offset), BLOCK.min(bytes - offset)) };
        }
    }
}

impl Release for Blocks {
    fn release(&mut self) -> Result<()> {
        let outcome = self.end.as_ref().map_or(Ok(()), |end| check_reached(&self.context, end));
        // After any other error a copy may still run.
        if outcome.as_ref().err().is_none_or(Error::is_stale) {
            let shelf = self.context.state::<Shelf>();
            self.list.drain(..).for_each(|block| shelf.put(block));
        }
        outcome
    }
}

impl<T: Pod> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Self::Output> {
        let (len, bytes) = (self.len, self.len * size_of::<T>());
        let (blocks, wait) = self.started.as_mut().map_err(|error| error.clone())?;
        ready!(wait.poll(task))?;
        blocks.end.take().ok_or_else(polled_after_end)?;
        let mut host = room_to_download::<T>(len)?;
        // SAFETY: the copies have finished, and all elements are written.
        unsafe {
            blocks.copy_out(host.as_mut_ptr().cast(), bytes);
            host.set_len(len);
        }
        Poll::Ready(Ok(host))
    }
}

impl<T> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download").field("len", &self.len).finish_non_exhaustive()
    }
}

//! The pinned memory of uploads that do not wait.
//!
//! The host's bytes are copied into a *chunk*, from which the stream copies them in its turn. A chunk serves one
//! stream at a time, so a slow stream holds up no other's memory. Any stream can have it next once its copies have
//! finished.
//!
//! An event would cost a small upload nearly half as much again. So on our own streams and the legacy one it is
//! recorded late: when any stream needs another chunk, or the stream's handle goes.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use cuda_sys::driver::CUdeviceptr;

use crate::checked;
use crate::cleanup::{Entry, Resource, ResourceKind, every_step, first_error};
use crate::context::{Context, ContextState, beside_capture};
use crate::error::{ErrorKind, Result};
use crate::ffi::{Raw, fetch};
use crate::process::lock;
use crate::stream::{Attachment, Dependency, Fence, Stream, Timeline};

const CHUNK: usize = 64 << 10;
/// Chunks are pinned so many bytes at a time.
const BLOCK: usize = 1 << 20;
const MOST_BLOCKS: usize = 32;
/// Uploads start on their own cache lines.
const ALIGNMENT: usize = 64;

/// What comes after the latest copy from a chunk.
#[derive(Default)]
enum End {
    #[default]
    Finished,
    Event(Arc<Fence>),
    /// It keeps the context alive, until [`LateEnds`] replaces it at the latest.
    Late(Dependency),
    /// No event could be recorded, so the chunk is never used again.
    Unknown,
}

/// An upload holds a clone until it has set the end.
type SharedEnd = Arc<Mutex<End>>;

/// Records the events that a stream still owes when its handle goes.
struct LateEnds(Arc<Timeline>);

struct Chunk {
    start: Raw<u8>,
    filled: usize,
    /// The id of the timeline that it serves, or 0.
    user: u64,
    end: SharedEnd,
}

/// The chunks of a context.
#[derive(Default)]
struct Chunks {
    /// Those that were taken or found busy longest ago come first.
    list: VecDeque<Chunk>,
    blocks: Vec<Raw<u8>>,
    entry: Option<Entry>,
}

#[derive(Default)]
struct SharedChunks(Mutex<Chunks>);

impl Stream {
    /// # Safety
    ///
    /// The stream may write `bytes` at `address`, and its context is current.
    pub(super) unsafe fn upload_bytes(&self, bytes: &[u8], address: CUdeviceptr) -> Result<()> {
        let mut pieces = bytes.chunks(CHUNK).zip((address..).step_by(CHUNK));
        // SAFETY: the caller's promise.
        pieces.try_for_each(|(piece, address)| unsafe { self.upload_piece(piece, address) })
    }

    /// # Safety
    ///
    /// As for [`upload_bytes`](Self::upload_bytes), and `piece` fits a chunk.
    unsafe fn upload_piece(&self, piece: &[u8], address: CUdeviceptr) -> Result<()> {
        let (chunks, timeline) = (&self.context().state::<SharedChunks>().0, self.timeline());
        let (pinned, end) = loop {
            let room = lock(chunks).take(timeline.id, piece.len())?;
            match room {
                Some(room) => break room,
                // Waiting for one chunk's event could mean waiting for the slowest stream.
                None => thread::sleep(Duration::from_micros(100)),
            }
        };
        // SAFETY: this part of the chunk is ours until the event is reached; the rest is the caller's promise.
        unsafe {
            pinned.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
            checked::cuMemcpyHtoDAsync_v2(address, pinned.cast(), piece.len(), self.as_raw())?;
        }
        let is_late = self.attachment(|| LateEnds(Arc::clone(&timeline))).is_some();
        // Under the lock, so that of two threads on one stream the later end stays.
        let recorded = match &mut *lock(&end) {
            End::Late(work) if is_late && work.timeline.id == timeline.id => {
                work.count = timeline.count_work();
                Ok(())
            }
            end if is_late => {
                *end = End::Late(Dependency::new(&timeline, timeline.count_work()));
                Ok(())
            }
            end => self.fence().map(|fence| *end = End::Event(Arc::new(fence))),
        };
        // Without its event, the copy must have finished before the chunk can be used again.
        recorded.or_else(|error| first_error(Err(error), self.finish()))
    }
}

impl End {
    /// Records the event if that was left for later. The context must be current.
    fn record(&mut self) -> Result<()> {
        if let Self::Late(work) = self {
            *self = work.point()?.map_or(Self::Finished, |point| Self::Event(point.fence));
        }
        Ok(())
    }

    /// The context must be current.
    fn is_reached(&self) -> Result<bool> {
        match self {
            Self::Finished => Ok(true),
            // SAFETY: the context is alive.
            Self::Event(fence) => unsafe { fence.is_reached() },
            Self::Late(_) | Self::Unknown => Ok(false),
        }
    }
}

impl Attachment for LateEnds {
    fn close(&self, context: &Context) -> Result<()> {
        let chunks = lock(&context.state::<SharedChunks>().0);
        every_step(chunks.list.iter().map(|chunk| {
            let end = &mut *lock(&chunk.end);
            if !matches!(end, End::Late(work) if Arc::ptr_eq(&work.timeline, &self.0)) {
                return Ok(());
            }
            let recorded = context.identity().activate_for_release(|| end.record());
            if recorded.as_ref().is_err_and(|error| !error.is_temporary()) {
                *end = End::Unknown;
            }
            recorded
        }))
    }
}

impl Chunks {
    /// Takes `bytes` of a chunk for the timeline `user`, unless all are in use. The context must be current.
    fn take(&mut self, user: u64, bytes: usize) -> Result<Option<(*mut u8, SharedEnd)>> {
        let own = self.list.iter().rposition(|chunk| chunk.user == user && chunk.filled + bytes <= CHUNK);
        // Other code's capture must not depend on whether we happen to need a new chunk.
        let Some(index) =
            own.map_or_else(|| beside_capture(|| self.start_chunk(user)), |own| Ok(Some(own)))?
        else {
            return Ok(None);
        };
        let chunk = &mut self.list[index];
        let start = chunk.start.0.wrapping_add(chunk.filled);
        chunk.filled += bytes.next_multiple_of(ALIGNMENT);
        Ok(Some((start, chunk.end.clone())))
    }

    /// Gives `user` an empty chunk, and returns its index.
    fn start_chunk(&mut self, user: u64) -> Result<Option<usize>> {
        for chunk in &self.list {
            // A stream that other code is capturing keeps its chunk for now.
            lock(&chunk.end)
                .record()
                .or_else(|error| if error.is_temporary() { Ok(()) } else { Err(error) })?;
        }
        if !self.rotate_to_idle()? && !self.grow()? {
            return Ok(None);
        }
        (self.list[0].user, self.list[0].filled) = (user, 0);
        self.list.rotate_left(1);
        Ok(Some(self.list.len() - 1))
    }

    /// Brings a chunk whose copies have finished to the front, and tells whether there is one.
    fn rotate_to_idle(&mut self) -> Result<bool> {
        for _ in 0..self.list.len() {
            let end = &mut self.list[0].end;
            if Arc::get_mut(end).is_some() && lock(end).is_reached()? {
                return Ok(true);
            }
            self.list.rotate_left(1);
        }
        Ok(false)
    }

    /// Puts new chunks at the front, unless there are enough or the host can pin no more.
    fn grow(&mut self) -> Result<bool> {
        if self.blocks.len() == MOST_BLOCKS {
            return Ok(false);
        }
        // SAFETY: the out-pointer is valid.
        let block: *mut u8 = match fetch(|block| unsafe { checked::cuMemHostAlloc(block, BLOCK, 0) }) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && !self.list.is_empty() => {
                return Ok(false);
            }
            block => block?.cast(),
        };
        self.blocks.push(Raw(block));
        for start in (0..BLOCK).step_by(CHUNK).map(|offset| Raw(block.wrapping_add(offset))) {
            self.list.push_front(Chunk { start, filled: 0, user: 0, end: SharedEnd::default() });
        }
        let about = Resource::here(ResourceKind::Staging).with_bytes(self.blocks.len() * BLOCK);
        Entry::set(&mut self.entry, about);
        Ok(true)
    }
}

impl ContextState for SharedChunks {
    fn release(&mut self) -> Result<()> {
        let chunks = lock(&self.0);
        let ends = chunks.list.iter().filter_map(|chunk| match mem::take(&mut *lock(&chunk.end)) {
            End::Event(fence) => Arc::into_inner(fence),
            _ => None,
        });
        // SAFETY: the context is alive, and the blocks are ours and are freed only after their copies.
        unsafe {
            every_step(ends.map(|end| end.wait_and_destroy()))?;
            every_step(chunks.blocks.iter().map(|block| checked::cuMemFreeHost(block.0.cast())))
        }
    }
}

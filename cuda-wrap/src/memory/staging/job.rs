//! One staged copy, cut into pieces that take the ring's slots in turn.
//!
//! Threads copy single pieces between the host's memory and the ring. The bus moves runs of as many as are
//! ready between the ring and the device: short ones while it keeps up, and long ones once it is behind.
//! Only the calling thread talks to the driver.

use std::ops::Range;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use cuda_sys::driver::CUdeviceptr;

use super::crew::{Crew, pause};
use super::ring::BLOCK;
use super::{Direction, LARGE};
use crate::error::Result;
use crate::ffi::Raw;
use crate::memory::pages::HUGE_PAGE;
use crate::stream::Stream;

/// A copy below [`LARGE`] is over in a fraction of a millisecond. With twice this, one of 1 MiB was 10% slower.
const MEDIUM_PIECE: usize = 64 << 10;
/// The bus waits for an upload's first pieces, so they are small.
const UPLOAD_PIECE: usize = 256 << 10;
/// Two threads that fault on the same huge page both clear it.
const DOWNLOAD_PIECE: usize = HUGE_PAGE;
/// Below this, a download's pieces are half as large: nothing overlaps the last ones.
const WHOLE_PAGES_FROM: usize = 64 << 20;
/// A run costs the bus and the calling thread some microseconds, whatever its size.
const SHORTEST_RUN: usize = 512 << 10;
/// Runs that are enqueued at one time: enough that the bus never waits for the calling thread.
const DEPTH: usize = 3;

pub(super) struct Job<'a> {
    direction: Direction,
    host: Raw<u8>,
    device: CUdeviceptr,
    bytes: usize,
    blocks: &'a [Raw<u8>],
    piece: usize,
    /// What the first piece lacks, so that pieces end near the host's huge pages.
    skew: usize,
    pieces: usize,
    /// Threads have taken the pieces below this.
    taken: AtomicUsize,
    /// Threads may take the pieces below this: the bus has drained their slots, or filled them.
    open: AtomicUsize,
    /// For each slot, one more than the last piece that a thread has finished copying there.
    copied: Vec<AtomicUsize>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        direction: Direction,
        host: *mut u8,
        device: CUdeviceptr,
        bytes: usize,
        blocks: &'a [Raw<u8>],
    ) -> Self {
        let piece = match direction {
            _ if bytes < LARGE => MEDIUM_PIECE,
            Direction::Up => UPLOAD_PIECE,
            Direction::Down if bytes < WHOLE_PAGES_FROM => DOWNLOAD_PIECE / 2,
            Direction::Down => DOWNLOAD_PIECE,
        };
        let skew = host.addr() % piece / 4096 * 4096;
        let (pieces, slots) = ((skew + bytes).div_ceil(piece), blocks.len() * BLOCK / piece);
        let open = AtomicUsize::new(if direction == Direction::Up { slots.min(pieces) } else { 0 });
        let (taken, copied) = (AtomicUsize::new(0), (0..slots).map(|_| AtomicUsize::new(0)).collect());
        Self { direction, host: Raw(host), device, bytes, blocks, piece, skew, pieces, taken, open, copied }
    }

    /// Copies everything on `threads` threads, this one included, and leaves nothing running even if it fails.
    ///
    /// # Safety
    ///
    /// As for [`copy`](super::copy). The blocks are this job's alone, and the stream's context is current.
    pub(super) unsafe fn run(&self, stream: &Stream, crew: &mut Crew, threads: usize) -> Result<()> {
        let copy_the_rest = || {
            let mut idle = 0;
            while self.taken.load(Relaxed) < self.pieces {
                // SAFETY: the caller's promise.
                idle = if unsafe { self.copy_piece(0) } { 0 } else { pause(idle) };
            }
        };
        crew.share(threads - 1, &copy_the_rest, |helpers| {
            // SAFETY: the caller's promise.
            let outcome = unsafe { self.drive(stream, helpers) };
            if outcome.is_err() {
                self.taken.store(self.pieces, Relaxed);
                // The first error says what went wrong.
                let _ = stream.finish();
            }
            copy_the_rest();
            outcome
        })
    }

    /// Keeps the bus busy until it has moved every piece, and copies pieces too where `helpers` lag.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn drive(&self, stream: &Stream, helpers: &AtomicUsize) -> Result<()> {
        let (slots, per_block) = (self.copied.len(), BLOCK / self.piece);
        // The side that fills the ring may lead the side that empties it by one full ring.
        let (threads_lead, bus_lead) = if self.direction == Direction::Up { (slots, 0) } else { (0, slots) };
        let (mut copied, mut enqueued, mut idle) = (0, 0, 0);
        let shortest = if self.bytes < LARGE { SHORTEST_RUN / 2 } else { SHORTEST_RUN };
        // The two sides overlap only if a run is a small part of the ring, and of a download.
        let whole = if self.direction == Direction::Up { slots } else { slots.min(self.pieces) };
        let most = (whole / 4).max(shortest / self.piece);
        let mut runs = Vec::with_capacity(DEPTH);
        while enqueued < self.pieces || !runs.is_empty() {
            while self.copied[copied % slots].load(Acquire) > copied {
                copied += 1;
            }
            let longest = (enqueued + 1).next_multiple_of(per_block).min(enqueued + most).min(self.pieces);
            let end = longest.min(copied + bus_lead);
            let worthwhile = end > enqueued && (end == longest || (end - enqueued) * self.piece >= shortest);
            // SAFETY: the caller's promise. A run lies in one block and within both ends, and threads are done
            // with its slots and get them back only after its fence.
            unsafe {
                if runs.len() < DEPTH && worthwhile {
                    let (ring, offset, bytes) = self.place(enqueued..end);
                    self.direction.enqueue(
                        ring,
                        self.device + offset as CUdeviceptr,
                        bytes,
                        stream.as_raw(),
                    )?;
                    runs.push((stream.fence()?, end));
                    (enqueued, idle) = (end, 0);
                } else if runs.len() < DEPTH && self.copy_piece(helpers.load(Relaxed)) {
                    idle = 0;
                } else if runs.is_empty() {
                    idle = pause(idle);
                } else {
                    let (fence, end) = runs.remove(0);
                    fence.wait()?;
                    self.open.store(self.pieces.min(end + threads_lead), Release);
                }
            }
        }
        Ok(())
    }

    /// Copies the next piece if more than `spare` are open, and tells whether it did.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn copy_piece(&self, spare: usize) -> bool {
        let open = self.open.load(Acquire);
        let next = |taken| (taken + spare < open).then_some(taken + 1);
        let Ok(index) = self.taken.fetch_update(Relaxed, Relaxed, next) else { return false };
        let (ring, offset, bytes) = self.place(index..index + 1);
        // SAFETY: the piece lies within the host's memory and fits its slot, where it starts at a page. Only this
        // thread has taken it, and the bus leaves the slot alone from when the piece is open until it is marked as copied.
        unsafe {
            match self.direction {
                Direction::Up => copy_past_caches(self.host.0.add(offset), ring, bytes),
                Direction::Down => ptr::copy_nonoverlapping(ring, self.host.0.add(offset), bytes),
            }
        }
        self.copied[index % self.copied.len()].store(index + 1, Release);
        true
    }

    /// Where pieces of one block start in the ring and in the copy, and their size.
    fn place(&self, pieces: Range<usize>) -> (*mut u8, usize, usize) {
        let start = self.skew.max(pieces.start * self.piece);
        let end = (self.skew + self.bytes).min(pieces.end * self.piece);
        let block = self.blocks[start / BLOCK % self.blocks.len()];
        (block.0.wrapping_add(start % BLOCK), start - self.skew, end - start)
    }
}

/// Copies to memory that the device reads next. It reads what is still in a core's cache at about half the speed of
/// the bus, so on x86-64 this writes with streaming stores, which bypass the caches.
///
/// # Safety
///
/// As for [`ptr::copy_nonoverlapping`], and `to` is aligned to 16 bytes.
unsafe fn copy_past_caches(from: *const u8, to: *mut u8, bytes: usize) {
    let streamed = if cfg!(target_arch = "x86_64") { bytes / 16 * 16 } else { 0 };
    // SAFETY: the caller's promise. Every such processor has SSE2, and the fence comes before any other access.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};
        for at in (0..streamed).step_by(16) {
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        _mm_sfence();
    }
    // SAFETY: the caller's promise.
    unsafe { ptr::copy_nonoverlapping(from.add(streamed), to.add(streamed), bytes - streamed) }
}

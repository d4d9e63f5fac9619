//! Blocks of pinned host memory, and the small ones that a context keeps for reuse.
//!
//! Pinning is slow, and unpinning waits for all work in the context. So a small block that is no longer needed stays
//! pinned until the context's last handle has gone.

use std::alloc::{self, Layout};
use std::mem;
use std::sync::Mutex;

use cuda_sys::driver::{CU_MEMHOSTREGISTER_PORTABLE, CUdeviceptr};

use super::attributes::PointerAttributes;
use super::pages;
use super::warm_up::WarmUp;
use crate::cleanup::every_step;
use crate::context::{Context, ContextState};
use crate::error::{Bytes, Error, ErrorKind, Result};
use crate::ffi::Raw;
use crate::process::lock;
use crate::{checked, device, os};

/// Blocks up to this size are rounded up to a power of two, and reused.
pub(super) const LARGEST_SPARE: usize = 1 << 20;
/// A context keeps no more of dropped `Pinned` memory.
const MOST_SPARE: usize = 32 << 20;
/// Downloads up to this size are quicker through a block than through the driver's own staging.
const DOWNLOAD_BLOCK: usize = 256 << 10;

/// Our own allocation, registered with the driver: memory that the driver allocates would go in a reset. Dropping
/// it leaks it.
pub(super) struct HostBlock {
    pub(super) start: Raw<u8>,
    layout: Layout,
}

/// Pinned blocks that no copy uses, by the logarithm of their size. They are unpinned with their context.
#[derive(Default)]
pub(super) struct Shelf(Mutex<[Vec<HostBlock>; LARGEST_SPARE.ilog2() as usize + 1]>);

#[derive(Default)]
struct Spare {
    blocks: Shelf,
    small_downloads: WarmUp,
}

impl HostBlock {
    /// A block that starts with `bytes` zeros, of which there is at least one. The context must be current.
    pub(super) fn zeroed(context: &Context, bytes: usize) -> Result<Self> {
        let size = if bytes > LARGEST_SPARE { bytes } else { bytes.next_power_of_two().max(os::page_size()) };
        let Some(block) = Self::spare(context, size) else { return Self::pin(size) };
        // SAFETY: the block is large enough, and nothing else uses it.
        unsafe { block.start.0.write_bytes(0, bytes) };
        Ok(block)
    }

    /// A block to download `bytes` through on their way to `host`, if that is quicker. The context must be current.
    pub(super) fn for_download(context: &Context, host: *mut u8, bytes: usize) -> Result<Option<Self>> {
        let warm_up = &context.state::<Spare>().small_downloads;
        if bytes > DOWNLOAD_BLOCK
            || !warm_up.is_over()
            || PointerAttributes::of(host.addr() as CUdeviceptr)?.is_known()
        {
            return Ok(None);
        }
        match Self::spare(context, DOWNLOAD_BLOCK).map_or_else(|| Self::pin(DOWNLOAD_BLOCK), Ok) {
            Err(error) if !error.is_sticky() => {
                warm_up.restart();
                Ok(None)
            }
            block => block.map(Some),
        }
    }

    fn spare(context: &Context, size: usize) -> Option<Self> {
        context.state::<Spare>().blocks.take(size)
    }

    /// The context must be current.
    pub(super) fn pin(bytes: usize) -> Result<Self> {
        let no_room =
            || Error::new(ErrorKind::OutOfMemory, format!("the host has no room to pin {}", Bytes(bytes)));
        let layout =
            Layout::from_size_align(bytes, pages::granularity(bytes)).map_err(|_| no_room())?.pad_to_align();
        // SAFETY: the layout is not empty, every call stays within it, and it is freed only unregistered.
        unsafe {
            let start = alloc::alloc(layout);
            if start.is_null() {
                return Err(no_room());
            }
            pages::prefer_huge(start, layout.size());
            start.write_bytes(0, layout.size());
            let block = Self { start: Raw(start), layout };
            match checked::cuMemHostRegister_v2(start.cast(), layout.size(), CU_MEMHOSTREGISTER_PORTABLE) {
                Ok(()) => Ok(block),
                Err(error) => {
                    block.free();
                    Err(error.with_task(format!("pinning {}", Bytes(bytes))))
                }
            }
        }
    }

    /// Whether the context wants the block of a dropped `Pinned`. Threads that ask at once may overfill it a little.
    pub(super) fn is_worth_keeping(&self, context: &Context) -> bool {
        let blocks = lock(&context.state::<Spare>().blocks.0);
        let kept: usize = blocks.iter().enumerate().map(|(log, blocks)| blocks.len() << log).sum();
        self.layout.size() <= LARGEST_SPARE.min(MOST_SPARE.saturating_sub(kept))
            && device::settings().is_ok_and(|settings| settings.reuse)
    }

    /// Leaves a small block, which `context` has pinned and no copy uses, for the next need.
    pub(super) fn keep(self, context: &Context) {
        context.state::<Spare>().blocks.put(self);
    }

    /// # Safety
    ///
    /// The block is no longer registered. Otherwise the driver would take its address for the old pages.
    pub(super) unsafe fn free(self) {
        // SAFETY: it was allocated with this layout, and nothing refers to it any more.
        unsafe { alloc::dealloc(self.start.0, self.layout) }
    }
}

impl Shelf {
    /// `size` is a power of two, or too large to be kept.
    pub(super) fn take(&self, size: usize) -> Option<HostBlock> {
        lock(&self.0).get_mut(size.ilog2() as usize).filter(|_| size <= LARGEST_SPARE)?.pop()
    }

    pub(super) fn put(&self, block: HostBlock) {
        if let Some(blocks) = lock(&self.0).get_mut(block.layout.size().ilog2() as usize) {
            blocks.push(block);
        }
    }

    fn drain(&mut self) -> impl Iterator<Item = HostBlock> {
        mem::take(&mut *lock(&self.0)).into_iter().flatten()
    }
}

impl ContextState for Spare {
    fn release(&mut self) -> Result<()> {
        self.blocks.release()
    }

    fn release_after_reset(&mut self) -> Result<()> {
        self.blocks.release_after_reset()
    }
}

impl ContextState for Shelf {
    fn release(&mut self) -> Result<()> {
        // SAFETY: we registered each block, no copy uses it, and it is freed only once it is unregistered.
        every_step(self.drain().map(|block| unsafe {
            checked::cuMemHostUnregister(block.start.0.cast()).map(|()| block.free())
        }))
    }

    fn release_after_reset(&mut self) -> Result<()> {
        // SAFETY: the reset has unregistered them.
        self.drain().for_each(|block| unsafe { block.free() });
        Ok(())
    }
}

//! The pinned memory that a context's staged copies go through.

use std::sync::Mutex;

use cuda_sys::driver::CUresult;

use super::crew::Crew;
use crate::checked;
use crate::cleanup::{Entry, Resource, ResourceKind, every_step};
use crate::context::ContextState;
use crate::error::Result;
use crate::ffi::{Raw, fetch};
use crate::memory::warm_up::WarmUp;
use crate::process::lock;

/// The ring grows by blocks, because freeing pinned memory for a larger one would wait for the whole device.
pub(super) const BLOCK: usize = 8 << 20;

/// The driver allocates the blocks, and a reset takes them.
#[derive(Default)]
pub(super) struct Ring {
    blocks: Vec<Raw<u8>>,
    entry: Option<Entry>,
}

impl Ring {
    /// Blocks for `bytes`; fewer if the host can pin no more. The context must be current.
    pub(super) fn grow(&mut self, bytes: usize) -> Result<&[Raw<u8>]> {
        let wanted = bytes.div_ceil(BLOCK);
        while self.blocks.len() < wanted {
            // SAFETY: the out-pointer is valid.
            match fetch(|block| unsafe { checked::cuMemHostAlloc(block, BLOCK, 0) }) {
                Ok(block) => self.blocks.push(Raw(block.cast())),
                Err(error) if error.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY) => return Ok(&self.blocks),
                Err(error) => return Err(error),
            }
            let about = Resource::here(ResourceKind::Staging).with_bytes(self.blocks.len() * BLOCK);
            Entry::set(&mut self.entry, about);
        }
        Ok(&self.blocks[..wanted])
    }
}

/// What a context's staged copies take turns with.
#[derive(Default)]
pub(super) struct Staging {
    pub(super) turn: Mutex<(Ring, Crew)>,
    pub(super) medium_copies: WarmUp,
}

impl ContextState for Staging {
    fn release(&mut self) -> Result<()> {
        let (ring, _) = &mut *lock(&self.turn);
        // SAFETY: the blocks are ours, and every copy has waited for its use of them.
        every_step(ring.blocks.drain(..).map(|block| unsafe { checked::cuMemFreeHost(block.0.cast()) }))
    }
}

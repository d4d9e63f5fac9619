//! The heap of device-side `malloc`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Region;
use super::memory::{HEAP_WINDOW, UNINITIALISED, WINDOW_MASK};

const ALIGNMENT: u64 = 16;

/// No address is given out twice in a process, so a use after `free` or in another context faults.
static NEXT_ADDRESS: AtomicU64 = AtomicU64::new(HEAP_WINDOW);

/// The memory that kernels have allocated with `malloc`. A driver keeps one for each context.
#[derive(Debug, Default)]
pub struct Heap {
    table: Arc<Mutex<Table>>,
    /// The block that was last found. It stays valid even if a kernel on another thread frees it.
    in_use: Option<Arc<Block>>,
}

#[derive(Debug, Default)]
struct Table {
    blocks: BTreeMap<u64, Arc<Block>>,
    used: u64,
}

#[derive(Debug)]
struct Block {
    /// Kernels reach them only through `host`.
    bytes: Vec<u8>,
    host: usize,
}

/// What `size` bytes take. The gap after them turns a small overrun into a fault.
fn footprint(size: u64) -> u64 {
    (size / ALIGNMENT + 1).saturating_mul(ALIGNMENT)
}

impl Heap {
    /// Another handle to the same heap, for a launch on another thread.
    #[must_use]
    pub fn share(&self) -> Self {
        Self { table: self.table.clone(), in_use: None }
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the address of `size` new bytes, unless the heap would grow beyond `limit`.
    pub(super) fn allocate(&mut self, size: u64, limit: u64) -> Option<u64> {
        let mut table = self.table();
        let used = table.used.checked_add(footprint(size)).filter(|&used| used <= limit)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize).ok()?;
        bytes.resize(size as usize, UNINITIALISED);
        let address = NEXT_ADDRESS.fetch_add(footprint(size), Relaxed);
        ((address + size) & WINDOW_MASK == HEAP_WINDOW).then_some(())?;
        table.blocks.insert(address, Arc::new(Block { host: bytes.as_mut_ptr() as usize, bytes }));
        table.used = used;
        Some(address)
    }

    /// Frees an allocation, and tells whether `address` was null or the start of one.
    pub(super) fn free(&mut self, address: u64) -> bool {
        let mut table = self.table();
        let Some(block) = table.blocks.remove(&address) else { return address == 0 };
        table.used -= footprint(block.bytes.len() as u64);
        true
    }

    /// The last allocation that starts at or before `address`. It is valid until the next call of this.
    pub(super) fn find(&mut self, address: u64) -> Option<Region> {
        let (start, block) = self
            .table()
            .blocks
            .range(..=address)
            .next_back()
            .map(|(&start, block)| (start, block.clone()))?;
        let block = self.in_use.insert(block);
        Some(Region { start, len: block.bytes.len() as u64, host: block.host as *mut u8 })
    }
}

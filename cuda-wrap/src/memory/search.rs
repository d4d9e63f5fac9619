//! When the driver may search other streams for freed memory.
//!
//! With `CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC`, an allocation that finds no freed memory on its own stream asks
//! about every other stream, which takes about a millisecond among a thousand. Without it, what a stream has freed is
//! its own until a synchronisation, which can multiply the peak. So large allocations always search, and small ones
//! skip the search until that has once made the pool grow.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_sys::driver::{CUdeviceptr, CUmemPool_attribute};

use super::raw_pool::RawPool;
use crate::context::beside_capture;
use crate::error::Result;
use crate::process::lock;

const SMALL: usize = 64 << 10;
/// A pool with less unused memory than this might have grown after a search too.
const SPARE: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Search(Mutex<State>);

#[derive(Default)]
struct State {
    /// What the driver has been told.
    is_forbidden: bool,
    /// The allocations that are under way and must search.
    searching: usize,
    /// What the pool held when the last small allocation began, and how much of that was unused.
    last_seen: Option<(usize, usize)>,
    has_cost_memory: bool,
}

impl Search {
    /// Runs `allocate`, which takes `bytes` from `pool`, of which `allocated` bytes are in use.
    pub(super) fn around(
        &self,
        pool: &RawPool,
        allocated: &AtomicUsize,
        bytes: usize,
        allocate: impl FnOnce() -> Result<CUdeviceptr>,
    ) -> Result<CUdeviceptr> {
        let searches = beside_capture(|| lock(&self.0).begin(pool, allocated, bytes))?;
        let address = allocate();
        if searches {
            lock(&self.0).searching -= 1;
        }
        address
    }
}

impl State {
    /// Sets the attribute for an allocation, and tells whether it counts as searching.
    fn begin(&mut self, pool: &RawPool, allocated: &AtomicUsize, bytes: usize) -> Result<bool> {
        let last_seen = self.last_seen.take();
        if !self.has_cost_memory && (bytes <= SMALL || last_seen.is_some()) {
            let reserved = pool.get(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?;
            let unused = reserved.saturating_sub(allocated.load(Ordering::Relaxed));
            self.has_cost_memory =
                last_seen.is_some_and(|(before, unused)| reserved > before && unused >= SPARE);
            self.last_seen = (bytes <= SMALL && self.searching == 0).then_some((reserved, unused));
        }
        let searches = bytes > SMALL || self.has_cost_memory;
        let forbid = !searches && self.searching == 0;
        if forbid != self.is_forbidden {
            pool.set(CUmemPool_attribute::CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, usize::from(!forbid))?;
            self.is_forbidden = forbid;
        }
        self.searching += usize::from(searches);
        Ok(searches)
    }
}

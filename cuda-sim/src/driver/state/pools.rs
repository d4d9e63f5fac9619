//! The accounting that moves bytes between a pool and its device.
//!
//! A pool's counters change during the call, as the real driver's do. The memory itself is released later, when
//! the stream reaches the free.

use super::tables::State;
use crate::driver::objects::allocation::Kind;
use crate::driver::prelude::*;

impl State {
    /// Called at the end of each synchronisation that the program asks for. Pools give back the memory above their
    /// release thresholds, and a sticky fault is returned.
    pub fn synchronized(&mut self) -> Status {
        for pool in self.pools.values_mut() {
            let keep = usize::try_from(pool.release_threshold).unwrap_or(usize::MAX);
            pool.trim(keep, &mut self.devices[pool.device].free_bytes);
        }
        self.healthy()
    }

    /// Has a device's pools give back their idle memory, whatever their thresholds, if `len` bytes are not free.
    pub fn make_room(&mut self, device: usize, len: usize) {
        let free = &mut self.devices[device].free_bytes;
        if *free < len {
            self.pools.values_mut().filter(|pool| pool.device == device).for_each(|pool| pool.trim(0, free));
        }
    }

    pub fn note_free_finished(&mut self, pool: Handle, len: usize) {
        if let Some(pool) = self.pools.get_mut(&pool) {
            pool.leaving -= len;
        }
    }

    pub fn trim_pool(&mut self, handle: Handle, keep: usize) {
        let pool = self.pools.at(handle);
        pool.trim(keep, &mut self.devices[pool.device].free_bytes);
        if pool.destroyed && pool.used == 0 {
            self.pools.remove(&handle);
        }
    }

    /// Marks an allocation as freed and updates its pool's counters. Returns false if a graph still reserves the
    /// address, in which case the caller must not release it.
    pub fn retire(&mut self, address: u64) -> Status<bool> {
        let allocation = self.allocations.at(address);
        if let Kind::Graph { live, .. } = &mut allocation.kind {
            ensure(std::mem::take(live), INVALID_VALUE)?;
            if Arc::strong_count(&self.graph_memory.reservations[&address].0) > 1 {
                return Ok(false);
            }
            self.graph_memory.reservations.remove(&address);
        }
        allocation.freed = true;
        allocation.tracked = None;
        if let Kind::Pooled(handle) = allocation.kind {
            let pool = self.pools.at(handle);
            pool.used -= allocation.len();
            pool.leaving += allocation.len();
            if pool.destroyed {
                self.trim_pool(handle, 0);
            }
        }
        Ok(true)
    }
}

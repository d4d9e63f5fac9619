//! A context's own memory pool, which keeps a bounded amount for reuse.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use cuda_sys::driver::{CUdeviceptr, CUmemPool_attribute, CUstream};

use super::raw_pool::RawPool;
use super::search::Search;
use crate::context::{Context, ContextState, Identity, beside_capture};
use crate::device::Device;
use crate::error::Result;
use crate::process::lock;

/// By default the pool keeps about this fraction of the device's memory beyond what its buffers use.
const KEPT_FRACTION: usize = 32;
/// Free lists may raise the peak of the memory in use by this fraction of it, or by `LEAST_SLACK` if that is more.
const SLACK_FRACTION: usize = 8;
const LEAST_SLACK: usize = 1 << 20;

/// The bytes in a context's memory pool; see [`Context::pool_usage`](crate::Context::pool_usage).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolUsage {
    /// What buffers use.
    #[doc(alias = "CU_MEMPOOL_ATTR_USED_MEM_CURRENT", alias = "memory_allocated")]
    pub used: usize,
    /// What the pool and the streams' free lists hold beyond that, for reuse.
    pub kept: usize,
    /// The most that `used` has been.
    #[doc(alias = "CU_MEMPOOL_ATTR_USED_MEM_HIGH", alias = "max_memory_allocated")]
    pub peak_used: usize,
    /// The most that `used` and `kept` have been together.
    #[doc(alias = "CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH", alias = "max_memory_reserved")]
    pub peak_reserved: usize,
}

pub(super) struct Pool {
    raw: RawPool,
    pub(super) device: Device,
    /// How much it keeps beyond `used`.
    keep: AtomicUsize,
    /// What the driver counts as used: the buffers, and the blocks on free lists.
    allocated: AtomicUsize,
    /// The bytes on free lists. It changes only while their blocks are locked.
    pub(super) listed: AtomicUsize,
    peak_used: AtomicUsize,
    /// The driver trims the pool to this at each synchronisation. It counts used memory too, so it has to
    /// follow `used`, or a program with large live buffers would keep nothing.
    threshold: AtomicUsize,
    adjusting: Mutex<()>,
    search: Search,
}

/// Where a context keeps its pool.
#[derive(Default)]
struct Slot(OnceLock<Option<Pool>>);

impl ContextState for Slot {
    fn release(&mut self) -> Result<()> {
        self.0.take().flatten().map_or(Ok(()), |pool| pool.raw.destroy())
    }

    fn release_after_reset(&mut self) -> Result<()> {
        self.0.take().flatten().map_or(Ok(()), |pool| release_survivor(pool.device, |_| pool.raw.destroy()))
    }
}

impl Pool {
    /// The context's pool, made on first need; `None` where there can be none.
    pub(super) fn of(context: &Context) -> Result<Option<&Self>> {
        let Slot(slot) = context.state();
        if slot.get().is_none()
            && let Err(Some(second)) = slot.set(Self::new(context.device())?)
        {
            // Another thread was quicker.
            second.raw.destroy()?;
        }
        Ok(slot.get().and_then(Option::as_ref))
    }

    pub(super) fn existing(context: &Context) -> Option<&Self> {
        context.state::<Slot>().0.get()?.as_ref()
    }

    /// Creates a pool, if the device has them and the process has the addresses for one.
    fn new(device: Device) -> Result<Option<Self>> {
        if !device.memory_pools_supported()? {
            return Ok(None);
        }
        let keep = device.total_memory()? / KEPT_FRACTION;
        let Some(raw) = RawPool::new(device)? else { return Ok(None) };
        Ok(Some(Self {
            raw,
            device,
            keep: AtomicUsize::new(keep),
            allocated: AtomicUsize::new(0),
            listed: AtomicUsize::new(0),
            peak_used: AtomicUsize::new(0),
            threshold: AtomicUsize::new(0),
            adjusting: Mutex::new(()),
            search: Search::default(),
        }))
    }

    /// # Safety
    ///
    /// `stream` is a live stream on the pool's device.
    pub(super) unsafe fn allocate(&self, bytes: usize, stream: CUstream) -> Result<CUdeviceptr> {
        // SAFETY: the caller's promise.
        let allocate = || unsafe { self.raw.allocate(bytes, stream) };
        let address = self.search.around(&self.raw, &self.allocated, bytes, allocate)?;
        self.allocated.fetch_add(bytes, Relaxed);
        Ok(address)
    }

    pub(super) fn listed(&self) -> usize {
        self.listed.load(Relaxed)
    }

    /// What buffers use.
    fn used(&self) -> usize {
        self.allocated.load(Relaxed).saturating_sub(self.listed())
    }

    /// Call this after a buffer has got memory, with the blocks of the free lists locked.
    pub(super) fn note_peak(&self) {
        let used = self.used();
        if used > self.peak_used.load(Relaxed) {
            self.peak_used.fetch_max(used, Relaxed);
        }
    }

    /// How far the buffers of the device are below its memory limit.
    pub(super) fn below_limit(&self) -> usize {
        let budget = self.device.budget();
        budget.limit().map_or(usize::MAX, |limit| limit.saturating_sub(budget.used()))
    }

    /// How much the free lists may hold when the driver is asked for `bytes` more.
    pub(super) fn room_for_lists(&self, bytes: usize) -> usize {
        let (used, keep) = (self.used().saturating_add(bytes), self.keep());
        let peak = self.peak_used.load(Relaxed).max(used);
        let below_peak = peak - used + (peak / SLACK_FRACTION).max(LEAST_SLACK);
        // The new block should find room too when it is dropped.
        below_peak.min(self.below_limit()).min(keep.checked_sub(bytes).unwrap_or(keep))
    }

    pub(super) fn freed(&self, bytes: usize) {
        self.allocated.fetch_sub(bytes, Relaxed);
    }

    pub(super) fn keep(&self) -> usize {
        self.keep.load(Relaxed)
    }

    /// Changes how much is kept, and gives back what is kept beyond that.
    pub(super) fn set_keep(&self, bytes: usize) -> Result<()> {
        self.keep.store(bytes, Relaxed);
        self.raw.trim_to(self.move_threshold()?)
    }

    /// The threshold that fits the pool's use, and the highest that the device's limit allows.
    fn wanted_threshold(&self) -> (usize, usize) {
        let (used, keep, budget) = (self.used(), self.keep(), self.device.budget());
        let room = budget
            .limit()
            .map_or(usize::MAX, |limit| limit.saturating_sub(budget.used().saturating_sub(used)));
        // To keep nothing, the threshold need not follow the use.
        (if keep == 0 { 0 } else { room.min(used.saturating_add(keep)) }, room)
    }

    /// Moves the threshold if the pool's use has drifted from it, or it would pass the device's limit.
    pub(super) fn adjust(&self) -> Result<()> {
        let ((wanted, room), threshold) = (self.wanted_threshold(), self.threshold.load(Relaxed));
        if threshold <= room && threshold.abs_diff(wanted) <= self.keep().min(wanted) / 2 {
            return Ok(());
        }
        self.move_threshold().map(drop)
    }

    fn move_threshold(&self) -> Result<usize> {
        let _adjusting = lock(&self.adjusting);
        // Read under the lock, so that an older setting cannot overwrite a newer one.
        let (wanted, _) = self.wanted_threshold();
        beside_capture(|| self.raw.set(CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, wanted))?;
        self.threshold.store(wanted, Relaxed);
        Ok(wanted)
    }

    pub(super) fn usage(&self) -> Result<PoolUsage> {
        let used = self
            .raw
            .get(CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?
            .saturating_sub(self.listed());
        // Other threads may allocate and free between these calls, and a peak that was reset may read as 0.
        let reserved = used.max(self.raw.get(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?);
        let peak_used = used.max(self.peak_used.load(Relaxed));
        let peak_reserved =
            reserved.max(self.raw.get(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH)?);
        Ok(PoolUsage { used, kept: reserved - used, peak_used, peak_reserved })
    }

    /// Call this with the blocks of the free lists locked.
    pub(super) fn reset_peaks(&self) -> Result<()> {
        self.peak_used.store(self.used(), Relaxed);
        self.raw.set(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, 0)
    }

    /// Gives back the memory whose frees have finished.
    pub(super) fn trim(&self) -> Result<()> {
        self.raw.trim_to(0)
    }
}

/// Releases a pool or its memory, which outlive a reset. The driver refuses that while the dead context is current,
/// so `work` runs in the device's new primary context, which it is given.
pub(super) fn release_survivor(device: Device, work: impl FnOnce(&Identity) -> Result<()>) -> Result<()> {
    let primary = device.primary_context()?;
    primary.identity().activate_for_release(|| work(primary.identity()))
}

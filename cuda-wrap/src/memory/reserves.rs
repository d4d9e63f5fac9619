//! The memory that a context keeps for reuse: giving it back, and its settings and figures.

use super::free_list;
use super::pool::{Pool, PoolUsage};
use crate::context::{Context, beside_capture};
use crate::error::Result;

/// Gives the memory whose work has finished back to the device. The context must be current.
pub(super) fn trim(context: &Context) -> Result<()> {
    Pool::existing(context).map_or(Ok(()), |pool| free_list::empty(context, pool).and_then(|()| pool.trim()))
}

/// After an allocation has failed, gives back all that we can, and tells whether to try again.
/// The context must be current.
pub(super) fn make_room(context: &Context, bytes: usize) -> Result<bool> {
    if bytes > context.device().total_memory()? {
        return Ok(false);
    }
    context.release_all();
    if let Some(pool) = Pool::existing(context) {
        free_list::empty(context, pool)?;
        // Frees wait in their streams. Beside a capture, only those that have finished count.
        context.wait_for_all().or_else(|error| if error.is_temporary() { Ok(()) } else { Err(error) })?;
    }
    trim(context).map(|()| true)
}

impl Context {
    /// Gives the memory that the context's pool and its streams keep for reuse back to the device, for other libraries to
    /// allocate. Memory whose free still waits in a stream stays; synchronize first.
    #[doc(alias = "cuMemPoolTrimTo", alias = "empty_cache")]
    pub fn trim_pool(&self) -> Result<()> {
        self.release_quick();
        self.call_outside_capture("trim the pool", || trim(self))
    }

    /// About how many bytes of freed memory the pool keeps for reuse: 1/32 of the device's memory, unless
    /// [set](Self::set_pool_keep_limit). It is 0 where the context can have no pool.
    pub fn pool_keep_limit(&self) -> Result<usize> {
        self.with_pool("ask about the pool", |pool| Ok(pool.keep()))
    }

    /// Has the pool keep about `bytes` of freed memory for reuse, beyond what buffers use. The rest goes back
    /// to the device now and at each synchronisation, and is slow to allocate again.
    ///
    /// `usize::MAX` keeps all that the [memory limit](crate::Device::set_memory_limit) allows. The setting
    /// lasts until the context's last handle and resource have gone. Without a pool it has no effect.
    #[doc(alias = "CU_MEMPOOL_ATTR_RELEASE_THRESHOLD", alias = "cuMemPoolSetAttribute")]
    pub fn set_pool_keep_limit(&self, bytes: usize) -> Result<()> {
        self.with_pool("set the pool's limit", |pool| {
            free_list::empty(self, pool).and_then(|()| pool.set_keep(bytes))
        })
    }

    /// What the pool's buffers use, what it keeps, and the peaks; all 0 where the context can have no pool.
    /// [`Device::memory_in_use`](crate::Device::memory_in_use) counts the other buffers too.
    #[doc(alias = "cuMemPoolGetAttribute", alias = "memory_stats")]
    pub fn pool_usage(&self) -> Result<PoolUsage> {
        self.with_pool("ask about the pool", Pool::usage)
    }

    /// Starts the peaks of [`pool_usage`](Self::pool_usage) afresh.
    #[doc(alias = "reset_peak_memory_stats")]
    pub fn reset_pool_peaks(&self) -> Result<()> {
        self.with_pool("reset the pool's peaks", |pool| free_list::while_still(self, || pool.reset_peaks()))
    }

    /// Runs `work` on the pool, which is made if need be. Without a pool the answer is `T`'s default.
    fn with_pool<T: Default>(&self, what: &str, work: impl FnOnce(&Pool) -> Result<T>) -> Result<T> {
        // A thread that only watches the figures must not break other code's capture.
        self.call_outside_capture(what, || {
            beside_capture(|| Pool::of(self)?.map_or_else(|| Ok(T::default()), work))
        })
    }
}

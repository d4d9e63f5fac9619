//! When a context's pool is made, emptied and destroyed, and its settings and figures.

use std::sync::OnceLock;

use super::free_list;
use super::pool::{Pool, PoolUsage, release_survivor};
use crate::context::{Context, ContextState, beside_capture};
use crate::error::Result;

/// The memory that a context keeps for reuse.
#[derive(Default)]
pub(super) struct Reserves {
    pool: OnceLock<Option<Pool>>,
}

impl Reserves {
    pub(super) fn of(context: &Context) -> &Self {
        context.state()
    }

    /// The pool, made on first need; `None` where there can be none.
    pub(super) fn pool(&self, context: &Context) -> Result<Option<&Pool>> {
        if self.pool.get().is_none()
            && let Err(Some(second)) = self.pool.set(Pool::new(context.device())?)
        {
            // Another thread was quicker.
            second.destroy()?;
        }
        Ok(self.existing_pool())
    }

    pub(super) fn existing_pool(&self) -> Option<&Pool> {
        self.pool.get()?.as_ref()
    }

    /// Notes that pooled memory has been freed.
    pub(super) fn freed(&self, bytes: usize) -> Result<()> {
        self.existing_pool().map_or(Ok(()), |pool| {
            pool.freed(bytes);
            pool.adjust()
        })
    }

    /// Gives the memory whose work has finished back to the device. The context must be current.
    pub(super) fn trim(&self, context: &Context) -> Result<()> {
        self.existing_pool().map_or(Ok(()), |pool| free_list::empty(context, pool).and_then(|()| pool.trim()))
    }

    /// After an allocation has failed, gives back all that we can, and tells whether to try again.
    /// The context must be current.
    pub(super) fn make_room(&self, context: &Context, bytes: usize) -> Result<bool> {
        if bytes > context.device().total_memory()? {
            return Ok(false);
        }
        context.release_all();
        if let Some(pool) = self.existing_pool() {
            free_list::empty(context, pool)?;
            // Frees wait in their streams. Beside a capture, only those that have finished count.
            context.wait_for_all().or_else(|error| if error.is_temporary() { Ok(()) } else { Err(error) })?;
        }
        self.trim(context).map(|()| true)
    }
}

impl ContextState for Reserves {
    fn release(&mut self) -> Result<()> {
        self.pool.take().flatten().map_or(Ok(()), Pool::destroy)
    }

    fn release_after_reset(&mut self) -> Result<()> {
        self.pool.take().flatten().map_or(Ok(()), |pool| release_survivor(pool.device, |_| pool.destroy()))
    }
}

impl Context {
    /// Gives the memory that the context's pool and its streams keep for reuse back to the device, for other libraries to
    /// allocate. Memory whose free still waits in a stream stays; synchronize first.
    #[doc(alias = "cuMemPoolTrimTo", alias = "empty_cache")]
    pub fn trim_pool(&self) -> Result<()> {
        self.release_quick();
        self.call_outside_capture("trim the pool", || Reserves::of(self).trim(self))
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
        self.with_pool("reset the pool's peaks", Pool::reset_peaks)
    }

    /// Runs `work` on the pool, which is made if need be. Without a pool the answer is `T`'s default.
    fn with_pool<T: Default>(&self, what: &str, work: impl FnOnce(&Pool) -> Result<T>) -> Result<T> {
        // A thread that only watches the figures must not break other code's capture.
        self.call_outside_capture(what, || {
            beside_capture(|| Reserves::of(self).pool(self)?.map_or_else(|| Ok(T::default()), work))
        })
    }
}

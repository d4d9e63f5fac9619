//! One allocation that the device addresses: what backs it, and how it goes back.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use cuda_sys::driver::CUdeviceptr;

use super::pool::Pool;
use super::pooled;
use crate::cleanup::{Owned, Release, Resource, Retained, first_error, sole_owner};
use crate::context::Context;
use crate::device::{Device, Reservation};
use crate::error::{ErrorKind, Result};
use crate::process::lock;
use crate::stream::{Access, History, Service, Support, Timeline, Tracked};
use crate::{checked, os};

pub(crate) type Memory = Arc<Owned<Allocation>>;

pub(crate) struct Allocation {
    pub(crate) history: History,
    pub(crate) address: CUdeviceptr,
    pub(crate) backing: Backing,
    pub(super) reservation: Option<Reservation>,
    /// Set once C code is to free the memory.
    pub(super) given_up: AtomicBool,
    // Last, so that what the other fields hold is released while the context lives.
    pub(crate) context: Context,
}

type Free = unsafe fn(CUdeviceptr) -> Result<()>;

pub(crate) enum Backing {
    /// No bytes, so no memory.
    Empty,
    /// Memory from our own call of `cuMemAlloc`.
    Linear,
    /// Other memory for `cuMemFree`, and the function that frees it: that one, or the runtime's.
    Plain(Free),
    /// Memory of the context's pool, the stream that allocated it, and the free list that it may go to.
    Pooled(Weak<Timeline>, Option<FreeList>),
    /// Other code's memory.
    Borrowed,
    /// Another process's memory, and the function that unmaps it.
    Imported(Free),
    /// Memory that lives as long as this owner, such as a module's global.
    Within(#[expect(dead_code, reason = "it is held, not read")] Retained),
    /// What is mapped at the start of a reserved range, that range's owner, and the devices that have been given access.
    Growing(#[expect(dead_code, reason = "it is held, not read")] Retained, Arc<Mutex<Vec<Device>>>),
}

/// Names one stream's free list. The stream's handle closes it as it goes.
#[derive(Clone, Default)]
pub(crate) struct FreeList {
    /// Set before the blocks are locked to empty the list, so that none is added afterwards.
    pub(super) is_closed: Arc<AtomicBool>,
}

impl Backing {
    pub(crate) const PLAIN: Self = Self::Plain(checked::cuMemFree_v2);
}

impl Tracked for Owned<Allocation> {
    #[inline]
    fn history(&self) -> &History {
        &self.history
    }

    fn is_open_to(&self, device: Device) -> bool {
        matches!(&self.backing, Backing::Growing(_, allowed) if lock(allowed).contains(&device))
    }
}

impl Allocation {
    /// # Safety
    ///
    /// `about.bytes()` at `address` are memory that `context` addresses, and `backing` tells the truth.
    pub(crate) unsafe fn wrap(
        context: &Context,
        address: CUdeviceptr,
        backing: Backing,
        reservation: Option<Reservation>,
        about: Resource,
    ) -> Memory {
        let history = History::new(*context.identity(), about);
        let given_up = AtomicBool::new(false);
        let allocation = Self { history, address, backing, reservation, given_up, context: context.clone() };
        Arc::new(context.own(allocation, about))
    }

    fn free_when_idle(&self, free: Free) -> Result<()> {
        self.history.wait(Access::Write)?;
        // SAFETY: the memory is ours, `free` is what its backing asks for, and all its work has finished.
        unsafe { free(self.address) }
    }

    /// Frees once its own work has finished. `cuMemFree` would wait for all other work in the context too, and
    /// stop other threads' calls meanwhile; a free on an idle stream does neither.
    fn free_linear(&self) -> Result<()> {
        // For such a free the driver reserves as many addresses as for a pool, which a limit may not spare.
        if !self.context.device().memory_pools_supported()? || os::address_space_is_limited() {
            return self.free_when_idle(checked::cuMemFree_v2);
        }
        self.history.wait(Access::Write)?;
        let idle = self.context.state::<Support>().service(Service::Setup)?;
        // SAFETY: the memory is ours, all its work has finished, and the stream is the live context's.
        unsafe {
            match checked::cuMemFreeAsync(self.address, idle) {
                // The device gets the memory back only in this wait.
                Ok(()) => checked::cuStreamSynchronize(idle),
                Err(error) if error.kind() == ErrorKind::OutOfMemory => checked::cuMemFree_v2(self.address),
                Err(error) => Err(error),
            }
        }
    }

    fn free_pooled(&self, home: &Weak<Timeline>) -> Result<()> {
        let pending = self.history.dependencies(None, Access::Write);
        // SAFETY: the memory is ours, and its history has all its work.
        unsafe { pooled::free(&self.context, self.address, &pending, home.upgrade()) }
    }

    /// Frees memory that is not pooled, or is not ours. The context must be current.
    fn free_other(&self, ours: bool) -> Result<()> {
        match &self.backing {
            Backing::Empty => Ok(()),
            Backing::Linear if ours => self.free_linear(),
            Backing::Plain(free) if ours => self.free_when_idle(*free),
            Backing::Imported(unmap) => self.free_when_idle(*unmap),
            // Work on other code's streams is that code's to order.
            Backing::Borrowed => (self.history.dependencies(None, Access::Write).iter())
                .filter(|work| work.timeline.queue.is_owned())
                .try_for_each(|work| work.wait(self.context.identity())),
            _ => self.history.wait(Access::Write),
        }
    }

    /// Follows a release that has failed, when the memory's owner is about to go all the same. Work can still run:
    /// after a reset that of other contexts, and after another error any.
    fn wait_again(&self) -> Result<()> {
        self.history.dependencies(None, Access::Write).iter().try_for_each(|work| {
            let context = &work.timeline.queue.context.identity;
            let waited = context.activate_for_release(|| work.wait(context));
            waited.or_else(|error| if error.is_stale() { Ok(()) } else { Err(error) })
        })
    }

    /// Frees the memory if this is its last owner. It goes to the driver, whose error the caller wants to hear.
    pub(super) fn close(memory: Memory) -> Result<()> {
        let about = memory.about();
        sole_owner(memory, about)?.close()
    }
}

impl Release for Allocation {
    fn can_wait(&self) -> bool {
        !matches!(self.backing, Backing::Empty | Backing::Pooled(..)) || self.given_up.load(Ordering::Relaxed)
    }

    fn release(&mut self) -> Result<()> {
        let (ours, pooled) = (!*self.given_up.get_mut(), matches!(self.backing, Backing::Pooled(..)));
        let outcome = match &self.backing {
            Backing::Pooled(home, _) if ours => self.free_pooled(home),
            _ => self.context.identity().activate_for_release(|| self.free_other(ours)),
        };
        if matches!(&outcome, Err(error) if error.is_temporary()) {
            return outcome;
        }
        if matches!(&outcome, Err(error) if error.is_stale() || error.may_leave_work_running())
            && matches!(self.backing, Backing::Within(_) | Backing::Growing(..))
        {
            return first_error(outcome, self.wait_again());
        }
        if matches!(&outcome, Err(error) if !error.is_stale()) {
            // The memory may still be allocated, so it still counts.
            mem::forget(self.reservation.take());
            return outcome;
        }
        let Some(pool) = pooled.then(|| Pool::existing(&self.context)).flatten() else { return outcome };
        pool.freed(self.history.about.bytes());
        first_error(outcome, pool.adjust())
    }
}

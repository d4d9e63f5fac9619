//! Page-locked host memory.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, ptr, slice};

use bytemuck::Pod;

use super::byte_size;
use super::host_block::HostBlock;
use crate::cleanup::{self, Owned, Release, Resource, ResourceKind, first_error, release_foreign};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::ffi::Raw;
use crate::stream::{Access, History, Tracked};
use crate::{checked, os};

/// Host memory that the GPU copies at the full speed of the bus, and without the host waiting. It
/// dereferences to a slice, which stays valid even if other code resets the context.
///
/// Pinning is slow, and unpinning waits for all work in the context. So the context keeps up to 32 MiB of dropped
/// blocks of up to 1 MiB for the next allocation; reuse larger ones yourself. See [`Transfer`](crate::Transfer) for
/// an example.
pub struct Pinned<T> {
    /// A graph that copies from or to the memory holds it too.
    pub(super) pages: Arc<Owned<Pages>>,
    len: usize,
    capacity: usize,
    _elements: PhantomData<fn() -> T>,
}

/// Memory that is registered with the driver, unless it has no bytes.
pub(super) struct Pages {
    /// Only graphs' copies are in it. Any other copy borrows or owns the memory until it has finished.
    history: History,
    start: Raw<u8>,
    /// It is leaked unless the memory has been unregistered, or the driver would take its address for the old pages.
    keeper: ManuallyDrop<Option<Keeper>>,
    /// Set if a copy may still run, so that the pages must stay.
    is_leaked: AtomicBool,
    /// Cleared by `close`, and once C code may know the address: unpinning waits for its copies.
    may_be_kept: AtomicBool,
    context: Context,
}

/// What the memory belongs to.
pub(super) enum Keeper {
    Block(HostBlock),
    User(Arc<dyn Any + Send + Sync>),
}

impl Context {
    /// Allocates `len` zeros of pinned host memory. More than the host has is refused at once.
    #[doc(alias = "cuMemHostRegister", alias = "cuMemAllocHost")]
    #[track_caller]
    pub fn pinned_zeros<T: Pod>(&self, len: usize) -> Result<Pinned<T>> {
        let about = Resource::here(ResourceKind::Pinned).with_bytes(byte_size::<T>(len)?);
        self.call_outside_capture("pin memory", || {
            os::check_room("to pin", about.bytes(), 0)?;
            self.release_all();
            let block = (about.bytes() > 0).then(|| HostBlock::zeroed(self, about.bytes())).transpose()?;
            let start = block.as_ref().map_or(ptr::dangling_mut(), |block| block.start.0.cast());
            // SAFETY: the block is aligned to a page, and starts with so many zeros.
            Ok(unsafe { Pinned::new(self, start, len, block.map(Keeper::Block), about) })
        })
    }

    /// Allocates a copy of `host` in pinned host memory.
    #[track_caller]
    pub fn pinned_from<T: Pod>(&self, host: &[T]) -> Result<Pinned<T>> {
        let mut pinned = self.pinned_zeros(host.len())?;
        pinned.copy_from_slice(host);
        Ok(pinned)
    }
}

impl Tracked for Owned<Pages> {
    fn history(&self) -> &History {
        &self.history
    }
}

impl Release for Pages {
    fn can_wait(&self) -> bool {
        self.keeper.is_some() && !self.is_leaked.load(Ordering::Relaxed)
    }

    fn release(&mut self) -> Result<()> {
        if !self.can_wait() {
            return Ok(());
        }
        let is_kept = *self.may_be_kept.get_mut()
            && matches!(&*self.keeper, Some(Keeper::Block(block)) if block.is_worth_keeping(&self.context));
        let outcome = self.context.identity().activate_for_release(|| {
            self.history.wait(Access::Write)?;
            if is_kept || self.history.about.bytes() == 0 {
                return Ok(());
            }
            // SAFETY: we registered it, and no copy uses it: a transfer owns the memory that it copies.
            unsafe { checked::cuMemHostUnregister(self.start.0.cast()) }
        });
        match self.keeper.take_if(|_| outcome.as_ref().err().is_none_or(Error::is_stale)) {
            Some(Keeper::Block(block)) if is_kept && outcome.is_ok() => block.keep(&self.context),
            // SAFETY: we or a reset have unregistered it.
            Some(Keeper::Block(block)) => unsafe { block.free() },
            Some(Keeper::User(owner)) => {
                let drop_owner = || {
                    drop(owner);
                    Ok(())
                };
                return first_error(outcome, release_foreign(drop_owner));
            }
            None => {}
        }
        outcome
    }
}

impl<T: Pod> Pinned<T> {
    /// # Safety
    ///
    /// `start` has `len` initialised elements, which are `about.bytes()`. Unless that is 0, `context` has registered
    /// them, and they belong to `keeper`.
    pub(super) unsafe fn new(
        context: &Context,
        start: *mut T,
        len: usize,
        keeper: Option<Keeper>,
        about: Resource,
    ) -> Self {
        let pages = Pages {
            history: History::new(*context.identity(), about),
            start: Raw(start.cast()),
            keeper: ManuallyDrop::new(keeper),
            is_leaked: AtomicBool::new(false),
            may_be_kept: AtomicBool::new(true),
            context: context.clone(),
        };
        Self { pages: Arc::new(context.own(pages, about)), len, capacity: len, _elements: PhantomData }
    }

    /// The context that pinned the memory.
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.pages.context
    }

    /// The number of elements that were allocated.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Uses only the first `len` elements, up to the capacity, as for a stream's last and shorter chunk.
    /// The others keep their values.
    pub fn set_len(&mut self, len: usize) -> Result<()> {
        self.len = super::resolve(..len, self.capacity, "pinned elements")?.end;
        Ok(())
    }

    /// The host address, which stays ours. Memory whose address was taken in this way is not kept for reuse, so its
    /// drop waits for copies that C code has started.
    #[must_use]
    pub fn as_raw(&self) -> *mut T {
        self.pages.may_be_kept.store(false, Ordering::Relaxed);
        self.start()
    }

    pub(super) fn start(&self) -> *mut T {
        self.pages.start.0.cast()
    }

    /// Unpins and frees the memory. If a graph has captured a copy of it, the error is
    /// [`InUse`](crate::ErrorKind::InUse), and it goes with the graph.
    #[doc(alias = "cuMemHostUnregister", alias = "cuMemFreeHost")]
    pub fn close(self) -> Result<()> {
        self.pages.may_be_kept.store(false, Ordering::Relaxed);
        cleanup::close_shared(self.pages)
    }

    /// Gives the memory to the context for reuse, if its drop would do that without a wait. Otherwise returns it.
    pub(super) fn keep_for_reuse(mut self) -> Option<Self> {
        let Some(pages) = Arc::get_mut(&mut self.pages).map(|pages| &mut **pages) else { return Some(self) };
        let is_free =
            *pages.may_be_kept.get_mut() && pages.history.dependencies(None, Access::Write).is_empty();
        let is_kept = |keeper: &mut Keeper| {
            is_free && matches!(keeper, Keeper::Block(block) if block.is_worth_keeping(&pages.context))
        };
        let Some(Keeper::Block(block)) = pages.keeper.take_if(is_kept) else { return Some(self) };
        block.keep(&pages.context);
        None
    }

    /// Leaves the pages to a copy that may still run. Unlike `mem::forget`, it lets go of the context.
    pub(super) fn leak(self) {
        self.pages.is_leaked.store(true, Ordering::Relaxed);
    }

    pub(super) fn about(&self) -> Resource {
        self.pages.about()
    }
}

impl<T: Pod> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the pages are aligned, initialised and large enough, and no copy runs while we have them:
        // whoever launches a graph that copies them has promised that.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T: Pod> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T: Pod> AsRef<[T]> for Pinned<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Pod> AsMut<[T]> for Pinned<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pinned").field("len", &self.len).field("context", &self.pages.context).finish()
    }
}

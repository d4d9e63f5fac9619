//! Reusing pooled memory without asking the driver.
//!
//! When a buffer drops and all its work is behind the stream that allocated it, its *block* of memory goes on that
//! stream's *free list*. The stream's next allocation of the same size takes the block. That needs no wait, because
//! the stream runs the old work before the new.
//!
//! A block is the whole [`Allocation`], with its history and its lines in the ledger paused, because making and
//! dropping those would cost more than all the rest.
//!
//! A context holds the blocks of all its streams in one queue, oldest first. An allocation that finds no block frees
//! the oldest ones until the rest fit [`Pool::room_for_lists`], so sizes that never come back do not pile up.

use std::collections::VecDeque;
use std::mem::{self, ManuallyDrop};
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use cuda_sys::driver::CUdeviceptr;

use super::allocation::FreeList;
use super::pool::Pool;
use super::{Allocation, Backing, Memory, pooled};
use crate::cleanup::{Owned, Release, Resource, ResourceKind, Retained, first_error, not_released, report};
use crate::context::{Context, ContextState, beside_capture};
use crate::device;
use crate::error::Result;
use crate::process::{self, lock};
use crate::stream::{Access, Attachment, Dependency, History, Service, Stream, Timeline};

/// The most blocks of a context. An allocation may look at all of them.
const MOST_BLOCKS: usize = 1024;

struct Block {
    /// Nothing else has it.
    memory: Memory,
    bytes: usize,
    /// The id of its list.
    list: usize,
    /// Covers all that its stream had been given when its buffer dropped.
    count: u64,
}

/// The blocks keep their context alive, but each goes with its stream's handle at the latest.
#[derive(Default)]
struct Blocks(Mutex<VecDeque<Block>>);

impl ContextState for Blocks {}

fn blocks(context: &Context) -> MutexGuard<'_, VecDeque<Block>> {
    lock(&context.state::<Blocks>().0)
}

/// Runs `work` while no block of the context comes or goes.
pub(super) fn while_still<T>(context: &Context, work: impl FnOnce() -> T) -> T {
    let _queue = blocks(context);
    work()
}

/// A buffer's hold on its memory. If it is the last owner, its drop offers the memory to the free list.
pub(crate) struct Share(ManuallyDrop<Memory>);

impl Share {
    pub(super) fn new(memory: Memory) -> Self {
        Self(ManuallyDrop::new(memory))
    }

    pub(crate) fn into_inner(self) -> Memory {
        // SAFETY: `self` is never used or dropped again.
        unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).0) }
    }
}

impl Deref for Share {
    type Target = Memory;

    #[inline]
    fn deref(&self) -> &Memory {
        &self.0
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        // SAFETY: `self` is never used again.
        put(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

impl FreeList {
    /// The stream's list, unless reuse is off or other code could destroy the stream before its blocks are freed.
    pub(super) fn of(stream: &Stream) -> Result<Option<&Self>> {
        Ok(device::settings()?.reuse.then(|| stream.attachment(Self::default)).flatten())
    }

    fn id(&self) -> usize {
        Arc::as_ptr(&self.is_closed).addr()
    }

    /// Takes the newest block of the size of `about`. This must be the list of `stream`.
    pub(super) fn take(&self, stream: &Stream, pool: &Pool, about: Resource) -> Option<Memory> {
        let (mut queue, bytes) = (blocks(stream.context()), about.bytes());
        let index = queue.iter().rposition(|block| block.bytes == bytes && block.list == self.id())?;
        // A memory limit that has been lowered leaves blocks to free, which the slow path does.
        let left = Some(pool.listed() - bytes).filter(|&left| left + bytes <= pool.below_limit())?;
        let allocation = Arc::get_mut(&mut queue[index].memory)?;
        allocation.reservation = Some(pool.device.budget().reserve(bytes).ok()?);
        stream.resume_history(&mut allocation.history, about);
        allocation.resume(about);
        pool.listed.store(left, Relaxed);
        pool.note_peak();
        queue.remove(index).map(|block| block.memory)
    }
}

/// Puts the memory of a buffer that drops on its stream's list if it can go there, and otherwise just drops it.
fn put(mut memory: Memory) -> Option<()> {
    let is_allowed = process::check_usable().is_ok() && !process::is_capturing();
    let owned = Arc::get_mut(&mut memory).filter(|_| is_allowed)?;
    let Allocation { history, backing: Backing::Pooled(home, Some(list)), context, given_up, .. } =
        &mut **owned
    else {
        return None;
    };
    if *given_up.get_mut() {
        return None;
    }
    // A stream of ours frees in its own order, and so after work that was never counted too. A count that no event
    // covers yet stands for that.
    let count_of = |home: &Timeline| home.seen() + u64::from(home.queue.is_owned());
    let (count, keeps_history) = match history.sole_entry() {
        Some((user, _)) if ptr::eq(user, home.as_ptr()) => (count_of(user), true),
        _ => {
            let home =
                home.upgrade().filter(|home| history.dependencies(Some(home), Access::Write).is_empty())?;
            (count_of(&home), false)
        }
    };
    let about = history.about;
    let report_for_buffer = |error| report(&not_released(error, about, false));
    match context.identity().check_alive() {
        Err(error) if error.is_stale() => return None,
        alive => alive.unwrap_or_else(report_for_buffer),
    }
    // These may hold the last handle of a stream, so they drop after the lock, and before the context.
    let context = context.clone();
    let (_stream, _history);
    let (pool, bytes) = (Pool::existing(&context)?, about.bytes());
    let mut queue = blocks(&context);
    if list.is_closed.load(Relaxed) || queue.len() >= MOST_BLOCKS || pool.listed() + bytes > pool.keep() {
        return None;
    }
    if keeps_history {
        _stream = history.sole_entry().and_then(|(_, retained)| retained.and_then(Retained::pause));
    } else {
        _history = mem::replace(history, History::new(history.context, about));
    }
    let list = list.id();
    owned.reservation = None;
    owned.pause();
    pool.listed.store(pool.listed() + bytes, Relaxed);
    queue.push_back(Block { memory, bytes, list, count });
    drop(queue);
    pool.adjust().map_err(report_for_buffer).ok()
}

impl Attachment for FreeList {
    fn close(&self, context: &Context) -> Result<()> {
        self.is_closed.store(true, Relaxed);
        if let Some(pool) = Pool::existing(context) {
            free(context, pool, None, &|block, _| block.list == self.id());
        }
        Ok(())
    }
}

/// Before `stream` asks the driver for `bytes`, frees the oldest blocks that there is no room for.
pub(super) fn shrink(stream: &Stream, pool: &Pool, bytes: usize) {
    let room = pool.room_for_lists(bytes);
    let goes = |_: &Block, count| count >= MOST_BLOCKS || pool.listed() > room;
    free(stream.context(), pool, Some(&stream.timeline()), &goes);
}

/// Frees all blocks of `context`, which must be current. The pool can be trimmed of those whose work has finished.
pub(super) fn empty(context: &Context, pool: &Pool) -> Result<()> {
    free(context, pool, None, &|_, _| true);
    // The pool counts memory as free only once the host has waited for the free.
    beside_capture(|| idle_stream(context)?.finish())
}

/// Where blocks that no work uses are freed, unless a stream wants their memory.
fn idle_stream(context: &Context) -> Result<Stream> {
    Stream::service(context, Service::Setup, Resource::here(ResourceKind::Stream))
}

/// Does what their buffers' drops left undone for the blocks for which `goes` holds, oldest first. So it is put off
/// where those would be, and errors go to the cleanup handler. `goes` is told how many blocks are left.
fn free(context: &Context, pool: &Pool, heir: Option<&Arc<Timeline>>, goes: &dyn Fn(&Block, usize) -> bool) {
    let (mut queue, mut removed, mut index) = (blocks(context), Vec::new(), 0);
    while let Some(block) = queue.get(index) {
        if !goes(block, queue.len()) {
            index += 1;
        } else if let Some(Block { memory, bytes, count, .. }) = queue.remove(index) {
            pool.freed(bytes);
            pool.listed.store(pool.listed() - bytes, Relaxed);
            // Its timeline is alive while this is locked, because its list has not been closed.
            if let Backing::Pooled(home, _) = &memory.backing {
                removed.extend(home.upgrade().map(|home| (Dependency::new(&home, count), memory)));
            }
        }
    }
    drop(queue);
    for (work, memory) in removed {
        let (address, about) = (memory.address, memory.about());
        drop(Arc::into_inner(memory).map(Owned::into_inner));
        drop(context.own(Leaving { address, work, heir: heir.cloned(), context: context.clone() }, about));
    }
}

/// A block on its way to the driver.
struct Leaving {
    address: CUdeviceptr,
    work: Dependency,
    /// The stream that is about to allocate. A block that is freed on it can serve that allocation. A free that is
    /// put off does without it, as its owner may destroy it meanwhile.
    heir: Option<Arc<Timeline>>,
    context: Context,
}

impl Release for Leaving {
    fn release(&mut self) -> Result<()> {
        let Self { address, work, heir, context } = self;
        // On its own stream, the free of an unused block would wait for all that has been enqueued since.
        let elsewhere = match heir.take() {
            Some(heir) if work.has_finished() => Ok(Some(heir)),
            Some(heir) if heir.id == work.timeline.id => Ok(None),
            _ => context.identity().activate_for_release(|| {
                work.poll()?.then(|| Ok(idle_stream(context)?.timeline().into_owned())).transpose()
            }),
        };
        let home = elsewhere.clone().unwrap_or_default();
        let pending = if home.is_some() { &[] } else { std::slice::from_ref(&*work) };
        // SAFETY: the block has left its list, and its buffer's work has finished or is all behind its stream.
        first_error(unsafe { pooled::free(context, *address, pending, home) }, elsewhere.map(drop))
    }
}

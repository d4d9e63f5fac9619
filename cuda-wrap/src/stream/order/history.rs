//! What an allocation remembers: its last write, and each stream's last read since.
//!
//! The list is under a lock. A stream that repeats itself avoids the lock, because its entry is *open*:
//!
//! | Open entry | Shown by | Means | A further use |
//! |---|---|---|---|
//! | a read | the stream's bit in `open_reads` | It has waited for every write, and reads until further notice | writes nothing |
//! | a write | the stream's slot and counts in `sole_user` | No other stream has an entry | raises the count of its reads or of its writes |
//!
//! Taking the lock closes an open write. A writer closes the open reads: it clears the bit, and then takes all
//! that the stream has submitted as the read's count. A reader counts its work, and then looks at its bit. So
//! either the writer sees that work, or the reader finds its entry closed and takes the lock.
//!
//! Threads may use one allocation at the same time, such as its two halves. Those uses are not ordered against
//! each other, but all are kept: an entry goes only when it has finished, or a later entry has waited for it.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::slots::SlotSet;
use super::timeline::{Point, Timeline};
use crate::cleanup::{Resource, Retained};
use crate::context::Identity;
use crate::error::Result;
use crate::process::lock;
use crate::sync::{AtomicU8, AtomicU64, Mutex, MutexGuard};

/// So many uses of a kind record an early event after another stream had to wait for that kind.
const EARLY_EVENTS: u8 = u8::MAX;
/// Only a write replaces reads, so from this length on the list is searched for those of streams that have gone.
const CROWDED: usize = 16;
/// The low bits of `sole_user` hold the count, and the others the slot plus one.
const COUNT_BITS: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A stream's work up to `count`, which must finish before some other use.
#[derive(Clone)]
pub(crate) struct Dependency {
    /// An early event. It may be older than `count`, and then is of no use.
    pub(super) early: Option<Point>,
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) count: u64,
}

impl Dependency {
    /// The point to wait for, unless the work has finished.
    pub(crate) fn point(&self) -> Result<Option<Point>> {
        match &self.early {
            Some(early) if early.count >= self.count => Ok(Some(early.clone())),
            _ => self.timeline.point_after(self.count),
        }
    }

    /// Whether the work is over by the time that `user` reaches its count `at`.
    pub(crate) fn precedes(&self, user: &Timeline, at: u64) -> bool {
        let is_own = self.timeline.id == user.id;
        self.has_finished()
            || if is_own { self.count <= at } else { user.has_waited(at, &self.timeline, self.count) }
    }

    pub(crate) fn has_finished(&self) -> bool {
        self.timeline.finished() >= self.count
    }
}

struct Entry {
    work: Dependency,
    access: Access,
    is_open_read: bool,
    retained: Option<Retained>,
}

#[derive(Default)]
struct Entries {
    list: Vec<Entry>,
    len_after_search: usize,
}

pub(crate) struct History {
    pub(crate) context: Identity,
    pub(crate) about: Resource,
    open_reads: SlotSet,
    /// By access: the stream of the open write, and the count of its last such use since it was opened.
    sole_user: [AtomicU64; 2],
    /// By access: how many more uses record an early event.
    early_events: [AtomicU8; 2],
    entries: Mutex<Entries>,
}

/// The value of `sole_user` for this work, if it fits.
#[inline]
fn slot_and_count(timeline: &Timeline, count: u64) -> Option<u64> {
    let slot = u16::try_from(timeline.slot + 1).ok()?;
    (count >> COUNT_BITS == 0).then_some(u64::from(slot) << COUNT_BITS | count)
}

impl History {
    pub(crate) fn new(context: Identity, about: Resource) -> Self {
        let (open_reads, sole_user, early_events, entries) = Default::default();
        Self { context, about, open_reads, sole_user, early_events, entries }
    }

    /// The fast path before work: whether an open entry shows that `user` has nothing to wait for. Slots are
    /// numbered within a context, so here and in [`extend_open`](Self::extend_open) `user` must be of the memory's.
    #[inline]
    pub(crate) fn is_open_for(&self, user: &Timeline, access: Access) -> bool {
        access == Access::Read && self.open_reads.contains(user.slot)
            || self.sole_user[Access::Write as usize].load(Acquire) >> COUNT_BITS == user.slot as u64 + 1
    }

    /// The fast path after work: whether an open entry has taken in the use with this count.
    #[inline]
    pub(crate) fn extend_open(&self, user: &Timeline, access: Access, count: u64) -> bool {
        if access == Access::Read && self.open_reads.contains(user.slot) {
            return true;
        }
        let Some(new) = slot_and_count(user, count) else { return false };
        let raise = |old: u64| (old >> COUNT_BITS == new >> COUNT_BITS && old < new).then_some(new);
        let (Ok(old) | Err(old)) = self.sole_user[access as usize].fetch_update(AcqRel, Acquire, raise);
        old >> COUNT_BITS == new >> COUNT_BITS
    }

    /// If all that is remembered is one stream's open write, and its reads since: that stream, and what the entry
    /// keeps alive.
    #[inline]
    pub(crate) fn sole_entry(&mut self) -> Option<(&Timeline, Option<&mut Retained>)> {
        let is_open = self.sole_user.iter().all(|open| open.load(Relaxed) != 0);
        match &mut self.entries.get_mut().ok()?.list[..] {
            [entry] if is_open => Some((&entry.work.timeline, entry.retained.as_mut())),
            _ => None,
        }
    }

    /// The unfinished work that conflicts with `access` by `user`, or by the host. It leaves out what comes
    /// before that stream's earlier use.
    pub(crate) fn dependencies(&self, user: Option<&Timeline>, access: Access) -> Vec<Dependency> {
        let list = &mut self.lock().list;
        let is_own = |entry: &Entry| user.is_some_and(|user| user.id == entry.work.timeline.id);
        let last_use =
            list.iter().filter(|entry| is_own(entry)).map(|entry| entry.work.count).max().unwrap_or(0);
        let mut found = Vec::new();
        for entry in
            list.iter_mut().filter(|entry| !is_own(entry) && entry.access.max(access) == Access::Write)
        {
            self.close_read(entry);
            match user {
                Some(user) if entry.work.precedes(user, last_use) => continue,
                Some(_) => self.early_events[entry.access as usize].store(EARLY_EVENTS, Relaxed),
                None if entry.work.has_finished() => continue,
                None => {}
            }
            found.push(entry.work.clone());
        }
        found
    }

    /// Whether a use that has just been enqueued should record an early event.
    pub(crate) fn take_early_event(&self, access: Access) -> bool {
        self.early_events[access as usize].fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    /// Notes the use with this count. If the stream gets a new entry, `retain` says what that keeps alive.
    pub(crate) fn note(
        &self,
        user: &Arc<Timeline>,
        access: Access,
        count: u64,
        early: Option<Point>,
        retain: impl FnOnce() -> Option<Retained>,
    ) {
        // It may hold the last handle of a stream, so it is dropped after the lock.
        let _replaced: Vec<_>;
        let list = &mut self.lock().list;
        let is_this = |entry: &Entry| entry.work.timeline.id == user.id && entry.access == access;
        if access == Access::Write {
            list.iter_mut().for_each(|entry| self.close_read(entry));
            _replaced =
                list.extract_if(.., |entry| !is_this(entry) && entry.work.precedes(user, count)).collect();
        }
        let known = list.iter().position(is_this);
        let work = Dependency { early, timeline: user.clone(), count };
        match known {
            Some(index) if list[index].work.count <= count => list[index].work = work,
            // Another thread has noted later work on the stream.
            Some(_) => {}
            None => list.push(Entry { work, access, is_open_read: false, retained: retain() }),
        }
        // A first read keeps its exact count, which lets later uses skip the wait once that has finished.
        self.open(list, user, known.filter(|_| access == Access::Read));
    }

    /// Opens what can be opened for `user`: its write, and its read at this index.
    fn open(&self, list: &mut [Entry], user: &Timeline, read: Option<usize>) {
        if !user.queue.allows_late_events() || user.queue.context.identity.id != self.context.id {
            return;
        }
        let is_late = |access: Access| self.early_events[access as usize].load(Relaxed) == 0;
        let mut writes = list.iter().filter(|entry| entry.access == Access::Write).map(|entry| &entry.work);
        if is_late(Access::Write) && list.iter().all(|entry| entry.work.timeline.id == user.id) {
            let write = writes.clone().find_map(|write| slot_and_count(user, write.count));
            let no_read = write.filter(|_| is_late(Access::Read)).and(slot_and_count(user, 0));
            self.sole_user[Access::Read as usize].store(no_read.unwrap_or(0), Release);
            self.sole_user[Access::Write as usize].store(write.unwrap_or(0), Release);
        }
        if let Some(index) =
            read.filter(|_| is_late(Access::Read) && writes.all(|write| write.precedes(user, u64::MAX)))
        {
            list[index].is_open_read = true;
            self.open_reads.set(user.slot, true);
        }
    }

    /// Forgets the entries for which `is_over` holds. It must hold only for work that has finished.
    pub(crate) fn forget(&self, is_over: impl Fn(&Dependency) -> bool) {
        let _forgotten: Vec<_>;
        let mut entries = self.lock();
        let goes = |entry: &mut Entry| {
            if entry.is_open_read
                && is_over(&Dependency { count: entry.work.timeline.submitted(), ..entry.work.clone() })
            {
                self.close_read(entry);
            }
            !entry.is_open_read && is_over(&entry.work)
        };
        _forgotten = entries.list.extract_if(.., goes).collect();
        entries.len_after_search = entries.list.len();
    }

    /// The timelines in the list, if it has grown so long that it is time to look for those that have gone.
    pub(crate) fn crowd(&self) -> Option<Vec<Arc<Timeline>>> {
        let entries = lock(&self.entries);
        let is_crowded = entries.list.len() >= CROWDED.max(2 * entries.len_after_search);
        is_crowded.then(|| entries.list.iter().map(|entry| entry.work.timeline.clone()).collect())
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        let mut entries = lock(&self.entries);
        let [read, write] = self.sole_user.each_ref().map(|open| open.swap(0, AcqRel) % (1 << COUNT_BITS));
        let list = &mut entries.list;
        if let Some(entry) = list.iter_mut().find(|entry| write != 0 && entry.access == Access::Write) {
            entry.work.count = write;
            let work = Dependency { early: None, timeline: entry.work.timeline.clone(), count: read };
            match list.iter_mut().find(|entry| entry.access == Access::Read) {
                // The write stands for a read that came before it.
                _ if read <= write => {}
                Some(known) => known.work.count = known.work.count.max(read),
                None => list.push(Entry { work, access: Access::Read, is_open_read: false, retained: None }),
            }
        }
        entries
    }

    fn close_read(&self, entry: &mut Entry) {
        if std::mem::take(&mut entry.is_open_read) {
            self.open_reads.set(entry.work.timeline.slot, false);
            entry.work.count = entry.work.timeline.submitted();
        }
    }
}

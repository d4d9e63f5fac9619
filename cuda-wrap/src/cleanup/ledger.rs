//! The record of what is alive, who made it and what it holds on to.

use std::any::Any;
use std::fmt;
use std::panic::Location;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex};

use crate::error::Bytes;
use crate::process::{self, lock};

/// What a [`Resource`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// A [`Context`](crate::Context) and its clones.
    Context,
    /// A [`ContextGuard`](crate::ContextGuard), alive or forgotten.
    Push,
    /// A [`Stream`](crate::Stream) and its clones.
    Stream,
    /// An [`Event`](crate::Event).
    Event,
    /// A [`Graph`](crate::Graph).
    Graph,
    /// Memory that the device addresses: a [`Buffer`](crate::Buffer), or managed or pitched memory.
    Buffer,
    /// Another process's allocation, and every [`Mapping`](crate::ipc::Mapping) of it in one context.
    Mapping,
    /// [`Pinned`](crate::Pinned) host memory.
    Pinned,
    /// The pinned memory through which a context copies large slices, or uploads without waiting.
    Staging,
    /// A [`Transfer`](crate::Transfer) that has not been waited for, or a [`Download`](crate::Download).
    Transfer,
    /// A [`Module`](crate::Module) and its clones.
    Module,
    /// A [`Kernel`](crate::Kernel) and its clones.
    Kernel,
    /// A handle of a library such as cuBLAS, or any other [`Owner`](crate::extend::Owner).
    LibraryHandle,
    /// An [`Array`](crate::Array).
    Array,
    /// A [`Texture`](crate::Texture) and its clones.
    Texture,
    /// A [`Surface`](crate::Surface).
    Surface,
    /// A [`Finished`](crate::Finished).
    Future,
}

/// One line of the ledger; see [`live`](super::live).
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    kind: ResourceKind,
    bytes: usize,
    origin: &'static Location<'static>,
    /// Which library's handle it is.
    name: Option<&'static str>,
}

impl Resource {
    /// A resource that the caller's caller makes.
    #[track_caller]
    pub(crate) fn here(kind: ResourceKind) -> Self {
        Self { kind, bytes: 0, origin: Location::caller(), name: None }
    }

    pub(crate) fn with_bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    pub(crate) fn with_name(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// What it is.
    #[must_use]
    pub fn kind(&self) -> ResourceKind {
        self.kind
    }

    /// Its size, if it is memory; otherwise 0.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The line that made it.
    #[must_use]
    pub fn origin(&self) -> &'static Location<'static> {
        self.origin
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            ResourceKind::Context => "context",
            ResourceKind::Push => "context push",
            ResourceKind::Stream => "stream",
            ResourceKind::Event => "event",
            ResourceKind::Graph => "graph",
            ResourceKind::Buffer => "buffer",
            ResourceKind::Mapping => "IPC mapping",
            ResourceKind::Pinned => "pinned memory",
            ResourceKind::Staging => "staging memory",
            ResourceKind::Transfer => "transfer",
            ResourceKind::Module => "module",
            ResourceKind::Kernel => "kernel",
            ResourceKind::LibraryHandle => "library handle",
            ResourceKind::Array => "array",
            ResourceKind::Texture => "texture",
            ResourceKind::Surface => "surface",
            ResourceKind::Future => "future",
        })?;
        if self.bytes > 0 {
            write!(f, " of {}", Bytes(self.bytes))?;
        }
        write!(f, " made at {}", self.origin)?;
        self.name.map_or(Ok(()), |name| write!(f, " ({name})"))
    }
}

/// Names a shared resource, so that `close` can find those that hold it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(usize);

impl Key {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of<T: ?Sized>(shared: &Arc<T>) -> Self {
        Self(Arc::as_ptr(shared).addr())
    }
}

struct Record {
    resource: Resource,
    holds: Key,
    listed: bool,
}

/// Where a record's resource was made, or null while the record is paused. It changes without the shard's lock.
#[derive(Default)]
struct Origin(AtomicPtr<Location<'static>>);

impl Origin {
    #[inline]
    fn set(&self, origin: Option<&'static Location<'static>>) {
        self.0.store(origin.map_or(ptr::null(), ptr::from_ref).cast_mut(), Ordering::Release);
    }

    fn get(&self) -> Option<&'static Location<'static>> {
        // SAFETY: only `set` writes it.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }
}

/// Threads write to different shards, so that they seldom meet.
#[repr(align(128))]
struct Shard(Mutex<Slots>);

struct Slots {
    records: Vec<(Option<Record>, &'static Origin)>,
    vacant: Vec<usize>,
}

const SHARD_COUNT: usize = 32;
static SHARDS: [Shard; SHARD_COUNT] =
    [const { Shard(Mutex::new(Slots { records: Vec::new(), vacant: Vec::new() })) }; SHARD_COUNT];

/// A line of the ledger, which goes when this does.
pub(crate) struct Entry {
    shard: &'static Shard,
    slot: usize,
    origin: &'static Origin,
}

impl Entry {
    /// Lists `resource`, which keeps `holds` alive.
    pub(crate) fn new(resource: Resource, holds: Key) -> Self {
        Self::insert(Record { resource, holds, listed: true })
    }

    /// Notes that `resource`, which is listed by another entry, keeps `holds` alive too.
    pub(crate) fn unlisted(resource: Resource, holds: Key) -> Self {
        Self::insert(Record { resource, holds, listed: false })
    }

    /// Lists `resource`, which grows, in `entry`. It changes the line in place, so that other threads always find
    /// exactly one.
    pub(crate) fn set(entry: &mut Option<Self>, resource: Resource) {
        entry.get_or_insert_with(|| Self::new(resource, Key::NONE)).update(resource);
    }

    pub(super) fn update(&self, resource: Resource) {
        if !process::forked()
            && let Some(record) = &mut lock(&self.shard.0).records[self.slot].0
        {
            record.resource = resource;
            self.origin.set(Some(resource.origin));
        }
    }

    /// Takes the resource off the list. It still counts among those that keep another alive.
    pub(crate) fn unlist(&self) {
        if let Some(record) = &mut lock(&self.shard.0).records[self.slot].0 {
            record.listed = false;
        }
    }

    /// Hides the line until [`resume`](Self::resume), which is much cheaper than removing it and making another.
    #[inline]
    pub(super) fn pause(&self) {
        self.origin.set(None);
    }

    /// Shows the line again, for a resource that differs from the last one only in where it was made.
    #[inline]
    pub(super) fn resume(&self, resource: Resource) {
        self.origin.set(Some(resource.origin));
    }

    fn insert(record: Record) -> Self {
        let shard = &SHARDS[process::this_thread() as usize % SHARD_COUNT];
        if process::forked() {
            static UNUSED: Origin = Origin(AtomicPtr::new(ptr::null_mut()));
            return Self { shard, slot: 0, origin: &UNUSED };
        }
        let mut slots = lock(&shard.0);
        let slot = slots.vacant.pop().unwrap_or_else(|| {
            slots.records.push((None, Box::leak(Box::default())));
            slots.records.len() - 1
        });
        let (place, origin) = &mut slots.records[slot];
        origin.set(Some(place.insert(record).resource.origin));
        Self { shard, slot, origin }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if !process::forked() {
            let mut slots = lock(&self.shard.0);
            slots.records[self.slot].0 = None;
            slots.vacant.push(self.slot);
        }
    }
}

/// Keeps something alive, and tells the ledger who does so that `close` can name it.
pub(crate) struct Retained {
    entry: Entry,
    shared: Option<Arc<dyn Any + Send + Sync>>,
}

impl Retained {
    pub(crate) fn new(holder: Resource, shared: Arc<dyn Any + Send + Sync>) -> Self {
        Self { entry: Entry::unlisted(holder, Key::of(&shared)), shared: Some(shared) }
    }

    /// Lets go until [`resume`](Self::resume). The caller drops the result where it holds no lock.
    #[inline]
    pub(crate) fn pause(&mut self) -> Option<Arc<dyn Any + Send + Sync>> {
        self.entry.pause();
        self.shared.take()
    }

    /// Keeps the same thing alive again, for a holder like the last one.
    #[inline]
    pub(crate) fn resume(&mut self, holder: Resource, shared: Arc<dyn Any + Send + Sync>) {
        self.shared = Some(shared);
        self.entry.resume(holder);
    }
}

pub(crate) fn list() -> Vec<Resource> {
    select(|record| record.listed).0
}

/// The resources that hold `key`, and the number of paused ones that do.
pub(super) fn holders(key: Key) -> (Vec<Resource>, usize) {
    select(|record| record.holds == key)
}

/// The wanted resources, and the number of those that are paused. A paused `Retained` holds nothing, so it is neither.
fn select(wanted: impl Fn(&Record) -> bool) -> (Vec<Resource>, usize) {
    let (mut found, mut paused) = (Vec::new(), 0);
    for shard in SHARDS.iter().filter(|_| !process::forked()) {
        for (record, origin) in &lock(&shard.0).records {
            match (record.as_ref().filter(|record| wanted(record)), origin.get()) {
                (Some(record), Some(origin)) => found.push(Resource { origin, ..record.resource }),
                (Some(record), None) => paused += usize::from(record.listed),
                (None, _) => {}
            }
        }
    }
    found.sort_by_key(Resource::origin);
    (found, paused)
}

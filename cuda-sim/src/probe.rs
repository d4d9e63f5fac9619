//! Lets a test watch the calls of its own threads and make them fail.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use cuda_ptx::Finding;
use cuda_sys::driver::CUresult;

use crate::check::Moment;
use crate::process::{self, ThreadId, lock};
use crate::report::say;
use crate::{journal, symbols};

/// Watches the simulator's calls on some threads, and injects failures into them.
///
/// Tests that run beside each other each make their own. A probe ends when its last clone is dropped, and sees
/// nothing of a real driver.
///
/// ```
/// use cuda_sim::cuda_sys::driver::CUresult;
///
/// let probe = cuda_sim::Probe::new();
/// probe.fail("cuMemAlloc", 2, CUresult::CUDA_ERROR_OUT_OF_MEMORY);
/// // Run the code under test, then:
/// assert_eq!(probe.live(), []);
/// assert_eq!(probe.misuses(), []);
/// ```
#[derive(Clone, Debug)]
pub struct Probe(Arc<ProbeGuard>);

/// A call that has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The exact symbol, such as `cuMemFree_v2`.
    pub name: &'static str,
    /// What it returned. For the runtime or another library, this holds the number of that library's status.
    pub status: CUresult,
}

/// An undefined use that the real driver happens to survive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misuse {
    /// What happened. The wording may change.
    pub message: String,
}

/// Something that was created and not yet released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// What it is.
    pub kind: ResourceKind,
    /// The size of memory, and 0 for anything else.
    pub bytes: usize,
    /// The ordinal of its device. A library has none.
    pub device: Option<usize>,
}

/// The kinds of [`Resource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// From `cuCtxCreate`.
    Context,
    /// One `cuDevicePrimaryCtxRetain`. Retains are alike, so a release ends one that was made under the same
    /// probes if there is one.
    PrimaryRetain,
    /// From `cuMemAlloc` or `cuMemAllocPitch`.
    DeviceMemory,
    /// From `cuMemAllocAsync` or `cuMemAllocFromPoolAsync`.
    PooledMemory,
    /// From `cuMemAllocManaged`.
    ManagedMemory,
    /// From `cuMemAllocHost` or `cuMemHostAlloc`.
    PinnedMemory,
    /// From `cuMemHostRegister`.
    Registration,
    /// From `cuIpcOpenMemHandle`.
    IpcMapping,
    /// A stream.
    Stream,
    /// An event.
    Event,
    /// A module.
    Module,
    /// A library.
    Library,
    /// From `cuMemPoolCreate`.
    Pool,
    /// A graph.
    Graph,
    /// An instantiated graph.
    GraphExec,
    /// A handle, plan or descriptor of a library that the simulator stands in for, such as cuBLAS.
    LibraryHandle,
    /// From `cuArrayCreate` or `cuArray3DCreate`.
    Array,
    /// From `cuTexObjectCreate`.
    Texture,
    /// From `cuSurfObjectCreate`.
    Surface,
    /// From `cuMemAddressReserve`.
    AddressRange,
    /// From `cuMemCreate`, until it is both released and unmapped.
    PhysicalMemory,
}

impl Probe {
    /// Watches the calling thread, and the host functions that it launches.
    #[must_use]
    #[expect(clippy::new_without_default, reason = "making a probe starts it")]
    pub fn new() -> Self {
        Self(Arc::new(ProbeGuard::new(Some(process::thread()), Arc::default())))
    }

    /// Watches every thread, for a test that has the process to itself.
    #[must_use]
    pub fn process_wide() -> Self {
        Self(Arc::new(ProbeGuard::new(None, Arc::default())))
    }

    /// Watches the calling thread too, until the guard is dropped.
    pub fn attach(&self) -> ProbeGuard {
        ProbeGuard::new(Some(process::thread()), self.0.log.clone())
    }

    /// Makes the `nth` call of `function` from now, counted from 1, return `code` and do nothing else.
    ///
    /// `function` is an exact symbol (`cuMemFree_v2`), or a bare name (`cuMemFree`) for all its versions. A function
    /// of the runtime or of another library returns the number in `code` as its own status.
    ///
    /// Queued work still runs, even if `code` is a fault. A caller may take back its pinned memory after a sticky
    /// fault, a dead context or any failure of `cuCtxSynchronize`, so such a call first waits for every copy of
    /// pinned memory that the process has queued.
    ///
    /// # Panics
    /// If there is no such function, `nth` is 0, or `code` is success.
    #[track_caller]
    pub fn fail(&self, function: &str, nth: usize, code: CUresult) {
        self.inject(Some(function), nth, code);
    }

    /// Makes the `nth` call of any function from now, counted from 1, return `code` and do nothing else.
    ///
    /// # Panics
    /// If `nth` is 0 or `code` is success.
    #[track_caller]
    pub fn fail_any(&self, nth: usize, code: CUresult) {
        self.inject(None, nth, code);
    }

    /// Withdraws the failures that have not happened yet.
    pub fn clear_failures(&self) {
        self.log().injections.clear();
    }

    /// The calls so far, in the order in which they returned.
    #[must_use]
    pub fn calls(&self) -> Vec<Call> {
        self.log().calls.clone()
    }

    /// Forgets the calls so far.
    pub fn clear_calls(&self) {
        self.log().calls.clear();
    }

    /// What the watched calls created and no thread has released, oldest first.
    #[must_use]
    pub fn live(&self) -> Vec<Resource> {
        self.log().live.values().copied().collect()
    }

    /// The undefined uses that the real driver happens to survive, such as destroying a context twice. With
    /// `CUDA_SIM_CHECK=1` they include races, reads of unwritten memory and divergent barriers in the watched work.
    #[must_use]
    pub fn misuses(&self) -> Vec<Misuse> {
        self.log().misuses.clone()
    }

    #[track_caller]
    fn inject(&self, function: Option<&str>, nth: usize, code: CUresult) {
        match Injection::new(function, nth, code) {
            Ok(injection) => self.log().injections.push(injection),
            Err(reason) => panic!("cannot inject a failure into {}: {reason}", function.unwrap_or("a call")),
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.0.log)
    }
}

/// Keeps a thread under a [`Probe`].
#[derive(Debug)]
#[must_use = "the thread is watched only while the guard lives"]
pub struct ProbeGuard {
    id: u64,
    log: Arc<Mutex<Log>>,
}

/// The thread and the log of each probe or guard, by its id. A thread of `None` means every thread.
type Watches = BTreeMap<u64, (Option<ThreadId>, Arc<Mutex<Log>>)>;

static WATCHES: Mutex<Watches> = Mutex::new(BTreeMap::new());
static ANY_WATCH: AtomicBool = AtomicBool::new(false);

/// The watches. A thread that did not survive a `fork` may hold their lock for ever.
fn watches() -> Option<MutexGuard<'static, Watches>> {
    if process::forked() { WATCHES.try_lock().ok() } else { Some(lock(&WATCHES)) }
}

fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl ProbeGuard {
    fn new(thread: Option<ThreadId>, log: Arc<Mutex<Log>>) -> Self {
        let id = unique_id();
        if let Some(mut watches) = watches() {
            watches.insert(id, (thread, log.clone()));
            ANY_WATCH.store(true, Ordering::Release);
        }
        Self { id, log }
    }
}

impl Drop for ProbeGuard {
    fn drop(&mut self) {
        if let Some(mut watches) = watches() {
            watches.remove(&self.id);
            ANY_WATCH.store(!watches.is_empty(), Ordering::Release);
        }
    }
}

#[derive(Debug, Default)]
struct Log {
    injections: Vec<Injection>,
    calls: Vec<Call>,
    live: BTreeMap<u64, Resource>,
    misuses: Vec<Misuse>,
    /// The identities of the findings among the misuses.
    found: BTreeSet<String>,
}

/// A failure that waits for its call.
#[derive(Debug)]
pub(crate) struct Injection {
    function: Option<String>,
    nth: u64,
    seen: AtomicU64,
    code: CUresult,
}

impl Injection {
    pub fn new(function: Option<&str>, nth: usize, code: CUresult) -> Result<Self, &'static str> {
        if function.is_some_and(|name| !symbols::exists(name)) {
            return Err("there is no such function");
        }
        if nth == 0 {
            return Err("calls are counted from 1");
        }
        if code == CUresult::CUDA_SUCCESS {
            return Err("the code is success");
        }
        Ok(Self { function: function.map(str::to_owned), nth: nth as u64, seen: AtomicU64::new(0), code })
    }

    /// Counts a call against each of `injections`, and returns the code of the first whose turn it is.
    pub fn due(injections: &[Self], function: &symbols::Function) -> Option<CUresult> {
        let mut due = None;
        for injection in injections {
            if injection.function.as_ref().is_none_or(|name| function.is_called(name))
                && injection.seen.fetch_add(1, Ordering::Relaxed) + 1 == injection.nth
            {
                due = due.or(Some(injection.code));
            }
        }
        due
    }
}

/// The probes that watch one call, and whatever that call creates or leaves to be done later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observers {
    logs: Vec<Arc<Mutex<Log>>>,
    /// Whether the program made the call, so that what it creates counts in the report of the `cuda-sim` command.
    journaled: bool,
    /// With `CUDA_SIM_CHECK`, the place of queued work in the order of all work.
    pub moment: Option<Arc<Moment>>,
}

impl Observers {
    pub fn of(thread: ThreadId) -> Self {
        let mut logs: Vec<Arc<Mutex<Log>>> = Vec::new();
        if let Some(watches) = ANY_WATCH.load(Ordering::Acquire).then(watches).flatten() {
            for (watched, log) in watches.values() {
                if watched.is_none_or(|id| id == thread) && !logs.iter().any(|seen| Arc::ptr_eq(seen, log)) {
                    logs.push(log.clone());
                }
            }
        }
        Self { logs, journaled: true, moment: None }
    }

    /// The same probes, for work that is queued at `moment`.
    pub fn at(&self, moment: Option<Arc<Moment>>) -> Self {
        Self { moment, ..self.clone() }
    }

    /// Extends the probes to the calling thread.
    pub fn attach(&self) -> Vec<ProbeGuard> {
        self.logs.iter().map(|log| ProbeGuard::new(Some(process::thread()), log.clone())).collect()
    }

    pub fn injected(&self, function: &symbols::Function) -> Option<CUresult> {
        self.logs.iter().fold(None, |due, log| due.or(Injection::due(&lock(log).injections, function)))
    }

    pub fn record(&self, name: &'static str, status: CUresult) {
        for log in &self.logs {
            lock(log).calls.push(Call { name, status });
        }
    }

    /// Records a misuse, or prints it if nobody watches.
    pub fn misuse(&self, message: String) {
        if self.logs.is_empty() {
            say(format_args!("misuse: {message}"));
        }
        for log in &self.logs {
            lock(log).misuses.push(Misuse { message: message.clone() });
        }
    }

    /// Records a misuse that also makes `cuda-sim --check` fail, such as a race. Each probe gets it once, and so does
    /// stderr if nobody watches.
    pub fn finding(&self, Finding { identity, message }: Finding) {
        static UNWATCHED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        let logs = self.logs.iter().filter(|log| lock(log).found.insert(identity.clone())).cloned();
        let unaware = Self { logs: logs.collect(), ..Self::default() };
        if !unaware.logs.is_empty() || (self.logs.is_empty() && lock(&UNWATCHED).insert(identity)) {
            journal::note_finding(&message);
            unaware.misuse(message);
        }
    }

    pub fn track(&self, kind: ResourceKind, bytes: usize, device: Option<usize>) -> Tracked {
        let id = unique_id();
        for log in &self.logs {
            lock(log).live.insert(id, Resource { kind, bytes, device });
        }
        let tracked = Tracked { id, kind, bytes, observers: self.clone() };
        tracked.count(1);
        tracked
    }
}

/// Keeps a resource among the [`Probe::live`] ones until it is dropped.
#[derive(Debug)]
pub(crate) struct Tracked {
    id: u64,
    kind: ResourceKind,
    bytes: usize,
    observers: Observers,
}

impl Tracked {
    fn count(&self, change: isize) {
        if self.observers.journaled {
            journal::count(self.kind as usize, &self.kind, self.bytes, change);
        }
    }

    pub fn made_under(&self, observers: &Observers) -> bool {
        self.observers.logs.iter().map(Arc::as_ptr).eq(observers.logs.iter().map(Arc::as_ptr))
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        self.count(-1);
        for log in &self.observers.logs {
            lock(log).live.remove(&self.id);
        }
    }
}

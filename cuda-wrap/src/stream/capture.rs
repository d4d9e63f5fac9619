//! The capture that a thread has under way: its streams, and what their work uses.

use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;
use std::ptr;
use std::sync::Arc;

use cuda_sys::driver::{CUgraph, CUstreamCaptureMode};

use super::fence::Fence;
use super::member::Member;
use super::order::{Access, Tracked};
use super::{Service, Stream, Work};
use crate::checked;
use crate::cleanup::{Hold, Key, Resource, ResourceKind, first_error, report};
use crate::context::{Context, beside_capture};
use crate::error::{Error, ErrorKind, Result};
use crate::gate::Gate;
use crate::process::{self, Mode};

/// What captured work refers to, in the order of its addresses.
#[derive(Default)]
pub(super) struct Captured {
    pub(super) memory: Vec<Use>,
    others: Vec<Arc<dyn Any + Send + Sync>>,
    /// Whether a launch has a priority of its own.
    pub(super) has_priorities: bool,
}

impl Captured {
    /// Where `memory` is in the list, or belongs.
    fn find(&self, memory: Key) -> Result<usize, usize> {
        self.memory.binary_search_by_key(&memory, |known| Key::of(&known.memory))
    }
}

pub(super) struct Use {
    pub(super) memory: Arc<dyn Tracked>,
    /// The strongest access in the graph.
    pub(super) access: Access,
    /// The last writer and the readers since, as places in `Capture::streams`.
    writer: Option<usize>,
    readers: Vec<usize>,
    /// Whether the memory was allocated in this capture.
    is_block: bool,
}

struct Capture {
    /// The first is where the capture began.
    streams: Vec<Member>,
    /// The closed gates of the user's events that it has recorded.
    events: Vec<Arc<Gate>>,
    /// Where other streams branch off.
    start: Option<Fence>,
    /// The event by which one of its streams waits for another. Like `start`, it stays here until the
    /// capture has ended, because the driver crashes if another thread records it before.
    edge: Option<Fence>,
    captured: Captured,
}

thread_local! {
    // It has no destructor: `Running` always empties it.
    static CAPTURE: RefCell<Option<ManuallyDrop<Capture>>> = const { RefCell::new(None) };
}

fn with_capture<T>(work: impl FnOnce(&mut Capture) -> T) -> T {
    CAPTURE.with_borrow_mut(|capture| work(capture.as_mut().expect("the thread is in capture mode")))
}

/// Captures what `record` enqueues. `instantiate` gets the graph with the context current. What it leaves in the
/// graph's place is destroyed after it, unless that is null.
pub(super) fn run<T>(
    stream: &Stream,
    record: impl FnOnce() -> Result<()>,
    instantiate: impl FnOnce(&mut CUgraph, Captured) -> Result<T>,
) -> Result<T> {
    /// Ends the capture if `record` panics.
    struct Running;
    impl Drop for Running {
        fn drop(&mut self) {
            if let Err(error) = end(|_, _| Ok(())) {
                report(&error);
            }
        }
    }
    if Hold::is_active() && process::mode() == Mode::Normal {
        // The capture would wait for the call that it is inside of.
        return Err(Error::new(
            ErrorKind::Capture,
            "cannot begin a capture while this thread is submitting work",
        ));
    }
    let mut running = None;
    let recorded = stream.context().call_outside_capture("begin a capture", || {
        begin(stream)?;
        running = Some(Running);
        with_capture(|capture| stream.fence().map(|start| capture.start = Some(start)))
    });
    let recorded = recorded.and_then(|()| process::in_mode(Mode::Capture, record));
    match (recorded, running.map(ManuallyDrop::new)) {
        (Ok(()), _) => end(instantiate),
        (Err(error), None) => Err(error),
        // A failed call often invalidates the capture, which is no news.
        (Err(error), Some(_)) => match end(|_, _| Ok(())) {
            Err(ended) if ended.kind() != ErrorKind::Capture => first_error(Err(error), Err(ended)),
            _ => Err(error),
        },
    }
}

fn begin(stream: &Stream) -> Result<()> {
    let first = Member::new(stream, || {
        // SAFETY: the stream is alive.
        unsafe {
            checked::cuStreamBeginCapture_v2(
                stream.as_raw(),
                CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
            )
        }
    })?;
    let capture = Capture {
        streams: vec![first],
        events: Vec::new(),
        start: None,
        edge: None,
        captured: Captured::default(),
    };
    CAPTURE.set(Some(ManuallyDrop::new(capture)));
    Ok(())
}

fn end<T>(instantiate: impl FnOnce(&mut CUgraph, Captured) -> Result<T>) -> Result<T> {
    let capture = CAPTURE.take().expect("the capture has begun");
    process::check_usable()?;
    let Capture { streams, events, start, mut edge, captured } = ManuallyDrop::into_inner(capture);
    let (first, branches) = (&streams[0].stream, &streams[1..]);
    let context = first.context().identity();
    let mut outcome = context.activate(|| {
        let joined = branches.iter().try_for_each(|branch| depend(&mut edge, first, &branch.stream));
        let mut graph = ptr::null_mut();
        // SAFETY: the stream is alive and the out-pointer valid.
        let ended = unsafe { checked::cuStreamEndCapture(first.as_raw(), &raw mut graph) };
        let made = joined.and(ended).and_then(|()| instantiate(&mut graph, captured));
        // SAFETY: the graph is ours, and no instance needs it.
        first_error(made, if graph.is_null() { Ok(()) } else { unsafe { checked::cuGraphDestroy(graph) } })
    });
    if outcome.as_ref().is_err_and(|error| !error.is_stale()) {
        outcome = first_error(outcome, context.activate(|| abandon(first)));
    }
    drop((start, edge, streams));
    events.iter().for_each(|gate| gate.open());
    outcome
}

/// Ends a capture that a failure has left running, in which nothing of its streams could ever be released.
fn abandon(first: &Stream) -> Result<()> {
    if !first.queue().is_capturing()? {
        return Ok(());
    }
    let mut graph = ptr::null_mut();
    // SAFETY: the stream is alive, the out-pointer valid, and the graph ours.
    unsafe {
        match checked::cuStreamEndCapture(first.as_raw(), &raw mut graph) {
            // Its branches may not have joined, which is no news.
            Err(error) if error.kind() == ErrorKind::Capture => Ok(()),
            ended => ended.and_then(|()| checked::cuGraphDestroy(graph)),
        }
    }
}

/// Makes `stream` wait for the present end of `other`.
fn depend(edge: &mut Option<Fence>, stream: &Stream, other: &Stream) -> Result<()> {
    // SAFETY: both streams and the fence are of the live, current context.
    unsafe {
        let edge = match edge {
            Some(edge) => edge.move_to(other.as_raw()).map(|()| edge)?,
            None => edge.insert(other.fence()?),
        };
        edge.hold_back(stream.as_raw())
    }
}

impl Capture {
    fn place(&self, stream: &Stream) -> Option<usize> {
        self.streams.iter().position(|known| known.stream.as_raw() == stream.as_raw())
    }
}

/// Makes `stream`, whose context is current, a branch of this thread's capture if it is not one yet.
pub(super) fn join(stream: &Stream) -> Result<()> {
    with_capture(|capture| {
        let context = capture.streams[0].stream.context();
        context.check_owns("capture", stream.0.about(), stream.context().identity())?;
        if let (None, Some(start)) = (capture.place(stream), &capture.start) {
            // SAFETY: the stream and the fence are of the live context.
            capture.streams.push(Member::new(stream, || unsafe { start.hold_back(stream.as_raw()) })?);
        }
        Ok(())
    })
}

/// Whether this thread captures in `context`.
pub(super) fn is_in(context: &Context) -> bool {
    process::is_capturing() && with_capture(|capture| capture.streams[0].stream.context() == context)
}

/// Whether this thread captures, and has recorded the event with this gate.
pub(super) fn has_event(gate: &Arc<Gate>) -> bool {
    process::is_capturing()
        && with_capture(|capture| capture.events.iter().any(|known| Arc::ptr_eq(known, gate)))
}

/// Keeps other threads from the event with this gate until this thread's capture ends. It tells whether it
/// could: another capture may have the event.
pub(super) fn claim_event(gate: &Arc<Gate>) -> bool {
    if has_event(gate) {
        return true;
    }
    let claimed = gate.close_if_open();
    if claimed {
        with_capture(|capture| capture.events.push(gate.clone()));
    }
    claimed
}

/// Notes a use by a stream that has joined, and adds the edges that order it inside the graph.
pub(super) fn uses(stream: &Stream, memory: Arc<dyn Tracked>, access: Access) -> Result<()> {
    with_capture(|capture| {
        let place = capture.place(stream).expect("the stream has joined");
        let index = capture.captured.find(Key::of(&memory)).unwrap_or_else(|index| {
            let new = Use { memory, access, writer: None, readers: Vec::new(), is_block: false };
            capture.captured.memory.insert(index, new);
            index
        });
        let known = &mut capture.captured.memory[index];
        known.access = known.access.max(access);
        let earlier: Vec<_> = match access {
            Access::Read if known.readers.contains(&place) => return Ok(()),
            Access::Read => {
                known.readers.push(place);
                known.writer.into_iter().collect()
            }
            Access::Write => known.readers.drain(..).chain(known.writer.replace(place)).collect(),
        };
        earlier
            .into_iter()
            .filter(|&other| other != place)
            .try_for_each(|other| depend(&mut capture.edge, stream, &capture.streams[other].stream))
    })
}

pub(super) fn keep(resource: Arc<dyn Any + Send + Sync>) {
    with_capture(|Capture { captured: Captured { others, .. }, .. }| {
        if let Err(index) = others.binary_search_by_key(&Key::of(&resource), Key::of) {
            others.insert(index, resource);
        }
    });
}

/// Has the graph of this thread's capture run each kernel at its own priority, and not at that of the replay's stream.
pub(crate) fn keep_priorities_in_graph() {
    with_capture(|capture| capture.captured.has_priorities = true);
}

/// Whether `block` was allocated in this thread's capture, which is the only one to hold it beside the caller.
pub(crate) fn is_only_in_capture(block: &Arc<impl Tracked>) -> bool {
    let is_block = |captured: &Captured| {
        captured.find(Key::of(block)).is_ok_and(|index| captured.memory[index].is_block)
    };
    process::is_capturing()
        && Arc::strong_count(block) == 2
        && with_capture(|capture| is_block(&capture.captured))
}

/// What allocating needs of this thread's capture.
impl Stream {
    /// Runs `work` as another thread would, with a private stream whose work is not captured.
    pub(crate) fn outside_capture<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let about = Resource::here(ResourceKind::Stream);
        let run = || work(&Self::service(self.context(), Service::BesideCapture, about)?);
        self.context()
            .call(|| join(self).and_then(|()| beside_capture(|| process::in_mode(Mode::OutsideCapture, run))))
    }

    /// Has the graph keep memory that was allocated in it, and write it from here on.
    pub(crate) fn add_block(&self, block: &Arc<impl Tracked>) -> Result<()> {
        self.submit(Work::Capturable, |uses| uses.add(block, Access::Write), || Ok(()))?;
        with_capture(|Capture { captured, .. }| {
            _ = captured.find(Key::of(block)).map(|index| captured.memory[index].is_block = true)
        });
        Ok(())
    }

    /// The smallest usable block of such a size that only the capture still holds.
    pub(crate) fn reuse_block(
        &self,
        bytes: RangeInclusive<usize>,
        is_usable: impl Fn(&dyn Tracked) -> bool,
    ) -> Option<Arc<dyn Tracked>> {
        with_capture(|capture| {
            let size = |block: &&Arc<dyn Tracked>| block.history().about.bytes();
            let blocks = capture.captured.memory.iter().filter(|used| used.is_block).map(|used| &used.memory);
            let free = blocks.filter(|block| Arc::strong_count(block) == 1 && is_usable(&***block));
            free.filter(|block| bytes.contains(&size(block))).min_by_key(size).cloned()
        })
    }
}

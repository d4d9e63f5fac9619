//! Graphs: work that is captured once and replayed cheaply.

use std::ffi::CString;
use std::path::Path;
use std::{fmt, mem};

use cuda_sys::driver::{
    CUgraph, CUgraph_st, CUgraphExec, CUgraphExec_st, CUgraphInstantiate_flags, CUresult,
};

use super::capture::{self, Captured};
use super::fixed_options::FixedOptions;
use super::{Stream, Uses, Work};
use crate::cleanup::{
    self, Entry, Key, Owned, Place, Release, Resource, ResourceKind, Site, Which, first_error,
};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{Raw, fetch};
use crate::{checked, process};

/// Captured work, ready to replay. It keeps the buffers and kernels that it uses alive.
///
/// ```
/// # cuda_sim::select_driver()?;
/// let stream = cuda_wrap::Device::get(0)?.primary_context()?.stream()?;
/// let mut buffer = stream.zeros::<u32>(2)?;
///
/// let mut graph = stream.capture(|| stream.fill(&mut buffer, 7))?;
/// assert_eq!(stream.download(&buffer)?, [0, 0]);
/// // SAFETY: the graph holds only a fill of a buffer.
/// unsafe { graph.launch(&stream)? };
/// assert_eq!(stream.download(&buffer)?, [7, 7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUgraphExec")]
pub struct Graph(Owned<Instance>);

struct Instance {
    raw: Raw<CUgraphExec_st>,
    /// What it was made or last updated from.
    template: Raw<CUgraph_st>,
    options: FixedOptions,
    kept: Kept,
    context: Context,
}

struct Kept {
    /// They tell the ledger that the graph holds these things.
    _entries: Vec<Entry>,
    captured: Captured,
}

impl Kept {
    fn new(graph: Resource, captured: Captured) -> Self {
        Self {
            _entries: captured
                .memory
                .iter()
                .map(|used| Entry::unlisted(graph, Key::of(&used.memory)))
                .collect(),
            captured,
        }
    }
}

/// # Safety
///
/// `graph` is alive, and its context current.
unsafe fn instantiate(graph: CUgraph, captured: &Captured) -> Result<Raw<CUgraphExec_st>> {
    let by_node = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
    let flags = if captured.has_priorities { by_node.0.into() } else { 0 };
    // SAFETY: the caller's promise, and the out-pointer is valid.
    fetch(|raw| unsafe { checked::cuGraphInstantiateWithFlags(raw, graph, flags) }).map(Raw)
}

impl Stream {
    /// Captures the work that `record` enqueues, without running it.
    ///
    /// Kernel launches, fills, event edges, copies between buffers or pinned memory of the context, and
    /// [`enqueue_upload`](Self::enqueue_upload) are captured, on this stream and on any other of its context that
    /// `record` uses. A stream's allocations get memory that the graph keeps; see
    /// [`capture_with`](Self::capture_with). Other allocations, other copies and waits fail with
    /// [`ErrorKind::Capture`] and leave the capture intact. Handles that drop in `record` are released before this
    /// returns. If `record` fails, perhaps with an [`Error::custom`], the capture is abandoned.
    ///
    /// Calls on other threads that would break the capture fail with the same kind of error: any use of the
    /// captured streams and events, [`Context::synchronize`], and any use of the legacy stream if it waits
    /// for a captured one. The capture first waits for such calls that are under way.
    #[doc(alias = "cuStreamBeginCapture", alias = "cuStreamEndCapture", alias = "cuGraphInstantiate")]
    #[track_caller]
    pub fn capture(&self, record: impl FnOnce() -> Result<()>) -> Result<Graph> {
        self.capture_with(record).map(|(graph, ())| graph)
    }

    /// Like [`capture`](Self::capture), for a closure that returns a value or has an error type of its own.
    ///
    /// A buffer that `record` allocates from a stream has a fixed address, and once dropped it serves later
    /// allocations in the same capture. One that leaves the closure is an ordinary buffer. It holds its zeros or its
    /// upload at once, each replay writes it anew, and it stays valid after the graph has gone.
    ///
    /// ```
    /// # cuda_sim::select_driver()?;
    /// let stream = cuda_wrap::Device::get(0)?.primary_context()?.stream()?;
    /// let input = stream.upload(&[1, 2])?;
    ///
    /// let (mut graph, output) = stream.capture_with(|| stream.duplicate(&stream.duplicate(&input)?))?;
    /// // SAFETY: the graph holds only copies of buffers.
    /// unsafe { graph.launch(&stream)? };
    /// assert_eq!(stream.download(&output)?, [1, 2]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn capture_with<T, E: From<Error>>(
        &self,
        record: impl FnOnce() -> Result<T, E>,
    ) -> Result<(Graph, T), E> {
        let (about, context) = (Resource::here(ResourceKind::Graph), self.context());
        self.capture_into(record, |graph, captured| {
            // SAFETY: the graph is alive, and its context current.
            let (options, raw) =
                unsafe { (FixedOptions::of(*graph, context.device())?, instantiate(*graph, &captured)?) };
            let (template, kept) = (Raw(mem::take(graph)), Kept::new(about, captured));
            Ok(Graph(context.own(Instance { raw, template, options, kept, context: context.clone() }, about)))
        })
    }

    /// Captures `record`, and gives the graph to `keep`, as [`capture::run`] does.
    fn capture_into<K, T, E: From<Error>>(
        &self,
        record: impl FnOnce() -> Result<T, E>,
        keep: impl FnOnce(&mut CUgraph, Captured) -> Result<K>,
    ) -> Result<(K, T), E> {
        /// Releases what the closure has dropped, also if it panics.
        struct CatchUp<'a>(&'a Context, Site);
        impl Drop for CatchUp<'_> {
            fn drop(&mut self) {
                cleanup::release_all(Which::From(self.1));
                self.0.release_quick();
            }
        }
        let site = self.context().site(Place::Capture(process::this_thread()));
        let (_catch_up, mut recorded) = (CatchUp(self.context(), site), None);
        let record = || match recorded.insert(record()) {
            Ok(_) => Ok(()),
            // Its place is taken by the closure's own error.
            Err(_) => Err(Error::new(ErrorKind::Custom, "the capture was abandoned")),
        };
        match (cleanup::without_waiting(site, || capture::run(self, record, keep)), recorded) {
            (Ok(kept), Some(Ok(value))) => Ok((kept, value)),
            (_, Some(Err(error))) => Err(error),
            (Err(error), _) => Err(error.into()),
            (Ok(_), None) => unreachable!("a capture succeeds only after its closure"),
        }
    }
}

impl Graph {
    /// Replays the work on `stream`, ordered against other uses of its buffers.
    ///
    /// # Safety
    ///
    /// What made each captured launch sound still holds. In particular, memory that the work reaches
    /// through a [`DevicePtr`](crate::DevicePtr), or that C code captured, is still there. If the graph copies
    /// [`Pinned`](crate::Pinned) memory, nothing but other graphs writes that memory until the replay has finished,
    /// nor reads it if this graph writes it.
    #[doc(alias = "cuGraphLaunch")]
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<()> {
        stream.context().check_owns("stream", self.0.about(), self.context().identity())?;
        let declare = |uses: &mut Uses<'_, '_>| {
            self.0.kept.captured.memory.iter().for_each(|used| uses.add_replayed(&used.memory, used.access))
        };
        // SAFETY: the graph and the stream are of the live context; the rest is the caller's promise.
        let launch = || unsafe { checked::cuGraphLaunch(self.as_raw(), stream.as_raw()) };
        stream.submit(Work::NotCapturable("launch a graph"), declare, || stream.in_turn(launch))
    }

    /// Captures `record` as [`Stream::capture_with`] does, and makes that the graph's work from now on. Replays
    /// that are under way stay as they are, and after an error so does the graph.
    ///
    /// If only arguments, sizes and addresses have changed, the driver updates the graph in place, which is
    /// quicker than making a new one. Otherwise this makes a new one, and [`as_raw`](Self::as_raw) changes.
    #[doc(alias = "cuGraphExecUpdate")]
    pub fn update<T, E: From<Error>>(
        &mut self,
        stream: &Stream,
        record: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let (about, instance) = (self.0.about(), &mut *self.0);
        stream.context().check_owns("stream", about, instance.context.identity())?;
        let (_replaced, value) = stream.capture_into(record, |graph, captured| {
            // SAFETY: both graphs are of the live, current context. An instance may be destroyed during a replay.
            unsafe {
                let options = FixedOptions::of(*graph, instance.context.device())?;
                // The driver could accept these changes, and not make them.
                let is_updated = instance.options == options
                    && instance.kept.captured.has_priorities == captured.has_priorities
                    && match fetch(|result| checked::cuGraphExecUpdate_v2(instance.raw.0, *graph, result)) {
                        Err(error) if error.is(CUresult::CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) => false,
                        updated => updated.map(|_| true)?,
                    };
                if !is_updated {
                    let old = mem::replace(&mut instance.raw, instantiate(*graph, &captured)?);
                    _ = checked::cuGraphExecDestroy(old.0).inspect_err(cleanup::report);
                }
                instance.options = options;
            }
            // The graph has changed, so this update can no longer fail.
            let old = mem::replace(&mut instance.template, Raw(mem::take(graph)));
            // SAFETY: it is ours, and no instance needs it.
            _ = unsafe { checked::cuGraphDestroy(old.0) }.inspect_err(cleanup::report);
            Ok(mem::replace(&mut instance.kept, Kept::new(about, captured)))
        })?;
        Ok(value)
    }

    /// Writes the graph's nodes and edges to a file in Graphviz's DOT language, replacing any file at `path`.
    #[doc(alias = "cuGraphDebugDotPrint")]
    pub fn write_dot(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let invalid = |_| Error::new(ErrorKind::InvalidInput, format!("the path {path:?} has a NUL"));
        let name = CString::new(path.as_os_str().as_encoded_bytes()).map_err(invalid)?;
        // SAFETY: the graph is alive, no other thread uses it, and the name is a C string.
        let write = || unsafe { checked::cuGraphDebugDotPrint(self.0.template.0, name.as_ptr(), 0) };
        self.context().call(write).map_err(|error| error.with_task(format!("writing {}", path.display())))
    }

    /// The context that the graph belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The C handle, which stays ours.
    #[must_use]
    pub fn as_raw(&self) -> CUgraphExec {
        self.0.raw.0
    }

    /// Destroys the graph; a replay under way still finishes.
    #[doc(alias = "cuGraphExecDestroy")]
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}

impl Release for Instance {
    fn release(&mut self) -> Result<()> {
        // SAFETY: both are ours, and nothing refers to them any more.
        self.context.identity().activate_for_release(|| unsafe {
            first_error(checked::cuGraphExecDestroy(self.raw.0), checked::cuGraphDestroy(self.template.0))
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("raw", &self.as_raw()).field("context", self.context()).finish()
    }
}

//! A stream capture in progress.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

use super::graph::Nodes;
use crate::driver::prelude::*;
use crate::process::ThreadId;

pub(crate) const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;

pub(crate) const RELAXED: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;

/// How many captures have begun. A call reads it before it waits for the driver's lock, and so can tell later
/// which captures began while it was under way.
pub(crate) static BEGUN: AtomicU64 = AtomicU64::new(0);

/// A capture in progress.
pub(crate) struct Capture {
    /// It has the capture's own handle if it was made for the capture.
    pub graph: Handle,
    /// The nodes that streams have added to it.
    pub captured: Vec<Handle>,
    /// What the program is given as the edge data of a frontier.
    pub default_edges: Vec<CUgraphEdgeData>,
    pub origin: Handle,
    pub streams: Vec<Handle>,
    pub mode: CUstreamCaptureMode,
    pub thread: ThreadId,
    /// The value of [`BEGUN`] before it began.
    pub number: u64,
    pub invalidated: bool,
}

/// The position of a stream or an event in a capture.
#[derive(Clone)]
pub(crate) struct Member {
    pub capture: Handle,
    /// The nodes that the next captured operation will depend on.
    pub frontier: Vec<Handle>,
}

impl Capture {
    /// Tells whether every captured node is in `frontier` or comes before another node. If not, a forked stream has
    /// not been joined back.
    pub fn is_joined_at(&self, frontier: &[Handle], nodes: &Nodes) -> bool {
        let followed: BTreeSet<_> = nodes.values().flat_map(|node| &node.after).chain(frontier).collect();
        self.captured.iter().all(|node| followed.contains(node))
    }
}

//! The calls that begin, end and inspect a stream capture. `streams::capture` has the rules that hold meanwhile.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;

use super::node::members;
use crate::driver::objects::capture::{BEGUN, Capture, GLOBAL, Member, RELAXED};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    /// The status of a stream's capture, and the stream's place in it if there is one.
    fn capture_status(&mut self, stream: CUstream) -> Status<(CUstreamCaptureStatus, Option<&Member>)> {
        let stream = self.stream(stream)?;
        ensure(
            !self.captures.values().any(|capture| self.blocks_legacy(capture, stream)),
            STREAM_CAPTURE_IMPLICIT,
        )?;
        let member = self.streams[&stream].capture.as_ref();
        let status = match member.map(|member| self.captures[&member.capture].invalidated) {
            None => CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE,
            Some(false) => CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_ACTIVE,
            Some(true) => CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_INVALIDATED,
        };
        Ok((status, member))
    }

    /// Begins a capture into a new graph, or `into` an existing one after some of its nodes.
    fn begin_capture(
        &mut self,
        stream: CUstream,
        mode: CUstreamCaptureMode,
        into: Option<(Handle, Vec<Handle>)>,
    ) -> Status {
        let origin = self.stream(stream)?;
        ensure(mode.0 <= RELAXED.0, INVALID_VALUE)?;
        ensure(!self.is_legacy(origin), STREAM_CAPTURE_UNSUPPORTED)?;
        ensure(self.streams[&origin].capture.is_none(), ILLEGAL_STATE)?;
        if self.contexts[&self.streams[&origin].context].waiters > 0 {
            self.crash_beside_context_wait();
        }
        let handle = if into.is_some() { self.new_handle() } else { self.new_graph(None) };
        let (graph, frontier) = into.unwrap_or((handle, Vec::new()));
        let capture = Capture {
            graph,
            captured: Vec::new(),
            default_edges: Vec::new(),
            origin,
            streams: vec![origin],
            mode,
            thread: self.thread,
            number: BEGUN.fetch_add(1, SeqCst),
            invalidated: false,
        };
        self.captures.insert(handle, capture);
        self.streams.at(origin).capture = Some(Member { capture: handle, frontier });
        Ok(())
    }
}

pub(crate) fn cuStreamBeginCapture_v2(sim: &mut Sim, stream: CUstream, mode: CUstreamCaptureMode) -> Status {
    sim.begin_capture(stream, mode, None)
}

pub(crate) fn cuStreamBeginCaptureToGraph(
    sim: &mut Sim,
    stream: CUstream,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    _: *const CUgraphEdgeData,
    count: usize,
    mode: CUstreamCaptureMode,
) -> Status {
    let graph = sim.graph(graph)?;
    ensure(sim.captures.values().all(|capture| capture.graph != graph), ILLEGAL_STATE)?;
    // SAFETY: the caller states the count.
    let frontier = unsafe { members(&sim.graphs[&graph].nodes, &after, count)? };
    sim.begin_capture(stream, mode, Some((graph, frontier)))
}

pub(crate) fn cuStreamUpdateCaptureDependencies_v1(
    sim: &mut Sim,
    stream: CUstream,
    nodes: Array<CUgraphNode>,
    count: usize,
    flags: c_uint,
) -> Status {
    cuStreamUpdateCaptureDependencies_v2(sim, stream, nodes, ptr::null(), count, flags)
}

pub(crate) fn cuStreamUpdateCaptureDependencies_v2(
    sim: &mut Sim,
    stream: CUstream,
    nodes: Array<CUgraphNode>,
    _: *const CUgraphEdgeData,
    count: usize,
    flags: c_uint,
) -> Status {
    const REPLACE: c_uint = 1;
    let stream = sim.stream_for_work(stream)?;
    ensure(flags <= REPLACE, INVALID_VALUE)?;
    let mut member = sim.streams[&stream].capture.clone().ok_or(ILLEGAL_STATE)?;
    if flags == REPLACE {
        // What is let go here need not be joined.
        let dropped = std::mem::take(&mut member.frontier);
        sim.captures.at(member.capture).captured.retain(|node| !dropped.contains(node));
    }
    // SAFETY: the caller states the count.
    for node in unsafe { members(&sim.graphs[&sim.captures[&member.capture].graph].nodes, &nodes, count)? } {
        if !member.frontier.contains(&node) {
            member.frontier.push(node);
        }
    }
    sim.streams.at(stream).capture = Some(member);
    Ok(())
}

pub(crate) fn cuStreamEndCapture(sim: &mut Sim, stream: CUstream, graph: Option<Out<CUgraph>>) -> Status {
    let stream = sim.stream(stream)?;
    graph.set(ptr::null_mut())?;
    let member = sim.streams[&stream].capture.clone().ok_or(ILLEGAL_STATE)?;
    sim.invalidate(STREAM_CAPTURE_UNMATCHED, |_, handle, capture| {
        handle == member.capture && capture.origin != stream
    })?;
    let capture = sim.take_capture(member.capture);
    let verdict =
        ensure(capture.mode == RELAXED || capture.thread == sim.thread, STREAM_CAPTURE_WRONG_THREAD)
            .and(ensure(!capture.invalidated, STREAM_CAPTURE_INVALIDATED))
            .and(ensure(
                capture.is_joined_at(&member.frontier, &sim.graphs[&capture.graph].nodes),
                STREAM_CAPTURE_UNJOINED,
            ));
    if capture.graph != member.capture {
        return verdict.and_then(|()| graph.set(capture.graph.raw()));
    }
    if verdict.is_err() || graph.is_none() {
        sim.discard_captured(capture.graph, "its capture ended without it");
        return verdict;
    }
    let device = sim.contexts[&sim.streams[&stream].context].device;
    graph.set(sim.hand_over(capture.graph, Some(device)))
}

pub(crate) fn cuStreamIsCapturing(
    sim: &mut Sim,
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
) -> Status {
    status.set(sim.capture_status(stream)?.0)
}

pub(crate) fn cuStreamGetCaptureInfo_v1(
    sim: &mut Sim,
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<cuuint64_t>>,
) -> Status {
    cuStreamGetCaptureInfo_v2(sim, stream, status, id, None, None, None)
}

pub(crate) fn cuStreamGetCaptureInfo_v2(
    sim: &mut Sim,
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<cuuint64_t>>,
    graph: Option<Out<CUgraph>>,
    nodes: Option<Out<*const CUgraphNode>>,
    node_count: Option<Out<usize>>,
) -> Status {
    let (found, member) = sim.capture_status(stream)?;
    status.set(found)?;
    let Some(&Member { capture, ref frontier }) = member else { return Ok(()) };
    nodes.set(frontier.as_ptr().cast())?;
    node_count.set(frontier.len())?;
    id.set(capture.serial())?;
    graph.set(sim.captures[&capture].graph.raw())
}

#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn cuStreamGetCaptureInfo_v3(
    sim: &mut Sim,
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Option<Out<cuuint64_t>>,
    graph: Option<Out<CUgraph>>,
    nodes: Option<Out<*const CUgraphNode>>,
    edges: Option<Out<*const CUgraphEdgeData>>,
    node_count: Option<Out<usize>>,
) -> Status {
    if let (_, Some(&Member { capture, ref frontier })) = sim.capture_status(stream)? {
        let len = frontier.len();
        let defaults = &mut sim.captures.at(capture).default_edges;
        defaults.resize(len.max(defaults.len()), CUgraphEdgeData::default());
        edges.set(defaults.as_ptr())?;
    }
    cuStreamGetCaptureInfo_v2(sim, stream, status, id, graph, nodes, node_count)
}

pub(crate) fn cuThreadExchangeStreamCaptureMode(sim: &mut Sim, mode: &mut CUstreamCaptureMode) -> Status {
    ensure(mode.0 <= RELAXED.0, INVALID_VALUE)?;
    let new = Some(*mode).filter(|&mode| mode != GLOBAL);
    *mode = sim.with_thread(|thread| std::mem::replace(&mut thread.capture_mode, new)).unwrap_or(GLOBAL);
    Ok(())
}

//! The rules of stream capture: how work and waits join a capture, and which calls invalidate it.
//!
//! The real driver does not lock a capture against other threads, and crashes in two cases: another thread
//! records an event that the open capture has recorded, or a capture begins while another thread is in
//! `cuCtxSynchronize`. The simulator aborts in both.

use crate::driver::objects::capture::{Capture, GLOBAL, Member, RELAXED};
use crate::driver::objects::graph::Node;
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};
use crate::report::crash;

impl Sim {
    /// Invalidates the captures that `affected` picks, and fails with `code` if there are any.
    pub fn invalidate(
        &mut self,
        code: CUresult,
        affected: impl Fn(&State, Handle, &Capture) -> bool,
    ) -> Status {
        let captures = self.captures.iter().filter(|&(&handle, capture)| affected(self, handle, capture));
        let handles: Vec<_> = captures.map(|(&handle, _)| handle).collect();
        for &handle in &handles {
            self.captures.at(handle).invalidated = true;
        }
        ensure(handles.is_empty(), code)
    }

    /// The check for a call that is unsafe during capture, such as `cuMemAlloc`. It fails, and invalidates the
    /// capture, unless the capture modes of this thread and of each open capture allow the call.
    pub fn refuse_during_capture(&mut self) -> Status {
        let thread = self.thread;
        let mode = self.threads.get(&thread).and_then(|thread| thread.capture_mode).unwrap_or(GLOBAL);
        self.invalidate(STREAM_CAPTURE_UNSUPPORTED, |_, _, capture| match capture.thread == thread {
            true => mode != RELAXED && capture.mode != RELAXED,
            false => mode == GLOBAL && capture.mode == GLOBAL,
        })
    }

    pub fn refuse_if_capturing(&mut self, stream: Handle) -> Status {
        let own = self.streams[&stream].capture.as_ref().map(|member| member.capture);
        self.invalidate(STREAM_CAPTURE_UNSUPPORTED, |_, handle, _| Some(handle) == own)
    }

    /// Refuses a wait for a whole context in which a capture is open.
    pub fn refuse_if_context_captures(&mut self, context: Handle) -> Status {
        for capture in self.captures.values() {
            if capture.thread == self.thread || !self.is_in_context(capture, context) {
                continue;
            }
            if capture.number >= self.captures_before {
                self.crash_beside_context_wait();
            }
            self.misuse("another thread is capturing in this context; a GPU crashes if their calls overlap");
        }
        self.invalidate(STREAM_CAPTURE_UNSUPPORTED, |state, _, capture| state.is_in_context(capture, context))
    }

    pub fn crash_beside_context_wait(&self) -> ! {
        crash(format_args!(
            "{}: a capture begins while another thread synchronizes its context",
            self.function.symbol
        ))
    }

    /// Refuses work on a stream whose capture is invalidated, and on a legacy stream that would wait for a capture.
    pub fn check_capture_allows_work(&mut self, stream: Handle) -> Status {
        if let Some(member) = &self.streams[&stream].capture {
            return ensure(!self.captures[&member.capture].invalidated, STREAM_CAPTURE_INVALIDATED);
        }
        self.invalidate(STREAM_CAPTURE_IMPLICIT, |state, _, capture| state.blocks_legacy(capture, stream))
    }

    pub fn capture_node(&mut self, stream: Handle, node: Node) {
        let handle = self.new_handle();
        let state = &mut **self;
        let member = state.streams.at(stream).capture.as_mut().expect("the stream is capturing");
        let after = std::mem::replace(&mut member.frontier, vec![handle]);
        let capture = state.captures.at(member.capture);
        capture.captured.push(handle);
        state.graphs.at(capture.graph).nodes.insert(handle, Node { after, ..node });
    }

    /// Makes a stream wait for an event that was recorded in a capture.
    pub fn join_capture(&mut self, stream: Handle, event: &Member) -> Status {
        let capture = self.captures.get(&event.capture).ok_or(INVALID_VALUE)?;
        ensure(!capture.invalidated, STREAM_CAPTURE_INVALIDATED)?;
        if self.is_legacy(stream) {
            return self.invalidate(STREAM_CAPTURE_IMPLICIT, |_, handle, _| handle == event.capture);
        }
        match &mut self.streams.at(stream).capture {
            Some(member) if member.capture == event.capture => {
                let new: Vec<_> =
                    event.frontier.iter().filter(|node| !member.frontier.contains(node)).collect();
                member.frontier.extend(new);
            }
            Some(member) => {
                let both = [member.capture, event.capture];
                return self.invalidate(STREAM_CAPTURE_MERGE, |_, handle, _| both.contains(&handle));
            }
            outside @ None => {
                *outside = Some(event.clone());
                self.captures.at(event.capture).streams.push(stream);
            }
        }
        Ok(())
    }

    /// The error for a query of, or a host's wait for, an event that was recorded in a capture. If that capture is
    /// still open, this invalidates it.
    pub fn captured_event_error(&mut self, event: &Member) -> CUresult {
        self.invalidate(CAPTURED_EVENT, |_, handle, _| handle == event.capture).err().unwrap_or(INVALID_VALUE)
    }

    /// Removes a stream that is being destroyed from its capture, and discards the capture if it began on that
    /// stream. Does nothing if the handle is not a capturing stream.
    pub fn abandon_capture_on(&mut self, stream: Handle) {
        let Some(member) = self.streams.get_mut(&stream).and_then(|stream| stream.capture.take()) else {
            return;
        };
        let capture = self.captures.at(member.capture);
        capture.streams.retain(|&other| other != stream);
        if capture.origin == stream && self.take_capture(member.capture).graph == member.capture {
            self.discard_captured(member.capture, "its capture was abandoned");
        }
    }

    /// Removes the graph of a capture that has ended, and with it the captures into graphs within it.
    pub fn discard_captured(&mut self, graph: Handle, how: &'static str) {
        let within = self.graph_tree(graph);
        while let Some((&inner, _)) = self.captures.iter().find(|(_, inner)| within.contains(&inner.graph)) {
            self.take_capture(inner);
        }
        self.remove_graph(graph, how);
    }

    pub fn take_capture(&mut self, handle: Handle) -> Capture {
        let capture = self.captures.remove(&handle).expect("a member's capture is in progress");
        for &stream in &capture.streams {
            self.streams.at(stream).capture = None;
        }
        capture
    }
}

impl State {
    fn is_in_context(&self, capture: &Capture, context: Handle) -> bool {
        capture.streams.iter().any(|stream| self.streams[stream].context == context)
    }

    /// Tells whether `stream` is a legacy stream whose work would wait for a stream of `capture`.
    pub fn blocks_legacy(&self, capture: &Capture, stream: Handle) -> bool {
        let context = self.streams[&stream].context;
        let mut members = capture.streams.iter().map(|member| &self.streams[member]);
        self.is_legacy(stream) && members.any(|member| member.context == context && member.is_blocking())
    }
}

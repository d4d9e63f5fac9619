//! Adds, reads and changes the nodes that copy, fill, call the host, use events or words, and run child graphs.

use crate::driver::objects::given::Given;
use crate::driver::objects::graph::Action;
use crate::driver::objects::transfer::Extent;
use crate::driver::objects::work::{HostFunction, Work};
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::driver::streams::stream::host_work;

impl Sim {
    pub fn memcpy_action(&self, copy: &CUDA_MEMCPY3D) -> Status<Action> {
        Ok(Action::Copy(self.described_transfer(copy)?, Arc::new(Given(*copy))))
    }

    pub fn memset_action(&self, fill: &CUDA_MEMSET_NODE_PARAMS) -> Status<Action> {
        let element = match fill.elementSize {
            1 => &(fill.value as u8).to_ne_bytes()[..],
            2 => &(fill.value as u16).to_ne_bytes(),
            4 => &fill.value.to_ne_bytes(),
            _ => return Err(INVALID_VALUE),
        };
        // SAFETY: a memset takes only memory that the driver knows.
        let start = unsafe { Pointer::convert(fill.dst)? };
        let elements = Extent::rectangle(fill.width, fill.height);
        Ok(Action::Fill(self.checked_fill(start, fill.pitch, element, elements)?, *fill))
    }

    pub fn host_action(&self, call: &CUDA_HOST_NODE_PARAMS) -> Status<Action> {
        host_work(call.fn_, call.userData as u64).map(Action::Work)
    }

    fn event_of_node(&self, event: CUevent) -> Status<Handle> {
        ensure(!event.is_null(), INVALID_VALUE)?;
        self.event(event)
    }

    pub fn record_action(&self, event: CUevent) -> Status<Action> {
        self.event_of_node(event).map(Action::RecordEvent)
    }

    pub fn wait_action(&self, event: CUevent) -> Status<Action> {
        self.event_of_node(event).map(Action::WaitEvent)
    }
}

/// Defines the functions that add a kind of node, that change it in a graph and in an executable graph, and that
/// read it. `$found` is what the last gives for an action that matches `$pattern`.
macro_rules! kinds {
    ($(
        $kind:ident $noun:ident: $action:ident($parameters:ty $(, $context:ty)?) -> $out:ty,
        $pattern:pat => $found:expr;
    )*) => { paste::paste! { $(
        pub(crate) fn [<cuGraphAdd $kind Node>](
            sim: &mut Sim, node: Out<CUgraphNode>, graph: CUgraph, after: Array<CUgraphNode>, count: usize,
            parameters: $parameters, $(_: $context)?
        ) -> Status {
            node.set(sim.add_node(graph, (after, count), |sim, _| sim.$action(parameters))?)
        }

        pub(crate) fn [<cuGraph $kind NodeSet $noun>](
            sim: &mut Sim, node: CUgraphNode, parameters: $parameters,
        ) -> Status {
            let action = sim.$action(parameters)?;
            sim.node_mut(node)?.replace(action)
        }

        pub(crate) fn [<cuGraphExec $kind NodeSet $noun>](
            sim: &mut Sim, executable: CUgraphExec, node: CUgraphNode, parameters: $parameters, $(_: $context)?
        ) -> Status {
            let action = sim.$action(parameters)?;
            sim.instantiated(executable, node)?.replace(action)
        }

        pub(crate) fn [<cuGraph $kind NodeGet $noun>](sim: &mut Sim, node: CUgraphNode, out: Out<$out>) -> Status {
            let $pattern = &sim.node(node)?.action else { return Err(INVALID_VALUE) };
            out.set($found)
        }
    )* } };
}

kinds! {
    Memcpy Params: memcpy_action(&CUDA_MEMCPY3D, CUcontext) -> CUDA_MEMCPY3D,
        Action::Copy(_, given) => given.0;
    Memset Params: memset_action(&CUDA_MEMSET_NODE_PARAMS, CUcontext) -> CUDA_MEMSET_NODE_PARAMS,
        Action::Fill(_, given) => *given;
    Host Params: host_action(&CUDA_HOST_NODE_PARAMS) -> CUDA_HOST_NODE_PARAMS,
        Action::Work(Work::Host(HostFunction { given: (function, data), .. }))
            => CUDA_HOST_NODE_PARAMS { fn_: *function, userData: *data as *mut c_void };
    EventRecord Event: record_action(CUevent) -> CUevent, Action::RecordEvent(event) => event.raw();
    EventWait Event: wait_action(CUevent) -> CUevent, Action::WaitEvent(event) => event.raw();
    BatchMemOp Params: values_action(&CUDA_BATCH_MEM_OP_NODE_PARAMS) -> CUDA_BATCH_MEM_OP_NODE_PARAMS,
        Action::Values(_, given, context) => CUDA_BATCH_MEM_OP_NODE_PARAMS {
            ctx: context.raw(),
            count: given.len() as c_uint,
            paramArray: given.as_ptr().cast_mut().cast(),
            flags: 0,
        };
}

pub(crate) fn cuGraphAddChildGraphNode(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
    child: CUgraph,
) -> Status {
    node.set(sim.add_node(graph, (after, count), |sim, graph| sim.child_action(graph, child, false))?)
}

pub(crate) fn cuGraphChildGraphNodeGetGraph(sim: &mut Sim, node: CUgraphNode, graph: Out<CUgraph>) -> Status {
    let Action::Child(child) = sim.node(node)?.action else { return Err(INVALID_VALUE) };
    graph.set(child.raw())
}

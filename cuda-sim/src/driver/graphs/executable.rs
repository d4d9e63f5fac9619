//! Makes and destroys executable graphs, and switches their nodes on and off.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use CUgraphInstantiateResult as R;

use crate::driver::objects::graph::{Action, Executable, Graph, Node, Plan, order};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

pub(super) const AUTO_FREE_ON_LAUNCH: c_ulonglong = 1;
const UPLOAD: c_ulonglong = 2;
const DEVICE_LAUNCH: c_ulonglong = 4;
pub(super) const USE_NODE_PRIORITY: c_ulonglong = 8;

/// Why a graph cannot be instantiated, and the node at fault.
struct Refusal(CUresult, CUgraphInstantiateResult, Option<Handle>);

impl From<CUresult> for Refusal {
    fn from(status: CUresult) -> Self {
        Self(status, R::CUDA_GRAPH_INSTANTIATE_ERROR, None)
    }
}

fn suits_device_launch(action: &Action) -> bool {
    action.is_device_work() || matches!(action, Action::Child(_) | Action::Conditional { .. })
}

fn suits_conditional_body(action: &Action) -> bool {
    suits_device_launch(action) || matches!(action, Action::Work(Work::Nothing))
}

impl Sim {
    pub fn executable(&self, executable: CUgraphExec) -> Status<&Executable> {
        let handle = Handle::of(executable);
        self.executables
            .get(&handle)
            .ok_or_else(|| self.bad_handle("executable graph", handle, INVALID_VALUE))
    }

    /// An executable graph's copy of a node.
    pub fn instantiated(&mut self, executable: CUgraphExec, node: CUgraphNode) -> Status<&mut Node> {
        self.executable(executable)?;
        let mut plans = self.executables.at(Handle::of(executable)).plans.values_mut();
        plans.find_map(|plan| plan.nodes.get_mut(&Handle::of(node))).ok_or(INVALID_VALUE)
    }

    pub fn end_executables_of(&mut self, context: Handle) {
        while let Some((&handle, _)) = self.executables.iter().find(|(_, found)| found.context == context) {
            self.remove_executable(handle, "its context was destroyed");
        }
    }

    fn remove_executable(&mut self, handle: Handle, how: &'static str) {
        self.executables.remove(&handle);
        self.note_end(handle, how);
        self.release_graph_memory();
    }

    /// Fails if `graph` has fixed addresses, which an executable graph other than `user` has already.
    pub fn check_sole_instance(&self, graph: Handle, user: Option<Handle>) -> Status {
        let is_taken =
            self.executables.iter().any(|(&handle, other)| other.source == graph && Some(handle) != user);
        if is_taken { self.check_copyable(graph) } else { Ok(()) }
    }

    fn check_nodes(&self, graph: Handle, suits: fn(&Action) -> bool) -> Result<(), Refusal> {
        self.nodes_within(graph).find(|(_, node)| !suits(&node.action)).map_or(Ok(()), |(&node, _)| {
            Err(Refusal(INVALID_VALUE, R::CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, Some(node)))
        })
    }

    fn plan(&self, graph: Handle) -> Result<Plan, Refusal> {
        let Graph { nodes, conditions, user_objects, .. } = &self.graphs[&graph];
        if !conditions.is_empty() {
            return Err(Refusal(INVALID_VALUE, R::CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, None));
        }
        for node in nodes.values() {
            if let Action::Conditional { bodies, .. } = &node.action {
                bodies.iter().try_for_each(|&body| self.check_nodes(body, suits_conditional_body))?;
            }
        }
        let order = order(nodes)
            .map_err(|status| Refusal(status, R::CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, None))?;
        Ok(Plan { nodes: nodes.clone(), order, user_objects: user_objects.clone() })
    }

    fn instantiate(&mut self, graph: CUgraph, flags: c_ulonglong) -> Result<CUgraphExec, Refusal> {
        let context = self.current()?;
        self.refuse_during_capture()?;
        ensure(
            flags < 16 && (flags & DEVICE_LAUNCH == 0 || flags & AUTO_FREE_ON_LAUNCH == 0),
            INVALID_VALUE,
        )?;
        let root = self.graph(graph)?;
        ensure(self.graphs[&root].parent.is_none(), NOT_SUPPORTED)?;
        self.check_sole_instance(root, None)?;
        if flags & DEVICE_LAUNCH != 0 {
            self.check_nodes(root, suits_device_launch)?;
            ensure(self.nodes_within(root).any(|(_, node)| node.action.is_device_work()), INVALID_VALUE)?;
        }
        let mut plans = BTreeMap::new();
        for graph in self.graph_tree(root) {
            plans.insert(graph, self.plan(graph)?);
        }
        let (handle, _tracked) =
            (self.new_handle(), self.track(ResourceKind::GraphExec, self.contexts[&context].device));
        self.executables.insert(
            handle,
            Executable { plans, root, source: root, context, flags, last_launch: None, _tracked },
        );
        Ok(handle.raw())
    }
}

pub(crate) fn cuGraphInstantiateWithFlags(
    sim: &mut Sim,
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    flags: c_ulonglong,
) -> Status {
    ensure(flags & UPLOAD == 0, INVALID_VALUE)?;
    executable.set(sim.instantiate(graph, flags).map_err(|refusal| refusal.0)?)
}

pub(crate) use cuGraphInstantiate_v2 as cuGraphInstantiate_v1;

pub(crate) fn cuGraphInstantiate_v2(
    sim: &mut Sim,
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    _culprit: *mut CUgraphNode,
    _log: *mut c_char,
    _: usize,
) -> Status {
    cuGraphInstantiateWithFlags(sim, executable, graph, 0)
}

pub(crate) fn cuGraphInstantiateWithParams(
    sim: &mut Sim,
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    parameters: &mut CUDA_GRAPH_INSTANTIATE_PARAMS,
) -> Status {
    (parameters.result_out, parameters.hErrNode_out) = (R::CUDA_GRAPH_INSTANTIATE_SUCCESS, null_mut());
    executable.set(sim.instantiate(graph, parameters.flags).map_err(|Refusal(status, result, node)| {
        (parameters.result_out, parameters.hErrNode_out) = (result, node.map_or(null_mut(), Handle::raw));
        status
    })?)
}

pub(crate) fn cuGraphExecGetFlags(sim: &mut Sim, executable: CUgraphExec, flags: Out<cuuint64_t>) -> Status {
    flags.set(sim.executable(executable)?.flags & !(UPLOAD | USE_NODE_PRIORITY))
}

pub(crate) fn cuGraphExecDestroy(sim: &mut Sim, executable: CUgraphExec) -> Status {
    sim.executable(executable)?;
    sim.refuse_during_capture()?;
    sim.remove_executable(Handle::of(executable), "it was destroyed");
    Ok(())
}

pub(crate) fn cuGraphNodeSetEnabled(
    sim: &mut Sim,
    executable: CUgraphExec,
    node: CUgraphNode,
    enabled: c_uint,
) -> Status {
    let node = sim.instantiated(executable, node)?;
    ensure(node.action.is_device_work(), INVALID_VALUE).map(|()| node.enabled = enabled != 0)
}

pub(crate) fn cuGraphNodeGetEnabled(
    sim: &mut Sim,
    executable: CUgraphExec,
    node: CUgraphNode,
    enabled: Out<c_uint>,
) -> Status {
    let node = sim.instantiated(executable, node)?;
    ensure(node.action.is_device_work(), INVALID_VALUE)?;
    enabled.set(node.enabled.into())
}

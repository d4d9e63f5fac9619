//! Graphs and their replay. A replay queues the nodes one after another, the oldest that can run first.

use std::collections::BTreeMap;

use crate::driver::objects::allocation::Kind;
use crate::driver::objects::fill::Fill;
use crate::driver::objects::graph::{Executable, Graph, Node, Nodes, Reservations, order};
use crate::driver::objects::transfer::Transfer;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const AUTO_FREE_ON_LAUNCH: c_ulonglong = 1;
const UPLOAD: c_ulonglong = 2;
const USE_NODE_PRIORITY: c_ulonglong = 8;

impl Sim {
    pub fn add_graph(&mut self, handle: Handle, nodes: Nodes, memory: Reservations, device: Option<usize>) {
        let _tracked = self.observers.track(ResourceKind::Graph, 0, device);
        self.graphs.insert(handle, Graph { nodes, memory: Arc::new(memory), _tracked });
    }

    pub fn graph(&self, graph: CUgraph) -> Status<&Graph> {
        let handle = Handle::of(graph);
        if self.captures.contains_key(&handle) {
            return Err(self.not_modelled("this use of a graph during its capture"));
        }
        self.graphs.get(&handle).ok_or_else(|| self.bad_handle("graph", handle, INVALID_VALUE))
    }

    /// The nodes of a graph for a call that copies or removes some, which allocation nodes rule out.
    pub fn nodes_without_memory(&self, graph: CUgraph) -> Status<&Nodes> {
        let graph = self.graph(graph)?;
        ensure(graph.memory.allocations.is_empty(), NOT_SUPPORTED).map(|()| &graph.nodes)
    }

    pub fn executable(&self, executable: CUgraphExec) -> Status<&Executable> {
        let handle = Handle::of(executable);
        self.executables
            .get(&handle)
            .ok_or_else(|| self.bad_handle("executable graph", handle, INVALID_VALUE))
    }

    pub fn end_executables_of(&mut self, context: Handle) {
        while let Some((&handle, _)) = self.executables.iter().find(|(_, found)| found.context == context) {
            let executable = self.executables.remove(&handle).expect("it was just found");
            self.forget(handle, executable.memory, "its context was destroyed");
        }
    }

    fn forget(&mut self, handle: Handle, memory: Arc<Reservations>, how: &'static str) {
        self.note_end(handle, how);
        if let Some(memory) = Arc::into_inner(memory) {
            if !memory.allocations.is_empty() {
                // Queued work in any stream may still use the memory.
                for context in self.contexts.keys().copied().collect::<Vec<_>>() {
                    self.finish_context(context);
                }
            }
            self.discard(memory);
        }
    }

    fn instantiate(&mut self, graph: CUgraph, flags: c_ulonglong) -> Status<CUgraphExec> {
        let context = self.current()?;
        self.refuse_during_capture()?;
        ensure(flags < 16, INVALID_VALUE)?;
        let Graph { nodes, memory, .. } = self.graph(graph)?;
        let (order, nodes, memory) = (order(nodes)?, nodes.clone(), memory.clone());
        // Two executables would share the addresses of the allocation nodes.
        ensure(memory.allocations.is_empty() || Arc::strong_count(&memory) == 2, NOT_SUPPORTED)?;
        let (handle, _tracked) =
            (self.new_handle(), self.track(ResourceKind::GraphExec, self.contexts[&context].device));
        self.executables
            .insert(handle, Executable { nodes, order, memory, context, flags, last_launch: None, _tracked });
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
    executable.set(sim.instantiate(graph, flags)?)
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
    executable.set(sim.instantiate(graph, 0)?)
}

pub(crate) fn cuGraphInstantiateWithParams(
    sim: &mut Sim,
    executable: Out<CUgraphExec>,
    graph: CUgraph,
    parameters: &mut CUDA_GRAPH_INSTANTIATE_PARAMS,
) -> Status {
    parameters.hErrNode_out = std::ptr::null_mut();
    parameters.result_out = CUgraphInstantiateResult::CUDA_GRAPH_INSTANTIATE_ERROR;
    executable.set(sim.instantiate(graph, parameters.flags)?)?;
    parameters.result_out = CUgraphInstantiateResult::CUDA_GRAPH_INSTANTIATE_SUCCESS;
    Ok(())
}

pub(crate) fn cuGraphExecGetFlags(sim: &mut Sim, executable: CUgraphExec, flags: Out<cuuint64_t>) -> Status {
    flags.set(sim.executable(executable)?.flags & !(UPLOAD | USE_NODE_PRIORITY))
}

pub(crate) fn cuGraphCreate(sim: &mut Sim, graph: Out<CUgraph>, flags: c_uint) -> Status {
    ensure(flags == 0, INVALID_VALUE)?;
    let handle = sim.new_handle();
    sim.add_graph(handle, Nodes::new(), Reservations::default(), None);
    graph.set(handle.raw())
}

pub(crate) fn cuGraphClone(sim: &mut Sim, clone: Out<CUgraph>, graph: CUgraph) -> Status {
    let nodes = sim.nodes_without_memory(graph)?.clone();
    let copies: BTreeMap<_, _> = nodes.keys().map(|&node| (node, sim.new_handle())).collect();
    let copy = |(handle, node): (Handle, Node)| {
        let after = node.after.iter().map(|earlier| copies[earlier]).collect();
        (copies[&handle], Node { after, original: Some(handle), ..node })
    };
    let handle = sim.new_handle();
    sim.add_graph(handle, nodes.into_iter().map(copy).collect(), Reservations::default(), None);
    clone.set(handle.raw())
}

/// Why `new` cannot update `old`, and the node at fault. Nodes are paired in the order of their creation.
fn obstacle(
    old: &Nodes,
    new: &Nodes,
    flags: c_ulonglong,
) -> Option<(CUgraphExecUpdateResult, Option<Handle>)> {
    use CUgraphExecUpdateResult as R;
    if old.len() != new.len() {
        return Some((R::CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, None));
    }
    let partners: BTreeMap<_, _> = old.keys().zip(new.keys()).collect();
    old.values().zip(new).find_map(|(old, (&handle, new))| {
        if !old.after.iter().map(|earlier| partners[earlier]).eq(&new.after) {
            return Some((R::CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, Some(handle)));
        }
        if old.kind != new.kind {
            return Some((R::CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, Some(handle)));
        }
        if let ([Work::Kernel(old)], [Work::Kernel(new)]) = (&old.work[..], &new.work[..]) {
            let (old, new) = (old.shape.options, new.shape.options);
            if old.cooperative != new.cooperative
                || (flags & USE_NODE_PRIORITY != 0 && old.priority != new.priority)
            {
                return Some((R::CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, Some(handle)));
            }
        }
        let fits = old.work.iter().zip(&new.work).all(|(old, new)| can_become(old, new));
        (!fits).then_some((R::CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, Some(handle)))
    })
}

fn changes_cluster(old: &[Work], new: &[Work]) -> bool {
    let ([Work::Kernel(old)], [Work::Kernel(new)]) = (old, new) else { return false };
    old.shape.options.cluster != new.shape.options.cluster
}

/// An update cannot move an end of a copy between the host and the device, or reshape a memset of several
/// rows. It refuses any copy that touches an array of several rows; a GPU at times refuses even an unchanged one.
fn can_become(old: &Work, new: &Work) -> bool {
    match (old, new) {
        (Work::Copy(old), Work::Copy(new)) if old.has_rows_of_an_array() || new.has_rows_of_an_array() => {
            false
        }
        (Work::Copy(old), Work::Copy(new)) => {
            let kinds = |copy: &Transfer| [&copy.from, &copy.to].map(|end| (end.is_host(), end.is_array));
            kinds(old) == kinds(new)
        }
        (Work::Fill(old), Work::Fill(new)) => {
            let [old, new] = [old, new].map(|Fill { place, extent, element }| {
                (extent.height > 1).then_some((extent.width, extent.height, place.pitch, element.len()))
            });
            old == new
        }
        _ => true,
    }
}

pub(crate) fn cuGraphExecUpdate_v2(
    sim: &mut Sim,
    executable: CUgraphExec,
    graph: CUgraph,
    outcome: Option<Out<CUgraphExecUpdateResultInfo>>,
) -> Status {
    let (old, new) = (sim.executable(executable)?, sim.graph(graph)?);
    if !old.memory.allocations.is_empty() || !new.memory.allocations.is_empty() {
        return Err(sim.not_modelled("the update of a graph that allocates"));
    }
    if let Some((result, node)) = obstacle(&old.nodes, &new.nodes, old.flags) {
        let errorNode = node.map_or(std::ptr::null_mut(), Handle::raw);
        outcome.set(CUgraphExecUpdateResultInfo { result, errorNode, ..Default::default() })?;
        return Err(GRAPH_EXEC_UPDATE_FAILURE);
    }
    if old.nodes.values().zip(new.nodes.values()).any(|(old, new)| changes_cluster(&old.work, &new.work)) {
        return Err(
            sim.not_modelled("an update that changes a cluster size, which a GPU accepts and gets wrong")
        );
    }
    let new = new.nodes.clone();
    for (old, new) in sim.executables.at(Handle::of(executable)).nodes.values_mut().zip(new.into_values()) {
        old.work = new.work;
    }
    outcome.set(CUgraphExecUpdateResultInfo::default())
}

pub(crate) fn cuGraphUpload(sim: &mut Sim, executable: CUgraphExec, stream: CUstream) -> Status {
    let stream = sim.stream_for_work(stream)?;
    sim.executable(executable)?;
    sim.refuse_if_capturing(stream)
}

pub(crate) fn cuGraphLaunch(sim: &mut Sim, executable: CUgraphExec, stream: CUstream) -> Status {
    let stream = sim.stream_for_work(stream)?;
    let Executable { ref nodes, ref order, ref memory, flags, last_launch, .. } =
        *sim.executable(executable)?;
    let enabled = order.iter().map(|node| &nodes[node]).filter(|node| node.enabled);
    let (work, memory): (Vec<_>, _) = (enabled.flat_map(|node| node.work.clone()).collect(), memory.clone());
    sim.refuse_if_capturing(stream)?;
    let live = Kind::Graph { held: true, live: true };
    let leaks = memory.outputs.iter().any(|address| sim.allocations[address].kind == live);
    ensure(!leaks || flags & AUTO_FREE_ON_LAUNCH != 0, INVALID_VALUE)?;
    for &address in &memory.outputs {
        sim.allocations.at(address).kind = live;
    }
    let mut end = sim.enqueue(stream, Work::Nothing, last_launch);
    for work in work {
        end = sim.enqueue(stream, work, None);
    }
    sim.executables.at(Handle::of(executable)).last_launch = Some(end);
    Ok(())
}

pub(crate) fn cuGraphDestroy(sim: &mut Sim, graph: CUgraph) -> Status {
    ensure(!sim.captures.contains_key(&Handle::of(graph)), ILLEGAL_STATE)?;
    sim.graph(graph)?;
    let handle = Handle::of(graph);
    let graph = sim.graphs.remove(&handle).ok_or(INVALID_VALUE)?;
    sim.forget(handle, graph.memory, "it was destroyed");
    Ok(())
}

pub(crate) fn cuGraphExecDestroy(sim: &mut Sim, executable: CUgraphExec) -> Status {
    sim.executable(executable)?;
    sim.refuse_during_capture()?;
    let handle = Handle::of(executable);
    let executable = sim.executables.remove(&handle).ok_or(INVALID_VALUE)?;
    sim.forget(handle, executable.memory, "it was destroyed");
    Ok(())
}

//! Adds, finds, lists and removes the nodes of graphs.

use std::collections::BTreeSet;
use std::ptr::null_mut;

use crate::driver::objects::graph::{Action, Node, Nodes};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// Reads a list of nodes, which must all be in one graph.
///
/// # Safety
/// The list is null or has `count` elements.
pub(super) unsafe fn members(nodes: &Nodes, list: &Array<CUgraphNode>, count: usize) -> Status<Vec<Handle>> {
    // SAFETY: the caller vouches for the count.
    let handles = (0..count).map(|index| unsafe { list.get(index) }.map(Handle::of));
    let handles = handles.collect::<Status<Vec<_>>>()?;
    ensure(handles.iter().all(|handle| nodes.contains_key(handle)), INVALID_VALUE).map(|()| handles)
}

/// Answers a request for a list of nodes. If `out` is null, `count` gets the length of the list. Otherwise `out` gets
/// up to `count` nodes, padded with nulls.
pub(super) fn list(
    found: impl IntoIterator<Item = Handle>,
    out: &Array<CUgraphNode>,
    count: &mut usize,
) -> Status {
    let found: Vec<_> = found.into_iter().map(Handle::raw).collect();
    if out.is_null() {
        *count = found.len();
        return Ok(());
    }
    ensure(*count > 0, INVALID_VALUE)?;
    let room = std::mem::replace(count, found.len().min(*count));
    // SAFETY: the caller of the C function states the room.
    unsafe { out.fill(found.into_iter().chain(std::iter::repeat(null_mut())).take(room)) }
}

impl Sim {
    pub fn nodes(&self, graph: CUgraph) -> Status<&Nodes> {
        Ok(&self.graphs[&self.graph(graph)?].nodes)
    }

    pub fn graph_of(&self, node: CUgraphNode) -> Status<Handle> {
        let node = Handle::of(node);
        // The newest graph is the likeliest.
        let found = self.graphs.iter().rfind(|(_, graph)| graph.nodes.contains_key(&node));
        found.map(|(&graph, _)| graph).ok_or_else(|| self.bad_handle("graph node", node, INVALID_VALUE))
    }

    pub fn node(&self, node: CUgraphNode) -> Status<&Node> {
        Ok(&self.graphs[&self.graph_of(node)?].nodes[&Handle::of(node)])
    }

    pub fn node_mut(&mut self, node: CUgraphNode) -> Status<&mut Node> {
        let graph = self.graph_of(node)?;
        Ok(self.graphs.at(graph).nodes.at(Handle::of(node)))
    }

    /// Checks a graph and the `count` nodes that a new one is to follow, and then adds a node with the `action` that
    /// is made for that graph.
    pub fn add_node(
        &mut self,
        graph: CUgraph,
        (after, count): (Array<CUgraphNode>, usize),
        action: impl FnOnce(&mut Self, Handle) -> Status<Action>,
    ) -> Status<CUgraphNode> {
        let graph = self.graph(graph)?;
        // SAFETY: the caller of the C function states the count.
        let after = unsafe { members(&self.graphs[&graph].nodes, &after, count)? };
        ensure(BTreeSet::from_iter(&after).len() == count, INVALID_VALUE)?;
        let (node, handle) = (Node { after, ..Node::new(action(self, graph)?) }, self.new_handle());
        self.graphs.at(graph).nodes.insert(handle, node);
        Ok(handle.raw())
    }

    /// Fails for a graph that allocates or frees, from which nothing can be removed.
    pub fn check_removable(&self, graph: Handle) -> Status {
        ensure(!self.nodes_within(graph).any(|(_, node)| node.action.is_memory()), NOT_SUPPORTED)
    }
}

pub(crate) fn cuGraphAddEmptyNode(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
) -> Status {
    node.set(sim.add_node(graph, (after, count), |_, _| Ok(Action::Work(Work::Nothing)))?)
}

pub(crate) fn cuGraphDestroyNode(sim: &mut Sim, node: CUgraphNode) -> Status {
    let (graph, node) = (sim.graph_of(node)?, Handle::of(node));
    sim.check_removable(graph)?;
    sim.check_not_captured(graph)?;
    let nodes = &mut sim.graphs.at(graph).nodes;
    let owned = nodes.remove(&node).map(|node| node.action.graphs().to_vec());
    nodes.values_mut().for_each(|other| other.after.retain(|&earlier| earlier != node));
    for graph in owned.into_iter().flatten() {
        sim.remove_graph(graph, "its node was destroyed");
    }
    sim.note_end(node, "it was destroyed");
    Ok(())
}

pub(crate) fn cuGraphNodeGetType(sim: &mut Sim, node: CUgraphNode, kind: Out<CUgraphNodeType>) -> Status {
    kind.set(sim.node(node)?.action.kind())
}

pub(crate) fn cuGraphNodeFindInClone(
    sim: &mut Sim,
    found: Out<CUgraphNode>,
    original: CUgraphNode,
    clone: CUgraph,
) -> Status {
    let copy = sim.nodes(clone)?.iter().find(|(_, node)| node.original == Some(Handle::of(original)));
    found.set(copy.ok_or(INVALID_VALUE)?.0.raw())
}

pub(crate) fn cuGraphGetNodes(
    sim: &mut Sim,
    graph: CUgraph,
    nodes: Array<CUgraphNode>,
    count: &mut usize,
) -> Status {
    list(sim.nodes(graph)?.keys().copied(), &nodes, count)
}

pub(crate) fn cuGraphGetRootNodes(
    sim: &mut Sim,
    graph: CUgraph,
    nodes: Array<CUgraphNode>,
    count: &mut usize,
) -> Status {
    let roots = sim.nodes(graph)?.iter().filter(|(_, node)| node.after.is_empty());
    list(roots.map(|(&handle, _)| handle), &nodes, count)
}

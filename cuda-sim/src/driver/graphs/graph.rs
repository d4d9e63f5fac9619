//! Makes, copies and destroys graphs, and puts one into another.

use std::collections::BTreeMap;

use crate::driver::objects::graph::{Action, Graph, Node};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// A child graph is copied into its node, so nesting could double it without end.
const MAX_CHILD_NODES: usize = 1 << 16;
/// How deep graphs may lie within each other.
const MAX_DEPTH: usize = 64;

impl Sim {
    /// Finds a graph, which may be under capture.
    pub fn graph(&self, graph: CUgraph) -> Status<Handle> {
        let handle = Handle::of(graph);
        self.graphs
            .get(&handle)
            .map(|_| handle)
            .ok_or_else(|| self.bad_handle("graph", handle, INVALID_VALUE))
    }

    /// Fails if a stream is capturing into the graph, or into one within it.
    pub fn check_not_captured(&self, graph: Handle) -> Status {
        let mut captured = self.captures.values().flat_map(|capture| self.lineage(capture.graph));
        ensure(!captured.any(|other| other == graph), ILLEGAL_STATE)
    }

    pub fn new_graph(&mut self, parent: Option<Handle>) -> Handle {
        let handle = self.new_handle();
        self.graphs.insert(handle, Graph { parent, ..Graph::default() });
        handle
    }

    /// Makes a graph the program's to destroy.
    pub fn hand_over(&mut self, graph: Handle, device: Option<usize>) -> CUgraph {
        self.graphs.at(graph).tracked = Some(self.observers.track(ResourceKind::Graph, 0, device));
        graph.raw()
    }

    pub fn check_copyable(&self, graph: Handle) -> Status {
        ensure(!self.nodes_within(graph).any(|(_, node)| node.action.is_unique()), NOT_SUPPORTED)
    }

    fn copy_graph(&mut self, graph: Handle, parent: Option<Handle>) -> Handle {
        let Graph { nodes, user_objects, .. } = &self.graphs[&graph];
        let (nodes, user_objects) = (nodes.clone(), user_objects.clone());
        let clone = self.new_graph(parent);
        let copies: BTreeMap<_, _> = nodes.keys().map(|&node| (node, self.new_handle())).collect();
        for (handle, mut node) in nodes {
            if let Action::Child(child) = &mut node.action {
                *child = self.copy_graph(*child, Some(clone));
            }
            let edges =
                node.edges.iter().filter_map(|(from, &data)| Some((*copies.get(from)?, data))).collect();
            let after = node.after.iter().map(|earlier| copies[earlier]).collect();
            self.graphs
                .at(clone)
                .nodes
                .insert(copies[&handle], Node { after, edges, original: Some(handle), ..node });
        }
        self.graphs.at(clone).user_objects = user_objects;
        clone
    }

    /// Checks that `parent` has room for so many more levels of graphs.
    pub fn check_depth(&self, parent: Handle, levels: usize) -> Status {
        if self.lineage(parent).count() + levels > MAX_DEPTH {
            return Err(self.not_modelled(format_args!("graphs that are nested more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    /// The action of a node of `parent` that runs a copy of `child`, or `child` itself if it `moves`.
    pub fn child_action(&mut self, parent: Handle, child: CUgraph, moves: bool) -> Status<Action> {
        let child = self.graph(child)?;
        if self.lineage(parent).any(|graph| graph == child) {
            self.misuse("a graph cannot be its own child; a GPU crashes");
            return Err(INVALID_VALUE);
        }
        if self.nodes_within(child).count() > MAX_CHILD_NODES {
            return Err(self.not_modelled(format_args!("a child graph of more than {MAX_CHILD_NODES} nodes")));
        }
        let deepest = self.graph_tree(child).pop().unwrap_or(child);
        self.check_depth(parent, 1 + self.lineage(deepest).take_while(|&graph| graph != child).count())?;
        if !moves {
            self.check_copyable(child)?;
            return Ok(Action::Child(self.copy_graph(child, Some(parent))));
        }
        self.check_not_captured(child)?;
        ensure(self.graphs[&child].parent.is_none(), INVALID_VALUE)?;
        let graph = self.graphs.at(child);
        (graph.parent, graph.tracked) = (Some(parent), None);
        Ok(Action::Child(child))
    }
}

pub(crate) fn cuGraphCreate(sim: &mut Sim, graph: Out<CUgraph>, flags: c_uint) -> Status {
    ensure(flags == 0, INVALID_VALUE)?;
    let handle = sim.new_graph(None);
    graph.set(sim.hand_over(handle, None))
}

pub(crate) fn cuGraphClone(sim: &mut Sim, clone: Out<CUgraph>, graph: CUgraph) -> Status {
    let graph = sim.graph(graph)?;
    sim.check_copyable(graph)?;
    let handle = sim.copy_graph(graph, None);
    clone.set(sim.hand_over(handle, None))
}

pub(crate) fn cuGraphDestroy(sim: &mut Sim, graph: CUgraph) -> Status {
    let graph = sim.graph(graph)?;
    sim.check_not_captured(graph)?;
    ensure(sim.graphs[&graph].parent.is_none(), INVALID_VALUE)?;
    sim.remove_graph(graph, "it was destroyed");
    Ok(())
}

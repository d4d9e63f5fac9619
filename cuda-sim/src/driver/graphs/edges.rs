//! Adds, removes and lists the edges of graphs.

use std::collections::BTreeSet;
use std::ptr::null;

use super::node::{list, members};
use crate::driver::objects::graph::{Action, Node, Nodes};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// The node that each edge comes from, and the one that it leads to.
type Edges = Vec<(Handle, Handle)>;

/// The array of a function that has no edge data.
pub(crate) fn no_edge_data() -> Array<CUgraphEdgeData> {
    // SAFETY: an array may be null.
    unsafe { Array::convert(null::<CUgraphEdgeData>()) }.expect("any pointer is an array")
}

fn is_default(edge: &CUgraphEdgeData) -> bool {
    (edge.from_port, edge.to_port, edge.type_) == (0, 0, 0)
}

/// Reads and checks the data of one edge, and gives `None` for the default. Such data only lets kernels overlap, and
/// here those of a graph never do.
///
/// # Safety
/// `data` is null or longer than `index`.
pub(super) unsafe fn edge_data(
    (data, index): (&Array<CUgraphEdgeData>, usize),
    from: CUgraphNodeType,
    to: CUgraphNodeType,
) -> Status<Option<CUgraphEdgeData>> {
    const KERNEL: CUgraphNodeType = CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL;
    // SAFETY: the caller's promise.
    let Some(edge) = unsafe { data.get(index) }.ok().filter(|edge| !is_default(edge)) else {
        return Ok(None);
    };
    let is_known = edge.from_port <= CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER as u8
        && edge.to_port == 0
        && edge.type_ <= 1;
    ensure(is_known && from == KERNEL && (edge.type_ == 0 || to == KERNEL), INVALID_VALUE)
        .map(|()| Some(edge))
}

/// Fills the edge data that accompanies a [`list`] of `edges`, which may be left out only if it is the default. An
/// edge from a kernel to a programmatic dependent one is programmatic.
fn describe_edges(
    sim: &Sim,
    edges: &[(Handle, Handle)],
    data: &Array<CUgraphEdgeData>,
    of: &Array<CUgraphNode>,
) -> Status {
    if of.is_null() {
        return ensure(data.is_null(), INVALID_VALUE);
    }
    let describe = |&(from, to): &(Handle, Handle)| {
        let to = sim.node(to.raw())?;
        let mut edge = to.edges.get(&from).copied().unwrap_or_default();
        if matches!(&to.action, Action::Work(Work::Kernel(run)) if run.shape.options.dependent)
            && sim.node(from.raw())?.action.kind() == CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL
        {
            edge.type_ = CUgraphDependencyType::CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.0 as u8;
            edge.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC as u8;
        }
        Ok(edge)
    };
    let described = edges.iter().map(describe).collect::<Status<Vec<_>>>()?;
    if data.is_null() {
        return ensure(described.iter().all(is_default), CUresult::CUDA_ERROR_LOSSY_QUERY);
    }
    // SAFETY: the array is as long as the list.
    unsafe { data.fill(described) }
}

/// Adds or removes edges. One that is already as it should be is an error.
fn set_edges(
    nodes: &mut Nodes,
    [from, to]: [Array<CUgraphNode>; 2],
    data: &Array<CUgraphEdgeData>,
    count: usize,
    present: bool,
) -> Status {
    // SAFETY: the caller of the C function states the count.
    let (from, to) = unsafe { (members(nodes, &from, count)?, members(nodes, &to, count)?) };
    from.into_iter().zip(to).enumerate().try_for_each(|(index, (from, to))| {
        // SAFETY: as above.
        let edge = unsafe { edge_data((data, index), nodes[&from].action.kind(), nodes[&to].action.kind())? };
        let Node { after, edges, .. } = nodes.at(to);
        ensure(from != to && after.contains(&from) != present, INVALID_VALUE)?;
        after.retain(|&earlier| earlier != from);
        after.extend(present.then_some(from));
        edges.remove(&from);
        edges.extend(edge.filter(|_| present).map(|edge| (from, edge)));
        Ok(())
    })
}

/// Defines both versions of a function that changes edges.
macro_rules! edge_setters {
    ($($name:ident: $present:literal,)*) => { paste::paste! { $(
        pub(crate) fn [<$name _v1>](
            sim: &mut Sim, graph: CUgraph, from: Array<CUgraphNode>, to: Array<CUgraphNode>, count: usize,
        ) -> Status {
            [<$name _v2>](sim, graph, from, to, no_edge_data(), count)
        }

        pub(crate) fn [<$name _v2>](
            sim: &mut Sim, graph: CUgraph, from: Array<CUgraphNode>, to: Array<CUgraphNode>,
            data: Array<CUgraphEdgeData>, count: usize,
        ) -> Status {
            let graph = sim.graph(graph)?;
            if !$present {
                sim.check_removable(graph)?;
            }
            set_edges(&mut sim.graphs.at(graph).nodes, [from, to], &data, count, $present)
        }
    )* } };
}

edge_setters! { cuGraphAddDependencies: true, cuGraphRemoveDependencies: false, }

fn dependencies(
    sim: &Sim,
    node: CUgraphNode,
    nodes: &Array<CUgraphNode>,
    count: &mut usize,
) -> Status<Edges> {
    let edges = Edges::from_iter(sim.node(node)?.after.iter().map(|&from| (from, Handle::of(node))));
    list(edges.iter().map(|edge| edge.0), nodes, count).map(|()| edges)
}

fn dependents(sim: &Sim, node: CUgraphNode, nodes: &Array<CUgraphNode>, count: &mut usize) -> Status<Edges> {
    let (all, from) = (sim.graphs[&sim.graph_of(node)?].nodes.iter(), Handle::of(node));
    let edges =
        Edges::from_iter(all.filter(|(_, other)| other.after.contains(&from)).map(|(&to, _)| (from, to)));
    list(edges.iter().map(|edge| edge.1), nodes, count).map(|()| edges)
}

fn edges(
    sim: &Sim,
    graph: CUgraph,
    from: &Array<CUgraphNode>,
    to: &Array<CUgraphNode>,
    count: &mut usize,
) -> Status<Edges> {
    ensure(from.is_null() == to.is_null(), INVALID_VALUE)?;
    let nodes = sim.nodes(graph)?.iter();
    let edges: BTreeSet<_> =
        nodes.flat_map(|(&to, node)| node.after.iter().map(move |&from| (from, to))).collect();
    list(edges.iter().map(|edge| edge.0), from, &mut { *count })?;
    list(edges.iter().map(|edge| edge.1), to, count).map(|()| Edges::from_iter(edges))
}

/// Defines both versions of a function that lists edges.
macro_rules! edge_getters {
    ($($name:ident: $body:ident($of:ty, $first:ident $(, $second:ident)?),)*) => { paste::paste! { $(
        pub(crate) fn [<$name _v1>](
            sim: &mut Sim, of: $of, $first: Array<CUgraphNode>, $($second: Array<CUgraphNode>,)? count: &mut usize,
        ) -> Status {
            [<$name _v2>](sim, of, $first, $($second,)? no_edge_data(), count)
        }

        pub(crate) fn [<$name _v2>](
            sim: &mut Sim, of: $of, $first: Array<CUgraphNode>, $($second: Array<CUgraphNode>,)?
            data: Array<CUgraphEdgeData>, count: &mut usize,
        ) -> Status {
            let edges = $body(sim, of, &$first, $(&$second,)? count)?;
            describe_edges(sim, &edges[..*count], &data, &$first)
        }
    )* } };
}

edge_getters! {
    cuGraphNodeGetDependencies: dependencies(CUgraphNode, nodes),
    cuGraphNodeGetDependentNodes: dependents(CUgraphNode, nodes),
    cuGraphGetEdges: edges(CUgraph, from, to),
}

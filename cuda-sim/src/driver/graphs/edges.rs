//! Adds, removes and lists the edges of graphs.

use std::collections::BTreeSet;
use std::ptr::null;

use super::node::{list, members};
use crate::driver::objects::graph::{Action, Nodes};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// The node that each edge comes from, and the one that it leads to.
type Edges = Vec<(Handle, Handle)>;

/// Fills the edge data that accompanies a [`list`] of `edges`. Those from a kernel to a programmatic dependent one are
/// programmatic, and all others default.
fn describe_edges(
    sim: &Sim,
    edges: &[(Handle, Handle)],
    data: &Array<CUgraphEdgeData>,
    of: &Array<CUgraphNode>,
) -> Status {
    if data.is_null() {
        return Ok(());
    }
    ensure(!of.is_null(), INVALID_VALUE)?;
    let describe = |&(from, to): &(Handle, Handle)| {
        let mut edge = CUgraphEdgeData::default();
        if sim.node(from.raw())?.action.kind() == CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL
            && matches!(&sim.node(to.raw())?.action, Action::Work(Work::Kernel(run)) if run.shape.options.dependent)
        {
            edge.type_ = CUgraphDependencyType::CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC.0 as u8;
            edge.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC as u8;
        }
        Ok(edge)
    };
    let described = edges.iter().map(describe).collect::<Status<Vec<_>>>()?;
    // SAFETY: the array is as long as the list.
    unsafe { data.fill(described) }
}

/// Adds or removes edges. One that is already as it should be is an error.
fn set_edges(
    nodes: &mut Nodes,
    from: &Array<CUgraphNode>,
    to: &Array<CUgraphNode>,
    count: usize,
    present: bool,
) -> Status {
    // SAFETY: the caller of the C function states the count.
    let (from, to) = unsafe { (members(nodes, from, count)?, members(nodes, to, count)?) };
    from.into_iter().zip(to).try_for_each(|(from, to)| {
        let after = &mut nodes.at(to).after;
        ensure(from != to && after.contains(&from) != present, INVALID_VALUE)?;
        after.retain(|&earlier| earlier != from);
        after.extend(present.then_some(from));
        Ok(())
    })
}

/// Defines both versions of a function that changes edges. Edge data is ignored: it only lets nodes overlap, and here
/// they never do.
macro_rules! edge_setters {
    ($($name:ident: $present:literal,)*) => { paste::paste! { $(
        pub(crate) fn [<$name _v1>](
            sim: &mut Sim, graph: CUgraph, from: Array<CUgraphNode>, to: Array<CUgraphNode>, count: usize,
        ) -> Status {
            [<$name _v2>](sim, graph, from, to, null(), count)
        }

        pub(crate) fn [<$name _v2>](
            sim: &mut Sim, graph: CUgraph, from: Array<CUgraphNode>, to: Array<CUgraphNode>,
            _: *const CUgraphEdgeData, count: usize,
        ) -> Status {
            let graph = sim.graph(graph)?;
            if !$present {
                sim.check_removable(graph)?;
            }
            set_edges(&mut sim.graphs.at(graph).nodes, &from, &to, count, $present)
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
            $body(sim, of, &$first, $(&$second,)? count).map(drop)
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

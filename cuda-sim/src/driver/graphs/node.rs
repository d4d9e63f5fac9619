//! The nodes of graphs: how a program adds, changes and lists them.

use std::collections::BTreeSet;
use std::ptr::{null, null_mut};

use CUgraphNodeType as T;

use crate::driver::objects::graph::{Node, Nodes, order};
use crate::driver::objects::launch::Shape;
use crate::driver::objects::transfer::Extent;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::driver::streams::stream::host_work;

/// A child graph's work is copied into its node, so nesting could double it without end.
const MAX_CHILD_WORK: usize = 1 << 16;

/// Reads a list of nodes, which must all be in one graph.
///
/// # Safety
/// The list is null or has `count` elements.
unsafe fn members(nodes: &Nodes, list: &Array<CUgraphNode>, count: usize) -> Status<Vec<Handle>> {
    // SAFETY: the caller vouches for the count.
    let handles = (0..count).map(|index| unsafe { list.get(index) }.map(Handle::of));
    let handles = handles.collect::<Status<Vec<_>>>()?;
    ensure(handles.iter().all(|handle| nodes.contains_key(handle)), INVALID_VALUE).map(|()| handles)
}

/// Answers a request for a list of nodes. If `out` is null, `count` gets the length of the list. Otherwise `out` gets
/// up to `count` nodes, padded with nulls.
fn list(found: impl IntoIterator<Item = Handle>, out: &Array<CUgraphNode>, count: &mut usize) -> Status {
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
        if sim.node(from.raw())?.kind == T::CU_GRAPH_NODE_TYPE_KERNEL
            && matches!(&sim.node(to.raw())?.work[..], [Work::Kernel(run)] if run.shape.options.dependent)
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

impl Sim {
    /// The nodes of a graph, which may still be under capture.
    pub fn nodes(&self, graph: CUgraph) -> Status<&Nodes> {
        match self.captures.get(&Handle::of(graph)) {
            Some(capture) => Ok(&capture.nodes),
            None => self.graph(graph).map(|graph| &graph.nodes),
        }
    }

    fn nodes_mut(&mut self, graph: CUgraph) -> Status<&mut Nodes> {
        self.graph(graph)?;
        Ok(&mut self.graphs.at(Handle::of(graph)).nodes)
    }

    fn graph_of(&self, node: CUgraphNode) -> Status<CUgraph> {
        let node = Handle::of(node);
        let graphs = self.graphs.iter().map(|(handle, graph)| (handle, &graph.nodes));
        let mut all = graphs.chain(self.captures.iter().map(|(handle, capture)| (handle, &capture.nodes)));
        let found = all.find(|(_, nodes)| nodes.contains_key(&node));
        found.map(|(graph, _)| graph.raw()).ok_or_else(|| self.bad_handle("graph node", node, INVALID_VALUE))
    }

    fn node(&self, node: CUgraphNode) -> Status<&Node> {
        Ok(&self.nodes(self.graph_of(node)?)?[&Handle::of(node)])
    }

    fn node_mut(&mut self, node: CUgraphNode) -> Status<&mut Node> {
        Ok(self.nodes_mut(self.graph_of(node)?)?.at(Handle::of(node)))
    }

    fn instantiated(&mut self, executable: CUgraphExec, node: CUgraphNode) -> Status<&mut Node> {
        self.executable(executable)?;
        self.executables.at(Handle::of(executable)).nodes.get_mut(&Handle::of(node)).ok_or(INVALID_VALUE)
    }

    fn add_node(
        &mut self,
        graph: CUgraph,
        after: &Array<CUgraphNode>,
        count: usize,
        node: Node,
    ) -> Status<CUgraphNode> {
        let handle = self.new_handle();
        let nodes = self.nodes_mut(graph)?;
        // SAFETY: the caller of the C function states the count.
        let after = unsafe { members(nodes, after, count)? };
        ensure(BTreeSet::from_iter(&after).len() == count, INVALID_VALUE)?;
        nodes.insert(handle, Node { after, ..node });
        Ok(handle.raw())
    }

    fn kernel_work(&mut self, launch: &CUDA_KERNEL_NODE_PARAMS) -> Status<Work> {
        let (function, context) = match launch.func.is_null() {
            true => (launch.kern.cast(), self.context(launch.ctx)?),
            false => (launch.func, self.current()?),
        };
        let shape = Shape {
            grid: [launch.gridDimX, launch.gridDimY, launch.gridDimZ],
            block: [launch.blockDimX, launch.blockDimY, launch.blockDimZ],
            dynamic_shared: launch.sharedMemBytes,
            options: Default::default(),
        };
        // SAFETY: the two arrays are those of a launch.
        let (arguments, extra) =
            unsafe { (Array::convert(launch.kernelParams)?, Array::convert(launch.extra)?) };
        Ok(Work::Kernel(Arc::new(self.prepare(function, shape, context, &arguments, Some(&extra))?)))
    }

    fn memcpy_work(&self, copy: &CUDA_MEMCPY3D) -> Status<Work> {
        self.described_transfer(copy).map(Work::Copy)
    }

    fn memset_work(&self, fill: &CUDA_MEMSET_NODE_PARAMS) -> Status<Work> {
        let element = match fill.elementSize {
            1 => &(fill.value as u8).to_ne_bytes()[..],
            2 => &(fill.value as u16).to_ne_bytes(),
            4 => &fill.value.to_ne_bytes(),
            _ => return Err(INVALID_VALUE),
        };
        // SAFETY: a memset takes only memory that the driver knows.
        let start = unsafe { Pointer::convert(fill.dst)? };
        self.checked_fill(start, fill.pitch, element, Extent::rectangle(fill.width, fill.height))
            .map(Work::Fill)
    }

    fn host_work(&self, call: &CUDA_HOST_NODE_PARAMS) -> Status<Work> {
        host_work(call.fn_, call.userData as u64)
    }
}

/// Defines the functions that add a kind of node, and that change it in a graph and in an executable graph.
macro_rules! kinds {
    ($($kind:ident $($version:ident)?: $work:ident($parameters:ty $(, $context:ty)?);)*) => { paste::paste! { $(
        pub(crate) fn [<cuGraphAdd $kind Node $($version)?>](
            sim: &mut Sim, node: Out<CUgraphNode>, graph: CUgraph, after: Array<CUgraphNode>, count: usize,
            parameters: &$parameters, $(_: $context)?
        ) -> Status {
            let new = Node::doing(sim.$work(parameters)?);
            node.set(sim.add_node(graph, &after, count, new)?)
        }

        pub(crate) fn [<cuGraph $kind NodeSetParams $($version)?>](
            sim: &mut Sim, node: CUgraphNode, parameters: &$parameters,
        ) -> Status {
            let work = sim.$work(parameters)?;
            sim.node_mut(node)?.replace(work)
        }

        pub(crate) fn [<cuGraphExec $kind NodeSetParams $($version)?>](
            sim: &mut Sim, executable: CUgraphExec, node: CUgraphNode, parameters: &$parameters, $(_: $context)?
        ) -> Status {
            let work = sim.$work(parameters)?;
            sim.instantiated(executable, node)?.replace(work)
        }
    )* } };
}

kinds! {
    Kernel _v2: kernel_work(CUDA_KERNEL_NODE_PARAMS);
    Memcpy: memcpy_work(CUDA_MEMCPY3D, CUcontext);
    Memset: memset_work(CUDA_MEMSET_NODE_PARAMS, CUcontext);
    Host: host_work(CUDA_HOST_NODE_PARAMS);
}

pub(crate) fn cuGraphAddEmptyNode(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
) -> Status {
    node.set(sim.add_node(graph, &after, count, Node::doing(Work::Nothing))?)
}

pub(crate) fn cuGraphAddChildGraphNode(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
    child: CUgraph,
) -> Status {
    let nodes = sim.nodes_without_memory(child)?;
    if nodes.values().map(|node| node.work.len()).sum::<usize>() > MAX_CHILD_WORK {
        return Err(sim.not_modelled(format_args!("a child graph of more than {MAX_CHILD_WORK} operations")));
    }
    let work = order(nodes)?.iter().flat_map(|node| nodes[node].work.clone()).collect();
    node.set(sim.add_node(graph, &after, count, Node::new(T::CU_GRAPH_NODE_TYPE_GRAPH, work))?)
}

pub(crate) fn cuGraphDestroyNode(sim: &mut Sim, node: CUgraphNode) -> Status {
    let (graph, node) = (sim.graph_of(node)?, Handle::of(node));
    sim.nodes_without_memory(graph)?;
    let nodes = sim.nodes_mut(graph)?;
    nodes.remove(&node);
    nodes.values_mut().for_each(|other| other.after.retain(|&earlier| earlier != node));
    sim.note_end(node, "it was destroyed");
    Ok(())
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
            set_edges(sim.nodes_mut(graph)?, &from, &to, count, $present)
        }
    )* } };
}

edge_setters! { cuGraphAddDependencies: true, cuGraphRemoveDependencies: false, }

pub(crate) fn cuGraphNodeSetEnabled(
    sim: &mut Sim,
    executable: CUgraphExec,
    node: CUgraphNode,
    enabled: c_uint,
) -> Status {
    let node = sim.instantiated(executable, node)?;
    ensure(node.kind.0 <= T::CU_GRAPH_NODE_TYPE_MEMSET.0, INVALID_VALUE).map(|()| node.enabled = enabled != 0)
}

pub(crate) fn cuGraphNodeGetType(sim: &mut Sim, node: CUgraphNode, kind: Out<CUgraphNodeType>) -> Status {
    kind.set(sim.node(node)?.kind)
}

pub(crate) fn cuGraphKernelNodeGetParams_v2(
    sim: &mut Sim,
    node: CUgraphNode,
    launch: Out<CUDA_KERNEL_NODE_PARAMS>,
) -> Status {
    let node = sim.node(node)?;
    let (T::CU_GRAPH_NODE_TYPE_KERNEL, [Work::Kernel(run)]) = (node.kind, &node.work[..]) else {
        return Err(INVALID_VALUE);
    };
    launch.set(run.describe())
}

pub(crate) fn cuGraphKernelNodeGetAttribute(
    sim: &mut Sim,
    node: CUgraphNode,
    attribute: CUlaunchAttributeID,
    value: Out<CUlaunchAttributeValue>,
) -> Status {
    let node = sim.node(node)?;
    ensure(node.kind == T::CU_GRAPH_NODE_TYPE_KERNEL, INVALID_VALUE)?;
    // A stand-in's routine counts as a kernel without attributes.
    let options =
        if let [Work::Kernel(run)] = &node.work[..] { run.shape.options } else { Default::default() };
    let mut found = CUlaunchAttributeValue::default();
    match attribute {
        CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            let [x, y, z] = options.cluster.unwrap_or_default();
            (found.clusterDim.x, found.clusterDim.y, found.clusterDim.z) = (x, y, z);
        }
        CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE => {
            found.cooperative = options.cooperative.into()
        }
        other => return Err(sim.not_modelled(format_args!("attribute {} of a kernel node", other.0))),
    }
    value.set(found)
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
    let (all, from) = (sim.nodes(sim.graph_of(node)?)?.iter(), Handle::of(node));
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

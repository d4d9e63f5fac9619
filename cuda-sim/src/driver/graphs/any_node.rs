//! The calls that take a node of any kind, in a `CUgraphNodeParams`.

use std::collections::BTreeMap;
use std::ptr;

use CUgraphNodeType as T;

use super::edges::{edge_data, no_edge_data};
use super::kernel::{cuGraphExecKernelNodeSetParams_v2, cuGraphKernelNodeSetParams_v2};
use super::node::members;
use super::update::cuGraphExecChildGraphNodeSetParams;
use crate::driver::objects::graph::Action;
use crate::driver::objects::launch::Options;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// The parameters of the node's kind. `P` may be the older structure of that kind, with which the newer one begins.
///
/// # Safety
/// `P` is a C structure that a field of the union begins with.
pub(crate) unsafe fn part<P>(parameters: &mut CUgraphNodeParams) -> &mut P {
    // SAFETY: the caller's promise, and any bytes make such a structure.
    unsafe { &mut *ptr::from_mut(&mut parameters.__bindgen_anon_1).cast() }
}

fn checked_kind(parameters: &CUgraphNodeParams) -> Status<T> {
    ensure(parameters.reserved0 == [0; 3] && parameters.reserved2 == 0, INVALID_VALUE)
        .map(|()| parameters.type_)
}

impl Sim {
    /// The action of a kind of node that can be changed, and has no attributes.
    fn changeable_action(&self, parameters: &mut CUgraphNodeParams) -> Status<Action> {
        // SAFETY: each method takes the structure of that kind of node.
        unsafe {
            match parameters.type_ {
                T::CU_GRAPH_NODE_TYPE_MEMCPY => {
                    self.memcpy_action(&part::<CUDA_MEMCPY_NODE_PARAMS>(parameters).copyParams)
                }
                T::CU_GRAPH_NODE_TYPE_EMPTY => Ok(Action::Work(Work::Nothing)),
                T::CU_GRAPH_NODE_TYPE_MEMSET => self.memset_action(part(parameters)),
                T::CU_GRAPH_NODE_TYPE_HOST => self.host_action(part(parameters)),
                T::CU_GRAPH_NODE_TYPE_EVENT_RECORD => self.record_action(*part(parameters)),
                T::CU_GRAPH_NODE_TYPE_WAIT_EVENT => self.wait_action(*part(parameters)),
                T::CU_GRAPH_NODE_TYPE_BATCH_MEM_OP => self.values_action(part(parameters)),
                T::CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL
                | T::CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT
                | T::CU_GRAPH_NODE_TYPE_MEMCPY_BATCH => {
                    Err(self.not_modelled(format_args!("{:?}", parameters.type_)))
                }
                _ => Err(INVALID_VALUE),
            }
        }
    }

    fn new_action(&mut self, graph: Handle, parameters: &mut CUgraphNodeParams) -> Status<Action> {
        // SAFETY: each method takes the structure of that kind of node.
        unsafe {
            match checked_kind(parameters)? {
                T::CU_GRAPH_NODE_TYPE_KERNEL => self.kernel_action(part(parameters), Options::default()),
                T::CU_GRAPH_NODE_TYPE_MEM_ALLOC => self.allocate_action(graph, part(parameters)),
                T::CU_GRAPH_NODE_TYPE_MEM_FREE => self.free_action(graph, *part(parameters)),
                T::CU_GRAPH_NODE_TYPE_CONDITIONAL => self.conditional_action(graph, part(parameters)),
                T::CU_GRAPH_NODE_TYPE_GRAPH => {
                    let CUDA_CHILD_GRAPH_NODE_PARAMS { graph: child, ownership } = *part(parameters);
                    ensure(matches!(ownership.0, 0 | 1), INVALID_VALUE)?;
                    self.child_action(graph, child, ownership.0 == 1)
                }
                _ => self.changeable_action(parameters),
            }
        }
    }
}

pub(crate) fn cuGraphAddNode_v1(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
    parameters: &mut CUgraphNodeParams,
) -> Status {
    cuGraphAddNode_v2(sim, node, graph, after, no_edge_data(), count, parameters)
}

pub(crate) fn cuGraphAddNode_v2(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    data: Array<CUgraphEdgeData>,
    count: usize,
    parameters: &mut CUgraphNodeParams,
) -> Status {
    let (nodes, mut edges) = (sim.nodes(graph)?, BTreeMap::new());
    // SAFETY: the caller states the count of both arrays.
    unsafe {
        for (index, from) in members(nodes, &after, count)?.into_iter().enumerate() {
            edges.extend(
                edge_data((&data, index), nodes[&from].action.kind(), parameters.type_)?
                    .map(|edge| (from, edge)),
            );
        }
    }
    let new = sim.add_node(graph, (after, count), |sim, graph| sim.new_action(graph, parameters))?;
    sim.node_mut(new)?.edges = edges;
    node.set(new)
}

pub(crate) fn cuGraphNodeSetParams(
    sim: &mut Sim,
    node: CUgraphNode,
    parameters: &mut CUgraphNodeParams,
) -> Status {
    let (graph, kind) = (sim.graph_of(node)?, checked_kind(parameters)?);
    ensure(sim.node(node)?.action.kind() == kind, INVALID_VALUE)?;
    if kind == T::CU_GRAPH_NODE_TYPE_KERNEL {
        // SAFETY: it is the structure of that kind.
        return cuGraphKernelNodeSetParams_v2(sim, node, unsafe { part(parameters) });
    }
    if let Action::Child(old) = sim.node(node)?.action {
        sim.check_removable(old)?;
        sim.check_not_captured(old)?;
        sim.node_mut(node)?.action = sim.new_action(graph, parameters)?;
        sim.remove_graph(old, "its node got another graph");
        return Ok(());
    }
    let action = sim.changeable_action(parameters)?;
    sim.node_mut(node)?.replace(action)
}

pub(crate) fn cuGraphExecNodeSetParams(
    sim: &mut Sim,
    executable: CUgraphExec,
    node: CUgraphNode,
    parameters: &mut CUgraphNodeParams,
) -> Status {
    match checked_kind(parameters)? {
        T::CU_GRAPH_NODE_TYPE_KERNEL => {
            // SAFETY: it is the structure of that kind.
            cuGraphExecKernelNodeSetParams_v2(sim, executable, node, unsafe { part(parameters) })
        }
        T::CU_GRAPH_NODE_TYPE_GRAPH => {
            // SAFETY: the structure of that kind begins with the graph.
            cuGraphExecChildGraphNodeSetParams(sim, executable, node, unsafe { *part(parameters) })
        }
        _ => {
            let action = sim.changeable_action(parameters)?;
            sim.instantiated(executable, node)?.replace(action)
        }
    }
}

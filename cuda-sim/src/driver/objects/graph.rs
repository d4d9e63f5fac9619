//! Graphs, their nodes, and executable graphs.

use std::collections::{BTreeMap, BTreeSet};

use CUgraphNodeType as T;

use super::fill::Fill;
use super::given::{Given, Hint};
use super::queue::Ticket;
use super::reservation::{Condition, Reservation};
use super::transfer::Transfer;
use super::user_object::References;
use super::work::Work;
use crate::driver::prelude::*;

/// The nodes of one graph. Handles only grow, so the oldest comes first.
pub(crate) type Nodes = BTreeMap<Handle, Node>;

#[derive(Clone)]
pub(crate) struct Node {
    pub action: Action,
    pub after: Vec<Handle>,
    /// The data of the edges from those that do not have the default.
    pub edges: BTreeMap<Handle, CUgraphEdgeData>,
    /// The node that it is a clone of.
    pub original: Option<Handle>,
    pub enabled: bool,
    /// The attributes of a kernel node that were set, and only concern speed.
    pub hints: BTreeMap<c_uint, Hint>,
}

/// What a node does.
#[derive(Clone)]
pub(crate) enum Action {
    /// A kernel, a host function, or nothing.
    Work(Work),
    Copy(Transfer, Arc<Given<CUDA_MEMCPY3D>>),
    Fill(Fill, CUDA_MEMSET_NODE_PARAMS),
    /// Stream memory operations, and the context that they were given for.
    Values(Vec<Work>, Arc<[Given<CUstreamBatchMemOpParams>]>, Handle),
    RecordEvent(Handle),
    WaitEvent(Handle),
    Allocate(Arc<Reservation>),
    Free(Arc<Reservation>),
    /// A graph that the node owns.
    Child(Handle),
    /// The node owns the bodies.
    Conditional {
        condition: Condition,
        kind: CUgraphConditionalNodeType,
        bodies: Arc<[Handle]>,
    },
}

impl Action {
    pub fn kind(&self) -> CUgraphNodeType {
        match self {
            Self::Work(Work::Kernel(_) | Work::Routine(_)) => T::CU_GRAPH_NODE_TYPE_KERNEL,
            Self::Work(Work::Host(_)) => T::CU_GRAPH_NODE_TYPE_HOST,
            Self::Work(_) => T::CU_GRAPH_NODE_TYPE_EMPTY,
            Self::Copy(..) => T::CU_GRAPH_NODE_TYPE_MEMCPY,
            Self::Fill(..) => T::CU_GRAPH_NODE_TYPE_MEMSET,
            Self::Values(..) => T::CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            Self::RecordEvent(_) => T::CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Self::WaitEvent(_) => T::CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Self::Allocate(_) => T::CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Free(_) => T::CU_GRAPH_NODE_TYPE_MEM_FREE,
            Self::Child(_) => T::CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Conditional { .. } => T::CU_GRAPH_NODE_TYPE_CONDITIONAL,
        }
    }

    /// The graphs that it owns.
    pub fn graphs(&self) -> &[Handle] {
        match self {
            Self::Child(graph) => std::slice::from_ref(graph),
            Self::Conditional { bodies, .. } => bodies,
            _ => &[],
        }
    }

    /// Whether it is a kernel, a copy or a memset.
    pub fn is_device_work(&self) -> bool {
        self.kind().0 <= T::CU_GRAPH_NODE_TYPE_MEMSET.0
    }

    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Allocate(_) | Self::Free(_))
    }

    /// Whether it has a fixed address, so that its graph can be neither copied nor instantiated twice.
    pub fn is_unique(&self) -> bool {
        self.is_memory() || matches!(self, Self::Conditional { .. })
    }

    /// The queued work that it stands for, apart from events and other graphs.
    pub fn work(&self) -> Vec<Work> {
        match self {
            Self::Work(work) => vec![work.clone()],
            Self::Copy(copy, _) => vec![Work::Copy(copy.clone())],
            Self::Fill(fill, _) => vec![Work::Fill(fill.clone())],
            Self::Values(work, ..) => work.clone(),
            Self::Allocate(memory) | Self::Free(memory) => vec![Work::Scramble(memory.storage.clone())],
            Self::RecordEvent(_) | Self::WaitEvent(_) | Self::Child(_) | Self::Conditional { .. } => {
                Vec::new()
            }
        }
    }
}

impl Node {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            after: Vec::new(),
            edges: BTreeMap::new(),
            original: None,
            enabled: true,
            hints: BTreeMap::new(),
        }
    }

    pub fn doing(work: Work) -> Self {
        Self::new(Action::Work(work))
    }

    /// Gives it another action of the same kind.
    pub fn replace(&mut self, action: Action) -> Status {
        ensure(action.kind() == self.action.kind(), INVALID_VALUE).map(|()| self.action = action)
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Nodes,
    /// The graph with the node that owns this one.
    pub parent: Option<Handle>,
    /// The conditional handles that no node has taken yet.
    pub conditions: Vec<Condition>,
    pub user_objects: References,
    /// Only a graph that the program has to destroy has one.
    pub tracked: Option<Tracked>,
}

/// An executable graph's copy of one graph.
pub(crate) struct Plan {
    /// Under their handles in the graph.
    pub nodes: Nodes,
    pub order: Vec<Handle>,
    pub user_objects: References,
}

pub(crate) struct Executable {
    /// The graph that it was made from and all graphs within that, under their handles.
    pub plans: BTreeMap<Handle, Plan>,
    pub root: Handle,
    /// The graph that it was made from, or last updated from.
    pub source: Handle,
    /// The executable graph is destroyed with this context. The graph that it was made from is not.
    pub context: Handle,
    pub flags: c_ulonglong,
    /// The end of its latest launch, which the next one waits for.
    pub last_launch: Option<Ticket>,
    pub _tracked: Tracked,
}

/// An order in which the nodes can run, unless they form a cycle.
pub(crate) fn order(nodes: &Nodes) -> Status<Vec<Handle>> {
    let mut followers = BTreeMap::<_, Vec<_>>::new();
    for (&handle, node) in nodes {
        node.after.iter().for_each(|&earlier| followers.entry(earlier).or_default().push(handle));
    }
    let mut waiting: BTreeMap<_, _> =
        nodes.iter().map(|(&handle, node)| (handle, node.after.len())).collect();
    let mut ready: BTreeSet<_> = nodes.keys().copied().filter(|handle| waiting[handle] == 0).collect();
    let mut order = Vec::new();
    while let Some(handle) = ready.pop_first() {
        order.push(handle);
        for follower in followers.remove(&handle).unwrap_or_default() {
            *waiting.at(follower) -= 1;
            ready.extend((waiting[&follower] == 0).then_some(follower));
        }
    }
    ensure(order.len() == nodes.len(), INVALID_VALUE).map(|()| order)
}

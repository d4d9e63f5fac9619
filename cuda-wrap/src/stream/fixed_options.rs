//! The launch options of a graph's kernels that an update in place must not change.
//!
//! The driver reports success for one that changes a cluster size, but the kernel then runs with the old size, or with
//! a mixture of both. Nor does it promise to change the kind of an edge, and a programmatic one that stayed would let a
//! kernel that does not wait start early. Libraries use these options too, so only the graph itself can tell them.

use std::ptr;

use cuda_sys::driver::{CUgraph, CUgraphEdgeData, CUgraphNode, CUgraphNodeType, CUlaunchAttributeID};

use crate::checked;
use crate::device::{Device, Version, driver_version};
use crate::error::Result;
use crate::ffi::fetch;

/// The first driver whose graphs have programmatic edges.
pub(crate) const PROGRAMMATIC_EDGES: Version = Version::new(12, 3);

/// In the order in which an update pairs the nodes.
#[derive(PartialEq)]
pub(super) struct FixedOptions(Vec<Node>);

/// Empty for a node that is no kernel.
#[derive(Default, PartialEq)]
struct Node {
    /// The launch's cluster size or the kernel's own, and the grid, from which the driver works out the number of
    /// clusters that the kernel reads.
    clusters: Option<([u32; 3], [u32; 3])>,
    /// The type and the ports of each edge that leads here.
    edges: Vec<[u8; 3]>,
}

impl FixedOptions {
    /// # Safety
    ///
    /// `graph` and its kernels are alive, and its context, which is on `device`, is current.
    pub(super) unsafe fn of(graph: CUgraph, device: Device) -> Result<Self> {
        let mut count = 0;
        // A device has both options or neither.
        if device.cluster_launch()? {
            // SAFETY: the caller's promise, and the out-pointer is valid.
            unsafe { checked::cuGraphGetNodes(graph, ptr::null_mut(), &raw mut count) }?;
        }
        if count == 0 {
            return Ok(Self(Vec::new()));
        }
        let mut nodes = vec![ptr::null_mut(); count];
        // SAFETY: the caller's promise, and there is room for `count` nodes.
        unsafe { checked::cuGraphGetNodes(graph, nodes.as_mut_ptr(), &raw mut count) }?;
        let with_edges = driver_version()? >= PROGRAMMATIC_EDGES;
        // SAFETY: the caller's promise.
        nodes.into_iter().map(|node| unsafe { describe(node, with_edges) }).collect::<Result<_>>().map(Self)
    }
}

/// # Safety
///
/// As for [`FixedOptions::of`], of the node's graph.
unsafe fn describe(node: CUgraphNode, with_edges: bool) -> Result<Node> {
    let mut kind = CUgraphNodeType::CU_GRAPH_NODE_TYPE_EMPTY;
    // SAFETY: the caller's promise, and the out-pointer is valid.
    unsafe { checked::cuGraphNodeGetType(node, &raw mut kind) }?;
    if kind != CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL {
        return Ok(Node::default());
    }
    let attribute = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    // SAFETY: as above, and the attribute says which field of the union is set.
    let size =
        unsafe { fetch(|value| checked::cuGraphKernelNodeGetAttribute(node, attribute, value))?.clusterDim };
    let mut clusters = None;
    if size.x != 0 {
        // SAFETY: the caller's promise, and the out-pointer is valid.
        let launch = fetch(|launch| unsafe { checked::cuGraphKernelNodeGetParams_v2(node, launch) })?;
        clusters = Some(([size.x, size.y, size.z], [launch.gridDimX, launch.gridDimY, launch.gridDimZ]));
    }
    // SAFETY: the caller's promise.
    let edges = if with_edges { unsafe { edges_to(node) }? } else { Vec::new() };
    Ok(Node { clusters, edges })
}

/// # Safety
///
/// `node` is alive.
unsafe fn edges_to(node: CUgraphNode) -> Result<Vec<[u8; 3]>> {
    let mut count = 0;
    // SAFETY: the caller's promise, and the out-pointer is valid.
    unsafe {
        checked::cuGraphNodeGetDependencies_v2(node, ptr::null_mut(), ptr::null_mut(), &raw mut count)
    }?;
    let (mut from, mut edges) = (vec![ptr::null_mut(); count], vec![CUgraphEdgeData::default(); count]);
    if count > 0 {
        // SAFETY: the caller's promise, and both lists have room for `count` edges.
        unsafe {
            checked::cuGraphNodeGetDependencies_v2(
                node,
                from.as_mut_ptr(),
                edges.as_mut_ptr(),
                &raw mut count,
            )
        }?;
    }
    Ok(edges.iter().map(|edge| [edge.type_, edge.from_port, edge.to_port]).collect())
}

//! The cluster size of each node of a graph.
//!
//! The driver reports success for an update in place that changes one, but the kernel then runs with the old size, or
//! with a mixture of both. Libraries launch in clusters too, so only the graph itself can tell the sizes.

use std::ptr;

use cuda_sys::driver::{CUgraph, CUgraphNode, CUgraphNodeType, CUlaunchAttributeID};

use crate::checked;
use crate::device::Device;
use crate::error::Result;
use crate::ffi::fetch;

/// In the order in which an update pairs the nodes, with zeros for a node that has none.
#[derive(PartialEq)]
pub(super) struct ClusterSizes(Vec<[u32; 3]>);

impl ClusterSizes {
    /// # Safety
    ///
    /// `graph` and its kernels are alive, and its context, which is on `device`, is current.
    pub(super) unsafe fn of(graph: CUgraph, device: Device) -> Result<Self> {
        let mut count = 0;
        if device.cluster_launch()? {
            // SAFETY: the caller's promise, and the out-pointer is valid.
            unsafe { checked::cuGraphGetNodes(graph, ptr::null_mut(), &raw mut count) }?;
        }
        let mut nodes = vec![ptr::null_mut(); count];
        if count > 0 {
            // SAFETY: the caller's promise, and there is room for `count` nodes.
            unsafe { checked::cuGraphGetNodes(graph, nodes.as_mut_ptr(), &raw mut count) }?;
        }
        // SAFETY: the caller's promise.
        nodes.into_iter().map(|node| unsafe { size_of_node(node) }).collect::<Result<_>>().map(Self)
    }
}

/// The launch's size, or the kernel's own.
///
/// # Safety
///
/// As for [`ClusterSizes::of`], of the node's graph.
unsafe fn size_of_node(node: CUgraphNode) -> Result<[u32; 3]> {
    let mut kind = CUgraphNodeType::CU_GRAPH_NODE_TYPE_EMPTY;
    // SAFETY: the caller's promise, and the out-pointer is valid.
    unsafe { checked::cuGraphNodeGetType(node, &raw mut kind) }?;
    if kind != CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL {
        return Ok([0; 3]);
    }
    let attribute = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    // SAFETY: as above, and the attribute says which field of the union is set.
    let size =
        unsafe { fetch(|value| checked::cuGraphKernelNodeGetAttribute(node, attribute, value))?.clusterDim };
    Ok([size.x, size.y, size.z])
}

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

/// A cluster's size and the grid, from which the driver works out the number of clusters that the kernel reads.
type Sizes = Option<([u32; 3], [u32; 3])>;

/// In the order in which an update pairs the nodes.
#[derive(PartialEq)]
pub(super) struct ClusterSizes(Vec<Sizes>);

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

/// The cluster is the launch's, or the kernel's own.
///
/// # Safety
///
/// As for [`ClusterSizes::of`], of the node's graph.
unsafe fn size_of_node(node: CUgraphNode) -> Result<Sizes> {
    let mut kind = CUgraphNodeType::CU_GRAPH_NODE_TYPE_EMPTY;
    // SAFETY: the caller's promise, and the out-pointer is valid.
    unsafe { checked::cuGraphNodeGetType(node, &raw mut kind) }?;
    if kind != CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL {
        return Ok(None);
    }
    let attribute = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    // SAFETY: as above, and the attribute says which field of the union is set.
    let size =
        unsafe { fetch(|value| checked::cuGraphKernelNodeGetAttribute(node, attribute, value))?.clusterDim };
    if size.x == 0 {
        return Ok(None);
    }
    // SAFETY: the caller's promise, and the out-pointer is valid.
    let launch = fetch(|launch| unsafe { checked::cuGraphKernelNodeGetParams_v2(node, launch) })?;
    Ok(Some(([size.x, size.y, size.z], [launch.gridDimX, launch.gridDimY, launch.gridDimZ])))
}

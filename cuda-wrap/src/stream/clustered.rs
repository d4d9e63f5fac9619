//! Which nodes of a graph run in clusters.
//!
//! When an update in place replaces such a kernel by one without a cluster size, the driver reports success and keeps
//! the old size. Libraries launch such kernels too, so only the graph itself can tell where they are.

use std::ptr;

use cuda_sys::driver::{
    CUfunction_attribute, CUgraph, CUgraphNode, CUgraphNodeType, CUlaunchAttributeID, CUresult,
};

use crate::checked;
use crate::device::Device;
use crate::error::Result;
use crate::ffi::fetch;

/// For each node, in the order in which an update pairs them: whether it has a cluster size, if the driver tells.
pub(super) struct Clustered(Vec<Option<bool>>);

impl Clustered {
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
        let refusals = [CUresult::CUDA_ERROR_INVALID_VALUE, CUresult::CUDA_ERROR_INVALID_HANDLE];
        // SAFETY: the caller's promise.
        let ask = |node| match unsafe { has_cluster(node, device) } {
            Err(error) if refusals.into_iter().any(|status| error.is(status)) => Ok(None),
            answer => answer.map(Some),
        };
        nodes.into_iter().map(ask).collect::<Result<_>>().map(Self)
    }

    /// Whether an update to `new` would leave no old cluster size behind.
    pub(super) fn can_become(&self, new: &Self) -> bool {
        self.0.iter().zip(&new.0).all(|(&old, &new)| old == Some(false) || new == Some(true))
    }
}

/// # Safety
///
/// As for [`Clustered::of`], of the node's graph.
unsafe fn has_cluster(node: CUgraphNode, device: Device) -> Result<bool> {
    let (given, own) = (
        CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        CUfunction_attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
    );
    // SAFETY: the caller's promise. The out-pointers are valid, and the attribute says which field of the union is set.
    unsafe {
        let mut kind = CUgraphNodeType::CU_GRAPH_NODE_TYPE_EMPTY;
        checked::cuGraphNodeGetType(node, &raw mut kind)?;
        if kind != CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL {
            return Ok(false);
        }
        if fetch(|value| checked::cuGraphKernelNodeGetAttribute(node, given, value))?.clusterDim.x != 0 {
            return Ok(true);
        }
        let launch = fetch(|launch| checked::cuGraphKernelNodeGetParams_v2(node, launch))?;
        let width = fetch(|width| match launch.func.is_null() {
            true => checked::cuKernelGetAttribute(width, own, launch.kern, device.as_raw()),
            false => checked::cuFuncGetAttribute(width, own, launch.func),
        });
        width.map(|width| width != 0)
    }
}

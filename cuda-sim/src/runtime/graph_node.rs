//! The nodes whose parameters the runtime words differently from the driver: kernels and copies.

use std::ptr::null_mut;

use cuda_sys::runtime::{
    cudaExtent, cudaKernelNodeParams, cudaMemcpy3DParms, cudaMemcpyKind, cudaPitchedPtr, cudaPos, dim3,
};

use super::copy::{INVALID_DIRECTION, direction};
use super::graph::{NewNode, Nodes};
use crate::driver::api as driver;
use crate::driver::objects::function::Owner;
use crate::driver::objects::graph::Action;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    fn driver_launch(&mut self, launch: &cudaKernelNodeParams) -> Status<CUDA_KERNEL_NODE_PARAMS> {
        let cudaKernelNodeParams { func, gridDim, blockDim, sharedMemBytes, kernelParams, extra } = *launch;
        // Unlike a launch, a node takes a library's kernel but no function of a module.
        self.bind()?;
        let function = self.functions.get(&Handle::of(func));
        ensure(!function.is_some_and(|function| matches!(function.owner, Owner::Module(_))), INVALID_HANDLE)?;
        Ok(CUDA_KERNEL_NODE_PARAMS {
            func: self.kernel(func)?,
            gridDimX: gridDim.x,
            gridDimY: gridDim.y,
            gridDimZ: gridDim.z,
            blockDimX: blockDim.x,
            blockDimY: blockDim.y,
            blockDimZ: blockDim.z,
            sharedMemBytes,
            kernelParams,
            extra,
            ..Default::default()
        })
    }

    fn driver_row(
        &mut self,
        to: Pointer,
        from: Pointer,
        len: usize,
        kind: cudaMemcpyKind,
    ) -> Status<CUDA_MEMCPY3D> {
        let row =
            |start: Pointer| cudaPitchedPtr { ptr: start.address() as *mut c_void, ..Default::default() };
        let extent = cudaExtent { width: len, height: 1, depth: 1 };
        self.driver_copy(&cudaMemcpy3DParms {
            dstPtr: row(to),
            srcPtr: row(from),
            extent,
            kind,
            ..Default::default()
        })
    }

    fn driver_row_to_symbol(
        &mut self,
        symbol: *const c_void,
        from: Pointer,
        len: usize,
        offset: usize,
        kind: cudaMemcpyKind,
    ) -> Status<CUDA_MEMCPY3D> {
        let to = self.symbol_range(symbol, offset, len)?;
        ensure(direction(kind)?.1 || kind == cudaMemcpyKind::cudaMemcpyDefault, INVALID_DIRECTION)?;
        self.driver_row(to, from, len, kind)
    }

    fn driver_row_from_symbol(
        &mut self,
        to: Pointer,
        symbol: *const c_void,
        len: usize,
        offset: usize,
        kind: cudaMemcpyKind,
    ) -> Status<CUDA_MEMCPY3D> {
        let from = self.symbol_range(symbol, offset, len)?;
        ensure(direction(kind)?.0 || kind == cudaMemcpyKind::cudaMemcpyDefault, INVALID_DIRECTION)?;
        self.driver_row(to, from, len, kind)
    }

    /// The reverse of [`Self::driver_copy`].
    fn runtime_copy(&self, copy: &CUDA_MEMCPY3D) -> Status<cudaMemcpy3DParms> {
        use CUmemorytype as T;
        // The array or the memory of one end, its corner, and the size of an array's elements.
        let end = |(kind, host, device, array): (T, *const c_void, u64, CUarray),
                   [pitch, ysize, x, y, z]: [usize; 5]| {
            let (array, ptr, element) = match kind {
                T::CU_MEMORYTYPE_ARRAY => (array, null_mut(), self.array(array)?.layout.element_bytes()),
                T::CU_MEMORYTYPE_HOST => (null_mut(), host.cast_mut(), 1),
                _ => (null_mut(), device as *mut c_void, 1),
            };
            let pitch = if ptr.is_null() { 0 } else { pitch };
            Ok((
                array.cast(),
                cudaPitchedPtr { ptr, pitch, xsize: 0, ysize },
                cudaPos { x: x / element, y, z },
                element,
            ))
        };
        let (srcArray, srcPtr, srcPos, from_element) = end(
            (copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray),
            [copy.srcPitch, copy.srcHeight, copy.srcXInBytes, copy.srcY, copy.srcZ],
        )?;
        let (dstArray, dstPtr, dstPos, to_element) = end(
            (copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray),
            [copy.dstPitch, copy.dstHeight, copy.dstXInBytes, copy.dstY, copy.dstZ],
        )?;
        let on_device = |kind| matches!(kind, T::CU_MEMORYTYPE_DEVICE | T::CU_MEMORYTYPE_ARRAY);
        let kind = match (on_device(copy.srcMemoryType), on_device(copy.dstMemoryType)) {
            (false, false) => cudaMemcpyKind::cudaMemcpyDefault,
            (false, true) => cudaMemcpyKind::cudaMemcpyHostToDevice,
            (true, false) => cudaMemcpyKind::cudaMemcpyDeviceToHost,
            (true, true) => cudaMemcpyKind::cudaMemcpyDeviceToDevice,
        };
        let width = copy.WidthInBytes / from_element.max(to_element);
        let extent = cudaExtent { width, height: copy.Height, depth: copy.Depth };
        Ok(cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind })
    }
}

/// Defines the functions that add a kind of node, and that change it in a graph and in an executable graph. The
/// method `$convert` makes the driver's parameters of their last arguments.
macro_rules! converting {
    ($(
        $kind:ident $($form:literal)?: $convert:ident($($arg:ident: $ty:ty),*) => $($version:ident)? $(, $context:expr)?;
    )*) => { paste::paste! { $(
        #[allow(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaGraphAdd $kind Node $($form)?>](
            sim: &mut Sim, node: NewNode, graph: CUgraph, after: Nodes, count: usize, $($arg: $ty),*
        ) -> Status {
            let parameters = sim.$convert($($arg),*)?;
            driver::[<cuGraphAdd $kind Node $($version)?>](sim, node, graph, after, count, &parameters, $($context)?)
        }

        pub(crate) fn [<cudaGraph $kind NodeSetParams $($form)?>](
            sim: &mut Sim, node: CUgraphNode, $($arg: $ty),*
        ) -> Status {
            let parameters = sim.$convert($($arg),*)?;
            driver::[<cuGraph $kind NodeSetParams $($version)?>](sim, node, &parameters)
        }

        #[allow(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn [<cudaGraphExec $kind NodeSetParams $($form)?>](
            sim: &mut Sim, executable: CUgraphExec, node: CUgraphNode, $($arg: $ty),*
        ) -> Status {
            let parameters = sim.$convert($($arg),*)?;
            driver::[<cuGraphExec $kind NodeSetParams $($version)?>](sim, executable, node, &parameters, $($context)?)
        }
    )* } };
}

converting! {
    Kernel: driver_launch(launch: &cudaKernelNodeParams) => _v2;
    Memcpy: driver_copy(copy: &cudaMemcpy3DParms) =>, null_mut();
    Memcpy "1D": driver_row(to: Pointer, from: Pointer, len: usize, kind: cudaMemcpyKind) =>, null_mut();
    Memcpy "ToSymbol": driver_row_to_symbol(
        symbol: *const c_void, from: Pointer, len: usize, offset: usize, kind: cudaMemcpyKind
    ) =>, null_mut();
    Memcpy "FromSymbol": driver_row_from_symbol(
        to: Pointer, symbol: *const c_void, len: usize, offset: usize, kind: cudaMemcpyKind
    ) =>, null_mut();
}

pub(crate) fn cudaGraphKernelNodeGetParams(
    sim: &mut Sim,
    node: CUgraphNode,
    out: Out<cudaKernelNodeParams>,
) -> Status {
    sim.bind()?;
    let launch = sim.kernel_parameters(node)?;
    out.set(cudaKernelNodeParams {
        func: sim.stub_of(launch.func).ok_or(super::kernel::INVALID_DEVICE_FUNCTION)?.cast_mut(),
        gridDim: dim3 { x: launch.gridDimX, y: launch.gridDimY, z: launch.gridDimZ },
        blockDim: dim3 { x: launch.blockDimX, y: launch.blockDimY, z: launch.blockDimZ },
        sharedMemBytes: launch.sharedMemBytes,
        kernelParams: launch.kernelParams,
        extra: launch.extra,
    })
}

pub(crate) fn cudaGraphMemcpyNodeGetParams(
    sim: &mut Sim,
    node: CUgraphNode,
    out: Out<cudaMemcpy3DParms>,
) -> Status {
    sim.bind()?;
    let Action::Copy(_, given) = &sim.node(node)?.action else { return Err(INVALID_VALUE) };
    out.set(sim.runtime_copy(&given.0)?)
}

/// The functions for a node of any kind. They take `cudaGraphNodeParams` as the driver's structure, from which it
/// differs only in the kinds that [`Sim::driver_node`] converts.
pub(crate) mod v13 {
    use CUgraphNodeType as T;
    use cuda_sys::runtime::cudaMemcpyNodeParams;

    use super::*;
    use crate::driver::api::part;

    impl Sim {
        fn driver_node(&mut self, mut parameters: CUgraphNodeParams) -> Status<CUgraphNodeParams> {
            self.bind()?;
            // SAFETY: the fields of each kind begin with these structures, first the runtime's and then the driver's.
            unsafe {
                match parameters.type_ {
                    T::CU_GRAPH_NODE_TYPE_KERNEL => {
                        *part(&mut parameters) = self.driver_launch(part(&mut parameters))?
                    }
                    T::CU_GRAPH_NODE_TYPE_MEMCPY => {
                        let copy =
                            self.driver_copy(&part::<cudaMemcpyNodeParams>(&mut parameters).copyParams)?;
                        parameters.__bindgen_anon_1.memcpy.copyParams = copy;
                    }
                    T::CU_GRAPH_NODE_TYPE_CONDITIONAL => {
                        parameters.__bindgen_anon_1.conditional.ctx = self.current()?.raw()
                    }
                    _ => {}
                }
            }
            Ok(parameters)
        }
    }

    pub(crate) fn cudaGraphAddNode(
        sim: &mut Sim,
        node: NewNode,
        graph: CUgraph,
        after: Nodes,
        edges: Array<CUgraphEdgeData>,
        count: usize,
        parameters: &mut CUgraphNodeParams,
    ) -> Status {
        let mut converted = sim.driver_node(*parameters)?;
        driver::cuGraphAddNode_v2(sim, node, graph, after, edges, count, &mut converted)?;
        let (given, answer) = (&mut parameters.__bindgen_anon_1, converted.__bindgen_anon_1);
        // SAFETY: the kind says which field of the union is set.
        unsafe {
            match parameters.type_ {
                T::CU_GRAPH_NODE_TYPE_MEM_ALLOC => given.alloc.dptr = answer.alloc.dptr,
                T::CU_GRAPH_NODE_TYPE_CONDITIONAL => {
                    given.conditional.phGraph_out = answer.conditional.phGraph_out
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn cudaGraphNodeSetParams(
        sim: &mut Sim,
        node: CUgraphNode,
        parameters: &mut CUgraphNodeParams,
    ) -> Status {
        let mut converted = sim.driver_node(*parameters)?;
        driver::cuGraphNodeSetParams(sim, node, &mut converted)
    }

    pub(crate) fn cudaGraphExecNodeSetParams(
        sim: &mut Sim,
        executable: CUgraphExec,
        node: CUgraphNode,
        parameters: &mut CUgraphNodeParams,
    ) -> Status {
        let mut converted = sim.driver_node(*parameters)?;
        driver::cuGraphExecNodeSetParams(sim, executable, node, &mut converted)
    }
}

pub(crate) mod v12 {
    pub(crate) use super::v13::{
        cudaGraphAddNode as cudaGraphAddNode_v2, cudaGraphExecNodeSetParams, cudaGraphNodeSetParams,
    };
    use super::*;

    pub(crate) fn cudaGraphAddNode(
        sim: &mut Sim,
        node: NewNode,
        graph: CUgraph,
        after: Nodes,
        count: usize,
        parameters: &mut CUgraphNodeParams,
    ) -> Status {
        cudaGraphAddNode_v2(sim, node, graph, after, driver::no_edge_data(), count, parameters)
    }
}

//! Kernel nodes, and their attributes.

use CUlaunchAttributeID as A;

use crate::driver::objects::function::Owner;
use crate::driver::objects::given::Hint;
use crate::driver::objects::graph::{Action, Node};
use crate::driver::objects::launch::{Options, Shape};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// The attributes that only concern speed.
const HINTS: [A; 5] = [
    A::CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    A::CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
    A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
    A::CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
];

impl Node {
    /// Fails unless it is a kernel node. A stand-in's routine counts as a kernel without attributes.
    fn options(&self) -> Status<Options> {
        match &self.action {
            Action::Work(Work::Kernel(run)) => Ok(run.shape.options),
            Action::Work(Work::Routine(_)) => Ok(Options::default()),
            _ => Err(INVALID_VALUE),
        }
    }

    /// The options that outlast a change of the kernel: all but a cluster size that came from the kernel's code.
    fn lasting_options(&self) -> Status<Options> {
        let mut options = self.options()?;
        if let Action::Work(Work::Kernel(run)) = &self.action {
            options.cluster.take_if(|_| run.program.kernels[run.index].cluster.is_some());
        }
        Ok(options)
    }
}

impl Sim {
    pub fn kernel_action(&mut self, launch: &CUDA_KERNEL_NODE_PARAMS, options: Options) -> Status<Action> {
        let (function, context) = match launch.func.is_null() {
            true => (launch.kern.cast(), self.context(launch.ctx)?),
            false => (launch.func, self.context_of_function(launch.func)?),
        };
        let shape = Shape {
            grid: [launch.gridDimX, launch.gridDimY, launch.gridDimZ],
            block: [launch.blockDimX, launch.blockDimY, launch.blockDimZ],
            dynamic_shared: launch.sharedMemBytes,
            options,
        };
        // SAFETY: the two arrays are those of a launch.
        let (arguments, extra) =
            unsafe { (Array::convert(launch.kernelParams)?, Array::convert(launch.extra)?) };
        let run = self.prepare(function, shape, context, &arguments, Some(&extra))?;
        Ok(Action::Work(Work::Kernel(Arc::new(run))))
    }

    /// The context of a module's function, and otherwise the current one.
    fn context_of_function(&self, function: CUfunction) -> Status<Handle> {
        match self.functions.get(&Handle::of(function)).map(|function| &function.owner) {
            Some(Owner::Module(module)) => self.context(self.modules[module].context.raw()),
            _ => self.current(),
        }
    }

    pub fn kernel_parameters(&self, node: CUgraphNode) -> Status<CUDA_KERNEL_NODE_PARAMS> {
        let Action::Work(Work::Kernel(run)) = &self.node(node)?.action else { return Err(INVALID_VALUE) };
        let ctx = self.modules.get(&run.module).map_or(std::ptr::null_mut(), |module| module.context.raw());
        Ok(CUDA_KERNEL_NODE_PARAMS { ctx, ..run.describe() })
    }

    fn set_options(&mut self, node: CUgraphNode, options: Options) -> Status {
        let action = self.kernel_action(&self.kernel_parameters(node)?, options)?;
        self.node_mut(node)?.replace(action)
    }
}

pub(crate) fn cuGraphAddKernelNode_v2(
    sim: &mut Sim,
    node: Out<CUgraphNode>,
    graph: CUgraph,
    after: Array<CUgraphNode>,
    count: usize,
    launch: &CUDA_KERNEL_NODE_PARAMS,
) -> Status {
    node.set(sim.add_node(graph, (after, count), |sim, _| sim.kernel_action(launch, Options::default()))?)
}

pub(crate) fn cuGraphKernelNodeGetParams_v2(
    sim: &mut Sim,
    node: CUgraphNode,
    launch: Out<CUDA_KERNEL_NODE_PARAMS>,
) -> Status {
    launch.set(sim.kernel_parameters(node)?)
}

pub(crate) fn cuGraphKernelNodeSetParams_v2(
    sim: &mut Sim,
    node: CUgraphNode,
    launch: &CUDA_KERNEL_NODE_PARAMS,
) -> Status {
    let options = sim.node(node)?.lasting_options()?;
    let action = sim.kernel_action(launch, options)?;
    sim.node_mut(node)?.replace(action)
}

pub(crate) fn cuGraphExecKernelNodeSetParams_v2(
    sim: &mut Sim,
    executable: CUgraphExec,
    node: CUgraphNode,
    launch: &CUDA_KERNEL_NODE_PARAMS,
) -> Status {
    let options = sim.instantiated(executable, node)?.lasting_options()?;
    let action = sim.kernel_action(launch, options)?;
    sim.instantiated(executable, node)?.replace(action)
}

pub(crate) fn cuGraphKernelNodeGetAttribute(
    sim: &mut Sim,
    node: CUgraphNode,
    attribute: A,
    value: Out<CUlaunchAttributeValue>,
) -> Status {
    let node = sim.node(node)?;
    let (options, mut found) = (node.options()?, CUlaunchAttributeValue::default());
    match attribute {
        A::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
            let [x, y, z] = options.cluster.unwrap_or_default();
            (found.clusterDim.x, found.clusterDim.y, found.clusterDim.z) = (x, y, z);
        }
        A::CU_LAUNCH_ATTRIBUTE_COOPERATIVE => found.cooperative = options.cooperative.into(),
        A::CU_LAUNCH_ATTRIBUTE_PRIORITY => found.priority = options.priority.unwrap_or(0),
        A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP => {
            found.memSyncDomainMap = CUlaunchMemSyncDomainMap { default_: 0, remote: 1 };
        }
        A::CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE => {
            found.clusterSchedulingPolicyPreference =
                CUclusterSchedulingPolicy::CU_CLUSTER_SCHEDULING_POLICY_SPREAD;
        }
        A::CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => {}
        _ => ensure(HINTS.contains(&attribute), INVALID_VALUE)?,
    }
    value.set(node.hints.get(&attribute.0).map_or(found, |hint| hint.0))
}

pub(crate) fn cuGraphKernelNodeSetAttribute(
    sim: &mut Sim,
    node: CUgraphNode,
    attribute: A,
    value: &CUlaunchAttributeValue,
) -> Status {
    let mut options = sim.node(node)?.options()?;
    let one = CUlaunchAttribute { id: attribute, value: *value, ..Default::default() };
    // SAFETY: it is one attribute.
    let given = || unsafe { sim.launch_options(&raw const one, 1) };
    match attribute {
        A::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => options.cluster = given()?.cluster,
        A::CU_LAUNCH_ATTRIBUTE_COOPERATIVE => options.cooperative = given()?.cooperative,
        A::CU_LAUNCH_ATTRIBUTE_PRIORITY => options.priority = given()?.priority,
        A::CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE => {
            // SAFETY: the attribute says which field of the union is set.
            let is_wanted = unsafe { value.deviceUpdatableKernelNode.deviceUpdatable } != 0;
            return if is_wanted {
                Err(sim.not_modelled("kernel nodes that the device can update"))
            } else {
                Ok(())
            };
        }
        _ => {
            ensure(HINTS.contains(&attribute), INVALID_VALUE)?;
            sim.node_mut(node)?.hints.insert(attribute.0, Hint::checked(attribute, value)?);
            return Ok(());
        }
    }
    sim.set_options(node, options)
}

pub(crate) fn cuGraphKernelNodeCopyAttributes(sim: &mut Sim, to: CUgraphNode, from: CUgraphNode) -> Status {
    let (from, Options { dependent, .. }) = (sim.node(from)?, sim.node(to)?.options()?);
    let (options, hints) = (Options { dependent, ..from.lasting_options()? }, from.hints.clone());
    sim.set_options(to, options)?;
    sim.node_mut(to)?.hints = hints;
    Ok(())
}

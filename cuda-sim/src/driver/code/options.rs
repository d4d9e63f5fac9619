//! The attributes of a launch, and the rules and the occupancy of clusters and cooperative launches.

use crate::driver::objects::function::Function;
use crate::driver::objects::launch::{Options, Shape};
use crate::driver::objects::limits::{
    CLUSTERED_BLOCKS_PER_MULTIPROCESSOR, MAX_CLUSTER, MULTIPROCESSORS, PORTABLE_CLUSTER, PROCESSOR_GROUPS,
};
use crate::driver::objects::stream::GREATEST_PRIORITY;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

fn count(shape: [u32; 3]) -> u32 {
    shape.into_iter().fold(1, u32::saturating_mul)
}

impl Sim {
    pub fn shape_of(&self, config: &CUlaunchConfig) -> Status<Shape> {
        Ok(Shape {
            grid: [config.gridDimX, config.gridDimY, config.gridDimZ],
            block: [config.blockDimX, config.blockDimY, config.blockDimZ],
            dynamic_shared: config.sharedMemBytes,
            // SAFETY: the caller of the C function states the count.
            options: unsafe { self.launch_options(config.attrs, config.numAttrs)? },
        })
    }

    /// # Safety
    /// `attributes` is null, or points to `count` of them.
    pub unsafe fn launch_options(
        &self,
        attributes: *const CUlaunchAttribute,
        count: c_uint,
    ) -> Status<Options> {
        use CUlaunchAttributeID as A;
        ensure(count == 0 || !attributes.is_null(), INVALID_VALUE)?;
        let mut options = Options::default();
        for index in 0..count as usize {
            // SAFETY: the caller's promise, and the id says which field of the union is set.
            unsafe {
                let CUlaunchAttribute { id, value, .. } = &*attributes.add(index);
                match *id {
                    A::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                        let size = [value.clusterDim.x, value.clusterDim.y, value.clusterDim.z];
                        options.cluster = (size != [0; 3]).then_some(size);
                    }
                    A::CU_LAUNCH_ATTRIBUTE_COOPERATIVE => options.cooperative = value.cooperative != 0,
                    A::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION => {
                        options.dependent = value.programmaticStreamSerializationAllowed != 0;
                    }
                    A::CU_LAUNCH_ATTRIBUTE_PRIORITY => {
                        options.priority = Some(value.priority.clamp(GREATEST_PRIORITY, 0))
                    }
                    // These only concern speed.
                    A::CU_LAUNCH_ATTRIBUTE_IGNORE
                    | A::CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
                    | A::CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE
                    | A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
                    | A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
                    | A::CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {}
                    other => return Err(self.not_modelled(format_args!("launch attribute {}", other.0))),
                }
            }
        }
        Ok(options)
    }
}

impl Function {
    /// The most blocks in a cluster, apart from the kernel's own bound.
    fn max_cluster(&self, device: usize) -> u32 {
        if self.allows_large_clusters(device) { MAX_CLUSTER } else { PORTABLE_CLUSTER }
    }
}

impl Shape {
    /// Checks the cluster and the size of a cooperative grid, and fills in the kernel's own cluster.
    pub fn with_checked_options(mut self, function: &Function, device: usize) -> Status<Self> {
        self.options.cluster = self.checked_cluster(function, device)?;
        if self.options.cooperative {
            ensure(settings().cooperative_launch, NOT_SUPPORTED)?;
            ensure(count(self.grid) <= self.resident_blocks(function, device), COOPERATIVE_LAUNCH_TOO_LARGE)?;
        }
        Ok(self)
    }

    fn checked_cluster(&self, function: &Function, device: usize) -> Status<Option<[u32; 3]>> {
        let kernel = function.kernel();
        let Some(cluster) = self.options.cluster.or(kernel.cluster) else {
            return ensure(!kernel.needs_cluster, INVALID_CLUSTER_SIZE).map(|()| None);
        };
        ensure(settings().clusters, NOT_SUPPORTED)?;
        let fits = kernel.cluster.is_none_or(|required| required == cluster)
            && (1..=function.max_cluster(device)).contains(&count(cluster))
            && kernel.max_cluster.is_none_or(|bound| count(cluster) <= bound)
            && (0..3).all(|axis| self.grid[axis].is_multiple_of(cluster[axis]));
        ensure(fits, INVALID_CLUSTER_SIZE).map(|()| Some(cluster))
    }

    /// How many blocks the device holds at a time. The block is not empty.
    fn resident_blocks(&self, function: &Function, device: usize) -> u32 {
        let each = function.occupancy(count(self.block), self.dynamic_shared as usize, device);
        match self.options.cluster.map(count) {
            Some(size) => {
                let (each, roomy) = (
                    each.min(CLUSTERED_BLOCKS_PER_MULTIPROCESSOR),
                    PROCESSOR_GROUPS.iter().filter(|&&group| group >= size),
                );
                roomy.map(|group| group * each / size * size).sum()
            }
            None => each * MULTIPROCESSORS,
        }
    }
}

impl Sim {
    /// Checks the launch that a query asks about. Returns it, its resident blocks and the device's largest cluster.
    fn asked_launch(&mut self, function: CUfunction, config: &CUlaunchConfig) -> Status<(Shape, u32, u32)> {
        let (mut shape, (function, device)) = (self.shape_of(config)?, self.for_occupancy(function)?);
        ensure(settings().clusters, NOT_SUPPORTED)?;
        ensure(count(shape.grid) > 0 && count(shape.block) > 0, INVALID_VALUE)?;
        shape.options.cluster = shape.checked_cluster(function, device)?;
        Ok((shape, shape.resident_blocks(function, device), function.max_cluster(device)))
    }
}

pub(crate) fn cuOccupancyMaxActiveClusters(
    sim: &mut Sim,
    clusters: Out<c_int>,
    function: CUfunction,
    config: &CUlaunchConfig,
) -> Status {
    let (shape, blocks, _) = sim.asked_launch(function, config)?;
    clusters.set(shape.options.cluster.map_or(0, |cluster| blocks / count(cluster)) as c_int)
}

/// Like the driver, it leaves out the kernel's own size and bound.
pub(crate) fn cuOccupancyMaxPotentialClusterSize(
    sim: &mut Sim,
    size: Out<c_int>,
    function: CUfunction,
    config: &CUlaunchConfig,
) -> Status {
    let (_, blocks, most) = sim.asked_launch(function, config)?;
    size.set(if blocks == 0 { 0 } else { most as c_int })
}

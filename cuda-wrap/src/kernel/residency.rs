//! How many blocks of a kernel a device can run at once, in a cluster or in a cooperative launch.

use std::ffi::c_int;
use std::ptr;

use cuda_sys::driver::{CUfunction_attribute as Attribute, CUlaunchConfig, CUresult};

use super::options::{CLUSTER, COOPERATIVE, Extended, Options};
use super::{Kernel, LaunchConfig, Untyped, limits};
use crate::checked;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;

impl<S> Kernel<S> {
    /// The most blocks in a cluster of this kernel, with the block and the shared memory of `config`. For a kernel
    /// with `__cluster_dims__` it is that size.
    #[doc(alias = "cuOccupancyMaxPotentialClusterSize")]
    pub fn max_cluster_size(&self, config: LaunchConfig) -> Result<u32> {
        self.untyped().query(CLUSTER, LaunchConfig { options: Options::default(), ..config }, largest_cluster)
    }

    /// How many clusters the device holds at a time, with the block, the shared memory and the cluster of `config`.
    /// Its grid is ignored. A kernel with `__cluster_dims__` needs no cluster there.
    #[doc(alias = "cuOccupancyMaxActiveClusters")]
    pub fn max_active_clusters(&self, config: LaunchConfig) -> Result<u32> {
        self.untyped().query(CLUSTER, config, active_clusters)
    }

    /// The most blocks of a [cooperative](LaunchConfig::cooperative) launch, with the block, the shared memory and
    /// any cluster of `config`. Its grid is ignored.
    pub fn max_cooperative_blocks(&self, config: LaunchConfig) -> Result<u32> {
        let cluster = if config.options.has(CLUSTER) { CLUSTER } else { 0 };
        self.untyped().query(COOPERATIVE | cluster, config, cooperative_blocks)
    }

    /// Lets launches of this kernel, through any handle, have clusters of more than the 8 blocks that every device
    /// with clusters allows. [`max_cluster_size`](Self::max_cluster_size) then gives this device's limit.
    #[doc(alias = "CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED")]
    pub fn allow_non_portable_clusters(&self) -> Result<()> {
        self.0.known.require(CLUSTER, self.context().device())?;
        let attribute = Attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
        // SAFETY: the function is of the live context.
        self.call(|| unsafe { checked::cuFuncSetAttribute(self.as_raw(), attribute, 1) })
    }
}

fn count(shape: [i64; 3]) -> u32 {
    shape.iter().product::<i64>() as u32
}

type Query = fn(&Kernel<Untyped>, &LaunchConfig) -> Result<u32>;

impl Kernel<Untyped> {
    /// Asks about one cluster, or one block, of `config`. The device must have the options in `needs`.
    fn query(&self, needs: u8, config: LaunchConfig, query: Query) -> Result<u32> {
        self.0.known.require(needs, self.context().device())?;
        let config = LaunchConfig { grid: self.cluster_of(&config)?.unwrap_or([1; 3]), ..config };
        // Where no launch is possible, the driver answers 0 to some queries and refuses others.
        if let Some(problem) = limits::broken_by_one_cluster(&config, self)? {
            return Err(Error::new(ErrorKind::InvalidInput, problem)
                .with_task(format!("asking about {:?}", self.name())));
        }
        query(self, &config)
    }

    /// The size from `__cluster_dims__`.
    pub(super) fn required_cluster(&self) -> Result<Option<[i64; 3]>> {
        let get = |attribute| self.attribute(attribute).map(i64::from);
        let cluster = [
            get(Attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)?,
            get(Attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)?,
            get(Attribute::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)?,
        ];
        Ok((!cluster.contains(&0)).then_some(cluster))
    }

    fn cluster_of(&self, config: &LaunchConfig) -> Result<Option<[i64; 3]>> {
        config.options.cluster().map_or_else(|| self.required_cluster(), |given| Ok(Some(given)))
    }

    /// Gives `ask` the block and the shared memory of `config`, on a grid of one `cluster`.
    fn ask_driver(
        &self,
        config: &LaunchConfig,
        cluster: [i64; 3],
        ask: impl Fn(*mut c_int, *const CUlaunchConfig) -> Result<()>,
    ) -> Result<u32> {
        let config = LaunchConfig { grid: cluster, options: Options::default(), ..*config };
        let mut extended = Extended::new(&config.with_cluster(cluster))?;
        let config = extended.for_driver(ptr::null_mut());
        self.call(|| fetch(|answer| ask(answer, &raw const config))).map(c_int::unsigned_abs)
    }
}

/// The most blocks in a cluster that the device has room for. The driver leaves out the kernel's own bound, and
/// refuses the question unless it comes with a `cluster` that the kernel can have.
pub(super) fn room_for_cluster(
    kernel: &Kernel<Untyped>,
    config: &LaunchConfig,
    cluster: [i64; 3],
) -> Result<u32> {
    // SAFETY: the function is of the live context, and both pointers are valid.
    kernel.ask_driver(config, cluster, |size, config| unsafe {
        checked::cuOccupancyMaxPotentialClusterSize(size, kernel.as_raw(), config)
    })
}

pub(super) fn largest_cluster(kernel: &Kernel<Untyped>, config: &LaunchConfig) -> Result<u32> {
    if let Some(required) = kernel.required_cluster()? {
        return Ok(count(required));
    }
    // No attribute tells the bound from `.maxclusterrank`, but the driver refuses to count clusters beyond it.
    for size in (1..=room_for_cluster(kernel, config, [1; 3])?).rev() {
        match active_clusters(kernel, &config.with_cluster(size)) {
            Err(error) if error.is(CUresult::CUDA_ERROR_INVALID_CLUSTER_SIZE) => {}
            counted => return counted.map(|_| size),
        }
    }
    Ok(0)
}

fn active_clusters(kernel: &Kernel<Untyped>, config: &LaunchConfig) -> Result<u32> {
    let Some(cluster) = kernel.cluster_of(config)? else {
        let message =
            format!("{:?} has no cluster size; give one with LaunchConfig::with_cluster", kernel.name());
        return Err(Error::new(ErrorKind::InvalidInput, message));
    };
    // SAFETY: the function is of the live context, and both pointers are valid.
    kernel.ask_driver(config, cluster, |clusters, config| unsafe {
        checked::cuOccupancyMaxActiveClusters(clusters, kernel.as_raw(), config)
    })
}

/// The block and any cluster of `config` are within their limits.
pub(super) fn cooperative_blocks(kernel: &Kernel<Untyped>, config: &LaunchConfig) -> Result<u32> {
    Ok(match kernel.cluster_of(config)? {
        Some(cluster) => active_clusters(kernel, config)? * count(cluster),
        None => {
            kernel.max_active_blocks(count(config.block), config.shared_memory())?
                * kernel.context().device().multiprocessor_count()?
        }
    })
}

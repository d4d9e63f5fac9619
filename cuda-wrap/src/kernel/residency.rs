//! How many blocks of a kernel a device can run at once, in a cluster or in a cooperative launch.

use std::ffi::c_int;
use std::ptr;

use cuda_sys::driver::{CUfunction_attribute as Attribute, CUlaunchConfig, CUresult};

use super::config::Options;
use super::options::Extended;
use super::{Kernel, LaunchConfig, Untyped};
use crate::checked;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;

fn count(shape: [i64; 3]) -> u32 {
    shape.iter().product::<i64>() as u32
}

impl Kernel<Untyped> {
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

    pub(super) fn cluster_of(&self, config: &LaunchConfig) -> Result<Option<[i64; 3]>> {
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

pub(super) fn active_clusters(kernel: &Kernel<Untyped>, config: &LaunchConfig) -> Result<u32> {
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

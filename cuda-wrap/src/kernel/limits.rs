//! Naming the limit that a refused launch has broken.

use cuda_sys::driver::CUfunction_attribute as Attribute;

use super::config::COOPERATIVE;
use super::{Kernel, LaunchConfig, Untyped, residency};
use crate::error::{Error, ErrorKind, Result};

/// The most blocks in a cluster, unless the kernel is allowed more.
const PORTABLE_CLUSTER: i64 = 8;

/// Says what is wrong with one part of a launch, if anything is.
type Check = fn(&LaunchConfig, &Kernel<Untyped>) -> Result<Option<String>>;

/// Adds the broken limit to the error of a launch.
#[cold]
pub(super) fn explain(error: Error, config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Error {
    let error = error.with_task(format!("launching {:?}", kernel.name()));
    if error.kind() != ErrorKind::InvalidInput {
        return error;
    }
    let checks: [Check; 7] =
        [cluster_lengths, dimensions, block, shared_memory, missing_cluster, cluster, cooperation];
    match first_problem(&checks, config, kernel) {
        Ok(Some(problem)) => error.with_cause(problem),
        _ => error,
    }
}

/// Each check relies on the lengths that the earlier ones have found in range, so one that fails ends the search.
fn first_problem(
    checks: &[Check],
    config: &LaunchConfig,
    kernel: &Kernel<Untyped>,
) -> Result<Option<String>> {
    checks.iter().find_map(|check| check(config, kernel).transpose()).transpose()
}

/// The limit that a block or a cluster of `config` breaks, if there is one.
pub(super) fn broken_by_one_cluster(
    config: &LaunchConfig,
    kernel: &Kernel<Untyped>,
) -> Result<Option<String>> {
    first_problem(&[cluster_lengths, dimensions, block, shared_memory, cluster], config, kernel)
}

fn shape([x, y, z]: [i64; 3]) -> String {
    format!("{x} × {y} × {z}")
}

fn dimensions(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    let device = kernel.context().device();
    for (what, lengths, limits) in
        [("block", config.block, device.max_block_dim()?), ("grid", config.grid, device.max_grid_dim()?)]
    {
        for ((axis, length), limit) in ["x", "y", "z"].into_iter().zip(lengths).zip(limits) {
            if !(1..=limit.into()).contains(&length) {
                return Ok(Some(format!("the {what}'s {axis} is {length}, but must be from 1 to {limit}")));
            }
        }
    }
    Ok(None)
}

fn block(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    let required = kernel.0.module.declaration(kernel.name()).and_then(|declared| declared.block);
    if let Some(required) = required.map(|block| block.map(i64::from)).filter(|&block| block != config.block)
    {
        let (given, required) = (shape(config.block), shape(required));
        return Ok(Some(format!(
            "the block is {given} threads, but this kernel requires {required} (.reqntid)"
        )));
    }
    let (threads, limit) = (config.block.iter().product::<i64>(), kernel.max_threads_per_block()?);
    if threads <= limit.into() {
        return Ok(None);
    }
    let (device, registers) = (kernel.context().device(), kernel.registers()?);
    let most = device.max_threads_per_block()?;
    let why = match limit < most {
        true if registers * most <= device.max_registers_per_block()? => {
            ", from its __launch_bounds__ (.maxntid)".to_owned()
        }
        true => format!(", from its {registers} registers a thread, or its __launch_bounds__ (.maxntid)"),
        false => String::new(),
    };
    Ok(Some(format!("the block has {threads} threads, but this kernel's limit is {limit}{why}")))
}

fn shared_memory(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    let (bytes, limit) = (config.shared_memory(), kernel.max_dynamic_shared_memory()?);
    if bytes <= limit {
        return Ok(None);
    }
    let device = kernel.context().device();
    let most = device.max_shared_memory_per_block_optin()?.saturating_sub(kernel.static_shared_memory()?);
    Ok(Some(format!(
        "the dynamic shared memory is {bytes} bytes, but this kernel's limit is {limit}, which \
         Kernel::set_max_dynamic_shared_memory can raise to {most}"
    )))
}

fn cluster_lengths(config: &LaunchConfig, _: &Kernel<Untyped>) -> Result<Option<String>> {
    let mut lengths = ["x", "y", "z"].into_iter().zip(config.options.cluster().into_iter().flatten());
    Ok(lengths.find_map(|(axis, length)| match i16::try_from(length) {
        Ok(i16::MIN | i16::MAX) => Some(format!("the cluster's {axis} is far beyond any device's limit")),
        _ => (length < 1).then(|| format!("the cluster's {axis} is {length}, but must be at least 1")),
    }))
}

fn missing_cluster(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    let is_missing = config.options.cluster().is_none()
        && kernel.required_cluster()?.is_none()
        && kernel.attribute(Attribute::CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)? != 0;
    Ok(is_missing.then(|| {
        "this kernel must be launched with a cluster size (.explicitcluster); see LaunchConfig::with_cluster".to_owned()
    }))
}

fn cluster(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    let required = kernel.required_cluster()?;
    let (cluster, whose, source) = match (config.options.cluster(), required) {
        (None, None) => return Ok(None),
        (Some(given), Some(required)) if given != required => {
            let (given, required) = (shape(given), shape(required));
            return Ok(Some(format!(
                "the cluster is {given} blocks, but this kernel requires {required} (__cluster_dims__)"
            )));
        }
        (_, Some(required)) => (required, "this kernel's", " (__cluster_dims__)"),
        (Some(given), None) => (given, "the", ""),
    };
    if config.grid.into_iter().zip(cluster).any(|(length, step)| length % step != 0) {
        let (grid, cluster) = (shape(config.grid), shape(cluster));
        return Ok(Some(format!(
            "the grid is {grid} blocks, but must be a multiple of {whose} cluster of {cluster}{source}"
        )));
    }
    let blocks = cluster.iter().product::<i64>();
    let is_portable = kernel.attribute(Attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)? == 0;
    let limit = match required {
        None => residency::largest_cluster(kernel, config)?.into(),
        Some(_) if is_portable => PORTABLE_CLUSTER,
        Some(_) => residency::room_for_cluster(kernel, config, cluster)?.into(),
    };
    let why = match limit {
        PORTABLE_CLUSTER if is_portable => {
            "; some devices take more after Kernel::allow_non_portable_clusters"
        }
        ..PORTABLE_CLUSTER => {
            ", from the kernel's __launch_bounds__ (.maxclusterrank) or the size of the device"
        }
        _ => " on this device",
    };
    Ok((blocks > limit)
        .then(|| format!("{whose} cluster has {blocks} blocks, but the limit is {limit}{why}")))
}

fn cooperation(config: &LaunchConfig, kernel: &Kernel<Untyped>) -> Result<Option<String>> {
    if !config.options.has(COOPERATIVE) {
        return Ok(None);
    }
    let (blocks, limit) =
        (config.grid.iter().product::<i64>(), residency::cooperative_blocks(kernel, config)?);
    Ok((blocks > limit.into()).then(|| {
        format!(
            "the grid has {blocks} blocks, but a cooperative launch can have only the {limit} that the device holds \
             at a time; see Kernel::max_cooperative_blocks"
        )
    }))
}

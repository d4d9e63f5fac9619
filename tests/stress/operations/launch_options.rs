//! Launches with options, and through tensor maps.

#[path = "../../support/maps.rs"]
mod maps;

use cuda_wrap::{Device, Kernel, LaunchConfig, Result, Signature};

use crate::world::{LEN, Worker};

pub fn has_clusters() -> bool {
    Device::get(0).unwrap().cluster_launch().unwrap()
}

fn kernel<S: Signature>(worker: &Worker<'_>, name: &str) -> Result<Kernel<S>> {
    worker.world.hopper.as_ref().expect("the device has clusters").kernel(name)
}

pub fn launch_with_options(worker: &mut Worker<'_>) -> Result<()> {
    let (stream, mut slot, size) = (worker.stream()?, worker.target(), 1_usize << worker.rng.u32(..4));
    let config = LaunchConfig::new(LEN, 2).with_priority(-worker.rng.i32(0..3));
    let (name, config, span) = match worker.rng.u32(..3) {
        0 => ("rotate_in_grid", config.cooperative(), LEN),
        1 => ("rotate_in_cluster", config.with_cluster(size), size),
        _ => ("rotate_in_cluster", config.with_cluster(size).programmatic_dependent(), size),
    };
    let kernel = kernel::<(*mut u32,)>(worker, name)?;
    assert!(kernel.max_cooperative_blocks(config)? >= LEN as u32);
    // SAFETY: each block touches one word, and `rotate_in_cluster` first waits for the kernel before it.
    unsafe { kernel.launch(&stream, config, (&mut slot.buffer,)) }?;
    slot.model.chunks_mut(span).for_each(|words| words.rotate_left(1));
    Ok(())
}

pub fn launch_through_tensor_maps(worker: &mut Worker<'_>) -> Result<()> {
    let (stream, (from, mut to), key) = (worker.stream()?, worker.pair(), worker.rng.u32(..));
    let (source, mut target) = (maps::map_of(&from.buffer)?, maps::map_of(&to.buffer)?);
    let add = kernel::<maps::Add>(worker, maps::add_name())?;
    // SAFETY: the kernel touches `LEN` words of each buffer, and this thread has locked both.
    unsafe { add.launch(&stream, LaunchConfig::new(1, 1), (&source, &mut target, key)) }?;
    to.model = from.model.map(|word| word.wrapping_add(key));
    Ok(())
}

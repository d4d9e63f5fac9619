//! Arrays, textures and surfaces, which come and go while their work is pending.

use cuda_wrap::{LaunchConfig, Result, Sampling, Volume, VolumeMut};

use crate::world::{LEN, Worker};

/// Takes a slot through an array, a surface and a texture, each on any stream.
pub fn pass_through_an_array(worker: &mut Worker<'_>) -> Result<()> {
    let (world, (from, mut to), key) = (worker.world, worker.pair(), worker.rng.u32(..));
    let (add, config) =
        (world.textures.kernel::<(u64, u32, u32, u32)>("slow_add")?, LaunchConfig::new(1, LEN));
    let mut array = world.context.array_zeros::<u32>(&[LEN, 1])?;
    let (mut surface, texture) = (array.surface()?, array.texture(Sampling::new())?);
    worker.stream()?.copy_3d(Volume::new(&from.buffer, &[LEN])?, &mut array)?;
    // SAFETY: the block is as large as the surface.
    unsafe { add.launch(&worker.stream()?, config, (&mut surface, 2, key, worker.spins())) }?;
    if worker.rng.bool() {
        worker.stream()?.copy_3d(&array, VolumeMut::new(&mut to.buffer, &[LEN])?)?;
    } else {
        drop(array);
        let read = world.textures.kernel::<(u64, *mut u32, u32)>("slow_read")?;
        // SAFETY: the block is as large as the texture and the buffer.
        unsafe { read.launch(&worker.stream()?, config, (&texture, &mut to.buffer, worker.spins())) }?;
    }
    to.model = from.model.map(|word| word.wrapping_add(key));
    Ok(())
}

pub fn pass_through_pitched_memory(worker: &mut Worker<'_>) -> Result<()> {
    let (world, (from, mut to)) = (worker.world, worker.pair());
    let read = world.textures.kernel::<(u64, *mut u32, u32)>("slow_read")?;
    let mut pitched = world.context.pitched_zeros::<u32>(LEN, 1)?;
    let (texture, config) = (pitched.texture(Sampling::new())?, LaunchConfig::new(1, LEN));
    worker.stream()?.copy_3d(Volume::new(&from.buffer, &[LEN])?, pitched.rows_mut())?;
    drop(pitched);
    // SAFETY: the block is as large as the texture and the buffer.
    unsafe { read.launch(&worker.stream()?, config, (&texture, &mut to.buffer, worker.spins())) }?;
    to.model = from.model;
    Ok(())
}

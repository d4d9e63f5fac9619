//! A buffer that grows and shrinks between its uses.

use cuda_wrap::Result;

use crate::world::{LEN, Worker};

/// The words in the driver's step of 2 MiB.
const STEP: usize = 1 << 19;

pub fn grow_and_shrink(worker: &mut Worker<'_>) -> Result<()> {
    let (from, mut to) = worker.pair();
    let mut buffer = worker.world.context.growing_buffer::<u32>(4 * STEP)?;
    buffer.resize(&worker.stream()?, LEN)?;
    worker.stream()?.copy(&from.buffer, &mut buffer)?;
    buffer.ensure_capacity(2 * STEP)?;
    let kept = worker.rng.usize(1..LEN);
    buffer.resize(&worker.stream()?, kept)?;
    if worker.rng.bool() {
        buffer.shrink_to_fit()?;
    }
    buffer.resize(&worker.stream()?, LEN)?;
    worker.stream()?.copy(&buffer, &mut to.buffer)?;
    to.model = from.model;
    to.model[kept..].fill(0);
    Ok(())
}

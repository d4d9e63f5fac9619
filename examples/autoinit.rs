//! The same work twice: on the process-wide default context, and on one that is managed by hand.

use cuda_wrap::{Context, Device, LaunchConfig, Result};
use cuda_wrap_examples::arithmetic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;

    // The first use starts the driver and the context. There is nothing to push, pop or close.
    println!("automatic: {:?}", add_one(&Context::global()?, &[1, 2, 3])?);
    println!("  stack: {}", Context::stack()?);

    // A push is needed only for C code that expects a current context.
    let context = Device::get(0)?.create_context()?;
    let guard = context.push()?;
    println!("explicit: {:?}", add_one(&context, &[1, 2, 3])?);
    println!("  stack: {}", Context::stack()?);
    guard.pop()?;
    context.close()?;
    println!("  stack after pop and close: {}", Context::stack()?);
    Ok(())
}

fn add_one(context: &Context, numbers: &[i32]) -> Result<Vec<i32>> {
    let stream = context.stream()?;
    let kernel = arithmetic::Kernels::load(context)?.add_one;
    let (mut buffer, len) = (stream.upload(numbers)?, numbers.len() as u32);
    // SAFETY: `add_one` touches `len` elements.
    unsafe { kernel.launch(&stream, LaunchConfig::covering(len), (&mut buffer, len))? };
    stream.download(&buffer)
}

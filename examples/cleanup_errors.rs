//! Where cleanup errors go: `close` returns them, `Drop` gives them to a handler, and a ledger shows leaks.

use cuda_wrap::{Device, DevicePtr, LaunchConfig, cleanup};
use cuda_wrap_examples::TESTING;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    cleanup::set_handler(|error| println!("  handler: {error}"));
    let context = Device::get(0)?.primary_context()?;

    println!("close returns its error:");
    let stream = context.stream()?;
    let buffer = stream.zeros::<f32>(256)?;
    if let Err(error) = stream.close() {
        println!("  close: {error}");
    }
    buffer.close()?;

    println!("a drop gives its error to the handler:");
    let (outer, inner) = (context.push()?, context.push()?);
    drop(outer);
    drop(inner);

    println!("the ledger shows what is alive:");
    std::mem::forget(context.zeros::<u8>(4096)?);
    for resource in cleanup::live() {
        println!("  alive: {resource}");
    }

    println!("a kernel's fault fails every later call, but a hundred drops report it once:");
    let stream = context.stream()?;
    let buffers = (0..100).map(|_| context.zeros::<u32>(16)).collect::<Result<Vec<_>, _>>()?;
    // This image has no generated signatures, so the kernel's is written by hand.
    let poke = context.load_module(&TESTING)?.kernel::<(*mut u32, u32)>("poke")?;
    // SAFETY: nothing is mapped at address 8, so the kernel faults and changes no memory.
    unsafe { poke.launch(&stream, LaunchConfig::new(1, 1), (DevicePtr::from_raw(8), 1))? };
    if let Err(error) = stream.synchronize() {
        println!("  synchronize: {:?}, sticky: {}", error.kind(), error.is_sticky());
    }
    drop(buffers);
    Ok(())
}

//! Keeps a model's key cache in one buffer that grows with each block of tokens. Its address never changes, so nothing
//! is copied, and a graph that was captured at the start still replays.

use cuda_wrap::{Device, ErrorKind, LaunchConfig};
use cuda_wrap_examples::arithmetic;

/// The floats of one token, and of one block of tokens.
const WIDTH: usize = 1024;
const BLOCK: usize = 256 * WIDTH;
const MIB: usize = 1 << 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let device = Device::get(0)?;
    device.set_memory_limit(Some(9 * MIB));
    let context = device.primary_context()?;
    let stream = context.stream()?;
    let scale = arithmetic::Kernels::load(&context)?.scale;

    let mut cache = context.growing_buffer::<f32>((1 << 20) * WIDTH)?;
    let address = cache.as_raw();
    println!(
        "reserved {} MiB of addresses, with {} bytes in use",
        cache.max_len() * 4 / MIB,
        device.memory_in_use()
    );

    cache.resize(&stream, BLOCK)?;
    stream.fill(&mut cache, 1.0)?;
    let mut double_first_token = stream.capture(|| {
        // SAFETY: `scale` touches the first token, which the cache has.
        unsafe {
            scale.launch(&stream, LaunchConfig::covering(WIDTH as u32), (&mut cache, 2.0, WIDTH as u32))
        }
    })?;

    for block in 2.. {
        let start = cache.len();
        match cache.resize(&stream, start + BLOCK) {
            Err(error) if error.kind() == ErrorKind::MemoryLimit => {
                println!("block {block} is refused: {error}");
                break;
            }
            grown => grown?,
        }
        stream.fill(&mut cache.slice_mut(start..)?, block as f32)?;
        // SAFETY: the graph keeps its kernel and the cache alive.
        unsafe { double_first_token.launch(&stream) }?;
        assert_eq!(cache.as_raw(), address);
        println!(
            "{} tokens in {} MiB, at the same address",
            cache.len() / WIDTH,
            device.memory_in_use() / MIB
        );
    }
    let firsts = Vec::from_iter(stream.download(&cache)?.into_iter().step_by(BLOCK));
    println!("the blocks start with {firsts:?}");
    assert_eq!(firsts, [128.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);

    // The next request keeps only the first block. Memory cannot go while a graph may use it.
    double_first_token.close()?;
    cache.resize(&stream, BLOCK)?;
    cache.shrink_to_fit()?;
    println!("shrunk to {} tokens in {} MiB", cache.len() / WIDTH, device.memory_in_use() / MIB);
    Ok(cache.close()?)
}

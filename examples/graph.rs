//! Captures a hundred launches once, and replays them with one call each time.

use cuda_wrap::{Device, LaunchConfig};
use cuda_wrap_examples::arithmetic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    let stream = context.stream()?;
    let add_one = arithmetic::Kernels::load(&context)?.add_one;
    let mut counts = stream.upload(&[0, 10, 20])?;

    let mut graph = stream.capture(|| {
        for _ in 0..100 {
            // SAFETY: `add_one` touches three elements.
            unsafe { add_one.launch(&stream, LaunchConfig::covering(3), (&mut counts, 3))? };
        }
        // What a graph cannot hold is refused, and the capture goes on.
        if let Err(error) = stream.download(&counts) {
            println!("refused: {error}");
        }
        Ok(())
    })?;
    println!("captured: {:?}", stream.download(&counts)?);

    for _ in 0..5 {
        // SAFETY: the graph keeps its kernel and its buffer alive.
        unsafe { graph.launch(&stream)? };
    }
    let counts = stream.download(&counts)?;
    println!("replayed five times: {counts:?}");
    assert_eq!(counts, [500, 510, 520]);
    Ok(())
}

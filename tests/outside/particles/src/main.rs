//! Particles on a spring, moved by kernels from several files and checked against the host.

use cuda_wrap::bytemuck::{Pod, Zeroable};
use cuda_wrap::{Device, LaunchConfig};

mod particles {
    cuda_wrap::include_kernels!("particles");
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Spring {
    anchor: f32,
    stiffness: f32,
}

// SAFETY: it is two floats with no padding, so any bytes are a value.
unsafe impl Zeroable for Spring {}
// SAFETY: as above.
unsafe impl Pod for Spring {}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    let stream = context.stream()?;
    let kernels = particles::Kernels::load(&context)?;

    // With these numbers nothing is rounded, so the host and the GPU agree exactly.
    let (spring, time, n) = (Spring { anchor: 8.0, stiffness: 0.5 }, 0.5, 100);
    let start = Vec::from_iter((0..n).map(|i| [i as f32, 1.0]));
    let mut particles = stream.upload(&start)?;
    let (mut forces, mut total) = (stream.zeros(start.len())?, stream.zeros(1)?);
    let each = LaunchConfig::covering(n);
    // SAFETY: `total` has one element, and the other buffers have `n`.
    unsafe {
        kernels.step.launch(&stream, each, (&mut particles, spring, time, n))?;
        kernels.halt.launch(&stream, each, (&mut particles, n))?;
        kernels.forces.launch(&stream, each, (&particles, spring, &mut forces, n))?;
        kernels.total_f32.launch(&stream, LaunchConfig::new(1, 1), (&forces, &mut total, n))?;
    }

    let force = |position: f32| spring.stiffness * (spring.anchor - position);
    let end = Vec::from_iter(start.iter().map(|&[x, v]| [x + (v + force(x) * time) * time, 0.0]));
    assert_eq!(stream.download(&particles)?, end);
    assert_eq!(stream.download(&total)?, [end.iter().map(|&[x, _]| force(x)).sum()]);
    println!("the {n} particles are in their places on {}", context.device().name()?);
    Ok(())
}

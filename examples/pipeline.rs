//! Streams data through the GPU in chunks. While one stream computes, the other copies and the host refills.

use std::collections::VecDeque;

use cuda_wrap::{Buffer, Context, Device, Kernel, LaunchConfig, Pinned, Result, Stream, Transfer};
use cuda_wrap_examples::arithmetic;

const CHUNK: usize = 2048;

/// Each stream has a buffer of its own, since streams that write one buffer take turns.
struct Lane {
    stream: Stream,
    buffer: Buffer<f32>,
}

/// The host memory of one chunk: `Pinned` while it is ours, and a `Transfer` while it is the GPU's.
struct Pair<T> {
    up: T,
    down: T,
}

impl Lane {
    fn new(context: &Context) -> Result<Self> {
        let stream = context.stream()?;
        Ok(Self { buffer: stream.zeros(CHUNK)?, stream })
    }

    /// Enqueues the upload, the kernel and the download, and waits for none of them.
    fn start(
        &mut self,
        scale: &Kernel<(*mut f32, f32, u32)>,
        chunk: &[f32],
        mut host: Pair<Pinned<f32>>,
    ) -> Result<Pair<Transfer<f32>>> {
        let len = chunk.len();
        host.up.set_len(len)?;
        host.down.set_len(len)?;
        host.up.copy_from_slice(chunk);

        let mut part = self.buffer.slice_mut(..len)?;
        let up = self.stream.start_upload(host.up, &mut part)?;
        // SAFETY: `scale` touches `len` elements.
        unsafe { scale.launch(&self.stream, LaunchConfig::covering(len), (&mut part, 2.0, len as u32))? };
        Ok(Pair { up, down: self.stream.start_download(&part, host.down)? })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    let scale = arithmetic::Kernels::load(&context)?.scale;
    let mut lanes = [Lane::new(&context)?, Lane::new(&context)?];

    let input: Vec<f32> = (0..10_000).map(|i| i as f32).collect();
    let mut output = Vec::new();
    let mut finish = |flight: Pair<Transfer<f32>>| -> Result<_> {
        let host = Pair { up: flight.up.wait()?, down: flight.down.wait()? };
        output.extend_from_slice(&host.down);
        Ok(host)
    };

    let mut flights = VecDeque::new();
    for (index, chunk) in input.chunks(CHUNK).enumerate() {
        // Pinning is slow, so a lane reuses the memory of its previous chunk.
        let oldest = if flights.len() == lanes.len() { flights.pop_front() } else { None };
        let host = match oldest {
            Some(flight) => finish(flight)?,
            None => Pair { up: context.pinned_zeros(CHUNK)?, down: context.pinned_zeros(CHUNK)? },
        };
        flights.push_back(lanes[index % 2].start(&scale, chunk, host)?);
    }
    for flight in flights {
        finish(flight)?;
    }

    assert!(output.iter().copied().eq(input.iter().map(|x| 2.0 * x)));
    let (len, last) = (output.len(), output[output.len() - 1]);
    println!("doubled {len} floats in {} chunks on 2 streams; the last is {last}", len.div_ceil(CHUNK));
    Ok(())
}

//! Times cuda-wrap beside raw driver calls, cudarc and cuda-core, in one process on a real GPU.
//!
//! Arguments select sections by name; without any, all run. `docs/performance.md` explains the table.

mod allocation;
mod compilation;
mod copies;
mod futures;
mod launches;
mod matmul;
mod ordering;
mod raw;
mod table;
mod workloads;

use std::sync::Arc;

use cuda_wrap::{Context, Device, Stream};

/// Each library's handles of the one primary context, and a stream of its own.
struct Rig {
    context: Context,
    stream: Stream,
    raw: raw::Driver,
    cudarc: Arc<cudarc::driver::CudaStream>,
    core: Arc<cuda_core::Stream>,
}

type Failure = Box<dyn std::error::Error>;
type Section = fn(&Rig) -> Result<(), Failure>;

const SECTIONS: [(&str, Section); 22] = [
    ("ops", workloads::ops),
    ("decode", workloads::decode),
    ("small", copies::small_downloads),
    ("medium", copies::medium),
    ("launch", launches::typed),
    ("call", launches::checked_call),
    ("graph", launches::graph),
    ("gemm", matmul::gemm),
    ("matmul", matmul::planned),
    ("zeros", allocation::zeros),
    ("threads", allocation::threads),
    ("large", copies::large),
    ("pinned", copies::pinned),
    ("nvrtc", compilation::cache),
    ("sizes", copies::sizes),
    // These come last: once hundreds of streams have used the context, allocating and waiting are slower in it.
    ("weights", ordering::weights_on_threads),
    ("turns", ordering::weights_in_turn),
    ("foreign", ordering::foreign_streams),
    ("replay", ordering::large_graph),
    ("pipeline", ordering::pipeline),
    ("streams", allocation::many_streams),
    // It prints a table of its own.
    ("futures", futures::beside_cuda_async),
];

fn main() -> Result<(), Failure> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no section {unknown:?}; there are {names:?}").into());
    }
    let device = Device::get(0)?;
    let context = device.primary_context()?;
    // Both peers leave the context current, which raw calls need too.
    let cudarc = cudarc::driver::CudaContext::new(0)?;
    // SAFETY: each of its slices stays on one stream. Its experienced users turn this off, as it costs a
    // launch more than all else.
    unsafe { cudarc.disable_event_tracking() };
    raw::keep_default_pool(device)?;
    let rig = Rig {
        stream: context.stream()?,
        context,
        raw: raw::Driver::load()?,
        cudarc: cudarc.new_stream()?,
        core: cuda_core::Context::new(0)?.new_stream()?,
    };
    let cores = std::thread::available_parallelism()?;
    println!("{}, driver for CUDA {}, {cores} cores", device.name()?, cuda_wrap::driver_version()?);
    table::heading();
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section(&rig)?;
        }
    }
    Ok(())
}

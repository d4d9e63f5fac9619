//! Compiles CUDA C++ at run time. Any number of threads can compile at once, and no GPU is needed.
//!
//! ```no_run
//! use cuda_wrap::nvrtc::Program;
//! use cuda_wrap::{Device, LaunchConfig};
//!
//! let source = "template <class T> __global__ void twice(T* data) { data[threadIdx.x] *= 2; }";
//! let context = Device::get(0)?.primary_context()?;
//! let compiled = Program::new(source).instantiate("twice<int>").compile(context.device())?;
//! let module = context.load_module(compiled.image())?;
//! let twice = module.kernel::<(*mut i32,)>(compiled.lowered_name("twice<int>")?)?;
//!
//! let stream = context.stream()?;
//! let mut data = stream.upload(&[1, 2, 3])?;
//! // SAFETY: there is one thread for each element.
//! unsafe { twice.launch(&stream, LaunchConfig::new(1, 3), (&mut data,))? };
//! assert_eq!(stream.download(&data)?, [2, 4, 6]);
//! # Ok::<(), cuda_wrap::Error>(())
//! ```

mod cache;
mod compiled;
mod headers;
mod job;
mod lto;
mod private;
mod program;
mod target;

pub use cache::{Cache, CacheStatus};
pub use compiled::Compiled;
pub use lto::LtoIr;
pub use program::Program;
pub use target::{Output, architectures, version};

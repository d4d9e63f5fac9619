//! Says what to do about a header that NVRTC could not open.

use std::io;

use super::c::C_HEADERS;
use crate::nvrtc::version;

/// The starts of headers' names, with their wheel for CUDA 12, their wheel for CUDA 13 and their conda package.
const PACKAGES: [(&[&str], &str, &str, &str); 4] = [
    (&["cuda/", "cub/", "thrust/", "nv/"], "nvidia-cuda-cccl-cu12", "nvidia-cuda-cccl", "cuda-cccl"),
    (&["crt/"], "nvidia-cuda-nvcc-cu12", "nvidia-cuda-crt", "cuda-nvcc"),
    (&["curand"], "nvidia-curand-cu12", "nvidia-curand", "libcurand-dev"),
    (RUNTIME, "nvidia-cuda-runtime-cu12", "nvidia-cuda-runtime", "cuda-cudart-dev"),
];
const RUNTIME: &[&str] = &[
    "builtin_types.h",
    "cooperative_groups",
    "cuComplex.h",
    "cuda.h",
    "cuda_awbarrier",
    "cuda_bf16.h",
    "cuda_fp",
    "cuda_pipeline",
    "cuda_runtime",
    "device_launch_parameters.h",
    "math_constants.h",
    "mma.h",
    "vector_functions.h",
    "vector_types.h",
];

/// A line to add to the log, if it says that a header of the toolkit or one of ours is missing. `unwritten` is why ours
/// are not on disk.
pub(in crate::nvrtc) fn advice(log: &str, unwritten: Option<&io::Error>) -> Option<String> {
    let name = log.split_once("open source file \"")?.1.split('"').next()?;
    if C_HEADERS.iter().any(|header| header.names.contains(&name)) {
        return Some(format!("\n<{name}> needs a temporary directory (see TMPDIR): {}", unwritten?));
    }
    let nvrtc = version().ok()?;
    let (_, twelve, later, conda) =
        PACKAGES.iter().find(|(starts, ..)| starts.iter().any(|start| name.starts_with(start)))?;
    let wheel = if nvrtc.major == 12 { twelve } else { later };
    Some(format!(
        "\nthe toolkit around this NVRTC has no <{name}>: install pip's {wheel} or conda's {conda} beside it, \
         for CUDA {nvrtc}, or give the header's directory with -I"
    ))
}

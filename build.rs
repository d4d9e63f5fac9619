//! Builds each source in `kernels/`, most of them with their signatures, and the C and C++ code of the `c_interop`
//! example.

use cuda_build::{Build, ErrorKind};

fn main() -> cuda_build::Result<()> {
    Build::new().exclude("*testing.cu").map_type("Step", "[u32; 2]").kernels("kernels")?;
    Build::new().image("kernels/testing.cu")?;
    Build::new().image("kernels/texture_testing.cu")?;
    Build::new()
        .map_type("Mode", "Mode")
        .map_type("shapes::Pair<int>", "Pair")
        .map_type("Hidden", "std::ffi::c_void")
        .instantiate("twelfth", "numbered<12>")
        .kernels("kernels/signature_testing.cu")?;

    println!("cargo::rerun-if-changed=kernels/interop/sum.c");
    cc::Build::new().file("kernels/interop/sum.c").compile("sum");

    println!("cargo::rustc-check-cfg=cfg(has_launcher)");
    match Build::new().library("launcher", ["kernels/interop/launcher.cu"]) {
        Ok(()) => println!("cargo::rustc-cfg=has_launcher"),
        // The example says that it skips this part.
        Err(error) if error.kind() == ErrorKind::NvccNotFound => {}
        Err(error) => return Err(error),
    }

    // These need compute capability 9.0, whatever GPU the other kernels are built for.
    // SAFETY: the build script has no other thread.
    unsafe { std::env::remove_var("CUDA_WRAP_ARCHS") };
    Build::new().architectures([90]).kernels("kernels/hopper/cluster.cu")?;
    Build::new().architectures([90]).image("kernels/hopper/hopper_testing.cu")
}

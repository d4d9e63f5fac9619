//! The kernels that the examples and tests share. `build.rs` compiles them from `kernels/`.

use cuda_wrap::{Image, include_image};

/// `add`, `subtract`, `saxpy`, `scale` and `add_one`.
pub static ARITHMETIC: Image = include_image!("arithmetic");
/// Kernels that use clusters, `grid.sync()`, programmatic dependent launch and tensor maps, for compute capability 9.0.
pub static HOPPER_TESTING: Image = include_image!("hopper_testing");
/// `matmul`.
pub static MATMUL: Image = include_image!("matmul");
/// Kernels that fault, wait, or use one feature each.
pub static TESTING: Image = include_image!("testing");
/// Kernels that read textures and surfaces for the tests.
pub static TEXTURE_TESTING: Image = include_image!("texture_testing");

/// The kernels of `arithmetic.cu`, with their signatures.
pub mod arithmetic {
    cuda_wrap::include_kernels!("arithmetic");
}

/// The kernels of `cluster.cu`, with their signatures. They need compute capability 9.0.
pub mod cluster {
    cuda_wrap::include_kernels!("cluster");
}

/// The kernels of `matmul.cu`, with their signatures.
pub mod matmul {
    cuda_wrap::include_kernels!("matmul");
}

/// The kernels of `texture.cu`, with their signatures.
pub mod texture {
    cuda_wrap::include_kernels!("texture");
}

/// The kernels of `transformer.cu`, with their signatures.
#[cfg(feature = "half")]
pub mod transformer {
    cuda_wrap::include_kernels!("transformer");
}

/// Makes a doctest of each Rust block in the manual.
macro_rules! manual {
    ($($(#[$feature:meta])? $name:ident: $page:literal,)*) => { $(
        #[cfg(doctest)]
        $(#[$feature])?
        #[doc = include_str!(concat!("../", $page))]
        mod $name {}
    )* };
}

manual! {
    readme: "README.md",
    building: "docs/building.md",
    contexts: "docs/contexts.md",
    #[cfg(feature = "dlpack")]
    dlpack: "docs/dlpack.md",
    extending: "docs/extending.md",
    futures: "docs/futures.md",
    growing: "docs/growing.md",
    interop: "docs/interop.md",
    kernels: "docs/kernels.md",
    launch_options: "docs/launch-options.md",
    #[cfg(feature = "libraries")]
    libraries: "docs/libraries.md",
    memory: "docs/memory.md",
    nvrtc: "docs/nvrtc.md",
    ordering: "docs/ordering.md",
    porting: "docs/porting.md",
    processes: "docs/processes.md",
    simulator: "docs/simulator.md",
    textures: "docs/textures.md",
}

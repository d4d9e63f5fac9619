//! The kernels that the examples and tests share. `build.rs` compiles them from `kernels/`.

use cuda_wrap::{Image, include_image};

/// `add`, `subtract`, `saxpy`, `scale` and `add_one`.
pub static ARITHMETIC: Image = include_image!("arithmetic");
/// The kernels of the example `cluster`, for compute capability 9.0.
pub static CLUSTER: Image = include_image!("cluster");
/// Kernels that use clusters, `grid.sync()`, programmatic dependent launch and tensor maps, for the same.
pub static HOPPER_TESTING: Image = include_image!("hopper_testing");
/// `matmul`.
pub static MATMUL: Image = include_image!("matmul");
/// Kernels that fault, wait, or use one feature each.
pub static TESTING: Image = include_image!("testing");
/// The kernels of the example `texture`.
pub static TEXTURE: Image = include_image!("texture");
/// Kernels that read textures and surfaces for the tests.
pub static TEXTURE_TESTING: Image = include_image!("texture_testing");
/// The operations of the example `transformer`.
pub static TRANSFORMER: Image = include_image!("transformer");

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

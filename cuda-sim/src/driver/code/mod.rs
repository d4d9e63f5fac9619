//! The calls that load PTX and launch its kernels. The `cuda_ptx` crate parses and interprets it.
//!
//! A parsed program holds no addresses, so contexts can share it. Each file uses only those before it:
//!
//! 1. [`jit`] turns an image or a file into a program, and [`linker`] joins several inputs into one.
//! 2. [`module`] loads a program into a context: it allocates the variables and gives each kernel a handle.
//! 3. [`library`] keeps a program outside any context, and loads it as a module wherever it is used.
//! 4. [`function`] finds the function behind a handle of either kind.
//! 5. [`options`] reads the attributes of a launch, and has the rules and the occupancy of clusters.
//! 6. [`launch`] checks a launch, copies its arguments and queues it.
//! 7. [`preset`] has the launch interface of CUDA 3, which sets up a launch call by call.

pub(crate) mod function;
pub(crate) mod jit;
pub(crate) mod launch;
pub(crate) mod library;
pub(crate) mod linker;
pub(crate) mod module;
pub(crate) mod options;
pub(crate) mod preset;

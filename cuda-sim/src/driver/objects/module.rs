//! Modules and libraries: the two forms in which a program loads PTX.

use std::collections::BTreeMap;

use cuda_ptx::Program;

use crate::driver::prelude::*;

pub(crate) struct Module {
    pub context: Handle,
    pub program: Arc<Program>,
    /// The address of each of the program's variables.
    pub variables: Arc<[u64]>,
    /// The handle of each of the program's kernels.
    pub functions: Vec<Handle>,
    pub library: Option<Handle>,
    pub tracked: Option<Tracked>,
}

pub(crate) struct Library {
    /// The driver loads lazily, so a bad image fails at its first use.
    pub program: Status<Arc<Program>>,
    pub kernels: Vec<Handle>,
    /// Its module in each context.
    pub modules: BTreeMap<Handle, Handle>,
    /// The address of each managed variable, by its index. All modules share these, from the first one on.
    pub managed: BTreeMap<usize, u64>,
    pub _tracked: Tracked,
}

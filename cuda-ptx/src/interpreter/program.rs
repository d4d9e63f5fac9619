//! A loaded module: its decoded code, and what the driver needs to know of its kernels and variables.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use super::code::{Body, Function, Routine, Step};
use super::decode::{self, Uses};
use super::memory::SHARED_START;
use crate::ptx::syntax::{self, Module, Position, Slot};
use crate::ptx::{self, LoadError, Variable};

/// The most static shared memory of a kernel, as on a GPU.
const MAX_SHARED_BYTES: usize = 48 << 10;
/// The most `.const` data of a module, as on a GPU.
const MAX_CONST_BYTES: usize = 64 << 10;

/// A parsed and decoded PTX module. It holds no addresses, so contexts can share it.
pub struct Program {
    /// The kernels, in the order of the text.
    pub kernels: Vec<Kernel>,
    /// The `.global` and `.const` variables. The caller gives each a device allocation.
    pub variables: Vec<Variable>,
    /// The `.target`, such as 52 for `sm_52`.
    pub target: u32,
    pub(super) functions: Vec<Function>,
    pub(super) steps: Vec<Step>,
    files: HashMap<u32, String>,
}

/// A kernel of a [`Program`]: an `.entry` of the PTX.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in the PTX, which C++ may have mangled.
    pub name: String,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The size of the packed parameters.
    pub parameter_bytes: usize,
    /// The size of its static shared memory.
    pub shared_bytes: usize,
    /// The size of the `.local` variables that it declares, for one thread.
    pub local_bytes: usize,
    /// The size of all `.const` variables of its module.
    pub const_bytes: usize,
    /// `.maxntid`: the product limits the threads of a block.
    pub max_threads: Option<[u32; 3]>,
    /// `.reqntid`: the only block shape allowed.
    pub required_threads: Option<[u32; 3]>,
    /// `.reqnctapercluster`: the grid must be a multiple of it.
    pub cluster: Option<[u32; 3]>,
    /// `.explicitcluster`: the kernel or its launch must give a cluster size.
    pub needs_cluster: bool,
    /// `.maxclusterrank`: the most blocks in a cluster.
    pub max_cluster: Option<u32>,
    pub(super) routine: Routine,
    /// The index and address of each shared variable that the kernel can reach, by rising index.
    pub(super) shared_addresses: Vec<(usize, u64)>,
}

/// Where one argument lies in the packed parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its distance in bytes from the start.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
}

impl Program {
    /// Parses `text` as a driver of `driver_version` (such as 13000) does for compute capability 9.0.
    pub fn parse(text: &str, driver_version: u32) -> Result<Self, LoadError> {
        Self::decode(ptx::parse(text, driver_version)?)
    }

    /// Checks one input of a linker. If it declares functions that other inputs must define, only its syntax is
    /// checked; otherwise everything that [`parse`](Self::parse) checks.
    pub fn check_link_input(text: &str, driver_version: u32) -> Result<(), LoadError> {
        let module = ptx::parse(text, driver_version)?;
        if module.functions.iter().all(|function| function.body.is_some()) {
            Self::decode(module)?;
        }
        Ok(())
    }

    fn decode(module: Module<'_>) -> Result<Self, LoadError> {
        let mut steps = Vec::new();
        let decoded = module.functions.iter().map(|function| decode::function(&module, function, &mut steps));
        let (functions, uses): (Vec<_>, Vec<_>) = decoded.collect::<Result<_, _>>()?;

        let constants = module.variables.iter().filter(|variable| variable.constant);
        let const_bytes = constants.fold(0, |end: usize, variable| end.saturating_add(variable.size));
        if const_bytes > MAX_CONST_BYTES {
            let cause =
                format!("the module has {const_bytes} bytes of `.const` data, over {MAX_CONST_BYTES}");
            return Err(LoadError::at(1, cause));
        }

        let mut kernels = Vec::new();
        for (index, source) in module.functions.iter().enumerate() {
            if let (true, Body::Code(routine)) = (source.is_kernel, functions[index].body) {
                let shared = lay_out_shared(&module, source, &reachable_shared(&module, &uses, index))?;
                kernels.push(Kernel::new(source, routine, shared, const_bytes));
            }
        }
        let Module { variables, target, files, .. } = module;
        Ok(Self { kernels, variables, target, functions, steps, files })
    }

    /// Names the line of PTX, and that of the source where the PTX tells it.
    pub(super) fn describe(&self, position: Position) -> String {
        let source =
            position.source.and_then(|(file, line)| Some(format!(" ({}:{line})", self.files.get(&file)?)));
        format!("PTX line {}{}", position.line, source.unwrap_or_default())
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &self.kernels).finish_non_exhaustive()
    }
}

impl Kernel {
    fn new(
        source: &syntax::Function<'_>,
        routine: Routine,
        shared: SharedLayout,
        const_bytes: usize,
    ) -> Self {
        let parameters = source.parameters.iter().filter_map(|slot| match *slot {
            Slot::Memory { offset, size } => Some(Parameter { offset, size }),
            Slot::Register(_) | Slot::Rest(_) => None,
        });
        let parameters: Vec<_> = parameters.collect();
        Self {
            name: source.name.to_owned(),
            parameter_bytes: parameters.last().map_or(0, |last| last.offset + last.size),
            parameters,
            shared_bytes: shared.bytes,
            local_bytes: source.body.as_ref().map_or(0, |body| body.local_bytes),
            const_bytes,
            max_threads: source.max_threads,
            required_threads: source.required_threads,
            cluster: source.cluster,
            needs_cluster: source.needs_cluster,
            max_cluster: source.max_cluster,
            routine,
            shared_addresses: shared.addresses,
        }
    }
}

/// The shared variables that a kernel, or a function that it may call, refers to.
fn reachable_shared(module: &Module<'_>, uses: &[Uses], kernel: usize) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::from([kernel]), vec![kernel]);
    let (mut shared, mut indirect) = (BTreeSet::new(), false);
    while let Some(function) = pending.pop() {
        let uses = &uses[function];
        shared.extend(&uses.shared);
        pending.extend(uses.functions.iter().filter(|callee| seen.insert(**callee)));
        if uses.calls_indirectly && !std::mem::replace(&mut indirect, true) {
            let any = (0..module.functions.len()).filter(|index| !module.functions[*index].is_kernel);
            pending.extend(any.filter(|callee| seen.insert(*callee)));
        }
    }
    shared
}

struct SharedLayout {
    addresses: Vec<(usize, u64)>,
    /// Where the dynamic part starts.
    bytes: usize,
}

/// Places the static variables one after another, and every dynamic array at their end.
fn lay_out_shared(
    module: &Module<'_>,
    kernel: &syntax::Function<'_>,
    used: &BTreeSet<usize>,
) -> Result<SharedLayout, LoadError> {
    let (mut addresses, mut end, mut dynamic_alignment) = (Vec::new(), 0_usize, 1);
    for &index in used {
        let variable = module.shared[index];
        let Some(size) = variable.size else {
            dynamic_alignment = variable.alignment.max(dynamic_alignment).max(16);
            continue;
        };
        let offset = end.next_multiple_of(variable.alignment);
        addresses.push((index, SHARED_START + offset as u64));
        end = offset + size;
        if end > MAX_SHARED_BYTES {
            let cause =
                format!("`{}` uses more than {MAX_SHARED_BYTES} bytes of static shared memory", kernel.name);
            return Err(LoadError::at(kernel.line, cause));
        }
    }
    let bytes = end.next_multiple_of(dynamic_alignment);
    let dynamic = used.iter().filter(|index| module.shared[**index].size.is_none());
    addresses.extend(dynamic.map(|&index| (index, SHARED_START + bytes as u64)));
    addresses.sort_unstable();
    Ok(SharedLayout { addresses, bytes })
}

//! The device code that a program has registered, and the host addresses that stand for its kernels and variables.
//!
//! A *binary* is the fatbin of one source file, or of all files that were linked with `-rdc=true`. At its first use it
//! becomes a library of the driver, which loads it into each context that needs it, and again after a reset.
//!
//! The registry has a lock of its own, because it is filled before the driver starts. That lock is taken after the
//! driver's, and never held across a wait.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::Mutex;

use cuda_ptx::Program;

use crate::driver::objects::function::Owner;
use crate::driver::objects::jit::JitOptions;
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::process::lock;
use crate::settings::NEWEST_VERSION;

/// The handle that the generated code keeps for a binary. It points to nothing, and is never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BinaryId(usize);

impl BinaryId {
    pub fn of(raw: *mut *mut c_void) -> Self {
        Self(raw as usize)
    }

    pub fn raw(self) -> *mut *mut c_void {
        self.0 as _
    }
}

/// What a host address is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The *stub* of a kernel: the host function of its name, which launches it.
    Kernel,
    /// The host's placeholder for a `__device__` or `__constant__` variable.
    Variable,
    /// The pointer through which the host reaches a `__managed__` variable.
    Managed,
}

struct Binary {
    image: usize,
    library: Option<Handle>,
    names: BTreeMap<(Kind, usize), CString>,
}

struct Registry {
    binaries: BTreeMap<BinaryId, Binary>,
    /// The binaries that have each address, oldest first. Each file that instantiates a template registers its stub.
    owners: BTreeMap<(Kind, usize), Vec<BinaryId>>,
    issued: usize,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { binaries: BTreeMap::new(), owners: BTreeMap::new(), issued: 0 });

/// # Safety
/// `image` is a fatbin or its wrapper, and stays until [`remove_binary`].
pub(super) unsafe fn add_binary(image: *const c_void) -> BinaryId {
    let mut registry = lock(&REGISTRY);
    registry.issued += 1;
    let id = BinaryId(registry.issued * size_of::<usize>());
    registry.binaries.insert(id, Binary { image: image as usize, library: None, names: BTreeMap::new() });
    id
}

/// # Safety
/// For [`Kind::Managed`], a pointer may be written at `host` until [`remove_binary`].
pub(super) unsafe fn add_name(id: BinaryId, kind: Kind, host: usize, name: &CStr) {
    let Registry { binaries, owners, .. } = &mut *lock(&REGISTRY);
    if let Some(binary) = binaries.get_mut(&id) {
        binary.names.insert((kind, host), name.to_owned());
        owners.entry((kind, host)).or_default().push(id);
    }
}

/// Forgets a binary, and returns its library if it has one.
pub(super) fn remove_binary(id: BinaryId) -> Option<Handle> {
    let Registry { binaries, owners, .. } = &mut *lock(&REGISTRY);
    let binary = binaries.remove(&id)?;
    for key in binary.names.into_keys() {
        owners.at(key).retain(|&owner| owner != id);
        if owners[&key].is_empty() {
            owners.remove(&key);
        }
    }
    binary.library
}

/// The binary that has registered a host address, and the name that it gave.
pub(super) fn find(kind: Kind, host: *const c_void) -> Option<(BinaryId, CString)> {
    let (registry, key) = (lock(&REGISTRY), (kind, host as usize));
    let id = registry.owners.get(&key)?[0];
    Some((id, registry.binaries[&id].names[&key].clone()))
}

impl Sim {
    /// The library of a binary, which is parsed on first use.
    pub(super) fn registered_library(&mut self, id: BinaryId) -> Status<Handle> {
        let mut registry = lock(&REGISTRY);
        let binary = registry.binaries.get_mut(&id).ok_or(INVALID_HANDLE)?;
        if let Some(library) = binary.library {
            return Ok(library);
        }
        // SAFETY: the image stays while it is registered, and the registry is locked.
        let text = unsafe { cuda_ptx::text_at(binary.image as *const c_void) };
        // A GPU would run the machine code beside this PTX, so its version does not have to suit the driver's.
        let program = text.and_then(|text| Program::parse(&text, NEWEST_VERSION));
        let program = self.report(program, &JitOptions::default()).map(Arc::new);
        // The library is the runtime's, so no probe lists it as the program's leak.
        let observers = std::mem::take(&mut self.observers);
        let library = Handle::of(self.add_library(program));
        self.observers = observers;
        Ok(*binary.library.insert(library))
    }

    /// The module of a binary in the current context. Its `__managed__` variables are then ready for the host.
    pub(super) fn registered_module(&mut self, id: BinaryId) -> Status<Handle> {
        self.bind()?;
        let (context, library) = (self.current()?, self.registered_library(id)?);
        if let Some(&module) = self.libraries[&library].modules.get(&context) {
            return Ok(module);
        }
        let handle = self.library_module(library.raw(), context)?;
        let (module, registry) = (&self.modules[&handle], lock(&REGISTRY));
        let names = &registry.binaries.get(&id).ok_or(INVALID_HANDLE)?.names;
        for (&(_, pointer), name) in names.range((Kind::Managed, 0)..) {
            let (address, _) = super::symbol::variable(module, name)?;
            // SAFETY: the pointer stays while it is registered, and the registry is locked.
            unsafe { (pointer as *mut u64).write(address) };
        }
        Ok(handle)
    }

    /// The stub of a function that came from a binary.
    pub(super) fn stub_of(&self, function: CUfunction) -> Option<*const c_void> {
        let found = self.functions.get(&Handle::of(function))?;
        let library = match found.owner {
            Owner::Library(library) => library,
            Owner::Module(module) => self.modules[&module].library?,
        };
        let registry = lock(&REGISTRY);
        let binary = registry.binaries.values().find(|binary| binary.library == Some(library))?;
        binary
            .names
            .iter()
            .find(|(_, name)| **name == found.name)
            .map(|(&(_, stub), _)| stub as *const c_void)
    }
}

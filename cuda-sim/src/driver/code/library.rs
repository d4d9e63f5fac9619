//! Libraries: a parsed program that belongs to no context, and becomes a module in each that uses it.

use std::collections::BTreeMap;

use cuda_ptx::Program;

use super::jit::{text_of_file, text_of_image};
use super::module::kernel_index;
use crate::driver::objects::function::Owner;
use crate::driver::objects::jit::JitOptions;
use crate::driver::objects::module::Library;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    pub fn add_library(&mut self, program: Status<Arc<Program>>) -> CUlibrary {
        let handle = self.new_handle();
        let kernels = program
            .as_ref()
            .map_or(Vec::new(), |program| self.add_functions(program, Owner::Library(handle)));
        let _tracked = self.observers.track(ResourceKind::Library, 0, None);
        self.libraries.insert(
            handle,
            Library { program, kernels, modules: BTreeMap::new(), managed: BTreeMap::new(), _tracked },
        );
        handle.raw()
    }

    fn library(&self, library: CUlibrary) -> Status<&Library> {
        let handle = Handle::of(library);
        self.libraries.get(&handle).ok_or_else(|| self.bad_handle("library", handle, INVALID_HANDLE))
    }

    fn kernels(&self, library: CUlibrary) -> Status<&[Handle]> {
        let library = self.library(library)?;
        library.program.clone().map(|_| &library.kernels[..])
    }

    /// The module of a library in a context, which is loaded on first use.
    pub fn library_module(&mut self, library: CUlibrary, context: Handle) -> Status<Handle> {
        let Library { program, modules, .. } = self.library(library)?;
        if let Some(&module) = modules.get(&context) {
            return Ok(module);
        }
        let module = self.load(program.clone()?, context, Some(Handle::of(library)))?;
        self.libraries.at(Handle::of(library)).modules.insert(context, module);
        Ok(module)
    }

    fn current_library_module(&mut self, library: CUlibrary) -> Status<Handle> {
        self.library_module(library, self.current()?)
    }
}

/// Defines a function that loads a library. The library's own options are only hints.
macro_rules! loader {
    ($name:ident, $source:ty, $read:ident) => {
        #[expect(clippy::too_many_arguments, reason = "the C signature")]
        pub(crate) fn $name(
            sim: &mut Sim,
            library: Out<CUlibrary>,
            source: $source,
            options: Array<CUjit_option>,
            values: *mut *mut c_void,
            count: c_uint,
            _: *mut CUlibraryOption,
            _: *mut *mut c_void,
            _: c_uint,
        ) -> Status {
            let program = sim.compile($read(source)?, &JitOptions::new(count, &options, values)?);
            library.set(sim.add_library(program))
        }
    };
}

loader!(cuLibraryLoadData, Pointer, text_of_image);
loader!(cuLibraryLoadFromFile, &CStr, text_of_file);

pub(crate) fn cuLibraryUnload(sim: &mut Sim, library: CUlibrary) -> Status {
    sim.refuse_during_capture()?;
    for context in sim.library(library)?.modules.keys().copied().collect::<Vec<_>>() {
        sim.finish_context(context);
    }
    let handle = Handle::of(library);
    let library = sim.libraries.remove(&handle).ok_or(INVALID_VALUE)?;
    for module in library.modules.into_values() {
        sim.remove_module(module, "its library was unloaded");
    }
    library.managed.into_values().for_each(|address| sim.release(address));
    sim.remove_functions(&library.kernels, "its library was unloaded");
    sim.note_end(handle, "it was unloaded");
    Ok(())
}

pub(crate) fn cuLibraryGetKernel(
    sim: &mut Sim,
    kernel: Out<CUkernel>,
    library: CUlibrary,
    name: &CStr,
) -> Status {
    let library = sim.library(library)?;
    kernel.set(library.kernels[kernel_index(&*library.program.clone()?, name)?].raw())
}

pub(crate) fn cuLibraryGetKernelCount(sim: &mut Sim, count: Out<c_uint>, library: CUlibrary) -> Status {
    count.set(sim.kernels(library)?.len() as c_uint)
}

pub(crate) fn cuLibraryEnumerateKernels(
    sim: &mut Sim,
    kernels: Array<CUkernel>,
    capacity: c_uint,
    library: CUlibrary,
) -> Status {
    let handles = sim.kernels(library)?.iter().take(capacity as usize);
    // SAFETY: the caller states the capacity.
    unsafe { kernels.fill(handles.map(|handle| handle.raw())) }
}

pub(crate) fn cuLibraryGetModule(sim: &mut Sim, module: Out<CUmodule>, library: CUlibrary) -> Status {
    module.set(sim.current_library_module(library)?.raw())
}

pub(crate) fn cuLibraryGetManaged(
    sim: &mut Sim,
    address: Option<Out<CUdeviceptr>>,
    len: Option<Out<usize>>,
    library: CUlibrary,
    name: &CStr,
) -> Status {
    let program = sim.library(library)?.program.clone()?;
    let mut managed = program.variables.iter().filter(|variable| variable.managed);
    ensure(managed.any(|variable| variable.name.as_bytes() == name.to_bytes()), NOT_FOUND)?;
    cuLibraryGetGlobal(sim, address, len, library, name)
}

pub(crate) fn cuLibraryGetGlobal(
    sim: &mut Sim,
    address: Option<Out<CUdeviceptr>>,
    len: Option<Out<usize>>,
    library: CUlibrary,
    name: &CStr,
) -> Status {
    let module = sim.current_library_module(library)?;
    sim.modules[&module].global(name, &address, &len)
}

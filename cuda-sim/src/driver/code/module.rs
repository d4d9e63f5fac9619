//! Modules: a parsed program, loaded into one context.

use std::collections::BTreeMap;
use std::ffi::CString;

use cuda_ptx::{Kernel, Program};

use super::jit::{text_of_file, text_of_image};
use crate::driver::objects::allocation::Kind;
use crate::driver::objects::function::{Function, Owner, Preset};
use crate::driver::objects::jit::JitOptions;
use crate::driver::objects::module::Module;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    pub fn load(
        &mut self,
        program: Arc<Program>,
        context: Handle,
        library: Option<Handle>,
    ) -> Status<Handle> {
        let shared = library.map(|library| self.libraries[&library].managed.clone()).unwrap_or_default();
        let mut own = Vec::new();
        let variables = self.create_variables(&program, context, &shared, &mut own);
        let variables =
            variables.inspect_err(|_| own.into_iter().for_each(|address| self.release(address)))?;
        if let Some(library) = library {
            self.share_managed(library, &program, &variables);
        }
        let handle = self.new_handle();
        let functions = self.add_functions(&program, Owner::Module(handle));
        let tracked =
            library.is_none().then(|| self.track(ResourceKind::Module, self.contexts[&context].device));
        let variables = variables.into();
        self.modules.insert(handle, Module { context, program, variables, functions, library, tracked });
        self.contexts.at(context).objects.insert(handle);
        Ok(handle)
    }

    /// Returns the address of each variable. Those that are not `shared` are new, and are listed in `own`.
    fn create_variables(
        &mut self,
        program: &Program,
        context: Handle,
        shared: &BTreeMap<usize, u64>,
        own: &mut Vec<u64>,
    ) -> Status<Vec<u64>> {
        let mut addresses = Vec::new();
        for (index, variable) in program.variables.iter().enumerate() {
            if let Some(&address) = shared.get(&index) {
                addresses.push(address);
                continue;
            }
            ensure(variable.size <= settings().memory, OUT_OF_MEMORY)?;
            let kind = Kind::Variable { managed: variable.managed };
            let address = self.allocate_aligned(kind, variable.size, variable.alignment.max(1), context)?;
            addresses.push(address);
            own.push(address);
        }
        let fresh = program.variables.iter().enumerate().filter(|(index, _)| !shared.contains_key(index));
        for ((_, variable), address) in fresh.zip(&*own) {
            let initial = variable.initial_bytes(&addresses);
            let (storage, len) = (&self.allocations[address].storage, initial.len().min(variable.size));
            storage.clear_fresh()?;
            // SAFETY: both ends have `len` bytes.
            unsafe { storage.bytes(0..len)?.copy_from(initial.as_ptr(), len) };
        }
        Ok(addresses)
    }

    /// Hands the managed variables to the library, so that they outlive their context.
    fn share_managed(&mut self, library: Handle, program: &Program, addresses: &[u64]) {
        for (index, &address) in
            addresses.iter().enumerate().filter(|(index, _)| program.variables[*index].managed)
        {
            if let Some(context) = self.allocations.get_mut(&address).and_then(|memory| memory.context.take())
            {
                self.contexts.at(context).memory.remove(&address);
            }
            self.libraries.at(library).managed.insert(index, address);
        }
    }

    pub fn module(&self, module: CUmodule) -> Status<&Module> {
        let handle = Handle::of(module);
        let module =
            self.modules.get(&handle).ok_or_else(|| self.bad_handle("module", handle, INVALID_HANDLE))?;
        self.healthy().map(|()| module)
    }

    /// Removes a module, or does nothing if `handle` is another kind of object. `how` is as in `note_end`.
    pub fn remove_module(&mut self, handle: Handle, how: &'static str) {
        let Some(module) = self.modules.remove(&handle) else { return };
        drop(module.tracked);
        for (variable, &address) in module.program.variables.iter().zip(&*module.variables) {
            if !variable.managed || module.library.is_none() {
                self.release(address);
            }
        }
        self.remove_functions(&module.functions, "its module was unloaded");
        if let Some(context) = self.contexts.get_mut(&module.context) {
            context.objects.remove(&handle);
        }
        if let Some(library) = module.library.and_then(|library| self.libraries.get_mut(&library)) {
            library.modules.remove(&module.context);
        }
        self.note_end(handle, how);
    }

    pub fn add_functions(&mut self, program: &Arc<Program>, owner: Owner) -> Vec<Handle> {
        let add = |(index, kernel): (usize, &Kernel)| {
            let (handle, name) = (self.new_handle(), CString::new(kernel.name.as_str()).unwrap_or_default());
            let function = Function {
                owner,
                program: program.clone(),
                index,
                name,
                tuning: BTreeMap::new(),
                inherited: BTreeMap::new(),
                preset: Preset::default(),
            };
            self.functions.insert(handle, function);
            handle
        };
        program.kernels.iter().enumerate().map(add).collect()
    }

    pub fn remove_functions(&mut self, functions: &[Handle], how: &'static str) {
        for &function in functions {
            self.functions.remove(&function);
            self.note_end(function, how);
        }
    }
}

impl Module {
    pub fn global(
        &self,
        name: &CStr,
        address: &Option<Out<CUdeviceptr>>,
        len: &Option<Out<usize>>,
    ) -> Status {
        ensure(!name.is_empty() && (address.is_some() || len.is_some()), INVALID_VALUE)?;
        ensure(kernel_index(&self.program, name).is_err(), INVALID_VALUE)?;
        let variables = &self.program.variables;
        let index = variables.iter().position(|variable| variable.name.as_bytes() == name.to_bytes());
        let index = index.ok_or(NOT_FOUND)?;
        address.set(self.variables[index])?;
        len.set(variables[index].size)
    }
}

pub(crate) fn kernel_index(program: &Program, name: &CStr) -> Status<usize> {
    ensure(!name.is_empty(), INVALID_VALUE)?;
    name.to_str().ok().and_then(|name| program.kernel_named(name)).ok_or(NOT_FOUND)
}

pub(crate) fn cuModuleLoad(sim: &mut Sim, module: Out<CUmodule>, path: &CStr) -> Status {
    sim.current()?;
    let program = sim.compile(text_of_file(path)?, &JitOptions::default())?;
    let context = sim.finish_current_context()?;
    module.set(sim.load(program, context, None)?.raw())
}

pub(crate) use cuModuleLoadData as cuModuleLoadFatBinary;

pub(crate) fn cuModuleLoadData(sim: &mut Sim, module: Out<CUmodule>, image: Pointer) -> Status {
    load_image(sim, &module, image, &JitOptions::default())
}

pub(crate) fn cuModuleLoadDataEx(
    sim: &mut Sim,
    module: Out<CUmodule>,
    image: Pointer,
    count: c_uint,
    options: Array<CUjit_option>,
    values: *mut *mut c_void,
) -> Status {
    load_image(sim, &module, image, &JitOptions::new(count, &options, values)?)
}

fn load_image(sim: &mut Sim, module: &Out<CUmodule>, image: Pointer, options: &JitOptions) -> Status {
    sim.current()?;
    let program = sim.compile(text_of_image(image)?, options)?;
    let context = sim.finish_current_context()?;
    module.set(sim.load(program, context, None)?.raw())
}

pub(crate) fn cuModuleUnload(sim: &mut Sim, module: CUmodule) -> Status {
    let Module { context, library, .. } = *sim.module(module)?;
    ensure(library.is_none(), NOT_PERMITTED)?;
    sim.refuse_during_capture()?;
    sim.finish_context(context);
    sim.healthy()?;
    sim.remove_module(Handle::of(module), "it was unloaded");
    Ok(())
}

pub(crate) fn cuModuleGetFunction(
    sim: &mut Sim,
    function: Out<CUfunction>,
    module: CUmodule,
    name: &CStr,
) -> Status {
    let module = sim.module(module)?;
    function.set(std::ptr::null_mut())?;
    function.set(module.functions[kernel_index(&module.program, name)?].raw())
}

pub(crate) fn cuModuleGetGlobal_v2(
    sim: &mut Sim,
    address: Option<Out<CUdeviceptr>>,
    len: Option<Out<usize>>,
    module: CUmodule,
    name: &CStr,
) -> Status {
    sim.module(module)?.global(name, &address, &len)
}

pub(crate) fn cuModuleGetFunctionCount(sim: &mut Sim, count: Out<c_uint>, module: CUmodule) -> Status {
    count.set(sim.module(module)?.functions.len() as c_uint)
}

pub(crate) fn cuModuleEnumerateFunctions(
    sim: &mut Sim,
    functions: Array<CUfunction>,
    capacity: c_uint,
    module: CUmodule,
) -> Status {
    let handles = sim.module(module)?.functions.iter().take(capacity as usize);
    // SAFETY: the caller states the capacity.
    unsafe { functions.fill(handles.map(|handle| handle.raw())) }
}

pub(crate) fn cuModuleGetLoadingMode(_: &mut Sim, mode: Out<CUmoduleLoadingMode>) -> Status {
    mode.set(CUmoduleLoadingMode::CU_MODULE_LAZY_LOADING)
}

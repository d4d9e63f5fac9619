//! The functions of modules and the kernels of libraries: their parameters, attributes and occupancy.

use crate::driver::objects::context::{check_bank_size, check_cache_config};
use crate::driver::objects::function::{Function, Owner};
use crate::driver::objects::limits::{MULTIPROCESSORS, SHARED_PER_MULTIPROCESSOR, WARP_SIZE};
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

impl Sim {
    pub fn function(&self, function: CUfunction) -> Status<&Function> {
        let handle = Handle::of(function);
        self.functions.get(&handle).ok_or_else(|| self.bad_handle("function", handle, INVALID_HANDLE))
    }

    /// The function that runs in `context` for a function or a library's kernel.
    pub fn function_in(&mut self, raw: CUfunction, context: Handle) -> Status<Handle> {
        let Function { owner, index, ref tuning, .. } = *self.function(raw)?;
        match owner {
            Owner::Module(module) => {
                ensure(self.modules[&module].context == context, INVALID_HANDLE).map(|()| Handle::of(raw))
            }
            Owner::Library(library) => {
                let inherited = tuning.clone();
                let module = self.library_module(library.raw(), context)?;
                let function = self.modules[&module].functions[index];
                self.functions.at(function).inherited = inherited;
                Ok(function)
            }
        }
    }

    /// Finds a loaded function and its device. For a library's kernel, this is its function in the current context.
    fn loaded(&mut self, raw: CUfunction) -> Status<(&mut Function, usize)> {
        let context = match self.function(raw)?.owner {
            Owner::Module(module) => self.modules[&module].context,
            Owner::Library(_) => self.current()?,
        };
        self.healthy()?;
        let (function, device) = (self.function_in(raw, context)?, self.contexts[&context].device);
        Ok((self.functions.at(function), device))
    }

    /// As [`Self::loaded`], but refuses a library's kernel.
    pub fn of_module(&mut self, raw: CUfunction) -> Status<(&mut Function, usize)> {
        ensure(matches!(self.function(raw)?.owner, Owner::Module(_)), INVALID_HANDLE)?;
        self.loaded(raw)
    }

    /// As [`Self::loaded`], but needs a current context, as occupancy queries do.
    pub fn for_occupancy(&mut self, raw: CUfunction) -> Status<(&mut Function, usize)> {
        self.current()?;
        self.loaded(raw)
    }
}

pub(crate) fn cuFuncGetName(sim: &mut Sim, name: Out<*const c_char>, function: CUfunction) -> Status {
    name.set(sim.function(function)?.name.as_ptr())
}

pub(crate) fn cuKernelGetName(sim: &mut Sim, name: Out<*const c_char>, kernel: CUkernel) -> Status {
    cuFuncGetName(sim, name, kernel.cast())
}

pub(crate) fn cuFuncGetModule(sim: &mut Sim, module: Out<CUmodule>, function: CUfunction) -> Status {
    let Owner::Module(owner) = sim.loaded(function)?.0.owner else { return Err(INVALID_HANDLE) };
    module.set(owner.raw())
}

pub(crate) fn cuFuncGetParamInfo(
    sim: &mut Sim,
    function: CUfunction,
    index: usize,
    offset: Out<usize>,
    size: Option<Out<usize>>,
) -> Status {
    sim.loaded(function)?.0.parameter(index, &offset, &size)
}

pub(crate) fn cuKernelGetParamInfo(
    sim: &mut Sim,
    kernel: CUkernel,
    index: usize,
    offset: Out<usize>,
    size: Option<Out<usize>>,
) -> Status {
    cuFuncGetParamInfo(sim, kernel.cast(), index, offset, size)
}

pub(crate) fn cuFuncLoad(sim: &mut Sim, function: CUfunction) -> Status {
    sim.loaded(function).map(drop)
}

pub(crate) fn cuFuncIsLoaded(
    sim: &mut Sim,
    state: Out<CUfunctionLoadingState>,
    function: CUfunction,
) -> Status {
    sim.loaded(function)?;
    state.set(CUfunctionLoadingState::CU_FUNCTION_LOADING_STATE_LOADED)
}

pub(crate) fn cuFuncGetAttribute(
    sim: &mut Sim,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    function: CUfunction,
) -> Status {
    let (function, device) = sim.of_module(function)?;
    value.set(function.attribute(attribute, device)?)
}

pub(crate) fn cuFuncSetAttribute(
    sim: &mut Sim,
    function: CUfunction,
    attribute: CUfunction_attribute,
    value: c_int,
) -> Status {
    let (function, device) = sim.of_module(function)?;
    function.set_attribute(attribute, value, device)
}

pub(crate) fn cuFuncSetCacheConfig(sim: &mut Sim, function: CUfunction, config: CUfunc_cache) -> Status {
    sim.loaded(function)?;
    check_cache_config(config)
}

pub(crate) fn cuFuncSetSharedMemConfig(
    sim: &mut Sim,
    function: CUfunction,
    config: CUsharedconfig,
) -> Status {
    sim.loaded(function)?;
    check_bank_size(config)
}

pub(crate) fn cuKernelSetCacheConfig(
    sim: &mut Sim,
    kernel: CUkernel,
    config: CUfunc_cache,
    device: CUdevice,
) -> Status {
    sim.function(kernel.cast())?;
    sim.device(device).and(check_cache_config(config))
}

pub(crate) fn cuKernelGetAttribute(
    sim: &mut Sim,
    value: Out<c_int>,
    attribute: CUfunction_attribute,
    kernel: CUkernel,
    device: CUdevice,
) -> Status {
    value.set(sim.function(kernel.cast())?.attribute(attribute, sim.device(device)?)?)
}

pub(crate) fn cuKernelSetAttribute(
    sim: &mut Sim,
    attribute: CUfunction_attribute,
    value: c_int,
    kernel: CUkernel,
    device: CUdevice,
) -> Status {
    let Function { owner: Owner::Library(library), index, .. } = *sim.function(kernel.cast())? else {
        return Err(INVALID_HANDLE);
    };
    let device = sim.device(device)?;
    let kernel = sim.functions.at(Handle::of(kernel));
    kernel.set_attribute(attribute, value, device)?;
    let tuning = kernel.tuning.clone();
    let State { libraries, modules, functions, .. } = &mut **sim;
    for module in libraries[&library].modules.values() {
        functions.at(modules[module].functions[index]).inherited = tuning.clone();
    }
    Ok(())
}

pub(crate) fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    sim: &mut Sim,
    blocks: Out<c_int>,
    function: CUfunction,
    threads: c_int,
    dynamic_shared: usize,
) -> Status {
    let (function, device) = sim.for_occupancy(function)?;
    ensure(threads > 0, INVALID_VALUE)?;
    blocks.set(function.occupancy(threads as u32, dynamic_shared, device) as c_int)
}

pub(crate) fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    sim: &mut Sim,
    blocks: Out<c_int>,
    function: CUfunction,
    threads: c_int,
    dynamic_shared: usize,
    flags: c_uint,
) -> Status {
    ensure(flags <= 1, INVALID_VALUE)?;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(sim, blocks, function, threads, dynamic_shared)
}

/// Like the driver, it leaves out the shared memory that is reserved for each block.
pub(crate) fn cuOccupancyAvailableDynamicSMemPerBlock(
    sim: &mut Sim,
    bytes: Out<usize>,
    function: CUfunction,
    blocks: c_int,
    threads: c_int,
) -> Status {
    let (function, device) = sim.for_occupancy(function)?;
    ensure(
        threads > 0 && (1..=function.occupancy(threads as u32, 0, device) as c_int).contains(&blocks),
        INVALID_VALUE,
    )?;
    let share = SHARED_PER_MULTIPROCESSOR / blocks as u32 / 128 * 128;
    bytes
        .set(share.saturating_sub(function.static_shared()).min(function.max_dynamic_shared(device)) as usize)
}

pub(crate) fn cuOccupancyMaxPotentialBlockSize(
    sim: &mut Sim,
    grid: Out<c_int>,
    block: Out<c_int>,
    function: CUfunction,
    shared_for: CUoccupancyB2DSize,
    dynamic_shared: usize,
    limit: c_int,
) -> Status {
    let (function, device) = sim.for_occupancy(function)?;
    let limit = u32::try_from(limit).map_err(|_| INVALID_VALUE)?;
    let limit = if limit == 0 { function.max_threads() } else { limit.min(function.max_threads()) };
    let candidates = (1..=limit.div_ceil(WARP_SIZE)).map(|warps| {
        let threads = limit.min(warps * WARP_SIZE);
        // SAFETY: the program asked for this call.
        let shared = shared_for.map_or(dynamic_shared, |shared_for| unsafe { shared_for(threads as c_int) });
        (function.occupancy(threads, shared, device), threads)
    });
    let best = candidates.filter(|&(blocks, _)| blocks > 0).max_by_key(|&(blocks, threads)| blocks * threads);
    let (blocks, threads) = best.unwrap_or((0, 0));
    grid.set((blocks * MULTIPROCESSORS) as c_int)?;
    block.set(threads as c_int)
}

#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    sim: &mut Sim,
    grid: Out<c_int>,
    block: Out<c_int>,
    function: CUfunction,
    shared_for: CUoccupancyB2DSize,
    dynamic_shared: usize,
    limit: c_int,
    flags: c_uint,
) -> Status {
    ensure(flags <= 1, INVALID_VALUE)?;
    cuOccupancyMaxPotentialBlockSize(sim, grid, block, function, shared_for, dynamic_shared, limit)
}

pub(crate) fn cuKernelGetFunction(sim: &mut Sim, function: Out<CUfunction>, kernel: CUkernel) -> Status {
    let context = sim.current()?;
    function.set(sim.function_in(kernel.cast(), context)?.raw())
}

pub(crate) fn cuKernelGetLibrary(sim: &mut Sim, library: Out<CUlibrary>, kernel: CUkernel) -> Status {
    let Owner::Library(owner) = sim.function(kernel.cast())?.owner else { return Err(INVALID_HANDLE) };
    library.set(owner.raw())
}

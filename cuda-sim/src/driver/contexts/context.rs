//! Contexts, and each thread's stack of them.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use crate::driver::objects::context::{
    Context, MAP_HOST, check_bank_size, check_cache_config, check_context_flags,
};
use crate::driver::objects::limits::SHARED_PER_BLOCK_OPT_IN;
use crate::driver::objects::stream::{GREATEST_PRIORITY, Stream};
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};
use crate::process;

/// Returns the calling thread's context stack in the simulator, bottom first. Dead contexts stay on it.
#[must_use]
pub fn context_stack() -> Vec<CUcontext> {
    if process::forked() {
        return Vec::new();
    }
    let state = State::lock();
    let stack = state.threads.get(&process::thread()).map_or(&[][..], |thread| &thread.stack);
    stack.iter().map(|context| context.raw()).collect()
}

impl Sim {
    fn current_mut(&mut self) -> Status<&mut Context> {
        let context = self.current()?;
        Ok(self.contexts.at(context))
    }

    pub fn start_context(&mut self, handle: Handle, device: usize, flags: c_uint) {
        let legacy_stream = self.new_handle();
        self.streams.insert(legacy_stream, Stream::new(handle));
        let context = Context {
            id: legacy_stream.serial(),
            device,
            flags,
            legacy_stream,
            per_thread_streams: BTreeMap::new(),
            busy: BTreeSet::new(),
            waiters: 0,
            objects: BTreeSet::from([legacy_stream]),
            memory: BTreeSet::new(),
            peers: BTreeSet::new(),
            limits: [1024, 8_650_752, 8 << 20, 2, 2048, 64, 9_830_400],
            heap: Default::default(),
            cache_config: CUfunc_cache::CU_FUNC_CACHE_PREFER_NONE,
            attachments: 0,
            tracked: None,
        };
        self.contexts.insert(handle, context);
    }

    /// Waits for some of the work that keeps a context from ending, and tells whether there was any. Other threads may
    /// add more meanwhile.
    pub fn wait_for_users(&mut self, handle: Handle) -> bool {
        let Some(context) = self.contexts.get(&handle) else { return false };
        match context.memory.iter().find(|&&address| self.is_in_use(address)) {
            _ if !context.busy.is_empty() => self.finish_context(handle),
            Some(&address) => self.finish_kernels_on(address),
            None => return false,
        }
        true
    }

    /// Finishes a context's work and destroys all that it owns. Pooled memory is the device's, and stays.
    pub fn end_context(&mut self, handle: Handle) {
        self.end_executables_of(handle);
        while self.wait_for_users(handle) {}
        let Some(context) = self.contexts.remove(&handle) else { return };
        self.former_contexts.insert(handle, (context.device, context.flags));
        for object in context.objects {
            self.abandon_capture_on(object);
            if self.streams.remove(&object).is_some() {
                self.note_end(object, "its context was destroyed");
            }
            self.remove_module(object, "its context was destroyed");
            self.remove_array(object, "its context was destroyed");
            self.textures.remove(&object);
            if let Some(event) = self.events.get_mut(&object) {
                event.orphan();
            }
        }
        for address in context.memory {
            self.release(address);
        }
        for other in self.contexts.values_mut() {
            other.peers.remove(&handle);
        }
    }

    /// Waits for a context's work on behalf of the program.
    pub fn synchronize_context(&mut self, context: Handle) -> Status {
        self.refuse_if_context_captures(context)?;
        self.contexts.at(context).waiters += 1;
        self.finish_context(context);
        if let Some(context) = self.contexts.get_mut(&context) {
            // A reset may have started the context anew.
            context.waiters = context.waiters.saturating_sub(1);
        }
        self.synchronized()
    }
}

pub(crate) fn cuCtxCreate_v2(
    sim: &mut Sim,
    context: Out<CUcontext>,
    flags: c_uint,
    device: CUdevice,
) -> Status {
    let device = sim.device(device)?;
    check_context_flags(flags)?;
    sim.healthy()?;
    let handle = sim.new_handle();
    sim.start_context(handle, device, flags);
    sim.contexts.at(handle).tracked = Some(sim.track(ResourceKind::Context, device));
    sim.with_thread(|thread| thread.stack.push(handle));
    context.set(handle.raw())
}

pub(crate) fn cuCtxCreate_v3(
    sim: &mut Sim,
    context: Out<CUcontext>,
    affinities: *mut CUexecAffinityParam,
    affinity_count: c_int,
    flags: c_uint,
    device: CUdevice,
) -> Status {
    ensure(affinities.is_null() || affinity_count == 0, UNSUPPORTED_EXEC_AFFINITY)?;
    cuCtxCreate_v2(sim, context, flags, device)
}

pub(crate) fn cuCtxCreate_v4(
    sim: &mut Sim,
    context: Out<CUcontext>,
    parameters: Option<&CUctxCreateParams>,
    flags: c_uint,
    device: CUdevice,
) -> Status {
    match parameters {
        None => cuCtxCreate_v2(sim, context, flags, device),
        Some(given) if !given.cigParams.is_null() => Err(sim.not_modelled("contexts shared with graphics")),
        Some(given) => {
            cuCtxCreate_v3(sim, context, given.execAffinityParams, given.numExecAffinityParams, flags, device)
        }
    }
}

pub(crate) fn cuCtxDestroy_v2(sim: &mut Sim, context: CUcontext) -> Status {
    ensure(!context.is_null(), INVALID_VALUE)?;
    ensure(sim.device_of_primary(Handle::of(context)).is_none(), INVALID_CONTEXT)?;
    let context =
        sim.live_context(context).inspect_err(|_| sim.misuse("the context is already destroyed"))?;
    sim.end_context(context);
    sim.with_thread(|thread| thread.stack.pop_if(|top| *top == context));
    Ok(())
}

pub(crate) fn cuCtxAttach(sim: &mut Sim, context: Out<CUcontext>, flags: c_uint) -> Status {
    ensure(flags == 0, INVALID_VALUE)?;
    let current = sim.current()?;
    sim.contexts.at(current).attachments += 1;
    context.set(current.raw())
}

/// Undoes an attachment to the current context, or else its creation.
pub(crate) fn cuCtxDetach(sim: &mut Sim, context: CUcontext) -> Status {
    ensure(sim.top() == Some(Handle::of(context)), INVALID_CONTEXT)?;
    let handle = sim.live_context(context)?;
    match sim.contexts[&handle].attachments.checked_sub(1) {
        Some(left) => sim.contexts.at(handle).attachments = left,
        None if sim.device_of_primary(handle).is_some() => {}
        None => cuCtxDestroy_v2(sim, context)?,
    }
    Ok(())
}

pub(crate) fn cuCtxPushCurrent_v2(sim: &mut Sim, context: CUcontext) -> Status {
    ensure(!context.is_null(), INVALID_VALUE)?;
    let context = pushable(sim, context)?;
    sim.with_thread(|thread| thread.stack.push(context));
    Ok(())
}

/// Checks a context that is to become current. The driver accepts a destroyed one, but that is a misuse unless it is
/// a primary context, whose handle stays valid.
fn pushable(sim: &Sim, context: CUcontext) -> Status<Handle> {
    let context = Handle::of(context);
    ensure(sim.issued(context), INVALID_CONTEXT)?;
    if !sim.contexts.contains_key(&context) && sim.device_of_primary(context).is_none() {
        sim.misuse("the context is destroyed");
    }
    Ok(context)
}

pub(crate) fn cuCtxPopCurrent_v2(sim: &mut Sim, popped: Option<Out<CUcontext>>) -> Status {
    popped.set(sim.with_thread(|thread| thread.stack.pop()).ok_or(INVALID_CONTEXT)?.raw())
}

pub(crate) fn cuCtxSetCurrent(sim: &mut Sim, context: CUcontext) -> Status {
    let context = (!context.is_null()).then(|| pushable(sim, context)).transpose()?;
    sim.with_thread(|thread| {
        thread.stack.pop();
        thread.stack.extend(context);
    });
    Ok(())
}

pub(crate) fn cuCtxGetCurrent(sim: &mut Sim, context: Out<CUcontext>) -> Status {
    context.set(sim.top().map_or(ptr::null_mut(), Handle::raw))
}

pub(crate) fn cuCtxGetId(sim: &mut Sim, context: CUcontext, id: Out<c_ulonglong>) -> Status {
    id.set(sim.contexts[&sim.live_context(context)?].id)
}

pub(crate) fn cuCtxGetDevice(sim: &mut Sim, device: Out<CUdevice>) -> Status {
    cuCtxGetDevice_v2(sim, device, ptr::null_mut())
}

pub(crate) fn cuCtxGetDevice_v2(sim: &mut Sim, device: Out<CUdevice>, context: CUcontext) -> Status {
    let found = match sim.top().and_then(|top| sim.former_contexts.get(&top)) {
        Some(&(former, _)) if context.is_null() => former,
        _ => sim.contexts[&sim.live_context(context)?].device,
    };
    device.set(found as CUdevice)
}

pub(crate) fn cuCtxSynchronize(sim: &mut Sim) -> Status {
    cuCtxSynchronize_v2(sim, ptr::null_mut())
}

pub(crate) fn cuCtxSynchronize_v2(sim: &mut Sim, context: CUcontext) -> Status {
    let context = sim.context(context)?;
    sim.synchronize_context(context)
}

pub(crate) fn cuCtxGetApiVersion(sim: &mut Sim, context: CUcontext, version: Out<c_uint>) -> Status {
    sim.live_context(context).map_err(|error| if context.is_null() { error } else { INVALID_CONTEXT })?;
    version.set(3020)
}

pub(crate) fn cuCtxGetFlags(sim: &mut Sim, flags: Out<c_uint>) -> Status {
    let context = sim.top().ok_or(INVALID_CONTEXT)?;
    sim.healthy()?;
    let live = sim.contexts.get(&context).map(|context| context.flags);
    let own =
        live.or(sim.former_contexts.get(&context).map(|former| former.1)).ok_or(CONTEXT_IS_DESTROYED)?;
    flags.set(own | sim.device_of_primary(context).map_or(0, |_| MAP_HOST))
}

pub(crate) fn cuCtxSetFlags(sim: &mut Sim, flags: c_uint) -> Status {
    let context = sim.current_mut()?;
    check_context_flags(flags).map(|()| context.flags = flags & !MAP_HOST | context.flags & MAP_HOST)
}

fn limit(sim: &mut Sim, limit: CUlimit) -> Status<&mut usize> {
    ensure(limit != CUlimit::CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, UNSUPPORTED_LIMIT)?;
    sim.current_mut()?.limits.get_mut(limit.0 as usize).ok_or(INVALID_VALUE)
}

pub(crate) fn cuCtxGetLimit(sim: &mut Sim, value: Out<usize>, which: CUlimit) -> Status {
    let knows_graphics_limits = settings().driver_version >= 12050;
    value.set(match which {
        CUlimit::CU_LIMIT_SHMEM_SIZE if knows_graphics_limits => {
            sim.current().map(|_| SHARED_PER_BLOCK_OPT_IN as usize)?
        }
        CUlimit::CU_LIMIT_CIG_ENABLED if knows_graphics_limits => sim.current().map(|_| 0)?,
        CUlimit::CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED if knows_graphics_limits => {
            return Err(UNSUPPORTED_LIMIT);
        }
        _ => *limit(sim, which)?,
    })
}

pub(crate) fn cuCtxSetLimit(sim: &mut Sim, which: CUlimit, value: usize) -> Status {
    sim.current()?;
    sim.refuse_during_capture()?;
    let rounded = |least: usize, step| value.max(least).checked_next_multiple_of(step).ok_or(INVALID_VALUE);
    let value = match which {
        CUlimit::CU_LIMIT_STACK_SIZE if value > 512 << 10 => return Err(INVALID_VALUE),
        CUlimit::CU_LIMIT_STACK_SIZE => rounded(0, 16)?,
        CUlimit::CU_LIMIT_PRINTF_FIFO_SIZE => rounded(512 << 10, 256)?,
        CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE => rounded(4 << 20, 64 << 10)?,
        CUlimit::CU_LIMIT_MAX_L2_FETCH_GRANULARITY if value > 128 => return Err(INVALID_VALUE),
        _ => value,
    };
    if [CUlimit::CU_LIMIT_STACK_SIZE, CUlimit::CU_LIMIT_PERSISTING_L2_CACHE_SIZE].contains(&which) {
        sim.finish_current_context()?;
    }
    limit(sim, which).map(|limit| *limit = value)
}

/// The banks of shared memory have one size, whatever a program asks for.
pub(crate) fn cuCtxGetSharedMemConfig(sim: &mut Sim, config: Out<CUsharedconfig>) -> Status {
    sim.current()?;
    config.set(CUsharedconfig::CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

pub(crate) fn cuCtxSetSharedMemConfig(sim: &mut Sim, config: CUsharedconfig) -> Status {
    sim.current().and(check_bank_size(config))
}

pub(crate) fn cuCtxResetPersistingL2Cache(sim: &mut Sim) -> Status {
    sim.current().map(drop)
}

pub(crate) fn cuCtxGetCacheConfig(sim: &mut Sim, config: Out<CUfunc_cache>) -> Status {
    config.set(sim.current_mut()?.cache_config)
}

pub(crate) fn cuCtxSetCacheConfig(sim: &mut Sim, config: CUfunc_cache) -> Status {
    let context = sim.current_mut()?;
    check_cache_config(config).map(|()| context.cache_config = config)
}

pub(crate) fn cuCtxGetStreamPriorityRange(
    sim: &mut Sim,
    least: Option<Out<c_int>>,
    greatest: Option<Out<c_int>>,
) -> Status {
    sim.current()?;
    least.set(0)?;
    greatest.set(GREATEST_PRIORITY)
}

/// No profiler is ever attached, so there is nothing to start or stop.
pub(crate) fn cuProfilerStart(sim: &mut Sim) -> Status {
    sim.current().map(drop)
}

pub(crate) use cuProfilerStart as cuProfilerStop;

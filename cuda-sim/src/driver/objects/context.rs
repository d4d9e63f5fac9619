//! A context, the checks of its settings, and what the driver keeps for each thread.

use std::collections::{BTreeMap, BTreeSet};

use cuda_ptx::Heap;

use crate::driver::prelude::*;
use crate::process::ThreadId;

pub(crate) struct Context {
    /// Changes when a primary context is activated again, unlike the handle.
    pub id: u64,
    pub device: usize,
    pub flags: c_uint,
    pub legacy_stream: Handle,
    pub per_thread_streams: BTreeMap<ThreadId, Handle>,
    /// The streams that have work left.
    pub busy: BTreeSet<Handle>,
    /// How many threads are in `cuCtxSynchronize`.
    pub waiters: usize,
    /// The streams, events, modules, arrays and textures that end with the context.
    pub objects: BTreeSet<Handle>,
    /// The allocations that end with the context.
    pub memory: BTreeSet<u64>,
    /// The contexts whose memory this one may access.
    pub peers: BTreeSet<Handle>,
    /// Indexed by `CUlimit`.
    pub limits: [usize; 7],
    pub heap: Heap,
    pub cache_config: CUfunc_cache,
    /// The calls of `cuCtxAttach` that no `cuCtxDetach` has undone.
    pub attachments: usize,
    pub tracked: Option<Tracked>,
}

impl Context {
    /// The most bytes that its kernels can get from `malloc`.
    pub fn heap_limit(&self) -> usize {
        self.limits[CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE.0 as usize].min(settings().memory)
    }
}

/// `CU_CTX_MAP_HOST`. It cannot be changed after the context is created, and a primary context always has it.
pub(crate) const MAP_HOST: c_uint = 8;

pub(crate) fn check_context_flags(flags: c_uint) -> Status {
    const SCHEDULING: c_uint = 7;
    ensure(flags <= 0xff && (flags & SCHEDULING).count_ones() <= 1, INVALID_VALUE)
}

pub(crate) fn check_bank_size(config: CUsharedconfig) -> Status {
    ensure(config.0 <= CUsharedconfig::CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE.0, INVALID_VALUE)
}

pub(crate) fn check_cache_config(config: CUfunc_cache) -> Status {
    ensure(config.0 <= CUfunc_cache::CU_FUNC_CACHE_PREFER_EQUAL.0, INVALID_VALUE)
}

/// What the driver keeps for one thread.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Thread {
    pub stack: Vec<Handle>,
    /// `None` is the global mode.
    pub capture_mode: Option<CUstreamCaptureMode>,
}

//! Memory pools and stream-ordered allocation.

use CUmemPool_attribute as A;

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(a_location_names_the_pools_of_its_device).since(13000).isolated(),
        fact(a_capped_pool_outlives_its_context).since(12020).isolated(),
        fact(a_pool_keeps_memory_up_to_its_threshold).isolated(),
        lone_fact(a_stream_reuses_what_it_has_freed),
        fact(idle_pools_give_way_to_other_allocations)
            .env("CUDA_SIM_MEMORY", "256MiB")
            .needs_simulator("it fills the device"),
        fact(a_free_waits_its_turn).isolated(),
        fact(a_destroyed_pool_lasts_until_its_memory_is_freed),
        fact(a_device_has_a_default_and_a_current_pool).isolated(),
    ]
}

fn bytes(pool: CUmemoryPool, attribute: CUmemPool_attribute) -> usize {
    get!(|value| cuMemPoolGetAttribute(pool, attribute, <*mut u64>::cast(value))) as usize
}

/// The MiB that a pool has given out, and that it holds.
fn used_and_reserved(pool: CUmemoryPool) -> [usize; 2] {
    [A::CU_MEMPOOL_ATTR_USED_MEM_CURRENT, A::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT]
        .map(|which| bytes(pool, which) / MIB)
}

fn a_capped_pool_outlives_its_context() {
    let first = context();
    let (pool, stream) = (get!(|pool| cuMemPoolCreate(pool, &pool_properties(64 * MIB))), stream());
    must!(cuMemFreeAsync(from_pool(pool, 48 * MIB, stream), stream));
    let memory = from_pool(pool, 48 * MIB, stream);
    returns!(OUT_OF_MEMORY: cuMemAllocFromPoolAsync(&mut 0, 48 * MIB, pool, stream));
    must!(cuStreamSynchronize(stream));
    must!(cuCtxDestroy(first));
    context();
    same!(used_and_reserved(pool)[0], 48);
    // A real pool's count does not drop at once.
    returns!(SUCCESS: cuMemFree(memory));
}

fn a_pool_keeps_memory_up_to_its_threshold() {
    context();
    let (pool, stream) = (pool(), stream());
    let memory = from_pool(pool, 100, stream);
    same!(bytes(pool, A::CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 100);
    same!(used_and_reserved(pool), [0, 32]);
    must!(cuMemFreeAsync(memory, stream));
    must!(cuStreamSynchronize(stream));
    same!(used_and_reserved(pool), [0, 0]);

    let mut threshold = 64 * MIB as u64;
    must!(cuMemPoolSetAttribute(pool, A::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut threshold).cast()));
    let memory = from_pool(pool, 100 * MIB, stream);
    same!(used_and_reserved(pool), [100, 128]);
    must!(cuMemFreeAsync(memory, stream));
    same!(used_and_reserved(pool), [0, 128]);
    must!(cuStreamSynchronize(stream));
    same!(used_and_reserved(pool), [0, 64]);
    must!(cuMemPoolTrimTo(pool, MIB));
    same!(used_and_reserved(pool), [0, 32]);
    must!(cuMemPoolTrimTo(pool, 0));
    same!(used_and_reserved(pool), [0, 0]);
    same!(bytes(pool, A::CU_MEMPOOL_ATTR_USED_MEM_HIGH), 100 * MIB);

    // Memory whose free the host has not yet seen finish cannot be trimmed.
    let gate = Gate::new(stream);
    must!(cuMemFreeAsync(from_pool(pool, MIB, stream), stream));
    must!(cuMemPoolTrimTo(pool, 0));
    same!(used_and_reserved(pool), [0, 32]);
    drop(gate);
    returns!(INVALID_VALUE: cuMemPoolSetAttribute(pool, A::CU_MEMPOOL_ATTR_USED_MEM_HIGH, (&raw mut threshold).cast()));
    returns!(OUT_OF_MEMORY: cuMemAllocFromPoolAsync(&mut 0, 1 << 50, pool, stream));
}

fn idle_pools_give_way_to_other_allocations() {
    context();
    let (pool, mut threshold) = (pool(), u64::MAX);
    must!(cuMemPoolSetAttribute(pool, A::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, (&raw mut threshold).cast()));
    for allocate in [plain, |len| pooled(len, LEGACY)] {
        must!(cuMemFreeAsync(from_pool(pool, 160 * MIB, LEGACY), LEGACY));
        must!(cuCtxSynchronize());
        same!(used_and_reserved(pool), [0, 160]);
        must!(cuMemFree(allocate(160 * MIB)));
        same!(used_and_reserved(pool), [0, 0]);
    }
}

fn a_stream_reuses_what_it_has_freed() {
    let _scope = scope();
    let (pool, stream, results) = (pool(), stream(), plain(8));
    let addresses = [0, 1].map(|round| {
        let memory = from_pool(pool, 4, stream);
        must!(cuMemsetD32Async(memory, 10 + round, 1, stream));
        must!(cuMemcpyDtoDAsync(results + 4 * u64::from(round), memory, 4, stream));
        must!(cuMemFreeAsync(memory, stream));
        memory
    });
    must!(cuStreamSynchronize(stream));
    same!(addresses[0], addresses[1]);
    same!(words(results), [10, 11]);
    must!(cuMemPoolDestroy(pool));
}

fn a_free_waits_its_turn() {
    context();
    let (first, second, store, result) = (stream(), stream(), store(), plain(4));
    let memory = pooled(4, first);
    let gate = Gate::new(first);
    must!(launch(store, first, memory, 7));
    must!(cuMemcpyDtoDAsync(result, memory, 4, first));
    must!(cuMemFreeAsync(memory, first));
    holds!(pooled(4, second) != memory);
    returns!(INVALID_VALUE: cuMemsetD8Async(memory, 0, 4, first), cuMemFreeAsync(memory, first));
    drop(gate);
    must!(cuStreamSynchronize(first));
    same!(word(result), 7);
}

fn a_destroyed_pool_lasts_until_its_memory_is_freed() {
    let _scope = scope();
    let pool = pool();
    let memory = from_pool(pool, 4, LEGACY);
    returns!(SUCCESS: cuMemPoolDestroy(pool), launch(store(), LEGACY, memory, 7));
    same!(word(memory), 7);
    returns!(SUCCESS: cuMemFreeAsync(memory, LEGACY), cuCtxSynchronize());
}

fn a_device_has_a_default_and_a_current_pool() {
    must!(cuInit(0));
    let (default, own) = (get!(|pool| cuDeviceGetDefaultMemPool(pool, 0)), pool());
    holds!(!primary_is_active());
    same!(bytes(default, A::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD), 0);
    same!(get!(|flags| cuMemPoolGetAccess(flags, own, &mut on_device(0))).0, 3);
    returns!(INVALID_VALUE:
        cuMemPoolDestroy(default),
        cuMemPoolCreate(&mut null_mut(), &CUmemPoolProps { location: on_device(99), ..pool_properties(0) }),
    );
    context();
    must!(cuDeviceSetMemPool(0, own));
    let memory = pooled(MIB, LEGACY);
    same!([own, default].map(|pool| used_and_reserved(pool)[0]), [1, 0]);
    must!(cuMemFreeAsync(memory, LEGACY));
    must!(cuMemPoolDestroy(own));
    same!(get!(|pool| cuDeviceGetMemPool(pool, 0)), default);
}

fn a_location_names_the_pools_of_its_device() {
    const PINNED: CUmemAllocationType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
    context();
    let (default, own, here) = (get!(|pool| cuDeviceGetDefaultMemPool(pool, 0)), pool(), &mut on_device(0));
    same!(get!(|pool| cuMemGetMemPool(pool, here, PINNED)), default);
    must!(cuMemSetMemPool(here, PINNED, own));
    same!(
        [get!(|pool| cuMemGetMemPool(pool, here, PINNED)), get!(|pool| cuDeviceGetMemPool(pool, 0))],
        [own; 2]
    );
    same!(get!(|pool| cuMemGetDefaultMemPool(pool, here, PINNED)), default);
    returns!(INVALID_VALUE:
        cuMemGetMemPool(&mut null_mut(), &mut on_device(99), PINNED),
        cuMemGetMemPool(&mut null_mut(), null_mut(), PINNED),
        cuMemGetMemPool(&mut null_mut(), here, CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_INVALID),
        cuMemSetMemPool(here, CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_MANAGED, own),
        cuMemSetMemPool(here, PINNED, null_mut()),
    );
}

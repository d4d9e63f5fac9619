//! Primary contexts, and what survives their reset.

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(the_last_release_deactivates).isolated(),
        fact(a_reset_keeps_the_handle_and_changes_the_id).isolated(),
        fact(an_event_can_be_queried_during_a_reset).isolated(),
        fact(the_count_survives_a_reset).isolated(),
        fact(a_reset_ends_registrations_and_pinned_memory).isolated(),
        fact(pools_and_their_memory_survive_a_reset).isolated(),
        fact(graphs_and_libraries_survive_a_reset).isolated(),
        fact(an_executable_graph_from_before_a_reset)
            .crashes(&["cuGraphExecDestroy", "context was destroyed"]),
        fact(a_stream_from_before_a_reset).crashes(&["cuStreamSynchronize", "context was destroyed"]),
        fact(the_flags_end_with_the_last_release).since(12010).isolated(),
        fact(the_first_versions_keep_their_old_rules).isolated(),
    ]
}

fn reset_and_retain() {
    must!(cuDevicePrimaryCtxReset(0));
    must!(cuDevicePrimaryCtxRetain(&mut null_mut(), 0));
}

fn the_last_release_deactivates() {
    must!(cuInit(0));
    returns!(INVALID_CONTEXT: cuDevicePrimaryCtxRelease(0));
    let first = get!(|context| cuDevicePrimaryCtxRetain(context, 0));
    holds!(current().is_null());
    same!(primary(), first);
    returns!(SUCCESS: cuDevicePrimaryCtxSetFlags(0, 4));
    same!(get!(|flags| cuDevicePrimaryCtxGetState(0, flags, &mut 0)), 4);
    returns!(INVALID_CONTEXT: cuCtxDestroy(first));
    must!(cuDevicePrimaryCtxRelease(0));
    holds!(primary_is_active());
    must!(cuDevicePrimaryCtxRelease(0));
    same!((primary_is_active(), current()), (false, first));
    returns!(CONTEXT_IS_DESTROYED: cuMemAlloc(&mut 0, 8));
    returns!(INVALID_CONTEXT: cuDevicePrimaryCtxRelease(0));
}

fn a_reset_keeps_the_handle_and_changes_the_id() {
    let context = primary();
    same!(get!(|flags| cuCtxGetFlags(flags)), CUctx_flags::CU_CTX_MAP_HOST.0);
    let (old_id, old_memory, old_event) = (id(context), plain(MIB), event());
    returns!(SUCCESS: cuDevicePrimaryCtxReset(0));
    same!((primary_is_active(), current()), (false, context));
    returns!(CONTEXT_IS_DESTROYED:
        cuCtxGetId(context, &mut 0), cuMemAlloc(&mut 0, 8), cuEventQuery(old_event),
    );
    returns!(SUCCESS: cuCtxGetDevice(&mut 0));
    same!(get!(|context| cuDevicePrimaryCtxRetain(context, 0)), context);
    holds!(id(context) != old_id);
    // A GPU reuses the address only as a rule: it depends on what else the process has mapped.
    holds!(plain(MIB) == old_memory || !simulated());
}

/// The thread that wakes futures relies on this.
fn an_event_can_be_queried_during_a_reset() {
    for _ in 0..3 {
        primary();
        let (event, started) = (event(), std::sync::Barrier::new(2));
        must!(cuEventRecord(event, null_mut()));
        let address = event.expose_provenance();
        let query = || call!(cuEventQuery(std::ptr::with_exposed_provenance_mut(address)));
        let answer = std::thread::scope(|scope| {
            let asking = scope.spawn(|| {
                started.wait();
                let answers = std::iter::repeat_with(|| (std::thread::yield_now(), query()).1);
                answers.map(crate::facts::name).find(|name| !["SUCCESS", "NOT_READY"].contains(name))
            });
            started.wait();
            must!(cuDevicePrimaryCtxReset(0));
            asking.join().unwrap()
        });
        same!(answer, Some("CONTEXT_IS_DESTROYED"));
    }
}

fn the_count_survives_a_reset() {
    primary();
    primary();
    reset_and_retain();
    for still_active in [true, true, false] {
        returns!(SUCCESS: cuDevicePrimaryCtxRelease(0));
        same!(primary_is_active(), still_active);
    }
    returns!(INVALID_CONTEXT: cuDevicePrimaryCtxRelease(0));

    primary();
    returns!(SUCCESS: cuDevicePrimaryCtxReset(0), cuDevicePrimaryCtxReset(0), cuDevicePrimaryCtxRelease(0));
    returns!(INVALID_CONTEXT: cuDevicePrimaryCtxRelease(0));
}

fn a_reset_ends_registrations_and_pinned_memory() {
    primary();
    let (first, second, portable, pinned) =
        (registered(4096), registered(4096), pageable(4096), pinned(4096));
    must!(cuMemHostRegister(portable, 4096, 1));
    poke(first, 7);
    must!(cuDevicePrimaryCtxReset(0));
    returns!(CONTEXT_IS_DESTROYED: cuMemHostUnregister(first));
    must!(cuDevicePrimaryCtxRetain(&mut null_mut(), 0));
    same!(peek(first), 7);
    returns!(HOST_MEMORY_NOT_REGISTERED: cuMemHostUnregister(second), cuMemHostUnregister(portable));
    returns!(INVALID_VALUE: cuMemFreeHost(pinned));
    returns!(SUCCESS: cuMemHostRegister(first, 4096, 0));
}

fn pools_and_their_memory_survive_a_reset() {
    primary();
    let (pool, old_stream) = (pool(), stream());
    let (own, default) = (from_pool(pool, 64, old_stream), pooled(64, old_stream));
    must!(cuMemsetD32Async(own, 7, 1, old_stream));
    must!(cuStreamSynchronize(old_stream));
    reset_and_retain();
    same!(word(own), 7);
    let stream = stream();
    returns!(SUCCESS:
        launch(store(), stream, own, 8),
        cuMemFreeAsync(own, stream),
        cuMemFreeAsync(from_pool(pool, 64, stream), stream),
        cuStreamSynchronize(stream),
        cuDevicePrimaryCtxReset(0),
    );
    returns!(CONTEXT_IS_DESTROYED: cuMemFree(default));
    returns!(SUCCESS: cuMemPoolDestroy(pool));
}

fn graphs_and_libraries_survive_a_reset() {
    primary();
    let (library, old_stream, memory) = (library(), stream(), plain(4));
    let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library, c"store".as_ptr())).cast();
    let graph = capture(old_stream, || must!(launch(kernel, old_stream, memory, 1)));
    instantiate(graph);
    reset_and_retain();
    let memory = plain(4);
    returns!(SUCCESS: launch(kernel, LEGACY, memory, 2));
    same!(word(memory), 2);
    returns!(SUCCESS: cuGraphDestroy(graph));
}

fn an_executable_graph_from_before_a_reset() {
    primary();
    let executable = instantiate(capture(stream(), || ()));
    reset_and_retain();
    call!(cuGraphExecDestroy(executable));
}

fn a_stream_from_before_a_reset() {
    primary();
    plain(MIB);
    let stream = stream();
    reset_and_retain();
    plain(MIB);
    call!(cuStreamSynchronize(stream));
}

fn the_flags_end_with_the_last_release() {
    must!(cuInit(0));
    let flags = || get!(|flags| cuDevicePrimaryCtxGetState(0, flags, &mut 0));
    returns!(INVALID_VALUE: cuDevicePrimaryCtxSetFlags(0, CUctx_flags::CU_CTX_MAP_HOST.0));
    must!(cuDevicePrimaryCtxSetFlags(0, 4));
    let context = primary();
    must!(cuCtxSetFlags(2));
    same!(flags(), 4);
    must!(cuDevicePrimaryCtxRelease(0));
    same!(flags(), 0);
    returns!(INVALID_CONTEXT: cuCtxGetApiVersion(context, &mut 0));
}

fn the_first_versions_keep_their_old_rules() {
    must!(cuInit(0));
    returns!(SUCCESS: cuDevicePrimaryCtxRelease_v1(0));
    primary();
    returns!(PRIMARY_CONTEXT_ACTIVE: cuDevicePrimaryCtxSetFlags_v1(0, 1));
    reset_and_retain();
    returns!(SUCCESS: cuDevicePrimaryCtxReset_v1(0), cuDevicePrimaryCtxRelease(0));
    returns!(INVALID_CONTEXT: cuDevicePrimaryCtxRelease(0));
}

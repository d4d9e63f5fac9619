//! User objects, and what keeps them alive.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::graph_nodes::set;
use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(the_last_release_calls_the_destructor),
        lone_fact(clones_executables_and_launches_keep_an_object),
        fact(references_are_counted_across_threads),
        fact(only_references_that_are_held_can_be_released).needs_simulator(crate::facts::UNDEFINED),
    ]
}

/// An object with so many references, and how often its destructor was called.
fn object(references: u32) -> (CUuserObject, &'static AtomicU32) {
    let calls: &AtomicU32 = Box::leak(Box::default());
    (get!(|object| cuUserObjectCreate(object, calls.as_ptr().cast(), Some(count), references, 1)), calls)
}

/// # Safety
/// `calls` is a counter.
unsafe extern "system" fn count(calls: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { AtomicU32::from_ptr(calls.cast()) }.fetch_add(1, SeqCst);
}

fn the_last_release_calls_the_destructor() {
    must!(cuInit(0));
    let (object, calls) = object(1);
    returns!(INVALID_VALUE:
        cuUserObjectCreate(&mut null_mut(), null_mut(), Some(count), 0, 1),
        cuUserObjectCreate(&mut null_mut(), null_mut(), Some(count), 1, 0),
        cuUserObjectCreate(&mut null_mut(), null_mut(), None, 1, 1),
        cuUserObjectRetain(object, 0),
        cuUserObjectRetain(object, 1 << 31),
        cuUserObjectRelease(object, 0),
        cuUserObjectRelease(null_mut(), 1),
    );
    returns!(SUCCESS: cuUserObjectRetain(object, 2), cuUserObjectRelease(object, 2));
    same!(calls.load(SeqCst), 0);
    must!(cuUserObjectRelease(object, 1));
    same!(calls.load(SeqCst), 1);
}

fn clones_executables_and_launches_keep_an_object() {
    let (_scope, stream, graph, (object, calls)) = (scope(), stream(), new_graph(), object(1));
    set(graph, &[], plain(4), 1);
    returns!(INVALID_VALUE: cuGraphRetainUserObject(graph, object, 0, 0), cuGraphRetainUserObject(graph, object, 1, 2));
    returns!(SUCCESS:
        cuGraphRetainUserObject(graph, object, 1, 1),
        cuGraphRetainUserObject(graph, object, 2, 0),
        cuGraphReleaseUserObject(graph, object, 2),
    );
    let clone = get!(|clone| cuGraphClone(clone, graph));
    must!(cuGraphDestroy(graph));
    let (executable, gate) = (instantiate(clone), Gate::new(stream));
    returns!(SUCCESS: cuGraphDestroy(clone), cuGraphLaunch(executable, stream), cuGraphExecDestroy(executable));
    same!(calls.load(SeqCst), 0);
    drop(gate);
    must!(cuStreamSynchronize(stream));
    let start = Instant::now();
    while calls.load(SeqCst) == 0 && start.elapsed() < Duration::from_secs(10) {
        std::thread::sleep(Duration::from_millis(1));
    }
    same!(calls.load(SeqCst), 1);
}

fn references_are_counted_across_threads() {
    must!(cuInit(0));
    let (object, calls) = object(8);
    let object = object as usize;
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| {
                for _ in 0..50 {
                    must!(cuUserObjectRetain(object as CUuserObject, 1));
                    must!(cuUserObjectRelease(object as CUuserObject, 1));
                }
                must!(cuUserObjectRelease(object as CUuserObject, 1));
            });
        }
    });
    same!(calls.load(SeqCst), 1);
}

fn only_references_that_are_held_can_be_released() {
    let (_scope, probe, (object, calls)) = (scope(), cuda_sim::Probe::new(), object(1));
    returns!(INVALID_VALUE: cuUserObjectRelease(object, 2), cuGraphReleaseUserObject(new_graph(), object, 1));
    same!((probe.misuses().len(), calls.load(SeqCst)), (2, 0));
}

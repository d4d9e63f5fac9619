//! Shares the clusters of a launch among several threads of the host.

use std::cell::RefCell;
use std::{panic, thread};

use super::grid::{Team, launch, run_share};
use super::{Fault, Launch, Memory, printf};

/// As [`launch`], on up to `threads` threads, the calling one included. Blocks then run in no fixed order, and of
/// several faults the first to happen is returned. A cooperative launch still runs on one thread.
pub fn launch_on_threads(
    request: &Launch<'_>,
    memory: &(dyn Memory + Sync),
    threads: usize,
) -> Result<(), Fault> {
    let threads = request.cluster_count().min(threads as u64) as usize;
    if threads <= 1 || request.cooperative {
        return launch(request, memory);
    }
    let team = &Team::new(threads);
    let output = thread::scope(|scope| {
        let helpers = (1..threads).filter_map(|_| {
            // A `Launch` cannot go to another thread, because of its `RefCell`.
            let Launch { program, kernel, grid, block, cluster, cooperative, dynamic_shared_bytes, .. } =
                *request;
            let Launch { parameters, variables, heap_limit, step_limit, .. } = *request;
            let heap = RefCell::new(request.heap.borrow().share());
            let help = move || {
                let heap = &heap;
                let request = Launch {
                    program,
                    kernel,
                    grid,
                    block,
                    cluster,
                    cooperative,
                    dynamic_shared_bytes,
                    parameters,
                    variables,
                    heap,
                    heap_limit,
                    step_limit,
                };
                run_share(&request, memory, team)
            };
            // Without this thread, the others take its share.
            thread::Builder::new().name("cuda-sim blocks".into()).spawn_scoped(scope, help).ok()
        });
        let helpers: Vec<_> = helpers.collect();
        let mut output = run_share(request, memory, team);
        for helper in helpers {
            output.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        output
    });
    printf::flush(&output);
    team.outcome()
}

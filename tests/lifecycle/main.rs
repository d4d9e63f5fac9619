//! No order of drops, threads, resets, forks and exits crashes, leaks or hides an error.

#[path = "../support/mod.rs"]
mod support;

mod common;
mod foreign;
mod workflow;

mod callbacks;
mod captures;
mod closing;
#[cfg(feature = "dlpack")]
mod dlpack;
mod exit;
mod extensions;
mod failures;
mod futures;
mod growing;
mod guards;
mod late_events;
mod launches;
mod lookups;
mod memory;
mod neighbours;
mod ordering;
#[cfg(target_os = "linux")]
mod per_thread;
mod postponed;
#[cfg(unix)]
mod registered;
mod reuse;
mod rivals;
#[cfg(target_os = "linux")]
mod sleeping;
mod soak;
mod spare_pinned;
mod stack_model;
mod sweep;
mod textures;
mod types;
#[cfg(target_os = "linux")]
mod unloading;
mod uploads;
mod waits;

fn main() -> std::process::ExitCode {
    let topics = [
        soak::tests,
        sweep::tests,
        stack_model::tests,
        ordering::tests,
        callbacks::tests,
        captures::tests,
        closing::tests,
        #[cfg(feature = "dlpack")]
        dlpack::tests,
        exit::tests,
        extensions::tests,
        failures::tests,
        futures::tests,
        growing::tests,
        guards::tests,
        late_events::tests,
        launches::tests,
        lookups::tests,
        memory::tests,
        neighbours::tests,
        #[cfg(target_os = "linux")]
        per_thread::tests,
        postponed::tests,
        #[cfg(unix)]
        registered::tests,
        reuse::tests,
        spare_pinned::tests,
        rivals::tests,
        textures::tests,
        #[cfg(target_os = "linux")]
        sleeping::tests,
        #[cfg(target_os = "linux")]
        unloading::tests,
        uploads::tests,
        waits::tests,
    ];
    support::main(topics.into_iter().flat_map(|tests| tests()).collect())
}

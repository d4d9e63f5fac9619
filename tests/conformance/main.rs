//! What a CUDA driver does, in raw calls. The same binary passes on the simulator and on a GPU.
//!
//! A test goes on after a wrong answer, so that one run on a GPU shows every difference.

#[macro_use]
mod facts;
#[path = "../support/mod.rs"]
mod support;

mod capture;
mod capture_modes;
mod contexts;
mod copies;
mod devices;
mod faults;
mod graph_memory;
mod graph_nodes;
mod graphs;
#[cfg(target_os = "linux")]
mod ipc;
mod launch_options;
mod linker;
mod managed;
mod memory;
mod modules;
mod objects;
mod peers;
mod pools;
mod preset_launches;
mod primary;
mod probe;
#[cfg(unix)]
mod process;
mod runtime;
mod runtime_graphs;
mod runtime_textures;
mod simulator;
mod stream_values;
mod streams;
mod texture_layers;
mod textures;
mod user_objects;
mod virtual_memory;

/// What every file of tests uses.
mod prelude {
    pub use std::ffi::{CStr, c_char, c_void};
    pub use std::ptr::{null, null_mut};

    pub use cuda_sys::driver::*;

    pub use crate::facts::{Conditions, fact, lone_fact, on_another_thread};
    pub use crate::objects::*;
    pub use crate::support::{Test, assert_mentions, simulated};
}

fn main() -> std::process::ExitCode {
    let areas = [
        capture::tests(),
        capture_modes::tests(),
        contexts::tests(),
        copies::tests(),
        devices::tests(),
        faults::tests(),
        graph_memory::tests(),
        graph_nodes::tests(),
        graphs::tests(),
        #[cfg(target_os = "linux")]
        ipc::tests(),
        launch_options::tests(),
        linker::tests(),
        managed::tests(),
        memory::tests(),
        modules::tests(),
        peers::tests(),
        pools::tests(),
        preset_launches::tests(),
        primary::tests(),
        probe::tests(),
        #[cfg(unix)]
        process::tests(),
        runtime::tests(),
        runtime_graphs::tests(),
        runtime_textures::tests(),
        simulator::tests(),
        stream_values::tests(),
        streams::tests(),
        texture_layers::tests(),
        textures::tests(),
        user_objects::tests(),
        virtual_memory::tests(),
    ];
    support::main(areas.into_iter().flatten().collect())
}

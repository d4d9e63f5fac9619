//! Writes a graph in Graphviz's DOT language.

use crate::driver::objects::graph::{Action, Node, Nodes};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// A kernel's name, or the type of another node. A PTX name has no character that DOT needs escaped.
fn label(node: &Node) -> &str {
    match &node.action {
        Action::Work(Work::Kernel(run)) => &run.program.kernels[run.index].name,
        Action::Work(Work::Routine(routine)) => routine.name,
        Action::Work(Work::Host(_)) => "HOST",
        Action::Work(_) => "EMPTY",
        Action::Copy(..) => "MEMCPY",
        Action::Fill(..) => "MEMSET",
        Action::Values(..) => "BATCH_MEM_OP",
        Action::RecordEvent(_) => "EVENT_RECORD",
        Action::WaitEvent(_) => "EVENT_WAIT",
        Action::Allocate(_) => "MEM_ALLOC",
        Action::Free(_) => "MEM_FREE",
        Action::Child(_) => "GRAPH",
        Action::Conditional { .. } => "CONDITIONAL",
    }
}

/// Numbers the nodes in the order of their creation.
fn dot(nodes: &Nodes) -> String {
    let handles: Vec<_> = nodes.keys().collect();
    let mut text = String::from("digraph dot {\n");
    for (number, node) in nodes.values().enumerate() {
        text += &format!("node_{number} [label=\"{number}\\n{}\"];\n", label(node));
        for earlier in &node.after {
            text +=
                &format!("node_{} -> node_{number};\n", handles.partition_point(|&other| other < earlier));
        }
    }
    text + "}\n"
}

/// The flags ask for more detail in the labels, and are ignored.
pub(crate) fn cuGraphDebugDotPrint(sim: &mut Sim, graph: CUgraph, path: &CStr, _flags: c_uint) -> Status {
    let text = dot(sim.nodes(graph)?);
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes());
    #[cfg(not(unix))]
    let path = path.to_str().map_err(|_| OPERATING_SYSTEM)?;
    std::fs::write(path, text).map_err(|_| OPERATING_SYSTEM)
}

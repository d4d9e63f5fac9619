//! The data model: one type for each CUDA object, and one for each kind of queued work.
//!
//! An object refers to another by its handle and never owns it; the tables in `state` own them all. So a method here
//! reads or changes only its own object. A rule that involves several objects is a method of `State` or `Sim`, in one
//! of the folders above.
//!
//! Queued [`work::Work`] is checked when the program submits it, and holds the bytes and the code that it needs. It can
//! therefore run much later, or many times as the node of a graph, even if the program has freed its memory.

pub(crate) mod allocation;
pub(crate) mod array;
pub(crate) mod capture;
pub(crate) mod context;
pub(crate) mod device;
pub(crate) mod event;
pub(crate) mod exports;
pub(crate) mod fill;
pub(crate) mod function;
pub(crate) mod given;
pub(crate) mod graph;
pub(crate) mod graph_memory;
pub(crate) mod jit;
pub(crate) mod launch;
pub(crate) mod limits;
pub(crate) mod module;
pub(crate) mod placement;
pub(crate) mod pool;
pub(crate) mod queue;
pub(crate) mod reservation;
pub(crate) mod routine;
pub(crate) mod stream;
pub(crate) mod texture;
pub(crate) mod timeline;
pub(crate) mod transfer;
pub(crate) mod user_object;
pub(crate) mod value_wait;
pub(crate) mod virtual_memory;
pub(crate) mod work;

//! All objects of the process behind one lock, and a call's access to them.
//!
//! [`State`] has a table for each kind of object. [`Sim`] is one call in progress: it holds the lock, dereferences to
//! `State`, and knows the calling thread and the probes that watch it.
//!
//! The folders above add methods to both types. A method of `State` needs no caller, so the simulator's background
//! threads can use it too, and it never releases the lock. A method of `Sim` may wait or run a kernel, which
//! does release it; after such a wait, look up again whatever you had found before.

mod allocations;
mod call;
mod graphs;
mod mappings;
mod pools;
mod tables;
mod textures;

pub(crate) use call::{PROGRESS, Sim};
pub(crate) use tables::State;

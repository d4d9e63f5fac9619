//! The calls that build, change and launch graphs.
//!
//! A node holds the same checked work that a stream would queue, whether it was added by hand or recorded from a
//! stream. A child graph and the bodies of a conditional node are graphs like any other, which their node owns.
//! Instantiating a graph copies all of them and fixes one order for each. A launch then queues their work on one
//! stream in that order.
//!
//! Each file uses only those before it:
//!
//! 1. [`graph`], [`node`] and [`edges`] make and inspect the structure.
//! 2. [`executable`], [`update`], [`memory`] and [`launch`] run it.
//! 3. [`kernel`], [`parameters`], [`conditional`] and [`any_node`] read and set what each kind of node does.
//! 4. [`capture`], [`user_object`] and [`dot`] are the rest.

pub(crate) mod any_node;
pub(crate) mod capture;
pub(crate) mod conditional;
pub(crate) mod dot;
pub(crate) mod edges;
pub(crate) mod executable;
pub(crate) mod graph;
pub(crate) mod kernel;
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod node;
pub(crate) mod parameters;
pub(crate) mod update;
pub(crate) mod user_object;

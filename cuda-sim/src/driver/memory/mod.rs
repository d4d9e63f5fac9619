//! The calls that allocate, free, copy, fill and share memory.
//!
//! Memory of every kind is an entry in one table, keyed by its address. [`allocate`] adds the entries, and
//! [`host_memory`], [`pool`], [`captured`] and [`ipc`] build their kinds of memory on it. [`copy`] and [`fill`] check
//! their ranges against that table during the call, queue the work on a stream, and wait only where the real driver
//! does. [`virtual_memory`] adds an entry for each mapping. An [`mod@array`] has no address, and so a table of its
//! own; a [`texture`] describes either sort of memory. [`managed`] keeps hints, and [`values`] has a stream write
//! or wait for a word.

pub(crate) mod allocate;
pub(crate) mod array;
pub(crate) mod captured;
pub(crate) mod copy;
pub(crate) mod fill;
pub(crate) mod host_memory;
pub(crate) mod ipc;
pub(crate) mod managed;
pub(crate) mod pointer;
pub(crate) mod pool;
pub(crate) mod texture;
pub(crate) mod values;
pub(crate) mod virtual_memory;

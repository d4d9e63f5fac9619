//! The memory of graphs: the addresses that nodes reserve, and how much of each device their launches take.

use std::collections::BTreeMap;

use super::graph::Given;
use super::queue::Ticket;
use crate::driver::backing::storage::Storage;
use crate::driver::prelude::*;

/// An address of a graph. It stays reserved while a node refers to it, and while a launch has left it allocated.
pub(crate) struct Reservation {
    pub address: u64,
    pub storage: Arc<Storage>,
    pub device: usize,
    /// The graph that it was made for.
    pub graph: Handle,
    pub access: Vec<CUmemAccessDesc>,
    pub properties: Given<CUmemPoolProps>,
}

/// Which graphs have a node that frees an address: its own graph or others, but never both.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FreedBy {
    None,
    Owner,
    Others,
}

/// What graphs have taken of one device, in bytes.
#[derive(Default)]
pub(crate) struct Footprint {
    /// It grows at a launch, and shrinks only at a trim.
    pub reserved: usize,
    pub used_high: usize,
    pub reserved_high: usize,
    /// For each stream, the end of its latest launch and the most that its launches allocate and free again.
    pub launches: BTreeMap<Handle, (Ticket, usize)>,
}

#[derive(Default)]
pub(crate) struct GraphMemory {
    pub reservations: BTreeMap<u64, (Arc<Reservation>, FreedBy)>,
    /// Addresses that were given up, each with the queued work that may still use it.
    pub leaving: Vec<(u64, Vec<Ticket>)>,
    pub footprints: BTreeMap<usize, Footprint>,
}

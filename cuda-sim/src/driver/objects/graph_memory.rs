//! The memory of graphs: the addresses that nodes reserve, and how much of each device their launches take.

use std::collections::BTreeMap;

use super::queue::Ticket;
use super::reservation::Reservation;
use crate::driver::prelude::*;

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

//! The addresses that graphs reserve, for allocation nodes and for conditions.

use super::given::Given;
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

/// A conditional handle. Its value for the program is the address of a word, which `cudaGraphSetConditional` writes.
#[derive(Clone)]
pub(crate) struct Condition {
    pub word: Arc<Reservation>,
    pub context: Handle,
    /// What each launch begins with.
    pub default: Option<u32>,
}

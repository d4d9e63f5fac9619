//! A conditional node as queued work.

use super::graph_memory::Reservation;
use super::work::Work;
use crate::driver::prelude::*;

/// A conditional handle. Its value for the program is the address of a word, which `cudaGraphSetConditional` writes.
#[derive(Clone)]
pub(crate) struct Condition {
    pub word: Arc<Reservation>,
    pub context: Handle,
    /// What each launch begins with.
    pub default: Option<u32>,
}

pub(crate) struct Branch {
    pub word: Arc<Reservation>,
    pub kind: CUgraphConditionalNodeType,
    pub bodies: Vec<Vec<Work>>,
}

impl Branch {
    pub fn repeats(&self) -> bool {
        self.kind == CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_WHILE
    }

    /// The body that the condition picks now.
    pub fn chosen(&self) -> Status<Option<&[Work]>> {
        // SAFETY: the storage is one aligned word.
        let value = unsafe { self.word.storage.bytes(0..4)?.cast::<u32>().read() };
        let index = match self.kind {
            CUgraphConditionalNodeType::CU_GRAPH_COND_TYPE_SWITCH => value as usize,
            _ => usize::from(value == 0),
        };
        Ok(self.bodies.get(index).map(Vec::as_slice))
    }
}

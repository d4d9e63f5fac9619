//! What a stream or a graph can be asked to do.

use std::sync::OnceLock;
use std::time::Instant;

use super::fill::Fill;
use super::launch::KernelRun;
use super::reservation::Reservation;
use super::routine::Routine;
use super::transfer::Transfer;
use super::value_wait::ValueWait;
use crate::driver::backing::shared::Mark;
use crate::driver::backing::storage::Storage;
use crate::driver::prelude::*;

#[derive(Clone)]
pub(crate) enum Work {
    /// Does nothing, but takes a place in the queue, so that it can wait and be waited for.
    Nothing,
    Copy(Transfer),
    Fill(Fill),
    Kernel(Arc<KernelRun>),
    #[allow(dead_code, reason = "each library is behind a feature")]
    Routine(Arc<Routine>),
    Host(HostFunction),
    /// Notes the time for an event.
    Stamp(Arc<OnceLock<Instant>>),
    /// Releases an allocation, unless its context has done so already.
    Free {
        address: u64,
        id: u64,
    },
    /// Fills memory with garbage, as a free and a new allocation at the same address would.
    Scramble(Arc<Storage>),
    /// Marks the point where an upload from pageable memory has surely arrived. Until then, a use of the destination
    /// by another stream is recorded as a misuse.
    Settle(Arc<Storage>),
    /// Tells other processes that an event has happened.
    Signal(Mark),
    /// Waits for an event in another process.
    Await(Mark),
    AwaitValue(ValueWait),
    Branch(Arc<Branch>),
}

#[derive(Clone)]
pub(crate) struct HostFunction {
    /// Takes the stream's status.
    pub call: Arc<dyn Fn(CUresult) + Send + Sync>,
    pub runs_after_fault: bool,
    /// The function and its argument, which a graph hands back.
    pub given: (CUhostFn, u64),
}

impl Work {
    /// A measure of the host memory that it holds while it is queued.
    pub fn weight(&self) -> usize {
        match self {
            Self::Copy(transfer) => 1 + transfer.staged_bytes() / (64 << 10),
            _ => 1,
        }
    }
}

/// A conditional node.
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

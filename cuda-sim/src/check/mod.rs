//! The part of `CUDA_SIM_CHECK` that spans operations: races between streams, and which memory has been written.
//!
//! [`order`] gives each queued operation a [`Moment`], which says what CUDA guarantees to have finished before it.
//! When the operation runs, the [`history`] of each allocation that it touches compares it with the earlier ones. So a
//! race is found whichever of the two the simulator runs first. [`written`] is the set of bytes that have a value.
//!
//! Nothing here knows the driver. `driver::streams::check` connects the two, and `cuda_ptx` checks within a launch.

pub(crate) mod history;
pub(crate) mod order;
pub(crate) mod written;

pub(crate) use order::Moment;

/// What the check knows about one allocation. Its addresses are offsets.
#[derive(Default)]
pub(crate) struct Shadow {
    pub history: history::History,
    pub written: written::Written,
}

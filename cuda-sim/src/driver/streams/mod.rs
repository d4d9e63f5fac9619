//! Streams and events, and the decision when queued work runs.
//!
//! A call that submits work only checks it and appends it to the stream's queue, or to the graph if the stream is
//! capturing. The work runs when something waits for it. A program that forgets to synchronise thus reads stale data
//! every time, rather than once in a while as on a GPU.
//!
//! Each file uses only those before it:
//!
//! 1. [`capture`] records work as graph nodes, and refuses the calls that a capture forbids.
//! 2. [`check`] looks for races between streams, if that is asked for.
//! 3. [`execute`] runs one piece of work.
//! 4. [`queue`] tracks the dependencies between streams, and runs what a wait needs.
//! 5. [`stream`] and [`event`] have the CUDA functions.

pub(crate) mod capture;
mod check;
pub(crate) mod event;
pub(crate) mod execute;
pub(crate) mod queue;
pub(crate) mod stream;

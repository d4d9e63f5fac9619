//! Errors that have no caller to go to, and the list of what is alive.
//!
//! `close` returns a resource's cleanup error. `Drop` gives it to the handler, never to a later call.
//!
//! ```
//! use cuda_wrap::{Device, cleanup};
//! # cuda_sim::select_driver()?;
//!
//! cleanup::set_handler(|error| eprintln!("CUDA cleanup: {error}"));
//!
//! let buffer = Device::get(0)?.primary_context()?.zeros::<f32>(1000)?;
//! for resource in cleanup::live() {
//!     println!("{resource}"); // buffer of 4000 bytes made at src/main.rs:6:49
//! }
//! buffer.close()?;
//! assert!(cleanup::live().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod handler;
mod ledger;
mod owned;
mod postponed;

pub use handler::{Handler, set_handler};
pub(crate) use handler::{Hold, contain_panic, every_step, first_error, report};
pub(crate) use ledger::{Entry, Key, Retained, list};
pub use ledger::{Resource, ResourceKind};
pub(crate) use owned::{Owned, Release, close_shared, not_released, release_foreign, sole_owner};
pub(crate) use postponed::{Place, Site, Which, release_all, release_quick, without_waiting};

/// Lists what is alive in the whole process, with the line that made it, in the order of those lines.
///
/// It first runs the releases that were put off, as in a host callback, and waits as those drops would have.
/// In a forked child the list is empty: the resources are the parent's.
#[must_use]
pub fn live() -> Vec<Resource> {
    release_all(Which::All);
    list()
}

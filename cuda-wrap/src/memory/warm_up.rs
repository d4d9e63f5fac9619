//! Waiting until a kind of copy is common before pinning memory for it.
//!
//! Pinning is slow, and unpinning waits for the whole context. Code that makes its handles anew for a few copies
//! should pay for neither.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// So many copies of a kind in a context are left to the driver.
const DIRECT_COPIES: u8 = 32;

#[derive(Default)]
pub(super) struct WarmUp(AtomicU8);

impl WarmUp {
    /// Counts a copy, and tells whether enough have come before it.
    pub(super) fn is_over(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |count| (count < DIRECT_COPIES).then(|| count + 1)).is_err()
    }

    /// After pinning has failed, lets the next copies do without: the host may be unable to pin at all.
    pub(super) fn restart(&self) {
        self.0.store(0, Relaxed);
    }
}

//! The driver's array, which an `Array` shares with its textures, surfaces and copies.

use std::mem;

use cuda_sys::driver::CUarray;

use super::extent::Extent;
use super::texel::Format;
use crate::checked;
use crate::device::Reservation;
use crate::error::Result;
use crate::extend::RawHandle;

pub(super) struct Handle {
    pub(super) raw: CUarray,
    pub(super) extent: Extent,
    pub(super) format: Format,
    pub(super) reservation: Option<Reservation>,
}

// SAFETY: the driver ties an array to no thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl RawHandle for Handle {
    const NAME: &str = "an array";

    fn release(&mut self) -> Result<()> {
        // SAFETY: the array is ours, its work has finished, and nothing can launch its textures and surfaces. A graph
        // or a put-off release may destroy those later, which the driver allows.
        let outcome = unsafe { checked::cuArrayDestroy(self.raw) };
        // After an error the memory may still be allocated, so it still counts.
        outcome.inspect_err(|_| mem::forget(self.reservation.take()))
    }
}

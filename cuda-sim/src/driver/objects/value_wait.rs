//! A stream's wait for a value in memory, as queued work.

use CUstreamWaitValue_flags as F;

use super::transfer::Place;
use crate::driver::prelude::*;

#[derive(Clone)]
pub(crate) struct ValueWait {
    /// An aligned word of 4 or 8 bytes.
    pub place: Place,
    pub value: u64,
    pub test: CUstreamWaitValue_flags,
}

impl ValueWait {
    /// Fails with `NOT_READY` while the wait goes on.
    pub fn check(&self) -> Status {
        let Place { storage, offset, span, .. } = &self.place;
        let host = storage.bytes(*offset..offset + span)?;
        // SAFETY: the place is an aligned word of `span` bytes. The host may be writing it.
        let found = unsafe {
            match span {
                4 => host.cast::<u32>().read_volatile().into(),
                _ => host.cast::<u64>().read_volatile(),
            }
        };
        // With the word in the top bits, one signed comparison serves both sizes.
        let top = |word: u64| (word << (64 - 8 * span)) as i64;
        let is_over = match self.test {
            F::CU_STREAM_WAIT_VALUE_GEQ => top(found.wrapping_sub(self.value)) >= 0,
            F::CU_STREAM_WAIT_VALUE_EQ => found == self.value,
            F::CU_STREAM_WAIT_VALUE_AND => found & self.value != 0,
            _ => top(!(found | self.value)) != 0,
        };
        ensure(is_over, NOT_READY)
    }
}

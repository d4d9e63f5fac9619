//! `atom.exch` and `atom.cas` on 128 bits.

use super::Outcome;
use super::code::{Address, Register, Source};
use super::execute::Group;
use super::host::{read, whole_vectors, write};
use super::memory::Access;
use super::row::Lanes;

const HALF_BYTES: usize = 8;

/// Each value is its low half and its high half.
pub(super) struct Exchange {
    pub results: [Register; 2],
    pub address: Address,
    /// What the memory must hold, for `cas`.
    pub expected: Option<[Source; 2]>,
    pub replacement: [Source; 2],
}

impl Group<'_, '_> {
    pub(super) fn exchange(&mut self, lanes: Lanes, exchange: &Exchange) -> Outcome {
        let _whole = whole_vectors();
        for lane in lanes {
            let value = |halves: [Source; 2]| halves.map(|half| self.read(half, lane));
            let (expected, new) = (exchange.expected.map(value), value(exchange.replacement));
            let at = self.address(&exchange.address, lane);
            let (space, host) =
                self.locate(lane, exchange.address.space, at, 2 * HALF_BYTES, Access::Atomic)?;
            let halves = [host, host.wrapping_add(HALF_BYTES)];
            // SAFETY: `locate` checked both halves.
            let old = halves.map(|half| unsafe { read(half, HALF_BYTES) });
            let replaces = expected.is_none_or(|expected| expected == old);
            for index in 0..2 {
                if replaces {
                    // SAFETY: `locate` checked both halves.
                    unsafe { write(halves[index], HALF_BYTES, new[index]) };
                }
                self.write(exchange.results[index], lane, old[index]);
            }
            self.note(space, lane == self.lanes.first(), replaces && new != old);
        }
        Ok(())
    }
}

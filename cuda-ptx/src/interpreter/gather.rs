//! The quick way through a load or a store: one check for all threads of a group, where they stay in one region.
//!
//! It never faults. Wherever it has a doubt, it leaves the step untouched to [`memory`](super::memory), which checks
//! each thread by itself.

use super::code::{Address, Register, Source, Space};
use super::execute::{Group, operand};
use super::host::{read, read_aligned, write_aligned};
use super::memory::Access;
use super::row::{Lanes, for_lanes};
use crate::ptx::Type;

/// Expands `$body` for each size of a number, so that `$bytes` is a constant within its loops.
macro_rules! for_size {
    ($bytes:ident => $body:expr) => {
        for_size!($bytes => $body; 1 2 4)
    };
    ($bytes:ident => $body:expr; $($size:literal)*) => {
        match $bytes {
            $($size => { let $bytes = $size; $body })*
            _ => { let $bytes = 8; $body }
        }
    };
}

impl Group<'_, '_> {
    /// Checks an access of `size` bytes by each of `lanes`. Returns the true space and the host address of the region,
    /// and leaves each lane's offset from there in the scratch rows. The sums are aligned to `bytes`.
    #[inline(always)]
    fn locate_row(
        &mut self,
        lanes: Lanes,
        address: &Address,
        (bytes, size): (usize, usize),
        access: Access,
    ) -> Option<(Space, *mut u8)> {
        let first = self.address(address, lanes.first());
        let (space, within, region) = self.resolve(lanes.first(), address.space, first, access).ok()?;
        // Where the region starts among the addresses that the instruction gives, which may be generic.
        let start = first.wrapping_sub(within).wrapping_add(region.start);
        if matches!(space, Space::Local | Space::Argument)
            || region.len < size as u64
            || (region.host as u64 ^ start) & (bytes as u64 - 1) != 0
        {
            return None;
        }
        let (last, base) = (region.len - size as u64, self.resolved(address.base));
        let scratch = &mut self.grid.scratch;
        let bases = operand(&self.warp.registers[self.base..], base, &mut scratch.operands[0]);
        let Address { offset, mask, .. } = *address;
        let (mut low_bits, mut outside) = (0, 0);
        for_lanes!(lane in lanes => {
            let at = bases.0[lane].wrapping_add(offset) & mask;
            let offset = at.wrapping_sub(start);
            scratch.result.0[lane] = offset;
            low_bits |= at;
            // The top bit is set if the offset is negative, or beyond the last.
            outside |= offset | last.wrapping_sub(offset);
        });
        if low_bits & (size as u64 - 1) == 0 && outside >> 63 == 0 {
            Some((space, region.host))
        } else {
            None
        }
    }

    /// Does a load for all of `lanes` and returns its true space, or does nothing.
    #[inline(always)]
    pub(super) fn load_row(
        &mut self,
        lanes: Lanes,
        results: &[Register],
        address: &Address,
        ty: Type,
    ) -> Option<Space> {
        let bytes = ty.bytes();
        let sign = if ty.is_signed() { 1 << (ty.bits - 1) } else { 0 };
        if let (&[result], Source::Constant(_), Space::Parameter) = (results, address.base, address.space) {
            let (lane, at) = (lanes.first(), self.address(address, 0));
            let (space, host) = self.locate(lane, address.space, at, bytes, Access::Read).ok()?;
            // SAFETY: `locate` checked these bytes.
            let value = unsafe { read(host, bytes) };
            self.warp.registers[self.base + result as usize].set(lanes, (value ^ sign).wrapping_sub(sign));
            return Some(space);
        }
        let (space, mut host) =
            self.locate_row(lanes, address, (bytes, bytes * results.len()), Access::Read)?;
        let offsets = &self.grid.scratch.result.0;
        for &result in results {
            let row = &mut self.warp.registers[self.base + result as usize].0;
            for_size!(bytes => for_lanes!(lane in lanes => {
                // SAFETY: `locate_row` checked the whole vector, and its alignment.
                row[lane] = unsafe { read_aligned(host.add(offsets[lane] as usize), bytes) }
            }));
            if sign != 0 {
                for_lanes!(lane in lanes => row[lane] = (row[lane] ^ sign).wrapping_sub(sign));
            }
            host = host.wrapping_add(bytes);
        }
        Some(space)
    }

    /// Does a store for all of `lanes` and returns its true space, or does nothing.
    #[inline(always)]
    pub(super) fn store_row(
        &mut self,
        lanes: Lanes,
        address: &Address,
        values: &[Source],
        bytes: usize,
    ) -> Option<Space> {
        let (space, mut host) =
            self.locate_row(lanes, address, (bytes, bytes * values.len()), Access::Write)?;
        for &value in values {
            let value = self.resolved(value);
            let scratch = &mut self.grid.scratch;
            let row = &operand(&self.warp.registers[self.base..], value, &mut scratch.operands[0]).0;
            let offsets = &scratch.result.0;
            for_size!(bytes => for_lanes!(lane in lanes => {
                // SAFETY: `locate_row` checked the whole vector, and its alignment.
                unsafe { write_aligned(host.add(offsets[lane] as usize), bytes, row[lane]) }
            }));
            host = host.wrapping_add(bytes);
        }
        Some(space)
    }
}

//! Finds the reserved range and the mappings at an address.

use super::tables::State;
use crate::driver::backing::storage::Storage;
use crate::driver::objects::allocation::Kind;
use crate::driver::objects::virtual_memory::Mapping;
use crate::driver::prelude::*;

impl State {
    /// The start and the storage of the reserved range that holds all of `len` bytes at `address`.
    pub fn reserved(&self, address: u64, len: usize) -> Status<(u64, &Arc<Storage>)> {
        let (&start, range) = self.address_ranges.range(..=address).next_back().ok_or(INVALID_VALUE)?;
        let end = ((address - start) as usize).checked_add(len.max(1));
        ensure(end.is_some_and(|end| end <= range.storage.len()), INVALID_VALUE)
            .map(|()| (start, &range.storage))
    }

    pub fn mapping(&self, address: u64) -> Status<Mapping> {
        match self.allocation(address)?.1.kind {
            Kind::Mapped(mapping) => Ok(mapping),
            _ => Err(INVALID_VALUE),
        }
    }

    /// The storage that `len` bytes at `address` lie in, and their offset there, if a kernel in `context` may touch
    /// them all. They may cross mappings, but no other kind of allocation.
    pub fn reachable(&self, context: Handle, address: u64, len: usize) -> Option<(&Arc<Storage>, usize)> {
        let (device, (start, memory)) = (self.contexts.get(&context)?.device, self.overlapping(address, 1)?);
        if let Kind::Mapped(_) = memory.kind {
            return self.mapped(address, len, |mapping| mapping.access(device) != 0).ok();
        }
        let offset = (address - start) as usize;
        (len <= memory.len() - offset && self.can_access(context, memory))
            .then_some((&memory.storage, offset))
    }

    /// The storage that `len` bytes at `address` lie in, and their offset there, if mappings that all pass `is_open`
    /// cover them with no gap.
    pub fn mapped(
        &self,
        address: u64,
        len: usize,
        is_open: impl Fn(Mapping) -> bool,
    ) -> Status<(&Arc<Storage>, usize)> {
        let ((start, storage), mut next) = (self.reserved(address, len)?, address);
        while next < address + len as u64 {
            ensure(is_open(self.mapping(next)?), INVALID_VALUE)?;
            next = self.allocation(next).map(|(start, memory)| start + memory.len() as u64)?;
        }
        Ok((storage, (address - start) as usize))
    }
}

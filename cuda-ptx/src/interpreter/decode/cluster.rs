//! The barrier of a cluster, and addresses in its other blocks.

use super::{Decoder, Result, invalid};
use crate::interpreter::cluster;
use crate::interpreter::code::{Operation, Source, Space};
use crate::interpreter::memory::{SHARED_WINDOW, WINDOW_MASK};
use crate::interpreter::special::Special;
use crate::ptx::Type;

impl Decoder<'_> {
    pub(super) fn cluster_barrier(&mut self) -> Result {
        let (operation, orders) = match self.required("arrive wait")? {
            "arrive" => (Operation::ClusterArrive, "release relaxed"),
            _ => (Operation::ClusterWait, "acquire"),
        };
        let _ = (self.one_of(orders), self.flag("aligned"));
        self.bare(operation)
    }

    /// Takes the modifiers of `mapa` or `getctarank`. Returns the address's type, and the thread's own rank.
    fn cluster_address(&mut self) -> Result<(Type, Source)> {
        if !matches!(self.space(), Space::Generic | Space::Cluster) {
            return invalid("the address must be generic or in `.shared::cluster`");
        }
        let result = self.temporary()?;
        self.emit(Operation::Special { result, special: Special::Rank });
        Ok((self.ty("u32 u64")?, Source::Register(result)))
    }

    pub(super) fn map_address(&mut self) -> Result {
        let ((ty, own), [result, address, rank]) = (self.cluster_address()?, self.operands()?);
        let sources = [self.source(address, ty)?, self.source(rank, Type::U32)?, own];
        let formula = move |address, rank, own, _| {
            let address = ty.value(address) as u64;
            match address & WINDOW_MASK {
                window @ (0 | SHARED_WINDOW) if address - window <= u32::MAX.into() => {
                    window + cluster::map(address - window, Type::U32.value(rank) as u64, own)
                }
                // It is no shared address, so any use of the result faults.
                _ => SHARED_WINDOW,
            }
        };
        self.emit_formula(self.result(result, ty)?, &sources, Box::new(formula));
        Ok(())
    }

    pub(super) fn rank_of_address(&mut self) -> Result {
        let ((ty, own), [result, address]) = (self.cluster_address()?, self.operands()?);
        let sources = [self.source(address, ty)?, own];
        let formula = |address, own, _, _| cluster::split(Type::U32.value(address) as u64).0.unwrap_or(own);
        self.emit_formula(self.result(result, Type::U32)?, &sources, Box::new(formula));
        Ok(())
    }
}

//! Barriers and the operations of a warp.

use super::operands::padded;
use super::{Decoder, Result, invalid};
use crate::interpreter::code::{Barrier, Operation, Register, SINK, Source, UNUSED};
use crate::interpreter::collective::{Collective, Reduction, Shuffle};
use crate::interpreter::special::Special;
use crate::ptx::Type;

impl Decoder<'_> {
    pub(super) fn barrier(&mut self) -> Result {
        if self.flag("cluster") {
            return self.cluster_barrier();
        }
        if self.flag("warp") {
            let (_, [mask]) = (self.required("sync")?, self.operands()?);
            let mask = self.source(mask, Type::B32)?;
            self.emit_collective(Collective::Sync, [SINK; 2], &[], mask);
            return Ok(());
        }
        let (_, aligned) = (self.flag("cta"), self.flag("aligned") || self.instruction.opcode == "bar");
        let (kind, result, predicate, rest) =
            match (self.required("sync arrive red")?, &self.instruction.operands[..]) {
                ("sync", operands) => (Barrier::Sync, SINK, UNUSED, operands),
                ("arrive", operands @ [_, _]) => (Barrier::Arrive, SINK, UNUSED, operands),
                ("red", [result, rest @ .., predicate]) => {
                    let (kind, ty) = match self.required("popc and or")? {
                        "popc" => (Barrier::Count, self.ty("u32")?),
                        "and" => (Barrier::All, self.ty("pred")?),
                        _ => (Barrier::Any, self.ty("pred")?),
                    };
                    (kind, self.result(result, ty)?, self.source(predicate, Type::PREDICATE)?, rest)
                }
                _ => return invalid("the number of operands is wrong"),
            };
        if !matches!(rest.len(), 1 | 2) {
            return invalid("the number of operands is wrong");
        }
        let mut sources = padded(&self.sources(rest, &[Type::U32; 2])?);
        sources[2] = predicate;
        self.emit(Operation::Barrier { kind, aligned, result, sources });
        Ok(())
    }

    pub(super) fn emit_collective(
        &mut self,
        kind: Collective,
        results: [Register; 2],
        given: &[Source],
        mask: Source,
    ) {
        let mut sources = padded(given);
        sources[3] = mask;
        self.emit(Operation::Collective { kind, results, sources });
    }

    /// Decodes a result, sources of these types and a mask. The forms without `.sync` have no mask, and take the
    /// threads that happen to run together.
    fn collective(&mut self, kind: Collective, result: Type, types: &[Type]) -> Result {
        let masked = self.flag("sync");
        if !masked && (self.module.target >= 70 || !matches!(self.instruction.opcode, "shfl" | "vote")) {
            return invalid("`.sync` is needed");
        }
        let operands = self.counted(1 + types.len() + usize::from(masked))?;
        let sources = self.sources(&operands[1..], types)?;
        let mask = match operands.get(1 + types.len()) {
            Some(mask) => self.source(mask, Type::B32)?,
            None => {
                let result = self.temporary()?;
                self.emit(Operation::Special { result, special: Special::ActiveMask });
                Source::Register(result)
            }
        };
        self.emit_collective(kind, self.result_pair(&operands[0], result)?, &sources, mask);
        Ok(())
    }

    pub(super) fn shuffle(&mut self) -> Result {
        let shuffle = match self.required("up down bfly idx")? {
            "up" => Shuffle::Up,
            "down" => Shuffle::Down,
            "bfly" => Shuffle::Butterfly,
            _ => Shuffle::Index,
        };
        let ty = self.ty("b32")?;
        self.collective(Collective::Shuffle(shuffle), ty, &[ty; 3])
    }

    pub(super) fn vote(&mut self) -> Result {
        let (kind, ty) = match self.required("all any uni ballot")? {
            "all" => (Collective::All, self.ty("pred")?),
            "any" => (Collective::Any, self.ty("pred")?),
            "uni" => (Collective::Uniform, self.ty("pred")?),
            _ => (Collective::Ballot, self.ty("b32")?),
        };
        self.collective(kind, ty, &[Type::PREDICATE])
    }

    pub(super) fn match_values(&mut self) -> Result {
        let (all, ty) = (self.required("any all")? == "all", self.ty("b32 b64")?);
        self.collective(
            if all { Collective::MatchAll(ty) } else { Collective::MatchAny(ty) },
            Type::B32,
            &[ty],
        )
    }

    pub(super) fn reduce(&mut self) -> Result {
        let Some(reduction) = self.choice(&Reduction::NAMES) else {
            return invalid("an operation is needed");
        };
        let ty = self.ty("u32 s32 b32")?;
        self.collective(Collective::Reduce(reduction, ty), ty, &[ty])
    }

    pub(super) fn elect(&mut self) -> Result {
        self.collective(Collective::Elect, Type::B32, &[])
    }

    pub(super) fn active_mask(&mut self) -> Result {
        let (ty, [result]) = (self.ty("b32")?, self.operands()?);
        self.result(result, ty)
            .map(|result| self.emit(Operation::Special { result, special: Special::ActiveMask }))
    }
}

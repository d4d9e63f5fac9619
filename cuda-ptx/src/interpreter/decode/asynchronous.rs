//! `cp.async` and `mbarrier`. A copy is done at once, so there is nothing to commit or wait for.

use super::{Decoder, Refusal, Result, invalid};
use crate::interpreter::code::{Operation, Register, SINK, Scope, Source, Space, UNUSED};
use crate::ptx::Type;
use crate::ptx::syntax::{Literal, Operand};

/// The unit of size and alignment of a bulk copy.
const BULK_UNIT: usize = 16;

/// An `mbarrier`, which lies in 64 bits of shared memory. The token of an arrival is the state before it.
#[derive(Clone, Copy, Default)]
struct State {
    /// The arrivals that this phase still needs.
    pending: u64,
    /// The arrivals that each later phase needs.
    expected: u64,
    /// The bytes that were announced less those that were copied, which may come first.
    bytes: u64,
    parity: u64,
}

impl State {
    const FIELD_BITS: u32 = 21;
    const FIELD: u64 = (1 << Self::FIELD_BITS) - 1;

    fn unpack(word: u64) -> Self {
        let [pending, expected, bytes, parity] =
            [0, 1, 2, 3].map(|index| word >> (index * Self::FIELD_BITS) & Self::FIELD);
        Self { pending, expected, bytes, parity }
    }

    /// Packs the state, and starts the next phase if this one is complete.
    fn settle(mut self) -> u64 {
        if (self.pending | self.bytes) & Self::FIELD == 0 {
            (self.pending, self.parity) = (self.expected, self.parity ^ 1);
        }
        let fields = [self.parity, self.bytes, self.expected, self.pending];
        fields.iter().fold(0, |word, field| word << Self::FIELD_BITS | field & Self::FIELD)
    }

    fn arrive(self, count: u64) -> Self {
        Self { pending: self.pending.wrapping_sub(count), ..self }
    }

    fn arrive_and_drop(self, count: u64) -> Self {
        Self { expected: self.expected.wrapping_sub(count), ..self.arrive(count) }
    }

    fn announce(self, bytes: u64) -> Self {
        Self { bytes: self.bytes.wrapping_add(bytes), ..self }
    }

    fn deliver(self, bytes: u64) -> Self {
        self.announce(bytes.wrapping_neg())
    }
}

type Change = fn(State, u64) -> State;

impl Decoder<'_> {
    pub(super) fn copy(&mut self) -> Result {
        if self.one_of("reduce tensor multicast::cluster cp_mask").is_some() {
            return Err(Refusal::Unsupported);
        }
        self.required("async")?;
        let bulk = self.flag("bulk");
        if self.one_of("commit_group wait_group wait_all prefetch").is_some() {
            self.modifiers.clear();
            return Ok(());
        }
        match () {
            () if bulk => self.bulk_copy(),
            () if self.flag("mbarrier") => self.arrive_after_copies(),
            () => self.small_copy(),
        }
    }

    fn small_copy(&mut self) -> Result {
        self.required("ca cg")?;
        let spaces = (self.space(), self.space());
        let [to, from, Operand::Literal(Literal::Integer(bytes @ (4 | 8 | 16))), rest @ ..] =
            self.unhinted_operands()
        else {
            return invalid("two addresses and a size of 4, 8 or 16 are needed");
        };
        let bytes = *bytes;
        let present = match rest {
            [] => Source::Constant(bytes),
            [ignore @ Operand::Register(register)] if register.bits == 1 => {
                let ignore = self.source(ignore, Type::PREDICATE)?;
                self.derived(&[ignore], Box::new(move |ignore, _, _, _| bytes * (!ignore & 1)))?
            }
            [size] => self.source(size, Type::U32)?,
            _ => return invalid("there are too many operands"),
        };
        let (to, from) = (self.address(to, spaces.0, false)?, self.address(from, spaces.1, false)?);
        self.emit(Operation::Copy {
            to,
            from,
            unit: bytes as usize,
            sizes: [Source::Constant(bytes), present],
        });
        Ok(())
    }

    fn bulk_copy(&mut self) -> Result {
        let spaces = (self.space(), self.space());
        if !matches!(spaces.0, Space::Shared | Space::Cluster) && spaces.1 != Space::Shared {
            return invalid("one end of a bulk copy must be shared memory");
        }
        let signals = self.required("bulk_group mbarrier::complete_tx::bytes")? != "bulk_group";
        let (to, from, size, barrier) = match (self.unhinted_operands(), signals) {
            ([to, from, size], false) => (to, from, size, None),
            ([to, from, size, barrier], true) => (to, from, size, Some(barrier)),
            _ => return invalid("the number of operands is wrong"),
        };
        let size = self.source(size, Type::U32)?;
        let (to, from) = (self.address(to, spaces.0, false)?, self.address(from, spaces.1, false)?);
        self.emit(Operation::Copy { to, from, unit: BULK_UNIT, sizes: [size; 2] });
        barrier.map_or(Ok(()), |barrier| self.change_barrier(SINK, barrier, spaces.0, size, State::deliver))
    }

    /// Without `.noinc`, the arrival is one that the instruction itself adds to those needed.
    fn arrive_after_copies(&mut self) -> Result {
        let (_, _, [barrier]) = (self.required("arrive")?, self.ty("b64")?, self.operands()?);
        let (space, count) = (self.space(), Source::Constant(self.flag("noinc").into()));
        self.change_barrier(SINK, barrier, space, count, State::arrive)
    }

    pub(super) fn memory_barrier(&mut self) -> Result {
        let name = self.required(
            "init inval arrive arrive_drop expect_tx complete_tx test_wait try_wait pending_count",
        )?;
        let (space, _) = (self.space(), self.ty("b64")?);
        let _ = (self.one_of("relaxed acquire release"), self.one_of("cta cluster"));
        let (token, barrier, amount, change): (_, _, _, Change) = match (name, &self.instruction.operands[..])
        {
            ("init", [barrier, count]) => (None, barrier, Some(count), |_, count| State {
                pending: count,
                expected: count,
                ..State::default()
            }),
            ("inval", [barrier]) => (None, barrier, None, |state, _| state),
            ("expect_tx", [barrier, bytes]) => (None, barrier, Some(bytes), State::announce),
            ("complete_tx", [barrier, bytes]) => (None, barrier, Some(bytes), State::deliver),
            ("arrive" | "arrive_drop", [token, barrier, amount @ ..]) if amount.len() < 2 => {
                self.flag("noComplete");
                let change: Change = match (name, self.flag("expect_tx")) {
                    ("arrive", false) => State::arrive,
                    ("arrive", true) => |state, bytes| state.announce(bytes).arrive(1),
                    (_, false) => State::arrive_and_drop,
                    (_, true) => |state, bytes| state.announce(bytes).arrive_and_drop(1),
                };
                (Some(token), barrier, amount.first(), change)
            }
            ("test_wait", [done, barrier, phase])
            | ("try_wait", [done, barrier, phase] | [done, barrier, phase, _]) => {
                return self.test_phase(done, barrier, space, phase);
            }
            ("pending_count", _) => {
                let pending = |token, _, _, _| State::unpack(token).pending;
                return self.compute(Type::U32, &[Type::B64], Box::new(pending));
            }
            _ => return invalid("the number of operands is wrong"),
        };
        let token = token.map_or(Ok(SINK), |token| self.result(token, Type::B64))?;
        let amount = amount.map_or(Ok(Source::Constant(1)), |amount| self.source(amount, Type::U32))?;
        self.change_barrier(token, barrier, space, amount, change)
    }

    fn change_barrier(
        &mut self,
        result: Register,
        barrier: &Operand<'_>,
        space: Space,
        amount: Source,
        change: Change,
    ) -> Result {
        let mut address = self.address(barrier, space, false)?;
        (address.semantics.releases, address.semantics.is_barrier) = (Some(Scope::Block), true);
        let formula = Box::new(move |word, amount, _, _| change(State::unpack(word), amount).settle());
        self.emit(Operation::Atomic { result, address, bytes: 8, sources: [amount, UNUSED], formula });
        Ok(())
    }

    /// Tells whether a phase is over. `try_wait` may give up at any time, so it does not wait either.
    fn test_phase(
        &mut self,
        done: &Operand<'_>,
        barrier: &Operand<'_>,
        space: Space,
        phase: &Operand<'_>,
    ) -> Result {
        let by_parity = self.flag("parity");
        let phase = self.source(phase, if by_parity { Type::U32 } else { Type::B64 })?;
        let (word, address) = (self.temporary()?, self.address(barrier, space, true)?);
        self.emit(Operation::Load { results: Box::new([word]), address, ty: Type::B64 });
        let formula = move |word, phase, _, _| {
            State::unpack(word).parity ^ if by_parity { phase & 1 } else { State::unpack(phase).parity }
        };
        self.emit_formula(
            self.result(done, Type::PREDICATE)?,
            &[Source::Register(word), phase],
            Box::new(formula),
        );
        Ok(())
    }
}

//! Moves, memory accesses and address conversions.

use super::float::Mode;
use super::operands::Fit;
use super::{Decoder, Refusal, Result, elementwise, invalid};
use crate::interpreter::cluster;
use crate::interpreter::code::{Formula, Operation, SINK, Source, Space, UNUSED};
use crate::interpreter::collective::Reduction;
use crate::interpreter::exchange::Exchange;
use crate::interpreter::float::Format;
use crate::interpreter::memory::{LOCAL_WINDOW, PARAMETER_WINDOW, SHARED_WINDOW, WINDOW_MASK};
use crate::interpreter::special::Special;
use crate::ptx::syntax::{Literal, Operand};
use crate::ptx::{Class, Type};

const STORABLE: &str = "u64 u32 f32 b32 b64 f64 s32 s64 u8 s8 b8 u16 s16 b16";
const MOVABLE: &str = "u32 u64 b32 b64 f32 f64 pred s32 s64 u16 s16 b16";
const ATOMIC: &str = "u32 s32 b32 f32 u64 s64 b64 f64 b16 f16 f16x2 bf16 bf16x2";
const SCOPES: &str = "cta cluster gpu sys";
const VECTORS: [(&str, usize); 3] = [("v2", 2), ("v4", 4), ("v8", 8)];

/// The elements of an operand, which is a vector if `count` is given.
pub(super) fn elements<'a>(operand: &'a Operand<'a>, count: Option<usize>) -> Result<&'a [Operand<'a>]> {
    match (operand, count) {
        (_, None) => Ok(std::slice::from_ref(operand)),
        (Operand::Vector(elements), Some(count)) if elements.len() == count => Ok(elements),
        (_, Some(count)) => invalid(format_args!("a vector of {count} elements is needed")),
    }
}

fn copy() -> Formula {
    Box::new(|a, _, _, _| a)
}

/// Where a state space lies among the generic addresses.
fn window(space: Space) -> u64 {
    match space {
        Space::Shared | Space::Cluster => SHARED_WINDOW,
        Space::Local | Space::Argument => LOCAL_WINDOW,
        Space::Parameter => PARAMETER_WINDOW,
        Space::Generic | Space::Global => 0,
    }
}

impl<'a> Decoder<'a> {
    /// Takes the number of elements, if there are several. The parser has made each `.b128` a vector of two `.b64`.
    fn vector(&mut self) -> Option<usize> {
        match self.modifiers.iter_mut().find(|name| **name == "b128") {
            Some(ty) => {
                *ty = "b64";
                Some(2)
            }
            None => self.choice(&VECTORS),
        }
    }

    pub(super) fn mov(&mut self) -> Result {
        let (count, ty, [to, from]) = (self.vector(), self.ty(MOVABLE)?, self.operands()?);
        let part = |parts: &[Operand<'_>]| match parts.len() as u32 {
            count @ (1 | 2 | 4) if ty.bits / count >= 8 => Ok(Type::new(Class::Bits, ty.bits / count)),
            _ => invalid("the vector does not suit the type"),
        };
        match (to, from) {
            (_, &Operand::Special(name, None)) if count == Some(4) => {
                let [x, y, z] = ["x", "y", "z"].map(|axis| Operand::Special(name, Some(axis)));
                let unused = Operand::Literal(Literal::Integer(0));
                return self.move_vector(elements(to, count)?, &[x, y, z, unused], ty);
            }
            _ if count.is_some() => {
                return self.move_vector(elements(to, count)?, elements(from, count)?, ty);
            }
            (Operand::Vector(parts), _) => {
                let (part, source) = (part(parts)?, self.source(from, ty)?);
                let results = parts.iter().map(|result| self.result(result, part)).collect::<Result<_>>()?;
                self.emit(Operation::Unpack { results, source, bits: part.bits });
            }
            (_, Operand::Vector(parts)) => {
                let part = part(parts)?;
                let sources = self.sources(parts, &[part; 4])?;
                let pack = move |a, b, c, d| {
                    [d, c, b, a].iter().fold(0_u64, |packed, next| {
                        packed.unbounded_shl(part.bits) | part.value(*next) as u64
                    })
                };
                self.emit_formula(self.result(to, ty)?, &sources, Box::new(pack));
            }
            (_, Operand::Address(element)) => {
                let source = self.source(element, ty)?;
                self.emit_formula(self.result(to, ty)?, &[source], copy());
            }
            (_, Operand::Special(name, component)) => self.special(self.result(to, ty)?, name, *component)?,
            _ => self.compute(ty, &[ty], copy())?,
        }
        Ok(())
    }

    fn move_vector(&mut self, to: &[Operand<'_>], from: &[Operand<'_>], ty: Type) -> Result {
        let mut copies = Vec::new();
        for element in from {
            let source = self.source(element, ty)?;
            copies.push(self.derived(&[source], copy())?);
        }
        for (element, source) in to.iter().zip(copies) {
            self.emit_formula(self.result(element, ty)?, &[source], copy());
        }
        Ok(())
    }

    pub(super) fn space(&mut self) -> Space {
        let space = self.take(|name| match name {
            "global" | "const" => Some(Space::Global),
            "shared" | "shared::cta" => Some(Space::Shared),
            "shared::cluster" => Some(Space::Cluster),
            "local" => Some(Space::Local),
            "param" | "param::entry" | "param::func" => Some(Space::Parameter),
            _ => None,
        });
        space.unwrap_or(Space::Generic)
    }

    /// Takes the hints for caches, and returns the operands without the cache policy.
    pub(super) fn unhinted_operands(&mut self) -> &'a [Operand<'a>] {
        let operands = &self.instruction.operands[..];
        let policies = usize::from(self.flag("L2::cache_hint"));
        self.modifiers.retain(|name| !name.starts_with("L1::") && !name.starts_with("L2::"));
        &operands[..operands.len().saturating_sub(policies)]
    }

    /// Takes the modifiers for ordering and caching, and tells whether the access may be polling.
    fn ordering(&mut self, orders: &str, caches: &str) -> bool {
        let (order, cache) = (self.one_of(orders), self.one_of(caches));
        let _ = (self.one_of(SCOPES), self.flag("mmio"));
        order.is_some_and(|order| order != "weak") || matches!(cache, Some("cv" | "cg"))
    }

    pub(super) fn load(&mut self) -> Result {
        let (space, count, ty) = (self.space(), self.vector(), self.ty(STORABLE)?);
        let polls =
            !self.modifiers.is_empty() && self.ordering("weak volatile relaxed acquire", "ca cg cs lu cv");
        self.flag("nc");
        let [to, from] = self.unhinted_operands() else {
            return invalid("a result and an address are needed");
        };
        let results = elements(to, count)?.iter().map(|result| self.fitting_result(result, ty, Fit::OrWider));
        let results = results.collect::<Result<_>>()?;
        let address = self.address(from, space, polls)?;
        self.emit(Operation::Load { results, address, ty });
        Ok(())
    }

    pub(super) fn store(&mut self) -> Result {
        if self.modifiers.contains(&"const") {
            return invalid("`.const` memory cannot be written");
        }
        let (space, count, ty) = (self.space(), self.vector(), self.ty(STORABLE)?);
        let ordered = self.ordering("weak volatile relaxed release", "wb cg cs wt");
        let [to, from] = self.unhinted_operands() else {
            return invalid("an address and a value are needed");
        };
        let values = elements(from, count)?.iter().map(|value| self.fitting_source(value, ty, Fit::OrWider));
        let values = values.collect::<Result<_>>()?;
        let address = self.address(to, space, ordered)?;
        self.emit(Operation::Store { address, values, bytes: ty.bytes() });
        Ok(())
    }

    pub(super) fn atomic(&mut self) -> Result {
        if self.modifiers.contains(&"b128") {
            return self.exchange();
        }
        let (space, count, ty) = (self.space(), self.choice(&VECTORS), self.ty(ATOMIC)?);
        let _ = (self.one_of("relaxed acquire release acq_rel"), self.one_of(SCOPES), self.flag("noftz"));
        let operation = self.required("add min max and or xor inc dec exch cas")?;
        let returns = self.instruction.opcode == "atom";
        let operands = self.unhinted_operands();
        let (results, operands) = operands.split_at(usize::from(returns).min(operands.len()));
        let (address, values, replacement) = match operands {
            [address, values] if operation != "cas" => (address, values, UNUSED),
            [address, values, replacement] if operation == "cas" => {
                (address, values, self.source(replacement, ty)?)
            }
            _ => return invalid("the number of operands is wrong"),
        };
        let mut address = self.address(address, space, true)?;
        // Each element of a vector is atomic by itself.
        for (index, value) in elements(values, count)?.iter().enumerate() {
            let result = results
                .first()
                .map_or(Ok(SINK), |results| self.result(&elements(results, count)?[index], ty))?;
            let (sources, formula) = ([self.source(value, ty)?, replacement], atomic_formula(operation, ty)?);
            self.emit(Operation::Atomic { result, address, bytes: ty.bytes(), sources, formula });
            address.offset = address.offset.wrapping_add(ty.bytes() as u64);
        }
        Ok(())
    }

    fn exchange(&mut self) -> Result {
        let (space, _) = (self.space(), self.ty("b128")?);
        let _ = (self.one_of("relaxed acquire release acq_rel"), self.one_of(SCOPES));
        let (result, address, expected, replacement) =
            match (self.instruction.opcode, self.required("exch cas")?, self.unhinted_operands()) {
                ("atom", "exch", [result, address, new]) => (result, address, None, new),
                ("atom", "cas", [result, address, expected, new]) => (result, address, Some(expected), new),
                _ => return invalid("the number of operands is wrong"),
            };
        let mut halves = |operand| {
            let halves = elements(operand, Some(2))?;
            Ok([self.source(&halves[0], Type::B64)?, self.source(&halves[1], Type::B64)?])
        };
        let (expected, replacement) = (expected.map(&mut halves).transpose()?, halves(replacement)?);
        let results = match result {
            Operand::Sink => [SINK; 2],
            _ => {
                let halves = elements(result, Some(2))?;
                [self.result(&halves[0], Type::B64)?, self.result(&halves[1], Type::B64)?]
            }
        };
        let address = self.address(address, space, true)?;
        self.emit(Operation::Exchange(Box::new(Exchange { results, address, expected, replacement })));
        Ok(())
    }

    fn named_space(&mut self) -> Result<Space> {
        Some(self.space())
            .filter(|space| *space != Space::Generic)
            .map_or_else(|| invalid("a state space is needed"), Ok)
    }

    pub(super) fn convert_address(&mut self) -> Result {
        let (from_generic, space, ty) = (self.flag("to"), self.named_space()?, self.ty("u64")?);
        let window = window(space);
        let shift = if from_generic { window.wrapping_neg() } else { window };
        self.compute(ty, &[ty], Box::new(move |a, _, _, _| a.wrapping_add(shift)))
    }

    pub(super) fn is_in_space(&mut self) -> Result {
        let (wants_constant, space) = (self.modifiers.contains(&"const"), self.named_space()?);
        let [result, address] = self.operands()?;
        let (result, address) = (self.result(result, Type::PREDICATE)?, self.source(address, Type::B64)?);
        if space != Space::Global {
            let formula = move |a, _, _, _| {
                let is_elsewhere = space == Space::Shared && cluster::split(a & !WINDOW_MASK).0.is_some();
                (a & WINDOW_MASK == window(space) && !is_elsewhere).into()
            };
            self.emit_formula(result, &[address], Box::new(formula));
            return Ok(());
        }
        let constant = self.temporary()?;
        self.emit(Operation::IsConstant { result: constant, address });
        let formula = move |a, constant, _, _| {
            (!matches!(a & WINDOW_MASK, SHARED_WINDOW | LOCAL_WINDOW) && (constant == 1) == wants_constant)
                .into()
        };
        self.emit_formula(result, &[address, Source::Register(constant)], Box::new(formula));
        Ok(())
    }

    pub(super) fn stack(&mut self) -> Result {
        let ty = self.ty("u64 u32")?;
        let operation = match (self.instruction.opcode, &self.instruction.operands[..]) {
            ("stacksave", [result]) => {
                Operation::Special { result: self.result(result, ty)?, special: Special::StackTop }
            }
            ("stackrestore", [top]) => Operation::CutStack { top: self.source(top, ty)? },
            ("alloca", [result, bytes, rest @ ..]) => {
                let alignment = match rest {
                    [] => 8,
                    [Operand::Literal(Literal::Integer(alignment @ 0..0x100_0000))] => *alignment as usize,
                    _ => return invalid("the alignment must be a small constant"),
                };
                let bytes = self.source(bytes, ty)?;
                let bytes = self.derived(&[bytes], Box::new(move |a, _, _, _| ty.value(a) as u64))?;
                Operation::GrowStack { result: self.result(result, ty)?, bytes, alignment }
            }
            _ => return invalid("the number of operands is wrong"),
        };
        self.emit(operation);
        Ok(())
    }
}

fn atomic_formula(operation: &str, ty: Type) -> Result<Formula> {
    if ty.is_float() {
        let mode = Mode::plain(Format::of(ty));
        return match operation {
            // Only in global memory does the sum of `f32` flush subnormal numbers.
            "add" if mode.format == Format::SINGLE => {
                Ok(Box::new(move |old, b, _, shared| Mode { flushes: shared == 0, ..mode }.sum(old, b)))
            }
            "add" if mode.format == Format::DOUBLE => Ok(Box::new(move |old, b, _, shared| {
                // Global memory passes a NaN on without making it quiet. Shared memory has an ordinary `add`.
                let nan = [b, old].into_iter().find(|bits| shared == 0 && mode.format.is_nan(*bits));
                nan.unwrap_or_else(|| mode.sum(b, old))
            })),
            "add" => Ok(elementwise(ty, move |old, b, _| mode.sum(old, b))),
            "min" | "max" if ty.bits == 16 => Err(Refusal::Unsupported),
            _ => invalid("the operation needs an integer type"),
        };
    }
    let value = move |raw| ty.value(raw);
    Ok(match (operation, Reduction::NAMES.iter().find(|(name, _)| *name == operation)) {
        (_, Some(&(_, reduction))) => {
            Box::new(move |old, b, _, _| reduction.apply(value(old), value(b)) as u64)
        }
        ("inc", _) => {
            Box::new(move |old, b, _, _| if value(old) >= value(b) { 0 } else { old.wrapping_add(1) })
        }
        ("dec", _) => {
            Box::new(move |old, b, _, _| if old == 0 || value(old) > value(b) { b } else { old - 1 })
        }
        ("exch", _) => Box::new(|_, b, _, _| b),
        _ => Box::new(move |old, b, c, _| if value(old) == value(b) { c } else { old }),
    })
}

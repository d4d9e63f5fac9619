//! The common forms of arithmetic once more, written so that the compiler can apply them to a whole row.
//!
//! The other files here define what an instruction means. These forms give the same bits, which a test checks, and
//! leave the hard cases to those definitions: NaN, division by zero, and subnormal numbers under `.ftz`.

use crate::interpreter::float::Format;
use crate::interpreter::memory::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::interpreter::row::{RowFormula, row_formula};
use crate::ptx::syntax::{Instruction, Operand};
use crate::ptx::{Class, Type};

/// A formula with no hard cases.
macro_rules! total {
    (|$a:tt, $b:tt, $c:tt| $value:expr) => {
        row_formula(move |$a, $b, $c| ($value, true))
    };
}

/// The formula for whole rows of a valid instruction's last step, if it has one.
pub(super) fn formula(instruction: &Instruction<'_>) -> Option<RowFormula> {
    let (last, modifiers) = instruction.modifiers.split_last()?;
    let ty = Type::named(last).filter(|ty| !ty.paired && ty.bits <= 64)?;
    Some(match (instruction.opcode, modifiers) {
        ("mov", []) => match &instruction.operands[1] {
            Operand::Vector(parts) if parts.len() == 2 => {
                let half = ty.bits / 2;
                total!(|a, b, _| a & ((1 << half) - 1) | b << half)
            }
            Operand::Vector(_) => return None,
            _ => total!(|a, _, _| a),
        },
        ("selp", []) => total!(|a, b, c| b ^ ((a ^ b) & (c & 1).wrapping_neg())),
        ("cvta", [direction @ .., space]) => {
            let window = match *space {
                "global" | "const" => 0,
                "shared" => SHARED_WINDOW,
                "local" => LOCAL_WINDOW,
                _ => return None,
            };
            let shift = if direction.is_empty() { window } else { window.wrapping_neg() };
            total!(|a, _, _| a.wrapping_add(shift))
        }
        ("cvt", [modifiers @ .., to]) => return conversion(modifiers, Type::named(to)?, ty),
        (opcode, [modifiers @ .., "ftz"]) if ty.bits == 32 => {
            return float(opcode, modifiers, Float::of(ty, true)?);
        }
        (opcode, _) if ty.is_float() => return float(opcode, modifiers, Float::of(ty, false)?),
        (opcode, _) => return integer(opcode, modifiers, ty),
    })
}

#[derive(Clone, Copy)]
struct Integer {
    mask: u64,
    /// The sign bit, or 0 for an unsigned type.
    sign: u64,
}

impl Integer {
    fn of(ty: Type) -> Self {
        Self { mask: u64::MAX >> (64 - ty.bits), sign: u64::from(ty.is_signed()) << (ty.bits - 1) }
    }

    /// An unsigned number that sorts as the value does.
    #[inline(always)]
    fn key(self, raw: u64) -> u64 {
        raw & self.mask ^ self.sign
    }

    /// The value, extended to 64 bits.
    #[inline(always)]
    fn extend(self, raw: u64) -> u64 {
        self.key(raw).wrapping_sub(self.sign)
    }
}

/// Whether a comparison holds for a first operand that is less, equal and greater.
fn outcomes(comparison: &str) -> Option<[bool; 3]> {
    Some(match comparison {
        "eq" => [false, true, false],
        "ne" => [true, false, true],
        "lt" | "lo" => [true, false, false],
        "le" | "ls" => [true, true, false],
        "gt" | "hi" => [false, false, true],
        "ge" | "hs" => [false, true, true],
        _ => return None,
    })
}

fn integer(opcode: &str, modifiers: &[&str], ty: Type) -> Option<RowFormula> {
    let int = Integer::of(ty);
    Some(match (opcode, modifiers) {
        ("add", []) => total!(|a, b, _| a.wrapping_add(b)),
        ("sub", []) => total!(|a, b, _| a.wrapping_sub(b)),
        ("neg", []) => total!(|a, _, _| a.wrapping_neg()),
        ("abs", []) => total!(|a, _, _| (int.extend(a) as i64).unsigned_abs()),
        ("min", []) => total!(|a, b, _| if int.key(a) < int.key(b) { a } else { b }),
        ("max", []) => total!(|a, b, _| if int.key(a) > int.key(b) { a } else { b }),
        // The missing third operand of `mul` is zero.
        ("mul" | "mad", ["lo" | "wide"]) if ty.bits == 32 && ty.is_signed() => {
            total!(|a, b, c| c.wrapping_add((a as i32 as i64 * b as i32 as i64) as u64))
        }
        ("mul" | "mad", [part @ ("lo" | "wide" | "hi")]) if *part != "hi" || ty.bits < 64 => {
            let shift = if *part == "hi" { ty.bits } else { 0 };
            total!(|a, b, c| c.wrapping_add(int.extend(a).wrapping_mul(int.extend(b)) >> shift))
        }
        ("div" | "rem", []) => {
            let wants_rest = opcode == "rem";
            row_formula(move |a, b, _| {
                let (a, b) = (int.extend(a) as i64, int.extend(b) as i64);
                let holds = b > 0 && (a >= 0 || int.sign != 0);
                let b = if holds { b } else { 1 };
                ((if wants_rest { a % b } else { a / b }) as u64, holds)
            })
        }
        ("and", []) => total!(|a, b, _| a & b),
        ("or", []) => total!(|a, b, _| a | b),
        ("xor", []) => total!(|a, b, _| a ^ b),
        ("not", []) => total!(|a, _, _| !a),
        ("shl", []) => total!(|a, b, _| if (b as u32) < 64 { a << (b & 63) } else { 0 }),
        ("shr", []) if ty.is_signed() => {
            total!(|a, b, _| (int.extend(a) as i64 >> if (b as u32) < 64 { b & 63 } else { 63 }) as u64)
        }
        ("shr", []) => total!(|a, b, _| if (b as u32) < 64 { (a & int.mask) >> (b & 63) } else { 0 }),
        ("shf", [direction, "wrap"]) => {
            let is_left = *direction == "l";
            total!(|a, b, c| (b << 32 | a & int.mask) >> if is_left { 32 - (c & 31) } else { c & 31 })
        }
        ("setp", [comparison]) => {
            let [less, equal, greater] = outcomes(comparison)?.map(u64::from);
            total!(|a, b, _| {
                let (a, b) = (int.key(a), int.key(b));
                (a < b) as u64 & less | (a == b) as u64 & equal | (a > b) as u64 & greater
            })
        }
        _ => return None,
    })
}

/// `f32` or `f64`. An `f32` is computed in `f64`, which has so many more bits that rounding twice does no harm to a
/// sum, a product, a quotient or a root.
#[derive(Clone, Copy)]
struct Float {
    single: bool,
    /// Magnitudes up to this, zero apart, are hard cases.
    tiny: f64,
}

impl Float {
    fn of(ty: Type, flushes: bool) -> Option<Self> {
        let tiny = if flushes { f32::MIN_POSITIVE.into() } else { 0.0 };
        (ty.class == Class::Float && ty.bits >= 32).then_some(Self { single: ty.bits == 32, tiny })
    }

    #[inline(always)]
    fn value(self, raw: u64) -> f64 {
        if self.single { f32::from_bits(raw as u32) as f64 } else { f64::from_bits(raw) }
    }

    #[inline(always)]
    fn bits(self, value: f64) -> u64 {
        if self.single { (value as f32).to_bits() as u64 } else { value.to_bits() }
    }

    /// Whether a number is neither NaN nor tiny.
    #[inline(always)]
    fn is_easy(self, value: f64) -> bool {
        (value > self.tiny) | (value < -self.tiny) | (value == 0.0)
    }

    fn formula(self, operation: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static) -> RowFormula {
        row_formula(move |a, b, c| {
            let (a, b, c) = (self.value(a), self.value(b), self.value(c));
            let result = operation(a, b, c);
            (self.bits(result), self.is_easy(a) & self.is_easy(b) & self.is_easy(c) & self.is_easy(result))
        })
    }
}

/// The commonest operations on `f32`, whose NaN is always the canonical one.
fn single(operation: impl Fn(f32, f32, f32) -> f32 + Send + Sync + 'static) -> RowFormula {
    total!(|a, b, c| {
        let result = operation(f32::from_bits(a as u32), f32::from_bits(b as u32), f32::from_bits(c as u32));
        if result.is_nan() { Format::SINGLE.canonical_nan() } else { result.to_bits() as u64 }
    })
}

fn float(opcode: &str, modifiers: &[&str], float: Float) -> Option<RowFormula> {
    let plain_single = float.single && float.tiny == 0.0;
    Some(match (opcode, modifiers) {
        ("add", [] | ["rn"]) if plain_single => single(|a, b, _| a + b),
        ("sub", [] | ["rn"]) if plain_single => single(|a, b, _| a - b),
        ("mul", [] | ["rn"]) if plain_single => single(|a, b, _| a * b),
        ("fma", ["rn"]) if plain_single => single(f32::mul_add),
        ("add", [] | ["rn"]) => float.formula(|a, b, _| a + b),
        ("sub", [] | ["rn"]) => float.formula(|a, b, _| a - b),
        ("mul", [] | ["rn"]) => float.formula(|a, b, _| a * b),
        ("fma", ["rn"]) if float.single => {
            float.formula(|a, b, c| (a as f32).mul_add(b as f32, c as f32) as f64)
        }
        ("fma", ["rn"]) => float.formula(f64::mul_add),
        ("div", ["rn" | "full"]) => float.formula(|a, b, _| a / b),
        ("rcp", ["rn" | "approx"]) => float.formula(|a, _, _| 1.0 / a),
        ("sqrt", ["rn" | "approx"]) => float.formula(|a, _, _| a.sqrt()),
        ("rsqrt", ["approx"]) => float.formula(|a, _, _| 1.0 / a.sqrt()),
        ("div", ["approx"]) if float.single => {
            // It has rules of its own for a divisor above 2^126.
            float.formula(|a, b, _| if b.abs() < 1e37 { a / b } else { f64::NAN })
        }
        ("sin" | "cos" | "lg2" | "ex2", ["approx"]) => {
            let function = match opcode {
                "sin" => f64::sin,
                "cos" => f64::cos,
                "lg2" => f64::log2,
                _ => f64::exp2,
            };
            float.formula(move |a, _, _| function(a))
        }
        ("neg", []) => float.formula(|a, _, _| -a),
        ("abs", []) => float.formula(|a, _, _| a.abs()),
        ("min" | "max", []) => {
            let least = opcode == "min";
            float.formula(move |a, b, _| if a.total_cmp(&b).is_lt() == least { a } else { b })
        }
        ("setp", [comparison]) => {
            // The forms that end in `u` differ only for NaN.
            let [less, equal, greater] = outcomes(comparison.trim_end_matches('u'))?;
            row_formula(move |a, b, _| {
                let (a, b) = (float.value(a), float.value(b));
                let answer = (a < b) & less | (a == b) & equal | (a > b) & greater;
                (answer as u64, float.is_easy(a) & float.is_easy(b))
            })
        }
        _ => return None,
    })
}

fn conversion(modifiers: &[&str], to: Type, from: Type) -> Option<RowFormula> {
    let (modifiers, flushes) =
        modifiers.strip_suffix(&["ftz"]).map_or((modifiers, false), |rest| (rest, true));
    if !from.is_float() {
        let (source, target) = (Integer::of(from), Integer::of(to));
        return match modifiers {
            [] if !to.is_float() => Some(total!(|a, _, _| target.extend(source.extend(a)))),
            ["rn"] => Float::of(to, false).map(|float| {
                row_formula(move |a, _, _| {
                    let value = source.extend(a) as i64;
                    // `f64` holds these exactly, so they are rounded only once.
                    (
                        float.bits(value as f64),
                        value < 1 << 53 && value >= -(1 << 53) * (source.sign != 0) as i64,
                    )
                })
            }),
            _ => None,
        };
    }
    let source = Float::of(from, flushes)?;
    match modifiers {
        ["rzi"] => to_whole(source, to, f64::trunc),
        ["rni"] => to_whole(source, to, f64::round_ties_even),
        ["rmi"] => to_whole(source, to, f64::floor),
        ["rpi"] => to_whole(source, to, f64::ceil),
        ["sat"] if to == from => Some(source.formula(|a, _, _| if a > 0.0 { a.min(1.0) } else { 0.0 })),
        [] | ["rn"] => Float::of(to, flushes).map(|target| {
            row_formula(move |a, _, _| (target.bits(source.value(a)), source.is_easy(source.value(a))))
        }),
        _ => None,
    }
}

/// Rounds to a whole number, of an integer type or of the same type.
fn to_whole(from: Float, to: Type, round: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Option<RowFormula> {
    if to.is_float() {
        return Some(from.formula(move |a, _, _| round(a)));
    }
    let (least, most) = (to.clamp(i32::MIN.into()) as f64, to.clamp(i32::MAX.into()) as f64);
    Some(row_formula(move |a, _, _| {
        let (a, whole) = (from.value(a), round(from.value(a)));
        (whole as i32 as u64, from.is_easy(a) & (whole >= least) & (whole <= most))
    }))
}

//! Floating-point arithmetic.

use super::{Decoder, Refusal, Result, elementwise, invalid};
use crate::interpreter::code::Formula;
use crate::interpreter::float::{Format, Rounding};
use crate::ptx::Type;

pub(super) const FLOATS: &str = "f32 f64 f16 f16x2 bf16 bf16x2";
pub(super) const ROUNDINGS: [(&str, Rounding); 4] =
    [("rn", Rounding::NearestEven), ("rz", Rounding::Zero), ("rm", Rounding::Down), ("rp", Rounding::Up)];
/// What an invalid `f64` operation gives. Narrower types give their canonical NaN.
const DOUBLE_NAN: u64 = 0xfff8 << 48;

/// How an instruction treats its operands and its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    /// `.ftz`.
    pub flushes: bool,
    /// `.sat`.
    pub saturates: bool,
    pub relu: bool,
}

impl Mode {
    pub fn plain(format: Format) -> Self {
        Self { format, rounding: Rounding::NearestEven, flushes: false, saturates: false, relu: false }
    }

    /// The bits of an operand, after `.ftz`.
    pub fn bits(self, raw: u64) -> u64 {
        let bits = raw & (self.format.sign() | self.format.canonical_nan());
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    pub fn value(self, raw: u64) -> f64 {
        self.format.widen(self.bits(raw))
    }

    /// The result of `operation`, which rounds to the format that it is given. `.ftz` looks at a result as if the
    /// exponent had no lower limit, so it flushes some that gradual underflow rounds up to a normal number.
    pub fn rounded(self, operation: impl Fn(Format) -> u64) -> u64 {
        let (format, wider) = (self.format, self.format.with_wider_range());
        let bits = operation(format);
        let underflows = self.flushes
            && format.magnitude(bits) == format.least_normal()
            && wider.widen(operation(wider)).abs() < format.widen(format.least_normal());
        if underflows { bits & format.sign() } else { bits }
    }

    /// Applies the modifiers to a result. An `f64` NaN comes from the first of `operands` that is one.
    pub fn finish(self, result: u64, operands: &[u64]) -> u64 {
        let format = self.format;
        match self.bits(result) {
            nan if format.is_nan(nan) && self.saturates => 0,
            nan if format.is_nan(nan) && format == Format::DOUBLE => operands
                .iter()
                .find(|bits| format.is_nan(**bits))
                .map_or(DOUBLE_NAN, |nan| format.quiet(*nan, format)),
            nan if format.is_nan(nan) => format.canonical_nan(),
            negative if negative & format.sign() != 0 && (self.saturates || self.relu) => 0,
            positive if self.saturates => positive.min(format.one()),
            bits => bits,
        }
    }

    pub fn sum(self, a: u64, b: u64) -> u64 {
        let (format, x, y) = (self.format, self.value(a), self.value(b));
        // The host's sum is rounded to `f64`, which does no harm to a second rounding to the nearest.
        let sum = match self.rounding {
            Rounding::NearestEven => format.narrow(x + y, self.rounding),
            rounding => format.fma(x, 1.0, y, rounding),
        };
        self.finish(sum, &[b, a])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Fma,
    Divide,
    Reciprocal,
    Root,
}

/// The host's own operation on one of its types.
macro_rules! natively {
    ($arithmetic:expr, $a:expr, $b:expr, $c:expr) => {
        match $arithmetic {
            Arithmetic::Add => $a + $b,
            Arithmetic::Subtract => $a - $b,
            Arithmetic::Multiply => $a * $b,
            Arithmetic::Fma => $a.mul_add($b, $c),
            Arithmetic::Divide => $a / $b,
            Arithmetic::Reciprocal => 1.0 / $a,
            Arithmetic::Root => $a.sqrt(),
        }
    };
}

impl Arithmetic {
    fn apply(self, mode: Mode, a: u64, b: u64, c: u64) -> u64 {
        let rounding = mode.rounding;
        let (x, y, z) = (mode.value(a), mode.value(b), mode.value(c));
        match self {
            Self::Add => mode.sum(a, b),
            Self::Subtract => mode.finish(mode.format.fma(x, 1.0, -y, rounding), &[b, a]),
            Self::Multiply => mode.finish(mode.rounded(|to| to.multiply(x, y, rounding)), &[b, a]),
            Self::Fma => mode.finish(mode.rounded(|to| to.fma(x, y, z, rounding)), &[b, c, a]),
            Self::Divide => mode.finish(mode.rounded(|to| to.divide(x, y, rounding)), &[a, b]),
            Self::Reciprocal => mode.finish(mode.rounded(|to| to.divide(1.0, x, rounding)), &[a]),
            Self::Root => mode.finish(mode.format.square_root(x, rounding), &[a]),
        }
    }

    /// Uses the host's arithmetic where that gives the same.
    fn formula(self, ty: Type, mode: Mode) -> Formula {
        if mode == Mode::plain(Format::SINGLE) {
            Box::new(move |a, b, c, _| {
                let result = natively!(
                    self,
                    f32::from_bits(a as u32),
                    f32::from_bits(b as u32),
                    f32::from_bits(c as u32)
                );
                if result.is_nan() { self.apply(mode, a, b, c) } else { result.to_bits() as u64 }
            })
        } else if mode == Mode::plain(Format::DOUBLE) {
            Box::new(move |a, b, c, _| {
                let result = natively!(self, f64::from_bits(a), f64::from_bits(b), f64::from_bits(c));
                if result.is_nan() { self.apply(mode, a, b, c) } else { result.to_bits() }
            })
        } else {
            elementwise(ty, move |a, b, c| self.apply(mode, a, b, c))
        }
    }
}

impl Decoder<'_> {
    /// Takes a floating-point type and `.ftz`.
    pub(super) fn float_type(&mut self, allowed: &str) -> Result<(Type, Mode)> {
        let ty = self.ty(allowed)?;
        Ok((ty, Mode { flushes: self.flag("ftz"), ..Mode::plain(Format::of(ty)) }))
    }

    pub(super) fn float_arithmetic(&mut self) -> Result {
        let (arithmetic, count) = match self.instruction.opcode {
            "add" => (Arithmetic::Add, 2),
            "sub" => (Arithmetic::Subtract, 2),
            "mul" => (Arithmetic::Multiply, 2),
            "fma" | "mad" => (Arithmetic::Fma, 3),
            "div" => (Arithmetic::Divide, 2),
            "rcp" => (Arithmetic::Reciprocal, 1),
            _ => (Arithmetic::Root, 1),
        };
        if self.modifiers.contains(&"approx") {
            return self.approximation();
        }
        let (ty, mut mode) = self.float_type(FLOATS)?;
        let optional = matches!(arithmetic, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply);
        match self.choice(&ROUNDINGS) {
            Some(rounding) => mode.rounding = rounding,
            None if optional || (arithmetic == Arithmetic::Divide && self.flag("full")) => {}
            None => return invalid("a rounding modifier is needed"),
        }
        mode.saturates = ty.bits < 64 && self.flag("sat");
        mode.relu = ty.bits == 16 && self.flag("relu");
        self.compute(ty, &[ty; 3][..count], arithmetic.formula(ty, mode))
    }

    /// The `.approx` instructions. They get the nearest result, which is within the error that PTX allows.
    pub(super) fn approximation(&mut self) -> Result {
        self.required("approx")?;
        let (ty, mode) = self.float_type(FLOATS)?;
        let function: fn(f64) -> f64 = match self.instruction.opcode {
            "div" => return self.approximate_quotient(ty, mode),
            "rcp" => f64::recip,
            "sqrt" => f64::sqrt,
            "rsqrt" => |x| x.sqrt().recip(),
            "sin" => f64::sin,
            "cos" => f64::cos,
            "lg2" => f64::log2,
            "ex2" => f64::exp2,
            "tanh" => f64::tanh,
            _ => return invalid("unexpected modifier `.approx`"),
        };
        let apply = move |a| mode.finish(mode.format.narrow(function(mode.value(a)), mode.rounding), &[a]);
        if ty.bits == 64 && mode.flushes {
            // These read and write only the upper word.
            const UPPER: u64 = u64::MAX << 32;
            let upper = move |a| {
                Some(apply(a & UPPER)).filter(|bits| !mode.format.is_nan(*bits)).unwrap_or(u64::MAX >> 1)
            };
            return self.compute(ty, &[ty], elementwise(ty, move |a, _, _| upper(a) & UPPER));
        }
        self.compute(ty, &[ty], elementwise(ty, move |a, _, _| apply(a)))
    }

    /// `a * (1 / b)`, where a reciprocal that is subnormal counts as zero.
    fn approximate_quotient(&mut self, ty: Type, mode: Mode) -> Result {
        let formula = elementwise(ty, move |a, b, _| {
            if mode.value(b).abs() > 2_f64.powi(126) {
                Arithmetic::Multiply.apply(mode, a, b & mode.format.sign(), 0)
            } else {
                Arithmetic::Divide.apply(mode, a, b, 0)
            }
        });
        self.compute(ty, &[ty, ty], formula)
    }

    pub(super) fn float_extreme(&mut self) -> Result {
        if self.instruction.operands.len() == 4 {
            return Err(Refusal::Unsupported);
        }
        let (ty, mode) = self.float_type(FLOATS)?;
        let (least, keeps_nan) = (self.instruction.opcode == "min", self.flag("NaN"));
        let by_magnitude = self.flag("xorsign") && self.flag("abs");
        let format = mode.format;
        let formula = elementwise(ty, move |a, b, _| {
            let (a, b) = (mode.bits(a), mode.bits(b));
            let (sign, a, b) = if by_magnitude {
                ((a ^ b) & format.sign(), format.magnitude(a), format.magnitude(b))
            } else {
                (0, a, b)
            };
            match (format.is_nan(a), format.is_nan(b)) {
                (false, false) if format.widen(a).total_cmp(&format.widen(b)).is_lt() == least => a | sign,
                (false, false) => b | sign,
                (false, true) if !keeps_nan => a | sign,
                (true, false) if !keeps_nan => b | sign,
                _ => mode.finish(format.canonical_nan(), &[b, a]),
            }
        });
        self.compute(ty, &[ty, ty], formula)
    }

    pub(super) fn float_sign(&mut self) -> Result {
        let (ty, mode) = self.float_type(FLOATS)?;
        let (negates, format) = (self.instruction.opcode == "neg", mode.format);
        let formula = elementwise(ty, move |a, _, _| {
            mode.finish(if negates { a ^ format.sign() } else { format.magnitude(a) }, &[a])
        });
        self.compute(ty, &[ty], formula)
    }

    pub(super) fn copy_sign(&mut self) -> Result {
        let ty = self.ty("f32 f64")?;
        let format = Format::of(ty);
        self.compute(ty, &[ty, ty], Box::new(move |a, b, _, _| a & format.sign() | format.magnitude(b)))
    }

    pub(super) fn test_class(&mut self) -> Result {
        let (class, ty) =
            (self.required("finite infinite number notanumber normal subnormal")?, self.ty("f32 f64")?);
        let format = Format::of(ty);
        let (normal, infinity) = (format.least_normal(), format.infinity());
        let magnitudes = match class {
            "finite" => 0..infinity,
            "infinite" => infinity..infinity + 1,
            "number" => 0..infinity + 1,
            "notanumber" => infinity + 1..format.sign(),
            "normal" => normal..infinity,
            _ => 1..normal,
        };
        // PTX counts the zeros as normal.
        let with_zero = class == "normal";
        let test = move |magnitude| magnitudes.contains(&magnitude) || (with_zero && magnitude == 0);
        self.compute(Type::PREDICATE, &[ty], Box::new(move |a, _, _, _| test(format.magnitude(a)).into()))
    }
}

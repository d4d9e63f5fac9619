//! How tensor cores compute A × B + C. Matrices are the bits of their elements, row by row.
//!
//! PTX leaves the rounding of floats narrower than `f64` open. A Hopper GPU does not add them one after another. It
//! takes the exact products of a row and a column together with the element of C, and finds the largest exponent among
//! them. It cuts each off [`KEPT_BITS`] below that, adds what is left exactly, and rounds once.

use super::super::float::{Format, Rounding};
use super::super::row::with_wide_vectors;
use super::Shape;

/// The bits that a term keeps below the largest exponent: two more than `f32` has.
const KEPT_BITS: i16 = 25;
/// The largest exponent of a sum counts as at least this.
const LEAST_TOP: i16 = -133;
/// The exponent of zero. Even with another added, it is below that of any product.
const NO_EXPONENT: i16 = -1000;
/// How many columns are summed side by side, so that the compiler uses vector instructions. Every `n` is a multiple.
const WIDTH: usize = 8;

/// The type of the elements of a matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::interpreter) enum Element {
    F16,
    BF16,
    TF32,
    F32,
    F64,
    S32,
    S8,
    U8,
    S4,
    U4,
    B1,
}

#[derive(Clone, Copy)]
pub(in crate::interpreter) enum Arithmetic {
    /// As the top of this file says, for this many products at a time.
    Truncating(usize),
    /// Ordinary `f32` arithmetic, which adds C last. A Hopper GPU has no tensor cores for `mma.m8n8k4` on `f16`.
    Emulated,
    /// One `fma` after another.
    Fused(Rounding),
    Integer {
        saturates: bool,
    },
    /// `.xor.popc`.
    CountDifferences,
}

/// The type and the elements of a matrix.
type Matrix = (Element, Vec<u64>);

impl Element {
    pub const NAMES: [(&str, Self); 11] = [
        ("f16", Self::F16),
        ("bf16", Self::BF16),
        ("tf32", Self::TF32),
        ("f32", Self::F32),
        ("f64", Self::F64),
        ("s32", Self::S32),
        ("s8", Self::S8),
        ("u8", Self::U8),
        ("s4", Self::S4),
        ("u4", Self::U4),
        ("b1", Self::B1),
    ];

    pub fn bits(self) -> u32 {
        match self {
            Self::B1 => 1,
            Self::S4 | Self::U4 => 4,
            Self::S8 | Self::U8 => 8,
            Self::F16 | Self::BF16 => 16,
            Self::TF32 | Self::F32 | Self::S32 => 32,
            Self::F64 => 64,
        }
    }

    /// How many a register holds.
    pub fn run(self) -> usize {
        (32 / self.bits()).max(1) as usize
    }

    fn integer(self, raw: u64) -> i32 {
        let unused = if matches!(self, Self::S4 | Self::S8) { 32 - self.bits() } else { 0 };
        (raw as i32) << unused >> unused
    }

    /// The format of a floating-point sum.
    fn format(self) -> Format {
        if self == Self::F16 { Format::HALF } else { Format::SINGLE }
    }

    /// The bits of the exponent, and those of the fraction that count.
    fn fields(self) -> (u32, u32) {
        match self {
            Self::F16 => (5, 10),
            Self::BF16 => (8, 7),
            Self::TF32 => (8, 10),
            _ => (8, 23),
        }
    }
}

impl Arithmetic {
    pub(super) fn apply(self, shape: Shape, a: Matrix, b: Matrix, c: Matrix, d: Element) -> Vec<u64> {
        with_wide_vectors(
            #[inline(always)]
            || self.compute(shape, a, b, c, d),
        )
    }

    #[inline(always)]
    fn compute(self, shape: Shape, a: Matrix, b: Matrix, c: Matrix, d: Element) -> Vec<u64> {
        match self {
            Self::Truncating(_) if c.0 != d => {
                let sums = self.apply(shape, a, b, converted(c, Element::F32), Element::F32);
                converted((Element::F32, sums), d).1
            }
            Self::Truncating(terms) => {
                let (mut sums, part) = (c.1, Shape { k: terms, ..shape });
                for (first, rows) in (0..).step_by(terms).zip(b.1.chunks(terms * shape.n)) {
                    let columns =
                        a.1.chunks(shape.k).map(|row| &row[first..][..terms]).collect::<Vec<_>>().concat();
                    sums = truncating(
                        part,
                        &Floats::of(a.0, &columns),
                        &Floats::of(b.0, rows),
                        &Floats::of(d, &sums),
                        d,
                    );
                }
                sums
            }
            Self::Emulated => {
                let single = |raw| f32::from_bits(raw as u32);
                let [a, b, c] = [a, b, c]
                    .map(|it| converted(it, Element::F32).1.into_iter().map(single).collect::<Vec<_>>());
                // For `f16` the sum starts with the first product, and for `f32` with zero.
                let mut sums = vec![if d == Element::F16 { -0.0 } else { 0.0 }; c.len()];
                accumulate(shape, &a, &b, &mut sums, |a, b, sum| a * b + sum);
                let sums = sums.into_iter().zip(c).map(|(sum, c)| (sum + c).to_bits().into());
                converted((Element::F32, sums.collect()), d).1
            }
            Self::Fused(rounding) => {
                let [a, b, mut sums] =
                    [a, b, c].map(|(_, raw)| raw.into_iter().map(f64::from_bits).collect::<Vec<_>>());
                accumulate(shape, &a, &b, &mut sums, |a, b, sum| match rounding {
                    Rounding::NearestEven => a.mul_add(b, sum),
                    _ => f64::from_bits(Format::DOUBLE.fma(a, b, sum, rounding)),
                });
                sums.into_iter().map(f64::to_bits).collect()
            }
            Self::Integer { saturates } => integers(shape, a, b, c, saturates, |a, b| a * b),
            Self::CountDifferences => integers(shape, a, b, c, false, |a, b| a ^ b),
        }
    }
}

/// The nearest numbers of type `to`, or its canonical NaN.
fn converted((from, raw): Matrix, to: Element) -> Matrix {
    let (from, format) = (from.format(), to.format());
    let convert = |bits| {
        if from.is_nan(bits) {
            format.canonical_nan()
        } else {
            format.convert(bits, from, Rounding::NearestEven)
        }
    };
    (to, raw.into_iter().map(convert).collect())
}

/// Adds the terms of each sum in the order of k.
#[inline(always)]
fn accumulate<T: Copy, S: Copy>(shape: Shape, a: &[T], b: &[T], sums: &mut [S], add: impl Fn(T, T, S) -> S) {
    for (row, sums) in a.chunks(shape.k).zip(sums.chunks_mut(shape.n)) {
        for (&a, b) in row.iter().zip(b.chunks(shape.n)) {
            sums.iter_mut().zip(b).for_each(|(sum, &b)| *sum = add(a, b, *sum));
        }
    }
}

#[inline(always)]
fn integers(
    shape: Shape,
    a: Matrix,
    b: Matrix,
    c: Matrix,
    saturates: bool,
    term: impl Fn(i32, i32) -> i32,
) -> Vec<u64> {
    let [a, b] =
        [a, b].map(|(ty, raw)| raw.into_iter().map(|raw| ty.integer(raw) as i16).collect::<Vec<_>>());
    let mut sums = vec![0; c.1.len()];
    accumulate(shape, &a, &b, &mut sums, |a, b, sum| sum + term(a.into(), b.into()));
    let add = if saturates { i32::saturating_add } else { i32::wrapping_add };
    sums.into_iter().zip(c.1).map(|(sum, c)| u64::from(add(sum, c as i32) as u32)).collect()
}

/// Each element as `significand * 2^exponent`. A subnormal number has the exponent of the least normal one.
struct Floats {
    /// Less than 2 in magnitude, and 0 for what is not finite.
    significands: Vec<f32>,
    exponents: Vec<i16>,
    /// The places and values of the elements that are not finite.
    others: Vec<(usize, f32)>,
}

impl Floats {
    #[inline(always)]
    fn of(ty: Element, raw: &[u64]) -> Self {
        let ((exponent_bits, fraction_bits), sign) = (ty.fields(), ty.bits() - 1);
        let (top, one) = ((1 << exponent_bits) - 1, 1 << fraction_bits);
        // Whether it is negative, and the two fields.
        let fields = |raw: &u64| {
            let kept = (*raw as u32 >> (sign - exponent_bits - fraction_bits)) as i32;
            (raw >> sign != 0, kept >> fraction_bits & top, kept & (one - 1))
        };
        let unit = (one as f32).recip();
        let significand = |(negative, field, fraction)| {
            let magnitude = if field == top { 0 } else { fraction + if field == 0 { 0 } else { one } };
            magnitude as f32 * if negative { -unit } else { unit }
        };
        let exponent = |(_, field, fraction): (_, i32, _)| {
            if field | fraction == 0 { NO_EXPONENT } else { (field.max(1) - top / 2) as i16 }
        };
        let other = |(at, (negative, _, fraction))| match (negative, fraction) {
            (false, 0) => (at, f32::INFINITY),
            (true, 0) => (at, f32::NEG_INFINITY),
            _ => (at, f32::NAN),
        };
        Self {
            significands: raw.iter().map(fields).map(significand).collect(),
            exponents: raw.iter().map(fields).map(exponent).collect(),
            others: raw.iter().map(fields).enumerate().filter(|(_, it)| it.1 == top).map(other).collect(),
        }
    }

    /// Numbers with the signs of the elements, which are zero, infinite or NaN just where those are.
    fn kinds(&self) -> Vec<f32> {
        let mut kinds = self.significands.clone();
        self.others.iter().for_each(|&(at, value)| kinds[at] = value);
        kinds
    }
}

/// The whole part of `significand * 2^(exponent - top + KEPT_BITS)`.
///
/// # Safety
/// `significand` is less than 4 in magnitude, and `exponent` is at most `top`.
#[inline(always)]
unsafe fn aligned(significand: f32, exponent: i16, top: i16) -> i32 {
    // Below 2^-2 the whole part is 0 anyway.
    let power = (exponent - top + KEPT_BITS).max(-2);
    let scale = f32::from_bits(((power + 127) as u32) << 23);
    // SAFETY: the product is below 2^27. A cast with `as` would keep the loops from using vector instructions.
    unsafe { (significand * scale).to_int_unchecked() }
}

#[inline(always)]
fn truncating(shape: Shape, a: &Floats, b: &Floats, c: &Floats, d: Element) -> Vec<u64> {
    let mut results = Vec::with_capacity(shape.m * shape.n);
    let (b_significands, b_exponents) =
        (b.significands.as_chunks::<WIDTH>().0, b.exponents.as_chunks::<WIDTH>().0);
    let (c_significands, c_exponents) =
        (c.significands.as_chunks::<WIDTH>().0, c.exponents.as_chunks::<WIDTH>().0);
    let strips = shape.n / WIDTH;
    for at in 0..c_exponents.len() {
        // The places in A and B of each pair of factors.
        let (first, strip) = (at / strips * shape.k, at % strips);
        let factors = || (0..shape.k).map(|k| (first + k, k * strips + strip));
        let mut tops = c_exponents[at].map(|exponent| exponent.max(LEAST_TOP));
        for (in_a, in_b) in factors() {
            let (left, right) = (a.exponents[in_a], &b_exponents[in_b]);
            (0..WIDTH).for_each(|column| tops[column] = tops[column].max(left + right[column]));
        }
        // At most 16 terms, each below 2^27.
        let mut sums = [0_i32; WIDTH];
        for (in_a, in_b) in factors() {
            let (left, right) =
                ((a.significands[in_a], a.exponents[in_a]), (&b_significands[in_b], &b_exponents[in_b]));
            for column in 0..WIDTH {
                // SAFETY: each significand is less than 2, and `tops` has seen this exponent.
                sums[column] +=
                    unsafe { aligned(left.0 * right.0[column], left.1 + right.1[column], tops[column]) };
            }
        }
        results.extend((0..WIDTH).map(|column| {
            // SAFETY: the significand is less than 2, and `tops` started from this exponent.
            let addend =
                unsafe { aligned(c_significands[at][column], c_exponents[at][column], tops[column]) };
            rounded(f64::from(sums[column]) + f64::from(addend), tops[column] - KEPT_BITS, d)
        }));
    }
    if [a, b, c].iter().any(|floats| !floats.others.is_empty()) {
        let (mut kinds, format) = (c.kinds(), d.format());
        accumulate(shape, &a.kinds(), &b.kinds(), &mut kinds, |a, b, sum| a * b + sum);
        for (result, kind) in results.iter_mut().zip(kinds).filter(|(_, kind)| !kind.is_finite()) {
            *result = if kind.is_nan() {
                format.canonical_nan()
            } else {
                format.narrow(kind.into(), Rounding::Zero)
            };
        }
    }
    results
}

/// The bits of `sum * 2^exponent`: the nearest `f16`, or the next `f32` towards zero unless the sum overflows. A zero
/// is never negative.
#[inline(always)]
fn rounded(sum: f64, exponent: i16, d: Element) -> u64 {
    let value = sum * f64::from_bits(((exponent + 1023) as u64) << 52);
    let bits = if d == Element::F16 {
        Format::HALF.narrow(value, Rounding::NearestEven)
    } else {
        let nearest = value as f32;
        let grew = f64::from(nearest).abs() > value.abs() && value.abs() < 2_f64.powi(f32::MAX_EXP);
        (nearest.to_bits() - u32::from(grew)).into()
    };
    if bits == d.format().sign() { 0 } else { bits }
}

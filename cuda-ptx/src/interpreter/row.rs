//! Values for all 32 lanes of a warp, and the loops over them.
//!
//! The loops are plain, and the compiler turns them into vector instructions. It can use the CPU's wider vectors only
//! in code that is inlined into [`with_wide_vectors`], hence the `#[inline(always)]` on the way from a block to its
//! common steps. They are `while` loops because a debug build makes several calls for each turn of a `for` loop.

use std::ops::{Deref, DerefMut};

pub(super) const LANES: usize = 32;
/// Up to this many lanes are quicker one at a time than as a row. A debug build has no vector instructions.
const FEW_LANES: u32 = if cfg!(optimised) { 3 } else { 15 };

/// Runs `$body` for each lane of a set, the lowest first.
macro_rules! for_lanes {
    ($lane:ident in $lanes:expr => $body:expr) => {{
        let mut rest: u32 = $lanes.0;
        if rest == u32::MAX {
            let mut $lane = 0;
            while $lane < $crate::interpreter::row::LANES {
                $body;
                $lane += 1;
            }
        } else {
            while rest != 0 {
                let $lane = rest.trailing_zeros() as usize % $crate::interpreter::row::LANES;
                $body;
                rest &= rest - 1;
            }
        }
    }};
}
pub(super) use for_lanes;

/// A set of lanes. Iterating takes them out, the lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Lanes(pub u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}

impl Lanes {
    pub const ALL: Self = Self(u32::MAX);

    /// The lowest lane of a set that is not empty.
    #[inline(always)]
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    #[inline(always)]
    pub fn with(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = 0;
        for_lanes!(lane in self => kept |= (keep(lane) as u32) << lane);
        Self(kept)
    }

    #[inline(always)]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether a loop over these lanes beats one over a whole row.
    #[inline(always)]
    pub fn are_few(self) -> bool {
        self.0.count_ones() <= FEW_LANES
    }

    /// The lanes to loop over where it does no harm to include others.
    #[inline(always)]
    fn or_all(self) -> Self {
        if self.are_few() { self } else { Self::ALL }
    }

    /// Every bit if `lane` is in the set, and otherwise none.
    #[inline(always)]
    pub fn mask(self, lane: usize) -> u64 {
        (-((self.0 as u64 >> lane & 1) as i64)) as u64
    }
}

/// One value for each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row<T = u64>(pub [T; LANES]);

impl<T> Deref for Row<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        &self.0
    }
}

impl<T> DerefMut for Row<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        &mut self.0
    }
}

impl<T: Copy> Row<T> {
    #[inline(always)]
    pub fn set(&mut self, lanes: Lanes, value: T) {
        for_lanes!(lane in lanes => self.0[lane] = value);
    }
}

impl Row<usize> {
    /// Those of `lanes` that hold `value`.
    #[inline(always)]
    pub fn holding(&self, lanes: Lanes, value: usize) -> Lanes {
        let mut found = 0;
        for_lanes!(lane in lanes.or_all() => found |= ((self.0[lane] == value) as u64) << lane);
        Lanes(found as u32 & lanes.0)
    }
}

impl Row {
    pub const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    pub fn copy(&mut self, lanes: Lanes, from: &Self) {
        if lanes.0 == u32::MAX {
            *self = *from;
        } else {
            for_lanes!(lane in lanes.or_all() => self.0[lane] ^= (self.0[lane] ^ from.0[lane]) & lanes.mask(lane));
        }
    }

    /// Those of `lanes` that hold a true predicate.
    #[inline(always)]
    pub fn truths(&self, lanes: Lanes) -> Lanes {
        let mut found = 0;
        for_lanes!(lane in lanes.or_all() => found |= (self.0[lane] & 1) << lane);
        Lanes(found as u32 & lanes.0)
    }

    /// Whether all of `lanes` hold `word` in their low 32 bits.
    #[inline(always)]
    pub fn all_hold(&self, lanes: Lanes, word: u32) -> bool {
        let mut differences = 0;
        for_lanes!(lane in lanes => differences |= self.0[lane] ^ word as u64);
        differences as u32 == 0
    }
}

/// Computes one instruction for a whole row, from three rows of operands. It returns the lanes that it leaves to the
/// instruction's [`Formula`](super::code::Formula), such as those whose result is NaN.
pub(super) type RowFormula = Box<dyn Fn(&mut Row, &Row, &Row, &Row) -> Lanes + Send + Sync>;

/// Makes a [`RowFormula`] from a function of one lane, which gives its result and whether that holds. The function
/// also sees the lanes of inactive threads, so it must take any bits.
pub(super) fn row_formula(one: impl Fn(u64, u64, u64) -> (u64, bool) + Send + Sync + 'static) -> RowFormula {
    #[inline(always)]
    fn all(one: &impl Fn(u64, u64, u64) -> (u64, bool), out: &mut Row, a: &Row, b: &Row, c: &Row) -> Lanes {
        let (mut left, mut lane) = (0, 0);
        while lane < LANES {
            let (value, holds) = one(a.0[lane], b.0[lane], c.0[lane]);
            out.0[lane] = value;
            left |= (!holds as u64) << lane;
            lane += 1;
        }
        Lanes(left as u32)
    }

    #[cfg(target_arch = "x86_64")]
    if has_wide_vectors() {
        // The rows are parameters, and not captured by a closure, so that the compiler knows that they do not overlap.
        /// # Safety
        /// The CPU has these features.
        #[target_feature(enable = "avx2,fma,bmi1,popcnt")]
        fn wide(
            one: &impl Fn(u64, u64, u64) -> (u64, bool),
            out: &mut Row,
            a: &Row,
            b: &Row,
            c: &Row,
        ) -> Lanes {
            all(one, out, a, b, c)
        }
        // SAFETY: the CPU has those features.
        return Box::new(move |out, a, b, c| unsafe { wide(&one, out, a, b, c) });
    }
    Box::new(move |out, a, b, c| all(&one, out, a, b, c))
}

#[cfg(target_arch = "x86_64")]
fn has_wide_vectors() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

/// Runs `work`, which is compiled once for any CPU and once for those with AVX2.
pub(super) fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_wide_vectors() {
        /// # Safety
        /// The CPU has these features.
        #[target_feature(enable = "avx2,fma,bmi1,popcnt")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the CPU has those features.
        return unsafe { wide(work) };
    }
    work()
}

//! The bytes of an allocation that something has written.

use std::collections::BTreeMap;
use std::ops::Range;

/// With more separate ranges than this, the whole allocation counts as written.
const MAX_RANGES: usize = 1 << 20;

/// The end of each range, by its start. No two touch.
#[derive(Default)]
pub(crate) struct Written(BTreeMap<u64, u64>);

impl Written {
    /// The written parts of `range`, the last first.
    pub fn within(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let overlapping = self.0.range(..range.end).rev().take_while(move |(_, end)| **end > range.start);
        overlapping.map(move |(&start, &end)| start.max(range.start)..end.min(range.end))
    }

    pub fn insert(&mut self, Range { mut start, mut end }: Range<u64>) {
        while let Some((&first, &last)) = self.0.range(..=end).next_back().filter(|(_, last)| **last >= start)
        {
            if first <= start && end <= last {
                return;
            }
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.0.insert(start, end);
        if self.0.len() > MAX_RANGES {
            self.0 = BTreeMap::from([(0, u64::MAX)]);
        }
    }

    pub fn remove(&mut self, Range { start, end }: Range<u64>) {
        while let Some((&first, &last)) = self.0.range(..end).next_back().filter(|(_, last)| **last > start) {
            self.0.remove(&first);
            self.0.extend([(first, start), (end, last)].into_iter().filter(|(from, to)| from < to));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_agree_with_a_bit_for_each_byte() {
        let (mut written, mut bits, mut state) = (Written::default(), 0_u64, 1_u64);
        let mask = |range: Range<u64>| range.fold(0, |mask, bit| mask | 1 << bit);
        for _ in 0..2000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let start = (state >> 33) % 50;
            let range = start..start + 1 + (state >> 45) % 12;
            assert_eq!(written.within(range.clone()).map(mask).sum::<u64>(), bits & mask(range.clone()));
            if state >> 63 == 0 {
                bits |= mask(range.clone());
                written.insert(range);
            } else {
                bits &= !mask(range.clone());
                written.remove(range);
            }
        }
    }
}

//! What the program has said about where the pages of a managed allocation should be.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::driver::prelude::*;

const PAGE: usize = 4096;

/// The hints of a page. The host is device -1.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Hints {
    pub read_mostly: bool,
    pub preferred: Option<CUdevice>,
    pub accessed_by: BTreeSet<CUdevice>,
    pub prefetched: Option<CUdevice>,
}

/// Each entry holds from its page up to the next entry's. Pages before the first have no hints.
#[derive(Default)]
pub(crate) struct Placement(BTreeMap<usize, Hints>);

fn pages(offset: usize, len: usize) -> Range<usize> {
    offset / PAGE..(offset + len).div_ceil(PAGE)
}

impl Placement {
    fn of(&self, page: usize) -> Hints {
        self.0.range(..=page).next_back().map(|(_, hints)| hints.clone()).unwrap_or_default()
    }

    pub fn change(&mut self, offset: usize, len: usize, change: impl Fn(&mut Hints)) {
        let pages = pages(offset, len);
        for edge in [pages.start, pages.end] {
            self.0.insert(edge, self.of(edge));
        }
        self.0.range_mut(pages).for_each(|(_, hints)| change(hints));
    }

    /// The hints that all pages of a range have.
    pub fn common(&self, offset: usize, len: usize) -> Hints {
        let pages = pages(offset, len);
        self.0.range(pages.clone()).fold(self.of(pages.start), |common, (_, page)| Hints {
            read_mostly: common.read_mostly && page.read_mostly,
            preferred: common.preferred.filter(|_| common.preferred == page.preferred),
            accessed_by: &common.accessed_by & &page.accessed_by,
            prefetched: common.prefetched.filter(|_| common.prefetched == page.prefetched),
        })
    }
}

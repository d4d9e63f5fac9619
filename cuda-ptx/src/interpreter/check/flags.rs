//! Passes knowledge from the threads that write a flag to those that read it.
//!
//! A *flag* is any location of an atomic or volatile write. It tells what its writer had fenced, and every strong read
//! of it acquires that. PTX also asks the reader for a fence, but much correct code does without, so that is not needed.

use super::Checker;
use super::knowledge::Knowledge;
use super::pages::{self, Map};
use crate::interpreter::code::{Address, Scope};
use crate::interpreter::execute::Group;
use crate::interpreter::memory::{GRID_WINDOW, SHARED_START, WINDOW_MASK};
use crate::interpreter::warp::Lanes;

/// With more flags than this, all are treated as one.
const MAX_FLAGS: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Flags {
    flags: Map<Flag>,
    merged: Option<Knowledge>,
}

#[derive(Default)]
struct Flag {
    told: Knowledge,
    /// For a barrier in memory: what the arrivals of this phase have released. Those who are late to see the end of
    /// the last phase must not learn that.
    withheld: Knowledge,
    phase: bool,
}

impl Flags {
    fn acquire(&self, location: u64, known: &mut Knowledge) {
        if let Some(told) = self.merged.as_ref().or_else(|| Some(&self.flags.get(&(location / 4))?.told)) {
            known.join(told);
        }
    }

    /// `phase` is that of a barrier after the write.
    fn release(&mut self, location: u64, knowledge: &Knowledge, phase: Option<bool>) {
        if self.flags.len() == MAX_FLAGS {
            let merged = self.merged.insert(Knowledge::default());
            for flag in std::mem::take(&mut self.flags).into_values() {
                merged.join(&flag.told);
                merged.join(&flag.withheld);
            }
        }
        if let Some(merged) = &mut self.merged {
            return merged.join(knowledge);
        }
        let flag = self.flags.entry(location / 4).or_default();
        flag.withheld.join(knowledge);
        if phase.is_none_or(|phase| std::mem::replace(&mut flag.phase, phase) != phase) {
            flag.told.join(&std::mem::take(&mut flag.withheld));
        }
    }

    fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.merged.is_none()
    }
}

impl Checker<'_> {
    pub(super) fn fence(&mut self, group: &Group<'_, '_>, lanes: Lanes, scope: Scope) {
        let now = self.tick();
        self.warp(group.warp.index).clock.fence(scope, lanes, group.warp.live, now);
    }

    /// Those of `lanes` that access another location than the one before them.
    fn leaders(&self, lanes: Lanes) -> Lanes {
        let mut last = None;
        lanes.with(|lane| last.replace(self.locations[lane]) != Some(self.locations[lane]))
    }

    /// Lets a warp learn what the flags that it reads have been told.
    pub(super) fn acquire(&mut self, warp: usize, lanes: Lanes) {
        if self.flags.is_empty() && self.cluster.flags.is_empty() {
            return;
        }
        for lane in self.leaders(lanes) {
            let known = &mut self.cluster.blocks[self.rank].warps[warp].clock.learned.known;
            self.flags.acquire(self.locations[lane], known);
            self.cluster.flags.acquire(self.locations[lane], known);
        }
    }

    /// Tells the flags that a warp writes what it has fenced.
    pub(super) fn release(
        &mut self,
        group: &mut Group<'_, '_>,
        lanes: Lanes,
        address: &Address,
        is_store: bool,
    ) {
        let (warp, first) = (group.warp.index, self.locations[lanes.first()]);
        if let Some(scope) =
            address.semantics.releases.or(pages::is_group_scratch(first).then_some(Scope::Block))
        {
            self.fence(group, lanes, scope);
        }
        let learned = &self.warp(warp).clock.learned;
        let (mut near, mut far) = (learned.fenced_for_block.clone(), learned.fenced_for_device.clone());
        if is_store && self.leaders(lanes).count() == 1 {
            // Setting a flag to say "I have read it" needs no fence in practice: the values have arrived by then.
            let now = self.tick();
            let reads = self.warp(warp).clock.snapshot(lanes, group.warp.live, now, false);
            let were_same = near.is(&far);
            far.join(&reads);
            near.join(if were_same { &far } else { &reads });
        }
        if near.is_empty() {
            return;
        }
        for lane in self.leaders(lanes) {
            let location = self.locations[lane];
            if pages::is_shared(location) {
                // The top bit of an `mbarrier` flips at the end of each phase, and so does that of `grid.sync()`.
                let shared = &group.cluster[(location >> 32) as u8 as usize % group.cluster.len()].shared;
                let top = (location as u32 as usize + 7).wrapping_sub(SHARED_START as usize);
                let phase =
                    shared.get(top).filter(|_| address.semantics.is_barrier).map(|byte| byte >> 7 == 1);
                self.cluster.flags.release(location, &near, phase);
            } else if location & WINDOW_MASK == GRID_WINDOW {
                self.flags.release(location, &far, Some(group.grid.barrier_phase() == 1));
            } else {
                self.signals |= !self.warp(warp).clock.learned.fenced_for_device.is_empty();
                self.flags.release(location, &far, None);
                if !near.is(&far) {
                    self.cluster.flags.release(location, &near, None);
                }
            }
        }
    }
}

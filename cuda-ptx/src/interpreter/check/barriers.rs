//! Notes the order that barriers and warp operations give, and reports the barriers that only part of a block reaches.
//!
//! A GPU does not wait for threads that have exited, so returning early is correct. A thread has *skipped* a barrier
//! if it has written memory, or met a conditional branch, in the code that only comes after that barrier.

use std::collections::HashSet;

use super::Checker;
use super::clocks::Learned;
use crate::interpreter::code::{Operation, Step};
use crate::interpreter::collective::Collective;
use crate::interpreter::order::successors;
use crate::interpreter::row::for_lanes;
use crate::interpreter::warp::{LANES, Lanes, Warp};

const KIND: &str = "divergent barrier";

/// The barriers of a block that some warps have reached, by number.
#[derive(Default)]
pub(super) struct Barriers(Vec<(usize, Arrivals)>);

#[derive(Default)]
struct Arrivals {
    learned: Learned,
    /// For a barrier of the whole block: the thread that came first, and its step.
    first: Option<(u32, u32)>,
}

/// Whether a thread can get from one step to another without a call or a return.
fn leads(steps: &[Step], from: usize, to: usize) -> bool {
    let (mut seen, mut pending) = (HashSet::from([from]), vec![from]);
    while let Some(at) = pending.pop() {
        pending.extend(successors(&steps[at], at, 0).filter(|&next| seen.insert(next)));
    }
    seen.contains(&to)
}

impl Checker<'_> {
    /// Notes that all threads of a warp have reached a barrier, which waits for the whole block or for some warps.
    #[inline(never)]
    pub fn arrive(&mut self, warp: &Warp, barrier: usize, is_whole: bool) {
        let now = self.tick();
        let block = &mut self.cluster.blocks[self.rank];
        let (clock, pending) = (&block.warps[warp.index].clock, &mut block.barriers.0);
        let at = pending.iter().position(|(number, _)| *number == barrier).unwrap_or_else(|| {
            pending.push((barrier, Arrivals::default()));
            pending.len() - 1
        });
        let arrivals = &mut pending[at].1;
        arrivals.learned.join(&clock.learned);
        if !is_whole {
            return arrivals.learned.known.join(&clock.snapshot(warp.live, warp.live, now, true));
        }
        let (first_thread, steps) = (clock.first, &self.code.steps);
        let place = |lane: usize| (first_thread + lane as u32, warp.steps[lane] as u32);
        let (first, mut unseen) = (*arrivals.first.get_or_insert(place(warp.live.first())), warp.live);
        if warp.steps.0 == [first.1 as usize; LANES] {
            return;
        }
        while let Some(other) = warp.take_group(&mut unseen).map(|group| place(group.first())) {
            let is_aligned = |step: u32| {
                matches!(steps[step as usize].operation, Operation::Barrier { aligned: true, .. })
            };
            if other.1 != first.1 && is_aligned(first.1) && is_aligned(other.1) {
                self.find(KIND, [first.1, other.1], |checker| {
                    let [first, other] = [first, other].map(|(thread, step)| checker.at(thread, step));
                    format!(": {first}, waits at one barrier; and {other}, at another")
                });
            }
        }
    }

    /// Notes that a barrier lets the warps in `held` go.
    #[inline(never)]
    pub fn open(&mut self, warps: &[Warp], barrier: usize, held: Lanes) {
        let now = self.tick();
        let block = &mut self.cluster.blocks[self.rank];
        let Some(at) = block.barriers.0.iter().position(|(number, _)| *number == barrier) else { return };
        let Arrivals { mut learned, first } = block.barriers.0.swap_remove(at).1;
        if first.is_some() {
            self.cluster.deferred.clear();
            // Warps that have exited count as having arrived.
            let exited = warps.iter().filter(|warp| warp.live == Lanes(0));
            exited.for_each(|warp| learned.join(&block.warps[warp.index].clock.learned));
        }
        for index in held {
            let clock = &mut block.warps[index].clock;
            (clock.learned, clock.warp_met) = (learned.clone(), now);
            if first.is_some() {
                clock.block_met = now;
            }
        }
        if let Some(first) = first {
            warps.iter().for_each(|warp| self.check_exited(warp, first));
        }
    }

    /// Notes that some threads of a warp meet a conditional branch, whichever way they go.
    #[inline(never)]
    pub fn note_branch(&mut self, warp: usize, lanes: Lanes, step: usize) {
        let last = &mut self.warp(warp).last_branches;
        for_lanes!(lane in lanes => last[lane] = step as u32 + 1);
    }

    fn check_exited(&mut self, warp: &Warp, (waiter, barrier): (u32, u32)) {
        let steps = &self.code.steps[..];
        for lane in Lanes::ALL.without(warp.live) {
            let own = self.warp(warp.index);
            let thread = own.clock.first + lane as u32;
            let last = [&mut own.last_writes[lane], &mut own.last_branches[lane]].map(std::mem::take);
            let beyond = last.into_iter().filter_map(|step| step.checked_sub(1)).find(|&step| {
                *self.is_beyond.entry(u64::from(barrier) << 32 | u64::from(step)).or_insert_with(|| {
                    leads(steps, barrier as usize, step as usize)
                        && !leads(steps, step as usize, barrier as usize)
                })
            });
            if let Some(step) = beyond {
                self.find(KIND, [barrier, step], |checker| {
                    let (waiter, skipper) = (checker.at(waiter, barrier), checker.at(thread, step));
                    format!(": {waiter}, waits at it; and {skipper}, has gone past without waiting")
                });
            }
        }
    }

    /// Notes a warp operation that is about to deliver its results. Each kind orders memory, as they do on a GPU.
    #[inline(never)]
    pub fn meet(&mut self, warp: &Warp, kind: Collective, members: Lanes) {
        let now = self.tick();
        let (steps, own) = (&self.code.steps, self.warp(warp.index));
        own.clock.meet(members, warp.live, now);
        if own.taints.any() {
            own.taints.exchange(steps, warp, kind, members);
        }
    }

    pub(super) fn arrive_at_cluster(&mut self, warp: &Warp, lanes: Lanes) {
        let now = self.tick();
        let snapshot = self.warp(warp.index).clock.snapshot(lanes, warp.live, now, true);
        self.cluster.arrived.join(&snapshot);
    }

    /// Notes that all threads of the cluster have arrived at its barrier.
    #[inline(never)]
    pub fn open_cluster_barrier(&mut self) {
        let arrived = std::mem::take(&mut self.cluster.arrived);
        let warps = self.cluster.blocks.iter_mut().flat_map(|block| &mut block.warps);
        warps.for_each(|warp| warp.clock.learned.known.join(&arrived));
    }
}

//! Which earlier accesses happen before a thread's next one.
//!
//! The launch has one time, which advances at each synchronisation. The barriers of a whole block or warp only note
//! that time. Everything else passes [`Knowledge`] on, in which a key stands for a block, a warp or a thread.
//!
//! What one thread of a warp acquires or fences counts for the whole warp.

use super::knowledge::{Knowledge, Times};
use super::shadow::Stamp;
use crate::interpreter::code::Scope;
use crate::interpreter::warp::{LANES, Lanes};

fn keys(thread: u32, block_bits: u32) -> [u64; 3] {
    let key = |bits: u32, level| u64::from(thread >> bits << bits) << 2 | level;
    [key(block_bits, 0), key(LANES.ilog2(), 1), key(0, 2)]
}

/// What the warps at a barrier pass to each other.
#[derive(Clone, Default)]
pub(super) struct Learned {
    pub known: Knowledge,
    /// What a fence of any scope has made visible, and so what a flag tells the block.
    pub fenced_for_block: Knowledge,
    /// The same for all other threads.
    pub fenced_for_device: Knowledge,
}

impl Learned {
    pub fn join(&mut self, other: &Self) {
        self.known.join(&other.known);
        self.fenced_for_block.join(&other.fenced_for_block);
        self.fenced_for_device.join(&other.fenced_for_device);
    }
}

#[derive(Default)]
pub(super) struct WarpClock {
    /// The number of the thread in lane 0.
    pub first: u32,
    /// The bits of a thread's number that give its place in its block.
    pub block_bits: u32,
    /// When the whole block last met.
    pub block_met: u32,
    /// When the whole warp last met.
    pub warp_met: u32,
    /// When each lane last met each other one, directly or not, if a part of the warp has ever met.
    lanes_met: Option<Box<[[u32; LANES]; LANES]>>,
    pub learned: Learned,
}

impl WarpClock {
    pub fn new(first: u32, block_bits: u32, now: u32) -> Self {
        Self { first, block_bits, block_met: now, warp_met: now, ..Self::default() }
    }

    #[inline(always)]
    pub fn is_in_block(&self, thread: u32) -> bool {
        (thread ^ self.first) >> self.block_bits == 0
    }

    #[inline(always)]
    pub fn is_in_warp(&self, thread: u32) -> bool {
        thread ^ self.first < LANES as u32
    }

    /// Whether an earlier access happens before what `thread`, of this warp, does now.
    #[inline(always)]
    pub fn knows(&self, thread: u32, earlier: &Stamp, is_write: bool) -> bool {
        earlier.time == 0
            || earlier.thread == thread
            || (earlier.time < self.block_met && self.is_in_block(earlier.thread))
            || (self.is_in_warp(earlier.thread) && earlier.time < self.met(thread, earlier.thread))
            || (!self.learned.known.is_empty() && self.has_learned(earlier, is_write))
    }

    #[inline(always)]
    fn met(&self, one: u32, other: u32) -> u32 {
        match &self.lanes_met {
            Some(met) => met[one as usize % LANES][other as usize % LANES].max(self.warp_met),
            None => self.warp_met,
        }
    }

    fn has_learned(&self, earlier: &Stamp, is_write: bool) -> bool {
        keys(earlier.thread, self.block_bits).into_iter().any(|key| {
            let Times { writes, reads } = self.learned.known.get(key);
            earlier.time < if is_write { writes } else { reads }
        })
    }

    /// Notes a warp operation of some of the `live` lanes.
    pub fn meet(&mut self, lanes: Lanes, live: Lanes, now: u32) {
        if lanes == live {
            self.warp_met = now;
            return;
        }
        let mut common = self.met_by_any(lanes);
        lanes.for_each(|lane| common[lane] = now);
        let met = self.lanes_met.get_or_insert_default();
        lanes.for_each(|lane| met[lane] = common);
    }

    fn met_by_any(&self, lanes: Lanes) -> [u32; LANES] {
        let rows = self.lanes_met.iter().flat_map(|met| lanes.map(|lane| &met[lane]));
        rows.fold([0; LANES], |common, row| std::array::from_fn(|lane| common[lane].max(row[lane])))
    }

    /// All that happens before this point of `lanes`. Without `with_writes`, the block's own writes are left out.
    pub fn snapshot(&self, lanes: Lanes, live: Lanes, now: u32, with_writes: bool) -> Knowledge {
        let (mut own, [block, warp, _]) = (Knowledge::default(), keys(self.first, self.block_bits));
        let mut raise =
            |key, time| own.raise(key, Times { writes: if with_writes { time } else { 0 }, reads: time });
        raise(block, self.block_met);
        if lanes == live {
            raise(warp, now);
        } else {
            if self.warp_met > self.block_met {
                raise(warp, self.warp_met);
            }
            let mut met = self.met_by_any(lanes);
            lanes.for_each(|lane| met[lane] = now);
            for (thread, time) in (self.first..=self.first | (LANES as u32 - 1)).zip(met) {
                if time > self.warp_met {
                    raise(keys(thread, self.block_bits)[2], time);
                }
            }
        }
        own.join(&self.learned.known);
        own
    }

    pub fn fence(&mut self, scope: Scope, lanes: Lanes, live: Lanes, now: u32) {
        let snapshot = self.snapshot(lanes, live, now, true);
        let Learned { fenced_for_block, fenced_for_device, .. } = &mut self.learned;
        let were_same = fenced_for_block.is(fenced_for_device);
        fenced_for_block.join(&snapshot);
        match scope {
            Scope::Block => {}
            Scope::Device if were_same => *fenced_for_device = fenced_for_block.clone(),
            Scope::Device => fenced_for_device.join(&snapshot),
        }
    }
}

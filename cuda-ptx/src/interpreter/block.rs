//! Runs the warps of one block in turn, and holds them at barriers.

use super::cluster::Member;
use super::code::{Barrier, Operation, Register, Step};
use super::execute::Group;
use super::grid::Grid;
use super::memory::{GROUP_SCRATCH_BYTES, UNINITIALISED};
use super::warp::{LANES, Lanes, Warp};
use super::{Fault, FaultKind, Outcome, Stop, collective};

const BARRIERS: usize = 16;

/// Why a block has stopped running.
pub(super) enum Turn {
    Finished,
    /// Some of its threads seem to wait in a loop.
    Rested,
    /// Every thread waits at a barrier or a warp operation that the block cannot complete.
    Held,
}

pub(super) struct Block {
    pub warps: Vec<Warp>,
    pub state: BlockState,
    barriers: [Arrivals; BARRIERS],
}

/// What the warps of a block share.
#[derive(Default)]
pub(super) struct BlockState {
    /// The block's place in the order of the launch.
    pub index: u64,
    /// `blockIdx`.
    pub position: [u32; 3],
    /// The block's place in its cluster.
    pub rank: usize,
    pub group_scratch: Vec<u8>,
    pub polled_global: bool,
    pub changed_global: bool,
}

/// Who has reached a barrier.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    /// How many warps the barrier waits for, or 0 for all that have not exited.
    expected: u32,
    warps: u32,
    /// One bit for each warp that is held.
    held: u32,
    threads: u32,
    /// How many of the threads gave a true predicate.
    votes: u32,
}

/// The kind and the result register of the barrier that a waiting thread is at, if it is at one.
fn barrier_at(steps: &[Step], warp: &Warp, lane: usize) -> Option<(Barrier, Register)> {
    match steps[warp.threads[lane].step].operation {
        Operation::Barrier { kind, result, .. } => Some((kind, result)),
        _ => None,
    }
}

impl Block {
    pub fn new(grid: &Grid<'_>, rank: usize) -> Self {
        let shape = grid.launch.block;
        let warps = (shape.iter().product::<u32>() as usize).div_ceil(LANES);
        Self {
            warps: (0..warps).map(|index| Warp::new(index, shape)).collect(),
            state: BlockState { rank, group_scratch: vec![0; GROUP_SCRATCH_BYTES], ..BlockState::default() },
            barriers: Default::default(),
        }
    }

    /// Makes a new or finished block the one with this index.
    pub fn start(&mut self, grid: &Grid<'_>, index: u64, position: [u32; 3]) {
        (self.state.index, self.state.position) = (index, position);
        self.state.group_scratch.fill(UNINITIALISED);
        self.barriers = Default::default();
        self.warps.iter_mut().for_each(|warp| warp.start(grid.kernel.routine));
    }

    /// About how much memory the block takes.
    pub fn host_bytes(&self) -> usize {
        let threads = self.warps.iter().flat_map(|warp| &warp.threads);
        let threads: usize = threads.map(|thread| size_of_val(thread) + thread.stack.len()).sum();
        let registers: usize = self.warps.iter().map(|warp| size_of_val(&warp.registers[..])).sum();
        size_of::<Self>() + threads + registers
    }

    pub fn run(&mut self, grid: &mut Grid<'_>, cluster: &mut [Member]) -> Result<Turn, Fault> {
        let steps = &grid.launch.program.steps[..];
        loop {
            let (mut rested, mut released) = (false, false);
            for index in 0..self.warps.len() {
                let passed =
                    self.run_warp(grid, cluster, index).map_err(|stop| self.fault(grid, index, &stop))?;
                rested |= std::mem::take(&mut self.warps[index].resting) != Lanes(0);
                released |= self.open_barriers(steps) || passed;
            }
            if self.warps.iter().all(|warp| warp.live == Lanes(0)) {
                return Ok(Turn::Finished);
            }
            if rested || !released {
                return Ok(if rested { Turn::Rested } else { Turn::Held });
            }
        }
    }

    /// The fault of a block that is held for good.
    pub fn deadlock(&self, grid: &Grid<'_>) -> Fault {
        let live =
            self.warps.iter().position(|warp| warp.live != Lanes(0)).expect("the block has not finished");
        let cause = "deadlock: every thread waits at a barrier or warp operation for others that never come";
        self.fault(grid, live, &Stop::new(FaultKind::StepLimit, self.warps[live].live.first(), cause))
    }

    /// Runs a warp until each of its threads waits, rests or has exited. Tells whether it passed a barrier that it
    /// only had to arrive at.
    fn run_warp(&mut self, grid: &mut Grid<'_>, cluster: &mut [Member], index: usize) -> Outcome<bool> {
        let steps = &grid.launch.program.steps[..];
        let warp = &mut self.warps[index];
        while let Some(choice) = warp.choose(steps) {
            Group::new(grid, cluster, &mut self.state, warp, choice.lanes).run(choice.meeting)?;
            collective::complete(steps, warp);
        }
        let (all_wait, mut lanes) = (warp.waiting == warp.live, warp.live);
        if warp.arrived || lanes == Lanes(0) || !all_wait {
            return Ok(false);
        }
        let first = lanes.first();
        let [barrier, threads, ..] = warp.threads[first].offered.map(|operand| operand as u32);
        if !lanes.all(|lane| {
            barrier_at(steps, warp, lane).is_some() && warp.threads[lane].offered[0] as u32 == barrier
        }) {
            return Ok(false);
        }
        let Some(arrivals) = self.barriers.get_mut(barrier as usize).filter(|_| threads % LANES as u32 == 0)
        else {
            let cause =
                format!("barrier {barrier} for {threads} threads: there are {BARRIERS}, for whole warps");
            return Err(Stop::new(FaultKind::Unsupported, first, cause));
        };
        arrivals.expected = threads / LANES as u32;
        arrivals.warps += 1;
        arrivals.threads += warp.live.0.count_ones();
        arrivals.votes += warp.live.with(|lane| warp.threads[lane].offered[2] & 1 == 1).0.count_ones();
        let passes = matches!(barrier_at(steps, warp, first), Some((Barrier::Arrive, _)));
        if passes {
            warp.release(warp.live);
        } else {
            arrivals.held |= 1 << index;
            warp.arrived = true;
        }
        Ok(passes)
    }

    /// Lets the warps go whose barriers are complete, and tells whether there were any.
    fn open_barriers(&mut self, steps: &[Step]) -> bool {
        let mut opened = false;
        for arrivals in &mut self.barriers {
            if arrivals.warps == 0 {
                continue;
            }
            let live = || self.warps.iter().filter(|warp| warp.live != Lanes(0)).count() as u32;
            if arrivals.warps < if arrivals.expected == 0 { live() } else { arrivals.expected } {
                continue;
            }
            let Arrivals { held, threads, votes, .. } = std::mem::take(arrivals);
            for index in Lanes(held) {
                let warp = &mut self.warps[index];
                for lane in warp.live {
                    let (result, value) = match barrier_at(steps, warp, lane) {
                        Some((Barrier::Count, result)) => (result, votes.into()),
                        Some((Barrier::All, result)) => (result, (votes == threads).into()),
                        Some((Barrier::Any, result)) => (result, (votes != 0).into()),
                        _ => continue,
                    };
                    *warp.register(lane, result) = value;
                }
                warp.release(warp.live);
                (warp.arrived, opened) = (false, true);
            }
        }
        opened
    }

    fn fault(&self, grid: &Grid<'_>, warp: usize, stop: &Stop) -> Fault {
        let (program, thread) = (grid.launch.program, &self.warps[warp].threads[stop.lane]);
        let triple = |[x, y, z]: [u32; 3]| format!("({x},{y},{z})");
        let function =
            thread.callers.last().map(|call| format!(" in `{}`", program.functions[call.callee].name));
        let message = format!(
            "kernel `{}`, block {}, thread {}, {}{}: {}",
            grid.kernel.name,
            triple(self.state.position),
            triple(thread.position),
            program.describe(program.steps[thread.step].position),
            function.unwrap_or_default(),
            stop.cause
        );
        Fault { kind: stop.kind, message }
    }
}

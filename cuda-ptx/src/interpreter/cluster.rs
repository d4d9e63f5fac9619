//! Runs the blocks of one cluster in turn, holds them at its barrier, and lets them reach each other's shared memory.
//!
//! A launch without clusters has one block in each. A block runs for as long as it can before the next has its turn,
//! so a kernel that lacks a barrier finds the other block not yet started, or already gone.

use super::block::{Block, Turn};
use super::code::Operation;
use super::execute::{Flow, Group};
use super::grid::Grid;
use super::memory::UNINITIALISED;
use super::warp::Lanes;
use super::{Fault, FaultKind, Launch, Outcome, Stop};

/// Where the shared memory of other blocks lies among the shared addresses, by rank.
const OTHERS_START: u64 = 0x4000_0000;
/// The bits of such an address that lie within one block.
const BLOCK_BITS: u32 = 24;
/// More ranks than any cluster has, so that `mapa` can give an address for one that is out of range.
const RANKS: u64 = 32;

pub(super) enum Progress {
    Finished,
    /// The cluster polls global memory and changes none.
    Stalled,
}

pub(super) struct Cluster {
    blocks: Vec<Block>,
    members: Vec<Member>,
}

/// What the whole cluster can see of one block.
pub(super) struct Member {
    pub shared: Vec<u8>,
    life: Life,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Unstarted,
    Running,
    Exited,
}

/// The place of the element with this index in a box, x first.
pub(super) fn position(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|at| at as u32)
}

impl Launch<'_> {
    /// The blocks of a cluster along x, y and z.
    pub(super) fn cluster_shape(&self) -> [u32; 3] {
        self.cluster.unwrap_or([1; 3])
    }

    /// The clusters of the grid along x, y and z.
    pub(super) fn clusters(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.grid[axis] / self.cluster_shape()[axis])
    }
}

/// The rank that a shared address names, unless it is the block's own, and the address within that block.
pub(super) fn split(address: u64) -> (Option<u64>, u64) {
    match address.wrapping_sub(OTHERS_START) >> BLOCK_BITS {
        rank @ ..RANKS => (Some(rank), address & ((1 << BLOCK_BITS) - 1)),
        _ => (None, address),
    }
}

/// `mapa`: the shared address by which the block of rank `own` reaches `address` in the block of `rank`.
pub(super) fn map(address: u64, rank: u64, own: u64) -> u64 {
    let (_, within) = split(address);
    if rank == own { within } else { OTHERS_START + (rank.min(RANKS - 1) << BLOCK_BITS) + within }
}

impl Cluster {
    pub fn new(grid: &Grid<'_>) -> Self {
        let ranks = 0..grid.launch.cluster_shape().iter().product::<u32>() as usize;
        let bytes = grid.kernel.shared_bytes + grid.launch.dynamic_shared_bytes as usize;
        Self {
            blocks: ranks.clone().map(|rank| Block::new(grid, rank)).collect(),
            members: ranks.map(|_| Member { shared: vec![0; bytes], life: Life::Unstarted }).collect(),
        }
    }

    /// Makes a new or finished cluster the one with this index.
    pub fn start(mut self, grid: &Grid<'_>, index: u64) -> Self {
        let (shape, size) = (grid.launch.cluster_shape(), self.blocks.len() as u64);
        let corner = position(index, grid.launch.clusters());
        for (rank, (block, member)) in (0..).zip(self.blocks.iter_mut().zip(&mut self.members)) {
            let within = position(rank, shape);
            let position = std::array::from_fn(|axis| corner[axis] * shape[axis] + within[axis]);
            block.start(grid, index * size + rank, position);
            member.shared.fill(UNINITIALISED);
            member.life = Life::Unstarted;
        }
        self
    }

    /// About how much memory the cluster takes.
    pub fn host_bytes(&self) -> usize {
        self.blocks
            .iter()
            .zip(&self.members)
            .map(|(block, member)| block.host_bytes() + member.shared.len())
            .sum()
    }

    pub fn run(&mut self, grid: &mut Grid<'_>) -> Result<Progress, Fault> {
        loop {
            let mut rested = false;
            for (rank, block) in self.blocks.iter_mut().enumerate() {
                if self.members[rank].life != Life::Exited {
                    self.members[rank].life = Life::Running;
                    match block.run(grid, &mut self.members)? {
                        Turn::Finished => self.members[rank].life = Life::Exited,
                        Turn::Rested => rested = true,
                        Turn::Held => {}
                    }
                }
            }
            let Some(live) = self.members.iter().position(|member| member.life != Life::Exited) else {
                return Ok(Progress::Finished);
            };
            let opened = self.open_barrier(grid);
            if rested {
                let (mut polled, mut changed) = (false, false);
                for block in &mut self.blocks {
                    polled |= std::mem::take(&mut block.state.polled_global);
                    changed |= std::mem::take(&mut block.state.changed_global);
                }
                if polled && !changed {
                    return Ok(Progress::Stalled);
                }
            } else if !opened {
                return Err(self.blocks[live].deadlock(grid));
            }
        }
    }

    /// Completes the barrier if every thread has arrived or exited, and tells whether it did.
    fn open_barrier(&mut self, grid: &mut Grid<'_>) -> bool {
        let mut warps = self.blocks.iter().flat_map(|block| &block.warps);
        if warps.any(|warp| warp.live.0 & !warp.at_cluster.0 != 0) {
            return false;
        }
        if let Some(checker) = &mut grid.checker {
            checker.open_cluster_barrier();
        }
        let steps = &grid.code.steps;
        for warp in self.blocks.iter_mut().flat_map(|block| &mut block.warps) {
            let waits = |lane: usize| matches!(steps[warp.steps[lane]].operation, Operation::ClusterWait);
            let held = warp.waiting.with(waits);
            warp.release(held);
            warp.at_cluster = Lanes(0);
        }
        true
    }
}

impl Group<'_, '_> {
    /// `barrier.cluster.arrive`.
    pub(super) fn arrive_at_cluster(&mut self, lanes: Lanes) -> Outcome {
        misused(Lanes(lanes.0 & self.warp.owes_cluster_wait.0), "arrives again before it has waited")?;
        self.warp.at_cluster.0 |= lanes.0;
        self.warp.owes_cluster_wait.0 |= lanes.0;
        Ok(())
    }

    /// `barrier.cluster.wait`, which holds only the threads whose barrier is not yet complete.
    pub(super) fn wait_for_cluster(&mut self, lanes: Lanes) -> Outcome<Flow> {
        misused(Lanes(lanes.0 & !self.warp.owes_cluster_wait.0), "waits without having arrived")?;
        self.warp.owes_cluster_wait.0 &= !lanes.0;
        self.place(lanes, self.step);
        self.warp.waiting.0 |= lanes.0;
        self.warp.release(Lanes(lanes.0 & !self.warp.at_cluster.0));
        Ok(Flow::Left)
    }

    /// The shared memory of the block of this rank, which must be under way.
    pub(super) fn shared_of(&mut self, lane: usize, rank: u64) -> Outcome<&mut [u8]> {
        let size = self.cluster.len();
        let problem = match self.cluster.get_mut(rank as usize) {
            Some(Member { shared, life: Life::Running }) => return Ok(shared),
            Some(Member { life: Life::Unstarted, .. }) => {
                "may not have started; sync the cluster first".into()
            }
            Some(_) => "has exited; sync the cluster before a block ends".into(),
            None => format!("does not exist in a cluster of {size}"),
        };
        let cause = format!("access to the shared memory of the block of rank {rank}, which {problem}");
        Err(Stop::new(FaultKind::AbsentBlock, lane, cause))
    }
}

/// Faults if there are any `culprits`. PTX leaves the outcome undefined.
fn misused(culprits: Lanes, how: &str) -> Outcome {
    if culprits == Lanes(0) {
        return Ok(());
    }
    Err(Stop::new(
        FaultKind::Unsupported,
        culprits.first(),
        format_args!("at the cluster's barrier, the thread {how}"),
    ))
}

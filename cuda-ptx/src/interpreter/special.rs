//! The special registers.

use super::cluster::position;
use super::code::Register;
use super::execute::Group;
use super::memory::{GRID_WINDOW, GROUP_SCRATCH, SHARED_START};
use super::row::{LANES, Lanes, for_lanes};

/// The multiprocessors of the simulated device.
pub(super) const MULTIPROCESSORS: u64 = 132;
/// The cycles that pass when a warp reads the clock, so that a loop which waits for a time takes few steps.
const CLOCK_READ_TIME: u64 = 1000;

#[derive(Clone, Copy)]
pub(super) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Cluster(usize),
    Clusters(usize),
    BlockInCluster(usize),
    ClusterSize(usize),
    Rank,
    Ranks,
    HasClusters,
    /// The address of a cooperative launch's workspace, shifted right by this much. Other launches have 0.
    Workspace(u32),
    Lane,
    Warp,
    /// The lanes below, at and above the thread's own, each included or not.
    LaneMask([bool; 3]),
    ActiveMask,
    Multiprocessor,
    /// Counts steps, shifted right by this much.
    Clock(u32),
    DynamicSharedBytes,
    TotalSharedBytes,
    StackTop,
    Constant(u64),
}

impl Special {
    /// The register with this name and component.
    pub fn named(name: &str, component: Option<&str>) -> Option<Self> {
        if let Some(component) = component {
            let axis = ["x", "y", "z"].iter().position(|axis| *axis == component)?;
            return Some(match name {
                "%tid" => Self::Thread(axis),
                "%ntid" => Self::BlockSize(axis),
                "%ctaid" => Self::Block(axis),
                "%nctaid" => Self::GridSize(axis),
                "%clusterid" => Self::Cluster(axis),
                "%nclusterid" => Self::Clusters(axis),
                "%cluster_ctaid" => Self::BlockInCluster(axis),
                "%cluster_nctaid" => Self::ClusterSize(axis),
                _ => return None,
            });
        }
        Some(match name {
            "%cluster_ctarank" => Self::Rank,
            "%cluster_nctarank" => Self::Ranks,
            "%is_explicit_cluster" => Self::HasClusters,
            "%envreg1" => Self::Workspace(32),
            "%envreg2" => Self::Workspace(0),
            "%laneid" => Self::Lane,
            "%warpid" => Self::Warp,
            "%nwarpid" => Self::Constant(64),
            "%lanemask_lt" => Self::LaneMask([true, false, false]),
            "%lanemask_le" => Self::LaneMask([true, true, false]),
            "%lanemask_eq" => Self::LaneMask([false, true, false]),
            "%lanemask_ge" => Self::LaneMask([false, true, true]),
            "%lanemask_gt" => Self::LaneMask([false, false, true]),
            "%smid" => Self::Multiprocessor,
            "%nsmid" => Self::Constant(MULTIPROCESSORS),
            "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => Self::Clock(0),
            "%clock_hi" | "%globaltimer_hi" => Self::Clock(32),
            "%dynamic_smem_size" => Self::DynamicSharedBytes,
            "%total_smem_size" | "%aggr_smem_size" => Self::TotalSharedBytes,
            "%gridid" => Self::Constant(1),
            "%current_graph_exec" => Self::Constant(0),
            "%reserved_smem_offset_end" | "%reserved_smem_offset_cap" => Self::Constant(SHARED_START),
            "%reserved_smem_offset_1" => Self::Constant(GROUP_SCRATCH),
            _ if ["%envreg", "%pm", "%reserved_smem_offset"]
                .iter()
                .any(|prefix| name.starts_with(prefix)) =>
            {
                Self::Constant(0)
            }
            _ => return None,
        })
    }
}

impl Group<'_, '_> {
    #[inline(always)]
    pub(super) fn read_special(&mut self, lanes: Lanes, result: Register, special: Special) {
        match special {
            Special::Thread(axis) => {
                let (row, threads) =
                    (&mut self.warp.registers[self.base + result as usize], &self.warp.threads[..]);
                for_lanes!(lane in lanes => row.0[lane] = threads[lane].position[axis] as u64);
            }
            Special::Lane | Special::LaneMask(_) | Special::StackTop => {
                lanes.for_each(|lane| self.write(result, lane, self.special(special, lane)));
            }
            _ => {
                if let Special::Clock(_) = special {
                    self.grid.idle_time = self.grid.idle_time.wrapping_add(CLOCK_READ_TIME);
                }
                let value = self.special(special, lanes.first());
                self.warp.registers[self.base + result as usize].set(lanes, value);
            }
        }
    }

    fn special(&self, special: Special, lane: usize) -> u64 {
        let launch = self.grid.launch;
        match special {
            Special::Thread(axis) => self.warp.threads[lane].position[axis].into(),
            Special::BlockSize(axis) => launch.block[axis].into(),
            Special::Block(axis) => self.block.position[axis].into(),
            Special::GridSize(axis) => launch.grid[axis].into(),
            Special::Cluster(axis) => (self.block.position[axis] / launch.cluster_shape()[axis]).into(),
            Special::Clusters(axis) => launch.clusters()[axis].into(),
            Special::BlockInCluster(axis) => {
                position(self.block.rank as u64, launch.cluster_shape())[axis].into()
            }
            Special::ClusterSize(axis) => launch.cluster_shape()[axis].into(),
            Special::Rank => self.block.rank as u64,
            Special::Ranks => self.cluster.len() as u64,
            Special::HasClusters => launch.cluster.is_some().into(),
            Special::Workspace(shift) => (u64::from(launch.cooperative) * GRID_WINDOW) >> shift,
            Special::Lane => lane as u64,
            Special::Warp => self.warp.index as u64,
            Special::LaneMask(included) => {
                let own = 1 << lane;
                let parts = [own - 1, own, (1 << LANES) - 2 * own];
                parts.into_iter().zip(included).map(|(part, included)| if included { part } else { 0 }).sum()
            }
            Special::ActiveMask => self.lanes.0.into(),
            Special::Multiprocessor => self.block.index % MULTIPROCESSORS,
            Special::Clock(shift) => self.grid.clock() >> shift,
            Special::DynamicSharedBytes => launch.dynamic_shared_bytes.into(),
            Special::TotalSharedBytes => self.cluster[self.block.rank].shared.len() as u64,
            Special::StackTop => self.warp.threads[lane].stack.len() as u64,
            Special::Constant(value) => value,
        }
    }
}

//! Runs the blocks of a launch.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use super::cluster::{Cluster, Progress};
use super::decoded::Code;
use super::execute::Scratch;
use super::memory::Regions;
use super::special::MULTIPROCESSORS;
use super::{Fault, Kernel, Launch, Memory, printf};

/// The most blocks that are under way at once, when they wait for each other.
const MAX_RESIDENT_BLOCKS: usize = MULTIPROCESSORS as usize * 32;
/// The most host memory that those blocks may take.
const MAX_RESIDENT_BYTES: usize = 256 << 20;

/// The steps of all launches that have ended, so that no kernel sees the clock run backwards.
static CLOCK: AtomicU64 = AtomicU64::new(0);

/// What the blocks of a launch share.
pub(super) struct Grid<'a> {
    pub launch: &'a Launch<'a>,
    pub kernel: &'a Kernel,
    pub code: &'a Code,
    pub memory: &'a dyn Memory,
    pub regions: Regions<'a>,
    pub scratch: Scratch,
    /// What the driver gives a cooperative launch. `grid.sync()` counts in its second word.
    pub workspace: [u8; 8],
    /// The parameters, padded for accesses that are wider than the last.
    pub parameters: Vec<u8>,
    /// What `printf` has written.
    pub output: Vec<u8>,
    /// The steps taken so far.
    pub steps: u64,
    /// The value of `steps` that ends the launch.
    pub deadline: u64,
    /// The time at the start, and the time slept since.
    pub idle_time: u64,
}

/// Runs every block of a launch. The kernel's `printf` output goes to C's `stdout` before this returns.
pub fn launch(launch: &Launch<'_>, memory: &dyn Memory) -> Result<(), Fault> {
    let kernel = &launch.program.kernels[launch.kernel];
    let code = launch.program.code(kernel);
    let mut parameters = launch.parameters.to_vec();
    parameters.resize(kernel.parameter_bytes.next_multiple_of(16), 0);
    let mut grid = Grid {
        launch,
        kernel,
        code: &code,
        memory,
        regions: Regions::new(memory),
        scratch: Scratch::default(),
        workspace: [0; 8],
        parameters,
        output: Vec::new(),
        steps: 0,
        deadline: launch.step_limit,
        idle_time: CLOCK.load(Ordering::Relaxed),
    };
    let result = grid.run();
    CLOCK.fetch_max(grid.clock(), Ordering::Relaxed);
    printf::flush(&grid.output);
    result
}

impl Grid<'_> {
    /// The time that kernels read, in cycles and in nanoseconds alike.
    pub fn clock(&self) -> u64 {
        self.idle_time.wrapping_add(self.steps)
    }

    /// Called when `steps` has passed `deadline`. Gives the cause if the launch must end.
    #[cold]
    pub fn pass_deadline(&mut self) -> Result<(), String> {
        let limit = self.launch.step_limit;
        Err(format!("no block finished within the step limit of {limit}; CUDA_SIM_STEP_LIMIT sets another"))
    }

    /// Runs the clusters in order. One that stalls is put aside, as it may wait for a later one.
    fn run(&mut self) -> Result<(), Fault> {
        let count = |shape: [u32; 3]| shape.map(u64::from).into_iter().fold(1, u64::saturating_mul);
        let mut unstarted = 0..count(self.launch.clusters());
        let most_resident = MAX_RESIDENT_BLOCKS / count(self.launch.cluster_shape()) as usize;
        let mut stalled = VecDeque::new();
        let (mut spare, mut has_room) = (None, true);
        loop {
            let fresh = if has_room { unstarted.next() } else { None };
            let fresh =
                fresh.map(|index| spare.take().unwrap_or_else(|| Cluster::new(self)).start(self, index));
            let Some(mut cluster) = fresh.or_else(|| stalled.pop_front()) else { return Ok(()) };
            let phase = self.barrier_phase();
            match cluster.run(self)? {
                Progress::Finished => {
                    self.deadline = self.steps.saturating_add(self.launch.step_limit);
                    (spare, has_room) = (Some(cluster), stalled.is_empty());
                }
                Progress::Stalled => {
                    self.memory.finish_earlier_kernel();
                    has_room = self.launch.cooperative
                        || stalled.len() + 1 < most_resident.min(MAX_RESIDENT_BYTES / cluster.host_bytes());
                    stalled.push_back(cluster);
                }
            }
            if self.barrier_phase() != phase {
                // No block can finish before the last `grid.sync()`, so each of those counts as progress too. An
                // endless loop around one still ends, at the limit of all blocks together.
                let total = count(self.launch.grid).saturating_mul(self.launch.step_limit);
                self.deadline =
                    self.deadline.max(self.steps.saturating_add(self.launch.step_limit).min(total));
            }
        }
    }

    /// The top bit of the count, which flips whenever all blocks have reached `grid.sync()`.
    fn barrier_phase(&self) -> u8 {
        self.workspace[7] >> 7
    }
}

//! The state of 32 threads, and the choice of which of them run next.
//!
//! Each thread has its own place in the code. Those that are deepest in calls, and among them those at the
//! lowest rank, run as one group until they reach the place of others. So threads that part at a branch meet again
//! after it. A group that seems to wait in a loop for another thread is set aside for a while.

use super::code::{FRAME, Routine, Step};
pub(super) use super::row::{LANES, Lanes};
use super::row::{Row, for_lanes};

#[derive(Default)]
pub(super) struct Thread {
    /// `threadIdx`.
    pub position: [u32; 3],
    pub callers: Vec<Caller>,
    /// Local memory.
    pub stack: Vec<u8>,
}

/// A call that has yet to return.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub step: usize,
    pub base: usize,
    pub stack_bytes: usize,
    /// The index of the function called.
    pub callee: usize,
}

#[derive(Default)]
pub(super) struct Warp {
    /// The warp's place in its block.
    pub index: usize,
    pub threads: Vec<Thread>,
    /// The index of each thread's next step. It is out of date while the thread's group runs.
    pub steps: Row<usize>,
    /// For each thread, the row of the first register of its current function. It is 0 in the kernel itself.
    pub bases: Row<usize>,
    /// The operands of the barrier or collective that each thread waits at.
    pub offered: [Row; 4],
    /// Each lane has its own stack of frames in its column.
    pub registers: Vec<Row>,
    /// The threads that have not exited.
    pub live: Lanes,
    /// The threads at a barrier or a collective.
    pub waiting: Lanes,
    /// The threads that are set aside until the others have had their turn.
    pub resting: Lanes,
    /// Whether the whole warp has been counted at a barrier.
    pub arrived: bool,
    /// The threads that have arrived at the cluster's barrier since it was last complete.
    pub at_cluster: Lanes,
    /// The threads that have arrived there, and not waited since.
    pub owes_cluster_wait: Lanes,
    /// How many accesses have polled memory since the warp last changed any.
    pub polls: u32,
    /// How many backward branches have been taken since a group last rested.
    pub turns: u32,
}

/// The threads to run next.
pub(super) struct Choice {
    pub lanes: Lanes,
    /// The nearest rank ahead at which other threads of the same frame are ready.
    pub meeting: usize,
}

impl Warp {
    /// Makes the warp with this index in a block of this shape.
    pub fn new(index: usize, [width, height, depth]: [u32; 3]) -> Self {
        let first = (index * LANES) as u32;
        let threads = (first..(width * height * depth).min(first + LANES as u32)).map(|thread| Thread {
            position: [thread % width, thread / width % height, thread / width / height],
            ..Thread::default()
        });
        Self { index, threads: threads.collect(), ..Self::default() }
    }

    /// Puts every thread at the start of a kernel.
    pub fn start(&mut self, kernel: Routine) {
        self.live = Lanes(u32::MAX >> (LANES - self.threads.len()));
        (self.polls, self.turns) = (0, 0);
        (self.at_cluster, self.owes_cluster_wait) = (Lanes(0), Lanes(0));
        self.ensure_rows(kernel.registers);
        (self.steps, self.bases) = (Row([kernel.entry; LANES]), Row([0; LANES]));
        self.registers[FRAME as usize] = Row::ZERO;
        for thread in &mut self.threads {
            thread.callers.clear();
            thread.stack.resize(kernel.frame_bytes, super::memory::UNINITIALISED);
        }
    }

    pub fn ensure_rows(&mut self, rows: usize) {
        if self.registers.len() < rows {
            self.registers.resize(rows, Row::ZERO);
        }
    }

    /// Ends the wait of some threads, which go on with their next step.
    #[inline(always)]
    pub fn release(&mut self, lanes: Lanes) {
        self.waiting.0 &= !lanes.0;
        for_lanes!(lane in lanes => self.steps.0[lane] = self.steps.0[lane].wrapping_add(1));
    }

    /// Takes the first of `lanes` out of them, with all that are at the same step of the same frame.
    #[inline(always)]
    pub fn take_group(&self, lanes: &mut Lanes) -> Option<Lanes> {
        if lanes.0 == 0 {
            return None;
        }
        let first = lanes.first();
        let group = self.bases.holding(self.steps.holding(*lanes, self.steps.0[first]), self.bases.0[first]);
        lanes.0 &= !group.0;
        Some(group)
    }

    #[inline(always)]
    pub fn choose(&self, steps: &[Step]) -> Option<Choice> {
        let mut ready = Lanes(self.live.0 & !self.waiting.0 & !self.resting.0);
        let place = |lanes: Lanes| (self.bases.0[lanes.first()], steps[self.steps.0[lanes.first()]].rank);
        let mut choice = Choice { lanes: self.take_group(&mut ready)?, meeting: usize::MAX };
        while let Some(lanes) = self.take_group(&mut ready) {
            let ((base, rank), (chosen_base, chosen_rank)) = (place(lanes), place(choice.lanes));
            if base > chosen_base {
                choice = Choice { lanes, meeting: usize::MAX };
            } else if base == chosen_base && rank < chosen_rank {
                choice = Choice { lanes, meeting: chosen_rank };
            } else if base == chosen_base && rank < choice.meeting {
                choice.meeting = rank;
            }
        }
        Some(choice)
    }
}

//! The state of 32 threads, and the choice of which of them run next.
//!
//! Each thread has its own place in the code. Those that are deepest in calls, and among them those at the
//! lowest rank, run as one group until they reach the place of others. So threads that part at a branch meet again
//! after it. A group that seems to wait in a loop for another thread is set aside for a while.

use super::code::{FRAME, Register, Routine, Step};

pub(super) const LANES: usize = 32;
/// The rows at the start of the registers, for operands that are the same in all threads.
pub(super) const UNIFORM_ROWS: usize = 1;

/// A set of lanes. Iterating takes them out, the lowest first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Lanes(pub u32);

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane as usize)
    }
}

impl Lanes {
    /// The lowest lane of a set that is not empty.
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub fn with(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(self.fold(0, |kept, lane| kept | u32::from(keep(lane)) << lane))
    }
}

#[derive(Default)]
pub(super) struct Thread {
    /// `threadIdx`.
    pub position: [u32; 3],
    /// The index of the next step. It is out of date while the thread's group runs.
    pub step: usize,
    /// The row of the first register of the current function.
    pub base: usize,
    pub callers: Vec<Caller>,
    /// Local memory.
    pub stack: Vec<u8>,
    /// The operands of the barrier or collective that the thread waits at.
    pub offered: [u64; 4],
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
    /// Rows of one value for each lane. Each lane has its own stack of frames in its column.
    pub registers: Vec<u64>,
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
        self.ensure_rows(UNIFORM_ROWS + kernel.registers);
        for lane in self.live {
            let thread = &mut self.threads[lane];
            (thread.step, thread.base) = (kernel.entry, UNIFORM_ROWS);
            thread.callers.clear();
            thread.stack.resize(kernel.frame_bytes, super::memory::UNINITIALISED);
            *self.register(lane, FRAME) = 0;
        }
    }

    pub fn ensure_rows(&mut self, rows: usize) {
        if self.registers.len() < rows * LANES {
            self.registers.resize(rows * LANES, 0);
        }
    }

    /// A register of the function that this lane is in.
    pub fn register(&mut self, lane: usize, register: Register) -> &mut u64 {
        &mut self.registers[(self.threads[lane].base + register as usize) * LANES + lane]
    }

    /// Ends the wait of some threads, which go on with their next step.
    pub fn release(&mut self, lanes: Lanes) {
        self.waiting.0 &= !lanes.0;
        for lane in lanes {
            self.threads[lane].step += 1;
        }
    }

    pub fn choose(&self, steps: &[Step]) -> Option<Choice> {
        let ready = Lanes(self.live.0 & !self.waiting.0 & !self.resting.0);
        let (mut base, mut rank) = (0, 0);
        let mut choice = Choice { lanes: Lanes(0), meeting: usize::MAX };
        for lane in ready {
            let thread = &self.threads[lane];
            let own = steps[thread.step].rank;
            if thread.base > base || (thread.base == base && own < rank) {
                choice =
                    Choice { lanes: Lanes(0), meeting: if thread.base == base { rank } else { usize::MAX } };
                (base, rank) = (thread.base, own);
            }
            if thread.base == base && own == rank {
                choice.lanes.0 |= 1 << lane;
            } else if thread.base == base && own < choice.meeting {
                choice.meeting = own;
            }
        }
        (ready.0 != 0).then_some(choice)
    }
}

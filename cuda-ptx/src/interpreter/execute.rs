//! Takes the steps of a group of threads.

use super::block::BlockState;
use super::cluster::Member;
use super::code::{Formula, Operation, Register, Source};
use super::grid::Grid;
use super::warp::{LANES, Lanes, Warp};
use super::{FaultKind, Outcome, Stop};

/// The steps that an operation costs besides one for each thread, so that the limit is about the same time
/// whether one thread runs or all.
const STEP_OVERHEAD: u64 = 8;
/// A looping group rests once its warp has polled memory this often without changing any.
const PATIENT_POLLS: u32 = 8;
/// A looping group rests after this many turns, whatever it does.
const PATIENT_TURNS: u32 = 1 << 14;
/// How long a `nanosleep` lasts on the simulated clock.
const SLEEP_TIME: u64 = 1000;

/// Threads of one warp that are at the same step of the same frame.
pub(super) struct Group<'a, 'l> {
    pub grid: &'a mut Grid<'l>,
    /// The blocks of the cluster, by rank.
    pub cluster: &'a mut [Member],
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    pub lanes: Lanes,
    pub step: usize,
    /// The row of the frame's first register.
    pub base: usize,
}

/// Where in the warp's registers each lane finds an operand.
#[derive(Clone, Copy)]
pub(super) struct Column {
    start: usize,
    /// 0 where all lanes share one value.
    stride: usize,
}

impl Column {
    #[inline(always)]
    pub fn at(self, lane: usize) -> usize {
        self.start + lane * self.stride
    }
}

/// What becomes of the threads that took a step.
pub(super) enum Flow {
    Next,
    Jump(usize),
    /// Each has been told where it goes on.
    Left,
}

impl<'a, 'l> Group<'a, 'l> {
    pub fn new(
        grid: &'a mut Grid<'l>,
        cluster: &'a mut [Member],
        block: &'a mut BlockState,
        warp: &'a mut Warp,
        lanes: Lanes,
    ) -> Self {
        let leader = &warp.threads[lanes.first()];
        Self { step: leader.step, base: leader.base, grid, cluster, block, warp, lanes }
    }

    /// Runs until the group parts, waits, changes function or reaches the rank `meeting`.
    pub fn run(mut self, meeting: usize) -> Outcome {
        let steps = &self.grid.launch.program.steps[..];
        let cost = STEP_OVERHEAD + u64::from(self.lanes.0.count_ones());
        while steps[self.step].rank < meeting {
            let step = &steps[self.step];
            if step.falls_back && self.rests(self.lanes, self.step + 1) {
                break;
            }
            let active = match step.guard {
                Some((predicate, wanted)) => self.lanes_where(predicate, wanted),
                None => self.lanes,
            };
            self.grid.steps += cost;
            let flow = match active {
                _ if self.grid.steps > self.grid.deadline => Err(self.out_of_steps()),
                Lanes(0) => Ok(Flow::Next),
                _ => self.execute(&step.operation, active),
            };
            match flow {
                Ok(Flow::Next) => self.step += 1,
                Ok(Flow::Jump(target)) if !self.rests(active, target) && active.0 == self.lanes.0 => {
                    self.step = target
                }
                Ok(flow) => {
                    if let Flow::Jump(target) = flow {
                        self.place(active, target);
                    }
                    self.place(Lanes(self.lanes.0 & !active.0), self.step + 1);
                    return Ok(());
                }
                Err(stop) => {
                    self.warp.threads[stop.lane].step = self.step;
                    return Err(stop);
                }
            }
        }
        self.place(self.lanes, self.step);
        Ok(())
    }

    fn out_of_steps(&self) -> Box<Stop> {
        let limit = self.grid.launch.step_limit;
        let cause =
            format!("no block finished within the step limit of {limit}; CUDA_SIM_STEP_LIMIT sets another");
        Stop::new(FaultKind::StepLimit, self.lanes.first(), cause)
    }

    fn lanes_where(&self, predicate: Register, wanted: bool) -> Lanes {
        let (row, registers) = (self.row(predicate), &self.warp.registers[..]);
        let mut set = 0;
        for lane in self.lanes {
            set |= (registers[row + lane] as u32 & 1) << lane;
        }
        Lanes(if wanted { set } else { self.lanes.0 & !set })
    }

    pub fn place(&mut self, lanes: Lanes, step: usize) {
        let threads = &mut self.warp.threads[..];
        for lane in lanes {
            threads[lane].step = step;
        }
    }

    /// Sets threads aside that go back once too often, and tells whether it did.
    fn rests(&mut self, lanes: Lanes, target: usize) -> bool {
        let steps = &self.grid.launch.program.steps;
        if steps[target].rank > steps[self.step].rank {
            return false;
        }
        let warp = &mut *self.warp;
        warp.turns += 1;
        let rests = warp.polls >= PATIENT_POLLS || warp.turns >= PATIENT_TURNS;
        if rests {
            warp.resting.0 |= lanes.0;
            (warp.polls, warp.turns) = (0, 0);
        }
        rests
    }

    /// The index of a register's value for lane 0.
    #[inline(always)]
    pub fn row(&self, register: Register) -> usize {
        (self.base + register as usize) * LANES
    }

    /// Finds an operand. One that is no register is put in `slot`, which differs for each operand of a step.
    #[inline(always)]
    pub fn column(&mut self, source: Source, slot: usize) -> Column {
        self.warp.registers[slot] = match source {
            Source::Register(register) => return Column { start: self.row(register), stride: 1 },
            Source::Constant(value) => value,
            Source::Variable(index) => self.grid.launch.variables[index],
            Source::Shared(index) => {
                let addresses = self.grid.launch.program.shared_addresses(self.grid.kernel);
                addresses.binary_search_by_key(&index, |entry| entry.0).map_or(0, |at| addresses[at].1)
            }
        };
        Column { start: slot, stride: 0 }
    }

    /// One operand of one thread.
    pub fn read(&mut self, source: Source, lane: usize) -> u64 {
        let column = self.column(source, LANES - 1);
        self.warp.registers[column.at(lane)]
    }

    #[inline(always)]
    pub fn write(&mut self, register: Register, lane: usize, value: u64) {
        let row = self.row(register);
        self.warp.registers[row + lane] = value;
    }

    fn execute(&mut self, operation: &Operation, lanes: Lanes) -> Outcome<Flow> {
        match *operation {
            Operation::Compute { result, ref sources, ref formula } => {
                self.compute(lanes, result, sources, formula)
            }
            Operation::Unpack { ref results, source, bits } => self.unpack(lanes, results, source, bits),
            Operation::Special { result, special } => {
                for lane in lanes {
                    self.write(result, lane, self.special(special, lane));
                }
            }
            Operation::Load { ref results, ref address, ty } => self.load(lanes, results, address, ty)?,
            Operation::Store { ref address, ref values, bytes } => {
                self.store(lanes, address, values, bytes)?
            }
            Operation::Atomic { result, ref address, bytes, sources, ref formula } => {
                for lane in lanes {
                    let old = self.atomic(lane, address, bytes, sources, formula)?;
                    self.write(result, lane, old);
                }
            }
            Operation::Copy { ref to, ref from, unit, sizes } => {
                lanes.into_iter().try_for_each(|lane| self.copy(lane, to, from, unit, sizes))?;
            }
            Operation::Sample(ref sample) => self.sample(lanes, sample)?,
            Operation::Surface(ref access) => self.access_surface(lanes, access)?,
            Operation::IsConstant { result, address } => {
                for lane in lanes {
                    let address = self.read(address, lane);
                    self.write(result, lane, self.is_constant(address).into());
                }
            }
            Operation::Branch { target } => return Ok(Flow::Jump(target)),
            Operation::BranchTable { index, ref targets } => return self.branch_table(lanes, index, targets),
            Operation::Call(ref call) => return self.call(lanes, call),
            Operation::Return => return self.leave(lanes),
            Operation::Exit => {
                self.warp.live.0 &= !lanes.0;
                return Ok(Flow::Left);
            }
            Operation::Trap => return Err(Stop::new(FaultKind::Trap, lanes.first(), "trap")),
            Operation::Sleep => {
                self.grid.idle_time = self.grid.idle_time.wrapping_add(SLEEP_TIME);
                self.warp.polls = self.warp.polls.saturating_add(1);
            }
            Operation::GrowStack { result, bytes, alignment } => {
                for lane in lanes {
                    let bytes = self.read(bytes, lane);
                    let address = self.grow_stack(lane, bytes as usize, alignment)?;
                    self.write(result, lane, address);
                }
            }
            Operation::CutStack { top } => {
                for lane in lanes {
                    let top = self.read(top, lane) as u32;
                    self.warp.threads[lane].stack.truncate(top as usize);
                }
            }
            Operation::Collective { ref sources, .. } | Operation::Barrier { ref sources, .. } => {
                self.wait(lanes, sources);
                return Ok(Flow::Left);
            }
            Operation::ClusterArrive => self.arrive_at_cluster(lanes)?,
            Operation::ClusterWait => return self.wait_for_cluster(lanes),
            Operation::WaitForEarlierKernel => self.grid.memory.finish_earlier_kernel(),
            Operation::Unsupported(ref name) => {
                let cause = format!("unsupported instruction `{name}`");
                return Err(Stop::new(FaultKind::Unsupported, lanes.first(), cause));
            }
        }
        Ok(Flow::Next)
    }

    #[inline(always)]
    fn columns(&mut self, sources: &[Source; 4]) -> [Column; 4] {
        [
            self.column(sources[0], 0),
            self.column(sources[1], 1),
            self.column(sources[2], 2),
            self.column(sources[3], 3),
        ]
    }

    fn compute(&mut self, lanes: Lanes, result: Register, sources: &[Source; 4], formula: &Formula) {
        let ([a, b, c, d], result) = (self.columns(sources), self.row(result));
        let (values, formula) = (&mut self.warp.registers[..], &**formula);
        for lane in lanes {
            values[result + lane] =
                formula(values[a.at(lane)], values[b.at(lane)], values[c.at(lane)], values[d.at(lane)]);
        }
    }

    fn unpack(&mut self, lanes: Lanes, results: &[Register], source: Source, bits: u32) {
        for lane in lanes {
            let mut value = self.read(source, lane);
            for &result in results {
                self.write(result, lane, value);
                value = value.unbounded_shr(bits);
            }
        }
    }

    fn branch_table(&mut self, lanes: Lanes, index: Source, targets: &[usize]) -> Outcome<Flow> {
        for lane in lanes {
            let index = self.read(index, lane) as u32;
            let missing =
                || Stop::new(FaultKind::IllegalAddress, lane, format_args!("no branch target {index}"));
            let target = *targets.get(index as usize).ok_or_else(missing)?;
            self.rests(Lanes(1 << lane), target);
            self.warp.threads[lane].step = target;
        }
        Ok(Flow::Left)
    }

    /// Leaves the threads at this step with their operands, for a barrier or a collective to complete.
    fn wait(&mut self, lanes: Lanes, sources: &[Source; 4]) {
        let [a, b, c, d] = self.columns(sources);
        let values = &self.warp.registers[..];
        for lane in lanes {
            let thread = &mut self.warp.threads[lane];
            thread.offered = [values[a.at(lane)], values[b.at(lane)], values[c.at(lane)], values[d.at(lane)]];
            thread.step = self.step;
        }
        self.warp.waiting.0 |= lanes.0;
    }
}

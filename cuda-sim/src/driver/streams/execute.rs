//! Runs one piece of work when its stream reaches it. Kernels go to the interpreter from here.

use std::cell::{Cell, RefCell};

use cuda_ptx::{Launch, Memory, Region, Texels, Texture};

use super::check::Footprint;
use crate::driver::objects::launch::KernelRun;
use crate::driver::objects::routine::{Memory as RoutineMemory, Routine};
use crate::driver::objects::work::{Branch, Work};
use crate::driver::prelude::*;
use crate::driver::state::State;
use crate::probe::Observers;
use crate::report::say;

impl State {
    /// Runs one piece of work. After a sticky fault, only frees and signals to other processes still happen.
    pub fn execute(&mut self, work: Work, observers: &Observers) {
        self.check_work(&work, observers);
        match work {
            Work::Free { address, id } => {
                if self.allocations.get(&address).is_some_and(|allocation| allocation.id == id) {
                    self.release(address);
                }
            }
            Work::Signal(mark) => mark.reach(),
            _ if self.fault.is_some() => {}
            Work::Copy(transfer) => self.fault = transfer.run(observers).err(),
            Work::Fill(fill) => self.fault = fill.run(observers).err(),
            Work::Kernel(kernel) => self.fault = kernel.run(self, observers, &|| {}).err(),
            Work::Scramble(storage) => storage.scramble(),
            Work::Settle(storage) => storage.set_hazard(None),
            Work::Branch(branch) => self.fault = self.take_branch(&branch, observers).err(),
            Work::Nothing
            | Work::Stamp(_)
            | Work::Routine(_)
            | Work::Host(_)
            | Work::Await(_)
            | Work::AwaitValue(_) => {}
        }
    }

    fn take_branch(&mut self, branch: &Branch, observers: &Observers) -> Status {
        const MAX_ROUNDS: usize = 1_000_000;
        for _ in 0..=MAX_ROUNDS {
            let Some(body) = branch.chosen()? else { return Ok(()) };
            for work in body {
                match work {
                    Work::Routine(routine) => routine.run(self, observers)?,
                    _ => self.execute(work.clone(), observers),
                }
                self.healthy()?;
            }
            if !branch.repeats() {
                return Ok(());
            }
        }
        say(format_args!("a graph's WHILE node has run more than {MAX_ROUNDS} times"));
        Err(LAUNCH_TIMEOUT)
    }
}

/// The memory that a kernel in one context can reach.
struct Reach<'a> {
    state: &'a State,
    context: Handle,
    observers: &'a Observers,
    finish_earlier: &'a dyn Fn(),
}

// SAFETY: the state is locked and borrowed for the whole launch, so no storage is freed or moved. The methods
// only read the tables.
unsafe impl Memory for Reach<'_> {
    fn find(&self, address: u64) -> Option<Region> {
        let (start, memory) = self.state.overlapping(address, 1)?;
        self.state.can_access(self.context, memory).then_some(())?;
        let host = memory.storage.access(0..memory.len(), "a kernel", self.observers).ok()?;
        Some(Region { start, len: memory.len() as u64, host })
    }

    fn texture(&self, object: u64) -> Option<Texture> {
        let (texture, texels) = self.state.texels(object, self.context, self.observers)?;
        Some(texture.sampling.as_ref()?.over(texels))
    }

    fn surface(&self, object: u64) -> Option<Texels> {
        let (surface, texels) = self.state.texels(object, self.context, self.observers)?;
        surface.sampling.is_none().then_some(texels)
    }

    fn finish_earlier_kernel(&self) {
        (self.finish_earlier)();
    }
}

impl Routine {
    pub fn run(&self, state: &State, observers: &Observers) -> Status {
        let footprint = RefCell::new(Footprint::default());
        let find = |address, len, touch| {
            let (storage, offset) = state.reachable(self.context, address, len)?;
            if observers.moment.is_some() {
                footprint.borrow_mut().add(storage, offset..offset + len, touch);
            }
            storage.access(offset..offset + len, self.name, observers).ok()
        };
        // SAFETY: the state is locked and borrowed for the whole run, so no storage is freed or moved.
        let outcome = (self.body)(&unsafe { RoutineMemory::new(self.name, &find) });
        footprint.take().commit(self.name, observers);
        outcome
    }
}

impl KernelRun {
    /// Runs a programmatic dependent kernel as early as CUDA allows: the one before it runs only once this one waits
    /// for it, or else afterwards.
    pub fn overtake(&self, observers: &Observers, earlier: (&Self, &Observers), state: &State) -> Status {
        let outcome = Cell::new(None);
        let finish_earlier = || {
            if outcome.get().is_none() {
                outcome.set(Some(earlier.0.run(state, earlier.1, &|| {})));
            }
        };
        let own = self.run(state, observers, &finish_earlier);
        finish_earlier();
        outcome.get().unwrap_or(Ok(())).and(own)
    }

    fn run(&self, state: &State, observers: &Observers, finish_earlier: &dyn Fn()) -> Status {
        let Some(module) = state.modules.get(&self.module) else {
            let name = &self.program.kernels[self.index].name;
            say(format_args!("a graph launches kernel {name} after its module was unloaded"));
            return Err(ILLEGAL_INSTRUCTION);
        };
        let context = &state.contexts[&module.context];
        let launch = Launch {
            program: &self.program,
            kernel: self.index,
            grid: self.shape.grid,
            block: self.shape.block,
            cluster: self.shape.options.cluster,
            cooperative: self.shape.options.cooperative,
            dynamic_shared_bytes: self.shape.dynamic_shared,
            parameters: &self.parameters,
            variables: &self.variables,
            heap: &context.heap,
            heap_limit: context.heap_limit() as u64,
            step_limit: settings().step_limit,
        };
        let memory = Reach { state, context: module.context, observers, finish_earlier };
        let allocations =
            |address| state.overlapping(address, 1).map(|(start, found)| (start, found.storage.clone()));
        self.launch(&launch, &memory, &allocations, observers).map_err(|fault| {
            say(&fault);
            CUresult(fault.code())
        })
    }
}

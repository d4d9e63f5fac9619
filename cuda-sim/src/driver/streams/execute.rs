//! Runs one piece of work under the lock, when its stream reaches it.

use std::cell::RefCell;

use super::check::Footprint;
use crate::driver::objects::routine::{Memory as RoutineMemory, Routine};
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::State;
use crate::probe::Observers;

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
            Work::Scramble(storage) => storage.scramble(),
            Work::Settle(storage) => storage.set_hazard(None),
            Work::Kernel(_) | Work::Branch(_) => unreachable!("these run without the lock"),
            Work::Nothing
            | Work::Stamp(_)
            | Work::Routine(_)
            | Work::Host(_)
            | Work::Await(_)
            | Work::AwaitValue(_) => {}
        }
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

//! A user object: a function of the program's that is called once nothing refers to the object.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Weak;

use crate::driver::prelude::*;

type Call = (unsafe extern "system" fn(*mut c_void), u64);

/// The function and its argument. Dropping this makes the call due, and [`run_due_destructors`] makes it.
pub(crate) struct Destructor(pub Call);

/// The references that the program or one graph holds: how many to each object.
pub(crate) type References = BTreeMap<Handle, (u64, Arc<Destructor>)>;

#[derive(Default)]
pub(crate) struct UserObjects {
    pub all: BTreeMap<Handle, Weak<Destructor>>,
    pub of_program: References,
}

thread_local! {
    static DUE: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Destructor {
    fn drop(&mut self) {
        // The list is gone only while the thread ends. Then the function is called under the driver's lock.
        if DUE.try_with(|due| due.borrow_mut().push(self.0)).is_err() {
            call(self.0);
        }
    }
}

fn call((function, data): Call) {
    // SAFETY: the program asked for this call.
    unsafe { function(data as *mut c_void) };
}

/// Calls the destructors of the objects whose last reference this thread has dropped. The lock must not be held.
pub(crate) fn run_due_destructors() {
    DUE.try_with(RefCell::take).into_iter().flatten().for_each(call);
}

//! A user object: a function of the program's that is called once nothing refers to the object.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender};
use std::sync::{LazyLock, Weak};
use std::thread;

use crate::driver::prelude::*;
use crate::process::{self, IN_HOST_FUNCTION};
use crate::report::say;

type Call = (unsafe extern "system" fn(*mut c_void), u64);

/// The function and its argument. Dropping this has the function called, soon afterwards and on another thread.
pub(crate) struct Destructor(pub Call);

/// The references that the program or one graph holds: how many to each object.
pub(crate) type References = BTreeMap<Handle, (u64, Arc<Destructor>)>;

#[derive(Default)]
pub(crate) struct UserObjects {
    pub all: BTreeMap<Handle, Weak<Destructor>>,
    pub of_program: References,
}

/// Feeds the one thread that calls destructors.
static DUE: LazyLock<Sender<Call>> = LazyLock::new(|| {
    let (sender, calls) = mpsc::channel::<Call>();
    let run = move || {
        IN_HOST_FUNCTION.set(true);
        for (function, data) in calls.into_iter().take_while(|_| process::usable().is_ok()) {
            // SAFETY: the program asked for this call.
            unsafe { function(data as *mut c_void) };
        }
    };
    if let Err(error) = thread::Builder::new().name("cuda-sim user objects".into()).spawn(run) {
        say(format_args!("cannot start a thread for the destructors of user objects: {error}"));
    }
    sender
});

impl Drop for Destructor {
    fn drop(&mut self) {
        // Without the thread, the process is ending or has been told.
        _ = DUE.send(self.0);
    }
}

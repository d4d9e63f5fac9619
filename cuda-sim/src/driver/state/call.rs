//! One call in progress: its hold on the lock, its current context, and how it reports misuse.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, MutexGuard, PoisonError};
use std::time::Duration;

use super::tables::State;
use crate::driver::objects::capture::BEGUN;
use crate::driver::objects::context::Thread;
use crate::driver::prelude::*;
use crate::probe::Observers;
use crate::process::{self, IN_HOST_FUNCTION, ThreadId};
use crate::report::{crash, say};
use crate::symbols;

/// Notified when a host function or a kernel has ended.
pub(crate) static PROGRESS: Condvar = Condvar::new();

/// One call in progress. It dereferences to the state once it has [entered](Self::enter) the driver.
pub(crate) struct Sim {
    state: Option<MutexGuard<'static, State>>,
    pub function: &'static symbols::Function,
    pub observers: Observers,
    pub thread: ThreadId,
    /// How many captures had begun when the call did.
    pub captures_before: u64,
    /// The streams that this call has left with too much work.
    pub overfull: Vec<Handle>,
}

impl Sim {
    pub fn new(function: &'static symbols::Function, observers: Observers) -> Self {
        Self {
            state: None,
            function,
            observers,
            thread: process::thread(),
            captures_before: BEGUN.load(SeqCst),
            overfull: Vec::new(),
        }
    }

    /// Takes the lock, if this process and thread may use the driver.
    pub fn enter(&mut self) -> Status {
        process::usable()?;
        ensure(process::initialized(), NOT_INITIALIZED)?;
        if IN_HOST_FUNCTION.get() {
            self.misuse("called inside a host function");
            // The driver does not enforce the rule for this query.
            ensure(self.function.is_called("cuStreamQuery"), NOT_PERMITTED)?;
        }
        self.state.get_or_insert_with(State::lock).unattended.has_called = true;
        Ok(())
    }

    pub fn has_entered(&self) -> bool {
        self.state.is_some()
    }

    /// Does `work` without the lock. Anything in the state may change meanwhile.
    pub fn unlocked(&mut self, work: impl FnOnce()) {
        self.state = None;
        work();
        self.state.insert(State::lock()).unattended.has_called = true;
    }

    /// Lets other threads and processes go on for a moment. Anything in the state may change meanwhile.
    pub fn pause(&mut self) {
        self.unattended.has_called = true;
        self.state = self.state.take().map(|state| {
            PROGRESS.wait_timeout(state, Duration::from_millis(1)).unwrap_or_else(PoisonError::into_inner).0
        });
    }

    /// Changes the calling thread's record. A record that is back at its default is removed, so that threads which
    /// have ended leave nothing behind.
    pub fn with_thread<T>(&mut self, change: impl FnOnce(&mut Thread) -> T) -> T {
        let id = self.thread;
        let thread = self.threads.entry(id).or_default();
        let result = change(thread);
        if *thread == Thread::default() {
            self.threads.remove(&id);
        }
        result
    }

    pub fn track(&self, kind: ResourceKind, device: usize) -> Tracked {
        self.observers.track(kind, 0, Some(device))
    }

    /// Records an undefined use that the real driver survives.
    pub fn misuse(&self, what: impl Display) {
        self.observers.misuse(format!("{}: {what}", self.function.symbol));
    }

    pub fn not_modelled(&self, what: impl Display) -> CUresult {
        say(format_args!("{}: the simulator does not model {what}", self.function.symbol));
        NOT_SUPPORTED
    }

    /// Deals with a handle that names no live object of this `kind`. Returns `if_null` for a null handle. Any other
    /// would crash the real driver, so this aborts with a message.
    pub fn bad_handle(&self, kind: &str, handle: Handle, if_null: CUresult) -> CUresult {
        let (call, raw) = (self.function.symbol, handle.raw::<c_void>().addr());
        if raw == 0 {
            return if_null;
        }
        match self.ended.iter().rfind(|(ended, _)| *ended == handle) {
            Some((_, how)) => crash(format_args!("{call}: {kind} {raw:#x} is used after {how}")),
            None => crash(format_args!("{call}: {raw:#x} is no live {kind}")),
        }
    }

    /// The context on top of the calling thread's stack, even if it has been destroyed.
    pub fn top(&self) -> Option<Handle> {
        self.threads.get(&self.thread)?.stack.last().copied()
    }

    /// Checks that a context is alive; null means the current one.
    pub fn live_context(&self, context: CUcontext) -> Status<Handle> {
        let context =
            if context.is_null() { self.top().ok_or(INVALID_CONTEXT)? } else { Handle::of(context) };
        ensure(self.issued(context), INVALID_CONTEXT)?;
        ensure(self.contexts.contains_key(&context), CONTEXT_IS_DESTROYED)?;
        Ok(context)
    }

    /// Checks that a context is alive and that there is no sticky fault. Null means the current context.
    pub fn context(&self, context: CUcontext) -> Status<Handle> {
        let context = self.live_context(context)?;
        self.healthy().map(|()| context)
    }

    /// The check for a call that works without a current context. It fails after a sticky fault, or if the current
    /// context has been destroyed.
    pub fn current_or_none(&self) -> Status {
        self.top().map_or(self.healthy(), |_| self.current().map(drop))
    }

    /// The current context, if it can do work.
    pub fn current(&self) -> Status<Handle> {
        self.context(ptr::null_mut())
    }
}

impl Deref for Sim {
    type Target = State;

    fn deref(&self) -> &State {
        self.state.as_ref().expect("the call has entered the driver")
    }
}

impl DerefMut for Sim {
    fn deref_mut(&mut self) -> &mut State {
        self.state.as_mut().expect("the call has entered the driver")
    }
}

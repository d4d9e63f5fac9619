//! The one path by which every resource is released, from `close` and from `Drop`.

use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::handler::{contain_panic, report};
use super::ledger::{self, Entry, Key, Resource};
use super::postponed::{self, Which};
use crate::error::{self, Error, ErrorKind, Result};
use crate::process;

/// Something that the driver must be told to let go of.
pub(crate) trait Release: Send + 'static {
    /// Runs once, whether it fails or not, unless its error [is temporary](Error::is_temporary): then it
    /// must have released nothing, and runs again later. It never runs in a forked child, in a host
    /// callback or on a thread that captures.
    fn release(&mut self) -> Result<()>;

    /// Whether the release can wait for the GPU, and so must not run inside a call that promises not to.
    fn can_wait(&self) -> bool {
        false
    }
}

/// Owns a resource and its line in the ledger.
pub(crate) struct Owned<R: Release>(ManuallyDrop<Parts<R>>);

// A panic in users' code, such as the closure of `scope` or `capture`, leaves every resource usable.
impl<R: Release> UnwindSafe for Owned<R> {}
impl<R: Release> RefUnwindSafe for Owned<R> {}

struct Parts<R> {
    entry: Entry,
    about: Resource,
    /// The ordinal of its device. Calls on other devices leave a release that was put off alone.
    device: usize,
    resource: R,
}

impl<R: Release> Owned<R> {
    pub(crate) fn new(resource: R, about: Resource, entry: Entry, device: usize) -> Self {
        Self(ManuallyDrop::new(Parts { entry, about, device, resource }))
    }

    pub(crate) fn about(&self) -> Resource {
        self.0.about
    }

    /// Changes the size in the ledger's line, for memory that grows.
    pub(crate) fn list_with_bytes(&self, bytes: usize) {
        self.0.entry.update(self.0.about.with_bytes(bytes));
    }

    /// Takes the resource out of the ledger while it waits to be used again.
    #[inline]
    pub(crate) fn pause(&self) {
        self.0.entry.pause();
    }

    /// Lists a paused resource as `about`, which differs only in where it was made.
    #[inline]
    pub(crate) fn resume(&mut self, about: Resource) {
        self.0.entry.resume(about);
        self.0.about = about;
    }

    /// Gives up the resource without releasing it.
    pub(crate) fn into_inner(self) -> R {
        self.into_parts().resource
    }

    fn into_parts(self) -> Parts<R> {
        // SAFETY: `self` is never used or dropped again.
        unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).0) }
    }

    pub(crate) fn close(self) -> Result<()> {
        match self.into_parts().release() {
            Err(error) if error.kind() == ErrorKind::ShutDown => Ok(()),
            outcome => outcome,
        }
    }
}

impl<R: Release> Drop for Owned<R> {
    fn drop(&mut self) {
        // SAFETY: `self` is never used again.
        unsafe { ManuallyDrop::take(&mut self.0) }.release_or_report();
    }
}

impl<R: Release> Deref for Owned<R> {
    type Target = R;

    #[inline]
    fn deref(&self) -> &R {
        &self.0.resource
    }
}

impl<R: Release> DerefMut for Owned<R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.0.resource
    }
}

impl<R: Release> Parts<R> {
    fn release(mut self) -> Result<()> {
        let Err(error) = self.check_allowed().and_then(|()| self.resource.release()) else { return Ok(()) };
        let (about, put_off) = (self.about, !process::forked() && error.is_temporary());
        if process::forked() {
            mem::forget(self);
        } else if put_off {
            postponed::postpone(
                self.device,
                self.resource.can_wait(),
                Box::new(move || self.release_or_report()),
            );
        }
        Err(not_released(error, about, put_off))
    }

    fn check_allowed(&self) -> Result<()> {
        process::check_usable()?;
        process::check_not_capturing("release it")?;
        if !postponed::may_wait() && self.resource.can_wait() {
            return Err(Error::new(ErrorKind::InCallback, "it can wait, and the call under way must not"));
        }
        Ok(())
    }

    /// Tells whether the release is over, and was not put off.
    fn release_or_report(self) -> bool {
        match self.release() {
            Err(error) if error.is_temporary() => return false,
            Err(error) => report(&error),
            Ok(()) => {}
        }
        true
    }
}

/// Runs the release of a type that may be another crate's. It runs only once and must not unwind, so a panic
/// becomes an error. Errors that would mean "try again" or "the context is gone" lose that meaning.
pub(crate) fn release_foreign(release: impl FnOnce() -> Result<()>) -> Result<()> {
    let outcome = contain_panic(release)
        .map_err(|panic| Error::new(ErrorKind::Other, format!("it panicked: {panic}")))?;
    outcome.map_err(|error| {
        if error.is_temporary() || error.is_stale() { error.with_kind(ErrorKind::Other) } else { error }
    })
}

/// Closes a shared resource if this is its last owner, and otherwise says who remains.
pub(crate) fn close_shared<R: Release>(shared: Arc<Owned<R>>) -> Result<()> {
    let about = shared.about();
    sole_owner(shared, about)?.close()
}

/// Unwraps `shared`, or gives it up and names its other owners.
pub(crate) fn sole_owner<T>(shared: Arc<T>, about: Resource) -> Result<T> {
    if Arc::strong_count(&shared) > 1 {
        // The others may have been dropped already, and a peer copy makes owners on other devices.
        postponed::release_all(Which::All);
    }
    let (key, others) = (Key::of(&shared), Arc::strong_count(&shared) - 1);
    Arc::into_inner(shared).ok_or_else(|| in_use(about, key, others))
}

#[cold]
fn in_use(about: Resource, key: Key, others: usize) -> Error {
    if let (true, Err(error)) = (process::forked(), process::check_usable()) {
        return error;
    }
    let (holders, paused) = ledger::holders(key);
    let mut owners: Vec<_> = holders.iter().map(|holder| format!("the {holder}")).collect();
    match others.saturating_sub(owners.len() + paused) {
        0 if !owners.is_empty() => {}
        0 | 1 => owners.insert(0, "1 other handle".to_owned()),
        unnamed => owners.insert(0, format!("{unnamed} other handles")),
    }
    let owners = error::list(&owners);
    let message = format!("this handle is closed, but the {about} lives until these are gone: {owners}");
    Error::new(ErrorKind::InUse, message).with_origin(about.origin())
}

#[cold]
pub(crate) fn not_released(error: Error, about: Resource, put_off: bool) -> Error {
    let task = format!("releasing the {about}{}", if put_off { " is put off" } else { "" });
    error.with_task(task).with_origin(about.origin())
}

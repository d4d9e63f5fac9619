//! The owner of a raw handle.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

use crate::cleanup::{
    self, Entry, Key, Owned, Release, Resource, ResourceKind, Retained, first_error, release_foreign,
};
use crate::context::Context;
use crate::error::Result;
use crate::stream::{Access, History, Stream, Tracked, Uses};

/// A C handle, and how to destroy it. An [`Owner`] calls one of the two methods, once, and then drops the value.
/// Their error or panic goes to [`Owner::close`] or the cleanup handler.
///
/// The value is leaked instead in a forked child, once the driver has shut down, and if a failure of the driver
/// leaves it unknown whether the handle's work has finished.
pub trait RawHandle: Send + Sync + 'static {
    /// What the ledger and errors call it, such as "a cuBLAS handle".
    const NAME: &'static str;

    /// Whether `release` can wait for all work in the context, as `cuMemFree`, `cudaFree` and most libraries'
    /// destructors do. If so, it is put off while any of our captures is open in the context, and never runs
    /// inside a call that promises not to wait.
    const WAITS_FOR_CONTEXT: bool = true;

    /// Destroys the handle. Its context is alive and current, and the work that [needs](Uses::needs) it has
    /// finished.
    fn release(&mut self) -> Result<()>;

    /// Runs instead if other code has reset or destroyed the context. Whatever the handle had in the context is
    /// gone and must not be touched. By default, what it has on the host is leaked.
    fn release_after_reset(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What a handle is made in and keeps alive: a [`Context`], or a [`Stream`] that it is bound to. The trait is
/// sealed.
pub trait Parent: sealed::Parent {}

impl Parent for Context {}
impl Parent for Stream {}

mod sealed {
    use super::{Context, Stream};

    pub trait Parent: Clone + Send + Sync + 'static {
        fn context(&self) -> &Context;
        fn stream(&self) -> Option<&Stream>;
    }

    impl Parent for Context {
        fn context(&self) -> &Context {
            self
        }

        fn stream(&self) -> Option<&Stream> {
            None
        }
    }

    impl Parent for Stream {
        fn context(&self) -> &Context {
            Stream::context(self)
        }

        fn stream(&self) -> Option<&Stream> {
            Some(self)
        }
    }
}

/// Owns a [`RawHandle`], to which it dereferences. Clones are cheap, and the last one releases it.
///
/// It is listed by [`cleanup::live`], keeps its parent alive, and can drop on any thread. Its release waits for
/// the work that [needs](Uses::needs) it, and is put off in a host callback or a capture.
pub struct Owner<H: RawHandle, P: Parent = Context>(Arc<Owned<Held<H, P>>>);

struct Held<H, P> {
    history: History,
    handle: ManuallyDrop<H>,
    parent: P,
}

impl<H: RawHandle, P: Parent> Owner<H, P> {
    /// Runs `create` with the parent's context current, and owns what it returns. A capture refuses that.
    ///
    /// The ledger gets the caller's line, so put `#[track_caller]` on your constructor. If
    /// [`H::WAITS_FOR_CONTEXT`](RawHandle::WAITS_FOR_CONTEXT), this first runs the releases that were put off
    /// on the device, and waits as they do.
    #[track_caller]
    pub fn new(parent: &P, create: impl FnOnce() -> Result<H>) -> Result<Self> {
        Self::listed_as(parent, Resource::here(ResourceKind::LibraryHandle).with_name(H::NAME), create)
    }

    /// Like [`new`](Self::new), for a handle of ours that has a kind of its own in the ledger.
    pub(crate) fn listed_as(parent: &P, about: Resource, create: impl FnOnce() -> Result<H>) -> Result<Self> {
        let context = parent.context();
        // Otherwise a program that drops such handles only in callbacks would pile them up.
        if H::WAITS_FOR_CONTEXT {
            context.release_all()
        } else {
            context.release_quick()
        }
        let own = || {
            let held = Held {
                history: History::new(*context.identity(), about),
                handle: ManuallyDrop::new(create()?),
                parent: parent.clone(),
            };
            let entry = Entry::new(about, parent.stream().map_or_else(|| context.key(), Stream::key));
            let owner = Self(Arc::new(Owned::new(held, about, entry, context.device().ordinal())));
            super::check_still_current(context).map(|()| owner)
        };
        let what = format!("create {}", H::NAME);
        match parent.stream() {
            Some(stream) => stream.control(&what, own),
            None => context.call_outside_capture(&what, own),
        }
    }

    /// The context or the stream that it was made with.
    #[must_use]
    pub fn parent(&self) -> &P {
        &self.0.parent
    }

    /// The context that the handle belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        self.0.parent.context()
    }

    /// Gives up this owner, and releases the handle if it was the last. If clones remain, or graphs or buffers
    /// that need it, the error is [`InUse`](crate::ErrorKind::InUse) and names them.
    pub fn close(self) -> Result<()> {
        cleanup::close_shared(self.0)
    }

    pub(crate) fn key(&self) -> Key {
        Key::of(&self.0)
    }

    pub(crate) fn retained_by(&self, holder: Resource) -> Retained {
        Retained::new(holder, self.0.clone())
    }
}

impl Uses<'_, '_> {
    /// The work uses the handle, which is therefore released only after the work, and after any graph that
    /// captures it. Streams that need one handle do not wait for each other.
    pub fn needs<H: RawHandle, P: Parent>(&mut self, owner: &Owner<H, P>) {
        self.add(&owner.0, Access::Read);
    }

    /// Like [`needs`](Self::needs), for work that changes what the handle has on the device, such as a workspace
    /// or a generator's state. It is ordered as a write is, so streams and graph replays take turns with it.
    pub fn needs_exclusively<H: RawHandle, P: Parent>(&mut self, owner: &Owner<H, P>) {
        self.add(&owner.0, Access::Write);
    }
}

impl<H: RawHandle, P: Parent> Tracked for Owned<Held<H, P>> {
    fn history(&self) -> &History {
        &self.history
    }
}

impl<H: RawHandle, P: Parent> Release for Held<H, P> {
    fn can_wait(&self) -> bool {
        H::WAITS_FOR_CONTEXT || !self.history.dependencies(None, Access::Write).is_empty()
    }

    fn release(&mut self) -> Result<()> {
        let context = self.parent.context();
        let mut release_with = |release: fn(&mut H) -> Result<()>| {
            // SAFETY: this runs at most once. Afterwards no error is stale or asks for another try.
            let mut handle = unsafe { ManuallyDrop::take(&mut self.handle) };
            release_foreign(move || release(&mut handle))
        };
        let outcome = context.identity().activate_for_release(|| {
            // After a fault no work runs any more, so the handle can go all the same.
            let finished = self.history.wait(Access::Write);
            if finished.as_ref().is_err_and(|error| !error.is_sticky()) {
                return finished;
            }
            let _pass =
                H::WAITS_FOR_CONTEXT.then(|| context.pass(&format!("destroy {}", H::NAME))).transpose()?;
            first_error(finished, release_with(H::release))
        });
        match outcome {
            Err(lost) if lost.is_stale() => release_with(H::release_after_reset).and(Err(lost)),
            outcome => outcome,
        }
    }
}

impl<H: RawHandle, P: Parent> Deref for Owner<H, P> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.0.handle
    }
}

impl<H: RawHandle, P: Parent> Clone for Owner<H, P> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<H: RawHandle, P: Parent> fmt::Debug for Owner<H, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Owner").field("of", &H::NAME).field("context", self.context()).finish()
    }
}

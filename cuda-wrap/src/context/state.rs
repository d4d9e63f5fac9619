//! Values that live as long as a context has handles, one of each type.

use std::any::{Any, TypeId};
use std::sync::OnceLock;

use crate::cleanup::{every_step, release_foreign};
use crate::error::Result;

/// What a library keeps once for each context; see [`extend::state`](crate::extend::state).
///
/// It is dropped after the context's last handle and resource have gone. So it can hold raw handles, but no
/// `Context`, `Stream`, `Buffer` or `Owner` of that context, or neither would ever be released. One of the two
/// methods runs just before the drop, and its error goes to `Context::close` or the cleanup handler.
pub trait ContextState: Any + Send + Sync {
    /// Releases what it has of the context, which is alive and current. The work on streams that this crate made
    /// has finished; that on borrowed and default streams may not have.
    fn release(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs instead if other code has reset or destroyed the context, which must not be touched.
    fn release_after_reset(&mut self) -> Result<()> {
        Ok(())
    }
}

/// A list that only grows, and so is read without a lock.
#[derive(Default)]
pub(crate) struct States(OnceLock<Box<Link>>);

type Link = (TypeId, Box<dyn ContextState>, States);

impl States {
    pub(crate) fn get<T: ContextState + Default>(&self) -> &T {
        let new = || Box::new((TypeId::of::<T>(), Box::<T>::default() as _, Self::default()));
        let (id, first, rest) = &**self.0.get_or_init(new);
        // Comparing ids first spares a call through the table of every other state.
        let found = (*id == TypeId::of::<T>()).then(|| (&**first as &dyn Any).downcast_ref()).flatten();
        found.unwrap_or_else(|| rest.get())
    }

    /// Empties the list, oldest first.
    pub(super) fn release(&mut self, release: fn(&mut dyn ContextState) -> Result<()>) -> Result<()> {
        every_step(std::iter::from_fn(|| {
            let (_, mut first, rest) = *self.0.take()?;
            *self = rest;
            Some(release_foreign(move || release(&mut *first)))
        }))
    }
}

//! Lending a tensor to a consumer.
//!
//! Consumers call the deleter when their last reference goes, while their kernels may still run. So the deleter must
//! not let the memory be reused before that work is over. It cannot be an `extend::Owner`, which is leaked after the
//! driver's shutdown, and would then keep an imported tensor's own deleter from running.

use dlpark::ffi::DLTensor;
use dlpark::metadata::Dynamic;
use dlpark::{DlpackFlags, Managed, ManagedTensorBase};

use super::element::{self, Element};
use super::{Tensor, invalid};
use crate::cleanup::{Entry, Key, Owned, Release, Resource, ResourceKind, first_error};
use crate::error::{ErrorKind, Result};
use crate::ffi::fetch;
use crate::memory::Memory;
use crate::stream::{Access, Stream};
use crate::{checked, os, process};

impl<T: Element> Tensor<T> {
    /// Makes a managed tensor that keeps the memory alive until its deleter is called, as often as you like. `M` is
    /// one of DLPack's two forms; the legacy one has no read-only flag, so it refuses a read-only tensor. A capture
    /// refuses both.
    ///
    /// `consumer` is the stream that the consumer has [named](super::consumer_stream). It is made to wait for our
    /// pending work on the tensor. With `None` nothing is.
    ///
    /// The deleter can be called on any thread, also at exit. Our later uses of the memory, and its free, come after
    /// all that `consumer` has been given by then. That takes no wait if the stream is sure to be alive: one of ours,
    /// the legacy one, or one from [`Stream::borrow_raw_lasting`]. Otherwise the deleter waits for its whole context.
    ///
    /// If this code is in a shared library, that now stays loaded until the process exits.
    #[doc(alias = "to_dlpack", alias = "__dlpack__")]
    #[track_caller]
    pub fn export<M: ManagedTensorBase>(&self, consumer: Option<&Stream>) -> Result<Managed<M>> {
        let has_flags = M::from_parts(DLTensor::default(), std::ptr::null_mut(), None).version().is_some();
        if self.is_read_only && !has_flags {
            return Err(invalid(
                "the tensor is read-only, which the legacy DLManagedTensor cannot say; export a \
                 DLManagedTensorVersioned, which Python asks for with max_version=(1, 0), or a copy",
            ));
        }
        let description = Dynamic::compact(self.shape.as_slice()).prepare_as::<M>().map_err(|error| {
            invalid(format!("DLPack cannot describe the shape {:?}: {error}", self.shape))
        })?;
        let (access, flags) = match self.is_read_only {
            true => (Access::Read, DlpackFlags::READ_ONLY),
            false => (Access::Write, DlpackFlags::empty()),
        };
        let loan = Loan::new(&self.storage.span.memory, consumer, access)?;
        // The address is not split into an aligned base and an offset, since some consumers ignore the offset.
        let data = if self.is_empty() { std::ptr::null_mut() } else { self.as_ptr().as_mut_ptr().cast() };
        let mut managed = description.initialize(Box::new(loan));
        managed.set_data(data).set_device(self.device).set_dtype(element::dtype::<T>());
        // SAFETY: the loan keeps the elements, the shape is theirs, and the flags are true.
        unsafe {
            managed.set_flags_unchecked(flags);
            Ok(managed.finish())
        }
    }
}

/// What a managed tensor holds until its deleter is called.
struct Loan {
    _holds: Entry,
    consumer: Option<Stream>,
    access: Access,
    memory: Memory,
}

impl Loan {
    #[track_caller]
    fn new(memory: &Memory, consumer: Option<&Stream>, access: Access) -> Result<Owned<Self>> {
        let about = Resource::here(ResourceKind::LibraryHandle).with_name("a DLPack export");
        process::check_not_capturing("export a tensor")?;
        match consumer {
            Some(stream) => stream.begin_use(&|uses| uses.add(memory, access)).map(drop)?,
            None => memory.context.call(|| Ok(()))?,
        }
        os::stay_loaded();
        let _holds = Entry::unlisted(about, Key::of(memory));
        let loan = Self { _holds, consumer: consumer.cloned(), access, memory: memory.clone() };
        Ok(memory.context.own(loan, about))
    }

    /// The consumer's stream, if it cannot have been destroyed.
    fn lasting_consumer(&self) -> Option<&Stream> {
        self.consumer.as_ref().filter(|stream| stream.timeline().queue.allows_late_events())
    }

    /// Waits for all work in the consumer's context, which for a growing buffer need not be the memory's. `cuMemFree`
    /// does that without breaking other code's graph capture, which `cuCtxSynchronize` would.
    fn wait_for_context(&self) -> Result<()> {
        let context = self.consumer.as_ref().map_or(&self.memory.context, Stream::context);
        context.identity().activate_for_release(|| {
            // SAFETY: the out-pointer is valid.
            match fetch(|address| unsafe { checked::cuMemAlloc_v2(address, 1) }) {
                // SAFETY: the byte is ours, and nothing uses it.
                Ok(address) => unsafe { checked::cuMemFree_v2(address) },
                Err(error) if error.kind() == ErrorKind::OutOfMemory => context.wait_for_all(),
                Err(error) => Err(error),
            }
        })
    }
}

impl Release for Loan {
    fn can_wait(&self) -> bool {
        self.lasting_consumer().is_none()
    }

    fn release(&mut self) -> Result<()> {
        let outcome = match self.lasting_consumer() {
            Some(stream) => stream.end_use(&|uses| uses.add(&self.memory, self.access), true),
            None => self.wait_for_context(),
        };
        match outcome {
            Err(error) if error.may_leave_work_running() => first_error(Err(error), self.wait_for_context()),
            outcome => outcome,
        }
    }
}

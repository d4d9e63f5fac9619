//! The guard by which other code joins the stream ordering.

use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use bytemuck::Pod;

use super::{DevicePtr, DeviceSlice, Memory};
use crate::cleanup;
use crate::error::Result;
use crate::stream::{Access, Stream, Timeline};

/// A pointer for work that other code enqueues on one stream. The stream has been made to wait for what
/// the work conflicts with; dropping the guard, after the work is enqueued, makes later uses wait for it.
///
/// ```
/// use cuda_wrap::checked;
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let (ours, theirs) = (context.stream()?, context.stream()?);
/// let mut buffer = ours.zeros::<u32>(2)?;
///
/// let guard = buffer.write_on(&theirs)?;
/// // SAFETY: the buffer has two words, and the stream is the guard's.
/// context.scope(|| unsafe { checked::cuMemsetD32Async(guard.ptr().as_raw(), 7, 2, theirs.as_raw()) })?;
/// guard.finish()?;
/// assert_eq!(ours.download(&buffer)?, [7, 7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The buffer outlives the guard, and the guard stays on its thread:
///
/// ```compile_fail,E0505
/// # fn f(buffer: cuda_wrap::Buffer<u8>, stream: cuda_wrap::Stream) {
/// let guard = buffer.read_on(&stream);
/// drop(buffer);
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # fn f(guard: cuda_wrap::PtrGuard<'static, u8>) {
/// std::thread::spawn(move || drop(guard));
/// # }
/// ```
#[must_use = "the guard must live until the work is enqueued"]
pub struct PtrGuard<'a, T> {
    ptr: DevicePtr<T>,
    memory: &'a Memory,
    stream: &'a Stream,
    access: Access,
    /// `None` if the use began in a capture.
    timeline: Option<Arc<Timeline>>,
    /// The per-thread stream and a capture are this thread's.
    _not_send: PhantomData<*mut ()>,
}

impl<T: Pod> DeviceSlice<T> {
    /// A pointer for work on `stream` that only reads the elements.
    pub fn read_on<'a>(&'a self, stream: &'a Stream) -> Result<PtrGuard<'a, T>> {
        self.use_on(stream, Access::Read)
    }

    /// A pointer for work on `stream` that reads and writes the elements.
    pub fn write_on<'a>(&'a mut self, stream: &'a Stream) -> Result<PtrGuard<'a, T>> {
        self.use_on(stream, Access::Write)
    }

    fn use_on<'a>(&'a self, stream: &'a Stream, access: Access) -> Result<PtrGuard<'a, T>> {
        let memory = &self.span.memory;
        let timeline = stream.begin_use(&|uses| uses.add(memory, access))?;
        Ok(PtrGuard { ptr: self.as_ptr(), memory, stream, access, timeline, _not_send: PhantomData })
    }

    /// Blocks until all pending work on the buffer has finished, and returns its pointer, for code such as
    /// MPI that knows no streams. That code must have finished before the buffer is used again.
    pub fn synchronized_ptr(&self) -> Result<DevicePtr<T>> {
        self.wait(Access::Write).map(|()| self.as_ptr())
    }

    pub(super) fn wait(&self, access: Access) -> Result<()> {
        self.context().call_outside_capture("wait for a buffer", || self.span.memory.history.wait(access))
    }
}

impl<T> PtrGuard<'_, T> {
    /// The pointer to the first element.
    #[must_use]
    pub fn ptr(&self) -> DevicePtr<T> {
        self.ptr
    }

    /// Ends the use, and returns what a drop would give to the cleanup handler.
    pub fn finish(self) -> Result<()> {
        ManuallyDrop::new(self).end()
    }

    fn end(&mut self) -> Result<()> {
        let timeline = self.timeline.take();
        self.stream.end_use(&|uses| uses.add(self.memory, self.access), timeline.is_some())
    }
}

impl<T> Drop for PtrGuard<'_, T> {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            let about = self.memory.about();
            cleanup::report(
                &error.with_task(format!("ending a use of the {about}")).with_origin(about.origin()),
            );
        }
    }
}

impl<T> fmt::Debug for PtrGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PtrGuard").field("ptr", &self.ptr).field("stream", self.stream).finish()
    }
}

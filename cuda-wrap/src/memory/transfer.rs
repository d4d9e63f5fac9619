//! Copies that run on while the host does other work.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};
use std::{fmt, mem};

use bytemuck::Pod;

use super::staging::Direction;
use super::{DeviceSlice, Pinned, check_lengths};
use crate::cleanup::{Owned, Release, Resource, ResourceKind};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::process::{self, Mode};
use crate::stream::{Access, Fence, Position, Stream, Uses, Wait, Work, check_reached, polled_after_end};

/// A copy under way. It owns the pinned memory until [`wait`](Self::wait) gives it back, so forgetting it
/// is harmless. Dropping it waits for the copy and then drops the [`Pinned`]; if the copy's end cannot be
/// confirmed, the pinned memory is leaked.
///
/// `transfer.await` gives the memory back too. Once a future has been made for the transfer, or for a later point
/// of its stream, dropping it does not wait: a later call releases the memory, after the copy has ended.
///
/// ```
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let stream = context.stream()?;
/// let mut buffer = stream.zeros::<u32>(3)?;
///
/// let upload = stream.start_upload(context.pinned_from(&[1, 2, 3])?, &mut buffer)?;
/// let download = stream.start_download(&buffer, context.pinned_zeros(3)?)?;
/// // The host is free until here.
/// assert_eq!(*download.wait()?, *upload.wait()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// ```compile_fail,E0382
/// # fn f(stream: cuda_wrap::Stream, mut pinned: cuda_wrap::Pinned<u8>, mut buffer: cuda_wrap::Buffer<u8>) {
/// let transfer = stream.start_upload(pinned, &mut buffer);
/// pinned[0] = 1;
/// # }
/// ```
#[must_use = "dropping a transfer waits for it, and frees its pinned memory"]
pub struct Transfer<T: Pod>(Owned<Flight<T>>);

struct Flight<T> {
    pinned: Option<Pinned<T>>,
    end: Arc<Fence>,
    position: Position,
    /// Set while the release is the drop's own, and not that of a later call which catches up on it.
    is_in_drop: bool,
    context: Context,
}

/// What awaiting a [`Transfer`] polls. Cancelling it never waits, and the pinned memory stays until the copy has ended.
#[must_use = "a future does nothing unless it is awaited"]
pub struct TransferFuture<T: Pod> {
    transfer: Transfer<T>,
    // Last, so that it is what lets go of the context.
    wait: Wait,
}

/// A transfer that did not start, with its pinned memory. `?` turns it into an [`Error`].
pub struct TransferError<T> {
    error: Error,
    pinned: Option<Box<Pinned<T>>>,
}

impl Stream {
    /// Starts to copy `from` to `to`, which must be as long, and returns at once.
    #[doc(alias = "cuMemcpyHtoDAsync")]
    #[track_caller]
    pub fn start_upload<T: Pod>(
        &self,
        from: Pinned<T>,
        to: &mut DeviceSlice<T>,
    ) -> Result<Transfer<T>, TransferError<T>> {
        self.start(Direction::Up, from, to)
    }

    /// Starts to copy `from` to `to`, which must be as long, and returns at once.
    #[doc(alias = "cuMemcpyDtoHAsync")]
    #[track_caller]
    pub fn start_download<T: Pod>(
        &self,
        from: &DeviceSlice<T>,
        to: Pinned<T>,
    ) -> Result<Transfer<T>, TransferError<T>> {
        self.start(Direction::Down, to, from)
    }

    #[track_caller]
    fn start<T: Pod>(
        &self,
        direction: Direction,
        host: Pinned<T>,
        device: &DeviceSlice<T>,
    ) -> Result<Transfer<T>, TransferError<T>> {
        let (context, bytes) = (self.context(), device.bytes());
        let (lengths, access) = match direction {
            Direction::Up => (check_lengths(host.len(), device.len()), Access::Write),
            Direction::Down => (check_lengths(device.len(), host.len()), Access::Read),
        };
        let declare = |uses: &mut Uses<'_, '_>| uses.add(&device.span.memory, access);
        let mut running = false;
        let enqueue = || {
            // SAFETY: both ends have this size, and the pinned memory is kept until the copy has finished.
            unsafe {
                if bytes > 0 {
                    direction.enqueue(host.start().cast(), device.as_raw(), bytes, self.as_raw())?;
                    running = true;
                }
                self.in_lane(|| self.fence())
            }
        };
        let started = lengths
            .and_then(|()| context.check_owns("stream", host.about(), host.context().identity()))
            .and_then(|()| self.submit(Work::NotCapturable("copy from or to host memory"), declare, enqueue));
        match started {
            Ok((end, position)) => {
                let (pinned, end) = (Some(host), Arc::new(end));
                let flight = Flight { pinned, end, position, is_in_drop: false, context: context.clone() };
                Ok(Transfer(context.own(flight, Resource::here(ResourceKind::Transfer))))
            }
            Err(error) if running && self.synchronize().is_err() => {
                host.leak();
                Err(TransferError { error, pinned: None })
            }
            Err(error) => Err(TransferError { error, pinned: Some(Box::new(host)) }),
        }
    }
}

impl<T: Pod> Transfer<T> {
    /// Whether the copy has finished. It does not wait.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the fence's context is alive.
        self.0.context.call_outside_capture("query a transfer", || unsafe { self.0.end.is_reached() })
    }

    /// Blocks until the copy has finished, and gives back the pinned memory. After an error, as during a
    /// capture, the transfer is dropped, and the memory with it.
    pub fn wait(mut self) -> Result<Pinned<T>> {
        // SAFETY: the fence's context is alive.
        self.0.context.call_outside_capture("wait for a transfer", || unsafe { self.0.end.wait() })?;
        self.0.context.release_quick();
        Ok(self.0.pinned.take().expect("only this takes the memory"))
    }
}

impl<T: Pod> IntoFuture for Transfer<T> {
    type Output = Result<Pinned<T>>;
    type IntoFuture = TransferFuture<T>;

    fn into_future(self) -> TransferFuture<T> {
        let wait = Wait::for_fence(&self.0.context, self.0.end.clone(), self.0.position.clone());
        TransferFuture { transfer: self, wait }
    }
}

impl<T: Pod> Future for TransferFuture<T> {
    type Output = Result<Pinned<T>>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Self::Output> {
        ready!(self.wait.poll(task))?;
        Poll::Ready(self.transfer.0.pinned.take().ok_or_else(polled_after_end))
    }
}

impl<T: Pod> Drop for Transfer<T> {
    fn drop(&mut self) {
        self.0.is_in_drop = process::mode() == Mode::Normal;
    }
}

impl<T: Pod> Release for Flight<T> {
    fn can_wait(&self) -> bool {
        self.pinned.is_some() && !self.position.is_awaited()
    }

    fn release(&mut self) -> Result<()> {
        if self.pinned.is_none() {
            return Ok(());
        }
        let (is_awaited, is_in_drop) = (self.position.is_awaited(), mem::take(&mut self.is_in_drop));
        let outcome = match is_awaited {
            true => check_reached(&self.context, &self.end),
            // SAFETY: the fence's context is alive.
            false => self.context.identity().activate_for_release(|| unsafe { self.end.wait() }),
        };
        if is_awaited && outcome.is_ok() {
            self.pinned = self.pinned.take().and_then(Pinned::keep_for_reuse);
            if is_in_drop && self.pinned.is_some() {
                return Err(Error::new(ErrorKind::InCallback, "unpinning its memory would wait"));
            }
        }
        if is_awaited && outcome.as_ref().is_err_and(Error::is_temporary) {
            return outcome;
        }
        if let Some(pinned) = self.pinned.take_if(|_| matches!(&outcome, Err(error) if !error.is_stale())) {
            pinned.leak();
        }
        outcome
    }
}

impl<T: Pod> fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").field("context", &self.0.context).finish_non_exhaustive()
    }
}

impl<T: Pod> fmt::Debug for TransferFuture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TransferFuture").field(&self.transfer).finish()
    }
}

impl<T> TransferError<T> {
    /// Why the transfer did not start.
    #[must_use]
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The pinned memory, unless the driver failed in a way that may have left a copy running.
    #[must_use]
    pub fn into_pinned(self) -> Option<Pinned<T>> {
        self.pinned.map(|pinned| *pinned)
    }
}

impl<T> From<TransferError<T>> for Error {
    fn from(failed: TransferError<T>) -> Self {
        failed.error
    }
}

impl<T> fmt::Display for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for TransferError<T> {}

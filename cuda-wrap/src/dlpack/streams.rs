//! The numbers by which `__dlpack__(stream=…)` names streams.

use cuda_sys::driver::CUstream;

use super::invalid;
use crate::context::{Context, ContextKind};
use crate::error::{Error, ErrorKind, Result};
use crate::stream::Stream;

/// What to pass a producer as `__dlpack__(stream=…)`, so that it makes its tensor ready for `stream`.
///
/// A default stream's number names no context, so the producer takes it for the default stream of its own.
#[must_use]
pub fn stream_number(stream: &Stream) -> isize {
    // The driver's handles of the two default streams are the protocol's 1 and 2, and a `Stream` is never null.
    stream.as_raw() as isize
}

/// Borrows the stream that a consumer has passed as `__dlpack__(stream=…)`, for [`export`](super::Tensor::export).
///
/// | `number` | Means |
/// |---|---|
/// | `None`, 1 | the legacy default stream |
/// | 2 | the calling thread's default stream |
/// | above 2 | the address of a stream, which must be one of `context` |
/// | -1 | The consumer wants no ordering, and the result is `None` |
///
/// The protocol forbids any other number, 0 included. A default stream is refused in a context that this crate has
/// created, since the consumer would mean that of another context.
///
/// # Safety
///
/// A number above 2 is a stream, as [`Stream::borrow_raw`] needs it, until `export` has returned.
#[track_caller]
pub unsafe fn consumer_stream(context: &Context, number: Option<isize>) -> Result<Option<Stream>> {
    match number.unwrap_or(1) {
        -1 => Ok(None),
        number @ ..=0 => Err(invalid(format!(
            "{number} is not a DLPack stream; pass 1 for the legacy default stream, 2 for the per-thread one, a \
             stream's address, or -1 for no ordering"
        ))),
        1 | 2 if context.kind() == ContextKind::Created => Err(Error::new(
            ErrorKind::WrongContext,
            format!(
                "the consumer's default stream is not one of {context}; keep what you export in \
                 Device::primary_context"
            ),
        )),
        // SAFETY: the caller's promise, and every context has the default streams.
        number => unsafe { Stream::borrow_raw(context, number as CUstream) }.map(Some),
    }
}

//! Tensors to and from PyTorch, CuPy and anything else that speaks DLPack, without a copy.
//!
//! A [`Tensor`] is device memory with a shape. [`Tensor::import`] makes one from a *producer's* managed tensor, and
//! [`Tensor::export`] makes a managed tensor for a *consumer*. The managed tensors are those of the crate [`dlpark`].
//!
//! ```
//! use cuda_wrap::dlpack::{Tensor, dlpark};
//! # cuda_sim::select_driver()?;
//! let context = cuda_wrap::Device::get(0)?.primary_context()?;
//! let (ours, theirs) = (context.stream()?, context.stream()?);
//!
//! let matrix = Tensor::new(ours.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, &[2, 3])?;
//! let managed: dlpark::versioned::Dlpack = matrix.export(Some(&theirs))?;
//!
//! // SAFETY: `export` describes the memory truly, and has made it ready for this stream.
//! let same = unsafe { Tensor::<f32>::import(managed, &theirs) }?;
//! assert_eq!(same.shape(), [2, 3]);
//! assert_eq!(theirs.download(&same.slice(3..)?)?, [4.0, 5.0, 6.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The repository's `docs/dlpack.md` has the rules for streams and deleters, and the Python side.

mod element;
mod export;
mod import;
mod streams;
mod tensor;

pub use dlpark;
pub use element::Element;
pub use streams::{consumer_stream, stream_number};
pub use tensor::Tensor;

use crate::error::{Error, ErrorKind};

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

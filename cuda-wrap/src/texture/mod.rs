//! Arrays, the copies that fill them, and the textures and surfaces through which kernels reach them.
//!
//! A texture or a surface is a number that names a description of some memory. It shares that memory with its
//! owner, and a launch declares both: the object, so that it stays, and the memory, so that streams are ordered.

mod array;
mod array_handle;
mod extent;
mod object;
mod sampling;
mod surface;
mod texel;
mod volume;

pub use array::Array;
pub use object::Texture;
pub use sampling::{AddressMode, FilterMode, Sampling};
pub use surface::Surface;
pub use texel::Texel;
pub use volume::{Volume, VolumeMut};

use crate::error::{Error, ErrorKind};

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

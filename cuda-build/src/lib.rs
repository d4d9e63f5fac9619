#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod architecture;
mod arguments;
mod builder;
mod cargo;
mod checked_in;
mod compiler;
mod error;
mod fatbin;
mod host;
mod image;
mod jobs;
mod library;
mod link;
mod native;
mod nvcc;
mod ptx;
mod record;
mod selection;
mod signature;
mod source;
mod text;

pub use architecture::Architecture;
pub use builder::Build;
pub use error::{Error, ErrorKind, Result};
pub use nvcc::Nvcc;

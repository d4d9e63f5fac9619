//! Tells the kinds of image apart, and takes the PTX out of them.

mod cubin;
mod fatbin;
mod host;
mod lines;

use std::ffi::{CStr, c_void};
use std::slice::from_raw_parts;

use super::link::Inputs;
use super::{LoadError, LoadErrorKind};

const ELF_MAGIC: [u8; 4] = *b"\x7fELF";
const MAX_IMAGE_BYTES: usize = (1 << 31) - 1;

/// What an image is, by its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKind {
    /// PTX, or anything that is none of the others.
    Text,
    /// PTX and cubins for several architectures.
    Fatbin,
    /// Machine code.
    Cubin {
        /// It is a whole program, and not relocatable.
        linked: bool,
    },
    /// An object file of the host.
    Object,
    /// A static library of the host.
    Archive,
}

impl ImageKind {
    /// Fails only for a broken ELF header.
    pub fn of(image: &[u8]) -> Result<Self, LoadError> {
        Ok(if image.starts_with(&fatbin::MAGIC) {
            Self::Fatbin
        } else if image.starts_with(&object::archive::MAGIC) {
            Self::Archive
        } else if !image.starts_with(&ELF_MAGIC) {
            Self::Text
        } else if cubin::is_cubin(image)? {
            Self::Cubin { linked: cubin::is_linked(image) }
        } else {
            Self::Object
        })
    }
}

/// The record that nvcc puts in a host object for each fatbin.
#[repr(C)]
struct Wrapper {
    magic: [u8; 4],
    version: u32,
    fatbin: *const u8,
}

const WRAPPER_MAGIC: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();
/// A wrapper of this version is for linked code, and goes on with the address of a null-terminated list: the
/// fatbins that were linked.
const LINKED_VERSION: u32 = 2;

/// Returns the PTX in the contents of a file: text, with or without a final NUL, a fatbin, or a cubin that was built
/// with line information.
pub fn text_in(image: &[u8]) -> Result<String, LoadError> {
    if matches!(ImageKind::of(image)?, ImageKind::Object | ImageKind::Archive) {
        return Err(LoadError::new(LoadErrorKind::InvalidImage, "the image is a file for the host's linker"));
    }
    inputs_in(image)?.into_text()
}

/// Reads what [`text_in`] does, and also an object file or an archive.
pub(crate) fn inputs_in(image: &[u8]) -> Result<Inputs, LoadError> {
    let mut inputs = Inputs::default();
    match ImageKind::of(image)? {
        ImageKind::Text => inputs.add_text(before_nul(image))?,
        ImageKind::Fatbin => fatbin::read(image, &mut inputs)?,
        ImageKind::Cubin { .. } => cubin::read(image, &mut inputs)?,
        ImageKind::Object => host::read_object(image, &mut inputs)?,
        ImageKind::Archive => host::read_archive(image, &mut inputs)?,
    }
    Ok(inputs)
}

/// Returns the PTX in an image that is known only by its address.
///
/// # Safety
/// `image` points to NUL-terminated text, a whole fatbin or its wrapper, or a whole cubin.
pub unsafe fn text_at(image: *const c_void) -> Result<String, LoadError> {
    // SAFETY: the caller promises one of these images, and a wrapper's addresses are those of whole fatbins.
    unsafe {
        if !starts_with(image.cast(), WRAPPER_MAGIC) {
            return text_in(bytes_at(image.cast())?);
        }
        let Wrapper { version, fatbin, .. } = image.cast::<Wrapper>().read_unaligned();
        let whole = || text_in(bytes_at(fatbin)?);
        if version != LINKED_VERSION {
            return whole();
        }
        // With link-time optimisation, only the result can have PTX.
        let list = image.cast::<Wrapper>().add(1).cast::<*const *const u8>().read_unaligned();
        linked(list).or_else(|error| whole().map_err(|_| error))
    }
}

/// # Safety
/// `list` is null, or a null-terminated list of the addresses of whole fatbins.
unsafe fn linked(list: *const *const u8) -> Result<String, LoadError> {
    let mut inputs = Inputs::default();
    // SAFETY: the caller's promise.
    unsafe {
        let fatbins = (0..).map_while(|index| (!list.is_null()).then(|| list.add(index).read()));
        for fatbin in fatbins.take_while(|fatbin| !fatbin.is_null()) {
            inputs.append(inputs_in(bytes_at(fatbin)?)?)?;
        }
    }
    inputs.into_text()
}

/// # Safety
/// `start` is null, or points to NUL-terminated text, a whole fatbin or a whole cubin.
unsafe fn bytes_at<'a>(start: *const u8) -> Result<&'a [u8], LoadError> {
    if start.is_null() {
        return Err(malformed("fatbin", "its wrapper holds a null pointer"));
    }
    // SAFETY: each kind of image starts with its header, which has its length.
    unsafe {
        Ok(if starts_with(start, fatbin::MAGIC) {
            from_raw_parts(start, fatbin::extent(from_raw_parts(start, fatbin::HEADER_BYTES))?.end)
        } else if starts_with(start, ELF_MAGIC) {
            from_raw_parts(start, cubin::length(&*start.cast())?)
        } else {
            CStr::from_ptr(start.cast()).to_bytes()
        })
    }
}

/// # Safety
/// `start` points to four bytes, or to NUL-terminated text.
unsafe fn starts_with(start: *const u8, magic: [u8; 4]) -> bool {
    // SAFETY: no magic number holds a NUL, so the comparison stops inside the text.
    (0..4).all(|at| unsafe { *start.add(at) } == magic[at])
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}

fn malformed(what: &str, cause: impl std::fmt::Display) -> LoadError {
    LoadError::new(LoadErrorKind::InvalidImage, format!("the {what} is malformed: {cause}"))
}

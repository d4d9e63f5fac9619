//! The work of a library's stand-in: a closure that runs on the CPU where the real library runs a kernel.

#![allow(dead_code, reason = "each library is behind a feature")]

use cuda_ptx::Touch;

use crate::driver::prelude::*;
use crate::report::say;

pub(crate) struct Routine {
    /// The function that enqueued it.
    pub name: &'static str,
    pub context: Handle,
    /// Other streams or processes may wait for it, so it also runs when its own program does not.
    pub has_peers: bool,
    /// Runs under the driver's lock, once for each replay. `NOT_READY` holds the stream, and the body is tried
    /// again later. Any other error is a sticky fault.
    pub body: Box<dyn Fn(&Memory<'_>) -> Status + Send + Sync>,
}

/// A type that is only bytes.
///
/// # Safety
/// It has no padding, and every bit pattern is a value.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    // SAFETY: they are numbers.
    ($($ty:ty)*) => { $(unsafe impl Plain for $ty {})* };
}
plain!(u8 i8 u16 i16 u32 i32 u64 i64 f32 f64);

// SAFETY: an array has no padding between its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The memory that a routine can reach. A range must lie within one allocation, and start at a multiple of its
/// element's size; otherwise the routine faults as a kernel would.
pub(crate) struct Memory<'a> {
    name: &'static str,
    find: &'a dyn Fn(u64, usize, Touch) -> Option<*mut u8>,
}

impl<'a> Memory<'a> {
    /// # Safety
    /// `find` takes an address, a number of bytes and their use. What it returns is valid for so many, while this
    /// lives.
    pub unsafe fn new(name: &'static str, find: &'a dyn Fn(u64, usize, Touch) -> Option<*mut u8>) -> Self {
        Self { name, find }
    }

    pub fn read<T: Plain>(&self, address: u64, len: usize) -> Status<Vec<T>> {
        let (host, mut values) = (self.locate::<T>(address, len, Touch::Read)?, Vec::<T>::with_capacity(len));
        // SAFETY: both have room for `len` elements, and any bytes make a `T`.
        unsafe {
            host.copy_to(values.as_mut_ptr().cast(), len * size_of::<T>());
            values.set_len(len);
        }
        Ok(values)
    }

    pub fn write<T: Plain>(&self, address: u64, values: &[T]) -> Status {
        let host = self.locate::<T>(address, values.len(), Touch::Write)?;
        // SAFETY: the range has room for the values.
        unsafe { host.copy_from(values.as_ptr().cast(), size_of_val(values)) };
        Ok(())
    }

    /// Checks a range of bytes and leaves garbage at its start, as a library does with its workspace.
    pub fn scribble(&self, address: u64, len: usize) -> Status {
        let last = address.saturating_add(len.saturating_sub(1) as u64);
        self.write(address, &[0xa5u8; 256][..len.min(256)])?;
        self.locate::<u8>(last, len.min(1), Touch::Read).map(drop)
    }

    pub fn check_alignment(&self, address: u64, alignment: usize) -> Status {
        ensure(address.is_multiple_of(alignment as u64), CUresult::CUDA_ERROR_MISALIGNED_ADDRESS).inspect_err(
            |_| say(format_args!("{} needs {address:#x} aligned to {alignment} bytes", self.name)),
        )
    }

    fn locate<T>(&self, address: u64, len: usize, touch: Touch) -> Status<*mut u8> {
        let (name, size) = (self.name, size_of::<T>());
        if len == 0 {
            return Ok(std::ptr::dangling_mut());
        }
        self.check_alignment(address, size)?;
        len.checked_mul(size).and_then(|bytes| (self.find)(address, bytes, touch)).ok_or_else(|| {
            say(format_args!("{name} uses {len} × {size} bytes at {address:#x}, which no allocation holds"));
            ILLEGAL_ADDRESS
        })
    }
}

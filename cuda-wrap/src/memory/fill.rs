//! Setting every element to one value.

use bytemuck::Pod;
use cuda_sys::driver::{CUdeviceptr, CUstream};

use super::DeviceSlice;
use crate::checked;
use crate::error::Result;
use crate::stream::{Access, Stream, Work};

impl Stream {
    /// Sets every element to `value`, in the stream's order.
    #[doc(alias = "cuMemsetD8Async", alias = "cuMemsetD32Async", alias = "memset")]
    pub fn fill<T: Pod>(&self, slice: &mut DeviceSlice<T>, value: T) -> Result<()> {
        self.repeat(Work::Capturable, slice, bytemuck::bytes_of(&value))
    }

    /// Fills with a pattern whose length divides the element's.
    pub(crate) fn repeat<T: Pod>(
        &self,
        work: Work,
        slice: &mut DeviceSlice<T>,
        pattern: &[u8],
    ) -> Result<()> {
        self.submit(
            work,
            |uses| uses.add(&slice.span.memory, Access::Write),
            // SAFETY: these are the slice's own bytes, and the stream is alive.
            || unsafe { enqueue(slice.as_raw(), slice.bytes(), pattern, self.as_raw()) },
        )
    }
}

/// Repeats `pattern` by fills and device copies alone, which a graph can hold.
///
/// # Safety
///
/// `stream` may write `bytes` at `address`, and they hold a whole number of patterns.
unsafe fn enqueue(address: CUdeviceptr, bytes: usize, pattern: &[u8], stream: CUstream) -> Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let mut units =
        [1, 2, 4].into_iter().filter(|&unit| (address as usize | pattern.len()).is_multiple_of(unit));
    // SAFETY: each call stays within the bytes, at an address that is aligned to its unit.
    unsafe {
        let set = |offset: usize, unit: &[u8], count| {
            let to = address + offset as CUdeviceptr;
            match *unit {
                [a, b, c, d] => {
                    checked::cuMemsetD32Async(to, u32::from_ne_bytes([a, b, c, d]), count, stream)
                }
                [a, b] => checked::cuMemsetD16Async(to, u16::from_ne_bytes([a, b]), count, stream),
                _ => checked::cuMemsetD8Async(to, unit[0], count, stream),
            }
        };
        if let Some(unit) =
            units.clone().find(|&unit| pattern.chunks(unit).all(|part| part == &pattern[..unit]))
        {
            return set(0, &pattern[..unit], bytes / unit);
        }
        // Write the first element, and then double what is there.
        let unit = units.next_back().unwrap_or(1);
        for (index, part) in pattern.chunks(unit).enumerate() {
            set(index * unit, part, 1)?;
        }
        let mut done = pattern.len();
        while done < bytes {
            let more = done.min(bytes - done);
            checked::cuMemcpyDtoDAsync_v2(address + done as CUdeviceptr, address, more, stream)?;
            done += more;
        }
    }
    Ok(())
}

//! Device, managed and pinned memory, and the copies between them.

mod allocate;
mod allocation;
mod attributes;
mod buffer;
mod captured;
mod cast;
mod chunks;
mod copy;
mod download;
mod fill;
mod foreign;
mod free_list;
mod host_block;
mod managed;
mod pages;
mod pinned;
mod pitched;
mod place;
mod placement;
mod pointer;
mod pool;
mod pooled;
mod ptr_guard;
mod raw_pool;
mod refused;
mod registered;
mod reserves;
mod rows;
mod search;
mod shared;
mod slice;
mod staging;
mod transfer;
mod upload;
mod warm_up;

use std::ops::{Bound, Range, RangeBounds};

pub(crate) use allocate::allocate_plain;
pub(crate) use allocation::{Allocation, Backing, Memory};
pub use buffer::Buffer;
pub(crate) use copy::room_to_download;
pub use download::Download;
pub use managed::Managed;
pub use pinned::Pinned;
pub use pitched::Pitched;
pub use place::{Destination, Source};
pub(crate) use place::{Place, by_deref, sealed};
pub use placement::{Advice, MemoryLocation};
pub use pointer::DevicePtr;
pub use pool::PoolUsage;
pub use ptr_guard::PtrGuard;
pub use refused::Refused;
pub use registered::Registered;
pub(crate) use rows::Shape;
pub use rows::{Rows, RowsMut};
pub use shared::SharedBuffer;
pub use slice::{DeviceSlice, View, ViewMut};
pub(crate) use slice::{Span, derefs_to_slice};
pub use transfer::{Transfer, TransferError, TransferFuture};
#[cfg(feature = "runtime")]
pub(crate) use {buffer::about, copy::declare};

use crate::error::{Error, ErrorKind, Result};

/// The driver aligns every allocation to this.
const MAX_ALIGNMENT: usize = 256;

/// The size of `len` elements, if memory can have it.
pub(crate) fn byte_size<T>(len: usize) -> Result<usize> {
    let (size, alignment) = (size_of::<T>(), align_of::<T>());
    if alignment > MAX_ALIGNMENT {
        let message =
            format!("the element type is aligned to {alignment} bytes; the limit is {MAX_ALIGNMENT}");
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    len.checked_mul(size).filter(|&bytes| isize::try_from(bytes).is_ok()).ok_or_else(|| {
        Error::new(ErrorKind::InvalidInput, format!("size overflow: {len} elements of {size} bytes each"))
    })
}

/// Checks a range against a length; `unit` names what they count.
pub(crate) fn resolve(range: impl RangeBounds<usize>, len: usize, unit: &str) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::new(
            ErrorKind::InvalidInput,
            format!("the range {start}..{end} is not within {len} {unit}"),
        ));
    }
    Ok(start as usize..end as usize)
}

pub(crate) fn check_lengths(source: usize, destination: usize) -> Result<()> {
    if source == destination {
        return Ok(());
    }
    let message =
        format!("length mismatch: the source has {source} elements and the destination {destination}");
    Err(Error::new(ErrorKind::InvalidInput, message))
}

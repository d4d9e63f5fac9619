//! Host memory, and what it holds when it is fresh.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::settings::settings;

/// What fresh and freed memory holds.
pub(crate) fn garbage() -> u8 {
    if settings().zeroed_memory { 0 } else { 0xa5 }
}

/// Device memory is filled with garbage in pieces of this size when they are first touched, so that memory
/// which is merely allocated costs the host nothing.
pub(super) const PIECE: usize = 64 << 10;

/// Zeroed host memory. It is aligned by hand, because the allocator leaves the pages of a large block untouched
/// only when it is asked for a small alignment.
pub(super) struct Block {
    base: NonNull<u8>,
    layout: Layout,
    pub start: *mut u8,
}

// SAFETY: a block owns its memory.
unsafe impl Send for Block {}

impl Block {
    pub fn new(len: usize, alignment: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len.checked_add(alignment)?, 1).ok()?;
        // SAFETY: the size is at least `alignment`, which is not zero.
        let base = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        let start = base.as_ptr().map_addr(|address| address.next_multiple_of(alignment));
        Some(Self { base, layout, start })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) };
    }
}

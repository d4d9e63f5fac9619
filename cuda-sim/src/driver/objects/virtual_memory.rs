//! Reserved addresses, and the memory that can be mapped to them. A mapping is an allocation of its own kind.

use crate::driver::backing::storage::Storage;
use crate::driver::prelude::*;

/// From `cuMemAddressReserve`. It belongs to no context or device.
pub(crate) struct AddressRange {
    pub storage: Arc<Storage>,
    pub _tracked: Tracked,
}

/// From `cuMemCreate`. It lives while it has a handle or is mapped.
pub(crate) struct PhysicalMemory {
    pub device: usize,
    pub len: usize,
    pub handles: usize,
    pub is_mapped: bool,
    /// Its contents between two mappings.
    pub saved: Option<Arc<Storage>>,
    pub _tracked: Tracked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mapping {
    pub memory: Handle,
    /// One bit for each device.
    readers: u64,
    writers: u64,
}

impl Mapping {
    pub fn closed(memory: Handle) -> Self {
        Self { memory, readers: 0, writers: 0 }
    }

    /// A device's `CUmemAccess_flags`: 0, 1 to read, or 3 to write too.
    pub fn access(self, device: usize) -> u32 {
        (self.readers >> device & 1 | (self.writers >> device & 1) << 1) as u32
    }

    pub fn set_access(&mut self, device: usize, flags: u32) {
        self.readers = self.readers & !(1 << device) | u64::from(flags & 1) << device;
        self.writers = self.writers & !(1 << device) | u64::from(flags >> 1) << device;
    }

    pub fn is_closed(self) -> bool {
        self.readers == 0
    }
}

//! An allocation, and the kinds of memory.

use super::placement::Placement;
use super::virtual_memory::Mapping;
use crate::driver::backing::address_space::ALIGNMENT;
use crate::driver::backing::storage::Storage;
use crate::driver::prelude::*;

pub(crate) struct Allocation {
    pub kind: Kind,
    /// Never reused, unlike the address.
    pub id: u64,
    pub device: usize,
    /// The context whose destruction frees it. Memory of pools and graphs has none.
    pub context: Option<Handle>,
    pub storage: Arc<Storage>,
    /// A stream-ordered free is queued: earlier work may still use the memory, but new calls may not.
    pub freed: bool,
    /// `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`, which is only remembered.
    pub sync_memops: bool,
    pub placement: Placement,
    pub tracked: Option<Tracked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Managed,
    Pinned {
        flags: c_uint,
    },
    Registered {
        flags: c_uint,
    },
    Pooled(Handle),
    /// From `cuMemMap`. It ends only with `cuMemUnmap`.
    Mapped(Mapping),
    /// A `.global` or `.const` variable of a module.
    Variable {
        managed: bool,
    },
    /// Another process's memory, opened this many times.
    Imported {
        opens: usize,
    },
    /// An address of a graph. It is `live` from a launch until it is freed.
    Graph {
        live: bool,
        /// A bit for each other device that may access it.
        peers: u64,
    },
}

impl Kind {
    pub fn is_host(self) -> bool {
        matches!(self, Self::Pinned { .. } | Self::Registered { .. })
    }

    pub fn is_managed(self) -> bool {
        matches!(self, Self::Managed | Self::Variable { managed: true })
    }

    /// Whether it is a mapping that no device has been given access to.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Mapped(mapping) if mapping.is_closed())
    }

    pub fn is_host_visible(self) -> bool {
        self.is_host() || self.is_managed()
    }

    /// How much of the device's memory an allocation takes for itself. Pools and graphs take theirs as a whole.
    pub fn charge(self, len: usize) -> Option<usize> {
        match self {
            Self::Plain => len.checked_next_multiple_of(ALIGNMENT),
            _ => Some(0),
        }
    }

    pub fn resource(self) -> Option<ResourceKind> {
        match self {
            Self::Plain => Some(ResourceKind::DeviceMemory),
            Self::Managed => Some(ResourceKind::ManagedMemory),
            Self::Pinned { .. } => Some(ResourceKind::PinnedMemory),
            Self::Registered { .. } => Some(ResourceKind::Registration),
            Self::Pooled(_) => Some(ResourceKind::PooledMemory),
            Self::Imported { .. } => Some(ResourceKind::IpcMapping),
            Self::Variable { .. } | Self::Graph { .. } | Self::Mapped(_) => None,
        }
    }
}

impl Allocation {
    pub fn len(&self) -> usize {
        self.storage.len()
    }
}

pub(crate) const READ_ONLY: c_uint = 8;

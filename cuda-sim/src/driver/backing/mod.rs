//! The host resources that stand in for device memory.
//!
//! A device address is only a number, which [`address_space`] hands out. No host memory lies there, so a host that
//! dereferences it crashes as it would with a GPU. The bytes are in a [`storage::Storage`], which the allocation and
//! all queued work on it share. Exporting an allocation moves its bytes into [`shared`] memory, which other processes
//! can map.

pub(crate) mod address_space;
pub(crate) mod block;
pub(crate) mod reserved;
pub(crate) mod shared;
pub(crate) mod storage;

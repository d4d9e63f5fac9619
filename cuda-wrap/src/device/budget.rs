//! How much memory this crate holds on a device, and may hold.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Bytes, Error, ErrorKind, Result};

const UNLIMITED: usize = usize::MAX;

pub(crate) struct Budget {
    device: usize,
    used: AtomicUsize,
    limit: AtomicUsize,
}

/// Bytes that count as used until this is dropped.
pub(crate) struct Reservation {
    budget: &'static Budget,
    bytes: usize,
}

impl Budget {
    pub(super) fn new(device: usize, limit: Option<usize>) -> Self {
        Self { device, used: AtomicUsize::new(0), limit: AtomicUsize::new(limit.unwrap_or(UNLIMITED)) }
    }

    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub(crate) fn limit(&self) -> Option<usize> {
        Some(self.limit.load(Relaxed)).filter(|&limit| limit != UNLIMITED)
    }

    pub(super) fn set_limit(&self, limit: Option<usize>) {
        self.limit.store(limit.unwrap_or(UNLIMITED), Relaxed);
    }

    pub(crate) fn reserve(&'static self, bytes: usize) -> Result<Reservation> {
        let limit = self.limit.load(Relaxed);
        let add = |used: usize| used.checked_add(bytes).filter(|&sum| sum <= limit);
        match self.used.fetch_update(Relaxed, Relaxed, add) {
            Ok(_) => Ok(Reservation { budget: self, bytes }),
            Err(used) => {
                let (device, bytes, limit, used) = (self.device, Bytes(bytes), Bytes(limit), Bytes(used));
                Err(Error::new(
                    ErrorKind::MemoryLimit,
                    format!(
                        "the memory limit on device {device} is {limit}, {used} are in use, and {bytes} were \
                         requested; free some, or raise CUDA_WRAP_MEMORY_LIMIT or Device::set_memory_limit"
                    ),
                ))
            }
        }
    }
}

impl Reservation {
    /// Takes in another reservation on the same device.
    pub(crate) fn merge(mut self, mut other: Self) -> Self {
        self.bytes += std::mem::take(&mut other.bytes);
        self
    }

    /// Gives back what it has beyond `bytes`.
    pub(crate) fn truncate(&mut self, bytes: usize) {
        let excess = Self { budget: self.budget, bytes: self.bytes.saturating_sub(bytes) };
        self.bytes -= excess.bytes;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

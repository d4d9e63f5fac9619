//! Reads and writes of the host's memory on a kernel's behalf.
//!
//! Blocks and kernels may run on several threads, and the host may poll what they write. So every access is atomic,
//! and a kernel's race gives it a stale value at worst. Loads acquire and stores release, which costs nothing on x86
//! and covers every ordering of PTX short of a fence.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Keeps other threads' ordered accesses of vectors out. PTX makes only each element atomic, but a GPU moves up to 16
/// bytes at once, and CUB's scans rely on that to pass a value with its flag.
pub(super) fn whole_vectors() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads an unsigned number of 1, 2, 4 or 8 bytes.
///
/// # Safety
/// `host` is aligned to that many bytes, and valid for reads of them.
#[inline(always)]
pub(super) unsafe fn read_aligned(host: *const u8, bytes: usize) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => (*(host as *const AtomicU8)).load(Acquire) as u64,
            2 => (*(host as *const AtomicU16)).load(Acquire) as u64,
            4 => (*(host as *const AtomicU32)).load(Acquire) as u64,
            _ => (*(host as *const AtomicU64)).load(Acquire),
        }
    }
}

/// Writes the low 1, 2, 4 or 8 bytes of a number.
///
/// # Safety
/// `host` is aligned to that many bytes, and valid for writes of them.
#[inline(always)]
pub(super) unsafe fn write_aligned(host: *mut u8, bytes: usize, value: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => (*(host as *const AtomicU8)).store(value as u8, Release),
            2 => (*(host as *const AtomicU16)).store(value as u16, Release),
            4 => (*(host as *const AtomicU32)).store(value as u32, Release),
            _ => (*(host as *const AtomicU64)).store(value, Release),
        }
    }
}

/// Reads an unsigned number of 1, 2, 4 or 8 bytes.
///
/// # Safety
/// `host` is valid for reads of that many bytes.
#[inline(always)]
pub(super) unsafe fn read(host: *const u8, bytes: usize) -> u64 {
    // SAFETY: the caller's promise; a single byte is always aligned.
    unsafe {
        if host as usize & (bytes - 1) == 0 {
            return read_aligned(host, bytes);
        }
        (0..bytes).rfold(0, |value, at| value << 8 | read_aligned(host.add(at), 1))
    }
}

/// Writes the low 1, 2, 4 or 8 bytes of a number.
///
/// # Safety
/// `host` is valid for writes of that many bytes.
#[inline(always)]
pub(super) unsafe fn write(host: *mut u8, bytes: usize, value: u64) {
    // SAFETY: the caller's promise; a single byte is always aligned.
    unsafe {
        if host as usize & (bytes - 1) == 0 {
            return write_aligned(host, bytes, value);
        }
        (0..bytes).for_each(|at| write_aligned(host.add(at), 1, value >> (8 * at)));
    }
}

/// Replaces a number of 2, 4 or 8 bytes, and returns the old one and the new. `contended` says that other threads or
/// processes may reach the memory.
///
/// # Safety
/// `host` is valid for reads and writes of that many bytes.
pub(super) unsafe fn update(
    host: *mut u8,
    bytes: usize,
    contended: bool,
    change: impl Fn(u64) -> u64,
) -> (u64, u64) {
    let mut new = 0;
    let mut change = |old| {
        new = change(old) & u64::MAX >> (64 - 8 * bytes);
        new
    };
    macro_rules! atomically {
        ($atomic:ty) => {{
            let (Ok(old) | Err(old)) = <$atomic>::from_ptr(host.cast())
                .fetch_update(SeqCst, SeqCst, |old| Some(change(old.into()) as _));
            old.into()
        }};
    }
    // SAFETY: the caller's promise, and the atomics are used only where `host` is aligned for them.
    let old = unsafe {
        match (bytes, contended && host.addr() & (bytes - 1) == 0) {
            (2, true) => atomically!(AtomicU16),
            (4, true) => atomically!(AtomicU32),
            (8, true) => atomically!(AtomicU64),
            _ => {
                let old = read(host, bytes);
                write(host, bytes, change(old));
                old
            }
        }
    };
    (old, new)
}

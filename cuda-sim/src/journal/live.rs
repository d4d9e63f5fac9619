//! The number and the size of the live resources of each kind.
//!
//! The file is mapped, so that a change costs no system call and a program may close every descriptor.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use crate::process::{forked, lock};

const LINE_BYTES: usize = 80;
/// More than there are kinds of resource.
const KINDS: usize = 64;

struct Table {
    lines: &'static mut [[u8; LINE_BYTES]; KINDS],
    /// The count and the bytes of each kind.
    totals: [(isize, isize); KINDS],
}

static TABLE: LazyLock<Option<Mutex<Table>>> = LazyLock::new(|| {
    let lines = map(&super::path(".live")?).inspect_err(super::warn).ok()?;
    Some(Mutex::new(Table { lines, totals: [(0, 0); KINDS] }))
});

fn map(path: &Path) -> io::Result<&'static mut [[u8; LINE_BYTES]; KINDS]> {
    // Real blocks, since a full disk would crash a write to a hole.
    std::fs::write(path, [b'\n'; LINE_BYTES * KINDS])?;
    let file = File::options().read(true).write(true).open(path)?;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: a new mapping disturbs no other.
    let start = unsafe {
        libc::mmap(std::ptr::null_mut(), LINE_BYTES * KINDS, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
    };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the mapping has this size and stays for ever, and no other process writes to the file.
    Ok(unsafe { &mut *start.cast() })
}

/// Counts a resource as made, with a `change` of 1, or as released, with -1. Each kind has an `index` of its own.
pub(crate) fn count(index: usize, kind: &dyn std::fmt::Debug, bytes: usize, change: isize) {
    // A forked child shares the mapping, but the resources are its parent's.
    let Some(table) = TABLE.as_ref().filter(|_| !forked()) else { return };
    let Table { lines, totals } = &mut *lock(table);
    let (alive, size) = &mut totals[index];
    *alive += change;
    *size += change * bytes as isize;
    let line = format!("{:width$}\n", format!("{kind:?} {alive} {size}"), width = LINE_BYTES - 1);
    lines[index].copy_from_slice(line.as_bytes());
}

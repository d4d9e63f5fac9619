//! Whether only this user can have written a file or a directory whose contents will run.

use std::fs::Metadata;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;

#[cfg(unix)]
pub(super) fn user() -> u32 {
    // SAFETY: the call has no conditions.
    unsafe { libc::geteuid() }
}

/// Elsewhere each user has a temporary directory of their own.
#[cfg(not(unix))]
pub(super) fn user() -> u32 {
    0
}

#[cfg(unix)]
pub(super) fn check_private(metadata: &Metadata) -> io::Result<()> {
    if metadata.uid() != user() {
        Err(io::Error::other("it belongs to another user, who could put code there"))
    } else if metadata.mode() & 0o022 != 0 {
        Err(io::Error::other("other users can write to it, and so put code there; run chmod go-w on it"))
    } else {
        Ok(())
    }
}

#[cfg(not(unix))]
pub(super) fn check_private(_: &Metadata) -> io::Result<()> {
    Ok(())
}

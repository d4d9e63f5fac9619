//! The cache's files. There are no locks: an entry appears whole, by a rename, and never changes.

use std::fs::{self, DirBuilder, DirEntry, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::process;
use std::time::SystemTime;

use super::key::Key;
use crate::error::Bytes;
use crate::nvrtc::private::check_private;

const ENTRY: &str = "entry";
/// A file that is being written, or whose writer died. It counts, and ages out, as entries do.
const PARTIAL: &str = "partial";

/// Creates the directory if it is missing, and checks that it is private.
pub(super) fn prepare(directory: &Path) -> io::Result<()> {
    directory.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(directory)?;
    check_private(&fs::metadata(directory)?)
}

/// Reads an entry that only this user can have written, and marks it as used.
pub(super) fn read(directory: &Path, key: &Key, limit: u64) -> io::Result<Vec<u8>> {
    let mut options = File::options();
    // Opening a pipe would block.
    #[cfg(unix)]
    options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    #[cfg(windows)]
    options.write(true); // Setting the time needs it.
    let mut file = options.read(true).open(directory.join(format!("{key}.{ENTRY}")))?;
    // The open file is what is checked, so replacing the directory gains nobody anything.
    let metadata = file.metadata()?;
    check_private(&metadata)?;
    if !metadata.is_file() || metadata.len() > limit {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // A cache on a read-only disk still serves.
    let _ = file.set_modified(SystemTime::now());
    Ok(bytes)
}

/// Adds an entry, and removes old ones to stay within `limit`. It does not sync: after a crash, the hash
/// tells what is whole.
pub(super) fn write(directory: &Path, key: &Key, bytes: &[u8], limit: u64) -> io::Result<()> {
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("its {} are over the limit of {limit}", Bytes(bytes.len()))));
    }
    prepare(directory)?;
    let unique = RandomState::new().hash_one(process::id());
    let partial = directory.join(format!("{key}{unique:016x}.{PARTIAL}"));
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    let mut file = options.write(true).create_new(true).open(&partial)?;
    // The file system's own clock is too coarse to order this against a recent hit.
    let written = file.write_all(bytes).map(|()| drop(file.set_modified(SystemTime::now())));
    drop(file);
    let renamed = written.and_then(|()| fs::rename(&partial, directory.join(format!("{key}.{ENTRY}"))));
    if renamed.is_err() {
        let _ = fs::remove_file(&partial);
    }
    renamed.and(evict(directory, limit))
}

/// Other processes may be doing the same, so a file that has gone is no error.
fn evict(directory: &Path, limit: u64) -> io::Result<()> {
    let describe = |file: DirEntry| {
        let metadata = file.metadata().ok().filter(Metadata::is_file)?;
        Some((metadata.modified().ok()?, metadata.len(), file.path()))
    };
    let mut files: Vec<_> = fs::read_dir(directory)?.flatten().filter(is_ours).filter_map(describe).collect();
    let mut total: u64 = files.iter().map(|(_, size, _)| size).sum();
    files.sort_unstable();
    for (_, size, path) in files {
        if total <= limit {
            break;
        }
        if fs::remove_file(path).err().is_none_or(|error| error.kind() == io::ErrorKind::NotFound) {
            total -= size;
        }
    }
    Ok(())
}

fn is_ours(file: &DirEntry) -> bool {
    file.file_name().to_str().and_then(|name| name.split_once('.')).is_some_and(|(stem, extension)| {
        matches!((stem.len(), extension), (64, ENTRY) | (80, PARTIAL))
            && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

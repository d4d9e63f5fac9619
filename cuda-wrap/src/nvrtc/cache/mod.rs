//! Compiled programs on disk.

mod defaults;
mod entry;
mod files;
mod hasher;
mod includes;
mod key;

use std::io;
use std::path::{self, Path, PathBuf};

use key::Key;

use super::target::Target;
use super::{Compiled, Program};
use crate::error::{Error, ErrorKind, Result};

const SUBDIRECTORY: &str = "cuda-wrap-nvrtc";
const DEFAULT_LIMIT: u64 = 256 << 20;

/// A directory of compiled programs, which any number of one user's threads and processes can share.
///
/// An entry is found by a SHA-256 of the source, headers in memory and on disk, options, expressions,
/// architecture, NVRTC's own file and the toolkit's headers. A damaged entry is a miss, and trouble with the disk never fails a
/// compilation: [`Compiled::cache_status`] tells what happened.
#[derive(Clone, Debug)]
pub struct Cache {
    directory: PathBuf,
    limit: u64,
}

/// What the cache did for one compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CacheStatus {
    /// The program has no cache.
    Off,
    /// The result came from the cache.
    Hit,
    /// The program was compiled, and the result stored.
    Stored,
    /// The program was compiled, and the result not stored, for this reason.
    Skipped(String),
}

impl Cache {
    /// Keeps up to 256 MiB in `cuda-wrap-nvrtc` under `parent`, and creates both if need be.
    ///
    /// Entries are code that this process will run. On Unix, that subdirectory and each entry must therefore
    /// belong to this user and be writable by nobody else. On Windows nothing is checked: choose a place
    /// in the user's profile.
    pub fn open(parent: impl AsRef<Path>) -> Result<Self> {
        let directory = parent.as_ref().join(SUBDIRECTORY);
        match path::absolute(&directory).and_then(|path| files::prepare(&path).map(|()| path)) {
            Ok(directory) => Ok(Self { directory, limit: DEFAULT_LIMIT }),
            Err(error) => {
                let message = format!("cannot keep a cache in {}: {error}", directory.display());
                Err(Error::new(ErrorKind::InvalidInput, message))
            }
        }
    }

    /// Sets the most bytes to keep. Storing an entry removes those that were used longest ago.
    #[must_use]
    pub fn with_limit(self, bytes: u64) -> Self {
        Self { limit: bytes, ..self }
    }

    /// Where the entries are. It can be deleted at any time.
    #[must_use]
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub(super) fn get_or_compile(
        &self,
        program: &Program,
        target: Target,
        compile: impl FnOnce() -> Result<Compiled<Vec<u8>>>,
    ) -> Result<Compiled<Vec<u8>>> {
        let key = Key::of(program, target);
        if let Some(compiled) = key.as_ref().ok().and_then(|key| self.load(key)) {
            return Ok(compiled);
        }
        let compiled = compile()?;
        let stored = key.and_then(|key| match Key::of(program, target)? == key {
            true => self.store(&key, &compiled),
            false => Err(io::Error::other("a header changed during the compilation")),
        });
        let cache_status = match stored {
            Ok(()) => CacheStatus::Stored,
            Err(reason) => CacheStatus::Skipped(reason.to_string()),
        };
        Ok(Compiled { cache_status, ..compiled })
    }

    fn load(&self, key: &Key) -> Option<Compiled<Vec<u8>>> {
        // Only this user can have written the file, so an entry whose hash is right holds what NVRTC wrote.
        entry::decode(key, &files::read(&self.directory, key, self.limit).ok()?)
    }

    fn store(&self, key: &Key, compiled: &Compiled<Vec<u8>>) -> io::Result<()> {
        files::write(&self.directory, key, &entry::encode(key, compiled), self.limit).map_err(|error| {
            io::Error::other(format!("cannot store it in {}: {error}", self.directory.display()))
        })
    }
}

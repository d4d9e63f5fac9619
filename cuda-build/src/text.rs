//! Reading and hashing text so that every checkout of a file gives the same result, and writing it whole.

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, process};

use crate::{Error, Result};

/// The bytes of a text file, without a BOM and with `\n` line ends.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") || bytes.get(..2).is_some_and(has_nul)
    {
        return Err(Error::invalid(format!("{} is UTF-16 or binary; save it as UTF-8", path.display())));
    }
    Ok(normalize(&bytes))
}

/// A name beside `path`, with its extension, that no other thread or process writes to.
pub(crate) fn partial(path: &Path) -> PathBuf {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let name = format!("partial_{}_{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    path.with_file_name(name).with_extension(path.extension().unwrap_or_default())
}

/// Writes a file whole or not at all.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = partial(path);
    let written = fs::write(&partial, bytes).and_then(|()| fs::rename(&partial, path));
    written.inspect_err(|_| _ = fs::remove_file(&partial)).map_err(Error::io("write", path))
}

fn has_nul(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

fn normalize(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).iter().copied().peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        if byte == b'\r' {
            bytes.next_if_eq(&b'\n');
        }
        text.push(if byte == b'\r' { b'\n' } else { byte });
    }
    text
}

/// A 64-bit FNV-1a hash of a list of byte strings. It detects accidents, not forgery.
///
/// Checked-in PTX records it, so a change here needs a new stamp version.
#[derive(Default)]
pub(crate) struct Digest(fnv::FnvHasher);

impl Digest {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0.write(&(bytes.len() as u64).to_le_bytes());
        self.0.write(bytes);
        self
    }

    pub fn hex(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}

//! What a key is made with.

use std::time::UNIX_EPOCH;
use std::{fs, io};

use sha2::{Digest, Sha256};

/// Hashes a sequence of fields so that no two sequences give the same stream of bytes.
#[derive(Default)]
pub(super) struct Hasher(Sha256);

impl Hasher {
    pub(super) fn add(&mut self, label: &str, value: impl AsRef<[u8]>) -> &mut Self {
        for part in [label.as_bytes(), value.as_ref()] {
            self.0.update((part.len() as u64).to_le_bytes());
            self.0.update(part);
        }
        self
    }

    pub(super) fn finish(self) -> [u8; 32] {
        self.0.finalize().into()
    }
}

/// A file's size and time, which stand for its contents where those are too large to read each time.
pub(super) fn stamp(metadata: &fs::Metadata) -> io::Result<String> {
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(format!("{} {}", metadata.len(), modified.as_nanos()))
}

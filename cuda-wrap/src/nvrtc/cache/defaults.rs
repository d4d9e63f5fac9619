//! The part of a key that stands for the headers which a program gets without asking.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::{fs, io};

use super::hasher::{Hasher, stamp};
use crate::nvrtc::headers::{C_HEADERS, Toolkit};

/// Hashes our C headers, and the size and the time of each header of the toolkit. `directories` are those of every `-I`,
/// since a file of the user's can take the place of one that only the toolkit includes.
pub(super) fn add(hasher: &mut Hasher, toolkit: &Toolkit, directories: &[PathBuf]) -> io::Result<()> {
    let mut names = toolkit.names()?;
    for header in &C_HEADERS {
        hasher.add("default", header.names[0]).add("text", header.text);
        names.extend(header.names.map(Into::into));
    }
    let mut pending: Vec<_> =
        directories.iter().flat_map(|directory| names.iter().map(|name| directory.join(name))).collect();
    let mut seen = HashSet::new();
    while let Some(path) = pending.pop() {
        let Ok(metadata) = fs::metadata(&path) else { continue };
        if !metadata.is_dir() {
            hasher.add("default", path.as_os_str().as_encoded_bytes()).add("stamp", stamp(&metadata)?);
        } else if seen.insert(path.canonicalize()?) {
            let entries = path.read_dir()?.map(|entry| Ok(entry?.path()));
            pending.extend(entries.collect::<io::Result<BTreeSet<_>>>()?);
        }
    }
    Ok(())
}

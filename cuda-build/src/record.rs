//! The file beside each of nvcc's outputs that says what it was made from.
//!
//! It is removed before nvcc starts and renamed into place after the output, so an output that has a
//! record is whole. It holds a key, then a line for each header that nvcc read and our own scan did not
//! find (the toolkit's, the system's, and those with computed names), a NUL, and nvcc's warnings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crate::source::Source;
use crate::{Error, Result, text};

pub(crate) struct Record {
    pub warnings: String,
    /// A line for each header, with its [`stamp`] and its path. There are hundreds, mostly the same for each source,
    /// and build scripts are not optimised, so they are compared as one text.
    headers: String,
    /// False if it is not known what nvcc read, so that the output serves this build alone.
    is_reusable: bool,
}

impl Record {
    /// The record of a run that has just ended. `listing` is its rule for make, with paths from `root`.
    pub fn new(warnings: String, source: Option<&Source>, listing: &str, root: &Path) -> Self {
        let mut record = Self { warnings, headers: String::new(), is_reusable: true };
        let Some(source) = source else { return record };
        record.is_reusable = source.is_complete || !listing.is_empty();
        let (scanned, meanwhile) = (source.real_paths(), source.read_at..=SystemTime::now());
        let scanned_stamps: BTreeSet<_> = scanned.iter().filter_map(|path| stamp(path)).collect();
        let paths = prerequisites(listing).map(|path| root.join(path));
        for path in paths.filter(|path| Some(path) != source.epilogue.as_ref()) {
            let file = fs::metadata(&path).ok();
            // nvcc may have read a file that was saved meanwhile in either state.
            let modified = file.as_ref().and_then(|file| file.modified().ok());
            record.is_reusable &= modified.is_some_and(|time| !meanwhile.contains(&time));
            let Some(stamp) = file.as_ref().and_then(stamp_of) else { continue };
            // Resolving links takes a system call for each part of the path, so the stamp is compared first.
            let is_scanned = scanned_stamps.contains(&stamp)
                && fs::canonicalize(&path).is_ok_and(|real| scanned.contains(real.as_path()));
            if !is_scanned {
                record.headers += &format!("{stamp} {}\n", path.display());
            }
        }
        record
    }

    /// The record of `output`, if that exists, was made under `key`, and no header has changed. The `others` are
    /// known to be current.
    pub fn current(output: &Path, key: &str, others: &[Self]) -> Option<Self> {
        let text = fs::read_to_string(path_for(output)).ok().filter(|_| output.exists())?;
        let (headers, warnings) = text.strip_prefix(key)?.strip_prefix('\n')?.split_once('\0')?;
        let is_unchanged = |(recorded, path): (&str, &Path)| stamp(path).is_some_and(|now| now == recorded);
        let is_current =
            others.iter().any(|other| other.headers == headers) || stamped_paths(headers).all(is_unchanged);
        is_current.then(|| Self { warnings: warnings.into(), headers: headers.into(), is_reusable: true })
    }

    pub fn forget(output: &Path) -> Result<()> {
        let path = path_for(output);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", &path)(cause)),
            _ => Ok(()),
        }
    }

    pub fn save(&self, output: &Path, key: &str) -> Result<()> {
        if !self.is_reusable {
            return Ok(());
        }
        text::replace(&path_for(output), format!("{key}\n{}\0{}", self.headers, self.warnings).as_bytes())
    }

    /// The headers of all `records`, each once.
    pub fn headers(records: &[Self]) -> impl Iterator<Item = &Path> {
        let lists: BTreeSet<_> = records.iter().map(|record| record.headers.as_str()).collect();
        let paths = lists.into_iter().flat_map(stamped_paths).map(|(_, path)| path.as_os_str());
        BTreeSet::from_iter(paths).into_iter().map(Path::new)
    }
}

fn stamped_paths(lines: &str) -> impl Iterator<Item = (&str, &Path)> {
    lines.lines().filter_map(|line| line.split_once(' ')).map(|(stamp, path)| (stamp, Path::new(path)))
}

fn path_for(output: &Path) -> PathBuf {
    let mut path = output.as_os_str().to_owned();
    path.push(".record");
    path.into()
}

/// A file's size and date, as one word.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    stamp_of(&fs::metadata(path).ok()?)
}

fn stamp_of(file: &fs::Metadata) -> Option<String> {
    let age = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Some(format!("{}@{}", file.len(), age.as_nanos()))
}

/// The files in nvcc's rule for make, which has one on each line and escapes only spaces.
fn prerequisites(rule: &str) -> impl Iterator<Item = String> {
    let lines = rule.split_once(" : ").map_or("", |(_, files)| files).lines();
    let files = lines.map(|line| line.trim_end_matches('\\').trim().trim_matches('"'));
    files.take_while(|file| !file.is_empty()).map(|file| file.replace("\\ ", " "))
}

//! The file beside each of nvcc's outputs that says what it was made from.
//!
//! It is removed before nvcc starts and renamed into place after the output, so an output that has a
//! record is whole. It holds a key, then a line for each header that nvcc read and our own scan did not
//! find (the toolkit's, the system's, and those with computed names), an empty line, and nvcc's warnings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crate::source::Source;
use crate::{Error, Result, text};

/// The [`stamp`] of each header that has been looked at. Most sources share most headers.
pub(crate) type Stamps = HashMap<String, Option<String>>;

pub(crate) struct Record {
    pub warnings: String,
    /// Each header's stamp and path.
    headers: Vec<(String, PathBuf)>,
    /// False if it is not known what nvcc read, so that the output serves this build alone.
    is_reusable: bool,
}

impl Record {
    /// The record of a run that has just ended. `listing` is its rule for make, with paths from `root`.
    pub fn new(warnings: String, source: Option<&Source>, listing: &str, root: &Path) -> Self {
        let mut record = Self { warnings, headers: Vec::new(), is_reusable: true };
        let Some(source) = source else { return record };
        record.is_reusable = source.is_complete || !listing.is_empty();
        let (scanned, meanwhile) = (source.real_paths(), source.read_at..=SystemTime::now());
        let paths = prerequisites(listing).map(|path| root.join(path));
        for path in paths.filter(|path| Some(path) != source.epilogue.as_ref()) {
            let modified = fs::metadata(&path).and_then(|file| file.modified());
            // nvcc may have read a file that was saved meanwhile in either state.
            record.is_reusable &= modified.is_ok_and(|time| !meanwhile.contains(&time));
            if fs::canonicalize(&path).is_ok_and(|real| !scanned.contains(real.as_path())) {
                record.headers.push((stamp(&path).unwrap_or_default(), path));
            }
        }
        record
    }

    /// The record of `output`, if that exists, was made under `key`, and no header has changed.
    pub fn current(output: &Path, key: &str, stamps: &mut Stamps) -> Option<Self> {
        let text = fs::read_to_string(path_for(output)).ok().filter(|_| output.exists())?;
        let (lines, warnings) = text.strip_prefix(key)?.split_once("\n\n")?;
        let mut headers = Vec::new();
        for line in lines.lines().skip(1) {
            let (recorded, path) = line.split_once(' ')?;
            if stamps.entry(path.to_owned()).or_insert_with(|| stamp(path.as_ref())).as_deref()? != recorded {
                return None;
            }
            headers.push((recorded.to_owned(), path.into()));
        }
        Some(Self { warnings: warnings.to_owned(), headers, is_reusable: true })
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
        let lines: String =
            self.headers.iter().map(|(stamp, path)| format!("{stamp} {}\n", path.display())).collect();
        text::replace(&path_for(output), format!("{key}\n{lines}\n{}", self.warnings).as_bytes())
    }

    pub fn headers(&self) -> impl Iterator<Item = &Path> {
        self.headers.iter().map(|(_, path)| path.as_path())
    }
}

fn path_for(output: &Path) -> PathBuf {
    let mut path = output.as_os_str().to_owned();
    path.push(".record");
    path.into()
}

/// A file's size and date, as one word.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok()?;
    let age = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Some(format!("{}@{}", file.len(), age.as_nanos()))
}

/// The files in nvcc's rule for make, which has one on each line and escapes only spaces.
fn prerequisites(rule: &str) -> impl Iterator<Item = String> {
    let lines = rule.split_once(" : ").map_or("", |(_, files)| files).lines();
    let files = lines.map(|line| line.trim_end_matches('\\').trim().trim_matches('"'));
    files.take_while(|file| !file.is_empty()).map(|file| file.replace("\\ ", " "))
}

//! The container of an image: a header with the total size, and then one entry for each piece of code.

use std::fs;
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// The magic number, the version, and the size of the header. The size of the entries follows.
const START: [u8; 8] = [0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0];
const KIND_PTX: [u8; 2] = [1, 0];

#[derive(Default)]
pub(crate) struct Fatbin {
    /// Each entry's header and code.
    entries: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Fatbin {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&fs::read(path).map_err(Error::io("read", path))?).ok_or_else(|| {
            Error::new(ErrorKind::Toolkit, format!("nvcc wrote {} in an unknown format", path.display()))
        })
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (size, rest) = bytes.strip_prefix(&START)?.split_first_chunk()?;
        let mut rest = rest.get(..u64::from_le_bytes(*size).try_into().ok()?)?;
        let mut entries = Vec::new();
        while !rest.is_empty() {
            let header_size = u32::from_le_bytes(*rest.get(4..)?.first_chunk()?);
            let (header, after) = rest.split_at_checked(header_size.try_into().ok()?)?;
            let code_size = u64::from_le_bytes(*header.get(8..)?.first_chunk()?);
            let code;
            (code, rest) = after.split_at_checked(code_size.try_into().ok()?)?;
            entries.push((header.to_vec(), code.to_vec()));
        }
        Some(Self { entries })
    }

    /// The PTX that it holds uncompressed.
    pub fn ptx(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter().filter(|(header, _)| header.starts_with(&KIND_PTX));
        entries.filter_map(|(_, code)| Some(str::from_utf8(code).ok()?.trim_end_matches('\0')))
    }

    pub fn append(&mut self, other: Self) {
        self.entries.extend(other.entries);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let parts: Vec<_> = self.entries.iter().flat_map(|(header, code)| [&header[..], code]).collect();
        let entries = parts.concat();
        [&START[..], &(entries.len() as u64).to_le_bytes(), &entries].concat()
    }
}

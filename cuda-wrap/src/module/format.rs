//! Just enough of the three image formats to catch truncation, to find their PTX, and to explain a refusal.

use std::ffi::CStr;
use std::fmt;

use crate::device::Version;
use crate::error::{Error, ErrorKind, Result};

const FATBIN_MAGIC: &[u8] = &0xBA55_ED50_u32.to_le_bytes();
const ELF_MAGIC: &[u8] = b"\x7fELF";
const BOM: &[u8] = "\u{feff}".as_bytes();

/// A checked image.
pub(super) enum Format<'a> {
    /// The text, without a BOM or trailing NULs.
    Ptx(&'a [u8]),
    Cubin(&'a [u8]),
    Fatbin(&'a [u8]),
}

/// Code for one architecture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Target {
    ptx: bool,
    /// As in `sm_90`.
    number: u64,
    /// The `a` of `sm_90a`, the `f` of `sm_100f`, or nothing.
    suffix: &'static str,
    /// The version of PTX, where a fatbin's header gives it.
    isa: Option<Version>,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for sm_{}{}", if self.ptx { "PTX" } else { "machine code" }, self.number, self.suffix)
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidImage, message)
}

/// Little-endian fields of an image, any of which may lie past its end.
#[derive(Clone, Copy)]
struct Fields<'a> {
    bytes: &'a [u8],
    format: &'static str,
}

impl<'a> Fields<'a> {
    fn require(self, start: u64, length: u64) -> Result<()> {
        let (needed, size) = (start.saturating_add(length), self.bytes.len());
        if needed > size as u64 {
            return Err(invalid(format!(
                "the {} is truncated: it has {size} bytes and needs at least {needed}",
                self.format
            )));
        }
        Ok(())
    }

    fn slice(self, start: u64, length: u64) -> Result<&'a [u8]> {
        self.require(start, length).map(|()| &self.bytes[start as usize..][..length as usize])
    }

    fn number(self, start: u64, length: u64) -> Result<u64> {
        Ok(self.slice(start, length)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

impl<'a> Format<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(FATBIN_MAGIC) {
            fatbin_entries(bytes).map(|_| Self::Fatbin(bytes))
        } else if bytes.starts_with(ELF_MAGIC) {
            cubin_target(bytes).map(|_| Self::Cubin(bytes))
        } else {
            Self::ptx(bytes)
        }
    }

    /// Accepts only what the driver is sure to read as text.
    pub(super) fn ptx(bytes: &'a [u8]) -> Result<Self> {
        let mut text = bytes.strip_prefix(BOM).unwrap_or(bytes);
        if let Some(nul) = text.iter().position(|&byte| byte == 0)
            && text[nul..].iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
        {
            text = &text[..nul];
        }
        match text.trim_ascii_start() {
            [] => Err(invalid("the PTX is empty")),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(invalid("the PTX is UTF-16; save it as UTF-8")),
            [b'.' | b'/' | b'#', ..] => match text.iter().position(|&byte| byte == 0) {
                Some(nul) => Err(invalid(format!("the PTX has a NUL at byte {nul}, and text after it"))),
                None => Ok(Self::Ptx(text)),
            },
            start => Err(invalid(format!(
                "this is not PTX, which starts with `.version` or a comment; it starts with \"{}\"",
                start[..start.len().min(24)].escape_ascii()
            ))),
        }
    }

    pub(super) fn bytes(&self) -> &'a [u8] {
        let (Self::Ptx(bytes) | Self::Cubin(bytes) | Self::Fatbin(bytes)) = self;
        bytes
    }

    /// The architectures that the image has code for.
    pub(super) fn targets(&self) -> Vec<Target> {
        match self {
            Self::Ptx(text) => {
                let target = |(number, suffix)| Target { ptx: true, number, suffix, isa: None };
                words_after(text, ".target").find_map(architecture).map(target).into_iter().collect()
            }
            Self::Cubin(bytes) => cubin_target(bytes).into_iter().collect(),
            Self::Fatbin(bytes) => {
                fatbin_entries(bytes).iter().flatten().map(|(target, _)| *target).collect()
            }
        }
    }

    /// The PTX that the image holds uncompressed.
    pub(super) fn ptx_texts(&self) -> Vec<&'a str> {
        let text = |bytes| str::from_utf8(Self::ptx(bytes).ok()?.bytes()).ok();
        match *self {
            Self::Ptx(bytes) => text(bytes).into_iter().collect(),
            Self::Cubin(_) => Vec::new(),
            Self::Fatbin(bytes) => {
                let entries = fatbin_entries(bytes).into_iter().flatten();
                entries.filter(|(target, _)| target.ptx).filter_map(|(_, code)| text(code)).collect()
            }
        }
    }

    /// The kernels of a cubin that require a block shape, with that shape. NVIDIA does not document where it is
    /// stored, so it serves only to explain a launch that the driver has refused.
    pub(super) fn cubin_blocks(&self) -> Vec<(&'a str, [u32; 3])> {
        let Self::Cubin(bytes) = *self else { return Vec::new() };
        let block =
            |(name, records): (&'a str, _)| Some((name.strip_prefix(".nv.info.")?, block_in(records)?));
        cubin_sections(bytes).into_iter().flatten().filter_map(block).collect()
    }

    /// The ISA version of the image's PTX, if it has any; of several, the oldest.
    pub(super) fn isa(&self) -> Option<Version> {
        if let Self::Fatbin(_) = self {
            return self.targets().into_iter().filter_map(|target| target.isa).min();
        }
        words_after(self.bytes(), ".version").find_map(|word| {
            let (major, minor) = word.split_once('.')?;
            Some(Version::new(major.parse().ok()?, minor.parse().ok()?))
        })
    }
}

/// The word after each `directive` in whatever PTX `bytes` hold.
pub(super) fn words_after<'a>(bytes: &'a [u8], directive: &'a str) -> impl Iterator<Item = &'a str> {
    bytes.split(|&byte| byte == b'\n' || byte == 0).filter_map(move |line| {
        let code = str::from_utf8(line).ok()?.split("//").next()?;
        let mut words =
            code.split(|c: char| c.is_whitespace() || "(,{".contains(c)).filter(|word| !word.is_empty());
        words.find(|&word| word == directive).and_then(|_| words.next())
    })
}

/// The number and the suffix of a name such as `sm_90a`.
fn architecture(name: &str) -> Option<(u64, &'static str)> {
    let suffix = ["a", "f", ""].into_iter().find(|suffix| name.ends_with(suffix))?;
    Some((name.strip_prefix("sm_")?.strip_suffix(suffix)?.parse().ok()?, suffix))
}

/// Each image in a fatbin, with its code.
fn fatbin_entries(bytes: &[u8]) -> Result<Vec<(Target, &[u8])>> {
    const PTX: u64 = 1;
    const ENTRY_HEADER: u64 = 32;
    let fields = Fields { bytes, format: "fatbin" };
    let (mut entry, size) = (fields.number(6, 2)?, fields.number(8, 8)?);
    fields.require(entry, size)?;
    let (end, mut entries) = (entry + size, Vec::new());
    while entry + ENTRY_HEADER <= end {
        let ptx = fields.number(entry, 2)? == PTX;
        let isa = Version::new(fields.number(entry + 26, 2)? as u32, fields.number(entry + 24, 2)? as u32);
        let suffix = match fields.number(entry + 40, 4).unwrap_or(0) >> 20 & 3 {
            1 => "a",
            2 => "f",
            _ => "",
        };
        let target = Target { ptx, number: fields.number(entry + 28, 4)?, suffix, isa: ptx.then_some(isa) };
        let start = entry + fields.number(entry + 4, 4)?.max(ENTRY_HEADER);
        let code = fields.slice(start, fields.number(entry + 8, 8)?)?;
        entries.push((target, code));
        entry = start + code.len() as u64;
    }
    Ok(entries)
}

/// The name and the contents of each section of a checked cubin that has both.
fn cubin_sections(bytes: &[u8]) -> Result<Vec<(&str, &[u8])>> {
    let fields = Fields { bytes, format: "cubin" };
    let (table, stride, count) = (fields.number(40, 8)?, fields.number(58, 2)?, fields.number(60, 2)?);
    let contents = |index: u64| {
        let header = table + index * stride;
        fields.slice(fields.number(header + 24, 8)?, fields.number(header + 32, 8)?)
    };
    let names = contents(fields.number(62, 2)?)?;
    let section = |index| {
        let name = names.get(fields.number(table + index * stride, 4).ok()? as usize..)?;
        Some((CStr::from_bytes_until_nul(name).ok()?.to_str().ok()?, contents(index).ok()?))
    };
    Ok((0..count).filter_map(section).collect())
}

/// Finds the required block shape among a kernel's attributes. Each starts with its form, its tag and a 16-bit
/// value, which in one form is the length of what follows.
fn block_in(mut records: &[u8]) -> Option<[u32; 3]> {
    const SIZED: u8 = 4;
    const REQUIRED_BLOCK: u8 = 0x10;
    loop {
        let (&[form, tag, low, high], rest) = records.split_first_chunk()?;
        let length = if form == SIZED { u16::from_le_bytes([low, high]) } else { 0 };
        let value;
        (value, records) = rest.split_at_checked(length.into())?;
        if (form, tag) == (SIZED, REQUIRED_BLOCK) {
            return bytemuck::try_pod_read_unaligned(value).ok();
        }
    }
}

fn cubin_target(bytes: &[u8]) -> Result<Target> {
    const CUDA: u64 = 190;
    const NO_BITS: u64 = 8;
    let fields = Fields { bytes, format: "cubin" };
    fields.require(0, 64)?;
    if fields.number(4, 1)? != 2 || fields.number(18, 2)? != CUDA {
        return Err(invalid("this ELF file is not a 64-bit cubin; it may be a host object file or library"));
    }
    fields.require(fields.number(32, 8)?, fields.number(54, 2)? * fields.number(56, 2)?)?;
    let (table, stride, count) = (fields.number(40, 8)?, fields.number(58, 2)?, fields.number(60, 2)?);
    fields.require(table, stride * count)?;
    for section in (0..count).map(|index| table + index * stride) {
        // NVIDIA's own section types include some that take no room in the file.
        if (1..0x7000_0000).contains(&fields.number(section + 4, 4)?)
            && fields.number(section + 4, 4)? != NO_BITS
        {
            fields.require(fields.number(section + 24, 8)?, fields.number(section + 32, 8)?)?;
        }
    }
    // Version 8 of the ABI moved the architecture to the flags' second byte, where its suffix was.
    let (number, suffix) = match (fields.number(8, 1)?, fields.number(49, 1)?) {
        (8.., number) => (number, noted_suffix(bytes).unwrap_or_default()),
        (_, flags) => (fields.number(48, 1)?, if flags & 8 == 0 { "" } else { "a" }),
    };
    Ok(Target { ptx: false, number, suffix, isa: None })
}

/// The suffix of the architecture in the command line that a cubin's assembler noted in it.
fn noted_suffix(bytes: &[u8]) -> Option<&'static str> {
    let (_, note) = cubin_sections(bytes).ok()?.into_iter().find(|&(name, _)| name == ".note.nv.tkinfo")?;
    words_after(note, "-arch").find_map(architecture).map(|(_, suffix)| suffix)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fatbin() -> Vec<u8> {
        let mut bytes = [FATBIN_MAGIC, &[1, 0, 16, 0], &72_u64.to_le_bytes()].concat();
        bytes.extend(
            [&[2, 0, 1, 1, 64, 0, 0, 0][..], &8_u64.to_le_bytes(), &[0; 12], &[90, 0, 0, 0], &[0; 40]]
                .concat(),
        );
        bytes
    }

    fn cubin() -> Vec<u8> {
        let mut bytes = [ELF_MAGIC, &[0; 140]].concat();
        for (offset, value) in
            [(4, 2), (8, 7), (18, 190), (40, 64), (48, 86), (58, 64), (60, 1), (68, 1), (88, 128), (96, 16)]
        {
            bytes[offset] = value;
        }
        bytes
    }

    #[test]
    fn whole_images_name_their_targets_and_every_prefix_is_refused() {
        for (bytes, target) in [(fatbin(), "machine code for sm_90"), (cubin(), "machine code for sm_86")] {
            assert_eq!(crate::error::list(&Format::of(&bytes).unwrap().targets()), target);
            for length in 4..bytes.len() {
                let error = Format::of(&bytes[..length]).err().expect("a prefix is refused");
                assert!(error.to_string().contains("truncated"), "{length}: {error}");
            }
        }
    }

    #[test]
    fn binary_images_keep_the_suffix_of_their_target() {
        let named = |bytes: &[u8]| crate::error::list(&Format::of(bytes).unwrap().targets());
        for (mut bytes, offset, flag, target) in
            [(fatbin(), 58, 0x10, "sm_90a"), (fatbin(), 58, 0x20, "sm_90f"), (cubin(), 49, 0x0d, "sm_86a")]
        {
            bytes[offset] = flag;
            assert_eq!(named(&bytes), format!("machine code for {target}"));
        }
        // The one section serves as both the table of names and the note.
        let mut bytes = [&cubin()[..128], b".note.nv.tkinfo\0-arch sm_100f -m 64 \0"].concat();
        (bytes[8], bytes[49], bytes[96]) = (8, 100, 37);
        assert_eq!(named(&bytes), "machine code for sm_100f");
    }

    #[test]
    fn a_fatbin_names_the_isa_of_its_ptx_in_the_header() {
        let mut bytes = fatbin();
        assert_eq!(Format::of(&bytes).unwrap().isa(), None);
        (bytes[16], bytes[40], bytes[42]) = (1, 7, 8);
        assert_eq!(Format::of(&bytes).unwrap().isa(), Some(Version::new(8, 7)));
    }

    #[test]
    fn damaged_images_are_read_without_a_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = if random.bool() { fatbin() } else { cubin() };
            for _ in 0..random.usize(1..12) {
                let index = random.usize(4..bytes.len());
                bytes[index] = if random.bool() { 0xff } else { random.u8(..) };
            }
            match Format::of(&bytes) {
                Ok(format) => assert!(
                    format.targets().len() + format.ptx_texts().len() + format.cubin_blocks().len() <= 3
                ),
                Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidImage),
            }
        }
    }

    #[test]
    fn directives_are_found_outside_comments() {
        let text =
            b"// .entry no\r\n.version 8.7\r\n.target sm_90a, debug\n.visible .entry one(\n.entry two{";
        assert_eq!(words_after(text, ".entry").collect::<Vec<_>>(), ["one", "two"]);
        let format = Format::of(text).unwrap();
        assert_eq!(format.isa(), Some(Version::new(8, 7)));
        assert_eq!(crate::error::list(&format.targets()), "PTX for sm_90a");
    }
}

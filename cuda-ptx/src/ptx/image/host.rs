//! The host's object files and archives, in which nvcc keeps separately compiled device code.

use object::LittleEndian;
use object::read::archive::ArchiveFile;
use object::read::elf::SectionHeader;

use super::cubin::{self, broken};
use super::{ELF_MAGIC, fatbin, malformed};
use crate::ptx::LoadError;
use crate::ptx::link::Inputs;

/// Holds one fatbin for each source file, with zeros between them.
const FATBIN_SECTION: &[u8] = b"__nv_relfatbin";

/// Takes nothing from a file that was compiled without `-rdc`.
pub(super) fn read_object(elf: &[u8], inputs: &mut Inputs) -> Result<(), LoadError> {
    let sections = cubin::sections(elf)?;
    let Some((_, section)) = sections.section_by_name(LittleEndian, FATBIN_SECTION) else { return Ok(()) };
    let mut rest = section.data(LittleEndian, elf).map_err(broken)?;
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start..];
        if !rest.starts_with(&fatbin::MAGIC) {
            return Err(malformed("object file", "its device code is no fatbin"));
        }
        fatbin::read(rest, inputs)?;
        rest = &rest[fatbin::extent(rest)?.end..];
    }
    Ok(())
}

/// Reads every ELF file in an archive, whether or not another input refers to it, as nvlink does.
pub(super) fn read_archive(archive: &[u8], inputs: &mut Inputs) -> Result<(), LoadError> {
    let broken = |cause| malformed("archive", cause);
    for member in ArchiveFile::parse(archive).map_err(broken)?.members() {
        let member = member.and_then(|member| member.data(archive)).map_err(broken)?;
        if member.starts_with(&ELF_MAGIC) {
            let read = if cubin::is_cubin(member)? { cubin::read } else { read_object };
            read(member, inputs)?;
        }
    }
    Ok(())
}

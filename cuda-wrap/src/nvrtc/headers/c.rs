//! The C headers that kernels commonly include. nvcc takes them from the host's compiler, and NVRTC has none.
//!
//! NVRTC declares the functions that device code may call by itself. The texts add the types, the macros and the
//! names in `std`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::nvrtc::private::{check_private, user};

#[derive(Hash)]
pub(in crate::nvrtc) struct CHeader {
    /// Its name in C and in C++.
    pub names: [&'static str; 2],
    pub text: &'static str,
}

macro_rules! header {
    ($name:literal) => {
        // libcu++ defines some of these macros again, to the same values, which would draw warning 47.
        header!(
            $name,
            concat!("#pragma once\n#pragma nv_diag_suppress 47\n", include_str!(concat!("c/", $name, ".h")))
        )
    };
    ($name:literal, $text:expr) => {
        CHeader { names: [concat!($name, ".h"), concat!("c", $name)], text: $text }
    };
}

pub(in crate::nvrtc) static C_HEADERS: [CHeader; 12] = [
    header!("assert", include_str!("c/assert.h")),
    header!("float"),
    header!("inttypes"),
    header!("limits"),
    header!("math"),
    header!("stdbool", "\n"),
    header!("stddef"),
    header!("stdint"),
    header!("stdio"),
    header!("stdlib"),
    header!("string"),
    header!("time"),
];

/// Returns a private directory that holds them. They cannot be passed in memory: NVRTC prefers such a header to every
/// file of its name, also to the user's and to libcu++'s own `"cstddef"`.
///
/// All of a user's compilations share it, as NVRTC reuses a precompiled header only under the same `-I` options.
pub(in crate::nvrtc) fn write_c_headers() -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    C_HEADERS.hash(&mut hasher);
    let directory = env::temp_dir().join(format!("cuda-wrap-headers-{}-{:016x}", user(), hasher.finish()));
    match fill(&directory) {
        Ok(()) => Ok(directory),
        Err(error) => Err(io::Error::other(format!("{}: {error}", directory.display()))),
    }
}

/// Writes what is missing or damaged. Other threads and processes may be doing the same.
fn fill(directory: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    match builder.create(directory) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        _ => check_private(&fs::symlink_metadata(directory)?)?,
    }
    for CHeader { names, text } in &C_HEADERS {
        for path in names.map(|name| directory.join(name)) {
            if !fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
                let mut file = NamedTempFile::new_in(directory)?;
                file.write_all(text.as_bytes())?;
                file.persist(path)?;
            }
        }
    }
    Ok(())
}

//! The C headers that kernels commonly include. nvcc takes them from the host's compiler, and NVRTC has none.
//!
//! NVRTC declares the functions that device code may call by itself. The texts add the types, the macros and the
//! names in `std`.

use std::{fs, io};

use tempfile::TempDir;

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

/// Writes them to a private directory. They cannot be passed in memory: NVRTC prefers such a header to every file of its
/// name, also to the user's and to libcu++'s own `"cstddef"`.
pub(in crate::nvrtc) fn write_c_headers() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let directory = builder.prefix("cuda-wrap-headers-").tempdir()?;
    for CHeader { names, text } in &C_HEADERS {
        names.iter().try_for_each(|name| fs::write(directory.path().join(name), text))?;
    }
    Ok(directory)
}

//! A private temporary folder.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use super::Result;

/// Is removed with all that it holds when dropped.
pub struct Folder(PathBuf);

impl Folder {
    pub fn new() -> Result<Self> {
        // Absolute, as the program may change its directory.
        let parent = path::absolute(env::temp_dir().join("."))?;
        let mut name = parent.join("cuda-sim-XXXXXX\0").into_os_string().into_vec();
        // SAFETY: the name ends with a NUL, and may be written to.
        if unsafe { libc::mkdtemp(name.as_mut_ptr().cast()) }.is_null() {
            let error = io::Error::last_os_error();
            return Err(format!("cannot make a folder in {} (see TMPDIR): {error}", parent.display()).into());
        }
        name.pop();
        Ok(Self(OsString::from_vec(name).into()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

//! The way from an image or a file to a parsed program, with the options and logs of the JIT compiler.

use std::path::Path;

use cuda_ptx::{LoadError, Program};

use crate::driver::objects::jit::{ERROR_LOG, INFO_LOG, JitOptions};
use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::report::say;

pub(crate) type Text = Result<String, LoadError>;

pub(crate) fn text_of_image(image: Pointer) -> Status<Text> {
    // SAFETY: the caller vouches for the image.
    Ok(unsafe { cuda_ptx::text_at(image.host::<c_void>()?) })
}

pub(crate) fn text_of_file(path: &CStr) -> Status<Text> {
    read(path).map(|image| cuda_ptx::text_in(&image))
}

pub(crate) fn read(path: &CStr) -> Status<Vec<u8>> {
    ensure(!path.is_empty(), INVALID_VALUE)?;
    #[cfg(unix)]
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes());
    #[cfg(not(unix))]
    let path = path.to_str().map_err(|_| FILE_NOT_FOUND)?;
    ensure(Path::new(path).is_file(), FILE_NOT_FOUND)?;
    std::fs::read(path).map_err(|_| FILE_NOT_FOUND)
}

impl Sim {
    pub fn compile(&self, text: Text, options: &JitOptions) -> Status<Arc<Program>> {
        self.report(text.and_then(|text| Program::parse(&text, settings().driver_version)), options)
            .map(Arc::new)
    }

    /// Writes the outcome of a compilation into the program's JIT options. If it gave no buffer for the error log, an
    /// error goes to stderr.
    pub fn report<T>(&self, outcome: Result<T, LoadError>, options: &JitOptions) -> Status<T> {
        if let Some((milliseconds, _)) = options.value(CUjit_option::CU_JIT_WALL_TIME) {
            // SAFETY: the value has room for a pointer, and becomes a `float`.
            unsafe { milliseconds.cast::<f32>().write(0.0) };
        }
        options.log(INFO_LOG, "");
        let logged =
            options.log(ERROR_LOG, &outcome.as_ref().err().map(LoadError::to_string).unwrap_or_default());
        outcome.map_err(|error| {
            if !logged {
                say(format_args!("{}: {error}", self.function.symbol));
            }
            CUresult(error.code())
        })
    }
}

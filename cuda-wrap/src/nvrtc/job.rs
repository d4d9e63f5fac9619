//! One run of NVRTC.

use std::ffi::{CStr, CString, c_char, c_int};
use std::{env, panic, thread};

use cuda_sys::nvrtc::nvrtcProgram;

use super::headers::{Toolkit, advice, write_c_headers};
use super::target::Target;
use super::{CacheStatus, Compiled, Program, version};
use crate::cleanup::first_error;
use crate::device::Version;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{c_string, fetch};
use crate::{checked, process};

/// NVRTC recurses on the source's nesting, and would overflow the 2 MiB of an ordinary thread.
const STACK_BYTES: usize = 256 << 20;

/// NVRTC takes more options from here.
pub(super) const OPTIONS_VARIABLE: &str = "NVRTC_APPEND_FLAGS";

/// A program that has passed our checks, in C's strings.
pub(super) struct Job {
    target: Target,
    name: CString,
    source: CString,
    header_names: Vec<CString>,
    headers: Vec<CString>,
    options: Vec<CString>,
    expressions: Vec<CString>,
}

type SizeOf = unsafe fn(nvrtcProgram, *mut usize) -> Result<()>;
type CopyOut = unsafe fn(nvrtcProgram, *mut c_char) -> Result<()>;

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}

impl Job {
    /// `has_driver` says that the caller has initialised the driver already.
    pub(super) fn new(program: &Program, target: Target, has_driver: bool) -> Result<Self> {
        let Program { name, source, headers, options, expressions, .. } = program;
        let sets_architecture =
            |option: &&String| option.starts_with("-arch") || option.starts_with("--gpu-architecture");
        if let Some(option) = options.iter().find(sets_architecture) {
            return Err(invalid(format!("{option:?} is no option here; give it to Program::compile_for")));
        }
        if let Some(expression) = expressions.iter().find(|expression| expression.contains(['\n', '\r'])) {
            return Err(invalid(format!("the expression {expression:?} must be on one line")));
        }
        let mut ours = vec![format!("--gpu-architecture={target}")];
        // NVRTC would raise the whole process's limit while it compiles, and our thread has stack enough.
        // Before 12.9 it refuses an option that comes twice.
        let appended = env::var(OPTIONS_VARIABLE).unwrap_or_default();
        let is_given = |name| {
            let mut given = options.iter().map(String::as_str).chain(appended.split_whitespace());
            given.any(|option| option.trim_start_matches('-').starts_with(name))
        };
        if cfg!(target_os = "linux") && !is_given("modify-stack-limit") {
            ours.push("--modify-stack-limit=false".to_owned());
        }
        if target.lto && !is_given("dlto") && !is_given("dlink-time-opt") {
            ours.push("-dlto".to_owned());
        }
        // For a cache of its own NVRTC would call `cuInit`, after which a forked child cannot use CUDA.
        if !has_driver && version()? >= Version::new(12, 9) {
            ours.push("--no-cache".to_owned());
        }
        let header = |(name, text): &(String, String)| c_string(&format!("the header {name:?}"), text);
        Ok(Self {
            target,
            name: c_string("the program's name", name)?,
            source: c_string("the source", source)?,
            header_names: c_strings("a header's name", headers.iter().map(|(name, _)| name))?,
            headers: headers.iter().map(header).collect::<Result<_>>()?,
            options: c_strings("an option", ours.iter().chain(options))?,
            expressions: c_strings("an expression", expressions)?,
        })
    }

    pub(super) fn run(&self) -> Result<Compiled<Vec<u8>>> {
        // From 12.9 on, NVRTC calls the driver for a cache of its own.
        process::check_usable()?;
        thread::scope(|scope| {
            let builder = thread::Builder::new().name("nvrtc".to_owned()).stack_size(STACK_BYTES);
            let thread = builder.spawn_scoped(scope, || self.run_here()).map_err(|error| {
                Error::new(ErrorKind::OutOfMemory, format!("cannot start a thread for NVRTC: {error}"))
            })?;
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        })
    }

    fn run_here(&self) -> Result<Compiled<Vec<u8>>> {
        let ((count, headers), (_, names)) = (pointers(&self.headers)?, pointers(&self.header_names)?);
        let (source, name) = (self.source.as_ptr(), self.name.as_ptr());
        // SAFETY: the strings end in NULs, both lists have `count` of them, and the program is ours alone.
        unsafe {
            let mut raw = fetch(|raw| {
                checked::nvrtcCreateProgram(raw, source, name, count, headers.as_ptr(), names.as_ptr())
            })?;
            first_error(self.compile(raw), checked::nvrtcDestroyProgram(&raw mut raw))
        }
    }

    /// # Safety
    ///
    /// `raw` is a new program that no other thread uses.
    unsafe fn compile(&self, raw: nvrtcProgram) -> Result<Compiled<Vec<u8>>> {
        // Most programs need none of the C headers, and still compile where no file can be written.
        let c_headers = write_c_headers();
        let mut options = self.options.clone();
        let toolkit = Toolkit::find().directories;
        for directory in c_headers.iter().chain(&toolkit) {
            // NVRTC does not know the prefix that Windows gives a resolved path.
            let directory = directory.to_string_lossy();
            options.push(c_string("a directory", &format!("-I{}", directory.trim_start_matches(r"\\?\")))?);
        }
        let (count, options) = pointers(&options)?;
        // SAFETY: the caller's promise; the strings end in NULs, and there are `count` options.
        let (outcome, log) = unsafe {
            for expression in &self.expressions {
                checked::nvrtcAddNameExpression(raw, expression.as_ptr())?;
            }
            let outcome = checked::nvrtcCompileProgram(raw, count, options.as_ptr());
            (outcome, read(raw, checked::nvrtcGetProgramLogSize, checked::nvrtcGetProgramLog))
        };
        let log = log.map(|log| String::from_utf8_lossy(&log).trim_end_matches('\0').trim_end().to_owned());
        outcome.map_err(|error| match &log {
            Ok(log) if !log.is_empty() => error.with_cause(format!(
                "the log:\n{log}{}",
                advice(log, c_headers.as_ref().err()).unwrap_or_default()
            )),
            _ => error,
        })?;
        let lower = |expression: &CString| {
            // SAFETY: the program is compiled, and the symbol is a C string that lives as long as it does.
            let symbol = unsafe {
                CStr::from_ptr(fetch(|out| checked::nvrtcGetLoweredName(raw, expression.as_ptr(), out))?)
            };
            Ok((expression.to_string_lossy().into_owned(), symbol.to_string_lossy().into_owned()))
        };
        Ok(Compiled {
            // SAFETY: the program is compiled.
            code: unsafe { self.code(raw) }?,
            architecture: self.target.to_string(),
            log: log?,
            names: self.expressions.iter().map(lower).collect::<Result<_>>()?,
            cache_status: CacheStatus::Off,
        })
    }

    /// # Safety
    ///
    /// `raw` is a compiled program that no other thread uses.
    unsafe fn code(&self, raw: nvrtcProgram) -> Result<Vec<u8>> {
        // SAFETY: the caller's promise, and the functions are in their pairs.
        let mut bytes = unsafe {
            match self.target {
                Target { lto: true, .. } => read(raw, checked::nvrtcGetLTOIRSize, checked::nvrtcGetLTOIR),
                Target { cubin: true, .. } => read(raw, checked::nvrtcGetCUBINSize, checked::nvrtcGetCUBIN),
                _ => read(raw, checked::nvrtcGetPTXSize, checked::nvrtcGetPTX),
            }
        }?;
        bytes.pop_if(|last| !self.target.cubin && !self.target.lto && *last == 0);
        if bytes.is_empty() {
            return Err(invalid(
                "NVRTC made no code that can be loaded, as with --optix-ir; for -dlto use Program::compile_lto",
            ));
        }
        Ok(bytes)
    }
}

/// # Safety
///
/// `raw` is a live program that no other thread uses, and `copy` writes as many bytes as `size` says.
unsafe fn read(raw: nvrtcProgram, size: SizeOf, copy: CopyOut) -> Result<Vec<u8>> {
    // SAFETY: the caller's promise.
    unsafe {
        let mut bytes = vec![0_u8; fetch(|out| size(raw, out))?];
        if !bytes.is_empty() {
            copy(raw, bytes.as_mut_ptr().cast())?;
        }
        Ok(bytes)
    }
}

fn c_strings<'a>(what: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<Vec<CString>> {
    texts.into_iter().map(|text| c_string(what, text)).collect()
}

fn pointers(strings: &[CString]) -> Result<(c_int, Vec<*const c_char>)> {
    let count = strings.len().try_into().map_err(|_| invalid("there are 2^31 or more headers or options"))?;
    Ok((count, strings.iter().map(|string| string.as_ptr()).collect()))
}

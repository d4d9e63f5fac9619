//! The hash of everything that decides what NVRTC writes.

use std::sync::OnceLock;
use std::{env, fmt, fs, io};

use super::entry;
use super::hasher::{Hasher, stamp};
use super::includes::Includes;
use crate::nvrtc::job::OPTIONS_VARIABLE;
use crate::nvrtc::target::Target;
use crate::nvrtc::{Program, version};

/// Parts of the names of options that read or write files we do not follow, or that ask for no caching.
const UNCACHED_OPTIONS: [&str; 6] = ["pch", "-time", "-optf", "options-file", "bundled-headers", "no-cache"];
/// The options that put the working directory into the output.
const DEBUG_OPTIONS: [&str; 4] = ["-G", "--device-debug", "-lineinfo", "--generate-line-info"];

/// It prints as the entry's file name.
#[derive(PartialEq, Eq)]
pub(super) struct Key(pub(super) [u8; 32]);

impl Key {
    /// The error says why this compilation cannot be cached.
    pub(super) fn of(program: &Program, target: Target) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        hasher.add("format", entry::HEADER).add("compiler", compiler()?).add("target", target.to_string());
        if target.lto {
            hasher.add("output", "lto");
        }
        hasher.add("variant", env::var_os("NV_NVVM_VERSION").unwrap_or_default().as_encoded_bytes());
        hasher.add("name", &program.name).add("source", &program.source);
        for (name, text) in &program.headers {
            hasher.add("header", name).add("text", text);
        }
        for expression in &program.expressions {
            hasher.add("expression", expression);
        }
        add_options(&mut hasher, &program.options)?;
        Includes::add_all(&mut hasher, program)?;
        Ok(Self(hasher.finish()))
    }
}

fn add_options(hasher: &mut Hasher, options: &[String]) -> io::Result<()> {
    if env::var_os(OPTIONS_VARIABLE).is_some_and(|value| !value.is_empty()) {
        return Err(io::Error::other(format!("{OPTIONS_VARIABLE} is set")));
    }
    for option in options {
        let is_text = ["-D", "--define-macro", "-I", "--include-path", "-include", "--pre-include"]
            .iter()
            .any(|name| option.starts_with(name));
        if option.starts_with('-') && !is_text && UNCACHED_OPTIONS.iter().any(|part| option.contains(part)) {
            return Err(io::Error::other(format!("the option {option} needs a real compilation")));
        }
        hasher.add("option", option);
        if DEBUG_OPTIONS.contains(&option.trim_end()) {
            hasher.add("directory", env::current_dir()?.as_os_str().as_encoded_bytes());
        }
    }
    Ok(())
}

/// Names NVRTC's exact build by its file, as its version leaves out the patch level. It is read once: an
/// upgrade changes the file, but not the code that this process has loaded.
fn compiler() -> io::Result<&'static str> {
    fn describe() -> Option<String> {
        let (version, path) = (version().ok()?, cuda_sys::nvrtc::LIBRARY.path()?);
        Some(format!("{version} {} {}", stamp(&fs::metadata(path).ok()?).ok()?, path.display()))
    }
    static COMPILER: OnceLock<Option<String>> = OnceLock::new();
    let known = COMPILER.get_or_init(describe).as_deref();
    known.ok_or_else(|| io::Error::other("NVRTC's file is not known, so neither is its exact build"))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

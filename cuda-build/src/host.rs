//! The C++ compiler that nvcc runs: `NVCC_CCBIN`, or else the one that `cc` picks, or else nvcc's default.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Result, arguments, cargo, nvcc};

/// What nvcc runs from `PATH`, or from the directory that it is given.
const DEFAULT: &str = if cfg!(windows) { "cl.exe" } else { "gcc" };

pub(crate) struct Host {
    build: cc::Build,
    tool: cc::Tool,
    /// A program or its directory. `None` leaves the choice to nvcc.
    named: Option<PathBuf>,
}

impl Host {
    /// A compiler for Cargo's target.
    pub fn for_target() -> Result<Self> {
        Self::new(cc::Build::new())
    }

    /// A compiler for the machine that builds, which is enough to preprocess device code.
    pub fn for_this_machine() -> Result<Self> {
        let mut build = cc::Build::new();
        if let Ok(host) = env::var("HOST") {
            build.target(&host);
        }
        Self::new(build)
    }

    fn new(mut build: cc::Build) -> Result<Self> {
        // nvcc 12.0 does not read this itself.
        let named = cargo::watched_variable("NVCC_CCBIN").map(PathBuf::from);
        if let Some(named) = &named {
            // The flags must suit this compiler, whatever `CXX` is.
            build.compiler(program_in(named));
        }
        let tool = build
            .cpp(true)
            .debug(false)
            .extra_warnings(false)
            .inherit_rustflags(false)
            .cargo_warnings(false)
            .try_get_compiler()
            .map_err(|cause| Error::new(ErrorKind::Toolkit, format!("no host compiler for nvcc: {cause}")))?;
        // Where cc has only its generic default, nvcc's own choice is the better one.
        let named = named.or_else(|| (tool.path() != Path::new("c++")).then(|| tool.path().to_owned()));
        Ok(Self { build, tool, named })
    }

    /// A `cc` build to archive objects with. It remembers the compiler, and so does not probe it again.
    pub fn archiver(&self) -> cc::Build {
        self.build.clone().cargo_warnings(true).to_owned()
    }

    /// The argument that names it to nvcc.
    pub fn ccbin(&self) -> Result<Option<String>> {
        self.named.as_deref().map(|named| Ok(format!("-ccbin={}", arguments::path(named)?))).transpose()
    }

    /// Its file, if it exists.
    pub fn program(&self) -> Option<PathBuf> {
        nvcc::program(self.named.as_deref().map_or_else(|| DEFAULT.into(), program_in).as_os_str())
    }

    /// What it needs in its environment.
    pub fn variables(&self) -> Vec<(&OsStr, &OsStr)> {
        self.tool.get_envs().collect()
    }

    /// nvcc's arguments for the flags that `cc` gives host code: position independence, optimisation and
    /// `CXXFLAGS`.
    pub fn flags(&self) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        for flag in self.tool.args() {
            flags.extend(["-Xcompiler".into(), arguments::host_flag(&flag.to_string_lossy())?]);
        }
        Ok(flags)
    }
}

fn program_in(named: &Path) -> PathBuf {
    if named.is_dir() { named.join(DEFAULT) } else { named.to_owned() }
}

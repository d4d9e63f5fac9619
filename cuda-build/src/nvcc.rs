//! Finding nvcc and asking what it is.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;
use std::{env, fs};

use cuda_sys::internal::pip_toolkits;

use crate::architecture::Architecture;
use crate::cargo::{self, Package, variable};
use crate::{Error, ErrorKind, Result};

/// `PATH` is watched only while there is no nvcc: it differs between an editor and a terminal, and each
/// switch rebuilds.
const WATCHED: [&str; 6] = ["NVCC", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"];

/// An installed nvcc.
#[derive(Clone, Debug)]
pub struct Nvcc {
    path: PathBuf,
    version: (u32, u32),
    architectures: Vec<Architecture>,
}

impl Nvcc {
    /// Finds the nvcc that [`Build`](crate::Build) uses. It prints nothing and also works outside
    /// a build script.
    ///
    /// `NVCC`, a path or a command name, is final when set. Otherwise the order is `CUDA_HOME`,
    /// `CUDA_PATH`, `PATH`, the active conda environment, pip wheels, `/usr/local/cuda`, `/opt/cuda`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NvccNotFound`], with the places tried, if there is none;
    /// [`ErrorKind::Toolkit`] if the one found or named does not run.
    pub fn find() -> Result<Self> {
        let path = follow_link(locate()?);
        let banner = query(&path, "--version")?;
        let version = parse_version(&banner).ok_or_else(|| {
            Error::new(
                ErrorKind::Toolkit,
                format!("{} is not nvcc; its version is:\n{banner}", path.display()),
            )
        })?;
        let listed = query(&path, "--list-gpu-code")?;
        let mut architectures: Vec<_> = listed.lines().flat_map(Architecture::parse).collect();
        architectures.sort();
        Ok(Self { path, version, architectures })
    }

    /// The executable.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The toolkit's major and minor version, such as `(13, 0)`.
    #[must_use]
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// [`Nvcc::find`] for a build: it can be turned off, and Cargo watches what it depends on.
    pub(crate) fn for_build(package: &Package) -> Result<Self> {
        for name in WATCHED {
            cargo::watched_variable(name);
        }
        if cargo::switch("CUDA_WRAP_NO_NVCC")? {
            return Err(Error::new(ErrorKind::NvccNotFound, "CUDA_WRAP_NO_NVCC turns nvcc off"));
        }
        if cargo::is_docs_rs() {
            return Err(Error::new(ErrorKind::NvccNotFound, "docs.rs has no nvcc"));
        }
        let found = Self::find();
        match &found {
            Ok(nvcc) => package.watch(&nvcc.path)?,
            Err(error) if error.kind() == ErrorKind::NvccNotFound => watch_for_arrival(package),
            Err(_) => {}
        }
        found
    }

    /// The directory above its `bin`.
    pub(crate) fn home(&self) -> &Path {
        self.path.ancestors().nth(2).unwrap_or(&self.path)
    }

    /// The toolkit's directory of libraries that holds one of `files`.
    pub(crate) fn directory_with(&self, files: &[&str]) -> Option<PathBuf> {
        let mut directories = library_layouts().into_iter().map(|layout| self.home().join(layout));
        directories.find(|directory| files.iter().any(|file| directory.join(file).exists()))
    }

    pub(crate) fn architectures(&self) -> &[Architecture] {
        &self.architectures
    }
}

/// Where toolkits keep their libraries.
pub(crate) fn library_layouts() -> Vec<String> {
    let arch = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_else(|_| env::consts::ARCH.to_owned());
    // `targets` comes first, as conda's `lib` holds a whole environment's libraries.
    let mut layouts = vec![format!("targets/{arch}-linux/lib")];
    if arch == "aarch64" {
        layouts.push("targets/sbsa-linux/lib".into());
    }
    layouts.extend(["lib64", "lib/x64", "lib"].map(String::from));
    layouts
}

/// Has Cargo rerun the build script when `PATH` changes, or when nvcc is installed in a place that was tried.
fn watch_for_arrival(package: &Package) {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        cargo::watched_variable("PATH");
        let directories = places().into_iter().flat_map(|(_, directories)| directories);
        package.watch_for_creation(directories.map(|directory| directory.join("nvcc")));
    });
}

fn locate() -> Result<PathBuf> {
    if let Some(named) = variable("NVCC") {
        return locate_named(&named);
    }
    let name = format!("nvcc{EXE_SUFFIX}");
    let mut tried = String::new();
    for (place, directories) in places() {
        if let Some(found) = directories.iter().map(|directory| directory.join(&name)).find(|p| is_program(p))
        {
            return Ok(found);
        }
        tried += &match &directories[..] {
            [] => format!("\n  {place}: none"),
            [only] => format!("\n  {place}: not in {}", only.display()),
            several => format!("\n  {place}: in none of {} directories", several.len()),
        };
    }
    let message =
        format!("nvcc was not found. Set CUDA_HOME to a toolkit, or NVCC to the program. Tried:{tried}");
    Err(Error::new(ErrorKind::NvccNotFound, message))
}

/// The file that a path or a command name stands for.
pub(crate) fn program(named: &OsStr) -> Option<PathBuf> {
    let mut with_suffix = named.to_owned();
    with_suffix.push(EXE_SUFFIX);
    let is_command = Path::new(named).components().count() == 1;
    let directories = if is_command { path_list("PATH") } else { vec![PathBuf::new()] };
    let mut candidates = directories.iter().flat_map(|dir| [dir.join(named), dir.join(&with_suffix)]);
    candidates.find(|path| is_program(path))
}

fn locate_named(named: &OsStr) -> Result<PathBuf> {
    program(named).ok_or_else(|| {
        Error::new(
            ErrorKind::Toolkit,
            format!("NVCC is {named:?}, which is not a program; correct or unset it"),
        )
    })
}

/// The directories that may hold nvcc, best first.
fn places() -> [(&'static str, Vec<PathBuf>); 6] {
    let below = |name, directories: &[&str]| match variable(name) {
        Some(root) => directories.iter().map(|directory| Path::new(&root).join(directory)).collect(),
        None => Vec::new(),
    };
    [
        ("CUDA_HOME", below("CUDA_HOME", &["bin"])),
        ("CUDA_PATH", below("CUDA_PATH", &["bin"])),
        ("PATH", path_list("PATH")),
        ("conda", below("CONDA_PREFIX", if cfg!(windows) { &["Library/bin", "bin"] } else { &["bin"] })),
        ("pip wheels", pip_toolkits().iter().map(|toolkit| toolkit.join("bin")).collect()),
        ("/usr/local/cuda and /opt/cuda", vec!["/usr/local/cuda/bin".into(), "/opt/cuda/bin".into()]),
    ]
}

/// The absolute entries of a list such as `PATH`; a relative one would point into the package.
fn path_list(name: &str) -> Vec<PathBuf> {
    env::split_paths(&variable(name).unwrap_or_default()).filter(|path| path.is_absolute()).collect()
}

fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let is_executable = |file: &fs::Metadata| std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0;
    #[cfg(not(unix))]
    let is_executable = |_: &fs::Metadata| true;
    fs::metadata(path).is_ok_and(|file| file.is_file() && is_executable(&file))
}

/// nvcc finds its headers through the `nvcc.profile` beside the name it was called by, so a link
/// to it must be resolved. A link to a wrapper such as ccache must not be.
fn follow_link(path: PathBuf) -> PathBuf {
    match fs::canonicalize(&path) {
        Ok(real) if cfg!(unix) && real.with_file_name("nvcc.profile").exists() => real,
        _ => std::path::absolute(&path).unwrap_or(path),
    }
}

fn query(path: &Path, option: &str) -> Result<String> {
    let failure =
        |why| Error::new(ErrorKind::Toolkit, format!("`{} {option}` failed: {why}", path.display()));
    let output = Command::new(path).arg(option).output().map_err(|cause| failure(cause.to_string()))?;
    if !output.status.success() {
        return Err(failure(format!("{}\n{}", output.status, printed(&output))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// All that a finished command printed.
pub(crate) fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim_end().to_owned()
}

fn parse_version(banner: &str) -> Option<(u32, u32)> {
    let (major, minor) = banner.split_once("release ")?.1.split(',').next()?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

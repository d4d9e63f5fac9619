//! What a build script learns from Cargo and tells it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Error, Result};

/// The package whose build script is running.
pub(crate) struct Package {
    /// The directory of its `Cargo.toml`, where relative paths start.
    pub root: PathBuf,
    pub out_dir: PathBuf,
}

impl Package {
    pub fn current() -> Result<Self> {
        let directory = |name| {
            env::var_os(name).map(PathBuf::from).ok_or_else(|| {
                Error::invalid(format!("{name} is not set: cuda_build::Build works only in a build script"))
            })
        };
        Ok(Self { root: directory("CARGO_MANIFEST_DIR")?, out_dir: directory("OUT_DIR")? })
    }

    /// `path` relative to the root where it lies below it, which keeps the package's own location
    /// out of messages, command lines and `__FILE__`.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        match path.strip_prefix(&self.root) {
            Ok(rest) if rest.as_os_str().is_empty() => Path::new("."),
            Ok(rest) => rest,
            Err(_) => path,
        }
    }

    /// Has Cargo rerun the build script when `path` changes.
    pub fn watch(&self, path: &Path) -> Result<()> {
        // What the build script wrote is newer than its start, which Cargo would take for a change.
        if path.starts_with(&self.out_dir) {
            return Ok(());
        }
        self.watch_any(path)
    }

    /// Has Cargo rerun the build script when one of `paths` comes to exist.
    ///
    /// Watching a missing file would rerun it on every build. But Cargo skips a dangling link in a
    /// watched directory, and once the link resolves it sees that the link is newer than this run's start.
    /// That also catches a file that an installer gave an old date.
    #[cfg(unix)]
    pub fn watch_for_creation(&self, paths: impl Iterator<Item = PathBuf>) {
        use std::time::{Duration, SystemTime};

        let directory = self.out_dir.join("cuda-build").join(".awaited");
        _ = fs::remove_dir_all(&directory);
        // Files are dated by a clock that ticks at least this often.
        std::thread::sleep(Duration::from_millis(10));
        let linked = fs::create_dir_all(&directory).and_then(|()| {
            for (index, path) in paths.filter(|path| path.is_absolute() && !path.exists()).enumerate() {
                std::os::unix::fs::symlink(path, directory.join(index.to_string()))?;
            }
            fs::File::open(&directory)?.set_modified(SystemTime::UNIX_EPOCH)
        });
        // A file system without links is no reason to fail a build.
        if linked.is_ok() {
            _ = self.watch_any(&directory);
        }
    }

    /// Links need a privilege on Windows, where installers change the variables that are watched.
    #[cfg(not(unix))]
    pub fn watch_for_creation(&self, _: impl Iterator<Item = PathBuf>) {}

    fn watch_any(&self, path: &Path) -> Result<()> {
        // Cargo reads one line of UTF-8 for each directive.
        match self.relative(path).to_str().filter(|text| !text.contains(char::is_control)) {
            Some(text) => println!("cargo:rerun-if-changed={text}"),
            None => {
                return Err(Error::invalid(format!("Cargo cannot watch {path:?}: not one line of UTF-8")));
            }
        }
        Ok(())
    }

    /// The directory for the intermediate files of the output `name`.
    pub fn work_dir(&self, name: &str) -> Result<PathBuf> {
        let directory = self.out_dir.join("cuda-build").join(name);
        fs::create_dir_all(&directory).map_err(Error::io("create", &directory))?;
        Ok(directory)
    }

    /// Removes an earlier build's `file`, so that it cannot pass for the result of one that fails.
    pub fn discard(&self, file: &str) {
        _ = fs::remove_file(self.out_dir.join(file));
    }

    /// Whether Cargo fetched or vendored this package, so that it is not the user's to change.
    pub fn is_downloaded(&self) -> bool {
        self.root.join(".cargo-checksum.json").exists()
            || self.root.ancestors().any(|directory| directory.join(".cargo-ok").exists())
    }
}

/// An environment variable, with empty taken as unset.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Like [`variable`], and Cargo reruns the build script when it changes.
pub(crate) fn watched_variable(name: &str) -> Option<OsString> {
    println!("cargo:rerun-if-env-changed={name}");
    variable(name)
}

/// A watched on/off variable.
pub(crate) fn switch(name: &str) -> Result<bool> {
    let Some(value) = watched_variable(name) else { return Ok(false) };
    match value.to_ascii_lowercase().to_str().map(str::trim) {
        Some("1" | "true" | "yes" | "on") => Ok(true),
        Some("0" | "false" | "no" | "off") => Ok(false),
        _ => Err(Error::invalid(format!("{name} is {value:?}; use 1 or 0"))),
    }
}

/// Whether this build only renders documentation on docs.rs, so nothing built will run.
pub(crate) fn is_docs_rs() -> bool {
    watched_variable("DOCS_RS").is_some()
}

/// How many jobs Cargo runs at once.
pub(crate) fn job_limit() -> usize {
    env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1).max(1)
}

pub(crate) fn warn(message: &str) {
    for line in message.lines().filter(|line| !line.trim().is_empty()) {
        println!("cargo:warning={line}");
    }
}

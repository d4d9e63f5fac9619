//! The PTX that is kept beside a source for machines without nvcc.
//!
//! Its first line is a stamp, `// cuda-build stamp v1 <hash>`. The hash covers the source, its
//! headers, defines and flags, the lowest architecture asked for, and the PTX below the stamp.

use std::path::{Path, PathBuf};

use crate::cargo::{self, Package};
use crate::selection::Selection;
use crate::source::Source;
use crate::text::{self, Digest};
use crate::{Error, ErrorKind, Result};

const STAMP: &str = "// cuda-build stamp ";
const VERSION: &str = "v1";

pub(crate) const HOW_TO_UPDATE: &str = "run `CUDA_WRAP_UPDATE_PTX=1 cargo build` on a machine with nvcc";

/// Whether this build is to rewrite the checked-in files.
pub(crate) fn is_update(package: &Package) -> Result<bool> {
    Ok(cargo::switch("CUDA_WRAP_UPDATE_PTX")? && !package.is_downloaded())
}

pub(crate) struct CheckedInPtx<'a> {
    package: &'a Package,
    sources: &'a [Source],
    path: PathBuf,
    target: String,
    /// The first release ignored the suffix of `min_architecture`, and published crates hold its stamps.
    plain_target: String,
}

impl<'a> CheckedInPtx<'a> {
    /// The file lies beside the first of `sources`.
    pub fn new(package: &'a Package, sources: &'a [Source], name: &str, selection: &Selection) -> Self {
        let path = package.root.join(sources[0].path.with_file_name(format!("{name}.ptx")));
        let (target, plain_target) = (selection.lowest_named(), selection.without_suffix().lowest_named());
        Self { package, sources, path, target, plain_target }
    }

    /// The file with another extension, under the same rules.
    pub fn beside(self, extension: &str) -> Self {
        Self { path: self.path.with_extension(extension), ..self }
    }

    /// The text, whether or not it is stale.
    pub fn text(&self) -> Result<String> {
        read_tidily(&self.path)
    }

    /// The path to show in messages.
    pub fn name(&self) -> std::path::Display<'_> {
        self.package.relative(&self.path).display()
    }

    /// The text if the file exists, or [`ErrorKind::StalePtx`] if it does not match its source.
    pub fn read(&self) -> Result<Option<String>> {
        if !self.path.exists() {
            return Ok(None);
        }
        self.package.watch(&self.path)?;
        let text = self.text()?;
        let (first_line, body) = text.split_once('\n').unwrap_or((&text, ""));
        let problem = match first_line.strip_prefix(STAMP).and_then(|rest| rest.split_once(' ')) {
            Some((VERSION, hash)) if hash == self.hash(&self.target, body) => return Ok(Some(text)),
            Some((VERSION, hash)) if hash == self.hash(&self.plain_target, body) => {
                let name = self.name();
                cargo::warn(&format!(
                    "{name} was written without the suffix of min_architecture. To refresh it, {HOW_TO_UPDATE}"
                ));
                return Ok(Some(text));
            }
            Some((VERSION, _)) => {
                let source = Source::list(self.sources);
                format!(
                    "is stale: {source}, a header, a flag or the file itself changed after it was written"
                )
            }
            Some((other, _)) => format!("has a {other} stamp, and this cuda-wrap-build reads {VERSION}"),
            None => "has no stamp on its first line, so it may be stale".to_owned(),
        };
        Err(Error::new(
            ErrorKind::StalePtx,
            format!("{} {problem}. To refresh it, {HOW_TO_UPDATE}", self.name()),
        ))
    }

    /// Replaces the file with nvcc's output at `compiled`, stamped. Returns whether it changed.
    pub fn update(&self, compiled: &Path) -> Result<bool> {
        let body = read_tidily(compiled)?;
        let text = format!("{STAMP}{VERSION} {}\n{body}", self.hash(&self.target, &body));
        if read_tidily(&self.path).is_ok_and(|current| current == text) {
            return Ok(false);
        }
        // Cargo may run this script for two profiles at once, and neither may see half a file.
        text::replace(&self.path, text.as_bytes()).map(|()| true)
    }

    fn hash(&self, target: &str, body: &str) -> String {
        let mut digest = Digest::default();
        for source in self.sources {
            digest.add(source.hash());
        }
        digest.add(target).add(body).hex()
    }
}

/// PTX without the trailing white space that editors and commit hooks remove.
fn read_tidily(path: &Path) -> Result<String> {
    let bytes = text::read(path)?;
    Ok(String::from_utf8_lossy(&bytes).trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}

//! The settings of a build, and the calls that start one.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use glob::{MatchOptions, Pattern};

use crate::cargo::Package;
use crate::image::{self, Image};
use crate::selection::Selection;
use crate::source::{Scanner, Source};
use crate::{Architecture, Error, Nvcc, Result, arguments, library};

/// Compiles CUDA sources from a build script.
///
/// Relative paths start at the package's `Cargo.toml`. The setters check nothing; the call that
/// builds reports any setting that is wrong. One `Build` can make many outputs.
///
/// The files of one call are compiled in parallel, within Cargo's limit of jobs, and a file is compiled
/// again only when it, a header, a setting or a compiler has changed.
///
/// ```no_run
/// cuda_build::Build::new()
///     .include("include")
///     .define("TILE", "16")
///     .flag("--use_fast_math")
///     .image("kernels/blur.cu")?;
/// # Ok::<(), cuda_build::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub(crate) includes: Vec<PathBuf>,
    pub(crate) system_includes: Vec<PathBuf>,
    pub(crate) defines: BTreeMap<String, String>,
    pub(crate) flags: Vec<String>,
    pub(crate) architectures: Vec<String>,
    pub(crate) min_architecture: Option<String>,
    excluded: Vec<String>,
    pub(crate) signatures: crate::signature::Options,
}

/// Compiles images, with or without their signatures.
type Make = fn(&Build, &Package, &[Image]) -> Result<()>;

impl Build {
    /// Settings for optimised device code on every architecture that the toolkit supports.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches `directory` for headers. A change to one that is included rebuilds, and makes the
    /// checked-in PTX stale.
    #[doc(alias = "-I")]
    pub fn include(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.includes.push(directory.as_ref().to_owned());
        self
    }

    /// Searches `directory` for the headers of an installed library. They never make the checked-in
    /// PTX stale, so a machine that lacks them can still use it.
    #[doc(alias = "-isystem")]
    pub fn system_include(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.system_includes.push(directory.as_ref().to_owned());
        self
    }

    /// Acts as `#define name value`, replacing an earlier value of `name`.
    ///
    /// Spaces, quotes, commas and backslashes in `value` stay text. `$`, backticks and line breaks
    /// are refused; on Windows, so are backslashes and `% & | < > ^`.
    #[doc(alias = "-D")]
    pub fn define(&mut self, name: impl Into<String>, value: impl ToString) -> &mut Self {
        self.defines.insert(name.into(), value.to_string());
        self
    }

    /// Passes one argument to nvcc, such as `--use_fast_math`, `-std=c++17` or `-lineinfo`.
    ///
    /// It may hold letters, digits and `-_=+.,:/@`. Flags that have a method here, such as `-I` and
    /// `-arch`, are refused with that method's name. `-rdc=true` links the device code of a
    /// [library](Build::library)'s files; see also [`Build::linked_image`].
    pub fn flag(&mut self, flag: impl Into<String>) -> &mut Self {
        self.flags.push(flag.into());
        self
    }

    /// Compiles for these architectures only, each written as `86`, `8.6`, `sm_86` or `90a`.
    /// `CUDA_WRAP_ARCHS` overrides the list. The checked-in PTX targets its lowest entry.
    ///
    /// `native` stands for `CUDA_COMPUTE_CAP` if that is set, and otherwise for this machine's GPUs. It
    /// has no effect on the checked-in PTX.
    #[doc(alias = "-arch", alias = "-gencode")]
    pub fn architectures(&mut self, architectures: impl IntoIterator<Item = impl ToString>) -> &mut Self {
        self.architectures = architectures.into_iter().map(|name| name.to_string()).collect();
        self
    }

    /// Leaves out architectures below this one, for kernels that use what older GPUs lack.
    ///
    /// A suffix is kept: `90a` builds `sm_90a` in place of `sm_90`, and `100f` builds each `sm_10x` with
    /// `f`. Later GPUs are still built for, without it.
    pub fn min_architecture(&mut self, architecture: impl ToString) -> &mut Self {
        self.min_architecture = Some(architecture.to_string());
        self
    }

    /// Leaves the files that match `pattern` out of every directory of sources.
    ///
    /// The pattern is a file name, or a path from the package's root, and may hold `*`, `?`, `[a-z]` and
    /// `**`. A file that a call names itself is never left out.
    pub fn exclude(&mut self, pattern: impl Into<String>) -> &mut Self {
        self.excluded.push(pattern.into());
        self
    }

    /// The architectures that these settings compile for, in ascending order, once the environment
    /// variables and the toolkit have had their say.
    ///
    /// ```no_run
    /// let mut build = cuda_build::Build::new();
    /// if build.chosen_architectures()?.iter().all(|architecture| architecture.number() < 90) {
    ///     build.exclude("*_sm90.cu");
    /// }
    /// build.library("attention", ["kernels"])?;
    /// # Ok::<(), cuda_build::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`NvccNotFound`](crate::ErrorKind::NvccNotFound) without nvcc, as nothing is compiled then.
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the choice is empty, or nvcc does not support it.
    pub fn chosen_architectures(&self) -> Result<Vec<Architecture>> {
        let selection = Selection::of(self)?;
        selection.chosen(Nvcc::for_build(&Package::current()?)?.architectures())
    }

    /// Builds `source` for `cuda_wrap::include_image!`, under the name of its file stem.
    ///
    /// # Errors
    ///
    /// As [`Build::named_image`].
    pub fn image(&self, source: impl AsRef<Path>) -> Result<()> {
        let source = source.as_ref();
        self.named_image(&stem(source), source)
    }

    /// Builds an [image](Build::image) from each `.cu` file directly in `directory`, but for the
    /// [excluded](Build::exclude) ones.
    ///
    /// # Errors
    ///
    /// As [`Build::named_image`], and if there is no such file.
    pub fn images(&self, directory: impl AsRef<Path>) -> Result<()> {
        let package = Package::current()?;
        let paths = self.sources_in(&package, directory.as_ref())?;
        self.make_each(&package, paths, image::build)
    }

    /// Builds `source` for `cuda_wrap::include_image!(name)`. Names tell apart two sources with one
    /// stem, or one source built with different settings.
    ///
    /// With nvcc, `$OUT_DIR/<name>.image` is a fatbin and `$OUT_DIR/<name>.fallback` is the
    /// `<name>.ptx` beside the source, or empty if that is missing or stale. Without nvcc, the image
    /// is that PTX and the fallback is empty.
    ///
    /// # Errors
    ///
    /// [`Compile`](crate::ErrorKind::Compile) with nvcc's message. Without nvcc,
    /// [`StalePtx`](crate::ErrorKind::StalePtx), or [`NvccNotFound`](crate::ErrorKind::NvccNotFound)
    /// if there is no PTX either. [`InvalidInput`](crate::ErrorKind::InvalidInput) for a bad setting
    /// or a name that another image has.
    pub fn named_image(&self, name: &str, source: impl AsRef<Path>) -> Result<()> {
        self.make_named(name, source.as_ref(), image::build)
    }

    /// Builds one image for `cuda_wrap::include_image!(name)` from several files, whose device code is
    /// linked, so that one may use another's `__device__` functions and variables. It implies `-rdc=true`.
    ///
    /// A directory among `sources` stands for its `.cu` files. The checked-in PTX is one file, `<name>.ptx`
    /// beside the first source.
    ///
    /// ```no_run
    /// cuda_build::Build::new().linked_image("physics", ["kernels/step.cu", "kernels/forces.cu"])?;
    /// # Ok::<(), cuda_build::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Build::named_image`]. A symbol that is undefined, or defined twice, is a
    /// [`Compile`](crate::ErrorKind::Compile) error.
    #[doc(alias = "-rdc", alias = "-dlink")]
    pub fn linked_image(
        &self,
        name: &str,
        sources: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        self.make_linked(name, sources, image::build)
    }

    /// Makes an image of each file, under the file's name.
    pub(crate) fn make_each(&self, package: &Package, paths: Vec<PathBuf>, make: Make) -> Result<()> {
        let mut scanner = Scanner::new(self, package);
        let images = paths.into_iter().map(|path| Image::scan(self, &mut scanner, &stem(&path), &[path]));
        make(self, package, &images.collect::<Result<Vec<_>>>()?)
    }

    pub(crate) fn make_named(&self, name: &str, source: &Path, make: Make) -> Result<()> {
        let package = Package::current()?;
        let image = Image::scan(self, &mut Scanner::new(self, &package), name, &[source.into()])?;
        make(self, &package, &[image])
    }

    pub(crate) fn make_linked(
        &self,
        name: &str,
        sources: impl IntoIterator<Item = impl AsRef<Path>>,
        make: Make,
    ) -> Result<()> {
        let (build, package) = (self.relocatable(), Package::current()?);
        let paths = build.sources(&package, sources)?;
        let image = Image::scan(&build, &mut Scanner::new(&build, &package), name, &paths)?;
        make(&build, &package, &[image])
    }

    /// Builds `sources`, host code included, into the static library `name`, and links it and static
    /// cudart into the package. The program still starts on a machine without CUDA.
    /// `CUDA_WRAP_CUDART=shared` links the shared cudart instead.
    ///
    /// A directory among `sources` stands for its `.cu` files. With `flag("-rdc=true")`, device code is
    /// linked across the files. On docs.rs, which links nothing, this builds nothing.
    ///
    /// ```no_run
    /// use cuda_build::{Build, ErrorKind};
    ///
    /// println!("cargo::rustc-check-cfg=cfg(has_launchers)");
    /// match Build::new().library("launchers", ["kernels/launchers.cu"]) {
    ///     Ok(()) => println!("cargo::rustc-cfg=has_launchers"),
    ///     Err(error) if error.kind() == ErrorKind::NvccNotFound => {}
    ///     Err(error) => return Err(error),
    /// }
    /// # Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`NvccNotFound`](crate::ErrorKind::NvccNotFound) without nvcc, as PTX holds no host code;
    /// otherwise as [`Build::named_image`].
    pub fn library(&self, name: &str, sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let package = Package::current()?;
        library::build(self, &package, name, &self.sources(&package, sources)?)
    }

    /// Whether device code is compiled to be linked. Of several flags the last counts.
    pub(crate) fn is_relocatable(&self) -> bool {
        self.flags.iter().rev().find_map(|flag| arguments::relocatable(flag)).unwrap_or(false)
    }

    /// These settings, with `-rdc=true`.
    pub(crate) fn relocatable(&self) -> Self {
        let mut build = self.clone();
        build.flags.retain(|flag| arguments::relocatable(flag).is_none());
        build.flag("-rdc=true");
        build
    }

    /// The files among `paths` and those in its directories, each once.
    pub(crate) fn sources(
        &self,
        package: &Package,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<PathBuf>> {
        let mut sources = Vec::new();
        for path in paths.into_iter().map(|path| package.root.join(path)) {
            sources.extend(if path.is_dir() { self.sources_in(package, &path)? } else { vec![path] });
        }
        let mut seen = HashSet::new();
        sources.retain(|path| seen.insert(path.clone()));
        Ok(sources)
    }

    /// The `.cu` files directly in `directory` that are not excluded, in the order of their names.
    pub(crate) fn sources_in(&self, package: &Package, directory: &Path) -> Result<Vec<PathBuf>> {
        let directory: PathBuf = package.root.join(directory).components().collect();
        let entries = fs::read_dir(&directory).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
        let mut sources: Vec<_> =
            entries.map_err(Error::io("list", &directory))?.iter().map(|e| e.path()).collect();
        sources.retain(|path| is_cuda_source(path));
        let others = if sources.is_empty() { "" } else { " that is not excluded" };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        for text in &self.excluded {
            let pattern = Pattern::new(text.trim_start_matches("./"))
                .map_err(|cause| Error::invalid(format!("cannot exclude {text:?}: {cause}")))?;
            sources.retain(|path| {
                let names = [path, package.relative(path), Path::new(path.file_name().unwrap_or_default())];
                !names.iter().any(|name| pattern.matches_path_with(name, options))
            });
        }
        if sources.is_empty() {
            return Err(Error::invalid(format!("{} holds no .cu file{others}", directory.display())));
        }
        // Cargo watches a directory with all below it; one that holds OUT_DIR would always differ.
        if !package.out_dir.starts_with(&directory) {
            package.watch(&directory)?;
        }
        sources.sort();
        Ok(sources)
    }

    /// nvcc's arguments for the defines and flags.
    pub(crate) fn text_arguments(&self) -> Result<Vec<String>> {
        let defines = self.defines.iter().map(|(name, value)| arguments::define(name, value));
        defines.chain(self.flags.iter().map(|flag| arguments::flag(flag))).collect()
    }

    /// Reserves `name` for this run of the build script, so that no output silently replaces another.
    pub(crate) fn claim(&self, kind: &'static str, name: &str, sources: &[Source]) -> Result<()> {
        type Claims = BTreeMap<(&'static str, String), (Vec<PathBuf>, String)>;
        static CLAIMS: Mutex<Claims> = Mutex::new(BTreeMap::new());

        if sources.is_empty() {
            return Err(Error::invalid(format!("the {kind} {name:?} has no sources")));
        }
        let claim = (sources.iter().map(|source| source.path.clone()).collect(), format!("{self:?}"));
        let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
        // Some file systems ignore case.
        let first = claims.entry((kind, name.to_lowercase())).or_insert_with(|| claim.clone());
        if *first == claim {
            return Ok(());
        }
        let settings = if first.0 == claim.0 { " with other settings" } else { "" };
        let how = if kind == "image" { " with Build::named_image" } else { "" };
        Err(Error::invalid(format!(
            "the {kind} {name:?} is built from {:?} and again from {:?}{settings}; give one another name{how}",
            first.0, claim.0
        )))
    }

    /// Refuses bad settings alike with and without nvcc.
    pub(crate) fn validate(&self, name: &str) -> Result<()> {
        let is_allowed = |c: char| c.is_alphanumeric() || "_-+. ".contains(c);
        if name.is_empty() || name.starts_with('.') || !name.chars().all(is_allowed) {
            return Err(Error::invalid(format!(
                "{name:?} cannot name an image or library: use letters, digits, spaces and _-+. (no dot first)"
            )));
        }
        self.text_arguments().map(drop)
    }
}

/// The name that an image takes from its source.
pub(crate) fn stem(source: &Path) -> String {
    source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Hidden files are editors' locks and macOS's `._` companions.
fn is_cuda_source(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    path.extension().is_some_and(|extension| extension == "cu") && !is_hidden && !path.is_dir()
}

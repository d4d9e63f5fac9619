//! Building the two files that `cuda_wrap::include_image!` embeds.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cargo::{self, Package};
use crate::checked_in::{self, CheckedInPtx, HOW_TO_UPDATE};
use crate::compiler::{Compiler, Step};
use crate::selection::{self, Selection};
use crate::source::{Scanner, Source};
use crate::{Architecture, Build, Error, ErrorKind, Nvcc, Result, link};

const EXTENSIONS: [&str; 2] = ["image", "fallback"];

/// Stands in on docs.rs where there is no usable PTX.
const NO_KERNELS: &str = ".version 8.0\n.target sm_50\n.address_size 64\n";

/// An image that is to be built. It has several sources only if the build is relocatable.
pub(crate) struct Image {
    pub name: String,
    pub sources: Vec<Source>,
}

impl Image {
    /// Checks the settings, reads the sources and reserves the name.
    pub fn scan(build: &Build, scanner: &mut Scanner<'_>, name: &str, paths: &[PathBuf]) -> Result<Self> {
        build.validate(name)?;
        let sources = paths.iter().map(|path| scanner.scan(path)).collect::<Result<Vec<_>>>()?;
        build.claim("image", name, &sources)?;
        Ok(Self { name: name.to_owned(), sources })
    }
}

/// Writes each image and its fallback to `OUT_DIR`.
pub(crate) fn build(build: &Build, package: &Package, images: &[Image]) -> Result<()> {
    let selection = Selection::of(build)?;
    let mut jobs = Vec::new();
    for image in images {
        for extension in EXTENSIONS {
            package.discard(&format!("{}.{extension}", image.name));
        }
        let ptx = CheckedInPtx::new(package, &image.sources, &image.name, &selection);
        jobs.push(Job { package, image, is_linked: build.is_relocatable(), ptx });
    }
    let update = checked_in::is_update(package)?;
    match Nvcc::for_build(package) {
        Ok(nvcc) => compile(&Compiler::for_image(build, package, &nvcc)?, &selection, &jobs, update),
        Err(error) if update => Err(error.context(format!("cannot update {}", jobs[0].ptx.name()))),
        Err(error) if error.kind() == ErrorKind::NvccNotFound => {
            jobs.iter().try_for_each(|job| job.write(job.substitute(error.clone())?.as_bytes(), ""))
        }
        Err(error) => Err(error),
    }
}

/// Runs nvcc in two rounds, each for all the images at once: it compiles, and then it links.
fn compile(compiler: &Compiler<'_>, selection: &Selection, jobs: &[Job<'_>], update: bool) -> Result<()> {
    let supported = compiler.nvcc.architectures();
    let chosen = selection.chosen(supported)?;
    let portable = update.then(|| selection.lowest(supported)).transpose()?;
    // Uncompressed, the PTX inside can be read by `cuda-wrap`, which checks signatures against it.
    let fatbin =
        [vec!["--fatbin".into(), "--no-compress".into()], selection::gencode_flags(&chosen)].concat();

    let (mut fatbins, mut texts) = (Vec::new(), Vec::new());
    for job in jobs {
        fatbins.push(job.steps(compiler, &fatbin, "fatbin")?);
        if let Some(target) = portable {
            texts.push(job.steps(compiler, &["--ptx".into(), format!("-arch=compute_{target}")], "ptx")?);
        }
    }
    compiler.run(fatbins.iter().chain(&texts).flatten())?;

    let mut links = Vec::new();
    for (job, steps) in jobs.iter().zip(&fatbins).filter(|(job, _)| job.is_linked) {
        links.push(link::steps(compiler, &job.image.name, steps, &chosen)?);
    }
    compiler.run(links.iter().flatten())?;

    for (index, job) in jobs.iter().enumerate() {
        if let Some(target) = portable {
            job.update_ptx(&texts[index], compiler.nvcc, target)?;
        }
        let image =
            if job.is_linked { link::image(&links[index])? } else { read(&fatbins[index][0].output)? };
        job.write(&image, &job.fallback()?)?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(Error::io("read", path))
}

struct Job<'a> {
    package: &'a Package,
    image: &'a Image,
    is_linked: bool,
    ptx: CheckedInPtx<'a>,
}

impl Job<'_> {
    /// A step for each source.
    fn steps(&self, compiler: &Compiler<'_>, mode: &[String], extension: &str) -> Result<Vec<Step>> {
        let directory = self.package.work_dir(&self.image.name)?;
        let step =
            |source: &Source| compiler.compile(source, mode, directory.join(source.output_name(extension)));
        self.image.sources.iter().map(step).collect()
    }

    fn write(&self, image: &[u8], fallback: &str) -> Result<()> {
        EXTENSIONS.iter().zip([image, fallback.as_bytes()]).try_for_each(|(extension, bytes)| {
            let path = self.package.out_dir.join(format!("{}.{extension}", self.image.name));
            fs::write(&path, bytes).map_err(Error::io("write", &path))
        })
    }

    fn update_ptx(&self, steps: &[Step], nvcc: &Nvcc, target: Architecture) -> Result<()> {
        let compiled = match self.is_linked {
            true => link::portable_ptx(self.package, &self.image.name, steps)?,
            false => steps[0].output.clone(),
        };
        if self.ptx.update(&compiled)? {
            let (path, (major, minor)) = (self.ptx.name(), nvcc.version());
            let gpus = match target.suffix() {
                None => format!("GPUs from sm_{target}"),
                Some(_) => format!("sm_{target} alone"),
            };
            cargo::warn(&format!("wrote {path}, for drivers from {major}.{minor} and {gpus}"));
        }
        Ok(())
    }

    /// Stale PTX must not stop someone who is editing a kernel, and must never run in its place.
    fn fallback(&self) -> Result<String> {
        match self.ptx.read() {
            Err(stale) if stale.kind() == ErrorKind::StalePtx => {
                cargo::warn(&format!(
                    "{stale}. Until then, builds without nvcc fail and this one has no fallback for older drivers"
                ));
                Ok(String::new())
            }
            other => other.map(Option::unwrap_or_default),
        }
    }

    /// The image for a build without nvcc; `absence` says why there is none.
    fn substitute(&self, absence: Error) -> Result<String> {
        let (ptx, source) = (self.ptx.name(), Source::list(&self.image.sources));
        match self.ptx.read() {
            Ok(Some(text)) => {
                cargo::warn(&format!("no nvcc: using the checked-in {ptx} (to compile it, set CUDA_HOME)"));
                Ok(text)
            }
            _ if cargo::is_docs_rs() => Ok(NO_KERNELS.to_owned()),
            Ok(None) => {
                Err(absence
                    .context(format!("{source} has no checked-in {ptx} (to write it, {HOW_TO_UPDATE})")))
            }
            Err(error) => Err(error),
        }
    }
}

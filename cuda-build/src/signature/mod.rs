//! Rust signatures for the kernels of an image, which `cuda_wrap::include_kernels!` includes.
//!
//! nvcc says what the kernels are ([`listing`]) and what they take ([`probe`]); no C++ is parsed here. The answer is a
//! list of [`Declaration`]s, which is checked in for builds without nvcc, and which [`rust`] turns into a struct.

mod declaration;
mod fields;
mod listing;
mod probe;
mod rust;
mod settings;
mod symbol;
mod types;

use std::collections::BTreeSet;
use std::{fs, panic, thread};

use declaration::Declaration;
pub(crate) use settings::Options;

use crate::cargo::{self, Package};
use crate::checked_in::{self, CheckedInPtx, HOW_TO_UPDATE};
use crate::compiler::Compiler;
use crate::image::{self, Image};
use crate::selection::Selection;
use crate::{Build, Error, ErrorKind, Nvcc, Result, text};

/// Builds `images`, and writes the Rust source for each to `OUT_DIR`.
fn build(build: &Build, package: &Package, images: &[Image]) -> Result<()> {
    let options = &build.signatures;
    options.validate()?;
    images.iter().for_each(|image| package.discard(&rust_file(image)));
    let built =
        images.iter().map(|image| with_instances(package, image, options)).collect::<Result<Vec<_>>>()?;
    let selection = Selection::of(build)?;
    let jobs = Vec::from_iter(built.iter().map(|image| Job::new(package, options, image, &selection)));

    let ask = |nvcc: Nvcc| {
        let compiler = Compiler::for_image(build, package, &nvcc)?;
        let ask = |architectures: Vec<_>| probe::declarations(&compiler, images, &architectures, options);
        if checked_in::is_update(package)? {
            let portable = ask(selection.portable(nvcc.architectures())?)?;
            jobs.iter().zip(portable).try_for_each(|(job, declarations)| job.update(&declarations))?;
        }
        ask(selection.chosen(nvcc.architectures())?)
    };
    // The questions need nothing of the images, so they take whatever job slots those leave free.
    let found = thread::scope(|scope| {
        let asking = Nvcc::for_build(package).map(|nvcc| scope.spawn(|| ask(nvcc)));
        image::build(build, package, &built)?;
        Ok(asking.map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))))
    });
    match found? {
        Ok(found) => jobs.iter().zip(found?).try_for_each(|(job, kernels)| job.write_with_nvcc(kernels)),
        Err(absence) if absence.kind() == ErrorKind::NvccNotFound => {
            jobs.iter().try_for_each(|job| job.write_without_nvcc(&absence))
        }
        Err(error) => Err(error),
    }
}

/// Makes the first source use the instances of templates that the build script names, so that nvcc compiles them.
fn with_instances(package: &Package, image: &Image, options: &Options) -> Result<Image> {
    // This text counts in the stamp of checked-in files, so a change to it makes them stale.
    let line = |(index, instance)| format!("void* cuda_wrap_instance_{index} = (void*)&{instance};\n");
    let text = String::from_iter(options.instance_names().into_iter().enumerate().map(line));
    let mut sources = image.sources.clone();
    if !text.is_empty() {
        sources[0] = sources[0].followed_by(package.work_dir(&image.name)?.join("instances.cu"), &text)?;
    }
    Ok(Image { name: image.name.clone(), sources })
}

/// The kernels of `stored` that were not `found`. Symbols only tell overloads apart, since those of one kernel differ
/// between platforms, as they do for a `size_t`.
fn left_out(stored: &[Declaration], found: &[Declaration]) -> Vec<Declaration> {
    let is_left_out = |kernel: &&Declaration| {
        let [stored, found] =
            [stored, found].map(|all| Vec::from_iter(all.iter().filter(|k| k.name == kernel.name)));
        stored.len() > found.len()
            && found.iter().all(|other| symbol::identity(&other.symbol) != symbol::identity(&kernel.symbol))
    };
    stored.iter().filter(is_left_out).cloned().collect()
}

fn rust_file(image: &Image) -> String {
    format!("{}.kernels.rs", image.name)
}

struct Job<'a> {
    package: &'a Package,
    options: &'a Options,
    image: &'a Image,
    stored: CheckedInPtx<'a>,
}

impl<'a> Job<'a> {
    fn new(package: &'a Package, options: &'a Options, image: &'a Image, selection: &Selection) -> Self {
        let stored = CheckedInPtx::new(package, &image.sources, &image.name, selection).beside("signatures");
        Self { package, options, image, stored }
    }

    fn update(&self, declarations: &[Declaration]) -> Result<()> {
        let path = self.package.work_dir(&self.image.name)?.join("portable.signatures");
        text::replace(&path, declaration::print(declarations).as_bytes())?;
        if self.stored.update(&path)? {
            cargo::warn(&format!("wrote {}", self.stored.name()));
        }
        Ok(())
    }

    /// The checked-in declarations, if there are any, or [`ErrorKind::StalePtx`].
    fn read(&self) -> Result<Option<Vec<Declaration>>> {
        let unreadable = || {
            let file = self.stored.name();
            let message = format!("this cuda-wrap-build cannot read {file}. To refresh it, {HOW_TO_UPDATE}");
            Error::new(ErrorKind::StalePtx, message)
        };
        self.stored.read()?.map(|text| declaration::parse(&text).ok_or_else(unreadable)).transpose()
    }

    fn missing(&self) -> String {
        format!("the checked-in PTX has no {} beside it (to write it, {HOW_TO_UPDATE})", self.stored.name())
    }

    /// Adds the checked-in kernels that this build's architectures lack, so that every machine gets the same fields.
    fn write_with_nvcc(&self, mut declarations: Vec<Declaration>) -> Result<()> {
        let problem = match self.read() {
            Ok(Some(stored)) => {
                declarations.extend(left_out(&stored, &declarations));
                None
            }
            Ok(None) => Some(self.missing()),
            Err(error) if error.kind() == ErrorKind::StalePtx => Some(error.to_string()),
            Err(error) => return Err(error),
        };
        // Unless the PTX is current, it has had its own warning, or the crate checks nothing in.
        let has_current_ptx = !self.output("fallback")?.is_empty();
        if let Some(problem) = problem.filter(|_| has_current_ptx) {
            cargo::warn(&format!("{problem}. Until then, builds without nvcc fail"));
        }
        self.write(&declarations)
    }

    fn write_without_nvcc(&self, absence: &Error) -> Result<()> {
        match self.read() {
            Ok(Some(declarations)) => self.write(&declarations),
            // Nothing runs there, and old fields serve the documentation better than none.
            _ if cargo::is_docs_rs() => {
                let old = self.stored.text().ok().and_then(|text| declaration::parse(&text));
                self.write(&old.unwrap_or_default()).or_else(|_| self.write(&[]))
            }
            Ok(None) => Err(absence.clone().context(self.missing())),
            Err(error) => Err(error),
        }
    }

    fn write(&self, declarations: &[Declaration]) -> Result<()> {
        let mut symbols = BTreeSet::new();
        for extension in ["image", "fallback"] {
            symbols.extend(symbol::in_image(&self.output(extension)?));
        }
        let source = rust::generate(&self.image.name, declarations, &symbols, self.options)?;
        text::replace(&self.package.out_dir.join(rust_file(self.image)), source.as_bytes())
    }

    fn output(&self, extension: &str) -> Result<Vec<u8>> {
        let path = self.package.out_dir.join(format!("{}.{extension}", self.image.name));
        fs::read(&path).map_err(Error::io("read", &path))
    }
}

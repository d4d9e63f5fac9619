//! Building a static library of host functions that launch kernels with `<<<>>>`.

use std::env;
use std::path::PathBuf;

use crate::cargo::{self, Package};
use crate::compiler::Compiler;
use crate::host::Host;
use crate::selection::{self, Selection};
use crate::source::Scanner;
use crate::{Build, Error, ErrorKind, Nvcc, Result, nvcc};

pub(crate) fn build(build: &Build, package: &Package, name: &str, paths: &[PathBuf]) -> Result<()> {
    build.validate(name)?;
    let selection = Selection::of(build)?;
    let mut scanner = Scanner::new(build, package);
    let sources = paths.iter().map(|path| scanner.scan(path)).collect::<Result<Vec<_>>>()?;
    build.claim("library", name, &sources)?;
    if cargo::is_docs_rs() {
        return Ok(());
    }
    package.discard(&format!("lib{name}.a"));
    package.discard(&format!("{name}.lib"));
    let nvcc =
        Nvcc::for_build(package).map_err(|e| e.context(format!("cannot build the library {name:?}")))?;
    let cudart = Cudart::find(&nvcc)?;
    let host = Host::for_target()?;
    let code = [selection::gencode_flags(&selection.chosen(nvcc.architectures())?), host.flags()?].concat();
    let mut archiver = host.archiver();
    let compiler = Compiler::new(build, package, &nvcc, host)?;

    let (directory, mode) = (package.work_dir(name)?, [&["-c".to_owned()], &code[..]].concat());
    let mut steps = Vec::new();
    for source in &sources {
        steps.push(compiler.compile(source, &mode, directory.join(source.output_name("o")))?);
    }
    compiler.run(&steps)?;
    if build.is_relocatable() {
        let link = compiler.link(name, &steps, &code, directory.join("linked.o"))?;
        compiler.run([&link])?;
        steps.push(link);
    }

    // This also tells Cargo to link the archive and the C++ standard library.
    let objects = steps.iter().map(|step| &step.output);
    archiver.objects(objects).try_compile(name).map_err(|cause| {
        Error::new(ErrorKind::Toolkit, format!("cannot archive the library {name:?}: {cause}"))
    })?;
    if let Some(directory) = cudart.directory {
        println!("cargo:rustc-link-search=native={}", directory.display());
    }
    if build.is_relocatable() {
        println!("cargo:rustc-link-lib=cudadevrt");
    }
    println!("cargo:rustc-link-lib={}", cudart.library);
    Ok(())
}

/// The CUDA runtime to link: the static one, unless `CUDA_WRAP_CUDART` is `shared`.
struct Cudart {
    /// As rustc's `-l` takes it.
    library: String,
    /// `None` leaves it to the linker's own path, where a distribution puts it.
    directory: Option<PathBuf>,
}

impl Cudart {
    fn find(nvcc: &Nvcc) -> Result<Self> {
        let kind = cargo::watched_variable("CUDA_WRAP_CUDART").unwrap_or("static".into());
        let is_windows = env::var_os("CARGO_CFG_WINDOWS").is_some();
        // A pip wheel has the shared library only under its versioned name.
        let versioned = format!("libcudart.so.{}", nvcc.version().0);
        let (library, file) = match (kind.to_str(), is_windows) {
            (Some("static"), false) => ("cudart_static".into(), "libcudart_static.a"),
            (Some("static"), true) => ("cudart_static".into(), "cudart_static.lib"),
            (Some("shared"), false) => (format!("dylib:+verbatim={versioned}"), versioned.as_str()),
            (Some("shared"), true) => ("cudart".into(), "cudart.lib"),
            _ => return Err(Error::invalid(format!("CUDA_WRAP_CUDART is {kind:?}; use static or shared"))),
        };
        let (directory, home) = (nvcc.directory_with(&[file]), nvcc.home());
        // Without a profile beside it, this nvcc is a wrapper, and its toolkit is elsewhere.
        let is_in_toolkit =
            nvcc.path().with_file_name("nvcc.profile").exists() && !home.starts_with("/usr/lib");
        if directory.is_none() && is_in_toolkit {
            let (home, layouts) = (home.display(), nvcc::library_layouts().join(", "));
            let message = format!("{home} has no {} cudart ({file}) in any of {layouts}", kind.display());
            return Err(Error::new(ErrorKind::Toolkit, message));
        }
        Ok(Self { library, directory })
    }
}

//! Asking nvcc which kernels a source defines for one architecture.
//!
//! The PTX has their symbols. That of an `extern "C"` kernel tells neither its namespace nor which overload it is, but
//! the host stub that nvcc leaves among its intermediate files has a mangled name for every kernel.

use std::fs;
use std::path::{Path, PathBuf};

use super::symbol::{self, Demangled};
use crate::builder::stem;
use crate::compiler::{Compiler, Step};
use crate::source::Source;
use crate::{Architecture, Error, Result, arguments, cargo};

/// A kernel that is no template.
pub(super) struct Listed {
    pub symbol: String,
    /// With its namespaces.
    pub name: String,
    /// The kernel's pointer type, as C++ that can follow the source.
    pub pointer: String,
}

pub(super) struct Listing {
    pub step: Step,
    /// The intermediate files, without their extensions.
    kept: PathBuf,
}

impl Listing {
    /// Its files go into `directory`.
    pub fn new(
        compiler: &Compiler<'_>,
        source: &Source,
        target: Architecture,
        directory: &Path,
    ) -> Result<Self> {
        fs::create_dir_all(directory).map_err(Error::io("create", directory))?;
        let keep = arguments::path(compiler.package.relative(directory))?;
        // `--ptx` makes no stub, and `--fatbin` cannot keep its files below a path with a comma. The image has shown the
        // warnings.
        let mode =
            ["--cubin", &format!("-arch=sm_{target}"), "-w", "--keep", "--keep-dir", &keep].map(String::from);
        let step = compiler.compile(source, &mode, directory.join("listing.cubin"))?;
        Ok(Self { step, kept: directory.join(stem(&source.path)) })
    }

    /// The kernels, once the step has run.
    pub fn read(&self) -> Result<Vec<Listed>> {
        let (ptx, stub) = (self.file(".ptx")?, self.file(".cudafe1.stub.c")?);
        let entries = symbol::entries(&ptx);
        let mangled = Vec::from_iter(entries.iter().filter_map(|symbol| symbol::demangle(symbol)));
        let stubs = symbol::after(&stub, "__device_stub_").into_iter().filter_map(symbol::demangle);
        let unmangled = Vec::from_iter(stubs.filter(|function| !mangled.contains(function)));

        let mut kernels = Vec::new();
        for symbol in entries {
            let function = match symbol::is_mangled(symbol) {
                true => symbol::demangle(symbol),
                false => unmangled
                    .iter()
                    .find(|f| symbol::unqualified(&f.name) == symbol::identity(symbol))
                    .cloned(),
            };
            match function {
                Some(Demangled { is_instance: true, .. }) => {}
                Some(Demangled { name, parameters, .. }) => {
                    kernels.push(Listed {
                        symbol: symbol.into(),
                        name,
                        pointer: format!("void (*){parameters}"),
                    });
                }
                None => {
                    cargo::warn(&format!("the kernel {symbol} gets no field, as its C++ name cannot be read"))
                }
            }
        }
        Ok(kernels)
    }

    fn file(&self, ending: &str) -> Result<String> {
        let mut path = self.kept.clone();
        path.as_mut_os_string().push(ending);
        fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into()).map_err(Error::io("read", &path))
    }
}

//! Asking nvcc which kernels a source defines for one architecture.
//!
//! The PTX has their symbols. That of an `extern "C"` kernel tells neither its namespace nor which overload it is, but
//! the host stub that nvcc leaves among its intermediate files has a mangled name for every kernel. NVIDIA does not
//! document that file, so a kernel that it does not explain is an error.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::symbol::{self, Demangled};
use crate::builder::stem;
use crate::compiler::{Compiler, Step};
use crate::source::Source;
use crate::{Architecture, Error, ErrorKind, Result, arguments, cargo, selection};

const STUB: &str = ".cudafe1.stub.c";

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
        // No file that another nvcc has left may pass for one of this one's.
        let (major, minor) = compiler.nvcc.version();
        let directory = directory.join(format!("{major}.{minor}"));
        fs::create_dir_all(&directory).map_err(Error::io("create", &directory))?;
        let keep = arguments::path(compiler.package.relative(&directory))?;
        // `--ptx` makes no stub. A fatbin of PTX spares the time of ptxas, but cannot be kept below a path with a comma.
        let (output, code) = if keep.contains(',') { ("--cubin", "sm") } else { ("--fatbin", "compute") };
        // The image shows the warnings.
        let mode = [output, &selection::gencode_flag(target, code), "-w", "--keep", "--keep-dir", &keep];
        let step = compiler.compile(source, &mode.map(String::from), directory.join("listing.out"))?;
        Ok(Self { step, kept: directory.join(stem(&source.path)) })
    }

    /// The kernels, once the step has run.
    pub fn read(&self) -> Result<Vec<Listed>> {
        let path = self.kept_file(".ptx");
        let ptx = read(&path).map_err(Error::io("read", &path))?;
        let entries = symbol::entries(&ptx);
        let mangled = Vec::from_iter(entries.iter().filter_map(|symbol| symbol::demangle(symbol)));
        // Only kernels that are `extern "C"` need it, and `unexplained` speaks for them.
        let stub = read(&self.kept_file(STUB)).unwrap_or_default();
        let stubs = symbol::after(&stub, "__device_stub_").into_iter().filter_map(symbol::demangle);
        let unmangled = Vec::from_iter(stubs.filter(|function| !mangled.contains(function)));

        let mut kernels = Vec::new();
        for symbol in entries {
            let function = if symbol::is_mangled(symbol) {
                symbol::demangle(symbol)
            } else {
                let name = symbol::identity(symbol);
                let found = unmangled.iter().find(|function| symbol::unqualified(&function.name) == name);
                Some(found.ok_or_else(|| self.unexplained(&name))?.clone())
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

    fn unexplained(&self, kernel: &str) -> Error {
        let message = format!(
            "cannot find the parameters of the `extern \"C\"` kernel `{kernel}`, as this nvcc has not described it in {}. \
             Remove the `extern \"C\"`, or use Build::image and write the signature by hand",
            self.kept_file(STUB).display()
        );
        Error::new(ErrorKind::Toolkit, message)
    }

    fn kept_file(&self, ending: &str) -> PathBuf {
        let mut path = self.kept.clone();
        path.as_mut_os_string().push(ending);
        path
    }
}

fn read(path: &Path) -> io::Result<String> {
    fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into())
}

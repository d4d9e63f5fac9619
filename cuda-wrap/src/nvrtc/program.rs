//! Source code and the settings to compile it with.

use std::fmt;

use super::job::Job;
use super::target::Target;
use super::{Cache, Compiled, LtoIr, Output};
use crate::device::Device;
use crate::error::Result;
use crate::module::Image;

/// CUDA C++ source with its headers and options. It can be compiled many times, from any thread.
///
/// After the headers that you supply, it finds common C headers, such as `<stdint.h>`, and those of NVRTC's toolkit,
/// such as `<cuda_fp16.h>`.
#[doc(alias = "nvrtcProgram")]
#[derive(Clone)]
#[must_use]
pub struct Program {
    pub(super) name: String,
    pub(super) source: String,
    /// Each name, once, with its text.
    pub(super) headers: Vec<(String, String)>,
    pub(super) options: Vec<String>,
    pub(super) expressions: Vec<String>,
    output: Output,
    cache: Option<Cache>,
}

impl Program {
    /// Takes the source. A BOM, any line ends and trailing NULs are fine, in headers too.
    #[doc(alias = "nvrtcCreateProgram")]
    pub fn new(source: impl AsRef<str>) -> Self {
        Self {
            name: "program.cu".to_owned(),
            source: normalize(source.as_ref()),
            headers: Vec::new(),
            options: Vec::new(),
            expressions: Vec::new(),
            output: Output::Auto,
            cache: None,
        }
    }

    /// Sets the file name in messages, `program.cu` at first. `#include "…"` searches its directory.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Gives the text for `#include "name"` and `#include <name>`, in place of a file or an earlier header
    /// of that name.
    pub fn header(mut self, name: impl Into<String>, text: impl AsRef<str>) -> Self {
        let name = name.into();
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((name, normalize(text.as_ref())));
        self
    }

    /// Adds one of NVRTC's options, such as `-DN=4`, `-I/some path` or `--use_fast_math`. No shell reads it.
    /// The architecture is not an option: see [`compile_for`](Self::compile_for).
    pub fn option(mut self, option: impl AsRef<str>) -> Self {
        self.options.push(option.as_ref().trim_start().to_owned());
        self
    }

    /// Adds each of these [options](Self::option).
    pub fn options(self, options: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        options.into_iter().fold(self, Self::option)
    }

    /// Instantiates a kernel such as `sum<float>` or `math::scale`, or a variable such as `&table<4>`, and
    /// records its symbol for [`Compiled::lowered_name`].
    #[doc(alias = "nvrtcAddNameExpression")]
    pub fn instantiate(mut self, expression: impl Into<String>) -> Self {
        let expression = expression.into();
        if !self.expressions.contains(&expression) {
            self.expressions.push(expression);
        }
        self
    }

    /// Asks for PTX or a cubin.
    pub fn output(mut self, output: Output) -> Self {
        self.output = output;
        self
    }

    /// Looks in `cache` before compiling, and stores the result there.
    pub fn cache(mut self, cache: &Cache) -> Self {
        self.cache = Some(cache.clone());
        self
    }

    /// Compiles for a device or, if NVRTC does not know it, for the newest architecture before it. No
    /// context is made or used.
    ///
    /// A fault in the source is an [`ErrorKind::Compile`](crate::ErrorKind::Compile) that holds the log.
    #[doc(alias = "nvrtcCompileProgram")]
    pub fn compile(&self, device: Device) -> Result<Compiled> {
        self.compile_to(Target::of_device(device, self.output)?, true, Image::from_bytes)
    }

    /// Compiles for an architecture such as `sm_90a`, `compute_80` or `8.6`. It needs no driver, and does
    /// not initialise one: a process that forks afterwards can use CUDA in the child.
    pub fn compile_for(&self, architecture: &str) -> Result<Compiled> {
        self.compile_to(Target::named(architecture, self.output)?, false, Image::from_bytes)
    }

    /// Like [`compile`](Self::compile), but stops at the code for link-time optimisation, as `-dlto` does. It may
    /// call functions that another program defines. [`output`](Self::output) does not apply.
    #[doc(alias = "dlto")]
    pub fn compile_lto(&self, device: Device) -> Result<Compiled<LtoIr>> {
        self.compile_lto_to(Target::of_device(device, Output::Ptx)?, true)
    }

    /// Like [`compile_lto`](Self::compile_lto), for an architecture as [`compile_for`](Self::compile_for) takes it.
    pub fn compile_lto_for(&self, architecture: &str) -> Result<Compiled<LtoIr>> {
        self.compile_lto_to(Target::named(architecture, Output::Ptx)?, false)
    }

    fn compile_lto_to(&self, target: Target, has_driver: bool) -> Result<Compiled<LtoIr>> {
        // SAFETY: `compile_to` passes what NVRTC wrote.
        self.compile_to(target.for_lto(), has_driver, |bytes| Ok(unsafe { LtoIr::from_bytes(bytes) }))
    }

    /// `wrap` gets the bytes that NVRTC wrote for this target, now or for the cache.
    fn compile_to<C>(
        &self,
        target: Target,
        has_driver: bool,
        wrap: unsafe fn(Vec<u8>) -> Result<C>,
    ) -> Result<Compiled<C>> {
        let compiled = Job::new(self, target, has_driver).and_then(|job| match &self.cache {
            Some(cache) => cache.get_or_compile(self, target, || job.run()),
            None => job.run(),
        });
        // SAFETY: the bytes are NVRTC's.
        let compiled = compiled.and_then(|compiled| compiled.map(|bytes| unsafe { wrap(bytes) }));
        compiled.map_err(|error| error.with_task(format!("compiling {} for {target}", self.name)))
    }
}

/// NVRTC rejects a BOM, and takes lines that end in a lone CR for one line. Joined files have a BOM each.
pub(super) fn normalize(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n")
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut program = f.debug_struct("Program");
        program.field("name", &self.name).field("options", &self.options).field("output", &self.output);
        program.finish_non_exhaustive()
    }
}

//! Running nvcc, several at once, and not running it when its last output still holds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::cargo::{self, Package};
use crate::host::Host;
use crate::record::{self, Record};
use crate::source::Source;
use crate::text::{self, Digest};
use crate::{Build, Error, ErrorKind, Nvcc, Result, arguments, jobs, nvcc};

/// Variables that change what nvcc or its preprocessor does.
const NVCC_VARIABLES: [&str; 10] = [
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "COMPILER_PATH",
    "GCC_EXEC_PREFIX",
    // nvcc.profile adds to these.
    "INCLUDES",
    "SYSTEM_INCLUDES",
    "CUDAFE_FLAGS",
    "PTXAS_FLAGS",
];

/// The programs that nvcc runs, below its toolkit. A package manager may replace one alone.
const TOOLS: [&str; 3] = ["nvvm/bin/cicc", "bin/ptxas", "bin/nvlink"];

/// nvcc with a build's settings and a host compiler.
pub(crate) struct Compiler<'a> {
    pub package: &'a Package,
    pub nvcc: &'a Nvcc,
    host: Host,
    /// What every run gets.
    common: Vec<String>,
    /// The build's include directories, defines and flags.
    settings: Vec<String>,
    /// Changes with the programs and the variables that they read.
    identity: String,
}

/// One run of nvcc, not yet made.
pub(crate) struct Step {
    pub output: PathBuf,
    /// Completes "nvcc could not".
    action: String,
    arguments: Vec<String>,
    /// Changes when an input does.
    inputs: String,
    source: Option<Source>,
}

impl<'a> Compiler<'a> {
    /// For device code alone, which needs no compiler for Cargo's target.
    pub fn for_image(build: &Build, package: &'a Package, nvcc: &'a Nvcc) -> Result<Self> {
        Self::new(build, package, nvcc, Host::for_this_machine()?)
    }

    pub fn new(build: &Build, package: &'a Package, nvcc: &'a Nvcc, host: Host) -> Result<Self> {
        let mut common = vec!["-Wno-deprecated-gpu-targets".to_owned()];
        common.extend(host.ccbin()?);
        let mut settings = Vec::new();
        for (option, directories) in [("-I", &build.includes), ("-isystem", &build.system_includes)] {
            for directory in directories {
                settings.extend([option.into(), arguments::include_directory(package.relative(directory))?]);
            }
        }
        settings.extend(build.text_arguments()?);
        arguments::path(nvcc.path())?;
        arguments::path(&env::temp_dir())?;

        let mut identity = Digest::default();
        identity.add(env!("CARGO_PKG_VERSION")).add(format!("{nvcc:?} {:?}", host.variables()));
        let mut programs = vec![nvcc.path().to_owned()];
        let tools = TOOLS.map(|tool| nvcc.home().join(tool).with_extension(env::consts::EXE_EXTENSION));
        for program in tools.into_iter().filter(|tool| tool.exists()).chain(host.program()) {
            package.watch(&program)?;
            programs.push(program);
        }
        for program in programs {
            identity.add(format!("{:?} {:?}", fs::canonicalize(&program).ok(), record::stamp(&program)));
        }
        for name in NVCC_VARIABLES {
            identity.add(cargo::watched_variable(name).unwrap_or_default().as_encoded_bytes());
        }
        Ok(Self { package, nvcc, host, common, settings, identity: identity.hex() })
    }

    /// The step that makes `output` from `source`, where `mode` holds the flags that say what to make.
    pub fn compile(&self, source: &Source, mode: &[String], output: PathBuf) -> Result<Step> {
        // nvcc also hands the shell the source's absolute path, with links resolved.
        let absolute = self.package.root.join(&source.path);
        arguments::path(&fs::canonicalize(&absolute).map_err(Error::io("read", &absolute))?)?;
        let mut input = vec!["-x".to_owned(), "cu".to_owned()];
        if source.epilogue.is_some() {
            input.extend(["--pre-include".into(), arguments::pre_include(&source.path)?]);
        }
        input.push(arguments::source(
            self.package.relative(source.epilogue.as_ref().unwrap_or(&source.path)),
        )?);
        Ok(Step {
            output,
            action: format!("compile {}", source.path.display()),
            arguments: [mode, &self.common, &self.settings, &input].concat(),
            inputs: source.fingerprint(),
            source: Some(source.clone()),
        })
    }

    /// The step that links the device code that the finished `steps` compiled.
    pub fn link(&self, name: &str, steps: &[Step], mode: &[String], output: PathBuf) -> Result<Step> {
        let mut mode = [&["-dlink".to_owned()], mode, &self.settings].concat();
        // In a pip wheel, nvcc looks for the device runtime in the wrong place.
        if let Some(directory) = self.nvcc.directory_with(&["libcudadevrt.a", "cudadevrt.lib"]) {
            mode.extend(["-L".into(), arguments::include_directory(&directory)?]);
        }
        let inputs: Vec<_> = steps.iter().map(|step| step.output.as_path()).collect();
        self.convert(format!("link the device code of {name:?}"), &inputs, &mode, output)
    }

    /// A step whose inputs are files that this build has made.
    pub fn convert(
        &self,
        action: String,
        inputs: &[&Path],
        mode: &[String],
        output: PathBuf,
    ) -> Result<Step> {
        let mut arguments = [mode, &self.common].concat();
        for input in inputs {
            arguments.push(arguments::path(self.package.relative(input))?);
        }
        let inputs = format!("{:?}", inputs.iter().map(|input| record::stamp(input)).collect::<Vec<_>>());
        Ok(Step { output, action, arguments, inputs, source: None })
    }

    /// Makes the steps whose outputs are out of date, in parallel, and shows the warnings of all.
    pub fn run<'s>(&self, steps: impl IntoIterator<Item = &'s Step>) -> Result<()> {
        let (mut records, mut due) = (Vec::new(), Vec::new());
        for step in steps {
            match Record::current(&step.output, &self.key(step), &records) {
                Some(record) => records.push(record),
                None => due.push(step),
            }
        }
        records.extend(jobs::run(
            &due,
            |step| step.architectures(),
            |step, threads| self.make(step, threads),
        )?);
        let mut shown = BTreeSet::new();
        for record in records.iter().filter(|record| shown.insert(&record.warnings)) {
            cargo::warn(&record.warnings);
        }
        Record::headers(&records).try_for_each(|header| self.package.watch(header))
    }

    fn key(&self, step: &Step) -> String {
        let mut digest = Digest::default();
        digest.add(&self.identity).add(&step.inputs);
        for argument in &step.arguments {
            digest.add(argument);
        }
        digest.hex()
    }

    fn make(&self, step: &Step, threads: usize) -> Result<Record> {
        Record::forget(&step.output)?;
        // The nvcc of a killed build may still be writing, so each run has files of its own.
        let partial = text::partial(&step.output);
        let listing = partial.with_extension("d");
        let made = self.execute(step, threads, &partial, &listing).and_then(|warnings| {
            fs::rename(&partial, &step.output).map_err(Error::io("write", &step.output))?;
            let listed = fs::read_to_string(&listing).unwrap_or_default();
            let record = Record::new(warnings, step.source.as_ref(), &listed, &self.package.root);
            record.save(&step.output, &self.key(step)).map(|()| record)
        });
        for file in [partial, listing] {
            _ = fs::remove_file(file);
        }
        made
    }

    /// Returns nvcc's warnings. For a source, nvcc lists the headers that it read in `listing`.
    fn execute(&self, step: &Step, threads: usize, output: &Path, listing: &Path) -> Result<String> {
        let path = |path| arguments::path(self.package.relative(path));
        let mut words = step.arguments.clone();
        words.extend(["-o".into(), path(output)?]);
        if step.source.is_some() {
            words.extend(["-MD".into(), "-MF".into(), path(listing)?]);
        }
        if threads > 1 {
            words.push(format!("--threads={threads}"));
        }
        let mut command = Command::new(self.nvcc.path());
        command.args(&words).current_dir(&self.package.root).envs(self.host.variables());
        let output = command.output().map_err(Error::io("run", self.nvcc.path()))?;
        let source = step.source.as_ref().map_or(&step.output, |source| &source.path);
        let printed = without_repeats(&nvcc::printed(&output), source);
        if output.status.success() {
            return Ok(printed);
        }
        let (action, status, nvcc) = (&step.action, output.status, self.nvcc.path().display());
        let (advice, words) = (advice(&printed), words.join(" "));
        let message =
            format!("nvcc could not {action} ({status}):\n\n{printed}\n\n{advice}command: {nvcc} {words}");
        Err(Error::new(ErrorKind::Compile, message))
    }
}

impl Step {
    /// How many threads nvcc can keep busy: one for each architecture of a source.
    fn architectures(&self) -> usize {
        let machine_code = self.arguments.iter().filter(|argument| argument.contains(",code=sm_")).count();
        if self.source.is_some() { machine_code } else { 1 }
    }
}

fn advice(printed: &str) -> &'static str {
    if printed.contains("Unresolved extern function") || printed.contains("Undefined reference to") {
        "If another file defines it, give both to Build::linked_image, or to Build::library with \
         flag(\"-rdc=true\").\n\n"
    } else {
        ""
    }
}

/// nvcc repeats each diagnostic for every architecture, and MSVC echoes the file's name.
fn without_repeats(printed: &str, source: &Path) -> String {
    let lines: Vec<_> = printed.lines().filter(|&line| Some(line.as_ref()) != source.file_name()).collect();
    let mut diagnostics = Vec::new();
    // A diagnostic is a line with the indented lines below it.
    for diagnostic in lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t'])) {
        let diagnostic = diagnostic.join("\n").trim_end().to_owned();
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
    diagnostics.join("\n")
}

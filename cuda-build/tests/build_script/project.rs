//! A package in a temporary directory, and a build script that takes its calls from its arguments.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cuda_build::{Build, ErrorKind, Nvcc};
use libtest_mimic::Trial;

pub const AS_BUILD_SCRIPT: &str = "CUDA_BUILD_TEST_AS_BUILD_SCRIPT";
pub const FAKE_NVCC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/build_script/fake-nvcc");
pub const KERNEL: &str = "extern \"C\" __global__ void one(int* p) { *p = 1; }\n";

/// Each argument is a call on one `Build`: `method:first|second`.
pub fn build_script() -> cuda_build::Result<()> {
    let mut build = Build::new();
    let result = env::args().skip(1).try_for_each(|call| {
        let (method, text) = call.split_once(':').unwrap();
        let (first, second) = text.split_once('|').unwrap_or((text, ""));
        match method {
            "include" => _ = build.include(text),
            "system_include" => _ = build.system_include(text),
            "define" => _ = build.define(first, second),
            "flag" => _ = build.flag(text),
            "architectures" => _ = build.architectures(text.split('|')),
            "min_architecture" => _ = build.min_architecture(text),
            "image" => build.image(text)?,
            "map_type" => _ = build.map_type(first, second),
            "instantiate" => _ = build.instantiate(first, second),
            "kernels" => build.kernels(text)?,
            "named_kernels" => build.named_kernels(first, second)?,
            "linked_kernels" => build.linked_kernels(first, second.split_terminator('|'))?,
            "images" => build.images(text)?,
            "named_image" => build.named_image(first, second)?,
            "exclude" => _ = build.exclude(text),
            "linked_image" => build.linked_image(first, second.split_terminator('|'))?,
            "chosen" => {
                let names: Vec<_> = build.chosen_architectures()?.iter().map(ToString::to_string).collect();
                println!("chosen: {}", names.join(" "));
            }
            "images_on_threads" => std::thread::scope(|scope| {
                let build = &build;
                let threads: Vec<_> =
                    text.split('|').map(|path| scope.spawn(move || build.images(path))).collect();
                threads.into_iter().try_for_each(|thread| thread.join().unwrap())
            })?,
            "library" => build.library(first, second.split_terminator('|'))?,
            "find" => Nvcc::find().map(|nvcc| println!("{} {:?}", nvcc.path().display(), nvcc.version()))?,
            _ => panic!("no method {method}"),
        }
        Ok(())
    });
    result.inspect_err(|error: &cuda_build::Error| println!("kind: {:?}", error.kind()))
}

/// Reports `trials` as ignored, with the reason in their names, if there is one.
pub fn ignore_if(reason: Option<&str>, trials: Vec<Trial>) -> Vec<Trial> {
    let Some(reason) = reason else { return trials };
    let ignored = |trial: Trial| {
        let failure = format!("cannot run: {reason}");
        Trial::test(format!("{} ({reason})", trial.name()), || Err(failure.into())).with_ignored_flag(true)
    };
    trials.into_iter().map(ignored).collect()
}

pub struct Project {
    _temporary: tempfile::TempDir,
    pub root: PathBuf,
    pub out_dir: PathBuf,
    pub job_server: Option<jobserver::Client>,
    variables: BTreeMap<String, OsString>,
}

impl Project {
    /// A package holding `k.cu`, with the fake nvcc and an otherwise empty environment.
    pub fn new() -> Self {
        Self::named("package")
    }

    pub fn named(name: &str) -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap().join(name);
        let out_dir = root.join("target/out");
        fs::create_dir_all(&out_dir).unwrap();
        let mut project =
            Self { _temporary: temporary, root, out_dir, job_server: None, variables: BTreeMap::new() };
        let target = format!("{}-unknown-linux-gnu", env::consts::ARCH);
        let (home, log) = (project.root.join("home"), project.out_dir.join("log"));
        project.set("TARGET", &target).set("HOST", &target).set("OPT_LEVEL", "0").set("DEBUG", "true");
        project.set("NUM_JOBS", "2").set("HOME", &home).set("PATH", &home);
        project.set("NVCC", FAKE_NVCC).set("FAKE_NVCC_LOG", log).write("k.cu", KERNEL);
        project
    }

    /// An empty value counts as unset.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.prepare(path);
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> PathBuf {
        let path = self.prepare(path);
        std::os::unix::fs::symlink(target, &path).unwrap();
        path
    }

    fn prepare(&self, path: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.root.join(path)).unwrap()).into_owned()
    }

    pub fn output(&self, file: &str) -> String {
        self.read(&format!("target/out/{file}"))
    }

    /// How often the fake nvcc has compiled.
    pub fn compilations(&self) -> usize {
        fs::read_to_string(self.out_dir.join("log")).unwrap_or_default().lines().count()
    }

    /// Runs a build script that must succeed, and returns what it told Cargo.
    #[track_caller]
    pub fn build(&self, calls: &[&str]) -> String {
        let (succeeded, stdout, stderr) = self.run(calls);
        assert!(succeeded, "{calls:?}: {stderr}");
        stdout
    }

    /// Runs a build script that must fail with `kind`, and returns what `?` in `main` printed.
    #[track_caller]
    pub fn fail(&self, calls: &[&str], kind: ErrorKind) -> String {
        let (succeeded, stdout, stderr) = self.run(calls);
        assert!(!succeeded && stdout.ends_with(&format!("kind: {kind:?}\n")), "{calls:?}: {stdout}{stderr}");
        stderr
    }

    /// Writes the checked-in PTX, and then takes nvcc away.
    #[track_caller]
    pub fn check_in(&mut self, calls: &[&str]) {
        self.set("CUDA_WRAP_NO_NVCC", "").set("CUDA_WRAP_UPDATE_PTX", "1").build(calls);
        self.set("CUDA_WRAP_NO_NVCC", "1").set("CUDA_WRAP_UPDATE_PTX", "");
    }

    /// Returns whether the build script succeeded, and what it printed to stdout and to stderr.
    pub fn run(&self, calls: &[&str]) -> (bool, String, String) {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(calls).current_dir(&self.root).env_clear().env(AS_BUILD_SCRIPT, "1");
        command.envs(self.variables.iter().filter(|(_, value)| !value.is_empty()));
        if let Some(server) = &self.job_server {
            server.configure(&mut command);
        }
        let output =
            command.env("CARGO_MANIFEST_DIR", &self.root).env("OUT_DIR", &self.out_dir).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.success(), text(output.stdout), text(output.stderr))
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// What follows `prefix` on each line that starts with it.
pub fn after<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| line.strip_prefix(prefix)).collect()
}

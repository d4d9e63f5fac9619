//! The harness of every test binary here: it picks the driver, reports what cannot run as ignored with the
//! reason, and runs tests with process-wide effects in a child process.

#![allow(dead_code, reason = "each test binary uses a part of the harness")]

pub mod executor;

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cuda_sim::Driver;
use libtest_mimic::{Arguments, Trial};
use tempfile::TempDir;

/// Names the one test that a child process runs.
const CHILD: &str = "CUDA_WRAP_TEST_CHILD";
const CHILD_TIME_LIMIT: Duration = Duration::from_secs(300);

/// One test and the conditions it runs under.
pub struct Test {
    name: String,
    body: Box<dyn FnOnce() + Send>,
    ignored: Option<String>,
    child: Option<Child>,
}

type Check = Box<dyn FnOnce(&Output) + Send>;

#[derive(Default)]
struct Child {
    env: Vec<(String, String)>,
    check: Option<Check>,
    selects_driver_itself: bool,
}

/// How a child process ended and what it printed.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Makes a test that is named after its function.
pub fn test<F: FnOnce() + Send + 'static>(body: F) -> Test {
    let path = std::any::type_name::<F>();
    named(path.split_once("::").map_or(path, |(_crate, rest)| rest), body)
}

/// Makes a test with a name of its own.
pub fn named(name: &str, body: impl FnOnce() + Send + 'static) -> Test {
    Test { name: name.to_owned(), body: Box::new(body), ignored: None, child: None }
}

impl Test {
    /// Runs the test on the main thread of a child process, which must exit with status 0.
    pub fn isolated(mut self) -> Self {
        self.child.get_or_insert_default();
        self
    }

    /// Isolates the test and sets a variable for it.
    pub fn env(mut self, key: &str, value: &str) -> Self {
        self.child.get_or_insert_default().env.push((key.to_owned(), value.to_owned()));
        self
    }

    /// Isolates the test and leaves the verdict, exit status included, to `check`.
    pub fn check(mut self, check: impl FnOnce(&Output) + Send + 'static) -> Self {
        self.child.get_or_insert_default().check = Some(Box::new(check));
        self
    }

    /// Isolates the test and starts it before any driver is chosen or loaded.
    pub fn without_driver(mut self) -> Self {
        self.child.get_or_insert_default().selects_driver_itself = true;
        self
    }

    /// Ignores the test unless `met` holds, which may ask the driver. A child process never evaluates it.
    pub fn needs(mut self, reason: &str, met: impl FnOnce() -> bool) -> Self {
        if self.ignored.is_none() && env::var_os(CHILD).is_none() {
            simulated();
            self.ignored = (!met()).then(|| format!("needs {reason}"));
        }
        self
    }

    /// Ignores the test on a GPU.
    pub fn needs_simulator(self, why: &str) -> Self {
        self.needs(&format!("the simulator: {why}"), simulated)
    }

    /// Ignores the test on the simulator.
    pub fn needs_gpu(self, why: &str) -> Self {
        self.needs(&format!("a GPU: {why}"), || !simulated())
    }

    fn into_trial(self) -> Trial {
        let Self { name, body, ignored, child } = self;
        if let Some(reason) = ignored {
            let failure = reason.clone();
            return Trial::test(format!("{name} ({reason})"), || Err(failure.into())).with_ignored_flag(true);
        }
        Trial::test(name.clone(), move || {
            match child {
                Some(child) => child.run(&name),
                None => body(),
            }
            Ok(())
        })
    }
}

impl Child {
    fn run(self, name: &str) {
        let mut command = Command::new(env::current_exe().expect("the test binary has a path"));
        command.env(CHILD, name).env("CUDA_SIM", if simulated() { "1" } else { "0" }).envs(self.env);
        let output = run(&mut command);
        match self.check {
            Some(check) => check(&output),
            None => assert!(output.status.success(), "{}\n{}{}", output.status, output.stdout, output.stderr),
        }
    }
}

/// Makes a test that runs an example on the tests' driver, and has `check` read what it printed. The
/// example must succeed. `cargo test` builds examples only when no target is named.
pub fn example(name: &str, args: &[&str], check: impl FnOnce(&Output) + Send + 'static) -> Test {
    let path = example_path(name);
    let mut command = Command::new(&path);
    command.args(args);
    let body = move || {
        let output = run(command.env("CUDA_SIM", if simulated() { "1" } else { "0" }));
        assert!(output.status.success(), "{}\n{}{}", output.status, output.stdout, output.stderr);
        check(&output);
    };
    named([&[name], args].concat().join(" ").as_str(), body)
        .needs("the example built, with its features", || path.exists())
}

/// Where cargo puts an example, as seen from a test binary.
pub fn example_path(name: &str) -> PathBuf {
    let test = env::current_exe().expect("the test binary has a path");
    test.with_file_name("../examples").join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// Runs a command to its end, and kills it if it hangs.
pub fn run(command: &mut Command) -> Output {
    fn drain(mut pipe: impl Read) -> String {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).expect("the pipe is readable");
        String::from_utf8_lossy(&bytes).into_owned()
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (stdout, stderr) = (child.stdout.take().expect("piped"), child.stderr.take().expect("piped"));
    thread::scope(|scope| {
        let (stdout, stderr) = (scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr)));
        let start = Instant::now();
        let status = loop {
            match child.try_wait().expect("the child can be waited for") {
                Some(status) => break status,
                None if start.elapsed() > CHILD_TIME_LIMIT => child.kill().expect("the child can be killed"),
                None => thread::sleep(Duration::from_millis(2)),
            }
        };
        Output { status, stdout: stdout.join().expect("read"), stderr: stderr.join().expect("read") }
    })
}

/// A directory that is removed with its contents. Its path is canonical, and has a space.
pub struct Scratch(pub PathBuf, TempDir);

impl Scratch {
    pub fn new() -> Self {
        let directory = TempDir::with_prefix("cuda-wrap ").unwrap();
        Self(directory.path().canonicalize().unwrap(), directory)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Compiles C to a shared library of this name.
    pub fn library(&self, name: &str, source: &str) -> PathBuf {
        self.write("source.c", source);
        let built =
            run(Command::new("cc").args(["-shared", "-fPIC", "source.c", "-o", name]).current_dir(&self.0));
        assert!(built.status.success(), "{built:?}");
        self.0.join(name)
    }
}

/// Chooses the driver if that is still to do, and tells whether it is the simulator.
pub fn simulated() -> bool {
    match cuda_sim::select_driver() {
        Ok(driver) => driver == Driver::Simulator,
        Err(error) => {
            eprintln!("{error}");
            std::process::exit(1)
        }
    }
}

/// Asserts that `text` holds each of `parts`.
#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// The `main` of a test binary.
pub fn main(tests: Vec<Test>) -> ExitCode {
    if let Ok(name) = env::var(CHILD) {
        let test = tests.into_iter().find(|test| test.name == name).expect("the parent named a test");
        if !test.child.is_some_and(|child| child.selects_driver_itself) {
            simulated();
        }
        (test.body)();
        return ExitCode::SUCCESS;
    }
    simulated();
    libtest_mimic::run(&Arguments::from_args(), tests.into_iter().map(Test::into_trial).collect()).exit_code()
}

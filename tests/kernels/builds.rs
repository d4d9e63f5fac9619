//! The ways in which `cuda/all.cu` is compiled. All but the first need nvcc when the tests run.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::driver::{Driver, Module};
use crate::support::{self, Scratch, Test};

const SOURCES: [(&str, &str); 7] = [
    ("all.cu", include_str!("cuda/all.cu")),
    ("arithmetic.cuh", include_str!("cuda/arithmetic.cuh")),
    ("calls.cuh", include_str!("cuda/calls.cuh")),
    ("cooperation.cuh", include_str!("cuda/cooperation.cuh")),
    ("faults.cuh", include_str!("cuda/faults.cuh")),
    ("memory.cuh", include_str!("cuda/memory.cuh")),
    ("tensor.cuh", include_str!("cuda/tensor.cuh")),
];

pub static BUILDS: [Build; 4] = [
    Build::new("checked_in", &[]),
    Build::new("nvcc_fatbin", &["--fatbin", "-arch=compute_90", "-Xfatbin=-compress-all"]),
    Build::new("nvcc_fast_math", &["--ptx", "-arch=compute_80", "--use_fast_math", "-lineinfo"]),
    Build::new("nvcc_debug", &["--ptx", "-arch=compute_75", "-G"]),
];

pub struct Build {
    name: &'static str,
    flags: &'static [&'static str],
    image: OnceLock<Vec<u8>>,
}

fn nvcc() -> Option<PathBuf> {
    let path =
        PathBuf::from(env::var_os("CUDA_HOME")?).join("bin/nvcc").with_extension(env::consts::EXE_EXTENSION);
    path.exists().then_some(path)
}

impl Build {
    const fn new(name: &'static str, flags: &'static [&'static str]) -> Self {
        Self { name, flags, image: OnceLock::new() }
    }

    pub fn is_checked_in(&self) -> bool {
        self.flags.is_empty()
    }

    /// Makes a test that runs `check` on this build.
    pub fn test(&'static self, name: &str, check: impl FnOnce(&Module) + Send + 'static) -> Test {
        let body = move || {
            let mut module = Module::load(Driver::Chosen, self.image.get_or_init(|| self.compile()));
            module.fast_math = self.flags.contains(&"--use_fast_math");
            check(&module);
        };
        support::named(&format!("{}::{name}", self.name), body)
            .needs("nvcc in CUDA_HOME", || self.is_checked_in() || nvcc().is_some())
    }

    fn compile(&self) -> Vec<u8> {
        if self.is_checked_in() {
            return include_bytes!("cuda/all.ptx").to_vec();
        }
        let folder = Scratch::new();
        for (name, text) in SOURCES {
            folder.write(name, text);
        }
        let mut command = Command::new(nvcc().unwrap());
        let output =
            support::run(command.current_dir(&folder.0).args(self.flags).args(["-o", "image", "all.cu"]));
        fs::read(folder.0.join("image")).unwrap_or_else(|_| panic!("{command:?}: {output:?}"))
    }
}

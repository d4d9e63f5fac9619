//! Makes a program find `libcuda_sim.so` under the names of NVIDIA's libraries.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::Result;
use crate::say;

const SIMULATOR: &str = "libcuda_sim.so";
const NAMES: &[&str] = &[
    "libcuda.so",
    "libcuda.so.1",
    #[cfg(feature = "runtime")]
    "libcudart.so",
];
/// The small libraries that give the simulator's functions the symbol versions of a cudart. The build script makes
/// them, and leaves one empty where it cannot.
const CUDARTS: &[(&str, &[u8])] = &[
    #[cfg(feature = "runtime")]
    ("libcudart.so.12", include_bytes!(concat!(env!("OUT_DIR"), "/libcudart.so.12"))),
    #[cfg(feature = "runtime")]
    ("libcudart.so.13", include_bytes!(concat!(env!("OUT_DIR"), "/libcudart.so.13"))),
];

/// Puts the libraries below `folder`, and first on the program's search path.
pub fn set_up(command: &mut Command, folder: &Path) -> Result {
    let (simulator, links) = (simulator()?, folder.join("lib"));
    fs::create_dir(&links)?;
    for name in NAMES {
        symlink(&simulator, links.join(name))?;
    }
    for (name, library) in CUDARTS {
        if library.is_empty() {
            say(format_args!(
                "there is no stand-in for {name}, as the linker could not compile C when cuda-sim was built"
            ));
        } else {
            fs::write(links.join(name), library)?;
        }
    }
    let old = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty());
    let path = env::join_paths([links].into_iter().chain(old.iter().flat_map(env::split_paths))).map_err(
        |error| format!("cannot put {} on LD_LIBRARY_PATH (see TMPDIR): {error}", folder.display()),
    )?;
    command.env("LD_LIBRARY_PATH", path);
    Ok(())
}

fn simulator() -> Result<PathBuf> {
    let program = env::current_exe()?;
    // In Cargo's folder, the one in `deps` is always as new as this program.
    let places = [program.with_file_name("deps").join(SIMULATOR), program.with_file_name(SIMULATOR)];
    places.into_iter().find(|place| place.exists()).ok_or_else(|| {
        let remedy =
            "`cargo build --release -p cuda-wrap-sim` builds both, and they are installed by copying";
        format!("{SIMULATOR} must lie beside {}; {remedy}", program.display()).into()
    })
}

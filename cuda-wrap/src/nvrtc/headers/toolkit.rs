//! The headers of the toolkit that the loaded NVRTC belongs to.

use std::collections::BTreeSet;
use std::env::consts::ARCH;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// The toolkit's folders in a directory of headers. Any other there, as in `/usr/include`, is someone else's.
const FOLDERS: [&str; 7] = ["cccl", "cooperative_groups", "crt", "cub", "cuda", "nv", "thrust"];
/// The wheels of CUDA 12 that have headers for device code. Those of CUDA 13 share one directory.
const WHEELS: [&str; 4] = ["cuda_runtime", "cuda_cccl", "cuda_nvcc", "curand"];
/// Each package of headers has one of these.
const SIGNS: [&str; 5] = ["cuda_fp16.h", "cuda/std", "cccl", "crt", "curand_kernel.h"];

pub(in crate::nvrtc) struct Toolkit {
    /// In the order of the search, with links resolved. There are none if the headers are not installed.
    pub directories: Vec<PathBuf>,
}

impl Toolkit {
    /// Looks anew each time, so that a process finds headers that were installed while it runs.
    pub fn find() -> Self {
        let library = cuda_sys::nvrtc::LIBRARY.load().ok().and_then(|()| cuda_sys::nvrtc::LIBRARY.path());
        library.map_or(Self { directories: Vec::new() }, Self::around)
    }

    fn around(library: &Path) -> Self {
        // A link leads to the library's own toolkit, unless each file of the toolkit is a link into a store.
        let places = library.canonicalize().into_iter().chain([library.to_owned()]);
        let mut layouts = places.flat_map(|library| layouts(&library)).map(|mut directories| {
            directories.retain(|directory| SIGNS.iter().any(|sign| directory.join(sign).exists()));
            directories
        });
        let found = layouts.find(|directories| !directories.is_empty()).unwrap_or_default();
        let with_cccl = found.into_iter().flat_map(|directory| [directory.clone(), directory.join("cccl")]);
        Self { directories: with_cccl.filter_map(|directory| directory.canonicalize().ok()).collect() }
    }

    /// Whether a file, whose directory has its links resolved, is one of the toolkit's.
    pub fn has(&self, file: &Path) -> bool {
        self.directories.iter().filter_map(|directory| file.strip_prefix(directory).ok()).any(|within| {
            within.iter().count() == 1 || FOLDERS.iter().any(|folder| within.starts_with(folder))
        })
    }

    /// The names of its files and folders at the top.
    pub fn names(&self) -> io::Result<BTreeSet<OsString>> {
        let mut names = BTreeSet::from(FOLDERS.map(OsString::from));
        for directory in &self.directories {
            for entry in directory.read_dir()? {
                let entry = entry?;
                names.extend(entry.path().is_file().then(|| entry.file_name()));
            }
        }
        Ok(names)
    }
}

/// The directories of headers that go with a library, for each way to install them.
fn layouts(library: &Path) -> Vec<Vec<PathBuf>> {
    // The library lies in `lib`, `lib64` or `bin`, or one level below, as in `lib/x86_64-linux-gnu` or `bin/x64`.
    let mut layouts = Vec::new();
    for root in library.ancestors().skip(2).take(2) {
        if root.ends_with("nvidia/cuda_nvrtc") {
            layouts.push(WHEELS.map(|wheel| root.with_file_name(wheel).join("include")).into());
        }
        let below =
            [format!("targets/{ARCH}-linux/include"), "targets/sbsa-linux/include".into(), "include".into()];
        layouts.extend(below.map(|directory| vec![root.join(directory)]));
    }
    layouts
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    /// Makes the files, where `a -> b` is a link, and returns the directories for the first.
    fn found(files: &[&str]) -> Vec<String> {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let path = |name: &str| root.join(name.replace("ARCH", ARCH));
        for file in files {
            let (name, target) = file.split_once(" -> ").unzip();
            let file = path(name.unwrap_or(file));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            match target {
                Some(target) => std::os::unix::fs::symlink(path(target), file).unwrap(),
                None => fs::write(file, "").unwrap(),
            }
        }
        let directories = Toolkit::around(&path(files[0].split(" -> ").next().unwrap())).directories;
        let name =
            |found: &PathBuf| found.strip_prefix(&root).unwrap().display().to_string().replace(ARCH, "ARCH");
        directories.iter().map(name).collect()
    }

    #[test]
    fn each_layout_is_found() {
        assert_eq!(
            found(&[
                "nvidia/cu13/lib/nvrtc",
                "nvidia/cu13/include/cuda_fp16.h",
                "nvidia/cu13/include/cccl/a"
            ]),
            ["nvidia/cu13/include", "nvidia/cu13/include/cccl"]
        );
        assert_eq!(
            found(&[
                "nvidia/cuda_nvrtc/lib/nvrtc",
                "nvidia/cuda_nvrtc/include/nvrtc.h",
                "nvidia/cuda_runtime/include/cuda_fp16.h",
                "nvidia/cuda_cccl/include/cuda/std/a",
                "nvidia/cu13/include/cuda_fp16.h",
            ]),
            ["nvidia/cuda_runtime/include", "nvidia/cuda_cccl/include"]
        );
        let (library, header) =
            ("env/targets/ARCH-linux/lib/nvrtc", "env/targets/ARCH-linux/include/cuda_fp16.h");
        let conda = ["env/targets/ARCH-linux/include"];
        assert_eq!(
            found(&[&format!("env/lib/nvrtc -> {library}"), library, header, "env/include/zlib.h"]),
            conda
        );
        assert_eq!(found(&["env/lib/nvrtc", header]), conda);
        assert_eq!(found(&["usr/lib/ARCH-linux-gnu/nvrtc", "usr/include/cuda_fp16.h"]), ["usr/include"]);
        assert_eq!(found(&["v13/bin/x64/nvrtc", "v13/include/cuda_fp16.h"]), ["v13/include"]);
        assert_eq!(found(&["a/lib/nvrtc -> store/b/1", "store/b/1", "a/include/cuda_fp16.h"]), ["a/include"]);
    }

    #[test]
    fn other_headers_are_no_toolkit() {
        assert_eq!(found(&["usr/lib/nvrtc", "usr/include/stdio.h"]), [""; 0]);
        let toolkit = Toolkit { directories: vec!["/usr/include".into()] };
        let has = |file: &str| toolkit.has(&Path::new("/usr/include").join(file));
        assert!(
            has("cuda_fp16.h") && has("cuda/std/array") && !has("eigen3/Eigen/Core") && !has("cudart/a.h")
        );
    }
}

//! Where nvcc is found.

use std::path::Path;

use cuda_build::ErrorKind;
use libtest_mimic::Trial;

use crate::project::{FAKE_NVCC, Project, assert_contains, ignore_if};

pub fn trials() -> Vec<Trial> {
    let installed = ["/usr/local/cuda/bin/nvcc", "/opt/cuda/bin/nvcc"].iter().any(|p| Path::new(p).exists());
    let mut trials =
        crate::trials![places_are_tried_in_order, nvcc_may_be_a_command_name, a_wrong_nvcc_is_final];
    trials.extend(ignore_if(
        installed.then_some("nvcc is installed"),
        crate::trials![absence_lists_the_places, absence_watches_the_places],
    ));
    trials
}

fn places_are_tried_in_order() {
    let mut project = Project::named("a package");
    let wheel = "lib/python3.11/site-packages/nvidia/cu13/bin/nvcc";
    let places = [
        ("NVCC", "named/nvcc", "named/nvcc".to_owned()),
        ("CUDA_HOME", "cuda-home", "cuda-home/bin/nvcc".into()),
        ("CUDA_PATH", "cuda-path", "cuda-path/bin/nvcc".into()),
        ("PATH", "python/bin", "python/bin/nvcc".into()),
        ("CONDA_PREFIX", "conda", "conda/bin/nvcc".into()),
        ("PYTHONPATH", "site", "site/nvidia/cu13/bin/nvcc".into()),
        ("VIRTUAL_ENV", "venv", format!("venv/{wheel}")),
        ("CONDA_PREFIX", "conda", format!("conda/{wheel}")),
        ("HOME", "home", format!("home/.local/{wheel}")),
        ("PATH", "python/bin", format!("python/{wheel}")),
    ];
    for (variable, value, nvcc) in &places {
        project.set(variable, project.root.join(value)).link(nvcc, FAKE_NVCC);
    }
    for (_, _, nvcc) in &places {
        let nvcc = project.root.join(nvcc);
        assert_eq!(project.build(&["find:"]), format!("{} (13, 0)\n", nvcc.display()));
        std::fs::remove_file(nvcc).unwrap();
        project.set("NVCC", "");
    }
}

fn nvcc_may_be_a_command_name() {
    let mut project = Project::new();
    let nvcc = project.link("home/nvcc-13", FAKE_NVCC);
    assert_contains(&project.set("NVCC", "nvcc-13").build(&["find:"]), nvcc.to_str().unwrap());
}

fn a_wrong_nvcc_is_final() {
    let mut project = Project::new();
    project.check_in(&["image:k.cu"]);
    project.set("CUDA_WRAP_NO_NVCC", "0").link("home/nvcc", FAKE_NVCC);
    for (nvcc, message) in
        [("/no/nvcc", "NVCC is \"/no/nvcc\""), ("/bin/true", "is not nvcc"), ("/bin/false", "failed")]
    {
        assert_contains(&project.set("NVCC", nvcc).fail(&["image:k.cu"], ErrorKind::Toolkit), message);
    }
}

fn absence_lists_the_places() {
    let mut project = Project::new();
    project.set("NVCC", "").set("CUDA_HOME", "/no/cuda").write("home/nvcc", "not executable");
    let message = project.fail(&["image:k.cu"], ErrorKind::NvccNotFound);
    for part in
        ["no checked-in k.ptx", "CUDA_WRAP_UPDATE_PTX=1", "CUDA_HOME: not in /no/cuda/bin", "conda: none"]
    {
        assert_contains(&message, part);
    }
}

/// `.ci/kernels` checks what Cargo makes of it.
fn absence_watches_the_places() {
    let mut project = Project::new();
    project.check_in(&["image:k.cu"]);
    assert!(!project.build(&["image:k.cu"]).contains("=PATH\n"));
    let told = project.set("CUDA_WRAP_NO_NVCC", "").set("NVCC", "").build(&["image:k.cu"]);
    assert_contains(&told, "cargo:rerun-if-env-changed=PATH\n");
    assert_contains(&told, "cargo:rerun-if-changed=target/out/cuda-build/.awaited\n");
    let links = project.out_dir.join("cuda-build/.awaited").read_dir().unwrap();
    let nvcc = project.link("home/nvcc", FAKE_NVCC);
    assert_eq!(links.filter(|link| link.as_ref().unwrap().path().read_link().unwrap() == nvcc).count(), 1);
    assert!(!project.build(&["image:k.cu"]).contains("=PATH\n"));
}

//! The PTX kept beside a source.

use cuda_build::ErrorKind::{self, StalePtx};
use libtest_mimic::Trial;

use crate::project::{KERNEL, Project, after, assert_contains};

const IMAGE: &[&str] = &["image:k.cu"];

pub fn trials() -> Vec<Trial> {
    crate::trials![
        it_is_the_image_without_nvcc_and_the_fallback_with_it,
        only_an_update_writes_it,
        an_update_leaves_downloaded_packages_alone,
        it_targets_the_lowest_architecture_of_the_build_script,
        every_input_makes_it_stale,
        stale_ptx_is_never_a_fallback,
        a_damaged_file_is_explained,
        it_survives_a_windows_checkout_elsewhere,
        a_version_1_stamp_stays_valid,
        a_stamp_that_ignored_the_minimums_suffix_stays_valid,
        docs_rs_builds_without_it,
    ]
}

fn it_is_the_image_without_nvcc_and_the_fallback_with_it() {
    let mut project = Project::new();
    project.check_in(IMAGE);
    assert_contains(&project.output("k.image"), "--fatbin");
    assert_eq!(project.output("k.fallback"), project.read("k.ptx"));

    assert_contains(&project.build(IMAGE), "cargo:warning=no nvcc: using the checked-in k.ptx");
    assert_eq!(project.output("k.image"), project.read("k.ptx"));
    assert_eq!(project.output("k.fallback"), "");
}

fn only_an_update_writes_it() {
    let mut project = Project::new();
    project.set("CUDA_WRAP_UPDATE_PTX", "0").build(IMAGE);
    assert_eq!(project.root.read_dir().unwrap().count(), 2, "k.cu and target");
    assert_contains(
        &project.set("CUDA_WRAP_UPDATE_PTX", "please").fail(IMAGE, ErrorKind::InvalidInput),
        "1 or 0",
    );
    assert_contains(
        &project.set("CUDA_WRAP_UPDATE_PTX", "1").build(IMAGE),
        "wrote k.ptx, for drivers from 13.0",
    );
    assert!(!project.build(IMAGE).contains("wrote"));
    assert_eq!(project.root.read_dir().unwrap().count(), 3);
    let message = project.set("CUDA_WRAP_NO_NVCC", "1").fail(IMAGE, ErrorKind::NvccNotFound);
    assert_contains(&message, "cannot update k.ptx");
}

fn an_update_leaves_downloaded_packages_alone() {
    for marker in [".cargo-ok", "../.cargo-ok", ".cargo-checksum.json"] {
        let mut project = Project::new();
        project.write(marker, "");
        project.check_in(IMAGE);
        assert!(!project.root.join("k.ptx").exists());
    }
}

fn it_targets_the_lowest_architecture_of_the_build_script() {
    let mut project = Project::new();
    project.set("CUDA_WRAP_ARCHS", "100");
    for (call, target) in [("flag:-O3", "75"), ("architectures:120|90", "90"), ("min_architecture:76", "80")]
    {
        project.check_in(&[call, "image:k.cu"]);
        assert_eq!(after(&project.read("k.ptx"), "-arch=compute_"), [target]);
    }
}

fn every_input_makes_it_stale() {
    let mut project = Project::new();
    project.write("k.cu", "#include \"a.h\"\n");
    project.write("a.h", "#include \"b.h\"\n");
    project.write("b.h", "int b;\n");
    project.check_in(IMAGE);
    for call in ["define:N|1", "flag:--use_fast_math", "architectures:80", "min_architecture:80"] {
        project.fail(&[call, "image:k.cu"], StalePtx);
    }
    for file in ["k.cu", "a.h", "b.h", "k.ptx"] {
        let original = project.read(file);
        project.write(file, format!("{original}int more;"));
        let message = project.fail(IMAGE, StalePtx);
        assert_contains(&message, "k.ptx is stale: k.cu");
        assert_contains(&message, "CUDA_WRAP_UPDATE_PTX=1 cargo build");
        project.write(file, original);
        project.build(IMAGE);
    }
}

fn stale_ptx_is_never_a_fallback() {
    let mut project = Project::new();
    project.check_in(IMAGE);
    let ptx = project.read("k.ptx");
    project.write("k.cu", KERNEL.replace('1', "2"));
    assert_contains(&project.set("CUDA_WRAP_NO_NVCC", "").build(IMAGE), "cargo:warning=k.ptx is stale");
    assert_eq!((project.output("k.fallback"), project.read("k.ptx")), (String::new(), ptx));
}

fn a_damaged_file_is_explained() {
    let mut project = Project::new();
    project.check_in(IMAGE);
    let ptx = project.read("k.ptx");
    for (text, message) in [
        ("", "no stamp"),
        (ptx.split_once('\n').unwrap().1, "no stamp"),
        (&ptx[..ptx.len() / 2], "is stale"),
        (&ptx.replace("stamp v1", "stamp v2"), "has a v2 stamp"),
    ] {
        project.write("k.ptx", text);
        assert_contains(&project.fail(IMAGE, StalePtx), message);
    }
}

fn it_survives_a_windows_checkout_elsewhere() {
    let (mut original, mut copy) = (Project::new(), Project::named("other $place, it's \"odd\""));
    let include = |project: &Project| format!("include:{}", project.root.join("inc").display());
    original.write("k.cu", "#include <a.h>\n");
    original.write("inc/a.h", KERNEL);
    original.check_in(&[&include(&original), "image:k.cu"]);
    for file in ["k.cu", "inc/a.h", "k.ptx"] {
        copy.write(file, format!("\u{FEFF}{}", original.read(file).replace('\n', "\r\n")));
    }
    copy.set("CUDA_WRAP_NO_NVCC", "1");
    copy.build(&[&include(&copy), "image:k.cu"]);
    assert_eq!(copy.output("k.image"), original.read("k.ptx"));
}

/// Published crates hold stamps, so the hash must not change while its version stays.
fn a_version_1_stamp_stays_valid() {
    let mut project = Project::new();
    project.write("k.cu", "#include \"a.h\"\n");
    project.write("a.h", "int a;\n");
    let ptx = "// cuda-build stamp v1 e2a5495b7377e67b\n.version 8.0\n";
    project.write("k.ptx", ptx);
    project.set("CUDA_WRAP_NO_NVCC", "1").build(&["define:N|1", "flag:-O3", "image:k.cu"]);
    assert_eq!(project.output("k.image"), ptx);
}

/// The first release wrote the same file for `90a` as for `90`.
fn a_stamp_that_ignored_the_minimums_suffix_stays_valid() {
    for list in ["flag:-O3", "architectures:80|90|100"] {
        let mut project = Project::new();
        project.check_in(&[list, "min_architecture:90", "image:k.cu"]);
        let calls = [list, "min_architecture:90a", "image:k.cu"];
        assert_contains(&project.build(&calls), "cargo:warning=k.ptx was written without the suffix");
        assert_eq!(project.output("k.image"), project.read("k.ptx"));
        project.fail(&[list, "min_architecture:100a", "image:k.cu"], StalePtx);

        project.check_in(&calls);
        assert_eq!(after(&project.read("k.ptx"), "-arch="), ["compute_90a"]);
        assert!(!project.build(&calls).contains("suffix"));
    }
}

fn docs_rs_builds_without_it() {
    let mut project = Project::new();
    project.set("DOCS_RS", "1").build(IMAGE);
    assert!(project.output("k.image").starts_with(".version"));
    assert_eq!(project.compilations(), 0);
}

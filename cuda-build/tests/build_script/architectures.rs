//! Which GPUs are compiled for.

use std::process::Command;

use cuda_build::ErrorKind::{InvalidInput, NvccNotFound, StalePtx};
use libtest_mimic::Trial;

use crate::project::{Project, after, assert_contains};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        the_default_is_every_architecture_optimised,
        architectures_can_be_named,
        bad_architectures_are_explained,
        the_suffix_of_the_minimum_is_kept,
        cuda_compute_cap_stands_in_for_the_default_and_for_native,
        native_is_what_the_driver_reports,
    ]
}

/// The `code=` part of each `-gencode` of the last build.
fn code(project: &Project) -> String {
    let arguments = project.output("k.image");
    let codes = after(&arguments, "-gencode=").into_iter().map(|flag| flag.split_once(",code=").unwrap().1);
    codes.collect::<Vec<_>>().join(" ")
}

fn the_default_is_every_architecture_optimised() {
    let project = Project::new();
    project.build(&["image:k.cu"]);
    assert_eq!(code(&project), "sm_75 compute_75 sm_80 sm_90 sm_100 compute_100");
    assert_contains(&project.output("k.image"), "--fatbin\n--no-compress\n");
    assert!(!project.output("k.image").lines().any(|argument| argument == "-G"));
    assert_eq!(project.output("k.fallback"), "");
}

fn architectures_can_be_named() {
    let mut project = Project::new();
    for (variable, call, expected) in [
        ("", "architectures:sm_90a|8.0|80", "sm_80 compute_80 sm_90a compute_90a"),
        ("", "min_architecture:90", "sm_90 compute_90 sm_100 compute_100"),
        ("10.0", "architectures:80", "sm_100 compute_100"),
        (" 7.5;8.0+PTX, SM_90 ", "architectures:100", "sm_75 compute_75 sm_80 sm_90 compute_90"),
        ("all", "architectures:80", "sm_75 compute_75 sm_80 sm_90 sm_100 compute_100"),
        ("75,90", "min_architecture:80", "sm_90 compute_90"),
    ] {
        let told = project.set("CUDA_WRAP_ARCHS", variable).build(&[call, "image:k.cu"]);
        assert_eq!(code(&project), expected);
        assert_contains(&told, "cargo:rerun-if-env-changed=CUDA_WRAP_ARCHS\n");
    }
}

fn bad_architectures_are_explained() {
    let mut project = Project::new();
    for (variable, call, message) in [
        ("", "architectures:50", "architecture 50; set CUDA_WRAP_ARCHS to some of 75, 80, 90, 100"),
        ("", "architectures:8", "\"8\" is not a GPU architecture"),
        ("fastest", "architectures:80", "CUDA_WRAP_ARCHS: \"fastest\" is not"),
        ("75", "min_architecture:80", "need architecture 80 or later"),
    ] {
        let project = project.set("CUDA_WRAP_ARCHS", variable);
        assert_contains(&project.fail(&[call, "image:k.cu"], InvalidInput), message);
    }
}

fn chosen(project: &Project, calls: &[&str]) -> String {
    after(&project.build(&[calls, &["chosen:"]].concat()), "chosen: ").concat()
}

fn the_suffix_of_the_minimum_is_kept() {
    let mut project = Project::new();
    project.set("FAKE_NVCC_CODES", "80 90 100 103 120");
    for (variable, minimum, expected) in [
        ("", "90a", "90a 100 103 120"),
        ("", "100f", "100f 103f 120"),
        ("80,90,90a", "sm_90a", "90a"),
        ("100a,103", "10.0f", "100a 103f"),
    ] {
        project.set("CUDA_WRAP_ARCHS", variable);
        assert_eq!(chosen(&project, &[&format!("min_architecture:{minimum}")]), expected);
    }
    let calls = ["min_architecture:90a", "image:k.cu"];
    assert_contains(
        &project.set("CUDA_WRAP_ARCHS", "80").fail(&calls, InvalidInput),
        "architecture 90a or later",
    );

    project.set("CUDA_WRAP_ARCHS", "").check_in(&calls);
    assert_eq!(code(&project), "sm_90a compute_90a sm_100 compute_100 sm_103 sm_120 compute_120");
    assert_eq!(after(&project.read("k.ptx"), "-arch="), ["compute_90a"]);
    project.fail(&["min_architecture:90", "image:k.cu"], StalePtx);
}

fn cuda_compute_cap_stands_in_for_the_default_and_for_native() {
    let mut project = Project::new();
    project.set("CUDA_COMPUTE_CAP", "9.0a");
    for (variable, call, expected) in [
        ("", "flag:-O3", "90a"),
        ("", "architectures:80", "80"),
        ("", "architectures:native|75", "75 90a"),
        ("native", "architectures:80", "90a"),
        ("100", "flag:-O3", "100"),
        ("all", "flag:-O3", "75 80 90 100"),
    ] {
        assert_eq!(chosen(project.set("CUDA_WRAP_ARCHS", variable), &[call]), expected);
    }
    let told = project.set("CUDA_WRAP_ARCHS", "").build(&["image:k.cu"]);
    assert_contains(&told, "cargo:rerun-if-env-changed=CUDA_COMPUTE_CAP\n");
    assert_eq!(code(&project), "sm_90a compute_90a");
    for bad in ["50", "x"] {
        assert_contains(
            &project.set("CUDA_COMPUTE_CAP", bad).fail(&["chosen:"], InvalidInput),
            "CUDA_COMPUTE_CAP: ",
        );
    }
}

fn native_is_what_the_driver_reports() {
    let mut project = Project::new();
    let (source, driver) =
        (project.write("driver.c", include_str!("fake-driver.c")), project.root.join("driver.so"));
    assert!(
        Command::new("cc")
            .args(["-shared", "-fPIC", "-o"])
            .args([&driver, &source])
            .status()
            .unwrap()
            .success()
    );
    project.set("CUDA_WRAP_DRIVER", driver);
    // The toolkit does not know 8.9, so that GPU gets the closest architecture below it.
    assert_eq!(chosen(&project, &["architectures:native"]), "80 90");
    assert_eq!(chosen(project.set("CUDA_WRAP_ARCHS", "NATIVE"), &["min_architecture:90a"]), "90a");

    let calls = ["architectures:native", "image:k.cu"];
    project.check_in(&calls);
    assert_eq!(after(&project.read("k.ptx"), "-arch="), ["compute_75"]);
    project.set("CUDA_WRAP_DRIVER", "/no/driver").build(&calls);
    project.fail(&["chosen:"], NvccNotFound);
    assert_contains(&project.set("CUDA_WRAP_NO_NVCC", "").fail(&calls, InvalidInput), "set CUDA_COMPUTE_CAP");
}

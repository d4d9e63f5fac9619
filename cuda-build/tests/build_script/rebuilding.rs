//! When nvcc runs, and how many at once.

use std::fs;

use cuda_build::ErrorKind;
use libtest_mimic::Trial;

use crate::project::{FAKE_NVCC, KERNEL, Project, after, assert_contains};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        only_what_changed_is_compiled,
        an_include_that_cannot_be_followed_is_never_cached,
        a_failure_is_readable_and_not_cached,
        warnings_outlast_the_cache,
        a_header_that_only_nvcc_finds_is_tracked,
        a_header_that_the_build_script_writes_is_not_watched,
        a_replaced_compiler_compiles_again,
        a_file_that_is_saved_while_nvcc_runs_is_compiled_again,
        a_killed_build_leaves_no_result,
        a_failure_stops_the_rest_and_keeps_what_was_finished,
        a_new_file_of_a_library_is_compiled_alone,
        as_many_run_at_once_as_the_job_server_allows,
        a_lone_file_gets_the_free_slots_as_threads,
    ]
}

fn only_what_changed_is_compiled() {
    let mut project = Project::new();
    project.write("user.cu", "#include \"a.h\"");
    project.write("a.h", "1");
    let compiled = |project: &Project, flag| {
        let before = project.compilations();
        project.build(&["image:k.cu", flag, "image:user.cu"]);
        project.compilations() - before
    };
    assert_eq!(compiled(&project, "flag:-O2"), 2);
    project.set("NUM_JOBS", "7").write("k.cu", KERNEL);
    assert_eq!(compiled(&project, "flag:-O2"), 0);
    project.write("a.h", "2");
    assert_eq!(compiled(&project, "flag:-O2"), 1);
    assert_eq!(compiled(&project, "flag:-O3"), 1);
    assert_eq!(compiled(project.set("NVCC_APPEND_FLAGS", "-lineinfo"), "flag:-O3"), 2);
    assert_eq!(compiled(project.set("CUDA_WRAP_ARCHS", "80"), "flag:-O3"), 2);
}

fn an_include_that_cannot_be_followed_is_never_cached() {
    let project = Project::new();
    project.write("k.cu", "#include QUOTE(a.h)");
    project.build(&["image:k.cu", "image:k.cu"]);
    assert_eq!(project.compilations(), 2);
}

fn a_failure_is_readable_and_not_cached() {
    let mut project = Project::new();
    project.build(&["image:k.cu"]);
    project.set("FAKE_NVCC_STATUS", "2").set("FAKE_NVCC_SAYS", "k.cu(1): error: \"x\"\n    x;\n    ^\n");
    let message = project.fail(&["flag:-O3", "image:k.cu"], ErrorKind::Compile);
    assert_contains(&message, "\nk.cu(1): error: \"x\"\n    x;\n    ^\n");
    // The failed run overwrote the output of the first.
    project.set("FAKE_NVCC_STATUS", "").build(&["image:k.cu"]);
    assert!(!project.output("k.image").contains("-O3"));
}

fn warnings_outlast_the_cache() {
    let mut project = Project::new();
    project.set("FAKE_NVCC_SAYS", "k.cu(1): warning: unused\n  int x;\n\n".repeat(4));
    for _ in 0..2 {
        assert_eq!(
            after(&project.build(&["image:k.cu"]), "cargo:warning="),
            ["k.cu(1): warning: unused", "  int x;"]
        );
    }
    assert_eq!(project.compilations(), 1);
}

/// How many compilations `calls` make.
fn compiled(project: &Project, calls: &[&str]) -> usize {
    let before = project.compilations();
    project.build(calls);
    project.compilations() - before
}

fn a_header_that_only_nvcc_finds_is_tracked() {
    let mut project = Project::new();
    project.write("k.cu", "#include QUOTE(a.h)");
    let header = project.write("system headers/a.h", "1");
    project.set("FAKE_NVCC_READS", r"system\ headers/a.h");
    for _ in 0..2 {
        assert_contains(&project.build(&["image:k.cu"]), "cargo:rerun-if-changed=system headers/a.h\n");
    }
    assert_eq!(project.compilations(), 1);
    fs::write(&header, "22").unwrap();
    assert_eq!(compiled(&project, &["image:k.cu"]), 1);
    fs::remove_file(header).unwrap();
    assert_eq!(compiled(&project, &["image:k.cu"]), 1);
}

fn a_header_that_the_build_script_writes_is_not_watched() {
    let project = Project::new();
    project.write("k.cu", "#include <made.h>");
    for (text, expected) in [("1", 1), ("1", 1), ("2", 2)] {
        project.write("target/out/made.h", text);
        assert!(!project.build(&["include:target/out", "image:k.cu"]).contains("made.h"));
        assert_eq!(project.compilations(), expected);
    }
}

fn a_replaced_compiler_compiles_again() {
    let mut project = Project::new();
    let nvcc = project.link("toolkit/bin/nvcc", FAKE_NVCC);
    project.set("NVCC", nvcc);
    let host = project.link("home/gcc", "/bin/true");
    assert_eq!([1, 2].map(|_| compiled(&project, &["image:k.cu"])), [1, 0]);
    fs::remove_file(host).unwrap();
    project.link("home/gcc", "/bin/false");
    assert_eq!(compiled(&project, &["image:k.cu"]), 1);
    project.write("toolkit/nvvm/bin/cicc", "");
    assert_eq!(compiled(&project, &["image:k.cu"]), 1);
}

fn a_file_that_is_saved_while_nvcc_runs_is_compiled_again() {
    let mut project = Project::new();
    project.set("FAKE_NVCC_READS", "k.cu").set("FAKE_NVCC_RUNS", "/bin/sleep 0.02; echo edit >>k.cu");
    project.build(&["image:k.cu"]);
    project.set("FAKE_NVCC_RUNS", "").write("k.cu", KERNEL);
    assert_eq!([1, 2].map(|_| compiled(&project, &["image:k.cu"])), [1, 0]);
}

fn a_killed_build_leaves_no_result() {
    let mut project = Project::new();
    project.build(&["image:k.cu"]);
    // nvcc goes on to write its output after the build script has died.
    assert!(!project.set("FAKE_NVCC_RUNS", "kill -9 $PPID").run(&["flag:-O3", "image:k.cu"]).0);
    assert!(!project.out_dir.join("k.image").exists());
    project.set("FAKE_NVCC_RUNS", "").build(&["image:k.cu"]);
    assert!(!project.output("k.image").contains("-O3"));
}

/// A package with four sources in each of `a` and `b`.
fn with_many_files() -> Project {
    let project = Project::new();
    for index in 0..8 {
        project.write(&format!("{}/k{index}.cu", ["a", "b"][index / 4]), KERNEL);
    }
    project
}

fn a_failure_stops_the_rest_and_keeps_what_was_finished() {
    let mut project = with_many_files();
    project.set("NUM_JOBS", "1").set("FAKE_NVCC_RUNS", "case $* in *k2.cu*) exit 1 ;; esac");
    assert_contains(&project.fail(&["images:a"], ErrorKind::Compile), "could not compile a/k2.cu");
    assert_eq!(project.compilations(), 3);
    assert_eq!(compiled(project.set("FAKE_NVCC_RUNS", ""), &["images:a"]), 2);
}

fn a_new_file_of_a_library_is_compiled_alone() {
    let mut project = with_many_files();
    project.set("PATH", std::env::var_os("PATH").unwrap());
    assert_eq!(compiled(&project, &["library:l|b"]), 4);
    project.write("b/first.cu", KERNEL);
    assert_eq!(compiled(&project, &["library:l|b|b/k5.cu"]), 1);
    assert_eq!(compiled(&project, &["exclude:k5.cu", "library:l|b"]), 0);
    assert!(!project.output("libl.a").contains("k5.cu") && project.output("libl.a").contains("k6.cu"));

    let linked = ["flag:-rdc=true", "library:l|b"];
    assert_eq!([1, 2].map(|_| compiled(&project, &linked)), [6, 0]);
    project.write("b/first.cu", "");
    assert_eq!(compiled(&project, &linked), 2);
}

fn as_many_run_at_once_as_the_job_server_allows() {
    // Each run waits until the first `$SLOTS` have begun, so that a serial build fails.
    let meet = "echo + >>events; tries=0
        while [ $(grep -c + events) -lt $SLOTS ]; do [ $((tries += 1)) -lt 3000 ] || exit 1; sleep 0.01; done
        sleep 0.02; echo - >>events";
    for (slots, call) in
        [(1, "images:a"), (3, "images:a"), (1, "images_on_threads:a|b"), (3, "images_on_threads:a|b")]
    {
        let mut project = with_many_files();
        let server = jobserver::Client::new(slots - 1).unwrap();
        project.job_server = Some(server.clone());
        project.set("PATH", std::env::var_os("PATH").unwrap()).set("NUM_JOBS", "4");
        project.set("SLOTS", slots.to_string()).set("FAKE_NVCC_RUNS", meet).build(&[call]);
        let events = project.read("events");
        let running = events.lines().scan(0, |running, event| {
            *running = if event == "+" { *running + 1 } else { *running - 1 };
            Some(*running)
        });
        assert_eq!(running.max(), Some(slots));
        assert_eq!(server.available().unwrap(), slots - 1, "every token is given back");
    }
}

fn a_lone_file_gets_the_free_slots_as_threads() {
    for (tokens, expected) in [(0, &[][..]), (2, &["3"]), (7, &["4"])] {
        let mut project = Project::new();
        project.job_server = Some(jobserver::Client::new(tokens).unwrap());
        project.set("NUM_JOBS", "8").build(&["image:k.cu"]);
        assert_eq!(after(&project.output("k.image"), "--threads="), expected);
    }
}

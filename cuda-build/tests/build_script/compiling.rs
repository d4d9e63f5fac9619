//! What nvcc is asked to do, and when.

use cuda_build::ErrorKind::{self, InvalidInput};
use libtest_mimic::Trial;

use crate::project::{KERNEL, Project, after, assert_contains};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        the_default_is_every_architecture_optimised,
        architectures_can_be_named,
        bad_architectures_are_explained,
        only_what_changed_is_compiled,
        an_include_that_cannot_be_followed_is_never_cached,
        a_failure_is_readable_and_not_cached,
        warnings_outlast_the_cache,
        headers_are_watched_with_and_without_nvcc,
        a_directory_gives_an_image_for_each_source,
        one_name_is_one_image,
        text_that_nvcc_would_misread_is_refused,
        unreadable_sources_are_named,
        a_library_needs_nvcc_except_on_docs_rs,
        cxx_chooses_the_host_compiler,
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

fn headers_are_watched_with_and_without_nvcc() {
    let mut project = Project::new();
    let source = "#include <stdio.h>\n// #include \"unused.h\"\n  #  include \"sub/a.h\" // why\n\
                  #if 0\n#include <b.h>\n#endif\n#include LATE\n#include CHOSEN\n#include <installed.h>\n";
    project.write("k.cu", source);
    project.write("sub/a.h", "#include \"cycle.h\"");
    project.write("sub/cycle.h", "#include \"../sub/a.h\"\n#define LATE \"late.h\"");
    for header in ["unused.h", "b.h", "inc/b.h", "late.h", "inc/chosen.h", "system/installed.h"] {
        project.write(header, "");
    }
    let calls = ["include:inc", "system_include:system", "define:CHOSEN|<chosen.h>", "image:k.cu"];
    let with_nvcc = project.build(&calls);
    project.check_in(&calls);
    for told in [with_nvcc, project.build(&calls)] {
        let watched = after(&told, "cargo:rerun-if-changed=");
        assert_eq!(watched[..6], ["k.cu", "sub/a.h", "inc/b.h", "inc/chosen.h", "sub/cycle.h", "late.h"]);
        assert_eq!(watched.len(), 7, "nvcc or the PTX is the last: {watched:?}");
        assert_contains(&told, "cargo:rerun-if-env-changed=CUDA_HOME\n");
    }
}

fn a_directory_gives_an_image_for_each_source() {
    let project = Project::new();
    for file in ["gpu/a.cu", "gpu/b.v2.cu", "gpu/._a.cu", "gpu/c.cuh", "gpu/sub/d.cu", "empty/notes"] {
        project.write(file, KERNEL);
    }
    assert_contains(&project.build(&["images:gpu"]), "cargo:rerun-if-changed=gpu\n");
    assert_eq!(project.compilations(), 2);
    assert_contains(&project.output("b.v2.image"), "\ngpu/b.v2.cu\n");
    assert_contains(&project.fail(&["images:empty"], InvalidInput), "holds no .cu file");
}

fn one_name_is_one_image() {
    let project = Project::new();
    project.write("other/K.cu", KERNEL);
    assert_contains(&project.fail(&["image:k.cu", "image:other/K.cu"], InvalidInput), "Build::named_image");
    assert_contains(
        &project.fail(&["image:k.cu", "define:N|2", "image:k.cu"], InvalidInput),
        "other settings",
    );
    project.build(&["image:k.cu", "image:k.cu", "named_image:second|other/K.cu"]);
    assert_contains(&project.output("second.image"), "other/K.cu");
    for name in ["", "..", "../k", "a/b"] {
        assert_contains(&project.fail(&[&format!("named_image:{name}|k.cu")], InvalidInput), "cannot name");
    }
}

fn text_that_nvcc_would_misread_is_refused() {
    let project = Project::new();
    for (call, message) in [
        ("define:PRICE|$5", "contains '$'"),
        ("define:QUOTE|`a`", "contains '`'"),
        ("define:LINES|a\nb", "contains '\\n'"),
        ("define:A B|1", "not an identifier"),
        ("include:a,b", "contains ','"),
        ("include:it's", "contains '\\''"),
        ("system_include:a\"b", "contains '\"'"),
        ("flag:-Xcompiler=a;b", "contains ';'"),
        ("flag:-Xptxas -v", "each word its own"),
        ("flag:-Iinclude", "Build::include"),
        ("flag:-arch=sm_80", "Build::architectures"),
        ("flag:-dc", "use -rdc=true"),
    ] {
        assert_contains(&project.fail(&[call, "image:k.cu"], InvalidInput), message);
    }
    project.write("a,b.cu", KERNEL);
    assert_contains(&project.fail(&["named_image:k|a,b.cu"], InvalidInput), "contains ','");
    assert_eq!(project.compilations(), 0);
    for name in ["a$b", "a`b", "a\"b"] {
        assert_contains(&Project::named(name).fail(&["image:k.cu"], InvalidInput), "nvcc cannot pass on");
    }
}

fn unreadable_sources_are_named() {
    let project = Project::new();
    assert_contains(&project.fail(&["image:missing.cu"], ErrorKind::Io), "missing.cu");
    project.write("k.cu", b"\xFF\xFEi\0n\0t\0");
    assert_contains(&project.fail(&["image:k.cu"], InvalidInput), "k.cu is UTF-16");
}

fn a_library_needs_nvcc_except_on_docs_rs() {
    let mut project = Project::new();
    assert_contains(&project.fail(&["library:k|"], InvalidInput), "no sources");
    project.set("CUDA_WRAP_NO_NVCC", "1").fail(&["library:k|k.cu"], ErrorKind::NvccNotFound);
    assert!(!project.set("DOCS_RS", "1").build(&["library:k|k.cu"]).contains("rustc-link"));
}

fn cxx_chooses_the_host_compiler() {
    let mut project = Project::new();
    project.build(&["image:k.cu"]);
    assert!(!project.output("k.image").contains("-ccbin"));
    project.set("CXX", "g++-12").build(&["image:k.cu"]);
    assert_contains(&project.output("k.image"), "\n-ccbin=g++-12\n");
}

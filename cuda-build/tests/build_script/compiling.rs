//! What nvcc is asked to do.

use cuda_build::ErrorKind::{self, InvalidInput};
use libtest_mimic::Trial;

use crate::project::{KERNEL, Project, after, assert_contains};

pub fn trials() -> Vec<Trial> {
    crate::trials![
        headers_are_watched_with_and_without_nvcc,
        a_directory_gives_an_image_for_each_source,
        one_name_is_one_image,
        text_that_nvcc_would_misread_is_refused,
        unreadable_sources_are_named,
        a_library_needs_nvcc_except_on_docs_rs,
        a_library_links_the_cudart_that_is_asked_for,
        cxx_chooses_the_host_compiler,
        nvcc_ccbin_wins_over_cxx,
        an_image_needs_no_cross_compiler,
        files_can_be_left_out_of_a_directory,
    ]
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

fn a_library_links_the_cudart_that_is_asked_for() {
    let mut project = Project::new();
    project.set("PATH", std::env::var_os("PATH").unwrap());
    for (kind, library) in [("", "cudart_static"), ("shared", "dylib:+verbatim=libcudart.so.13")] {
        let told = project.set("CUDA_WRAP_CUDART", kind).build(&["library:k|k.cu"]);
        assert_eq!(after(&told, "cargo:rustc-link-lib=").last(), Some(&library));
    }
    let message = project.set("CUDA_WRAP_CUDART", "none").fail(&["library:k|k.cu"], InvalidInput);
    assert_contains(&message, "use static or shared");
}

fn cxx_chooses_the_host_compiler() {
    let mut project = Project::new();
    project.build(&["image:k.cu"]);
    assert!(!project.output("k.image").contains("-ccbin"));
    project.set("CXX", "g++-12").build(&["image:k.cu"]);
    assert_contains(&project.output("k.image"), "\n-ccbin=g++-12\n");
}

fn nvcc_ccbin_wins_over_cxx() {
    let mut project = Project::new();
    project.set("CXX", "clang++");
    for named in ["g++-11", "/usr/bin"] {
        let told = project.set("NVCC_CCBIN", named).build(&["image:k.cu"]);
        assert_eq!(after(&project.output("k.image"), "-ccbin="), [named]);
        assert_contains(&told, "cargo:rerun-if-env-changed=NVCC_CCBIN\n");
    }
}

fn an_image_needs_no_cross_compiler() {
    let mut project = Project::new();
    project
        .set("TARGET", "riscv64gc-unknown-linux-gnu")
        .set("TARGET_CXX", "missing-g++")
        .build(&["image:k.cu"]);
    assert!(!project.output("k.image").contains("-ccbin"));
    project.set("HOST_CXX", "g++-12").build(&["image:k.cu"]);
    assert_eq!(after(&project.output("k.image"), "-ccbin="), ["g++-12"]);
    let message = project.set("FAKE_NVCC_STATUS", "1").fail(&["library:k|k.cu"], ErrorKind::Compile);
    assert_contains(&message, "-ccbin=missing-g++");
}

fn files_can_be_left_out_of_a_directory() {
    for (pattern, expected) in [
        ("a.cu", "b_sm90 c_sm90"),
        ("*_sm90.cu", "a"),
        ("./gpu/[ab]*", "c_sm90"),
        ("**/b_sm??.cu", "a c_sm90"),
        ("other/a.cu", "a b_sm90 c_sm90"),
    ] {
        let project = Project::new();
        let mut names = vec!["a", "b_sm90", "c_sm90"];
        for name in &names {
            project.write(&format!("gpu/{name}.cu"), KERNEL);
        }
        project.build(&[&format!("exclude:{pattern}"), "images:./gpu/"]);
        names.retain(|name| project.out_dir.join(format!("{name}.image")).exists());
        assert_eq!(names.join(" "), expected);
    }
    let project = Project::new();
    project.build(&["exclude:*", "image:k.cu"]);
    assert_contains(&project.fail(&["exclude:*", "library:k|."], InvalidInput), "that is not excluded");
    assert_contains(&project.fail(&["exclude:[", "images:."], InvalidInput), "cannot exclude \"[\"");
}

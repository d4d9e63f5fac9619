//! What the cache's key covers.

use std::{env, fs};

use cuda_wrap::nvrtc::CacheStatus::{Hit, Skipped, Stored};
use cuda_wrap::nvrtc::Program;

use crate::support::{Test, test};
use crate::{ARCHITECTURE, STORE_VALUE, Scratch, assert_stores, storing};

pub fn tests() -> Vec<Test> {
    vec![
        test(every_setting_is_in_the_key),
        test(a_changed_header_on_disk_is_a_miss).isolated(),
        test(a_header_that_appears_earlier_in_the_search_is_a_miss),
        test(what_cannot_be_keyed_is_not_cached),
        test(options_from_the_environment_are_not_cached).env("NVRTC_APPEND_FLAGS", "-DMORE"),
    ]
}

fn every_setting_is_in_the_key() {
    let scratch = Scratch::new();
    let base = || storing(1).header("ab", "//").cache(&scratch.cache());
    let variants = [
        (base(), "compute_80"),
        (base(), "compute_86"),
        (base(), "sm_80"),
        (base().name("other.cu"), "compute_80"),
        (base().option("--use_fast_math"), "compute_80"),
        (base().header("ab", "// more"), "compute_80"),
        (base().instantiate("store"), "compute_80"),
        (storing(1).header("a", "b//").cache(&scratch.cache()), "compute_80"),
        (Program::new("").option("-DVALUE=1").header("ab", "//").cache(&scratch.cache()), "compute_80"),
    ];
    for expected in [Stored, Hit] {
        for (program, architecture) in &variants {
            assert_eq!(program.compile_for(architecture).unwrap().cache_status(), &expected, "{program:?}");
        }
    }
}

/// Checks that `program` is compiled anew to store `value`, and is a hit after that.
#[track_caller]
pub fn assert_fresh(program: &Program, value: i32) {
    for expected in [Stored, Hit] {
        let compiled = program.compile_for(ARCHITECTURE).unwrap();
        assert_eq!(compiled.cache_status(), &expected, "{program:?}");
        assert_stores(&compiled, value);
    }
}

fn including(operand: &str) -> Program {
    Program::new(format!("#include {operand}\n{STORE_VALUE}"))
}

fn a_changed_header_on_disk_is_a_miss() {
    let scratch = Scratch::new();
    env::set_current_dir(&scratch.0).unwrap();
    scratch.write(
        "in c/outer.h",
        "#pragma once\r\n#include \"deep/value.h\"\r\n#include \"../in c/empty.h\"\r\n",
    );
    scratch.write("in c/empty.h", "#if 0\n#include \"../in c/outer.h\"\n#endif\n");
    let programs = [
        including("\"in c/outer.h\""),
        including("\"outer.h\"").name("in c/main.cu"),
        including("<outer.h>").option("-Iin c"),
        including("<outer.h>").options(["-I", "in c"]),
        including("<outer.h>").option("--include-path=in c"),
        including(&format!("<{}>", scratch.0.join("in c/outer.h").display())),
        including("<memory.h>").header("memory.h", "#inc\\\nlude <outer.h>").option("-I in c"),
        Program::new(STORE_VALUE).option("--pre-include=in c/outer.h"),
    ];
    for value in [1001, 1002] {
        scratch.write("in c/deep/value.h", &format!("#define VALUE {value}\n"));
        for program in &programs {
            assert_fresh(&program.clone().cache(&scratch.cache()), value);
        }
    }
}

fn a_header_that_appears_earlier_in_the_search_is_a_miss() {
    let scratch = Scratch::new();
    let paths = ["first", "second"].map(|name| format!("-I{}", scratch.0.join(name).display()));
    let program = including("<value.h>").options(paths).cache(&scratch.cache());
    for (file, value) in [("second/value.h", 1002), ("first/value.h", 1001)] {
        scratch.write(file, &format!("#define VALUE {value}\n"));
        assert_fresh(&program, value);
    }
}

#[track_caller]
fn assert_skipped(program: Program, reason: &str) {
    let scratch = Scratch::new();
    let compiled = program.cache(&scratch.cache()).compile_for(ARCHITECTURE).unwrap();
    assert!(matches!(compiled.cache_status(), Skipped(why) if why.contains(reason)), "{compiled:?}");
    assert_eq!(fs::read_dir(scratch.cache().directory()).unwrap().count(), 0);
}

fn what_cannot_be_keyed_is_not_cached() {
    assert_skipped(
        including("NAME").option("-DNAME=<a.h>").header("a.h", "#define VALUE 1"),
        "a macro names",
    );
    assert_skipped(Program::new(STORE_VALUE).option("-DVALUE=__TIME__[7]"), "uses __TIME__");
}

fn options_from_the_environment_are_not_cached() {
    assert_skipped(storing(1), "NVRTC_APPEND_FLAGS");
}

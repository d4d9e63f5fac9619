//! The headers that a program gets without asking.

use std::path::PathBuf;
use std::{env, fs};

use cuda_wrap::ErrorKind;
use cuda_wrap::nvrtc::CacheStatus::{Hit, Stored};
use cuda_wrap::nvrtc::{self, Program};

use crate::keys::assert_fresh;
use crate::support::{Scratch, Test, assert_mentions, test};
use crate::{ARCHITECTURE, STORE_VALUE, assert_stores, loading, run};

const C_NAMES: &str = "assert float inttypes limits math stdbool stddef stdint stdio stdlib string time";

pub fn tests() -> Vec<Test> {
    let with_toolkit = |test: Test| test.needs("the toolkit's headers", has_toolkit);
    vec![
        loading(test(the_c_headers_have_their_types_macros_and_functions)),
        test(ndebug_counts_at_each_inclusion),
        #[cfg(unix)]
        test(only_the_c_headers_need_a_temporary_directory).env("TMPDIR", "/no/such/directory"),
        #[cfg(unix)]
        test(the_c_headers_have_one_private_directory_that_is_mended).isolated(),
        test(a_precompiled_header_is_used_again).isolated().needs("NVRTC after 12.7", || is_after(12, 7)),
        test(the_users_c_header_comes_first).isolated(),
        test(a_missing_header_of_the_toolkit_names_its_package)
            .needs("an NVRTC without the toolkit's headers", || !has_toolkit()),
        with_toolkit(loading(test(halves_groups_and_libcudacxx_run_beside_the_c_headers))),
        with_toolkit(test(cub_is_cached)).needs("NVRTC after 12.3", || is_after(12, 3)),
        with_toolkit(test(the_users_header_comes_before_the_toolkits_and_is_in_the_key)),
        #[cfg(target_os = "linux")]
        test(a_changed_toolkit_is_a_miss).isolated(),
    ]
}

fn is_after(major: u32, minor: u32) -> bool {
    nvrtc::version().is_ok_and(|version| (version.major, version.minor) > (major, minor))
}

/// Asks the disk, so that a search that has broken cannot make its own tests look unable to run.
fn has_toolkit() -> bool {
    let Some(library) = nvrtc::version().ok().and_then(|_| library().canonicalize().ok()) else {
        return false;
    };
    let headers = ["include/cuda_fp16.h", "cuda_runtime/include/cuda_fp16.h"];
    library.ancestors().skip(2).take(2).any(|root| headers.iter().any(|header| root.join(header).exists()))
}

fn library() -> PathBuf {
    cuda_sys::nvrtc::LIBRARY.path().unwrap().to_owned()
}

fn c_includes() -> String {
    C_NAMES.split(' ').map(|name| format!("#include <{name}.h>\n#include <c{name}>\n")).collect()
}

fn the_c_headers_have_their_types_macros_and_functions() {
    for name in C_NAMES.split(' ') {
        let alone = Program::new(format!("#include <c{name}>")).option("--std=c++11");
        assert_eq!(alone.compile_for(ARCHITECTURE).unwrap().log(), "", "{name}");
    }
    let mut checks = String::new();
    let floats = [
        ("FLT_MAX", f32::MAX),
        ("FLT_MIN", f32::MIN_POSITIVE),
        ("FLT_EPSILON", f32::EPSILON),
        ("FLT_TRUE_MIN", f32::from_bits(1)),
        ("INFINITY", f32::INFINITY),
    ];
    for (name, value) in floats {
        checks += &format!("&& __float_as_uint({name}) == {}u\n", value.to_bits());
    }
    use std::f64::consts::*;
    let doubles = [
        ("DBL_MAX", f64::MAX),
        ("DBL_MIN", f64::MIN_POSITIVE),
        ("DBL_EPSILON", f64::EPSILON),
        ("HUGE_VAL", f64::INFINITY),
        ("M_E", E),
        ("M_LOG2E", LOG2_E),
        ("M_LOG10E", LOG10_E),
        ("M_LN2", LN_2),
        ("M_LN10", LN_10),
        ("M_PI", PI),
        ("M_PI_2", FRAC_PI_2),
        ("M_PI_4", FRAC_PI_4),
        ("M_1_PI", FRAC_1_PI),
        ("M_2_PI", FRAC_2_PI),
        ("M_2_SQRTPI", FRAC_2_SQRT_PI),
        ("M_SQRT2", SQRT_2),
        ("M_SQRT1_2", FRAC_1_SQRT_2),
    ];
    for (name, value) in doubles {
        checks += &format!("&& __double_as_longlong({name}) == {}\n", value.to_bits());
    }
    for bits in [8, 16, 32, 64] {
        checks += &format!(
            "&& sizeof(std::int{bits}_t) * CHAR_BIT == {bits} && UINT{bits}_MAX == uint{bits}_t(-1)
             && INT{bits}_MAX == UINT{bits}_MAX / 2 && INT{bits}_MIN + INT{bits}_MAX == -1\n"
        );
    }
    let source = format!(
        r#"{}
        struct Pair {{ char a; double b; }};
        static_assert(offsetof(Pair, b) == 8 && UINT64_C(1) << 63 > 0 && SIZE_MAX == size_t(-1), "");
        #if INT_MAX != 0x7fffffff || ULLONG_MAX != UINT64_MAX || ULONG_MAX < UINT_MAX
        #error the preprocessor cannot use the limits
        #endif
        static_assert(sizeof(pow(1.f, 2.f)) == 4 && sizeof(pow(1.f, 2.0)) == 8 && sizeof(std::pow(2, 3u)) == 8, "");
        constexpr float LOWEST = -INFINITY, UNKNOWN = NAN;
        extern "C" __global__ void check(int* out) {{
            assert(*out == 0);
            if (*out) std::printf("%" PRIu64, UINT64_MAX);
            float four;
            std::memset(&four, 0, 4);
            four += 4 + *out;
            *out = std::sqrt(four) == 2 && std::abs(-four) == 4 && fabs(pow(four, 0.5) - 2) < 1e-9
                && std::isnan(UNKNOWN) && LOWEST < -FLT_MAX {checks};
        }}"#,
        c_includes()
    );
    let compiled = Program::new(source).compile(crate::device()).unwrap();
    assert_eq!((compiled.log(), run(&compiled, "check")), ("", 1));
}

fn ndebug_counts_at_each_inclusion() {
    let asserts = |before: &str| {
        let source = format!("{before}\n#include <assert.h>\n__global__ void k(int n) {{ assert(n > 0); }}");
        Program::new(source).compile_for(ARCHITECTURE).unwrap().ptx().unwrap().contains("__assertfail")
    };
    assert!(asserts("") && !asserts("#define NDEBUG"));
    assert!(asserts("#define NDEBUG\n#include <assert.h>\n#undef NDEBUG"));
}

#[cfg(unix)]
fn only_the_c_headers_need_a_temporary_directory() {
    assert_stores(&crate::storing(77).compile_for(ARCHITECTURE).unwrap(), 77);
    let error = Program::new("#include <stdint.h>").compile_for(ARCHITECTURE).unwrap_err();
    assert_mentions(error, &["TMPDIR", "/no/such/directory"]);
}

#[cfg(unix)]
fn the_c_headers_have_one_private_directory_that_is_mended() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    // SAFETY: the test has its process to itself, and has started no thread.
    unsafe { env::set_var("TMPDIR", &scratch.0) };
    let compile = || {
        Program::new(format!("#include <stdint.h>\n#define VALUE INT8_MAX\n{STORE_VALUE}"))
            .compile_for(ARCHITECTURE)
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_stores(&compile().unwrap(), 127));
        }
    });
    let entries: Vec<_> = scratch.0.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let [directory] = &entries[..] else { panic!("{entries:?}") };
    fs::write(directory.join("stdint.h"), "#define INT8_MAX 1\n").unwrap();
    assert_stores(&compile().unwrap(), 127);
    fs::remove_dir_all(directory).unwrap();
    assert_stores(&compile().unwrap(), 127);
    fs::set_permissions(directory, PermissionsExt::from_mode(0o777)).unwrap();
    assert_mentions(compile().unwrap_err(), &["TMPDIR", "other users can write"]);
}

fn a_precompiled_header_is_used_again() {
    let program = Program::new("#include <stdint.h>\n__global__ void k(int8_t*) {}").option("-pch");
    for expected in ["creating precompiled header", "using precompiled header"] {
        assert_mentions(program.compile_for(ARCHITECTURE).unwrap().log(), &[expected]);
    }
}

fn the_users_c_header_comes_first() {
    let scratch = Scratch::new();
    env::set_current_dir(&scratch.0).unwrap();
    scratch.write(
        "mine/math.h",
        "#include <stdint.h>\n#include_next <math.h>\n#define VALUE (INT8_MAX + 1000)\n",
    );
    scratch.write("mine/outer.h", "#include \"math.h\"\n");
    scratch.write("stdint.h", "#error a name in angle brackets does not mean this file\n");
    let including = |operand: &str| Program::new(format!("#include {operand}\n{STORE_VALUE}"));
    for program in [
        including("<math.h>").option("-Imine"),
        including("NAME").options(["-I", "mine", "-DNAME=<math.h>"]),
        including("\"math.h\"").name("mine/main.cu"),
        including("\"mine/outer.h\""),
        including("<math.h>").header("math.h", "#define VALUE 1127"),
    ] {
        assert_stores(&program.compile_for(ARCHITECTURE).unwrap(), 1127);
    }
}

fn a_missing_header_of_the_toolkit_names_its_package() {
    let error =
        |name: &str| Program::new(format!("#include <{name}>")).compile_for(ARCHITECTURE).unwrap_err();
    assert_eq!(error("cuda_fp16.h").kind(), ErrorKind::Compile);
    assert_mentions(error("cuda_fp16.h"), &["nvidia-cuda-runtime", "cuda-cudart-dev"]);
    assert_mentions(error("cub/cub.cuh"), &["nvidia-cuda-cccl"]);
    assert!(!error("my_own.h").to_string().contains("install"));
}

fn halves_groups_and_libcudacxx_run_beside_the_c_headers() {
    let toolkit =
        "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuda_runtime.h>\n#include <mma.h>
        #include <cooperative_groups.h>\n#include <cuda/std/cstdint>\n#include <cuda/std/limits>\n";
    let kernel = "extern \"C\" __global__ void store(int32_t* out) {
        *out = __half2int_rn(__hadd(__int2half_rn(*out), __float2half(40))) + cooperative_groups::this_thread_block().size()
            + (cuda::std::numeric_limits<int64_t>::max() == INT64_MAX);
    }";
    for source in [format!("{}{toolkit}{kernel}", c_includes()), format!("{toolkit}{}{kernel}", c_includes())]
    {
        let compiled = Program::new(source).compile(crate::device()).unwrap();
        assert_eq!((compiled.log(), run(&compiled, "store")), ("", 42));
    }
}

fn cub_is_cached() {
    let scratch = Scratch::new();
    let source = "#include <stdint.h>\n#include <cub/warp/warp_reduce.cuh>
        __global__ void sum(uint32_t* data) {
            __shared__ cub::WarpReduce<uint32_t>::TempStorage storage;
            *data = cub::WarpReduce<uint32_t>(storage).Sum(data[threadIdx.x]);
        }";
    let program = Program::new(source).cache(&scratch.cache());
    for expected in [Stored, Hit] {
        assert_eq!(program.compile_for(ARCHITECTURE).unwrap().cache_status(), &expected);
    }
}

fn the_users_header_comes_before_the_toolkits_and_is_in_the_key() {
    let scratch = Scratch::new();
    // The program does not name the user's file: only the toolkit's `mma.h` does.
    let source = format!("#include <mma.h>\n#ifndef VALUE\n#define VALUE 7\n#endif\n{STORE_VALUE}");
    let program = Program::new(source).option(format!("-I{}", scratch.0.display())).cache(&scratch.cache());
    assert_fresh(&program, 7);
    for value in [88, 999] {
        scratch.write("cuda_fp16.h", &format!("#include_next <cuda_fp16.h>\n#define VALUE {value}\n"));
        assert_fresh(&program, value);
    }
}

/// Runs in a second child, whose NVRTC is a copy in a toolkit of the test's own.
#[cfg(target_os = "linux")]
fn a_changed_toolkit_is_a_miss() {
    const TOOLKIT: &str = "CUDA_WRAP_TEST_TOOLKIT";
    let Some(root) = env::var_os(TOOLKIT).map(PathBuf::from) else {
        nvrtc::version().unwrap();
        let scratch = Scratch::new();
        scratch.write("include/cuda_fp16.h", "#define NAME <cuda/std/value>\n#include NAME\n");
        fs::create_dir_all(scratch.0.join("include/cccl/cuda/std")).unwrap();
        fs::create_dir(scratch.0.join("lib")).unwrap();
        let real = library().canonicalize().unwrap();
        let copy = scratch.0.join("lib").join(library().file_name().unwrap());
        fs::copy(&real, &copy).unwrap();
        for entry in real.parent().unwrap().read_dir().unwrap().map(Result::unwrap) {
            if entry.file_name().to_string_lossy().starts_with("libnvrtc-builtins.so") {
                std::os::unix::fs::symlink(entry.path(), copy.with_file_name(entry.file_name())).unwrap();
            }
        }
        let mut child = std::process::Command::new(env::current_exe().unwrap());
        let output = crate::support::run(child.env(TOOLKIT, &scratch.0).env("CUDA_WRAP_NVRTC", copy));
        return assert!(output.status.success(), "{output:?}");
    };
    let source = format!("#include <cuda_fp16.h>\n{STORE_VALUE}");
    let program = Program::new(source).cache(&nvrtc::Cache::open(&root).unwrap());
    for value in [88, 999] {
        fs::write(root.join("include/cccl/cuda/std/value"), format!("#define VALUE {value}\n")).unwrap();
        assert_fresh(&program, value);
    }
}

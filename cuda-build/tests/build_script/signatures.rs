//! Generated signatures. The workspace's `handles` tests compile and launch what is generated; these cover its files and errors.

use std::fs;

use cuda_build::{ErrorKind, Nvcc};
use libtest_mimic::Trial;

use crate::project::{Project, after, assert_contains, ignore_if};
use crate::real_nvcc::with_nvcc;

const KERNELS: &[&str] = &["kernels:k.cu"];
const ARITHMETIC: &[&str] = &["kernels:arithmetic.cu"];
const SAXPY: &str = "pub r#saxpy: __cuda_wrap::Kernel<(f32, *const f32, *mut f32, u32,)>";

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        checked_in_files_serve_in_any_checkout,
        stale_or_missing_signatures_are_never_used,
        docs_rs_builds_with_what_there_is,
        bad_settings_are_refused,
        the_first_stored_format_stays_readable,
        a_kernel_that_the_stub_does_not_explain_is_an_error,
    ];
    let with_nvcc = crate::trials![
        real_nvcc_names_an_unmapped_type,
        real_nvcc_lists_kernels_for_a_suffix_and_below_a_comma,
        real_nvcc_gives_the_same_fields_for_any_architectures,
        real_nvcc_refuses_parameters_that_depend_on_the_architecture,
        real_nvcc_finds_a_private_kernel_under_both_its_symbols,
    ];
    trials.extend(ignore_if(Nvcc::find().is_err().then_some("needs nvcc"), with_nvcc));
    trials
}

/// A package without nvcc that holds the workspace's `arithmetic.cu`, and what is checked in for it.
fn arithmetic() -> Project {
    let mut project = Project::new();
    for file in ["arithmetic.cu", "arithmetic.ptx", "arithmetic.signatures", "indexing.cuh"] {
        project.write(file, fs::read(format!("{}/../kernels/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    project.set("CUDA_WRAP_NO_NVCC", "1");
    project
}

fn edit(project: &Project, file: &str, from: &str, to: &str) {
    project.write(file, project.read(file).replace(from, to));
}

/// The declarations of the generated struct's fields.
fn fields(project: &Project, name: &str) -> Vec<String> {
    let generated = project.output(&format!("{name}.kernels.rs"));
    after(&generated, "    pub r#").iter().map(|field| field.replace("__cuda_wrap::", "")).collect()
}

fn checked_in_files_serve_in_any_checkout() {
    let project = arithmetic();
    assert_contains(&project.build(ARITHMETIC), "rerun-if-changed=arithmetic.signatures\n");
    let generated = project.output("arithmetic.kernels.rs");
    assert_contains(&generated, SAXPY);

    let text = project.read("arithmetic.signatures");
    for text in [format!("\u{FEFF}{text}").replace('\n', " \r\n"), text.trim_end().replace('\n', "\r")] {
        project.write("arithmetic.signatures", text);
        project.build(ARITHMETIC);
        assert_eq!(project.output("arithmetic.kernels.rs"), generated);
    }
    project.build(&["map_type:unsigned  int|crate::Count", ARITHMETIC[0]]);
    assert_contains(&project.output("arithmetic.kernels.rs"), &SAXPY.replace("u32", "crate::Count"));
}

fn stale_or_missing_signatures_are_never_used() {
    let project = arithmetic();
    project.build(ARITHMETIC);
    assert_contains(&project.fail(&["instantiate:a|b<1>", ARITHMETIC[0]], ErrorKind::StalePtx), "is stale");

    edit(&project, "arithmetic.signatures", "*mut", "*const");
    assert_contains(&project.fail(ARITHMETIC, ErrorKind::StalePtx), "arithmetic.signatures is stale");
    assert!(!project.out_dir.join("arithmetic.kernels.rs").exists());

    fs::remove_file(project.root.join("arithmetic.signatures")).unwrap();
    let message = project.fail(ARITHMETIC, ErrorKind::NvccNotFound);
    assert_contains(&message, "no arithmetic.signatures beside it (to write it, run `CUDA_WRAP_UPDATE_PTX=1");
}

fn docs_rs_builds_with_what_there_is() {
    let mut project = arithmetic();
    edit(&project, "arithmetic.cu", "+= 1", "+= 2");
    project.set("DOCS_RS", "1").build(ARITHMETIC);
    assert_contains(&project.output("arithmetic.kernels.rs"), SAXPY);

    edit(&project, "arithmetic.signatures", "float", "Unmapped");
    project.build(&[ARITHMETIC[0], KERNELS[0]]);
    assert_eq!([fields(&project, "arithmetic"), fields(&project, "k")], [[""; 0]; 2]);
}

fn bad_settings_are_refused() {
    for (call, cause) in [
        ("instantiate:sum<int>|sum", "\"sum<int>\" cannot name a field"),
        ("instantiate:|sum<int>", "\"\" cannot name a field"),
        ("instantiate:sum| ", "an empty name"),
        ("map_type:Params|", "an empty name"),
    ] {
        assert_contains(&arithmetic().fail(&[call, ARITHMETIC[0]], ErrorKind::InvalidInput), cause);
    }
}

/// The files in `v1/` stand for those of published crates. Never write them again.
fn the_first_stored_format_stays_readable() {
    for line_end in ["\n", "\r\n"] {
        let mut project = Project::new();
        for file in ["k.cu", "k.ptx", "k.signatures"] {
            let path = format!("{}/tests/build_script/v1/{file}", env!("CARGO_MANIFEST_DIR"));
            project.write(
                file,
                Vec::from_iter(fs::read_to_string(path).unwrap().lines()).join(line_end) + line_end,
            );
        }
        project.set("CUDA_WRAP_NO_NVCC", "1").build(&["map_type:a::P|P", "instantiate:one|t<1>", KERNELS[0]]);
        let expected =
            ["c: Kernel<(*const [f32; 4], *mut DevicePtr<u64>,)>,", "k: Kernel<(P,)>,", "one: Kernel<()>,"];
        assert_eq!(fields(&project, "k"), expected);
        assert_contains(&project.output("k.kernels.rs"), "align_of::<P>() == 8");
    }
}

fn a_kernel_that_the_stub_does_not_explain_is_an_error() {
    for stub in [":", "echo 'void __launcher__Z3onePi(int*);' >$word/k.cudafe1.stub.c"] {
        let keep = format!("echo '.entry one(' >$word/k.ptx; {stub}");
        let script = format!("for word; do [ \"$last\" = --keep-dir ] && {{ {keep}; }}; last=$word; done");
        let message = Project::new().set("FAKE_NVCC_RUNS", script).fail(KERNELS, ErrorKind::Toolkit);
        assert_contains(&message, "the parameters of the `extern \"C\"` kernel `one`");
    }
}

fn real_nvcc_lists_kernels_for_a_suffix_and_below_a_comma() {
    let mut project = with_nvcc("package");
    for directory in ["target/out", "target/out/a,b"] {
        project.out_dir = project.root.join(directory);
        project.set("CUDA_WRAP_ARCHS", "90a").build(KERNELS);
        assert_contains(&project.read(&format!("{directory}/k.kernels.rs")), "Kernel<(*mut i32,)>");
    }
}

fn real_nvcc_names_an_unmapped_type() {
    let project = with_nvcc("it's é, (a) & b; c");
    project.write(
        "k.cu",
        "namespace a { struct P { double x, y; }; typedef P Q; __global__ void k(int, Q*) {} }",
    );
    let message = project.fail(&["flag:-std=c++11", KERNELS[0]], ErrorKind::InvalidInput);
    assert_contains(&message, "parameter 2 of the kernel `a::k` has the C++ type `a::P`");
    assert_contains(
        &message,
        r#".map_type("a::P", "crate::YourType")`; that type needs 16 bytes and an alignment of 8"#,
    );

    let compiled =
        || fs::read_dir(project.out_dir.join("cuda-build/k")).unwrap().map(|file| file.unwrap().path());
    let probed = compiled().find(|file| file.to_string_lossy().ends_with(".probe.ptx")).unwrap();
    let before = probed.metadata().unwrap().modified().unwrap();
    project.build(&["flag:-std=c++11", "map_type:a::P|Point", KERNELS[0]]);
    assert_eq!(fields(&project, "k"), ["k: Kernel<(i32, *mut Point,)>,"]);
    assert_contains(&project.output("k.kernels.rs"), "size_of::<Point>() == 16");
    assert_eq!(probed.metadata().unwrap().modified().unwrap(), before, "nvcc was asked again");
}

fn real_nvcc_gives_the_same_fields_for_any_architectures() {
    let mut project = with_nvcc("package");
    let old = "__global__ void old(int) {}\n__global__ void k(int) {}";
    let recent = "__global__ void recent() {}";
    project.write(
        "k.cu",
        format!("__global__ void k() {{}}\n#if __CUDA_ARCH__ < 800\n{old}\n#else\n{recent}\n#endif"),
    );
    let calls = ["architectures:75|80", KERNELS[0]];
    let all = ["k: Kernel<()>,", "k_int: Kernel<(i32,)>,", "old: Kernel<(i32,)>,", "recent: Kernel<()>,"];
    project.check_in(&calls);
    for no_nvcc in ["1", ""] {
        project.set("CUDA_WRAP_NO_NVCC", no_nvcc).build(&calls);
        assert_eq!(fields(&project, "k"), all);
    }
    edit(&project, "k.signatures", "int", "float");
    assert_contains(&project.build(&calls), "cargo:warning=k.signatures is stale");
    assert_eq!(fields(&project, "k"), [all[0], all[3]]);
}

fn real_nvcc_refuses_parameters_that_depend_on_the_architecture() {
    let mut project = with_nvcc("package");
    let real = "#if __CUDA_ARCH__ < 800\ntypedef float real;\n#else\ntypedef int real;\n#endif\n";
    project.write("k.cu", format!("{real}extern \"C\" __global__ void k(real*) {{}}"));
    let message = project.set("CUDA_WRAP_ARCHS", "75,80").fail(KERNELS, ErrorKind::InvalidInput);
    assert_contains(&message, "`k` is a `void (*)(float*)` for sm_75 and a `void (*)(int*)` for sm_80");
}

fn real_nvcc_finds_a_private_kernel_under_both_its_symbols() {
    let calls = ["named_kernels:private|k.cu"];
    let (mut author, user) = (with_nvcc("package"), with_nvcc("elsewhere"));
    author.write("k.cu", "namespace { __global__ void k() {} }");
    author.check_in(&["architectures:80", calls[0]]);
    for file in ["k.cu", "private.ptx", "private.signatures"] {
        user.write(file, author.read(file));
    }
    user.build(&["architectures:80", calls[0]]);
    let generated = user.output("private.kernels.rs");
    let symbols = Vec::from_iter(after(&generated, "            r#k: ")[0].split('"').skip(1).step_by(2));
    assert_eq!(symbols.len(), 2, "{generated}");
    for file in ["private.image", "private.fallback"] {
        assert_eq!(symbols.iter().filter(|&symbol| user.output(file).contains(symbol)).count(), 1);
    }
}

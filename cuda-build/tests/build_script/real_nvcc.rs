//! What only the real nvcc can show.

use std::env;
use std::process::Command;

use cuda_build::{ErrorKind, Nvcc};
use libtest_mimic::Trial;

use crate::project::{KERNEL, Project, after, assert_contains, ignore_if};

const IMAGE: &[&str] = &["image:k.cu"];

pub fn trials() -> Vec<Trial> {
    let trials = crate::trials![
        a_fatbin_holds_each_architecture_and_readable_ptx,
        a_linked_nvcc_compiles_windows_text_in_an_awkward_place,
        defines_arrive_unchanged,
        an_error_shows_the_message_of_nvcc,
        a_library_links_and_starts,
        an_image_links_several_files,
    ];
    ignore_if(Nvcc::find().is_err().then_some("needs nvcc"), trials)
}

pub fn with_nvcc(name: &str) -> Project {
    let mut project = Project::named(name);
    project.set("NVCC", Nvcc::find().unwrap().path()).set("PATH", env::var_os("PATH").unwrap());
    project.set("NVCC_CCBIN", env::var_os("NVCC_CCBIN").unwrap_or_default()).set("CUDA_WRAP_ARCHS", "80");
    project
}

fn a_fatbin_holds_each_architecture_and_readable_ptx() {
    let mut project = with_nvcc("package");
    let told = project.set("CUDA_WRAP_ARCHS", "").build(IMAGE);
    assert_eq!(after(&told, "cargo:warning="), [""; 0]);
    let listed = Command::new(Nvcc::find().unwrap().path()).arg("--list-gpu-code").output().unwrap();
    let fatbin = std::fs::read(project.out_dir.join("k.image")).unwrap();
    assert_eq!(fatbin[..4], 0xBA55_ED50_u32.to_le_bytes());
    let text = project.output("k.image");
    assert_eq!(text.matches("\x7FELF").count(), String::from_utf8(listed.stdout).unwrap().lines().count());
    assert_eq!(text.matches(".visible .entry one(").count(), 2);
    assert!(!text.contains(", debug"), "built with -G");
}

fn a_linked_nvcc_compiles_windows_text_in_an_awkward_place() {
    let mut project = with_nvcc("it's é, (a) & b; c");
    let link = project.link("bin/nvcc", Nvcc::find().unwrap().path());
    let header = project.write("my headers/a.h", format!("\u{FEFF}{KERNEL}").replace('\n', "\r\n"));
    let source = project
        .write("gpu, code/my kernel.cu", "\u{FEFF}#include <a.h>\r\n__device__ char file[] = __FILE__;\r\n");
    let (include, image) = (header.parent().unwrap().display(), source.display());
    project.set("NVCC", link).check_in(&[&format!("include:{include}"), &format!("image:{image}")]);
    let ptx = project.read("gpu, code/my kernel.ptx");
    assert_contains(&ptx, ".visible .entry one(");
    assert_contains(&ptx, &initializer("gpu, code/my kernel.cu"));
}

fn defines_arrive_unchanged() {
    let mut project = with_nvcc("package");
    project.write("k.cu", "__device__ char text[] = TEXT;\n__device__ int numbers[] = LIST;\n");
    let text = r#"define:TEXT|"a,  'b' \"c\" \\ \\\" \n; & * (#) ~ é""#;
    project.check_in(&[text, "define:LIST|{7, 1 << 3}", "image:k.cu"]);
    assert_contains(&project.read("k.ptx"), &initializer("a,  'b' \"c\" \\ \\\" \n; & * (#) ~ é"));
    assert_contains(&project.read("k.ptx"), "numbers[8] = {7, 0, 0, 0, 8");
}

/// How the bytes of a string start in PTX.
fn initializer(text: &str) -> String {
    let bytes: Vec<_> = text.bytes().map(|byte| byte.to_string()).collect();
    format!("[{}] = {{{}", text.len() + 1, bytes.join(", "))
}

fn an_error_shows_the_message_of_nvcc() {
    let mut project = with_nvcc("package");
    project.write("k.cu", KERNEL.replace('1', "missing"));
    let message = project.set("CUDA_WRAP_ARCHS", "80,90").fail(IMAGE, ErrorKind::Compile);
    assert_eq!(
        message.matches("\nk.cu(1): error: identifier \"missing\" is undefined\n").count(),
        1,
        "{message}"
    );
}

fn a_library_links_and_starts() {
    let mut project = with_nvcc("a package");
    let launcher = "extern \"C\" int launch() { one<<<0, 1>>>(nullptr); return cudaGetLastError(); }";
    let kernel = "__device__ int shared();\n__global__ void one(int* p) { *p = shared(); }\n";
    project.write("a/k.cu", format!("{kernel}{launcher}"));
    project.write(
        "b/k.cu",
        "#include <string>\n__device__ int shared() { return 1; }\n\
         extern \"C\" int length() { return std::string(N, 'x').size() + M; }",
    );
    project.set("CXXFLAGS", "-Wp,-DM=2");
    let told = project.build(&["define:N|40", "flag:-rdc=true", "library:launchers|a/k.cu|b/k.cu"]);
    assert_eq!(after(&told, "cargo:warning="), [""; 0]);

    let main = r#"unsafe extern "C" { safe fn launch() -> i32; safe fn length() -> i32; }
                  fn main() { print!("{} {}", length(), launch() != 0) }"#;
    let program = project.out_dir.join("program");
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(project.write("main.rs", main)).arg("-o").arg(&program);
    for (option, directive) in [("-L", "cargo:rustc-link-search="), ("-l", "cargo:rustc-link-lib=")] {
        rustc.args(after(&told, directive).into_iter().flat_map(|value| [option, value]));
    }
    assert!(rustc.status().unwrap().success());
    // An empty grid is an error from cudart with or without a GPU.
    assert_eq!(Command::new(program).env_clear().output().unwrap().stdout, b"42 true");
}

fn an_image_links_several_files() {
    let mut project = with_nvcc("a package");
    crate::linking::write_sources(&project);
    let calls = ["flag:-lineinfo", "architectures:90a", "system_include:system", "linked_image:both|linked"];
    project.write("linked/c.cu", "#include <installed.h>");
    project.write("system/installed.h", "");
    project.set("CUDA_WRAP_ARCHS", "").set("CUDA_WRAP_UPDATE_PTX", "1");
    assert_contains(&project.build(&calls), "cargo:rerun-if-changed=system/installed.h\n");
    let image = project.output("both.image");
    for part in ["\x7FELF", ".target sm_90a", ".entry first(", ".entry second("] {
        assert!(image.contains(part), "{part}");
    }
    // The options in the header of the PTX must not tell the driver to leave it unlinked.
    let (before_ptx, _) = image.rsplit_once(".version").unwrap();
    assert!(before_ptx.rfind("--compile-only").is_none_or(|at| before_ptx.len() - at > 64));
    // The assembler refuses a name that is undefined, defined twice, or used before it is declared.
    let mut ptxas = Command::new(Nvcc::find().unwrap().path().with_file_name("ptxas"));
    ptxas.args(["-arch=sm_90a", "linked/both.ptx"]).current_dir(&project.root);
    assert!(ptxas.status().unwrap().success());

    project.write(
        "system/installed.h",
        "__device__ int absent();\n__global__ void k(int* p) { *p = absent(); }",
    );
    let message = project.set("CUDA_WRAP_UPDATE_PTX", "").fail(&calls, ErrorKind::Compile);
    assert_contains(&message, "could not link the device code of \"both\"");
    assert_contains(&message, "_Z6absentv");
}

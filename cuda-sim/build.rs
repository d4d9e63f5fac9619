//! Gives `libcuda_sim.so` the C names of its functions, and nothing else that links this crate.
//!
//! One compilation makes both the `rlib` and the shared library. Were the functions `no_mangle`, a Rust program
//! that links the `rlib` would define `cuInit` too, and its C code would reach the simulator even while its Rust
//! code drives a GPU. So the symbols have a prefix, and the C names come from inputs that only this package's own
//! links see.
//!
//! It also makes `libcudart.so.12` and `libcudart.so.13` for the `cuda-sim` command. A program asks for its cudart's
//! functions under a symbol version, which a library that rustc links cannot have. So each is a small library of its
//! own, whose functions resolve to the simulator's.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

#[cfg(feature = "runtime")]
#[path = "src/runtime/unlisted.rs"]
mod unlisted;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Every simulated version has the functions of this one.
const OLDEST_VERSION: u32 = 12000;

macro_rules! symbols {
    (
        status { $($_0:ident $_1:tt -> $_2:ty = $symbol:literal since $since:literal;)* }
        other { $($_3:ident $_4:tt -> $_5:ty = $other_symbol:literal since $other_since:literal;)* }
        $($aliases:tt)*
    ) => {
        &[$(($symbol, $since),)* $(($other_symbol, $other_since),)*]
    };
}

/// Each list of functions, with the part of the prefix that tells cudart 12 from 13.
const LISTS: &[(&str, &[(&str, u32)])] = &[
    ("", cuda_sys::driver_functions!(symbols)),
    #[cfg(feature = "runtime")]
    ("", cuda_sys::runtime_functions!(symbols)),
    #[cfg(feature = "runtime")]
    ("", unlisted::unlisted_functions!(symbols)),
    #[cfg(feature = "runtime")]
    ("v12_", cuda_sys::runtime_v12_functions!(symbols)),
    #[cfg(feature = "runtime")]
    ("v13_", cuda_sys::runtime_v13_functions!(symbols)),
];

/// The symbol behind a C name.
struct Export {
    symbol: String,
    /// Some simulated version lacks it.
    optional: bool,
}

fn main() -> Result {
    // Two versions of this crate may meet in one program.
    let version = env::var("CARGO_PKG_VERSION")?.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let prefix = format!("cuda_sim_{version}_");
    println!("cargo::rustc-env=CUDA_SIM_SYMBOL_PREFIX={prefix}");
    println!("cargo::rerun-if-changed=build.rs");
    let linux = env::var("CARGO_CFG_TARGET_OS")? == "linux";
    for major in [12, 13] {
        // The command leaves out one that is empty, and says so.
        write(&format!("libcudart.so.{major}"), "")?;
        if linux && cfg!(feature = "runtime") {
            make_cudart(&prefix, major)?;
        }
    }
    if !linux {
        return Ok(());
    }
    make_preload()?;
    let mut exports = BTreeMap::new();
    for &(major, functions) in LISTS {
        for &(name, since) in functions {
            let optional = since > OLDEST_VERSION || !major.is_empty();
            exports.insert(name, Export { symbol: format!("{prefix}{major}{name}"), optional });
        }
    }
    choose_at_lookup(&prefix, &mut exports)?;
    export(&exports)?;
    // The exit and fork handlers and the threads need the code after a `dlclose`.
    link_with(&["-Wl,-z,nodelete"]);
    Ok(())
}

const PREAMBLE: &str = "typedef void function(void);\n";

/// C for an indirect function: one whose address the loader gets by evaluating `address`.
fn indirect(name: &str, address: &str) -> String {
    format!(
        "static function *find_{name}(void) {{ return {address}; }}\n\
         function {name} __attribute__((ifunc(\"find_{name}\")));\n"
    )
}

/// Links the stand-in for one cudart, which needs the simulator beside it as `libcuda.so.1`.
fn make_cudart(prefix: &str, major: u32) -> Result {
    let (name, own) = (format!("libcudart.so.{major}"), format!("v{major}_"));
    let mut source = PREAMBLE.to_owned();
    for (list, functions) in LISTS[1..].iter().filter(|(list, _)| list.is_empty() || *list == own) {
        for (function, _) in *functions {
            let symbol = format!("{prefix}{list}{function}");
            source += &format!("function {symbol};\n{}", indirect(function, &symbol));
        }
    }
    write("cudart.map", &format!("{name} {{ global: *; }};"))?;
    // An empty library of the driver's name is enough to record the need for it.
    let made = link_c("libcuda.so.1", &[&write("empty.c", PREAMBLE)?])?
        && link_c(
            &name,
            &[
                &write("cudart.c", &source)?,
                "-Wl,--version-script=cudart.map,--no-as-needed,-rpath,$ORIGIN,-z,now",
                "./libcuda.so.1",
            ],
        )?;
    if !made {
        write(&name, "")?;
    }
    Ok(())
}

/// Links the library that the command preloads, for nvJitLink.
fn make_preload() -> Result {
    let name = "libcuda_sim_line_info.so";
    let source = write("line_info.c", include_str!("src/bin/cuda-sim/command/line_info.c"))?;
    if !link_c(name, &[&source, "-ldl", "-lc"])? {
        write(name, "")?;
    }
    Ok(())
}

/// Tries to make a shared library among the build's outputs, with the linker's driver as the C compiler.
fn link_c(soname: &str, arguments: &[&str]) -> Result<bool> {
    let mut linker = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.args(["-shared", "-fPIC", "-nostdlib", "-s", "-o", soname, &format!("-Wl,-soname,{soname}")]);
    Ok(linker
        .args(arguments)
        .current_dir(env::var("OUT_DIR")?)
        .output()
        .is_ok_and(|output| output.status.success()))
}

/// Turns the optional exports into indirect functions, so that `dlsym` finds null where the simulated version has
/// no such function. The linker's driver compiles the C file; if it cannot, they stay, and refuse their calls.
fn choose_at_lookup(prefix: &str, exports: &mut BTreeMap<&str, Export>) -> Result {
    if !links_with(&["-fPIC", &write("trial.c", &(PREAMBLE.to_owned() + &indirect("other", "0")))?])? {
        return Ok(());
    }
    let mut source = format!(
        "{PREAMBLE}static _Bool loaded;\n\
         __attribute__((constructor)) static void load(void) {{ loaded = 1; }}\n\
         function *{prefix}resolve(const char *), *{prefix}resolve_early(const char *);\n"
    );
    for (name, export) in exports.iter_mut().filter(|(_, export)| export.optional) {
        export.symbol += "_if_present";
        source += &indirect(
            &export.symbol,
            &format!("(loaded ? {prefix}resolve : {prefix}resolve_early)(\"{name}\")"),
        );
    }
    link_with(&["-fPIC", &write("optional.c", &source)?]);
    Ok(())
}

/// Defines the C names in a linker script, and gets them past rustc's version script, which hides every name that
/// it does not list. lld takes a second such script. GNU ld refuses one, but leaves alone a name that has the base
/// version, which is written `name@@`.
fn export(exports: &BTreeMap<&str, Export>) -> Result {
    let version_script = |file, names: String| {
        write(file, &format!("{{ global:\n{names}}};\n")).map(|path| format!("--version-script={path}"))
    };
    let second_script = links_with(&["-Xlinker", &version_script("trial.map", "trial;".into())?])?;
    if second_script {
        let names = exports.keys().map(|name| format!("{name};\n")).collect();
        link_with(&["-Xlinker", &version_script("exports.map", names)?]);
    }
    let suffix = if second_script { "" } else { "@@" };
    let aliases = exports.iter().map(|(name, export)| format!("\"{name}{suffix}\" = {};\n", export.symbol));
    link_with(&[&write("exports.ld", &aliases.collect::<String>())?]);
    Ok(())
}

/// Writes a file among the build's outputs, and returns its path.
fn write(name: &str, contents: &str) -> Result<String> {
    let path = PathBuf::from(env::var("OUT_DIR")?).join(name);
    fs::write(&path, contents)?;
    Ok(path.display().to_string())
}

/// Not `rustc-link-arg-cdylib`, which would also reach the `cdylib`s of dependents.
fn link_with(arguments: &[&str]) {
    for argument in arguments {
        println!("cargo::rustc-link-arg={argument}");
    }
}

/// Tries to link a library with one function, `trial`, as cargo will link ours.
fn links_with(arguments: &[&str]) -> Result<bool> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.arg(write("trial.rs", "#[unsafe(no_mangle)] extern \"C\" fn trial() {}")?);
    rustc.args(["--crate-type=cdylib", "--target", &env::var("TARGET")?, "--out-dir", &env::var("OUT_DIR")?]);
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()));
    Ok(rustc.output()?.status.success())
}

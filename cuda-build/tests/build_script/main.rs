//! Runs cuda-build as Cargo does: in a process of its own, with a package and an environment.

#[cfg(unix)]
mod architectures;
#[cfg(unix)]
mod checked_in;
#[cfg(unix)]
mod compiling;
#[cfg(unix)]
mod discovery;
#[cfg(unix)]
mod linking;
#[cfg(unix)]
mod project;
#[cfg(unix)]
mod real_nvcc;
#[cfg(unix)]
mod rebuilding;
#[cfg(unix)]
mod signatures;

/// One trial for each function, named after it and its module.
#[cfg(unix)]
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("build_script::"),
            || {
                $test();
                Ok(())
            },
        )),*]
    };
}
#[cfg(unix)]
use trials;

#[cfg(unix)]
fn main() -> cuda_build::Result<()> {
    if std::env::var_os(project::AS_BUILD_SCRIPT).is_some() {
        return project::build_script();
    }
    let trials = [
        discovery::trials(),
        compiling::trials(),
        architectures::trials(),
        rebuilding::trials(),
        checked_in::trials(),
        linking::trials(),
        real_nvcc::trials(),
        signatures::trials(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.into_iter().flatten().collect()).exit()
}

#[cfg(not(unix))]
fn main() {
    println!("ignored: these tests need a Unix shell and symbolic links");
}

//! Making one image from relocatable device code.
//!
//! nvcc's device link gives only machine code. Newer GPUs, the simulator and builds without nvcc need PTX,
//! so the files' PTX is [joined](crate::ptx) here, and goes into the image beside the machine code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cargo::Package;
use crate::compiler::{Compiler, Step};
use crate::fatbin::Fatbin;
use crate::selection::{gencode_flag, with_ptx};
use crate::{Architecture, Error, ErrorKind, Result, ptx, text};

/// The steps that make the parts of the image `name` from the fatbins of `compiled`.
pub(crate) fn steps(
    compiler: &Compiler<'_>,
    name: &str,
    compiled: &[Step],
    chosen: &[Architecture],
) -> Result<Vec<Step>> {
    let directory = compiler.package.work_dir(name)?;
    let mode = |flags: Vec<String>| [vec!["--fatbin".to_owned(), "--no-compress".to_owned()], flags].concat();
    let machine_code = mode(chosen.iter().map(|&architecture| gencode_flag(architecture, "sm")).collect());
    let mut steps = vec![compiler.link(name, compiled, &machine_code, directory.join("linked.fatbin"))?];

    let fatbins = compiled.iter().map(|step| Fatbin::read(&step.output)).collect::<Result<Vec<_>>>()?;
    for target in with_ptx(chosen) {
        let texts = fatbins.iter().map(|fatbin| fatbin.ptx().find(|text| ptx::target(text) == Some(target)));
        let texts = texts.collect::<Option<Vec<_>>>().ok_or_else(|| {
            let message = format!("cannot link {name:?}: nvcc gave no uncompressed PTX for sm_{target}");
            Error::new(ErrorKind::Toolkit, message)
        })?;
        let joined = directory.join(format!("joined_{target}.ptx"));
        write_joined(name, &texts, &joined)?;
        // Without the build's flags: the driver does not load PTX that was packed with `-rdc=true`.
        let mode = mode(vec![gencode_flag(target, "compute")]);
        let action = format!("pack the joined PTX of {name:?}");
        steps.push(compiler.convert(action, &[&joined], &mode, joined.with_extension("fatbin"))?);
    }
    Ok(steps)
}

/// The image, once its [`steps`] have run.
pub(crate) fn image(steps: &[Step]) -> Result<Vec<u8>> {
    let mut image = Fatbin::default();
    for step in steps {
        image.append(Fatbin::read(&step.output)?);
    }
    Ok(image.to_bytes())
}

/// Joins the PTX files of `compiled`, and returns the path of the result.
pub(crate) fn portable_ptx(package: &Package, name: &str, compiled: &[Step]) -> Result<PathBuf> {
    let read = |step: &Step| fs::read_to_string(&step.output).map_err(Error::io("read", &step.output));
    let texts = compiled.iter().map(read).collect::<Result<Vec<_>>>()?;
    let path = package.work_dir(name)?.join("portable.ptx");
    write_joined(name, &texts.iter().map(String::as_str).collect::<Vec<_>>(), &path)?;
    Ok(path)
}

/// Leaves a file that is already right alone, as its date decides whether it is packed again.
fn write_joined(name: &str, texts: &[&str], path: &Path) -> Result<()> {
    let joined = ptx::join(texts).map_err(|error| error.context(format!("cannot link {name:?}")))?;
    if fs::read(path).is_ok_and(|current| current == joined.as_bytes()) {
        return Ok(());
    }
    text::replace(path, joined.as_bytes())
}

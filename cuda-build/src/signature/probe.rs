//! Asking nvcc what the kernels take.
//!
//! A probe is the source, then `probe.cuh`, then a call for each kernel. Its PTX is never run: the answers are in the
//! names of its entries.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::declaration::{Declaration, Layer, Parameter};
use super::listing::{Listed, Listing};
use super::{Options, symbol};
use crate::compiler::{Compiler, Step};
use crate::image::Image;
use crate::source::Source;
use crate::{Architecture, Error, ErrorKind, Result, cargo, selection};

const FACT: &str = "cuda_wrap_probe::cw_fact<cuda_wrap_probe::cw_numbers<";

/// Why a source that compiles may not do so as a probe.
const UNNAMEABLE: &str = "cannot ask for the kernels' signatures, which needs each parameter's type to be public, \
                          and not hidden by a function, variable or macro of its name";

/// The kernels of each image, sorted, when it is built for `architectures`.
pub(super) fn declarations(
    compiler: &Compiler<'_>,
    images: &[Image],
    architectures: &[Architecture],
    options: &Options,
) -> Result<Vec<Vec<Declaration>>> {
    // Kernels come and go with `__CUDA_ARCH__`, but nearly always from or up to some architecture, or with the
    // features of a suffix.
    let ends = selection::with_ptx(architectures);
    let targets =
        architectures.iter().rev().filter(|target| ends.contains(target) || target.suffix.is_some());
    let targets = Vec::from_iter(targets.copied());

    let mut files = Vec::new();
    for (index, image) in images.iter().enumerate() {
        for (position, source) in image.sources.iter().enumerate() {
            let instances = if position == 0 { options.instance_names() } else { Vec::new() };
            files.push((index, File::new(compiler, &image.name, source, &targets, instances)?));
        }
    }
    compiler.run(files.iter().flat_map(|(_, file)| &file.views).map(|view| &view.listing.step))?;

    let mut probes = Vec::new();
    for (index, file) in &files {
        probes.extend(file.probes(compiler)?.into_iter().map(|probe| (*index, probe)));
    }
    compiler.run(probes.iter().map(|(_, probe)| &probe.step)).map_err(|error| error.context(UNNAMEABLE))?;

    let mut found = vec![Vec::new(); images.len()];
    for (index, probe) in probes {
        found[index].extend(probe.read()?);
    }
    Ok(found.into_iter().map(distinguishable).collect())
}

/// Sorts the kernels, and leaves out those that several linked files each define for themselves.
fn distinguishable(declarations: Vec<Declaration>) -> Vec<Declaration> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for kernel in declarations {
        groups.entry((kernel.name.clone(), symbol::identity(&kernel.symbol))).or_default().push(kernel);
    }
    let alone = |((name, _), mut group): ((String, _), Vec<_>)| {
        if group.len() > 1 {
            cargo::warn(&format!("the kernel `{name}` gets no field, as several files have their own"));
            return None;
        }
        group.pop()
    };
    groups.into_iter().filter_map(alone).collect()
}

/// A source of an image.
struct File<'a> {
    source: &'a Source,
    instances: Vec<&'a str>,
    views: Vec<View>,
}

/// A source as one architecture sees it.
struct View {
    target: Architecture,
    listing: Listing,
    /// Where a probe's PTX goes.
    output: PathBuf,
}

impl<'a> File<'a> {
    fn new(
        compiler: &Compiler<'_>,
        image: &str,
        source: &'a Source,
        targets: &[Architecture],
        instances: Vec<&'a str>,
    ) -> Result<Self> {
        let directory = compiler.package.work_dir(image)?;
        let view = |&target: &Architecture| {
            let path = |ending| directory.join(source.output_name(&format!("{target}.{ending}")));
            let listing = Listing::new(compiler, source, target, &path("listing"))?;
            Ok(View { target, listing, output: path("probe.ptx") })
        };
        Ok(Self { source, instances, views: targets.iter().map(view).collect::<Result<_>>()? })
    }

    /// Once the listings have run: a probe for each architecture that has a kernel which the earlier ones lack.
    fn probes(&self, compiler: &Compiler<'_>) -> Result<Vec<Probe<'a>>> {
        let (mut probes, mut seen, mut instances) = (Vec::new(), BTreeMap::new(), self.instances.clone());
        for view in &self.views {
            let mut kernels = Vec::new();
            for kernel in view.listing.read()? {
                match seen.insert(symbol::identity(&kernel.symbol), (kernel.pointer.clone(), view.target)) {
                    None => kernels.push(kernel),
                    Some((pointer, _))
                        if symbol::comparable(&pointer) == symbol::comparable(&kernel.pointer) => {}
                    Some((pointer, other)) => {
                        return Err(Error::invalid(format!(
                            "the kernel `{}` is a `{}` for sm_{} and a `{pointer}` for sm_{other}; \
                             its parameters must not depend on __CUDA_ARCH__",
                            kernel.name, kernel.pointer, view.target
                        )));
                    }
                }
            }
            if !kernels.is_empty() || !instances.is_empty() {
                probes.push(Probe::new(
                    compiler,
                    self.source,
                    view,
                    kernels,
                    std::mem::take(&mut instances),
                )?);
            }
        }
        Ok(probes)
    }
}

/// It numbers the instances first, and then the other kernels.
struct Probe<'a> {
    step: Step,
    instances: Vec<&'a str>,
    kernels: Vec<Listed>,
}

impl<'a> Probe<'a> {
    fn new(
        compiler: &Compiler<'_>,
        source: &Source,
        view: &View,
        kernels: Vec<Listed>,
        instances: Vec<&'a str>,
    ) -> Result<Self> {
        let mut text = include_str!("probe.cuh").to_owned();
        for (index, instance) in instances.iter().enumerate() {
            // The PTX gives this variable the instance's symbol as its value.
            text += &format!("__device__ void (*cuda_wrap_symbol_{index})() = (void (*)())&{instance};\n");
        }
        let of_instances = instances.iter().map(|instance| format!("decltype(&{instance})"));
        for (index, pointer) in
            of_instances.chain(kernels.iter().map(|kernel| kernel.pointer.clone())).enumerate()
        {
            text += &format!(
                "void* cuda_wrap_kernel_{index} = cuda_wrap_probe::cw_describe<{index}>(({pointer})0);\n"
            );
        }
        let mode = ["--ptx".into(), format!("-arch=compute_{}", view.target), "-w".into()];
        let source = source.followed_by(view.output.with_extension("cu"), &text)?;
        let step = compiler.compile(&source, &mode, view.output.clone())?;
        Ok(Self { step, instances, kernels })
    }

    /// The declarations, once the step has run.
    fn read(self) -> Result<Vec<Declaration>> {
        let ptx = fs::read(&self.step.output).map_err(Error::io("read", &self.step.output))?;
        let ptx = String::from_utf8_lossy(&ptx);
        let facts = BTreeMap::from_iter(symbol::entries(&ptx).into_iter().filter_map(fact));
        let instances = self.instances.iter().enumerate().map(|(index, &instance)| {
            let symbol = symbol::after(&ptx, &format!("cuda_wrap_symbol_{index} = ")).pop_first();
            (symbol.map(String::from), instance.to_owned(), true)
        });
        let kernels = self.kernels.into_iter().map(|kernel| (Some(kernel.symbol), kernel.name, false));

        let declare = |(index, (symbol, name, is_instance))| match (symbol, parameters(&facts, index)) {
            (Some(symbol), Some(parameters)) => Ok(Declaration { symbol, name, is_instance, parameters }),
            _ => Err(Error::new(
                ErrorKind::Toolkit,
                format!(
                    "cannot read the parameters of the kernel `{name}` from {}",
                    self.step.output.display()
                ),
            )),
        };
        (0..).zip(instances.chain(kernels)).map(declare).collect()
    }
}

/// A parameter, under its kernel's number and its own.
fn fact(symbol: &str) -> Option<((u64, u64), Parameter)> {
    let name = symbol::demangle(symbol)?.name;
    let (numbers, base) = name.strip_prefix(FACT)?.strip_suffix('>')?.split_once(">, ")?;
    let number = |text: &str| text.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    let numbers: Vec<u64> =
        numbers.split(',').filter(|text| !text.trim().is_empty()).map(number).collect::<Option<_>>()?;
    let [kernel, position, size, align, ref layers @ ..] = numbers[..] else { return None };
    let layer = |&number: &u64| match number {
        0 => Layer::ConstPointer,
        1 => Layer::MutPointer,
        _ => Layer::Array(number - 2),
    };
    let parameter =
        Parameter { layers: layers.iter().map(layer).collect(), base: base.trim().into(), size, align };
    Some(((kernel, position), parameter))
}

/// `None` unless there is a fact for every position, up to the `void` that ends the list.
fn parameters(facts: &BTreeMap<(u64, u64), Parameter>, kernel: u64) -> Option<Vec<Parameter>> {
    let is_end = |parameter: &Parameter| parameter.base == "void" && parameter.layers.is_empty();
    let listed = (0..).map(|position| facts.get(&(kernel, position)).cloned());
    listed.take_while(|parameter| !parameter.as_ref().is_some_and(is_end)).collect()
}

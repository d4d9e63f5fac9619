//! What a build script says about signatures, and the calls that generate them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::symbol;
use crate::cargo::Package;
use crate::{Build, Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Rust types, by the [comparable](symbol::comparable) names of C++ ones.
    pub(super) types: BTreeMap<String, String>,
    /// Instances of templates, by their fields.
    pub(super) instances: BTreeMap<String, String>,
}

impl Options {
    /// Sorted and without repeats, so that renaming a field leaves the checked-in files current.
    pub(super) fn instance_names(&self) -> Vec<&str> {
        Vec::from_iter(BTreeSet::from_iter(self.instances.values().map(String::as_str)))
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_identifier = |name: &str| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if let Some(field) = self.instances.keys().find(|field| !is_identifier(field)) {
            return Err(Error::invalid(format!(
                "{field:?} cannot name a field: give Build::instantiate an identifier, and then the instance"
            )));
        }
        let mut texts = self.types.keys().chain(self.types.values()).chain(self.instances.values());
        match texts.any(String::is_empty) {
            true => Err(Error::invalid("Build::map_type or Build::instantiate was given an empty name")),
            false => Ok(()),
        }
    }
}

impl Build {
    /// Builds `source` for `cuda_wrap::include_kernels!`, under the name of its file stem: an [image](Build::image), and
    /// a struct with a field for each kernel that has the kernel's signature. For a directory, it does that with each
    /// `.cu` file directly in it.
    ///
    /// The signatures are checked in beside the PTX, as `<name>.signatures`.
    ///
    /// ```no_run
    /// cuda_build::Build::new()
    ///     .map_type("Params", "crate::Params")
    ///     .instantiate("sum_f32", "sum<float, 256>")
    ///     .kernels("kernels/blur.cu")?;
    /// # Ok::<(), cuda_build::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Build::named_image`], where the checked-in signatures count as part of the PTX.
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if a parameter needs [`Build::map_type`], or if two kernels
    /// would be one field. [`Toolkit`](crate::ErrorKind::Toolkit) if nvcc's answer about a kernel cannot be read.
    pub fn kernels(&self, source: impl AsRef<Path>) -> Result<()> {
        let package = Package::current()?;
        let paths = self.sources(&package, [source])?;
        self.make_each(&package, paths, super::build)
    }

    /// Like [`Build::kernels`] for one file, under another name, as [`Build::named_image`] is.
    ///
    /// # Errors
    ///
    /// As [`Build::kernels`].
    pub fn named_kernels(&self, name: &str, source: impl AsRef<Path>) -> Result<()> {
        self.make_named(name, source.as_ref(), super::build)
    }

    /// Like [`Build::kernels`] for a [linked image](Build::linked_image): one struct has the kernels of all `sources`.
    ///
    /// # Errors
    ///
    /// As [`Build::kernels`] and [`Build::linked_image`].
    pub fn linked_kernels(
        &self,
        name: &str,
        sources: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<()> {
        self.make_linked(name, sources, super::build)
    }

    /// Makes `rust` the type of each parameter that is a `cpp`, or points to one. Structs and enums need this; for a
    /// number or a vector it replaces the usual type.
    ///
    /// Write `cpp` with its namespaces and not by a typedef, as in `shapes::Pair<int>`. `rust` is looked up where
    /// `include_kernels!` stands, as in `crate::Pair`. The crate compiles only if the two have the same size and
    /// alignment, unless `cpp` is incomplete, or is behind a pointer and `rust` is `core::ffi::c_void`.
    pub fn map_type(&mut self, cpp: &str, rust: &str) -> &mut Self {
        self.signatures.types.insert(symbol::comparable(cpp), one_line(rust));
        self
    }

    /// Compiles `instance` of a kernel template, such as `sum<float, 256>`, and makes it the field `field`.
    ///
    /// It applies to each later call of [`Build::kernels`] and its kin. Of linked sources, the first must define the
    /// template or include it.
    pub fn instantiate(&mut self, field: &str, instance: &str) -> &mut Self {
        self.signatures.instances.insert(field.to_owned(), one_line(instance));
        self
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

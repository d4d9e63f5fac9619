//! Which GPUs to compile for.

use crate::{Architecture, Build, Error, Result, cargo, native};

/// Overrides the build script.
const OVERRIDE: &str = "CUDA_WRAP_ARCHS";
/// Other build helpers read this in place of asking the GPU, so it may be set for their sake. It therefore
/// never overrides a list.
const LOCAL: &str = "CUDA_COMPUTE_CAP";

/// A list of architectures as it was written.
#[derive(Clone, Default)]
struct List {
    /// Empty, without `native`, stands for all that the toolkit supports.
    named: Vec<Architecture>,
    has_native: bool,
}

impl List {
    fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let (native, named): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|word| word.trim().eq_ignore_ascii_case("native"));
        let named = named.into_iter().map(Architecture::parse).collect::<Result<_>>()?;
        Ok(Self { named, has_native: !native.is_empty() })
    }

    fn from_variable(name: &str) -> Result<Option<Self>> {
        let value = cargo::watched_variable(name).unwrap_or_default();
        let value = value.to_string_lossy();
        let words: Vec<_> =
            value.split([',', ';', ' ', '\t', '\r', '\n']).filter(|w| !w.is_empty()).collect();
        match words[..] {
            [] => Ok(None),
            ["all"] => Ok(Some(Self::default())),
            _ => Self::parse(words).map(Some).map_err(|error| error.context(name)),
        }
    }
}

/// The architectures that the build script asks for, before they meet a toolkit and a machine.
pub(crate) struct Selection {
    list: List,
    minimum: Architecture,
}

impl Selection {
    pub fn of(build: &Build) -> Result<Self> {
        let list = List::parse(build.architectures.iter().map(String::as_str))?;
        let minimum = build.min_architecture.as_deref().map(Architecture::parse).transpose()?;
        Ok(Self { list, minimum: minimum.unwrap_or(Architecture { number: 0, suffix: None }) })
    }

    /// Names the lowest architecture without reference to a toolkit, for the PTX's stamp.
    pub fn lowest_named(&self) -> String {
        let allowed = self.allowed(&self.list.named);
        allowed.first().map_or_else(|| format!("{}+", self.minimum), Architecture::to_string)
    }

    /// This selection with no suffix on its minimum.
    pub fn without_suffix(&self) -> Self {
        Self { list: self.list.clone(), minimum: Architecture { suffix: None, ..self.minimum } }
    }

    /// The lowest architecture that the build script allows on any machine, which the checked-in PTX
    /// targets. The toolkit need not know the higher ones.
    pub fn lowest(&self, supported: &[Architecture]) -> Result<Architecture> {
        require_support(self.candidates(&self.list.named, supported)?[0], supported)
    }

    /// All that the build script allows on any machine and this toolkit knows, from [the lowest](Self::lowest) on.
    pub fn portable(&self, supported: &[Architecture]) -> Result<Vec<Architecture>> {
        let allowed = self.candidates(&self.list.named, supported)?;
        Ok(allowed.into_iter().filter_map(|one| require_support(one, supported).ok()).collect())
    }

    /// What this build compiles for: ascending, and never empty.
    pub fn chosen(&self, supported: &[Architecture]) -> Result<Vec<Architecture>> {
        let overriding = List::from_variable(OVERRIDE)?;
        let list = overriding.as_ref().unwrap_or(&self.list);
        let is_open = list.has_native || (overriding.is_none() && list.named.is_empty());
        let local = if is_open { List::from_variable(LOCAL)? } else { None };

        let mut named = list.named.clone();
        named.extend(local.iter().flat_map(|local| &local.named));
        if local.as_ref().unwrap_or(list).has_native {
            // A GPU that the toolkit does not know compiles the PTX for the closest one below it.
            let known = |gpu| supported.iter().copied().filter(|&known| known <= gpu).max().unwrap_or(gpu);
            named.extend(native::architectures()?.into_iter().map(known));
        }
        let chosen = self
            .candidates(&named, supported)
            .and_then(|all| all.into_iter().map(|one| require_support(one, supported)).collect());
        chosen.map_err(|error| if local.is_some() { error.context(LOCAL) } else { error })
    }

    /// Ascending, and never empty.
    fn candidates(&self, named: &[Architecture], supported: &[Architecture]) -> Result<Vec<Architecture>> {
        let offered = if named.is_empty() { supported } else { named };
        let allowed = self.allowed(offered);
        if allowed.is_empty() {
            let (minimum, offered) = (self.minimum, list(offered));
            return Err(Error::invalid(format!(
                "the kernels need architecture {minimum} or later, and the choice is limited to {offered}"
            )));
        }
        Ok(allowed)
    }

    /// Those from the minimum on, ascending. Each that has the features of the minimum's suffix gets it.
    fn allowed(&self, offered: &[Architecture]) -> Vec<Architecture> {
        let Architecture { number: lowest, suffix: needed } = self.minimum;
        let with_suffix = |&Architecture { number, suffix }| match needed {
            Some('a') if number == lowest => Architecture { number, suffix: needed },
            Some('f') if number / 10 == lowest / 10 => Architecture { number, suffix: suffix.or(needed) },
            _ => Architecture { number, suffix },
        };
        let mut allowed: Vec<_> = offered.iter().filter(|a| a.number >= lowest).map(with_suffix).collect();
        allowed.sort();
        allowed.dedup();
        allowed
    }
}

/// Those of `chosen` that also get PTX: the lowest, the lowest without a suffix (it runs on every GPU
/// above), and the highest (the best start for a future GPU).
pub(crate) fn with_ptx(chosen: &[Architecture]) -> Vec<Architecture> {
    let plain = chosen.iter().find(|architecture| architecture.suffix.is_none());
    let mut targets: Vec<_> = [chosen.first(), plain, chosen.last()].into_iter().flatten().copied().collect();
    targets.dedup();
    targets
}

/// nvcc's flags for machine code for each of `chosen`, and PTX for [some](with_ptx).
pub(crate) fn gencode_flags(chosen: &[Architecture]) -> Vec<String> {
    let (mut flags, with_ptx) = (Vec::new(), with_ptx(chosen));
    for &architecture in chosen {
        flags.push(gencode_flag(architecture, "sm"));
        if with_ptx.contains(&architecture) {
            flags.push(gencode_flag(architecture, "compute"));
        }
    }
    flags
}

/// `kind` is `sm` for machine code, or `compute` for PTX.
pub(crate) fn gencode_flag(architecture: Architecture, kind: &str) -> String {
    format!("-gencode=arch=compute_{architecture},code={kind}_{architecture}")
}

fn require_support(architecture: Architecture, supported: &[Architecture]) -> Result<Architecture> {
    if supported.iter().any(|known| known.number == architecture.number) {
        return Ok(architecture);
    }
    let supported = list(supported);
    Err(Error::invalid(format!(
        "this nvcc does not support architecture {architecture}; set {OVERRIDE} to some of {supported}"
    )))
}

fn list(architectures: &[Architecture]) -> String {
    architectures.iter().map(Architecture::to_string).collect::<Vec<_>>().join(", ")
}

//! Kernels' symbols: finding them in what nvcc wrote, and reading the mangled ones.

use std::collections::BTreeSet;

use cpp_demangle::{DemangleOptions, ParseOptions};

/// How deeply a mangled name may nest. CUTLASS's types pass the demangler's default.
const DEPTH: u32 = 400;

/// The words that follow `marker` anywhere in `text`, sorted.
pub(super) fn after<'a>(text: &'a str, marker: &str) -> BTreeSet<&'a str> {
    let ends = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$';
    let words = text.split(marker).skip(1).filter_map(|rest| rest.split(ends).next());
    words.filter(|word| !word.is_empty()).collect()
}

/// The kernels that PTX defines. A kernel that it only launches is declared `.extern`.
pub(super) fn entries(ptx: &str) -> BTreeSet<&str> {
    let definitions = ptx.lines().filter(|line| line.starts_with('.') && !line.starts_with(".extern"));
    definitions.flat_map(|line| after(line, ".entry ")).collect()
}

/// The kernels of an image, from its PTX and from the sections that hold parameters in its machine code.
pub(super) fn in_image(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    [".entry ", ".nv.constant0."].iter().flat_map(|marker| after(&text, marker)).map(String::from).collect()
}

/// A function as C++ spells it at the end of its source file.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Demangled {
    /// With its namespaces, and with its arguments if it is an instance of a template.
    pub name: String,
    /// The parameters' types, in parentheses.
    pub parameters: String,
    pub is_instance: bool,
}

/// Whether the kernel is not `extern "C"`.
pub(super) fn is_mangled(symbol: &str) -> bool {
    without_file(symbol).starts_with("_Z")
}

pub(super) fn demangle(symbol: &str) -> Option<Demangled> {
    let limit = ParseOptions::default().recursion_limit(DEPTH);
    let mangled = Some(without_file(symbol)).filter(|_| is_mangled(symbol))?;
    let parsed = cpp_demangle::Symbol::new_with_options(mangled, &limit).ok()?;
    let spell = |options: DemangleOptions| {
        let text = parsed.demangle_with_options(&options.recursion_limit(DEPTH)).ok()?;
        Some(as_source(&text))
    };
    let (name, whole) =
        (spell(DemangleOptions::new().no_params().no_return_type())?, spell(DemangleOptions::new())?);
    // Only a template's symbol has a return type.
    let instance = whole.strip_prefix("void ");
    let parameters = instance.unwrap_or(&whole).strip_prefix(&name)?.to_owned();
    Some(Demangled { name, parameters, is_instance: instance.is_some() })
}

/// Rewrites the two things that a demangler spells as no C++ source does.
fn as_source(demangled: &str) -> String {
    let text = demangled.replace("(anonymous namespace)::", "");
    let is_sign = |c: char| !c.is_alphanumeric() && c != '_';
    let mut source = String::new();
    for piece in text.split_inclusive(is_sign) {
        let is_restrict = piece.trim_end_matches(is_sign) == "restrict";
        source += &if is_restrict { piece.replace("restrict", "__restrict__") } else { piece.to_owned() };
    }
    source
}

/// What stays the same of a kernel's symbol when another nvcc compiles it, or the file moves. The symbol itself may
/// hold a hash of the path, or the version of a library's inline namespace.
pub(super) fn identity(symbol: &str) -> String {
    match demangle(symbol) {
        Some(function) => comparable(&(function.name + &function.parameters)),
        None => without_file(symbol).to_owned(),
    }
}

/// A C++ name without what its spellings differ in: spaces, and inner namespaces that start with `__`, such as that
/// of `cuda::std::__4::complex`.
pub(super) fn comparable(name: &str) -> String {
    let name = String::from_iter(name.split_whitespace());
    let parts = Vec::from_iter(name.trim_start_matches("::").split("::"));
    let is_versioning = |index: usize| {
        let is_word = parts[index].chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (1..parts.len() - 1).contains(&index) && parts[index].starts_with("__") && is_word
    };
    Vec::from_iter((0..parts.len()).filter(|&index| !is_versioning(index)).map(|index| parts[index]))
        .join("::")
}

/// The last part of a name with namespaces.
pub(super) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// For linking, nvcc puts `__nv_static_<length>_<file's id>_` before what is private to a file.
fn without_file(symbol: &str) -> &str {
    let stripped = || {
        let (length, rest) = symbol.strip_prefix("__nv_static_")?.split_once('_')?;
        rest.get(length.parse().ok()?..)?.strip_prefix('_')
    };
    stripped().unwrap_or(symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_gives_the_function_as_its_source_can_name_it() {
        let read = |symbol| demangle(symbol).map(|f| (f.name + " " + &f.parameters, f.is_instance));
        let inner = "ns::inner (float const*, float* __restrict__*, int volatile*)";
        assert_eq!(read("_ZN2ns5innerEPKfPrPfPVi"), Some((inner.into(), false)));
        assert_eq!(read("_Z3tplIfLi3EEvPT_"), Some(("tpl<float, 3> (float*)".into(), true)));
        assert_eq!(
            read("__nv_static_22__39102f35_4_a_cu_inner__Z4statPi"),
            Some(("stat (int*)".into(), false))
        );
        let qualified = "k (int* const __restrict__*, restricted)";
        assert_eq!(read("_Z1kPrKPi10restricted"), Some((qualified.into(), false)));
        // These are kernels that are `extern "C"`, not the mangled types `float` and `int`.
        assert_eq!([read("f"), read("i"), read("_Z")], [None, None, None]);
    }

    #[test]
    fn a_kernel_is_the_same_under_any_path_and_library_version() {
        assert_eq!(identity("_ZN33_GLOBAL__N__39102f35_4_a_cu_inner4anonENS_1QEPi"), "anon(Q,int*)");
        assert_eq!(identity("_Z1kN4cuda3std3__47complexIfEE"), "k(cuda::std::complex<float>)");
        assert_eq!(comparable("::a::__b<c::__half, d>::__e"), "a::__b<c::__half,d>::__e");
    }

    #[test]
    fn only_defined_kernels_are_entries() {
        let ptx = ".extern .entry far\n(\n.weak .entry b$1\n.visible .entry a(\n\t// .entry no\n.entry a()\n";
        assert_eq!(Vec::from_iter(entries(ptx)), ["a", "b$1"]);
    }
}

//! The Rust type of each C++ parameter.

use std::collections::BTreeMap;

use super::declaration::{Layer, Parameter};
use super::symbol;

const VOID: &str = "::core::ffi::c_void";

/// The elements of CUDA's vector types. A vector's `char` is signed on every platform.
const SIGNED_ELEMENTS: [&str; 5] = ["char", "short", "int", "long", "longlong"];

/// A parameter in Rust.
pub(super) struct RustType<'a> {
    pub text: String,
    /// The build script's type for the innermost one, if its layout must be checked.
    pub mapped: Option<&'a str>,
}

/// `None` if neither this crate nor `mapped`, whose keys are [comparable](symbol::comparable), knows the type.
pub(super) fn of<'a>(parameter: &Parameter, mapped: &'a BTreeMap<String, String>) -> Option<RustType<'a>> {
    let mapped = mapped.get(&symbol::comparable(&parameter.base)).map(String::as_str);
    let mut text = mapped.map(String::from).or_else(|| built_in(parameter))?;
    for (depth, layer) in parameter.layers.iter().enumerate().rev() {
        text = match layer {
            Layer::Array(length) => format!("[{text}; {length}]"),
            // A buffer cannot hold Rust's pointers.
            _ if depth > 0 => format!("__cuda_wrap::DevicePtr<{text}>"),
            Layer::ConstPointer => format!("*const {text}"),
            Layer::MutPointer => format!("*mut {text}"),
        };
    }
    let is_opaque = |rust: &str| {
        parameter.size == 0 || (!parameter.layers.is_empty() && symbol::unqualified(rust) == "c_void")
    };
    Some(RustType { text, mapped: mapped.filter(|rust| !is_opaque(rust)) })
}

fn built_in(parameter: &Parameter) -> Option<String> {
    let (name, bits) = (parameter.base.as_str(), parameter.size.saturating_mul(8));
    Some(match name {
        "void" => VOID.into(),
        "bool" if parameter.layers.is_empty() => "bool".into(),
        // Not every byte is a `bool`, so a buffer cannot hold them.
        "bool" | "std::byte" => "u8".into(),
        "char" => "::core::ffi::c_char".into(),
        "signed char" | "short" | "int" | "long" | "long long" | "__int128" => format!("i{bits}"),
        "unsigned char" | "unsigned short" | "unsigned int" | "unsigned long" | "unsigned long long"
        | "unsigned __int128" | "char8_t" | "char16_t" | "char32_t" => format!("u{bits}"),
        "float" | "double" => format!("f{bits}"),
        "dim3" => "[u32; 3]".into(),
        "CUtensorMap_st" => "__cuda_wrap::cuda_sys::driver::CUtensorMap".into(),
        _ => return vector(name, bits).or_else(|| small_float(name)),
    })
}

/// `float4` and its kin, with CUDA 13's `double4_16a` and `double4_32a`.
fn vector(name: &str, bits: u64) -> Option<String> {
    let name = name.strip_suffix("_16a").or(name.strip_suffix("_32a")).unwrap_or(name);
    let (element, length) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let length: u64 = length.parse().ok().filter(|length| (1..=4).contains(length))?;
    let kind = match element {
        "float" | "double" => 'f',
        _ if SIGNED_ELEMENTS.contains(&element) => 'i',
        _ if SIGNED_ELEMENTS.contains(&element.strip_prefix('u')?) => 'u',
        _ => return None,
    };
    Some(format!("[{kind}{}; {length}]", bits / length))
}

/// The types of the crates `half` and `float8`, which only cuda-wrap knows whether it has.
fn small_float(name: &str) -> Option<String> {
    let (feature, rust, length) = match name {
        "__half" => ("half", "f16", 1),
        "__half2" => ("half", "f16", 2),
        "__nv_bfloat16" => ("half", "bf16", 1),
        "__nv_bfloat162" => ("half", "bf16", 2),
        "__nv_fp8_e4m3" => ("float8", "F8E4M3", 1),
        "__nv_fp8x2_e4m3" => ("float8", "F8E4M3", 2),
        "__nv_fp8x4_e4m3" => ("float8", "F8E4M3", 4),
        "__nv_fp8_e5m2" => ("float8", "F8E5M2", 1),
        "__nv_fp8x2_e5m2" => ("float8", "F8E5M2", 2),
        "__nv_fp8x4_e5m2" => ("float8", "F8E5M2", 4),
        _ => return None,
    };
    let advice = format!(
        "a kernel takes `{name}`: turn on cuda-wrap's feature `{feature}`, or name another type with Build::map_type"
    );
    let element = format!("__cuda_wrap::__{feature}_type!({rust}, {advice:?})");
    Some(if length == 1 { element } else { format!("[{element}; {length}]") })
}

#[cfg(test)]
mod tests {
    use super::super::declaration::parse;
    use super::*;

    fn rust(cpp: &str, size: u64) -> Option<(String, bool)> {
        let mapped = [("Pair<int,2>", "crate::Pair"), ("Tree", "std::ffi::c_void"), ("short", "Id")];
        let mapped = mapped.into_iter().map(|(cpp, rust)| (cpp.into(), rust.into())).collect();
        let declarations =
            parse(&format!("signatures v1\nkernel k k\n {cpp}; size {size}, align 1")).unwrap();
        of(&declarations[0].parameters[0], &mapped).map(|rust| (rust.text, rust.mapped.is_some()))
    }

    #[test]
    fn widths_are_those_that_nvcc_gave() {
        for (cpp, size, expected) in [
            ("long", 8, "i64"),
            ("long", 4, "i32"),
            ("ulong2", 8, "[u32; 2]"),
            ("char3", 3, "[i8; 3]"),
            ("*const double4_32a", 32, "*const [f64; 4]"),
            ("*mut bool", 1, "*mut u8"),
            ("*const [2] *mut [3] float", 4, "*const [__cuda_wrap::DevicePtr<[f32; 3]>; 2]"),
        ] {
            assert_eq!(rust(cpp, size), Some((expected.into(), false)));
        }
        for unknown in ["float5", "ufloat2", "u2", "é", "Params", "long double"] {
            assert_eq!(rust(unknown, 16), None);
        }
    }

    #[test]
    fn a_mapped_type_is_checked_unless_it_is_opaque() {
        assert_eq!(rust("*mut Pair<int, 2>", 8), Some(("*mut crate::Pair".into(), true)));
        assert_eq!(rust("short", 2), Some(("Id".into(), true)));
        assert_eq!(rust("*mut Pair<int, 2>", 0), Some(("*mut crate::Pair".into(), false)));
        assert_eq!(rust("*const Tree", 24), Some(("*const std::ffi::c_void".into(), false)));
        assert_eq!(rust("Tree", 24), Some(("std::ffi::c_void".into(), true)));
    }
}

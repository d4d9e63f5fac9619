//! The name of each kernel's field.
//!
//! A kernel's own name serves unless another has it too. Then namespaces tell them apart, and after that the types in
//! which overloads differ.

use std::collections::BTreeMap;

use super::declaration::{Declaration, Layer, Parameter};
use super::symbol;
use crate::{Error, Result};

/// Pairs each field with its kernel, in the fields' order. `instances` has each instance under its field.
pub(super) fn name<'a>(
    declarations: &'a [Declaration],
    instances: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, &'a Declaration>> {
    let (instantiated, plain): (Vec<_>, Vec<_>) = declarations.iter().partition(|kernel| kernel.is_instance);
    let named = instances.iter().filter_map(|(field, instance)| {
        Some((field.clone(), *instantiated.iter().find(|kernel| kernel.name == *instance)?))
    });
    let mut fields = BTreeMap::new();
    for (field, kernel) in plain.iter().map(|&kernel| (distinct(kernel, &plain), kernel)).chain(named) {
        let field = identifier(&field);
        if let Some(other) = fields.insert(field.clone(), kernel) {
            return Err(Error::invalid(format!(
                "the kernels `{}` and `{}` would both be the field `{field}`; rename one",
                other.name, kernel.name
            )));
        }
    }
    Ok(fields)
}

fn distinct(kernel: &Declaration, all: &[&Declaration]) -> String {
    let own = symbol::unqualified(&kernel.name);
    let has_namesake =
        all.iter().any(|other| other.name != kernel.name && symbol::unqualified(&other.name) == own);
    let mut field = if has_namesake { kernel.name.replace("::", "_") } else { own.to_owned() };
    let overloads = Vec::from_iter(all.iter().filter(|other| other.name == kernel.name));
    for (position, parameter) in kernel.parameters.iter().enumerate() {
        if overloads.iter().any(|other| other.parameters.get(position) != Some(parameter)) {
            field.extend(words(parameter).iter().flat_map(|word| ["_", word]));
        }
    }
    field
}

/// The words of a type as C++ writes it, with `ptr` for a star.
fn words(parameter: &Parameter) -> Vec<String> {
    let base = symbol::comparable(&parameter.base.replace(' ', "_"));
    let mut words = Vec::from_iter(base.split(|c: char| !c.is_ascii_alphanumeric()).map(String::from));
    words.extend(parameter.layers.iter().rev().map(|layer| match layer {
        Layer::ConstPointer => "const_ptr".to_owned(),
        Layer::MutPointer => "ptr".to_owned(),
        Layer::Array(length) => length.to_string(),
    }));
    words.retain(|word| !word.is_empty());
    words
}

/// What can follow `r#`.
fn identifier(name: &str) -> String {
    match name {
        "_" | "crate" | "self" | "Self" | "super" => format!("{name}_"),
        _ => name.replace('$', "_"),
    }
}

#[cfg(test)]
mod tests {
    use super::super::declaration::parse;
    use super::*;

    fn fields(text: &str, instances: &[(&str, &str)]) -> Result<String> {
        let instances = instances.iter().map(|&(field, instance)| (field.into(), instance.into())).collect();
        let declarations =
            parse(&format!("signatures v1\n{text}").replace('|', "; size 4, align 4\n")).unwrap();
        let fields = name(&declarations, &instances)?;
        Ok(Vec::from_iter(fields.iter().map(|(field, kernel)| format!("{field}={}", kernel.symbol)))
            .join(" "))
    }

    #[test]
    fn a_name_grows_only_as_far_as_it_must() {
        let spaces = "kernel 1 a::b::only\nkernel 2 k\nkernel 3 a::k\nkernel 4 self\nkernel 5 a$b\n";
        assert_eq!(fields(spaces, &[]).unwrap(), "a_b=5 a_k=3 k=2 only=1 self_=4");
        let overloads =
            "kernel 1 f\n int|kernel 2 f\n int| *const unsigned int|kernel 3 f\n int| *mut __half|";
        assert_eq!(fields(overloads, &[]).unwrap(), "f=1 f_half_ptr=3 f_unsigned_int_const_ptr=2");
    }

    #[test]
    fn an_instance_takes_its_given_name_unless_a_kernel_has_it() {
        let text = "kernel 1 sum\ninstance 2 sum<int>\n";
        assert_eq!(fields(text, &[("a", "sum<int>"), ("b", "sum<int>")]).unwrap(), "a=2 b=2 sum=1");
        let error = fields(text, &[("sum", "sum<int>")]).unwrap_err().to_string();
        assert_eq!(error, "the kernels `sum` and `sum<int>` would both be the field `sum`; rename one");
    }
}

//! The Rust source that `cuda_wrap::include_kernels!` includes. It names nothing of cuda-wrap but what that macro
//! imports as `__cuda_wrap`.

use std::collections::{BTreeMap, BTreeSet};

use super::declaration::Declaration;
use super::{Options, fields, symbol, types};
use crate::{Error, Result};

/// The longest tuple that is a `cuda_wrap::Signature`.
const MOST_PARAMETERS: usize = 24;

/// The crate's author can change neither this code nor, perhaps, the kernels' names.
const ALLOW: &str = "#[allow(dead_code, non_snake_case, private_interfaces, unreachable_pub, unused_qualifications, \
                     unused_variables, clippy::all, clippy::pedantic, clippy::nursery)]";

/// Declares `Kernels` for the image `name`. `symbols` are those of the image and its fallback.
pub(super) fn generate(
    name: &str,
    declarations: &[Declaration],
    symbols: &BTreeSet<String>,
    options: &Options,
) -> Result<String> {
    let mut spellings = BTreeMap::<_, Vec<_>>::new();
    for symbol in symbols {
        spellings.entry(symbol::identity(symbol)).or_default().push(symbol);
    }
    let (mut members, mut lookups, mut assertions) = (String::new(), String::new(), BTreeSet::new());
    for (field, kernel) in fields::name(declarations, &options.instances)? {
        let signature = signature(kernel, options, &mut assertions)?;
        let symbols =
            spellings.get(&symbol::identity(&kernel.symbol)).cloned().unwrap_or(vec![&kernel.symbol]);
        members += &format!("    #[doc = {:?}]\n", description(kernel));
        members += &format!("    pub r#{field}: __cuda_wrap::Kernel<{signature}>,\n");
        lookups += &format!("            r#{field}: module.generated_kernel(&{symbols:?})?,\n");
    }
    let assertions = String::from_iter(assertions);
    Ok(format!(
        "// Written by cuda-wrap-build.

/// The kernels of the image `{name}`, with the signatures that nvcc found. Clones are cheap.
#[derive(Clone, Debug)]
{ALLOW}
pub struct Kernels {{
{members}}}

{ALLOW}
impl Kernels {{
    /// Loads the image into `context`, which waits for all work there, and finds its kernels.
    #[track_caller]
    pub fn load(context: &__cuda_wrap::Context) -> __cuda_wrap::Result<Self> {{
        let module = context.load_module(&__cuda_wrap::include_image!({name:?}))?;
        ::core::result::Result::Ok(Self {{
{lookups}        }})
    }}
}}
{assertions}"
    ))
}

fn description(kernel: &Declaration) -> String {
    let mut text = format!("The kernel `{}`.", kernel.name);
    if kernel.parameters.len() > MOST_PARAMETERS {
        text += &format!(" It has more than {MOST_PARAMETERS} parameters, so give `launch_list` these:\n\n");
        text.extend(kernel.parameters.iter().map(|parameter| format!("1. `{parameter}`\n")));
    }
    text
}

/// The type of the kernel's parameters. Adds an assertion for each mapped type among them.
fn signature(kernel: &Declaration, options: &Options, assertions: &mut BTreeSet<String>) -> Result<String> {
    if kernel.parameters.len() > MOST_PARAMETERS {
        return Ok("__cuda_wrap::Untyped".into());
    }
    let mut tuple = String::new();
    for (position, parameter) in (1..).zip(&kernel.parameters) {
        let (cpp, size, align) = (&parameter.base, parameter.size, parameter.align);
        let Some(rust) = types::of(parameter, &options.types) else {
            let choice = match size {
                0 => "as it is incomplete, \"core::ffi::c_void\" will do".to_owned(),
                _ => format!("that type needs {size} bytes and an alignment of {align}"),
            };
            return Err(Error::invalid(format!(
                "parameter {position} of the kernel `{}` has the C++ type `{cpp}`, which has no Rust type. \
                 Name one in the build script, as in `.map_type({cpp:?}, \"crate::YourType\")`; {choice}",
                kernel.name
            )));
        };
        tuple += &format!("{}, ", rust.text);
        assertions.extend(rust.mapped.into_iter().flat_map(|rust| {
            [("size_of", "size", size), ("align_of", "alignment", align)].map(|(function, what, bytes)| {
                let message = format!("the {what} of `{rust}` must be {bytes}, as that of the C++ type `{cpp}` is");
                format!(
                    "\nconst _: () = ::core::assert!(::core::mem::{function}::<{rust}>() == {bytes}, \"{{}}\", {message:?});\n"
                )
            })
        }));
    }
    Ok(format!("({})", tuple.trim_end()))
}

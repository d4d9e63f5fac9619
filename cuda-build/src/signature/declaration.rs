//! What nvcc has said of a kernel, and the text in which that is checked in.
//!
//! After its version, the text has a line for each kernel, and an indented one for each of its parameters. It holds C++
//! types only, so neither the build script's choice of Rust types nor a later version of this crate makes it stale.
//!
//! ```text
//! signatures v1
//! kernel _ZN5image4blurEPKfPA4_f6Params image::blur
//!     *const float; size 4, align 4
//!     *mut [4] float; size 4, align 4
//!     Params; size 16, align 8
//! instance _Z3sumIiEvPT_ sum<int>
//!     *mut int; size 4, align 4
//! ```

use std::fmt;

/// Published crates hold these files, so a later format gets another first line, and this one stays readable.
const VERSION: &str = "signatures v1";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Declaration {
    /// The kernel's name in PTX.
    pub symbol: String,
    /// The C++ name with its namespaces, or an instance as the build script wrote it.
    pub name: String,
    pub is_instance: bool,
    pub parameters: Vec<Parameter>,
}

/// A parameter's type: pointers and arrays, outermost first, around a type that is neither.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parameter {
    pub layers: Vec<Layer>,
    /// The innermost type, with typedefs resolved and without `const` or `volatile`.
    pub base: String,
    /// The size and the alignment of `base`. Both are 0 if it is incomplete.
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layer {
    ConstPointer,
    MutPointer,
    Array(u64),
}

impl Layer {
    fn parse(word: &str) -> Option<Self> {
        match word {
            "*const" => Some(Self::ConstPointer),
            "*mut" => Some(Self::MutPointer),
            _ => word.strip_prefix('[')?.strip_suffix(']')?.parse().ok().map(Self::Array),
        }
    }
}

impl Parameter {
    fn parse(line: &str) -> Option<Self> {
        let (mut base, layout) = line.rsplit_once("; size ")?;
        let (size, align) = layout.split_once(", align ")?;
        let mut layers = Vec::new();
        while let Some((layer, rest)) =
            base.split_once(' ').and_then(|(w, rest)| Some((Layer::parse(w)?, rest)))
        {
            layers.push(layer);
            base = rest;
        }
        Some(Self { layers, base: base.to_owned(), size: size.parse().ok()?, align: align.parse().ok()? })
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for layer in &self.layers {
            match layer {
                Layer::ConstPointer => f.write_str("*const ")?,
                Layer::MutPointer => f.write_str("*mut ")?,
                Layer::Array(length) => write!(f, "[{length}] ")?,
            }
        }
        write!(f, "{}; size {}, align {}", self.base, self.size, self.align)
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} {} {}",
            if self.is_instance { "instance" } else { "kernel" },
            self.symbol,
            self.name
        )?;
        self.parameters.iter().try_for_each(|parameter| writeln!(f, "    {parameter}"))
    }
}

pub(super) fn print(declarations: &[Declaration]) -> String {
    format!("{VERSION}\n") + &String::from_iter(declarations.iter().map(Declaration::to_string))
}

/// Reads what [`print`] wrote. Comments, such as the stamp, are passed over.
pub(super) fn parse(text: &str) -> Option<Vec<Declaration>> {
    let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.next().filter(|&first| first == VERSION)?;
    let mut declarations = Vec::<Declaration>::new();
    for line in lines {
        match line.split_once(' ')? {
            ("", parameter) => declarations.last_mut()?.parameters.push(Parameter::parse(parameter.trim())?),
            (kind @ ("kernel" | "instance"), rest) => {
                let (symbol, name) = rest.split_once(' ')?;
                declarations.push(Declaration {
                    symbol: symbol.to_owned(),
                    name: name.to_owned(),
                    is_instance: kind == "instance",
                    parameters: Vec::new(),
                });
            }
            _ => return None,
        }
    }
    Some(declarations)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\
signatures v1
kernel none none
kernel _ZN1a1kE a::k
    *const *mut [4] unsigned long; size 8, align 8
    Pair<int, (Mode)1>; size 16, align 4
    float (*)(float); size 8, align 8
instance _Z3sumIiEvPT_ sum<unsigned int, 4>
    *mut Opaque; size 0, align 0
";

    #[test]
    fn the_stored_text_reads_back() {
        let declarations = parse(&format!("// a stamp\n{TEXT}")).unwrap();
        assert_eq!(print(&declarations), TEXT);
        let layers = vec![Layer::ConstPointer, Layer::MutPointer, Layer::Array(4)];
        let first = Parameter { layers, base: "unsigned long".into(), size: 8, align: 8 };
        assert_eq!(declarations[1].parameters[0], first);
        assert_eq!((&*declarations[2].name, declarations[2].is_instance), ("sum<unsigned int, 4>", true));
    }

    #[test]
    fn only_this_version_is_read() {
        assert_eq!(parse("signatures v1\n"), Some(Vec::new()));
        for other in [&TEXT.replace("v1", "v2"), "kernel none none\n", ""] {
            assert_eq!(parse(other), None);
        }
    }

    #[test]
    fn damaged_text_is_refused_or_read_without_a_panic() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let mut text = Vec::from_iter(TEXT.chars());
            for _ in 0..random.usize(1..4) {
                let index = random.usize(..text.len());
                text[index] = random.choice([' ', '\n', '[', ']', ';', '*', 'é', '9']).unwrap();
            }
            assert!(parse(&String::from_iter(text)).is_none_or(|declarations| declarations.len() <= 3));
        }
    }
}

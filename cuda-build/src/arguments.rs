//! Turns users' text into arguments that reach the compiler unchanged.
//!
//! We start nvcc without a shell, but nvcc splits option values on commas and then runs its own
//! steps through one, with little escaping. What it would misread is escaped here or refused.

use std::path::Path;

use crate::{Error, Result};

/// What the shell still interprets inside the double quotes that nvcc puts around a path.
const ACTIVE_IN_QUOTES: &str = if cfg!(windows) { "\"%" } else { "\"$`\\" };

/// A path that nvcc only quotes.
pub(crate) fn path(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::invalid(format!("the path {path:?} is not UTF-8")))?;
    refuse("path", text, |c| ACTIVE_IN_QUOTES.contains(c))?;
    Ok(if text.starts_with(['-', '@']) { format!("./{text}") } else { text.to_owned() })
}

/// A directory to search for headers. nvcc splits these on commas and garbles an apostrophe.
pub(crate) fn include_directory(directory: &Path) -> Result<String> {
    let text = path(directory)?;
    refuse("include directory", &text, |c| matches!(c, ',' | '\''))?;
    Ok(if text.is_empty() { ".".into() } else { text })
}

/// A source file. Its name becomes part of comma-separated lists.
pub(crate) fn source(file: &Path) -> Result<String> {
    refuse("file name", &file.file_name().unwrap_or_default().to_string_lossy(), |c| c == ',')?;
    path(file)
}

/// A source that is read before another. nvcc treats its path as it does an include directory.
pub(crate) fn pre_include(file: &Path) -> Result<String> {
    let text = path(file)?;
    refuse("path", &text, |c| matches!(c, ',' | '\''))?;
    Ok(text)
}

pub(crate) fn define(name: &str, value: &str) -> Result<String> {
    let mut characters = name.chars();
    let is_identifier = characters.next().is_some_and(|c| c.is_ascii_alphabetic() || c == '_')
        && characters.all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_identifier {
        return Err(Error::invalid(format!("the macro name {name:?} is not an identifier")));
    }
    let unescapable = if cfg!(windows) { "%\\&|<>^" } else { "$`" };
    refuse(&format!("value of {name}"), value, |c| unescapable.contains(c))?;
    // A backslash is halved by nvcc and again by the shell.
    let escaped = value.replace('\\', r"\\\\").replace('"', "\\\"").replace(',', "\\,");
    Ok(format!("-D{name}={escaped}"))
}

/// A flag from the build script, unless it would defeat the tracking or the choice of output.
pub(crate) fn flag(flag: &str) -> Result<String> {
    let option = flag.split('=').next().unwrap_or(flag);
    let advice = match option {
        _ if option.starts_with("-I") => "use Build::include",
        "--include-path" => "use Build::include",
        "-include" | "--pre-include" => "use #include in the source",
        "-optf" | "--options-file" => "pass each flag with Build::flag",
        "-arch" | "--gpu-architecture" | "-code" | "--gpu-code" | "-gencode" | "--generate-code" => {
            "use Build::architectures"
        }
        "-o" | "--output-file" => "outputs go to OUT_DIR",
        "-dc" | "--device-c" => "use -rdc=true",
        "-rdc" | "--relocatable-device-code" if relocatable(flag).is_none() => "use -rdc=true or -rdc=false",
        _ if flag.contains(' ') => "give each word its own Build::flag, and macros to Build::define",
        _ => return unquoted("flag", flag).map(str::to_owned),
    };
    Err(Error::invalid(format!("the flag {flag:?} is not accepted: {advice}")))
}

/// What `flag` says of relocatable device code, if anything.
pub(crate) fn relocatable(flag: &str) -> Option<bool> {
    flag.strip_prefix("-rdc=").or(flag.strip_prefix("--relocatable-device-code="))?.parse().ok()
}

/// The value of an `-Xcompiler` that `cc` chose or took from `CXXFLAGS`.
pub(crate) fn host_flag(flag: &str) -> Result<String> {
    Ok(unquoted("host compiler flag", flag)?.replace('\\', r"\\").replace(',', "\\,"))
}

/// Text that nvcc may hand to the shell with no quotes at all.
fn unquoted<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    let punctuation = if cfg!(windows) { "-_=+.,:/@\\" } else { "-_=+.,:/@" };
    refuse(what, text, |c| !c.is_alphanumeric() && !punctuation.contains(c))?;
    Ok(text)
}

fn refuse(what: &str, text: &str, is_misread: impl Fn(char) -> bool) -> Result<()> {
    match text.chars().find(|&c| c.is_control() || is_misread(c)) {
        Some(c) => Err(Error::invalid(format!(
            "the {what} {text:?} contains {c:?}, which nvcc cannot pass on to its tools unchanged"
        ))),
        None => Ok(()),
    }
}

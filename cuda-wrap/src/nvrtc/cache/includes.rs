//! Finds the files that a compilation may read, which NVRTC does not report.
//!
//! There is no preprocessor here. Every `#include` counts, whatever `#if` it is under, and so does every file
//! that its name could mean. Too many files cost a miss at worst; too few would give stale code.
//!
//! The search ends at the toolkit's files, which are thousands and name some of their includes by macros. The toolkit
//! is hashed as a whole instead.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::defaults;
use super::hasher::Hasher;
use crate::nvrtc::Program;
use crate::nvrtc::headers::{C_HEADERS, Toolkit};
use crate::nvrtc::program::normalize;

const MAX_FILES: usize = 4096;
const MAX_BYTES: u64 = 64 << 20;
const CLOCK_MACROS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

pub(super) struct Includes {
    /// Where any name is looked for, besides next to the file that has it.
    directories: Vec<PathBuf>,
    toolkit: Toolkit,
    /// Whether a name could mean a header of the toolkit, or one of our C headers.
    uses_defaults: bool,
    pending: Vec<PathBuf>,
    tried: HashSet<PathBuf>,
    /// By their real directories, so that cycles through `..` and links end.
    hashed: HashSet<PathBuf>,
    bytes: u64,
}

impl Includes {
    /// Hashes each file that `program` may include. The error says why they cannot all be known.
    pub(super) fn add_all(hasher: &mut Hasher, program: &Program) -> io::Result<()> {
        let toolkit = Toolkit::find();
        let mut listed: Vec<_> =
            values(&program.options, ["-I", "--include-path"]).map(PathBuf::from).collect();
        listed.extend_from_slice(&toolkit.directories);
        let directories =
            [&[PathBuf::new(), parent(Path::new(&program.name)).to_owned()], &listed[..]].concat();
        let mut this = Self {
            directories,
            toolkit,
            uses_defaults: false,
            pending: Vec::new(),
            tried: HashSet::new(),
            hashed: HashSet::new(),
            bytes: 0,
        };

        for name in values(&program.options, ["-include", "--pre-include"]) {
            this.look_for(name, Path::new(""));
        }
        this.scan(Path::new("an option"), &program.options.join("\n"))?;
        this.scan(Path::new(&program.name), &program.source)?;
        for (name, text) in &program.headers {
            this.scan(Path::new(name), text)?;
        }
        while let Some(path) = this.pending.pop() {
            this.add_file(hasher, &path)?;
        }
        if this.uses_defaults { defaults::add(hasher, &this.toolkit, &listed) } else { Ok(()) }
    }

    fn scan(&mut self, file: &Path, text: &str) -> io::Result<()> {
        let refuse = |what: &str| io::Error::other(format!("{} {what}", file.display()));
        let text = text.replace("\\\n", "");
        if let Some(name) = CLOCK_MACROS.iter().find(|name| text.contains(*name)) {
            return Err(refuse(&format!("uses {name}")));
        }
        let names = included_names(&text).ok_or_else(|| refuse("includes a file that a macro names"))?;
        names.into_iter().for_each(|name| self.look_for(name, parent(file)));
        Ok(())
    }

    fn look_for(&mut self, name: &str, beside: &Path) {
        self.uses_defaults |= C_HEADERS.iter().any(|header| header.names.contains(&name));
        let directories = self.directories.iter().map(PathBuf::as_path).chain([beside]);
        let paths = directories.map(|directory| directory.join(name));
        self.pending.extend(paths.filter(|path| self.tried.insert(path.clone())));
    }

    fn add_file(&mut self, hasher: &mut Hasher, path: &Path) -> io::Result<()> {
        let refuse =
            |why: &dyn ToString| io::Error::other(format!("{}: {}", path.display(), why.to_string()));
        // What we cannot see, NVRTC cannot open. The key changes if it appears.
        let Some(metadata) = fs::metadata(path).ok().filter(|metadata| !metadata.is_dir()) else {
            return Ok(());
        };
        if !metadata.is_file() {
            return Err(refuse(&"this header is not an ordinary file"));
        }
        let directory = Path::new(".").join(parent(path)).canonicalize().map_err(|error| refuse(&error))?;
        let real = directory.join(path.file_name().unwrap_or_default());
        hasher
            .add("file", path.as_os_str().as_encoded_bytes())
            .add("is", real.as_os_str().as_encoded_bytes());
        if self.toolkit.has(&real) {
            self.uses_defaults = true;
            return Ok(());
        }
        if !self.hashed.insert(real) {
            return Ok(());
        }
        self.bytes = self.bytes.saturating_add(metadata.len());
        if self.hashed.len() > MAX_FILES || self.bytes > MAX_BYTES {
            return Err(refuse(&format!("the headers pass {MAX_FILES} files or {} MiB", MAX_BYTES >> 20)));
        }
        let bytes = fs::read(path).map_err(|error| refuse(&error))?;
        if bytes.contains(&0) {
            return Err(refuse(&"this header is UTF-16 or binary"));
        }
        hasher.add("text", &bytes);
        self.scan(path, &normalize(&String::from_utf8_lossy(&bytes)))
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The values of an option, whether they follow at once, after `=` or a space, or as the next option.
fn values<'a>(options: &'a [String], names: [&'a str; 2]) -> impl Iterator<Item = &'a str> {
    let value = move |(index, option): (usize, &'a String)| match names
        .iter()
        .find_map(|name| option.strip_prefix(name))?
    {
        "" => options.get(index + 1).map(String::as_str),
        value => Some(value.strip_prefix('=').unwrap_or(value)),
    };
    // Spaces and quotes around a path may or may not be a part of it.
    options.iter().enumerate().filter_map(value).flat_map(|path| [path, path.trim().trim_matches('"')])
}

/// The names after each `#include` and `__has_include`; `None` if one is not spelled out.
fn included_names(text: &str) -> Option<Vec<&str>> {
    let mut names = Vec::new();
    for (at, word) in text.match_indices("include").chain(text.match_indices("import")) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let after = after.strip_prefix("_next").unwrap_or(after);
        if after.starts_with(|next: char| next.is_alphanumeric() || next == '_') {
            continue;
        }
        let operand = match skip_space(after).strip_prefix('(') {
            Some(operand) if before.ends_with("__has_") => operand,
            _ if follows_hash(before) => after,
            _ => continue,
        };
        match quoted(skip_space(operand)) {
            Some(name) => names.push(name),
            None if is_in_prose(before) => {}
            None => return None,
        }
    }
    Some(names)
}

/// Whether `before` ends in `#`, but for spaces. A comment may hide one.
fn follows_hash(before: &str) -> bool {
    let before = before.trim_end_matches(is_space);
    ["#", "%:", "*/"].iter().any(|end| before.ends_with(end))
}

/// Whether the last line of `before` is plainly a line of a comment.
fn is_in_prose(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let is_starred = line.starts_with("* ") && !before.ends_with("__has_");
    (line.starts_with("//") || line.starts_with("/*") || is_starred) && !line.contains("*/")
}

fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        match text.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

fn is_space(character: char) -> bool {
    character != '\n' && character.is_whitespace()
}

fn quoted(text: &str) -> Option<&str> {
    let (rest, end) = text.strip_prefix('"').zip(Some('"')).or(text.strip_prefix('<').zip(Some('>')))?;
    Some(rest.lines().next()?.split_once(end)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_include_is_found() {
        let spellings = [
            "#include \"a.h\"",
            "int x;\n  #\tinclude<a.h> // \"b.h\"",
            "%:include \"a.h\"",
            "/* */ # /* \n */ include /* \n */ \"a.h\"",
            "#include_next <a.h>",
            "#import \"a.h\"",
            "#if defined(__has_include) && __has_include ( <a.h> )",
        ];
        for text in spellings {
            assert_eq!(included_names(text), Some(vec!["a.h"]), "{text}");
        }
    }

    #[test]
    fn a_name_from_a_macro_is_unknown_and_prose_is_no_include() {
        for text in ["#include NAME", "/* x */ #include NAME", "#define HAS(x) __has_include(x)", "#include"]
        {
            assert_eq!(included_names(text), None, "{text}");
        }
        for text in
            ["// #include it first", "/*\n * #include this\n */", "bool include, included; include(x);"]
        {
            assert_eq!(included_names(text), Some(vec![]), "{text}");
        }
    }

    #[test]
    fn random_text_is_scanned_without_a_panic() {
        let pieces =
            ["#", "include", "__has_", "_next", "(", "<", ">", "\"", "/*", "*/", "//", "\n", " ", "é"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(included_names(&text).unwrap_or_default().iter().all(|name| !name.contains('\n')));
        }
    }
}

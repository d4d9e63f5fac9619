//! A source file and the headers that it includes, found without a compiler.
//!
//! The scan ignores `#if`, so it finds the headers of every architecture, and the same ones on
//! machines with and without nvcc. A header that is in no searched directory belongs to the toolkit
//! or the system.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::cargo::Package;
use crate::text::{self, Digest};
use crate::{Build, Error, Result};

#[derive(Clone)]
pub(crate) struct Source {
    /// Relative to the package's root where it lies below it.
    pub path: PathBuf,
    /// False if an `#include` computes its file name in a way that the scan cannot follow.
    pub is_complete: bool,
    /// No file was read before this.
    pub read_at: SystemTime,
    /// A generated file that nvcc is to read after the source.
    pub epilogue: Option<PathBuf>,
    /// The source, and then its headers.
    files: Vec<Arc<File>>,
    /// The defines and flags, as words for the hash.
    settings: Vec<String>,
}

impl Source {
    /// This source as if `text` stood at its end. `file` is where the text is kept, in `OUT_DIR`.
    pub fn followed_by(&self, file: PathBuf, text: &str) -> Result<Self> {
        text::replace(&file, text.as_bytes())?;
        let mut source = self.clone();
        let real_path = fs::canonicalize(&file).map_err(Error::io("read", &file))?;
        source.files.push(Arc::new(File::read(&file, real_path)?));
        source.epilogue = Some(file);
        Ok(source)
    }

    /// Covers the text of the source and its headers, the defines and the flags, but no path.
    pub fn hash(&self) -> String {
        let mut digest = Digest::default();
        for file in &self.files {
            digest.add(&file.bytes);
        }
        for word in &self.settings {
            digest.add(word);
        }
        digest.hex()
    }

    /// Tells apart the states of the files on this machine. Unlike [`Source::hash`], it does not read a
    /// shared header again for each source.
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest::default();
        for file in &self.files {
            digest.add(file.real_path.as_os_str().as_encoded_bytes()).add(&file.hash);
        }
        digest.hex()
    }

    /// The files that the scan found, with links resolved.
    pub fn real_paths(&self) -> HashSet<&Path> {
        self.files.iter().map(|file| file.real_path.as_path()).collect()
    }

    /// A name for what is compiled from it, which stays the same when other sources come and go.
    pub fn output_name(&self, extension: &str) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let stem: String = stem.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(64).collect();
        let place = Digest::default().add(self.path.as_os_str().as_encoded_bytes()).hex();
        format!("{stem}_{place}.{extension}")
    }

    /// The paths, for a message.
    pub fn list(sources: &[Self]) -> String {
        sources.iter().map(|source| source.path.to_string_lossy()).collect::<Vec<_>>().join(", ")
    }
}

/// A source or a header, as it was read.
struct File {
    real_path: PathBuf,
    bytes: Vec<u8>,
    hash: String,
    includes: Vec<Header>,
    macros: Vec<(String, Header)>,
}

impl File {
    fn read(path: &Path, real_path: PathBuf) -> Result<Self> {
        let bytes = text::read(path)?;
        let (mut includes, mut macros) = (Vec::new(), Vec::new());
        for line in without_comments(&String::from_utf8_lossy(&bytes)).lines() {
            let Some(directive) = line.trim_start().strip_prefix('#') else { continue };
            match split_word(directive) {
                ("include", rest) => includes.extend(Header::parse(rest)),
                ("define", rest) => {
                    let (name, value) = split_word(rest);
                    macros.extend(header_macro(name, value));
                }
                _ => {}
            }
        }
        Ok(Self { real_path, hash: Digest::default().add(&bytes).hex(), bytes, includes, macros })
    }
}

/// Scans the sources of one call, and reads a header that they share once.
pub(crate) struct Scanner<'a> {
    build: &'a Build,
    package: &'a Package,
    started: SystemTime,
    files: HashMap<PathBuf, Arc<File>>,
}

impl<'a> Scanner<'a> {
    pub fn new(build: &'a Build, package: &'a Package) -> Self {
        Self { build, package, started: SystemTime::now(), files: HashMap::new() }
    }

    /// Reads `path` and its headers, and has Cargo watch them all.
    pub fn scan(&mut self, path: &Path) -> Result<Source> {
        let (build, package, read_at) = (self.build, self.package, self.started);
        let path = package.root.join(path);
        let mut scan = Scan {
            scanner: self,
            directories: build.includes.iter().map(|directory| package.root.join(directory)).collect(),
            seen: HashSet::new(),
            files: Vec::new(),
            includes: Vec::new(),
            macros: build.defines.iter().filter_map(|(name, value)| header_macro(name, value)).collect(),
        };
        scan.visit(&path)?;
        scan.follow_includes()?;
        let defines = build.defines.iter().flat_map(|(name, value)| ["define", name, value]);
        let flags = build.flags.iter().flat_map(|flag| ["flag", flag]);
        Ok(Source {
            path: package.relative(&path).to_owned(),
            is_complete: scan.includes.iter().all(|(_, header)| scan.is_defined(header)),
            read_at,
            epilogue: None,
            files: scan.files,
            settings: defines.chain(flags).map(str::to_owned).collect(),
        })
    }

    fn file(&mut self, path: &Path) -> Result<Arc<File>> {
        let real_path = fs::canonicalize(path).map_err(Error::io("read", path))?;
        if let Some(file) = self.files.get(&real_path) {
            return Ok(Arc::clone(file));
        }
        self.package.watch(path)?;
        let file = Arc::new(File::read(path, real_path.clone())?);
        self.files.insert(real_path, Arc::clone(&file));
        Ok(file)
    }
}

/// What follows `#include`.
#[derive(Clone, Debug, PartialEq)]
enum Header {
    Quoted(String),
    Angled(String),
    Macro(String),
}

impl Header {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        if let Some(rest) = text.strip_prefix('"') {
            Some(Self::Quoted(rest.split_once('"')?.0.to_owned()))
        } else if let Some(rest) = text.strip_prefix('<') {
            Some(Self::Angled(rest.split_once('>')?.0.to_owned()))
        } else {
            Some(Self::Macro(split_word(text).0.to_owned()))
        }
    }
}

/// A macro that could serve in `#include NAME`.
fn header_macro(name: &str, value: &str) -> Option<(String, Header)> {
    Header::parse(value)
        .filter(|header| !matches!(header, Header::Macro(_)))
        .map(|header| (name.into(), header))
}

/// The scan of one source.
struct Scan<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    directories: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    files: Vec<Arc<File>>,
    /// Each `#include` not yet settled, with the directory of the file that holds it.
    includes: Vec<(PathBuf, Header)>,
    macros: Vec<(String, Header)>,
}

impl Scan<'_, '_> {
    fn visit(&mut self, path: &Path) -> Result<()> {
        let file = self.scanner.file(path)?;
        if self.seen.insert(file.real_path.clone()) {
            let directory = path.parent().unwrap_or(path);
            self.includes.extend(file.includes.iter().map(|header| (directory.into(), header.clone())));
            self.macros.extend_from_slice(&file.macros);
            self.files.push(file);
        }
        Ok(())
    }

    /// Visits headers until no new one appears. `#include NAME` is tried again in every round, as
    /// any header may define the name.
    fn follow_includes(&mut self) -> Result<()> {
        loop {
            let known = self.seen.len();
            for (directory, header) in std::mem::take(&mut self.includes) {
                for path in self.resolve(&directory, &header) {
                    self.visit(&path)?;
                }
                if matches!(header, Header::Macro(_)) {
                    self.includes.push((directory, header));
                }
            }
            if self.seen.len() == known {
                return Ok(());
            }
        }
    }

    fn is_defined(&self, header: &Header) -> bool {
        matches!(header, Header::Macro(name) if self.macros.iter().any(|(defined, _)| defined == name))
    }

    fn resolve(&self, beside: &Path, header: &Header) -> Vec<PathBuf> {
        let (name, beside) = match header {
            Header::Quoted(name) => (name, Some(beside)),
            Header::Angled(name) => (name, None),
            Header::Macro(name) => {
                let values = self.macros.iter().filter(|(defined, _)| defined == name);
                return values.flat_map(|(_, value)| self.resolve(beside, value)).collect();
            }
        };
        let directories = beside.into_iter().chain(self.directories.iter().map(PathBuf::as_path));
        directories.map(|directory| directory.join(name)).find(|path| path.is_file()).into_iter().collect()
    }
}

/// The leading identifier and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// Joins continued lines and turns each comment into a space.
fn without_comments(text: &str) -> String {
    let joined = text.replace("\\\n", "");
    let mut rest = joined.as_str();
    let mut code = String::new();
    while let Some(start) = rest.find(['/', '"', '\'']) {
        code.push_str(&rest[..start]);
        rest = &rest[start..];
        let (length, is_comment) = token(rest, &code);
        code.push_str(if is_comment { " " } else { &rest[..length] });
        rest = &rest[length..];
    }
    code + rest
}

/// The length of the comment, literal or lone character that starts `text`, and whether to blank it.
fn token(text: &str, before: &str) -> (usize, bool) {
    let through =
        |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
    let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
    if text.starts_with("//") {
        (text.find('\n').unwrap_or(text.len()), true)
    } else if text.starts_with("/*") {
        (through(2, "*/"), true)
    } else if text.starts_with('"') && matches!(word, "R" | "LR" | "uR" | "UR" | "u8R") {
        let delimiter = text[1..].split('(').next().unwrap_or("");
        (through(1, &format!("){delimiter}\"")), true)
    } else if text.starts_with('/')
        || (text.starts_with('\'') && word.starts_with(|c: char| c.is_ascii_digit()))
    {
        (1, false)
    } else {
        (literal_length(text.as_bytes()).unwrap_or(1), false)
    }
}

/// The length of a string or character literal, if it ends on its line.
fn literal_length(text: &[u8]) -> Option<usize> {
    let mut index = 1;
    loop {
        match *text.get(index)? {
            b'\n' => return None,
            b'\\' => index += 2,
            byte if byte == text[0] => return Some(index + 1),
            _ => index += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comment_marks_inside_literals_hide_nothing() {
        for code in
            [r#"f("/*");"#, r#"f("\"/*");"#, r#"f('"', "/*");"#, r#"f(1'000, "'/*");"#, "#error don't"]
        {
            let text = format!("{code}\n#include <a>\n");
            assert_eq!(without_comments(&text), text);
        }
    }

    #[test]
    fn comments_and_raw_strings_hold_no_directives() {
        assert_eq!(without_comments("a/*\n#include <a>\n*/b// c \\\n#include <b>\nd"), "a b \nd");
        assert_eq!(without_comments("R\"x(\n#include <a>\n)\"/*)x\";"), "R ;");
    }

    #[test]
    fn any_text_is_scanned_and_stripping_never_grows_it() {
        let pieces = ["/", "*", "\"", "'", "\\", "\n", "R", "(", ")", "é", "1", "<", ">", " "];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(without_comments(&text).len() <= text.len(), "{text:?}");
            if let Some(Header::Quoted(name) | Header::Angled(name)) = Header::parse(&text) {
                assert!(text.contains(&name));
            }
        }
    }
}

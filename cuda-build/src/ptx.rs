//! Joins the relocatable PTX of several files into one module, by a linker's rules.
//!
//! A file's private names are changed where another file has them too. Of the items that share a public
//! name, one is kept: the strong definition, or the first weak one, or else a declaration. PTX wants a name
//! declared before its use, so prototypes come first, then variables, then the functions' bodies.
//!
//! It reads nvcc's layout, where every item starts a line. Line numbers are kept, and DWARF sections are not.

use std::collections::{HashMap, HashSet};

use crate::{Architecture, Error, ErrorKind, Result};

/// The architecture in the `.target` line.
pub(crate) fn target(text: &str) -> Option<Architecture> {
    let targets = text.lines().find_map(|line| line.trim_start().strip_prefix(".target"))?;
    Architecture::parse(targets.split(',').next()?).ok()
}

pub(crate) fn join(texts: &[&str]) -> Result<String> {
    let mut joined = Module::default();
    let mut modules = Vec::new();
    for text in texts {
        let mut module = Module::parse(text, joined.last_file)?;
        joined.last_file = module.last_file;
        joined.header = std::mem::take(&mut module.header);
        joined.trailer += &module.trailer;
        modules.push(module.items);
    }
    rename_private_items(&mut modules);
    let items: Vec<_> = modules.into_iter().flatten().collect();
    let kept = resolve(&items)?;
    let declared: HashSet<_> =
        items.iter().filter(|item| !item.is_definition()).map(|item| &item.name).collect();

    let mut text = joined.header;
    for item in &kept {
        if item.kind == Kind::Function || (item.kind == Kind::Kernel && declared.contains(&item.name)) {
            text += &item.prototype();
        }
    }
    let variables = || kept.iter().copied().filter(|item| item.kind == Kind::Variable);
    let mut unwritten = variables().map(|item| (item.name.as_str(), item)).collect();
    for variable in variables() {
        write_variable(&variable.name, &mut unwritten, &mut text);
    }
    for item in kept.iter().filter(|item| item.kind != Kind::Variable && item.is_definition()) {
        text.extend(["\n", &item.text]);
    }
    Ok(text + &joined.trailer)
}

#[derive(Default)]
struct Module {
    header: String,
    items: Vec<Item>,
    /// The lines that name no new symbol, such as `.file` and `.alias`.
    trailer: String,
    /// The highest number of a `.file` so far.
    last_file: u32,
}

impl Module {
    /// The numbers of its source files are raised by `files_before`.
    fn parse(text: &str, files_before: u32) -> Result<Self> {
        let mut module = Self { last_file: files_before, ..Self::default() };
        let (mut item, mut depth) = (String::new(), 0);
        for line in text.lines().map(without_comment).filter(|line| !line.is_empty()) {
            let mut words = line.split_whitespace();
            match words.next().unwrap_or_default() {
                ".version" | ".address_size" => module.header.extend([line, "\n"]),
                ".target" => module.header.extend([line.split(',').next().unwrap_or(line), "\n"]),
                ".file" => {
                    let number = files_before + file_number(words.next(), line)?;
                    module.last_file = module.last_file.max(number);
                    let name = line.find('"').map_or("", |start| &line[start..]);
                    module.trailer += &format!(".file {number} {name}\n");
                }
                ".loc" => {
                    let number = files_before + file_number(words.next(), line)?;
                    // What follows the column refers to a DWARF section.
                    let place: Vec<_> = words.take(2).map(|word| word.trim_end_matches(',')).collect();
                    item += &format!("\t.loc {number} {}\n", place.join(" "));
                }
                _ => {
                    item.extend([line, "\n"]);
                    depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
                    if depth == 0 && line.ends_with([';', '}']) {
                        module.add(std::mem::take(&mut item))?;
                    }
                }
            }
        }
        if item.is_empty() { Ok(module) } else { Err(unreadable(&item)) }
    }

    fn add(&mut self, text: String) -> Result<()> {
        match text.split_whitespace().next() {
            Some(".section") => {}
            Some(".alias" | ".pragma") => self.trailer += &text,
            _ => self.items.push(Item::parse(text)?),
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Variable,
    Function,
    Kernel,
}

#[derive(Clone, Copy, PartialEq)]
enum Linkage {
    Private,
    External,
    Weak,
    Strong,
}

/// The declaration or definition of one name.
struct Item {
    name: String,
    kind: Kind,
    linkage: Linkage,
    text: String,
}

impl Item {
    fn parse(text: String) -> Result<Self> {
        let linkage = match text.split_whitespace().next() {
            Some(".extern") => Linkage::External,
            Some(".weak" | ".common") => Linkage::Weak,
            Some(".visible") => Linkage::Strong,
            _ => Linkage::Private,
        };
        // The name is the first one outside parentheses, which hold attributes and return values.
        let (mut kind, mut depth) = (Kind::Variable, 0);
        let name = tokens(&text).find(|&token| {
            match token {
                "(" => depth += 1,
                ")" => depth -= 1,
                ".func" => kind = Kind::Function,
                ".entry" => kind = Kind::Kernel,
                _ => {}
            }
            depth == 0 && is_name(token)
        });
        let name = name.ok_or_else(|| unreadable(&text))?.to_owned();
        Ok(Self { name, kind, linkage, text })
    }

    fn is_definition(&self) -> bool {
        match self.kind {
            Kind::Variable => self.linkage != Linkage::External,
            Kind::Function | Kind::Kernel => self.text.ends_with("}\n"),
        }
    }

    /// Which of two items with one name is kept. Dynamic shared memory is only ever declared, and needs the
    /// strictest alignment of any file.
    fn rank(&self) -> (bool, bool, u32) {
        if self.is_definition() {
            return (true, self.linkage == Linkage::Strong, 0);
        }
        let alignment = self.text.split_whitespace().skip_while(|&word| word != ".align").nth(1);
        (false, false, alignment.and_then(|bytes| bytes.parse().ok()).unwrap_or(0))
    }

    fn prototype(&self) -> String {
        let head = self.text.split(['{', ';']).next().unwrap_or_default();
        // A kernel's directives, such as `.maxntid`, belong to its definition.
        let end = if self.kind == Kind::Kernel { head.find(')').map(|at| at + 1) } else { None };
        format!("{};\n", head[..end.unwrap_or(head.len())].trim_end())
    }
}

/// Gives `$` and its file's number to each private name that another file has too.
fn rename_private_items(modules: &mut [Vec<Item>]) {
    let mut users = HashMap::<String, HashSet<usize>>::new();
    for (index, items) in modules.iter().enumerate() {
        for item in items {
            users.entry(item.name.clone()).or_default().insert(index);
        }
    }
    for (index, items) in modules.iter_mut().enumerate() {
        let mut names = HashMap::new();
        for item in
            items.iter().filter(|item| item.linkage == Linkage::Private && users[&item.name].len() > 1)
        {
            let mut name = format!("{}$file{index}", item.name);
            while users.contains_key(&name) {
                name.push('$');
            }
            names.insert(item.name.clone(), name);
        }
        let renamed =
            |text: &str| tokens(text).map(|token| names.get(token).map_or(token, String::as_str)).collect();
        for item in items.iter_mut().filter(|item| names.keys().any(|name| item.text.contains(name))) {
            (item.name, item.text) = (renamed(&item.name), renamed(&item.text));
        }
    }
}

/// One item for each name, in the order in which the names first appear.
fn resolve(items: &[Item]) -> Result<Vec<&Item>> {
    let (mut kept, mut places) = (Vec::new(), HashMap::new());
    for item in items {
        let place = *places.entry(&item.name).or_insert(kept.len());
        match kept.get_mut(place) {
            None => kept.push(item),
            Some(rival) if item.rank() > rival.rank() => *rival = item,
            Some(_) if item.is_definition() && item.linkage == Linkage::Strong => {
                return Err(Error::new(ErrorKind::Compile, format!("two files define {}", item.name)));
            }
            Some(_) => {}
        }
    }
    Ok(kept)
}

/// Writes a variable after those whose addresses are in its initialiser.
fn write_variable(name: &str, unwritten: &mut HashMap<&str, &Item>, text: &mut String) {
    let Some(variable) = unwritten.remove(name) else { return };
    for name in tokens(&variable.text).filter(|token| is_name(token)) {
        write_variable(name, unwritten, text);
    }
    *text += &variable.text;
}

/// Cuts text into words and single other characters. A dot starts a new word.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_inner = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let mut end = first.len_utf8();
        if is_inner(first) || matches!(first, '.' | '%') {
            end += text[end..].find(|c| !is_inner(c)).unwrap_or(text.len() - end);
        }
        let token;
        (token, text) = text.split_at(end);
        Some(token)
    })
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '$' | '%'))
}

fn without_comment(line: &str) -> &str {
    let is_outside_quotes = |&at: &usize| line[..at].matches('"').count().is_multiple_of(2);
    let start = line.match_indices("//").map(|(at, _)| at).find(is_outside_quotes);
    line[..start.unwrap_or(line.len())].trim_end()
}

fn file_number(word: Option<&str>, line: &str) -> Result<u32> {
    word.and_then(|word| word.parse::<u16>().ok()).map(u32::from).ok_or_else(|| unreadable(line))
}

fn unreadable(text: &str) -> Error {
    let line = text.lines().next().unwrap_or_default();
    Error::new(ErrorKind::Toolkit, format!("nvcc's PTX has an item that is not understood: {line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strong_definition_replaces_a_weak_one_and_two_are_an_error() {
        let [weak, strong] = [".weak .func f()\n{\nexit;\n}\n", ".visible .func f()\n{\nret;\n}\n"];
        for texts in [[weak, strong, weak], [".extern .func f();\n", strong, weak]] {
            assert_eq!(join(&texts).unwrap(), format!(".visible .func f();\n\n{strong}"));
        }
        assert_eq!(join(&[strong, weak, strong]).unwrap_err().to_string(), "two files define f");
    }

    #[test]
    fn a_private_name_gives_way_to_a_public_one() {
        let private = ".global .u32 x;\n.global .u64 p = x;\n";
        let public = ".visible .global .attribute(.managed) .u32 x;\n";
        assert_eq!(join(&[private, public]).unwrap(), private.replace('x', "x$file0") + public);
    }

    #[test]
    fn lines_keep_their_files() {
        let file = |name| {
            format!(
                ".entry {name}()\n{{\n.loc 1 2 3, function_name $L, inlined_at 1 1 1\n}}\n\
                 .file 1 \"//{{{name}\" // {{\n.section .debug_str\n{{\n$L:\n.b8 0\n}}\n"
            )
        };
        assert_eq!(
            join(&[&file("a"), &file("b")]).unwrap(),
            "\n.entry a()\n{\n\t.loc 1 2 3\n}\n\n.entry b()\n{\n\t.loc 2 2 3\n}\n.file 1 \"//{a\"\n.file 2 \"//{b\"\n"
        );
    }

    #[test]
    fn any_text_is_cut_into_tokens_and_joined_or_refused() {
        let pieces = [
            ".func ", ".entry ", ".weak ", ".file 1", ".loc ", "a", "é", "(", ")", "{", "}", ";", "\n", "\"",
            "//",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: String =
                (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(tokens(&text).collect::<String>(), text);
            assert!(join(&[&text, &text]).err().is_none_or(|error| error.kind() == ErrorKind::Toolkit));
        }
    }
}

//! A recursive-descent parser. This file has the token cursor and the statements of module scope.

mod body;
mod declaration;
mod expression;
mod function;
mod header;
mod operand;
mod scope;

use std::collections::HashMap;
use std::fmt::Display;

use super::lexer::{Lexer, Token};
use super::limits::{self, Limit};
use super::syntax::{Module, Origin};
use super::variable::Target;
use super::{LoadError, MAX_TEXT_BYTES};
use scope::Scopes;

/// How deep blocks, expressions and initialisers may nest.
const MAX_NESTING: u32 = 64;

type Result<T = ()> = std::result::Result<T, LoadError>;

/// Parses `text` as a driver of `driver_version` (such as 13000) does.
pub(crate) fn parse(text: &str, driver_version: u32) -> Result<Module> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(LoadError::too_long());
    }
    let mut lexer = Lexer::new(text);
    let token = lexer.next();
    let mut parser = Parser {
        lexer,
        token,
        previous_line: 1,
        depth: 0,
        module: Module::default(),
        scopes: Scopes::new(),
        initialised_bytes: 0,
        initialised_addresses: 0,
        operands: 0,
        source: None,
        inlined: HashMap::new(),
    };
    parser.header(driver_version)?;
    ascii_only(text)?;
    while parser.token != Token::End {
        parser.module_statement()?;
    }
    let (mut variables, mut module) = (std::mem::take(&mut parser.module.variables), parser.module);
    for pointer in variables.iter_mut().flat_map(|variable| &mut variable.initial.pointers) {
        if let Target::Function(index) = &mut pointer.target {
            *index = module.aliased(*index);
        }
    }
    module.functions.shrink_to_fit();
    variables.shrink_to_fit();
    Ok(Module { variables, ..module })
}

/// The driver refuses any other character, even in a comment.
fn ascii_only(text: &str) -> Result {
    if text.is_ascii() {
        return Ok(());
    }
    let other = |(line, text): (u32, &str)| Some((line, text.chars().find(|letter| !letter.is_ascii())?));
    (1..).zip(text.lines()).find_map(other).map_or(Ok(()), |(line, letter)| {
        Err(LoadError::at(line, format_args!("`{}` is not ASCII", letter.escape_default())))
    })
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The next token.
    token: Token<'a>,
    /// The line of the token last taken.
    previous_line: u32,
    depth: u32,
    module: Module,
    scopes: Scopes<'a>,
    /// The size of all initialisers so far.
    initialised_bytes: usize,
    /// How many addresses they hold.
    initialised_addresses: usize,
    /// How many operands the current instruction has so far, at any depth.
    operands: usize,
    /// What the last `.loc` said, as an index into [`Module::origins`].
    source: Option<u32>,
    /// The outermost call of each file, line and column of this function that was last seen inlined.
    inlined: HashMap<[u32; 3], (u32, u32)>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        self.previous_line = self.lexer.line;
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// The token after the next.
    fn second(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    /// An error in what was last taken.
    fn error(&self, cause: impl Display) -> LoadError {
        LoadError::at(self.previous_line, cause)
    }

    fn within(&self, limit: Limit, count: usize) -> Result {
        limit.check(count).map_err(|cause| self.error(cause))
    }

    /// Checks that the module can take one more function or variable.
    fn room_for_symbol(&self) -> Result {
        let Module { functions, variables, shared, .. } = &self.module;
        self.within(limits::SYMBOLS, functions.len() + variables.len() + shared.len() + 1)
    }

    fn too_deep(&self) -> LoadError {
        self.error(format_args!("nested more than {MAX_NESTING} deep"))
    }

    /// An error in the next token.
    fn expected(&self, what: impl Display) -> LoadError {
        LoadError::at(self.lexer.line, format_args!("syntax error: expected {what}, found {}", self.token))
    }

    fn take(&mut self, token: Token<'_>) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    fn take_mark(&mut self, mark: char) -> bool {
        self.take(Token::Mark(mark))
    }

    fn take_dotted(&mut self) -> Option<&'a str> {
        let Token::Dotted(word) = self.token else { return None };
        self.advance();
        Some(word)
    }

    fn mark(&mut self, mark: char) -> Result {
        if self.take_mark(mark) { Ok(()) } else { Err(self.expected(Token::Mark(mark))) }
    }

    fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.token else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    fn string(&mut self) -> Result<&'a str> {
        let Token::Text(text) = self.token else { return Err(self.expected("a string")) };
        self.advance();
        Ok(text)
    }

    /// Parses one or more items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take_mark(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses any number of items with commas between them, and the mark that ends them.
    fn list_until<T>(&mut self, end: char, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.token == Token::Mark(end) { Vec::new() } else { self.list(item)? };
        self.mark(end)?;
        Ok(items)
    }

    /// Passes all tokens up to and including `end`.
    fn skip_past(&mut self, end: char) -> Result {
        while !self.take_mark(end) {
            if matches!(self.token, Token::End | Token::Unclosed) {
                return Err(self.expected(Token::Mark(end)));
            }
            self.advance();
        }
        Ok(())
    }

    /// Parses one level deeper. Every recursion goes through here, which bounds the stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn module_statement(&mut self) -> Result {
        if self.annotation()? {
            return Ok(());
        }
        // Linkage matters only between modules. Within one, even a weak or common symbol has a single definition.
        let linkage = self.token;
        if matches!(linkage, Token::Dotted("extern" | "visible" | "weak" | "common")) {
            self.advance();
        }
        if linkage == Token::Dotted("common") && self.token != Token::Dotted("global") {
            return Err(self.expected("`.global` after `.common`"));
        }
        let external = linkage == Token::Dotted("extern");
        match self.token {
            Token::Dotted("entry" | "func") => self.function(),
            Token::Dotted("global" | "const" | "shared") => self.variables(external),
            Token::Dotted("alias") => self.alias(),
            _ => Err(self.expected("a function, a variable or a directive")),
        }
    }

    /// Parses a directive for debuggers or optimisers, if one is next.
    fn annotation(&mut self) -> Result<bool> {
        let Token::Dotted(directive @ ("file" | "loc" | "section" | "pragma")) = self.token else {
            return Ok(false);
        };
        self.advance();
        match directive {
            "file" => self.file()?,
            "loc" => self.location()?,
            "section" => self.skip_past('}')?,
            _ => drop(self.list_until(';', |parser| parser.string().map(drop))?),
        }
        Ok(true)
    }

    fn file(&mut self) -> Result {
        let (number, name) = (self.count()?, self.string()?);
        self.module.files.insert(number, name.to_owned());
        self.within(limits::FILES, self.module.files.len())?;
        while self.take_mark(',') {
            self.integer()?;
        }
        Ok(())
    }

    fn location(&mut self) -> Result {
        let (place @ [file, line, _], mut inlined_at) = (self.place()?, None);
        while self.take_mark(',') {
            if self.name()? == "inlined_at" {
                let call @ [file, line, _] = self.place()?;
                inlined_at = Some(self.inlined.get(&call).copied().unwrap_or((file, line)));
            } else {
                let _function_name = (self.advance(), self.addend()?);
            }
        }
        match inlined_at {
            Some(call) => self.inlined.insert(place, call),
            None => self.inlined.remove(&place),
        };
        let (origin, origins) = (Origin { place: (file, line), inlined_at }, &mut self.module.origins);
        if origins.last() != Some(&origin) {
            origins.push(origin);
        }
        self.source = Some(origins.len() as u32 - 1);
        Ok(())
    }

    /// Parses a file number, a line and a column.
    fn place(&mut self) -> Result<[u32; 3]> {
        Ok([self.count()?, self.count()?, self.count()?])
    }
}

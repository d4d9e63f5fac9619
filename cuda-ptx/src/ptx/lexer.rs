//! Splits PTX into tokens.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// An identifier or an opcode.
    Name(&'a str),
    /// A directive, type or modifier, without its dot.
    Dotted(&'a str),
    /// A numeric literal, not yet checked.
    Number(&'a str),
    /// The inside of a quoted string.
    Text(&'a str),
    /// Any other character.
    Mark(char),
    /// A comment or string that never ends.
    Unclosed,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(text) | Self::Number(text) => write!(f, "`{text:.80}`"),
            Self::Dotted(text) => write!(f, "`.{text:.80}`"),
            Self::Text(_) => f.write_str("a string"),
            Self::Mark(mark) => write!(f, "`{}`", mark.escape_default()),
            Self::Unclosed => f.write_str("an unclosed comment or string"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The line of the token last returned.
    pub line: u32,
}

/// The length in bytes of the `.version`, `.target` and `.address_size` directives that start a well-formed module.
/// A linker that joins several modules keeps only the first such header.
#[must_use]
pub fn header_len(text: &str) -> usize {
    let mut lexer = Lexer::new(text);
    loop {
        let end = lexer.at;
        match lexer.next() {
            Token::Dotted("version" | "target" | "address_size") => {}
            Token::Number(_) | Token::Name(_) | Token::Mark(',') => {}
            _ => return end,
        }
    }
}

fn is_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, line: 1 }
    }

    /// Where the token last returned ends.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn next(&mut self) -> Token<'a> {
        if !self.skip_blanks() {
            return Token::Unclosed;
        }
        let start = self.at;
        match (self.byte(0), self.byte(1)) {
            (b'0'..=b'9', _) => Token::Number(self.number()),
            (b'.', b'0'..=b'9') if self.is_fraction() => Token::Number(self.number()),
            (b'"', _) => self.string(),
            (b'.', next) if is_word(next) => {
                self.word(1);
                while (self.byte(0), self.byte(1)) == (b':', b':') {
                    self.word(2);
                }
                Token::Dotted(&self.text[start + 1..self.at])
            }
            (first, next) if is_word(first) || (first == b'%' && is_word(next)) => {
                self.word(1);
                Token::Name(&self.text[start..self.at])
            }
            _ => self.text[start..].chars().next().map_or(Token::End, |mark| {
                self.at += mark.len_utf8();
                Token::Mark(mark)
            }),
        }
    }

    /// The byte this far ahead, or NUL past the end.
    fn byte(&self, ahead: usize) -> u8 {
        let (bytes, at) = (self.text.as_bytes(), self.at + ahead);
        if at < bytes.len() { bytes[at] } else { 0 }
    }

    /// Passes `prefix` bytes and the word characters after them.
    fn word(&mut self, prefix: usize) {
        self.at += prefix;
        while is_word(self.byte(0)) {
            self.at += 1;
        }
    }

    /// Passes white space and comments, and tells whether every comment was closed.
    fn skip_blanks(&mut self) -> bool {
        loop {
            match self.byte(0) {
                b'\n' => (self.at, self.line) = (self.at + 1, self.line + 1),
                b' ' | b'\t' | b'\r' | b'\x0c' => self.at += 1,
                b'/' | b'#'
                    if ["//", "#line", "# "].iter().any(|start| self.text[self.at..].starts_with(start)) =>
                {
                    let rest = &self.text[self.at..];
                    self.at += rest.find('\n').unwrap_or(rest.len());
                }
                b'/' if self.byte(1) == b'*' => {
                    let Some((comment, _)) = self.text[self.at + 2..].split_once("*/") else { return false };
                    self.line += comment.matches('\n').count() as u32;
                    self.at += comment.len() + 4;
                }
                _ => return true,
            }
        }
    }

    /// Tells `.5` from a modifier such as `.2d` or `.32x32b`.
    fn is_fraction(&self) -> bool {
        let after = (1..).map(|ahead| self.byte(ahead)).find(|byte| !byte.is_ascii_digit());
        after.is_some_and(|byte| !is_word(byte) || byte.eq_ignore_ascii_case(&b'e'))
    }

    fn number(&mut self) -> &'a str {
        let start = self.at;
        let decimal = !matches!(self.byte(1).to_ascii_lowercase(), b'x' | b'f' | b'd' | b'b');
        self.word(0);
        if decimal && self.byte(0) == b'.' {
            self.word(1);
        }
        if decimal && self.text[..self.at].ends_with(['e', 'E']) && matches!(self.byte(0), b'+' | b'-') {
            self.word(1);
        }
        &self.text[start..self.at]
    }

    fn string(&mut self) -> Token<'a> {
        let rest = &self.text[self.at + 1..];
        match rest.find(['"', '\n']) {
            Some(length) if rest.as_bytes()[length] == b'"' => {
                self.at += length + 2;
                Token::Text(&rest[..length])
            }
            _ => Token::Unclosed,
        }
    }
}

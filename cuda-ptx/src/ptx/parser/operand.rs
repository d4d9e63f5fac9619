//! The operands of instructions.

use super::{Parser, Result};
use crate::ptx::lexer::Token;
use crate::ptx::limits;
use crate::ptx::syntax::{Literal, Operand};

impl<'a> Parser<'a> {
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        self.operands += 1;
        self.within(limits::OPERANDS, self.operands)?;
        let first = self.nested(Self::single)?;
        if !self.take_mark('|') {
            return Ok(first);
        }
        Ok(Operand::Pair(Box::new([first, self.named()?])))
    }

    fn single(&mut self) -> Result<Operand<'a>> {
        match self.token {
            Token::Mark('[') => self.address(),
            Token::Mark('{') => {
                self.advance();
                self.list_until('}', Self::operand).map(Operand::Vector)
            }
            Token::Mark('(') if !self.is_expression_in_parentheses() => {
                self.advance();
                self.list_until(')', Self::operand).map(Operand::List)
            }
            Token::Mark('!') if matches!(self.second(), Token::Name(_)) => {
                self.advance();
                match self.named()? {
                    Operand::Register(register) if register.bits == 1 => Ok(Operand::Not(register)),
                    _ => Err(self.error("`!` needs a predicate")),
                }
            }
            Token::Name(name) if name != "WARP_SZ" => {
                let base = self.named()?;
                if self.token == Token::Mark('[') {
                    return self.element(name, base);
                }
                Ok(match self.addend()? {
                    Some(addend) => Operand::Sum(Box::new(base), addend),
                    None => base,
                })
            }
            Token::Name(_) | Token::Number(_) | Token::Mark('(' | '-' | '+' | '~' | '!') => {
                self.expression().map(Operand::Literal)
            }
            _ => Err(self.expected("an operand")),
        }
    }

    /// Tells `(1 << 4)` from the arguments of a call. `(1)` may be either, and passes as an expression.
    fn is_expression_in_parentheses(&self) -> bool {
        let mut lexer = self.lexer.clone();
        let mut empty = true;
        loop {
            match lexer.next() {
                Token::Mark(')') => return !empty,
                Token::Mark(',' | ';') | Token::End | Token::Unclosed => return false,
                Token::Name(name) if name != "WARP_SZ" => return false,
                _ => empty = false,
            }
        }
    }

    fn address(&mut self) -> Result<Operand<'a>> {
        self.advance();
        Ok(match <[_; 1]>::try_from(self.list_until(']', Self::operand)?) {
            Ok([inner]) => Operand::Address(Box::new(inner)),
            Err(parts) => parts.try_into().map_or(Operand::Opaque, Operand::Texel),
        })
    }

    /// Parses the index of `array[1]`, which is the address of that element.
    fn element(&mut self, name: &str, array: Operand<'a>) -> Result<Operand<'a>> {
        let bytes = self
            .scopes
            .element_bytes(name)
            .ok_or_else(|| self.error(format_args!("`{name}` is no array")))?;
        self.mark('[')?;
        let index = self.operand()?;
        self.mark(']')?;
        let Operand::Literal(Literal::Integer(index)) = index else { return Ok(Operand::Opaque) };
        Ok(Operand::Address(Box::new(Operand::Sum(Box::new(array), index.wrapping_mul(bytes as u64)))))
    }

    /// Parses a name and its component, if it has one. A name that is not declared may yet be a label.
    pub(super) fn named(&mut self) -> Result<Operand<'a>> {
        let name = self.name()?;
        if name == "_" {
            return Ok(Operand::Sink);
        }
        let line = self.previous_line;
        let meaning = self.scopes.look_up(name).map_err(|cause| self.error(cause))?;
        Ok(match (meaning, self.take_dotted()) {
            (None, component) if name.starts_with('%') => Operand::Special(name, component),
            (None, _) => Operand::Label(self.scopes.refer(name, line)?),
            (Some(meaning), None) => meaning,
            (Some(Operand::Vector(elements)), Some(component)) => {
                let index =
                    ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|known| *known == component);
                let element = index.and_then(|index| elements.get(index % 4)).cloned();
                element.ok_or_else(|| self.error(format_args!("`{name}` has no element `.{component}`")))?
            }
            // The byte selectors of the video instructions.
            (Some(_), Some(_)) => Operand::Opaque,
        })
    }
}

//! The statements inside a function.

use super::{Parser, Result};
use crate::ptx::lexer::Token;
use crate::ptx::limits;
use crate::ptx::syntax::{Instruction, Label, Operand, Position, Register};

impl Parser<'_> {
    /// Parses statements up to and including a closing brace.
    pub(super) fn block(&mut self) -> Result {
        while !self.take_mark('}') {
            if !self.annotation()? {
                self.statement()?;
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result {
        match self.token {
            Token::Mark('{') => {
                self.advance();
                self.scopes.open();
                self.nested(Self::block)?;
                self.scopes.close();
                Ok(())
            }
            Token::Dotted("reg" | "local" | "param" | "shared" | "global" | "const") => self.variables(false),
            Token::Dotted("extern") if self.second() == Token::Dotted("shared") => {
                self.advance();
                self.variables(true)
            }
            Token::Name(_) if self.second() == Token::Mark(':') => self.label(),
            Token::Name(_) | Token::Mark('@') => self.instruction(),
            _ => Err(self.expected("an instruction, a declaration or `}`")),
        }
    }

    fn label(&mut self) -> Result {
        let name = self.name()?;
        self.mark(':')?;
        let label = if self.take(Token::Dotted("branchtargets")) {
            let targets = self.list(|parser| {
                let target = parser.name()?;
                Ok(parser.scopes.refer(target, parser.previous_line)? as u32)
            })?;
            self.mark(';')?;
            Label::Table(targets[0]..targets[0] + targets.len() as u32)
        } else if matches!(self.token, Token::Dotted("callprototype" | "calltargets")) {
            // The call itself is checked against the function that it reaches.
            self.skip_past(';')?;
            Label::Prototype
        } else {
            Label::Code(self.scopes.instructions.len as u32)
        };
        self.scopes.define_label(name, label).map_err(|cause| self.error(cause))
    }

    fn instruction(&mut self) -> Result {
        let guard = self.guard()?;
        let opcode = self.name()?;
        let position = Position { line: self.previous_line, source: self.source };
        let mut modifiers = Vec::new();
        while let Some(modifier) = self.take_dotted() {
            modifiers.push(modifier);
            self.within(limits::MODIFIERS, modifiers.len())?;
        }
        self.operands = 0;
        let mut operands = self.list_until(';', Self::operand)?;
        // These end with a label, whose name may start with `%` like that of a special register.
        if let ("bra" | "brx" | "call", Some(last)) = (opcode, operands.last_mut())
            && let Operand::Special(name, None) = *last
        {
            *last = Operand::Label(self.scopes.refer(name, position.line)?);
        }
        self.scopes.instructions.push(&Instruction { position, guard, opcode, modifiers, operands });
        Ok(())
    }

    fn guard(&mut self) -> Result<Option<(Register, bool)>> {
        if !self.take_mark('@') {
            return Ok(None);
        }
        let wanted = !self.take_mark('!');
        match self.named()? {
            Operand::Register(register @ Register { bits: 1, .. }) => Ok(Some((register, wanted))),
            _ => Err(self.error("a guard must be a declared predicate")),
        }
    }
}

//! The signatures of kernels and functions.

use super::scope::{Shape, duplicate};
use super::{Parser, Result};
use crate::ptx::Type;
use crate::ptx::lexer::Token;
use crate::ptx::syntax::{Bounds, Function, Operand, Slot, Symbol};

/// The most bytes of parameters that a kernel may have, as on a GPU.
const MAX_PARAMETER_BYTES: usize = 32764;

impl<'a> Parser<'a> {
    pub(super) fn function(&mut self) -> Result {
        let is_kernel = self.advance() == Token::Dotted("entry");
        let mut function = Function { is_kernel, line: self.previous_line, ..Function::default() };
        (self.source, self.inlined) = Default::default();
        self.scopes.open();
        if !is_kernel {
            function.results = self.parameters(false)?;
        }
        let name = self.name()?;
        function.name = name.into();
        function.parameters = self.parameters(is_kernel)?;
        function.bounds = Some(self.tuning()?).filter(|bounds| *bounds != Bounds::default()).map(Box::new);
        let index = self.declare_function(name, is_kernel)?;
        let defined = self.take_mark('{');
        if defined {
            if self.module.functions[index].body.is_some() {
                return Err(self.error(duplicate(name)));
            }
            self.block()?;
        } else if !self.take_mark(';') {
            return Err(self.expected("`{` or `;`"));
        }
        self.scopes.close();
        function.body = Some(self.scopes.finish()?).filter(|_| defined);
        if self.module.functions[index].body.is_none() {
            self.module.functions[index] =
                Function { alias_of: self.module.functions[index].alias_of, ..function };
        }
        Ok(())
    }

    /// Returns the index of the function with this name, which is added if it is new.
    fn declare_function(&mut self, name: &'a str, is_kernel: bool) -> Result<usize> {
        let functions = &self.module.functions;
        match self.scopes.in_module(name) {
            Some(&Operand::Symbol(Symbol::Function(index))) if functions[index].is_kernel == is_kernel => {
                Ok(index)
            }
            Some(_) => Err(self.error(duplicate(name))),
            None => {
                let index = functions.len();
                self.room_for_symbol()?;
                self.scopes.define_in_module(name, Symbol::Function(index));
                self.module.functions.push(Function { is_kernel, ..Function::default() });
                Ok(index)
            }
        }
    }

    /// Parses `.alias name, function;`.
    pub(super) fn alias(&mut self) -> Result {
        self.advance();
        let alias = self.name()?;
        self.mark(',')?;
        let name = self.name()?;
        let function = |name| match self.scopes.in_module(name) {
            Some(&Operand::Symbol(Symbol::Function(index))) if !self.module.functions[index].is_kernel => {
                Ok(index)
            }
            _ => Err(self.error(format_args!("`{name}` is not a function"))),
        };
        let (declared, index) = (function(alias)?, function(name)?);
        if self.module.functions[declared].body.is_some() {
            return Err(self.error(duplicate(alias)));
        }
        self.module.functions[declared].alias_of = Some(index as u32);
        self.mark(';')
    }

    /// Parses a list of parameters or results, if one is next.
    fn parameters(&mut self, of_kernel: bool) -> Result<Box<[Slot]>> {
        let mut packed = of_kernel.then_some(0);
        if self.take_mark('(') {
            self.list_until(')', |parser| parser.parameter(&mut packed)).map(Vec::into)
        } else {
            Ok(Box::default())
        }
    }

    /// Parses one parameter. For a kernel, `packed` is the size of those before it.
    fn parameter(&mut self, packed: &mut Option<usize>) -> Result<Slot> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(specifiers)?;
        let size = declarator.size();
        let meaning = match (specifiers.space, packed) {
            ("param", Some(end)) => {
                let offset = end.next_multiple_of(specifiers.alignment());
                *end = offset + size;
                if *end > MAX_PARAMETER_BYTES {
                    return Err(self.error(format_args!("the parameters exceed {MAX_PARAMETER_BYTES} bytes")));
                }
                Ok(Operand::Symbol(Symbol::KernelParameter(offset)))
            }
            ("param", None) if declarator.unsized_array => {
                self.scopes.register(Shape { ty: Type::B64, elements: 1 })
            }
            ("param", None) => self.frame_variable(specifiers, size).map(Operand::Symbol),
            ("reg", None) => self.scopes.register(specifiers.shape()),
            (space, _) => Err(format!("a parameter cannot be in `.{space}` here")),
        };
        let meaning = meaning.map_err(|cause| self.error(cause))?;
        let slot = match meaning {
            Operand::Register(register) if declarator.unsized_array => Slot::Rest(register),
            Operand::Register(register) => Slot::Register(register),
            Operand::Symbol(Symbol::KernelParameter(offset) | Symbol::Frame { offset, .. }) => {
                Slot::Memory { offset, size }
            }
            Operand::Vector(ref elements) => match elements[..] {
                [Operand::Register(first), ..] => Slot::Vector(first, elements.len() as u32),
                _ => unreachable!("a declared vector holds registers"),
            },
            _ => unreachable!("a parameter is one of the above"),
        };
        self.scopes.define(declarator.name, meaning).map_err(|cause| self.error(cause))?;
        Ok(slot)
    }

    /// Parses the directives between a signature and its body.
    fn tuning(&mut self) -> Result<Bounds> {
        let mut bounds = Bounds::default();
        loop {
            if self.annotation()? {
                continue;
            }
            match self.take_dotted() {
                None => return Ok(bounds),
                Some("maxntid") => bounds.max_threads = Some(self.extent()?),
                Some("reqntid") => bounds.required_threads = Some(self.extent()?),
                Some(
                    "minnctapersm" | "maxnctapersm" | "maxnreg" | "abi_preserve" | "abi_preserve_control",
                ) => drop(self.list(Self::count)?),
                Some("reqnctapercluster") => bounds.cluster = Some(self.extent()?),
                Some("maxclusterrank") => bounds.max_cluster = Some(self.count()?),
                Some("explicitcluster") => bounds.needs_cluster = true,
                Some("noreturn") => {}
                Some(other) => {
                    return Err(self.error(format_args!("syntax error: unknown directive `.{other}`")));
                }
            }
        }
    }

    fn extent(&mut self) -> Result<[u32; 3]> {
        let given = self.list(Self::count)?;
        if given.len() > 3 || given.iter().any(|threads| !(1..=1 << 16).contains(threads)) {
            return Err(
                self.error("a block or a cluster has one to three dimensions, none of them 0 or huge")
            );
        }
        Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
    }
}

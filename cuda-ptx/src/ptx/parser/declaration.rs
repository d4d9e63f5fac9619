//! Variables of every state space, and their initialisers.

use super::scope::{Shape, duplicate, unknown};
use super::{MAX_NESTING, Parser, Result};
use crate::ptx::lexer::Token;
use crate::ptx::syntax::{Literal, Operand, Shared, Symbol};
use crate::ptx::variable::{Initial, Pointer, Target};
use crate::ptx::{Class, MAX_TEXT_BYTES, Type, Variable, limits};

const MAX_VARIABLE_BYTES: usize = 1 << 40;
const MAX_ALIGNMENT: u32 = 1 << 16;

/// What comes before the names in a declaration.
#[derive(Clone, Copy)]
pub(super) struct Specifiers<'a> {
    pub space: &'a str,
    /// `None` for a texture, sampler or surface.
    ty: Option<Type>,
    elements: u32,
    alignment: Option<usize>,
    managed: bool,
}

/// One name of a declaration.
pub(super) struct Declarator<'a> {
    pub name: &'a str,
    /// The size of the variable, of one of its rows, and so on down to one scalar.
    sizes: Vec<usize>,
    /// Whether the first dimension was left empty. It counts as 1.
    pub unsized_array: bool,
}

impl Specifiers<'_> {
    fn ty(self) -> Type {
        self.ty.unwrap_or(Type::B64)
    }

    fn element_bytes(self) -> usize {
        self.ty().bytes() * self.elements as usize
    }

    pub fn alignment(self) -> usize {
        self.alignment.unwrap_or(1).max(self.element_bytes())
    }

    pub fn shape(self) -> Shape {
        Shape { ty: self.ty(), elements: self.elements }
    }
}

impl Declarator<'_> {
    pub fn size(&self) -> usize {
        self.sizes[0]
    }
}

impl<'a> Parser<'a> {
    pub(super) fn specifiers(&mut self) -> Result<Specifiers<'a>> {
        let space = self.take_dotted().ok_or_else(|| self.expected("a state space"))?;
        let mut specifiers = Specifiers { space, ty: None, elements: 1, alignment: None, managed: false };
        let (mut typed, mut pointer) = (false, false);
        while let Some(word) = self.take_dotted() {
            match (word, Type::named(word)) {
                ("align", _) => {
                    // After `.ptr` it is the alignment of what the parameter points to.
                    let alignment = self.alignment()?;
                    specifiers.alignment = if pointer { specifiers.alignment } else { Some(alignment) };
                }
                ("v2", _) => specifiers.elements = 2,
                ("v4", _) => specifiers.elements = 4,
                ("attribute", _) => {
                    self.mark('(')?;
                    specifiers.managed = self.token == Token::Dotted("managed");
                    self.skip_past(')')?;
                }
                ("ptr", _) if space == "param" => pointer = true,
                ("global" | "shared" | "const" | "local", _) if pointer => {}
                ("texref" | "samplerref" | "surfref", _) => typed = true,
                (_, Some(ty)) if !typed && (space == "reg" || ty.class != Class::Predicate) => {
                    (specifiers.ty, typed) = (Some(ty), true);
                }
                _ => return Err(self.error(format_args!("syntax error: `.{word}` in a declaration"))),
            }
        }
        if typed { Ok(specifiers) } else { Err(self.expected("a type")) }
    }

    fn alignment(&mut self) -> Result<usize> {
        let alignment = self.count()?;
        if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
            return Err(self.error(format_args!("an alignment is a power of two up to {MAX_ALIGNMENT}")));
        }
        Ok(alignment as usize)
    }

    pub(super) fn declarator(&mut self, specifiers: Specifiers<'a>) -> Result<Declarator<'a>> {
        let name = self.name()?;
        let (mut dimensions, mut unsized_array) = (Vec::new(), false);
        while self.take_mark('[') {
            if dimensions.len() == MAX_NESTING as usize {
                return Err(self.too_deep());
            }
            let empty = dimensions.is_empty() && self.token == Token::Mark(']');
            unsized_array |= empty;
            dimensions.push(if empty { 1 } else { self.integer()? as usize });
            self.mark(']')?;
        }
        if specifiers.space == "reg" && !dimensions.is_empty() {
            return Err(self.error("a register cannot be an array"));
        }
        if !dimensions.is_empty() {
            self.scopes.define_array(name, specifiers.element_bytes());
        }
        if specifiers.elements > 1 {
            dimensions.push(specifiers.elements as usize);
        }
        let mut sizes = vec![specifiers.ty().bytes()];
        for dimension in dimensions.into_iter().rev() {
            let size =
                sizes[sizes.len() - 1].checked_mul(dimension).filter(|size| *size <= MAX_VARIABLE_BYTES);
            sizes.push(size.ok_or_else(|| self.error(format_args!("`{name}` is larger than 1 TiB")))?);
        }
        sizes.reverse();
        Ok(Declarator { name, sizes, unsized_array })
    }

    /// Parses a whole declaration.
    pub(super) fn variables(&mut self, external: bool) -> Result {
        let specifiers = self.specifiers()?;
        self.list(|parser| parser.variable(specifiers, external))?;
        self.mark(';')
    }

    fn variable(&mut self, specifiers: Specifiers<'a>, external: bool) -> Result {
        let declarator = self.declarator(specifiers)?;
        let meaning = match specifiers.space {
            _ if specifiers.ty.is_none() => {
                if self.take_mark('=') {
                    self.skip_past('}')?;
                }
                Ok(Operand::Opaque)
            }
            "global" | "const" => return self.device_variable(specifiers, declarator, external),
            "reg" if self.take_mark('<') => {
                let count = self.count()?;
                self.mark('>')?;
                let defined = self.scopes.define_range(declarator.name, count, specifiers.shape());
                return defined.map_err(|cause| self.error(cause));
            }
            "reg" => self.scopes.register(specifiers.shape()),
            "shared" => return self.shared_variable(specifiers, &declarator, external),
            _ => self.frame_variable(specifiers, declarator.size()).map(Operand::Symbol),
        };
        meaning
            .and_then(|meaning| self.scopes.define(declarator.name, meaning))
            .map_err(|cause| self.error(cause))
    }

    /// Places a `.local` variable, or a `.param` variable that is not a kernel's.
    pub(super) fn frame_variable(
        &mut self,
        specifiers: Specifiers<'a>,
        size: usize,
    ) -> std::result::Result<Symbol, String> {
        let offset = if specifiers.space == "local" {
            self.scopes.body.local_bytes += size.min(u32::MAX as usize);
            self.scopes.reserve(size, specifiers.alignment())?
        } else {
            // Compilers move a small argument with an access that is wider than the argument.
            self.scopes.reserve(size.next_multiple_of(8), specifiers.alignment().max(8))?
        };
        Ok(Symbol::Frame { offset, size })
    }

    /// Adds a `.shared` variable, or joins it to an earlier declaration. As with the other spaces, an `.extern`
    /// declaration that has a size stands for a definition.
    fn shared_variable(
        &mut self,
        specifiers: Specifiers<'a>,
        declarator: &Declarator<'a>,
        external: bool,
    ) -> Result {
        let is_dynamic = external && (declarator.unsized_array || declarator.size() == 0);
        let size = (!is_dynamic).then_some(declarator.size());
        let variable = Shared { size, alignment: specifiers.alignment(), defined: !external };
        let earlier = self.scopes.in_module(declarator.name).filter(|_| self.scopes.is_module_scope());
        if let Some(&Operand::Symbol(Symbol::Shared(index))) = earlier {
            let earlier = &mut self.module.shared[index];
            match (earlier.defined, variable.defined) {
                (true, true) => return Err(self.error(duplicate(declarator.name))),
                (false, true) => *earlier = variable,
                (_, false) => earlier.alignment = earlier.alignment.max(variable.alignment),
            }
            return Ok(());
        }
        self.room_for_symbol()?;
        self.module.shared.push(variable);
        let symbol = Symbol::Shared(self.module.shared.len() - 1);
        self.scopes.define(declarator.name, Operand::Symbol(symbol)).map_err(|cause| self.error(cause))
    }

    fn device_variable(
        &mut self,
        specifiers: Specifiers<'a>,
        declarator: Declarator<'a>,
        external: bool,
    ) -> Result {
        let variable = Variable {
            name: declarator.name.to_owned(),
            size: declarator.size().max(1),
            alignment: specifiers.alignment(),
            managed: specifiers.managed,
            constant: specifiers.space == "const",
            defined: !external,
            initial: Initial::default(),
        };
        let index = self.add_variable(declarator.name, variable)?;
        if !external && self.take_mark('=') {
            let (mut sizes, mut initial) = (declarator.sizes, Initial::default());
            if declarator.unsized_array {
                sizes[0] = MAX_VARIABLE_BYTES;
            }
            self.initialiser(specifiers.ty(), &sizes, 0, &mut initial)?;
            let variable = &mut self.module.variables[index];
            variable.size = initial.bytes.len().next_multiple_of(variable.size).max(variable.size);
            initial.bytes.shrink_to_fit();
            initial.pointers.shrink_to_fit();
            variable.initial = initial;
        }
        Ok(())
    }

    /// Adds a variable, or joins it to its `.extern` declaration, and returns its index.
    fn add_variable(&mut self, name: &'a str, variable: Variable) -> Result<usize> {
        let earlier = self.scopes.in_module(name).filter(|_| self.scopes.is_module_scope());
        if let Some(&Operand::Symbol(Symbol::Variable(index))) = earlier {
            match (self.module.variables[index].defined, variable.defined) {
                (true, true) => return Err(self.error(duplicate(name))),
                (false, true) => self.module.variables[index] = variable,
                (_, false) => {}
            }
            return Ok(index);
        }
        self.room_for_symbol()?;
        let index = self.module.variables.len();
        self.module.variables.push(variable);
        self.scopes
            .define(name, Operand::Symbol(Symbol::Variable(index)))
            .map_err(|cause| self.error(cause))?;
        Ok(index)
    }

    /// Parses the value of the object at `offset`, whose size and those of its parts are `sizes`.
    fn initialiser(&mut self, ty: Type, sizes: &[usize], offset: usize, initial: &mut Initial) -> Result {
        let [size, parts @ ..] = sizes else { return Ok(()) };
        let Some(part) = parts.first() else { return self.initial_scalar(ty, offset, initial) };
        self.mark('{')?;
        let mut used = 0;
        self.list_until('}', |parser| {
            if used + part > *size {
                return Err(parser.error("the initialiser has too many elements"));
            }
            used += part;
            parser.nested(|parser| parser.initialiser(ty, parts, offset + used - part, initial))
        })?;
        Ok(())
    }

    fn initial_scalar(&mut self, ty: Type, offset: usize, initial: &mut Initial) -> Result {
        let place = offset..offset + ty.bytes().min(8);
        self.initialised_bytes += place.end.saturating_sub(initial.bytes.len());
        if self.initialised_bytes > MAX_TEXT_BYTES {
            return Err(self.error(format_args!("initialisers span more than {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        initial.bytes.resize(place.end.max(initial.bytes.len()), 0);
        // `0xff00(x)` selects one byte of `x`.
        let masked = matches!(self.token, Token::Number(_)) && self.second() == Token::Mark('(');
        let mut shift = 0;
        if masked {
            shift = match self.number()? {
                Literal::Integer(mask) if mask != 0 && mask >> mask.trailing_zeros() == 0xff => {
                    mask.trailing_zeros()
                }
                _ => return Err(self.error("a mask selects one byte")),
            };
            self.mark('(')?;
        }
        if matches!(self.token, Token::Name(name) if name != "WARP_SZ") {
            let (target, addend) = self.initial_address()?;
            self.initialised_addresses += 1;
            self.within(limits::ADDRESSES, self.initialised_addresses)?;
            initial.pointers.push(Pointer { place, target, addend, shift });
        } else {
            let value = match self.expression()? {
                Literal::Integer(0) => Some(0),
                literal => literal.bits(ty),
            };
            let value = value.ok_or_else(|| self.error("the initial value has the wrong type"))? >> shift;
            initial.bytes[place.clone()].copy_from_slice(&value.to_le_bytes()[..place.len()]);
        }
        if masked { self.mark(')') } else { Ok(()) }
    }

    /// Parses `name + 4` or `generic(name) + 4`. Both are the same here, as `.const` lies in device memory.
    fn initial_address(&mut self) -> Result<(Target, u64)> {
        let mut name = self.name()?;
        if name == "generic" && self.take_mark('(') {
            name = self.name()?;
            self.mark(')')?;
        }
        let target = match self.scopes.look_up(name).map_err(|cause| self.error(cause))? {
            Some(Operand::Symbol(Symbol::Variable(index))) => Target::Variable(index),
            Some(Operand::Symbol(Symbol::Function(index))) => Target::Function(index),
            Some(_) => {
                return Err(self.error(format_args!("`{name}` has no address that can be an initial value")));
            }
            None => return Err(self.error(unknown(name))),
        };
        Ok((target, self.addend()?.unwrap_or(0)))
    }
}

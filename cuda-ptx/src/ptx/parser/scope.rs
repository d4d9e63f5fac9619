//! The names in force at a point of the text, and the storage of the function being parsed.

use std::collections::HashMap;

use crate::ptx::packed::Writer;
use crate::ptx::syntax::{Body, Label, Operand, Register, Symbol};
use crate::ptx::{LoadError, Type, limits};

/// The most local memory that a function may declare, as on a GPU.
const MAX_FRAME_BYTES: usize = 512 << 10;

/// The type and number of the elements of a register.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub ty: Type,
    pub elements: u32,
}

#[derive(Default)]
struct Scope<'a> {
    /// Identifies the scope among all of the function, closed ones too.
    id: u32,
    names: HashMap<&'a str, Operand<'a>>,
    /// Declarations such as `%r<9>`, by prefix.
    ranges: HashMap<&'a str, (u32, Shape)>,
    /// The size of one element of each array.
    arrays: HashMap<&'a str, usize>,
    /// The end of the frame when the scope opened.
    frame_start: usize,
    /// How many names have been declared in it and in the scopes around it.
    declared: usize,
}

/// A use of a label, which may come before its definition.
struct Reference<'a> {
    name: &'a str,
    scope: u32,
    line: u32,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// The open scopes, the module's first.
    open: Vec<Scope<'a>>,
    /// The parent of each scope by id.
    parents: Vec<u32>,
    labels: HashMap<(u32, &'a str), Label>,
    references: Vec<Reference<'a>>,
    frame_end: usize,
    /// How many targets the `brx.idx` of the module have so far. Many of them may use one table.
    table_targets: usize,
    /// What is known so far of the function being parsed.
    pub body: Body,
    pub instructions: Writer,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self { open: vec![Scope::default()], parents: vec![0], ..Self::default() }
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.open.last_mut().expect("the module's scope is never closed")
    }

    pub fn open(&mut self) {
        let (id, &mut Scope { id: parent, declared, .. }) = (self.parents.len() as u32, self.innermost());
        self.parents.push(parent);
        self.open.push(Scope { id, frame_start: self.frame_end, declared, ..Scope::default() });
    }

    /// Closes the innermost scope, whose part of the frame the next one may use again.
    pub fn close(&mut self) {
        self.frame_end = self.innermost().frame_start;
        self.open.pop();
    }

    fn count_name(&mut self) -> Result<(), String> {
        self.innermost().declared += 1;
        limits::NAMES.check(self.innermost().declared)
    }

    pub fn define(&mut self, name: &'a str, meaning: Operand<'a>) -> Result<(), String> {
        self.count_name()?;
        let fresh = self.innermost().names.insert(name, meaning).is_none();
        if fresh || name == "_" { Ok(()) } else { Err(duplicate(name)) }
    }

    /// Gives a name a meaning in module scope, whichever scope is innermost.
    pub fn define_in_module(&mut self, name: &'a str, symbol: Symbol) {
        self.open[0].names.insert(name, Operand::Symbol(symbol));
    }

    pub fn in_module(&self, name: &str) -> Option<&Operand<'a>> {
        self.open[0].names.get(name)
    }

    pub fn is_module_scope(&self) -> bool {
        self.open.len() == 1
    }

    pub fn define_range(&mut self, prefix: &'a str, count: u32, shape: Shape) -> Result<(), String> {
        self.count_name()?;
        self.innermost().ranges.insert(prefix, (count, shape)).map_or(Ok(()), |_| Err(duplicate(prefix)))
    }

    pub fn define_array(&mut self, name: &'a str, element_bytes: usize) {
        self.innermost().arrays.insert(name, element_bytes);
    }

    pub fn element_bytes(&self, array: &str) -> Option<usize> {
        self.open.iter().rev().find_map(|scope| scope.arrays.get(array).copied())
    }

    pub fn look_up(&mut self, name: &'a str) -> Result<Option<Operand<'a>>, String> {
        for depth in (0..self.open.len()).rev() {
            if let Some(meaning) = self.open[depth].names.get(name) {
                return Ok(Some(meaning.clone()));
            }
            let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let Some(&(count, shape)) = self.open[depth].ranges.get(prefix) else { continue };
            if name[prefix.len()..].parse().is_ok_and(|number: u32| number < count) {
                let register = self.register(shape)?;
                self.open[depth].names.insert(name, register.clone());
                return Ok(Some(register));
            }
        }
        Ok(None)
    }

    /// Makes a register, or a vector of them.
    pub fn register(&mut self, shape: Shape) -> Result<Operand<'a>, String> {
        // A register has 64 bits, so one of 128 is a vector of its halves.
        let shape =
            if shape.ty.bits == 128 { Shape { ty: Type::B64, elements: 2 * shape.elements } } else { shape };
        let first = self.body.registers;
        self.body.registers += shape.elements;
        limits::REGISTERS.check(self.body.registers as usize)?;
        let element =
            |index| Operand::Register(Register { index, bits: shape.ty.width(), class: shape.ty.class });
        Ok(match shape.elements {
            1 => element(first),
            _ => Operand::Vector((first..self.body.registers).map(element).collect()),
        })
    }

    /// Makes room in the frame, and returns its offset.
    pub fn reserve(&mut self, size: usize, alignment: usize) -> Result<usize, String> {
        let offset = self.frame_end.next_multiple_of(alignment);
        self.frame_end = offset + size;
        if self.frame_end > MAX_FRAME_BYTES {
            return Err(format!("the function has more than {} KiB of local memory", MAX_FRAME_BYTES >> 10));
        }
        self.body.frame_bytes = self.body.frame_bytes.max(self.frame_end);
        self.body.frame_alignment = self.body.frame_alignment.max(alignment);
        Ok(offset)
    }

    pub fn define_label(&mut self, name: &'a str, label: Label) -> Result<(), String> {
        let scope = self.innermost().id;
        limits::LABELS.check(self.labels.len() + 1)?;
        self.labels.insert((scope, name), label).map_or(Ok(()), |_| Err(duplicate(name)))
    }

    /// Notes a use of a label, and returns its index in [`Body::labels`].
    pub fn refer(&mut self, name: &'a str, line: u32) -> Result<usize, LoadError> {
        limits::LABEL_USES.check(self.references.len() + 1).map_err(|cause| LoadError::at(line, cause))?;
        let scope = self.innermost().id;
        self.references.push(Reference { name, scope, line });
        Ok(self.references.len() - 1)
    }

    /// Resolves the labels of the function and returns its body.
    pub fn finish(&mut self) -> Result<Body, LoadError> {
        let labels = std::mem::take(&mut self.labels);
        let resolve = |Reference { name, scope, line }| {
            let parent = |&scope: &u32| (scope != 0).then(|| self.parents[scope as usize]);
            let label =
                std::iter::successors(Some(scope), parent).find_map(|scope| labels.get(&(scope, name)));
            if let Some(Label::Table(targets)) = label {
                self.table_targets += targets.len();
                limits::TABLE_TARGETS
                    .check(self.table_targets)
                    .map_err(|cause| LoadError::at(line, cause))?;
            }
            label.cloned().ok_or_else(|| LoadError::at(line, unknown(name)))
        };
        let labels = self.references.drain(..).map(resolve).collect::<Result<_, _>>()?;
        self.parents.truncate(1);
        let instructions = std::mem::take(&mut self.instructions).finish();
        Ok(Body { instructions, labels, ..std::mem::take(&mut self.body) })
    }
}

pub(super) fn duplicate(name: &str) -> String {
    format!("duplicate definition of `{name}`")
}

pub(super) fn unknown(name: &str) -> String {
    format!("unknown symbol `{name}`")
}

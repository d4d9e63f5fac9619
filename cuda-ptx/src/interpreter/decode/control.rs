//! Branches and calls.

use super::{Decoder, Refusal, Result, invalid, register, split_parameters};
use crate::interpreter::code::{Call, Operation, Place, SINK, Source};
use crate::ptx::Type;
use crate::ptx::syntax::{Label, Literal, Operand, Slot, Symbol};

/// The most targets of one `brx.idx`.
const MAX_BRANCH_TARGETS: usize = 4096;

impl Decoder<'_> {
    /// Decodes an instruction without operands.
    pub(super) fn bare(&mut self, operation: Operation) -> Result {
        self.flag("uni");
        self.counted(0).map(|_| self.emit(operation))
    }

    pub(super) fn sleep(&mut self) -> Result {
        let (ty, [time]) = (self.ty("u32")?, self.operands()?);
        self.source(time, ty).map(|_| self.emit(Operation::Sleep))
    }

    fn target(&self, label: usize) -> Result<usize> {
        match self.body.labels[label] {
            Label::Code(instruction) => Ok(instruction as usize),
            _ => invalid("the label is not that of an instruction"),
        }
    }

    pub(super) fn branch(&mut self) -> Result {
        self.flag("uni");
        let [Operand::Label(label)] = self.operands()? else { return invalid("a label is needed") };
        self.target(*label).map(|target| self.emit(Operation::Branch { target }))
    }

    pub(super) fn branch_table(&mut self) -> Result {
        let _ = (self.required("idx")?, self.flag("uni"));
        let [index, Operand::Label(label)] = self.operands()? else { return invalid("a label is needed") };
        let Label::Table(labels) = self.body.labels[*label].clone() else {
            return invalid("the label is not that of `.branchtargets`");
        };
        if labels.len() > MAX_BRANCH_TARGETS {
            return invalid(format_args!("there are more than {MAX_BRANCH_TARGETS} targets"));
        }
        let targets = labels.map(|label| self.target(label as usize)).collect::<Result<_>>()?;
        self.source(index, Type::U32).map(|index| self.emit(Operation::BranchTable { index, targets }))
    }

    pub(super) fn call(&mut self) -> Result {
        self.flag("uni");
        let (results, callee, rest) = match &self.instruction.operands[..] {
            [Operand::List(results), callee, rest @ ..] => (&results[..], callee, rest),
            [callee, rest @ ..] => (&[][..], callee, rest),
            [] => return invalid("a function is needed"),
        };
        let arguments = match rest {
            [Operand::List(arguments), ..] => arguments,
            // The parser takes `(1)` for an expression.
            [Operand::Literal(_), ..] => &rest[..1],
            _ => &[],
        };
        match *callee {
            Operand::Symbol(Symbol::Function(index)) => {
                let function = &self.module.functions[index];
                let (fixed, _) = split_parameters(function);
                if function.is_kernel
                    || !(fixed.len()..=function.parameters.len()).contains(&arguments.len())
                    || function.results.len() != results.len()
                {
                    return invalid(format_args!(
                        "the call does not match the declaration of `{}`",
                        function.name
                    ));
                }
                let mut pairs = fixed.iter().zip(arguments).chain(function.results.iter().zip(results));
                pairs.try_for_each(|(slot, operand)| check_shape(*slot, operand))?;
            }
            Operand::Register(_) => self.uses.calls_indirectly = true,
            _ => return invalid("a function or a register is needed"),
        }
        let places =
            |operands: &[Operand<'_>]| operands.iter().flat_map(elements).map(place).collect::<Result<_>>();
        let (arguments, results) = (places(arguments)?, places(results)?);
        let callee = self.source(callee, Type::B64)?;
        self.emit(Operation::Call(Call { callee, arguments, results, caller_registers: self.registers }));
        Ok(())
    }
}

/// A vector is passed element by element.
fn elements<'a>(operand: &'a Operand<'a>) -> &'a [Operand<'a>] {
    if let Operand::Vector(elements) = operand { elements } else { std::slice::from_ref(operand) }
}

fn check_shape(slot: Slot, operand: &Operand<'_>) -> Result {
    match (slot, operand) {
        (Slot::Vector(_, count), Operand::Vector(elements)) if elements.len() == count as usize => Ok(()),
        // The driver takes one register for a vector of the same size.
        (Slot::Vector(element, count), Operand::Register(whole)) if whole.bits == element.bits * count => {
            Err(Refusal::Unsupported)
        }
        (Slot::Vector(..), _) | (_, Operand::Vector(_)) => invalid("a vector does not match its parameter"),
        _ => Ok(()),
    }
}

fn place(operand: &Operand<'_>) -> Result<Place> {
    Ok(Place::Value(match *operand {
        Operand::Symbol(Symbol::Frame { offset, size }) => return Ok(Place::Frame { offset, size }),
        Operand::Register(declared) => Source::Register(register(declared)),
        Operand::Sink => Source::Register(SINK),
        Operand::Literal(Literal::Integer(value)) => Source::Constant(value),
        Operand::Literal(Literal::Single(bits)) => Source::Constant(bits.into()),
        Operand::Literal(Literal::Double(value)) => Source::Constant(value.to_bits()),
        _ => return invalid("an argument must be a register, a constant or a `.param` variable"),
    }))
}

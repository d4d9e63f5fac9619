//! `mma` and `wmma.mma`, and what all instructions of the tensor cores have in common.

use super::{Decoder, Refusal, Result, invalid};
use crate::interpreter::code::{Operation, Register, SINK, Source};
use crate::interpreter::collective::Collective;
use crate::interpreter::float::Rounding;
use crate::interpreter::matrix::{Arithmetic, Element, Fragment, Layout, Matrix, Product, Role, Shape};
use crate::ptx::syntax::Operand;
use crate::ptx::{Class, Type};

use super::access::elements;
use super::float::ROUNDINGS;

/// Sparse matrices, and floats of 8 bits and fewer.
const UNSUPPORTED: &str = "sp sp::ordered_metadata block_scale e4m3 e5m2 e3m2 e2m3 e2m1";

/// The shapes of `mma` for each width of the elements of A and B.
fn mma_shapes(element: Element) -> &'static str {
    match element.bits() {
        1 => "m8n8k128 m16n8k128 m16n8k256",
        4 => "m8n8k32 m16n8k32 m16n8k64",
        8 => "m8n8k16 m16n8k16 m16n8k32",
        16 if element == Element::F16 => "m8n8k4 m16n8k8 m16n8k16",
        16 => "m16n8k8 m16n8k16",
        32 => "m16n8k4 m16n8k8",
        _ => "m8n8k4 m16n8k4 m16n8k8 m16n8k16",
    }
}

/// A fragment of `f16` for A or B has 16 elements in every shape.
pub(super) fn wmma_layout(shape: Shape, role: Role, element: Element) -> Result<Layout> {
    let is_allowed = match element {
        Element::F16 => shape.k == 16,
        Element::F32 => role == Role::C && shape.m * shape.n == 256,
        Element::S32 => role == Role::C && shape.k >= 16,
        Element::F64 => shape.k == 4,
        _ => role != Role::C,
    };
    match Layout::of_wmma(shape, role, element.bits()).filter(|_| is_allowed) {
        Some(layout) if element == Element::F16 && role != Role::C => Ok(layout.repeated_to(16)),
        Some(layout) => Ok(layout),
        None => invalid("the shape does not suit the type"),
    }
}

impl<'a> Decoder<'a> {
    /// Takes `.sync.aligned`, and waits for the whole warp. Before PTX 6.3, `.aligned` went without saying.
    pub(super) fn in_whole_warp(&mut self) -> Result {
        let _ = (self.required("sync")?, self.flag("aligned"));
        self.meet();
        Ok(())
    }

    /// Emits what `__syncwarp()` does.
    pub(super) fn meet(&mut self) {
        self.emit_collective(Collective::Sync, [SINK; 2], &[], Source::Constant(u32::MAX.into()));
    }

    pub(super) fn emit_matrix(&mut self, matrix: Matrix) {
        self.emit(Operation::Matrix(Box::new(matrix)));
    }

    pub(super) fn shape(&mut self) -> Result<Shape> {
        self.take(Shape::named).map_or_else(|| invalid("a shape such as `.m16n16k16` is needed"), Ok)
    }

    pub(super) fn element(&mut self) -> Result<Element> {
        self.choice(&Element::NAMES).map_or_else(|| invalid("the type of a matrix is missing"), Ok)
    }

    /// Takes the first `.row` or `.col`, and tells whether it is `.row`.
    pub(super) fn by_rows(&mut self) -> Result<bool> {
        Ok(self.required("row col")? == "row")
    }

    /// The registers of a fragment, and their type.
    fn parts(
        operand: &'a Operand<'a>,
        layout: &Layout,
        element: Element,
    ) -> Result<(&'a [Operand<'a>], Type)> {
        let count = layout.elements() / element.run();
        let parts = elements(operand, Some(count).filter(|count| *count > 1))?;
        Ok(match element {
            Element::F32 | Element::F64 => (parts, Type::new(Class::Float, element.bits())),
            _ => (parts, Type::B32),
        })
    }

    pub(super) fn fragment_sources(
        &mut self,
        operand: &'a Operand<'a>,
        layout: &Layout,
        element: Element,
    ) -> Result<Vec<Source>> {
        let (parts, ty) = Self::parts(operand, layout, element)?;
        parts.iter().map(|part| self.source(part, ty)).collect()
    }

    pub(super) fn fragment_results(
        &self,
        operand: &'a Operand<'a>,
        layout: &Layout,
        element: Element,
    ) -> Result<Vec<Register>> {
        let (parts, ty) = Self::parts(operand, layout, element)?;
        parts.iter().map(|part| self.result(part, ty)).collect()
    }

    pub(super) fn mma(&mut self) -> Result {
        if self.one_of(UNSUPPORTED).is_some() {
            return Err(Refusal::Unsupported);
        }
        let by_rows = [self.by_rows()?, self.by_rows()?];
        let types @ [_, a, ..] = [self.element()?, self.element()?, self.element()?, self.element()?];
        let shape = Shape::named(self.required(mma_shapes(a))?).expect("those are shapes");
        if a == Element::F16 && shape.m == 8 {
            return self.product(Layout::QUARTERS, types, |role, element| {
                let by_rows = by_rows.get(role as usize).copied().unwrap_or(element == Element::F16);
                Ok(Layout::of_quarters(role, by_rows))
            });
        }
        if by_rows != [true, false] || types[0] != types[3] {
            return invalid("this shape needs `.row.col`, and one type for C and D");
        }
        self.product(shape, types, |role, element| Ok(Layout::of_mma(shape, role, element.run())))
    }

    pub(super) fn wmma_product(&mut self) -> Result {
        let (by_rows, shape) = ([self.by_rows()?, self.by_rows()?], self.shape()?);
        let (d, second) = (self.element()?, self.element()?);
        let types = match self.element() {
            Ok(b) => [d, second, b, self.element()?],
            Err(_) => [d, Element::F16, Element::F16, second],
        };
        if types[1].bits() < 8 && by_rows != [true, false] {
            return invalid("this type needs `.row.col`");
        }
        self.product(shape, types, |role, element| wmma_layout(shape, role, element))
    }

    /// Takes the modifiers that say how these types, of D, A, B and C, are combined.
    fn arithmetic(&mut self, shape: Shape, [d, a, b, c]: [Element; 4]) -> Result<Arithmetic> {
        use Element::{B1, BF16, F16, F32, F64, S4, S8, S32, TF32, U4, U8};
        Ok(match (d, a, b, c) {
            (F16 | F32, F16, F16, F16 | F32) if self.flag("satfinite") => return Err(Refusal::Unsupported),
            (F16 | F32, F16, F16, F16) | (F32, F16, F16, F32) if shape == Layout::QUARTERS => {
                Arithmetic::Emulated
            }
            (F32, TF32, TF32, F32) if self.instruction.opcode == "wmma" => {
                Arithmetic::Truncating(shape.k / 2)
            }
            (F16 | F32, F16, F16, F16 | F32) | (F32, BF16, BF16, F32) | (F32, TF32, TF32, F32)
                if shape != Layout::QUARTERS =>
            {
                Arithmetic::Truncating(shape.k)
            }
            (F64, F64, F64, F64) => {
                Arithmetic::Fused(self.choice(&ROUNDINGS).unwrap_or(Rounding::NearestEven))
            }
            (S32, S8 | U8, S8 | U8, S32) | (S32, S4 | U4, S4 | U4, S32) => {
                Arithmetic::Integer { saturates: self.flag("satfinite") }
            }
            (S32, B1, B1, S32) => match (self.required("and xor")?, self.required("popc")?) {
                ("and", _) => Arithmetic::Integer { saturates: false },
                _ => Arithmetic::CountDifferences,
            },
            _ => return invalid("the types do not go together"),
        })
    }

    fn product(
        &mut self,
        shape: Shape,
        types: [Element; 4],
        layout: impl Fn(Role, Element) -> Result<Layout>,
    ) -> Result {
        let (arithmetic, [d, a, b, c]) = (self.arithmetic(shape, types)?, self.operands()?);
        self.in_whole_warp()?;
        let mut source = |operand, role, element| {
            let layout = layout(role, element)?;
            Ok(Fragment::new(
                &layout,
                shape.of(role),
                element,
                self.fragment_sources(operand, &layout, element)?,
            ))
        };
        let sources =
            [source(a, Role::A, types[1])?, source(b, Role::B, types[2])?, source(c, Role::C, types[3])?];
        let layout = layout(Role::C, types[0])?;
        let result =
            Fragment::new(&layout, shape.of(Role::C), types[0], self.fragment_results(d, &layout, types[0])?);
        self.emit_matrix(Matrix::Product(Box::new(Product { shape, arithmetic, sources, result })));
        Ok(())
    }
}

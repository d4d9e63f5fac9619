//! Moves fragments of matrices between memory and registers: `wmma.load`, `wmma.store`, `ldmatrix`, `stmatrix` and
//! `movmatrix`. Each access becomes an ordinary load or store of each lane.

use super::access::elements;
use super::product::wmma_layout;
use super::{Decoder, Refusal, Result, invalid};
use crate::interpreter::code::{Address, Operation, Register, Source, Space};
use crate::interpreter::matrix::{Cell, Element, Layout, Matrix, ROW_BYTES, Role};
use crate::interpreter::row::LANES;
use crate::interpreter::special::Special;
use crate::ptx::syntax::Operand;
use crate::ptx::{Class, Type};

/// A matrix in memory, as one lane sees it. A line is a row or a column, whichever is contiguous.
struct Tile {
    layout: Layout,
    element: Element,
    by_rows: bool,
    /// Its base is the address of the lane's first element.
    first: Address,
    /// In elements.
    stride: Source,
    /// Holds the address of the same place in another line.
    cursor: Register,
    /// Which line that is.
    cursor_line: usize,
}

/// The line of a cell, and its place in that.
fn in_lines([row, column]: Cell, by_rows: bool) -> [usize; 2] {
    if by_rows { [row, column] } else { [column, row] }
}

/// The size of this many elements.
fn bytes(element: Element, count: u64) -> u64 {
    count * u64::from(element.bits()) / 8
}

impl Tile {
    /// How many accesses fill a register: one, or one for each element if those lie in different lines.
    fn pieces(&self) -> usize {
        let is_contiguous = in_lines(self.layout.element(1), self.by_rows)[0] == 0;
        if is_contiguous { 1 } else { self.element.run() }
    }

    fn piece_type(&self) -> Type {
        Type::new(Class::Bits, self.element.bits().max(32) / self.pieces() as u32)
    }
}

impl<'a> Decoder<'a> {
    pub(super) fn wmma(&mut self) -> Result {
        match self.required("load store mma")? {
            "load" => self.load_fragment(),
            "store" => self.store_fragment(),
            _ => self.wmma_product(),
        }
    }

    /// Takes the modifiers, and works out where the lane's elements lie.
    fn tile(&mut self, role: Role, address: &Operand<'_>, stride: &[Operand<'_>]) -> Result<Tile> {
        let (by_rows, shape, space, element) =
            (self.by_rows()?, self.shape()?, self.space(), self.element()?);
        let layout = wmma_layout(shape, role, element)?;
        if !matches!(space, Space::Generic | Space::Global | Space::Shared) {
            return invalid("a matrix must be in global or shared memory");
        }
        if element.bits() < 8 && by_rows != (role == Role::A) {
            return invalid("this type needs `.row` for A and `.col` for B");
        }
        self.in_whole_warp()?;
        let [_, length] = in_lines(shape.of(role), by_rows).map(|count| count as u64);
        let stride = match stride {
            [] => Source::Constant(length),
            [stride] => {
                // A copy, because a load may overwrite the register.
                let stride = self.source(stride, Type::B32)?;
                self.derived(&[stride], Box::new(|stride, _, _, _| u64::from(stride as u32)))?
            }
            _ => return invalid("there are too many operands"),
        };
        let matrix = self.address(address, space, false)?;
        let unit = bytes(element, length).min(ROW_BYTES);
        self.emit_matrix(Matrix::CheckAlignment { address: matrix, stride, bits: element.bits(), unit });

        let (first, offset) = (self.temporary()?, matrix.offset);
        let places: [_; LANES] =
            std::array::from_fn(|lane| in_lines(layout.lane(lane), by_rows).map(|at| at as u8));
        let formula = move |base: u64, stride: u64, lane, _| {
            let [line, at] = places[lane as usize % LANES].map(u64::from);
            base.wrapping_add(offset).wrapping_add(bytes(element, line * u64::from(stride as u32) + at))
        };
        self.emit(Operation::Special { result: first, special: Special::Lane });
        self.emit_formula(first, &[matrix.base, stride, Source::Register(first)], Box::new(formula));
        let first = Address { base: Source::Register(first), offset: 0, ..matrix };
        Ok(Tile { layout, element, by_rows, first, stride, cursor: self.temporary()?, cursor_line: 0 })
    }

    /// The address of an element of the fragment. It is good until the next is asked for.
    fn element_address(&mut self, tile: &mut Tile, index: usize) -> Address {
        let ([line, at], element) = (in_lines(tile.layout.element(index), tile.by_rows), tile.element);
        if line != 0 && std::mem::replace(&mut tile.cursor_line, line) != line {
            let formula = move |first: u64, stride: u64, _, _| {
                first.wrapping_add(bytes(element, line as u64 * u64::from(stride as u32)))
            };
            self.emit_formula(tile.cursor, &[tile.first.base, tile.stride], Box::new(formula));
        }
        let base = if line == 0 { tile.first.base } else { Source::Register(tile.cursor) };
        Address { base, offset: bytes(element, at as u64), ..tile.first }
    }

    fn load_fragment(&mut self) -> Result {
        let [fragment, address, stride @ ..] = &self.instruction.operands[..] else {
            return invalid("a fragment and an address are needed");
        };
        let Some(role) = self.choice(&[("a", Role::A), ("b", Role::B), ("c", Role::C)]) else {
            return invalid("`.a`, `.b` or `.c` is needed");
        };
        let mut tile = self.tile(role, address, stride)?;
        let (run, ty, piece) = (tile.element.run(), tile.piece_type(), self.temporary()?);
        let results = self.fragment_results(fragment, &tile.layout, tile.element)?;
        for (index, &result) in results.iter().enumerate() {
            let original = tile.layout.original(index * run) / run;
            if original != index {
                self.emit_formula(result, &[Source::Register(results[original])], Box::new(|a, _, _, _| a));
                continue;
            }
            for at in 0..tile.pieces() {
                let address = self.element_address(&mut tile, index * run + at);
                self.emit(Operation::Load {
                    results: Box::new([if at == 0 { result } else { piece }]),
                    address,
                    ty,
                });
                if at != 0 {
                    let shift = at as u32 * ty.bits;
                    let join = move |low: u64, next: u64, _, _| low & !(u64::MAX << shift) | next << shift;
                    self.emit_formula(result, &[result, piece].map(Source::Register), Box::new(join));
                }
            }
        }
        self.meet();
        Ok(())
    }

    fn store_fragment(&mut self) -> Result {
        let (_, [address, fragment, stride @ ..]) = (self.required("d")?, &self.instruction.operands[..])
        else {
            return invalid("an address and a fragment are needed");
        };
        let mut tile = self.tile(Role::C, address, stride)?;
        let (run, ty, piece) = (tile.element.run(), tile.piece_type(), self.temporary()?);
        for (index, source) in
            self.fragment_sources(fragment, &tile.layout, tile.element)?.into_iter().enumerate()
        {
            for at in 0..tile.pieces() {
                let shift = at as u32 * ty.bits;
                if at != 0 {
                    self.emit_formula(piece, &[source], Box::new(move |whole, _, _, _| whole >> shift));
                }
                let values = Box::new([if at == 0 { source } else { Source::Register(piece) }]);
                let address = self.element_address(&mut tile, index * run + at);
                self.emit(Operation::Store { address, values, bytes: ty.bytes() });
            }
        }
        self.meet();
        Ok(())
    }

    /// `ldmatrix` and `stmatrix`.
    pub(super) fn move_rows(&mut self) -> Result {
        if self.one_of("m16n16 m8n16 m16n8").is_some() {
            return Err(Refusal::Unsupported);
        }
        let (_, _, transposes) = (self.required("m8n8")?, self.ty("b16")?, self.flag("trans"));
        let Some(count) = self.choice(&[("x1", None), ("x2", Some(2)), ("x4", Some(4))]) else {
            return invalid("`.x1`, `.x2` or `.x4` is needed");
        };
        let space @ (Space::Generic | Space::Shared) = self.space() else {
            return invalid("the rows must be in shared memory");
        };
        let (loads, [first, second]) = (self.instruction.opcode == "ldmatrix", self.operands()?);
        let (fragments, address) = if loads { (first, second) } else { (second, first) };
        self.in_whole_warp()?;
        let rows = self.address(address, space, false)?;
        // A copy, because a load may overwrite the register.
        let rows = Address { base: self.derived(&[rows.base], Box::new(|a, _, _, _| a))?, ..rows };
        let (own, turned) = (self.temporary()?, self.temporary()?);
        let address = Address { base: Source::Register(own), offset: 0, ..rows };
        for (matrix, fragment) in elements(fragments, count)?.iter().enumerate() {
            self.emit_matrix(Matrix::ShareRows { result: own, rows, matrix });
            if loads {
                let result = self.result(fragment, Type::B32)?;
                self.emit(Operation::Load { results: Box::new([result]), address, ty: Type::B32 });
                if transposes {
                    self.emit_matrix(Matrix::Transpose { result, source: Source::Register(result) });
                }
            } else {
                let mut source = self.source(fragment, Type::B32)?;
                if transposes {
                    self.emit_matrix(Matrix::Transpose { result: turned, source });
                    source = Source::Register(turned);
                }
                self.emit(Operation::Store { address, values: Box::new([source]), bytes: Type::B32.bytes() });
            }
        }
        self.meet();
        Ok(())
    }

    /// `movmatrix`.
    pub(super) fn transpose(&mut self) -> Result {
        let (_, _, _, [to, from]) =
            (self.required("m8n8")?, self.required("trans")?, self.ty("b16")?, self.operands()?);
        self.in_whole_warp()?;
        let (result, source) = (self.result(to, Type::B32)?, self.source(from, Type::B32)?);
        self.emit_matrix(Matrix::Transpose { result, source });
        Ok(())
    }
}

//! Reads of textures, and reads and writes of surfaces, of one to three dimensions.

use super::access::elements;
use super::operands::Fit;
use super::{Decoder, Refusal, Result, invalid, lists};
use crate::interpreter::code::{Operation, Source};
use crate::interpreter::surface::{Outside, SurfaceAccess, Values};
use crate::interpreter::texture::Sample;
use crate::ptx::syntax::Operand;
use crate::ptx::{Class, Type};

/// Layers, cubemaps, multisampling, gradients, results of 16 bits, and formatted stores.
const UNSUPPORTED: &str = "a1d a2d cube acube 2dms a2dms grad f16 f16x2 p";
const S32: Type = Type::new(Class::Signed, 32);

impl<'a> Decoder<'a> {
    pub(super) fn texture(&mut self) -> Result {
        let dimensions = self.dimensions()?;
        // With no mipmaps, every level is the first.
        let levels = usize::from(self.one_of("base level") == Some("level"));
        self.required("v4")?;
        let (ty, coordinate) = (self.ty("f32 u32 s32")?, self.ty("f32 s32")?);
        let [to, from, rest @ ..] = &self.instruction.operands[..] else {
            return invalid("a result and a texture are needed");
        };
        let (object, coordinates) = self.texel(from, dimensions, coordinate)?;
        let offsets = match rest.get(levels..) {
            Some([]) => Box::default(),
            Some([offsets @ Operand::Vector(_)]) => self.per_axis(offsets, dimensions, S32)?,
            // A depth to compare with.
            Some(_) => return Err(Refusal::Unsupported),
            None => return invalid("a level is needed"),
        };
        let (to, resident) = match to {
            Operand::Pair(pair) => (&pair[0], Some(self.result(&pair[1], Type::PREDICATE)?)),
            _ => (to, None),
        };
        let mut results = [0; 4];
        for (result, operand) in results.iter_mut().zip(elements(to, Some(4))?) {
            *result = self.result(operand, ty)?;
        }
        let are_integers = !coordinate.is_float();
        self.emit(Operation::Sample(Box::new(Sample {
            results,
            object,
            coordinates,
            are_integers,
            offsets,
        })));
        if let Some(resident) = resident {
            self.emit_formula(resident, &[], Box::new(|_, _, _, _| 1));
        }
        Ok(())
    }

    pub(super) fn surface(&mut self) -> Result {
        let dimensions = self.dimensions()?;
        self.required("b")?;
        self.one_of("ca cg cs cv wb wt");
        let (count, ty) = (self.choice(&[("v2", 2), ("v4", 4)]), self.ty("b8 b16 b32 b64")?);
        let modes = [("trap", Outside::Trap), ("clamp", Outside::Clamp), ("zero", Outside::Zero)];
        let (outside, [first, second]) = (self.choice(&modes).unwrap_or(Outside::Trap), self.operands()?);
        let (place, values) = if self.instruction.opcode == "suld" {
            let results = elements(first, count)?.iter().map(|to| self.fitting_result(to, ty, Fit::OrWider));
            (second, Values::Load(results.collect::<Result<_>>()?))
        } else {
            let sources =
                elements(second, count)?.iter().map(|from| self.fitting_source(from, ty, Fit::OrWider));
            (first, Values::Store(sources.collect::<Result<_>>()?))
        };
        let (object, coordinates) = self.texel(place, dimensions, S32)?;
        let access = SurfaceAccess { object, coordinates, values, bytes: ty.bytes(), outside };
        self.emit(Operation::Surface(Box::new(access)));
        Ok(())
    }

    fn dimensions(&mut self) -> Result<usize> {
        if self.modifiers.iter().any(|modifier| lists(UNSUPPORTED, modifier)) {
            return Err(Refusal::Unsupported);
        }
        Ok(usize::from(self.required("1d 2d 3d")?.as_bytes()[0] - b'0'))
    }

    /// Decodes `[object, coordinates]`.
    fn texel(
        &mut self,
        operand: &'a Operand<'a>,
        dimensions: usize,
        ty: Type,
    ) -> Result<(Source, Box<[Source]>)> {
        match operand {
            Operand::Texel(parts) => {
                Ok((self.source(&parts[0], Type::B64)?, self.per_axis(&parts[1], dimensions, ty)?))
            }
            Operand::Opaque => Err(Refusal::Unsupported),
            _ => invalid("an object and its coordinates in brackets are needed"),
        }
    }

    /// Decodes a value for each axis. Three are written as four.
    fn per_axis(&mut self, operand: &'a Operand<'a>, dimensions: usize, ty: Type) -> Result<Box<[Source]>> {
        let is_vector = dimensions > 1 || matches!(operand, Operand::Vector(_));
        let given = elements(operand, is_vector.then_some(dimensions.next_power_of_two()))?;
        Ok(self.sources(&given[..dimensions], &[ty; 3])?.into())
    }
}

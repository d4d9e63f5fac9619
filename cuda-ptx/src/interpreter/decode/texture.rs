//! Reads of textures, reads and writes of surfaces, and the queries of both.

use super::access::elements;
use super::operands::Fit;
use super::{Decoder, Refusal, Result, invalid, lists};
use crate::interpreter::code::{Operation, Source};
use crate::interpreter::surface::{Outside, SurfaceAccess, Values};
use crate::interpreter::texture::{Detail, Geometry, Query, Sample};
use crate::ptx::syntax::Operand;
use crate::ptx::{Class, Type};

/// Multisampling, results of 16 bits, and formatted stores.
const UNSUPPORTED: &str = "2dms a2dms f16 f16x2 p";
const F32: Type = Type::new(Class::Float, 32);
const S32: Type = Type::new(Class::Signed, 32);

/// The object of an instruction, its layer if it has layers, and its coordinates.
type Texel = (Source, Option<Source>, Box<[Source]>);

impl<'a> Decoder<'a> {
    pub(super) fn texture(&mut self) -> Result {
        let gathers = match self.instruction.opcode {
            "tld4" => "rgba".find(self.required("r g b a")?),
            _ => None,
        };
        let (geometry, mipmap) = (self.geometry()?, self.one_of("base level grad"));
        self.required("v4")?;
        let (ty, coordinate) = (self.ty("f32 u32 s32")?, self.ty("f32 s32")?);
        let [to, from, rest @ ..] = &self.instruction.operands[..] else {
            return invalid("a result and a texture are needed");
        };
        let (object, layer, coordinates) = self.texel(from, geometry, coordinate)?;
        let axes = geometry.coordinates;
        let (detail, rest) = match (mipmap, rest) {
            (Some("level"), [level, rest @ ..]) => (Detail::Level(self.source(level, coordinate)?), rest),
            (Some("grad"), _) if geometry.is_cube => return Err(Refusal::Unsupported),
            (Some("grad"), [x, y, rest @ ..]) => {
                (Detail::Gradients([self.per_axis(x, axes, F32)?, self.per_axis(y, axes, F32)?]), rest)
            }
            (Some("level" | "grad"), _) => return invalid("a level or two gradients are needed"),
            _ => (Detail::Base, rest),
        };
        let offsets = match rest {
            [] => Box::default(),
            [offsets @ Operand::Vector(_)] => self.per_axis(offsets, axes, S32)?,
            // A depth to compare with.
            _ => return Err(Refusal::Unsupported),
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
            geometry,
            layer,
            coordinates,
            are_integers,
            offsets,
            detail,
            gathers,
        })));
        if let Some(resident) = resident {
            self.emit_formula(resident, &[], Box::new(|_, _, _, _| 1));
        }
        Ok(())
    }

    pub(super) fn surface(&mut self) -> Result {
        let geometry = self.geometry()?;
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
        let (object, layer, coordinates) = self.texel(place, geometry, S32)?;
        let access = SurfaceAccess { object, layer, coordinates, values, bytes: ty.bytes(), outside };
        self.emit(Operation::Surface(Box::new(access)));
        Ok(())
    }

    pub(super) fn query(&mut self) -> Result {
        let has_level = self.flag("level");
        // The other queries are OpenCL's, and a GPU fails the launch of a kernel that has them.
        let axis = self.choice(&[("width", 0), ("height", 1), ("depth", 2)]).ok_or(Refusal::Unsupported)?;
        let ty = self.ty("b32")?;
        let (to, object, level) = match &self.instruction.operands[..] {
            [to, Operand::Address(object)] if !has_level => (to, object, None),
            [to, Operand::Address(object), level] if has_level => {
                (to, object, Some(self.source(level, S32)?))
            }
            _ => return invalid("a result and an object in brackets are needed, and a level after `.level`"),
        };
        let (result, object) = (self.result(to, ty)?, self.source(object, Type::B64)?);
        let is_surface = self.instruction.opcode == "suq";
        self.emit(Operation::Query(Box::new(Query { result, object, is_surface, axis, level })));
        Ok(())
    }

    fn geometry(&mut self) -> Result<Geometry> {
        if self.modifiers.iter().any(|modifier| lists(UNSUPPORTED, modifier)) {
            return Err(Refusal::Unsupported);
        }
        let name = self.required(match self.instruction.opcode {
            "tex" => "1d 2d 3d a1d a2d cube acube",
            "tld4" => "2d a2d cube acube",
            _ => "1d 2d 3d a1d a2d",
        })?;
        let (is_layered, is_cube) = (name.starts_with('a'), name.ends_with("cube"));
        let coordinates = if is_cube { 3 } else { usize::from(name.as_bytes()[name.len() - 2] - b'0') };
        Ok(Geometry { coordinates, is_layered, is_cube })
    }

    /// Decodes `[object, coordinates]`, of which a layer comes first.
    fn texel(&mut self, operand: &'a Operand<'a>, geometry: Geometry, ty: Type) -> Result<Texel> {
        let parts = match operand {
            Operand::Texel(parts) => parts,
            Operand::Opaque => return Err(Refusal::Unsupported),
            _ => return invalid("an object and its coordinates in brackets are needed"),
        };
        let (object, count) = (self.source(&parts[0], Type::B64)?, geometry.coordinates);
        if !geometry.is_layered {
            return Ok((object, None, self.per_axis(&parts[1], count, ty)?));
        }
        let given = elements(&parts[1], Some((count + 1).next_power_of_two()))?;
        Ok((object, Some(self.source(&given[0], S32)?), self.sources(&given[1..=count], &[ty; 3])?.into()))
    }

    /// Decodes a value for each axis. Three are written as four.
    fn per_axis(&mut self, operand: &'a Operand<'a>, dimensions: usize, ty: Type) -> Result<Box<[Source]>> {
        let is_vector = dimensions > 1 || matches!(operand, Operand::Vector(_));
        let given = elements(operand, is_vector.then_some(dimensions.next_power_of_two()))?;
        Ok(self.sources(&given[..dimensions], &[ty; 3])?.into())
    }
}

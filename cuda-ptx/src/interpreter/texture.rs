//! What a driver says of a texture or a surface, and the steps that read and query a texture.

use super::code::{Register, Source};
use super::execute::Group;
use super::row::{Lanes, Row, with_wide_vectors};
use super::sampler::Coordinates;
use super::{FaultKind, Outcome, Stop};

/// The type of each number in an element of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are named as Rust's types are")]
pub enum Channel {
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    F16,
    F32,
}

impl Channel {
    /// Its size.
    #[must_use]
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }
}

/// The memory of a texture or a surface.
#[derive(Clone, Copy, Debug)]
pub struct Texels {
    /// The host address of the first element.
    pub host: *mut u8,
    /// The type of an element's numbers.
    pub channel: Channel,
    /// How many numbers an element has: 1, 2 or 4.
    pub channels: usize,
    /// 1, 2 or 3. Layers and a cubemap's faces are none.
    pub dimensions: usize,
    /// The elements along x, y and z; at least 1 each. Layers, and the six faces of each, are slices along z.
    pub extent: [usize; 3],
    /// The bytes from one row to the next, also from the last row of a slice to the first of the next.
    pub pitch: usize,
    /// Whether it has layers, even if only one.
    pub is_layered: bool,
    /// Whether each layer has six faces.
    pub is_cube: bool,
    /// The levels of its mipmap, or 1. Each follows the one before, and only one level can have gaps between rows.
    pub levels: usize,
}

impl Texels {
    /// One level of its mipmap. The level after the last begins where the memory ends.
    #[must_use]
    pub fn level(mut self, level: usize) -> Self {
        for _ in 0..level {
            self.host = self.row(0, self.extent[2]);
            self.extent[..self.dimensions].iter_mut().for_each(|len| *len = (*len / 2).max(1));
            self.pitch = self.extent[0] * self.element_bytes();
        }
        Self { levels: 1, ..self }
    }

    /// One face of one layer. Any layer past the last is the last.
    pub(super) fn slice(self, layer: usize, face: usize) -> Self {
        if !self.is_layered && !self.is_cube {
            return self;
        }
        let ([width, height, _], faces) = (self.extent, if self.is_cube { 6 } else { 1 });
        Self {
            host: self.row(0, layer.min(self.layers() - 1) * faces + face),
            extent: [width, height, 1],
            ..self
        }
    }

    fn layers(&self) -> usize {
        if self.is_cube { self.extent[2] / 6 } else { self.extent[2] }
    }

    /// What a query gives for an axis. The one after the last counts the layers.
    fn length(&self, axis: usize) -> usize {
        match axis {
            _ if self.is_layered && axis == self.dimensions => self.layers(),
            2 if self.dimensions < 3 => 0,
            _ => self.extent[axis],
        }
    }

    pub(super) fn element_bytes(&self) -> usize {
        self.channel.bytes() * self.channels
    }

    /// The host address of a row.
    pub(super) fn row(&self, y: usize, z: usize) -> *mut u8 {
        self.host.wrapping_add((z * self.extent[1] + y) * self.pitch)
    }
}

/// What a texture gives outside its extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AddressMode {
    /// The nearest element.
    Clamp,
    /// [`Texture::border`].
    Border,
    /// The texture again.
    Wrap,
    /// The texture again, and every other time backwards.
    Mirror,
}

/// A texture object as a kernel sees it.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// Its memory.
    pub texels: Texels,
    /// Whether it lies in one row of plain memory, which only `tex1Dfetch` can read.
    pub is_row: bool,
    /// For x, y and z.
    pub address: [AddressMode; 3],
    /// Whether it blends the nearest elements. It must then give floats.
    pub linear: bool,
    /// Whether coordinates run from 0 to 1, as those of a cubemap and a mipmap must.
    pub normalized_coordinates: bool,
    /// Whether it gives integers of 8 or 16 bits as fractions of the greatest.
    pub normalized_values: bool,
    /// The bits of floats, or of integers if it gives those.
    pub border: [u32; 4],
    /// Whether it blends the two nearest levels of its mipmap. It must then give floats.
    pub linear_levels: bool,
    /// What is added to each level of detail that a kernel gives.
    pub level_bias: f32,
    /// The least and the greatest level of detail.
    pub level_range: [f32; 2],
}

/// The kind of texture or surface that an instruction is for.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    /// Without the layer. A cubemap has three, for a direction.
    pub coordinates: usize,
    pub is_layered: bool,
    pub is_cube: bool,
}

/// `tex` or `tld4`.
pub(super) struct Sample {
    pub results: [Register; 4],
    pub object: Source,
    pub geometry: Geometry,
    pub layer: Option<Source>,
    pub coordinates: Box<[Source]>,
    pub are_integers: bool,
    /// Elements to add to the coordinates, if any.
    pub offsets: Box<[Source]>,
    pub detail: Detail,
    /// The channel that `tld4` takes from four elements.
    pub gathers: Option<usize>,
}

/// Where the level of detail comes from.
pub(super) enum Detail {
    Base,
    Level(Source),
    /// How the coordinates change along the screen's x, and along its y.
    Gradients([Box<[Source]>; 2]),
}

/// `txq` or `suq`.
pub(super) struct Query {
    pub result: Register,
    pub object: Source,
    pub is_surface: bool,
    /// The one whose length is asked for.
    pub axis: usize,
    pub level: Option<Source>,
}

impl Texture {
    /// Refuses the reads for which a GPU gives zeros without a word.
    fn check(&self, sample: &Sample) -> Result<(), String> {
        let (Geometry { coordinates: given, is_layered, is_cube }, texels) = (sample.geometry, &self.texels);
        match (given == 1 && sample.are_integers && !is_layered, self.is_row) {
            (true, false) => Err("`tex1Dfetch` needs a texture over linear memory".to_owned()),
            (false, true) => Err("only `tex1Dfetch` can read a texture over linear memory".to_owned()),
            _ if is_cube && !texels.is_cube => Err("the texture is no cubemap".to_owned()),
            _ if texels.is_cube && !is_cube => Err("a cubemap is read without a direction".to_owned()),
            _ if is_cube || (given == 3) == (texels.dimensions == 3) => Ok(()),
            _ => Err(format!("{given} coordinates for a texture of {} dimensions", texels.dimensions)),
        }
    }
}

impl Group<'_, '_> {
    pub(super) fn sample(&mut self, lanes: Lanes, sample: &Sample) -> Outcome {
        let (mut left, memory) = (lanes, self.grid.regions.memory);
        // The lanes nearly always share their texture.
        while left.0 != 0 {
            let first = left.first();
            let object = self.read(sample.object, first);
            let texture = find(&mut None, object, "texture", first, |object| memory.texture(object))?;
            texture.check(sample).map_err(|cause| Stop::new(FaultKind::IllegalAddress, first, cause))?;
            let Texels { levels, is_layered, is_cube, .. } = texture.texels;
            let is_one_image = levels == 1 && !is_layered && !is_cube && sample.gathers.is_none();
            let mut lanes = left.with(|lane| self.read(sample.object, lane) == object);
            left = left.without(lanes);
            if is_one_image && sample.offsets.is_empty() && !lanes.are_few() {
                lanes = with_wide_vectors(
                    #[inline(always)]
                    || self.sample_row(lanes, sample, &texture),
                );
            }
            for lane in lanes {
                let at = Coordinates {
                    bits: self.per_axis(&sample.coordinates, lane),
                    // Each has four bits.
                    offsets: self.per_axis(&sample.offsets, lane).map(|offset| i64::from(offset) << 60 >> 60),
                    are_integers: sample.are_integers,
                };
                // SAFETY: the texture is from `Memory`, which keeps its rows valid.
                let values = unsafe {
                    if is_one_image {
                        texture.sample(at)
                    } else {
                        let layer = sample.layer.map_or(0, |layer| self.read(layer, lane) as u32 as usize);
                        texture.read(at, layer, self.detail(&texture, sample, lane), sample.gathers)
                    }
                };
                for (result, value) in sample.results.into_iter().zip(values) {
                    self.write(result, lane, value.into());
                }
            }
        }
        Ok(())
    }

    /// Reads for the lanes that need just one element within the texture, and returns the others.
    #[inline(always)]
    fn sample_row(&mut self, lanes: Lanes, sample: &Sample, texture: &Texture) -> Lanes {
        let mut coordinates = [Row::default(); 3];
        for (row, &source) in coordinates.iter_mut().zip(&sample.coordinates) {
            match self.resolved(source) {
                Source::Register(register) => *row = self.warp.registers[self.base + register as usize],
                constant => row.set(Lanes::ALL, self.read(constant, 0)),
            }
        }
        let offsets = texture.sole_elements(&coordinates, sample.are_integers);
        let simple = lanes.with(|lane| offsets[lane] >= 0.0);
        for (channel, &result) in sample.results.iter().enumerate() {
            let row = &mut self.warp.registers[self.base + result as usize];
            if channel < texture.texels.channels {
                // SAFETY: the offsets are those of elements, which `Memory` keeps valid.
                unsafe { texture.fetch(row, simple, &offsets, channel, sample.are_integers) };
            } else {
                row.copy(simple, &Row::ZERO);
            }
        }
        lanes.without(simple)
    }

    #[inline(always)]
    fn per_axis(&self, sources: &[Source], lane: usize) -> [u32; 3] {
        let read = |axis: usize| sources.get(axis).map_or(0, |&source| self.read(source, lane) as u32);
        [read(0), read(1), read(2)]
    }

    /// A thread's level of detail.
    fn detail(&self, texture: &Texture, sample: &Sample, lane: usize) -> f32 {
        let given = match &sample.detail {
            Detail::Base => return 0.0,
            &Detail::Level(level) if sample.are_integers => self.read(level, lane) as i32 as f32,
            &Detail::Level(level) => f32::from_bits(self.read(level, lane) as u32),
            Detail::Gradients([x, y]) => texture.detail_of([self.per_axis(x, lane), self.per_axis(y, lane)]),
        };
        given + texture.level_bias
    }

    pub(super) fn query(&mut self, lanes: Lanes, query: &Query) -> Outcome {
        let (mut last, memory) = (None, self.grid.regions.memory);
        for lane in lanes {
            let object = self.read(query.object, lane);
            let texels = match query.is_surface {
                true => find(&mut last, object, "surface", lane, |object| memory.surface(object)),
                false => {
                    find(&mut last, object, "texture", lane, |object| Some(memory.texture(object)?.texels))
                }
            }?;
            let level = query.level.map_or(0, |level| self.read(level, lane) as u32 as usize);
            let value = if level < texels.levels { texels.level(level).length(query.axis) } else { 0 };
            self.write(query.result, lane, value as u64);
        }
        Ok(())
    }
}

/// Looks an object up, unless it is the `last` that was.
pub(super) fn find<T: Copy>(
    last: &mut Option<(u64, T)>,
    object: u64,
    kind: &str,
    lane: usize,
    look_up: impl FnOnce(u64) -> Option<T>,
) -> Outcome<T> {
    let found =
        last.filter(|(known, _)| *known == object).map(|(_, found)| found).or_else(|| look_up(object));
    *last = found.map(|found| (object, found));
    found.ok_or_else(|| {
        let cause = format!("{object:#x} is no live {kind} of this context, or its memory has been freed");
        Stop::new(FaultKind::IllegalAddress, lane, cause)
    })
}

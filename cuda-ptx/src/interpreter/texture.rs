//! What a driver says of a texture or a surface, and the step that reads a texture.

use super::code::{Register, Source};
use super::execute::Group;
use super::sampler::Coordinates;
use super::warp::Lanes;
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
    /// 1, 2 or 3.
    pub dimensions: usize,
    /// The elements along x, y and z; at least 1 each.
    pub extent: [usize; 3],
    /// The bytes from one row to the next, also from the last row of a slice to the first of the next.
    pub pitch: usize,
}

impl Texels {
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
    /// Whether coordinates run from 0 to 1.
    pub normalized_coordinates: bool,
    /// Whether it gives integers of 8 or 16 bits as fractions of the greatest.
    pub normalized_values: bool,
    /// The bits of floats, or of integers if it gives those.
    pub border: [u32; 4],
}

/// `tex`.
pub(super) struct Sample {
    pub results: [Register; 4],
    pub object: Source,
    /// One for each dimension.
    pub coordinates: Box<[Source]>,
    pub are_integers: bool,
    /// Elements to add to the coordinates, if any.
    pub offsets: Box<[Source]>,
}

impl Texture {
    /// Refuses the reads for which a GPU gives zeros without a word.
    fn check(&self, sample: &Sample) -> Result<(), String> {
        let (given, dimensions) = (sample.coordinates.len(), self.texels.dimensions);
        match (given == 1 && sample.are_integers, self.is_row) {
            (true, false) => Err("`tex1Dfetch` needs a texture over linear memory".to_owned()),
            (false, true) => Err("only `tex1Dfetch` can read a texture over linear memory".to_owned()),
            _ if (given == 3) == (dimensions == 3) => Ok(()),
            _ => Err(format!("{given} coordinates for a texture of {dimensions} dimensions")),
        }
    }
}

impl Group<'_, '_> {
    pub(super) fn sample(&mut self, lanes: Lanes, sample: &Sample) -> Outcome {
        let mut last = None;
        for lane in lanes {
            let object = self.read(sample.object, lane);
            let memory = self.grid.regions.memory;
            let texture = find(&mut last, object, "texture", lane, |object| memory.texture(object))?;
            texture.check(sample).map_err(|cause| Stop::new(FaultKind::IllegalAddress, lane, cause))?;
            let mut at = Coordinates { bits: [0; 3], offsets: [0; 3], are_integers: sample.are_integers };
            for (bits, &source) in at.bits.iter_mut().zip(&sample.coordinates) {
                *bits = self.read(source, lane) as u32;
            }
            for (offset, &source) in at.offsets.iter_mut().zip(&sample.offsets) {
                // Each has four bits.
                *offset = (self.read(source, lane) as i64) << 60 >> 60;
            }
            // SAFETY: the texture is from `Memory`, which keeps its rows valid.
            for (result, value) in sample.results.into_iter().zip(unsafe { texture.sample(at) }) {
                self.write(result, lane, value.into());
            }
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

//! Picks the part of a texture that a read falls into: the levels of its mipmap, the layer, and a cubemap's face.

use super::sampler::Coordinates;
use super::texture::Texture;

/// The face that a direction points at, and the normalized coordinates on it. The faces are +x, -x, +y, -y, +z, -z.
fn project([x, y, z]: [f32; 3]) -> (usize, [f32; 3]) {
    let (axis, major, s, t) = if z.abs() >= x.abs().max(y.abs()) {
        (2, z, if z < 0.0 { -x } else { x }, -y)
    } else if y.abs() >= x.abs() {
        (1, y, x, if y < 0.0 { -z } else { z })
    } else {
        (0, x, if x < 0.0 { z } else { -z }, -y)
    };
    (
        2 * axis + usize::from(major < 0.0),
        [s, t, 0.0].map(|along| 0.5 * along / major.abs().max(f32::MIN_POSITIVE) + 0.5),
    )
}

impl Texture {
    /// The level of detail at which the longer of two gradients crosses one element.
    pub(super) fn detail_of(&self, gradients: [[u32; 3]; 2]) -> f32 {
        let [x, y] = gradients.map(|gradient| {
            let along = |axis: usize| f32::from_bits(gradient[axis]) * self.texels.extent[axis] as f32;
            (0..self.texels.dimensions).map(along).fold(0.0, f32::hypot)
        });
        x.max(y).log2()
    }

    /// The four numbers that a kernel gets, which are one channel of four elements if it `gathers` that.
    ///
    /// # Safety
    /// The texture's rows are valid for reads.
    pub(super) unsafe fn read(
        &self,
        mut at: Coordinates,
        layer: usize,
        detail: f32,
        gathers: Option<usize>,
    ) -> [u32; 4] {
        let mut face = 0;
        if self.texels.is_cube {
            let (found, place) = project(at.bits.map(f32::from_bits));
            (face, at.bits) = (found, place.map(f32::to_bits));
        }
        let read = |level| {
            let image = Self { texels: self.texels.level(level).slice(layer, face), ..*self };
            // SAFETY: the rows of an image are among the texture's.
            unsafe { gathers.map_or_else(|| image.sample(at), |channel| image.gather(at, channel)) }
        };
        if self.texels.levels == 1 || gathers.is_some() {
            return read(0);
        }
        let ([least, greatest], last) = (self.level_range, (self.texels.levels - 1) as f32);
        let detail = detail.max(least).min(greatest).max(0.0).min(last);
        // A level of detail has 8 bits after the point.
        let steps = (detail * 256.0) as usize;
        let (level, weight) = (steps / 256, (steps % 256) as f32 / 256.0);
        if !self.linear_levels || at.are_integers || weight == 0.0 {
            return read(level + usize::from(weight >= 0.5));
        }
        let [finer, coarser] = [level, level + 1].map(|level| read(level).map(f32::from_bits));
        [0, 1, 2, 3].map(|channel| (finer[channel] * (1.0 - weight) + coarser[channel] * weight).to_bits())
    }
}

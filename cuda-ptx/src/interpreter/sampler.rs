//! The arithmetic of a texture unit.

use super::float::Format;
use super::texture::{AddressMode, Channel, Texture};

/// A position has so many steps from one element to the next, and the weights of a blend add up to as many.
const STEPS: i64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Coordinates {
    /// Of floats, unless they `are_integers`.
    pub bits: [u32; 3],
    pub offsets: [i64; 3],
    pub dimensions: usize,
    pub are_integers: bool,
}

impl Texture {
    /// The four numbers that a kernel gets.
    ///
    /// # Safety
    /// The texture's rows are valid for reads.
    pub(super) unsafe fn sample(&self, at: Coordinates) -> [u32; 4] {
        let positions = [0, 1, 2].map(|axis| if axis < at.dimensions { self.position(at, axis) } else { 0 });
        let first = positions.map(|position| position.div_euclid(STEPS));
        if !self.linear || at.are_integers {
            // SAFETY: the caller's promise.
            return unsafe { self.element(first) };
        }
        let mut sums = [0.0; 4];
        for (corner, weight) in
            weights(positions.map(|position| position.rem_euclid(STEPS))).into_iter().enumerate()
        {
            if weight != 0 {
                // SAFETY: the caller's promise.
                let element =
                    unsafe { self.element([0, 1, 2].map(|axis| first[axis] + (corner >> axis & 1) as i64)) };
                for (sum, bits) in sums.iter_mut().zip(element) {
                    *sum += f64::from(f32::from_bits(bits)) * weight as f64;
                }
            }
        }
        sums.map(|sum| ((sum / STEPS as f64) as f32).to_bits())
    }

    fn position(&self, at: Coordinates, axis: usize) -> i64 {
        let offset = at.offsets[axis] * STEPS;
        if at.are_integers {
            return i64::from(at.bits[axis] as i32) * STEPS + offset;
        }
        let scale = if self.normalized_coordinates { self.texels.extent[axis] as f64 } else { 1.0 };
        let steps = (f64::from(f32::from_bits(at.bits[axis])) * scale * STEPS as f64).clamp(-1e18, 1e18);
        offset + if self.linear { (steps + 0.5).floor() as i64 - STEPS / 2 } else { steps.floor() as i64 }
    }

    /// # Safety
    /// As for [`sample`](Self::sample).
    unsafe fn element(&self, at: [i64; 3]) -> [u32; 4] {
        let texels = &self.texels;
        let [Some(x), Some(y), Some(z)] =
            [0, 1, 2].map(|axis| index(at[axis], texels.extent[axis], self.address[axis]))
        else {
            return self.border;
        };
        let (size, mut element) = (texels.element_bytes(), [0; 4]);
        // SAFETY: the indices are within the extent, and the rest is the caller's promise.
        let bytes = unsafe { std::slice::from_raw_parts(texels.row(y, z).add(x * size), size) };
        for (value, bytes) in element.iter_mut().zip(bytes.chunks(texels.channel.bytes())) {
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
            let (integer, greatest) = match texels.channel {
                Channel::U8 => (bits as i32, 255.0),
                Channel::U16 => (bits as i32, 65535.0),
                Channel::I8 => ((bits as i8).into(), 127.0),
                Channel::I16 => ((bits as i16).into(), 32767.0),
                Channel::F16 => ((Format::HALF.widen(bits.into()) as f32).to_bits() as i32, 1.0),
                _ => (bits as i32, 1.0),
            };
            *value = if self.normalized_values {
                (integer as f32 / greatest).max(-1.0).to_bits()
            } else {
                integer as u32
            };
        }
        element
    }
}

fn weights([a, b, c]: [i64; 3]) -> [i64; 8] {
    let mut weights = [STEPS, 0, 0, 0, 0, 0, 0, 0];
    for (axis, fraction) in [a, b, c].into_iter().enumerate() {
        for corner in 0..1 << axis {
            let far = (weights[corner] * fraction + STEPS / 2) / STEPS;
            (weights[corner], weights[corner | 1 << axis]) = (weights[corner] - far, far);
        }
    }
    weights
}

/// The element that stands for number `at` of an axis, or `None` for the border.
fn index(at: i64, len: usize, mode: AddressMode) -> Option<usize> {
    let len = len as i64;
    let index = match mode {
        AddressMode::Clamp => at.clamp(0, len - 1),
        AddressMode::Border => (0..len).contains(&at).then_some(at)?,
        AddressMode::Wrap => at.rem_euclid(len),
        AddressMode::Mirror => at.rem_euclid(2 * len).min((-1 - at).rem_euclid(2 * len)),
    };
    Some(index as usize)
}

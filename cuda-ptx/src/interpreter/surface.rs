//! The step that reads or writes a surface.

use super::code::{Register, Source, Space};
use super::execute::Group;
use super::host;
use super::texture::{Texels, find};
use super::warp::Lanes;
use super::{FaultKind, Outcome, Stop};

/// `suld.b` or `sust.b`.
pub(super) struct SurfaceAccess {
    pub object: Source,
    /// A cubemap's faces count as layers.
    pub layer: Option<Source>,
    /// One for each dimension. The first counts bytes.
    pub coordinates: Box<[Source]>,
    pub values: Values,
    /// The size of each value.
    pub bytes: usize,
    pub outside: Outside,
}

pub(super) enum Values {
    Load(Box<[Register]>),
    Store(Box<[Source]>),
}

/// What an access outside the surface does.
#[derive(Clone, Copy)]
pub(super) enum Outside {
    Trap,
    Clamp,
    /// A load gives zeros, and a store does nothing.
    Zero,
}

impl Group<'_, '_> {
    pub(super) fn access_surface(&mut self, lanes: Lanes, access: &SurfaceAccess) -> Outcome {
        let size = access.bytes
            * match &access.values {
                Values::Load(results) => results.len(),
                Values::Store(sources) => sources.len(),
            };
        let mut last = None;
        for lane in lanes {
            let (object, memory) = (self.read(access.object, lane), self.grid.regions.memory);
            let texels = find(&mut last, object, "surface", lane, |object| memory.surface(object))?;
            let (mut at, given, dimensions) = ([0; 3], access.coordinates.len(), texels.dimensions);
            // Two reach the first slice of a volume. Otherwise a GPU finds every such access outside.
            if given != dimensions && (given, dimensions) != (2, 3) {
                let cause = format!("{given} coordinates for a surface of {dimensions} dimensions");
                return Err(Stop::new(FaultKind::IllegalAddress, lane, cause));
            }
            if access.layer.is_some() != (texels.is_layered || texels.is_cube) {
                let cause = if access.layer.is_some() {
                    "the surface has no layers"
                } else {
                    "the surface has layers"
                };
                return Err(Stop::new(FaultKind::IllegalAddress, lane, cause.to_owned()));
            }
            at[2] = access.layer.map_or(0, |layer| (self.read(layer, lane) as u16).into());
            for (coordinate, &source) in at.iter_mut().zip(&access.coordinates) {
                *coordinate = self.read(source, lane) as i32;
            }
            let start = locate(&texels, at, size, access.outside, lane)?;
            let place = |index: usize| start.map(|start| start.wrapping_add(index * access.bytes));
            match &access.values {
                Values::Load(results) => {
                    for (index, &result) in results.iter().enumerate() {
                        // SAFETY: the bytes are within a row, which `Memory` keeps valid.
                        self.write(
                            result,
                            lane,
                            place(index).map_or(0, |at| unsafe { host::read(at, access.bytes) }),
                        );
                    }
                }
                Values::Store(sources) => {
                    for (at, &source) in (0..).map_while(place).zip(sources) {
                        // SAFETY: as above.
                        unsafe { host::write(at, access.bytes, self.read(source, lane)) };
                    }
                }
            }
        }
        self.note(Space::Global, false, matches!(access.values, Values::Store(_)));
        Ok(())
    }
}

/// The host address of `size` bytes, or `None` if the access has no effect.
fn locate(
    texels: &Texels,
    at: [i32; 3],
    size: usize,
    outside: Outside,
    lane: usize,
) -> Outcome<Option<*mut u8>> {
    let ([width, height, depth], [x, y, z]) = (texels.extent, at);
    let row_bytes = width * texels.element_bytes();
    if x % size as i32 != 0 {
        let cause =
            format!("misaligned access of {size} bytes at byte {x} of a surface's row; x counts bytes");
        return Err(Stop::new(FaultKind::Misaligned, lane, cause));
    }
    let (wanted, counts) = ([x / size as i32, y, z].map(i64::from), [row_bytes / size, height, depth]);
    let nearest = [0, 1, 2].map(|axis| wanted[axis].min(counts[axis] as i64 - 1).max(0));
    let host =
        || texels.row(nearest[1] as usize, nearest[2] as usize).wrapping_add(nearest[0] as usize * size);
    match outside {
        _ if counts[0] > 0 && nearest == wanted => Ok(Some(host())),
        Outside::Clamp if counts[0] > 0 => Ok(Some(host())),
        Outside::Clamp | Outside::Zero => Ok(None),
        Outside::Trap => {
            let cause = format!(
                "access of {size} bytes at ({x}, {y}, {z}), outside a surface of {row_bytes} bytes x {height} x {depth}"
            );
            Err(Stop::new(FaultKind::IllegalAddress, lane, cause))
        }
    }
}

//! Where the shared variables of a kernel lie: the static ones one after another in the order of the text, and every
//! dynamic array at their end.

use std::collections::HashMap;

use super::sets::{EMPTY, Set, Sets, Subtree};
use crate::ptx::syntax::Shared;

/// The least alignment of dynamic shared memory.
const DYNAMIC_ALIGNMENT: usize = 16;

/// The room that some consecutive variables take, in a form that holds wherever they start.
#[derive(Clone, Default)]
struct Extent {
    /// The alignment and size of each part. The padding within a part is fixed, because none of its variables needs
    /// more alignment than the first. So the alignments rise from part to part, and there are few.
    parts: Vec<(usize, usize)>,
    /// 0 without a dynamic array.
    dynamic_alignment: usize,
}

impl Extent {
    fn add_part(&mut self, (alignment, size): (usize, usize)) {
        match self.parts.last_mut() {
            Some((first, end)) if alignment <= *first => *end = end.next_multiple_of(alignment) + size,
            _ => self.parts.push((alignment, size)),
        }
    }

    fn add(&mut self, Shared { size, alignment, .. }: Shared) {
        match size {
            Some(size) => self.add_part((alignment, size)),
            None => self.dynamic_alignment = self.dynamic_alignment.max(alignment).max(DYNAMIC_ALIGNMENT),
        }
    }

    fn append(&mut self, later: &Self) {
        later.parts.iter().for_each(|part| self.add_part(*part));
        self.dynamic_alignment = self.dynamic_alignment.max(later.dynamic_alignment);
    }
}

/// Measures sets of variables without visiting again what an earlier set had in common with them.
pub(in crate::interpreter) struct Sizes<'a> {
    sets: &'a Sets,
    variables: &'a [Shared],
    known: HashMap<Set, Extent>,
}

impl<'a> Sizes<'a> {
    pub(super) fn new(sets: &'a Sets, variables: &'a [Shared]) -> Self {
        Self { sets, variables, known: HashMap::new() }
    }

    /// The end of the static variables, and the start of the dynamic memory.
    pub fn of(&mut self, set: Set) -> (usize, usize) {
        let mut extent = Extent::default();
        self.extend(&mut extent, self.sets.root(set));
        let place = |end: usize, (alignment, size)| end.next_multiple_of(alignment) + size;
        let end = extent.parts.into_iter().fold(0, place);
        (end, end.next_multiple_of(extent.dynamic_alignment.max(1)))
    }

    fn extend(&mut self, extent: &mut Extent, tree: Subtree) {
        match self.sets.halves(tree) {
            _ if tree.set == EMPTY => {}
            None => self.sets.for_each(tree, &mut |index| extent.add(self.variables[index])),
            Some([only, other] | [other, only]) if other.set == EMPTY => self.extend(extent, only),
            Some(halves) => {
                if !self.known.contains_key(&tree.set) {
                    let mut own = Extent::default();
                    halves.into_iter().for_each(|half| self.extend(&mut own, half));
                    own.parts.shrink_to_fit();
                    self.known.insert(tree.set, own);
                }
                extent.append(&self.known[&tree.set]);
            }
        }
    }
}

/// The index and offset of each variable of a set, by rising index.
pub(super) fn offsets(
    sets: &Sets,
    variables: &[Shared],
    set: Set,
    dynamic_start: usize,
) -> Vec<(usize, usize)> {
    let (mut offsets, mut end) = (Vec::new(), 0_usize);
    sets.for_each(sets.root(set), &mut |index| {
        let Shared { size, alignment, .. } = variables[index];
        let offset = size.map_or(dynamic_start, |_| end.next_multiple_of(alignment));
        end = size.map_or(end, |size| offset + size);
        offsets.push((index, offset));
    });
    offsets
}

//! Finds the shared variables that each kernel can reach through its calls, and lays them out.
//!
//! A search from each kernel would cost kernels × callees. Here one search visits each function once, callees first,
//! and gives it the union of its own variables and its callees' [`sets`]. Functions that call each other get one set.

mod layout;
mod sets;

pub(super) use sets::Set;
use sets::{EMPTY, Sets};

use super::decode::Uses;
use crate::ptx::LoadError;
use crate::ptx::syntax::{Module, Shared};

/// What each function refers to. After the functions comes one more entry, which stands for an indirect call and refers
/// to all that are not kernels.
#[derive(Default)]
pub(super) struct CallGraph {
    callees: Lists,
    shared: Lists,
}

/// Many short lists in one allocation.
#[derive(Default)]
struct Lists {
    items: Vec<usize>,
    ends: Vec<usize>,
}

impl Lists {
    fn push(&mut self, items: impl IntoIterator<Item = usize>) {
        self.items.extend(items);
        self.ends.push(self.items.len());
    }

    fn get(&self, index: usize) -> &[usize] {
        &self.items[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

impl CallGraph {
    /// Adds the next function of the module.
    pub fn push(&mut self, module: &Module, uses: Uses) {
        let any = uses.calls_indirectly.then_some(module.functions.len());
        self.callees.push(uses.functions.into_iter().chain(any));
        self.shared.push(uses.shared);
    }

    /// Returns all sets, and that of each function that a kernel can reach.
    pub fn reach(mut self, module: &Module) -> Result<(Reach, Vec<Set>), LoadError> {
        let (kernels, others) =
            (0..module.functions.len()).partition::<Vec<_>, _>(|at| module.functions[*at].is_kernel);
        self.callees.push(others);
        self.shared.push([]);
        let (mut sets, mut reached) = (Sets::new(module.shared.len()), vec![EMPTY; self.callees.ends.len()]);
        for_each_component(&self.callees, kernels, |members| {
            let mut all = EMPTY;
            for &member in members {
                let own = sets.of(self.shared.get(member));
                for set in self.callees.get(member).iter().map(|callee| reached[*callee]).chain([own]) {
                    all = sets.union(all, set);
                    if sets.is_full() {
                        let cause = "the functions reach too many different sets of shared variables";
                        return Err(LoadError::at(1, cause));
                    }
                }
            }
            members.iter().for_each(|member| reached[*member] = all);
            Ok(())
        })?;
        sets.shrink();
        Ok((Reach { sets }, reached))
    }
}

/// The sets of shared variables of a module's functions.
pub(super) struct Reach {
    sets: Sets,
}

impl Reach {
    pub fn sizes<'a>(&'a self, variables: &'a [Shared]) -> layout::Sizes<'a> {
        layout::Sizes::new(&self.sets, variables)
    }

    /// The index and offset of each variable of a set, by rising index.
    pub fn offsets(&self, variables: &[Shared], set: Set, dynamic_start: usize) -> Vec<(usize, usize)> {
        layout::offsets(&self.sets, variables, set, dynamic_start)
    }
}

/// Visits each strongly connected component that `roots` lead to, after all that it leads to. This is the path-based
/// algorithm, with its recursion on the heap.
fn for_each_component<E>(
    edges: &Lists,
    roots: Vec<usize>,
    mut visit: impl FnMut(&[usize]) -> Result<(), E>,
) -> Result<(), E> {
    #[derive(Clone, Copy)]
    enum State {
        Unseen,
        /// At this place in `open`.
        Open(usize),
        Visited,
    }
    let mut states = vec![State::Unseen; edges.ends.len()];
    // The nodes whose component is not complete, and where each of those components starts as far as is known.
    let (mut open, mut starts) = (Vec::new(), Vec::new());
    let mut path = vec![(usize::MAX, roots.iter())];
    while let Some((place, untried)) = path.last_mut() {
        match untried.next().map(|&next| (next, states[next])) {
            Some((next, State::Unseen)) => {
                states[next] = State::Open(open.len());
                path.push((open.len(), edges.get(next).iter()));
                starts.push(open.len());
                open.push(next);
            }
            Some((_, State::Open(earlier))) => while starts.pop_if(|start| *start > earlier).is_some() {},
            Some((_, State::Visited)) => {}
            None => {
                if let Some(start) = starts.pop_if(|start| start == place) {
                    visit(&open[start..])?;
                    open.drain(start..).for_each(|member| states[member] = State::Visited);
                }
                path.pop();
            }
        }
    }
    Ok(())
}

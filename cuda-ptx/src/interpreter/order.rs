//! Ranks the steps of a function, so that threads which part at a branch meet again where their paths join.
//!
//! The order of the text will not do, as compilers move unlikely paths to the end. Here a step comes after all that
//! lead to it, except around a loop, and what follows a loop comes after the whole of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::code::{Operation, Step};

/// Ranks the function that starts at `entry` and ends with `steps`. No two steps that can be reached, in any
/// function, share a rank.
pub(super) fn rank(steps: &mut [Step], entry: usize) {
    let graph = Graph::search(&steps[entry..], entry);
    let depths = graph.loop_depths();
    let forward = |to: usize| graph.sources[to].iter().filter(|from| !graph.leads_to(to, **from)).count();
    let mut missing: Vec<_> = (0..depths.len()).map(forward).collect();
    // A topological sort. Of the steps whose predecessors all have a rank, the one in the most deeply nested loop
    // goes next, and of those the first in the text. Steps become ready as it runs, so it needs a priority queue.
    let (mut ready, mut next) = (BinaryHeap::from([(0, Reverse(0))]), entry);
    while let Some((_, Reverse(from))) = ready.pop() {
        steps[entry + from].rank = next;
        let goes_on = successors(&steps[entry + from], from, entry).any(|to| to == from + 1);
        steps[entry + from].falls_back = goes_on && graph.leads_to(from + 1, from);
        next += 1;
        for to in successors(&steps[entry + from], from, entry).filter(|to| !graph.leads_to(*to, from)) {
            missing[to] -= 1;
            if missing[to] == 0 {
                ready.push((depths[to], Reverse(to)));
            }
        }
    }
}

/// Where a thread may be after a step. Here and below, steps are counted from the entry.
pub(super) fn successors(step: &Step, at: usize, entry: usize) -> impl Iterator<Item = usize> {
    let (targets, goes_on) = match &step.operation {
        Operation::Branch { target } => (std::slice::from_ref(target), false),
        Operation::BranchTable { targets, .. } => (&targets[..], false),
        Operation::Return | Operation::Exit | Operation::Trap => (&[][..], false),
        _ => (&[][..], true),
    };
    targets
        .iter()
        .map(move |target| target - entry)
        .chain((goes_on || step.guard.is_some()).then_some(at + 1))
}

/// What a depth-first search finds out about the steps.
struct Graph {
    /// The steps in the order of their discovery.
    found: Vec<usize>,
    /// The part of `found` that the search reached through each step, itself included.
    reached: Vec<std::ops::Range<usize>>,
    /// The steps that each may directly follow.
    sources: Vec<Vec<usize>>,
}

impl Graph {
    fn search(steps: &[Step], entry: usize) -> Self {
        let (mut found, mut reached, mut sources) =
            (vec![0], vec![0..0; steps.len()], vec![vec![]; steps.len()]);
        let mut path = vec![(0, successors(&steps[0], 0, entry))];
        while let Some((from, untried)) = path.last_mut() {
            let Some(to) = untried.next() else {
                reached[*from].end = found.len();
                path.pop();
                continue;
            };
            sources[to].push(*from);
            if to != 0 && sources[to].len() == 1 {
                reached[to].start = found.len();
                found.push(to);
                path.push((to, successors(&steps[to], to, entry)));
            }
        }
        Self { found, reached, sources }
    }

    /// Whether the search came to `later` through `step`. A jump from there to `step` closes a loop.
    fn leads_to(&self, step: usize, later: usize) -> bool {
        self.reached[step].contains(&self.reached[later].start)
    }

    /// How many loops each step is in. The head of a loop counts as outside it.
    fn loop_depths(&self) -> Vec<usize> {
        let mut heads = vec![None; self.sources.len()];
        // Following these links ends at the head of the largest loop known so far around a step.
        let mut links: Vec<_> = (0..heads.len()).collect();
        for &head in self.found.iter().rev() {
            let mut members = self.sources[head].clone();
            while let Some(mut member) = members.pop() {
                while links[member] != member {
                    links[member] = links[links[member]];
                    member = links[member];
                }
                if member != head && self.leads_to(head, member) {
                    (heads[member], links[member]) = (Some(head), head);
                    members.extend(&self.sources[member]);
                }
            }
        }
        let mut depths = vec![0; heads.len()];
        for &step in &self.found {
            depths[step] = heads[step].map_or(0, |head| depths[head] + 1);
        }
        depths
    }
}

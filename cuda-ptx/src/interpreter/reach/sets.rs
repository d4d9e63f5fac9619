//! Sets of small numbers, which share what they have in common.
//!
//! A set is a binary tree of fixed height over the bits of its members, and a leaf is a mask of 64 of them. Trees never
//! change. A union makes new nodes only where it differs from both its operands, and is remembered. So a long chain of
//! sets that each add a member, or many unions of the same large sets, take little time and memory.

use std::collections::HashMap;

const LEAF_MEMBERS: usize = 64;
/// The most nodes and remembered unions.
const MAX_ENTRIES: usize = 1 << 23;

/// The index of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::interpreter) struct Set(u32);

pub(super) const EMPTY: Set = Set(0);

/// A node and its place in a tree.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub set: Set,
    /// 0 for a leaf.
    height: u32,
    /// The least number that it could hold.
    start: usize,
}

pub(super) struct Sets {
    /// The mask of a leaf, or the two halves of another node.
    nodes: Vec<u64>,
    height: u32,
    unions: HashMap<(Set, Set), Set>,
}

impl Sets {
    /// For sets of numbers below `end`.
    pub fn new(end: usize) -> Self {
        let height = end.div_ceil(LEAF_MEMBERS).next_power_of_two().ilog2();
        Self { nodes: vec![0], height, unions: HashMap::new() }
    }

    /// Whether the sets have so little in common that they take too much memory.
    pub fn is_full(&self) -> bool {
        self.nodes.len() + self.unions.len() > MAX_ENTRIES
    }

    /// Frees what only makes further unions quick.
    pub fn shrink(&mut self) {
        self.unions = HashMap::new();
        self.nodes.shrink_to_fit();
    }

    /// The set of `members`, which are in rising order.
    pub fn of(&mut self, members: &[usize]) -> Set {
        self.build(members, self.height)
    }

    pub fn union(&mut self, a: Set, b: Set) -> Set {
        self.merge(a, b, self.height)
    }

    pub fn root(&self, set: Set) -> Subtree {
        Subtree { set, height: self.height, start: 0 }
    }

    /// The lower and the upper half, unless it is a leaf.
    pub fn halves(&self, Subtree { set, height, start }: Subtree) -> Option<[Subtree; 2]> {
        let (height, [low, high]) = (height.checked_sub(1)?, self.children(set));
        Some([(low, start), (high, start + (LEAF_MEMBERS << height))].map(|(set, start)| Subtree {
            set,
            height,
            start,
        }))
    }

    /// Visits the members in rising order.
    pub fn for_each(&self, tree: Subtree, visit: &mut impl FnMut(usize)) {
        let mut node = self.node(tree.set);
        match self.halves(tree) {
            Some(halves) if node != 0 => halves.into_iter().for_each(|half| self.for_each(half, visit)),
            _ => {
                while node != 0 {
                    visit(tree.start + node.trailing_zeros() as usize);
                    node &= node - 1;
                }
            }
        }
    }

    fn node(&self, set: Set) -> u64 {
        self.nodes[set.0 as usize]
    }

    fn children(&self, set: Set) -> [Set; 2] {
        let node = self.node(set);
        [Set(node as u32), Set((node >> 32) as u32)]
    }

    /// One of `known` if it has this content, and otherwise a new node.
    fn add(&mut self, node: u64, known: &[Set]) -> Set {
        known.iter().copied().find(|set| self.node(*set) == node).unwrap_or_else(|| {
            self.nodes.push(node);
            Set(self.nodes.len() as u32 - 1)
        })
    }

    fn build(&mut self, members: &[usize], height: u32) -> Set {
        let node = match height.checked_sub(1) {
            Some(below) if !members.is_empty() => {
                let middle = members.partition_point(|member| member & LEAF_MEMBERS << below == 0);
                parent(self.build(&members[..middle], below), self.build(&members[middle..], below))
            }
            _ => members.iter().fold(0, |mask, member| mask | 1 << (member % LEAF_MEMBERS)),
        };
        self.add(node, &[EMPTY])
    }

    fn merge(&mut self, a: Set, b: Set, height: u32) -> Set {
        if a == b || a == EMPTY || b == EMPTY {
            return Set(a.0.max(b.0));
        }
        let Some(below) = height.checked_sub(1) else {
            return self.add(self.node(a) | self.node(b), &[a, b]);
        };
        if let Some(&known) = self.unions.get(&(a, b)) {
            return known;
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.children(a), self.children(b));
        let node = parent(self.merge(a_low, b_low, below), self.merge(a_high, b_high, below));
        let union = self.add(node, &[a, b]);
        self.unions.insert((a, b), union);
        union
    }
}

fn parent(low: Set, high: Set) -> u64 {
    u64::from(low.0) | u64::from(high.0) << 32
}

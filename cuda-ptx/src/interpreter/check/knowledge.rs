//! A sparse vector clock that shares its parts with its copies.
//!
//! In a chain of blocks that each wait for the one before, every block knows of all earlier ones. Plain clocks would
//! make that quadratic. This is an immutable binary trie, and a union skips the subtrees that both sides share.

use std::rc::Rc;

/// The accesses of some threads before these times are known to be over.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Times {
    pub writes: u32,
    pub reads: u32,
}

#[derive(Clone, Default)]
pub(super) struct Knowledge(Option<Rc<Node>>);

struct Node {
    /// The bits of the keys above the lowest `free`, which are 0 here.
    prefix: u64,
    free: u32,
    content: Content,
}

enum Content {
    Leaf(Times),
    Halves([Rc<Node>; 2]),
}

impl Knowledge {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    pub fn get(&self, key: u64) -> Times {
        let mut next = self.0.as_ref();
        while let Some(node) = next.filter(|node| node.holds(key)) {
            match &node.content {
                Content::Leaf(times) => return *times,
                Content::Halves(halves) => next = Some(&halves[node.side_of(key)]),
            }
        }
        Times::default()
    }

    /// `key` is below 2^63.
    pub fn raise(&mut self, key: u64, times: Times) {
        self.join(&Self(Some(Rc::new(Node { prefix: key, free: 0, content: Content::Leaf(times) }))));
    }

    pub fn join(&mut self, other: &Self) {
        if let Some(other) = &other.0 {
            self.0 = Some(self.0.as_ref().map_or_else(|| other.clone(), |own| union(own, other)));
        }
    }
}

impl Node {
    fn holds(&self, key: u64) -> bool {
        (key ^ self.prefix) >> self.free == 0
    }

    fn side_of(&self, key: u64) -> usize {
        (key >> (self.free - 1) & 1) as usize
    }

    fn has(&self, content: &Content) -> bool {
        match (&self.content, content) {
            (Content::Leaf(own), Content::Leaf(other)) => own == other,
            (Content::Halves([a, b]), Content::Halves([c, d])) => Rc::ptr_eq(a, c) && Rc::ptr_eq(b, d),
            _ => false,
        }
    }
}

fn union(a: &Rc<Node>, b: &Rc<Node>) -> Rc<Node> {
    if Rc::ptr_eq(a, b) {
        return a.clone();
    }
    // Of two equal trees the same one always wins, so that they come to be shared.
    let (wide, narrow) = if (a.free, Rc::as_ptr(a)) > (b.free, Rc::as_ptr(b)) { (a, b) } else { (b, a) };
    if !wide.holds(narrow.prefix) {
        let free = (a.prefix ^ b.prefix).ilog2() + 1;
        let halves = if a.prefix < b.prefix { [a.clone(), b.clone()] } else { [b.clone(), a.clone()] };
        return Rc::new(Node { prefix: a.prefix >> free << free, free, content: Content::Halves(halves) });
    }
    let content = match (&wide.content, &narrow.content) {
        (Content::Halves([a, b]), Content::Halves([c, d])) if wide.free == narrow.free => {
            Content::Halves([union(a, c), union(b, d)])
        }
        (Content::Halves(halves), _) => {
            let (mut halves, side) = (halves.clone(), wide.side_of(narrow.prefix));
            halves[side] = union(&halves[side], narrow);
            Content::Halves(halves)
        }
        (Content::Leaf(a), Content::Leaf(b)) => {
            Content::Leaf(Times { writes: a.writes.max(b.writes), reads: a.reads.max(b.reads) })
        }
        (Content::Leaf(_), Content::Halves(_)) => unreachable!("a leaf is the narrowest node"),
    };
    let same = [wide, narrow].into_iter().find(|node| node.has(&content)).cloned();
    same.unwrap_or_else(|| Rc::new(Node { prefix: wide.prefix, free: wide.free, content }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_plain_clocks() {
        let (mut clocks, mut state) = (vec![(Knowledge::default(), [0; 40]); 6], 1_u64);
        let key = |index: usize| (index * index * 7) as u64;
        for _ in 0..600 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let [to, from, index, time] = [20, 30, 40, 50].map(|shift| (state >> shift) as usize % 1000);
            let (other, (own, plain)) = (clocks[from % 6].clone(), &mut clocks[to % 6]);
            if state >> 62 == 0 {
                own.join(&other.0);
                *plain = std::array::from_fn(|index| plain[index].max(other.1[index]));
            } else {
                own.raise(key(index % 40), Times { writes: time as u32, reads: 0 });
                plain[index % 40] = plain[index % 40].max(time as u32);
            }
            assert_eq!(std::array::from_fn(|index| own.get(key(index)).writes), *plain);
        }
    }
}

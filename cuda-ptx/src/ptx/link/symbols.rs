//! Decides which definition each name of each input stands for.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::outline::{Item, Kind, Linkage, Outline};
use crate::ptx::{LoadError, LoadErrorKind};

/// A function or a variable of the result.
pub(super) struct Symbol<'a> {
    /// Its name in the result.
    pub name: Cow<'a, str>,
    /// The definition that has won, or a declaration if there is none.
    pub item: &'a Item<'a>,
    /// The input that `item` is in.
    pub input: usize,
    /// The greatest that any input asks for.
    pub alignment: u64,
}

pub(super) struct Symbols<'a> {
    /// In the order of their first mention.
    pub all: Vec<Symbol<'a>>,
    /// For each input, the index of the symbol that each of its names stands for.
    pub scopes: Vec<HashMap<&'a str, usize>>,
}

pub(super) fn link_error(cause: impl std::fmt::Display) -> LoadError {
    LoadError::new(LoadErrorKind::InvalidPtx, format!("link error: {cause}"))
}

impl<'a> Symbols<'a> {
    pub fn resolve(inputs: &'a [Outline<'a>]) -> Result<Self, LoadError> {
        let (mut all, mut scopes) = (Vec::<Symbol<'a>>::new(), Vec::new());
        let (mut public, mut private) = (HashMap::new(), Vec::new());
        for (input, outline) in inputs.iter().enumerate() {
            let (exported, mut scope) = (public_names(outline), HashMap::new());
            for item in &outline.items {
                let is_public = exported.contains(item.name);
                let index =
                    *if is_public { &mut public } else { &mut scope }.entry(item.name).or_insert(all.len());
                scope.insert(item.name, index);
                if let Some(symbol) = all.get_mut(index) {
                    symbol.merge(item, input)?;
                } else {
                    all.push(Symbol { name: item.name.into(), item, input, alignment: item.alignment });
                    private.extend((!is_public).then_some(index));
                }
            }
            scopes.push(scope);
        }
        let mut symbols = Self { all, scopes };
        symbols.rename(&private, public.into_keys().collect());
        symbols.follow_aliases(inputs);
        Ok(symbols)
    }

    /// Gives a new name to each private symbol whose own is `taken`, or is that of an earlier private one.
    fn rename(&mut self, private: &[usize], mut taken: HashSet<&'a str>) {
        let clashing: Vec<_> =
            private.iter().filter(|&&index| !taken.insert(self.all[index].item.name)).collect();
        for &index in clashing {
            let mut name = format!("{}${index}", self.all[index].name);
            while taken.contains(&*name) {
                name.push('$');
            }
            self.all[index].name = name.into();
        }
    }

    /// Makes every use of an alias a use of its function.
    fn follow_aliases(&mut self, inputs: &[Outline<'a>]) {
        let pairs = inputs.iter().zip(&self.scopes).flat_map(|(outline, scope)| {
            outline
                .aliases
                .iter()
                .filter_map(|(alias, function)| Some((*scope.get(alias)?, *scope.get(function)?)))
        });
        let aliases: HashMap<_, _> = pairs.collect();
        for index in self.scopes.iter_mut().flat_map(HashMap::values_mut) {
            *index = *aliases.get(index).unwrap_or(index);
        }
    }
}

/// The names that an input shares with the others: those with a linkage, and those that it does not define.
fn public_names<'a>(outline: &Outline<'a>) -> HashSet<&'a str> {
    let defined = outline.items.iter().filter(|item| item.defines).map(|item| item.name);
    let defined: HashSet<_> = defined.chain(outline.aliases.iter().map(|(alias, _)| *alias)).collect();
    let public =
        outline.items.iter().filter(|item| item.linkage != Linkage::Private || !defined.contains(item.name));
    public.map(|item| item.name).collect()
}

impl<'a> Symbol<'a> {
    /// Takes in another declaration or definition. Of two weak definitions the first wins.
    fn merge(&mut self, item: &'a Item<'a>, input: usize) -> Result<(), LoadError> {
        let rank = |item: &Item<'_>| match item.linkage {
            _ if !item.defines => (Linkage::Extern, None),
            Linkage::Common => (Linkage::Common, item.size),
            Linkage::Weak => (Linkage::Weak, None),
            _ => (Linkage::Visible, None),
        };
        let (name, inputs) = (item.name, (self.input + 1, input + 1));
        let clash =
            |what| link_error(format_args!("`{name}` {what} in inputs {} and {}", inputs.0, inputs.1));
        if item.kind != self.item.kind {
            return Err(clash("names different kinds of thing"));
        }
        let mut loser = item;
        if rank(item) > rank(self.item) {
            (loser, self.item, self.input) = (self.item, item, input);
        }
        if rank(loser).0 == Linkage::Visible {
            return Err(clash("has a definition"));
        }
        // Dynamic shared memory has no size, whatever its declarations say.
        let is_dynamic = item.kind == Kind::Variable("shared") && !self.item.defines;
        let may_be_smaller = loser.linkage == Linkage::Common || self.item.linkage == Linkage::Common;
        match loser.size.zip(self.item.size) {
            Some((lost, kept)) if !is_dynamic && (lost > kept || (lost < kept && !may_be_smaller)) => {
                Err(clash("has different sizes"))
            }
            _ => {
                self.alignment = self.alignment.max(item.alignment);
                Ok(())
            }
        }
    }
}

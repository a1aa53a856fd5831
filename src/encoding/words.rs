//! The words that a formula for an NFA or a decomposition is made from.

use rustc_hash::FxHashMap;

use super::clauses::Sink;
use super::shape::Tables;
use crate::sample::{ACCEPT, Sample, Symbol, Word};

/// The distinct labelled words of a DFA sample in shortlex order, so that no formula depends on the order of a file.
pub(crate) struct Words {
    pub sample: Sample,
    /// By word, where it is cut into a prefix and a suffix.
    cuts: Vec<usize>,
    /// The short prefixes, and the short suffixes, that most words have, with how many do.
    pub(super) common: [Vec<(usize, Vec<Symbol>)>; 2],
}

/// How many common prefixes there are at most, and how long they may be. Both are part of the formulas.
pub(super) const COMMON: usize = 20;
const SHORT: usize = 3;
/// How far a suffix may reach into a shared prefix. With no such limit, long traces would have quadratically many.
pub(super) const OVERLAP: usize = 4;

/// A prefix and a suffix.
pub(super) type Cut<'a> = (&'a [Symbol], &'a [Symbol]);

impl Words {
    pub fn of(sample: &Sample) -> Self {
        let mut words: Vec<_> = sample.words().filter(|word| word.label().is_some()).collect();
        words.sort_unstable_by_key(|word| (word.symbols.len(), word.symbols));
        words.dedup_by_key(|word| word.symbols);
        let common = |end: fn(&[Symbol], usize) -> &[Symbol]| {
            let mut counts: FxHashMap<_, usize> = FxHashMap::default();
            for Word { symbols, .. } in &words {
                (0..=SHORT.min(symbols.len())).for_each(|length| *counts.entry(end(symbols, length)).or_default() += 1);
            }
            let mut counts: Vec<_> = counts.into_iter().collect();
            counts.sort_unstable_by_key(|&(end, count)| (usize::MAX - count, end.len(), end));
            counts.into_iter().take(COMMON).map(|(end, count)| (count, end.to_vec())).collect()
        };
        let common = [common(|word, length| &word[..length]), common(|word, length| &word[word.len() - length..])];
        let heads = shared(&words, |word| word.iter());
        let tails = shared(&words, |word| word.iter().rev());
        let cut = |((word, head), tail): ((&Word, usize), usize)| {
            // What other words share costs nothing more, and the middle keeps both chains short.
            let (middle, tail) = (word.symbols.len().div_ceil(2), word.symbols.len() - tail);
            middle.clamp(head.min(tail).max(head.saturating_sub(OVERLAP)), head.max(tail))
        };
        let cuts = words.iter().zip(heads).zip(tails).map(cut).collect();
        Words { sample: sample.part(words.into_iter()), cuts, common }
    }

    /// A word in two, and whether it is accepted.
    pub(super) fn cut(&self, index: usize) -> (Cut<'_>, bool) {
        let word = self.sample.word(index);
        (word.symbols.split_at(self.cuts[index]), word.label() == Some(ACCEPT))
    }

    /// About the bytes that those of `sample` take.
    pub fn footprint(sample: &Sample) -> usize {
        4 * sample.size() + 96 * sample.len()
    }

    pub(super) fn symbols(&self) -> usize {
        self.sample.alphabet().len()
    }
}

/// By word, the most symbols that it has in common with another before they part, as `read` reads them.
fn shared<'a, I: Iterator<Item = &'a Symbol>>(words: &[Word<'a>], read: impl Fn(&'a [Symbol]) -> I) -> Vec<usize> {
    let read = |index: usize| read(words[index].symbols);
    let (mut order, mut shared): (Vec<_>, _) = ((0..words.len()).collect(), vec![0; words.len()]);
    order.sort_unstable_by(|&one, &other| read(one).cmp(read(other)));
    for pair in order.windows(2) {
        let length = read(pair[0]).zip(read(pair[1])).take_while(|(one, other)| one == other).count();
        pair.iter().for_each(|&index| shared[index] = length.max(shared[index]));
    }
    shared
}

/// A formula for one size that takes its words one at a time. Each only rules models out.
pub(crate) trait WordEncoder {
    fn add_word(&mut self, words: &Words, index: usize, sink: &mut impl Sink);

    fn tables(&self) -> &Tables;
}

/// About how many clauses a formula has, at most.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(super) fixed: f64,
    /// For each node of a [`Trie`], and for each word.
    pub(super) each: f64,
}

impl Cost {
    /// With words that have `size` symbols, counting one more a word.
    pub fn clauses(self, size: usize) -> f64 {
        self.fixed + self.each * size as f64
    }
}

/// The prefixes, or the suffixes, that a formula has met, each with its variables. The first is the empty word.
pub(super) struct Trie<T> {
    pub nodes: Vec<T>,
    children: FxHashMap<(usize, Symbol), usize>,
}

impl<T> Trie<T> {
    pub fn new(root: T) -> Self {
        Trie { nodes: vec![root], children: FxHashMap::default() }
    }

    /// The child of `node`, which `make` makes from its parent if it is new.
    pub fn child(&mut self, node: usize, symbol: Symbol, make: impl FnOnce(&T) -> T) -> usize {
        *self.children.entry((node, symbol)).or_insert_with(|| {
            let child = make(&self.nodes[node]);
            self.nodes.push(child);
            self.nodes.len() - 1
        })
    }
}

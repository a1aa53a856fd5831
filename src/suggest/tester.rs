//! Drawing conformance tests, and keeping those that settle the most for their length.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::doubts::{Doubts, extended};
use super::paths::{Paths, after, separator};
use crate::automaton::State;
use crate::sample::{Kind, Sample, Symbol};

/// The steps that one search for a part of a test may take.
const SEARCH: usize = 4000;
/// A trace of this many steps gets no further test.
const LONG: usize = 30;
/// The value of the empty word's label, in nats.
const EMPTY_WORD: f64 = 0.3;

pub(super) struct Tester<'a> {
    doubts: Doubts<'a>,
    random: Pcg64Mcg,
    /// Hashes of the words that the sample or the batch holds or answers. A collision only costs a candidate.
    known: FxHashSet<u64>,
    /// Every transition in doubt, and some that no longer are.
    unconfirmed: Vec<(State, Symbol)>,
    access: Paths<State>,
}

/// The hash of each prefix of a word, from the empty one on.
fn keys(word: &[Symbol]) -> impl Iterator<Item = u64> {
    let longer = word.iter().scan(0, |key, &symbol| {
        *key = extended(*key, symbol);
        Some(*key)
    });
    std::iter::once(0).chain(longer)
}

fn key(word: &[Symbol]) -> u64 {
    word.iter().fold(0, |key, &symbol| extended(key, symbol))
}

impl<'a> Tester<'a> {
    pub fn new(doubts: Doubts<'a>, sample: &Sample, mut random: Pcg64Mcg) -> Self {
        let mut known = FxHashSet::from_iter((sample.kind() == Kind::Mealy).then_some(key(&[])));
        for word in sample.words() {
            known.extend(keys(word.symbols).skip(word.symbols.len() + 1 - word.labels.len().max(1)));
        }
        let access = Paths::from(doubts.hypothesis, doubts.hypothesis.initial, usize::MAX, &mut random);
        Tester { unconfirmed: doubts.unconfirmed().collect(), doubts, random, known, access }
    }

    /// The best word that it finds, after `rank` others. A trace is several tests, one after another.
    pub fn next_word(&mut self, rank: usize, in_haste: bool) -> Vec<Symbol> {
        let (hypothesis, has_traces) = (self.doubts.hypothesis, self.doubts.has_traces);
        // The first words of a batch deserve the most care.
        let tries = if in_haste { 1 } else { (20_000 / (rank + 200)).max(8) };
        let (mut word, mut value) = self.best_test(&[], 0.0, None, tries);
        // A further test must pay at least half as well as a fresh start did.
        let worthwhile = 0.5 * value / self.cost(word.len());
        while has_traces && !word.is_empty() && word.len() < LONG && !in_haste {
            let paths = Paths::from(hypothesis, after(hypothesis, hypothesis.initial, &word), SEARCH, &mut self.random);
            let (longer, more) = self.best_test(&word, value, Some(&paths), tries);
            if more - value <= worthwhile * (longer.len() - word.len()) as f64 {
                break;
            }
            (word, value) = (longer, more);
        }
        self.doubts.ask(&word);
        self.known.extend(keys(&word).skip(if has_traces { word.len().min(1) } else { word.len() }));
        word
    }

    /// What it costs to ask for so many steps: starting again counts for some.
    fn cost(&self, steps: usize) -> f64 {
        steps as f64 + if self.doubts.has_traces { 2.0 } else { 4.0 }
    }

    /// The word of value `base` with the best of some tests after it, and its value then. `paths` start at its end.
    fn best_test(
        &mut self,
        word: &[Symbol],
        base: f64,
        paths: Option<&Paths<State>>,
        tries: usize,
    ) -> (Vec<Symbol>, f64) {
        let mut best = (f64::NEG_INFINITY, Vec::new(), 0.0);
        // No site holds the label of the empty word.
        if word.is_empty() && !self.known.contains(&key(word)) {
            best = (EMPTY_WORD / self.cost(0), Vec::new(), EMPTY_WORD);
        }
        for _ in 0..tries {
            let mut longer = word.to_vec();
            if self.random.random_bool(0.85) || self.add_dispute(&mut longer).is_none() {
                self.add_test(&mut longer, paths);
            }
            let mut key = key(&longer);
            while self.known.contains(&key) {
                let symbol = self.any_symbol();
                longer.push(symbol);
                key = extended(key, symbol);
            }
            let value = self.doubts.value(&longer);
            let rate = (value - base + 1e-12) / self.cost(longer.len() - word.len());
            if rate > best.0 {
                best = (rate, longer, value);
            }
        }
        (best.1, best.2)
    }

    fn any_symbol(&mut self) -> Symbol {
        self.random.random_range(0..self.doubts.hypothesis.alphabet.len() as Symbol)
    }

    /// Adds steps on which another probable automaton and the hypothesis disagree.
    fn add_dispute(&mut self, word: &mut Vec<Symbol>) -> Option<()> {
        let two = [self.doubts.hypothesis, &self.doubts.contenders.choose(&mut self.random)?.automaton];
        let states = two.map(|automaton| after(automaton, automaton.initial, word));
        separator(two, states, SEARCH, &mut self.random).map(|steps| word.extend(steps))
    }

    /// A transition in doubt, if any is left.
    fn any_unconfirmed(&mut self) -> Option<(State, Symbol)> {
        while !self.unconfirmed.is_empty() {
            let place = self.random.random_range(0..self.unconfirmed.len());
            if self.doubts.is_unconfirmed(self.unconfirmed[place]) {
                return Some(self.unconfirmed[place]);
            }
            self.unconfirmed.swap_remove(place);
        }
        None
    }

    /// Adds the way to a site, the site, and steps that tell its target from a rival.
    fn add_test(&mut self, word: &mut Vec<Symbol>, paths: Option<&Paths<State>>) {
        let (hypothesis, depth) = (self.doubts.hypothesis, self.random.random_range(1..=self.doubts.depth));
        let transition = self.random.random_bool(0.5).then(|| self.any_unconfirmed()).flatten();
        let symbols: Vec<_> = (0..depth).map(|_| self.any_symbol()).collect();
        let (paths, random) = (paths.unwrap_or(&self.access), &mut self.random);
        let aimed = transition.and_then(|(state, symbol)| Some((paths.to(state)?, state, vec![symbol])));
        let (way, state, symbols) = aimed.unwrap_or_else(|| {
            let state = paths.any(random);
            (paths.to(state).expect("a state that was reached"), state, symbols)
        });
        let target = after(hypothesis, state, &symbols);
        let rival = self.doubts.rival(state, &symbols, target, random);
        let is_plain = |rival: State| {
            hypothesis.kind != Kind::Mealy && hypothesis.labels[rival as usize] != hypothesis.labels[target as usize]
        };
        let rival = rival.filter(|&rival| !is_plain(rival));
        let suffix = rival.and_then(|rival| separator([hypothesis; 2], [target, rival], SEARCH, random));
        word.extend(way.into_iter().chain(symbols).chain(suffix.into_iter().flatten()));
    }
}

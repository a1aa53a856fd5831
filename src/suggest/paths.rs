//! Shortest words to a state, and shortest words that tell two states apart. Ties are broken at random.

use std::hash::Hash;

use indexmap::IndexMap;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxBuildHasher;

use crate::automaton::{Automaton, State};
use crate::sample::{Kind, Label, Symbol};

/// The state of a complete automaton after a symbol, and the label that the step shows.
pub(super) fn step(automaton: &Automaton, state: State, symbol: Symbol) -> (State, Label) {
    let cell = automaton.cell(state, symbol);
    let target = automaton.transitions[cell];
    (target, automaton.labels[if automaton.kind == Kind::Mealy { cell } else { target as usize }])
}

/// The state of a complete automaton after a word.
pub(super) fn after(automaton: &Automaton, state: State, word: &[Symbol]) -> State {
    word.iter().fold(state, |state, &symbol| step(automaton, state, symbol).0)
}

/// The places that a breadth-first search has reached, each with the position and symbol that it came by.
pub(super) struct Paths<P>(IndexMap<P, (usize, Symbol), FxBuildHasher>);

impl<P: Copy + Eq + Hash> Paths<P> {
    /// Takes about `work` steps at most. Where `next` gives no place it ends, with the word that led there.
    fn search(
        start: P,
        symbols: usize,
        work: usize,
        random: &mut Pcg64Mcg,
        next: impl Fn(P, Symbol) -> Option<P>,
    ) -> (Self, Option<Vec<Symbol>>) {
        let (mut paths, mut position) = (Paths([(start, (0, 0))].into_iter().collect()), 0);
        while let Some((&place, _)) = paths.0.get_index(position).filter(|_| position * symbols < work) {
            let first = random.random_range(0..symbols as Symbol);
            for symbol in (first..symbols as Symbol).chain(0..first) {
                let Some(next) = next(place, symbol) else {
                    let word = [paths.word(position), vec![symbol]].concat();
                    return (paths, Some(word));
                };
                paths.0.entry(next).or_insert((position, symbol));
            }
            position += 1;
        }
        (paths, None)
    }

    fn word(&self, mut position: usize) -> Vec<Symbol> {
        let mut word = Vec::new();
        while position > 0 {
            word.push(self.0[position].1);
            position = self.0[position].0;
        }
        word.reverse();
        word
    }
}

impl Paths<State> {
    /// The ways from a state to those that about `work` steps find.
    pub fn from(automaton: &Automaton, state: State, work: usize, random: &mut Pcg64Mcg) -> Self {
        let next = |state, symbol| Some(step(automaton, state, symbol).0);
        Self::search(state, automaton.alphabet.len(), work, random, next).0
    }

    pub fn to(&self, state: State) -> Option<Vec<Symbol>> {
        self.0.get_index_of(&state).map(|position| self.word(position))
    }

    /// One of the states, the near ones more often.
    pub fn any(&self, random: &mut Pcg64Mcg) -> State {
        let among = if random.random_bool(0.3) { self.0.len().min(3) } else { self.0.len() };
        *self.0.get_index(random.random_range(0..among)).expect("a state").0
    }
}

/// A word whose last step shows different labels from two states, if about `work` steps find one.
pub(super) fn separator(
    [left, right]: [&Automaton; 2],
    states: [State; 2],
    work: usize,
    random: &mut Pcg64Mcg,
) -> Option<Vec<Symbol>> {
    let next = |[ours, theirs]: [State; 2], symbol| {
        let (ours, theirs) = (step(left, ours, symbol), step(right, theirs, symbol));
        (ours.1 == theirs.1).then_some([ours.0, theirs.0])
    };
    Paths::search(states, left.alphabet.len(), work, random, next).1
}

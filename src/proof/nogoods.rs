//! The LCG engine's refutation as a certificate holds it, and writing one down.

use serde::{Deserialize, Serialize};

use super::clique::Clique;
use super::steps::write;
use crate::colouring::Colouring;
use crate::merging::Node;
use crate::sample::Symbol;

/// The kinds of record, by their numbers. Each is followed by a count, and then so many numbers.
pub(super) const PREFIX: u64 = 0;
pub(super) const FACTS: u64 = 1;
pub(super) const LEMMA: u64 = 2;

/// What the records refer to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Nogoods {
    /// Its members are in the first states, in order.
    pub clique: Clique,
    /// The experiments that follow those of the slots: each is a symbol, and then an earlier experiment.
    pub experiments: Vec<(Symbol, usize)>,
    /// The experiments whose answers sort the states, in order. The others follow them.
    #[serde(default)]
    pub keys: Vec<usize>,
}

/// A constraint that a step of the proof applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    Element(u32),
    /// A clause that puts the states in order.
    Order(u32),
    Lemma(u32),
}

impl Hint {
    fn number(self) -> u64 {
        match self {
            Hint::Element(number) => 3 * u64::from(number),
            Hint::Order(number) => 3 * u64::from(number) + 1,
            Hint::Lemma(number) => 3 * u64::from(number) + 2,
        }
    }
}

/// The refutation of one size, so far.
pub(crate) struct Derivation {
    pub(super) terms: Nogoods,
    pub(super) text: Vec<u8>,
    /// How many numbers lemmas have had, and the variable of the last prefix.
    lemmas: u32,
    latest: u32,
}

impl Derivation {
    pub fn new(colouring: &Colouring, clique: &[Node], experiments: Vec<(Symbol, usize)>, keys: Vec<usize>) -> Self {
        let terms = Nogoods { clique: Clique::new(colouring, clique), experiments, keys };
        Derivation { terms, text: Vec::new(), lemmas: 0, latest: 0 }
    }

    fn record(&mut self, kind: u64, count: usize, numbers: impl IntoIterator<Item = u64>) {
        [kind, count as u64].into_iter().chain(numbers).for_each(|number| write(&mut self.text, number));
    }

    /// Makes the next variable the state after the prefix of `parent` and a symbol, unless another solver has done so.
    pub fn prefix(&mut self, variable: u32, parent: u32, symbol: Symbol) {
        if variable > self.latest {
            self.latest = variable;
            self.record(PREFIX, 2, [parent.into(), symbol.into()]);
        }
    }

    /// Applies constraints for good.
    pub fn facts(&mut self, hints: &[Hint]) {
        if !hints.is_empty() {
            self.record(FACTS, hints.len(), hints.iter().map(|hint| hint.number()));
        }
    }

    /// A clause whose denial `hints` refute. It takes the place of the lemma `spare`, or else a new number, which is returned.
    pub fn lemma(&mut self, spare: Option<u32>, literals: &[(u32, u64)], hints: &[Hint]) -> u32 {
        let number = spare.unwrap_or(self.lemmas);
        self.lemmas += u32::from(spare.is_none());
        let clause = literals.iter().flat_map(|&(variable, values)| [variable.into(), values]);
        let numbers = [number.into(), literals.len() as u64].into_iter().chain(clause);
        self.record(LEMMA, 2 + 2 * literals.len() + hints.len(), numbers.chain(hints.iter().map(|hint| hint.number())));
        number
    }

    pub fn footprint(&self) -> usize {
        2 * self.text.capacity()
    }
}

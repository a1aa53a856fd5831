//! Running a sample through an automaton: to check it, or to give it its labels.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Automaton, NO_STATE, State};
use crate::sample::{Kind, Label, Sample, Symbol, UNKNOWN};

/// A label of a sample that a model does not reproduce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The word's position in the sample.
    pub word: usize,
    /// The length of the mislabelled prefix: the whole word, except within a trace.
    pub length: usize,
    /// The sample's label.
    pub expected: Label,
}

impl Automaton {
    /// The labels of `sample` that the automaton gets wrong. Symbols and labels match by name.
    pub fn mistakes(&self, sample: &Sample) -> Vec<Mistake> {
        let sample = sample.for_model(&self.alphabet);
        let symbols = self.alphabet.positions_of(sample.alphabet());
        let labels = sample.labels().positions_of(&self.label_names);
        let mut mistakes = Vec::new();
        self.observe(
            sample,
            |symbol| symbols[symbol as usize],
            |slot, seen| {
                if self.label_at(slot).and_then(|label| labels[label as usize]) != Some(seen.expected) {
                    mistakes.push(seen);
                }
            },
        );
        mistakes
    }

    /// How often the sample gives each label to each slot. The alphabets must be the sample's.
    pub(crate) fn votes(&self, sample: &Sample) -> FxHashMap<(usize, Label), usize> {
        let mut votes = FxHashMap::default();
        self.observe(sample, Some, |slot, seen| {
            if let Some(slot) = slot {
                *votes.entry((slot, seen.expected)).or_default() += 1;
            }
        });
        votes
    }

    /// The automaton, with the label of each prefix that `trusted` picks by word and length.
    pub(crate) fn relabelled(&self, sample: &Sample, trusted: impl Fn(usize, usize) -> bool) -> Self {
        let mut relabelled = self.clone();
        self.observe(sample, Some, |slot, seen| {
            if let Some(slot) =
                slot.filter(|&slot| relabelled.labels[slot] != seen.expected && trusted(seen.word, seen.length))
            {
                relabelled.labels[slot] = seen.expected;
            }
        });
        relabelled
    }

    /// Calls `visit` with each known label of the sample and the slot that should hold it.
    fn observe(
        &self,
        sample: &Sample,
        translate: impl Fn(Symbol) -> Option<Symbol>,
        mut visit: impl FnMut(Option<usize>, Mistake),
    ) {
        for (index, word) in sample.words().enumerate() {
            let mut slots = self.slots(word.symbols.iter().map(|&symbol| translate(symbol)));
            let mut passed = 0;
            for (length, expected) in word.observations() {
                visit(slots.nth(length - passed).flatten(), Mistake { word: index, length, expected });
                passed = length + 1;
            }
        }
    }

    /// The complete automaton that best fits `sample` with these transitions over its alphabet.
    ///
    /// Each slot takes the label that most words give it. A transition that is missing, or whose
    /// target no labelled word depends on, becomes a loop marked as unused, so the result is the
    /// same for all tables that fold the prefix tree alike. States are numbered breadth first.
    pub(crate) fn fit(sample: &Sample, states: usize, initial: State, transitions: &[State]) -> Self {
        let mut fitted = Automaton::blank_for(sample, states);
        fitted.initial = initial;
        let last_is_free = usize::from(sample.kind() == Kind::Mealy);
        for word in sample.words() {
            let needed = word.observations().last().map_or(0, |(length, _)| length - last_is_free);
            let mut state = initial;
            for &symbol in &word.symbols[..needed] {
                let cell = fitted.cell(state, symbol);
                state = if transitions[cell] == NO_STATE { state } else { transitions[cell] };
                fitted.transitions[cell] = state;
            }
        }
        fitted.loop_where_missing();
        let mut best = vec![(0, Reverse(UNKNOWN)); fitted.labels.len()];
        for ((slot, label), count) in fitted.votes(sample) {
            best[slot] = best[slot].max((count, Reverse(label)));
            fitted.labels[slot] = best[slot].1.0;
        }
        fitted.breadth_first()
    }

    /// [`Automaton::fit`] for the automaton's own transitions, matched to the sample's symbols by name.
    pub(crate) fn refit(&self, sample: &Sample) -> Self {
        let symbols = self.alphabet.positions_of(sample.alphabet());
        let row = |state| {
            symbols.iter().map(move |&symbol| symbol.and_then(|symbol| self.next(state, symbol)).unwrap_or(NO_STATE))
        };
        Automaton::fit(sample, self.states, self.initial, &(0..self.states as State).flat_map(row).collect::<Vec<_>>())
    }
}

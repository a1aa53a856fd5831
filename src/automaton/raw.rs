//! A model that has classes, over the symbols of raw text.

use std::borrow::Cow;

use super::{Automaton, Model, Nfa, State, Transducer, TransducerEdge};
use crate::sample::{Alphabet, Kind, Symbol};
use crate::{Result, limits};

impl Model {
    /// The model with a transition for each member of a class. It answers raw text as this one does.
    pub fn without_classes(&self) -> Result<Cow<'_, Model>> {
        if self.alphabet().classes().is_some() {
            limits::transitions(self.states(), self.alphabet().raw_names().count())?;
        }
        Ok(self.spelt_out())
    }

    /// [`Model::without_classes`], whatever its size.
    pub(super) fn spelt_out(&self) -> Cow<'_, Model> {
        if self.alphabet().classes().is_none() {
            return Cow::Borrowed(self);
        }
        let mut raw: Alphabet = self.alphabet().raw_names().collect();
        raw.sort();
        Cow::Owned(match self {
            Model::Automaton(automaton) => Model::Automaton(automaton.over(&raw)),
            Model::Nfa(nfa) => Model::Nfa(nfa.over(&raw)),
            Model::Transducer(transducer) => Model::Transducer(transducer.over(&raw)),
        })
    }
}

/// For each symbol of `own`, those of `other` that it stands for.
fn meanings(own: &Alphabet, other: &Alphabet) -> Vec<Vec<Symbol>> {
    let mut meanings = vec![Vec::new(); own.len()];
    for (symbol, position) in (0..).zip(own.positions_of(other)) {
        position.into_iter().for_each(|position| meanings[position as usize].push(symbol));
    }
    meanings
}

impl Automaton {
    /// The same behaviour over `alphabet`. A symbol that it does not know has no transitions.
    pub(super) fn over(&self, alphabet: &Alphabet) -> Self {
        let (own, states) = (self.alphabet.positions_of(alphabet), 0..self.states as State);
        let cells = states.flat_map(|state| own.iter().map(move |own| own.map(|own| self.cell(state, own))));
        let mut over = Automaton::blank(self.kind, alphabet.clone(), self.label_names.clone(), self.states);
        for (to, from) in cells.enumerate().filter_map(|(to, from)| Some((to, from?))) {
            (over.transitions[to], over.unused[to]) = (self.transitions[from], self.unused[from]);
            if self.kind == Kind::Mealy {
                over.labels[to] = self.labels[from];
            }
        }
        if self.kind != Kind::Mealy {
            over.labels.copy_from_slice(&self.labels);
        }
        Automaton { initial: self.initial, ..over }
    }
}

impl Nfa {
    pub(super) fn over(&self, alphabet: &Alphabet) -> Self {
        let (meanings, mut edges) = (meanings(&self.alphabet, alphabet), Vec::new());
        for &(source, symbol, target) in &self.edges {
            match symbol {
                Some(symbol) => edges.extend(meanings[symbol as usize].iter().map(|&raw| (source, Some(raw), target))),
                None => edges.push((source, None, target)),
            }
        }
        Nfa::new(alphabet.clone(), self.initial, self.accepting.clone(), edges)
    }
}

impl Transducer {
    /// The same translations, of words over `alphabet`.
    pub(super) fn over(&self, alphabet: &Alphabet) -> Self {
        let meanings = &meanings(&self.inputs, alphabet);
        let edges = (0..).zip(&self.edges).flat_map(|(source, edges)| {
            edges.iter().flat_map(move |edge| {
                let inputs = meanings[edge.input as usize].iter();
                inputs.map(move |&input| (source, TransducerEdge { input, ..edge.clone() }))
            })
        });
        Transducer::new(alphabet.clone(), self.outputs.clone(), self.initial, self.finals.clone(), edges)
            .expect("no symbol is in two classes")
    }
}

//! Whole formulas for an NFA or a decomposition, and the way back from an assignment.

use serde::{Deserialize, Serialize};

use super::clauses::{FALSE, Lit, Sink, TRUE};
use super::nfa::{FoolingSet, NfaEncoder};
use super::parts::{PartsEncoder, Sizes};
use super::words::{OVERLAP, WordEncoder, Words};
use crate::automaton::{Automaton, Nfa, State};
use crate::merging::PrefixTree;
use crate::sample::{ACCEPT, Sample, Symbol};

/// What is to fit a DFA sample in place of one DFA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Nfa,
    /// So many DFAs, and their intersection.
    Parts(usize),
}

impl Shape {
    /// About how many clauses, at most, [`Shape::encode`] writes.
    pub fn estimate(self, tree: &PrefixTree, states: usize) -> f64 {
        let cost = match self {
            Shape::Nfa => NfaEncoder::cost(tree.symbols(), states),
            Shape::Parts(parts) => PartsEncoder::cost(tree.symbols(), &Sizes::in_all(parts, states)),
        };
        cost.clauses(tree.capacity() + (OVERLAP + 1) * tree.sample().len())
    }

    /// Writes a formula that is satisfiable exactly when at most `states` states, which is 1 or more, are enough in all.
    pub fn encode(self, tree: &PrefixTree, states: usize, sink: &mut impl Sink) -> Tables {
        let words = &Words::of(tree.sample());
        match self {
            Shape::Nfa => whole(NfaEncoder::new(words, &FoolingSet::of(words, tree), states, sink), words, sink),
            Shape::Parts(parts) => whole(PartsEncoder::new(words, &Sizes::in_all(parts, states), sink), words, sink),
        }
    }
}

fn whole(mut encoder: impl WordEncoder, words: &Words, sink: &mut impl Sink) -> Tables {
    for index in 0..words.sample.len() {
        if sink.is_closed() {
            break;
        }
        encoder.add_word(words, index, sink);
    }
    encoder.tables().clone()
}

/// All that is needed to read a model off an assignment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tables {
    /// The highest variable.
    pub variables: Lit,
    pub(super) automata: Vec<Table>,
}

/// The variables of one automaton. Its initial state is 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Table {
    pub accepting: Vec<Lit>,
    /// By `state * symbols + symbol`, then by target.
    pub transitions: Vec<Vec<Lit>>,
}

impl Table {
    fn read(&self, sample: &Sample, holds: impl Fn(Lit) -> bool) -> Option<Nfa> {
        let (states, symbols) = (self.accepting.len(), sample.alphabet().len());
        let rows = &self.transitions;
        if states == 0 || rows.len() != states * symbols || rows.iter().any(|targets| targets.len() != states) {
            return None;
        }
        let holds = |literal: Lit| literal == TRUE || (literal != FALSE && holds(literal));
        let mut edges = Vec::new();
        for (cell, targets) in rows.iter().enumerate() {
            let (source, symbol) = ((cell / symbols) as State, Some((cell % symbols) as Symbol));
            edges.extend((0..).zip(targets).filter(|(_, edge)| holds(**edge)).map(|(to, _)| (source, symbol, to)));
        }
        let accepting = self.accepting.iter().map(|&literal| holds(literal)).collect();
        Some(Nfa::new(sample.alphabet().clone(), 0, accepting, edges))
    }
}

impl Tables {
    /// Each automaton just as the assignment has it. A word is accepted if all of them accept it.
    pub fn acceptors(&self, sample: &Sample, holds: impl Fn(Lit) -> bool) -> Option<Vec<Nfa>> {
        self.automata.iter().map(|table| table.read(sample, &holds)).collect()
    }

    /// The NFA in an assignment, without the states that no accepted word can use.
    pub fn nfa(&self, sample: &Sample, holds: impl Fn(Lit) -> bool) -> Option<Nfa> {
        let [table] = &self.automata[..] else { return None };
        Some(table.read(sample, holds)?.trimmed())
    }

    /// The DFAs in an assignment.
    pub fn parts(&self, sample: &Sample, holds: impl Fn(Lit) -> bool) -> Option<Vec<Automaton>> {
        self.acceptors(sample, holds)?.iter().map(|acceptor| part(sample, acceptor)).collect()
    }
}

/// A deterministic acceptor as a part. A transition that neither an accepted word needs, nor a word that
/// the part rejects, becomes a loop.
pub(crate) fn part(sample: &Sample, acceptor: &Nfa) -> Option<Automaton> {
    let mut part = Automaton::blank_for(sample, acceptor.states());
    for &(source, symbol, target) in &acceptor.edges {
        let cell = part.cell(source, symbol?);
        part.transitions[cell] = target;
    }
    let verdicts = sample.words().zip(acceptor.verdicts(sample));
    let own = sample.part(verdicts.filter(|(word, verdict)| word.label() == *verdict).map(|(word, _)| word));
    // A part that has no word to reject is needless.
    let is_needless = own.words().all(|word| word.label() == Some(ACCEPT));
    Some(if is_needless { accept_all(sample) } else { Automaton::fit(&own, part.states(), 0, &part.transitions) })
}

/// The part of one state that leaves an intersection as it is.
pub(crate) fn accept_all(sample: &Sample) -> Automaton {
    let mut part = Automaton::blank_for(sample, 1);
    part.labels[0] = ACCEPT;
    part.transitions.fill(0);
    part
}

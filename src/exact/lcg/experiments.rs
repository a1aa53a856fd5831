//! The questions that a formula puts to each state, and what the sample says of them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Basis;
use crate::merging::Node;
use crate::sample::Symbol;

/// A question to put to a state.
#[derive(Clone, Copy)]
pub(super) enum Experiment {
    /// Its label in a slot: its own, or its output on a symbol.
    Label(usize),
    /// The answer of the state after a symbol to an earlier experiment.
    After(Symbol, usize),
}

/// For each experiment, as [`Experiments::spelt`] names it, how often its answers have taken part in conflicts.
pub(super) type History = FxHashMap<Vec<usize>, u64>;

pub(super) struct Experiments<'a> {
    pub basis: &'a Basis<'a>,
    pub all: Vec<Experiment>,
    /// All their numbers, in the order in which their answers sort the states.
    pub keys: Vec<usize>,
}

impl<'a> Experiments<'a> {
    /// Sorting prunes only once its first keys are decided. So those come first that the search has turned to
    /// most, which saves up to nine tenths of the conflicts.
    pub fn new(basis: &'a Basis<'a>, all: Vec<Experiment>, history: &History) -> Self {
        let (mut keys, experiments) = (Vec::from_iter(0..all.len()), Experiments { basis, all, keys: Vec::new() });
        keys.sort_by_cached_key(|&key| Reverse(history.get(&experiments.spelt(key))));
        Experiments { keys, ..experiments }
    }

    /// Its symbols and then its slot: a name that does not depend on the others.
    pub fn spelt(&self, experiment: usize) -> Vec<usize> {
        match self.all[experiment] {
            Experiment::Label(slot) => vec![slot],
            Experiment::After(symbol, rest) => [vec![symbol as usize], self.spelt(rest)].concat(),
        }
    }

    /// What the sample says of an experiment at `node`, if anything.
    pub fn answer(&self, mut node: Node, mut experiment: usize) -> Option<usize> {
        let Basis { colouring, labels } = self.basis;
        loop {
            match self.all[experiment] {
                Experiment::After(symbol, rest) => (node, experiment) = (colouring.tree().child(node, symbol)?, rest),
                Experiment::Label(slot) => {
                    let (_, _, label) = colouring.demands(node).find(|demand| demand.0 == slot)?;
                    return labels[slot].binary_search(&label).ok();
                }
            }
        }
    }
}

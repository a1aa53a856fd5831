//! Choosing the proof of a search's lower bound.

use std::sync::Mutex;

use super::certificate::{Certificate, Proof};
use super::clique::Clique;
use super::drat::Drat;
use super::tree::Tree;
use crate::colouring::{Colouring, Problem};
use crate::encoding::{HEAVY, Layout};
use crate::merging::PrefixTree;
use crate::sample::Sample;
use crate::sat::{Backend, EncodeOptions};
use crate::{Result, Stop};

/// Keeps the tree that refutes the largest size, with that size.
#[derive(Default)]
pub(crate) struct Certifier(Mutex<Option<(usize, Tree)>>);

impl Certifier {
    /// Takes a refutation of the whole sample, or of a `part` of its words.
    pub fn keep(&self, refutation: Option<(usize, Tree)>, part: Option<&Sample>) {
        let mut best = self.0.lock().expect("no thread has panicked");
        if let Some((states, mut tree)) = refutation.filter(|new| best.as_ref().is_none_or(|best| best.0 < new.0)) {
            part.inspect(|part| tree.confine(part));
            *best = Some((states, tree));
        }
    }

    /// The simplest proof of `lower_bound`, or if `stop` leaves no time for one, of the best bound at hand.
    /// If the search `is_unfinished`, that may also be a higher one.
    pub fn finish(
        &self,
        problem: Problem,
        tree: Option<&PrefixTree>,
        (lower_bound, is_unfinished): (usize, bool),
        (formula, backend): (EncodeOptions, Backend),
        stop: &Stop,
    ) -> Result<Certificate> {
        let enough = if is_unfinished { usize::MAX } else { lower_bound };
        let mut best = Certificate::new(problem, problem.states_for_labels().min(enough), Proof::Labels);
        let recorded = self.0.lock().expect("no thread has panicked").take();
        if let Some(tree) = tree.filter(|_| best.lower_bound() < enough && problem.conflicts_are_certain()) {
            // With a tree in hand, a clique only makes the proof shorter, and is worth less of a look.
            let is_proved = recorded.as_ref().is_some_and(|recorded| recorded.0 + 1 >= enough);
            let colouring = Colouring::new(tree);
            let mut clique = colouring.conflict_graph(if is_proved { HEAVY.min(3 * enough) } else { HEAVY }).clique();
            clique.truncate(enough);
            if clique.len() > best.lower_bound() {
                best = Certificate::new(problem, clique.len(), Proof::Clique(Clique::new(&colouring, &clique)));
            }
        }
        if let Some((states, tree)) = recorded.filter(|recorded| recorded.0 >= best.lower_bound()) {
            best = Certificate::from_tree(problem, states + 1, tree);
        }
        if let Some(tree) = tree.filter(|_| best.lower_bound() < lower_bound && !stop.is_stopped()) {
            let layout = Layout::new(tree, formula.encoding, formula.symmetry);
            let drat = Drat::prove(&layout, lower_bound - 1, backend, stop)?;
            best = drat.map_or(best, |drat| Certificate::new(problem, lower_bound, Proof::Drat(drat)));
        }
        Ok(best)
    }
}

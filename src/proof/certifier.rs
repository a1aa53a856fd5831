//! Choosing the proof of a search's lower bound.

use std::sync::Mutex;

use super::certificate::{Certificate, Proof};
use super::drat::Drat;
use super::tree::Tree;
use crate::colouring::{Colouring, Problem};
use crate::encoding::{HEAVY, Layout};
use crate::merging::PrefixTree;
use crate::sample::Sample;
use crate::sat::{Backend, EncodeOptions};
use crate::{Result, Stop};

/// With more nodes, looking for a clique takes longer than a search that is stopped should wait.
const LARGE_TREE: usize = 1 << 20;

/// Keeps the engines' proof of the highest bound.
#[derive(Default)]
pub(crate) struct Certifier(Mutex<Option<Certificate>>);

impl Certifier {
    pub fn offer(&self, certificate: Certificate) {
        let mut best = self.0.lock().expect("no thread has panicked");
        if best.as_ref().is_none_or(|best| best.lower_bound() < certificate.lower_bound()) {
            *best = Some(certificate);
        }
    }

    /// Takes a tree that refutes a size, for the whole sample or for a `part` of its words.
    pub fn keep(&self, problem: Problem, refutation: Option<(usize, Tree)>, part: Option<&Sample>) {
        if let Some((states, mut tree)) = refutation {
            part.inspect(|part| tree.confine(part));
            self.offer(Certificate::from_tree(problem, states + 1, tree));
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
        let is_worth_a_look = |tree: &&PrefixTree| {
            let is_late = stop.is_stopped() && recorded.is_some() && tree.capacity() > LARGE_TREE;
            best.lower_bound() < enough && problem.conflicts_are_certain() && !is_late
        };
        if let Some(tree) = tree.filter(is_worth_a_look) {
            // With a tree in hand, a clique only makes the proof shorter, and is worth less of a look.
            let is_proved = recorded.as_ref().is_some_and(|recorded| recorded.lower_bound() >= enough);
            let colouring = Colouring::new(tree);
            let mut clique = colouring.conflict_graph(if is_proved { HEAVY.min(3 * enough) } else { HEAVY }).clique();
            clique.truncate(enough);
            if clique.len() > best.lower_bound() {
                best = Certificate::from_clique(&colouring, &clique);
            }
        }
        best = recorded.filter(|recorded| recorded.lower_bound() > best.lower_bound()).unwrap_or(best);
        if let Some(tree) = tree.filter(|_| best.lower_bound() < lower_bound && !stop.is_stopped()) {
            let layout = Layout::new(tree, formula.encoding, formula.symmetry);
            let drat = Drat::prove(&layout, lower_bound - 1, backend, stop)?;
            best = drat.map_or(best, |drat| Certificate::new(problem, lower_bound, Proof::Drat(drat)));
        }
        Ok(best)
    }
}

//! The one interface of everything that prunes the search.

use crate::merging::{Blue, Mark, Merger};
use crate::proof::Transcript;

/// Reasoning that follows the search down and back, and can refute a search node.
pub(super) trait Propagator {
    /// Catches up with the hypothesis. Returns false if no automaton of at most `states` states completes it.
    fn propagate(&mut self, merger: &Merger, states: usize) -> bool;

    /// Writes a proof that the last call was right to fail: one whole node of a refutation tree, such as a
    /// [`Transcript::clique`]. The merger has not changed since.
    fn explain(&mut self, merger: &Merger, proof: &mut Transcript);

    /// The transition that the last failure is counted against, if any is.
    fn blamed(&self) -> Option<Blue> {
        None
    }

    /// A moment to return to, taken just after [`Propagator::propagate`]. The root is 0.
    fn checkpoint(&self) -> usize {
        0
    }

    /// Returns to `checkpoint`, at which the merger stood at `merger`.
    fn undo(&mut self, _checkpoint: usize, _merger: Mark) {}

    fn work(&self) -> u64;
}

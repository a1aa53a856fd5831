//! Checking a candidate from a formula that has only some of the words.

use super::task::Context;
use crate::automaton::Automaton;
use crate::merging::Node;
use crate::{Error, Result};

/// Offers a candidate that fits the whole sample. Else returns the ends of some paths that it gets wrong, none of
/// which the formula `has`. The more it has `taken` before, the more they are.
pub(super) fn counterexamples(
    Context { tree, ledger, profile, .. }: Context,
    candidate: Automaton,
    task: &'static str,
    has: impl Fn(Node) -> bool,
    taken: usize,
) -> Result<Vec<Node>> {
    let sample = tree.sample();
    if ledger.problem.is_solved_by(&candidate) {
        return ledger.offer(candidate, task).map(|()| Vec::new());
    }
    // The words that the solver has met may be outvoted by those that it has not. They keep
    // their labels here, so that the mistakes are all news to it.
    let holder = |word: usize, length: usize| tree.holder(&sample.word(word).symbols[..length]);
    let mut mistakes = candidate.relabelled(sample, |word, length| has(holder(word, length))).mistakes(sample);
    // Short words make few constraints and short conflicts.
    mistakes.sort_by_key(|mistake| mistake.length);
    let ends = mistakes.iter().map(|mistake| holder(mistake.word, mistake.length));
    let ends: Vec<_> = ends.take(profile.tuning.counterexamples + taken / 8).collect();
    if ends.iter().all(|&end| has(end)) {
        return Err(Error::Internal(format!("the automaton from {task} does not fit the words that it was given")));
    }
    Ok(ends)
}

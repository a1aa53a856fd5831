//! Counterexample-guided refinement: settling a large sample from a part of its words, with no tree of the whole.
//!
//! What a part refutes, the whole refutes. So a minimum for the part that also fits every other
//! word is a minimum for the whole. A bound for the whole says nothing of a part.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ledger::{Ledger, Progress};
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::portfolio;
use super::profile::Profile;
use super::task::Context;
use super::tuning::Tuning;
use crate::colouring::Problem;
use crate::merging::Prefixes;
use crate::{Result, Stop};

pub(super) const NAME: &str = "parts";

/// Solves ever larger parts until `stop`, and gives the ledger what they show. Each gets about the
/// work of a start on the whole, unless they are the `last_resort`.
pub(super) fn solve(
    (ledger, plan, options, tuning, memory): (&Ledger, &Plan, &Options, &Tuning, &Memory),
    stop: &Stop,
    last_resort: bool,
) -> Result<()> {
    let sample = ledger.problem.sample;
    let size = |word: usize| sample.word(word).symbols.len() + 1;
    let shortest_first = |word: usize| Reverse((size(word), word));
    let mut unused: BinaryHeap<_> = (0..sample.len()).map(shortest_first).collect();
    let (mut chosen, mut mistaken, mut held) = (Vec::new(), BinaryHeap::new(), 0);
    let mut wanted = tuning.smallest_part.max(sample.size() / 256);
    // Long words make the tree of the whole large, and tell it little.
    let start = sample.size() * (sample.size() / sample.len() / 6).clamp(2, 64);
    let mut work = if last_resort { u64::MAX / 2 } else { start as u64 };
    while !stop.is_stopped() {
        while held < wanted
            && let Some(Reverse((size, word))) = mistaken.pop().or_else(|| unused.pop())
        {
            chosen.push(word);
            held += size;
        }
        if held * tuning.part_saving >= sample.size() {
            break;
        }
        let part = sample.part(chosen.iter().map(|&word| sample.word(word)));
        let problem = Problem { sample: &part, ..ledger.problem };
        let prefixes = Prefixes::of(&part);
        let Ok(_room) = memory.reserve(prefixes.tree_bytes()) else { break };
        // A contradiction is reported from the whole sample, which knows the lines.
        let Ok(Some(tree)) = &prefixes.into_tree(problem.max_errors, stop) else { break };
        let (progress, enough) = (Progress::default(), ledger.lower());
        let own = &Ledger::new(problem, enough, options.max_states, &progress, stop);
        let (profile, plan) = (&Profile::new(tree, tuning), &plan.for_part(enough, work));
        let refutation = portfolio::run(Context { tree, profile, plan, options, ledger: own, memory }, &[])?;
        ledger.certifier.keep(ledger.problem, refutation, Some(&part));
        let solution = progress.solution();
        ledger.count_work(NAME, solution.stats.work());
        ledger.refute(solution.lower_bound - 1, NAME)?;
        mistaken.clear();
        if let Some((automaton, found_by)) = solution.automaton.zip(solution.found_by) {
            let mut mistakes = automaton.mistakes(sample);
            // The other words may use transitions and labels that the part leaves open.
            if mistakes.is_empty() && ledger.consider(automaton.refit(sample), NAME, found_by)? {
                ledger.warm();
                break;
            }
            if automaton.states() <= ledger.lower() {
                mistakes.dedup_by_key(|mistake| mistake.word);
                mistaken.extend(mistakes.iter().map(|mistake| shortest_first(mistake.word)));
            }
        }
        (wanted, work) = if mistaken.is_empty() { (4 * held, work / 2) } else { (2 * held, work) };
    }
    Ok(())
}

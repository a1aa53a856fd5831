//! From a sample to a solution.

use std::time::Duration;

use super::ledger::{Ledger, Progress};
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::profile::Profile;
use super::solution::{ErrorBounds, Solution};
use super::task::Context;
use super::tuning::Tuning;
use super::{automata, budgets, forms, parts, portfolio, pruned, tradeoff};
use crate::automaton::Automaton;
use crate::colouring::{Form, Problem};
use crate::merging::Prefixes;
use crate::sample::Sample;
use crate::{Error, Result};

/// Finds a smallest automaton that agrees with `sample`, and proves it smallest.
///
/// A search that is stopped or runs out of time still returns both bounds. No thread outlives the
/// call. With one thread and no time limit reached, the automaton is the same on every run.
///
/// ```
/// use mindfa::{Options, Sample, Status};
///
/// let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
/// let solution = mindfa::solve(&sample, &Options::default())?;
/// assert_eq!((solution.status, solution.states()), (Status::Optimal, Some(2)));
/// assert!(solution.automaton.unwrap().accepts(["b", "b"]));
/// # Ok::<(), mindfa::Error>(())
/// ```
pub fn solve(sample: &Sample, options: &Options) -> Result<Solution> {
    solve_with_progress(sample, options, &Progress::default())
}

/// [`solve`], keeping `progress` up to date for another thread to look at.
pub fn solve_with_progress(sample: &Sample, options: &Options, progress: &Progress) -> Result<Solution> {
    solve_from(Problem::new(sample, options.formula.max_errors), options, &Tuning::USUAL, progress, (1, None))
}

/// [`solve`] from a lower bound that is already proved, and an automaton that may still fit.
pub(super) fn solve_from(
    problem: Problem,
    options: &Options,
    tuning: &Tuning,
    progress: &Progress,
    (lower_bound, earlier): (usize, Option<&Automaton>),
) -> Result<Solution> {
    options.check()?;
    let (given, words) = (problem.sample, options.demands.words(problem.sample)?);
    let problem = problem.under(&options.demands, &words);
    if options.tradeoff {
        return tradeoff::solve(problem, options, tuning, progress);
    }
    let (sample, stop) = (problem.sample, options.effort.start()?);
    let _span = tracing::info_span!("solve", words = sample.len(), problem.max_errors).entered();
    let (plan, memory) = (&Plan::new(problem, options, tuning), &Memory::new(options.memory_limit));
    let ledger = &Ledger::new(problem, options.min_states, options.max_states, progress, &stop);
    ledger.record_plan(&plan.steps);
    ledger.refute(lower_bound - 1, "earlier")?;
    if problem.form != Form::Deterministic {
        let certificate = forms::solve((ledger, plan, options, tuning, memory), &stop)?;
        return Ok(Solution { certificate, ..progress.solution() });
    } else if !problem.automata.is_empty() {
        let certificate = automata::solve((ledger, plan, options, tuning, memory), given, &stop)?;
        return Ok(Solution { certificate, ..progress.solution() });
    }
    if let Some(earlier) = earlier {
        ledger.consider(earlier.refit(sample), "earlier", "earlier")?;
    }
    if plan.counts_labels {
        ledger.refute(ledger.timed("labels", || problem.states_for_labels()) - 1, "labels")?;
    }
    let large = sample.size() >= tuning.large_sample;
    let refine = |stop, last_resort| {
        let refine = || parts::solve((ledger, plan, options, tuning, memory), &stop, last_resort);
        if plan.parts { ledger.timed(parts::NAME, refine) } else { Ok(()) }
    };
    let early = || {
        let certificate = portfolio::certify(ledger, options, None, &stop)?;
        Ok(Solution { certificate, ..progress.solution() })
    };
    // The first model of a large sample takes time too.
    refine(ledger.stop.after(stop.remaining().filter(|_| large).map_or(Duration::MAX, |left| left / 8)), false)?;
    let settled = ledger.lower() == ledger.upper() || (large && ledger.open().is_none());
    if settled && ledger.errors().is_none_or(ErrorBounds::is_proved) {
        return early();
    }

    let mut contradicts = large && !offer_pruned_tree(ledger, tuning)?;
    if large && !contradicts && stop.is_stopped() {
        return early();
    }
    let prefixes = ledger.timed("tree", || Prefixes::of(sample));
    // The tree is of no use without room for one merger beside it.
    let room = memory.reserve(prefixes.tree_bytes() + prefixes.merger_bytes()).map(drop);
    if ledger.tolerate(room)?.is_none() {
        contradicts |= !large && !offer_pruned_tree(ledger, tuning)?;
        if !contradicts {
            refine(ledger.stop.clone(), true)?;
            return early();
        } else if large {
            return Err(Error::input("repeated words contradict each other more often than the error budget allows"));
        }
    }
    // A sample that contradicts itself goes on to here, since the tree names the lines.
    let _room = memory.reserve(prefixes.tree_bytes());
    let Some(tree) = &ledger.timed("tree", || prefixes.into_tree(problem.max_errors, &stop))? else {
        return early();
    };
    let profile = &Profile::new(tree, tuning);
    let context = Context { tree, profile, plan, options, ledger, memory };
    ledger.certifier.keep(problem, portfolio::run(context, &[])?, None);
    let certificate = portfolio::certify(ledger, options, Some(tree), &stop)?;
    budgets::fewest_errors(context, &stop)?;
    Ok(Solution { certificate, ..progress.solution() })
}

/// Makes a first model, if there is none yet. Returns false if it shows that no automaton can fit.
fn offer_pruned_tree(ledger: &Ledger, tuning: &Tuning) -> Result<bool> {
    let (problem, name) = (ledger.problem, portfolio::FIRST_MODEL);
    // A model is worth a moment past the time limit, and no more.
    let late = || problem.sample.size() / 4 > tuning.large_sample && ledger.stop.remaining() == Some(Duration::ZERO);
    let offer = || {
        let model = pruned::pruned_tree(problem, tuning.largest_first_model, late);
        model.map_or(Ok(true), |model| ledger.consider(model, name, name))
    };
    let fits = ledger.upper() < usize::MAX || ledger.timed(name, offer)?;
    if fits {
        ledger.warm();
    }
    Ok(fits)
}

//! The one record of what a search has found and refuted.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use super::fits::Tradeoff;
use super::solution::{ErrorBounds, Front, NearMiss, Solution, Status};
use super::stats::{PlanStep, SearchStats};
use crate::automaton::{Automaton, Nfa};
use crate::colouring::Problem;
use crate::proof::Certifier;
use crate::{Error, Result, Stop};

/// A view of a running search from another thread. Clones show the same search.
///
/// See [`solve_with_progress`](crate::solve_with_progress).
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<Entries>>);

/// A model of any form that has passed its replay.
#[derive(Clone, Debug)]
enum Found {
    Automaton(Arc<Automaton>),
    Nfa(Nfa),
    Parts(Vec<Automaton>),
}

impl Found {
    fn states(&self) -> usize {
        match self {
            Found::Automaton(automaton) => automaton.states(),
            Found::Nfa(nfa) => nfa.states(),
            Found::Parts(parts) => parts.iter().map(Automaton::states).sum(),
        }
    }
}

#[derive(Debug, Default)]
struct Entries {
    start: Option<Instant>,
    max_states: Option<usize>,
    /// The largest size refuted.
    refuted: usize,
    /// The task that last raised the lower bound, and how many times in a row it has.
    leader: (&'static str, usize),
    best: Option<(Found, &'static str)>,
    /// Under a budget, the errors of the best automaton, and a lower bound for those of its size.
    errors: Option<usize>,
    fewest_errors: usize,
    tradeoff: Option<Tradeoff>,
    front: Option<Front>,
    near_miss: Option<NearMiss>,
    warnings: Vec<String>,
    stats: SearchStats,
    warm: bool,
}

impl Entries {
    fn error_bounds(&self) -> Option<ErrorBounds> {
        let fit = self.tradeoff.as_ref().and_then(|tradeoff| tradeoff.fits.get(self.best.as_ref()?.0.states() - 1));
        let lower_bound = fit.map_or(self.fewest_errors, |fit| fit.lower_bound);
        self.best.as_ref().and(self.errors).map(|count| ErrorBounds { count, lower_bound })
    }
}

impl Progress {
    /// The proved lower bound, and the size of the best automaton so far.
    pub fn bounds(&self) -> (usize, Option<usize>) {
        let entries = self.lock();
        (entries.refuted.saturating_add(1), entries.best.as_ref().map(|best| best.0.states()))
    }

    /// The result, were the search to end now.
    pub fn solution(&self) -> Solution {
        let entries = self.lock();
        let lower_bound = entries.refuted.saturating_add(1);
        let status = match &entries.best {
            Some((found, _)) if found.states() == lower_bound => Status::Optimal,
            None if entries.max_states.is_some_and(|most| lower_bound > most) => Status::Infeasible,
            _ => Status::Bounded,
        };
        let (found, found_by) = entries.best.clone().unzip();
        let (automaton, nfa, parts) = match found {
            Some(Found::Automaton(automaton)) => (Some(Arc::unwrap_or_clone(automaton)), None, None),
            Some(Found::Nfa(nfa)) => (None, Some(nfa), None),
            Some(Found::Parts(parts)) => (None, None, Some(parts)),
            None => (None, None, None),
        };
        let seconds = entries.start.map_or(0.0, |start| start.elapsed().as_secs_f64());
        let (warnings, stats) = (entries.warnings.clone(), entries.stats.clone());
        let (errors, tradeoff) = (entries.error_bounds(), entries.tradeoff.clone());
        let upper = automaton.as_ref().map_or(usize::MAX, Automaton::states);
        let near_miss = entries.near_miss.filter(|near| status == Status::Bounded && 3 * near.states / 2 < upper);
        Solution {
            status,
            lower_bound,
            automaton,
            nfa,
            parts,
            front: entries.front.clone(),
            found_by,
            errors,
            near_miss,
            tradeoff,
            seconds,
            certificate: None,
            warnings,
            stats,
        }
    }

    /// Whether the search has made its first automaton, or has passed the point where it would.
    pub fn is_warm(&self) -> bool {
        self.lock().warm
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().expect("no thread has panicked")
    }
}

/// Takes models and refutations from every task, and ends the search when they meet.
pub(super) struct Ledger<'a> {
    pub problem: Problem<'a>,
    /// An automaton this small ends the search, minimal or not.
    enough: usize,
    max_states: usize,
    /// The bounds again, for reading with no lock. The upper one also counts a model beyond `max_states`.
    lower: AtomicUsize,
    upper: AtomicUsize,
    pub progress: Progress,
    pub certifier: Certifier,
    /// Raised with the caller's signal, and when nothing is left to search.
    pub stop: Stop,
}

impl<'a> Ledger<'a> {
    /// Starts the clock, and makes `progress` forget any earlier search.
    pub fn new(
        problem: Problem<'a>,
        enough: usize,
        max_states: Option<usize>,
        progress: &Progress,
        stop: &Stop,
    ) -> Self {
        *progress.lock() = Entries { start: Some(Instant::now()), max_states, ..Entries::default() };
        let (max_states, lower, upper) = (max_states.unwrap_or(usize::MAX), 1.into(), usize::MAX.into());
        let (progress, certifier) = (progress.clone(), Certifier::default());
        Ledger { problem, enough, max_states, lower, upper, progress, certifier, stop: stop.child() }
    }

    pub fn lower(&self) -> usize {
        self.lower.load(SeqCst)
    }

    /// The size of the best model, or `usize::MAX`.
    pub fn upper(&self) -> usize {
        self.upper.load(SeqCst)
    }

    /// The smallest and the largest size that are still in question, if any is.
    pub fn open(&self) -> Option<(usize, usize)> {
        let (lower, upper) = (self.lower(), self.upper());
        let ceiling = self.max_states.min(upper - 1);
        (lower <= ceiling && upper > self.enough.min(usize::MAX - 1)).then_some((lower, ceiling))
    }

    pub fn is_over(&self) -> bool {
        self.stop.is_stopped()
    }

    pub fn best(&self) -> Option<Arc<Automaton>> {
        if let Some((Found::Automaton(best), _)) = &self.progress.lock().best { Some(best.clone()) } else { None }
    }

    pub fn best_nfa(&self) -> Option<Nfa> {
        if let Some((Found::Nfa(best), _)) = &self.progress.lock().best { Some(best.clone()) } else { None }
    }

    pub fn best_parts(&self) -> Option<Vec<Automaton>> {
        if let Some((Found::Parts(best), _)) = &self.progress.lock().best { Some(best.clone()) } else { None }
    }

    /// How many of the latest lower bounds in a row `task` gave.
    pub fn lead(&self, task: &str) -> usize {
        Some(self.progress.lock().leader).filter(|leader| leader.0 == task).map_or(0, |leader| leader.1)
    }

    /// Records that no automaton of at most `states` states solves the problem.
    pub fn refute(&self, states: usize, task: &'static str) -> Result<()> {
        let mut entries = self.progress.lock();
        if states > entries.refuted {
            let lower = states.saturating_add(1);
            self.lower.store(lower, SeqCst);
            self.check(&entries)?;
            let lead = if entries.leader.0 == task { entries.leader.1 + 1 } else { 1 };
            (entries.refuted, entries.leader) = (states, (task, lead));
            entries.stats.task(task).lower_bound = Some(lower);
            tracing::debug!(lower, task, "lower bound");
        }
        Ok(())
    }

    /// Takes a model that its task holds to be a solution. It is a fault if the replay disagrees.
    pub fn offer(&self, automaton: Automaton, task: &'static str) -> Result<()> {
        if automaton.states() >= self.upper() || self.consider(automaton, task, task)? {
            return Ok(());
        }
        Err(misfit(task))
    }

    /// [`Ledger::offer`] for an NFA.
    pub fn offer_nfa(&self, nfa: Nfa, task: &'static str) -> Result<()> {
        if !self.problem.is_solved_by_nfa(&nfa) {
            return Err(misfit(task));
        }
        self.keep(Found::Nfa(nfa), 0, task, task)
    }

    /// [`Ledger::offer`] for a decomposition.
    pub fn offer_parts(&self, mut parts: Vec<Automaton>, task: &'static str) -> Result<()> {
        if !self.problem.is_solved_by_parts(&parts) {
            return Err(misfit(task));
        }
        parts.sort_by_key(Automaton::states);
        self.keep(Found::Parts(parts), 0, task, task)
    }

    /// Replays the decompositions of a Pareto front, and keeps them.
    pub fn offer_front(&self, mut decompositions: Vec<Vec<Automaton>>, complete: bool) -> Result<()> {
        for parts in &mut decompositions {
            parts.sort_by_key(Automaton::states);
            self.offer_parts(parts.clone(), "front")?;
        }
        let sizes = |parts: &Vec<Automaton>| parts.iter().map(Automaton::states).collect::<Vec<_>>();
        decompositions.sort_by_cached_key(|parts| (sizes(parts).iter().sum::<usize>(), sizes(parts)));
        self.progress.lock().front = Some(Front { decompositions, complete });
        Ok(())
    }

    /// Replays a model, and returns whether it is a solution. The best has the fewest states, and then the fewest errors.
    pub fn consider(&self, automaton: Automaton, task: &'static str, found_by: &'static str) -> Result<bool> {
        let automaton = if self.problem.prefix_closed { automaton.prefix_closed() } else { automaton };
        let Some(errors) = self.problem.errors_of(&automaton) else { return Ok(false) };
        self.keep(Found::Automaton(Arc::new(automaton)), errors, task, found_by).map(|()| true)
    }

    fn keep(&self, found: Found, errors: usize, task: &'static str, found_by: &'static str) -> Result<()> {
        let (mut entries, upper) = (self.progress.lock(), found.states());
        let before = self.upper.fetch_min(upper, SeqCst);
        if (upper, errors) < (before, entries.errors.unwrap_or(0)) {
            entries.errors = (self.problem.max_errors > 0).then_some(errors);
            entries.best = (upper <= self.max_states).then_some((found, found_by));
            self.check(&entries)?;
        }
        if upper < before {
            entries.stats.task(task).upper_bound = Some(upper);
            tracing::debug!(upper, task, "upper bound");
        }
        Ok(())
    }

    /// Replays the most probable model, and notes it if it gets a few labels wrong.
    pub fn note_probable(&self, automaton: &Automaton) {
        let sample = self.problem.sample;
        let (errors, counts) = (automaton.mistakes(sample).len(), sample.label_counts());
        // Few, even beside those of a model that always gives the commonest label.
        let guessing = counts.iter().sum::<usize>() - counts.iter().max().unwrap_or(&0);
        let near_miss = NearMiss { states: automaton.states(), errors };
        self.progress.lock().near_miss = (1..=guessing / 3).contains(&errors).then_some(near_miss);
    }

    pub fn errors(&self) -> Option<ErrorBounds> {
        self.progress.lock().error_bounds()
    }

    /// Records that no automaton as small as the best has fewer errors than `fewest`.
    pub fn bound_errors(&self, fewest: usize) -> Result<()> {
        let mut entries = self.progress.lock();
        entries.fewest_errors = entries.fewest_errors.max(fewest);
        self.check(&entries)
    }

    /// Reads or lengthens the list of sizes.
    pub fn tradeoff<T>(&self, visit: impl FnOnce(&mut Tradeoff) -> T) -> T {
        visit(self.progress.lock().tradeoff.get_or_insert_default())
    }

    /// Replays a model with any number of errors, and keeps it for the listed sizes at which it is the best.
    pub fn offer_fit(&self, automaton: Automaton, task: &'static str) -> Result<()> {
        let (errors, enough) = (automaton.mistakes(self.problem.sample).len(), self.problem.max_errors);
        if errors <= enough {
            self.consider(automaton.clone(), task, task)?;
        }
        self.tradeoff(|tradeoff| tradeoff.offer(&Arc::new(automaton), errors, enough));
        self.check(&self.progress.lock())
    }

    /// Records, for the list of sizes, that no automaton of at most `states` states has fewer errors than `fewest`.
    pub fn bound_fits(&self, states: usize, fewest: usize, task: &'static str) -> Result<()> {
        self.tradeoff(|tradeoff| tradeoff.bound(states, fewest));
        self.refute(if fewest > self.problem.max_errors { states } else { 0 }, task)?;
        self.check(&self.progress.lock())
    }

    fn check(&self, entries: &Entries) -> Result<()> {
        let mut fits = entries.tradeoff.iter().flat_map(|tradeoff| &tradeoff.fits);
        if fits.any(|fit| fit.errors < fit.lower_bound)
            || entries.error_bounds().is_some_and(|errors| errors.count < errors.lower_bound)
        {
            return Err(Error::Internal("an automaton has fewer errors than were proved to be needed".into()));
        }
        if self.lower() > self.upper() {
            return Err(Error::Internal(format!("{} states were both refuted and found to be enough", self.upper())));
        }
        if self.open().is_none() {
            self.stop.stop();
        }
        Ok(())
    }

    /// Runs a step of `task` in a span, and counts its time.
    pub fn timed<T>(&self, task: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let outcome = tracing::debug_span!("task", task).in_scope(step);
        self.progress.lock().stats.task(task).seconds += start.elapsed().as_secs_f64();
        outcome
    }

    pub fn count_work(&self, task: &'static str, work: u64) {
        self.progress.lock().stats.task(task).work += work;
    }

    pub fn work(&self) -> u64 {
        self.progress.lock().stats.work()
    }

    pub fn record_plan(&self, steps: &[PlanStep]) {
        self.progress.lock().stats.plan.extend_from_slice(steps);
    }

    /// Says that waiting will not bring a first model any more.
    pub fn warm(&self) {
        self.progress.lock().warm = true;
    }

    /// Turns a task's meeting a limit into a warning, and `None`.
    pub fn tolerate<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        let Err(Error::Limit(reason)) = outcome else { return outcome.map(Some) };
        self.warn(reason);
        Ok(None)
    }

    /// Warns if a certificate for `shown` states falls short of the lower bound.
    pub fn note_certified(&self, shown: usize) {
        if shown < self.lower() {
            self.warn(format!(
                "the certificate shows only that {shown} states are needed: there was no time to prove more"
            ));
        }
    }

    pub fn warn(&self, warning: String) {
        let warnings = &mut self.progress.lock().warnings;
        warnings.extend(Some(warning).filter(|warning| !warnings.contains(warning)));
    }
}

fn misfit(task: &str) -> Error {
    Error::Internal(format!("the automaton from {task} does not fit the sample"))
}

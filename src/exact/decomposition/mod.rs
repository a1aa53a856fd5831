//! The smallest DFAs whose intersection fits.
//!
//! Lists of sizes are tried in order of their total, each by a question of its own, on all threads.

mod sweep;

use std::sync::{Arc, Mutex};

use self::sweep::{Split, Sweep, total};
use super::profile::Profile;
use super::question::{Question, undescribed};
use super::seed::{self, Seed, Turns};
use super::solution::Solution;
use super::task::{Context, Engines, Report, Schedule, Task};
use super::{portfolio, sat};
use crate::automaton::Automaton;
use crate::encoding::{PartsEncoder, Sizes, Words, accept_all, part};
use crate::heuristics::{Algorithm, PartTables};
use crate::sat::Answer;
use crate::{Result, Stop, runner};

/// A share of a thread, beside the sweep's 1.
const ANNEALING_SHARE: f64 = 0.2;

pub(super) fn run(context: Context, parts: usize) -> Result<()> {
    let Context { tree, plan, options, ledger, memory, profile } = context;
    if tree.capacity() * tree.symbols() <= profile.tuning.largest_first_model {
        ledger.timed(portfolio::FIRST_MODEL, || {
            ledger.offer_parts(alone(context, tree.completed(), parts), portfolio::FIRST_MODEL)
        })?;
    }
    ledger.warm();
    let room = memory.reserve(Words::footprint(tree.sample()));
    let Some(_room) = ledger.tolerate(room)?.filter(|_| !ledger.is_over()) else { return Ok(()) };
    let asker = &Asker::new(context, parts, &ledger.stop);
    // The tasks stop at the size of a model that surely exists, which here has the needless parts too.
    let mut profile = Profile::new(tree, profile.tuning);
    profile.states += parts - 1;
    let totals = Context { profile: &profile, ..context };
    let Some(goal) = totals.goal() else { return Ok(()) };
    let sweep = &Sweep::new(parts, goal.floor);

    let engines = Arc::new(Engines(ledger.stop.clone()));
    let seat = Arc::downgrade(&engines);
    let schedule = |thread: usize| {
        let (mut schedule, mut asking) = (Schedule::default(), None);
        let step = move |allowance| {
            let ceiling = totals.goal().map_or(0, |goal| goal.ceiling);
            let report = asker.sweep(sweep, &mut asking, ceiling, allowance)?;
            sweep.refuted().map_or(Ok(()), |total| ledger.refute(total, sat::NAME)).map(|()| report)
        };
        schedule.add(sat::NAME, Turns(step), |_| 1.0, seat.upgrade());
        if parts > 1 && plan.learners.contains(&Algorithm::Annealing) && thread < totals.profile.tuning.learner_threads
        {
            schedule.add(Algorithm::Annealing.name(), annealer(totals, parts, thread), |_| ANNEALING_SHARE, None);
        }
        schedule
    };
    let mut first = schedule(0);
    Seed::new(context, &ledger.stop, |dfa: &Solution| asker.learn(dfa)).join(&mut first, asker.dfa_share())?;
    drop(engines);
    // An easy sample needs no other thread.
    first.run(totals, profile.work(profile.tuning.easy_round))?;
    if ledger.is_over() {
        return Ok(());
    }
    let help = |thread| schedule(thread).run(totals, u64::MAX);
    runner::run(options.effort.threads(), &ledger.stop, |_| first.run(totals, u64::MAX), help).map(drop)
}

/// One decomposition for each list of sizes that no other improves on, and whether none is missing.
/// The ledger's best must be proved minimal.
pub(super) fn front(context: Context, parts: usize, stop: &Stop) -> Result<(Vec<Vec<Automaton>>, bool)> {
    let (Context { tree, options, ledger, memory, .. }, stop) = (context, &stop.child());
    let (asker, sweep) = (&Asker::new(context, parts, stop), &Sweep::new(parts, ledger.lower()));
    let _room = memory.reserve(Words::footprint(tree.sample()))?;
    sweep.settle(&Split::new(), ledger.best_parts());
    let work = |has_seed: bool| {
        let (mut asking, ceiling) = (None, options.max_states.unwrap_or(usize::MAX));
        let mut seed = has_seed.then(|| Seed::new(context, stop, |dfa: &Solution| asker.learn(dfa)));
        let mut spent = 0;
        while !stop.is_stopped() {
            if let Some(due) = seed.as_mut().filter(|seed| seed.outlay() as f64 <= spent as f64 * asker.dfa_share())
                && let Report::Retired = due.step(0)?
            {
                seed = None;
            }
            match ledger.tolerate(asker.sweep(sweep, &mut asking, ceiling, context.profile.tuning.turn[1] / 4))? {
                Some(Report::Worked(work)) => spent += work,
                Some(Report::Retired) => break,
                // With one list left open, no later one is known to be on the front.
                None => stop.stop(),
            }
        }
        Ok(())
    };
    runner::run(options.effort.threads(), stop, |_| work(true), |_| work(false))?;
    Ok(sweep.front())
}

/// A DFA that fits by itself, and needless parts.
fn alone(context: Context, dfa: Automaton, parts: usize) -> Vec<Automaton> {
    std::iter::repeat_n(accept_all(context.tree.sample()), parts - 1).chain([dfa]).collect()
}

/// Puts the questions about lists of sizes.
struct Asker<'a> {
    context: Context<'a>,
    parts: usize,
    words: Words,
    /// A lower bound for one DFA, which the product of the parts is; and the best such DFA.
    dfa: Mutex<(usize, Option<Arc<Automaton>>)>,
    stop: &'a Stop,
}

/// What is known of a list of sizes.
enum Verdict {
    Enough(Vec<Automaton>),
    Refuted,
    Open,
}

/// A list of sizes, and its question once that has been put.
struct Asking<'a> {
    split: Split,
    question: Option<Question<'a, PartsEncoder>>,
}

impl<'a> Asker<'a> {
    fn new(context: Context<'a>, parts: usize, stop: &'a Stop) -> Self {
        Asker { context, parts, words: Words::of(context.tree.sample()), dfa: Mutex::new((1, None)), stop }
    }

    /// The share of a thread for the search for one DFA, beside the sweep's 1. With one part it is the better engine.
    fn dfa_share(&self) -> f64 {
        if self.parts == 1 { 8.0 } else { 0.1 }
    }

    fn learn(&self, solution: &Solution) -> Result<()> {
        let (lower_bound, best) = &mut *self.dfa.lock().expect("no thread has panicked");
        *lower_bound = solution.lower_bound.max(*lower_bound);
        let is_better = |dfa: &&Automaton| best.as_ref().is_none_or(|best| dfa.states() < best.states());
        let Some(dfa) = solution.automaton.as_ref().filter(is_better) else { return Ok(()) };
        *best = Some(Arc::new(dfa.clone()));
        self.context.ledger.offer_parts(alone(self.context, dfa.clone(), self.parts), seed::NAME)
    }

    /// Works on a list for about `allowance`, and says how much work that was. The ledger gets any model.
    fn ask<'s>(&'s self, asking: &mut Asking<'s>, allowance: u64) -> Result<(Verdict, u64)> {
        let (Asker { context, words, stop, .. }, split) = (self, &asking.split);
        let (least_product, dfa) = self.dfa.lock().expect("no thread has panicked").clone();
        if split.iter().copied().fold(1, usize::saturating_mul) < least_product {
            return Ok((Verdict::Refuted, 1));
        }
        if let Some(dfa) = dfa.filter(|dfa| dfa.states() <= split[0]) {
            return Ok((Verdict::Enough(alone(*context, Automaton::clone(&dfa), self.parts)), 1));
        }
        let before = asking.question.as_ref().map_or(0, Question::work);
        let question = match &mut asking.question {
            Some(question) => question,
            unasked => {
                let sizes = Sizes::each(split.clone());
                let cost = PartsEncoder::cost(context.tree.symbols(), &sizes);
                unasked
                    .insert(Question::new(*context, words, cost, stop, |feed| PartsEncoder::new(words, &sizes, feed))?)
            }
        };
        let verdict = match question.step(allowance)? {
            Answer::Unknown => Verdict::Open,
            Answer::Unsatisfiable => Verdict::Refuted,
            Answer::Satisfiable(assignment) => {
                let parts = question.tables().parts(&words.sample, |literal| assignment.holds(literal));
                let parts = parts.ok_or_else(undescribed)?;
                context.ledger.offer_parts(parts.clone(), sat::NAME)?;
                Verdict::Enough(parts)
            }
        };
        Ok((verdict, question.work() - before))
    }

    /// One turn at the lists of `sweep` that have at most `ceiling` states in all.
    fn sweep<'s>(
        &'s self,
        sweep: &Sweep,
        asking: &mut Option<Asking<'s>>,
        ceiling: usize,
        allowance: u64,
    ) -> Result<Report> {
        if asking.is_none() {
            *asking = sweep.take(ceiling).map(|split| Asking { split, question: None });
        }
        let Some(open) = asking.as_mut().filter(|open| total(&open.split) <= ceiling) else {
            return Ok(Report::Retired);
        };
        let (verdict, work) = if sweep.is_beaten(&open.split) {
            (None, 1)
        } else {
            self.ask(open, allowance).map(|(verdict, work)| (Some(verdict), work))?
        };
        match verdict {
            Some(Verdict::Open) => return Ok(Report::Worked(work)),
            Some(Verdict::Enough(parts)) => sweep.settle(&open.split, Some(parts)),
            Some(Verdict::Refuted) | None => sweep.settle(&open.split, None),
        }
        *asking = None;
        Ok(Report::Worked(work))
    }
}

/// Looks for upper bounds by annealing.
fn annealer(totals: Context, parts: usize, thread: usize) -> impl Task {
    let (Context { tree, options, ledger, .. }, mut begun) = (totals, None);
    Turns(move |allowance| {
        let Some(goal) = totals.goal().filter(|goal| PartTables::suits(tree, parts, goal.floor)) else {
            return Ok(Report::Retired);
        };
        let seed = options.effort.seed.wrapping_add(thread as u64);
        let tables = begun.get_or_insert_with(|| PartTables::new(tree, parts, seed));
        let before = tables.work();
        let Some(acceptors) = tables.seek(goal.floor..=goal.ceiling, before + allowance) else {
            return Ok(Report::Worked(tables.work() - before));
        };
        let mut found: Vec<_> = acceptors.iter().filter_map(|acceptor| part(tree.sample(), acceptor)).collect();
        found.resize(parts, accept_all(tree.sample()));
        if ledger.problem.is_solved_by_parts(&found) {
            ledger.offer_parts(found, Algorithm::Annealing.name())?;
        }
        Ok(Report::Worked(tables.work() - before + (parts * tree.sample().size()) as u64))
    })
}

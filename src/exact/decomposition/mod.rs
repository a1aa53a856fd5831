//! The smallest DFAs whose intersection fits.
//!
//! Lists of sizes are tried in order of their total, each by a question of its own, on all threads.

mod sweep;

use std::sync::{Arc, Mutex};

use self::sweep::{Split, Sweep, even, total};
use super::options::Options;
use super::profile::Profile;
use super::question::{Question, undescribed};
use super::seed::{self, Seed, Turns};
use super::solution::Solution;
use super::task::{Context, Engines, Report, Schedule, Task};
use super::{portfolio, sat};
use crate::automaton::Automaton;
use crate::encoding::{PartsEncoder, Sizes, Words, accept_all};
use crate::sat::{Answer, Backend};
use crate::{Result, Stop, runner};

/// A share of a thread, beside the sweep's 1.
const SCOUT_SHARE: f64 = 0.2;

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
    let schedule = || {
        let (mut schedule, mut asking) = (Schedule::default(), None);
        let step = move |allowance| {
            let ceiling = totals.goal().map_or(0, |goal| goal.ceiling);
            let report = asker.sweep(sweep, &mut asking, ceiling, allowance)?;
            sweep.refuted().map_or(Ok(()), |total| ledger.refute(total, sat::NAME)).map(|()| report)
        };
        schedule.add(sat::NAME, Turns(step), |_| 1.0, seat.upgrade());
        schedule
    };
    let mut first = schedule();
    Seed::new(context, &ledger.stop, |dfa: &Solution| asker.learn(dfa)).join(&mut first, asker.dfa_share())?;
    if parts > 1 && !plan.learners.is_empty() && can_pause(options) {
        let limit = 4 * profile.work(profile.tuning.easy_round);
        first.add(SCOUT, Scout { asker, totals, states: 0, asking: None, limit }, |_| SCOUT_SHARE, None);
    }
    drop(engines);
    // An easy sample needs no other thread.
    first.run(totals, profile.work(profile.tuning.easy_round))?;
    if ledger.is_over() {
        return Ok(());
    }
    let help = |_| schedule().run(totals, u64::MAX);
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

fn can_pause(options: &Options) -> bool {
    options.backend == Backend::Cadical && options.solver_command.is_none()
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

const SCOUT: &str = "even-split";

/// Looks for an upper bound while the sweep is held up: it tries parts of equal size, ever larger,
/// each with limited work, and then begins again with more.
struct Scout<'a> {
    asker: &'a Asker<'a>,
    totals: Context<'a>,
    /// The total that it tried last, or 0 at the start of a round.
    states: usize,
    asking: Option<Asking<'a>>,
    limit: u64,
}

impl Task for Scout<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Some(goal) = self.totals.goal().filter(|goal| goal.floor < goal.ceiling) else {
            return Ok(Report::Retired);
        };
        if self.asking.is_none() || !(goal.floor + 1..=goal.ceiling).contains(&self.states) {
            self.states = (self.states.max(goal.floor) * 9 / 8 + 1).min(goal.ceiling);
            self.asking = None;
        }
        let (states, parts) = (self.states, self.asker.parts);
        let asking = self.asking.get_or_insert_with(|| Asking { split: even(states, parts).collect(), question: None });
        let (verdict, work) = self.asker.ask(asking, allowance)?;
        match verdict {
            Verdict::Open if asking.question.as_ref().is_some_and(|question| question.work() < self.limit) => {
                return Ok(Report::Worked(work));
            }
            Verdict::Refuted if states == goal.ceiling => return Ok(Report::Retired),
            Verdict::Open if states == goal.ceiling => (self.states, self.limit) = (0, self.limit.saturating_mul(2)),
            _ => {}
        }
        self.asking = None;
        Ok(Report::Worked(work))
    }

    /// An easy sample is settled before this much of its share has come due.
    fn outlay(&self) -> u64 {
        self.totals.profile.work(self.totals.profile.tuning.easy_round)
    }
}

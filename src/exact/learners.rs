//! The learners as tasks of the portfolio. A new learner gets its entry here.

use std::cell::Cell;
use std::rc::Rc;

use super::memory::Reservation;
use super::sizes::Goal;
use super::task::{Context, Report, Schedule, Task};
use crate::Result;
use crate::heuristics::{Algorithm, Effort, Fringe, Greedy, Parameters, Probable, Rounds, Seeker, Tables};
use crate::merging::{Merger, Spacing};

/// Adds the greedy learners, which one thread runs once. They end soon on most samples.
pub(super) fn add_greedy<'a>(schedule: &mut Schedule<'a>, context: Context<'a>) {
    let Context { tree, ledger, profile, .. } = context;
    for (algorithm, order) in
        [(Algorithm::Edsm, Greedy::Edsm), (Algorithm::Rpni, Greedy::Rpni), (Algorithm::DataDriven, Greedy::DataDriven)]
    {
        let begin = move |_| Some(Fringe::new(tree, order, &ledger.stop));
        add(
            schedule,
            context,
            algorithm,
            begin,
            (0, Merger::footprint(tree)),
            until_settled(profile.tuning.greedy_share),
        );
    }
}

/// Adds the learners that improve with time, which each thread runs from a seed of its own.
pub(super) fn add_seeded<'a>(schedule: &mut Schedule<'a>, context: Context<'a>, seed: u64) {
    let Context { tree, profile, plan, .. } = context;
    let nodes = tree.capacity() as u64;
    let begin = move |_| Some(Rounds::new(tree, seed));
    // Over two symbols, only a very wide beam finds a large target from few words.
    let [leading, usual, settled] = profile.tuning.beam_share;
    let share = move |goal: Goal| {
        until_settled([if tree.width() == 2 && profile.tuning.is_far(goal) { leading } else { usual }, settled])(goal)
    };
    add(schedule, context, Algorithm::Beam, begin, (8 * nodes, Merger::footprint(tree)), share);

    add_likely(schedule, context, seed);

    // Merging has little to go on where few words share their ends, and annealing takes over.
    let few_shared = tree.symbols() > 2 || profile.spacing == Spacing::Far;
    let leads = few_shared && plan.learners.contains(&Algorithm::Annealing) && !context.is_structured();
    let [leading, usual, settled] = profile.tuning.annealing_share;
    let begin = move |goal: Goal| Tables::suits(tree, goal.floor).then(|| Tables::new(tree, seed, 0.5));
    add(
        schedule,
        context,
        Algorithm::Annealing,
        begin,
        (nodes, 0),
        until_settled([if leads { leading } else { usual }, settled]),
    );
}

/// Adds `likely`. It would only slow a search that ends within seconds, so it waits long unless it is plainly needed.
fn add_likely<'a>(schedule: &mut Schedule<'a>, context: Context<'a>, seed: u64) {
    let Context { tree, profile, .. } = context;
    let ([usual, settled], (work, bytes)) = (profile.tuning.likely_share, Probable::outlay(tree));
    // It alone is made for wrong labels, and a brief model of traces can still be far from the minimum.
    let noisy = !profile.problem.conflicts_are_certain();
    let traces = profile.spacing == Spacing::Close && tree.symbols() > 2;
    let begun = Rc::new(Cell::new(noisy));
    let has_begun = begun.clone();
    let begin = move |_| {
        begun.set(true);
        Some(Probable::new(tree, seed, &context.ledger.stop))
    };
    let share = move |goal: Goal| {
        if traces || (!goal.settled && (has_begun.get() || profile.tuning.is_far(goal))) { usual } else { settled }
    };
    let outlay = work + if noisy { 0 } else { profile.tuning.likely_delay };
    add(schedule, context, Algorithm::Likely, begin, (outlay, bytes), share);
}

/// The first share, or the second once the best model is settled.
fn until_settled(shares: [f64; 2]) -> impl Fn(Goal) -> f64 {
    move |goal| shares[usize::from(goal.settled)]
}

/// Adds the search for a smaller automaton that gets a few labels wrong, if the plan has it.
pub(super) fn add_doubter<'a>(schedule: &mut Schedule<'a>, context: Context<'a>) {
    if context.plan.doubts {
        let (task, shares) = (Doubter { context, begun: None }, context.profile.tuning.doubt_share);
        schedule.add(
            "near-miss",
            task,
            move |goal| shares[usize::from(goal.settled || goal.ceiling < 3 * goal.floor)],
            None,
        );
    }
}

/// Looks for the most probable automaton, in case the search is hard only because some labels are wrong.
struct Doubter<'a> {
    context: Context<'a>,
    begun: Option<(Probable<'a>, Reservation<'a>)>,
}

impl Task for Doubter<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Context { tree, options, ledger, memory, .. } = self.context;
        if self.begun.is_none() {
            // It gives no bound, so it takes no memory that another task may need.
            let bytes = Probable::outlay(tree).1;
            let room =
                Some(bytes).filter(|&bytes| bytes <= memory.spare() / 4).and_then(|bytes| memory.reserve(bytes).ok());
            self.begun = room.map(|room| (Probable::tolerant(tree, options.effort.seed, &ledger.stop), room));
        }
        let work = allowance.max(self.outlay());
        let Some((probable, _)) = self.begun.as_mut().filter(|begun| begun.0.reaches(1)) else {
            return Ok(Report::Retired);
        };
        let before = probable.work();
        probable.estimate(work, &ledger.stop).inspect(|automaton| ledger.note_probable(automaton));
        Ok(Report::Worked(probable.work() - before))
    }

    /// Each turn ends with a replay, which must be a small part of it.
    fn outlay(&self) -> u64 {
        Probable::outlay(self.context.tree).0.max(10 * self.context.tree.sample().size() as u64)
    }
}

/// Runs the learners that cannot take turns, each within its own budget of work.
pub(super) fn run_others(Context { tree, plan, options, ledger, memory, .. }: Context) -> Result<()> {
    let memory_limit = Some(memory.spare());
    let effort = Effort { timeout: None, threads: Some(1), memory_limit, stop: ledger.stop.clone(), ..options.effort };
    for algorithm in [Algorithm::Mdl, Algorithm::KTestable, Algorithm::Ostia, Algorithm::Tabu, Algorithm::Ga] {
        if plan.learners.contains(&algorithm) && plan.most_work == u64::MAX && !ledger.is_over() {
            let learn = || {
                Parameters::default().learner(algorithm).learn(tree.sample(), &effort)?.complete_minimal(tree.sample())
            };
            match ledger.timed(algorithm.name(), learn) {
                Ok(automaton) => _ = ledger.consider(automaton, algorithm.name(), algorithm.name())?,
                Err(error) => ledger.warn(format!("{} gave no bound: {error}", algorithm.name())),
            }
        }
    }
    Ok(())
}

/// Adds a learner if the plan has it. `begin` sets it up if it suits the goal, for `outlay` work and
/// `bytes` of memory.
fn add<'a, S: Seeker + 'a>(
    schedule: &mut Schedule<'a>,
    context: Context<'a>,
    algorithm: Algorithm,
    begin: impl Fn(Goal) -> Option<S> + 'a,
    (outlay, bytes): (u64, usize),
    share: impl Fn(Goal) -> f64 + 'a,
) {
    if context.plan.learners.contains(&algorithm) {
        let (name, memory) = (algorithm.name(), context.memory.reservation());
        let task = LearnerTask { context, name, begin, seeker: None, ceiling: 0, outlay, bytes, memory };
        schedule.add(name, task, share, None);
    }
}

/// A learner that takes turns with the engines, and is set up only when its first turn comes.
struct LearnerTask<'a, S, F> {
    context: Context<'a>,
    name: &'static str,
    begin: F,
    seeker: Option<S>,
    /// The ceiling at its last turn.
    ceiling: usize,
    outlay: u64,
    bytes: usize,
    memory: Reservation<'a>,
}

impl<S: Seeker, F: Fn(Goal) -> Option<S>> Task for LearnerTask<'_, S, F> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Some(goal) = self.context.goal() else { return Ok(Report::Retired) };
        self.memory.grow_to(self.bytes + self.seeker.as_ref().map_or(0, S::footprint))?;
        self.seeker = self.seeker.take().or_else(|| (self.begin)(goal));
        let Some(seeker) = self.seeker.as_mut().filter(|seeker| seeker.reaches(goal.floor)) else {
            return Ok(Report::Retired);
        };
        if std::mem::replace(&mut self.ceiling, goal.ceiling) != goal.ceiling {
            self.context.ledger.best().inspect(|best| seeker.suggest(best));
        }
        let before = seeker.work();
        if let Some(automaton) = seeker.seek(goal.floor..=goal.ceiling, before + allowance)? {
            self.context.ledger.offer(automaton, self.name)?;
        }
        Ok(Report::Worked(seeker.work() - before + std::mem::take(&mut self.outlay)))
    }

    fn outlay(&self) -> u64 {
        self.outlay
    }
}

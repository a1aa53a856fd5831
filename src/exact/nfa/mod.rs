//! The smallest NFA: a SAT solver refutes sizes from below, while local search shrinks the best NFA from above.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::question::{Question, undescribed};
use super::seed::{self, Seed, Turns};
use super::solution::Solution;
use super::task::{Context, Engines, Report, Schedule, Task};
use super::{portfolio, sat};
use crate::automaton::{Model, Nfa, State};
use crate::encoding::{FoolingSet, NfaEncoder, Words};
use crate::heuristics::{Algorithm, Effort, Genetic, Learner, Tabu};
use crate::merging::ROOT;
use crate::sample::{ACCEPT, Sample, Symbol};
use crate::sat::Answer;
use crate::{Result, runner};

/// The shares of a thread, beside the SAT solver's 1.
const TABU_SHARE: f64 = 1.0;
const DFA_SHARE: f64 = 0.01;
/// What a state of the first model takes while it is made.
const BYTES_A_STATE: usize = 80;

pub(super) fn run(context: Context) -> Result<()> {
    let Context { tree, plan, options, ledger, memory, .. } = context;
    let first_model = || image(tree.sample(), ROOT, |node, symbol| tree.child(node, symbol));
    if tree.capacity() <= context.profile.tuning.large_sample && BYTES_A_STATE * tree.capacity() <= memory.spare() {
        ledger.timed(portfolio::FIRST_MODEL, || ledger.offer_nfa(first_model(), portfolio::FIRST_MODEL))?;
    }
    ledger.warm();
    let room = memory.reserve(Words::footprint(tree.sample()));
    let Some(_room) = ledger.tolerate(room)?.filter(|_| !ledger.is_over()) else { return Ok(()) };
    let words = &Words::of(tree.sample());
    let fooling = &ledger.timed(FOOLING, || FoolingSet::of(words, tree));
    ledger.refute(fooling.states() - 1, FOOLING)?;

    let learns = !plan.learners.is_empty();
    let work = |thread: usize, threads: usize| {
        let mut schedule = Schedule::default();
        if thread == 0 {
            let engine = Arc::new(Engines(ledger.stop.clone()));
            schedule.add(sat::NAME, Refuter { context, words, fooling, asking: None }, |_| 1.0, Some(engine));
        }
        if thread == 1 || threads == 1 {
            Seed::new(context, &ledger.stop, |dfa: &Solution| learn_from(context, dfa))
                .join(&mut schedule, DFA_SHARE)?;
            if learns {
                schedule.add(Algorithm::Ga.name(), Evolution(context), |_| DFA_SHARE, None);
            }
        }
        if learns && (thread > 0 || threads == 1) {
            schedule.add(Algorithm::Tabu.name(), shrinker(context, words, thread), |_| TABU_SHARE, None);
        }
        schedule.run(context, u64::MAX)
    };
    let threads = options.effort.threads().min(if learns { context.profile.tuning.learner_threads } else { 2 });
    runner::run(threads, &ledger.stop, |threads| work(0, threads), |thread| work(thread, 0)).map(drop)
}

const FOOLING: &str = "fooling-set";

/// The states and edges that the accepted words use in a deterministic automaton that fits.
fn image(sample: &Sample, initial: State, next: impl Fn(State, Symbol) -> Option<State>) -> Nfa {
    let (mut numbers, mut edges) = (FxHashMap::from_iter([(initial, 0)]), FxHashMap::default());
    let mut accepting = vec![false];
    for word in sample.words().filter(|word| word.label() == Some(ACCEPT)) {
        let (mut state, mut number) = (initial, 0);
        for &symbol in word.symbols {
            state = next(state, symbol).expect("a run of an accepted word");
            number = *edges.entry((number, symbol)).or_insert_with(|| {
                *numbers.entry(state).or_insert_with(|| {
                    accepting.push(false);
                    accepting.len() as State - 1
                })
            });
        }
        accepting[number as usize] = true;
    }
    let edges = edges.into_iter().map(|((source, symbol), target)| (source, Some(symbol), target)).collect();
    Nfa::new(sample.alphabet().clone(), 0, accepting, edges)
}

/// A DFA is an NFA, and the subsets of an NFA's states are the states of a DFA.
fn learn_from(Context { tree, ledger, .. }: Context, dfa: &Solution) -> Result<()> {
    ledger.refute((dfa.lower_bound.next_power_of_two().ilog2() as usize).saturating_sub(1), seed::NAME)?;
    let Some(dfa) = &dfa.automaton else { return Ok(()) };
    ledger.offer_nfa(image(tree.sample(), dfa.initial(), |state, symbol| dfa.next(state, symbol)), seed::NAME)
}

/// Asks about the smallest open size.
struct Refuter<'a> {
    context: Context<'a>,
    words: &'a Words,
    fooling: &'a FoolingSet<'a>,
    asking: Option<(usize, Question<'a, NfaEncoder>)>,
}

impl Task for Refuter<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Refuter { context: context @ Context { tree, ledger, .. }, words, fooling, .. } = *self;
        let Some(states) = context.goal().map(|goal| goal.floor) else { return Ok(Report::Retired) };
        let (before, mut question) = match self.asking.take().filter(|asking| asking.0 == states) {
            Some((_, question)) => (question.work(), question),
            None => {
                let cost = NfaEncoder::cost(tree.symbols(), states);
                (
                    0,
                    Question::new(context, words, cost, &ledger.stop, |feed| {
                        NfaEncoder::new(words, fooling, states, feed)
                    })?,
                )
            }
        };
        match question.step(allowance)? {
            Answer::Unknown => {}
            Answer::Unsatisfiable => ledger.refute(states, sat::NAME)?,
            Answer::Satisfiable(assignment) => {
                let nfa = question.tables().nfa(tree.sample(), |literal| assignment.holds(literal));
                ledger.offer_nfa(nfa.ok_or_else(undescribed)?, sat::NAME)?;
            }
        }
        let work = question.work() - before;
        self.asking = Some((states, question));
        // A solver that cannot count its work must still give way.
        Ok(Report::Worked(work.max(allowance / 8)))
    }
}

/// One run of the genetic algorithm.
struct Evolution<'a>(Context<'a>);

impl Task for Evolution<'_> {
    fn step(&mut self, _: u64) -> Result<Report> {
        let Context { tree, options, ledger, memory, .. } = self.0;
        let room = memory.reserve(memory.spare() / 8)?;
        let (memory_limit, stop) = (Some(room.bytes), ledger.stop.clone());
        let effort = Effort { timeout: None, threads: Some(1), memory_limit, stop, ..options.effort };
        // A sample that is too large for it loses one seed, and no more.
        if let Ok(Model::Nfa(nfa)) = Genetic::default().learn(tree.sample(), &effort) {
            ledger.offer_nfa(nfa, Algorithm::Ga.name())?;
        }
        Ok(Report::Retired)
    }

    fn outlay(&self) -> u64 {
        10_000_000
    }
}

/// Tabu search at the largest open size, begun from the best NFA with a state taken out.
fn shrinker<'a>(context: Context<'a>, words: &'a Words, thread: usize) -> impl Task + 'a {
    let Context { options, ledger, memory, .. } = context;
    let mut walk = Tabu::default().weighted_walk(&words.sample, options.effort.seed.wrapping_add(thread as u64));
    let mut room = memory.reservation();
    Turns(move |allowance| {
        let (Some(goal), before) = (context.goal(), walk.work()) else { return Ok(Report::Retired) };
        if !(goal.floor..=goal.ceiling).contains(&walk.states()) {
            // It proves nothing, so it leaves most of the memory to the solver.
            let fits = |&states: &usize| walk.footprint(states) <= room.bytes.max(memory.spare() / 8);
            let Some(states) = (goal.floor..=goal.ceiling.min(Tabu::MOST_STATES)).rev().find(fits) else {
                return Ok(Report::Retired);
            };
            room.grow_to(walk.footprint(states))?;
            walk.begin(states, ledger.best_nfa().as_ref());
        }
        if walk.run(before + allowance, &ledger.stop) {
            ledger.offer_nfa(walk.nfa(), Algorithm::Tabu.name())?;
        }
        Ok(Report::Worked(walk.work() - before))
    })
}

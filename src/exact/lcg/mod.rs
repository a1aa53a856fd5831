//! The LCG engine, for traces: lazy clause generation over tables of transitions and of answers.
//!
//! Walks soon forget how they began, so a search over transitions refutes the same few states again and again, once
//! for each way to reach them. This one decides what the states are like, and learns a clause from each dead end.

mod store;

mod clauses;
mod elements;

mod analysis;
mod recorder;

mod solver;

mod experiments;

mod guide;

mod formula;

mod team;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use experiments::{Experiments, History};
use guide::Guide;
use store::Values;
use team::{Member, Team};

use super::counterexamples::counterexamples;
use super::memory::Reservation;
use super::profile::Profile;
use super::task::{Context, Report, Task};
use crate::Result;
use crate::automaton::Automaton;
use crate::colouring::Colouring;
use crate::merging::Node;
use crate::proof::Certificate;
use crate::sample::Label;

pub(super) const NAME: &str = "lcg";
/// A domain is one machine word.
const MOST_VALUES: usize = Values::BITS as usize;
/// The choice of experiments takes time for each two symbols.
const MOST_SYMBOLS: usize = 200;
/// A larger automaton is too far from the minimum to say much about it.
const LARGEST_GUIDE: usize = 128;
/// What the colouring and a guide's run take for each node of the tree.
const BYTES_A_NODE: usize = 60;

/// What the formulas of all sizes share.
struct Basis<'a> {
    colouring: Colouring<'a>,
    /// By slot, the labels that the sample has there, sorted.
    labels: Vec<Vec<Label>>,
}

impl<'a> Basis<'a> {
    fn new(profile: &Profile<'a>) -> Self {
        let colouring = Colouring::new(profile.tree);
        let slots = if profile.problem.labels_transitions() { profile.tree.symbols() } else { 1 };
        let demands = colouring.nodes().flat_map(|node| colouring.demands(node));
        let distinct: rustc_hash::FxHashSet<_> = demands.map(|(slot, _, label)| (slot, label)).collect();
        let mut labels = vec![Vec::new(); slots];
        distinct.into_iter().for_each(|(slot, label)| labels[slot].push(label));
        labels.iter_mut().for_each(|labels| labels.sort_unstable());
        Basis { colouring, labels }
    }
}

/// What the engines of all threads share.
#[derive(Default)]
pub(super) struct Commons<'a> {
    basis: OnceLock<Basis<'a>>,
    latest: Mutex<Latest<'a>>,
    /// The work of all the solvers.
    searched: AtomicU64,
}

impl Commons<'_> {
    /// How many sizes in a row the engine has won. Quick wins count only once the others have had some time too.
    pub fn lead(&self, Context { ledger, profile, .. }: Context) -> usize {
        if self.searched.load(Relaxed) >= profile.tuning.lcg_trial { ledger.lead(NAME) } else { 0 }
    }
}

#[derive(Default)]
struct Latest<'a> {
    /// A team, and the upper bound when it began.
    team: Option<(Arc<Team<'a>>, usize)>,
    /// The best so far.
    clique: Vec<Node>,
    history: History,
}

pub(super) struct LcgEngine<'a> {
    context: Context<'a>,
    commons: &'a Commons<'a>,
    /// Its place in a team, and the upper bound when that began.
    live: Option<(Member<'a>, usize)>,
    memory: Reservation<'a>,
}

impl<'a> LcgEngine<'a> {
    pub fn new(context: Context<'a>, commons: &'a Commons<'a>) -> Self {
        LcgEngine { context, commons, live: None, memory: context.memory.reservation() }
    }

    /// Whether a team that began under an upper bound of `then` should go on.
    fn is_current(&self, team: &Team, then: usize) -> bool {
        let (floor, upper) = (self.context.goal().map_or(0, |goal| goal.floor), self.context.ledger.upper());
        // A much better guide is worth more than all that has been learned.
        team.states >= floor && (upper > LARGEST_GUIDE || upper >= then - then / 8)
    }

    /// Joins the team that is at work, or else starts one on a size, unless a clique refutes it.
    fn begin(&mut self, basis: &'a Basis<'a>, states: usize) -> Result<()> {
        let (Context { tree, profile, plan, ledger, .. }, colouring) = (self.context, &basis.colouring);
        let latest = &mut *self.commons.latest.lock().expect("no thread has panicked");
        self.live.take().inspect(|(member, _)| member.formula.add_to(&mut latest.history));
        latest.team.take_if(|(team, then)| !self.is_current(team, *then));
        if latest.team.is_none() {
            let upper = ledger.upper();
            let best = ledger.best().filter(|best| best.states() <= LARGEST_GUIDE);
            let best = best.unwrap_or_else(|| Automaton::blank_for(tree.sample(), 1).into());
            let guide = Guide::new(&best, colouring);
            latest.clique = guide.clique(self.candidates(), &latest.clique);
            let clique = latest.clique.clone();
            if plan.records {
                ledger.certifier.offer(Certificate::from_clique(colouring, &clique));
            }
            ledger.refute(clique.len() - 1, "clique")?;
            latest.team = (clique.len() <= states).then(|| {
                let experiments =
                    Experiments::new(basis, guide.experiments(profile.tuning.experiments), &latest.history);
                let team = Team::new(experiments, states, clique, plan.records);
                team.add(colouring.heaviest(profile.tuning.first_nodes));
                (Arc::new(team), upper)
            });
        }
        self.live = latest.team.clone().map(|(team, then)| (Member::new(team), then));
        Ok(())
    }

    /// How many nodes to look for a clique among. A longer search is worth a longer look.
    fn candidates(&self) -> usize {
        ((self.commons.searched.load(Relaxed) / 50).isqrt() as usize).clamp(150, 1500)
    }

    /// About the work of a pass over the sample.
    fn pass(&self) -> u64 {
        2 * self.context.tree.capacity() as u64 + self.context.tree.sample().size() as u64
    }
}

impl Task for LcgEngine<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let context @ Context { tree, profile, ledger, .. } = self.context;
        let Some(goal) = context.goal().filter(|goal| goal.floor <= MOST_VALUES && tree.symbols() <= MOST_SYMBOLS)
        else {
            return Ok(Report::Retired);
        };
        let held = self.live.as_ref().map_or(600 * goal.floor * tree.width(), |live| live.0.formula.solver.footprint());
        self.memory.grow_to(BYTES_A_NODE * tree.capacity() + held)?;
        let (outlay, pass) = (self.outlay(), self.pass());
        let Some((member, _)) = self.live.as_mut().filter(|_| outlay == 0) else {
            let basis = self.commons.basis.get_or_init(|| Basis::new(profile));
            if basis.labels.iter().any(|labels| labels.len() > MOST_VALUES) {
                return Ok(Report::Retired);
            }
            return self.begin(basis, goal.floor).map(|()| Report::Worked(outlay));
        };
        let before = member.formula.solver.work();
        let answer = member.solve(before + allowance);
        let Member { team, formula, ends, .. } = member;
        let work = formula.solver.work() - before;
        self.commons.searched.fetch_add(work, Relaxed);
        match answer {
            None => {}
            Some(false) => {
                if let Some(recorder) = formula.solver.recorder() {
                    let proof = Certificate::from_derivation(ledger.problem, team.states + 1, &recorder.proof());
                    ledger.certifier.offer(proof);
                }
                ledger.refute(team.states, NAME)?;
            }
            Some(true) => {
                let taken = ends.saturating_sub(profile.tuning.first_nodes);
                team.add(counterexamples(context, formula.candidate(), NAME, |node| formula.has(node), taken)?);
                return Ok(Report::Worked(work + pass));
            }
        }
        Ok(Report::Worked(work))
    }

    fn outlay(&self) -> u64 {
        let goes_on = self.live.as_ref().is_some_and(|(member, then)| self.is_current(&member.team, *then));
        if goes_on { 0 } else { 6 * self.candidates().pow(2) as u64 + self.pass() }
    }
}

#[cfg(test)]
mod tests;

//! The LCG engine, for traces: lazy clause generation over tables of transitions and of answers.
//!
//! Walks soon forget how they began, so a search over transitions refutes the same few states again and again, once
//! for each way to reach them. This one decides what the states are like, and learns a clause from each dead end.

mod store;

mod clauses;
mod elements;

mod analysis;

mod solver;

mod guide;

mod formula;

use std::sync::OnceLock;

use formula::Formula;
use guide::Guide;
use store::Values;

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
pub(super) struct Basis<'a> {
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

/// The search of one size.
struct Live<'a> {
    formula: Formula<'a>,
    /// How many counterexamples it has taken.
    taken: usize,
    /// The upper bound when it began.
    upper: usize,
}

pub(super) struct LcgEngine<'a> {
    context: Context<'a>,
    basis: &'a OnceLock<Basis<'a>>,
    live: Option<Live<'a>>,
    /// The largest so far.
    clique: Vec<Node>,
    searched: u64,
    memory: Reservation<'a>,
}

impl<'a> LcgEngine<'a> {
    pub fn new(context: Context<'a>, basis: &'a OnceLock<Basis<'a>>) -> Self {
        LcgEngine { context, basis, live: None, clique: Vec::new(), searched: 0, memory: context.memory.reservation() }
    }

    /// Starts on a size, unless a clique refutes it.
    fn begin(&mut self, Basis { colouring, labels }: &'a Basis<'a>, states: usize) -> Result<()> {
        let Context { tree, profile, plan, ledger, .. } = self.context;
        let upper = ledger.upper();
        let best = ledger.best().filter(|best| best.states() <= LARGEST_GUIDE);
        let best = best.unwrap_or_else(|| Automaton::blank_for(tree.sample(), 1).into());
        let guide = Guide::new(&best, colouring);
        let found = guide.clique(self.candidates());
        if found.len() >= self.clique.len() {
            self.clique = found;
        }
        let clique = self.clique.clone();
        if plan.records {
            ledger.certifier.offer(Certificate::from_clique(colouring, &clique));
        }
        ledger.refute(clique.len() - 1, "clique")?;
        self.live = (clique.len() <= states).then(|| {
            let experiments = guide.experiments(profile.tuning.experiments);
            let mut formula = Formula::new(colouring, labels, states, experiments, clique, plan.records);
            formula.add(colouring.heaviest(profile.tuning.first_nodes));
            Live { formula, taken: 0, upper }
        });
        Ok(())
    }

    /// How many nodes to look for a clique among. A longer search is worth a longer look.
    fn candidates(&self) -> usize {
        ((self.searched / 50).isqrt() as usize).clamp(150, 1500)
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
        let held = self.live.as_ref().map_or(600 * goal.floor * tree.width(), |live| live.formula.solver.footprint());
        self.memory.grow_to(BYTES_A_NODE * tree.capacity() + held)?;
        let (outlay, pass) = (self.outlay(), self.pass());
        let Some(Live { formula, taken, .. }) = self.live.as_mut().filter(|_| outlay == 0) else {
            let basis = self.basis.get_or_init(|| Basis::new(profile));
            if basis.labels.iter().any(|labels| labels.len() > MOST_VALUES) {
                return Ok(Report::Retired);
            }
            return self.begin(basis, goal.floor).map(|()| Report::Worked(outlay));
        };
        let before = formula.solver.work();
        let answer = formula.solver.solve(before + allowance);
        let work = formula.solver.work() - before;
        self.searched += work;
        match answer {
            None => {}
            Some(false) => {
                if let Some(derivation) = formula.solver.derivation() {
                    ledger.certifier.offer(Certificate::from_derivation(
                        ledger.problem,
                        formula.states + 1,
                        derivation,
                    ));
                }
                ledger.refute(formula.states, NAME)?;
            }
            Some(true) => {
                let nodes = counterexamples(context, formula.candidate(), NAME, |node| formula.has(node), *taken)?;
                *taken += nodes.len();
                formula.add(nodes);
                return Ok(Report::Worked(work + pass));
            }
        }
        Ok(Report::Worked(work))
    }

    fn outlay(&self) -> u64 {
        let (floor, upper) = (self.context.goal().map_or(0, |goal| goal.floor), self.context.ledger.upper());
        // A much better guide is worth more than all that has been learned.
        let has_best_guide = |live: &Live| upper > LARGEST_GUIDE || upper >= live.upper - live.upper / 8;
        let goes_on = self.live.as_ref().is_some_and(|live| live.formula.states >= floor && has_best_guide(live));
        if goes_on { 0 } else { 5 * self.candidates().pow(2) as u64 + self.pass() }
    }
}

#[cfg(test)]
mod tests;

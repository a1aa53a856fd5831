//! The SAT engine: one live solver, taken from size to size and given words as it needs them.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::counterexamples::counterexamples;
use super::memory::{Memory, Reservation};
use super::options::Options;
use super::task::{Context, Report, Task};
use crate::automaton::Automaton;
use crate::encoding::{Encoder, Encoding, Layout};
use crate::merging::{Node, PrefixTree};
use crate::sat::{Answer, External, Feed, Solver};
use crate::{Error, Result, Stop};

pub(super) const NAME: &str = "sat";
/// What the layout and the encoder take for each node of the tree.
const BYTES_A_NODE: usize = 100;
/// What a clause costs once it is in a solver.
const WORK_A_CLAUSE: f64 = 25.0;
pub(super) const BYTES_A_CLAUSE: f64 = 100.0;

pub(super) fn start_solver(options: &Options, stop: &Stop) -> Result<Box<dyn Solver>> {
    match &options.solver_command {
        Some(command) => Ok(Box::new(External::new(command, stop)?)),
        None => options.backend.start(options.effort.seed, stop, None),
    }
}

/// The SAT engine's place on its thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Alone,
    /// It takes turns with other tasks.
    Partner,
    /// It takes turns, and is unlikely to prove anything, so it must not take much memory either.
    Outsider,
}

/// A solver, and the encoder that knows what it has been given.
struct Live<'a> {
    solver: Box<dyn Solver>,
    encoder: Encoder<'a>,
}

pub(super) struct SatEngine<'a> {
    context: Context<'a>,
    /// Made on first use, since an easy sample never needs it.
    layout: &'a OnceLock<Layout<'a>>,
    role: Role,
    live: Option<Live<'a>>,
    /// The nodes whose paths have been needed so far.
    needed: Vec<Node>,
    work_a_conflict: f64,
    layout_memory: Reservation<'a>,
    clause_memory: Reservation<'a>,
}

impl<'a> SatEngine<'a> {
    pub fn new(context: Context<'a>, layout: &'a OnceLock<Layout<'a>>, role: Role) -> Self {
        let [layout_memory, clause_memory] = [(); 2].map(|()| context.memory.reservation());
        let (needed, work_a_conflict) = (Vec::new(), 5000.0);
        SatEngine { context, layout, role, live: None, needed, work_a_conflict, layout_memory, clause_memory }
    }

    /// Brings the formula to `states` colours. Returns how many clauses that took.
    fn grow(&mut self, layout: &'a Layout<'a>, states: usize) -> Result<u64> {
        let Context { options, ledger, .. } = self.context;
        let stale = |live: &Live| {
            live.encoder.variables.states < states && (options.restart_solver || !live.solver.is_incremental())
        };
        let mut live = match self.live.take().filter(|live| !stale(live)) {
            Some(live) => live,
            None => {
                let solver = start_solver(options, &ledger.stop)?;
                let lazy = solver.is_incremental()
                    && layout.encoding == Encoding::Compact
                    && ledger.problem.conflicts_are_certain();
                let encoder = if lazy {
                    Encoder::new(layout, self.needed.iter().copied())
                } else {
                    Encoder::new(layout, layout.colouring.nodes())
                };
                Live { solver, encoder }
            }
        };
        let mut feed = Feed { solver: &mut *live.solver, stop: &ledger.stop, clauses: 0 };
        self.clause_memory.grow_to((layout.estimate(live.encoder.vertices(), states) * BYTES_A_CLAUSE) as usize)?;
        if live.encoder.variables.states < states {
            live.encoder.add_colours(states, true, &mut feed);
            if let Some(best) = ledger.best().filter(|_| !ledger.is_over()) {
                live.encoder.phases(&best).into_iter().for_each(|literal| feed.solver.prefer(literal));
            }
        }
        let clauses = feed.clauses;
        self.live = Some(live);
        Ok(clauses)
    }

    /// Offers a candidate that fits the whole sample, or adds some words that it gets wrong.
    fn examine(&mut self, candidate: Automaton) -> Result<u64> {
        let Live { solver, encoder } = self.live.as_mut().expect("a solver that has just answered");
        let nodes = counterexamples(self.context, candidate, NAME, |node| encoder.has(node), self.needed.len())?;
        self.needed.extend(&nodes);
        let mut feed = Feed { solver: &mut **solver, stop: &self.context.ledger.stop, clauses: 0 };
        encoder.add_nodes(nodes, &mut feed);
        Ok(feed.clauses)
    }
}

impl Task for SatEngine<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Context { tree, options, ledger, profile, .. } = self.context;
        let Some(layout) = self.layout.get() else {
            self.layout_memory.grow_to(BYTES_A_NODE * tree.capacity())?;
            let (formula, heavy) = (options.formula, profile.tuning.first_nodes);
            let layout =
                self.layout.get_or_init(|| Layout::with_heavy(tree, formula.encoding, formula.symmetry, heavy));
            ledger.refute(layout.clique.len() - 1, "clique")?;
            return Ok(Report::Worked(self.preparation()));
        };
        let Some(goal) = self.context.goal() else { return Ok(Report::Retired) };
        let mut clauses = self.grow(layout, goal.floor)?;
        // Stopping may have left the formula unfinished.
        if ledger.is_over() {
            return Ok(Report::Retired);
        }
        let Live { solver, encoder } = self.live.as_mut().expect("a solver that has just been fed");
        let conflicts = (allowance as f64 / self.work_a_conflict).max(200.0);
        let before = solver.work();
        let answer = solver.solve(Some(encoder.guard()), (self.role != Role::Alone).then_some(conflicts as u32))?;
        let mut work = solver.work() - before;
        match answer {
            Answer::Unknown => self.work_a_conflict = (work as f64 / conflicts).max(100.0),
            Answer::Unsatisfiable => ledger.refute(encoder.variables.states, NAME)?,
            Answer::Satisfiable(assignment) => {
                let (candidate, _) = read(encoder, tree, &assignment)?;
                clauses += self.examine(candidate)?;
                work += 6 * tree.capacity() as u64;
            }
        }
        Ok(Report::Worked(work + (clauses as f64 * self.work_a_clause()) as u64))
    }

    fn outlay(&self) -> u64 {
        let (Some(layout), Some(goal)) = (self.layout.get(), self.context.goal()) else { return self.preparation() };
        let (vertices, states) =
            self.live.as_ref().map_or((200, 0), |live| (live.encoder.vertices(), live.encoder.variables.states));
        let clauses = layout.estimate(vertices, goal.floor) - layout.estimate(vertices, states);
        (clauses * self.work_a_clause() + 200.0 * self.work_a_conflict) as u64
    }
}

impl SatEngine<'_> {
    /// An outsider pays more as its formula grows, so its memory grows as the square root of the time.
    fn work_a_clause(&self) -> f64 {
        const TWICE_AS_DEAR: f64 = 8e6;
        WORK_A_CLAUSE
            * if self.role == Role::Outsider { 1.0 + self.clause_memory.bytes as f64 / TWICE_AS_DEAR } else { 1.0 }
    }

    /// About the work of making the layout.
    fn preparation(&self) -> u64 {
        500_000 + 20 * self.context.tree.capacity() as u64
    }
}

fn read(encoder: &Encoder, tree: &PrefixTree, assignment: &crate::sat::Assignment) -> Result<(Automaton, Vec<i32>)> {
    let read = encoder.variables.read(tree, |literal| assignment.holds(literal));
    read.ok_or_else(|| Error::Internal("the SAT solver's assignment describes no automaton".into()))
}

/// Visits each way to fold the tree into `states` states, the minimum, for as long as `visit`
/// returns true. Returns whether all were visited.
pub(super) fn each_folding(
    tree: &PrefixTree,
    states: usize,
    options: &Options,
    stop: &Stop,
    visit: &mut dyn FnMut(Automaton) -> Result<bool>,
) -> Result<bool> {
    let layout = Layout::new(tree, options.formula.encoding, options.formula.symmetry);
    Memory::new(options.memory_limit)
        .reserve((layout.estimate(layout.vertices(), states) * BYTES_A_CLAUSE) as usize)?;
    let mut solver = start_solver(options, stop)?;
    let encoder = Encoder::whole(&layout, states, &mut Feed { solver: &mut *solver, stop, clauses: 0 });
    // Symmetry breaking need not be complete, so a folding may come again under other numbers.
    let mut seen = HashSet::new();
    while !stop.is_stopped() {
        match solver.solve(None, None)? {
            Answer::Unsatisfiable => return Ok(true),
            Answer::Unknown => break,
            Answer::Satisfiable(assignment) => {
                let (folding, reasons) = read(&encoder, tree, &assignment)?;
                solver.add_clause(&reasons.iter().map(|literal| -literal).collect::<Vec<_>>());
                if seen.insert(folding.transitions.clone()) && !visit(folding)? {
                    break;
                }
            }
        }
    }
    Ok(false)
}

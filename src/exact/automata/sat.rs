//! The SAT engine for automata as input: a fresh formula for each size.

use super::shared::Shared;
use crate::encoding::{ProductFormula, ProductVariables};
use crate::exact::memory::Reservation;
use crate::exact::sat::start_solver;
use crate::exact::task::{Report, Task};
use crate::sat::{Answer, Feed, Solver};
use crate::{Error, Result};

pub(super) const NAME: &str = "sat";
/// What a clause costs once it is in a solver.
const WORK_A_CLAUSE: f64 = 25.0;
const BYTES_A_CLAUSE: f64 = 100.0;

struct Live<'a> {
    states: usize,
    solver: Box<dyn Solver>,
    variables: ProductVariables,
    _room: Reservation<'a>,
}

pub(super) struct SatEngine<'a> {
    shared: &'a Shared<'a>,
    live: Option<Live<'a>>,
    /// The clauses of the formula for a size, once they have been estimated.
    estimate: (usize, f64),
}

impl<'a> SatEngine<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        SatEngine { shared, live: None, estimate: (0, 0.0) }
    }
}

impl Task for SatEngine<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let shared @ &Shared { product, ledger, options, plan, memory, .. } = self.shared;
        let graph = shared.graph()?;
        let Some((states, _)) = shared.sizes() else { return Ok(Report::Retired) };
        let Some(live) = self.live.as_mut().filter(|live| live.states == states) else {
            self.live = None;
            let formula = ProductFormula::new(product, graph.map(|graph| (&graph.conflicts, &graph.clique[..])));
            if self.estimate.0 != states {
                // The schedule now knows what the next step costs.
                self.estimate = (states, formula.estimate(states));
                return Ok(Report::Worked(product.table.transitions.len() as u64));
            }
            let _room = memory.reserve((self.estimate.1 * BYTES_A_CLAUSE) as usize)?;
            let mut solver = start_solver(options, &ledger.stop)?;
            let mut feed = Feed { solver: &mut *solver, stop: &ledger.stop, clauses: 0 };
            let (variables, clauses) = (formula.encode(states, &mut feed), feed.clauses);
            // Stopping may have left the formula unfinished, but then no other step follows.
            self.live = Some(Live { states, solver, variables, _room });
            return Ok(Report::Worked((clauses as f64 * WORK_A_CLAUSE) as u64));
        };
        let before = live.solver.work();
        match live.solver.solve(None, plan.csp.then_some((allowance / 5000).max(200) as u32))? {
            Answer::Unknown => {}
            Answer::Unsatisfiable => ledger.refute(states, NAME)?,
            Answer::Satisfiable(assignment) => {
                let found = live.variables.read(product, |literal| assignment.holds(literal));
                ledger.offer(
                    found.ok_or_else(|| Error::Internal("the SAT solver's automaton does not fit".into()))?,
                    NAME,
                )?;
            }
        }
        Ok(Report::Worked((live.solver.work() - before).max(allowance / 4)))
    }

    fn outlay(&self) -> u64 {
        let building = if self.live.is_some() { 0.0 } else { self.estimate.1 * WORK_A_CLAUSE };
        self.shared.graph_outlay() + building as u64 + 1_000_000
    }
}

//! The smallest DFA of the same words, which bounds an NFA and a decomposition from both sides.

use super::ledger::{Ledger, Progress};
use super::options::{Engine, Options};
use super::plan::Plan;
use super::portfolio;
use super::solution::{Solution, Status};
use super::task::{Context, Report, Schedule, Task};
use crate::colouring::Problem;
use crate::{Result, Stop};

pub(super) const NAME: &str = "dfa";

/// Runs the usual search on one thread again and again, each time for longer, and shows `learn` the bounds.
pub(super) struct Seed<'a, F> {
    context: Context<'a>,
    stop: &'a Stop,
    work: u64,
    learn: F,
}

impl<'a, F: Fn(&Solution) -> Result<()> + 'a> Seed<'a, F> {
    pub fn new(context: Context<'a>, stop: &'a Stop, learn: F) -> Self {
        Seed { context, stop, work: context.profile.work(context.profile.tuning.head_start).max(1), learn }
    }

    /// Makes the first search at once, and leaves any further ones to `schedule`.
    pub fn join(mut self, schedule: &mut Schedule<'a>, share: f64) -> Result<()> {
        if let Report::Worked(_) = self.context.ledger.timed(NAME, || self.step(0))? {
            schedule.add(NAME, self, move |_| share, None);
        }
        Ok(())
    }
}

impl<F: Fn(&Solution) -> Result<()>> Task for Seed<'_, F> {
    fn step(&mut self, _: u64) -> Result<Report> {
        let Seed { context, stop, work, .. } = *self;
        let (problem, progress) = (Problem::of(context.tree), Progress::default());
        let options = &Options { engine: Engine::Auto, certificate: false, min_states: 1, ..context.options.clone() };
        let plan = &Plan::new(problem, options, context.profile.tuning).for_part(1, work);
        let ledger = &Ledger::new(problem, 1, None, &progress, stop);
        portfolio::run(Context { plan, options, ledger, ..context }, &[])?;
        let solution = progress.solution();
        (self.learn)(&solution)?;
        self.work = work.saturating_mul(4);
        // One that met a limit would meet it again.
        let is_over = solution.status == Status::Optimal || solution.stats.work() < work / 2;
        Ok(if is_over { Report::Retired } else { Report::Worked(work) })
    }

    fn outlay(&self) -> u64 {
        self.work
    }
}

/// A task that is one function of its allowance.
pub(super) struct Turns<F>(pub F);

impl<F: FnMut(u64) -> Result<Report>> Task for Turns<F> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        self.0(allowance)
    }
}

//! Taking turns on one thread, by counted work and not by the clock.

use std::sync::Arc;

use super::ledger::Ledger;
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::profile::Profile;
use super::sizes::Goal;
use crate::merging::PrefixTree;
use crate::{Result, Stop};

/// What all the tasks of one search share.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub tree: &'a PrefixTree<'a>,
    pub profile: &'a Profile<'a>,
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub ledger: &'a Ledger<'a>,
    pub memory: &'a Memory,
}

impl Context<'_> {
    /// What is left to do, if anything.
    pub fn goal(self) -> Option<Goal> {
        let (lower, ceiling) = self.ledger.open()?;
        let ceiling = ceiling.min(self.profile.states);
        let floor = lower.max(self.plan.min_states.min(ceiling));
        (floor <= ceiling).then(|| Goal {
            floor,
            ceiling,
            settled: self.profile.is_settled(floor, self.ledger.upper()),
        })
    }

    pub fn is_structured(self) -> bool {
        self.profile.is_structured(self.memory)
    }
}

/// A search that runs a little at a time.
pub(super) trait Task {
    /// Does about `allowance` work, and gives what it learns to the ledger.
    fn step(&mut self, allowance: u64) -> Result<Report>;

    /// The work that the next step is bound to take, whatever its allowance.
    fn outlay(&self) -> u64 {
        0
    }
}

pub(super) enum Report {
    /// This much work was done, and there is more to do.
    Worked(u64),
    /// The task has nothing more to offer.
    Retired,
}

/// Each engine holds a share of this. With none left the bounds may never meet, so the search ends.
pub(super) struct Engines(pub Stop);

impl Drop for Engines {
    fn drop(&mut self) {
        self.0.stop();
    }
}

struct Entry<'a, G> {
    name: &'static str,
    task: Box<dyn Task + 'a>,
    /// Its share of the thread, against the others'.
    share: Box<dyn Fn(G) -> f64 + 'a>,
    /// The work that it has done, each part divided by its share at the time.
    used: f64,
    _engine: Option<Arc<Engines>>,
}

/// The tasks of one thread. The one that is furthest behind its share goes next. Shares depend on `G`, what is left to do.
pub(super) struct Schedule<'a, G = Goal> {
    entries: Vec<Entry<'a, G>>,
    work: u64,
}

impl<G> Default for Schedule<'_, G> {
    fn default() -> Self {
        Schedule { entries: Vec::new(), work: 0 }
    }
}

impl Schedule<'_> {
    /// Runs until the search is over, no task is left, or `limit` work has been done in all.
    pub fn run(&mut self, context: Context, limit: u64) -> Result<()> {
        self.run_while(|| context.goal(), context.ledger, context.profile.tuning.turn, limit)
    }
}

impl<'a, G: Copy> Schedule<'a, G> {
    /// Adds a task. One that can raise the lower bound comes with its share of [`Engines`].
    pub fn add(
        &mut self,
        name: &'static str,
        task: impl Task + 'a,
        share: impl Fn(G) -> f64 + 'a,
        engine: Option<Arc<Engines>>,
    ) {
        self.entries.push(Entry { name, task: Box::new(task), share: Box::new(share), used: 0.0, _engine: engine });
    }

    #[cfg(test)]
    pub fn keep_only(&mut self, names: &[&str]) {
        self.entries.retain(|entry| names.contains(&entry.name));
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// [`Schedule::run`], for as long as there is a `goal`, in turns of `least` to `most` work.
    pub fn run_while(
        &mut self,
        goal: impl Fn() -> Option<G>,
        ledger: &Ledger,
        [least, most]: [u64; 2],
        limit: u64,
    ) -> Result<()> {
        while let Some(goal) = goal().filter(|_| self.work < limit && !ledger.is_over()) {
            let allowance = (self.work / 64).clamp(least, most);
            let finish =
                |entry: &Entry<G>| entry.used + allowance.max(entry.task.outlay()) as f64 / (entry.share)(goal);
            let turns = self.entries.iter().map(finish).enumerate();
            let Some((index, _)) = turns.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let entry = &mut self.entries[index];
            let share = (entry.share)(goal);
            if let Some(Report::Worked(work)) =
                ledger.tolerate(ledger.timed(entry.name, || entry.task.step(allowance)))?
            {
                ledger.count_work(entry.name, work);
                self.work += work;
                entry.used += work.max(1) as f64 / share;
            } else {
                self.entries.remove(index);
            }
        }
        Ok(())
    }
}

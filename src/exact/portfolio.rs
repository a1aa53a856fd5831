//! Running learners and engines together until the two bounds meet.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::csp::{self, Pool};
use super::lcg::{self, Commons, LcgEngine};
use super::learners;
use super::ledger::Ledger;
use super::options::Options;
use super::sat::{self, Role, SatEngine};
use super::task::{Context, Engines, Schedule};
use crate::encoding::Layout;
use crate::merging::{PrefixTree, Spacing};
use crate::proof::{Certificate, Decision, Tree};
use crate::{Result, Stop, runner};

pub(super) const FIRST_MODEL: &str = "prefix-tree";

/// Runs the plan's tasks on the automata within `cube`, until the search is over. Returns the largest
/// size that the CSP engine refuted and its refutation tree, if the plan records them.
pub(super) fn run(context: Context, cube: &[Decision]) -> Result<Option<(usize, Tree)>> {
    let Context { tree, profile, plan, options, ledger, .. } = context;
    let (pool, layout, commons) = (Pool::new(context, cube), &OnceLock::new(), &Commons::default());
    let engines = Arc::new(Engines(ledger.stop.clone()));
    // Holds a place for the SAT engine, which may join late and on another thread.
    let sat_seat = Mutex::new(Some(engines.clone()).filter(|_| plan.sat));
    let shared =
        Shared { context, pool: &pool, layout, commons, engines: &Arc::downgrade(&engines), sat_seat: &sat_seat };
    let mut first = shared.schedule();
    // An easy sample needs nothing else.
    first.run(context, profile.work(profile.tuning.head_start))?;
    if context.goal().is_some() {
        let threads = if plan.most_threads > 1 { plan.most_threads.min(options.effort.threads()) } else { 1 };
        let own = |threads| {
            let small = tree.capacity() * tree.symbols() <= profile.tuning.largest_first_model;
            if plan.first_model && small && ledger.upper() > profile.states {
                ledger.timed(FIRST_MODEL, || ledger.offer(tree.completed(), FIRST_MODEL))?;
            }
            ledger.warm();
            learners::add_greedy(&mut first, context);
            learners::run_others(context)?;
            drop(engines);
            shared.work(first, 0, threads)
        };
        runner::run(threads, &ledger.stop, own, |thread| shared.work(shared.schedule(), thread, threads))?;
    }
    Ok(pool.refutation())
}

/// The certificate of a search that is over, if one is wanted.
pub(super) fn certify(
    ledger: &Ledger,
    options: &Options,
    tree: Option<&PrefixTree>,
    stop: &Stop,
) -> Result<Option<Certificate>> {
    if !options.certificate {
        return Ok(None);
    }
    let (bound, solver) = ((ledger.lower(), ledger.open().is_some()), (options.formula, options.backend));
    let certificate =
        ledger.timed("certificate", || ledger.certifier.finish(ledger.problem, tree, bound, solver, stop))?;
    let shown = certificate.lower_bound();
    ledger.refute(shown - 1, "certificate")?;
    ledger.note_certified(shown);
    Ok(Some(certificate))
}

#[derive(Clone, Copy)]
struct Shared<'a> {
    context: Context<'a>,
    pool: &'a Pool<'a>,
    layout: &'a OnceLock<Layout<'a>>,
    commons: &'a Commons<'a>,
    engines: &'a Weak<Engines>,
    sat_seat: &'a Mutex<Option<Arc<Engines>>>,
}

impl<'a> Shared<'a> {
    /// What is left of the other engines' shares: little, once the LCG engine has won several sizes in a row.
    fn hope(self) -> f64 {
        let (lead, share) = self.context.profile.tuning.outrun;
        if self.commons.lead(self.context) >= lead { share } else { 1.0 }
    }

    /// A thread's schedule, with its part in the CSP engine.
    fn schedule(self) -> Schedule<'a> {
        let mut schedule = Schedule::default();
        if self.context.plan.csp {
            schedule.add(csp::NAME, self.pool.worker(), move |_| self.hope(), self.engines.upgrade());
        }
        schedule
    }

    /// Gives a thread its share of the SAT engine and the learners, and runs it to the end.
    fn work(self, mut schedule: Schedule<'a>, thread: usize, threads: usize) -> Result<()> {
        let context @ Context { profile, plan, options, ledger, .. } = self.context;
        let has_sat = plan.sat && thread == threads.min(2) - 1;
        if ledger.is_over() {
            return Ok(());
        }
        if thread < profile.tuning.learner_threads && !(has_sat && !plan.csp && threads > 1) {
            learners::add_seeded(&mut schedule, context, options.effort.seed.wrapping_add(thread as u64));
        }
        if thread + 1 == threads && (plan.csp || !has_sat) {
            learners::add_doubter(&mut schedule, context);
        }
        if plan.lcg && profile.spacing == Spacing::Close {
            let [leading, partner, outsider] = profile.tuning.lcg_share;
            // Until it leads, one thread tries it for all.
            let behind = if thread == 0 && context.is_structured() { threads as f64 * partner } else { outsider };
            let share = move |_| if self.commons.lead(context) > 0 { leading } else { behind };
            schedule.add(lcg::NAME, LcgEngine::new(context, self.commons), share, None);
        }
        if has_sat {
            // Clause learning wins where the sample has structure, and is far behind where it has none.
            let [leading, partner, outsider] = profile.tuning.sat_share;
            let (role, behind) = match plan.csp {
                false if schedule.is_empty() => (Role::Alone, partner),
                true if !context.is_structured() => (Role::Outsider, outsider),
                _ => (Role::Partner, partner),
            };
            let share =
                move |_| threads as f64 * self.hope() * if ledger.lead(sat::NAME) > 0 { leading } else { behind };
            let seat = self.sat_seat.lock().expect("no thread has panicked").take();
            schedule.add(sat::NAME, SatEngine::new(context, self.layout, role), share, seat);
        }
        schedule.run(context, plan.most_work)
    }
}

//! The smallest automaton for demands that are given as automata.
//!
//! Many words lead to one vertex of their product, and may end in different states. So a vertex
//! takes a set of states here, and no vertices are ever merged.

mod shared;

mod domains;
mod search;

mod cover;
mod rounds;
mod sat;
mod words;

#[cfg(test)]
mod tests;

use self::cover::Cover;
use self::rounds::{Descent, Rounds};
use self::sat::SatEngine;
use self::search::Anchoring;
use self::shared::Shared;
use self::words::Words;
use super::ledger::Ledger;
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::task::{Report, Task};
use super::tuning::Tuning;
use crate::colouring::Conflicts;
use crate::proof::{Certificate, Refutation};
use crate::sample::Sample;
use crate::{Error, Result, Stop};

const PRODUCT: &str = "product";

struct Entry<'a> {
    name: &'static str,
    task: Box<dyn Task + 'a>,
    /// Its share of the work until some engine has raised the lower bound, and while another was the last to.
    shares: [f64; 2],
    /// Whether it can raise the lower bound.
    proves: bool,
    /// The work that it has done, each part divided by its share at the time.
    used: f64,
}

/// Searches until the bounds meet. `sample` is as it was given, and `stop` is the caller's.
pub(super) fn solve(
    (ledger, plan, options, tuning, memory): (&Ledger, &Plan, &Options, &Tuning, &Memory),
    sample: &Sample,
    stop: &Stop,
) -> Result<Option<Certificate>> {
    let product = &ledger.timed(PRODUCT, || options.demands.product(sample))?;
    let first = product.fit(product.states(), 0, &product.table.transitions);
    ledger.offer(first.ok_or_else(|| Error::Internal("the demands do not fit themselves".into()))?, PRODUCT)?;
    ledger.warm();
    let shared = &Shared::new(product, ledger, plan, options, tuning, memory);
    take_turns(tasks(shared)?, shared)?;
    options.certificate.then(|| ledger.timed("certificate", || certify(shared, stop))).transpose()
}

fn tasks<'a>(shared: &'a Shared<'a>) -> Result<Vec<Entry<'a>>> {
    let Shared { product, plan, ledger, .. } = *shared;
    let mut entries = Vec::new();
    let mut add = |wanted: bool, name, proves, shares, task| {
        entries.extend(wanted.then_some(Entry { name, task, shares, proves, used: 0.0 }));
    };
    let (small, learns) = (Conflicts::cost(product).is_some(), !plan.learners.is_empty());
    add(small && learns, cover::NAME, false, [0.25, 0.05], Box::new(Cover::new(shared)));
    for anchoring in [Anchoring::Root, Anchoring::Clique] {
        add(small && plan.csp, anchoring.name(), true, [1.0, 0.15], Box::new(Rounds::new(shared, anchoring)));
    }
    add(small && plan.csp && learns, rounds::DESCENT, false, [0.5, 0.15], Box::new(Descent::new(shared)));
    let shares = if ledger.problem.sample.is_empty() { [0.5, 0.15] } else { [2.0, 1.0] };
    add(plan.csp, words::NAME, true, shares, Box::new(Words::new(shared)?));
    add(plan.sat, sat::NAME, true, [0.1, 0.05], Box::new(SatEngine::new(shared)));
    Ok(entries)
}

/// The task that is furthest behind its share goes next, by counted work. A task may use every thread in its turn.
fn take_turns(mut entries: Vec<Entry>, shared: &Shared) -> Result<()> {
    let (ledger, [least, most], mut total) = (shared.ledger, shared.tuning.turn, 0);
    while shared.sizes().is_some() && !ledger.is_over() && entries.iter().any(|entry| entry.proves) {
        let allowance = (total / 32_u64).clamp(least, most);
        let is_led = entries.iter().any(|entry| ledger.lead(entry.name) > 0);
        let share = |entry: &Entry| if ledger.lead(entry.name) > 0 { 1.0 } else { entry.shares[usize::from(is_led)] };
        let finish = |entry: &Entry| entry.used + allowance.max(entry.task.outlay()) as f64 / share(entry);
        let Some((index, _)) = entries.iter().map(finish).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let (share, entry) = (share(&entries[index]), &mut entries[index]);
        match ledger.tolerate(ledger.timed(entry.name, || entry.task.step(allowance)))? {
            Some(Report::Worked(work)) => {
                ledger.count_work(entry.name, work);
                total += work;
                entry.used += work.max(1) as f64 / share;
            }
            _ => drop(entries.remove(index)),
        }
    }
    Ok(())
}

/// The proof of the lower bound or, if `stop` leaves no time for one, of the best bound at hand.
fn certify(shared: &Shared, stop: &Stop) -> Result<Certificate> {
    let Shared { product, ledger, options, .. } = *shared;
    let (mut bound, mut proof) = shared.take_proof().unwrap_or((1, Refutation::Trivial));
    if bound < ledger.lower()
        && let Some(drat) = Refutation::of_product(product, ledger.lower() - 1, options.backend, stop)?
    {
        (bound, proof) = (ledger.lower(), drat);
    }
    ledger.note_certified(bound);
    Ok(Certificate::for_problem(ledger.problem, bound, proof))
}

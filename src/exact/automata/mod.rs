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

use std::sync::Arc;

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
use super::task::{Engines, Schedule};
use super::tuning::Tuning;
use crate::colouring::Conflicts;
use crate::proof::{Certificate, Refutation};
use crate::sample::Sample;
use crate::{Error, Result, Stop};

const PRODUCT: &str = "product";
const ANCHORINGS: [Anchoring; 2] = [Anchoring::Root, Anchoring::Clique];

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

/// Their shares go by whether an engine has raised the lower bound yet.
fn tasks<'a>(shared: &'a Shared<'a>) -> Result<Schedule<'a, bool>> {
    let Shared { product, plan, ledger, .. } = *shared;
    let (mut schedule, engines) = (Schedule::default(), Arc::new(Engines(ledger.stop.clone())));
    let engine = || Some(engines.clone());
    // The last task to raise the lower bound gets 1. The others have a share for before any has, and one for after.
    let share = |name, shares: [f64; 2]| {
        move |is_led: bool| if ledger.lead(name) > 0 { 1.0 } else { shares[usize::from(is_led)] }
    };
    let (small, learns) = (Conflicts::cost(product).is_some(), !plan.learners.is_empty());
    if small && learns {
        schedule.add(cover::NAME, Cover::new(shared), share(cover::NAME, [0.25, 0.05]), None);
    }
    for anchoring in ANCHORINGS.into_iter().filter(|_| small && plan.csp) {
        schedule.add(anchoring.name(), Rounds::new(shared, anchoring), share(anchoring.name(), [1.0, 0.15]), engine());
    }
    if small && plan.csp && learns {
        schedule.add(rounds::DESCENT, Descent::new(shared), share(rounds::DESCENT, [0.5, 0.15]), None);
    }
    if plan.csp {
        let shares = if ledger.problem.sample.is_empty() { [0.5, 0.15] } else { [2.0, 1.0] };
        schedule.add(words::NAME, Words::new(shared)?, share(words::NAME, shares), engine());
    }
    if plan.sat {
        schedule.add(sat::NAME, SatEngine::new(shared), share(sat::NAME, [0.1, 0.05]), engine());
    }
    Ok(schedule)
}

/// A task may use every thread in its turn.
fn take_turns(mut schedule: Schedule<bool>, shared @ Shared { ledger, tuning, .. }: &Shared) -> Result<()> {
    let provers = ANCHORINGS.map(Anchoring::name).into_iter().chain([words::NAME, sat::NAME]);
    let is_led = || provers.clone().any(|name| ledger.lead(name) > 0);
    schedule.run_while(|| shared.sizes().map(|_| is_led()), ledger, tuning.turn, u64::MAX)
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

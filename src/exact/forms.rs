//! From a sample to an NFA or a decomposition. No bound or model of a DFA search holds for these.

use super::ledger::Ledger;
use super::memory::Memory;
use super::options::Options;
use super::plan::Plan;
use super::profile::Profile;
use super::task::Context;
use super::tuning::Tuning;
use super::{decomposition, nfa};
use crate::colouring::Form;
use crate::merging::Prefixes;
use crate::proof::{Certificate, Refutation};
use crate::{Result, Stop};

/// Runs the form's own engine on the prefix tree. `stop` is the caller's, which outlasts the ledger's.
pub(super) fn solve(
    (ledger, plan, options, tuning, memory): (&Ledger, &Plan, &Options, &Tuning, &Memory),
    stop: &Stop,
) -> Result<Option<Certificate>> {
    let (problem, prefixes) = (ledger.problem, ledger.timed("tree", || Prefixes::of(ledger.problem.sample)));
    let _room = memory.reserve(prefixes.tree_bytes())?;
    let Some(tree) = &ledger.timed("tree", || prefixes.into_tree(0, stop))? else { return Ok(None) };
    let context = Context { tree, profile: &Profile::new(tree, tuning), plan, options, ledger, memory };
    if let Form::Parts(parts) = problem.form {
        ledger.refute(parts - 1, "parts")?;
        decomposition::run(context, parts)?;
        if options.front && ledger.lower() == ledger.upper() {
            let (decompositions, complete) = ledger.timed("front", || decomposition::front(context, parts, stop))?;
            ledger.offer_front(decompositions, complete)?;
        }
    } else {
        nfa::run(context)?;
    }
    let certify = || {
        let (least, lower) = (problem.form.models(), ledger.lower());
        let refute = || Refutation::of_form(tree, problem.form, lower - 1, options.backend, stop);
        let proof = if lower > least { ledger.tolerate(refute())?.flatten() } else { None };
        let (bound, proof) = proof.map_or((least, Refutation::Trivial), |proof| (lower, proof));
        ledger.note_certified(bound);
        Ok(Certificate::for_problem(problem, bound, proof))
    };
    options.certificate.then(|| ledger.timed("certificate", certify)).transpose()
}

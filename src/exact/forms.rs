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
use crate::{Result, Stop};

/// Runs the form's own engine on the prefix tree. `stop` is the caller's, which outlasts the ledger's.
pub(super) fn solve(
    (ledger, plan, options, tuning, memory): (&Ledger, &Plan, &Options, &Tuning, &Memory),
    stop: &Stop,
) -> Result<()> {
    let prefixes = ledger.timed("tree", || Prefixes::of(ledger.problem.sample));
    let _room = memory.reserve(prefixes.tree_bytes())?;
    let Some(tree) = &ledger.timed("tree", || prefixes.into_tree(0, stop))? else { return Ok(()) };
    let context = Context { tree, profile: &Profile::new(tree, tuning), plan, options, ledger, memory };
    let Form::Parts(parts) = ledger.problem.form else { return nfa::run(context) };
    ledger.refute(parts - 1, "parts")?;
    decomposition::run(context, parts)?;
    if options.front && ledger.lower() == ledger.upper() {
        let (decompositions, complete) = ledger.timed("front", || decomposition::front(context, parts, stop))?;
        ledger.offer_front(decompositions, complete)?;
    }
    Ok(())
}

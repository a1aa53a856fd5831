//! Counterexample-guided refinement: the engines and learners for words, on as many words as it takes.
//!
//! Every word here is one that the product demands, so what they refute, the product refutes.

use super::shared::Shared;
use crate::Result;
use crate::automaton::Automaton;
use crate::colouring::{Demands, Problem};
use crate::exact::ledger::{Ledger, Progress};
use crate::exact::options::{Engine, Options};
use crate::exact::plan::Plan;
use crate::exact::portfolio;
use crate::exact::profile::Profile;
use crate::exact::task::{Context, Report, Task};
use crate::merging::Prefixes;
use crate::proof::Refutation;
use crate::sample::{ErrorBudget, Label, SampleBuilder, Symbol};

pub(super) const NAME: &str = "words";

pub(super) struct Words<'a> {
    shared: &'a Shared<'a>,
    options: Options,
    /// The sample's words and the counterexamples, and the counterexamples alone.
    words: SampleBuilder,
    added: Vec<(Vec<Symbol>, Label)>,
    /// The work of the next search. Each starts afresh, so it doubles when one runs out.
    work: u64,
}

impl<'a> Words<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Result<Self> {
        // A SAT solver does not keep to its work.
        let options = Options { demands: Demands::default(), engine: Engine::Csp, ..shared.options.clone() };
        let sample = shared.ledger.problem.sample;
        let work = shared.tuning.turn[0] + 16 * sample.size() as u64;
        Ok(Words { shared, options, words: shared.product.words(sample)?, added: Vec::new(), work })
    }

    /// Offers what can be made of an automaton that fits the words, and adds words that it gets wrong.
    /// Returns whether there are any.
    fn examine(&mut self, candidate: &Automaton, known: usize) -> Result<bool> {
        let Shared { product, ledger, tuning, .. } = *self.shared;
        // The words leave open many transitions and labels that the product may not.
        if let Some(fitted) = product.fit(candidate.states(), candidate.initial, &candidate.transitions) {
            return ledger.offer(fitted, NAME).map(|()| false);
        }
        if candidate.states() * product.states() * product.symbols() <= tuning.largest_first_model * 64
            && !ledger.problem.sample.is_empty()
            && let Some(repaired) = ledger.tolerate(product.overrule(candidate))?.flatten()
        {
            ledger.offer(repaired, NAME)?;
        }
        let wrong = product.counterexamples(candidate, tuning.counterexamples + known / 2);
        wrong.iter().try_for_each(|(word, label)| self.words.push(word, &[*label], None))?;
        self.added.extend(wrong);
        Ok(true)
    }
}

impl Task for Words<'_> {
    fn step(&mut self, _: u64) -> Result<Report> {
        let shared @ &Shared { product, ledger, tuning, memory, .. } = self.shared;
        let Some((floor, ceiling)) = shared.sizes() else { return Ok(Report::Retired) };
        let (sample, options) = (self.words.clone().build(), &self.options);
        let (problem, prefixes) = (Problem::new(&sample, ErrorBudget::default()), Prefixes::of(&sample));
        let _room = memory.reserve(prefixes.tree_bytes())?;
        let Some(tree) = &prefixes.into_tree(0, &ledger.stop)? else { return Ok(Report::Retired) };
        let progress = Progress::default();
        let own = &Ledger::new(problem, floor, Some(ceiling), &progress, &ledger.stop);
        let plan = Plan::new(problem, options, tuning);
        let plan = &Plan { first_model: false, doubts: false, min_states: floor, most_work: self.work, ..plan };
        let context = Context { tree, profile: &Profile::new(tree, tuning), plan, options, ledger: own, memory };
        own.certifier.keep(problem, portfolio::run(context, &[])?, None);
        let (solution, is_open) = (progress.solution(), own.open().is_some());
        solution.warnings.iter().for_each(|warning| ledger.warn(warning.clone()));
        let wanted = shared.wants_proof_of(solution.lower_bound);
        let certificate = if wanted { portfolio::certify(own, options, Some(tree), &ledger.stop)? } else { None };
        let certificate = certificate.filter(|proof| proof.lower_bound() >= solution.lower_bound).map(Box::new);
        let proof = || certificate.map(|certificate| Refutation::Words { words: self.added.clone(), certificate });
        shared.refute(solution.lower_bound - 1, NAME, proof)?;

        let states = solution.states().unwrap_or(0);
        let grew = solution.automaton.map_or(Ok(false), |candidate| self.examine(&candidate, sample.len()))?;
        let work = solution.stats.work();
        if is_open && !grew && work < self.work / 4 {
            // No engine has run, as at the memory limit.
            return Ok(Report::Retired);
        } else if is_open {
            self.work = self.work.saturating_add(self.work / if grew { 4 } else { 1 });
        }
        let replay = product.table.transitions.len() * states.min(4);
        Ok(Report::Worked(work + (10_000 + 8 * sample.size() + 4 * replay) as u64))
    }

    fn outlay(&self) -> u64 {
        self.work
    }
}

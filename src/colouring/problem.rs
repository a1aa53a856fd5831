//! What is to be fitted, and which reasoning is sound for it.

use rustc_hash::FxHashMap;

use super::automata::Specification;
use super::demands::{Demands, Form, mistakes_of_parts};
use crate::Result;
use crate::automaton::{Automaton, Nfa};
use crate::merging::PrefixTree;
use crate::sample::{ErrorBudget, Kind, Sample};

/// A sample, how many of its labels may be wrong, and what is to fit it. A rule that holds only for some
/// problems asks here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem<'a> {
    pub sample: &'a Sample,
    pub max_errors: usize,
    pub form: Form,
    /// Demands besides the sample's.
    pub automata: &'a [Specification],
    /// Whether each model is to be made prefix-closed. The sample's accepted words must be so already.
    pub prefix_closed: bool,
}

impl<'a> Problem<'a> {
    pub fn new(sample: &'a Sample, budget: ErrorBudget) -> Self {
        let (max_errors, form) = (budget.allowed(sample), Form::Deterministic);
        Problem { sample, max_errors, form, automata: &[], prefix_closed: false }
    }

    /// The problem of meeting `demands` too, on the `words` that they give for a sample.
    pub fn under(self, demands: &'a Demands, words: &'a Sample) -> Self {
        let (form, automata, prefix_closed) = (demands.form, &demands.automata[..], demands.prefix_closed);
        Problem { sample: words, form, automata, prefix_closed, ..self }
    }

    /// The deterministic problem that `tree` was built for.
    pub fn of(tree: &PrefixTree<'a>) -> Self {
        Problem { max_errors: tree.max_errors(), ..Problem::new(tree.sample(), ErrorBudget::default()) }
    }

    pub fn tree(self) -> Result<PrefixTree<'a>> {
        PrefixTree::with_budget(self.sample, self.max_errors)
    }

    /// Whether `automaton` is a solution, by replaying the sample on it.
    pub fn is_solved_by(self, automaton: &Automaton) -> bool {
        self.errors_of(automaton).is_some()
    }

    /// How many labels `automaton` gets wrong, if it is a solution.
    pub fn errors_of(self, automaton: &Automaton) -> Option<usize> {
        let suits = self.form == Form::Deterministic
            && automaton.kind() == self.automata.first().map_or(self.sample.kind(), Specification::kind)
            && self.automata.iter().all(|one| automaton.is_complete_for(one.alphabet()))
            && self.automata.iter().all(|one| one.violation(automaton).is_none());
        suits.then(|| automaton.mistakes(self.sample).len()).filter(|&errors| errors <= self.max_errors)
    }

    /// Whether `nfa` is a solution, by replaying the sample on it.
    pub fn is_solved_by_nfa(self, nfa: &Nfa) -> bool {
        let mut verdicts = self.sample.words().zip(nfa.verdicts(self.sample));
        self.form == Form::Nfa
            && nfa.edges.iter().all(|edge| edge.1.is_some())
            && verdicts.all(|(word, verdict)| word.label().is_none_or(|label| verdict == Some(label)))
    }

    /// Whether `parts` are a solution, by replaying the sample on them.
    pub fn is_solved_by_parts(self, parts: &[Automaton]) -> bool {
        self.form == Form::Parts(parts.len())
            && parts.iter().all(|part| part.kind() == Kind::Dfa && part.is_complete_for(self.sample.alphabet()))
            && mistakes_of_parts(parts, self.sample).is_empty()
    }

    /// Whether one suffix with two labels keeps two prefixes apart. Conflict edges, cliques, windows and
    /// look-aheads rest on this, and so does ruling out an automaton by a single counterexample.
    pub fn conflicts_are_certain(self) -> bool {
        self.max_errors == 0
    }

    /// Whether equal subtrees can stand for each other. Under a budget each copy has errors of its own.
    pub fn subtrees_can_be_shared(self) -> bool {
        self.max_errors == 0
    }

    /// Whether labels belong to transitions, and not to states.
    pub fn labels_transitions(self) -> bool {
        self.sample.kind() == Kind::Mealy
    }

    /// Whether a lower bound that was proved under a budget of `max_errors`, for some of these words, holds here.
    pub fn inherits_bounds_from(self, max_errors: usize) -> bool {
        self.max_errors <= max_errors
    }

    /// A lower bound: a state shows one label, or one on each symbol. The budget can excuse the rarest.
    pub fn states_for_labels(self) -> usize {
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for word in self.sample.words() {
            for (length, label) in word.observations() {
                let symbol = if self.labels_transitions() { word.symbols[length - 1] } else { 0 };
                *counts.entry((symbol, label)).or_default() += 1;
            }
        }
        let mut counts: Vec<_> = counts.into_iter().map(|((symbol, _), count)| (symbol, count)).collect();
        counts.sort_unstable();
        let unexcused = |rarest_first: &[(_, usize)]| {
            let errors = rarest_first.iter().scan(0, |errors, &(_, count)| {
                *errors += count;
                Some(*errors)
            });
            errors.filter(|&errors| errors > self.max_errors).count()
        };
        counts.chunk_by(|a, b| a.0 == b.0).map(unexcused).fold(1, usize::max)
    }
}

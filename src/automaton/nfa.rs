//! Nondeterministic acceptors.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Automaton, State};
use crate::sample::{Alphabet, Kind, Label, Sample, Symbol};
use crate::{Error, Result};

/// A nondeterministic finite automaton with one initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nfa {
    pub(crate) alphabet: Alphabet,
    pub(crate) initial: State,
    /// One entry a state.
    pub(crate) accepting: Vec<bool>,
    /// Source, symbol and target, sorted and distinct. `None` is a λ-edge.
    pub(crate) edges: Vec<(State, Option<Symbol>, State)>,
}

impl Nfa {
    pub(crate) fn new(
        alphabet: Alphabet,
        initial: State,
        accepting: Vec<bool>,
        mut edges: Vec<(State, Option<Symbol>, State)>,
    ) -> Self {
        edges.sort_unstable();
        edges.dedup();
        Nfa { alphabet, initial, accepting, edges }
    }

    /// How many states there are.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Whether it accepts a word of symbol names. An unknown symbol rejects.
    pub fn accepts(&self, word: impl IntoIterator<Item: AsRef<str>>) -> bool {
        Subsets::new(self).accepts(word.into_iter().map(|name| self.alphabet.index(name.as_ref())))
    }

    /// Its label for each word of a DFA sample.
    pub(crate) fn verdicts<'a>(&'a self, sample: &'a Sample) -> impl Iterator<Item = Option<Label>> + 'a {
        let symbols = self.alphabet.positions_of(sample.alphabet());
        let mut subsets = Subsets::new(self);
        let rows = self.deterministic_rows();
        sample.words().map(move |word| {
            let mut word = word.symbols.iter().map(|&symbol| symbols[symbol as usize]);
            let Some(rows) = &rows else { return Some(subsets.accepts(word).into()) };
            let last = word.try_fold(self.initial as usize, |state, symbol| {
                let row = &self.edges[rows[state]..rows[state + 1]];
                Some(row[row.binary_search_by_key(&symbol, |edge| edge.1).ok()?].2 as usize)
            });
            Some(last.is_some_and(|state| self.accepting[state]).into())
        })
    }

    /// Where the edges of each state start and the last ones end, if it has no choice and no λ-edge.
    /// Such an NFA needs no subsets, which cost several times as much.
    fn deterministic_rows(&self) -> Option<Vec<usize>> {
        let has_choice = self.edges.windows(2).any(|two| (two[0].0, two[0].1) == (two[1].0, two[1].1));
        (!has_choice && self.edges.iter().all(|edge| edge.1.is_some())).then(|| {
            (0..=self.states() as State).map(|state| self.edges.partition_point(|edge| edge.0 < state)).collect()
        })
    }

    /// The complete DFA of the reachable subsets, unless it passes the cap on its size.
    pub fn determinise(&self) -> Result<Automaton> {
        self.determinise_within(usize::MAX)
    }

    pub(super) fn determinise_within(&self, most_states: usize) -> Result<Automaton> {
        let mut subsets = Subsets::new(self);
        let mut transitions = Vec::new();
        let mut state = 0;
        while state < subsets.sets.len() {
            if subsets.is_full() || subsets.sets.len() > most_states {
                return Err(Error::Limit(format!(
                    "the NFA has too many subsets to determinise: it stopped at {}",
                    subsets.sets.len()
                )));
            }
            transitions.extend((0..self.alphabet.len() as Symbol).map(|symbol| subsets.step(state as State, symbol)));
            state += 1;
        }
        let mut automaton = Automaton::blank(Kind::Dfa, self.alphabet.clone(), Alphabet::verdicts(), state);
        automaton.labels = (0..state as State).map(|set| subsets.is_accepting(set).into()).collect();
        automaton.transitions = transitions;
        Ok(automaton)
    }

    /// The acceptor of the words read backwards. It starts from one more state.
    pub(super) fn reversed(&self) -> Nfa {
        let start = self.states() as State;
        let first = (0..start).filter(|&state| self.accepting[state as usize]).map(|state| (start, None, state));
        let edges = self.edges.iter().map(|&(source, symbol, target)| (target, symbol, source)).chain(first);
        let accepting = (0..=start).map(|state| state == self.initial).collect();
        Nfa::new(self.alphabet.clone(), start, accepting, edges.collect())
    }

    /// The initial state, and those on the way from it to an accepting one.
    pub(crate) fn trimmed(&self) -> Nfa {
        let leads_on = self.reversed().reached();
        let mut kept = self.reached();
        kept.retain(|state| *state == self.initial || leads_on.contains(state));
        let number = |state| kept.get_index_of(&state).filter(|_| leads_on.contains(&state)).map(|at| at as State);
        let edges = self.edges.iter().filter_map(|edge| Some((number(edge.0)?, edge.1, number(edge.2)?)));
        let accepting = kept.iter().map(|&state| self.accepting[state as usize]).collect();
        Nfa::new(self.alphabet.clone(), 0, accepting, edges.collect())
    }

    /// The states that can be reached, breadth first.
    fn reached(&self) -> IndexSet<State, FxBuildHasher> {
        let (mut reached, mut done) = (IndexSet::from_iter([self.initial]), 0);
        while let Some(&state) = reached.get_index(done) {
            let edges = &self.edges[self.edges.partition_point(|edge| edge.0 < state)..];
            reached.extend(edges.iter().take_while(|edge| edge.0 == state).map(|edge| edge.2));
            done += 1;
        }
        reached
    }

    fn targets(&self, source: State, symbol: Option<Symbol>) -> impl Iterator<Item = State> {
        let first = self.edges.partition_point(|edge| (edge.0, edge.1) < (source, symbol));
        self.edges[first..].iter().take_while(move |edge| (edge.0, edge.1) == (source, symbol)).map(|edge| edge.2)
    }
}

/// The subset construction, carried out as far as words call for. Set 0 is the initial one.
struct Subsets<'a> {
    nfa: &'a Nfa,
    sets: IndexSet<Vec<State>, FxBuildHasher>,
    steps: FxHashMap<(State, Symbol), State>,
    members: usize,
}

impl<'a> Subsets<'a> {
    fn new(nfa: &'a Nfa) -> Self {
        let mut subsets = Subsets { nfa, sets: IndexSet::default(), steps: FxHashMap::default(), members: 0 };
        subsets.close([nfa.initial]);
        subsets
    }

    fn is_full(&self) -> bool {
        self.sets.len() > 100_000 + self.nfa.states() || self.members + self.steps.len() > 10_000_000
    }

    /// The number of the set that λ-edges lead to from `states`.
    fn close(&mut self, states: impl IntoIterator<Item = State>) -> State {
        let mut set: IndexSet<State, FxBuildHasher> = states.into_iter().collect();
        let mut done = 0;
        while let Some(&state) = set.get_index(done) {
            set.extend(self.nfa.targets(state, None));
            done += 1;
        }
        let mut set: Vec<_> = set.into_iter().collect();
        set.sort_unstable();
        let (number, is_new) = self.sets.insert_full(set);
        self.members += if is_new { done } else { 0 };
        number as State
    }

    fn step(&mut self, set: State, symbol: Symbol) -> State {
        if let Some(&next) = self.steps.get(&(set, symbol)) {
            return next;
        }
        let targets: Vec<_> =
            self.sets[set as usize].iter().flat_map(|&state| self.nfa.targets(state, Some(symbol))).collect();
        let next = self.close(targets);
        self.steps.insert((set, symbol), next);
        next
    }

    fn is_accepting(&self, set: State) -> bool {
        self.sets[set as usize].iter().any(|&state| self.nfa.accepting[state as usize])
    }

    fn accepts(&mut self, word: impl Iterator<Item = Option<Symbol>>) -> bool {
        let mut set = 0;
        for symbol in word {
            let Some(symbol) = symbol else { return false };
            if self.is_full() {
                let current = self.sets[set as usize].clone();
                *self = Subsets::new(self.nfa);
                set = self.close(current);
            }
            set = self.step(set, symbol);
        }
        self.is_accepting(set)
    }
}

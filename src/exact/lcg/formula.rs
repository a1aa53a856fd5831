//! "An automaton of this many states fits some of the words", as element constraints.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Basis;
use super::experiments::{Experiment, Experiments, History};
use super::recorder::Recorder;
use super::solver::Solver;
use super::store::{Values, Var};
use crate::automaton::{Automaton, State};
use crate::bits::{below, members};
use crate::colouring::Colouring;
use crate::merging::{NO_NODE, Node, ROOT};
use crate::sample::Symbol;

/// How many times sooner the search turns to an answer than to a transition or a node. Answers say what a state
/// is like. That rules it out for most nodes at once, however the words get there.
const ANSWERS_FIRST: f64 = 100.0;

/// A table of targets for each symbol, a table of answers for each experiment, and a variable for each node.
///
/// Certificates refer to its variables and constraints by number, so their order is part of that format.
pub(super) struct Formula<'a> {
    pub solver: Solver,
    states: usize,
    colouring: &'a Colouring<'a>,
    experiments: Arc<Experiments<'a>>,
    /// Nodes that all conflict. Member `i` is in state `i`.
    clique: Vec<Node>,
    variables: FxHashMap<Node, Var>,
    constants: Vec<Var>,
}

impl<'a> Formula<'a> {
    pub fn new(
        experiments: Arc<Experiments<'a>>,
        states: usize,
        clique: Vec<Node>,
        recorder: Option<Recorder>,
    ) -> Self {
        let Basis { colouring, labels } = experiments.basis;
        let symbols = colouring.tree().symbols();
        let mut tables = vec![(below(states), 1.0); symbols];
        for &experiment in &experiments.all {
            tables.push(match experiment {
                Experiment::Label(slot) => (below(labels[slot].len().max(1)), ANSWERS_FIRST),
                Experiment::After(_, rest) => tables[symbols + rest],
            });
        }
        let mut solver = Solver::new(&tables, states, recorder);
        let constants = (0..Values::BITS).map(|value| solver.variable(1 << value, 0.0)).collect();
        let variables = FxHashMap::default();
        let mut formula = Formula { solver, states, colouring, experiments, clique, variables, constants };
        for (number, experiment) in formula.experiments.all.clone().into_iter().enumerate() {
            let Experiment::After(symbol, rest) = experiment else { continue };
            for state in 0..states {
                let (target, answer) = (formula.entry(symbol as usize, state), formula.entry(symbols + number, state));
                formula.solver.element(target, symbols + rest, answer);
            }
        }
        // The states beyond the clique's are interchangeable, so they can be sorted by their answers.
        (formula.clique.len() + 1..states).for_each(|state| formula.order(state, &tables));
        formula.add(formula.clique.clone().into_iter().chain([ROOT]));
        formula
    }

    fn entry(&self, table: usize, state: usize) -> Var {
        (table * self.states + state) as Var
    }

    /// Puts the answers of `state` no earlier, in dictionary order, than those of the state before.
    fn order(&mut self, state: usize, tables: &[(Values, f64)]) {
        const NO: Values = 1;
        const YES: Values = 2;
        let mut tied = self.solver.variable(YES, 0.0);
        for table in self.experiments.keys.iter().map(|key| self.colouring.tree().symbols() + key) {
            let (first, second) = (self.entry(table, state - 1), self.entry(table, state));
            let still_tied = self.solver.variable(NO | YES, 1.0);
            for answer in members(tables[table].0) {
                let is_less = (first, below(answer));
                self.solver.clause(&[is_less, (second, !below(answer)), (tied, NO)]);
                self.solver.clause(&[(still_tied, YES), is_less, (second, !below(answer + 1)), (tied, NO)]);
            }
            tied = still_tied;
        }
    }

    /// Whether the path to `node` is in the formula.
    pub fn has(&self, node: Node) -> bool {
        self.variables.contains_key(&node)
    }

    /// Adds the paths to `nodes`.
    pub fn add(&mut self, nodes: impl IntoIterator<Item = Node>) {
        let tree = self.colouring.tree();
        for end in nodes {
            let path = std::iter::successors(Some(end), |&node| Some(tree.parent(node)));
            let missing: Vec<_> = path.take_while(|&node| node != NO_NODE && !self.has(node)).collect();
            missing.into_iter().rev().for_each(|node| self.add_child(node));
        }
    }

    fn add_child(&mut self, node: Node) {
        let tree = self.colouring.tree();
        let domain = match self.clique.iter().position(|&member| member == node) {
            Some(state) => 1 << state,
            None => {
                let barred =
                    self.clique.iter().enumerate().filter(|(_, member)| self.colouring.conflict(node, **member));
                barred.fold(below(self.states), |domain, (state, _)| domain & !(1 << state))
            }
        };
        let variable = self.solver.variable(domain, 1.0);
        self.variables.insert(node, variable);
        if node != ROOT {
            let (parent, symbol) = (self.variables[&tree.parent(node)], tree.column(node));
            self.solver.element(parent, symbol as usize, variable);
            if let Some(recorder) = self.solver.recorder() {
                recorder.proof().prefix(variable, parent, symbol);
            }
        }
        for number in 0..self.experiments.all.len() {
            if let Some(answer) = self.experiments.answer(node, number) {
                self.solver.element(variable, tree.symbols() + number, self.constants[answer]);
            }
        }
    }

    /// Adds the conflicts so far, as far as they were about the states beyond the clique.
    pub fn add_to(&self, history: &mut History) {
        for number in 0..self.experiments.all.len() {
            let entries = (self.clique.len()..self.states)
                .map(|state| self.entry(self.colouring.tree().symbols() + number, state));
            *history.entry(self.experiments.spelt(number)).or_default() +=
                entries.map(|entry| self.solver.involvement[entry as usize]).sum::<u64>();
        }
    }

    /// The automaton with the transitions of the solution that was just found.
    pub fn candidate(&self) -> Automaton {
        let tree = self.colouring.tree();
        let row = |state| (0..tree.symbols() as Symbol).map(move |symbol| self.entry(symbol as usize, state));
        let table: Vec<State> = (0..self.states).flat_map(row).map(|entry| self.solver.value(entry)).collect();
        Automaton::fit(tree.sample(), self.states, self.solver.value(self.variables[&ROOT]), &table)
    }
}

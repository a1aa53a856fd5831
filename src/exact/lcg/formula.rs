//! "An automaton of this many states fits some of the words", as element constraints.

use rustc_hash::FxHashMap;

use super::guide::Experiment;
use super::solver::Solver;
use super::store::{Values, Var};
use crate::automaton::{Automaton, State};
use crate::bits::{below, members};
use crate::colouring::Colouring;
use crate::merging::{NO_NODE, Node, ROOT};
use crate::proof::Derivation;
use crate::sample::{Label, Symbol};

/// How many times sooner the search turns to an answer than to a transition or a node. Answers say what a state
/// is like. That rules it out for most nodes at once, however the words get there.
const ANSWERS_FIRST: f64 = 100.0;

/// A table of targets for each symbol, a table of answers for each experiment, and a variable for each node.
///
/// Certificates refer to its variables and constraints by number, so their order is part of that format.
pub(super) struct Formula<'a> {
    pub solver: Solver,
    pub states: usize,
    colouring: &'a Colouring<'a>,
    /// By slot, the labels that the sample has there. An answer is a position in one of these lists.
    labels: &'a [Vec<Label>],
    experiments: Vec<Experiment>,
    /// Nodes that all conflict. Member `i` is in state `i`.
    clique: Vec<Node>,
    variables: FxHashMap<Node, Var>,
    constants: Vec<Var>,
}

impl<'a> Formula<'a> {
    /// The size must be at least the clique's, and it and each slot's count of labels at most 64.
    pub fn new(
        colouring: &'a Colouring<'a>,
        labels: &'a [Vec<Label>],
        states: usize,
        experiments: Vec<Experiment>,
        clique: Vec<Node>,
        records: bool,
    ) -> Self {
        let symbols = colouring.tree().symbols();
        let mut tables = vec![(below(states), 1.0); symbols];
        for &experiment in &experiments {
            tables.push(match experiment {
                Experiment::Label(slot) => (below(labels[slot].len().max(1)), ANSWERS_FIRST),
                Experiment::After(_, rest) => tables[symbols + rest],
            });
        }
        let mut solver = Solver::new(&tables, states);
        let longer = experiments.iter().filter_map(|&experiment| match experiment {
            Experiment::Label(_) => None,
            Experiment::After(symbol, rest) => Some((symbol, rest)),
        });
        solver.proof = records.then(|| Derivation::new(colouring, &clique, longer.collect()));
        let constants = (0..Values::BITS).map(|value| solver.variable(1 << value, 0.0)).collect();
        let variables = FxHashMap::default();
        let mut formula = Formula { solver, states, colouring, labels, experiments, clique, variables, constants };
        for (number, experiment) in formula.experiments.clone().into_iter().enumerate() {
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
        for (table, &(domain, _)) in tables.iter().enumerate().skip(self.colouring.tree().symbols()) {
            let (first, second) = (self.entry(table, state - 1), self.entry(table, state));
            let still_tied = self.solver.variable(NO | YES, 1.0);
            for answer in members(domain) {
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
            if let Some(proof) = self.solver.derivation() {
                proof.prefix(parent, symbol);
            }
        }
        for number in 0..self.experiments.len() {
            if let Some(answer) = self.answer(node, number) {
                self.solver.element(variable, tree.symbols() + number, self.constants[answer]);
            }
        }
    }

    /// What the sample says of an experiment at `node`, if anything.
    fn answer(&self, mut node: Node, mut experiment: usize) -> Option<usize> {
        loop {
            match self.experiments[experiment] {
                Experiment::After(symbol, rest) => {
                    (node, experiment) = (self.colouring.tree().child(node, symbol)?, rest)
                }
                Experiment::Label(slot) => {
                    let (_, _, label) = self.colouring.demands(node).find(|demand| demand.0 == slot)?;
                    return self.labels[slot].binary_search(&label).ok();
                }
            }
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

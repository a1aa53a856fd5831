//! The checker of nogoods. It states the constraints afresh, and applies only those that the proof names.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::checker::check_clique;
use super::hypothesis::{Hypothesis, ROOT};
use super::nogoods::{FACTS, LEMMA, Nogoods, PREFIX};
use super::steps::Numbers;
use super::tree::Text;
use crate::sample::{Label, Sample};

/// A variable, and the values that would make the literal true.
type Literal = (usize, u64);

struct Checker<'a> {
    terms: &'a Nogoods,
    tree: Hypothesis,
    states: usize,
    /// By slot, the sample's labels there.
    labels: Vec<Vec<Label>>,
    members: Vec<u32>,
    domains: Vec<u64>,
    /// The node of each variable that is the state after a prefix.
    nodes: FxHashMap<usize, u32>,
    /// The first of 64 variables with one value each.
    constants: usize,
    /// An index, a table and a value: the table's entry at the index is the value.
    elements: Vec<[usize; 3]>,
    order: Vec<Vec<Literal>>,
    lemmas: FxHashMap<u64, Vec<Literal>>,
    /// The domains that have changed, as they were.
    changes: Vec<Literal>,
    is_refuted: bool,
}

fn below(count: usize) -> u64 {
    u64::MAX.checked_shr(64 - count as u32).unwrap_or(0)
}

impl Nogoods {
    /// Checks, as the text comes, that no automaton of at most `states` states fits with no errors.
    pub fn check(&self, sample: &Sample, states: usize, text: Text) -> Result<(), String> {
        let tree = Hypothesis::new(sample.kind(), sample.alphabet().len(), &sample.words().collect::<Vec<_>>(), 0);
        check_clique(&tree, &self.clique.prefixes, &self.clique.suffixes)?;
        let (mut checker, mut numbers, mut record) =
            (Checker::new(self, sample, tree, states), Numbers::default(), vec![]);
        text(&mut |piece| {
            for &character in piece.as_bytes() {
                checker = checker.take().and_then(|mut checker| {
                    record.extend(numbers.read(character)?);
                    if record.get(1).is_some_and(|&count| count == record.len() as u64 - 2) {
                        checker.take(record[0], &record[2..])?;
                        record.clear();
                    }
                    Some(checker)
                });
            }
        });
        match checker {
            None => Err("a step is damaged or does not follow".into()),
            Some(checker) => checker.is_refuted.then_some(()).ok_or("the steps end before a contradiction".into()),
        }
    }
}

impl<'a> Checker<'a> {
    fn new(terms: &'a Nogoods, sample: &Sample, tree: Hypothesis, states: usize) -> Option<Box<Self>> {
        let symbols = tree.symbols as usize;
        let mut labels = vec![BTreeSet::new(); if tree.mealy { symbols } else { 1 }];
        for word in sample.words() {
            for (length, label) in word.observations() {
                labels[if tree.mealy { word.symbols[length - 1] as usize } else { 0 }].insert(label);
            }
        }
        let is_small = labels.iter().all(|labels| labels.len() <= 64) && terms.experiments.len() <= 4096;
        (is_small && (terms.clique.prefixes.len().max(1)..=64).contains(&states)).then_some(())?;
        let node_of = |prefix: &Vec<u32>| {
            prefix.iter().try_fold(ROOT, |node, &symbol| tree.child(node, Some(symbol).filter(|&s| s < tree.symbols)?))
        };
        let members = terms.clique.prefixes.iter().map(node_of).collect::<Option<_>>()?;

        let mut tables = vec![below(states); symbols];
        tables.extend(labels.iter().map(|labels| below(labels.len().max(1))));
        let mut elements = Vec::new();
        for &(symbol, rest) in &terms.experiments {
            let (own, rest) = (tables.len(), rest.checked_add(symbols).filter(|_| symbol < tree.symbols)?);
            tables.push(*tables.get(rest)?);
            elements.extend((0..states).map(|state| [symbol as usize * states + state, rest, own * states + state]));
        }
        let mut domains: Vec<_> = tables.iter().flat_map(|&domain| std::iter::repeat_n(domain, states)).collect();
        let constants = domains.len();
        domains.extend((0..64).map(|value| 1 << value));

        // Any automaton can have its states beyond the clique's sorted by their answers. A variable for each
        // two neighbours and each table is 1 if they have the same answers in the tables before it.
        let (mut order, experiments) = (Vec::new(), tables.len() - symbols);
        let keys: IndexSet<_> = terms.keys.iter().copied().chain(0..experiments).collect();
        (keys.len() == experiments).then_some(())?;
        for state in terms.clique.prefixes.len() + 1..states {
            domains.push(2);
            for table in keys.iter().map(|key| symbols + key) {
                let (second, tied) = (table * states + state, domains.len() - 1);
                domains.push(3);
                for answer in 0..tables[table].count_ones() as usize {
                    let unless = [(second - 1, below(answer)), (tied, 1)];
                    order.push([&unless[..], &[(second, !below(answer))]].concat());
                    order.push([&unless[..], &[(second, !below(answer + 1)), (tied + 1, 2)]].concat());
                }
            }
        }
        let labels = labels.into_iter().map(Vec::from_iter).collect();
        let (nodes, lemmas, changes) = Default::default();
        let mut checker = Box::new(Checker {
            terms,
            tree,
            states,
            labels,
            members,
            domains,
            nodes,
            constants,
            elements,
            order,
            lemmas,
            changes,
            is_refuted: false,
        });
        checker.add(ROOT, None);
        Some(checker)
    }

    /// Gives a node a variable, which follows from its parent's and a symbol, and has the node's answers.
    fn add(&mut self, node: u32, parent: Option<(usize, usize)>) {
        let (variable, mut domain) = (self.domains.len(), below(self.states));
        for (state, &member) in self.members.iter().enumerate() {
            if member == node {
                domain &= 1 << state;
            } else if self.tree.conflict(node, member) {
                domain &= !(1 << state);
            }
        }
        self.is_refuted |= domain == 0;
        self.domains.push(domain);
        self.nodes.insert(variable, node);
        self.elements.extend(parent.map(|(parent, symbol)| [parent, symbol, variable]));
        for experiment in 0..self.labels.len() + self.terms.experiments.len() {
            if let Some(answer) = self.answer(node, experiment) {
                self.elements.push([variable, self.tree.symbols as usize + experiment, self.constants + answer]);
            }
        }
    }

    fn answer(&self, mut node: u32, mut experiment: usize) -> Option<usize> {
        while let Some(longer) = experiment.checked_sub(self.labels.len()) {
            let (symbol, rest) = self.terms.experiments[longer];
            (node, experiment) = (self.tree.child(node, symbol)?, rest);
        }
        let holder = if self.tree.mealy { self.tree.child(node, self.tree.symbols + experiment as u32)? } else { node };
        self.labels[experiment].binary_search(&self.tree.label_of(holder)?).ok()
    }

    /// Takes a record, unless it is damaged or does not follow.
    fn take(&mut self, kind: u64, numbers: &[u64]) -> Option<()> {
        match (kind, numbers) {
            _ if self.is_refuted => {}
            (PREFIX, &[parent, symbol]) if symbol < self.tree.symbols.into() => {
                let node = self.tree.child(*self.nodes.get(&(parent as usize))?, symbol as u32)?;
                self.add(node, Some((parent as usize, symbol as usize)));
            }
            (FACTS, hints) => self.is_refuted = self.refutes(hints)?,
            (LEMMA, [number, length, rest @ ..]) => {
                let (literals, hints) = rest.split_at_checked(usize::try_from(*length).ok()?.checked_mul(2)?)?;
                let clause: Vec<_> = literals.chunks(2).map(|literal| (literal[0] as usize, literal[1])).collect();
                clause.iter().all(|literal| literal.0 < self.domains.len()).then_some(())?;
                self.changes.clear();
                let is_true = clause.iter().any(|&(variable, values)| self.empties(variable, !values));
                (is_true || self.refutes(hints)?).then_some(())?;
                self.changes.drain(..).rev().for_each(|(variable, domain)| self.domains[variable] = domain);
                self.lemmas.insert(*number, clause);
            }
            _ => return None,
        }
        Some(())
    }

    /// Leaves a variable only the values `kept`. Returns whether it has none.
    fn empties(&mut self, variable: usize, kept: u64) -> bool {
        self.changes.push((variable, self.domains[variable]));
        self.domains[variable] &= kept;
        self.domains[variable] == 0
    }

    /// Applies constraints in turn, and returns whether one of them fails.
    fn refutes(&mut self, hints: &[u64]) -> Option<bool> {
        for &hint in hints {
            let clause = match hint % 3 {
                0 if self.element_fails(*self.elements.get((hint / 3) as usize)?) => return Some(true),
                0 => continue,
                1 => self.order.get((hint / 3) as usize)?,
                _ => self.lemmas.get(&(hint / 3))?,
            };
            let mut open = clause.iter().copied().filter(|&(variable, values)| self.domains[variable] & values != 0);
            match (open.next(), open.next()) {
                (None, _) => return Some(true),
                (Some((variable, values)), None) => _ = self.empties(variable, values),
                _ => {}
            }
        }
        Some(false)
    }

    fn element_fails(&mut self, [index, table, value]: [usize; 3]) -> bool {
        let (mut rows, mut values, mut untried) = (0_u64, 0, self.domains[index]);
        while untried != 0 {
            let row = untried.trailing_zeros();
            untried &= untried - 1;
            let common = self.domains[table * self.states + row as usize] & self.domains[value];
            (rows, values) = (rows | u64::from(common != 0) << row, values | common);
        }
        self.empties(index, rows)
            || self.empties(value, values)
            || (rows.is_power_of_two() && self.empties(table * self.states + rows.trailing_zeros() as usize, values))
    }
}

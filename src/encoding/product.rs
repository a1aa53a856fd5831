//! The formula for demands that are given as automata. `encodings/product.md` explains each clause.

use serde::{Deserialize, Serialize};

use super::clauses::{Clauses, FALSE, Family, Lit, Sink, TRUE};
use crate::automaton::{Automaton, NO_STATE, State};
use crate::colouring::{Conflicts, Specification, Vertex};
use crate::sample::UNKNOWN;

/// How many vertices get clauses for the conflicts among them.
const HEAVY: usize = 300;

pub(crate) struct ProductFormula<'a> {
    product: &'a Specification,
    conflicts: Option<&'a Conflicts>,
    /// The vertices that take the first states.
    anchors: &'a [Vertex],
}

/// The variables that describe the automaton.
#[derive(Serialize, Deserialize)]
pub(crate) struct ProductVariables {
    pub count: Lit,
    /// By state, whether it is the initial one.
    initial: Vec<Lit>,
    /// By cell of the table, then by target.
    transitions: Vec<Vec<Lit>>,
}

impl<'a> ProductFormula<'a> {
    /// Anchors a clique if the conflicts are known, and else the initial vertex.
    pub fn new(product: &'a Specification, known: Option<(&'a Conflicts, &'a [Vertex])>) -> Self {
        ProductFormula { product, conflicts: known.map(|known| known.0), anchors: known.map_or(&[0], |known| known.1) }
    }

    fn is_barred(&self, vertex: Vertex, state: usize) -> bool {
        self.conflicts
            .zip(self.anchors.get(state))
            .is_some_and(|(conflicts, &anchor)| conflicts.between(anchor, vertex))
    }

    /// About how many clauses there are.
    pub fn estimate(&self, states: usize) -> f64 {
        let (product, size) = (self.product, states as f64);
        let barred =
            |vertex| (0..self.anchors.len().min(states)).filter(|&state| self.is_barred(vertex, state)).count();
        let of_vertex = |vertex| {
            let own = product.edges(vertex).count() as f64 * size + (product.table.labels_of(vertex).len() + 1) as f64;
            own * (states - barred(vertex)) as f64
        };
        let heavy = self.conflicts.map_or(0, |_| HEAVY.min(product.states()).pow(2) / 4) as f64;
        let free = states.saturating_sub(self.anchors.len()) as f64;
        let table = size * size * product.symbols() as f64 * (size / 2.0 + 4.0) + size * size;
        (0..product.states() as Vertex).map(of_vertex).sum::<f64>() + table + heavy * (free + size / 8.0)
    }

    /// Writes a formula that is satisfiable exactly when at most `states` states are enough.
    pub fn encode(&self, states: usize, sink: &mut impl Sink) -> ProductVariables {
        let (product, symbols, mut count) = (self.product, self.product.symbols(), 0);
        let out = &mut Clauses::new(sink, &mut count);
        if self.anchors.len() > states {
            out.add(Family::Conflict, []);
        }
        let mut row = |constant: &dyn Fn(usize) -> Option<Lit>| -> Vec<_> {
            (0..states).map(|state| constant(state).unwrap_or_else(|| out.fresh())).collect()
        };
        let fixed = |vertex, state| match self.anchors.get(state) {
            Some(&anchor) if anchor == vertex => Some(TRUE),
            _ => self.is_barred(vertex, state).then_some(FALSE),
        };
        let vertices = 0..product.states() as Vertex;
        let colours: Vec<_> = vertices.clone().map(|vertex| row(&|state| fixed(vertex, state))).collect();
        let starts_at_anchor = self.anchors.iter().position(|&anchor| anchor == 0);
        let initial = row(&|state| starts_at_anchor.map(|first| if state == first { TRUE } else { FALSE }));
        let transitions: Vec<_> = (0..states * symbols).map(|_| row(&|_| None)).collect();
        // By slot of a state, then by bit of its label, then by state.
        let bits = product.table.labels().len().next_power_of_two().ilog2() as usize;
        let labels: Vec<_> = (0..product.table.labels_of(0).len() * bits).map(|_| row(&|_| None)).collect();

        for targets in [&initial].into_iter().chain(&transitions) {
            out.add(Family::AtLeastOneTarget, targets.iter().copied());
            out.at_most_one(Family::AtMostOneTarget, targets, 0);
        }
        initial.iter().zip(&colours[0]).for_each(|(&starts, &takes)| out.add(Family::ChildColour, [-starts, takes]));
        for vertex in vertices {
            let own = &colours[vertex as usize];
            out.add(Family::AtLeastOneColour, own.iter().copied());
            for (state, &takes) in own.iter().enumerate().filter(|own| *own.1 != FALSE) {
                for (slot, &label) in product.table.labels_of(vertex).iter().enumerate().filter(|it| *it.1 != UNKNOWN) {
                    for (bit, row) in labels[slot * bits..][..bits].iter().enumerate() {
                        out.add(Family::Label, [-takes, if label >> bit & 1 == 1 { row[state] } else { -row[state] }]);
                    }
                }
                for (symbol, next) in product.edges(vertex) {
                    for (&leads, &follows) in
                        transitions[state * symbols + symbol as usize].iter().zip(&colours[next as usize])
                    {
                        // Otherwise the clause says nothing.
                        if follows != takes {
                            out.add(Family::ChildColour, [-takes, -leads, follows]);
                        }
                    }
                }
            }
            if out.sink.is_closed() {
                break;
            }
        }
        if let Some(conflicts) = self.conflicts {
            let mut heavy = conflicts.by_degree();
            heavy.truncate(HEAVY);
            for (index, &later) in heavy.iter().enumerate() {
                for &earlier in heavy[..index].iter().filter(|&&earlier| conflicts.between(earlier, later)) {
                    let both = colours[earlier as usize].iter().zip(&colours[later as usize]);
                    both.for_each(|(&one, &other)| out.add(Family::Conflict, [-one, -other]));
                }
            }
        }
        // After the anchors, states are numbered as the table first mentions them.
        for state in self.anchors.len() + 1..states {
            let mut before = FALSE;
            for targets in [&initial].into_iter().chain(&transitions) {
                out.add(Family::Symmetry, [-targets[state], before]);
                before = out.any(Family::Symmetry, [before, targets[state - 1]]);
            }
        }
        ProductVariables { count, initial, transitions }
    }
}

impl ProductVariables {
    /// The automaton of an assignment, if it describes one that fits.
    pub fn read(&self, product: &Specification, holds: impl Fn(Lit) -> bool) -> Option<Automaton> {
        let states = self.initial.len();
        let chosen = |row: &[Lit]| row.iter().take(states).position(|&literal| literal == TRUE || holds(literal));
        let table: Vec<_> = self.transitions.iter().map(|row| chosen(row).map_or(NO_STATE, |at| at as State)).collect();
        (table.len() == states * product.symbols())
            .then(|| product.fit(states, chosen(&self.initial)? as State, &table))?
    }
}

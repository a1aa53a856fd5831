//! Greedy upper bounds of any size: a closed cover of the vertices by sets with no conflict.

use fixedbitset::FixedBitSet;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::shared::{Graph, Shared};
use crate::automaton::{Automaton, NO_STATE, State};
use crate::colouring::Vertex;
use crate::exact::task::{Report, Task};
use crate::sample::Symbol;
use crate::{Error, Result};

pub(super) const NAME: &str = "cover";

/// Builds one cover after another, each with other random choices.
pub(super) struct Cover<'a> {
    shared: &'a Shared<'a>,
    random: Pcg64Mcg,
    draft: Option<Draft<'a>>,
    runs: u32,
}

impl<'a> Cover<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        Cover { shared, random: Pcg64Mcg::seed_from_u64(shared.options.effort.seed), draft: None, runs: 0 }
    }
}

impl Task for Cover<'_> {
    fn step(&mut self, allowance: u64) -> Result<Report> {
        let Shared { ledger, memory, product, .. } = *self.shared;
        let Some(graph) = self.shared.graph()? else { return Ok(Report::Retired) };
        let mut draft = self.draft.take().unwrap_or_else(|| {
            self.runs += 1;
            Draft::new(graph, self.runs.is_multiple_of(2), self.runs > 2)
        });
        draft.steps = 0;
        while draft.sets.len() < ledger.upper() {
            if draft.steps > 4 * allowance {
                memory.reserve(draft.sets.len() * (product.states() / 4 + 8 * product.symbols()))?;
                return Ok(Report::Worked(self.draft.insert(draft).steps / 4));
            } else if !draft.extend(&mut self.random) {
                ledger.offer(draft.finish()?, NAME)?;
                break;
            }
        }
        Ok(Report::Worked(draft.steps / 4))
    }

    fn outlay(&self) -> u64 {
        self.shared.graph_outlay()
    }
}

/// The vertices of a state, and those that conflict with them.
#[derive(Clone)]
struct Set {
    members: FixedBitSet,
    barred: FixedBitSet,
}

/// Vertices with no conflict have successors with none, so a new state is always a way on.
struct Draft<'a> {
    graph: &'a Graph<'a>,
    sets: Vec<Set>,
    transitions: Vec<State>,
    /// By cell, how many members of its state have an edge on its symbol.
    load: Vec<u32>,
    initial: State,
    noisy: bool,
    steps: u64,
}

impl<'a> Draft<'a> {
    /// Starts from the initial vertex, or from a state for each vertex of the clique.
    fn new(graph: &'a Graph<'a>, from_clique: bool, noisy: bool) -> Self {
        let (sets, transitions, load) = (Vec::new(), Vec::new(), Vec::new());
        let mut draft = Draft { graph, sets, transitions, load, initial: NO_STATE, noisy, steps: 0 };
        for &vertex in graph.clique.iter().filter(|_| from_clique) {
            let state = draft.add_state();
            draft.put(&[vertex], state, true);
        }
        draft
    }

    fn add_state(&mut self) -> State {
        let (none, symbols) = (FixedBitSet::with_capacity(self.graph.product.states()), self.graph.product.symbols());
        self.sets.push(Set { members: none.clone(), barred: none });
        self.transitions.resize(self.sets.len() * symbols, NO_STATE);
        self.load.resize(self.sets.len() * symbols, 0);
        self.sets.len() as State - 1
    }

    /// Gives the most loaded open transition the target that bars least. Returns false if the automaton is whole.
    fn extend(&mut self, random: &mut Pcg64Mcg) -> bool {
        let (product, noisy) = (self.graph.product, self.noisy);
        let mut noise = move || if noisy { random.random_range(1.0..2.0) } else { 1.0 };
        let open = (0..self.load.len()).rev().filter(|&cell| self.load[cell] > 0 && self.transitions[cell] == NO_STATE);
        let cell = open.map(|cell| (cell, f64::from(self.load[cell]) * noise())).max_by(|a, b| a.1.total_cmp(&b.1));
        let cell = cell.map(|best| best.0);
        self.steps += (100 + self.load.len()) as u64;
        let vertices: Vec<_> = match cell {
            None if self.initial != NO_STATE => return false,
            None => vec![0],
            Some(cell) => {
                let (members, symbol) = (self.sets[cell / product.symbols()].members.ones(), cell % product.symbols());
                members.filter_map(|vertex| product.table.next(vertex as Vertex, symbol as Symbol)).collect()
            }
        };
        let point =
            |draft: &mut Self, target| *cell.map_or(&mut draft.initial, |cell| &mut draft.transitions[cell]) = target;
        let mut best = (f64::MAX, None);
        for target in 0..self.sets.len() as State {
            point(self, target);
            let cost = self.put(&vertices, target, false).map_or(f64::MAX, |cost| cost as f64 * noise());
            if cost < best.0 {
                best = (cost, Some(target));
            }
        }
        let target = best.1.unwrap_or_else(|| self.add_state());
        point(self, target);
        self.put(&vertices, target, true);
        true
    }

    /// Puts vertices in a state, with all that follows, and takes them out again unless it is to `keep`
    /// them. Returns how much that adds to the sets, or `None` if two that conflict meet.
    fn put(&mut self, vertices: &[Vertex], state: State, keep: bool) -> Option<usize> {
        let Graph { product, conflicts, .. } = self.graph;
        self.steps += 2 + vertices.len() as u64;
        if vertices.iter().any(|&vertex| self.sets[state as usize].barred.contains(vertex as usize)) {
            return None;
        }
        let mut pending: Vec<_> = vertices.iter().map(|&vertex| (vertex, state as usize)).collect();
        let mut saved = rustc_hash::FxHashMap::default();
        while let Some(&(vertex, state)) =
            pending.last().filter(|&&(vertex, state)| !self.sets[state].barred[vertex as usize])
        {
            pending.pop();
            let set = &mut self.sets[state];
            if !set.members[vertex as usize] {
                saved.entry(state).or_insert_with(|| set.clone());
                set.members.insert(vertex as usize);
                set.barred.union_with(conflicts.of(vertex));
                self.steps += (20 + product.states() / 128 + product.symbols()) as u64;
                for (symbol, next) in product.edges(vertex) {
                    let cell = state * product.symbols() + symbol as usize;
                    self.load[cell] += u32::from(keep);
                    pending
                        .extend((self.transitions[cell] != NO_STATE).then(|| (next, self.transitions[cell] as usize)));
                }
            }
        }
        let size = |set: &Set| set.members.count_ones(..) + set.barred.count_ones(..);
        let cost =
            pending.is_empty().then(|| saved.iter().map(|(&state, old)| size(&self.sets[state]) - size(old)).sum());
        self.steps += (saved.len() * (60 + product.states() / 32)) as u64;
        if !keep {
            saved.into_iter().for_each(|(state, old)| self.sets[state] = old);
        }
        cost
    }

    fn finish(&self) -> Result<Automaton> {
        let fitted = self.graph.product.fit(self.sets.len(), self.initial, &self.transitions);
        fitted.ok_or_else(|| Error::Internal("the greedy cover does not fit".into()))
    }
}

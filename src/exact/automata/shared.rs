//! What the tasks of a search on automata share.

use std::cell::{OnceCell, RefCell};

use crate::Result;
use crate::colouring::{Conflicts, Specification, Vertex};
use crate::exact::ledger::Ledger;
use crate::exact::memory::Memory;
use crate::exact::options::Options;
use crate::exact::plan::Plan;
use crate::exact::tuning::Tuning;
use crate::proof::Refutation;
use crate::sample::Symbol;

const CLIQUE: &str = "clique";

/// The product, prepared for colouring.
pub(super) struct Graph<'a> {
    pub product: &'a Specification,
    pub conflicts: Conflicts,
    pub clique: Vec<Vertex>,
    /// By symbol, the source and target of each edge.
    edges: Vec<Vec<(Vertex, Vertex)>>,
}

impl Graph<'_> {
    pub fn edges_on(&self, symbol: Symbol) -> &[(Vertex, Vertex)] {
        &self.edges[symbol as usize]
    }
}

pub(super) struct Shared<'a> {
    pub product: &'a Specification,
    pub ledger: &'a Ledger<'a>,
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub tuning: &'a Tuning,
    pub memory: &'a Memory,
    /// Made on first use, since a few words may settle a large product sooner.
    graph: OnceCell<Option<Graph<'a>>>,
    /// The highest lower bound that has a proof, if proofs are wanted.
    proof: RefCell<Option<(usize, Refutation)>>,
}

impl<'a> Shared<'a> {
    pub fn new(
        product: &'a Specification,
        ledger: &'a Ledger<'a>,
        plan: &'a Plan,
        options: &'a Options,
        tuning: &'a Tuning,
        memory: &'a Memory,
    ) -> Self {
        Shared { product, ledger, plan, options, tuning, memory, graph: OnceCell::new(), proof: RefCell::default() }
    }

    /// The smallest and the largest size that are left to search, if any is.
    pub fn sizes(&self) -> Option<(usize, usize)> {
        let (lower, ceiling) = self.ledger.open()?;
        Some((lower.max(self.plan.min_states.min(ceiling)), ceiling))
    }

    /// About the work that [`Shared::graph`] will take.
    pub fn graph_outlay(&self) -> u64 {
        if self.graph.get().is_some() { 0 } else { Conflicts::cost(self.product).unwrap_or(0) / 16 }
    }

    /// The graph, unless the product is too large or the search is over. Making it gives the bound of its clique.
    pub fn graph(&self) -> Result<Option<&Graph<'a>>> {
        if self.graph.get().is_none() {
            let graph = self.ledger.timed(CLIQUE, || self.prepare());
            let graph = self.ledger.tolerate(graph)?.flatten();
            if let Some(Graph { clique, .. }) = self.graph.get_or_init(|| graph) {
                self.refute(clique.len() - 1, CLIQUE, || Some(Refutation::Clique(clique.clone())))?;
            }
        }
        Ok(self.graph.get().and_then(Option::as_ref))
    }

    fn prepare(&self) -> Result<Option<Graph<'a>>> {
        let product = self.product;
        if Conflicts::cost(product).is_none() {
            return Ok(None);
        }
        // It is kept to the end of the search.
        std::mem::forget(self.memory.reserve(product.states() * (product.states() / 8 + 16 * product.symbols()))?);
        let Some(conflicts) = Conflicts::new(product, &self.ledger.stop) else { return Ok(None) };
        let mut edges = vec![Vec::new(); product.symbols()];
        for from in 0..product.states() as Vertex {
            product.edges(from).for_each(|(symbol, to)| edges[symbol as usize].push((from, to)));
        }
        Ok(Some(Graph { product, clique: conflicts.clique(), conflicts, edges }))
    }

    /// Tells the ledger that `states` states are too few, and keeps the proof if it is wanted and the best.
    pub fn refute(&self, states: usize, task: &'static str, proof: impl FnOnce() -> Option<Refutation>) -> Result<()> {
        if self.wants_proof_of(states + 1)
            && let Some(proof) = proof()
        {
            self.proof.replace(Some((states + 1, proof)));
        }
        self.ledger.refute(states, task)
    }

    pub fn wants_proof_of(&self, bound: usize) -> bool {
        self.options.certificate && bound > self.proof.borrow().as_ref().map_or(1, |best| best.0)
    }

    pub fn take_proof(&self) -> Option<(usize, Refutation)> {
        self.proof.take()
    }
}

//! The conflict graph, and cliques in it.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::constraints::Colouring;
use crate::merging::Node;

/// Which of some nodes of a prefix tree can never share a colour.
#[derive(Clone, Debug)]
pub struct ConflictGraph {
    nodes: Vec<Node>,
    neighbours: Vec<FixedBitSet>,
}

impl Colouring<'_> {
    /// The conflicts among the `size` nodes that most words pass through. The lightest are left out if
    /// very long words make the walks too costly.
    pub fn conflict_graph(&self, size: usize) -> ConflictGraph {
        self.conflicts_among(self.heaviest(size))
    }

    /// The conflicts among some nodes, which come heaviest first.
    pub(crate) fn conflicts_among(&self, mut nodes: Vec<Node>) -> ConflictGraph {
        const MOST_STEPS: u64 = 20_000_000;
        let mut neighbours = vec![FixedBitSet::with_capacity(nodes.len()); nodes.len()];
        let (mut pending, mut steps) = (Vec::new(), 0);
        let mut known = FxHashMap::default();
        let mut taken = 0;
        while taken < nodes.len() && steps < MOST_STEPS {
            for earlier in 0..taken {
                let (one, other) = (nodes[earlier], nodes[taken]);
                let classes = (self.class(one), self.class(other));
                if *known.entry(classes).or_insert_with(|| self.clash(one, other, &mut pending, &mut steps).is_some()) {
                    neighbours[earlier].insert(taken);
                    neighbours[taken].insert(earlier);
                }
            }
            taken += 1;
        }
        nodes.truncate(taken);
        neighbours.truncate(taken);
        ConflictGraph { nodes, neighbours }
    }
}

impl ConflictGraph {
    /// The nodes of the graph, heaviest first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Each pair that conflicts, once.
    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> {
        self.neighbours.iter().enumerate().flat_map(move |(one, neighbours)| {
            neighbours
                .ones()
                .take_while(move |&other| other < one)
                .map(move |other| (self.nodes[other], self.nodes[one]))
        })
    }

    /// Many nodes that all conflict with each other: no automaton has fewer states than that.
    ///
    /// It is the best of greedy runs from the first nodes, each step taking the node that leaves
    /// most to choose from.
    pub fn clique(&self) -> Vec<Node> {
        const STARTS: usize = 64;
        let grow = |first: usize| {
            let mut members = vec![first];
            let mut open = self.neighbours[first].clone();
            while let Some(next) = open.ones().rev().max_by_key(|&node| self.neighbours[node].intersection_count(&open))
            {
                members.push(next);
                open.intersect_with(&self.neighbours[next]);
            }
            members
        };
        let mut best = (0..self.nodes.len().min(STARTS)).rev().map(grow).max_by_key(Vec::len).unwrap_or_default();
        best.sort_unstable();
        best.into_iter().map(|index| self.nodes[index]).collect()
    }
}

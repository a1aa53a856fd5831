//! The conflict graph, and cliques in it.

use fixedbitset::FixedBitSet;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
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

    /// The clique of most `merit` that tabu search meets. A move adds a node, or else swaps one in for a member.
    pub(crate) fn best_clique<M: PartialOrd>(&self, merit: impl Fn(&[Node]) -> M) -> Vec<Node> {
        const MOVES_A_NODE: usize = 6;
        let (count, mut random) = (self.nodes.len(), Pcg64Mcg::seed_from_u64(0));
        // By node, how many members it does not conflict with, and the move until which it may not enter.
        let (mut misses, mut barred) = (vec![0_u32; count], vec![0; count]);
        let (mut members, mut best, mut open) = (Vec::<usize>::new(), self.clique(), Vec::new());
        for now in 1..MOVES_A_NODE * count {
            open.clear();
            open.extend((0..count).filter(|&node| misses[node] <= 1 && barred[node] < now));
            if open.iter().any(|&node| misses[node] == 0) {
                open.retain(|&node| misses[node] == 0);
            } else if open.is_empty() || random.random_ratio(1, 100) {
                open = (0..count).filter(|node| !members.contains(node)).collect();
            }
            // The heavier of two.
            let Some(&new) = open.choose(&mut random).min(open.choose(&mut random)) else { break };
            for old in members.extract_if(.., |&mut member| !self.neighbours[new].contains(member)) {
                self.neighbours[old].zeroes().take_while(|&node| node < count).for_each(|node| misses[node] -= 1);
                barred[old] = now + random.random_range(7..12);
            }
            self.neighbours[new].zeroes().take_while(|&node| node < count).for_each(|node| misses[node] += 1);
            barred[new] = usize::MAX;
            members.push(new);
            let clique: Vec<_> = members.iter().map(|&member| self.nodes[member]).collect();
            if merit(&clique) > merit(&best) {
                best = clique;
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::members;
    use crate::{Generator, Kind, PrefixTree};

    #[test]
    fn tabu_search_finds_the_largest_clique_of_a_small_graph() {
        for seed in 0..40 {
            let mut generator = Generator::new(seed);
            let target = generator.target(Kind::Mealy, 9, 3, 2).unwrap();
            let sample = generator.walks(&target, 30, 8).unwrap();
            let tree = PrefixTree::new(&sample).unwrap();
            let graph = Colouring::new(&tree).conflict_graph(14);
            let is_clique = |set: &u64| {
                members(*set)
                    .all(|one| members(*set).all(|other| one == other || graph.neighbours[one].contains(other)))
            };
            let found = graph.best_clique(<[Node]>::len);
            let set = (0..).zip(&graph.nodes).map(|(bit, node)| u64::from(found.contains(node)) << bit).sum();
            let largest = (0..1 << graph.nodes.len()).filter(is_clique).map(u64::count_ones).max();
            assert!(is_clique(&set), "seed {seed}");
            assert_eq!(Some(found.len() as u32), largest, "seed {seed}");
        }
    }
}

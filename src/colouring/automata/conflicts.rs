//! Which vertices of a specification can never share a state, and cliques of them.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::Vertex;
use super::product::agreed;
use super::specification::Specification;
use crate::Stop;
use crate::sample::Symbol;

/// Two vertices conflict if one word leads from them to different labels. Any set of vertices with
/// no conflict among them can share a state, as far as they alone are concerned.
pub(crate) struct Conflicts {
    rows: Vec<FixedBitSet>,
    /// By vertex, the symbol and source of each edge into it, in order.
    pub incoming: Vec<Vec<(Symbol, Vertex)>>,
}

impl Conflicts {
    /// The most steps that finding them can take, unless that is too many.
    pub fn cost(product: &Specification) -> Option<u64> {
        let steps = (product.states() as u64).pow(2).saturating_mul(product.symbols().max(4) as u64);
        (steps <= 400_000_000).then_some(steps)
    }

    /// All of them, unless the specification is too large or `stop` comes first.
    pub fn new(product: &Specification, stop: &Stop) -> Option<Self> {
        Self::cost(product)?;
        let (count, labels) = (product.states(), |vertex| product.table.labels_of(vertex));
        let mut incoming = vec![Vec::new(); count];
        for from in 0..count as Vertex {
            product.edges(from).for_each(|(symbol, to)| incoming[to as usize].push((symbol, from)));
        }
        incoming.iter_mut().for_each(|edges| edges.sort_unstable());
        let mut rows = vec![FixedBitSet::with_capacity(count); count];
        let mut add = |one: Vertex, other: Vertex, pending: &mut Vec<_>| {
            if !rows[one as usize].put(other as usize) {
                rows[other as usize].insert(one as usize);
                pending.push((one, other));
            }
        };
        let is_labelled = |&vertex: &Vertex| labels(vertex).iter().any(|&label| label != crate::sample::UNKNOWN);
        let labelled: Vec<_> = (0..count as Vertex).filter(is_labelled).collect();
        let (mut pending, mut steps) = (Vec::new(), 0_u32);
        for (index, &later) in labelled.iter().enumerate() {
            for &earlier in &labelled[..index] {
                if labels(later).iter().zip(labels(earlier)).any(|(&one, &other)| agreed(one, other).is_none()) {
                    add(later, earlier, &mut pending);
                }
            }
            while let Some((one, other)) = pending.pop() {
                let mut others = &incoming[other as usize][..];
                for &(symbol, from) in &incoming[one as usize] {
                    others = &others[others.iter().take_while(|edge| edge.0 < symbol).count()..];
                    others.iter().take_while(|edge| edge.0 == symbol).for_each(|edge| add(from, edge.1, &mut pending));
                }
                steps += 1;
                if steps % 4096 == 0 && stop.is_stopped() {
                    return None;
                }
            }
        }
        Some(Conflicts { rows, incoming })
    }

    pub fn of(&self, vertex: Vertex) -> &FixedBitSet {
        &self.rows[vertex as usize]
    }

    pub fn between(&self, one: Vertex, other: Vertex) -> bool {
        self.of(one).contains(other as usize)
    }

    /// Whether `vertices` exist and all conflict with each other.
    pub fn is_clique(&self, vertices: &[Vertex]) -> bool {
        let is_apart = |(index, &vertex): (usize, &Vertex)| {
            (vertex as usize) < self.rows.len() && vertices[..index].iter().all(|&other| self.between(vertex, other))
        };
        vertices.iter().enumerate().all(is_apart)
    }

    /// The vertices, those with most conflicts first.
    pub fn by_degree(&self) -> Vec<Vertex> {
        let mut vertices: Vec<_> = (0..self.rows.len() as Vertex).collect();
        vertices.sort_by_cached_key(|&vertex| Reverse(self.of(vertex).count_ones(..)));
        vertices
    }

    /// Many vertices that all conflict with each other: no automaton has fewer states than that.
    ///
    /// It is the best of some greedy runs, each step taking the vertex that leaves most to choose from.
    pub fn clique(&self) -> Vec<Vertex> {
        const MOST_STEPS: usize = 20_000_000;
        let (order, words) = (self.by_degree(), self.rows.len().div_ceil(64));
        let (mut best, mut steps) = (Vec::new(), 0);
        for &first in order.iter().take(256) {
            let (mut members, mut open) = (vec![first], self.of(first).clone());
            while steps < 4 * MOST_STEPS && members.len() + open.count_ones(..) >= best.len() {
                steps += open.count_ones(..) * words;
                let choices = open.ones().rev().map(|vertex| vertex as Vertex);
                let Some(next) = choices.max_by_key(|&vertex| self.of(vertex).intersection_count(&open)) else { break };
                members.push(next);
                open.intersect_with(self.of(next));
            }
            // Where choosing takes too long, the rest go by degree.
            for &next in &order {
                if open.contains(next as usize) {
                    members.push(next);
                    open.intersect_with(self.of(next));
                }
            }
            // Of two as large, that with more conflicts leaves less to search.
            let worth =
                |clique: &[Vertex]| (clique.len(), clique.iter().map(|&it| self.of(it).count_ones(..)).sum::<usize>());
            if worth(&members) > worth(&best) {
                best = members;
            }
            if steps > MOST_STEPS {
                break;
            }
        }
        best
    }
}

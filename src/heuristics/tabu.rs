//! Tabu search over NFAs of a fixed size. A move toggles one edge.
//!
//! Under a fixed fitness, an NFA has ordinary states and one accepting state that only λ-edges enter.
//! Sixty-four moves are scored in one pass over the prefix tree, one in each bit of a word.

mod weighted;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::weighted::WeightedWalk;
use super::effort::build;
use super::{Algorithm, Effort, Learner};
use crate::automaton::{Model, Nfa, State};
use crate::merging::{PrefixTree, Prefixes, ROOT};
use crate::sample::{ACCEPT, Sample, Symbol};
use crate::{Error, Result, Stop, setting};

/// What tabu search maximises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Fitness {
    /// The number of words labelled correctly.
    Plain,
    /// The two classes weigh the same, and a positive word that can be read to its end earns a part.
    Balanced,
    /// A word weighs more the longer it stays wrong. The NFA has no λ-edges, and any of its states may accept.
    #[default]
    Weighted,
}

/// Tabu search. It returns the best NFA that it met, which may be inconsistent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tabu {
    /// States of the NFA, the accepting one included; by default it tries 2 to 10.
    pub states: Option<usize>,
    /// For how many moves a toggled edge stays as it is; by default 1 if words are weighted, else an eighth of the edges.
    pub tabu_length: Option<usize>,
    /// Moves with no new record before a restart; thousands of them if words are weighted.
    pub patience: usize,
    /// Moves at each size; by default as many as fit a fixed amount of work.
    pub iterations: Option<usize>,
    /// What to maximise.
    pub fitness: Fitness,
}

impl Default for Tabu {
    fn default() -> Self {
        Tabu { states: None, tabu_length: None, patience: 60, iterations: None, fitness: Fitness::default() }
    }
}

/// Word operations at each size: about a tenth of a second.
const WORK: usize = 120_000_000;

impl Tabu {
    pub(crate) const MOST_STATES: usize = weighted::MOST_STATES;

    /// The search under [`Fitness::Weighted`], for a caller that chooses the sizes and the turns.
    pub(crate) fn weighted_walk<'a>(&self, sample: &'a Sample, seed: u64) -> WeightedWalk<'a> {
        let [tabu_length, patience] = [self.tabu_length.unwrap_or(1), self.patience].map(|moves| moves as u64);
        WeightedWalk::new(sample, tabu_length, patience.saturating_mul(1000), seed)
    }

    /// Fails if the length that was asked for would forbid every move.
    fn check_length(&self, edges: usize) -> Result<()> {
        if self.states.is_some() && self.tabu_length.is_some_and(|length| length >= edges) {
            return Err(Error::Options(format!("{} must be below the {edges} possible edges", setting("tabu_length"))));
        }
        Ok(())
    }

    fn learn_weighted(
        &self,
        sample: &Sample,
        sizes: RangeInclusive<usize>,
        effort: &Effort,
        stop: &Stop,
    ) -> Result<Nfa> {
        let mut walk = self.weighted_walk(sample, effort.seed);
        effort.afford(walk.footprint(*sizes.end()))?;
        let mut best: Option<(usize, Nfa)> = None;
        for states in sizes {
            let edges = states * (states * sample.alphabet().len() + 1);
            self.check_length(edges)?;
            walk.begin(states, best.as_ref().map(|best| &best.1));
            let until = walk.work() + (WORK / 12 * if self.states.is_some() { 8 } else { 1 }) as u64;
            // A small size has few automata, so that more moves would only repeat.
            let mut moves = 0..self.iterations.unwrap_or(20_usize.saturating_mul(edges.saturating_pow(2)));
            loop {
                if best.as_ref().is_none_or(|best| walk.errors() < best.0) {
                    best = Some((walk.errors(), walk.nfa()));
                }
                let has_work = self.iterations.is_some() || walk.work() < until;
                if walk.errors() == 0 || !has_work || moves.next().is_none() || !walk.step(stop) {
                    break;
                }
            }
            if stop.is_stopped() || walk.errors() == 0 {
                break;
            }
        }
        Ok(best.expect("at least one size").1)
    }
}

impl Learner for Tabu {
    fn learn(&self, sample: &Sample, effort: &Effort) -> Result<Model> {
        const MOST_CELLS: usize = 100_000_000;
        Algorithm::Tabu.check(sample)?;
        let sizes = match self.states {
            Some(states @ 2..=64) => states..=states,
            Some(_) => return Err(Error::Options(format!("{} must be from 2 to 64", setting("states")))),
            None => 2..=10,
        };
        let (stop, prefixes) = (effort.start()?, Prefixes::of(sample));
        if self.fitness == Fitness::Weighted {
            // The tree names the lines of words that contradict each other.
            effort.afford(prefixes.tree_bytes())?;
            build(prefixes, &stop)?;
            return self.learn_weighted(sample, sizes, effort, &stop).map(Model::Nfa);
        }
        let cells = prefixes.nodes() * sizes.end();
        if cells > MOST_CELLS {
            return Err(Error::Limit(format!(
                "tabu is limited to {MOST_CELLS} prefixes times states: use fewer words, or lower {}",
                setting("states")
            )));
        }
        effort.afford(prefixes.tree_bytes() + 8 * cells + 9 * sizes.end().pow(2) * sample.alphabet().len())?;
        let tree = build(prefixes, &stop)?;
        let mut random = Pcg64Mcg::seed_from_u64(effort.seed);
        let mut best: Option<(usize, Nfa)> = None;
        for states in sizes {
            let mut walk = Walk::new(&tree, states, self.fitness);
            let edges = walk.edges.len();
            self.check_length(edges)?;
            let length = self.tabu_length.unwrap_or(edges / 8 + 1).min(edges - 1);
            let pass = tree.capacity() * (states * states + 10) * edges.div_ceil(64) + 30 * edges;
            // A small size has few automata, so that more moves would only repeat.
            let usual = (WORK / pass * if self.states.is_some() { 8 } else { 1 }).clamp(1, 20 * edges * edges);
            let found = walk.search(self.iterations.unwrap_or(usual), length, self.patience, &mut random, &stop);
            best = best.into_iter().chain([found]).min_by_key(|found| found.0);
            if stop.is_stopped() || best.as_ref().is_some_and(|best| best.0 == 0) {
                break;
            }
        }
        Ok(Model::Nfa(best.expect("at least one size").1))
    }
}

/// How an NFA does on the sample.
#[derive(Clone, Copy)]
struct Score {
    fitness: f64,
    errors: usize,
}

/// Sixty-four counters, with bit `i` of each in word `i`.
#[derive(Default)]
struct Counters([u64; 32]);

impl Counters {
    fn add(&mut self, mut carry: u64) {
        for digit in &mut self.0 {
            if carry == 0 {
                break;
            }
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }

    fn get(&self, lane: usize) -> f64 {
        self.0.iter().rev().fold(0, |count, digit| 2 * count + (digit >> lane & 1)) as f64
    }
}

struct Walk<'a> {
    tree: &'a PrefixTree<'a>,
    fitness: Fitness,
    ordinary: usize,
    /// By source, symbol and target, then the λ-edges by source.
    edges: Vec<bool>,
    /// By node and state, the moves after which the node's prefix can reach the state.
    reach: Vec<u64>,
    recent: VecDeque<usize>,
}

impl<'a> Walk<'a> {
    fn new(tree: &'a PrefixTree<'a>, states: usize, fitness: Fitness) -> Self {
        let ordinary = states - 1;
        let edges = vec![false; ordinary * ordinary * tree.symbols() + ordinary];
        Walk { tree, fitness, ordinary, edges, reach: vec![0; tree.capacity() * ordinary], recent: VecDeque::new() }
    }

    /// The errors and the NFA of the best point in `moves` moves.
    fn search(
        &mut self,
        moves: usize,
        length: usize,
        patience: usize,
        random: &mut Pcg64Mcg,
        stop: &Stop,
    ) -> (usize, Nfa) {
        let mut best = (self.scores(self.edges.len())[0].errors, self.nfa());
        let (mut record, mut stale) = (f64::MIN, 0);
        for _ in 0..moves {
            if best.0 == 0 {
                break;
            }
            let Some(score) = self.step(length, record, &mut || random.random(), stop) else { break };
            if score.errors < best.0 {
                best = (score.errors, self.nfa());
            }
            stale = if score.fitness > record { 0 } else { stale + 1 };
            record = record.max(score.fitness);
            if stale > patience {
                let density = 1.0 / self.ordinary.max(2) as f64;
                self.edges.iter_mut().for_each(|edge| *edge = random.random_bool(density));
                (record, stale) = (f64::MIN, 0);
            }
        }
        best
    }

    /// Makes the best move that is not tabu, or that beats `record`. `lot` settles ties.
    fn step(&mut self, length: usize, record: f64, lot: &mut dyn FnMut() -> u32, stop: &Stop) -> Option<Score> {
        let mut best: Option<(Score, u32, usize)> = None;
        for first in (0..self.edges.len()).step_by(64) {
            if stop.is_stopped() {
                return None;
            }
            for (edge, score) in (first..self.edges.len()).zip(self.scores(first)) {
                let drawn = lot();
                let allowed = score.fitness > record || !self.recent.contains(&edge);
                if allowed && best.is_none_or(|held| (score.fitness, drawn) > (held.0.fitness, held.1)) {
                    best = Some((score, drawn, edge));
                }
            }
        }
        let (score, _, edge) = best?;
        self.edges[edge] ^= true;
        self.recent.push_front(edge);
        self.recent.truncate(length);
        Some(score)
    }

    /// The scores after toggling each of the 64 edges from `first` on.
    fn scores(&mut self, first: usize) -> [Score; 64] {
        let (tree, ordinary) = (self.tree, self.ordinary);
        let lanes = |(edge, &present): (usize, &bool)| if present { u64::MAX } else { 0 } ^ 1_u64.checked_shl(edge.wrapping_sub(first).min(64) as u32).unwrap_or(0);
        let edges: Vec<_> = self.edges.iter().enumerate().map(lanes).collect();
        let exits = &edges[edges.len() - ordinary..];
        let [mut missed, mut unread, mut admitted] = <[Counters; 3]>::default();
        let (mut positives, mut negatives) = (0.0_f64, 0.0_f64);
        self.reach[ROOT as usize * ordinary] = u64::MAX;
        for node in tree.nodes() {
            let (before, here) = self.reach.split_at_mut(node as usize * ordinary);
            let here = &mut here[..ordinary];
            if node != ROOT {
                here.fill(0);
                for (source, &reached) in before[tree.parent(node) as usize * ordinary..][..ordinary].iter().enumerate()
                {
                    let targets =
                        &edges[(source * tree.symbols() + tree.column(node) as usize) * ordinary..][..ordinary];
                    here.iter_mut().zip(targets).for_each(|(here, edge)| *here |= reached & edge);
                }
            }
            let Some(label) = tree.label(node) else { continue };
            let accepted = here.iter().zip(exits).fold(0, |accepted, (here, exit)| accepted | here & exit);
            if label == ACCEPT {
                positives += 1.0;
                missed.add(!accepted);
                unread.add(!here.iter().fold(0, |any, here| any | here));
            } else {
                negatives += 1.0;
                admitted.add(accepted);
            }
        }
        std::array::from_fn(|lane| {
            let (missed, unread, admitted) = (missed.get(lane), unread.get(lane), admitted.get(lane));
            let fitness = match self.fitness {
                Fitness::Plain => positives + negatives - missed - admitted,
                Fitness::Balanced | Fitness::Weighted => {
                    -(0.9 * missed + 0.1 * unread) / positives.max(1.0) - admitted / negatives.max(1.0)
                }
            };
            Score { fitness, errors: (missed + admitted) as usize }
        })
    }

    fn nfa(&self) -> Nfa {
        let (ordinary, symbols) = (self.ordinary, self.tree.symbols());
        let edge = |index: usize| match index.checked_sub(self.edges.len() - ordinary) {
            Some(source) => (source as State, None, ordinary as State),
            None => (
                (index / ordinary / symbols) as State,
                Some((index / ordinary % symbols) as Symbol),
                (index % ordinary) as State,
            ),
        };
        let edges = (0..self.edges.len()).filter(|&index| self.edges[index]).map(edge).collect();
        Nfa::new(
            self.tree.sample().alphabet().clone(),
            0,
            (0..=ordinary).map(|state| state == ordinary).collect(),
            edges,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::textbook;

    #[test]
    fn the_best_of_all_three_state_automata_match_the_worked_values() {
        for (name, best, holders) in [('A', 5.0, None), ('B', 6.0, None), ('C', 5.0, Some(2)), ('D', 4.0, None)] {
            let sample = textbook(name);
            let tree = PrefixTree::new(&sample).unwrap();
            let mut walk = Walk::new(&tree, 3, Fitness::Plain);
            assert_eq!(walk.edges.len(), 10);
            let score = |edges: u32| {
                walk.edges = (0..10).map(|edge| edges >> edge & 1 == 1).collect();
                let score = walk.scores(10)[0];
                assert_eq!(score.errors, Model::Nfa(walk.nfa()).mistakes(&sample).len());
                score.fitness
            };
            let scores: Vec<_> = (0..1024).map(score).collect();
            assert_eq!(scores.iter().copied().fold(0.0, f64::max), best);
            assert!(holders.is_none_or(|holders| scores.iter().filter(|&&score| score == best).count() == holders));
        }
    }

    fn plain_walk(name: char, states: usize, length: usize, moves: usize) -> Vec<Score> {
        let sample = textbook(name);
        let tree = PrefixTree::new(&sample).unwrap();
        let mut walk = Walk::new(&tree, states, Fitness::Plain);
        (0..moves).map(|_| walk.step(length, f64::MAX, &mut || 0, &Stop::new()).unwrap()).collect()
    }

    #[test]
    fn plain_walks_match_the_worked_values() {
        let fitness: Vec<_> = plain_walk('C', 3, 3, 13).iter().map(|score| score.fitness).collect();
        assert_eq!(fitness[..7], [2.0, 3.0, 3.0, 3.0, 3.0, 3.0, 4.0]);
        assert_eq!(fitness.iter().position(|&fitness| fitness == 5.0), Some(12));
        let solved = ['A', 'B', 'C', 'D'].map(|name| plain_walk(name, 4, 5, 100).iter().any(|score| score.errors == 0));
        assert_eq!(solved, [false, true, false, false]);
    }
}

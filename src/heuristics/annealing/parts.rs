//! Annealing the parts of a decomposition in turn, each on the words that no other rejects.

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{MOST_STATES, Tables};
use crate::automaton::{Nfa, State};
use crate::merging::PrefixTree;
use crate::sample::{ACCEPT, Symbol};

/// Any further parts are left needless.
const MOST_PARTS: usize = 8;
/// The most work on one part before the next has its turn.
const LONGEST_TURN: u64 = 2_000_000;

/// Runs from random tables of ever new sizes.
pub(crate) struct PartTables<'a> {
    tables: Vec<Tables<'a>>,
    parts: usize,
    /// How many of the tables this run has.
    used: usize,
    turns_left: usize,
    runs: u32,
    random: Pcg64Mcg,
}

impl<'a> PartTables<'a> {
    pub fn new(tree: &'a PrefixTree<'a>, parts: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let tables = (0..parts.min(MOST_PARTS)).map(|_| Tables::new(tree, random.random(), 0.0)).collect();
        PartTables { tables, parts, used: 0, turns_left: 0, runs: 0, random }
    }

    /// Whether it can search for `parts` parts with this many states in all.
    pub fn suits(tree: &PrefixTree, parts: usize, states: usize) -> bool {
        Tables::suits(tree, 1 + (states - parts).div_ceil(parts.min(MOST_PARTS)))
    }

    pub fn work(&self) -> u64 {
        self.tables.iter().map(|table| table.work).sum()
    }

    fn states(&self) -> usize {
        self.parts + self.tables[..self.used].iter().map(|table| table.states - 1).sum::<usize>()
    }

    fn restart(&mut self, sizes: &RangeInclusive<usize>) {
        let (most, random) = (self.tables.len(), &mut self.random);
        self.used = if random.random_bool(0.6) { most } else { random.random_range(1..=most) };
        // The states beyond each part's first are shared evenly, but for one or two.
        let spare = random.random_range(*sizes.start()..=(*sizes.end()).min(2 * sizes.start())) - self.parts;
        let mut states: Vec<_> = (0..self.used).map(|part| 1 + (spare + part) / self.used).collect();
        while states[0] > 2 && random.random_bool(0.3) {
            states[0] -= 1;
            states[self.used - 1] += 1;
        }
        // A rule is about a few symbols, and loops on the rest.
        let loops = if random.random_bool(0.7) { random.random_range(2.0..5.0) } else { 0.0 };
        for (table, states) in self.tables.iter_mut().zip(states) {
            table.loops = loops;
            table.restart(&(states.min(MOST_STATES)..=states.min(MOST_STATES)));
        }
        self.runs += 1;
        self.turns_left = (30 * self.used) << self.runs.trailing_zeros().min(10);
    }

    /// The words that the parts reject, leaving out the part `but`.
    fn rejected(&self, but: usize) -> FixedBitSet {
        let mut rejected = FixedBitSet::with_capacity(self.tables[0].words.len());
        for (_, table) in self.tables[..self.used].iter().enumerate().filter(|&(part, _)| part != but) {
            rejected.extend((0..table.ends.len()).filter(|&word| !table.accepts(table.ends[word].into())));
        }
        rejected
    }

    /// Looks for parts with a total within `sizes`, until its work reaches `until`. They fit the words that it holds,
    /// which of a large sample are only some. Needless parts are left out.
    pub fn seek(&mut self, sizes: RangeInclusive<usize>, until: u64) -> Option<Vec<Nfa>> {
        while self.work() < until {
            if self.turns_left == 0 || self.states() > *sizes.end() {
                self.restart(&sizes);
            }
            self.turns_left -= 1;
            let part = self.turns_left % self.used;
            let excused = self.rejected(part);
            let table = &mut self.tables[part];
            table.count(excused);
            let (mut moves, pause) = (0..(table.states * table.rows.len()).div_ceil(2), table.work + LONGEST_TURN);
            while table.errors() > 0 && table.work < pause && moves.next().is_some() {
                table.step();
            }
            if table.errors() == 0 {
                self.turns_left = 0;
                return Some(self.tables[..self.used].iter().map(Tables::acceptor).collect());
            }
        }
        None
    }
}

impl Tables<'_> {
    /// A part accepts wherever an accepted word ends.
    fn accepts(&self, state: usize) -> bool {
        self.counts[state * self.labels + ACCEPT as usize] > 0
    }

    fn acceptor(&self) -> Nfa {
        let symbols = self.rows.len();
        let edge = |(cell, target)| ((cell / symbols) as State, Some((cell % symbols) as Symbol), target);
        let accepting = (0..self.states).map(|state| self.accepts(state)).collect();
        Nfa::new(
            self.tree.sample().alphabet().clone(),
            0,
            accepting,
            self.table().into_iter().enumerate().map(edge).collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sample;

    /// Three rules of three states each, whose product needs nine.
    #[test]
    fn it_finds_three_ordered_tasks() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let mut draw = || (0..random.random_range(10..20)).map(|_| random.random_range('a'..='f')).collect::<String>();
        let is_done = |word: &&str| {
            [['a', 'b'], ['c', 'd'], ['e', 'f']]
                .iter()
                .all(|&[one, other]| word.split_once(one).is_some_and(|(_, rest)| rest.contains(other)))
        };
        let words: Vec<_> = (0..300).map(|_| draw()).collect();
        let (accepted, rejected): (Vec<_>, Vec<_>) = words.iter().map(String::as_str).partition(is_done);
        let sample = Sample::from_strings(accepted, rejected);
        let tree = PrefixTree::new(&sample).unwrap();
        for seed in 0..3 {
            let parts = PartTables::new(&tree, 3, seed).seek(9..=9, 200_000_000).unwrap();
            assert_eq!(parts.iter().map(Nfa::states).collect::<Vec<_>>(), [3; 3]);
            let mut verdicts: Vec<_> = parts.iter().map(|part| part.verdicts(&sample)).collect();
            for word in sample.words() {
                let accepting = verdicts.iter_mut().filter_map(|all| all.next()?).filter(|&label| label == ACCEPT);
                assert_eq!(accepting.count() == 3, word.label() == Some(ACCEPT));
            }
        }
    }
}

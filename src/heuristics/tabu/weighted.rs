//! Tabu search with a weight on each word, which grows while the word is wrong.
//!
//! A move toggles an edge that bears on one wrong word. Words run side by side, one in each bit of a
//! vector. Each ends with a mark, and a state accepts if it has an edge on the mark to state 0.

use std::ops::Range;

use multiversion::multiversion;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::automaton::{Nfa, State};
use crate::sample::{ACCEPT, Sample, Symbol};
use crate::{Stop, bits};

pub(super) const MOST_STATES: usize = 64;
/// The most moves that are scored for one step.
const MOST_MOVES: usize = 48;
/// A word's least weight, what it gains at a local optimum, and after how many gains a fifth of them is forgotten.
const WEIGHT: i64 = 100;
const GAIN: i64 = 10;
const MEMORY: u64 = 1000;

const LANES: usize = 256;
type Lanes = [u64; LANES / 64];

#[inline(always)]
fn zip(one: Lanes, other: Lanes, with: impl Fn(u64, u64) -> u64) -> Lanes {
    std::array::from_fn(|index| with(one[index], other[index]))
}

/// The words whose bits are set, of those that `blocks` have in order.
fn members(blocks: impl Iterator<Item = Lanes>) -> impl Iterator<Item = usize> {
    blocks.flatten().enumerate().flat_map(|(index, bits)| bits::members(bits).map(move |bit| 64 * index + bit))
}

/// Words of like length that share a vector.
struct Block {
    positions: Range<usize>,
    accepted: Lanes,
}

/// An edge, from a source on a symbol to a target.
type Edge = (usize, usize, usize);

/// A search at one size at a time, which can pause.
pub(crate) struct WeightedWalk<'a> {
    sample: &'a Sample,
    words: Vec<(&'a [Symbol], bool)>,
    blocks: Vec<Block>,
    /// By symbol, the mark being the last: each position that has it, with the words that do.
    uses: Vec<Vec<(usize, Lanes)>>,
    /// By position, the words that have their mark there.
    ends: Vec<Lanes>,
    states: usize,
    /// By symbol and source, the targets.
    targets: Vec<u64>,
    /// By position, target and source, the words that have such an edge there.
    steps: Vec<Lanes>,
    /// By block, the words that are wrong.
    wrong: Vec<Lanes>,
    weights: Vec<i64>,
    /// By edge, the move that last toggled it.
    toggled: Vec<u64>,
    moves: u64,
    gains: u64,
    /// The fewest errors since the last start, and the move that reached them.
    record: (usize, u64),
    tabu_length: u64,
    patience: u64,
    random: Pcg64Mcg,
    work: u64,
}

impl<'a> WeightedWalk<'a> {
    pub(super) fn new(sample: &'a Sample, tabu_length: u64, patience: u64, seed: u64) -> Self {
        let mut words: Vec<_> =
            sample.words().filter_map(|word| Some((word.symbols, word.label()? == ACCEPT))).collect();
        words.sort_unstable_by_key(|word| (word.0.len(), *word));
        words.dedup();
        WeightedWalk {
            sample,
            words,
            blocks: Vec::new(),
            uses: Vec::new(),
            ends: Vec::new(),
            states: 0,
            targets: Vec::new(),
            steps: Vec::new(),
            wrong: Vec::new(),
            weights: Vec::new(),
            toggled: Vec::new(),
            moves: 0,
            gains: 0,
            record: (0, 0),
            tabu_length,
            patience,
            random: Pcg64Mcg::seed_from_u64(seed),
            work: 0,
        }
    }

    /// About the bytes that it takes at a size.
    pub fn footprint(&self, states: usize) -> usize {
        let positions: usize = self.words.chunks(LANES).map(|block| block[block.len() - 1].0.len() + 1).sum();
        let uses = self.sample.size().min(positions * (self.mark() + 1));
        (32 * positions + 8 * (self.mark() + 1)) * (states + 1).pow(2) + 80 * uses + 48 * self.words.len()
    }

    /// The size that it searches, or 0 before it has begun.
    pub fn states(&self) -> usize {
        self.states
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub(super) fn errors(&self) -> usize {
        self.wrong.iter().flatten().map(|bits| bits.count_ones() as usize).sum()
    }

    fn mark(&self) -> usize {
        self.sample.alphabet().len()
    }

    fn lay_out_words(&mut self) {
        let mark = self.mark();
        self.uses = vec![Vec::new(); mark + 1];
        for words in self.words.chunks(LANES) {
            let (first, length) = (self.ends.len(), words[words.len() - 1].0.len() + 1);
            let mut block = Block { positions: first..first + length, accepted: Lanes::default() };
            self.ends.resize(first + length, Lanes::default());
            for (lane, &(word, accepted)) in words.iter().enumerate() {
                block.accepted[lane / 64] |= u64::from(accepted) << (lane % 64);
                self.ends[first + word.len()][lane / 64] |= 1 << (lane % 64);
            }
            for at in 0..length {
                for (lane, (word, _)) in words.iter().enumerate().skip(words.partition_point(|word| word.0.len() < at))
                {
                    let uses = &mut self.uses[word.get(at).map_or(mark, |&symbol| symbol as usize)];
                    if uses.last().is_none_or(|last| last.0 != first + at) {
                        uses.push((first + at, Lanes::default()));
                    }
                    uses.last_mut().expect("a use at this position").1[lane / 64] |= 1 << (lane % 64);
                }
            }
            self.blocks.push(block);
        }
    }

    /// Starts at a size, from the first states of an NFA with no λ-edges whose initial state is 0, or from no edges.
    pub fn begin(&mut self, states: usize, from: Option<&Nfa>) {
        if self.uses.is_empty() {
            self.lay_out_words();
        }
        let mark = self.mark();
        self.states = states;
        self.targets = vec![0; (mark + 1) * states];
        self.toggled = vec![0; (mark + 1) * states * states];
        self.steps = vec![Lanes::default(); self.ends.len() * states * states];
        self.weights = vec![WEIGHT; self.words.len()];
        if let Some(nfa) = from {
            let edges = nfa.edges.iter().filter_map(|edge| Some((edge.0 as usize, edge.1? as usize, edge.2 as usize)));
            let exits = (0..nfa.states()).filter(|&state| nfa.accepting[state]).map(|state| (state, mark, 0));
            edges.chain(exits).filter(|edge| edge.0.max(edge.2) < states).for_each(|edge| self.toggle(edge));
        }
        self.wrong = self.replay(Vec::new());
        self.record = (self.errors(), self.moves);
    }

    fn toggle(&mut self, (source, symbol, target): Edge) {
        let states = self.states;
        self.targets[symbol * states + source] ^= 1 << target;
        for &(position, words) in &self.uses[symbol] {
            let step = &mut self.steps[(position * states + target) * states + source];
            *step = zip(*step, words, |step, words| step ^ words);
        }
    }

    /// Fills `wrong` with the words that are wrong now.
    fn replay(&mut self, mut wrong: Vec<Lanes>) -> Vec<Lanes> {
        wrong.clear();
        run_blocks(&self.blocks, &self.steps, &self.ends, self.states, &mut wrong);
        self.work += 8 + self.steps.len() as u64 / 12;
        wrong
    }

    /// Moves until the NFA is consistent, which it then says, or its work reaches `until`.
    pub fn run(&mut self, until: u64, stop: &Stop) -> bool {
        while self.errors() > 0 && self.work < until && self.step(stop) {}
        self.errors() == 0
    }

    /// Makes one move, unless it is stopped first. Some word must be wrong.
    pub(super) fn step(&mut self, stop: &Stop) -> bool {
        let drawn = self.random.random_range(0..self.errors());
        let word = members(self.wrong.iter().copied()).nth(drawn).expect("a wrong word");
        let mut edges = self.repairs(word);
        let scored = edges.partial_shuffle(&mut self.random, MOST_MOVES).0;
        self.moves += 1;
        let (mut best, mut wrong) = (((i64::MIN, 0), scored[0]), Vec::new());
        for &edge in &*scored {
            let toggled = self.toggled[self.number(edge)];
            if toggled > 0 && self.moves - toggled <= self.tabu_length {
                continue;
            }
            // A look at the clock costs as much as a small replay.
            if self.steps.len() > 1 << 14 && stop.is_stopped() {
                return false;
            }
            self.toggle(edge);
            wrong = self.replay(wrong);
            self.toggle(edge);
            let weight = |from: &[Lanes], without: &[Lanes]| {
                let only = from.iter().zip(without).map(|(&from, &without)| zip(from, without, |a, b| a & !b));
                members(only).map(|word| self.weights[word]).sum::<i64>()
            };
            let merit = (weight(&self.wrong, &wrong) - weight(&wrong, &self.wrong), self.moves - toggled);
            best = best.max((merit, edge));
        }
        let ((gain, _), edge) = best;
        if gain <= 0 {
            self.raise_weights();
        }
        self.toggle(edge);
        let number = self.number(edge);
        (self.toggled[number], self.wrong) = (self.moves, self.replay(wrong));
        if self.errors() < self.record.0 {
            self.record = (self.errors(), self.moves);
        } else if self.moves - self.record.1 > self.patience {
            self.begin(self.states, None);
        }
        !self.moves.is_multiple_of(16) || !stop.is_stopped()
    }

    fn number(&self, (source, symbol, target): Edge) -> usize {
        (symbol * self.states + source) * self.states + target
    }

    fn raise_weights(&mut self) {
        members(self.wrong.iter().copied()).for_each(|word| self.weights[word] += GAIN);
        self.gains += 1;
        if self.gains.is_multiple_of(MEMORY) {
            self.weights.iter_mut().for_each(|weight| *weight -= (*weight - WEIGHT) / 5);
        }
    }

    /// For a word that is wrongly accepted, the edges of its runs. For one that is wrongly rejected,
    /// the edges that would complete a run, or else those that would take one further.
    fn repairs(&mut self, word: usize) -> Vec<Edge> {
        let ((word, accepted), states, mark) = (self.words[word], self.states, self.mark());
        let symbol = |at: usize| word.get(at).map_or(mark, |&symbol| symbol as usize);
        let row = |at: usize| &self.targets[symbol(at) * states..][..states];
        let mut reached = vec![1_u64; word.len() + 1];
        for at in 0..word.len() {
            reached[at + 1] = bits::members(reached[at]).fold(0, |next, source| next | row(at)[source]);
        }
        let (mut edges, mut accepts) = (Vec::new(), 1);
        for at in (0..=word.len()).rev() {
            // A long word has many more than are scored.
            for source in
                bits::members(reached[at]).filter(|_| word.len() < 256 || self.random.random_range(0..word.len()) < 256)
            {
                let targets = accepts & if accepted { !row(at)[source] } else { row(at)[source] };
                edges.extend(bits::members(targets).map(|target| (source, symbol(at), target)));
            }
            accepts =
                (0..states).fold(0, |before, source| before | u64::from(row(at)[source] & accepts != 0) << source);
        }
        if edges.is_empty() {
            let at = reached.iter().rposition(|&reached| reached != 0).expect("the initial state");
            let targets = 0..if at == word.len() { 1 } else { states };
            edges.extend(
                bits::members(reached[at]).flat_map(|source| targets.clone().map(move |to| (source, symbol(at), to))),
            );
        }
        self.work += (40 + (word.len() + 1) * states / 2 + edges.len()) as u64;
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// The NFA that it stands at, without the states that no accepted word can use.
    pub fn nfa(&self) -> Nfa {
        let (edges, exits) = self.targets.split_at(self.mark() * self.states);
        let edges = edges.iter().enumerate().flat_map(|(cell, &targets)| {
            let (source, symbol) = ((cell % self.states) as State, Some((cell / self.states) as Symbol));
            bits::members(targets).map(move |target| (source, symbol, target as State))
        });
        let accepting = exits.iter().map(|&targets| targets != 0).collect();
        Nfa::new(self.sample.alphabet().clone(), 0, accepting, edges.collect()).trimmed()
    }
}

/// Runs every word, and lists for each block those that are wrong.
#[multiversion(targets("x86_64+avx2"))]
fn run_blocks(blocks: &[Block], steps: &[Lanes], ends: &[Lanes], states: usize, wrong: &mut Vec<Lanes>) {
    let mut sets = vec![Lanes::default(); 2 * states];
    let (mut now, mut next) = sets.split_at_mut(states);
    for block in blocks {
        let mut accepted = Lanes::default();
        now.fill(Lanes::default());
        now[0] = [u64::MAX; LANES / 64];
        for position in block.positions.clone() {
            let rows = steps[position * states * states..].chunks_exact(states);
            for (next, row) in next.iter_mut().zip(rows) {
                let mut reached = Lanes::default();
                for (&at, &edge) in now.iter().zip(row) {
                    reached = zip(reached, zip(at, edge, |at, edge| at & edge), |one, other| one | other);
                }
                *next = reached;
            }
            accepted = zip(accepted, zip(next[0], ends[position], |at, end| at & end), |one, other| one | other);
            std::mem::swap(&mut now, &mut next);
        }
        wrong.push(zip(accepted, block.accepted, |is, should| is ^ should));
    }
}

//! Simulated annealing over complete transition tables.
//!
//! Where words are long or symbols many, a merge shows no conflict until most of the automaton is
//! fixed, but a whole table can be scored at once. Each state takes the labels of the words that
//! end there (Lucas and Reynolds' smart labelling), and a table costs the entropy of those labels.

mod parts;

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;
use multiversion::multiversion;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) use self::parts::PartTables;
use super::improve::improve;
use super::seeker::Seeker;
use super::{Algorithm, Effort, Learner};
use crate::Result;
use crate::automaton::{Automaton, Model, State};
use crate::merging::PrefixTree;
use crate::sample::{Kind, Label, Sample, Symbol};

/// A symbol's targets fit in one word, four bits each. Larger random tables seldom find their way.
const MOST_STATES: usize = 16;
const MOST_SYMBOLS: usize = 256;
const MOST_LABELS: usize = 16;
/// Words of more symbols in all only slow each move; the result is still checked against every word.
const MOST_LENGTH: usize = 100_000;
/// How many targets for one transition are tried side by side.
const LANES: usize = 8;

/// Simulated annealing over automata of up to 16 states. It returns a complete, consistent
/// automaton: EDSM's, if it finds none smaller.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Annealing {
    /// Steps a thread, in millions; by default until the time limit, or in step with the sample.
    pub annealing_work: Option<u32>,
}

impl Learner for Annealing {
    fn learn(&self, sample: &Sample, effort: &Effort) -> Result<Model> {
        Algorithm::Annealing.check(sample)?;
        let stop = effort.start()?;
        let tree = effort.tree(sample, &stop, |prefixes| prefixes.merger_bytes())?;
        let work = self.annealing_work.map(|millions| u64::from(millions) * 1_000_000);
        let work = if Tables::suits(&tree, 2) { work } else { Some(0) };
        improve(&tree, effort, &stop, work, (15_000 * tree.capacity() as u64).min(100_000_000), |seed| {
            Tables::new(&tree, seed, 0.9)
        })
    }
}

/// Runs of annealing from random tables, with ever more moves.
pub(crate) struct Tables<'a> {
    tree: &'a PrefixTree<'a>,
    /// By length, so that the loop over a word is predictable.
    words: Vec<(&'a [Symbol], Label)>,
    random: Pcg64Mcg,
    /// `n ln n` for every count.
    entropy: Vec<f32>,
    labels: usize,
    /// The chance, at each size from the smallest on, that a run takes a larger one.
    spread: f64,
    /// The best automaton known, which may be the target with a state or two too many.
    hint: Option<Automaton>,
    runs: u32,
    work: u64,

    states: usize,
    /// In nats. A run keeps to one, drawn from the narrow range in which tables set.
    temperature: f32,
    /// The nats that a transition earns for being a loop.
    loops: f32,
    moves_left: usize,
    /// By symbol, the same packed targets in every lane.
    rows: Vec<[u64; LANES]>,
    /// By `symbol * states + state`, the words that use a transition. Empty where most words use most.
    users: Vec<FixedBitSet>,
    ends: Vec<u8>,
    /// At `state * labels + label`, how many words end there.
    counts: Vec<u32>,
    /// The words that do not count.
    excused: FixedBitSet,

    moved: Vec<usize>,
    lane_ends: Vec<[u8; LANES]>,
    lane_counts: Vec<u32>,
}

fn target(row: u64, state: usize) -> usize {
    (row >> (4 * state) & 15) as usize
}

fn redirect(row: u64, state: usize, target: usize) -> u64 {
    row & !(15 << (4 * state)) | (target as u64) << (4 * state)
}

/// Where each of the words at `chosen` ends in the table of each lane.
#[multiversion(targets("x86_64+avx2"))]
fn run_lanes(
    rows: &[[u64; LANES]],
    words: &[(&[Symbol], Label)],
    chosen: &[usize],
    ends: &mut Vec<[u8; LANES]>,
) -> usize {
    let mut steps = 0;
    ends.clear();
    for &word in chosen {
        let mut shifts = [0; LANES];
        for &symbol in words[word].0 {
            let row = &rows[symbol as usize];
            for lane in 0..LANES {
                shifts[lane] = (row[lane] >> shifts[lane] & 15) << 2;
            }
        }
        ends.push(shifts.map(|shift| (shift >> 2) as u8));
        steps += words[word].0.len();
    }
    steps
}

impl<'a> Tables<'a> {
    /// Whether the sample has one label a word, and tables of this size are within the limits.
    pub fn suits(tree: &PrefixTree, states: usize) -> bool {
        let sample = tree.sample();
        sample.kind() != Kind::Mealy
            && sample.labels().len() <= MOST_LABELS
            && (1..=MOST_SYMBOLS).contains(&tree.symbols())
            && states <= MOST_STATES
    }

    pub fn new(tree: &'a PrefixTree<'a>, seed: u64, spread: f64) -> Self {
        let sample = tree.sample();
        let words = sample.words().step_by(sample.size().div_ceil(MOST_LENGTH).max(1));
        let mut words: Vec<_> = words.filter_map(|word| Some((word.symbols, word.label()?))).collect();
        words.sort_by_key(|word| word.0.len());
        Tables {
            tree,
            random: Pcg64Mcg::seed_from_u64(seed),
            entropy: (0..=words.len()).map(|count| count as f32 * (count.max(1) as f32).ln()).collect(),
            labels: sample.labels().len(),
            spread,
            hint: None,
            runs: 0,
            work: 0,
            states: 0,
            temperature: 1.0,
            loops: 0.0,
            moves_left: 0,
            rows: Vec::new(),
            users: Vec::new(),
            ends: vec![0; words.len()],
            counts: Vec::new(),
            excused: FixedBitSet::new(),
            moved: Vec::new(),
            lane_ends: Vec::new(),
            lane_counts: Vec::new(),
            words,
        }
    }

    fn restart(&mut self, sizes: &RangeInclusive<usize>) {
        // A spare state or two make a table much easier to find, and are then easy to shed.
        self.states = *sizes.start();
        while self.states < MOST_STATES.min(*sizes.end()) && self.random.random_bool(self.spread) {
            self.states += 1;
        }
        let (states, symbols) = (self.states, self.tree.symbols());
        let near = self.hint.as_ref().is_some_and(|hint| hint.states() <= 2 * states + 2);
        let hinted = near && self.random.random_bool(0.8);
        let kept = if hinted { self.busiest_states() } else { Vec::new() };
        let row = |symbol| {
            let inherited = |state| {
                self.hint
                    .as_ref()
                    .zip(kept.get(state))
                    .and_then(|(hint, &old)| kept.iter().position(|&kept| Some(kept) == hint.next(old, symbol)))
            };
            [(0..states).fold(0, |row, state| {
                redirect(row, state, inherited(state).unwrap_or_else(|| self.random.random_range(0..states)))
            }); LANES]
        };
        self.rows = (0..symbols as Symbol).map(row).collect();
        let typical = self.words.get(self.words.len() / 2).map_or(0, |word| word.0.len());
        self.users = vec![
            FixedBitSet::with_capacity(self.words.len());
            if 2 * typical < states * symbols { states * symbols } else { 0 }
        ];
        (0..self.words.len()).for_each(|word| self.ends[word] = self.follow(word, true) as u8);
        self.count(FixedBitSet::new());
        self.temperature = self.random.random_range(1.1..1.9);
        self.runs += u32::from(!hinted);
        // Mostly short runs, and now and then a long one.
        self.moves_left = states * symbols * if hinted { 8 } else { 100 << self.runs.trailing_zeros().min(10) };
    }

    fn count(&mut self, excused: FixedBitSet) {
        self.counts = vec![0; self.states * self.labels];
        for word in (0..self.words.len()).filter(|&word| !excused.contains(word)) {
            self.counts[usize::from(self.ends[word]) * self.labels + self.words[word].1 as usize] += 1;
        }
        self.excused = excused;
        self.work += 10 + self.words.len() as u64 / 2;
    }

    /// The states of the hint that words visit most, give or take, with an initial one first.
    fn busiest_states(&mut self) -> Vec<State> {
        let Some(hint) = &self.hint else { return Vec::new() };
        let mut visits = vec![0.0; hint.states()];
        for &(symbols, _) in &self.words {
            symbols.iter().fold(hint.initial(), |state, &symbol| {
                visits[state as usize] += 1.0;
                hint.next(state, symbol).unwrap_or(state)
            });
        }
        visits.iter_mut().for_each(|visits| *visits *= self.random.random_range(0.25..1.0_f32));
        let mut kept: Vec<_> = (0..hint.states() as State).collect();
        kept.sort_by(|&a, &b| visits[b as usize].total_cmp(&visits[a as usize]));
        kept.truncate(self.states);
        let initial = kept
            .iter()
            .position(|&state| state == hint.initial())
            .unwrap_or_else(|| self.random.random_range(0..kept.len()));
        kept.swap(0, initial);
        kept
    }

    /// Enters a word among the users of its transitions, or strikes it out. Returns where it ends.
    fn follow(&mut self, word: usize, present: bool) -> usize {
        self.work += self.words[word].0.len() as u64 / 4 + 1;
        self.words[word].0.iter().fold(0, |state, &symbol| {
            if let Some(users) = self.users.get_mut(symbol as usize * self.states + state) {
                users.set(word, present);
            }
            target(self.rows[symbol as usize][0], state)
        })
    }

    fn cost(&self, counts: &[u32]) -> f32 {
        let of = |count: u32| self.entropy[count as usize];
        counts
            .chunks(self.labels)
            .map(|state| of(state.iter().sum()) - state.iter().copied().map(of).sum::<f32>())
            .sum()
    }

    /// Gives one transition a new target, each with a chance that falls with its cost.
    /// Returns whether the table changed.
    fn step(&mut self) -> bool {
        let (symbol, state) = (self.random.random_range(0..self.rows.len()), self.random.random_range(0..self.states));
        let (row, size) = (self.rows[symbol][0], self.counts.len());
        // Lane 0 keeps the target, and the others try a run of the rest.
        let (held, first) = (target(row, state), self.random.random_range(0..self.states));
        let tried = |lane: usize| {
            if lane == 0 { held } else { (held + 1 + (first + lane) % (self.states - 1).max(1)) % self.states }
        };
        let rows: [u64; LANES] = std::array::from_fn(|lane| redirect(row, state, tried(lane)));
        self.moved.clear();
        match self.users.get(symbol * self.states + state) {
            Some(users) => self.moved.extend(users.ones()),
            None => self.moved.extend(0..self.words.len()),
        }
        self.rows[symbol] = rows;
        let steps = run_lanes(&self.rows, &self.words, &self.moved, &mut self.lane_ends);
        self.rows[symbol] = [row; LANES];
        self.work += (40 + size / 2 + steps / 6 + self.moved.len()) as u64;

        self.lane_counts.clone_from(&self.counts);
        let worth = |word: usize| u32::from(!self.excused.contains(word));
        self.moved.iter().for_each(|&word| {
            self.lane_counts[usize::from(self.ends[word]) * self.labels + self.words[word].1 as usize] -= worth(word)
        });
        (1..LANES).for_each(|_| self.lane_counts.extend_from_within(..size));
        for (&word, ends) in self.moved.iter().zip(&self.lane_ends) {
            let (label, worth) = (self.words[word].1 as usize, worth(word));
            (0..LANES).for_each(|lane| {
                self.lane_counts[lane * size + usize::from(ends[lane]) * self.labels + label] += worth
            });
        }
        // The least cost under Gumbel noise is a draw from the Boltzmann distribution.
        let mut best = (f32::INFINITY, 0);
        for (lane, counts) in self.lane_counts.chunks(size).enumerate().take(self.states) {
            let earned = if tried(lane) == state { self.loops } else { 0.0 };
            let noisy = self.cost(counts) - earned + self.temperature * (-self.random.random::<f32>().ln()).ln();
            if noisy < best.0 {
                best = (noisy, lane);
            }
        }
        let lane = best.1;
        if lane > 0 {
            let tracked = if self.users.is_empty() { 0 } else { self.moved.len() };
            (0..tracked).for_each(|index| _ = self.follow(self.moved[index], false));
            self.rows[symbol] = [rows[lane]; LANES];
            (0..tracked).for_each(|index| _ = self.follow(self.moved[index], true));
            self.moved.iter().zip(&self.lane_ends).for_each(|(&word, ends)| self.ends[word] = ends[lane]);
            self.counts.copy_from_slice(&self.lane_counts[lane * size..][..size]);
        }
        lane > 0
    }

    /// How many of the words that count are outvoted where they end.
    fn errors(&self) -> usize {
        let kept: u32 = self.counts.chunks(self.labels).filter_map(|state| state.iter().max()).sum();
        (self.counts.iter().sum::<u32>() - kept) as usize
    }

    /// The targets, by `state * symbols + symbol`.
    fn table(&self) -> Vec<State> {
        (0..self.states).flat_map(|state| self.rows.iter().map(move |row| target(row[0], state) as State)).collect()
    }

    /// The table as an automaton, if it is within the error budget.
    fn consistent(&mut self) -> Option<Automaton> {
        if self.errors() > self.tree.max_errors() {
            return None;
        }
        self.work += 2 * self.tree.capacity() as u64;
        self.moves_left = 0;
        let sample = self.tree.sample();
        Some(Automaton::fit(sample, self.states, 0, &self.table()))
            .filter(|fitted| fitted.mistakes(sample).len() <= self.tree.max_errors())
    }
}

impl Seeker for Tables<'_> {
    fn work(&self) -> u64 {
        self.work
    }

    fn reaches(&self, states: usize) -> bool {
        Self::suits(self.tree, states)
    }

    fn suggest(&mut self, best: &Automaton) {
        if best.states() <= 2 * MOST_STATES + 2 {
            self.moves_left = if best.states() <= 2 * self.states + 2 { 0 } else { self.moves_left };
            self.hint = Some(best.clone());
        }
    }

    fn seek(&mut self, sizes: RangeInclusive<usize>, until: u64) -> Result<Option<Automaton>> {
        while self.work < until {
            let fresh = self.moves_left == 0 || !sizes.contains(&self.states);
            if fresh {
                self.restart(&sizes);
            }
            self.moves_left -= 1;
            if (self.step() || fresh)
                && let Some(automaton) = self.consistent()
            {
                return Ok(Some(automaton));
            }
        }
        Ok(None)
    }
}

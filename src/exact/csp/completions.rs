//! Looking ahead by trying every way to complete the transition table, with no folds.
//!
//! A fold walks the long tail of each word a node at a time. Here a byte shuffle moves 32 words a
//! step, and only words that get to their ends can conflict: a weaker test, but hundreds of times
//! cheaper.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16, u8x32, u64x4};

use super::propagator::Propagator;
use crate::bits::members;
use crate::colouring::Problem;
use crate::merging::{Merger, PrefixTree};
use crate::proof::Transcript;
use crate::sample::Word;

/// A shuffle looks up 16 bytes. Those that are not states stand for open transitions.
const CODES: usize = 16;
const MOST_STATES: usize = 12;
const MOST_SYMBOLS: usize = 4;
/// Words run side by side in this many vectors, which hides the latency of a step.
const VECTORS: usize = 3;
const LANES: usize = 32;
/// Only the shortest words are run, and no long ones. What they refute is refuted.
const MOST_WORDS: usize = 4 * VECTORS * LANES;
const LONGEST: usize = 256;
/// The most completions, before any pruning, that one search node may have.
const MOST_COMPLETIONS: f32 = 1e7;

/// A byte of ones for each word that has some property.
type Mask = [[u8; LANES]; VECTORS];

/// Words that run together, lined up so that they end at the same step.
struct Batch {
    /// By step and then symbol, the words that read it. A word that reads none is in state 0.
    reads: Vec<Mask>,
    /// The words whose label is odd.
    odd: Mask,
}

/// A transition whose targets are being tried.
struct Branch {
    transition: usize,
    next_target: usize,
    /// The other open transitions, and the number of states, before any target.
    open: u64,
    reds: usize,
}

/// A search over transition tables. A transition is numbered `symbol * CODES + state`.
pub(super) struct Completions {
    level: Level,
    symbols: usize,
    /// How many words the batches hold.
    words: usize,
    batches: Vec<Batch>,
    targets: [[u8; CODES]; MOST_SYMBOLS],
    /// By batch, where each word ended or stuck in the last run.
    ends: Vec<Mask>,
    branches: Vec<Branch>,
    /// The work after which a search node is left to the folds.
    patience: u64,
    work: u64,
}

impl Propagator for Completions {
    fn propagate(&mut self, merger: &Merger, states: usize) -> bool {
        if states > MOST_STATES {
            return true;
        }
        self.targets = [std::array::from_fn(|code| code as u8); MOST_SYMBOLS];
        let (reds, mut open) = (merger.reds().len(), 0_u64);
        for (source, &red) in merger.reds().iter().enumerate() {
            open |= self.transitions_of(source);
            merger.each_child(red, |symbol, child| {
                if let Some(target) = merger.state(child) {
                    self.targets[symbol as usize][source] = target as u8;
                    open ^= 1 << (symbol as usize * CODES + source);
                }
            });
        }
        let undecided = open.count_ones() as usize + (states - reds) * self.symbols;
        (states as f32).powi(undecided as i32) > MOST_COMPLETIONS
            || !dispatch!(self.level, simd => match self.symbols {
                // A count that the compiler can see keeps the tables in registers.
                2 => self.exhaust(simd, 2, states, reds, open),
                symbols => self.exhaust(simd, symbols, states, reds, open),
            })
    }

    fn explain(&mut self, _: &Merger, proof: &mut Transcript) {
        proof.completions(self.words);
    }

    fn work(&self) -> u64 {
        self.work
    }
}

impl Completions {
    pub fn suits(problem: Problem) -> bool {
        !problem.labels_transitions() && (1..=MOST_SYMBOLS).contains(&problem.sample.alphabet().len())
    }

    pub fn new(tree: &PrefixTree) -> Self {
        let short = tree.sample().words().filter(|word| word.label().is_some() && word.symbols.len() <= LONGEST);
        let mut words: Vec<_> = short.collect();
        words.sort_unstable_by_key(|word| (word.symbols.len(), word.symbols));
        words.dedup();
        words.truncate(MOST_WORDS);
        let batches: Vec<_> = words.chunks(VECTORS * LANES).map(|words| Batch::new(words, tree.symbols())).collect();
        Completions {
            level: Level::new(),
            symbols: tree.symbols(),
            targets: [[0; CODES]; MOST_SYMBOLS],
            ends: vec![[[0; LANES]; VECTORS]; batches.len()],
            words: words.len(),
            batches,
            branches: Vec::new(),
            patience: (4 * tree.capacity() as u64).max(1_000_000),
            work: tree.sample().len() as u64,
        }
    }

    fn transitions_of(&self, state: usize) -> u64 {
        (0..self.symbols).fold(0, |set, symbol| set | 1 << (symbol * CODES + state))
    }

    /// Whether every completion fails, within the patience.
    #[inline(always)]
    fn exhaust<S: Simd>(&mut self, simd: S, symbols: usize, states: usize, mut reds: usize, mut open: u64) -> bool {
        let until = self.work + self.patience;
        self.branches.clear();
        while self.work < until {
            // A word sticks at the code of the first open transition that it meets. The last code may be shared.
            for (transition, code) in members(open).zip(states..) {
                self.targets.as_flattened_mut()[transition] = code.min(CODES - 1) as u8;
            }
            if self.run(simd, symbols, states) {
                let Some(transition) = self.busiest(simd, states, open) else { return false };
                self.branches.push(Branch { transition, next_target: 0, open: open ^ 1 << transition, reds });
            }
            while self.branches.pop_if(|branch| branch.next_target == states.min(branch.reds + 1)).is_some() {}
            let Some(branch) = self.branches.last_mut() else { return true };
            let target = branch.next_target;
            branch.next_target += 1;
            self.targets.as_flattened_mut()[branch.transition] = target as u8;
            (reds, open) = (branch.reds, branch.open);
            if target == reds {
                (reds, open) = (reds + 1, open | self.transitions_of(target));
            }
        }
        false
    }

    /// Runs the words. Returns false if an odd and an even label end in one state.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, symbols: usize, states: usize) -> bool {
        let (zero, mut tables) = (u8x32::splat(simd, 0), [u8x32::splat(simd, 0); MOST_SYMBOLS]);
        for (table, targets) in tables.iter_mut().zip(&self.targets) {
            *table = u8x32::block_splat(u8x16::from_slice(simd, targets));
        }
        let mut reached = [0; 2];
        for (batch, ends) in self.batches.iter().zip(&mut self.ends) {
            let mut at = [zero; VECTORS];
            for step in batch.reads.chunks_exact(symbols) {
                for (vector, at) in at.iter_mut().enumerate() {
                    let before = std::mem::replace(at, zero);
                    for (table, reads) in tables.iter().zip(step) {
                        *at |= table.swizzle_dyn_within_blocks(before) & u8x32::from_slice(simd, &reads[vector]);
                    }
                }
            }
            for first in (0..states).step_by(8) {
                let bits = (0x8040_2010_0804_0201_u128 << (8 * first)).to_le_bytes();
                let (bits, mut seen) = (u8x32::block_splat(u8x16::from_slice(simd, &bits)), [zero; 2]);
                for (at, odd) in at.iter().zip(&batch.odd) {
                    let (bit, odd) = (bits.swizzle_dyn_within_blocks(*at), u8x32::from_slice(simd, odd));
                    seen = [seen[0] | (bit & !odd), seen[1] | (bit & odd)];
                }
                for (reached, seen) in reached.iter_mut().zip(seen) {
                    *reached |= u32::from(union_of_bytes(seen)) << first;
                }
            }
            self.work += batch.reads.len() as u64 / 10 + 2;
            if reached[0] & reached[1] & ((1 << states) - 1) != 0 {
                return false;
            }
            *ends = [*at[0], *at[1], *at[2]];
        }
        true
    }

    /// The open transition at which most words stuck, unless none did.
    #[inline(always)]
    fn busiest<S: Simd>(&self, simd: S, states: usize, open: u64) -> Option<usize> {
        let mut best = (0, None);
        for (transition, code) in members(open).zip(states..CODES) {
            let mut stuck = 0;
            for ends in self.ends.as_flattened() {
                stuck += u8x32::from_slice(simd, ends).simd_eq(code as u8).to_bitmask().count_ones();
            }
            if stuck > best.0 {
                best = (stuck, Some(transition));
            }
        }
        best.1
    }
}

impl Batch {
    /// `words` are sorted by length. They are repeated until they fill the lanes.
    fn new(words: &[Word], symbols: usize) -> Self {
        let steps = words.last().map_or(0, |word| word.symbols.len());
        let mut batch = Batch { reads: vec![[[0; LANES]; VECTORS]; steps * symbols], odd: [[0; LANES]; VECTORS] };
        for (lane, word) in (0..VECTORS * LANES).zip(words.iter().cycle()) {
            for (step, &symbol) in (steps - word.symbols.len()..).zip(word.symbols) {
                batch.reads[step * symbols + symbol as usize].as_flattened_mut()[lane] = u8::MAX;
            }
            batch.odd.as_flattened_mut()[lane] =
                if word.label().is_some_and(|label| label % 2 == 1) { u8::MAX } else { 0 };
        }
        batch
    }
}

#[inline(always)]
fn union_of_bytes<S: Simd>(bytes: u8x32<S>) -> u8 {
    let [a, b, c, d] = *bytes.bitcast::<u64x4<S>>();
    [32, 16, 8].into_iter().fold(a | b | c | d, |union, half| union | union >> half) as u8
}

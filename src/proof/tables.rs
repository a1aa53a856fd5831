//! The rule of completions: however the table of transitions is filled in, two words with different
//! labels end in one state.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16, u8x32};

use super::hypothesis::Hypothesis;
use crate::sample::{Label, Word};

/// A byte shuffle looks up 32 words at once in a row of 16 entries. An entry past the states stands for
/// an open transition, and leads to itself.
const CODES: usize = 16;
const LANES: usize = 32;
const MOST_SYMBOLS: usize = 4;
const LONGEST: usize = 256;
/// So that a wrong proof is refused in good time.
const MOST_COMPLETIONS: f64 = 1e9;

/// By symbol and state, the target, or `OPEN`.
type Table = [[u8; CODES]; MOST_SYMBOLS];
const OPEN: u8 = u8::MAX;

/// Words that run side by side, in two vectors, and end at the same step.
#[derive(Clone)]
struct Batch {
    /// By step and then symbol, a byte of ones for each word that reads it. One that reads none is in state 0.
    reads: Vec<[[u8; LANES]; 2]>,
    labels: Vec<Label>,
}

#[derive(Clone)]
pub(super) struct Tables<'a> {
    words: &'a [Word<'a>],
    /// The count of words that was last asked for, and those words.
    batches: (usize, Vec<Batch>),
    symbols: usize,
    most_states: usize,
}

impl<'a> Tables<'a> {
    pub fn new(words: &'a [Word<'a>]) -> Self {
        Tables { words, batches: (0, Vec::new()), symbols: 0, most_states: 0 }
    }

    /// Checks that the `count` shortest words refute every table of at most `most_states` states that extends `tree`.
    pub fn check(&mut self, tree: &Hypothesis, most_states: usize, count: usize) -> Result<(), String> {
        (self.symbols, self.most_states) = (tree.symbols as usize, most_states);
        if tree.mealy || tree.max_errors > 0 || most_states >= CODES || !(1..=MOST_SYMBOLS).contains(&self.symbols) {
            return Err("completions prove nothing of such a sample".into());
        }
        let (mut table, mut open) = ([[OPEN; CODES]; MOST_SYMBOLS], most_states * self.symbols);
        for (source, &state) in tree.states.iter().enumerate() {
            for (symbol, row) in (0..tree.symbols).zip(&mut table) {
                let child = tree.child(state, symbol).map(|child| tree.find(child));
                if let Some(target) = tree.states.iter().position(|&state| Some(state) == child) {
                    (row[source], open) = (target as u8, open - 1);
                }
            }
        }
        if (most_states as f64).powi(open as i32) > MOST_COMPLETIONS {
            return Err("a table has too many completions".into());
        }
        if self.batches.0 != count {
            self.batches = (count, self.shortest(count));
        }
        let refuted = self.refutes(Level::new(), table, tree.states.len());
        if refuted { Ok(()) } else { Err("a completion of the table fits the words".into()) }
    }

    fn shortest(&self, count: usize) -> Vec<Batch> {
        let labelled = self.words.iter().filter_map(|word| Some((word.symbols.len(), word.symbols, word.label()?)));
        let mut words: Vec<_> = labelled.filter(|word| word.0 <= LONGEST).collect();
        words.sort_unstable();
        words.dedup();
        words.truncate(count);
        let batch = |words: &[(usize, &[u32], Label)]| {
            let steps = words[words.len() - 1].0;
            let mut reads = vec![[[0; LANES]; 2]; steps * self.symbols];
            for (lane, &(length, word, _)) in words.iter().enumerate() {
                for (step, &symbol) in (steps - length..).zip(word) {
                    reads[step * self.symbols + symbol as usize].as_flattened_mut()[lane] = u8::MAX;
                }
            }
            Batch { reads, labels: words.iter().map(|word| word.2).collect() }
        };
        words.chunks(2 * LANES).map(batch).collect()
    }

    /// Whether every completion of a table that has `states` states so far has a conflict.
    fn refutes(&self, level: Level, mut table: Table, states: usize) -> bool {
        let mut rows: Table = [std::array::from_fn(|code| code as u8); MOST_SYMBOLS];
        // By code, an open transition that has it. The last code may be shared.
        let (mut open, mut code) = ([None; CODES], states);
        for symbol in 0..self.symbols {
            for state in 0..states {
                rows[symbol][state] = table[symbol][state];
                if table[symbol][state] == OPEN {
                    (rows[symbol][state], open[code]) = (code as u8, Some((symbol, state)));
                    code = (code + 1).min(CODES - 1);
                }
            }
        }
        let run = dispatch!(level, simd => match self.symbols {
            // A count that the compiler can see keeps the rows in registers.
            2 => self.run(simd, &rows, 2, states),
            symbols => self.run(simd, &rows, symbols, states),
        });
        let Some(ended) = run else { return true };
        let busiest = (states..CODES).filter(|&code| ended[code] > 0).max_by_key(|&code| ended[code]);
        let Some((symbol, state)) = busiest.and_then(|code| open[code]) else { return false };
        (0..self.most_states.min(states + 1)).all(|target| {
            table[symbol][state] = target as u8;
            self.refutes(level, table, states.max(target + 1))
        })
    }

    /// How many words end at each code, unless two with different labels end in one state.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, rows: &Table, symbols: usize, states: usize) -> Option<[u32; CODES]> {
        let (zero, mut vectors) = (u8x32::splat(simd, 0), [u8x32::splat(simd, 0); MOST_SYMBOLS]);
        for (vector, row) in vectors.iter_mut().zip(rows) {
            *vector = u8x32::block_splat(u8x16::from_slice(simd, row));
        }
        // A code has seen two labels if the bits of any differ from the bits of all.
        let (mut any, mut all, mut ended) = ([0; CODES], [Label::MAX; CODES], [0; CODES]);
        for batch in &self.batches.1 {
            let mut at = [zero; 2];
            for step in batch.reads.chunks_exact(symbols) {
                for (half, at) in at.iter_mut().enumerate() {
                    let before = std::mem::replace(at, zero);
                    for (row, reads) in vectors.iter().zip(step) {
                        *at |= row.swizzle_dyn_within_blocks(before) & u8x32::from_slice(simd, &reads[half]);
                    }
                }
            }
            for (&code, &label) in [*at[0], *at[1]].as_flattened().iter().zip(&batch.labels) {
                let code = code as usize % CODES;
                (any[code], all[code], ended[code]) = (any[code] | label, all[code] & label, ended[code] + 1);
                if (code < states) & (any[code] != all[code]) {
                    return None;
                }
            }
        }
        Some(ended)
    }
}

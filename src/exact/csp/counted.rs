//! The hypothesis under an error budget, for two labels: it counts the conflicts of every merge at once.
//!
//! A vector has a byte for each state. One byte shuffle a suffix gives the label that it leads to from every state,
//! and one comparison a word gives its conflicts with every target. Those counts choose the branch. They prune
//! nothing until [`Margins::breaks_budget`] has found the conflicts disjoint.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16, u8x32, u8x64};

use super::hypothesis::{Choice, Expansion, Hypothesis};
use super::margins::{Margins, Mark, OPEN, Waiting};
use super::strategy::{Blame, Strategy};
use crate::Result;
use crate::automaton::{Automaton, NO_STATE, State};
use crate::bits::members;
use crate::merging::{PrefixTree, Suffixes};
use crate::proof::{Decision, Transcript};
use crate::sample::Symbol;

/// A transition being branched on, and how things stood.
#[derive(Clone, Copy)]
struct Branch {
    transition: usize,
    mark: Mark,
    decided: usize,
    reds: usize,
    reach: u32,
}

pub(super) struct Counted<'a> {
    tree: &'a PrefixTree<'a>,
    margins: Margins,
    root: Branch,
    branches: Vec<Branch>,
    /// The transitions that have a target, in order.
    decided: Vec<usize>,
    reds: usize,
    most_states: usize,
    /// No waiting cell has a later tail.
    reach: u32,
    /// By cell, the sign of the cell that its words would stop in.
    outcomes: Vec<u8>,
    /// For each eight cells that wait for the chosen transition and each target, a bit for each that conflicts.
    conflicts: Vec<u8>,
    /// By errors, how much search is left after a merge that adds them, beside one that adds none.
    shares: [f32; 256],
    /// By transition, its dead ends. They count only if `blames`.
    blame: Vec<f32>,
    blames: bool,
    level: Level,
}

impl<'a> Counted<'a> {
    pub const MOST_STATES: usize = 64;

    /// The states that it has room for, if it is made for `states`.
    pub fn lanes(states: usize) -> usize {
        states.next_power_of_two().max(16)
    }

    pub fn new(tree: &'a PrefixTree<'a>, suffixes: &Suffixes, states: usize) -> Self {
        let margins = Margins::new(suffixes, Self::lanes(states), tree.max_errors() - tree.unavoidable_errors());
        let reach = (margins.signs.len() - margins.lanes) as u32;
        Counted {
            tree,
            root: Branch { transition: 0, mark: margins.mark(), decided: 0, reds: 1, reach },
            branches: Vec::new(),
            decided: Vec::new(),
            reds: 1,
            most_states: states,
            reach,
            outcomes: vec![0; margins.signs.len()],
            conflicts: Vec::new(),
            shares: std::array::from_fn(|errors| 1.2_f32.powi(-(errors as i32))),
            blame: vec![0.0; margins.targets.len()],
            blames: false,
            level: Level::new(),
            margins,
        }
    }

    pub fn footprint(tree: &PrefixTree, suffixes: &Suffixes, states: usize) -> usize {
        // A word is listed and on the trail once for each decision that moves it.
        Self::lanes(states) * (6 * suffixes.all.len() + 32 * tree.symbols()) + 400 * suffixes.words.len()
    }

    fn undo(&mut self, Branch { mark, decided, reds, reach, .. }: Branch) {
        self.margins.undo(mark);
        self.decided.drain(decided..).for_each(|transition| self.margins.targets[transition] = OPEN);
        (self.reds, self.reach) = (reds, reach);
    }

    fn assign(&mut self, transition: usize, target: State) -> bool {
        self.decided.push(transition);
        self.reds = self.reds.max(target as usize + 1);
        // Only a cube can name a state too many, and it is then refuted.
        self.reds <= self.most_states && self.margins.assign(transition, target as u8)
    }

    fn is_open(&self, transition: usize) -> bool {
        self.margins.targets[transition] == OPEN && !self.margins.waiting[transition].is_empty()
    }

    /// Runs each suffix from every state, shortest first.
    #[inline(always)]
    fn find_outcomes<S: Simd, V: SimdInt<S, Element = u8, ByteVector = V>>(&mut self, simd: S) {
        let (Margins { links, targets, signs, .. }, outcomes) = (&self.margins, &mut self.outcomes[..]);
        let rows = links.iter().zip(signs.chunks_exact(V::LEN)).take(self.reach as usize / V::LEN + 1);
        for (row, (&[head, tail], own)) in rows.enumerate() {
            let targets = V::from_slice(simd, &targets[head as usize..][..V::LEN]);
            let onward = V::from_slice(simd, &outcomes[tail as usize..][..V::LEN]).swizzle_dyn(targets);
            let outcome = targets.simd_eq(OPEN).select(V::from_slice(simd, own), onward);
            outcome.store_slice(&mut outcomes[row * V::LEN..][..V::LEN]);
        }
        self.margins.effort += u64::from(self.reach) / 24;
    }

    /// For each target, `mark` if the cell's words would join others of the opposite label, and else 0.
    #[inline(always)]
    fn clashes<S: Simd, V: SimdInt<S, Element = u8>>(&self, simd: S, Waiting { cell, tail }: Waiting, mark: u8) -> V {
        let outcomes = V::from_slice(simd, &self.outcomes[tail as usize..][..V::LEN]);
        (outcomes ^ self.margins.signs[cell as usize]).simd_eq(3).select(V::splat(simd, mark), V::splat(simd, 0))
    }

    /// The open transition that leaves the least search for its words, and the conflicts of its targets.
    #[inline(always)]
    fn select<S: Simd, V: SimdInt<S, Element = u8>>(&mut self, simd: S) -> Option<(usize, [u32; 64])> {
        /// A new state adds no error, but its branch is only one of the many that have the state.
        const PROMOTION: f32 = 0.5;
        /// Puts a forced move ahead of any real choice.
        const FORCED: f32 = 1e-30;
        let (spare, may_promote) = (self.margins.spare as u32, self.reds < self.most_states);
        let (mut best, mut least, mut reach, mut effort) = (None, f32::INFINITY, 0, 0);
        let rows = (0..self.tree.symbols()).map(|symbol| symbol * V::LEN);
        for transition in rows.flat_map(|row| row..row + self.reds).filter(|&transition| self.is_open(transition)) {
            let (waiting, mut counts) = (&self.margins.waiting[transition], [0_u32; 64]);
            for chunk in waiting.chunks(u8::MAX.into()) {
                let mut sum = V::splat(simd, 0);
                for &cell in chunk {
                    sum -= self.clashes::<S, V>(simd, cell, u8::MAX);
                    reach = reach.max(cell.tail);
                }
                counts.iter_mut().zip(sum.as_slice()).for_each(|(count, &more)| *count += u32::from(more));
            }
            effort += 20 + waiting.len() * V::LEN / 20;
            let (mut targets, mut left) = (u32::from(may_promote), if may_promote { PROMOTION } else { 0.0 });
            for &count in &counts[..self.reds] {
                targets += u32::from(count <= spare);
                left += self.shares[count.min(255) as usize] * f32::from(u8::from(count <= spare));
            }
            let importance = waiting.len() as f32 * (1.0 + if self.blames { self.blame[transition] } else { 0.0 });
            let cost = if targets == 1 { FORCED } else { left } / importance.sqrt();
            if cost < least {
                (best, least) = (Some((transition, counts)), cost);
            }
            if targets == 0 {
                reach = self.reach;
                break;
            }
        }
        self.margins.effort += (effort + self.reds * self.tree.symbols()) as u64;
        self.reach = reach;
        best
    }

    /// Picks a transition, and appends the reds that may suit it to `choices`.
    #[inline(always)]
    fn choose<S: Simd, V: SimdInt<S, Element = u8, ByteVector = V>>(
        &mut self,
        simd: S,
        choices: &mut Vec<Choice>,
    ) -> Option<usize> {
        self.find_outcomes::<S, V>(simd);
        let (transition, counts) = self.select::<S, V>(simd)?;
        let (waiting, mut conflicts) = (&self.margins.waiting[transition], std::mem::take(&mut self.conflicts));
        conflicts.clear();
        conflicts.resize(waiting.len().div_ceil(64) * 8 * V::LEN, 0);
        for (eight, row) in waiting.chunks(8).zip(conflicts.chunks_exact_mut(V::LEN)) {
            let mut bits = V::splat(simd, 0);
            for (bit, &cell) in eight.iter().enumerate() {
                bits |= self.clashes::<S, V>(simd, cell, 1 << bit);
            }
            bits.store_slice(row);
        }
        for (red, &count) in counts[..self.reds].iter().enumerate() {
            let conflicting = conflicts.chunks_exact(8 * V::LEN).enumerate().flat_map(|(block, rows)| {
                let bits = u64::from_le_bytes(std::array::from_fn(|row| rows[row * V::LEN + red]));
                members(bits).map(move |bit| 64 * block + bit)
            });
            // One conflict is disjoint as it is.
            let spare = self.margins.spare as u32;
            if count <= spare || (spare > 0 && !self.margins.breaks_budget(transition, red as u8, conflicting)) {
                choices.push((-(count as i32), red as State));
            }
        }
        self.conflicts = conflicts;
        Some(transition)
    }
}

impl Hypothesis for Counted<'_> {
    fn reset(&mut self, states: usize, strategy: Strategy) {
        self.undo(self.root);
        self.branches.clear();
        (self.most_states, self.blames) = (states, strategy.blame != Blame::Nothing);
    }

    fn states(&self) -> usize {
        self.reds
    }

    fn decide(&mut self, Decision(source, symbol, target): Decision) -> Option<bool> {
        let transition = symbol as usize * self.margins.lanes + source as usize;
        self.is_open(transition).then(|| self.assign(transition, target))
    }

    fn expand(&mut self, _: Option<&mut Transcript>, choices: &mut Vec<Choice>) -> Expansion {
        let (before, lanes) = (choices.len(), self.margins.lanes);
        let chosen = dispatch!(self.level, simd => match lanes {
            16 => self.choose::<_, u8x16<_>>(simd, choices),
            32 => self.choose::<_, u8x32<_>>(simd, choices),
            _ => self.choose::<_, u8x64<_>>(simd, choices),
        });
        let Some(transition) = chosen else { return Expansion::Complete };
        if self.reds < self.most_states {
            choices.push((i32::MIN, self.reds as State));
        }
        choices[before..].sort_unstable();
        self.blame[transition] += f32::from(u8::from(choices.len() == before));
        let (mark, decided) = (self.margins.mark(), self.decided.len());
        self.branches.push(Branch { transition, mark, decided, reds: self.reds, reach: self.reach });
        Expansion::Branch((transition % lanes) as State, (transition / lanes) as Symbol)
    }

    fn descend(&mut self, depth: usize, target: State) -> bool {
        self.branches.truncate(depth + 1);
        self.undo(self.branches[depth]);
        self.assign(self.branches[depth].transition, target)
    }

    fn automaton(&self) -> Result<Automaton> {
        let row = |state| self.margins.targets[state..].iter().step_by(self.margins.lanes).take(self.tree.symbols());
        let targets = (0..self.reds).flat_map(row).map(|&target| if target == OPEN { NO_STATE } else { target.into() });
        Ok(Automaton::fit(self.tree.sample(), self.reds, 0, &targets.collect::<Vec<_>>()))
    }

    fn forgive(&mut self) {
        self.blame.fill(0.0);
    }

    fn work(&self) -> u64 {
        self.margins.effort / 10
    }
}

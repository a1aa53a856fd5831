//! Forward checking: each blue node against each red, by their windows.

use multiversion::multiversion;

use super::domains::Domains;
use super::propagator::Propagator;
use crate::automaton::State;
use crate::colouring::Problem;
use crate::merging::{Blue, Mark, Merger, PrefixTree, Windows};
use crate::proof::Transcript;

/// A blue node that the search could branch on.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub blue: Blue,
    pub transition: usize,
    window: usize,
    pub weight: f32,
    /// The reds that it is not known to conflict with.
    pub open: u32,
    pub cost: f32,
}

/// The propagator that always runs. It keeps the candidates and their domains, which branching goes by.
pub(super) struct ForwardCheck {
    pub domains: Domains,
    pub candidates: Vec<Candidate>,
    /// A candidate that has no red left.
    pub emptied: Option<usize>,
    /// In sixteenths of a fold step.
    pub effort: u64,
    windows: Windows,
    depth: usize,
    /// How many reds the candidates have met. Promotions leave all that is known of them valid.
    known_reds: usize,
    symbols: usize,
    conflicts_are_certain: bool,
}

/// [`ForwardCheck::check`], compiled for the vector instructions that the processor turns out to have.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn check(forward: &mut ForwardCheck, merger: &Merger, may_promote: bool) -> Option<usize> {
    forward.check(merger, may_promote)
}

impl Propagator for ForwardCheck {
    fn propagate(&mut self, merger: &Merger, states: usize) -> bool {
        let may_promote = merger.reds().len() < states;
        self.emptied = check(self, merger, may_promote);
        may_promote || self.emptied.is_none()
    }

    fn explain(&mut self, _: &Merger, proof: &mut Transcript) {
        proof.open(self.candidates[self.emptied.expect("a failure")].transition);
        proof.close(&[]);
    }

    fn blamed(&self) -> Option<Blue> {
        self.emptied.map(|index| self.candidates[index].blue)
    }

    fn checkpoint(&self) -> usize {
        self.domains.mark()
    }

    fn undo(&mut self, checkpoint: usize, _: Mark) {
        self.domains.undo(checkpoint);
        self.forget();
    }

    fn work(&self) -> u64 {
        self.effort / 16
    }
}

impl ForwardCheck {
    pub fn new(tree: &PrefixTree) -> Self {
        ForwardCheck {
            domains: Domains::default(),
            candidates: Vec::new(),
            emptied: None,
            effort: 0,
            windows: Windows::new(tree, 0),
            depth: 0,
            known_reds: 0,
            symbols: tree.symbols(),
            conflicts_are_certain: Problem::of(tree).conflicts_are_certain(),
        }
    }

    /// Gets ready for a search among automata of up to `states` states, with windows of `depth`.
    pub fn reset(&mut self, tree: &PrefixTree, states: usize, depth: usize) {
        if std::mem::replace(&mut self.depth, depth) != depth {
            self.windows = Windows::new(tree, depth);
        }
        self.domains.reset(states, self.symbols);
        self.forget();
    }

    /// Must follow every merge.
    pub fn forget(&mut self) {
        self.known_reds = 0;
    }

    /// Brings the candidates up to date, and rules out the reds that their windows conflict with.
    /// Returns a candidate that has no red left, if there is one.
    #[inline(always)]
    fn check(&mut self, merger: &Merger, may_promote: bool) -> Option<usize> {
        let reds = merger.reds().len();
        let known = std::mem::replace(&mut self.known_reds, reds);
        if known == 0 {
            self.candidates.clear();
            self.windows.clear();
        }
        let settled = self.candidates.len();
        merger.each_exit(known as State, |blue, is_blue| {
            let transition = blue.source as usize * self.symbols + blue.symbol as usize;
            let weight = merger.weight(blue.node) as f32;
            self.candidates.push(Candidate { blue, transition, window: 0, weight, open: 0, cost: 0.0 });
            self.candidates.truncate(self.candidates.len() - usize::from(!is_blue));
        });
        self.windows.add_reds(merger);
        let (mut pictures, mut tests) = (reds - known, 0);
        let mut emptied: Option<(usize, f32)> = None;
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            let mut first = known;
            if index >= settled {
                candidate.window = self.windows.add_blue(merger, candidate.blue.node);
                pictures += 1;
                first = 0;
            }
            for word in first / 64..reds.div_ceil(64) {
                let untested =
                    self.domains.open(candidate.transition, word, reds) & u64::MAX << first.saturating_sub(64 * word);
                let conflicts = if self.conflicts_are_certain {
                    self.windows.conflicts(candidate.window, 64 * word, untested)
                } else {
                    0
                };
                self.domains.rule_out(candidate.transition, word, conflicts);
                candidate.open += (untested & !conflicts).count_ones();
                tests += untested.count_ones() as usize;
            }
            if candidate.open == 0 && emptied.is_none_or(|(_, weight)| weight < candidate.weight) {
                emptied = Some((index, candidate.weight));
                if !may_promote {
                    break;
                }
            }
        }
        let span = self.windows.span();
        self.effort += (100 + 20 * self.candidates.len() + pictures * (8 + 3 * span) + tests * (3 + span / 4)) as u64;
        emptied.map(|(index, _)| index)
    }
}

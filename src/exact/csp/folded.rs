//! The hypothesis as a folded prefix tree, with its propagators. It suits every problem.

use super::branching::Brancher;
use super::domains::Domains;
use super::forward::ForwardCheck;
use super::hypothesis::{Choice, Expansion, Hypothesis};
use super::look_ahead::LookAhead;
use super::propagator::Propagator;
use super::strategy::Strategy;
use crate::Result;
use crate::automaton::{Automaton, State};
use crate::merging::{Blue, Mark, Merger, PrefixTree};
use crate::proof::{Decision, Transcript};

/// A blue node being branched on.
#[derive(Clone, Copy)]
struct Branch {
    blue: Blue,
    mark: Mark,
    checkpoints: [usize; 2],
}

pub(super) struct Folded<'a> {
    merger: Merger<'a>,
    brancher: Brancher,
    forward: ForwardCheck,
    /// The look-ahead that was last wanted, and whether it is wanted now.
    look_ahead: Option<(LookAhead, Box<dyn Propagator>)>,
    looks_ahead: bool,
    root: Mark,
    states: usize,
    branches: Vec<Branch>,
    /// The depth of the branch at which the merger still stands, if it does.
    undisturbed: Option<usize>,
}

impl<'a> Folded<'a> {
    pub fn new(tree: &'a PrefixTree<'a>) -> Self {
        let merger = Merger::new(tree);
        Folded {
            root: merger.mark(),
            merger,
            brancher: Brancher::new(tree),
            forward: ForwardCheck::new(tree),
            look_ahead: None,
            looks_ahead: false,
            states: 0,
            branches: Vec::new(),
            undisturbed: None,
        }
    }

    pub fn footprint(tree: &PrefixTree, states: usize) -> usize {
        Merger::footprint(tree).saturating_add(Domains::footprint(states, tree.symbols()))
    }

    /// Shows `visit` the merger and each propagator in use with its position, until `visit` returns false.
    #[inline(always)]
    fn all_propagators(&mut self, mut visit: impl FnMut(&Merger, usize, &mut dyn Propagator) -> bool) -> bool {
        let look_ahead = self.look_ahead.as_mut().filter(|_| self.looks_ahead);
        look_ahead.is_none_or(|ahead| visit(&self.merger, 0, &mut *ahead.1))
            && visit(&self.merger, 1, &mut self.forward)
    }

    /// Takes the merger and the propagators back to an earlier search node.
    fn undo(&mut self, mark: Mark, checkpoints: [usize; 2]) {
        self.merger.undo(mark);
        self.all_propagators(|_, position, propagator| {
            propagator.undo(checkpoints[position], mark);
            true
        });
    }

    /// Blames the transition that failed, if one is known, and the last two decisions.
    fn dead_end(&mut self, failed: Option<Blue>) {
        failed.inspect(|&blue| self.brancher.blame(blue, 1.0));
        for branch in self.branches.iter().rev().take(2) {
            self.brancher.blame(branch.blue, 0.5);
        }
    }
}

impl Hypothesis for Folded<'_> {
    fn reset(&mut self, states: usize, strategy: Strategy) {
        self.undo(self.root, [0; 2]);
        self.brancher.reset(states, strategy);
        self.forward.reset(self.merger.tree(), states, strategy.depth);
        self.looks_ahead = strategy.look_ahead.is_some();
        if let Some(wanted) = strategy.look_ahead {
            self.look_ahead.take_if(|ahead| ahead.0 != wanted);
            self.look_ahead.get_or_insert_with(|| (wanted, wanted.start(&self.merger)));
        }
        (self.states, self.undisturbed) = (states, None);
        self.branches.clear();
    }

    fn states(&self) -> usize {
        self.merger.reds().len()
    }

    fn decide(&mut self, Decision(source, symbol, target): Decision) -> Option<bool> {
        self.merger.blue(source, symbol).map(|blue| self.merger.assign(blue, target))
    }

    fn expand(&mut self, mut proof: Option<&mut Transcript>, choices: &mut Vec<Choice>) -> Expansion {
        let (states, mut blamed) = (self.states, None);
        let alive = self.all_propagators(|merger, _, propagator| {
            let alive = propagator.propagate(merger, states);
            if !alive {
                blamed = propagator.blamed();
                proof.iter_mut().for_each(|proof| propagator.explain(merger, proof));
            }
            alive
        });
        if !alive {
            self.dead_end(blamed);
            return Expansion::Refuted;
        }
        let (before, may_promote) = (choices.len(), self.states() < states);
        let Some(blue) = self.brancher.choose(&mut self.forward, &mut self.merger, may_promote, choices) else {
            return Expansion::Complete;
        };
        if choices.len() == before {
            self.dead_end(Some(blue));
        }
        let (mark, mut checkpoints) = (self.merger.mark(), [0; 2]);
        self.all_propagators(|_, position, propagator| {
            checkpoints[position] = propagator.checkpoint();
            true
        });
        self.undisturbed = Some(self.branches.len());
        self.branches.push(Branch { blue, mark, checkpoints });
        Expansion::Branch(blue.source, blue.symbol)
    }

    fn descend(&mut self, depth: usize, target: State) -> bool {
        self.branches.truncate(depth + 1);
        let Branch { blue, mark, checkpoints } = self.branches[depth];
        if self.undisturbed.take() != Some(depth) {
            self.undo(mark, checkpoints);
        }
        if (target as usize) < self.states() {
            self.forward.forget();
        }
        let allowed = self.merger.assign(blue, target);
        if !allowed {
            self.undisturbed = Some(depth);
            self.dead_end(Some(blue));
        }
        allowed
    }

    fn automaton(&self) -> Result<Automaton> {
        self.merger.automaton()
    }

    fn forgive(&mut self) {
        self.brancher.forgive();
    }

    fn work(&self) -> u64 {
        self.merger.work() + self.forward.work() + self.look_ahead.as_ref().map_or(0, |ahead| ahead.1.work())
    }
}

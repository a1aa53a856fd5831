//! The one interface of the partial automata that the search decides on.

use super::strategy::Strategy;
use crate::Result;
use crate::automaton::{Automaton, State};
use crate::proof::{Decision, Transcript};
use crate::sample::Symbol;

/// A target for a transition, after the evidence for it. The greatest is tried first.
pub(super) type Choice = (i32, State);

/// What a search node turns out to be.
pub(super) enum Expansion {
    /// No word depends on an undecided transition.
    Complete,
    /// Nothing completes it.
    Refuted,
    /// Each target of this transition is among the choices, breaks the labels, or needs too many states.
    Branch(State, Symbol),
}

/// Some states and transitions, and what they imply for the sample.
pub(super) trait Hypothesis {
    /// Goes back to one state and no transition, for a search among automata of up to `states` states.
    fn reset(&mut self, states: usize, strategy: Strategy);

    fn states(&self) -> usize;

    /// Makes a decision of a cube. Returns whether the labels allow it, or `None` if its transition is not open.
    fn decide(&mut self, decision: Decision) -> Option<bool>;

    /// Looks at the current search node, and appends the targets of a branch to `choices`.
    /// If it is [`Expansion::Refuted`], the reason goes to `proof`.
    fn expand(&mut self, proof: Option<&mut Transcript>, choices: &mut Vec<Choice>) -> Expansion;

    /// Goes back to the branch that has `depth` others above it, and takes `target`. Returns whether the labels allow it.
    fn descend(&mut self, depth: usize, target: State) -> bool;

    /// The automaton of a complete hypothesis.
    fn automaton(&self) -> Result<Automaton>;

    /// Forgets past dead ends.
    fn forgive(&mut self);

    fn work(&self) -> u64;
}

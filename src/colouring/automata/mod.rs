//! Demands that are given as automata, which stand for any number of words and are never expanded.

mod specification;

mod closure;
mod product;
mod three_valued;

mod conflicts;

pub(super) use closure::close_words;
pub(crate) use conflicts::Conflicts;
pub(super) use specification::deterministic;
pub use specification::{Specification, Violation};

/// A state of a [`Specification`], as opposed to one of the automaton that is sought.
pub(crate) type Vertex = crate::automaton::State;

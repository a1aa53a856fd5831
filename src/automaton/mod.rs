//! The models that the crate learns, and their files.

mod deterministic;
mod diff;
mod format;
mod minimise;
mod model;
mod nfa;
mod raw;
mod regex;
mod replay;
mod table;
mod transducer;

pub use deterministic::Automaton;
pub use diff::{Diff, Side, Support, Witness};
pub use format::{ModelFormat, View};
pub use model::{Model, Response};
pub use nfa::Nfa;
pub use replay::Mistake;
pub use transducer::Transducer;
pub(crate) use transducer::TransducerEdge;

/// The number of a state.
pub type State = u32;

/// The target of a transition that is missing.
pub(crate) const NO_STATE: State = State::MAX;

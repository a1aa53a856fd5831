//! The problem, and its statement as a colouring of the prefix tree.

mod automata;
mod classes;
mod constraints;
mod demands;
mod graph;
mod problem;

pub(crate) use automata::{Conflicts, Vertex};
pub use automata::{Specification, Violation};
pub use constraints::Colouring;
pub use demands::{Demands, Form, Judgement};
pub use graph::ConflictGraph;
pub(crate) use problem::Problem;

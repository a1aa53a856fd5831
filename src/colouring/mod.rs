//! The problem, and its statement as a colouring of the prefix tree.

mod classes;
mod constraints;
mod demands;
mod graph;
mod problem;

pub use constraints::Colouring;
pub use demands::{Demands, Form};
pub use graph::ConflictGraph;
pub(crate) use problem::Problem;
pub use problem::mistakes_of_parts;

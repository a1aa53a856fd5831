//! Exact search: three engines, and the portfolio that runs them beside the heuristics.
//!
//! Start at `solve`. Each module uses only those above it.

mod climbing;
mod fits;
mod memory;
mod options;
mod sizes;
mod stats;
mod tuning;

mod solution;

mod ledger;
mod plan;
mod profile;

mod task;

mod counterexamples;

mod csp;
mod lcg;
mod learners;
mod sat;

mod portfolio;

mod question;
mod seed;

mod decomposition;
mod nfa;

mod automata;
mod budgets;
mod forms;
mod parts;
mod pruned;

mod tradeoff;

mod solve;

mod cubes;
mod incremental;
mod minima;

#[cfg(test)]
mod tests;

pub use cubes::{Cube, CubeResult, Planner, Verdict, join, solve_cube, split};
pub use fits::{Fit, Tradeoff};
pub use incremental::Incremental;
pub use ledger::Progress;
pub use minima::{Minima, Uniqueness};
pub use options::{Engine, Options};
pub use solution::{ErrorBounds, Front, NearMiss, Solution, Status};
pub use solve::{solve, solve_with_progress};
pub use stats::{PlanStep, SearchStats, TaskStats};

//! Finds the smallest DFA that agrees with labelled words, and proves it smallest.
//!
//! ```
//! use mindfa::{Options, Sample, Status};
//!
//! let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
//! let solution = mindfa::solve(&sample, &Options::default())?;
//! assert_eq!(solution.status, Status::Optimal);
//! assert_eq!(solution.states(), Some(2));
//! # Ok::<(), mindfa::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | read or build a sample | [`Reader`], [`SampleBuilder`], [`Generator`] |
//! | find the minimum | [`solve`], [`Options`]; in a learning loop, [`Incremental`] |
//! | list or count the minima | [`Minima`] |
//! | check a proof | [`Certificate`] |
//! | find the most probable automaton, or run another heuristic | [`learn`], [`learners`], [`compare`](fn@compare) |
//! | work with a SAT solver of your own | [`Formula`], [`decode`], [`Colouring`] |
//! | spread one proof over machines | [`split`], [`solve_cube`], [`join`] |
//! | save, load, run or draw a model | [`Model`], [`Automaton`] |
//!
//! Moore and Mealy machines go through the same calls: the [`Kind`] of the sample decides.

// Each layer uses only those above it.
mod error;
mod setting;

mod bits;
mod limits;
mod stop;

mod runner;

pub mod files;
pub mod process;
pub mod terminal;

mod sample;

mod automaton;

mod generate;
mod merging;

mod colouring;
mod heuristics;

mod encoding;

mod sat;

mod proof;

mod exact;

mod compare;
mod suggest;

#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

// What a layer makes `pub` is the public API.
pub use automaton::*;
pub use colouring::*;
pub use compare::*;
pub use encoding::*;
pub use error::*;
pub use exact::*;
pub use generate::*;
pub use heuristics::{Algorithm, Effort, Learned, learn, learn_transducer, learn_with_progress};
pub use merging::*;
pub use proof::*;
pub use sample::*;
pub use sat::*;
pub use setting::*;
pub use stop::*;
pub use suggest::*;

/// The heuristic learners and their parameters.
pub mod learners {
    pub use crate::heuristics::{
        Annealing, Beam, DataModel, Diagnosis, Fitness, Genetic, Greedy, KTestable, Learner, Likely, Mdl, ModelCost,
        Noise, Ostia, Parameters, Tabu,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

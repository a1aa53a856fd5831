//! The crate as its users meet it. One binary, since each would link a SAT solver.

mod brute_force;
mod certificates;
mod classes;
mod command;
mod decompositions;
mod docs;
mod encodings;
mod engines;
mod experiments;
mod generating;
mod learners;
mod likely;
mod models;
mod nfas;
mod problems;
mod reading;
mod suggesting;
mod support;

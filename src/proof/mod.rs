//! Certificates that no smaller automaton exists, and their checkers.

mod hypothesis;
mod steps;
mod tables;

mod checker;
mod lemmas;

mod clique;
mod drat;
mod nogoods;
mod placements;
mod tree;

mod cover;
mod domains;
mod transcript;

mod certificate;

mod certifier;
mod reading;

mod problems;

pub use certificate::Certificate;
pub(crate) use certifier::Certifier;
pub(crate) use cover::{Decision, cover};
pub(crate) use nogoods::{Derivation, Hint};
pub(crate) use problems::Refutation;
pub use reading::Verified;
pub(crate) use transcript::Transcript;
pub(crate) use tree::Tree;

#[cfg(test)]
mod tests;

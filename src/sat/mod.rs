//! SAT solvers behind one trait, and DIMACS files.

#[cfg(feature = "cadical")]
mod cadical;
mod decode;
mod dimacs;
mod export;
mod external;
mod output;
mod splr;
mod varisat;

pub use decode::{Decoded, decode, decode_files};
pub use export::{EncodeOptions, Formula, Statistics};
pub(crate) use external::External;

use std::path::Path;

use crate::encoding::{Family, Lit, Sink};
use crate::{Error, Result, Stop, setting};

/// A SAT solver that is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Backend {
    /// It can pause with no loss, as the portfolio needs. It takes the `cadical` feature.
    Cadical,
    /// Pure Rust.
    Varisat,
    /// Pure Rust. It starts afresh for each size, and a library call cannot interrupt it.
    Splr,
}

impl Default for Backend {
    fn default() -> Self {
        if cfg!(feature = "cadical") { Backend::Cadical } else { Backend::Varisat }
    }
}

impl Backend {
    /// Fails if this build lacks the solver.
    pub(crate) fn check(self) -> Result<()> {
        if self == Backend::Cadical && !cfg!(feature = "cadical") {
            return Err(Error::Options(format!(
                "this build has no CaDiCaL: choose {}, or build with the cadical feature",
                setting("backend").choice(Backend::Varisat)
            )));
        }
        Ok(())
    }

    /// An empty solver that gives up at `stop`. With `proof`, it writes DRAT there; splr cannot, and
    /// the default solver stands in for it.
    #[cfg_attr(not(feature = "cadical"), allow(unused_variables, reason = "only CaDiCaL takes a seed"))]
    pub(crate) fn start(self, seed: u64, stop: &Stop, proof: Option<&Path>) -> Result<Box<dyn Solver>> {
        self.check()?;
        Ok(match if self == Backend::Splr && proof.is_some() { Backend::default() } else { self } {
            Backend::Splr => Box::new(splr::Splr::new(stop)),
            #[cfg(feature = "cadical")]
            Backend::Cadical => Box::new(cadical::Cadical::new(seed, stop, proof)?),
            _ => Box::new(varisat::Varisat::new(stop, proof)?),
        })
    }
}

/// What a solver says of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Satisfiable(Assignment),
    Unsatisfiable,
    /// It stopped first. This says nothing about the formula.
    Unknown,
}

/// The literals that a solver made true.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assignment(Vec<i8>);

impl Assignment {
    pub fn holds(&self, literal: Lit) -> bool {
        self.0.get(literal.unsigned_abs() as usize) == Some(&(literal.signum() as i8))
    }

    pub fn satisfies(&self, clause: &[Lit]) -> bool {
        clause.iter().any(|&literal| self.holds(literal))
    }
}

impl FromIterator<Lit> for Assignment {
    fn from_iter<I: IntoIterator<Item = Lit>>(literals: I) -> Self {
        let mut signs = Vec::new();
        for literal in literals {
            let variable = literal.unsigned_abs() as usize;
            signs.resize(signs.len().max(variable + 1), 0);
            signs[variable] = literal.signum() as i8;
        }
        Assignment(signs)
    }
}

/// A SAT solver that can take more clauses after each call.
pub(crate) trait Solver {
    fn add_clause(&mut self, clause: &[Lit]);

    /// Solves with `assumption` true for this call only. With a limit on `conflicts`, a solver that
    /// can pause does so at about that many, and a later call goes on.
    fn solve(&mut self, assumption: Option<Lit>, conflicts: Option<u32>) -> Result<Answer>;

    /// Asks that the search try `literal` first, for a while.
    fn prefer(&mut self, _literal: Lit) {}

    /// Whether a call gains from the calls before it.
    fn is_incremental(&self) -> bool;

    /// The work of all calls so far, in units of about 10 ns, as far as the solver can count it.
    fn work(&self) -> u64 {
        0
    }
}

/// A solver as the sink of an encoder.
pub(crate) struct Feed<'a> {
    pub solver: &'a mut dyn Solver,
    pub stop: &'a Stop,
    pub clauses: u64,
}

impl Sink for Feed<'_> {
    fn clause(&mut self, _: Family, literals: &[Lit]) {
        self.clauses += 1;
        self.solver.add_clause(literals);
    }

    fn is_closed(&self) -> bool {
        self.stop.is_stopped()
    }
}

/// Clauses kept for a solver that must be handed them all at once.
#[derive(Default)]
struct Stored {
    /// Each clause ends with a 0.
    literals: Vec<Lit>,
}

impl Stored {
    fn add(&mut self, clause: &[Lit]) {
        self.literals.extend_from_slice(clause);
        self.literals.push(0);
    }

    /// The clauses, then the assumption as one more.
    fn with<'a>(&'a self, assumption: &'a Option<Lit>) -> impl Iterator<Item = &'a [Lit]> + Clone {
        let clauses = self.literals.split_inclusive(|&literal| literal == 0).map(|clause| &clause[..clause.len() - 1]);
        clauses.chain(assumption.as_ref().map(std::slice::from_ref))
    }
}

#[cfg(test)]
mod tests;

//! The settings of an exact search.

use crate::colouring::{Demands, Form};
use crate::heuristics::{Algorithm, Effort};
use crate::sat::{Backend, EncodeOptions};
use crate::{Error, Result, setting};

/// What proves the lower bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumMessage, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Engine {
    /// Every engine, sharing their bounds.
    #[default]
    Auto,
    /// Native branch and bound, on all threads.
    Csp,
    /// One live SAT solver.
    Sat,
}

/// The settings of [`solve`](crate::solve). Start from the default and change what you need.
///
/// ```
/// let mut options = mindfa::Options::default();
/// options.engine = mindfa::Engine::Sat;
/// options.effort.timeout = Some(10.0);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What is asked of the model, beyond fitting the sample.
    pub demands: Demands,
    /// What proves the lower bound.
    pub engine: Engine,
    /// The learners that look for upper bounds. With none, the first is the prefix tree.
    pub heuristics: Vec<Algorithm>,
    /// Sizes below this are skipped, and any automaton this small ends the search.
    pub min_states: usize,
    /// Larger automata are of no interest.
    pub max_states: Option<usize>,
    /// The error budget, and the SAT engine's encoding and symmetry breaking.
    pub formula: EncodeOptions,
    /// The SAT engine's solver.
    pub backend: Backend,
    /// A program to solve DIMACS files in place of the back end. `{}` stands for the formula's file
    /// and `{out}` for a result file.
    pub solver_command: Option<String>,
    /// Whether the SAT engine starts a new solver for each size.
    pub restart_solver: bool,
    /// Whether to write down a proof of the lower bound.
    pub certificate: bool,
    /// Whether to find the fewest errors at each size, up to the first that fits within the error budget.
    /// Repeated words that contradict each other then widen the budget as far as they must.
    pub tradeoff: bool,
    /// For a decomposition, whether to go on to the Pareto front of its sizes.
    pub front: bool,
    /// The bytes that the prefix tree, the engines and the learners may take together, by their own estimates.
    pub memory_limit: usize,
    /// The time limit, threads, seed and stop signal.
    pub effort: Effort,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            demands: Demands::default(),
            engine: Engine::Auto,
            heuristics: vec![
                Algorithm::Edsm,
                Algorithm::DataDriven,
                Algorithm::Beam,
                Algorithm::Annealing,
                Algorithm::Likely,
            ],
            min_states: 1,
            max_states: None,
            formula: EncodeOptions::default(),
            backend: Backend::default(),
            solver_command: None,
            restart_solver: false,
            certificate: false,
            tradeoff: false,
            front: false,
            memory_limit: 2000 << 20,
            effort: Effort::default(),
        }
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(most) = self.max_states.filter(|&most| most < self.min_states.max(1)) {
            return Err(Error::Options(format!(
                "{} is {most}, but must be at least {}",
                setting("max_states"),
                self.min_states.max(1)
            )));
        }
        let unsuited = [
            (self.certificate, setting("certificate")),
            (self.min_states > 1, setting("min_states")),
            (self.engine == Engine::Sat, setting("engine").choice(Engine::Sat)),
        ];
        if let Some((_, other)) = unsuited.iter().find(|unsuited| unsuited.0 && self.tradeoff) {
            return Err(Error::Options(format!("{} does not go with {other}", setting("tradeoff"))));
        }
        if self.front && !matches!(self.demands.form, Form::Parts(_)) {
            return Err(Error::Options(format!("{} needs {}", setting("front"), setting("parts"))));
        }
        self.formula.check(&self.demands)?;
        self.demands.refuse(&[
            (self.tradeoff, &setting("tradeoff")),
            (
                self.engine == Engine::Csp && self.demands.form != Form::Deterministic,
                &setting("engine").choice(Engine::Csp),
            ),
        ])?;
        self.backend.check()
    }
}

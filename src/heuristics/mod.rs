//! Learners that find small automata and prove nothing.

mod annealing;
mod beam;
mod blue_fringe;
mod effort;
mod genetic;
mod improve;
mod k_testable;
mod likely;
mod mdl;
mod ostia;
mod seeker;
mod tabu;

pub use annealing::Annealing;
pub(crate) use annealing::{PartTables, Tables};
pub use beam::Beam;
pub(crate) use beam::Rounds;
pub(crate) use blue_fringe::Fringe;
pub use blue_fringe::Greedy;
pub use effort::Effort;
pub use genetic::Genetic;
pub use k_testable::KTestable;
pub(crate) use likely::Probable;
pub use likely::{DataModel, Diagnosis, Likely, Noise};
pub use mdl::{Mdl, ModelCost};
pub use ostia::Ostia;
pub(crate) use seeker::{Seeker, briefly_explained};
pub use tabu::{Fitness, Tabu};

use serde::Serialize;

use crate::automaton::Model;
use crate::sample::{ACCEPT, Kind, REJECT, Sample};
use crate::{Error, Result};

/// A heuristic learner. Its fields are its parameters.
///
/// ```
/// use mindfa::{Effort, Sample};
/// use mindfa::learners::{Greedy, Learner};
///
/// let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
/// assert_eq!(Greedy::Edsm.learn(&sample, &Effort::default())?.states(), 2);
/// # Ok::<(), mindfa::Error>(())
/// ```
pub trait Learner {
    /// Learns a model, which need not be consistent. If `effort` stops it, it returns the best so far,
    /// or an error if over four million prefixes are still to merge.
    fn learn(&self, sample: &Sample, effort: &Effort) -> Result<Model>;
}

/// The learners, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumMessage, strum::VariantArray, Serialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Algorithm {
    /// The most probable automaton, with the share of wrong labels estimated.
    Likely,
    /// The first blue node into the first red that it fits.
    Rpni,
    /// The merge with the most evidence.
    Edsm,
    /// The heaviest blue node into its best red.
    DataDriven,
    /// A search over merges that improves with time and cores.
    Beam,
    /// Simulated annealing over complete tables.
    Annealing,
    /// Merges that shorten the description of the positive words.
    Mdl,
    /// The k-testable language of the positive words.
    KTestable,
    /// Tabu search over NFAs.
    Tabu,
    /// A genetic algorithm over partitions.
    Ga,
    /// A subsequential transducer.
    Ostia,
}

impl Algorithm {
    /// The name by which users choose it.
    pub fn name(self) -> &'static str {
        crate::Choice::name(self)
    }

    /// Whether it can learn from a sample of this kind.
    pub(crate) fn suits(self, kind: Kind) -> bool {
        match self {
            Algorithm::Likely | Algorithm::Rpni | Algorithm::Edsm | Algorithm::DataDriven | Algorithm::Beam => true,
            Algorithm::Annealing | Algorithm::Ostia => kind != Kind::Mealy,
            Algorithm::Mdl | Algorithm::KTestable | Algorithm::Tabu | Algorithm::Ga => kind == Kind::Dfa,
        }
    }

    /// Whether it learns from accepted words alone. The others would accept every word.
    fn copes_without_rejected(self) -> bool {
        matches!(self, Algorithm::Likely | Algorithm::Mdl | Algorithm::KTestable)
    }

    /// Refuses a sample that it cannot learn from.
    pub(crate) fn check(self, sample: &Sample) -> Result<()> {
        let (name, kind) = (self.name(), sample.kind());
        if !self.suits(kind) {
            return Err(Error::Options(format!("{name} cannot learn a {kind:?} machine: use likely, edsm or beam")));
        }
        let has = |label| sample.words().any(|word| word.label() == Some(label));
        if kind == Kind::Dfa && !self.copes_without_rejected() && !has(REJECT) && has(ACCEPT) {
            return Err(Error::Options(format!(
                "{name} cannot learn from accepted words alone: add rejected words, or use likely, mdl or k-testable"
            )));
        }
        Ok(())
    }
}

/// The parameters of every learner, for choosing one by name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Parameters {
    pub likely: Likely,
    pub beam: Beam,
    pub annealing: Annealing,
    pub mdl: Mdl,
    pub k_testable: KTestable,
    pub tabu: Tabu,
    pub genetic: Genetic,
}

impl Parameters {
    /// The learner of that name, with these parameters.
    pub(crate) fn learner(&self, algorithm: Algorithm) -> &dyn Learner {
        match algorithm {
            Algorithm::Likely => &self.likely,
            Algorithm::Rpni => &Greedy::Rpni,
            Algorithm::Edsm => &Greedy::Edsm,
            Algorithm::DataDriven => &Greedy::DataDriven,
            Algorithm::Beam => &self.beam,
            Algorithm::Annealing => &self.annealing,
            Algorithm::Mdl => &self.mdl,
            Algorithm::KTestable => &self.k_testable,
            Algorithm::Tabu => &self.tabu,
            Algorithm::Ga => &self.genetic,
            Algorithm::Ostia => &Ostia,
        }
    }
}

/// A learner's model, with how it did. It serialises as `mindfa learn --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The learner.
    pub algorithm: Algorithm,
    /// The model's own size.
    pub states: usize,
    /// How many answers of the sample it gets wrong.
    pub errors: usize,
    /// The time that learning took.
    pub seconds: f64,
    /// What `likely` makes of the sample. The other learners give none.
    #[serde(flatten)]
    pub diagnosis: Option<Diagnosis>,
    /// The model.
    pub automaton: Model,
}

impl Learned {
    fn timed(
        algorithm: Algorithm,
        learn: impl FnOnce() -> Result<Model>,
        errors: impl FnOnce(&Model) -> usize,
    ) -> Result<Self> {
        let start = std::time::Instant::now();
        let model = learn()?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Learned {
            algorithm,
            states: model.states(),
            errors: errors(&model),
            seconds,
            diagnosis: None,
            automaton: model,
        })
    }
}

/// Runs a learner by name, and replays the sample on its model.
pub fn learn(sample: &Sample, algorithm: Algorithm, parameters: &Parameters, effort: &Effort) -> Result<Learned> {
    learn_with_progress(sample, algorithm, parameters, effort, |_, _| {})
}

/// [`learn`], during which `likely` tells `progress` the states and the errors of its best model so far.
pub fn learn_with_progress(
    sample: &Sample,
    algorithm: Algorithm,
    parameters: &Parameters,
    effort: &Effort,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Learned> {
    let mut diagnosis = None;
    let learn = || {
        if algorithm != Algorithm::Likely {
            return parameters.learner(algorithm).learn(sample, effort);
        }
        let (automaton, found) = parameters.likely.diagnose(sample, effort, &progress)?;
        diagnosis = Some(found);
        Ok(Model::Automaton(automaton))
    };
    Learned::timed(algorithm, learn, |model| model.mistakes(sample).len())
        .map(|learned| Learned { diagnosis, ..learned })
}

/// Runs OSTIA on pairs, and replays them on its transducer.
pub fn learn_transducer(pairs: &crate::Pairs, effort: &Effort) -> Result<Learned> {
    let errors =
        |model: &Model| if let Model::Transducer(transducer) = model { transducer.errors(pairs) } else { pairs.len() };
    Learned::timed(Algorithm::Ostia, || Ostia.learn_pairs(pairs, effort).map(Model::Transducer), errors)
}

//! Experiments: learners beside the optimum, on held-out words, and beside the source of the words.

mod html;
mod plot;
mod report;
mod rival;
mod table;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use serde::Serialize;

pub use self::report::{Group, Report, Tally};
pub use self::rival::{Attempt, Rival};
use crate::automaton::Model;
use crate::colouring::Form;
use crate::exact::{Options, Solution, Status, solve};
use crate::generate::Case;
use crate::heuristics::{Algorithm, Effort, Parameters, learn};
use crate::merging::Prefixes;
use crate::sample::{ErrorBudget, Sample};
use crate::{Choice, Result, Stop};

/// What a row of a report is about. It serialises as its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contender {
    /// The exact search.
    Exact,
    /// One of the crate's learners.
    Learner(Algorithm),
    /// The user's own command or function.
    Own(String),
}

impl Contender {
    /// What a report calls it.
    pub fn name(&self) -> &str {
        match self {
            Contender::Exact => "exact",
            Contender::Learner(algorithm) => algorithm.name(),
            Contender::Own(name) => name,
        }
    }
}

impl PartialEq<Algorithm> for Contender {
    fn eq(&self, other: &Algorithm) -> bool {
        *self == Contender::Learner(*other)
    }
}

impl Serialize for Contender {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// How the learners did on one sample.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What to call the sample.
    pub sample: String,
    /// Its words.
    pub words: usize,
    /// The size of its target.
    pub target_states: Option<usize>,
    /// The exact search.
    pub optimum: Solution,
    /// The search for the smallest NFA, if a learner gave a consistent NFA and the sample is within its limits.
    pub nfa_optimum: Option<Solution>,
    /// The accuracy of the exact search's automaton on the test sample.
    pub accuracy: Option<f64>,
    /// Whether that automaton is equivalent to the target.
    pub recovered: Option<bool>,
    /// One row a learner.
    pub learners: Vec<Row>,
}

/// How one learner did. What could not be measured is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The learner.
    pub algorithm: Contender,
    /// The size of its own model.
    pub states: Option<usize>,
    /// Its size as a complete minimal automaton.
    pub minimal_states: Option<usize>,
    /// The labels of the sample that it gets wrong.
    pub errors: Option<usize>,
    /// If it is consistent, its states beyond the proved lower bound: the optimum, when that is proved.
    pub gap: Option<usize>,
    /// For a consistent NFA, its own states beyond the proved lower bound for NFAs.
    pub nfa_gap: Option<usize>,
    /// The share of the test sample's labels that it gets right.
    pub accuracy: Option<f64>,
    /// Whether it gave a model that is equivalent to the target.
    pub recovered: Option<bool>,
    /// The time that it took.
    pub seconds: Option<f64>,
    /// Why it failed, or that it ran out of time.
    pub note: Option<String>,
    /// Its model.
    #[serde(skip)]
    pub model: Option<Model>,
}

/// What to run on each [`Case`].
///
/// ```
/// use mindfa::{Algorithm, Experiment, Grid, Report};
/// use mindfa::learners::{Greedy, Learner};
///
/// let (mut grid, mut experiment) = (Grid::default(), Experiment::default());
/// (grid.states, grid.seed, experiment.algorithms) = (vec![4, 8], vec![1, 2], vec![Algorithm::Edsm]);
/// let mut comparisons = Vec::new();
/// for case in grid.cases()? {
///     let case = case?;
///     let mut comparison = experiment.run(&case)?;
///     comparison.add_learner(&case, "mine", |sample| Greedy::Rpni.learn(sample, &Default::default()));
///     comparisons.push(comparison);
/// }
/// let report = Report::new(comparisons);
/// assert_eq!(report.groups.len(), 2);
/// println!("the minimum is the target in {:?} of 4 cases", report.exact.recovered);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Experiment {
    /// The learners. With none, every one that suits the sample.
    pub algorithms: Vec<Algorithm>,
    /// Commands that learn, as for a [`Rival`]. Each prints its model, or writes it to `{out}`.
    pub against: Vec<String>,
    /// The learners' parameters.
    pub parameters: Parameters,
    /// Each search, learner and command has the time limit to itself: by default 10 seconds, or 1 for the smallest NFA.
    pub effort: Effort,
    /// Whether to add to the optimum the fewest errors at each size.
    pub tradeoff: bool,
    /// The largest size in that list.
    pub max_states: Option<usize>,
}

impl Experiment {
    /// Runs the exact search and then each learner, on the sample alone. A learner that fails is a row with a note.
    ///
    /// Where repeated words contradict each other, the exact search is allowed the errors that this forces.
    pub fn run(&self, case: &Case) -> Result<Comparison> {
        let rivals = self.against.iter().map(|command| Rival::new(command)).collect::<Result<Vec<_>>>()?;
        let (sample, seconds) = (&case.sample, self.effort.timeout.unwrap_or(10.0));
        let optimum = self.optimum(sample, seconds)?;
        let exact = optimum.automaton.clone().map(Model::from);
        let mut comparison = Comparison {
            sample: case.name.clone(),
            words: sample.len(),
            target_states: case.target.as_ref().map(Model::states),
            optimum,
            nfa_optimum: None,
            accuracy: exact.as_ref().and_then(|model| case.accuracy_of(model)),
            recovered: case.is_recovered_by(exact.as_ref()),
            learners: Vec::new(),
        };
        // The limit is only a cap: a learner that saw it as its time would use it all.
        let limit = || self.effort.stop.after(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        let suits = |algorithm: &&Algorithm| self.algorithms.is_empty() && algorithm.check(sample).is_ok();
        for &algorithm in self.algorithms.iter().chain(Algorithm::ALL.iter().filter(suits)) {
            let effort = Effort { timeout: None, stop: limit(), ..self.effort };
            let learned = learn(sample, algorithm, &self.parameters, &effort);
            let seconds = learned.as_ref().ok().map(|learned| learned.seconds);
            let model = learned.map(|learned| learned.automaton);
            comparison.add(case, Contender::Learner(algorithm), model, seconds, effort.stop.is_stopped());
        }
        for (rival, command) in rivals.iter().zip(&self.against) {
            let attempt = rival.run(sample, limit);
            let (seconds, late) =
                attempt.as_ref().map_or((None, false), |attempt| (Some(attempt.seconds), attempt.status.is_none()));
            let model = attempt.and_then(|attempt| attempt.model(sample));
            comparison.add(case, Contender::Own(command.clone()), model, seconds, late);
        }
        let is_nfa = |row: &&mut Row| matches!(row.model, Some(Model::Nfa(_))) && row.errors == Some(0);
        let nfas: Vec<_> = comparison.learners.iter_mut().filter(is_nfa).collect();
        if !nfas.is_empty() {
            // It seldom ends, and would take most of the time of a usual run.
            let mut options = self.exact_options(self.effort.timeout.unwrap_or(1.0));
            options.demands.form = Form::Nfa;
            comparison.nfa_optimum = solve(sample, &options).ok();
            let bound = comparison.nfa_optimum.as_ref().map(|smallest| smallest.lower_bound);
            for row in nfas {
                row.nfa_gap = row.states.zip(bound).and_then(|(states, bound)| states.checked_sub(bound));
            }
        }
        Ok(comparison)
    }

    fn exact_options(&self, seconds: f64) -> Options {
        Options { effort: Effort { timeout: Some(seconds), ..self.effort.clone() }, ..Options::default() }
    }

    fn optimum(&self, sample: &Sample, seconds: f64) -> Result<Solution> {
        // What no learner can take is refused in a learner's words, before the exact search spends time on it.
        let prefixes = Prefixes::of(sample);
        self.effort.afford(prefixes.tree_bytes().saturating_add(prefixes.merger_bytes()))?;
        let unavoidable = prefixes.into_tree(usize::MAX, &Stop::new())?.map_or(0, |tree| tree.unavoidable_errors());
        let plain = self.exact_options(seconds);
        let mut options = plain.clone();
        options.formula.max_errors = ErrorBudget::Count(unavoidable);
        let mut optimum = solve(sample, &options)?;
        if self.tradeoff {
            optimum.tradeoff =
                solve(sample, &Options { tradeoff: true, max_states: self.max_states, ..plain })?.tradeoff;
        }
        Ok(optimum)
    }
}

/// Runs an [`Experiment`] on one sample.
///
/// ```
/// use mindfa::{Choice, Algorithm, Sample};
///
/// let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
/// let comparison = mindfa::compare("A", &sample, None, &[Algorithm::Edsm], &Default::default(), &Default::default())?;
/// assert_eq!(comparison.learners[0].gap, Some(0));
/// # Ok::<(), mindfa::Error>(())
/// ```
pub fn compare(
    name: &str,
    sample: &Sample,
    test: Option<&Sample>,
    algorithms: &[Algorithm],
    parameters: &Parameters,
    effort: &Effort,
) -> Result<Comparison> {
    let (algorithms, parameters, effort) = (algorithms.to_vec(), parameters.clone(), effort.clone());
    let case = Case { test: test.cloned(), ..Case::new(name, sample.clone()) };
    Experiment { algorithms, parameters, effort, ..Experiment::default() }.run(&case)
}

impl Case {
    fn accuracy_of(&self, model: &Model) -> Option<f64> {
        let test = self.test.as_ref()?;
        let labels = test.label_counts().iter().sum::<usize>();
        (labels > 0).then(|| 1.0 - model.mistakes(test).len() as f64 / labels as f64)
    }

    fn is_recovered_by(&self, model: Option<&Model>) -> Option<bool> {
        let target = self.target.as_ref()?;
        match model {
            Some(Model::Transducer(transducer)) => {
                self.is_recovered_by(Some(&transducer.as_automaton(&self.sample).ok()?.into()))
            }
            Some(model) => model.diff(target).ok().map(|diff| diff.equivalent),
            None => Some(false),
        }
    }
}

impl Comparison {
    /// Times a learner of your own on the sample of `case`, and adds its row.
    pub fn add_learner(&mut self, case: &Case, name: &str, learner: impl FnOnce(&Sample) -> Result<Model>) -> &mut Row {
        let start = Instant::now();
        let model = learner(&case.sample);
        self.add(case, Contender::Own(name.into()), model, Some(start.elapsed().as_secs_f64()), false)
    }

    fn add(
        &mut self,
        case: &Case,
        algorithm: Contender,
        model: Result<Model>,
        seconds: Option<f64>,
        late: bool,
    ) -> &mut Row {
        let (failure, model) = (model.as_ref().err().map(ToString::to_string), model.ok());
        let errors = model.as_ref().map(|model| model.mistakes(&case.sample).len());
        // A learner that was stopped may leave most of the tree, which would take seconds more to minimise.
        let finished = model.as_ref().filter(|model| !late || model.states() <= 100_000);
        let minimal = finished.map(|model| model.complete_minimal(&case.sample)).transpose();
        let minimal_states = minimal.as_ref().ok().and_then(|minimal| Some(minimal.as_ref()?.states()));
        self.learners.push(Row {
            algorithm,
            states: model.as_ref().map(Model::states),
            minimal_states,
            errors,
            gap: minimal_states
                .filter(|_| errors == Some(0))
                .and_then(|size| size.checked_sub(self.optimum.lower_bound)),
            nfa_gap: None,
            accuracy: model.as_ref().and_then(|model| case.accuracy_of(model)),
            recovered: case.is_recovered_by(finished),
            seconds,
            note: failure.or(minimal.err().map(|error| error.to_string())).or(late.then(|| "stopped early".into())),
            model,
        });
        self.learners.last_mut().expect("the new row")
    }

    fn is_proved(&self) -> bool {
        self.optimum.status == Status::Optimal
    }

    /// The exact search as a row, without its model.
    fn exact(&self) -> Row {
        let states = self.optimum.states();
        Row {
            algorithm: Contender::Exact,
            states,
            minimal_states: states,
            errors: states.map(|_| self.optimum.errors.map_or(0, |errors| errors.count)),
            gap: states.map(|states| states - self.optimum.lower_bound),
            nfa_gap: None,
            accuracy: self.accuracy,
            recovered: self.recovered,
            seconds: Some(self.optimum.seconds),
            note: None,
            model: None,
        }
    }

    /// The exact search, then each learner.
    fn rows(&self) -> impl Iterator<Item = Cow<'_, Row>> {
        [Cow::Owned(self.exact())].into_iter().chain(self.learners.iter().map(Cow::Borrowed))
    }
}

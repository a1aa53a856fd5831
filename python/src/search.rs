//! The searches.

use std::path::PathBuf;
use std::sync::Mutex;

use mindfa::learners::Parameters;
use mindfa::{
    Algorithm, Certificate, Cube, CubeResult, Demands, Effort, EncodeOptions, ErrorBudget, Formula, Minima, Options,
    Pairs, Progress, SampleBuilder, Suggester, Uniqueness,
};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::model::Model;
use crate::options::{Value, settings};
use crate::sample::{Sample, kind};
use crate::waiting::{interruptible, search, watched};
use crate::{from_json, raise, to_json};

#[pyclass(frozen, module = "mindfa._native")]
pub struct Solution(pub mindfa::Solution);

/// The states, the errors, their lower bound and the model.
type Fit = (usize, usize, usize, Model);

fn models(automata: &[mindfa::Automaton]) -> Vec<Model> {
    automata.iter().cloned().map(Model::from).collect()
}

#[pymethods]
impl Solution {
    fn fields(&self) -> (&'static str, usize, f64, Option<&str>, Vec<String>) {
        let solution = &self.0;
        (
            match solution.status {
                mindfa::Status::Optimal => "optimal",
                mindfa::Status::Bounded => "bounded",
                mindfa::Status::Infeasible => "infeasible",
            },
            solution.lower_bound,
            solution.seconds,
            solution.found_by,
            solution.warnings.clone(),
        )
    }

    fn automaton(&self) -> Option<Model> {
        self.0.automaton.clone().map(Model::from).or_else(|| self.0.nfa.clone().map(mindfa::Model::Nfa).map(Model))
    }

    fn states(&self) -> Option<usize> {
        self.0.states()
    }

    fn parts(&self) -> Option<Vec<Model>> {
        self.0.parts.as_deref().map(models)
    }

    /// The decompositions, and whether that is all of them.
    fn front(&self) -> Option<(Vec<Vec<Model>>, bool)> {
        let front = self.0.front.as_ref()?;
        Some((front.decompositions.iter().map(|parts| models(parts)).collect(), front.complete))
    }

    /// The errors, and a lower bound for those of the same size.
    fn errors(&self) -> Option<(usize, usize)> {
        self.0.errors.map(|errors| (errors.count, errors.lower_bound))
    }

    fn near_miss(&self) -> Option<(usize, usize)> {
        self.0.near_miss.map(|near| (near.states, near.errors))
    }

    fn tradeoff(&self) -> Option<(Vec<Fit>, Option<usize>)> {
        let fit = |fit: &mindfa::Fit| (fit.states, fit.errors, fit.lower_bound, (*fit.automaton).clone().into());
        self.0.tradeoff.as_ref().map(|tradeoff| (tradeoff.fits.iter().map(fit).collect(), tradeoff.most_probable))
    }

    fn certificate(&self) -> Option<String> {
        self.0.certificate.as_ref().map(Certificate::to_json)
    }
}

/// `watch` is told the lower bound and the best size while the search runs.
#[pyfunction]
pub fn solve(py: Python, sample: &Sample, options: &Bound<PyDict>, watch: Py<PyAny>) -> PyResult<Solution> {
    let progress = Progress::default();
    let look = |py: Python| watch.call1(py, progress.bounds()).map(|_| false);
    let work = |options: &Options| mindfa::solve_with_progress(&sample.0, options, &progress).map(Solution);
    search(py, &sample.0, settings(options)?, look, work)
}

/// The automata, their count, and the word to label next: the one that `question` asks for.
type Answers = (Option<Vec<Model>>, Option<String>, Option<Vec<String>>);

/// Answers `list`, `count` or `word`. The flag says whether the answer is complete.
#[pyfunction]
pub fn minima(
    py: Python,
    sample: &Sample,
    solution: &Solution,
    options: &Bound<PyDict>,
    question: &str,
    limit: Option<usize>,
) -> PyResult<(bool, Answers)> {
    let answer = |options: &Options| {
        let minima = Minima::new(&sample.0, &solution.0, options)?;
        Ok(match question {
            "count" => minima
                .count()?
                .map_or((false, (None, None, None)), |count| (true, (None, Some(count.to_str_radix(16)), None))),
            "word" => match minima.next_word()? {
                Uniqueness::Differ(word) => (true, (None, None, Some(sample.raw_word(&word)))),
                other => (other == Uniqueness::Unique, (None, None, None)),
            },
            _ => {
                let (mut models, limit) = (Vec::new(), limit.unwrap_or(usize::MAX));
                let finished = limit == 0
                    || minima.for_each(|automaton| {
                        models.push(automaton.into());
                        models.len() < limit
                    })?;
                (finished || models.len() == limit, (Some(models), None, None))
            }
        })
    };
    search(py, &sample.0, settings(options)?, |_| Ok(false), answer)
}

#[pyclass(module = "mindfa._native")]
pub struct Incremental(mindfa::Incremental);

#[pymethods]
impl Incremental {
    #[new]
    fn new(kind: &str, options: &Bound<PyDict>) -> PyResult<Self> {
        Ok(Incremental(mindfa::Incremental::new(SampleBuilder::new(self::kind(kind)?), settings(options)?)))
    }

    fn add(&mut self, word: Vec<String>, labels: Vec<Option<String>>) -> PyResult<()> {
        self.0.add_trace(word, labels.iter().map(Option::as_deref)).map_err(raise)
    }

    fn solve(&mut self, py: Python) -> PyResult<(Solution, Sample)> {
        // An earlier call may have been interrupted.
        let stop = mindfa::Stop::new();
        self.0.options().effort.stop = stop.clone();
        interruptible(py, &stop, || Ok((Solution(self.0.solve()?), Sample(self.0.sample()))))
    }
}

/// The errors, the seconds and the model.
type Learned = (usize, f64, Model);
/// The data model, the noise, the estimated accuracy and the mislabelled prefixes.
type Diagnosis<'a> = (&'static str, f64, Option<f64>, Vec<Vec<&'a str>>);

#[pyfunction]
pub fn learn<'a>(
    py: Python,
    sample: &'a Sample,
    algorithm: &Bound<PyAny>,
    options: &Bound<PyDict>,
    watch: Py<PyAny>,
) -> PyResult<(Learned, Option<Diagnosis<'a>>)> {
    let (algorithm, (parameters, effort)): (_, (Parameters, Effort)) =
        (Algorithm::of("algorithm", algorithm)?, settings(options)?);
    let shared = Mutex::new(None);
    let best = || shared.lock().expect("no thread has panicked");
    let look = |py: Python| {
        let (states, errors) = Option::unzip(*best());
        watch.call1(py, (None::<usize>, states, errors)).map(|_| false)
    };
    let note = |states: usize, errors: usize| *best() = Some((states, errors));
    let work = || mindfa::learn_with_progress(&sample.0, algorithm, &parameters, &effort, note);
    let learned = watched(py, &effort.stop, look, work)?;
    let diagnosis = learned.diagnosis.map(|found| {
        (
            mindfa::Choice::name(found.data_model),
            found.noise,
            found.estimated_accuracy,
            sample.prefixes(&found.mislabelled),
        )
    });
    Ok(((learned.errors, learned.seconds, Model(learned.automaton)), diagnosis))
}

/// The words, the unconfirmed transitions and the model.
#[pyfunction]
pub fn suggest(
    py: Python,
    sample: &Sample,
    options: &Bound<PyDict>,
    watch: Py<PyAny>,
) -> PyResult<(Vec<Vec<String>>, usize, Model)> {
    let (suggester, effort): (Suggester, Effort) = settings(options)?;
    let found =
        watched(py, &effort.stop, |py| watch.call0(py).map(|_| false), || suggester.suggest(&sample.0, &effort))?;
    Ok((found.words, found.unconfirmed, found.automaton.into()))
}

#[pyfunction]
pub fn learn_pairs(
    py: Python,
    rows: Vec<(Vec<String>, Vec<String>)>,
    classes: &Bound<PyAny>,
    options: &Bound<PyDict>,
) -> PyResult<Learned> {
    let (mut pairs, effort): (_, Effort) = (Pairs::default(), settings(options)?);
    rows.into_iter().for_each(|(input, output)| pairs.add(input, output));
    if let Some(classes) = Option::<mindfa::Classes>::of("classes", classes)? {
        pairs = pairs.with_classes(&classes);
    }
    let learned = interruptible(py, &effort.stop, || mindfa::learn_transducer(&pairs, &effort))?;
    Ok((learned.errors, learned.seconds, Model(learned.automaton)))
}

/// Writes DIMACS to `path`, or returns it.
#[pyfunction]
pub fn encode(
    py: Python,
    sample: &Sample,
    states: usize,
    options: &Bound<PyDict>,
    path: Option<PathBuf>,
) -> PyResult<Option<String>> {
    let (options, demands): (EncodeOptions, Demands) = settings(options)?;
    py.detach(|| {
        let formula = Formula::with_demands(&sample.0, &demands, states, options).map_err(raise)?;
        let Some(path) = path else {
            let mut dimacs = Vec::new();
            formula.write(&mut dimacs)?;
            return Ok(Some(String::from_utf8(dimacs)?));
        };
        formula.save(path).map(|()| None).map_err(raise)
    })
}

#[pyfunction]
pub fn decode(py: Python, formula: &str, output: &Bound<PyBytes>) -> PyResult<Vec<Model>> {
    let output = output.as_bytes();
    let decoded = py.detach(|| mindfa::Decoded::read(formula.as_bytes(), output)).map_err(raise)?;
    Ok(decoded.models.into_iter().map(Model).collect())
}

#[pyfunction]
pub fn verify(
    py: Python,
    sample: &Sample,
    certificate: &str,
    max_errors: &Bound<PyAny>,
    options: &Bound<PyDict>,
) -> PyResult<usize> {
    let (max_errors, demands): (_, Demands) = (ErrorBudget::of("max_errors", max_errors)?, settings(options)?);
    let verify = |certificate: Certificate| match max_errors == ErrorBudget::default() {
        true => certificate.verify_for(&sample.0, &demands),
        false => demands.allow("max_errors=").and_then(|()| certificate.verify_within(&sample.0, max_errors)),
    };
    py.detach(|| verify(Certificate::from_json(certificate)?)).map_err(raise)
}

#[pyfunction]
pub fn whole_cube(sample: &Sample, states: usize, max_errors: &Bound<PyAny>) -> PyResult<String> {
    let max_errors = ErrorBudget::of("max_errors", max_errors)?;
    Cube::whole(&sample.0, states, max_errors).map(|cube| to_json(&cube)).map_err(raise)
}

#[pyfunction]
pub fn split(py: Python, sample: &Sample, cube: &str, parts: usize) -> PyResult<Vec<String>> {
    let cube = from_json(cube)?;
    Ok(py.detach(|| mindfa::split(&sample.0, &cube, parts)).map_err(raise)?.iter().map(to_json).collect())
}

#[pyfunction]
pub fn solve_cube(
    py: Python,
    sample: &Sample,
    cube: &str,
    options: &Bound<PyDict>,
    cancelled: Py<PyAny>,
) -> PyResult<String> {
    let (cube, options): (Cube, Options) = (from_json(cube)?, settings(options)?);
    let look = |py: Python| cancelled.call0(py)?.is_truthy(py);
    watched(py, &options.effort.stop, look, || {
        mindfa::solve_cube(&sample.0, &cube, &options).map(|result| to_json(&result))
    })
}

#[pyclass(module = "mindfa._native")]
pub struct Planner(mindfa::Planner);

#[pymethods]
impl Planner {
    #[new]
    fn new(py: Python, sample: &Sample, options: &Bound<PyDict>) -> PyResult<Self> {
        let options: Options = settings(options)?;
        interruptible(py, &options.effort.stop, || mindfa::Planner::new(&sample.0, &options).map(Planner))
    }

    fn next_cube(&self, begun: Vec<usize>) -> Option<String> {
        self.0.next_cube(&begun).as_ref().map(to_json)
    }

    fn record(&mut self, py: Python, sample: &Sample, results: Vec<String>) -> PyResult<()> {
        let results: Vec<CubeResult> = results.iter().map(|result| from_json(result)).collect::<PyResult<_>>()?;
        py.detach(|| self.0.record(&sample.0, &results)).map_err(raise)
    }

    fn solution(&self) -> Solution {
        Solution(self.0.solution().clone())
    }
}

//! Cases, and comparisons on them.

use std::path::PathBuf;

use mindfa::{Case, CaseFiles, Experiment, Grid, Reader, Report};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::options::settings;
use crate::sample::Sample;
use crate::search::Solution;
use crate::waiting::watched;
use crate::{raise, to_json};

/// The name, the sample, the test sample and the target.
type Parts<S = Sample, M = Model> = (String, S, Option<S>, Option<M>);

fn parts(case: Case) -> Parts {
    (case.name, Sample(case.sample), case.test.map(Sample), case.target.map(Model))
}

/// The samples in these files and folders, and the warnings.
#[pyfunction]
pub fn find_cases(paths: Vec<PathBuf>) -> PyResult<(Vec<PathBuf>, Vec<String>)> {
    let found = CaseFiles::find(&paths).map_err(raise)?;
    Ok((found.value.into_iter().map(|files| files.sample).collect(), found.warnings))
}

#[pyfunction]
pub fn read_case(py: Python, sample: PathBuf, options: &Bound<PyDict>) -> PyResult<(Parts, Vec<String>)> {
    let reader: Reader = settings(options)?;
    let read = py.detach(|| CaseFiles::find(&[sample])?.value[0].read(&reader)).map_err(raise)?;
    Ok((parts(read.value), read.warnings))
}

#[pyfunction]
pub fn generate(
    py: Python,
    model: Option<&Model>,
    folder: Option<PathBuf>,
    options: &Bound<PyDict>,
) -> PyResult<Vec<Parts>> {
    let mut grid: Grid = settings(options)?;
    grid.model = model.map(|model| model.0.clone());
    let (mut cases, mut drawn) = (grid.cases().map_err(raise)?, Vec::new());
    let saved = |case: Case| folder.iter().try_for_each(|folder| case.save(folder)).map(|()| case);
    while let Some(case) = py.detach(|| cases.next().map(|case| case.and_then(saved))) {
        py.check_signals()?;
        drawn.push(parts(case.map_err(raise)?));
    }
    Ok(drawn)
}

#[pyclass(frozen, module = "mindfa._native")]
pub struct Comparison(mindfa::Comparison);

/// What a function of the user's gave: the model or else a note, the seconds, and the errors and accuracy
/// of a predictor that is no model.
type Outcome = (Option<Py<Model>>, Option<String>, f64, Option<(usize, Option<f64>)>);

#[pymethods]
impl Comparison {
    /// The `functions` run on this thread, where Ctrl-C reaches them.
    #[new]
    fn new(
        py: Python,
        case: Parts<PyRef<Sample>, PyRef<Model>>,
        commands: Vec<String>,
        functions: Vec<(String, Bound<PyAny>)>,
        options: &Bound<PyDict>,
        watch: Py<PyAny>,
    ) -> PyResult<Self> {
        let ((name, sample, test, target), mut experiment): (_, Experiment) = (case, settings(options)?);
        let mut case = Case::new(name, sample.0.clone());
        (case.test, case.target) = (test.map(|test| test.0.clone()), target.map(|target| target.0.clone()));
        experiment.against = commands;
        let look = |py: Python| watch.call0(py).map(|_| false);
        let mut comparison = watched(py, &experiment.effort.stop, look, || experiment.run(&case))?;
        for (name, function) in functions {
            let (model, note, seconds, scores): Outcome = function.call0()?.extract()?;
            let model = model.map(|model| model.get().0.clone()).ok_or_else(|| mindfa::Error::input("no model"));
            let row = py.detach(|| comparison.add_learner(&case, &name, |_| model));
            (row.seconds, row.note) = (Some(seconds), note.or(row.note.take()));
            if let Some((errors, accuracy)) = scores {
                (row.errors, row.accuracy, row.recovered, row.note) = (Some(errors), accuracy, None, None);
            }
        }
        Ok(Comparison(comparison))
    }

    fn optimum(&self) -> Solution {
        Solution(self.0.optimum.clone())
    }
}

/// The report as JSON, CSV, HTML and text.
#[pyfunction]
pub fn report(py: Python, comparisons: Vec<PyRef<Comparison>>) -> [String; 4] {
    let report = Report::new(comparisons.iter().map(|comparison| comparison.0.clone()).collect());
    py.detach(|| [to_json(&report), report.to_csv(), report.to_html(), report.to_string()])
}

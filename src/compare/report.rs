//! Summing up comparisons.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{Comparison, Contender, Row};
use crate::Choice;
use crate::heuristics::Algorithm;

/// How one learner did on several samples.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The learner.
    pub algorithm: Contender,
    /// The samples that it ran on.
    pub samples: usize,
    /// Those on which it gave no model. They are in no mean of accuracy or gap.
    pub failed: usize,
    /// Those on which it was consistent.
    pub consistent: usize,
    /// Those on which it met the lower bound.
    pub optimal: usize,
    /// Those that have a target.
    pub targets: usize,
    /// Those whose target it recovered, if any has one.
    pub recovered: Option<usize>,
    /// Its mean accuracy on the test samples.
    pub mean_accuracy: Option<f64>,
    /// Its mean gap where it was consistent.
    pub mean_gap: Option<f64>,
    /// Its mean time.
    pub mean_seconds: Option<f64>,
    /// Its time in all.
    pub seconds: f64,
}

/// The samples that share a size, or a setting in their names.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// `states`, or the setting.
    pub by: String,
    /// The size, or the setting's value.
    pub value: String,
    /// The exact search.
    pub exact: Tally,
    /// One entry a learner.
    pub summary: Vec<Tally>,
}

/// Comparisons on any number of samples. It serialises as `mindfa compare --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// One entry a sample.
    pub samples: Vec<Comparison>,
    /// The exact search, on all the samples.
    pub exact: Tally,
    /// One entry a learner, on all the samples.
    pub summary: Vec<Tally>,
    /// The same for each size: that of the target, or else the proved minimum. Then for each value of
    /// a setting other than `seed` that varies among names such as `density=20_noise=1%_seed=3.txt`.
    pub groups: Vec<Group>,
}

impl Report {
    /// Sums up the comparisons.
    pub fn new(samples: Vec<Comparison>) -> Self {
        let own = samples.iter().flat_map(|sample| &sample.learners).filter_map(|row| match &row.algorithm {
            Contender::Own(name) => Some(name),
            _ => None,
        });
        let own = own.collect::<IndexSet<_>>().into_iter().cloned().map(Contender::Own);
        let learners: Vec<_> = Algorithm::ALL.iter().copied().map(Contender::Learner).chain(own).collect();
        let sum_up = |samples: &[&Comparison]| {
            let tallies = learners.iter().map(|learner| Tally::new(learner, samples));
            (Tally::new(&Contender::Exact, samples), tallies.filter(|tally| tally.samples > 0).collect())
        };
        let mut factors: IndexMap<&str, IndexMap<String, Vec<_>>> = [("states", IndexMap::new())].into();
        for sample in &samples {
            let size = sample.target_states.or(sample.is_proved().then_some(sample.optimum.lower_bound));
            for (by, value) in size.map(|size| ("states", size.to_string())).into_iter().chain(settings(&sample.sample))
            {
                factors.entry(by).or_default().entry(value).or_default().push(sample);
            }
        }
        let mut groups = Vec::new();
        for (by, mut values) in factors.into_iter().filter(|(by, values)| *by == "states" || values.len() > 1) {
            let number = |value: &str| value.trim_end_matches('%').parse().unwrap_or(f64::INFINITY);
            values.sort_by(|one, _, other, _| number(one).total_cmp(&number(other)));
            groups.extend(values.into_iter().map(|(value, samples)| {
                let (exact, summary) = sum_up(&samples);
                Group { by: by.into(), value, exact, summary }
            }));
        }
        let (exact, summary) = sum_up(&samples.iter().collect::<Vec<_>>());
        Report { samples, exact, summary, groups }
    }

    /// The groups of each size or setting that has more than one.
    pub(super) fn factors(&self) -> impl Iterator<Item = &[Group]> {
        self.groups.chunk_by(|one, other| one.by == other.by).filter(|groups| groups.len() > 1)
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        [&self.exact].into_iter().chain(&self.summary)
    }
}

impl Group {
    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        [&self.exact].into_iter().chain(&self.summary)
    }
}

/// Each `setting=value` in a file's name, but for the size and the seed.
fn settings(name: &str) -> impl Iterator<Item = (&str, String)> {
    let mut name = Path::new(name).file_name().and_then(|name| name.to_str()).unwrap_or(name);
    // What follows a point is an extension, unless it is the rest of a number.
    while let Some((stem, _)) = name.rsplit_once('.').filter(|parts| parts.1.starts_with(char::is_alphabetic)) {
        name = stem;
    }
    let settings = name.split('_').filter_map(|part| part.split_once('='));
    settings.filter(|(by, _)| !matches!(*by, "" | "states" | "seed")).map(|(by, value)| (by, value.into()))
}

impl Tally {
    fn new(algorithm: &Contender, samples: &[&Comparison]) -> Self {
        let rows = samples.iter().flat_map(|sample| sample.rows().map(|row| (row, sample.target_states.is_some())));
        let (rows, has_target): (Vec<_>, Vec<_>) = rows.filter(|(row, _)| row.algorithm == *algorithm).unzip();
        let count = |holds: fn(&Row) -> bool| rows.iter().filter(|row| holds(row)).count();
        let mean = |measure: fn(&Row) -> Option<f64>| {
            let values: Vec<_> = rows.iter().filter_map(|row| measure(row)).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let targets = has_target.into_iter().filter(|&has| has).count();
        Tally {
            algorithm: algorithm.clone(),
            samples: rows.len(),
            failed: count(|row| row.errors.is_none()),
            consistent: count(|row| row.errors == Some(0)),
            optimal: count(|row| row.gap == Some(0)),
            targets,
            recovered: (targets > 0).then(|| count(|row| row.recovered == Some(true))),
            mean_accuracy: mean(|row| row.accuracy),
            mean_gap: mean(|row| row.gap.map(|gap| gap as f64)),
            mean_seconds: mean(|row| row.seconds),
            seconds: rows.iter().filter_map(|row| row.seconds).fold(0.0, |total, seconds| total + seconds),
        }
    }
}

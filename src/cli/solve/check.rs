//! `mindfa check`, for any problem but the usual one.

use std::path::Path;

use serde_json::{Value, json};

use super::question::model_paths;
use crate::cli::summary::{Summary, count, mislabelled};
use crate::{Certificate, Demands, Form, Model, Result, Sample, Verified};

/// The most wrong labels that the JSON result lists.
const LISTED: usize = 10_000;

/// Returns whether the model passes, and the result as JSON and as a summary.
pub(in crate::cli) fn check(
    (sample, demands): &(Sample, Demands),
    model: &Path,
    certificate: Option<&Path>,
) -> Result<(bool, Value, Summary)> {
    let kind = demands.automata.first().map_or(sample.kind(), |first| first.kind());
    let models = model_paths(model, demands.form).map(|path| Model::load_as(path, Some(kind)));
    let judgement = demands.judge(sample, &models.collect::<Result<Vec<_>>>()?)?;
    let (consistent, states, mistakes) = (judgement.is_consistent(), judgement.states, &judgement.mistakes);
    let mut summary = Summary::of_problem(sample, demands);
    let wrong = if mistakes.is_empty() { String::new() } else { format!(": {}", count(mistakes.len(), "wrong label")) };
    summary.add("consistent", format!("{}{wrong}", if consistent { "yes" } else { "no" }));
    summary.mistakes(sample, mistakes, 10);
    for violation in &judgement.violations {
        let word = if violation.word.is_empty() { "λ".into() } else { violation.word.join(" ") };
        summary.add("", format!("{word}, labelled {} by {}", violation.label, violation.demand));
    }
    let mut result = json!({
        "consistent": consistent,
        "errors": mistakes.len(),
        "max_errors": 0,
        "states": states,
        "mislabelled": mislabelled(sample, &mistakes[..mistakes.len().min(LISTED)]),
        "violations": judgement.violations,
    });
    let Some(path) = certificate else { return Ok((consistent, result, summary)) };
    let Verified { lower_bound, method, .. } = Certificate::verify_file_for(path, sample, demands)?;
    let minimal = consistent && states == lower_bound;
    let has = if matches!(demands.form, Form::Parts(_)) { "parts have" } else { "model has" };
    let (verdict, states) = (if minimal { "yes" } else { "not shown" }, count(states, "state"));
    summary.add(
        "minimal",
        format!("{verdict}: the {has} {states}, and the {method} proof shows that {lower_bound} are needed"),
    );
    (result["minimal"], result["lower_bound"]) = (minimal.into(), lower_bound.into());
    Ok((minimal, result, summary))
}

//! `mindfa check`.

use std::path::PathBuf;

use clap::builder::Resettable::Reset;
use serde_json::json;

use super::Exit;
use super::console::Console;
use super::input::{reader_for, reported};
use super::solve::check::check;
use super::solve::question::{AUTOMATA, Question};
use super::summary::{Summary, count, mislabelled};
use crate::{Certificate, Error, ErrorBudget, Model, Result, Sample, Verified, files};

/// The most wrong labels that the JSON result lists.
const LISTED: usize = 10_000;

/// The options that stand in place of the sample.
const LISTS: [&str; 2] = ["positive", "negative"];

#[derive(clap::Args)]
#[command(
    // With word lists, the model is the only file, and clap takes it for the sample.
    mut_arg("sample", |sample| sample.index(1).conflicts_with(Reset).required_unless_present(Reset).required(true)),
    override_usage = "mindfa check [OPTIONS] <SAMPLE> <MODEL>
       mindfa check [OPTIONS] --positive <FILE> --negative <FILE> <MODEL>",
    after_help = "Examples:
  mindfa check sample.txt model.json
  mindfa check sample.txt model.json --certificate proof.json
  mindfa check --accept-all good.dot --reject-all bad.dot model.json"
)]
pub(super) struct Check {
    #[command(flatten)]
    question: Question,
    /// The model, as JSON, DOT or AT&T text
    #[arg(index = 2, required_unless_present_any = [LISTS, AUTOMATA].concat(), conflicts_with_all = LISTS, help_heading = None::<&str>)]
    model: Option<PathBuf>,
    /// A proof from `mindfa solve --certificate`
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    certificate: Option<PathBuf>,
    /// Allow this many wrong labels: a number, or a percentage such as 1%
    #[arg(long, value_name = "K", default_value = "0", help_heading = None::<&str>)]
    max_errors: ErrorBudget,
    /// Print the result as JSON
    #[arg(long, help_heading = None::<&str>)]
    json: bool,
}

impl Check {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        let model = self.model.take().or_else(|| self.question.input.sample.take()).expect("a required file");
        let (question, input) = (&self.question, &self.question.input);
        let text = input.sample.as_ref().map(|path| files::read_text(path).map(|text| (text, path))).transpose()?;
        if !question.is_plain() || text.as_ref().is_some_and(|(text, path)| question.is_automaton(text, path)) {
            let problem = question.parse(text.map(|text| text.0), console)?;
            if self.max_errors != ErrorBudget::default() {
                problem.1.allow("--max-errors")?;
            }
            let (passed, result, summary) = check(&problem, &model, self.certificate.as_deref())?;
            return self.conclude(passed, result, summary, console);
        }
        let model = Model::load_as(model, input.reader.kind)?;
        let reader = reader_for(&model, &input.reader)?;
        let sample = match (&model, text) {
            (Model::Transducer(transducer), Some((text, path)))
                if self.certificate.is_none() && reader.holds_pairs(&text, path) =>
            {
                let pairs = reported(reader.parse_pairs(&text, path), console)?;
                let (errors, mut summary) = (transducer.errors(&pairs), Summary::default());
                summary.add("pairs", pairs.len());
                summary.add("errors", errors);
                let consistent = match self.max_errors {
                    ErrorBudget::Count(count) => errors <= count,
                    ErrorBudget::Percent(percent) => 100.0 * errors as f64 <= percent * pairs.len() as f64,
                };
                return self.conclude(
                    consistent,
                    json!({"consistent": consistent, "errors": errors}),
                    summary,
                    console,
                );
            }
            (_, Some((text, path))) => reported(reader.parse_file(&text, path), console)?,
            (_, None) => input.read_with(&reader, console)?,
        };
        let budget = self.max_errors.allowed(&sample);
        let mistakes = model.mistakes(&sample);
        let consistent = mistakes.len() <= budget;
        let mut summary = Summary::of(&sample);
        let allowed = if budget > 0 { format!(", of {budget} allowed") } else { String::new() };
        summary.add(
            "consistent",
            format!("{}: {}{allowed}", if consistent { "yes" } else { "no" }, count(mistakes.len(), "wrong label")),
        );
        summary.mistakes(&sample, &mistakes, 10);
        let mut result =
            json!({"consistent": consistent, "errors": mistakes.len(), "max_errors": budget, "states": model.states()});
        if self.json {
            result["mislabelled"] = json!(mislabelled(&sample, &mistakes[..mistakes.len().min(LISTED)]));
        }
        let mut minimal = true;
        if let Some(path) = &self.certificate {
            let states = complete_size(&model, &sample)?;
            let Verified { lower_bound: bound, max_errors, method, .. } =
                Certificate::verify_file(path, &sample, self.max_errors)?;
            if !consistent && max_errors >= mistakes.len() {
                console.warn(format!(
                    "the certificate was made for a larger error budget: to allow it, add --max-errors {max_errors}"
                ));
            }
            minimal = consistent && states == bound;
            summary.add(
                "minimal",
                format!(
                    "{}: the model has {}, and the {method} proof shows that {bound} are needed",
                    if minimal { "yes" } else { "not shown" },
                    count(states, "state")
                ),
            );
            (result["minimal"], result["lower_bound"]) = (minimal.into(), bound.into());
        }
        self.conclude(consistent && minimal, result, summary, console)
    }

    fn conclude(&self, passed: bool, result: serde_json::Value, summary: Summary, console: &Console) -> Result<Exit> {
        if self.json { console.json(&result) } else { console.print(summary.finish()) }
            .map(|()| if passed { Exit::Done } else { Exit::Failed })
    }
}

/// The states of a model, counting the sink that it needs if it is partial.
fn complete_size(model: &Model, sample: &Sample) -> Result<usize> {
    match model {
        Model::Automaton(automaton) if automaton.is_complete_for(sample.alphabet()) => Ok(automaton.states()),
        Model::Automaton(automaton) => Ok(automaton.states().max(model.complete_minimal(sample)?.states())),
        _ => Err(Error::Options("a certificate speaks of deterministic automata, not of NFAs or transducers".into())),
    }
}

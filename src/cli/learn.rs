//! `mindfa learn`.

use std::time::Duration;

use super::Exit;
use super::console::Console;
use super::flags::{Flags, LearnerMemory, choice};
use super::input::{Input, reported};
use super::output::Output;
use super::summary::{Mislabelled, Summary, mislabelled, names};
use super::watch::take_charge;
use crate::learners::{Diagnosis, Parameters};
use crate::{Algorithm, Choice, Effort, Learned, Result, Sample, View, files};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mindfa learn traces.tsv --kind mealy --timeout 10 -o model.svg
  mindfa learn sample.txt --algorithm beam --timeout 60 -o model.json
  mindfa learn --positive words.txt --algorithm mdl
  mindfa learn pairs.tsv --algorithm ostia -o transducer.json")]
pub(super) struct Learn {
    /// The learner
    #[arg(long, short, value_parser = choice::<Algorithm>(), default_value = Algorithm::Likely.name())]
    algorithm: Algorithm,
    #[command(flatten)]
    effort: Flags<Effort>,
    #[command(flatten)]
    memory: LearnerMemory,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Parameters")]
    parameters: Flags<Parameters>,
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    learned: &'a Learned,
    #[serde(skip_serializing_if = "Option::is_none")]
    mislabelled: Option<Vec<Mislabelled<'a>>>,
}

fn describe(summary: &mut Summary, diagnosis: &Diagnosis, sample: &Sample) {
    let (drawn, accuracy) = (diagnosis.data_model, diagnosis.estimated_accuracy);
    summary.add("data model", format!("{}: {}", drawn.name(), drawn.about().trim_end_matches('.').to_lowercase()));
    summary.add(
        "accuracy",
        accuracy.map_or("not estimated".into(), |share| format!("about {:.0}% on fresh words", 100.0 * share)),
    );
    match diagnosis.mislabelled.len() {
        0 => summary.add("errors", 0),
        errors => summary.add(
            "errors",
            format!("{errors}: {:.1}% of the labels are overruled, the surest first", 100.0 * diagnosis.noise),
        ),
    }
    summary.mistakes(sample, &diagnosis.mislabelled, 10);
}

impl Learn {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        self.effort.memory_limit = self.memory.bytes();
        self.output.check(&[], &self.input.paths())?;
        let reader = &self.input.reader;
        let text =
            self.input.sample.as_ref().map(|path| files::read_text(path).map(|text| (text, path))).transpose()?;
        let mut begin = || {
            take_charge(&mut self.effort, console);
            self.effort.clone()
        };
        let (learned, mut summary, sample) = match text {
            Some((text, path)) if self.algorithm == Algorithm::Ostia && reader.holds_pairs(&text, path) => {
                let (pairs, mut summary) = (reported(reader.parse_pairs(&text, path), console)?, Summary::default());
                summary.add("pairs", pairs.len());
                summary.add("alphabet", names(pairs.inputs()));
                summary.add("outputs", names(pairs.outputs()));
                (crate::learn_transducer(&pairs, &begin())?, summary, None)
            }
            text => {
                let sample = text.map_or_else(
                    || self.input.read(console),
                    |(text, path)| reported(reader.parse_file(&text, path), console),
                )?;
                let (effort, line) = (begin(), console.progress());
                line.enable_steady_tick(Duration::from_millis(100));
                let show = |states, errors| line.set_message(format!("best so far: {states} states, {errors} errors"));
                let learned = crate::learn_with_progress(&sample, self.algorithm, &self.parameters, &effort, show)?;
                (learned, Summary::of(&sample), Some(sample))
            }
        };
        let saved =
            self.output.save_with(&View { sample: sample.as_ref(), ..View::default() }, || learned.automaton.clone());
        summary.add("states", format!("{}, by {}", learned.states, self.algorithm.name()));
        let diagnosed = learned.diagnosis.as_ref().zip(sample.as_ref());
        match diagnosed {
            Some((diagnosis, sample)) => describe(&mut summary, diagnosis, sample),
            None => summary.add("errors", learned.errors),
        }
        summary.add("seconds", format!("{:.3}", learned.seconds));
        summary.model(&learned.automaton);
        let mislabelled = diagnosed.map(|(diagnosis, sample)| mislabelled(sample, &diagnosis.mislabelled));
        self.output.print(console, &Answer { learned: &learned, mislabelled }, || summary.finish())?;
        saved.map(|()| Exit::Done)
    }
}

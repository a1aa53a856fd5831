//! `mindfa diff`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Exit;
use super::console::Console;
use super::flags::Flags;
use super::input::{reader_for, reported};
use super::summary::{Summary, count, names};
use crate::terminal::align;
use crate::{Alphabet, Model, Reader, Response, Result, Side, Support, files};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 0 if they agree on every word, else 1.

Examples:
  mindfa diff old.json new.dot
  mindfa diff old.json new.json --sample test.txt --json")]
pub(super) struct Diff {
    /// A model, as JSON, DOT or AT&T text
    left: PathBuf,
    /// Another of its kind; a DFA and an NFA are of one kind
    right: PathBuf,
    /// Labelled words, to see which model they support
    #[arg(long)]
    sample: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Reading")]
    reader: Flags<Reader>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    diff: &'a crate::Diff<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sample: Option<Support>,
}

impl Diff {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let left = Model::load_as(&self.left, self.reader.kind)?;
        let right = Model::load_as(&self.right, self.reader.kind)?;
        // Options that do not suit the model are refused even with no sample.
        reader_for(&left, &self.reader)?;
        let diff = left.diff(&right)?;
        let alphabet: Alphabet = left.alphabet().raw_names().chain(right.alphabet().raw_names()).collect();
        let support = |path| self.support(&left, &right, &alphabet, path, console);
        let outcome = Outcome { diff: &diff, sample: self.sample.as_deref().map(support).transpose()? };
        if self.json { console.json(&outcome) } else { console.print(self.summary(&outcome, &alphabet)) }?;
        Ok(if diff.equivalent { Exit::Done } else { Exit::Failed })
    }

    fn support(
        &self,
        left: &Model,
        right: &Model,
        alphabet: &Alphabet,
        path: &Path,
        console: &Console,
    ) -> Result<Support> {
        let mut reader = reader_for(left, &self.reader)?;
        (reader.alphabet, reader.classes) = (Some(alphabet.clone()), None);
        let text = files::read_text(path)?;
        match (left, right) {
            (Model::Transducer(left), Model::Transducer(right)) if reader.holds_pairs(&text, path) => {
                reader.output_alphabet = Some(left.outputs().names().chain(right.outputs().names()).collect());
                Ok(left.support(right, &reported(reader.parse_pairs(&text, path), console)?))
            }
            _ => Ok(left.support(right, &reported(reader.parse_file(&text, path), console)?)),
        }
    }

    fn summary(&self, &Outcome { diff, sample }: &Outcome, alphabet: &Alphabet) -> String {
        let mut summary = Summary::default();
        summary.add("left", files::name(&self.left));
        summary.add("right", files::name(&self.right));
        summary.add("equivalent", if diff.equivalent { "yes" } else { "no" });
        for (title, only) in [("symbols only left", &diff.only_left), ("symbols only right", &diff.only_right)] {
            if !only.is_empty() {
                summary.add(title, names(&only.iter().copied().collect()));
            }
        }
        if let Some(Support { supports, left, right, both, neither, .. }) = sample {
            let side = supports.map_or("neither", |side| if side == Side::Left { "left" } else { "right" });
            let left = count(left, "label");
            summary.add(
                "sample supports",
                format!("{side}: {left} fit only left, {right} only right, {both} both, {neither} neither"),
            );
        }
        let gap = if alphabet.names().all(|name| name.chars().count() == 1) { "" } else { " " };
        let rows = diff.witnesses.iter().map(|witness| {
            let word = if witness.word.is_empty() { "λ".into() } else { witness.word.join(gap) };
            let mut answers = [witness.left.clone(), witness.right.clone()];
            // The outputs of two Mealy machines are alike up to the last, and long.
            if let [Response::Outputs(Some(left)), Response::Outputs(Some(right))] = &mut answers
                && let Some(alike) = witness.word.len().checked_sub(1).filter(|&alike| alike > 0)
                && left.len() == alike + 1
                && left.get(..alike) == right.get(..alike)
            {
                [left, right].into_iter().for_each(|outputs| drop(outputs.splice(..alike, [Some("…")])));
            }
            [word].into_iter().chain(answers.map(|answer| answer.to_string())).collect()
        });
        let table: Vec<_> = [["word", "left", "right"].map(String::from).into()].into_iter().chain(rows).collect();
        summary.finish() + &if diff.equivalent { String::new() } else { format!("\n{}", align(&table)) }
    }
}

//! `mindfa convert`.

use std::path::{Path, PathBuf};

use super::Exit;
use super::console::Console;
use super::input::{Input, reader_for, reported};
use super::output::Output;
use crate::{Error, Model, ModelFormat, Result, View, files};

#[derive(clap::Args)]
#[command(mut_arg("sample", |sample| sample.value_name("MODEL_OR_SAMPLE").help("A model or a sample; - is standard input")), after_help = "Examples:
  mindfa convert model.dot -o model.svg --hide-sink
  mindfa convert model.json --sample traces.csv -o model.html
  mindfa convert model.json -o model.regex
  mindfa convert lamp.dot --kind moore -o lamp.json
  mindfa convert events.csv -o sample.txt")]
pub(super) struct Convert {
    /// For a model: .json, .dot, .svg, .html, .regex or .att. For a sample: .csv, .tsv, .json, or else Abbadingo
    #[arg(long, short, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    /// The words behind the model, to show in a picture what supports each transition
    #[arg(long = "sample", value_name = "SAMPLE", help_heading = "Pictures", conflicts_with_all = ["positive", "negative"])]
    evidence: Option<PathBuf>,
    /// Leave out each state that nothing leaves, unless it is initial or accepts
    #[arg(long, help_heading = "Pictures")]
    hide_sink: bool,
    /// Leave out the transitions from a state to itself
    #[arg(long, help_heading = "Pictures")]
    hide_loops: bool,
    /// In DOT, let symbols share an arrow; the file then no longer loads as a model
    #[arg(long, help_heading = "Pictures")]
    group: bool,
    #[command(flatten, next_help_heading = None::<&str>)]
    input: Input,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let sample = match &self.input.sample {
            Some(path) => {
                let text = files::read_text(path)?;
                if text.trim().is_empty() {
                    return Err(Error::input("the file is empty").in_file(files::name(path)));
                }
                if Model::is_in(&text, path) {
                    return self.convert_model(&text, path, console).map(|()| Exit::Done);
                }
                // A broken table must not pass for a list of words.
                let mut reader = self.input.reader.clone();
                reader.allow_unlabelled = !reader.is_table(&text, path);
                reported(reader.parse_file(&text, path), console)?
            }
            None => self.input.read(console)?,
        };
        self.check_pictures(false)?;
        if let Some(path) =
            self.output.iter().find(|path| ModelFormat::of(path).is_ok_and(|format| format != ModelFormat::Json))
        {
            return Err(Error::Options(format!(
                "{} names a model's format, but the input is a sample: `mindfa solve` makes a model of it",
                path.display()
            )));
        }
        files::check_outputs(self.output.iter().map(PathBuf::as_path), &self.input.paths())?;
        self.output.iter().try_for_each(|path| sample.save(path)).map(|()| Exit::Done)
    }

    fn convert_model(&self, text: &str, path: &Path, console: &Console) -> Result<()> {
        let kind = self.input.reader.kind;
        let model = match Model::parse_file(text, path, kind)? {
            Model::Nfa(nfa) if kind.is_some() => nfa.determinise()?.into(),
            Model::Transducer(_) if kind.is_some() => {
                let cause = "the model is not of that kind, but a transducer: leave out --kind";
                return Err(Error::Options(cause.into()));
            }
            model => model,
        };
        if self.input.reader.classes.is_some() {
            reader_for(&model, &self.input.reader)?;
        }
        let output = Output { output: self.output.clone(), json: false };
        output.check(&[], &Vec::from_iter([path].into_iter().chain(self.evidence.as_deref())))?;
        let is_picture = |format| matches!(format, ModelFormat::Dot | ModelFormat::Svg | ModelFormat::Html);
        self.check_pictures(self.output.iter().any(|path| ModelFormat::of(path).is_ok_and(is_picture)))?;
        let read = |path: &PathBuf| {
            let (reader, text) = (reader_for(&model, &self.input.reader)?, files::read_text(path)?);
            if matches!(model, Model::Transducer(_)) && reader.holds_pairs(&text, path) {
                let cause = "--sample takes labelled words, not translations: `mindfa run` scores those";
                return Err(Error::Options(cause.into()));
            }
            reported(reader.parse_file(&text, path), console)
        };
        let sample = self.evidence.as_ref().map(read).transpose()?;
        let (hide_sink, hide_loops, group) = (self.hide_sink, self.hide_loops, self.group);
        output.save_with(&View { sample: sample.as_ref(), hide_sink, hide_loops, group }, || model)
    }

    fn check_pictures(&self, has_picture: bool) -> Result<()> {
        match has_picture || !(self.evidence.is_some() || self.hide_sink || self.hide_loops || self.group) {
            true => Ok(()),
            false => Err(Error::Options(
                "--sample, --hide-sink, --hide-loops and --group are for a model saved as .svg, .html or .dot".into(),
            )),
        }
    }
}

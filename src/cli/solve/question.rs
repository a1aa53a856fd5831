//! The arguments that say what is to be fitted, and with what.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Command};

use crate::cli::console::Console;
use crate::cli::flags::possible_values;
use crate::cli::input::Input;
use crate::cli::output::Output;
use crate::{Choice, Demands, Error, Form, Kind, Model, Result, Sample, View, files};

const NFA: &str = "nfa";

#[derive(clap::Args)]
#[command(mut_arg("kind", |kind| kind.value_parser(kind_or_nfa())))]
pub(in crate::cli) struct Question {
    #[command(flatten)]
    nfa: AsksForNfa,
    #[command(flatten)]
    pub input: Input,
    /// K DFAs that accept a word if all of them do, with the fewest states in all
    #[arg(long, value_name = "K", help_heading = "Problem")]
    parts: Option<usize>,
}

/// The sample of an NFA is read as that of a DFA.
fn kind_or_nfa() -> impl TypedValueParser<Value = Kind> {
    let nfa = PossibleValue::new(NFA).help("Each state accepts or rejects, and a symbol may lead to several");
    PossibleValuesParser::new(possible_values::<Kind>().chain([nfa])).map(|name| Kind::named(&name).unwrap_or_default())
}

/// Whether `--kind`, which is the reader's flag, was given as `nfa`.
struct AsksForNfa(bool);

impl clap::Args for AsksForNfa {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl clap::FromArgMatches for AsksForNfa {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(AsksForNfa(matches.get_raw("kind").is_some_and(|mut given| given.any(|kind| kind == NFA))))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|asks| *self = asks)
    }
}

impl Question {
    pub fn paths(&self) -> Vec<&Path> {
        self.input.paths()
    }

    pub fn form(&self) -> Result<Form> {
        match (self.nfa.0, self.parts) {
            (true, Some(_)) => Err(Error::Options("--kind nfa does not go with --parts".into())),
            (true, None) => Ok(Form::Nfa),
            (false, parts) => parts.map_or(Ok(Form::Deterministic), Form::parts),
        }
    }

    pub fn read(&self, console: &Console) -> Result<(Sample, Demands)> {
        let mut demands = Demands::default();
        demands.form = self.form()?;
        Ok((self.input.read(console)?, demands))
    }
}

/// The file that stands for `path` for each model of an answer.
pub(in crate::cli) fn model_paths(path: &Path, form: Form) -> impl Iterator<Item = PathBuf> {
    let parts = if let Form::Parts(parts) = form { Some(parts) } else { None };
    (0..parts.unwrap_or(1)).map(move |part| if parts.is_some() { part_path(path, part) } else { path.into() })
}

/// [`Output::check`], for an answer of any form.
pub(in crate::cli) fn check_models(output: &Output, form: Form, also: &[&Path], inputs: &[&Path]) -> Result<()> {
    let paths = output.output.iter().flat_map(|path| model_paths(path, form));
    Output { output: paths.collect(), json: output.json }.check(also, inputs)
}

/// Saves the models of an answer under each of `paths`, even if one fails.
pub(in crate::cli) fn save_models<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    form: Form,
    view: &View,
    models: impl FnOnce() -> Vec<Model>,
) -> Result<()> {
    let models = std::cell::LazyCell::new(models);
    // A part is not meant to fit the sample alone.
    let view = if matches!(form, Form::Parts(_)) { &View::default() } else { view };
    let files = paths.into_iter().flat_map(|path| model_paths(path, form).zip(models.iter()));
    files.map(|(path, model)| model.save_with(path, view)).fold(Ok(()), Result::and)
}

/// The file of a decomposition's part, counted from 0: `rule-1.json` for the first of `rule.json`.
fn part_path(path: &Path, part: usize) -> PathBuf {
    let Some(stem) = path.file_stem().filter(|_| !files::is_stream(path)) else { return path.into() };
    let Some(extension) = path.extension() else { return path.with_file_name(numbered(stem, part)) };
    let inner = if extension == "gz" { part_path(stem.as_ref(), part) } else { numbered(stem, part) };
    path.with_file_name([inner.as_os_str(), extension].join(".".as_ref()))
}

fn numbered(stem: &std::ffi::OsStr, part: usize) -> PathBuf {
    let mut name = stem.to_owned();
    name.push(format!("-{}", part + 1));
    name.into()
}

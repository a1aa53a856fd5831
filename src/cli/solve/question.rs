//! The arguments that say what is to be fitted, and with what.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Command};

use crate::cli::console::Console;
use crate::cli::flags::possible_values;
use crate::cli::input::{Input, reported};
use crate::cli::output::Output;
use crate::{Choice, Demands, Error, Form, Kind, Model, Result, Sample, SampleBuilder, Specification, View, files};

const NFA: &str = "nfa";
const SAMPLE: &str = "Labelled words (Abbadingo, a table, a log, XES or JSON), a three-valued automaton, or a model to shrink; - is standard input";

/// The options that make the sample optional.
pub(in crate::cli) const AUTOMATA: [&str; 2] = ["accept_all", "reject_all"];

#[derive(clap::Args)]
#[command(
    mut_arg("kind", |kind| kind.value_parser(kind_or_nfa())),
    mut_arg("sample", |sample| sample.required_unless_present_any(AUTOMATA).help(SAMPLE)),
)]
pub(in crate::cli) struct Question {
    #[command(flatten)]
    nfa: AsksForNfa,
    #[command(flatten)]
    pub input: Input,
    /// Also accept every word that this DFA or NFA accepts; may be repeated
    #[arg(long, value_name = "MODEL", help_heading = "Problem")]
    accept_all: Vec<PathBuf>,
    /// Also reject every word that this DFA or NFA accepts; may be repeated
    #[arg(long, value_name = "MODEL", help_heading = "Problem")]
    reject_all: Vec<PathBuf>,
    /// Make rejection last for ever, as in a monitor
    #[arg(long, help_heading = "Problem")]
    prefix_closed: bool,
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
        self.input
            .paths()
            .into_iter()
            .chain(self.accept_all.iter().chain(&self.reject_all).map(PathBuf::as_path))
            .collect()
    }

    pub fn form(&self) -> Result<Form> {
        match (self.nfa.0, self.parts) {
            (true, Some(_)) => Err(Error::Options("--kind nfa does not go with --parts".into())),
            (true, None) => Ok(Form::Nfa),
            (false, parts) => parts.map_or(Ok(Form::Deterministic), Form::parts),
        }
    }

    /// Whether the options leave the problem the usual one. The sample's file may yet hold an automaton.
    pub fn is_plain(&self) -> bool {
        !(self.nfa.0 || self.prefix_closed || self.parts.is_some() || self.has_automata())
    }

    pub fn has_automata(&self) -> bool {
        !self.accept_all.is_empty() || !self.reject_all.is_empty()
    }

    /// Whether the text of the sample's file is an automaton.
    pub fn is_automaton(&self, text: &str, path: &Path) -> bool {
        self.input.reader.format.is_none() && Specification::is_in(text, path)
    }

    pub fn read(&self, console: &Console) -> Result<(Sample, Demands)> {
        self.form()?;
        self.parse(self.input.sample.as_deref().map(files::read_text).transpose()?, console)
    }

    /// [`Question::read`], given the text of the sample's file, if there is one.
    pub fn parse(&self, text: Option<String>, console: &Console) -> Result<(Sample, Demands)> {
        let (mut demands, mut reader) = (Demands::default(), self.input.reader.clone());
        (demands.form, demands.prefix_closed) = (self.form()?, self.prefix_closed);
        let accepted = self.accept_all.iter().map(|path| (path, true));
        for (path, accepts) in accepted.chain(self.reject_all.iter().map(|path| (path, false))) {
            let (model, name) = (Model::load(path)?, files::name(path));
            let read = if accepts { Specification::accept_all(&model) } else { Specification::reject_all(&model) };
            demands.automata.push(read.map_err(|error| error.in_file(&name))?.named(&name));
        }
        if self.has_automata() {
            reader.alphabet = Some(demands.automata.iter().flat_map(|one| one.alphabet().names()).collect());
        }
        let has_automata = self.has_automata()
            || text.as_ref().zip(self.input.sample.as_ref()).is_some_and(|(text, path)| self.is_automaton(text, path));
        if has_automata && reader.classes.is_some() {
            return Err(Error::Options("an automaton as input does not go with --classes".into()));
        }
        let sample = match text.zip(self.input.sample.as_deref()) {
            Some((text, path)) if self.is_automaton(&text, path) => {
                demands.automata.insert(0, reported(Specification::parse_file(&text, path, reader.kind), console)?);
                Sample::default()
            }
            Some((text, path)) => reported(reader.parse_file(&text, path), console)?,
            None if self.input.paths().is_empty() => SampleBuilder::new(reader.kind.unwrap_or_default()).build(),
            None => self.input.read_with(&reader, console)?,
        };
        if sample.kind() != Kind::Dfa && self.has_automata() {
            return Err(Error::Options("--accept-all and --reject-all describe a DFA: leave out --kind".into()));
        }
        Ok((sample, demands))
    }
}

/// The file that stands for `path` for each model of an answer.
pub(in crate::cli) fn model_paths(path: &Path, form: Form) -> impl Iterator<Item = PathBuf> {
    (0..form.models()).map(move |part| if let Form::Parts(_) = form { part_path(path, part) } else { path.into() })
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

//! The arguments that name a sample.

use std::path::{Path, PathBuf};

use super::console::Console;
use super::flags::Flags;
use crate::{Classes, Error, Kind, Model, Parsed, Reader, Result, Sample};

#[derive(clap::Args)]
pub(super) struct Input {
    /// Labelled words: Abbadingo, a table, a log, XES or JSON; - is standard input
    #[arg(required_unless_present_any = ["positive", "negative"], conflicts_with_all = ["positive", "negative"])]
    pub sample: Option<PathBuf>,
    /// In place of SAMPLE: a file of accepted words, one a line
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    positive: Option<PathBuf>,
    /// In place of SAMPLE: a file of rejected words, one a line
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    negative: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading")]
    pub reader: Flags<Reader>,
}

impl Input {
    pub fn paths(&self) -> Vec<&Path> {
        let words = [&self.sample, &self.positive, &self.negative].into_iter().flatten().map(PathBuf::as_path);
        words.chain(self.reader.classes.as_ref().and_then(Classes::file)).collect()
    }

    pub fn read(&self, console: &Console) -> Result<Sample> {
        self.read_with(&self.reader, console)
    }

    pub fn read_with(&self, reader: &Reader, console: &Console) -> Result<Sample> {
        match &self.sample {
            Some(path) => reported(reader.read(path), console),
            None => reported(reader.read_lists(self.positive.as_deref(), self.negative.as_deref()), console),
        }
    }
}

/// What was read, once its warnings are printed.
pub(super) fn reported<T>(parsed: Result<Parsed<T>>, console: &Console) -> Result<T> {
    let Parsed { value, warnings, .. } = parsed?;
    warnings.iter().for_each(|warning| console.warn(warning));
    Ok(value)
}

/// The reader for words that are to go through `model`.
pub(super) fn reader_for(model: &Model, reader: &Reader) -> Result<Reader> {
    let (kind, output_alphabet) = match model {
        Model::Automaton(automaton) => (Some(automaton.kind()), None),
        Model::Nfa(_) => (Some(Kind::Dfa), None),
        Model::Transducer(transducer) => (reader.kind, Some(transducer.outputs().clone())),
    };
    if reader.kind.is_some() && reader.kind != kind {
        return Err(Error::Options("the model is not of that kind: leave out --kind".into()));
    }
    let classes = model.alphabet().classes();
    if reader.classes.is_some() && reader.classes.as_ref() != classes {
        return Err(Error::Options("the model was not learned with these classes: leave out --classes".into()));
    }
    let mut reader = reader.clone();
    reader.classes = classes.cloned();
    (reader.kind, reader.alphabet, reader.output_alphabet) = (kind, Some(model.alphabet().clone()), output_alphabet);
    Ok(reader)
}

/// The files of a folder that could be samples, by name.
pub(super) fn samples_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let is_sample = |name: String| !name.starts_with('.') && !name.starts_with("readme") && name != "minima.tsv";
    let mut paths = entries.map_err(Error::io(folder))?;
    paths.retain(|path| {
        path.is_file() && is_sample(path.file_name().unwrap_or_default().to_string_lossy().to_lowercase())
    });
    paths.sort();
    if paths.is_empty() { Err(Error::input("the folder has no samples").in_file(folder.display())) } else { Ok(paths) }
}

/// The paths, with each folder replaced by its samples.
pub(super) fn expand_folders(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let expand = |path: &PathBuf| if path.is_dir() { samples_in(path) } else { Ok(vec![path.clone()]) };
    Ok(paths.iter().map(expand).collect::<Result<Vec<_>>>()?.concat())
}

//! Another program, run on a sample.

use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Instant;

use tempfile::TempDir;

use crate::automaton::Model;
use crate::generate::numbers;
use crate::process::{self, Template};
use crate::sample::{Alphabet, Kind, Sample, SampleBuilder};
use crate::{Error, Result, Stop, files};

/// A command that is set beside mindfa. In it, `{}` stands for the sample and `{out}` for a file to write.
///
/// The sample is alone in a new folder, in Abbadingo format, with its symbols and outputs numbered from 0.
pub struct Rival(Template);

/// One run of a [`Rival`].
pub struct Attempt {
    /// The time that the process took.
    pub seconds: f64,
    /// How it ended, unless it was cut off.
    pub status: Option<ExitStatus>,
    answer: PathBuf,
    folder: TempDir,
}

impl Rival {
    /// Splits a command line that is quoted as for `sh`. No shell reads it.
    pub fn new(command: &str) -> Result<Self> {
        Template::new(command).map(Rival)
    }

    /// Runs it until it ends, or until `stop` gives a signal. That is called as it starts.
    pub fn run(&self, sample: &Sample, stop: impl FnOnce() -> Stop) -> Result<Attempt> {
        let folder = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let [words, printed, written] = ["sample.txt", "printed", "model.json"].map(|name| folder.path().join(name));
        numbered(sample)?.save(&words)?;
        let (mut command, start) = (self.0.command(&words, &written), Instant::now());
        let status = process::run(&mut command, &printed, &stop()).map_err(Error::io(self.0.program()))?;
        let answer = if self.0.writes_a_file() { written } else { printed };
        Ok(Attempt { seconds: start.elapsed().as_secs_f64(), status, answer, folder })
    }
}

impl Attempt {
    /// The model that it wrote or printed, with the names that `sample` has for the numbers. The exit status
    /// is asked only why there is none, since a tool that runs out of time may fail and still leave its best.
    pub(super) fn model(&self, sample: &Sample) -> Result<Model> {
        let text = files::read_text(&self.answer).unwrap_or_default();
        let model = Model::parse_file(&text, "its model".as_ref(), Some(sample.kind()));
        let mut model = model.map_err(|error| match self.status {
            None => Error::input("cut off at the time limit"),
            Some(status) if !status.success() => {
                let complaints = files::read_text(&self.folder.path().join("printed.err")).unwrap_or_default();
                let last = complaints.lines().rfind(|line| !line.trim().is_empty());
                let last =
                    last.map_or(String::new(), |line| format!(": {}", line.chars().take(200).collect::<String>()));
                Error::input(format!("failed with {status}{last}"))
            }
            Some(_) if text.trim().is_empty() => {
                Error::input("gave no model: it must print one, or write one to {out}")
            }
            Some(_) => error,
        })?;
        match &mut model {
            Model::Automaton(automaton) => {
                automaton.alphabet = named(&automaton.alphabet, sample.alphabet())?;
                if automaton.kind != Kind::Dfa {
                    automaton.label_names = named(&automaton.label_names, sample.labels())?;
                }
            }
            Model::Nfa(nfa) => nfa.alphabet = named(&nfa.alphabet, sample.alphabet())?,
            Model::Transducer(_) => return Err(Error::input("its model is a transducer, and not an automaton")),
        }
        Ok(model)
    }
}

/// The same words over 0, 1 and so on, which is all that some tools read.
fn numbered(sample: &Sample) -> Result<Sample> {
    let mut builder = SampleBuilder::new(sample.kind());
    numbers(sample.alphabet().len()).names().for_each(|name| _ = builder.symbol(name));
    if sample.kind() != Kind::Dfa {
        numbers(sample.labels().len()).names().try_for_each(|name| builder.label(name).map(drop))?;
    }
    sample.words().try_for_each(|word| builder.push(word.symbols, word.labels, None))?;
    Ok(builder.build())
}

fn named(used: &Alphabet, names: &Alphabet) -> Result<Alphabet> {
    let known = numbers(names.len());
    let name = |number| {
        let stranger = || Error::input(format!("its model has {number:?}, which is not in the file that it was given"));
        known.index(number).map(|index| names.name(index)).ok_or_else(stranger)
    };
    let named: Alphabet = used.names().map(name).collect::<Result<_>>()?;
    Ok(names.classes().map(|classes| named.with_classes(classes)).unwrap_or(named))
}

//! `mindfa suggest`.

use std::time::Duration;

use super::Exit;
use super::console::Console;
use super::flags::{Flags, LearnerMemory};
use super::input::Input;
use super::summary::count;
use super::watch::take_charge;
use crate::learners::Noise;
use crate::{Effort, Result, Suggester, files};

#[derive(clap::Args)]
#[command(after_help = "Add the words to the sample with their answers, and ask again.

Examples:
  mindfa suggest sample.csv --words 10
  mindfa suggest traces.tsv --kind mealy --json")]
pub(super) struct Suggest {
    /// How many words to list
    #[arg(long, value_name = "N", default_value_t = Suggester::default().words)]
    words: usize,
    /// The share of wrong labels, such as 5%; 0 trusts every label, and auto estimates it
    #[arg(long, value_name = "auto|RATE", default_value_t = Noise::default())]
    noise: Noise,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Flags<Effort>,
    #[command(flatten)]
    memory: LearnerMemory,
    #[command(flatten)]
    input: Input,
}

impl Suggest {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        self.effort.memory_limit = self.memory.bytes();
        let sample = self.input.read(console)?;
        take_charge(&mut self.effort, console);
        let mut suggester = Suggester::default();
        (suggester.words, suggester.noise) = (self.words, self.noise);
        let line = console.progress().with_message("learning");
        line.enable_steady_tick(Duration::from_millis(100));
        let suggestions = suggester.suggest(&sample, &self.effort)?;
        drop(line);
        if self.json {
            return console.json(&suggestions).map(|()| Exit::Done);
        }
        console.print(files::csv(b'\t', suggestions.words.iter().map(|word| [sample.written(word)])))?;
        let (states, open) = (count(suggestions.states, "state"), count(suggestions.unconfirmed, "transition"));
        let errors = count(suggestions.errors, "label");
        console.note(format!("the most probable model has {states}, overrules {errors}, and has {open} unconfirmed"));
        Ok(Exit::Done)
    }
}

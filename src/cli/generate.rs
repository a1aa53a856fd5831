//! `mindfa generate`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::Exit;
use super::flags::choice;
use super::output::Output;
use crate::{Drawing, Error, ErrorBudget, Grid, Kind, Model, Result, files};

#[derive(clap::Args)]
#[command(
    after_help = "--states, --words, --density, --noise and --seed take lists, and make a sample for each combination.

Examples:
  mindfa generate --states 12 --words 600 --seed 1 -o sample.txt --target target.json
  mindfa generate --states 64 --words 4000 -o train.txt --test test.txt
  mindfa generate --model protocol.dot --walks --words 200 --max-length 15 -o traces.tsv
  mindfa generate --states 8,16,32 --density 20,50 --noise 0,1% --seed 1-5 -o grid/"
)]
pub(super) struct Generate {
    /// States of the random target
    #[arg(long, short = 'n', value_name = "N", value_delimiter = ',', required_unless_present = "model")]
    states: Vec<usize>,
    /// Its input symbols
    #[arg(long, value_name = "N", default_value_t = Grid::default().symbols)]
    symbols: usize,
    /// Its kind, or that of a --model whose file does not say [default: dfa]
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    /// Its outputs, if it is a Moore or Mealy machine
    #[arg(long, value_name = "N", default_value_t = Grid::default().outputs)]
    outputs: usize,
    /// Use this DFA, Moore machine or Mealy machine as the target
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["states", "symbols", "outputs"])]
    model: Option<PathBuf>,
    /// How many words, or how many walks
    #[arg(long, value_name = "N", value_delimiter = ',')]
    words: Vec<usize>,
    /// In place of --words: how many for each state of the target [default: 50]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    density: Vec<f64>,
    /// The longest word [default: enough for about 16 times as many words as are drawn; 20 for --walks; 100 for --stamina]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Take random walks and label every step, in place of uniform words
    #[arg(long)]
    walks: bool,
    /// As in the StaMinA competition: accepted walks through a sparse DFA, and rejected edits of them
    #[arg(long, conflicts_with = "walks")]
    stamina: bool,
    /// Write a characteristic sample, from which RPNI recovers the target, in place of random words
    #[arg(long, conflicts_with_all = ["words", "density", "walks", "stamina"])]
    characteristic: bool,
    /// Change this many labels: a number, or a percentage such as 1%
    #[arg(long, value_name = "K", value_delimiter = ',', default_value = "0")]
    noise: Vec<ErrorBudget>,
    /// Seed of the random choices, or a range of them such as 1-10
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = seeds, default_value = "0")]
    seed: Vec<RangeInclusive<u64>>,
    /// The sample's file (.csv, .tsv, .json, or else Abbadingo), or a folder/ for samples, test samples and targets;
    /// by default, standard output
    #[arg(long, short, value_name = "FILE_OR_FOLDER", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Also write a test sample, with no noise and none of the sample's words
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The words or walks of a test sample [default: as many as the sample's]
    #[arg(long, value_name = "N")]
    test_words: Option<usize>,
    /// Also save the target
    #[arg(long, value_name = "MODEL")]
    target: Vec<PathBuf>,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last): (u64, u64)| first..=last);
    range
        .filter(|range| !range.is_empty() && range.end() - range.start() < 1_000_000)
        .ok_or("give a whole number, or a range of up to a million such as 1-10")
}

impl Generate {
    pub fn run(self) -> Result<Exit> {
        let mut grid = Grid::default();
        (grid.states, grid.words, grid.density, grid.noise) = (self.states, self.words, self.density, self.noise);
        (grid.kind, grid.symbols, grid.outputs) = (self.kind.unwrap_or_default(), self.symbols, self.outputs);
        (grid.max_length, grid.test_words) = (self.max_length, self.test_words);
        grid.seed = self.seed.into_iter().flatten().collect();
        grid.drawing = match (self.walks, self.stamina, self.characteristic) {
            (true, ..) => Drawing::Walks,
            (_, true, _) => Drawing::Stamina,
            (.., true) => Drawing::Characteristic,
            _ => Drawing::Uniform,
        };
        grid.model = self.model.as_ref().map(|path| Model::load_as(path, self.kind)).transpose()?;
        let in_model = |error: Error| self.model.iter().fold(error, |error, path| error.in_file(files::name(path)));
        let refuse = |why: &str| Err(Error::Options(why.into()));
        let several = grid.cases().map_err(in_model)?.len() > 1;
        let is_stream = files::is_stream(&self.output);
        if self.output.is_dir()
            || self.output.to_string_lossy().ends_with(std::path::is_separator)
            || (several && !is_stream && self.output.extension().is_none())
        {
            if self.test.is_some() || !self.target.is_empty() {
                return refuse(
                    "a folder gets a test sample and a target for each sample: leave out --test and --target",
                );
            }
            return grid.cases()?.try_for_each(|case| case?.save(&self.output)).map(|()| Exit::Done);
        }
        if several {
            return refuse("these lists make several samples: name a folder for them, as in -o grid/");
        }
        if self.test.is_none() && grid.test_words.is_some() {
            return refuse("--test-words needs --test FILE, or a folder for -o");
        }
        grid.test_words = if self.test.is_some() { grid.test_words } else { Some(0) };
        let targets = Output { output: self.target, json: false };
        let samples: Vec<_> = [&self.output].into_iter().chain(&self.test).map(PathBuf::as_path).collect();
        targets.check(&samples, self.model.as_deref().as_slice())?;
        let case = grid.cases()?.next().expect("one case")?;
        let test = case.test.unwrap_or_default();
        self.test.iter().try_for_each(|path| test.save(path))?;
        targets.save(|| case.target.expect("a target"))?;
        case.sample.save(&self.output).map(|()| Exit::Done)
    }
}

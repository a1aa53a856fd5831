//! `mindfa compare`.

use std::path::{Path, PathBuf};

use super::Exit;
use super::console::Console;
use super::flags::{Flags, LearnerMemory, choice};
use super::input::reported;
use super::watch::stop_on_interrupt;
use crate::learners::Parameters;
use crate::{Algorithm, Case, CaseFiles, Effort, Error, Experiment, Reader, Report, Result, Rival, files};

#[derive(clap::Args)]
#[command(after_help = "X.test.EXT is the test sample of X.EXT, and X.target.json the model that made it.
--timeout applies to each learner and to the exact search, and is 10 seconds by default.

Examples:
  mindfa compare train.txt --test test.txt --html report.html
  mindfa compare samples/ --algorithms edsm,beam --csv
  mindfa compare grid/ --against 'python learner.py {} {out}' --html report.html")]
pub(super) struct Compare {
    /// Samples, or folders of them
    #[arg(value_name = "SAMPLE_OR_FOLDER", required_unless_present_any = ["positive", "negative"])]
    samples: Vec<PathBuf>,
    /// A file of accepted words, one a line, as one more sample
    #[arg(long, value_name = "FILE")]
    positive: Option<PathBuf>,
    /// The rejected words of that sample
    #[arg(long, value_name = "FILE")]
    negative: Option<PathBuf>,
    /// Measure each model's accuracy on this sample, or on each sample's namesake in this folder
    #[arg(long, value_name = "SAMPLE_OR_FOLDER")]
    test: Option<PathBuf>,
    /// The learners; by default, all that suit the sample
    #[arg(long, value_parser = choice::<Algorithm>(), value_delimiter = ',', value_name = "NAMES")]
    algorithms: Vec<Algorithm>,
    /// Also run this learner, with {} for the sample in Abbadingo format. It prints its model as JSON, DOT or AT&T
    /// text, or writes it to {out}; may be repeated
    #[arg(long, value_name = "CMD")]
    against: Vec<String>,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Also write a page with plots and pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also find the fewest errors at each size, as `mindfa solve --tradeoff` does
    #[arg(long, conflicts_with = "csv")]
    tradeoff: bool,
    /// With --tradeoff, list no larger size
    #[arg(long, value_name = "N", requires = "tradeoff")]
    max_states: Option<usize>,
    #[command(flatten)]
    effort: Flags<Effort>,
    #[command(flatten)]
    memory: LearnerMemory,
    #[command(flatten, next_help_heading = "Reading")]
    reader: Flags<Reader>,
    #[command(flatten, next_help_heading = "Parameters")]
    parameters: Flags<Parameters>,
}

impl Compare {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let mut experiment = Experiment::default();
        (experiment.algorithms, experiment.against) = (self.algorithms.clone(), self.against.clone());
        (experiment.parameters, experiment.effort) = (self.parameters.clone(), self.effort.clone());
        (experiment.tradeoff, experiment.max_states) = (self.tradeoff, self.max_states);
        experiment.effort.memory_limit = self.memory.bytes();
        experiment.effort.start()?;
        self.against.iter().try_for_each(|command| Rival::new(command).map(drop))?;

        let mut found = reported(CaseFiles::find(&self.samples), console)?;
        let lists: Vec<_> = self.positive.iter().chain(&self.negative).map(PathBuf::as_path).collect();
        let test_file = self.test.as_deref().filter(|test| !test.is_dir());
        if test_file.is_some() && found.len() > 1 && self.samples.iter().any(|path| path.is_dir()) {
            return Err(Error::Options(
                "one test sample cannot score a folder of different problems: give --test a folder whose files have \
                 the samples' names, or, if they share one target, name the samples one by one"
                    .into(),
            ));
        }
        let namesake = |path: &Path| Some(self.test.as_ref().filter(|test| test.is_dir())?.join(path.file_name()?));
        let test_of_lists = lists.first().and_then(|list| namesake(list));
        let inputs = found.iter().flat_map(CaseFiles::paths).map(PathBuf::from);
        let mut inputs: Vec<_> = inputs.chain(self.test.clone()).chain(test_of_lists.clone()).collect();
        for files in found.iter_mut().filter(|_| self.test.is_some()) {
            files.test = namesake(&files.sample);
            inputs.extend(files.test.clone());
        }
        let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).chain(lists.iter().copied()).collect();
        files::check_outputs(self.html.as_deref(), &inputs)?;
        // It may be standard input, which can be read only once.
        let shared_test = test_file.map(files::read_text).transpose()?;
        let read = |files: Option<&CaseFiles>| {
            let (mut case, test) = match files {
                Some(files) => (reported(files.read(&self.reader), console)?, None),
                None => {
                    let read = self.reader.read_lists(self.positive.as_deref(), self.negative.as_deref());
                    (Case::new(files::name(lists[0]), reported(read, console)?), test_of_lists.as_deref())
                }
            };
            let own_test = test.map(files::read_text).transpose()?;
            if let Some((text, path)) = shared_test.as_ref().or(own_test.as_ref()).zip(test_file.or(test)) {
                case.parse_test(text, path, &self.reader)?.iter().for_each(|warning| console.warn(warning));
            }
            Ok(case)
        };

        let stop = &experiment.effort.stop;
        stop_on_interrupt(stop);
        let (mut comparisons, mut failed) = (Vec::new(), false);
        let cases: Vec<_> = found.iter().map(Some).chain((!lists.is_empty()).then_some(None)).collect();
        for (&files, number) in cases.iter().zip(1..).take_while(|_| !stop.is_stopped()) {
            let name = files::name(files.map_or_else(|| lists[0], |files| &files.sample));
            let compared = read(files).and_then(|case| {
                let line =
                    console.progress().with_message(format!("{number} of {}: {}", cases.len(), name.escape_debug()));
                line.enable_steady_tick(std::time::Duration::from_millis(100));
                experiment.run(&case)
            });
            match compared {
                // What was cut short would lower every mean.
                Ok(_) if stop.is_stopped() && !comparisons.is_empty() => {}
                Ok(comparison) => comparisons.push(comparison),
                Err(error) => {
                    console.error(error.in_file(name));
                    failed = true;
                }
            }
        }
        let exit = match (failed, stop.is_stopped()) {
            (true, _) => Exit::Failed,
            (_, true) => Exit::Bounded,
            _ => Exit::Done,
        };
        if comparisons.is_empty() {
            return Ok(exit);
        }
        let report = Report::new(comparisons);
        let saved = self
            .html
            .iter()
            .try_for_each(|path| files::write(path, |page| page.write_all(report.to_html().as_bytes())));
        match (self.json, self.csv) {
            (true, _) => console.json(&report)?,
            (_, true) => console.print(report.to_csv())?,
            _ => console.print(report)?,
        }
        saved.map(|()| exit)
    }
}

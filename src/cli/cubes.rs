//! `mindfa split`, `mindfa solve --cube` and `mindfa join`.

use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::Exit;
use super::console::{Console, json_line};
use super::flags::Flags;
use super::input::{Input, expand_folders, reported};
use super::output::Output;
use super::summary::{Mislabelled, Summary, mislabelled};
use crate::{
    Cube, CubeResult, Error, ErrorBudget, Model, Options, Reader, Result, Sample, Solution, Verdict, View, files,
};

#[derive(clap::Args)]
#[command(after_help = "Example:
  mindfa split sample.txt --states 17 --cubes 100 -o cubes
  for cube in cubes/*; do mindfa solve sample.txt --cube $cube; done > results.jsonl
  mindfa join sample.txt results.jsonl --model best.json")]
pub(super) struct Split {
    /// The size to refute
    #[arg(long, short = 'n', value_name = "N", required_unless_present = "cube")]
    states: Option<usize>,
    /// Cut this cube further, in place of a whole search
    #[arg(long, value_name = "FILE", conflicts_with_all = ["states", "max_errors"])]
    cube: Option<PathBuf>,
    /// About how many cubes to make
    #[arg(long, value_name = "N", default_value_t = 64)]
    cubes: usize,
    /// Allow this many wrong labels: a number, or a percentage such as 1%
    #[arg(long, value_name = "K", default_value = "0")]
    max_errors: ErrorBudget,
    /// Have each refuted cube come with a proof, for `join` to check
    #[arg(long)]
    certify: bool,
    /// A new or empty folder, for one file a cube; by default they are printed, one a line
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Split {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let sample = self.input.read(console)?;
        if let Some(folder) = &self.output {
            let mut entries =
                std::fs::create_dir_all(folder).and_then(|()| std::fs::read_dir(folder)).map_err(Error::io(folder))?;
            if entries.next().is_some() {
                return Err(Error::input("the folder is not empty: cubes of two splits must not be mixed")
                    .in_file(folder.display()));
            }
        }
        let whole = self
            .cube
            .as_deref()
            .map_or_else(|| Cube::whole(&sample, self.states.unwrap_or(0), self.max_errors), read_cube)?;
        let whole = if self.certify { whole.certified() } else { whole };
        for (number, cube) in crate::split(&sample, &whole, self.cubes)?.iter().enumerate() {
            let path = self.output.as_ref().map_or("-".into(), |folder| folder.join(format!("{number:06}.json")));
            files::write(&path, |output| json_line(output, cube))?;
        }
        Ok(Exit::Done)
    }
}

fn read_cube(path: &Path) -> Result<Cube> {
    files::parse_json(&files::read_text(path)?, "cube").map_err(|error| error.in_file(files::name(path)))
}

/// Searches one cube, and prints its result. Either verdict is a success, for a scheduler's sake.
pub(super) fn solve(
    sample: &Sample,
    cube: &Path,
    options: &Options,
    output: &Output,
    console: &Console,
) -> Result<Exit> {
    let result =
        crate::solve_cube(sample, &read_cube(cube)?, options).map_err(|error| error.in_file(files::name(cube)))?;
    if let Verdict::Found(automaton) = &result.verdict {
        output.save(|| Model::Automaton((**automaton).clone()))?;
    }
    console.json(&result)?;
    Ok(if result.verdict == Verdict::Unknown { Exit::Bounded } else { Exit::Done })
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  mindfa join sample.txt results/ --model best.json")]
pub(super) struct Join {
    /// The sample that was split
    sample: PathBuf,
    /// What `mindfa solve --cube` printed: files with one result a line, or folders of them
    #[arg(required = true)]
    results: Vec<PathBuf>,
    /// A consistent model, which the refutation may prove minimal
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Write the proofs of the cubes as one certificate. It needs `mindfa split --certify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "Reading")]
    reader: Flags<Reader>,
}

/// The JSON result of `join`.
#[derive(serde::Serialize)]
struct Joined<'a> {
    #[serde(flatten)]
    solution: &'a Solution,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mislabelled: Vec<Mislabelled<'a>>,
}

impl Join {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let paths = expand_folders(&self.results)?;
        self.output.check(
            self.certificate.as_deref().as_slice(),
            &paths.iter().chain([&self.sample]).chain(&self.model).map(PathBuf::as_path).collect::<Vec<_>>(),
        )?;
        let sample = reported(self.reader.read(&self.sample), console)?;
        let results: Result<Vec<_>> = paths.iter().map(|path| read_results(path, console)).collect();
        let known = match self.model.as_ref().map(Model::load).transpose()? {
            Some(Model::Automaton(automaton)) => Some(automaton),
            other => other.map(|model| model.complete_minimal(&sample)).transpose()?,
        };
        let solution = crate::join(&sample, &results?.concat(), known.as_ref())?;
        solution.warnings.iter().for_each(|warning| console.warn(warning));
        let view = View { sample: Some(&sample), ..View::default() };
        let saved = solution
            .automaton
            .iter()
            .try_for_each(|automaton| self.output.save_with(&view, || automaton.clone().into()));
        let mut summary = Summary::of(&sample);
        summary.solution(&solution);
        if solution.lower_bound > 1 {
            let checked = solution.certificate.is_some();
            summary.add("verdicts", if checked { "checked against their proofs" } else { "taken on trust" });
        }
        match (&self.certificate, &solution.certificate) {
            (Some(path), Some(certificate)) => files::write(path, |output| json_line(output, certificate))?,
            (Some(_), None) if solution.lower_bound > 1 => {
                return Err(Error::input("the results carry no proofs: cut the cubes with `mindfa split --certify`"));
            }
            (Some(_), None) => console.warn("no certificate is written: the cubes do not refute their size"),
            (None, _) => {}
        }
        // The budget was stated to `split`, so the result must show what it lets pass.
        let mistakes = solution.automaton.as_ref().map_or(Vec::new(), |automaton| automaton.mistakes(&sample));
        if !mistakes.is_empty() {
            summary.add("mislabelled", format!("{}, within the cubes' error budget", mistakes.len()));
            summary.mistakes(&sample, &mistakes, usize::MAX);
        }
        let answer = Joined { solution: &solution, mislabelled: mislabelled(&sample, &mistakes) };
        self.output.print(console, &answer, || summary.finish()).and(saved).map(|()| solution.status.into())
    }
}

/// The results in a file. One that a kill has cut short is left out, wherever later runs have put
/// it. That is sound, since `join` checks that the others cover the search.
fn read_results(path: &Path, console: &Console) -> Result<Vec<CubeResult>> {
    const OPENING: &str = "{\"cube\"";
    let bytes = files::read_bytes(path)?;
    // The cut may fall within a character, and a machine that went down may leave zeros.
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let is_blank = |letter: char| letter.is_whitespace() || letter == '\0';
    let (mut results, mut rest, mut line) = (Vec::new(), &text[..], 1);
    loop {
        let record = rest.trim_start_matches(is_blank);
        let mut values = serde_json::Deserializer::from_str(record).into_iter();
        let Some(value) = values.next() else { return Ok(results) };
        line += rest[..rest.len() - record.len()].matches('\n').count();
        let at_line = |cause: String| Error::at_line(line, cause).in_file(files::name(path));
        let length = match value {
            Ok(result) => {
                results.push(result);
                values.byte_offset()
            }
            Err(error) => {
                let next = record.match_indices(OPENING).map(|found| found.0).find(|&start| start > 0);
                let piece = record[..next.unwrap_or(record.len())].trim_end_matches(is_blank);
                let is_begun = piece.starts_with(OPENING) || OPENING.starts_with(piece);
                if !is_begun || serde_json::from_str::<IgnoredAny>(piece).is_ok() {
                    // The parser counts its own lines from the start of the record.
                    let why =
                        error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
                    return Err(at_line(format!("this is not the result of a cube: {why}")));
                }
                console.warn(at_line("this result is cut off, and is left out: run its cube again".into()));
                piece.len()
            }
        };
        line += record[..length].matches('\n').count();
        rest = &record[length..];
    }
}

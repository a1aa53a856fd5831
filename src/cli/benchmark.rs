//! `mindfa benchmark`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Exit;
use super::console::Console;
use super::input::reported;
use super::watch::stop_on_interrupt;
use crate::terminal::align;
use crate::{CaseFiles, Error, Reader, Result, Rival, Stop, files, process};

#[derive(clap::Args)]
#[command(after_help = "Times are of whole processes, run one at a time.

Examples:
  mindfa benchmark instances
  mindfa benchmark instances --against 'other-tool --file {} --out {out}' -- --threads 1")]
pub(super) struct Benchmark {
    /// A folder of samples, with the columns `file` and `minimum` in its minima.tsv if it has one
    folder: PathBuf,
    /// Also time this command, with {} for the sample in Abbadingo format and {out} for a scratch file; may be repeated
    #[arg(long, value_name = "CMD")]
    against: Vec<String>,
    /// Seconds for each run; one that is cut off counts as this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Options for `mindfa solve`
    #[arg(last = true, value_name = "SOLVE OPTIONS")]
    options: Vec<OsString>,
}

#[derive(Default, Serialize, Deserialize)]
struct Solved {
    status: String,
    states: Option<usize>,
    lower_bound: usize,
}

#[derive(Serialize)]
struct Row {
    file: String,
    #[serde(flatten)]
    solved: Solved,
    minimum: Option<usize>,
    /// Whether the result contradicts the known minimum, or there is none.
    wrong: bool,
    seconds: f64,
    against: Vec<Timing>,
}

#[derive(Serialize)]
struct Timing {
    seconds: f64,
    /// `finished`, `failed` or `cut off`.
    outcome: &'static str,
}

impl Benchmark {
    pub fn run(self, program: &OsString, console: &Console) -> Result<Exit> {
        let rivals: Vec<_> = self.against.iter().map(|command| Rival::new(command)).collect::<Result<_>>()?;
        let (minima, stop) = (read_minima(&self.folder.join("minima.tsv"))?, Stop::new());
        stop_on_interrupt(&stop);
        let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let printed = scratch.path().join("printed");
        let limit = |grace: u64| stop.after(Duration::from_secs(u64::from(self.timeout) + grace));
        let (mut rows, line) = (Vec::new(), console.progress());
        for case in reported(CaseFiles::find(&[&self.folder]), console)? {
            let file = case.sample.file_name().unwrap_or_default().to_string_lossy().into_owned();
            line.set_message(file.escape_debug().to_string());
            let (mut solve, start) = (Command::new(program), Instant::now());
            solve.arg("solve").arg(&case.sample).args(["--json", "--timeout", &self.timeout.to_string()]);
            process::run(solve.args(&self.options), &printed, &limit(5)).map_err(Error::io(program))?;
            let seconds = start.elapsed().as_secs_f64();
            let solved: Solved = serde_json::from_str(&files::read_text(&printed)?)
                .unwrap_or(Solved { status: "failed".into(), ..Solved::default() });
            let minimum = minima.get(&file).copied();
            let wrong = solved.status == "failed"
                || minimum.is_some_and(|minimum| {
                    solved.lower_bound > minimum || solved.states.is_some_and(|states| states < minimum)
                });
            let sample =
                if rivals.is_empty() { Default::default() } else { Reader::default().read(&case.sample)?.value };
            let time = |rival: &Rival| {
                let attempt = rival.run(&sample, || limit(0))?;
                let outcome = attempt.status.map_or("cut off", |status| {
                    if matches!(status.code(), Some(0 | 10 | 20)) { "finished" } else { "failed" }
                });
                Ok(Timing { seconds: attempt.seconds, outcome })
            };
            let against = rivals.iter().map(time).collect::<Result<_>>()?;
            if stop.is_stopped() {
                break;
            }
            rows.push(Row { file, solved, minimum, wrong, seconds, against });
        }
        drop(line);
        if self.json {
            console.json(&rows)?
        } else {
            console.print(report(&rows, &self.against))?
        }
        let unproved = stop.is_stopped() || rows.iter().any(|row| row.solved.status != "optimal");
        Ok(if rows.iter().any(|row| row.wrong) {
            Exit::Failed
        } else if unproved {
            Exit::Bounded
        } else {
            Exit::Done
        })
    }
}

fn read_minima(path: &Path) -> Result<HashMap<String, usize>> {
    #[derive(Deserialize)]
    struct Known {
        file: String,
        minimum: usize,
    }
    let text = if path.exists() { files::read_text(path)? } else { String::new() };
    let rows =
        csv::ReaderBuilder::new().delimiter(b'\t').trim(csv::Trim::All).from_reader(text.as_bytes()).into_deserialize();
    rows.map(|row| {
        row.map(|Known { file, minimum }| (file, minimum))
            .map_err(|error| Error::input(error.to_string()).in_file(path.display()))
    })
    .collect()
}

fn report(rows: &[Row], rivals: &[String]) -> String {
    let mut table = vec![
        ["file", "states", "status", "seconds"]
            .map(String::from)
            .into_iter()
            .chain((1..=rivals.len()).flat_map(|number| [format!("other {number}"), "ratio".into()]))
            .collect::<Vec<_>>(),
    ];
    for row in rows {
        let status = if row.wrong {
            format!("WRONG: {}, minimum {:?}", row.solved.status, row.minimum)
        } else {
            row.solved.status.clone()
        };
        let states = row.solved.states.map_or("?".into(), |states| states.to_string());
        let states =
            if row.solved.status == "optimal" { states } else { format!("{}..{states}", row.solved.lower_bound) };
        let others = row.against.iter().flat_map(|timing| {
            [
                format!("{:.4} {}", timing.seconds, timing.outcome.replace("finished", "")),
                format!("{:.1}", timing.seconds / row.seconds),
            ]
        });
        table.push(
            [row.file.clone(), states, status, format!("{:.4}", row.seconds)].into_iter().chain(others).collect(),
        );
    }
    let spread = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        (
            values.iter().sum::<f64>(),
            values.get(values.len() / 2).copied().unwrap_or(0.0),
            values.first().copied().unwrap_or(0.0),
        )
    };
    let (total, median, _) = spread(rows.iter().map(|row| row.seconds).collect());
    let count = |holds: fn(&Row) -> bool| rows.iter().filter(|row| holds(row)).count();
    let (proved, checked, wrong) =
        (count(|row| row.solved.status == "optimal"), count(|row| row.minimum.is_some()), count(|row| row.wrong));
    let mut text = align(&table)
        + &format!(
            "\nmindfa: {proved} of {} proved, {checked} checked against minima.tsv, {wrong} wrong; total {total:.3} s, median {median:.4} s\n",
            rows.len()
        );
    for (index, rival) in rivals.iter().enumerate() {
        let (total, median, _) = spread(rows.iter().map(|row| row.against[index].seconds).collect());
        let (logs, _, least) = spread(rows.iter().map(|row| (row.against[index].seconds / row.seconds).ln()).collect());
        text += &format!(
            "other {} ({rival}): total {total:.3} s, median {median:.4} s; ratio {:.1} as a geometric mean, and at least {:.1}\n",
            index + 1,
            (logs / rows.len() as f64).exp(),
            least.exp()
        );
    }
    text
}

//! A report as rows of text: for a terminal, for CSV, and for the page.

use super::{Comparison, Group, Report, Row, Tally};
use crate::exact::Status;
use crate::files;
use crate::terminal::{align, plain};

/// A header and rows.
pub(super) type Table = Vec<Vec<String>>;

fn text(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// Rounded down, so that only a perfect score shows as one.
fn percent(share: Option<f64>) -> String {
    text(share.map(|share| format!("{:.1}%", (1000.0 * share + 1e-9).floor() / 10.0)))
}

/// A table without the columns that are empty.
fn filled<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Table {
    let rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
    let columns: Vec<_> = (0..N).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty())).collect();
    rows.iter().map(|row| columns.iter().map(|&column| row[column].clone()).collect()).collect()
}

impl Comparison {
    pub(super) fn verdict(&self) -> String {
        let bound = self.optimum.lower_bound;
        let target = text(self.target_states.map(|states| format!("; the target has {states}")));
        match self.is_proved() {
            true => format!("the minimum is {bound} states, proved{target}"),
            false => format!("the minimum is not proved, so each gap is to the lower bound of {bound} states{target}"),
        }
    }

    pub(super) fn table(&self) -> Table {
        let gap = |gap: Option<usize>, proved| text(gap.map(|gap| format!("{}{gap}", if proved { "" } else { "≤" })));
        let nfa_is_proved = self.nfa_optimum.as_ref().is_some_and(|smallest| smallest.status == Status::Optimal);
        let cells = |row: &Row| {
            [
                row.algorithm.name().into(),
                text(row.states),
                text(row.minimal_states),
                text(row.errors),
                gap(row.gap, self.is_proved()),
                gap(row.nfa_gap, nfa_is_proved),
                percent(row.accuracy),
                text(row.recovered.map(|recovered| if recovered { "yes" } else { "no" })),
                text(row.seconds.map(|seconds| format!("{seconds:.4}"))),
                text(row.note.as_ref()),
            ]
        };
        let header =
            ["learner", "states", "minimal", "errors", "gap", "NFA gap", "accuracy", "recovered", "seconds", "note"];
        filled(header, self.rows().map(|row| cells(&row)))
    }
}

/// Tallies, each after its value of the size or setting `by`.
fn tallies<'a>(by: &str, tallies: impl Iterator<Item = (&'a str, &'a Tally)>) -> Table {
    let cells = |(value, tally): (&str, &Tally)| {
        [
            value.into(),
            tally.algorithm.name().into(),
            tally.samples.to_string(),
            text(Some(tally.failed).filter(|&failed| failed > 0)),
            tally.consistent.to_string(),
            tally.optimal.to_string(),
            text(tally.recovered),
            percent(tally.mean_accuracy),
            text(tally.mean_gap.map(|gap| format!("{gap:.2}"))),
            text(tally.mean_seconds.map(|seconds| format!("{seconds:.4}"))),
        ]
    };
    let header = [
        by,
        "learner",
        "samples",
        "failed",
        "consistent",
        "optimal",
        "recovered",
        "mean accuracy",
        "mean gap",
        "mean seconds",
    ];
    filled(header, tallies.map(cells))
}

/// The groups of one size or setting.
pub(super) fn grouped(groups: &[Group]) -> Table {
    tallies(&groups[0].by, groups.iter().flat_map(|group| group.tallies().map(|tally| (&*group.value, tally))))
}

impl Report {
    pub(super) fn summary_table(&self) -> Table {
        tallies("", self.tallies().map(|tally| ("", tally)))
    }

    /// For each sample, a row for the exact search and one for each learner.
    pub fn to_csv(&self) -> String {
        let header = [
            "sample",
            "algorithm",
            "states",
            "minimal_states",
            "errors",
            "gap",
            "lower_bound",
            "proved",
            "accuracy",
            "seconds",
            "note",
            "recovered",
            "target_states",
            "words",
            "nfa_gap",
        ];
        let cells = |sample: &Comparison, row: &Row| {
            [
                sample.sample.clone(),
                row.algorithm.name().into(),
                text(row.states),
                text(row.minimal_states),
                text(row.errors),
                text(row.gap),
                sample.optimum.lower_bound.to_string(),
                sample.is_proved().to_string(),
                text(row.accuracy),
                text(row.seconds),
                text(row.note.as_ref()),
                text(row.recovered),
                text(sample.target_states),
                sample.words.to_string(),
                text(row.nfa_gap),
            ]
        };
        let rows = self.samples.iter().flat_map(|sample| sample.rows().map(move |row| cells(sample, &row)));
        files::csv(b',', [header.map(String::from)].into_iter().chain(rows))
    }
}

/// The tables for a terminal.
impl std::fmt::Display for Report {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |sample: &Comparison| {
            let tradeoff = text(sample.optimum.tradeoff.as_ref().map(|tradeoff| format!("\n{tradeoff}")));
            format!("{}: {}\n{}{tradeoff}", plain(&sample.sample), sample.verdict(), align(&sample.table()))
        };
        let mut parts: Vec<_> = self.samples.iter().map(part).collect();
        parts.extend(self.factors().map(|groups| format!("By {}\n{}", plain(&groups[0].by), align(&grouped(groups)))));
        if self.samples.len() > 1 {
            parts.push(format!("All {} samples\n{}", self.samples.len(), align(&self.summary_table())));
        }
        output.write_str(&parts.join("\n"))
    }
}

//! A report as one self-contained page.

use html_escape::encode_quoted_attribute as escape;

use super::plot::{bars, curve};
use super::table::{Table, grouped};
use super::{Comparison, Report, Tally};
use crate::automaton::Model;
use crate::exact::Tradeoff;

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae1; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; text-align: right; border-bottom: 1px solid #e6e9ee }
th:first-child, td:first-child { text-align: left }
.plots { display: flex; flex-wrap: wrap; gap: 1rem 3rem; margin: 1.5rem 0 }
figure { margin: 0; flex: 1 1 24rem }
figcaption { font-weight: 600; margin-bottom: .3rem }
.bar { display: grid; grid-template-columns: 6.5rem 1fr; align-items: center; white-space: nowrap }
.bar b { font-weight: normal; overflow: hidden; text-overflow: ellipsis }
.bar i { display: inline-block; height: .8rem; margin-right: .4rem; background: #3b6ea5 }
.bar .best { background: #2e8b57 } .bar .wrong { background: #c9ccd2 }
details { margin: .4rem 0; overflow-x: auto } summary { cursor: pointer }
details svg { max-width: 100%; height: auto }
.curve { width: 100%; max-width: 44rem; font-size: 12px } .curve polyline { fill: none; stroke: #3b6ea5 }
.curve .grid { stroke: #e6e9ee } .curve .range { stroke: #c9ccd2; stroke-width: 3 }
.curve circle { fill: #fff; stroke: #3b6ea5 } .curve .proved { fill: #3b6ea5 }
.curve .probable { stroke: #2e8b57; stroke-dasharray: 4 3 }
.curve .join { fill: none; stroke-width: 1.3 } .trends figure { flex: 0 1 33rem }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; list-style: none; padding: 0; cursor: default; overflow-wrap: anywhere }
";

fn table(rows: &Table) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
}

fn picture(name: &str, model: &Model, open: bool) -> String {
    const READABLE: usize = 40;
    let svg = Some(model).filter(|model| model.states() <= READABLE).and_then(|model| model.to_svg().ok());
    let body = svg.unwrap_or_else(|| "<p>Too large to draw.</p>".into());
    format!(
        "<details{}><summary>{}: {} states</summary>\n{body}</details>\n",
        if open { " open" } else { "" },
        escape(name),
        model.states()
    )
}

fn tradeoff(tradeoff: &Tradeoff) -> String {
    curve(tradeoff) + &table(&tradeoff.table())
}

fn head(title: &str, heading: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{heading}</h1>\n"
    )
}

/// A report on `samples` samples draws every model if there is one, and the optimum if there are few.
fn section(sample: &Comparison, samples: usize) -> String {
    const FEW: usize = 30;
    let alone = samples == 1;
    let bound = sample.optimum.lower_bound;
    let mut sizes =
        vec![(if sample.is_proved() { "minimum" } else { "lower bound" }, bound as f64, bound.to_string(), "best")];
    let time = |name, seconds: f64, class| (name, (seconds * 1e5).max(1.0).log10(), format!("{seconds:.4} s"), class);
    let mut times = vec![time("exact", sample.optimum.seconds, "best")];
    let optimum = sample.optimum.automaton.iter().filter(|_| samples <= FEW);
    let mut pictures: String = optimum.map(|automaton| picture("exact", &automaton.clone().into(), alone)).collect();
    for row in &sample.learners {
        let (name, consistent) = (row.algorithm.name(), row.errors == Some(0));
        let class = if row.gap == Some(0) {
            "best"
        } else if consistent {
            ""
        } else {
            "wrong"
        };
        sizes.extend(row.minimal_states.map(|states| {
            (name, states as f64, format!("{states}{}", if consistent { "" } else { ", inconsistent" }), class)
        }));
        times.extend(row.seconds.map(|seconds| time(name, seconds, class)));
        pictures.extend(row.model.iter().filter(|_| alone).map(|model| picture(name, model, false)));
    }
    let plots = bars("States as a complete minimal automaton", &sizes) + &bars("Time, on a logarithmic scale", &times);
    format!(
        "<p>On this sample {}.</p>\n{}<div class=plots>\n{plots}</div>\n{}{pictures}",
        sample.verdict(),
        table(&sample.table()),
        sample.optimum.tradeoff.as_ref().map_or(String::new(), tradeoff)
    )
}

impl Tradeoff {
    /// One page with the plot, the table and a picture of the most probable size, like a [`Report`]'s.
    pub fn to_html(&self) -> String {
        let probable = self.fits.iter().find(|fit| Some(fit.states) == self.most_probable);
        let picture = probable.map(|fit| picture("most probable", &(*fit.automaton).clone().into(), true));
        head("mindfa solve", "States against errors") + &tradeoff(self) + &picture.unwrap_or_default() + "</html>\n"
    }
}

impl Report {
    /// One page, with tables, plots and pictures, that needs no other file and runs no script.
    pub fn to_html(&self) -> String {
        let mut page = head("mindfa compare", "Learners beside the optimum");
        if let [sample] = &self.samples[..] {
            return format!("{page}<h2>{}</h2>\n{}</html>\n", escape(&sample.sample), section(sample, 1));
        }
        let often = |caption, count: fn(&Tally) -> Option<(usize, usize)>| {
            let counts = self.tallies().filter_map(|tally| Some((tally.algorithm.name(), count(tally)?)));
            let counts = counts.map(|(name, (count, all))| (name, count as f64, format!("{count} of {all}"), "best"));
            Some(counts.collect::<Vec<_>>()).filter(|counts| !counts.is_empty()).map(|counts| bars(caption, &counts))
        };
        let plots = [
            often("How often each learner is optimal", |tally| Some((tally.optimal, tally.samples))),
            often("How often it recovers the target", |tally| Some((tally.recovered?, tally.targets))),
        ];
        page += &format!(
            "<style>{}</style>\n<h2>All {} samples</h2>\n{}<div class=plots>{}</div>\n",
            self.highlights(),
            self.samples.len(),
            table(&self.summary_table()),
            plots.into_iter().flatten().collect::<String>()
        );
        let folded =
            |title: &str, body: String| format!("<details><summary>{}</summary>\n{body}</details>\n", escape(title));
        for groups in self.factors() {
            page += &format!("<h2>By {}</h2>\n{}", escape(&groups[0].by), self.trends(groups));
            page += &folded("As a table", table(&grouped(groups)));
        }
        page += "<h2>Each sample</h2>\n";
        page.extend(self.samples.iter().map(|sample| folded(&sample.sample, section(sample, self.samples.len()))));
        page + "</html>\n"
    }
}

//! The figures of a page.

use std::fmt::Display;

use html_escape::encode_quoted_attribute as escape;

use super::{Group, Report, Tally};
use crate::exact::{Fit, Tradeoff};

/// A bar: its name, its length in any unit, the text beside it, and its class.
pub(super) type Bar<'a> = (&'a str, f64, String, &'static str);

pub(super) fn bars(caption: &str, bars: &[Bar]) -> String {
    let longest = bars.iter().map(|bar| bar.1).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |(name, length, text, class): &Bar| {
        format!(
            "<div class=bar><b title=\"{name}\">{name}</b><span><i class=\"{class}\" style=\"width:{:.1}%\"></i>{text}</span></div>\n",
            0.5 + 65.0 * length / longest,
            name = escape(name)
        )
    };
    format!("<figure><figcaption>{caption}</figcaption>\n{}</figure>\n", bars.iter().map(bar).collect::<String>())
}

fn text(x: f64, y: f64, anchor: &str, text: &dyn Display) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>\n", escape(&text.to_string()))
}

fn line(class: &str, [x1, y1, x2, y2]: [f64; 4]) -> String {
    format!("<line class=\"{class}\" x1=\"{x1:.1}\" y1=\"{y1:.1}\" x2=\"{x2:.1}\" y2=\"{y2:.1}\"/>\n")
}

/// Errors against states, with a bar down to each lower bound.
pub(super) fn curve(tradeoff: &Tradeoff) -> String {
    let (fits, most) = (&tradeoff.fits, tradeoff.fits.first().map_or(0, |fit| fit.errors).max(1));
    let x = |states: usize| 60.0 + 560.0 * (states as f64 - 0.5) / fits.len() as f64;
    let y = |errors: usize| 260.0 - 230.0 * errors as f64 / most as f64;
    // Round steps, of which there are at most `count` up to `last`.
    let ticks = |last: usize, count: usize| {
        let mut steps = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
        (0..=last).step_by(steps.find(|step| last / step <= count).unwrap_or(1))
    };
    let mut svg = text(340.0, 298.0, "middle", &"states") + &text(52.0, 14.0, "end", &"errors");
    for errors in ticks(most, 6) {
        svg += &(line("grid", [60.0, y(errors), 620.0, y(errors)]) + &text(52.0, y(errors) + 4.0, "end", &errors));
    }
    svg.extend(ticks(fits.len(), 16).skip(1).map(|states| text(x(states), 280.0, "middle", &states)));
    if let Some(at) = tradeoff.most_probable.filter(|&states| states <= fits.len()).map(x) {
        svg += &(line("probable", [at, 20.0, at, 264.0])
            + &text(at.clamp(105.0, 595.0), 14.0, "middle", &"most probable"));
    }
    svg.extend(fits.iter().map(|fit| line("range", [x(fit.states), y(fit.errors), x(fit.states), y(fit.lower_bound)])));
    let points: String = fits.iter().map(|fit| format!("{:.1},{:.1} ", x(fit.states), y(fit.errors))).collect();
    svg += &format!("<polyline points=\"{points}\"/>\n");
    let dot = |fit: &Fit| {
        let class = if fit.is_proved() { "proved" } else { "open" };
        format!("<circle class=\"{class}\" cx=\"{:.1}\" cy=\"{:.1}\" r=\"3.5\"/>\n", x(fit.states), y(fit.errors))
    };
    svg.extend(fits.iter().map(dot));
    format!(
        "<figure><figcaption>The fewest errors at each size</figcaption>\n\
         <svg class=curve viewBox=\"0 0 640 305\" role=img aria-label=\"Errors against states, as in the table\">\n{svg}</svg>\n\
         <p>A filled dot is proved. Under a hollow one, the bar shows where the fewest errors lie.</p></figure>\n"
    )
}

/// How values are spread along the vertical axis.
#[derive(Clone, Copy)]
enum Scale {
    Percent,
    /// From 0, and logarithmic beyond 1.
    Count,
    Logarithmic,
}

impl Scale {
    fn position(self, value: f64) -> f64 {
        match self {
            Scale::Percent => value,
            Scale::Count => value.ln_1p(),
            Scale::Logarithmic => value.max(1e-6).log10(),
        }
    }

    /// Round values from at most `least` to at least `most`: two or more.
    fn ticks(self, least: f64, most: f64) -> Vec<f64> {
        match self {
            Scale::Percent => {
                let step = [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| 100.0 - 5.0 * step <= least).unwrap_or(20.0);
                (0..=5).map(|tick| 100.0 - step * f64::from(5 - tick)).collect()
            }
            Scale::Count => {
                let digits: &[f64] = if most <= 100.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let round = (0..).flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
                let below = round.clone().take_while(|&tick| tick < most).count();
                [0.0].into_iter().chain(round.take(below + 1)).collect()
            }
            Scale::Logarithmic => {
                let first = self.position(least).floor() as i32;
                let powers = first..=(self.position(most).ceil() as i32).max(first + 1);
                powers.map(|power| format!("1e{power}").parse().expect("a number")).collect()
            }
        }
    }
}

type Measure = (&'static str, Scale, fn(&Tally) -> Option<f64>);

const MEASURES: [Measure; 4] = [
    ("Mean accuracy on the test words, %", Scale::Percent, |tally| Some(100.0 * tally.mean_accuracy?)),
    ("Targets recovered exactly, %", Scale::Percent, |tally| {
        Some(100.0 * tally.recovered? as f64 / tally.targets as f64)
    }),
    ("Mean gap to the lower bound where consistent, in states", Scale::Count, |tally| tally.mean_gap),
    ("Mean time, in seconds", Scale::Logarithmic, |tally| tally.mean_seconds),
];

/// A learner's colour and mark. Seven colours that most eyes tell apart, and four marks, give 28 looks.
fn look(learner: usize) -> (&'static str, &'static str) {
    const COLOURS: [&str; 7] = ["#1c2430", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
    const MARKS: [&str; 4] =
        ["m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z", "m0-5l5 5l-5 5l-5-5z"];
    (COLOURS[learner % COLOURS.len()], MARKS[learner % MARKS.len()])
}

impl Report {
    /// A legend and a plot of each measure that there is, against the values of one size or setting.
    pub(super) fn trends(&self, groups: &[Group]) -> String {
        let entry = |(learner, tally): (usize, &Tally)| {
            let ((colour, mark), name) = (look(learner), escape(tally.algorithm.name()));
            format!(
                "<li class=s{learner} tabindex=0><svg width=12 height=12><path fill=\"{colour}\" d=\"M6 6{mark}\"/></svg> {name}"
            )
        };
        let legend: String = self.tallies().enumerate().map(entry).collect();
        let plots: String = MEASURES.iter().filter_map(|measure| self.trend(groups, measure)).collect();
        format!("<div class=trends><ul class=legend>{legend}</ul>\n<div class=plots>\n{plots}</div></div>\n")
    }

    /// The style that dims the other lines while a learner's name or line is pointed at.
    pub(super) fn highlights(&self) -> String {
        let rule =
            |learner| format!(".trends:has(.s{learner}:is(:hover, :focus)) g:not(.s{learner}) {{ opacity: .12 }}\n");
        (0..self.tallies().count()).map(rule).collect()
    }

    fn trend(&self, groups: &[Group], &(caption, scale, measure): &Measure) -> Option<String> {
        let values = || groups.iter().flat_map(Group::tallies).filter_map(measure);
        let ticks = scale.ticks(values().reduce(f64::min)?, values().reduce(f64::max)?);
        let (low, high) = (scale.position(ticks[0]), scale.position(ticks[ticks.len() - 1]));
        let y = |value: f64| 220.0 - 208.0 * (scale.position(value) - low) / (high - low);
        let width = 410.0 / groups.len() as f64;
        let x = |group: usize| 60.0 + width * (group as f64 + 0.5);
        let mut svg = text(265.0, 258.0, "middle", &groups[0].by);
        for &tick in &ticks {
            svg += &(line("grid", [60.0, y(tick), 470.0, y(tick)]) + &text(54.0, y(tick) + 4.0, "end", &tick));
        }
        let labelled = groups.iter().enumerate().step_by(groups.len().div_ceil(12));
        svg.extend(labelled.map(|(index, group)| text(x(index), 240.0, "middle", &group.value)));
        let learners: Vec<_> = self.tallies().map(|tally| &tally.algorithm).collect();
        for (index, &learner) in learners.iter().enumerate().rev() {
            // Marks of equal value stand side by side.
            let shift =
                (index as f64 - (learners.len() - 1) as f64 / 2.0) * (0.4 * width / learners.len() as f64).min(5.0);
            let ((colour, mark), name) = (look(index), escape(learner.name()));
            let (mut path, mut marks, mut joined) = (String::new(), String::new(), false);
            for (column, group) in groups.iter().enumerate() {
                let value = group.tallies().find(|tally| tally.algorithm == *learner).and_then(measure);
                if let Some(value) = value {
                    let point = format!("{:.1} {:.1}", x(column) + shift, y(value));
                    path.extend([if joined { "L" } else { "M" }, &point]);
                    marks += &format!("<path d=\"M{point}{mark}\"><title>{name}: {value:.4}</title></path>");
                }
                joined = value.is_some();
            }
            svg += &format!(
                "<g class=s{index} fill=\"{colour}\"><path class=join stroke=\"{colour}\" d=\"{path}\"/>{marks}</g>\n"
            );
        }
        Some(format!(
            "<figure><figcaption>{caption}</figcaption>\n\
             <svg class=curve viewBox=\"0 0 480 265\" role=img aria-label=\"{caption}, as in the table\">\n{svg}</svg></figure>\n"
        ))
    }
}

//! `mindfa solve`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use serde_json::json;

use self::question::{Question, check_models, save_models};
use super::console::{Console, json_line};
use super::flags::{Flags, choice, possible_values};
use super::output::Output;
use super::summary::{Mislabelled, Summary, mislabelled};
use super::watch::{share_time_limit, watch};
use super::{Exit, cubes};
use crate::{
    Algorithm, Automaton, Backend, Choice, Demands, Effort, EncodeOptions, Engine, Error, Form, Kind, Minima, Model,
    Options, Progress, Result, Sample, SearchStats, Solution, Status, Uniqueness, View, files,
};

pub(super) mod check;
pub(super) mod question;

const CUT_SHORT: &str = "the list is not complete: the search ended early";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mindfa solve sample.txt
  mindfa solve sample.csv --timeout 60 -o model.json -o model.svg
  mindfa solve --positive good.txt --negative bad.txt --max-errors 1%
  mindfa solve noisy.txt --tradeoff --timeout 60 --html tradeoff.html
  mindfa solve --accept-all good.dot --reject-all bad.dot
  mindfa solve sample.txt --kind nfa
  mindfa solve sample.txt --parts 2 -o rule.svg
  mindfa solve traces.tsv --kind mealy --certificate proof.json")]
pub(super) struct Solve {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    output: Output,
    /// Write a proof of the lower bound, for `mindfa check`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Print every minimum automaton, as JSON Lines; with --parts, the Pareto front of sizes
    #[arg(long, conflicts_with_all = ["count", "next_word"])]
    all: bool,
    /// With --all, print at most this many
    #[arg(long, value_name = "N", requires = "all")]
    limit: Option<u64>,
    /// Count the minimum automata
    #[arg(long)]
    count: bool,
    /// Say that the minimum is unique, or give the word to label next
    #[arg(long)]
    next_word: bool,
    /// Find the fewest errors at each size, up to no errors, --max-states or --timeout
    #[arg(long, conflicts_with_all = ["all", "count", "next_word", "cube", "certificate", "min_states"])]
    tradeoff: bool,
    /// With --tradeoff, also write a page with a plot
    #[arg(long, value_name = "FILE", requires = "tradeoff")]
    html: Option<PathBuf>,
    /// Also print the plan of the search, and each task's work, time and bounds
    #[arg(long, conflicts_with_all = ["all", "cube"])]
    stats: bool,
    #[command(flatten, next_help_heading = "Search")]
    effort: Flags<Effort>,
    /// What proves the lower bound [default: auto; sat with --solver-command]
    #[arg(long, value_parser = choice::<Engine>())]
    engine: Option<Engine>,
    #[arg(long, value_delimiter = ',', value_name = "NAMES", value_parser = heuristic(), hide_possible_values = true)]
    #[arg(help = heuristics_help())]
    heuristics: Option<Vec<Heuristic>>,
    /// Skip smaller sizes, which proves nothing about them
    #[arg(long, value_name = "N", default_value_t = Options::default().min_states)]
    min_states: usize,
    /// Look no further than this size
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The memory that the prefix tree, the engines and the learners may take together
    #[arg(long, value_name = "MB", default_value_t = Options::default().memory_limit >> 20)]
    memory_limit: usize,
    /// Search only this cube from `mindfa split`, and print the result for `mindfa join`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["certificate", "all", "count", "next_word", "engine", "min_states", "max_states", "max_errors"])]
    cube: Option<PathBuf>,
    #[command(flatten)]
    formula: Flags<EncodeOptions>,
    /// The SAT engine's solver
    #[arg(long, value_parser = choice::<Backend>(), default_value = Options::default().backend.name())]
    backend: Backend,
    /// Use this DIMACS solver; {} is the formula and {out} a result file, as in 'minisat {} {out}'
    #[arg(long, value_name = "CMD", conflicts_with = "backend")]
    solver_command: Option<String>,
    /// Start a new SAT solver for each size
    #[arg(long)]
    restart_solver: bool,
}

/// A learner, or `none`.
#[derive(Clone)]
struct Heuristic(Option<Algorithm>);

fn heuristic() -> impl TypedValueParser<Value = Heuristic> {
    let names = possible_values::<Algorithm>().chain(["none".into()]);
    PossibleValuesParser::new(names).map(|name| Heuristic(Algorithm::named(&name)))
}

fn heuristics_help() -> String {
    let usual: Vec<_> = Options::default().heuristics.into_iter().map(Algorithm::name).collect();
    format!("The learners that look for upper bounds [default: {}]", usual.join(","))
}

/// The JSON result: the solution, and the answers to what else was asked.
#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    solution: &'a Solution,
    #[serde(skip_serializing_if = "Option::is_none")]
    mislabelled: Option<Vec<Mislabelled<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unique: Option<Option<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_word: Option<Option<Vec<&'a str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<&'a SearchStats>,
}

/// What a search on another thread needs.
struct Job {
    sample: Sample,
    options: Options,
}

impl Solve {
    pub fn run(mut self, console: &Console) -> Result<Exit> {
        let form = self.question.form()?;
        check_models(
            &self.output,
            form,
            &self.certificate.iter().chain(&self.html).map(PathBuf::as_path).collect::<Vec<_>>(),
            &[self.question.paths(), self.cube.as_deref().into_iter().collect()].concat(),
        )?;
        let (sample, demands) = self.question.read(console)?;
        share_time_limit(&mut self.effort, console)?;
        let asked = [(self.count, "--count"), (self.next_word, "--next-word"), (self.cube.is_some(), "--cube")];
        let lists_minima = (self.all && !matches!(form, Form::Parts(_)), "--all");
        if let Some((_, flag)) = asked.into_iter().chain([lists_minima]).find(|asked| asked.0) {
            demands.allow(flag)?;
        }
        let job = Arc::new(Job { sample, options: self.options(demands) });
        if let Some(cube) = &self.cube {
            return cubes::solve(&job.sample, cube, &job.options, &self.output, console);
        }
        if job.sample.kind() == Kind::Dfa
            && job.options.demands.automata.is_empty()
            && let Some(absent) = job.sample.label_counts().iter().position(|&count| count == 0)
        {
            console.warn([
                "no word is rejected, so one state that accepts everything fits: to learn from positive words alone, use `mindfa learn --algorithm mdl` or `k-testable`",
                "no word is accepted, so one state that rejects everything fits",
            ][absent]);
        }
        let solution = Arc::new(self.search(&job, console)?);
        solution.warnings.iter().for_each(|warning| console.warn(warning));
        let view =
            View { sample: Some(&job.sample).filter(|_| job.options.demands.automata.is_empty()), ..View::default() };
        let saved = save_models(&self.output.output, form, &view, || solution.models());
        if let Some(path) = &self.certificate {
            match &solution.certificate {
                Some(certificate) => files::write(path, |output| json_line(output, certificate))?,
                None => console.warn("no certificate is written: the search ended before it was complete"),
            }
        }
        if let Some((path, tradeoff)) = self.html.as_ref().zip(solution.tradeoff.as_ref()) {
            files::write(path, |page| page.write_all(tradeoff.to_html().as_bytes()))?;
        }
        let finished = match self.all {
            true if job.options.front => self.list_front(&solution, console)?,
            true => self.list(&job, &solution, console)?,
            false => self.report(&job, &solution, console)?,
        };
        match saved {
            // A picture of an unfinished search's automaton may well be too large to draw.
            Err(Error::Limit(why)) if solution.status == Status::Bounded => console.warn(why),
            saved => saved?,
        }
        let certified = self.certificate.is_none()
            || solution.certificate.as_ref().is_some_and(|proof| proof.lower_bound() == solution.lower_bound);
        Ok(match &solution.tradeoff {
            // The list is the answer, even if it ends at a size that nothing fits.
            Some(tradeoff) => {
                let last = tradeoff.fits.last().map(|fit| fit.states);
                let whole = last == self.max_states || last == solution.states();
                if whole && tradeoff.is_proved() { Exit::Done } else { Exit::Bounded }
            }
            None if finished && certified => solution.status.into(),
            None => Exit::Bounded,
        })
    }

    fn options(&self, demands: Demands) -> Options {
        let mut options = Options::default();
        options.front = self.all && matches!(demands.form, Form::Parts(_));
        options.demands = demands;
        options.engine =
            self.engine.unwrap_or(if self.solver_command.is_some() { Engine::Sat } else { options.engine });
        if let Some(chosen) = &self.heuristics {
            options.heuristics = chosen.iter().filter_map(|heuristic| heuristic.0).collect();
        }
        // The minima are known only once every smaller size is refuted.
        options.min_states = if self.all || self.count || self.next_word { 1 } else { self.min_states };
        options.max_states = self.max_states;
        options.formula = *self.formula;
        options.backend = self.backend;
        options.solver_command = self.solver_command.clone();
        options.restart_solver = self.restart_solver;
        options.certificate = self.certificate.is_some();
        options.tradeoff = self.tradeoff;
        options.memory_limit = self.memory_limit.saturating_mul(1 << 20);
        options.effort = self.effort.clone();
        options
    }

    /// Solves, showing the bounds and saving each better automaton.
    fn search(&self, job: &Arc<Job>, console: &Console) -> Result<Solution> {
        let (progress, line) = (Progress::default(), std::cell::LazyCell::new(|| console.progress()));
        let mut saved = None;
        let tick = || {
            let (lower, upper) = progress.bounds();
            let best = upper.map_or("none yet".into(), |states| states.to_string());
            let news = match upper {
                _ if self.tradeoff => "finding the fewest errors at each size; Ctrl-C prints them".into(),
                Some(states) if states == lower => format!("{states} states, proved minimal"),
                _ => format!("at least {lower} states, best {best}"),
            };
            line.set_message(format!("{:.0} s: {news}", console.start.elapsed().as_secs_f64()));
            line.tick();
            if upper != std::mem::replace(&mut saved, upper) {
                let files = self.output.output.iter().filter(|path| !files::is_stream(path));
                // A failure shows when the result is saved.
                drop(save_models(files, job.options.demands.form, &View::default(), || progress.solution().models()));
            }
        };
        let (own, shown) = (job.clone(), progress.clone());
        let solved = watch(
            &self.effort.stop,
            move || crate::solve_with_progress(&own.sample, &own.options, &shown),
            tick,
            // A certificate is worth waiting for, but splr cannot be interrupted.
            || progress.is_warm() && (!job.options.certificate || job.options.backend == Backend::Splr),
        )?;
        solved.unwrap_or_else(|| Ok(progress.solution()))
    }

    /// Asks about the minimum automata. There is no answer if none is proved, or if time runs out.
    fn ask<T: Send + 'static>(
        &self,
        job: &Arc<Job>,
        solution: &Arc<Solution>,
        question: impl FnOnce(Minima) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        if solution.status != Status::Optimal {
            return Ok(None);
        }
        let (job, solution) = (job.clone(), solution.clone());
        watch(&self.effort.stop, move || question(Minima::new(&job.sample, &solution, &job.options)?), || (), || true)?
            .transpose()
    }

    /// Prints the minimum automata. Returns whether the list is as long as was asked.
    fn list(&self, job: &Arc<Job>, solution: &Arc<Solution>, console: &Console) -> Result<bool> {
        let mut left = self.limit.unwrap_or(u64::MAX);
        let list = move |minima: Minima| {
            // Each line is written whole, so that a list that is cut short is still JSON Lines.
            let mut outcome = Ok(());
            let finished = left == 0
                || minima.for_each(|automaton| {
                    outcome =
                        std::io::Write::write_all(&mut std::io::stdout(), Model::from(automaton).to_json().as_bytes());
                    left -= 1;
                    outcome.is_ok() && left > 0
                })?;
            match outcome {
                Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(true),
                outcome => outcome.map(|()| finished || left == 0).map_err(Error::io("standard output")),
            }
        };
        let finished = self.ask(job, solution, list)?.unwrap_or(solution.status == Status::Infeasible);
        if !finished {
            console.warn(CUT_SHORT);
        }
        Ok(finished)
    }

    /// Prints the Pareto front of a decomposition. Returns whether the list is as long as was asked.
    fn list_front(&self, solution: &Solution, console: &Console) -> Result<bool> {
        let front = solution.front.clone().unwrap_or_default();
        let wanted = self.limit.map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX));
        for parts in front.decompositions.iter().take(wanted) {
            let sizes: Vec<_> = parts.iter().map(Automaton::states).collect();
            console.json(&json!({"states": sizes.iter().sum::<usize>(), "sizes": sizes, "parts": parts}))?;
        }
        let finished = front.complete || front.decompositions.len() >= wanted || solution.status == Status::Infeasible;
        if !finished {
            console.warn(CUT_SHORT);
        }
        Ok(finished)
    }

    /// Prints the result. Returns whether everything that was asked has an answer.
    fn report(&self, job: &Arc<Job>, solution: &Arc<Solution>, console: &Console) -> Result<bool> {
        let sample = &job.sample;
        let mut summary =
            if self.output.json { Summary::default() } else { Summary::of_problem(sample, &job.options.demands) };
        summary.solution(solution);
        let stats = self.stats.then_some(&solution.stats);
        let mut answer = Answer { solution, mislabelled: None, count: None, unique: None, next_word: None, stats };
        let budgeted = self.formula.max_errors != Default::default() || solution.errors.is_some();
        if let Some(automaton) = solution.automaton.as_ref().filter(|_| budgeted) {
            let mistakes = automaton.mistakes(sample);
            let allowed = self.formula.max_errors.allowed(sample).max(mistakes.len());
            let fewest = match solution.errors.filter(|errors| errors.count > 0) {
                Some(errors) if errors.is_proved() => "; proved the fewest at this size".into(),
                Some(errors) => {
                    format!("; not proved the fewest at this size, which is at least {}", errors.lower_bound)
                }
                None => String::new(),
            };
            summary.add("mislabelled", format!("{}, of {allowed} allowed{fewest}", mistakes.len()));
            summary.mistakes(sample, &mistakes, usize::MAX);
            answer.mislabelled = Some(mislabelled(sample, &mistakes));
        }
        if self.count {
            let count = self.ask(job, solution, |minima| minima.count())?.flatten().map(|count| count.to_string());
            summary.add("minima", count.as_deref().unwrap_or("not counted"));
            answer.count = Some(count);
        }
        let uniqueness = self.next_word.then(|| self.ask(job, solution, |minima| minima.next_word())).transpose()?;
        if let Some(uniqueness) = &uniqueness {
            let (unique, word, text) = match uniqueness {
                Some(Uniqueness::Unique) => (Some(true), None, "none: the minimum is unique".into()),
                Some(Uniqueness::Differ(word)) => (Some(false), Some(word), sample.alphabet().spell(word)),
                Some(Uniqueness::Unknown) | None => (None, None, "not found".into()),
            };
            summary.add("next word", text);
            (answer.unique, answer.next_word) =
                (Some(unique), Some(word.map(|word| sample.alphabet().spelt(word).collect())));
        }
        self.output.print(console, &answer, || {
            summary.finish() + &stats.map_or(String::new(), |stats| format!("\n{stats}"))
        })?;
        Ok(solution.status == Status::Infeasible || (answer.count != Some(None) && answer.unique != Some(None)))
    }
}

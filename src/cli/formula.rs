//! `mindfa encode` and `mindfa decode`.

use std::path::PathBuf;

use serde_json::json;

use super::Exit;
use super::console::Console;
use super::flags::Flags;
use super::output::Output;
use super::solve::question::{Question, check_models, save_models};
use super::summary::Summary;
use crate::{Choice, Decoded, EncodeOptions, Form, Formula, Model, Result, View, files};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mindfa encode sample.txt --states 8 -o eight.cnf
  mindfa encode sample.txt --states 8 --symmetry tight-bfs --stats")]
pub(super) struct Encode {
    /// The most states; with --parts, in all
    #[arg(long, short = 'n', value_name = "N")]
    states: usize,
    #[command(flatten)]
    options: Flags<EncodeOptions>,
    /// The file to write; by default, standard output
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Count the clauses of each family, and write nothing
    #[arg(long)]
    stats: bool,
    /// With --stats, print JSON
    #[arg(long, requires = "stats")]
    json: bool,
    #[command(flatten)]
    question: Question,
}

impl Encode {
    pub fn run(self, console: &Console) -> Result<Exit> {
        files::check_outputs([self.output.as_path()], &self.question.paths())?;
        let (sample, demands) = self.question.read(console)?;
        let formula = Formula::with_demands(&sample, &demands, self.states, *self.options)?;
        if !self.stats {
            return formula.save(&self.output).map(|()| Exit::Done);
        }
        let (statistics, mut summary) = (formula.statistics(), Summary::of_problem(&sample, &demands));
        summary.add("encoding", statistics.encoding.name());
        summary.add("variables", statistics.variables);
        summary.add("clauses", statistics.clauses);
        statistics.families.iter().for_each(|(family, clauses)| summary.add(&format!("  {family}"), clauses));
        if self.json { console.json(&statistics) } else { console.print(summary.finish()) }.map(|()| Exit::Done)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cadical eight.cnf | mindfa decode eight.cnf - -o model.json
  minisat eight.cnf result.txt; mindfa decode eight.cnf result.txt")]
pub(super) struct Decode {
    /// The DIMACS file
    formula: PathBuf,
    /// The solver's `s` and `v` lines, or the result file of MiniSat or Glucose; - is standard input
    solver_output: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Decode {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let inputs = [self.formula.as_path(), &self.solver_output];
        self.output.check(&[], &inputs)?;
        let Decoded { form, models, .. } = Decoded::read_files(&self.formula, &self.solver_output)?;
        let states = models.iter().map(Model::states).reduce(|all, more| all + more);
        let mut summary = Summary::default();
        match states {
            Some(states) => summary.add("states", states),
            None => summary.add("unsatisfiable", "the solver says that no automaton of this size fits"),
        }
        summary.models(form, &models);
        let result = match form {
            Form::Parts(_) => {
                check_models(&self.output, form, &[], &inputs)?;
                json!({"states": states, "automaton": null, "parts": states.map(|_| &models)})
            }
            _ => json!({"states": states, "automaton": models.first()}),
        };
        save_models(&self.output.output, form, &View::default(), || models)?;
        self.output.print(console, &result, || summary.finish())?;
        Ok(if states.is_some() { Exit::Done } else { Exit::Infeasible })
    }
}

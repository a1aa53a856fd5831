//! The `mindfa` command: arguments and printing. It is public only so that two programs can start it.

mod benchmark;
mod check;
mod compare;
mod console;
mod convert;
mod cubes;
mod diff;
mod flags;
mod formula;
mod generate;
mod input;
mod learn;
mod output;
mod run;
mod solve;
mod suggest;
mod summary;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Error, Result};
use console::Console;

/// Finds the smallest DFA that agrees with labelled words, and proves it smallest.
#[derive(Parser)]
#[command(
    name = "mindfa",
    bin_name = "mindfa",
    version,
    after_help = "Examples:
  mindfa solve sample.txt -o model.json -o model.svg
  mindfa compare sample.txt
  mindfa generate --states 12 --words 600 | mindfa solve -

Exit status: 0 done, 1 bad input or a failed check, 2 bad usage, 3 not proved, 4 nothing fits."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print no progress and no warnings
    #[arg(long, short, global = true)]
    quiet: bool,
}

// Only the command that is called has its arguments built, which spares a sixth of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find the smallest consistent automaton, and prove it smallest
    Solve(solve::Solve),
    /// Learn the most probable model, or a small one with another heuristic, and prove nothing
    Learn(learn::Learn),
    /// List the words whose answers would teach the most
    Suggest(suggest::Suggest),
    /// Run learners beside the optimum, on a sample or a folder of them
    Compare(compare::Compare),
    /// Check that a model fits a sample and, given a certificate, that none smaller does
    Check(check::Check),
    /// Label or translate words with a model, and score it where the file has answers
    Run(run::Run),
    /// Say whether two models agree, and show the shortest words on which they differ
    Diff(diff::Diff),
    /// Write a DIMACS formula that is satisfiable exactly when N states are enough
    Encode(formula::Encode),
    /// Turn a SAT solver's answer to a formula from `mindfa encode` into a model
    Decode(formula::Decode),
    /// Write a model or a sample in another format
    Convert(convert::Convert),
    /// Make a sample, or a folder of them for `compare`, from random minimal targets or from a model
    Generate(generate::Generate),
    /// Cut the search for an automaton of at most N states into cubes, for any scheduler to run
    Split(cubes::Split),
    /// Conclude from the results of the cubes of one split
    Join(cubes::Join),
    /// Time `mindfa solve` on a folder, check its minima.tsv, and time other commands beside it
    Benchmark(benchmark::Benchmark),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  mindfa completions bash > ~/.local/share/bash-completion/completions/mindfa")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Bounded = 3,
    Infeasible = 4,
}

impl From<crate::Status> for Exit {
    fn from(status: crate::Status) -> Self {
        match status {
            crate::Status::Optimal => Exit::Done,
            crate::Status::Bounded => Exit::Bounded,
            crate::Status::Infeasible => Exit::Infeasible,
        }
    }
}

/// Runs the command, whose name is the first argument, and returns its exit status. The process
/// should end then: a solver that cannot be interrupted may still be running.
pub fn main(arguments: Vec<OsString>) -> u8 {
    crate::set_wording(flags::wording);
    let program = arguments.first().cloned().unwrap_or_default();
    let Arguments { command, quiet } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return if error.use_stderr() { Exit::Usage } else { Exit::Done } as u8;
        }
    };
    let console = Console::new(quiet);
    let exit = dispatch(command, &program, &console).unwrap_or_else(|error| {
        console.error(&error);
        if matches!(error, Error::Options(_)) { Exit::Usage } else { Exit::Failed }
    });
    exit as u8
}

fn dispatch(command: Command, program: &OsString, console: &Console) -> Result<Exit> {
    match command {
        Command::Solve(command) => command.run(console),
        Command::Learn(command) => command.run(console),
        Command::Suggest(command) => command.run(console),
        Command::Compare(command) => command.run(console),
        Command::Check(command) => command.run(console),
        Command::Run(command) => command.run(console),
        Command::Diff(command) => command.run(console),
        Command::Encode(command) => command.run(console),
        Command::Decode(command) => command.run(console),
        Command::Convert(command) => command.run(console),
        Command::Generate(command) => command.run(),
        Command::Split(command) => command.run(console),
        Command::Join(command) => command.run(console),
        Command::Benchmark(command) => command.run(program, console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mindfa", &mut script);
            console.write(|output| output.write_all(&script)).map(|()| Exit::Done)
        }
    }
}

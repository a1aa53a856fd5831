//! The library's settings as flags. The defaults, and the names of the choices, are the library's.

use std::ops::{Deref, DerefMut};

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::learners::{Fitness, Genetic, Mdl, ModelCost, Noise, Parameters, Tabu};
use crate::{
    Choice, Classes, DateOrder, Effort, EncodeOptions, Encoding, ErrorBudget, Format, Kind, MinusOne, Reader, Symmetry,
};

/// A setting as the library's messages name it here.
pub(super) fn wording(name: &str, value: Option<&str>) -> String {
    let flag = format!("{}{}", if name.len() == 1 { "-" } else { "--" }, name.replace('_', "-"));
    let Some(value) = value else { return flag };
    format!("{flag} {}", shlex::try_quote(value).unwrap_or_else(|_| format!("{value:?}").into()))
}

pub(super) fn possible_values<T: Choice>() -> impl Iterator<Item = PossibleValue> {
    T::ALL.iter().map(|choice| {
        PossibleValue::new(choice.name()).aliases(&choice.names()[1..]).help(choice.about().trim_end_matches('.'))
    })
}

pub(super) fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(possible_values::<T>()).map(|name| T::named(&name).expect("a listed name"))
}

/// One of the library's structs of settings, to be flattened into a command's arguments.
pub(super) struct Flags<T>(T);

impl<T> Deref for Flags<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Flags<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Gives each listed field of a struct its flag. `in` names the inner struct that holds the field.
macro_rules! flags {
    ($($settings:ident { $($(#[$($flag:tt)*])* $field:ident $(in $inner:ident)?: $type:ty,)* })*) => {$(
        const _: () = {
            #[derive(Args)]
            #[group(skip)]
            struct Given { $($(#[$($flag)*])* $field: $type,)* }

            impl Args for Flags<$settings> {
                fn augment_args(command: Command) -> Command {
                    Given::augment_args(command)
                }

                fn augment_args_for_update(command: Command) -> Command {
                    Given::augment_args_for_update(command)
                }
            }

            impl FromArgMatches for Flags<$settings> {
                fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                    let (given, mut settings) = (Given::from_arg_matches(matches)?, $settings::default());
                    $(settings$(.$inner)?.$field = given.$field;)*
                    Ok(Flags(settings))
                }

                fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                    Self::from_arg_matches(matches).map(|flags| *self = flags)
                }
            }
        };
    )*};
}

flags! {
    Reader {
        /// Read the labels for this kind of automaton [default: dfa]
        #[arg(long, value_parser = choice::<Kind>())]
        kind: Option<Kind>,
        /// The format of the sample, if its content and extension do not say
        #[arg(long, value_parser = choice::<Format>())]
        format: Option<Format>,
        /// What stands between the symbols of a word; '' makes each character a symbol
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        separator: Option<String>,
        /// What the label -1 means
        #[arg(long, value_parser = choice::<MinusOne>())]
        minus_one: Option<MinusOne>,
        /// The name of a table's column of words
        #[arg(long, value_name = "NAME")]
        word_column: Option<String>,
        /// The name of a table's column of labels, one a word; '' accepts every trace of a log
        #[arg(long, value_name = "NAME")]
        label_column: Option<String>,
        /// The name of a table's column of outputs, one a step
        #[arg(long, value_name = "NAME")]
        output_column: Option<String>,
        /// The name of an event log's column of trace ids
        #[arg(long, value_name = "NAME")]
        id_column: Option<String>,
        /// The name of an event log's column of symbols
        #[arg(long, value_name = "NAME")]
        symbol_column: Option<String>,
        /// The name of the column that orders a log's events; '' keeps the order of the file
        #[arg(long, value_name = "NAME")]
        time_column: Option<String>,
        /// How a log's dates are written, if they can be read in two ways
        #[arg(long, value_parser = choice::<DateOrder>())]
        date_order: Option<DateOrder>,
        /// Treat each as one symbol: digits, letters, lower or upper, with commas between them; or the groups in a file
        #[arg(long, value_name = "NAMES|FILE", value_parser = PathBufValueParser::new().try_map(Classes::load))]
        classes: Option<Classes>,
    }

    Effort {
        /// Stop after this many seconds, and give the best result so far
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<f64>,
        /// Threads to use; by default, one a core. With 1, every run gives the same model
        #[arg(long, value_name = "N")]
        threads: Option<usize>,
        /// Seed of the random choices
        #[arg(long, value_name = "N", default_value_t = Effort::default().seed)]
        seed: u64,
    }

    EncodeOptions {
        /// How the colouring becomes clauses
        #[arg(long, value_parser = choice::<Encoding>(), default_value = EncodeOptions::default().encoding.name())]
        encoding: Encoding,
        /// How renumberings of one automaton are ruled out
        #[arg(long, value_parser = choice::<Symmetry>(), default_value = EncodeOptions::default().symmetry.name())]
        symmetry: Symmetry,
        /// Allow this many wrong labels: a number, or a percentage such as 1%
        #[arg(long, value_name = "K", default_value_t = EncodeOptions::default().max_errors)]
        max_errors: ErrorBudget,
    }

    Parameters {
        /// likely: the share of wrong labels, such as 5%; 0 demands a consistent model, and auto estimates it
        #[arg(long, value_name = "auto|RATE", default_value_t = Noise::default())]
        noise in likely: Noise,
        /// beam: fold steps a thread, in millions; by default until --timeout, or in step with the sample
        #[arg(long, value_name = "MILLIONS")]
        beam_work in beam: Option<u32>,
        /// annealing: steps a thread, in millions; by default until --timeout, or in step with the sample
        #[arg(long, value_name = "MILLIONS")]
        annealing_work in annealing: Option<u32>,
        /// mdl: what an automaton costs
        #[arg(long, value_parser = choice::<ModelCost>(), default_value = Mdl::default().model_cost.name())]
        model_cost in mdl: ModelCost,
        /// mdl: allow merges that accept a negative word
        #[arg(long)]
        ignore_negatives in mdl: bool,
        /// k-testable: the window; by default the least up to 16 that rejects the negative words, or 3 if there are none
        #[arg(long, short)]
        k in k_testable: Option<usize>,
        /// tabu: states of the NFA, the accepting one included; by default it tries 2 to 10
        #[arg(long, value_name = "N")]
        states in tabu: Option<usize>,
        /// tabu: for how many moves a toggled edge stays as it is; by default 1 if words are weighted, else an eighth of the edges
        #[arg(long, value_name = "M")]
        tabu_length in tabu: Option<usize>,
        /// tabu: moves with no new record before a restart; thousands of them if words are weighted
        #[arg(long, value_name = "N", default_value_t = Tabu::default().patience)]
        patience in tabu: usize,
        /// tabu: moves at each size; by default as many as fit a fixed amount of work
        #[arg(long, value_name = "N")]
        iterations in tabu: Option<usize>,
        /// tabu: what to maximise
        #[arg(long, value_parser = choice::<Fitness>(), default_value = Tabu::default().fitness.name())]
        fitness in tabu: Fitness,
        /// ga: individuals in a generation
        #[arg(long, value_name = "N", default_value_t = Genetic::default().population)]
        population in genetic: usize,
        /// ga: generations; by default 200, or as many as fit a fixed amount of work
        #[arg(long, value_name = "N")]
        generations in genetic: Option<usize>,
        /// ga: the best individuals that go on unchanged
        #[arg(long, value_name = "N", default_value_t = Genetic::default().survivors)]
        survivors in genetic: usize,
        /// ga: the chance that a child is a crossover
        #[arg(long, value_name = "P", default_value_t = Genetic::default().crossover_rate)]
        crossover_rate in genetic: f64,
        /// ga: the chance that a child is mutated
        #[arg(long, value_name = "P", default_value_t = Genetic::default().mutation_rate)]
        mutation_rate in genetic: f64,
    }
}

// The memory limit of `learn` and `compare`.
#[derive(Args)]
pub(super) struct LearnerMemory {
    #[arg(long, value_name = "MB", help = format!("The memory that a learner may take [default: {}]", Effort::MEMORY >> 20))]
    memory_limit: Option<usize>,
}

impl LearnerMemory {
    pub fn bytes(&self) -> Option<usize> {
        self.memory_limit.map(|megabytes| megabytes.saturating_mul(1 << 20))
    }
}

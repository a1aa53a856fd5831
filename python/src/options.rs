//! Python's keywords, as the library's settings.

use mindfa::learners::{Fitness, ModelCost, Noise, Parameters};
use mindfa::{
    Algorithm, Backend, Choice, Classes, DateOrder, Demands, Drawing, Effort, EncodeOptions, Encoding, Engine,
    ErrorBudget, Experiment, Form, Format, Grid, Kind, MinusOne, Options, Reader, Specification, Suggester, Symmetry,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

use crate::model::Model;
use crate::{Error, raise, to_json};

/// A setting as the library's messages name it here.
pub fn wording(name: &str, value: Option<&str>) -> String {
    format!("{name}={}", value.map_or(String::new(), |value| to_json(&value)))
}

/// What a keyword can be set to.
pub trait Value: Sized {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self>;
}

macro_rules! plain_values {
    ($($type:ty: $expected:literal),*) => {$(
        impl Value for $type {
            fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
                value.extract().map_err(|_| Error::new_err(format!("{name}= takes {}, not {value:?}", $expected)))
            }
        }
    )*};
}

plain_values!(u32: "a count", u64: "a count", usize: "a count", f64: "a number", bool: "a bool", String: "a string");

macro_rules! choices {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
                choice(name, &String::of(name, value)?)
            }
        }
    )*};
}

choices!(Backend, DateOrder, Encoding, Engine, Fitness, Format, Kind, MinusOne, ModelCost, Symmetry);

pub fn choice<T: Choice>(name: &str, value: &str) -> PyResult<T> {
    T::named(value).ok_or_else(|| {
        let names: Vec<_> = T::ALL.iter().map(|choice| choice.name()).collect();
        Error::new_err(format!("{name}= takes one of {}, not {value:?}", names.join(", ")))
    })
}

impl<T: Value> Value for Option<T> {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        (!value.is_none()).then(|| T::of(name, value)).transpose()
    }
}

impl Value for ErrorBudget {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        value.to_string().parse().map_err(|why| Error::new_err(format!("{name}=: {why}")))
    }
}

/// Names, a file, or each class's symbols by its name.
impl Value for Classes {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let Ok(classes) = value.cast::<PyMapping>() else {
            let wrong = |_| Error::new_err(format!("{name}= takes names, a file or a dict, not {value:?}"));
            return Classes::load(value.extract::<std::path::PathBuf>().map_err(wrong)?).map_err(raise);
        };
        let class = |item: Bound<PyAny>| {
            let (name, members): (Bound<PyAny>, Bound<PyAny>) = item.extract()?;
            let members = members.try_iter()?.map(|member| Ok(member?.to_string()));
            Ok((name.to_string(), members.collect::<PyResult<Vec<_>>>()?))
        };
        Classes::new(classes.items()?.iter().map(class).collect::<PyResult<Vec<_>>>()?).map_err(raise)
    }
}

impl Value for Py<Model> {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        value.extract().map_err(|_| Error::new_err(format!("{name}= takes models, not {value:?}")))
    }
}

/// A model, or a file with a model or a three-valued automaton.
impl Value for Specification {
    fn of(_: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(model) = value.cast::<Model>() {
            return Specification::of(&model.get().0).map_err(raise);
        }
        let read = Specification::read(value.extract::<std::path::PathBuf>()?, None).map_err(raise)?;
        let warn = value.py().import("warnings")?.getattr("warn")?;
        read.warnings.iter().try_for_each(|warning| warn.call1((warning,)).map(drop))?;
        Ok(read.value)
    }
}

impl Value for Noise {
    fn of(_: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        value.to_string().parse().map_err(|why: mindfa::Error| Error::new_err(why.to_string()))
    }
}

impl Value for Algorithm {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let text: String = value.extract().map_err(|_| {
            PyTypeError::new_err(format!(
                "a learner is given by its name, such as 'edsm', not as {value:?}: \
                 a learner of your own goes to compare as against="
            ))
        })?;
        choice(name, &text)
    }
}

/// A list of learners, or one string with commas. Among the heuristics, `none` stands for no learner.
impl Value for Vec<Algorithm> {
    fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let list = if value.is_instance_of::<PyString>() { &value.call_method1("split", (",",))? } else { value };
        let learners = list.try_iter().map_or_else(|_| Ok(vec![list.clone()]), Iterator::collect)?;
        let is_none = |learner: &Bound<PyAny>| name == "heuristics" && learner.eq("none").unwrap_or(false);
        learners.iter().filter(|learner| !is_none(learner)).map(|learner| Algorithm::of(name, learner)).collect()
    }
}

macro_rules! lists {
    ($($type:ty),*) => {$(
        /// One value or several.
        impl Value for Vec<$type> {
            fn of(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
                match value.try_iter().ok().filter(|_| !value.is_instance_of::<PyString>()) {
                    Some(values) => values.map(|value| <$type>::of(name, &value?)).collect(),
                    None => Ok(vec![<$type>::of(name, value)?]),
                }
            }
        }
    )*};
}

lists!(String, Py<Model>, u64, usize, f64, ErrorBudget);

/// The keywords of one call, and the names that have been asked for.
pub struct Keywords<'a, 'py> {
    given: &'a Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

impl Keywords<'_, '_> {
    fn get<T: Value>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.known.push(name);
        self.given.get_item(name)?.map(|value| T::of(name, &value)).transpose()
    }

    /// `memory_limit`, which is given in MB.
    fn bytes(&mut self) -> PyResult<Option<usize>> {
        Ok(self.get("memory_limit")?.map(|megabytes: usize| megabytes.saturating_mul(1 << 20)))
    }
}

/// Sets each listed field of a struct from the keyword of its name, if that is given.
macro_rules! set {
    ($keywords:ident, $settings:expr, $($field:ident),*) => {$(
        if let Some(value) = $keywords.get(stringify!($field))? {
            $settings.$field = value;
        }
    )*};
}

/// What the keywords of a call come to.
pub trait Settings: Default {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()>;
}

/// The library's defaults, but for what is `given`. An unknown keyword is an error.
pub fn settings<T: Settings>(given: &Bound<PyDict>) -> PyResult<T> {
    let mut settings = T::default();
    if given.is_empty() {
        return Ok(settings);
    }
    let mut keywords = Keywords { given, known: Vec::new() };
    settings.fill(&mut keywords)?;
    match given.keys().iter().map(|name| name.to_string()).find(|name| !keywords.known.contains(&name.as_str())) {
        Some(name) => Err(Error::new_err(format!("there is no option {name:?}: use {}", keywords.known.join(", ")))),
        None => Ok(settings),
    }
}

impl Settings for Reader {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, kind, format, separator, minus_one, date_order, allow_unlabelled, classes);
        self.alphabet = keywords.get("alphabet")?.map(|names: Vec<String>| names.into_iter().collect());
        set!(keywords, self, word_column, label_column, output_column, id_column, symbol_column, time_column);
        Ok(())
    }
}

impl Settings for EncodeOptions {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, encoding, symmetry, max_errors);
        Ok(())
    }
}

impl Settings for Demands {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, prefix_closed);
        // The other kinds are the sample's.
        let nfa = keywords.get::<String>("kind")?.is_some_and(|kind| kind == "nfa");
        self.form = match (nfa, keywords.get("parts")?.flatten()) {
            (true, Some(_)) => return Err(Error::new_err("parts= does not go with kind=\"nfa\"")),
            (true, None) => Form::Nfa,
            (false, Some(parts)) => Form::parts(parts).map_err(raise)?,
            (false, None) => Form::Deterministic,
        };
        self.automata.extend(keywords.get::<Specification>("automaton")?);
        for name in ["accept_all", "reject_all"] {
            let demand = if name == "accept_all" { Specification::accept_all } else { Specification::reject_all };
            for (index, model) in keywords.get::<Vec<Py<Model>>>(name)?.iter().flatten().enumerate() {
                self.automata.push(demand(&model.get().0).map_err(raise)?.named(&format!("{name}[{index}]")));
            }
        }
        Ok(())
    }
}

impl Settings for Options {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, solver_command);
        if self.solver_command.is_some() {
            self.engine = Engine::Sat;
        }
        set!(keywords, self, engine, heuristics, min_states, max_states, backend, restart_solver, certificate);
        set!(keywords, self, tradeoff, front);
        self.demands.fill(keywords)?;
        set!(keywords, self.effort, timeout, threads, seed);
        self.memory_limit = keywords.bytes()?.unwrap_or(self.memory_limit);
        self.formula.fill(keywords)
    }
}

/// A learner's effort.
impl Settings for Effort {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, timeout, threads, seed);
        self.memory_limit = keywords.bytes()?;
        Ok(())
    }
}

impl Settings for Experiment {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, algorithms, tradeoff, max_states);
        self.parameters.fill(keywords)?;
        self.effort.fill(keywords)
    }
}

impl Settings for Grid {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, states, kind, symbols, outputs, words, density, max_length, noise, seed, test_words);
        let drawings =
            [("walks", Drawing::Walks), ("stamina", Drawing::Stamina), ("characteristic", Drawing::Characteristic)];
        for (name, drawing) in drawings {
            if keywords.get(name)? == Some(true) && std::mem::replace(&mut self.drawing, drawing) != Drawing::Uniform {
                return Err(Error::new_err("give only one of walks=, stamina= and characteristic="));
            }
        }
        Ok(())
    }
}

impl Settings for Suggester {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self, words, noise);
        Ok(())
    }
}

impl<A: Settings, B: Settings> Settings for (A, B) {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        self.0.fill(keywords)?;
        self.1.fill(keywords)
    }
}

impl Settings for Parameters {
    fn fill(&mut self, keywords: &mut Keywords) -> PyResult<()> {
        set!(keywords, self.likely, noise);
        set!(keywords, self.beam, beam_work);
        set!(keywords, self.annealing, annealing_work);
        set!(keywords, self.mdl, model_cost, ignore_negatives);
        set!(keywords, self.k_testable, k);
        set!(keywords, self.tabu, states, tabu_length, patience, iterations, fitness);
        set!(keywords, self.genetic, population, generations, survivors, crossover_rate, mutation_rate);
        Ok(())
    }
}

//! What a search has established.

use serde::Serialize;

use super::fits::Tradeoff;
use super::stats::SearchStats;
use crate::automaton::{Automaton, Model, Nfa};
use crate::proof::Certificate;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The automaton is proved to be a smallest one.
    Optimal,
    /// The search ended before the two bounds met.
    Bounded,
    /// It is proved that nothing fits within the largest size allowed.
    Infeasible,
}

/// The errors of an automaton that was found under an error budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ErrorBounds {
    /// The labels that it gets wrong.
    pub count: usize,
    /// Every automaton of its size is proved to get at least this many wrong.
    pub lower_bound: usize,
}

impl ErrorBounds {
    /// Whether no automaton of the same size has fewer errors.
    pub fn is_proved(self) -> bool {
        self.count == self.lower_bound
    }
}

/// An automaton that is much smaller than any found to fit, and gets only a few labels wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NearMiss {
    /// Its size.
    pub states: usize,
    /// The labels that it gets wrong: an error budget worth trying.
    pub errors: usize,
}

/// The decompositions whose sizes no other improves on in every part.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Front {
    /// One for each list of sizes, the fewest states in all first. Each has its smallest part first.
    pub decompositions: Vec<Vec<Automaton>>,
    /// Whether it is proved that none is missing.
    pub complete: bool,
}

/// The result of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// Whether the automaton is proved minimal.
    pub status: Status,
    /// Every consistent automaton is proved to have at least this many states.
    pub lower_bound: usize,
    /// The smallest consistent automaton found within the largest size allowed.
    pub automaton: Option<Automaton>,
    /// In its place under [`Form::Nfa`](crate::Form::Nfa).
    pub nfa: Option<Nfa>,
    /// In its place under [`Form::Parts`](crate::Form::Parts).
    pub parts: Option<Vec<Automaton>>,
    /// The Pareto front of a decomposition, if it was asked for and the minimum is proved.
    pub front: Option<Front>,
    /// The engine or heuristic that found it.
    pub found_by: Option<&'static str>,
    /// Under an error budget, its errors. The search makes them as few as it can once the size is proved.
    pub errors: Option<ErrorBounds>,
    /// After a search with no error budget that ends [`Status::Bounded`], a sign that some labels are wrong.
    pub near_miss: Option<NearMiss>,
    /// The fewest errors at each size, if they were asked for.
    pub tradeoff: Option<Tradeoff>,
    /// The time that the search took.
    pub seconds: f64,
    /// A proof of the lower bound, if one was asked for.
    pub certificate: Option<Certificate>,
    /// Why an engine stepped aside, if one did.
    pub warnings: Vec<String>,
    /// The plan of the search, and what each task did.
    pub stats: SearchStats,
}

impl Solution {
    /// The size of the automaton or NFA, or of all the parts together.
    pub fn states(&self) -> Option<usize> {
        let parts = self.parts.as_ref().map(|parts| parts.iter().map(Automaton::states).sum());
        self.automaton.as_ref().map(Automaton::states).or(self.nfa.as_ref().map(Nfa::states)).or(parts)
    }

    /// The automaton, the NFA or each of the parts; none if nothing was found.
    pub fn models(&self) -> Vec<Model> {
        let automata = self.automaton.iter().chain(self.parts.iter().flatten());
        automata.cloned().map(Model::from).chain(self.nfa.clone().map(Model::Nfa)).collect()
    }
}

/// The object that `mindfa solve --json` prints.
impl Serialize for Solution {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("status", &self.status)?;
        map.serialize_entry("states", &self.states())?;
        map.serialize_entry("lower_bound", &self.lower_bound)?;
        map.serialize_entry("seconds", &self.seconds)?;
        map.serialize_entry("found_by", &self.found_by)?;
        match &self.nfa {
            Some(nfa) => map.serialize_entry("automaton", &Model::Nfa(nfa.clone()))?,
            None => map.serialize_entry("automaton", &self.automaton)?,
        }
        if let Some(parts) = &self.parts {
            map.serialize_entry("parts", parts)?;
        }
        if let Some(errors) = self.errors {
            map.serialize_entry("errors", &errors.count)?;
            map.serialize_entry("errors_lower_bound", &errors.lower_bound)?;
            map.serialize_entry("errors_proved", &errors.is_proved())?;
        }
        if let Some(near_miss) = &self.near_miss {
            map.serialize_entry("near_miss", near_miss)?;
        }
        if let Some(tradeoff) = &self.tradeoff {
            map.serialize_entry("most_probable", &tradeoff.most_probable)?;
            map.serialize_entry("tradeoff", &tradeoff.fits)?;
        }
        map.end()
    }
}

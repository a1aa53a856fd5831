//! Any model, and what can be done with one whatever its kind.

use std::borrow::Cow;
use std::fmt;

use super::{Automaton, Mistake, Nfa, Transducer};
use crate::sample::{Alphabet, Kind, Sample, Word};
use crate::{Error, Result};

/// Any model that can be saved, loaded, run and drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    /// A DFA, Moore machine or Mealy machine.
    Automaton(Automaton),
    /// A nondeterministic acceptor.
    Nfa(Nfa),
    /// A subsequential transducer.
    Transducer(Transducer),
}

/// What a model makes of a word. `None` is unknown, and is shown as `?`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Response<'a> {
    /// The label of an acceptor or Moore machine.
    Label(Option<&'a str>),
    /// A Mealy machine's output at each step, or a transducer's translation.
    Outputs(Option<Vec<Option<&'a str>>>),
}

impl fmt::Display for Response<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Response::Label(label) => formatter.write_str(label.unwrap_or("?")),
            Response::Outputs(None) => formatter.write_str("?"),
            Response::Outputs(Some(outputs)) => {
                formatter.write_str(&outputs.iter().map(|output| output.unwrap_or("?")).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl Model {
    /// How many states it has.
    pub fn states(&self) -> usize {
        match self {
            Model::Automaton(automaton) => automaton.states(),
            Model::Nfa(nfa) => nfa.states(),
            Model::Transducer(transducer) => transducer.states(),
        }
    }

    /// The input symbols.
    pub fn alphabet(&self) -> &Alphabet {
        match self {
            Model::Automaton(automaton) => &automaton.alphabet,
            Model::Nfa(nfa) => &nfa.alphabet,
            Model::Transducer(transducer) => &transducer.inputs,
        }
    }

    /// What it makes of a word of symbol names: the one label of an acceptor or Moore machine, a
    /// Mealy machine's output at each step, or a transducer's translation. `None` is unknown.
    pub fn answer(&self, word: impl IntoIterator<Item: AsRef<str>>) -> Option<Vec<Option<&str>>> {
        match self {
            Model::Automaton(automaton) if automaton.kind() == Kind::Mealy => Some(automaton.outputs(word)),
            Model::Automaton(automaton) => Some(vec![automaton.label(word)]),
            Model::Nfa(nfa) => Some(vec![Some(if nfa.accepts(word) { "accept" } else { "reject" })]),
            Model::Transducer(transducer) => Some(transducer.translate(word)?.into_iter().map(Some).collect()),
        }
    }

    /// [`Model::answer`], with one label told apart from a string of outputs.
    pub fn run(&self, word: impl IntoIterator<Item: AsRef<str>>) -> Response<'_> {
        match self.answers_as() {
            Some(Kind::Dfa | Kind::Moore) => Response::Label(self.answer(word).and_then(|labels| labels[0])),
            Some(Kind::Mealy) | None => Response::Outputs(self.answer(word)),
        }
    }

    /// The kind of automaton that gives such answers as it does; none for a transducer.
    pub(super) fn answers_as(&self) -> Option<Kind> {
        match self {
            Model::Automaton(automaton) => Some(automaton.kind),
            Model::Nfa(_) => Some(Kind::Dfa),
            Model::Transducer(_) => None,
        }
    }

    /// Its kind, as a message names it.
    pub(super) fn description(&self) -> &'static str {
        match self {
            Model::Automaton(automaton) => ["a DFA", "a Moore machine", "a Mealy machine"][automaton.kind as usize],
            Model::Nfa(_) => "an NFA",
            Model::Transducer(_) => "a transducer",
        }
    }

    /// The automaton that it is, or the subsets of an NFA.
    pub(super) fn deterministic(&self) -> Result<Cow<'_, Automaton>> {
        match self {
            Model::Automaton(automaton) => Ok(Cow::Borrowed(automaton)),
            Model::Nfa(nfa) => nfa.determinise().map(Cow::Owned),
            Model::Transducer(_) => Err(Error::input("a transducer is not an automaton")),
        }
    }

    /// The labels of `sample` that it gets wrong. A transducer must translate a word to its label.
    pub fn mistakes(&self, sample: &Sample) -> Vec<Mistake> {
        let sample = sample.for_model(self.alphabet());
        let verdicts: Vec<_> = match self {
            Model::Automaton(automaton) => return automaton.mistakes(sample),
            Model::Nfa(nfa) => nfa.verdicts(sample).collect(),
            Model::Transducer(transducer) => transducer.verdicts(sample).collect(),
        };
        let mistake = |(index, word): (usize, Word)| {
            let expected = word.label().filter(|&label| verdicts[index] != Some(label))?;
            Some(Mistake { word: index, length: word.symbols.len(), expected })
        };
        sample.words().enumerate().filter_map(mistake).collect()
    }

    /// The model as a complete minimal automaton over the sample's alphabet: the size to set beside
    /// the optimum. An NFA with too many subsets is an error.
    pub fn complete_minimal(&self, sample: &Sample) -> Result<Automaton> {
        match self {
            Model::Automaton(automaton) => automaton.complete_minimal(sample),
            Model::Nfa(nfa) => nfa.determinise()?.complete_minimal(sample),
            Model::Transducer(transducer) => transducer.as_automaton(sample)?.complete_minimal(sample),
        }
    }
}

impl From<Automaton> for Model {
    fn from(automaton: Automaton) -> Self {
        Model::Automaton(automaton)
    }
}

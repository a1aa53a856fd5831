//! Models as JSON.

use serde::de::{Error as _, IgnoredAny};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::automaton::{Automaton, Model, NO_STATE, Nfa, State, Transducer, TransducerEdge};
use crate::sample::{ACCEPT, Alphabet, Classes, Kind, Symbol, UNKNOWN};
use crate::{Error, Result, files, limits};

/// The version of a model with no classes, and of one that has them.
const PLAIN: u32 = 1;
const WITH_CLASSES: u32 = 2;

/// Serialises what an iterator yields, so that a large table is never copied.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

fn names(alphabet: &Alphabet) -> Vec<&str> {
    alphabet.names().collect()
}

fn begin<S: Serializer>(
    serializer: S,
    kind: impl Serialize,
    alphabet: &Alphabet,
    initial: State,
) -> Result<S::SerializeMap, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("format", &alphabet.classes().map_or(PLAIN, |_| WITH_CLASSES))?;
    map.serialize_entry("kind", &kind)?;
    map.serialize_entry("alphabet", &names(alphabet))?;
    alphabet.classes().map(|classes| map.serialize_entry("classes", classes)).transpose()?;
    map.serialize_entry("initial", &initial)?;
    Ok(map)
}

impl Serialize for Automaton {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = begin(serializer, self.kind, &self.alphabet, self.initial)?;
        let (states, symbols) = (0..self.states as State, self.alphabet.len());
        let name = |&label| (label != UNKNOWN).then(|| self.label_names.name(label));
        if self.kind != Kind::Dfa {
            map.serialize_entry("output_alphabet", &names(&self.label_names))?;
        }
        match self.kind {
            Kind::Dfa => map.serialize_entry(
                "accepting",
                &List(states.clone().filter(|&state| self.labels[state as usize] == ACCEPT)),
            )?,
            Kind::Moore => map.serialize_entry("outputs", &List(self.labels.iter().map(name)))?,
            Kind::Mealy => map.serialize_entry(
                "outputs",
                &List(states.clone().map(|state| List(self.labels_of(state).iter().map(name)))),
            )?,
        }
        map.serialize_entry(
            "transitions",
            &List(states.map(|state| List((0..symbols as Symbol).map(move |symbol| self.next(state, symbol))))),
        )?;
        if self.unused.contains(&true) {
            map.serialize_entry(
                "unused",
                &List(
                    (0..self.unused.len())
                        .filter(|&cell| self.unused[cell])
                        .map(|cell| [cell / symbols, cell % symbols]),
                ),
            )?;
        }
        map.end()
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Model::Automaton(automaton) => automaton.serialize(serializer),
            Model::Nfa(nfa) => {
                let mut map = begin(serializer, "nfa", &nfa.alphabet, nfa.initial)?;
                map.serialize_entry("states", &nfa.states())?;
                map.serialize_entry("accepting", &List((0..nfa.states()).filter(|&state| nfa.accepting[state])))?;
                map.serialize_entry("edges", &nfa.edges)?;
                map.end()
            }
            Model::Transducer(transducer) => {
                let mut map = begin(serializer, "transducer", &transducer.inputs, transducer.initial)?;
                map.serialize_entry("output_alphabet", &names(&transducer.outputs))?;
                map.serialize_entry("finals", &transducer.finals)?;
                let edges = transducer.edges.iter().enumerate().flat_map(|(source, edges)| {
                    edges.iter().map(move |edge| (source, edge.input, &edge.output, edge.target))
                });
                map.serialize_entry("edges", &List(edges))?;
                map.end()
            }
        }
    }
}

impl<'de> Deserialize<'de> for Automaton {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match parse(&serde_json::Value::deserialize(deserializer)?.to_string()).map_err(D::Error::custom)? {
            Model::Automaton(automaton) => Ok(automaton),
            _ => Err(D::Error::custom("expected a DFA, Moore machine or Mealy machine")),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum FileKind {
    Dfa,
    Moore,
    Mealy,
    Nfa,
    Transducer,
}

/// The fields that every kind has.
#[derive(Deserialize)]
struct Head {
    format: u32,
    kind: FileKind,
    alphabet: Vec<String>,
    #[serde(default)]
    output_alphabet: Vec<String>,
    initial: State,
}

#[derive(Deserialize)]
struct Grouped {
    classes: Classes,
}

#[derive(Deserialize)]
struct Table {
    transitions: Vec<Vec<Option<State>>>,
    #[serde(default)]
    unused: Vec<(State, Symbol)>,
}

#[derive(Deserialize)]
struct Accepting {
    accepting: Vec<State>,
}

#[derive(Deserialize)]
struct Outputs<T> {
    outputs: Vec<T>,
}

#[derive(Deserialize)]
struct NfaBody {
    states: usize,
    edges: Vec<(State, Option<Symbol>, State)>,
}

#[derive(Deserialize)]
struct TransducerBody {
    finals: Vec<Option<Vec<Symbol>>>,
    edges: Vec<(State, Symbol, Vec<Symbol>, State)>,
}

fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(format!("this is not a valid model: {what}"))) }
}

fn within(numbers: impl IntoIterator<Item = u32>, count: usize, what: &str) -> Result<()> {
    let stray = numbers.into_iter().find(|&number| number as usize >= count);
    require(stray.is_none(), &format!("{what} is {}, but there are only {count}", stray.unwrap_or(0)))
}

fn alphabet(names: Vec<String>) -> Result<Alphabet> {
    let (count, alphabet) = (names.len(), names.into_iter().collect::<Alphabet>());
    require(alphabet.len() == count, "an alphabet has a name twice").map(|()| alphabet)
}

fn accepting(text: &str, states: usize) -> Result<Vec<bool>> {
    let Accepting { accepting } = files::parse_json(text, "model")?;
    within(accepting.iter().copied(), states, "an accepting state")?;
    let mut marks = vec![false; states];
    accepting.into_iter().for_each(|state| marks[state as usize] = true);
    Ok(marks)
}

pub(super) fn parse(text: &str) -> Result<Model> {
    #[derive(Deserialize)]
    struct Outcome<'a> {
        #[serde(borrow)]
        automaton: &'a serde_json::value::RawValue,
    }
    let text = serde_json::from_str::<Outcome>(text).map_or(text, |outcome| outcome.automaton.get());
    let head = match files::parse_json::<Head>(text, "model") {
        Ok(head) if head.format == PLAIN => head,
        Err(error) if files::parse_versioned::<IgnoredAny>(text, "model", PLAIN).is_ok() => return Err(error),
        _ => files::parse_versioned(text, "model", WITH_CLASSES)?,
    };
    let (mut inputs, outputs, initial) = (alphabet(head.alphabet)?, alphabet(head.output_alphabet)?, head.initial);
    if head.format == WITH_CLASSES {
        let grouped = inputs.with_classes(&files::parse_json::<Grouped>(text, "model")?.classes);
        require(grouped.names().eq(inputs.names()), "the alphabet has a symbol that is in a class")?;
        inputs = grouped;
    }
    let model = match head.kind {
        FileKind::Dfa => automaton(text, Kind::Dfa, inputs, Alphabet::verdicts(), initial)?,
        FileKind::Moore => automaton(text, Kind::Moore, inputs, outputs, initial)?,
        FileKind::Mealy => automaton(text, Kind::Mealy, inputs, outputs, initial)?,
        FileKind::Nfa => {
            let NfaBody { states, edges } = files::parse_json(text, "model")?;
            limits::transitions(states, 1)?;
            within(edges.iter().flat_map(|edge| [edge.0, edge.2]), states, "a state of an edge")?;
            within(edges.iter().filter_map(|edge| edge.1), inputs.len(), "a symbol")?;
            Model::Nfa(Nfa::new(inputs, initial, accepting(text, states)?, edges))
        }
        FileKind::Transducer => {
            let TransducerBody { finals, edges } = files::parse_json(text, "model")?;
            within(edges.iter().flat_map(|edge| [edge.0, edge.3]), finals.len(), "a state of an edge")?;
            within(edges.iter().map(|edge| edge.1), inputs.len(), "a symbol")?;
            within(
                edges.iter().map(|edge| &edge.2).chain(finals.iter().flatten()).flatten().copied(),
                outputs.len(),
                "an output symbol",
            )?;
            let edges = edges
                .into_iter()
                .map(|(source, input, output, target)| (source, TransducerEdge { input, output, target }));
            Model::Transducer(Transducer::new(inputs, outputs, initial, finals, edges)?)
        }
    };
    within([initial], model.states(), "the initial state").map(|()| model)
}

fn automaton(text: &str, kind: Kind, inputs: Alphabet, outputs: Alphabet, initial: State) -> Result<Model> {
    let Table { transitions, unused } = files::parse_json(text, "model")?;
    let (states, symbols) = (transitions.len(), inputs.len());
    require(
        transitions.iter().all(|row| row.len() == symbols),
        "each row of transitions must have one target a symbol",
    )?;
    within(transitions.iter().flatten().flatten().copied(), states, "the target of a transition")?;
    within(unused.iter().map(|cell| cell.0), states, "the state of an unused transition")?;
    within(unused.iter().map(|cell| cell.1), symbols, "the symbol of an unused transition")?;
    let mut automaton = Automaton { initial, ..Automaton::blank(kind, inputs, outputs, states) };
    automaton.transitions = transitions.into_iter().flatten().map(|target| target.unwrap_or(NO_STATE)).collect();
    unused.into_iter().for_each(|(state, symbol)| automaton.unused[state as usize * symbols + symbol as usize] = true);
    let names: Vec<Option<String>> = match kind {
        Kind::Dfa => accepting(text, states)?
            .into_iter()
            .map(|accepts| Some(automaton.label_names.name(accepts.into()).into()))
            .collect(),
        Kind::Moore => files::parse_json::<Outputs<_>>(text, "model")?.outputs,
        Kind::Mealy => {
            let rows = files::parse_json::<Outputs<Vec<_>>>(text, "model")?.outputs;
            require(rows.iter().all(|row| row.len() == symbols), "each row of outputs must have one output a symbol")?;
            rows.into_iter().flatten().collect()
        }
    };
    require(names.len() == automaton.labels.len(), "the outputs must have one entry a state")?;
    automaton.labels =
        names.iter().map(|name| name.as_ref().map_or(UNKNOWN, |name| automaton.label_names.intern(name))).collect();
    Ok(Model::Automaton(automaton))
}

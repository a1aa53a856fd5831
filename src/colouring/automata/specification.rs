//! An automaton that labels some words and leaves the others open, and its replay on a model.

use std::path::Path;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::Vertex;
use crate::automaton::{Automaton, Model, NO_STATE, State};
use crate::sample::{ACCEPT, Alphabet, Kind, Label, Parsed, REJECT, Symbol, UNKNOWN, is_three_valued};
use crate::{Error, Result, files};

/// An automaton that says which label some words must have, and leaves the others open. It may have
/// cycles. See [`Demands`](crate::Demands) for an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specification {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// A Moore or Mealy machine that starts in state 0. An unknown label or a missing transition demands nothing.
    pub(crate) table: Automaton,
}

/// A word that a model labels otherwise than is demanded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// What makes the demand.
    pub demand: String,
    /// A shortest such word.
    pub word: Vec<String>,
    /// The label that it must have.
    pub label: String,
}

/// Pairs of states in breadth-first order, each with the pair and the symbol that first led to it.
#[derive(Default)]
pub(super) struct Pairs(IndexMap<(Vertex, State), (u32, Symbol), FxBuildHasher>);

impl Pairs {
    pub fn from(first: (Vertex, State)) -> Self {
        Pairs(IndexMap::from_iter([(first, (0, 0))]))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, number: usize) -> Option<(Vertex, State)> {
        self.0.get_index(number).map(|entry| *entry.0)
    }

    /// The number of `pair`, which is added if it is new.
    pub fn reach(&mut self, pair: (Vertex, State), from: usize, symbol: Symbol) -> State {
        let entry = self.0.entry(pair);
        let number = entry.index();
        entry.or_insert((from as u32, symbol));
        number as State
    }

    /// A shortest word that leads to a pair.
    pub fn word(&self, mut number: usize) -> Vec<Symbol> {
        let mut word = Vec::new();
        while number > 0 {
            let (from, symbol) = self.0[number];
            word.push(symbol);
            number = from as usize;
        }
        word.reverse();
        word
    }
}

impl Specification {
    pub(crate) fn new(name: &str, kind: Kind, mut table: Automaton) -> Self {
        if kind == Kind::Dfa {
            table.kind = Kind::Moore;
        }
        table.unused.fill(false);
        Specification { name: name.into(), kind, table: table.breadth_first() }
    }

    /// Demands that every word that `model`, a DFA or an NFA, accepts be accepted.
    pub fn accept_all(model: &Model) -> Result<Self> {
        Self::of_language(model, ACCEPT, "the model to accept")
    }

    /// Demands that every word that `model`, a DFA or an NFA, accepts be rejected.
    pub fn reject_all(model: &Model) -> Result<Self> {
        Self::of_language(model, REJECT, "the model to reject")
    }

    fn of_language(model: &Model, verdict: Label, name: &str) -> Result<Self> {
        let mut table = without_classes(deterministic(model)?);
        if table.kind != Kind::Dfa {
            return Err(Error::input("only a DFA or an NFA gives a language to accept or reject"));
        }
        table.labels.iter_mut().for_each(|label| *label = if *label == ACCEPT { verdict } else { UNKNOWN });
        Ok(Specification::new(name, Kind::Dfa, table))
    }

    /// Demands every label that `model` gives. A Moore or Mealy machine leaves open its unknown outputs,
    /// and whatever follows a missing transition. A DFA or an NFA leaves nothing open.
    pub fn of(model: &Model) -> Result<Self> {
        let table = without_classes(deterministic(model)?);
        let table = if table.kind == Kind::Dfa { table.minimised() } else { table };
        Ok(Specification::new("the model", table.kind, table))
    }

    /// Whether a file with this text holds an automaton, and not words.
    pub fn is_in(text: &str, path: &Path) -> bool {
        Model::is_in(text, path) || is_three_valued(text)
    }

    /// Reads a three-valued automaton in DFAMiner's format, or a model as [`Specification::of`] takes it.
    /// The file may be gzipped; `-` is standard input. `kind` is as for [`Model::load_as`].
    pub fn read(path: impl AsRef<Path>, kind: Option<Kind>) -> Result<Parsed<Self>> {
        Self::parse_file(&files::read_text(path.as_ref())?, path.as_ref(), kind)
    }

    /// [`Specification::read`] for a file that has been read.
    pub fn parse_file(text: &str, path: &Path, kind: Option<Kind>) -> Result<Parsed<Self>> {
        let name = files::name(path);
        let read = match Model::is_in(text, path) {
            true => Self::of(&Model::parse_file(text, path, kind)?).map(|value| Parsed { value, warnings: Vec::new() }),
            false if kind.is_some_and(|kind| kind != Kind::Dfa) => Err(Error::input(format!(
                "a three-valued automaton describes a DFA: leave out {}",
                crate::setting("kind")
            ))),
            false => Self::parse(text),
        };
        let Parsed { value, warnings } = read.map_err(|error| error.in_file(&name))?;
        let warnings = warnings.iter().map(|warning| format!("{name}: {warning}")).collect();
        Ok(Parsed { value: value.named(&name), warnings })
    }

    /// The same demands, under the name that messages give them.
    pub fn named(self, name: &str) -> Self {
        Specification { name: name.into(), ..self }
    }

    /// The name that messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind of automaton that it describes.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.table.alphabet
    }

    /// How many of its states can be reached.
    pub fn states(&self) -> usize {
        self.table.states
    }

    pub(crate) fn symbols(&self) -> usize {
        self.table.alphabet.len()
    }

    /// The symbols on which a vertex has a successor, and those successors.
    pub(crate) fn edges(&self, vertex: Vertex) -> impl Iterator<Item = (Symbol, Vertex)> + '_ {
        let row = &self.table.transitions[vertex as usize * self.symbols()..][..self.symbols()];
        (0..).zip(row.iter().copied()).filter(|edge| edge.1 != NO_STATE)
    }

    /// The label that it demands of a word, if any.
    pub(crate) fn label(&self, word: &[Symbol]) -> Option<Label> {
        let known = |&symbol: &Symbol| Some(symbol).filter(|&symbol| (symbol as usize) < self.symbols());
        self.table.label_at(self.table.slots(word.iter().map(known)).last().flatten())
    }

    /// A shortest word that `model` gets wrong. Symbols and labels match by name.
    pub(crate) fn violation(&self, model: &Automaton) -> Option<Violation> {
        let (word, label) = self.counterexamples(model, 1).pop()?;
        let word = self.alphabet().spelt(&word).map(String::from).collect();
        Some(Violation { demand: self.name.clone(), word, label: self.table.label_names.name(label).into() })
    }

    /// Up to `most` words that `model` gets wrong, shortest first, with their right labels. If it gets any
    /// wrong, one is found: this walks every pair of states that a word leads to.
    pub(crate) fn counterexamples(&self, model: &Automaton, most: usize) -> Vec<(Vec<Symbol>, Label)> {
        let (table, mealy) = (&self.table, self.kind == Kind::Mealy);
        let symbols = model.alphabet.positions_of(&table.alphabet);
        let labels = table.label_names.positions_of(&model.label_names);
        let missed = |own: usize, slot: Option<usize>| {
            let given = model.label_at(slot).filter(|_| model.kind == self.kind).and_then(|it| labels[it as usize]);
            table.label_at(Some(own)).filter(|&label| given != Some(label))
        };
        let first = (!mealy).then(|| missed(0, Some(model.initial as usize))).flatten();
        let mut found = Vec::from_iter(first.map(|label| (Vec::new(), label)));
        let (mut pairs, mut done) = (Pairs::from((0, model.initial)), 0);
        while let Some((vertex, state)) = pairs.get(done).filter(|_| found.len() < most) {
            for (symbol, &same) in (0..).zip(&symbols) {
                let next = table.next(vertex, symbol);
                let cell = same.filter(|_| state != NO_STATE).map(|symbol| model.cell(state, symbol));
                let target = cell.map_or(NO_STATE, |cell| model.transitions[cell]);
                let wrong = match mealy {
                    true => missed(table.cell(vertex, symbol), cell.filter(|_| model.kind == Kind::Mealy)),
                    false => next.and_then(|next| missed(next as usize, model_slot(model, target))),
                };
                if let Some(label) = wrong.filter(|_| found.len() < most) {
                    found.push(([pairs.word(done), vec![symbol]].concat(), label));
                }
                next.map(|next| pairs.reach((next, target), done, symbol));
            }
            done += 1;
        }
        found
    }

    /// The complete automaton with these transitions and the labels that are demanded, unless two
    /// demands meet in one place. A transition that nothing depends on becomes a loop marked as unused.
    pub(crate) fn fit(&self, states: usize, initial: State, transitions: &[State]) -> Option<Automaton> {
        let (alphabet, names) = (self.alphabet().clone(), self.table.label_names.clone());
        let mut fitted = Automaton::blank(self.table.kind, alphabet, names, states);
        let (mut pairs, mut done) = (Pairs::from((0, initial)), 0);
        while let Some((vertex, state)) = pairs.get(done) {
            let own = self.table.labels_of(vertex);
            for (label, &own) in fitted.labels[state as usize * own.len()..].iter_mut().zip(own) {
                *label = super::product::agreed(*label, own)?;
            }
            for (symbol, next) in self.edges(vertex) {
                let cell = fitted.cell(state, symbol);
                fitted.transitions[cell] = Some(transitions[cell]).filter(|&target| target != NO_STATE)?;
                pairs.reach((next, transitions[cell]), done, symbol);
            }
            done += 1;
        }
        if self.kind == Kind::Dfa {
            fitted.labels.iter_mut().filter(|label| **label == UNKNOWN).for_each(|label| *label = REJECT);
        }
        (fitted.kind, fitted.initial) = (self.kind, initial);
        fitted.loop_where_missing();
        Some(fitted.breadth_first())
    }
}

/// The same automaton with a symbol for each member of a class, since other demands may tell them apart.
fn without_classes(automaton: Automaton) -> Automaton {
    match automaton.alphabet.classes() {
        Some(_) => automaton.minimised_over(&automaton.alphabet.raw_names().collect()),
        None => automaton,
    }
}

fn model_slot(model: &Automaton, state: State) -> Option<usize> {
    (state != NO_STATE && model.kind != Kind::Mealy).then_some(state as usize)
}

pub(in crate::colouring) fn deterministic(model: &Model) -> Result<Automaton> {
    match model {
        Model::Automaton(automaton) => Ok(automaton.clone()),
        Model::Nfa(nfa) => nfa.determinise(),
        Model::Transducer(_) => Err(Error::input("a transducer does not label words, so it cannot be used here")),
    }
}

//! Many demands as one minimal automaton.

use super::Vertex;
use super::specification::{Pairs, Specification};
use crate::automaton::{Automaton, NO_STATE, State};
use crate::merging::PrefixTree;
use crate::sample::{ACCEPT, Alphabet, Kind, Label, Sample, SampleBuilder, Symbol, UNKNOWN};
use crate::{Error, Result, limits};

/// The most states of a product.
const MOST_STATES: usize = 10_000_000;

/// The label that meets two demands, if one does.
pub(super) fn agreed(one: Label, other: Label) -> Option<Label> {
    (one == other || one == UNKNOWN || other == UNKNOWN).then_some(one.min(other))
}

/// Two demands that cannot both be met: a shortest word, and the label that each gives it.
pub(super) struct Overlap(pub Vec<Symbol>, pub [Label; 2]);

impl Specification {
    /// All that `automata` and the words of `sample` demand, over all their symbols. It is minimal and
    /// numbered breadth first, so it does not depend on their order or on how they are drawn.
    pub(crate) fn product(automata: &[Specification], sample: &Sample) -> Result<Self> {
        let words = (!sample.is_empty()).then(|| Specification::of_words(sample)).transpose()?;
        let all: Vec<_> = automata.iter().chain(&words).collect();
        let first = all.first().ok_or_else(|| Error::Internal("a product of no demands".into()))?;
        if let Some(other) = all.iter().find(|other| other.kind != first.kind) {
            let [one, two] = [first, other].map(|it| ["a DFA", "a Moore machine", "a Mealy machine"][it.kind as usize]);
            return Err(Error::input(format!("{} describes {one}, but {} describes {two}", first.name, other.name)));
        }
        let sorted = |mut names: Alphabet| {
            names.sort();
            names
        };
        let symbols = all.iter().flat_map(|one| one.alphabet().names()).chain(sample.alphabet().names());
        let alphabet = sorted(symbols.collect());
        let labels = match first.kind {
            Kind::Dfa => Alphabet::verdicts(),
            _ => sorted(all.iter().flat_map(|one| one.table.label_names.names()).collect()),
        };
        let all = all.iter().map(|one| one.over(&alphabet, &labels)).collect::<Result<Vec<_>>>()?;
        let mut product = all[0].minimised();
        for next in &all[1..] {
            product = match product.and(next)? {
                Ok(both) => both.minimised(),
                Err(Overlap(word, given)) => {
                    let earlier = all.iter().find(|one| one.label(&word) == Some(given[0])).unwrap_or(&product);
                    return Err(product.overlap([&earlier.name, &next.name], Overlap(word, given)));
                }
            };
        }
        Ok(product.named("the demands"))
    }

    pub(super) fn overlap(&self, names: [&str; 2], Overlap(word, labels): Overlap) -> Error {
        let [one, other] = labels.map(|label| match self.kind {
            Kind::Dfa => (if label == ACCEPT { "accepted" } else { "rejected" }).into(),
            _ => format!("labelled {:?}", self.table.label_names.name(label)),
        });
        let ([first, second], word) = (names, self.alphabet().spell(&word));
        Error::input(format!("no automaton fits: {first} wants the word {word} {one}, and {second} wants it {other}"))
    }

    /// The prefix tree of a sample.
    fn of_words(sample: &Sample) -> Result<Self> {
        // It names the lines of two words that contradict each other.
        let states = PrefixTree::new(sample)?.capacity();
        check_size(states, sample.alphabet().len())?;
        let kind = if sample.kind() == Kind::Mealy { Kind::Mealy } else { Kind::Moore };
        let mut table = Automaton::blank(kind, sample.alphabet().clone(), sample.labels().clone(), states);
        let (mut made, mut path) = (0, Vec::new());
        for word in sample.words() {
            let labelled = word.observations().last().map_or(0, |last| last.0);
            path.splice(.., [0]);
            for (at, &symbol) in
                word.symbols[..labelled.saturating_sub(usize::from(kind == Kind::Mealy))].iter().enumerate()
            {
                let cell = table.cell(path[at], symbol);
                if table.transitions[cell] == NO_STATE {
                    made += 1;
                    table.transitions[cell] = made;
                }
                path.push(table.transitions[cell]);
            }
            for (length, label) in word.observations() {
                let slot = match kind {
                    Kind::Mealy => table.cell(path[length - 1], word.symbols[length - 1]),
                    _ => path[length] as usize,
                };
                table.labels[slot] = label;
            }
        }
        Ok(Specification::new("the sample", sample.kind(), table))
    }

    /// The words of `sample` over these symbols and labels, which include its own, ready for more words.
    pub(crate) fn words(&self, sample: &Sample) -> Result<SampleBuilder> {
        let mut builder = SampleBuilder::new(self.kind);
        self.alphabet().names().for_each(|name| _ = builder.symbol(name));
        self.table.label_names.names().try_for_each(|name| builder.label(name).map(drop))?;
        for word in sample.words() {
            let labels = word.labels.iter().map(|&label| (label != UNKNOWN).then(|| sample.labels().name(label)));
            builder.add_trace(sample.alphabet().spelt(word.symbols), labels)?;
        }
        Ok(builder)
    }

    /// The same demands over more symbols and labels.
    fn over(&self, alphabet: &Alphabet, names: &Alphabet) -> Result<Self> {
        check_size(self.states(), alphabet.len())?;
        let (old, labels) = (&self.table, names.positions_of(&self.table.label_names));
        let renamed = |slot: usize| old.label_at(Some(slot)).and_then(|it| labels[it as usize]).unwrap_or(UNKNOWN);
        let mut table = Automaton::blank(old.kind, alphabet.clone(), names.clone(), old.states);
        let symbols = alphabet.positions_of(&old.alphabet);
        for vertex in 0..old.states as Vertex {
            for (own, &symbol) in (0..).zip(symbols.iter().flatten()) {
                let (from, to) = (old.cell(vertex, own), table.cell(vertex, symbol));
                table.transitions[to] = old.transitions[from];
                if old.kind == Kind::Mealy {
                    table.labels[to] = renamed(from);
                }
            }
            if old.kind != Kind::Mealy {
                table.labels[vertex as usize] = renamed(vertex as usize);
            }
        }
        Ok(Specification { name: self.name.clone(), kind: self.kind, table })
    }

    /// The fewest states that make the same demands, with none that demands nothing but perhaps the first.
    pub(super) fn minimised(&self) -> Self {
        let mut table = self.table.minimised();
        let is_free = |state: &State| {
            table.labels_of(*state).iter().all(|&label| label == UNKNOWN)
                && (0..self.symbols() as Symbol).all(|symbol| table.next(*state, symbol) == Some(*state))
        };
        if let Some(free) = (0..table.states as State).find(is_free) {
            table.transitions.iter_mut().filter(|target| **target == free).for_each(|target| *target = NO_STATE);
        }
        Specification::new(&self.name, self.kind, table)
    }

    /// The demands of both, which have the same symbols and labels.
    pub(super) fn and(&self, other: &Self) -> Result<Result<Self, Overlap>> {
        let table = self.beside(&other.table, agreed)?;
        Ok(table.map(|table| Specification::new(&self.name, self.kind, table)))
    }

    /// A small automaton that labels words as is demanded, and all others as `model` does, which is
    /// complete and has the same symbols and labels.
    pub(crate) fn overrule(&self, model: &Automaton) -> Result<Option<Automaton>> {
        let table = self.beside(model, |own, other| Some(if own == UNKNOWN { other } else { own }))?.ok();
        let table = table.map(|table| table.minimised());
        Ok(table.and_then(|table| self.fit(table.states, table.initial, &table.transitions)))
    }

    /// Runs two tables side by side until both have ended, with `label` to make one label of two.
    fn beside(
        &self,
        other: &Automaton,
        label: impl Fn(Label, Label) -> Option<Label>,
    ) -> Result<Result<Automaton, Overlap>> {
        let (own, symbols) = (&self.table, self.symbols());
        let mut both = Automaton::blank(own.kind, own.alphabet.clone(), own.label_names.clone(), 0);
        let (mut pairs, slots) = (Pairs::from((own.initial, other.initial)), own.labels_of(0).len());
        while let Some((one, two)) = pairs.get(both.states) {
            check_size(pairs.len(), symbols)?;
            let sides = [(own, one), (other, two)].map(|side| Some(side).filter(|side| side.1 != NO_STATE));
            for slot in 0..slots {
                let given = sides.map(|side| side.map_or(UNKNOWN, |(table, state)| table.labels_of(state)[slot]));
                let Some(label) = label(given[0], given[1]) else {
                    let last = (own.kind == Kind::Mealy).then_some(slot as Symbol);
                    return Ok(Err(Overlap(pairs.word(both.states).into_iter().chain(last).collect(), given)));
                };
                both.labels.push(label);
            }
            for symbol in 0..symbols as Symbol {
                let next = sides.map(|side| side.and_then(|(table, state)| table.next(state, symbol)));
                both.transitions.push(match next {
                    [None, None] => NO_STATE,
                    _ => pairs.reach(next.map(|next| next.unwrap_or(NO_STATE)).into(), both.states, symbol),
                });
            }
            both.states += 1;
        }
        both.unused = vec![false; both.transitions.len()];
        Ok(Ok(both))
    }
}

pub(super) fn check_size(states: usize, symbols: usize) -> Result<()> {
    if states > MOST_STATES {
        return Err(Error::Limit(format!("the demands, as one automaton, pass the limit of {MOST_STATES} states")));
    }
    limits::transitions(states + 1, symbols).map(drop)
}

//! Rejection that is for ever.
//!
//! It is enough to demand that each prefix of an accepted word be accepted. A DFA that does so still
//! fits, and is no larger, when its rejecting states are made into one sink.

use rustc_hash::FxHashMap;

use super::Vertex;
use super::specification::{Pairs, Specification};
use crate::automaton::{Automaton, State};
use crate::sample::{ACCEPT, Alphabet, REJECT, Sample, SampleBuilder, Symbol, Word};
use crate::{Error, Result};

fn contradiction(alphabet: &Alphabet, [rejected, accepted]: [(&[Symbol], String); 2]) -> Error {
    let [rejected, accepted] = [rejected, accepted].map(|(word, place)| alphabet.spell(word) + &place);
    Error::input(format!(
        "no prefix-closed automaton fits: the word {rejected} is rejected, but {accepted} starts with it and is accepted"
    ))
}

/// The words of a DFA sample, with every prefix of an accepted one accepted too.
pub(in crate::colouring) fn close_words(sample: &Sample) -> Result<Sample> {
    let accepted = |word: Word| word.observations().filter(|seen| seen.1 == ACCEPT).last().map(|seen| seen.0);
    // The trie of the accepted words. Each node has the first word through it.
    let (mut edges, mut through) = (FxHashMap::default(), Vec::new());
    for (index, word) in sample.words().enumerate() {
        let Some(length) = accepted(word) else { continue };
        through.resize(through.len().max(1), index as u32);
        word.symbols[..length].iter().fold(0, |node: u32, &symbol| {
            *edges.entry((node, symbol)).or_insert_with(|| {
                through.push(index as u32);
                through.len() as u32 - 1
            })
        });
    }
    let (mut closed, mut labels) = (SampleBuilder::from(sample.part(std::iter::empty())), Vec::new());
    for (index, word) in sample.words().enumerate() {
        // A later rejection has this one's word as a prefix.
        let rejected = word.observations().find(|seen| seen.1 == REJECT).map(|seen| &word.symbols[..seen.0]);
        let node =
            rejected.and_then(|word| word.iter().try_fold(0, |node, &symbol| edges.get(&(node, symbol)).copied()));
        if let Some((rejected, &other)) = rejected.zip(node.and_then(|node| through.get(node as usize))) {
            let place = |index| sample.line(index).map_or(String::new(), |line| format!(" on line {line}"));
            let longer = sample.word(other as usize);
            let longer = (&longer.symbols[..accepted(longer).unwrap_or(0)], place(other as usize));
            let error = contradiction(sample.alphabet(), [(rejected, place(index)), longer]);
            let file = sample.file(index).filter(|&file| sample.file(other as usize) == Some(file));
            return Err(file.into_iter().fold(error, Error::in_file));
        }
        labels.clear();
        if let Some(length) = accepted(word) {
            labels.resize(length + 1, ACCEPT);
            labels.extend(&word.labels[word.labels.len() + length - word.symbols.len()..]);
        }
        closed.push(word.symbols, if labels.is_empty() { word.labels } else { &labels }, sample.line(index))?;
    }
    Ok(closed.build())
}

impl Specification {
    /// By vertex, the first step of a shortest way to an accepted one: `Some(None)` if it is accepted itself.
    fn ways_to_accept(&self) -> Vec<Option<Option<Symbol>>> {
        let vertices = 0..self.states() as Vertex;
        let edges = |from| self.edges(from).map(move |(symbol, to)| (to, from, symbol));
        let mut incoming: Vec<_> = vertices.clone().flat_map(edges).collect();
        incoming.sort_unstable();
        let mut ways: Vec<_> = self.table.labels.iter().map(|&label| (label == ACCEPT).then_some(None)).collect();
        let (mut queue, mut done): (Vec<_>, _) = (vertices.filter(|&at| ways[at as usize].is_some()).collect(), 0);
        while let Some(&to) = queue.get(done) {
            let first = incoming.partition_point(|edge| edge.0 < to);
            for &(_, from, symbol) in incoming[first..].iter().take_while(|edge| edge.0 == to) {
                if ways[from as usize].is_none() {
                    ways[from as usize] = Some(Some(symbol));
                    queue.push(from);
                }
            }
            done += 1;
        }
        ways
    }

    /// A shortest rejected word that goes on to an accepted one, and that one.
    pub(in crate::colouring) fn recovery(&self) -> Option<[Vec<Symbol>; 2]> {
        let (ways, mut pairs, mut done) = (self.ways_to_accept(), Pairs::from((0, 0)), 0);
        let mut vertex = 0;
        while self.table.labels[vertex as usize] != REJECT || ways[vertex as usize].is_none() {
            self.edges(vertex).for_each(|(symbol, next)| _ = pairs.reach((next, 0), done, symbol));
            done += 1;
            vertex = pairs.get(done)?.0;
        }
        let mut accepted = pairs.word(done);
        while let Some(symbol) = ways[vertex as usize]? {
            accepted.push(symbol);
            vertex = self.table.next(vertex, symbol)?;
        }
        Some([pairs.word(done), accepted])
    }

    /// The demands on a DFA, with the prefixes of accepted words accepted and the extensions of rejected ones rejected.
    pub(in crate::colouring) fn closed(mut self) -> Result<Self> {
        if let Some([rejected, accepted]) = self.recovery() {
            return Err(contradiction(self.alphabet(), [(&rejected, String::new()), (&accepted, String::new())]));
        }
        let symbols = self.symbols();
        for (vertex, way) in self.ways_to_accept().into_iter().enumerate() {
            if way.is_some() {
                self.table.labels[vertex] = ACCEPT;
            } else if self.table.labels[vertex] == REJECT {
                self.table.transitions[vertex * symbols..][..symbols].fill(vertex as Vertex);
            }
        }
        Ok(self.minimised())
    }
}

impl Automaton {
    /// The complete DFA that accepts a word if this one accepts all its prefixes. It is no larger.
    pub(crate) fn prefix_closed(mut self) -> Self {
        let Some(sink) = self.labels.iter().position(|&label| label == REJECT) else { return self };
        for target in &mut self.transitions {
            *target = if self.labels.get(*target as usize) == Some(&ACCEPT) { *target } else { sink as State };
        }
        let row = sink * self.alphabet.len()..(sink + 1) * self.alphabet.len();
        self.transitions[row.clone()].fill(sink as State);
        self.unused[row].fill(false);
        if self.labels[self.initial as usize] == REJECT {
            self.initial = sink as State;
        }
        self.breadth_first()
    }
}

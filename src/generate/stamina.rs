//! Targets and samples in the manner of the StaMinA competition, which stand for software and its traces.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashSet;

use super::seen::Seen;
use super::{Generator, MOST_STATES, check_length, labelled, numbers};
use crate::automaton::{Automaton, NO_STATE, State};
use crate::sample::{ACCEPT, Alphabet, Kind, REJECT, Sample, Symbol};
use crate::{Error, Result, limits};

/// After this many useless draws in a row, there are taken to be no more words.
const PATIENCE: usize = 2000;

impl Generator {
    /// A minimal DFA of exactly `states` states, one of them a sink to which most transitions lead if
    /// the symbols are many. The others have about three ways on, which favour loops and popular states.
    pub fn sparse_target(&mut self, states: usize, symbols: usize) -> Result<Automaton> {
        if !(2..=MOST_STATES).contains(&states) || !(2..=limits::ALPHABET).contains(&symbols) {
            return Err(Error::Options(format!(
                "a sparse target has 2 to {MOST_STATES} states and 2 to {} symbols",
                limits::ALPHABET
            )));
        }
        limits::transitions(states, symbols)?;
        let empty = Automaton::blank(Kind::Dfa, numbers(symbols), Alphabet::verdicts(), 0);
        let mut live = empty.clone();
        // New states may turn out equivalent to others, so it grows until enough are distinct.
        loop {
            self.grow(&mut live, states - 1);
            let minimal = live.minimised();
            live = match sink_of(&minimal) {
                Some(_) if minimal.states() == states => return Ok(minimal),
                Some(sink) if sink != minimal.initial => without(minimal, sink),
                _ => empty.clone(),
            };
        }
    }

    /// Adds states to a partial DFA, each at the end of a transition that was missing.
    fn grow(&mut self, table: &mut Automaton, states: usize) {
        let (old, symbols, random) = (table.states, table.alphabet.len(), &mut self.random);
        let mut entered: Vec<_> = table.transitions.iter().copied().filter(|&next| next != NO_STATE).collect();
        let mut free: Vec<_> = (0..old * symbols).filter(|&cell| table.transitions[cell] == NO_STATE).collect();
        table.states = states;
        table.transitions.resize(states * symbols, NO_STATE);
        table.unused.resize(states * symbols, false);
        for state in old..states {
            if !free.is_empty() {
                table.transitions[free.swap_remove(random.random_range(0..free.len()))] = state as State;
            }
            free.extend(state * symbols..(state + 1) * symbols);
            entered.push(state as State);
            table.labels.push(if random.random() { ACCEPT } else { REJECT });
        }
        for state in old..states {
            let row = &mut table.transitions[state * symbols..][..symbols];
            let mut free: Vec<_> = (0..symbols).filter(|&symbol| row[symbol] == NO_STATE).collect();
            while free.len() == symbols || (!free.is_empty() && random.random_bool(0.6)) {
                let popular = *entered.choose(random).expect("a state");
                let next = if random.random_bool(0.2) { state as State } else { popular };
                row[free.swap_remove(random.random_range(0..free.len()))] = next;
                entered.push(next);
            }
        }
    }

    /// `count` words of at most `longest` symbols for a DFA, half of them accepted.
    ///
    /// An accepted word is a walk that avoids the sink, and ends in an accepting state with `d` ways on with
    /// probability 1 / (1 + 2d). A rejected word is such a walk after some insertions, deletions and
    /// replacements, three on average. Words may repeat, except in a held-out sample, which is smaller
    /// if new words run out.
    pub fn stamina_words(&mut self, target: &Automaton, count: usize, longest: usize) -> Result<Sample> {
        check_length(count, longest)?;
        let minimal = target.minimised();
        let (sink, symbols) = (sink_of(&minimal), minimal.alphabet.len() as Symbol);
        let ways = |state| (0..symbols).filter(|&symbol| minimal.next(state, symbol) != sink).collect();
        let ways: Vec<Vec<_>> = (0..minimal.states as State).map(ways).collect();
        let (seen, held_out) = (Seen::new(&self.excluded, &minimal.alphabet), !self.excluded.is_empty());
        let (mut words, mut drawn) = (Vec::new(), FxHashSet::default());
        for label in [ACCEPT, REJECT] {
            let wanted = if label == ACCEPT { count.div_ceil(2) } else { count.min(2 * words.len()) };
            let mut failures = 0;
            while words.len() < wanted && failures < PATIENCE {
                let walk = self.accepted_walk(&minimal, &ways, longest);
                let word = if label == ACCEPT { walk } else { walk.map(|walk| self.edited(walk, symbols)) };
                let word = word.filter(|word| {
                    word.len() <= longest
                        && minimal.label_at(minimal.slots(word.iter().copied().map(Some)).last().flatten())
                            == Some(label)
                        && (!held_out || (!seen.contains(word) && drawn.insert(word.clone())))
                });
                failures = if word.is_some() { 0 } else { failures + 1 };
                words.extend(word);
            }
        }
        if words.len() < count && !held_out {
            return Err(Error::Options(format!(
                "the target must be a DFA that both accepts and rejects some words of up to {longest} symbols"
            )));
        }
        words.shuffle(&mut self.random);
        labelled(&minimal, words.iter().map(Vec::as_slice))
    }

    fn accepted_walk(&mut self, target: &Automaton, ways: &[Vec<Symbol>], longest: usize) -> Option<Vec<Symbol>> {
        let (mut state, mut word) = (target.initial, Vec::new());
        while word.len() <= longest {
            let ways = &ways[state as usize];
            if target.labels_of(state) == [ACCEPT] && self.random.random_range(0..=2 * ways.len()) == 0 {
                return Some(word);
            }
            let &symbol = ways.choose(&mut self.random)?;
            word.push(symbol);
            state = target.next(state, symbol)?;
        }
        None
    }

    fn edited(&mut self, mut word: Vec<Symbol>, symbols: Symbol) -> Vec<Symbol> {
        // The edits are Poisson: as many as uniform numbers can be multiplied before passing e^-mean.
        let (random, mut product) = (&mut self.random, 1.0);
        loop {
            product *= random.random::<f64>();
            if product < (-3.0_f64).exp() || symbols == 0 {
                return word;
            }
            let (symbol, length) = (random.random_range(0..symbols), word.len());
            match random.random_range(0..3) {
                0 if length > 0 => word[random.random_range(0..length)] = symbol,
                1 if length > 0 => _ = word.remove(random.random_range(0..length)),
                _ => word.insert(random.random_range(0..=length), symbol),
            }
        }
    }
}

/// The state of a minimal DFA from which nothing is accepted.
fn sink_of(minimal: &Automaton) -> Option<State> {
    let stays = |state| (0..minimal.alphabet.len() as Symbol).all(|symbol| minimal.next(state, symbol) == Some(state));
    (0..minimal.states as State).find(|&state| minimal.labels_of(state) == [REJECT] && stays(state))
}

fn without(mut automaton: Automaton, sink: State) -> Automaton {
    automaton.transitions.iter_mut().filter(|next| **next == sink).for_each(|next| *next = NO_STATE);
    automaton.breadth_first()
}

//! Random targets, samples drawn from a target, and the cases of an experiment.

mod case;
mod characteristic;
mod grid;
mod seen;
mod stamina;

use indexmap::IndexSet;
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxBuildHasher;

pub use self::case::{Case, CaseFiles};
pub use self::grid::{Drawing, Grid};
use self::seen::Seen;
use crate::automaton::{Automaton, State};
use crate::sample::{Alphabet, Kind, Label, Sample, SampleBuilder, Symbol, UNKNOWN};
use crate::{Error, Result, limits};

const MOST_STATES: usize = 20_000;

/// A seeded source of random automata and samples.
///
/// ```
/// use mindfa::{Generator, Kind};
///
/// let mut generator = Generator::new(7);
/// let target = generator.target(Kind::Dfa, 5, 2, 2)?;
/// let sample = generator.words(&target, 200, 10)?;
/// assert!(target.mistakes(&sample).is_empty());
/// let held_out = generator.excluding(sample).words(&target, 50, 10)?;
/// assert_eq!(held_out.len(), 50);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    random: Pcg64Mcg,
    excluded: Sample,
}

impl Generator {
    /// The same seed gives the same results.
    pub fn new(seed: u64) -> Self {
        Generator { random: Pcg64Mcg::seed_from_u64(seed), excluded: Sample::default() }
    }

    /// Goes on to draw a held-out sample: with no word of `sample`, nor any prefix of its traces.
    pub fn excluding(self, sample: Sample) -> Self {
        Generator { excluded: sample, ..self }
    }

    /// A minimal automaton of exactly `states` states, over the symbols 0, 1, and so on. `labels`
    /// is the number of outputs of a Moore or Mealy machine.
    ///
    /// As in Abbadingo, it is the minimised reachable part of a slightly larger random table, drawn
    /// again until the size is right.
    pub fn target(&mut self, kind: Kind, states: usize, symbols: usize, labels: usize) -> Result<Automaton> {
        if !(1..=MOST_STATES).contains(&states)
            || !(1..=limits::ALPHABET).contains(&symbols)
            || !(2..=limits::ALPHABET).contains(&labels)
        {
            return Err(Error::Options(format!(
                "a target has 1 to {MOST_STATES} states, 1 to {0} symbols and 2 to {0} outputs",
                limits::ALPHABET
            )));
        }
        let label_names = if kind == Kind::Dfa { Alphabet::verdicts() } else { numbers(labels) };
        // The share of a random table that is reachable solves 1 - s = exp(-symbols s).
        let reachable = (0..50).fold(1.0, |share: f64, _| 1.0 - (-(symbols as f64) * share).exp());
        let size = if symbols == 1 { states } else { (states as f64 / reachable).round() as usize };
        limits::transitions(size, symbols)?;
        let mut table = Automaton::blank(kind, numbers(symbols), label_names, size);
        loop {
            for (cell, target) in table.transitions.iter_mut().enumerate() {
                // Over one symbol, only a chain that ends in a loop reaches every state.
                *target = if symbols == 1 && cell + 1 < size {
                    cell as State + 1
                } else {
                    self.random.random_range(0..size as State)
                };
            }
            let labels = table.label_names.len() as Label;
            table.labels.iter_mut().for_each(|label| *label = self.random.random_range(0..labels));
            let target =
                Some(table.breadth_first()).filter(|part| part.states() >= states).map(|part| part.minimised());
            if let Some(target) = target.filter(|target| target.states() == states) {
                return Ok(target);
            }
        }
    }

    /// `count` distinct words, uniform over all words of at most `longest` symbols, labelled by
    /// `target`. A Mealy machine gives each step's output, and no empty word.
    pub fn words(&mut self, target: &Automaton, count: usize, longest: usize) -> Result<Sample> {
        check_length(count, longest)?;
        let symbols = target.alphabet().len();
        let shortest = usize::from(target.kind() == Kind::Mealy);
        let longest = if symbols == 0 { 0 } else { longest };
        let seen = Seen::new(&self.excluded, target.alphabet());
        let all = (shortest..=longest).map(|length| (symbols as f64).powf(length as f64)).sum::<f64>();
        let available = all - seen.count(longest) as f64;
        if count as f64 > available {
            let new = if self.excluded.is_empty() { "" } else { "new " };
            return Err(Error::Options(format!(
                "there are only {available} {new}words of up to {longest} symbols: ask for fewer, or for longer ones"
            )));
        }
        let mut words = IndexSet::with_capacity_and_hasher(count, FxBuildHasher);
        while words.len() < count {
            // Each length has `symbols` times the words of the one below.
            let length = match symbols {
                0 | 1 => Some(self.random.random_range(shortest..=longest)),
                _ => (shortest..=longest).rev().find(|_| self.random.random_range(0..symbols) > 0),
            };
            let draw = |length| (0..length).map(|_| self.random.random_range(0..symbols as Symbol)).collect::<Vec<_>>();
            words.extend(length.map(draw).filter(|word| !seen.contains(word)));
        }
        labelled(target, words.iter().map(Vec::as_slice))
    }

    /// `count` random walks of 1 to `longest` steps along the transitions of `target`, with the
    /// label of every step: as traces for a Mealy machine, and else as one word a distinct prefix.
    /// Excluded ones are dropped, and not drawn again.
    pub fn walks(&mut self, target: &Automaton, count: usize, longest: usize) -> Result<Sample> {
        check_length(count, longest)?;
        let ways = |state| {
            (0..target.alphabet().len() as Symbol).filter_map(move |symbol| Some((symbol, target.next(state, symbol)?)))
        };
        let ways: Vec<Vec<_>> = (0..target.states() as State).map(|state| ways(state).collect()).collect();
        let mut walks = Vec::new();
        for _ in 0..count {
            let (mut state, length) = (target.initial(), self.random.random_range(longest.min(1)..=longest));
            let steps = (0..length).map_while(|_| {
                let &(symbol, next) = ways[state as usize].choose(&mut self.random)?;
                state = next;
                Some(symbol)
            });
            walks.push(steps.collect::<Vec<_>>());
        }
        let seen = Seen::new(&self.excluded, target.alphabet());
        let is_new = |word: &&[Symbol]| !seen.contains(word);
        if target.kind() == Kind::Mealy {
            return labelled(target, walks.iter().map(Vec::as_slice).filter(is_new));
        }
        if count.max(1).saturating_mul(longest.saturating_mul(longest) / 6) > limits::TOTAL_LENGTH {
            return Err(Error::Limit(format!(
                "each prefix of a walk is a word, so these would pass the limit of {} symbols in all: use fewer or \
                 shorter walks",
                limits::TOTAL_LENGTH
            )));
        }
        let mut prefixes = IndexSet::with_hasher(FxBuildHasher);
        for walk in &walks {
            prefixes.extend((0..=walk.len()).map(|length| &walk[..length]));
            limits::sample(prefixes.len(), 0, 0, None)?;
        }
        labelled(target, prefixes.into_iter().filter(is_new))
    }

    /// The sample with `count` of its labels, or all if it has fewer, each changed to another.
    pub fn corrupt(&mut self, sample: &Sample, count: usize) -> Sample {
        let mut sample = sample.clone();
        let labels = sample.labels().len() as Label;
        let mut known: Vec<_> =
            sample.labels_mut().iter_mut().filter(|label| **label != UNKNOWN && labels > 1).collect();
        for position in index::sample(&mut self.random, known.len(), count.min(known.len())) {
            *known[position] = (*known[position] + self.random.random_range(1..labels)) % labels;
        }
        sample
    }
}

/// The names 0, 1, and so on.
pub(crate) fn numbers(count: usize) -> Alphabet {
    (0..count).map(|number| number.to_string()).collect()
}

fn check_length(count: usize, longest: usize) -> Result<()> {
    limits::sample(count, count.saturating_mul(longest), longest, None)
}

fn labelled<'a>(target: &Automaton, words: impl Iterator<Item = &'a [Symbol]>) -> Result<Sample> {
    let mut builder = SampleBuilder::new(target.kind());
    // Words are raw text, so a member stands for each class.
    let members = |symbol| target.alphabet().members(symbol).iter().map(|name| builder.symbol(name)).collect();
    let members: Vec<Vec<_>> = (0..target.alphabet().len() as Symbol).map(members).collect();
    let (mut random, mut raw) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
    target.labels().names().try_for_each(|name| builder.label(name).map(drop))?;
    for word in words {
        let slots = target.slots(word.iter().copied().map(Some)).skip(if target.kind() == Kind::Mealy {
            1
        } else {
            word.len()
        });
        raw.clear();
        raw.extend(word.iter().map(|&symbol| match members[symbol as usize][..] {
            [only] => only,
            ref several => *several.choose(&mut random).expect("a member"),
        }));
        builder.push(&raw, &slots.map(|slot| target.label_at(slot).unwrap_or(UNKNOWN)).collect::<Vec<_>>(), None)?;
    }
    Ok(builder.build())
}

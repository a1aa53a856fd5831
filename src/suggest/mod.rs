//! The words whose answers would teach the most.
//!
//! The most probable automaton is taken as a hypothesis to test. `doubts` keeps what the sample leaves
//! open about it, and values a word by how much of that its answer would settle. `tester` draws
//! conformance tests and keeps the most valuable for their length, and `paths` finds their parts.

mod doubts;
mod paths;
mod tester;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use crate::automaton::Automaton;
use crate::heuristics::{Effort, Likely, Noise};
use crate::sample::Sample;
use crate::{Error, Result, setting};
use doubts::Doubts;
use tester::Tester;

/// Chooses the words to label, or to try on a system, next.
///
/// ```
/// use mindfa::{Effort, Sample, Suggester};
///
/// let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
/// let suggestions = Suggester::default().suggest(&sample, &Effort::default())?;
/// assert_eq!(suggestions.words.len(), 20);
/// assert!(suggestions.words.iter().all(|word| word.concat() != "aa"));
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggester {
    /// How many words to give, from 1 to 100,000.
    pub words: usize,
    /// The share of the sample's labels that are wrong.
    pub noise: Noise,
}

impl Default for Suggester {
    fn default() -> Self {
        Suggester { words: 20, noise: Noise::Auto }
    }
}

/// A batch of words, and the model that they test. It serialises as `mindfa suggest --json` prints it.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Suggestions {
    /// Distinct words that the sample neither holds nor answers. Each is chosen to add to those before it.
    /// They are raw text: a member, drawn at random, stands for a class.
    pub words: Vec<Vec<String>>,
    /// The size of the model.
    pub states: usize,
    /// The labels of the sample that it overrules.
    pub errors: usize,
    /// Its transitions that could have another target or output, for all that the sample shows.
    pub unconfirmed: usize,
    /// The most probable model of the sample.
    pub automaton: Automaton,
}

impl Suggester {
    const MOST_WORDS: usize = 100_000;
    const MOST_SYMBOLS: usize = 10_000_000;

    /// Gives as many words as are asked for. Once `effort` stops it, they are chosen in haste.
    ///
    /// If the sample has traces, with an output at each step, the words are meant to be answered so too.
    pub fn suggest(&self, sample: &Sample, effort: &Effort) -> Result<Suggestions> {
        if !(1..=Self::MOST_WORDS).contains(&self.words) {
            return Err(Error::Options(format!("{} must be from 1 to {}", setting("words"), Self::MOST_WORDS)));
        }
        if sample.alphabet().is_empty() {
            return Err(Error::input("the sample has no symbols to make words of: add a word that has some"));
        }
        let stop = effort.start()?;
        let learning = Effort { timeout: effort.timeout.map(|seconds| 0.8 * seconds), ..effort.clone() };
        let (automaton, others) = Likely { noise: self.noise }.committee(sample, &learning)?;
        let (hypothesis, mut random) = (automaton.minimised(), Pcg64Mcg::seed_from_u64(effort.seed));
        let mistakes = automaton.mistakes(sample);
        let mut doubts = Doubts::new(&hypothesis, others, sample, self.words, &mut random);
        doubts.study(sample, &mistakes, &stop);
        let unconfirmed = doubts.unconfirmed().count();
        let mut tester = Tester::new(doubts, sample, random);
        let (mut words, mut total, mut random) = (Vec::new(), 0, Pcg64Mcg::seed_from_u64(!effort.seed));
        let mut raw = |symbol| sample.alphabet().members(symbol).choose(&mut random).expect("a member").clone();
        for rank in 0..self.words {
            let word = tester.next_word(rank, stop.is_stopped());
            total += word.len();
            if total > Self::MOST_SYMBOLS {
                let (most, words) = (Self::MOST_SYMBOLS, setting("words"));
                return Err(Error::Limit(format!("the words pass the limit of {most} symbols in all: lower {words}")));
            }
            words.push(word.into_iter().map(&mut raw).collect());
        }
        Ok(Suggestions { words, states: automaton.states(), errors: mistakes.len(), unconfirmed, automaton })
    }
}

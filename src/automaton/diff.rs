//! Whether two models agree, and the shortest words on which they do not.

use std::cmp::Ordering;
use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Automaton, Mistake, Model, Response, State, Transducer};
use crate::sample::{Alphabet, Kind, Pairs, Sample, Symbol, UNKNOWN};
use crate::{Error, Result, limits};

/// The most witnesses that are listed.
const WITNESSES: usize = 10;
/// The most among them that one side has no answer for, which would otherwise crowd out the rest.
const UNANSWERED: usize = 3;
/// Up to this many pairs of states, every pair is visited.
const EVERY_PAIR: usize = 100_000;
/// Pairs of states of two transducers, and the output symbols that one has written ahead of the other.
const TRANSDUCER_SEARCH: usize = 20_000_000;

/// How two models differ. Symbols and outputs match by name, and classes by their members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// Whether they answer every word alike.
    pub equivalent: bool,
    /// Up to ten words that they answer differently, in order of length. No such word is shorter than the first.
    pub witnesses: Vec<Witness<'a>>,
    /// The symbols that only the left model knows.
    pub only_left: Vec<&'a str>,
    /// The symbols that only the right model knows.
    pub only_right: Vec<&'a str>,
}

/// A word that two models answer differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Witness<'a> {
    /// Its symbols.
    pub word: Vec<&'a str>,
    /// The answer of the left model.
    pub left: Response<'a>,
    /// The answer of the right model.
    pub right: Response<'a>,
}

/// One of two models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The first.
    Left,
    /// The second.
    Right,
}

/// How the labels of a sample divide between two models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The model that gets more labels right, if one does.
    pub supports: Option<Side>,
    /// The labels that only the left model gets right.
    pub left: usize,
    /// The labels that only the right model gets right.
    pub right: usize,
    /// The labels that both get right.
    pub both: usize,
    /// The labels that both get wrong.
    pub neither: usize,
}

impl Support {
    fn new(labels: usize, left: usize, right: usize, neither: usize) -> Self {
        let supports = match left.cmp(&right) {
            Ordering::Greater => Some(Side::Left),
            Ordering::Less => Some(Side::Right),
            Ordering::Equal => None,
        };
        Support { supports, left, right, both: labels - left - right - neither, neither }
    }
}

impl Model {
    /// Compares it, on the left, with a model of its kind. A DFA and an NFA are of one kind.
    ///
    /// An acceptor rejects a word with a symbol that it does not know. For the other kinds the answer
    /// is then unknown, which differs from any known one.
    ///
    /// ```
    /// use mindfa::{Model, Options, Sample};
    ///
    /// let learnt = |accepted, rejected| -> mindfa::Result<Model> {
    ///     let solution = mindfa::solve(&Sample::from_strings(accepted, rejected), &Options::default())?;
    ///     Ok(solution.automaton.unwrap().into())
    /// };
    /// let (even, all) = (learnt(vec!["", "aa"], vec!["a"])?, learnt(vec!["a"], vec![])?);
    /// assert_eq!(even.diff(&all)?.witnesses[0].word, ["a"]);
    /// assert!(even.diff(&even)?.equivalent);
    /// # Ok::<(), mindfa::Error>(())
    /// ```
    pub fn diff<'a>(&'a self, other: &'a Model) -> Result<Diff<'a>> {
        if self.answers_as() != other.answers_as() {
            return Err(Error::input(format!(
                "{} and {} give different kinds of answer, so they cannot be compared",
                self.description(),
                other.description()
            )));
        }
        let only = |ours: &'a Model, theirs: &Model| -> Vec<_> {
            ours.alphabet().raw_names().filter(|name| theirs.alphabet().index(name).is_none()).collect()
        };
        let (only_left, only_right) = (only(self, other), only(other, self));
        // Of the members of a class that the other model also treats alike, one is enough.
        let mut treatments = FxHashSet::default();
        let is_new = |name: &&str| treatments.insert([self, other].map(|model| model.alphabet().index(name)));
        let names: Vec<_> = self.alphabet().raw_names().chain(only_right.iter().copied()).filter(is_new).collect();
        let alphabet: Alphabet = names.iter().copied().collect();
        let words = match (self, other) {
            (Model::Transducer(left), Model::Transducer(right)) => {
                left.over(&alphabet).differences(&right.over(&alphabet))?
            }
            _ => {
                let mut labels = Alphabet::default();
                let left = self.comparable(&alphabet, &mut labels)?;
                left.differences(&other.comparable(&alphabet, &mut labels)?, WITNESSES)
            }
        };
        let witness = |word: Vec<Symbol>| {
            let word: Vec<_> = word.into_iter().map(|symbol| names[symbol as usize]).collect();
            let (left, right) = (self.run(&word), other.run(&word));
            match left == right {
                true => Err(Error::Internal(format!("both models give one answer to the witness {word:?}"))),
                false => Ok(Witness { word, left, right }),
            }
        };
        let witnesses = words.into_iter().map(witness).collect::<Result<Vec<_>>>()?;
        Ok(Diff { equivalent: witnesses.is_empty(), witnesses, only_left, only_right })
    }

    /// Which of the two, with this one on the left, the labels of `sample` side with.
    pub fn support(&self, other: &Model, sample: &Sample) -> Support {
        let place = |mistake: Mistake| (mistake.word, mistake.length);
        let [ours, theirs] =
            [self, other].map(|model| model.mistakes(sample).into_iter().map(place).collect::<FxHashSet<_>>());
        let neither = ours.intersection(&theirs).count();
        Support::new(sample.label_counts().iter().sum(), theirs.len() - neither, ours.len() - neither, neither)
    }

    /// The minimal automaton over `alphabet`, with its labels numbered as in `labels`, which gains them.
    fn comparable(&self, alphabet: &Alphabet, labels: &mut Alphabet) -> Result<Automaton> {
        let automaton = self.deterministic()?;
        limits::transitions(automaton.states + 1, alphabet.len())?;
        let mut minimal = automaton.minimised_over(alphabet);
        let numbers: Vec<_> = minimal.label_names.names().map(|name| labels.intern(name)).collect();
        minimal
            .labels
            .iter_mut()
            .filter(|label| **label != UNKNOWN)
            .for_each(|label| *label = numbers[*label as usize]);
        minimal.label_names = labels.clone();
        Ok(minimal)
    }
}

/// A breadth-first search, and the witnesses that it has met.
struct Search<P> {
    /// Each place, with the position of the place and the symbol that it was reached by.
    reached: IndexMap<P, (usize, Symbol), FxBuildHasher>,
    witnesses: Vec<Vec<Symbol>>,
    unanswered: usize,
}

impl<P: Hash + Eq> Search<P> {
    fn from(start: P) -> Self {
        Search { reached: [(start, (0, 0))].into_iter().collect(), witnesses: Vec::new(), unanswered: 0 }
    }

    /// Takes the word that leads to `position`, and then `last`, for a witness.
    fn witness(&mut self, mut position: usize, last: Option<Symbol>, is_unanswered: bool) {
        self.unanswered += usize::from(is_unanswered);
        if is_unanswered && self.unanswered > UNANSWERED {
            return;
        }
        let mut word = Vec::from_iter(last);
        while position > 0 {
            word.push(self.reached[position].1);
            position = self.reached[position].0;
        }
        word.reverse();
        self.witnesses.push(word);
    }
}

/// Disjoint sets of states, each with a side.
#[derive(Default)]
struct Classes(FxHashMap<(bool, State), (bool, State)>);

impl Classes {
    fn root(&mut self, mut state: (bool, State)) -> (bool, State) {
        while let Some(&parent) = self.0.get(&state) {
            let above = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(state, above);
            state = above;
        }
        state
    }

    /// Whether the two were apart.
    fn join(&mut self, (left, right): (State, State)) -> bool {
        let (left, right) = (self.root((false, left)), self.root((true, right)));
        left != right && self.0.insert(right, left).is_none()
    }
}

impl Automaton {
    /// A shortest word that two complete automata over the same alphabets label differently.
    pub(crate) fn difference(&self, other: &Self) -> Option<Vec<Symbol>> {
        self.differences(other, 1).pop()
    }

    /// At most `most` such words, each to another pair of states or, in Mealy machines, of transitions.
    ///
    /// A large product is cut as by Hopcroft and Karp: a pair is skipped if it follows from those before
    /// it. A word that tells its states apart tells an earlier pair apart too, so the first stays shortest.
    fn differences(&self, other: &Self, most: usize) -> Vec<Vec<Symbol>> {
        let (mut search, mut classes) = (Search::from((self.initial, other.initial)), Classes::default());
        let (is_mealy, mut position) = (self.kind == Kind::Mealy, 0);
        while let Some((&(ours, theirs), _)) = search.reached.get_index(position) {
            let labels = (self.labels_of(ours), other.labels_of(theirs));
            for (slot, (&a, &b)) in (0..).zip(labels.0.iter().zip(labels.1)).filter(|(_, (a, b))| a != b) {
                search.witness(position, is_mealy.then_some(slot), a == UNKNOWN || b == UNKNOWN);
                if search.witnesses.len() == most {
                    return search.witnesses;
                }
            }
            for symbol in 0..self.alphabet.len() {
                let next = self.next(ours, symbol as Symbol).zip(other.next(theirs, symbol as Symbol));
                // A longer word would only repeat an output that has differed.
                if let Some(pair) = next.filter(|_| !is_mealy || labels.0[symbol] == labels.1[symbol])
                    && (search.reached.len() < EVERY_PAIR || classes.join(pair))
                {
                    search.reached.entry(pair).or_insert((position, symbol as Symbol));
                }
            }
            position += 1;
        }
        search.witnesses
    }
}

impl Transducer {
    /// [`Model::support`] for translations.
    pub fn support(&self, other: &Transducer, pairs: &Pairs) -> Support {
        let mut counts = [[0; 2]; 2];
        for (ours, theirs) in self.reproduced(pairs).zip(other.reproduced(pairs)) {
            counts[usize::from(ours)][usize::from(theirs)] += 1;
        }
        Support::new(pairs.len(), counts[1][0], counts[0][1], counts[0][0])
    }

    /// Words that two transducers over one alphabet translate differently, a shortest first.
    ///
    /// The search pairs states with the delay: what each side has written past their common start. A suffix
    /// makes up for one delay at most, so two delays for each pair of states are enough to meet a difference.
    fn differences(&self, other: &Self) -> Result<Vec<Vec<Symbol>>> {
        let (sides, mut outputs) = ([self, other], Alphabet::default());
        let outputs = sides.map(|side| side.outputs.names().map(|name| outputs.intern(name)).collect::<Vec<_>>());
        let mut search = Search::from((sides.map(|side| Some(side.initial)), [Vec::new(), Vec::new()]));
        let (mut visits, mut position, mut size) = (FxHashMap::<_, u8>::default(), 0, 0);
        while let Some((states, delay)) = search.reached.get_index(position).map(|entry| entry.0.clone()) {
            let written = |side: usize, more: &[Symbol]| -> Vec<_> {
                delay[side].iter().copied().chain(more.iter().map(|&symbol| outputs[side][symbol as usize])).collect()
            };
            let [left, right] =
                [0, 1].map(|side| Some(written(side, sides[side].finals[states[side]? as usize].as_ref()?)));
            if left != right {
                search.witness(position, None, left.is_none() || right.is_none());
                if search.witnesses.len() == WITNESSES {
                    break;
                }
            }
            let mut steps = std::collections::BTreeMap::<Symbol, ([Option<State>; 2], [Vec<Symbol>; 2])>::new();
            for side in [0, 1] {
                for edge in states[side].iter().flat_map(|&state| &sides[side].edges[state as usize]) {
                    let step = steps.entry(edge.input).or_default();
                    (step.0[side], step.1[side]) = (Some(edge.target), written(side, &edge.output));
                }
            }
            for (symbol, (next, [left, right])) in steps {
                let common = left.iter().zip(&right).take_while(|(a, b)| a == b).count();
                // Once one side has no translation, what the other writes is of no account.
                let delay = [left, right].map(|text| if next.contains(&None) { vec![] } else { text[common..].into() });
                let (place, visits) = ((next, delay), visits.entry(next).or_default());
                if *visits < 2 && !search.reached.contains_key(&place) {
                    *visits += 1;
                    size += 8 + place.1[0].len() + place.1[1].len();
                    search.reached.insert(place, (position, symbol));
                }
            }
            if size > TRANSDUCER_SEARCH {
                let cause = "the transducers are too large to compare: their product passes the limit";
                return if search.witnesses.is_empty() {
                    Err(Error::Limit(cause.into()))
                } else {
                    Ok(search.witnesses)
                };
            }
            position += 1;
        }
        Ok(search.witnesses)
    }
}

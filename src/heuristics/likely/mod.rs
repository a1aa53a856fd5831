//! The most probable automaton, given a prior over automata and a model of how the words were drawn.
//!
//! | Files | Job |
//! |---|---|
//! | `trie`, `table`, `tally` | The sample over classes of symbols, and its run through a table |
//! | `prior`, `drawing`, `hypothesis` | The posterior probability of a table |
//! | `evidence`, `recreate`, `beam` | State merging that completes a partial table |
//! | `ruin`, `chain` | Ruin and recreate |
//! | `soft`, `classes` | Other sources of tables: Baum-Welch, and classes of symbols |
//! | `search`, `start`, `shared`, `champions` | What to try next, and the best so far |
//! | `estimate`, `seeker` | Cross-validation, and upper bounds for the exact search |

mod beam;
mod chain;
mod champions;
mod classes;
mod drawing;
mod estimate;
mod evidence;
mod hypothesis;
mod prior;
mod recreate;
mod ruin;
mod search;
mod seeker;
mod shared;
mod soft;
mod start;
mod table;
mod tally;
mod trie;

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

pub use drawing::DataModel;
use search::Search;
pub(crate) use seeker::Probable;
use shared::Shared;

use super::effort::{build, too_late};
use super::{Effort, Greedy, Learner};
use crate::automaton::{Automaton, Mistake, Model};
use crate::merging::Prefixes;
use crate::sample::{Kind, Sample};
use crate::{Error, Result, Stop, runner, setting};

/// The share of a sample's labels that are wrong. It parses from `auto`, `0.05` or `5%`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Noise {
    /// Estimated from the sample.
    #[default]
    Auto,
    /// Known, from 0 to under a half. 0 demands a consistent automaton.
    Rate(f64),
}

impl Noise {
    fn checked(self) -> Result<Self> {
        match self {
            Noise::Rate(rate) if !(0.0..0.5).contains(&rate) => Err(Self::refusal(rate)),
            _ => Ok(self),
        }
    }

    fn refusal(given: impl fmt::Debug) -> Error {
        Error::Options(format!("{} is {given:?}, but must be auto, or a share from 0 to under 50%", setting("noise")))
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Noise::Auto => f.write_str("auto"),
            Noise::Rate(rate) => rate.fmt(f),
        }
    }
}

impl FromStr for Noise {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
        match number.trim().parse::<f64>() {
            Ok(number) => Noise::Rate(number / whole).checked(),
            Err(_) if text.eq_ignore_ascii_case("auto") => Ok(Noise::Auto),
            Err(_) => Err(Self::refusal(text)),
        }
    }
}

/// The most probable DFA, Moore machine or Mealy machine. It works out from the sample how the words
/// were drawn, how many states there are, and how many labels are wrong.
///
/// ```
/// use mindfa::learners::{Learner, Likely};
/// use mindfa::{Effort, Sample};
///
/// let sample = Sample::from_strings(["", "aa", "b", "aba", "baab", "aaaa"], ["a", "ab", "ba", "aaa", "bab"]);
/// assert_eq!(Likely::default().learn(&sample, &Effort::default())?.states(), 2);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Likely {
    /// The share of labels that are wrong.
    pub noise: Noise,
}

/// What [`Likely`] makes of the sample, beside its model.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// How the words seem to have been drawn.
    pub data_model: DataModel,
    /// The estimated share of labels that are wrong.
    pub noise: f64,
    /// The labels that the model overrules, the surest first.
    #[serde(skip)]
    pub mislabelled: Vec<Mistake>,
    /// The share of fresh words like the sample's that the model is expected to answer rightly in
    /// full, by cross-validation. There is none if the learner was stopped first.
    pub estimated_accuracy: Option<f64>,
}

/// Roughly the memory of one search: its trie, another over classes, and their edges, records and trails.
fn bytes_a_thread(nodes: usize, symbols: usize) -> usize {
    nodes.saturating_mul(200 + 4 * symbols.min(16))
}

impl Likely {
    /// The share of the time and work that is kept for estimating the accuracy.
    const FOR_ESTIMATE: f64 = 0.08;

    /// Searches, and tells `progress` the states and errors of the best automaton whenever they may have changed.
    fn search<T>(
        &self,
        sample: &Sample,
        effort: &Effort,
        progress: &(dyn Fn(usize, usize) + Sync),
        conclude: impl FnOnce(Searched) -> Result<T>,
    ) -> Result<T> {
        let (noise, stop, prefixes) = (self.noise.checked()?, effort.start()?, Prefixes::of(sample));
        let (nodes, bytes) = (prefixes.nodes(), bytes_a_thread(prefixes.nodes(), sample.alphabet().len()));
        let spare = effort.afford(2 * prefixes.tree_bytes() + bytes)?;
        let threads = effort.threads().min(1 + spare / bytes.max(1));
        let strict = noise == Noise::Rate(0.0);
        let tree = if strict {
            build(prefixes, &stop)?
        } else {
            prefixes.into_tree(usize::MAX, &stop)?.ok_or_else(|| too_late(nodes))?
        };

        let shared = Shared::new(&tree, noise);
        let searching =
            stop.remaining().map_or_else(|| stop.child(), |left| stop.after(left.mul_f64(1.0 - Self::FOR_ESTIMATE)));
        let usual = (30_000 * nodes as u64).min(500_000_000) + 1_000 * nodes as u64;
        let limit = if stop.remaining().is_some() { u64::MAX } else { usual };
        let work = |thread: usize| {
            let (mut search, mut told) =
                (Search::new(shared.clone(), effort.seed.wrapping_add(thread as u64), searching.clone()), f64::NAN);
            while !searching.is_stopped() && search.work() < limit {
                search.step(&mut |_| {});
                if thread == 0 {
                    let answer = shared.champions().answer().clone();
                    if std::mem::replace(&mut told, answer.merit) != answer.merit {
                        progress(answer.hypothesis.states(), answer.hypothesis.errors as usize);
                    }
                }
                if search.is_settled() {
                    searching.stop();
                }
            }
            Ok(search.work())
        };
        // Starting threads would cost a small sample more than they save.
        let threads = if nodes < 200 { 1 } else { threads };
        let work = runner::run(threads, &searching, |_| work(0), work)?[0];
        let work = ((work as f64 * Self::FOR_ESTIMATE * 0.7) as u64).max(Search::least_quota(nodes));
        conclude(Searched { shared: &shared, stop, threads, work })
    }

    /// Learns, with `progress` as for [`Likely::search`].
    pub(super) fn diagnose(
        &self,
        sample: &Sample,
        effort: &Effort,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<(Automaton, Diagnosis)> {
        self.search(sample, effort, progress, |searched| {
            if let Some(automaton) = searched.last_resort()? {
                let (data_model, mislabelled) = (DataModel::Labels, Vec::new());
                return Ok((automaton, Diagnosis { data_model, noise: 0.0, mislabelled, estimated_accuracy: None }));
            }
            let Searched { shared, stop, threads, work } = searched;
            let best = shared.champions().answer().hypothesis.clone();
            let automaton = best.automaton(shared.tree);
            let estimated_accuracy = estimate::accuracy(sample, &best, threads, work, &stop)?;
            let mislabelled = surest_first(&automaton, sample);
            if best.errors == 0 && !mislabelled.is_empty() {
                return Err(Error::Internal("the automaton from likely does not fit the sample".into()));
            }
            let noise = mislabelled.len() as f64 / sample.label_counts().iter().sum::<usize>().max(1) as f64;
            Ok((automaton, Diagnosis { data_model: best.data_model, noise, mislabelled, estimated_accuracy }))
        })
    }

    /// The most probable automaton, and others that the search came to, each with how many nats it is behind.
    pub(crate) fn committee(&self, sample: &Sample, effort: &Effort) -> Result<(Automaton, Vec<(Automaton, f64)>)> {
        self.search(sample, effort, &|_, _| {}, |searched| {
            let (last_resort, tree) = (searched.last_resort()?, searched.shared.tree);
            let champions = searched.shared.champions();
            let others = champions.runners_up().map(|(other, behind)| (other.automaton(tree), behind)).collect();
            Ok((last_resort.unwrap_or_else(|| champions.answer().hypothesis.automaton(tree)), others))
        })
    }
}

/// A search that has ended, with the threads, and the work for each, that may be spent on its result.
struct Searched<'a> {
    shared: &'a Shared<'a>,
    stop: Stop,
    threads: usize,
    work: u64,
}

impl Searched<'_> {
    /// EDSM's automaton, if the search has none that will do.
    fn last_resort(&self) -> Result<Option<Automaton>> {
        let (&Shared { tree, noise, .. }, stop) = (self.shared, &self.stop);
        let (best, strict) = (self.shared.champions().answer().hypothesis.clone(), noise == Noise::Rate(0.0));
        // The search has ended before it had anything better than the commonest label to offer.
        let is_empty = noise == Noise::Auto && best.table.states == 1 && tree.unavoidable_errors() == 0;
        if best.errors == 0 || !(strict || is_empty) {
            return Ok(None);
        }
        // EDSM would spend the budget of a tree that has one.
        let unbudgeted = (!strict).then(|| build(Prefixes::of(tree.sample()), stop)).transpose()?;
        Greedy::Edsm.automaton(unbudgeted.as_ref().unwrap_or(tree), stop).map(Some)
    }
}

impl Learner for Likely {
    fn learn(&self, sample: &Sample, effort: &Effort) -> Result<Model> {
        self.diagnose(sample, effort, &|_, _| {}).map(|(automaton, _)| Model::Automaton(automaton))
    }
}

/// The labels that an automaton overrules. Each is as surely wrong as the weakest thing against it is
/// strong: the lead of the automaton's label there, or the use of the rarest transition on the way.
fn surest_first(automaton: &Automaton, sample: &Sample) -> Vec<Mistake> {
    let mut mistakes = automaton.mistakes(sample);
    if mistakes.is_empty() {
        return mistakes;
    }
    let cells = |symbols: &'_ [u32]| {
        let mut state = automaton.initial;
        let step = |&symbol| {
            let cell = automaton.cell(state, symbol);
            state = automaton.transitions[cell];
            cell
        };
        symbols.iter().map(step).collect::<Vec<_>>()
    };
    let (votes, mut uses) = (automaton.votes(sample), vec![0; automaton.transitions.len()]);
    sample.words().flat_map(|word| cells(word.symbols)).for_each(|cell| uses[cell] += 1);
    let mut sureness = Vec::with_capacity(mistakes.len());
    for of_word in mistakes.chunk_by(|a, b| a.word == b.word) {
        let (path, mut rarest, mut passed) = (cells(sample.word(of_word[0].word).symbols), usize::MAX, 0);
        for mistake in of_word {
            rarest = path[passed..mistake.length].iter().map(|&cell| uses[cell]).fold(rarest, usize::min);
            passed = mistake.length;
            let slot = match (sample.kind(), path[..passed].last()) {
                (Kind::Mealy, Some(&cell)) => cell,
                (_, cell) => cell.map_or(automaton.initial, |&cell| automaton.transitions[cell]) as usize,
            };
            let count = |label| votes.get(&(slot, label)).copied().unwrap_or(0);
            sureness.push(rarest.min(count(automaton.labels[slot]).saturating_sub(count(mistake.expected))));
        }
    }
    let mut sureness = sureness.into_iter();
    mistakes.sort_by_cached_key(|_| Reverse(sureness.next()));
    mistakes
}

//! What the sample leaves open about a hypothesis, and how much of it a word's answer would settle.
//!
//! A *site* is a state and a few symbols after it. With one symbol it is a transition. With more, it is a
//! transition of a state that the hypothesis may have merged with another, as in the W-method. A site is
//! in doubt until the sample shows its label, and tells its target apart from each *rival* state, as in L#.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::paths::step;
use crate::Stop;
use crate::automaton::{Automaton, Mistake, State};
use crate::bits::members;
use crate::sample::{Kind, Sample, Symbol};

/// The doubts about a site, a bit each: its label, and below that its rivals.
type Bits = u64;
const LABEL: Bits = 1 << 63;

/// How many steps after a site may still tell its target from a rival.
const HORIZON: usize = 64;
/// The most symbols in a site.
const DEEPEST: usize = 10;

/// A hash of a word, or of a site, that is one symbol longer.
pub(super) fn extended(key: u64, symbol: Symbol) -> u64 {
    let mixed = (key ^ (u64::from(symbol) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(29)
}

fn site(state: State, symbols: &[Symbol]) -> u64 {
    symbols.iter().fold(extended(0, state), |key, &symbol| extended(key, symbol))
}

/// Another probable automaton, and the value of an answer that decides between it and the hypothesis.
pub(super) struct Contender {
    pub automaton: Automaton,
    value: f64,
}

pub(super) struct Doubts<'a> {
    pub hypothesis: &'a Automaton,
    pub contenders: Vec<Contender>,
    /// Whether an answer has the label of every step.
    pub has_traces: bool,
    /// The most symbols in a site.
    pub depth: usize,
    /// For each state, `width` others.
    rivals: Vec<State>,
    width: usize,
    is_sink: Vec<bool>,
    /// The doubts that are settled, by site.
    settled: FxHashMap<u64, Bits>,
    /// The entropy of a choice among so many states and one more.
    entropy: [f64; 64],
}

impl<'a> Doubts<'a> {
    /// `others` are automata with how many nats each is behind. `words` more are to be asked for.
    pub fn new(
        hypothesis: &'a Automaton,
        others: Vec<(Automaton, f64)>,
        sample: &Sample,
        words: usize,
        random: &mut Pcg64Mcg,
    ) -> Self {
        let (states, symbols) = (hypothesis.states as State, hypothesis.alphabet.len());
        let width = (hypothesis.states - 1).min(63);
        let mut rivals = Vec::new();
        for state in 0..states {
            let others = rand::seq::index::sample(random, hypothesis.states - 1, width);
            rivals.extend(others.iter().map(|other| (state + 1 + other as State) % states));
        }
        let mut contenders: Vec<Contender> = Vec::new();
        for (other, behind) in others {
            let automaton = other.minimised();
            if automaton != *hypothesis && contenders.iter().all(|known| known.automaton != automaton) {
                contenders.push(Contender { automaton, value: 4.0 / (1.0 + behind / 10.0) });
            }
        }
        // Sites are deep enough that the sample and the batch cannot have covered them all.
        let seen = (sample.label_counts().iter().sum::<usize>() + 20 * words) as f64;
        let is_enough = |&depth: &usize| f64::from(states) * (symbols as f64).powi(depth as i32) > 4.0 * seen;
        let is_sink = |state| (0..symbols as Symbol).all(|symbol| step(hypothesis, state, symbol).0 == state);
        Doubts {
            hypothesis,
            contenders,
            has_traces: sample.has_traces(),
            depth: (3..DEEPEST).find(is_enough).unwrap_or(DEEPEST),
            rivals,
            width,
            is_sink: (0..states).map(is_sink).collect(),
            settled: FxHashMap::default(),
            entropy: std::array::from_fn(|rivals| (rivals as f64).ln_1p()),
        }
    }

    /// Settles what the sample shows, until `stop`. A label that the hypothesis overrules shows nothing.
    pub fn study(&mut self, sample: &Sample, mistakes: &[Mistake], stop: &Stop) {
        let (mut is_seen, mut mistakes) = (Vec::new(), mistakes.iter().peekable());
        for (index, word) in sample.words().enumerate() {
            if index % 1024 == 1023 && stop.is_stopped() {
                return;
            }
            is_seen.clear();
            is_seen.resize(word.symbols.len() + 1, false);
            for (length, _) in word.observations() {
                is_seen[length] = mistakes.next_if(|wrong| (wrong.word, wrong.length) == (index, length)).is_none();
            }
            self.settle(word.symbols, |length| is_seen[length], |_, _| {});
        }
    }

    fn open(&self, site: u64) -> Bits {
        (LABEL | ((1 << self.width) - 1)) & !self.settled.get(&site).unwrap_or(&0)
    }

    /// The transitions that are in doubt. The label of a state is not one of a transition's doubts.
    pub fn unconfirmed(&self) -> impl Iterator<Item = (State, Symbol)> {
        let symbols = self.hypothesis.alphabet.len() as Symbol;
        let all = (0..self.hypothesis.states as State).flat_map(move |state| (0..symbols).map(move |it| (state, it)));
        all.filter(|&transition| self.is_unconfirmed(transition))
    }

    pub fn is_unconfirmed(&self, (state, symbol): (State, Symbol)) -> bool {
        self.open(site(state, &[symbol])) & if self.hypothesis.kind == Kind::Mealy { Bits::MAX } else { !LABEL } != 0
    }

    /// A state that a site may lead to in place of `target`.
    pub fn rival(&self, state: State, symbols: &[Symbol], target: State, random: &mut Pcg64Mcg) -> Option<State> {
        let open = self.open(site(state, symbols)) & !LABEL;
        let bit = members(open).nth(random.random_range(0..open.count_ones().max(1)) as usize)?;
        Some(self.rivals[target as usize * self.width + bit])
    }

    /// What the answer to a word would settle, in nats, if it were as the hypothesis says.
    pub fn value(&mut self, word: &[Symbol]) -> f64 {
        let (has_traces, mut before) = (self.has_traces, Vec::new());
        let value =
            self.settle(word, |length| has_traces || length == word.len(), |site, old| before.push((site, old)));
        for (site, old) in before.into_iter().rev() {
            _ = if old == 0 { self.settled.remove(&site) } else { self.settled.insert(site, old) };
        }
        value + self.contenders.iter().filter(|other| self.decides(other, word)).map(|other| other.value).sum::<f64>()
    }

    /// Takes the word for answered as the hypothesis says.
    pub fn ask(&mut self, word: &[Symbol]) {
        let has_traces = self.has_traces;
        self.settle(word, |length| has_traces || length == word.len(), |_, _| {});
        let mut contenders = std::mem::take(&mut self.contenders);
        contenders.retain(|other| !self.decides(other, word));
        self.contenders = contenders;
    }

    fn decides(&self, Contender { automaton, .. }: &Contender, word: &[Symbol]) -> bool {
        let (mut ours, mut theirs) = ((self.hypothesis.initial, 0), (automaton.initial, 0));
        (1..).zip(word).any(|(length, &symbol)| {
            (ours, theirs) = (step(self.hypothesis, ours.0, symbol), step(automaton, theirs.0, symbol));
            ours.1 != theirs.1 && (self.has_traces || length == word.len())
        })
    }

    /// Settles what the labels of the prefixes that are seen show, and returns its value. `changed` is
    /// told each site, and what was settled there before.
    fn settle(&mut self, word: &[Symbol], is_seen: impl Fn(usize) -> bool, mut changed: impl FnMut(u64, Bits)) -> f64 {
        let hypothesis = self.hypothesis;
        let mut path = vec![(hypothesis.initial, 0)];
        word.iter().for_each(|&symbol| path.push(step(hypothesis, path[path.len() - 1].0, symbol)));
        // A site is less likely to be wrong the more states would have to be hidden for it.
        let fading = 1.0 / (hypothesis.alphabet.len() as f64 + 2.0);
        let (mut sites, mut total, mut most) = ([0; DEEPEST], 0.0, 0.0_f64);
        let last_seen = (0..=word.len()).rfind(|&length| is_seen(length)).unwrap_or(0);
        let first_seen = (0..last_seen).find(|&length| is_seen(length)).unwrap_or(last_seen);
        for end in 1..=last_seen {
            sites.copy_within(..DEEPEST - 1, 1);
            sites[0] = site(path[end - 1].0, &[]);
            let sites = &mut sites[..end.min(self.depth)];
            sites.iter_mut().for_each(|site| *site = extended(*site, word[end - 1]));
            if end + HORIZON < first_seen {
                continue;
            }
            // What is settled for a site is settled for those that it ends with.
            let (open, target) = (self.open(sites[sites.len() - 1]), path[end].0);
            let is_told_apart = |&bit: &usize| {
                let mut rival = self.rivals[target as usize * self.width + bit];
                let label = |state: State| hypothesis.labels[state as usize];
                if hypothesis.kind != Kind::Mealy && is_seen(end) && label(rival) != label(target) {
                    return true;
                }
                for length in end + 1..=last_seen.min(end + HORIZON) {
                    let (next, label) = step(hypothesis, rival, word[length - 1]);
                    match label != path[length].1 && is_seen(length) {
                        false if next != path[length].0 => rival = next,
                        differs => return differs,
                    }
                }
                false
            };
            let shown = members(open & !LABEL).filter(is_told_apart).fold(0, |bits, bit| bits | 1 << bit);
            let shown = shown | if is_seen(end) { open & LABEL } else { 0 };
            let (mut value, mut weight) = (0.0, 1.0);
            for (back, &site) in sites.iter().enumerate().filter(|_| shown != 0) {
                let open = self.open(site);
                if open & shown != 0 {
                    let settled = self.settled.entry(site).or_default();
                    changed(site, *settled);
                    *settled |= shown;
                    let entropy =
                        |bits: Bits| self.entropy[(bits & !LABEL).count_ones() as usize] + (bits >> 63) as f64;
                    value += weight * (entropy(open) - entropy(open & !shown));
                }
                // A sink seldom hides a way out.
                weight *= if self.is_sink[path[end - 1 - back].0 as usize] { fading * 0.2 } else { fading };
            }
            (total, most) = (total + value, most.max(value));
        }
        // One label cannot check every step of a long word.
        if self.has_traces { total } else { most }
    }
}

//! Depth-first search over the transitions out of red states, on one thread.

use super::counted::Counted;
use super::folded::Folded;
use super::hypothesis::{Choice, Expansion, Hypothesis};
use super::strategy::Strategy;
use crate::automaton::State;
use crate::exact::profile::Profile;
use crate::merging::Suffixes;
use crate::proof::{Decision, Transcript};
use crate::sample::Symbol;

/// Why [`Search::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// The work allowed is used up.
    OutOfWork,
    /// The hypothesis is an automaton. Running again goes on to the next.
    Found,
    /// Nothing is left in the cube.
    Exhausted,
}

/// A transition being branched on.
struct Frame {
    source: State,
    symbol: Symbol,
    target: State,
    /// Where its untried choices begin; they end where the next frame's begin.
    choices: usize,
    /// The targets that were given away, each with the number of its cube.
    donated: Vec<(State, u32)>,
}

/// A search that can pause, resume, and give parts of its work away.
pub(super) struct Search<'a> {
    profile: &'a Profile<'a>,
    pub hypothesis: Box<dyn Hypothesis + 'a>,
    /// The lanes of the hypothesis, if it is a counted one.
    lanes: Option<usize>,
    /// The work of the hypotheses that it has replaced.
    earlier_work: u64,
    cube: Vec<Decision>,
    frames: Vec<Frame>,
    choices: Vec<Choice>,
    /// Whether the hypothesis stands at a search node that has not been looked at.
    arrived: bool,
    /// The refutation of the cube so far, if one is wanted.
    pub transcript: Option<Transcript>,
}

/// The suffixes to count conflicts on, if the strategy is to and the size allows it.
fn counted<'a>(profile: &'a Profile, states: usize, strategy: Strategy) -> Option<&'a Suffixes> {
    profile.suffixes.as_ref().filter(|_| strategy.counts && states <= Counted::MOST_STATES)
}

impl<'a> Search<'a> {
    /// A search that [`Search::start`] will find ready for this size and strategy.
    pub fn new(profile: &'a Profile<'a>, states: usize, strategy: Strategy) -> Self {
        let suffixes = counted(profile, states, strategy);
        Search {
            profile,
            hypothesis: match suffixes {
                Some(suffixes) => Box::new(Counted::new(profile.tree, suffixes, states)),
                None => Box::new(Folded::new(profile.tree)),
            },
            lanes: suffixes.map(|_| Counted::lanes(states)),
            earlier_work: 0,
            cube: Vec::new(),
            frames: Vec::new(),
            choices: Vec::new(),
            arrived: false,
            transcript: None,
        }
    }

    pub fn footprint(profile: &Profile, states: usize, strategy: Strategy) -> usize {
        match counted(profile, states, strategy) {
            Some(suffixes) => Counted::footprint(profile.tree, suffixes, states),
            None => Folded::footprint(profile.tree, states),
        }
    }

    pub fn work(&self) -> u64 {
        self.earlier_work + self.hypothesis.work()
    }

    /// Starts on the automata of at most `states` states that make the decisions of `cube`.
    /// Returns false if a decision is not about a blue node and an existing or next state.
    pub fn start(&mut self, cube: &[Decision], states: usize, strategy: Strategy) -> bool {
        if self.lanes != counted(self.profile, states, strategy).map(|_| Counted::lanes(states)) {
            let (earlier_work, transcript) = (self.work(), self.transcript.take());
            *self = Search { earlier_work, transcript, ..Search::new(self.profile, states, strategy) };
        }
        self.hypothesis.reset(states, strategy);
        self.cube = cube.to_vec();
        self.frames.clear();
        self.choices.clear();
        self.arrived = false;
        for &decision @ Decision(source, symbol, target) in cube {
            let reds = self.hypothesis.states() as State;
            let in_range = source < reds && target <= reds && (symbol as usize) < self.profile.tree.symbols();
            let Some(allowed) = in_range.then(|| self.hypothesis.decide(decision)).flatten() else { return false };
            if !allowed {
                return true;
            }
        }
        self.arrived = self.hypothesis.states() <= states;
        true
    }

    /// Searches until [`Search::work`] reaches `until`, visiting at least one node.
    pub fn run(&mut self, until: u64) -> Pause {
        loop {
            if std::mem::take(&mut self.arrived) && !self.expand() {
                return Pause::Found;
            }
            if !self.advance() {
                return Pause::Exhausted;
            }
            if self.work() >= until {
                return Pause::OutOfWork;
            }
        }
    }

    /// Opens a frame for the best transition, unless the search node is refuted. Returns false if none is left.
    fn expand(&mut self) -> bool {
        let choices = self.choices.len();
        match self.hypothesis.expand(self.transcript.as_mut(), &mut self.choices) {
            Expansion::Complete => return false,
            Expansion::Refuted => {}
            Expansion::Branch(source, symbol) => {
                if let Some(transcript) = &mut self.transcript {
                    transcript.open(source as usize * self.profile.tree.symbols() + symbol as usize);
                }
                self.frames.push(Frame { source, symbol, target: 0, choices, donated: Vec::new() });
            }
        }
        true
    }

    /// Moves to the next search node, backtracking as far as it takes.
    fn advance(&mut self) -> bool {
        while let Some(frame) = self.frames.last_mut() {
            if self.choices.len() == frame.choices {
                if let Some(transcript) = &mut self.transcript {
                    transcript.close(&frame.donated);
                }
                self.frames.pop();
                continue;
            }
            let (_, target) = self.choices.pop().expect("an untried choice");
            frame.target = target;
            if self.hypothesis.descend(self.frames.len() - 1, target) {
                if let Some(transcript) = &mut self.transcript {
                    transcript.descend(target);
                }
                self.arrived = true;
                return true;
            }
        }
        false
    }

    /// The decisions that lead to the current search node.
    pub fn path(&self) -> Vec<Decision> {
        let taken = self.frames.iter().map(|frame| Decision(frame.source, frame.symbol, frame.target));
        self.cube.iter().copied().chain(taken).collect()
    }

    /// Gives away the next choice nearest the root, as the cube numbered `number`.
    pub fn donate(&mut self, number: u32) -> Option<Vec<Decision>> {
        let ends = self.frames.iter().skip(1).map(|frame| frame.choices).chain([self.choices.len()]);
        let (depth, end) = ends.enumerate().find(|&(depth, end)| self.frames[depth].choices < end)?;
        let (_, target) = self.choices.remove(end - 1);
        self.frames[depth + 1..].iter_mut().for_each(|frame| frame.choices -= 1);
        self.frames[depth].donated.push((target, number));
        let mut cube = self.path();
        cube.truncate(self.cube.len() + depth + 1);
        cube[self.cube.len() + depth].2 = target;
        Some(cube)
    }
}

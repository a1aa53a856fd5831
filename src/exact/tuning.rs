//! The values that choose between the paths of a search. None of them changes an answer.

use super::sizes::Goal;

/// Work is counted in units of about one fold step, some 10 ns. A sample's size is its symbols, and one more a word.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// The size of the first part, and how many times larger than any part the whole must be.
    pub smallest_part: usize,
    pub part_saving: usize,
    /// From this size on, the prefix tree takes so long that a first model is made without it.
    pub large_sample: usize,
    /// The most transitions of a prefix tree that serves as the first model.
    pub largest_first_model: usize,
    /// The work that the CSP engine does before any thread or other task starts: fixed, and for each node.
    pub head_start: [u64; 2],
    /// The least and the most work of a turn.
    pub turn: [u64; 2],
    /// The work after which a round counts as hard and gets a second strategy: fixed, and for each node.
    pub easy_round: [u64; 2],
    /// The least work of a refutation that strategies are raced on, and how many times more the next round must cost.
    pub smallest_race: u64,
    pub race_margin: f64,
    /// The work between two looks at what other threads need.
    pub stride: u64,
    /// Whether a branch is given away after every stride, even if no thread is idle.
    pub always_shares: bool,
    /// The most nodes for probes. In a larger tree they are too few of the nodes to be worth their memory.
    pub largest_probed_tree: usize,
    /// The most suffixes to count conflicts on. Every search node takes a pass over them.
    pub most_suffixes: usize,
    /// The nodes that a formula starts from, and the fewest counterexamples that refine it.
    pub first_nodes: usize,
    pub counterexamples: usize,
    /// The most experiments of the LCG engine that are longer than one label.
    pub experiments: usize,
    /// With no error budget, the work that the others do before `likely` begins.
    pub likely_delay: u64,
    /// The most threads that run learners, each of which takes memory of its own.
    pub learner_threads: usize,
    /// The shares of a thread, beside the CSP engine's 1. A learner has a second for when the best model is settled.
    pub greedy_share: [f64; 2],
    pub likely_share: [f64; 2],
    /// That of the search for a near miss.
    pub doubt_share: [f64; 2],
    /// The ratio and the gap from which the bounds are far apart.
    pub far: [usize; 2],
    /// Over two symbols while they are, elsewhere, and when settled.
    pub beam_share: [f64; 3],
    /// Where merging has little to go on, elsewhere, and when settled.
    pub annealing_share: [f64; 3],
    /// For each thread: while it was the last to raise the bound, else on a structured sample, else on any other.
    pub sat_share: [f64; 3],
    /// The same for the LCG engine, which runs only on traces, and on every thread.
    pub lcg_share: [f64; 3],
    /// Its work before it can count as leading.
    pub lcg_trial: u64,
    /// After so many sizes in a row from the LCG engine, the other two keep this much of their shares.
    pub outrun: (usize, f64),
    /// The most work for the fewest errors at the minimum size: fixed, and as a multiple of the work on that size.
    pub fewest_errors: [u64; 2],
    /// The work for each size in the first round of a trade-off: fixed, and for each node.
    pub tradeoff_round: [u64; 2],
}

impl Tuning {
    pub const USUAL: Tuning = Tuning {
        smallest_part: 4096,
        part_saving: 8,
        large_sample: 4_000_000,
        largest_first_model: 20_000_000,
        head_start: [40_000, 8],
        turn: [20_000, 4_000_000],
        easy_round: [100_000, 16],
        smallest_race: 50_000,
        race_margin: 80.0,
        stride: 2_000,
        always_shares: false,
        largest_probed_tree: 1 << 15,
        most_suffixes: 1 << 17,
        first_nodes: crate::encoding::HEAVY,
        counterexamples: 10,
        experiments: 64,
        likely_delay: 10_000_000,
        learner_threads: 8,
        greedy_share: [4.0, 0.25],
        far: [3, 60],
        beam_share: [3.0, 0.25, 0.02],
        likely_share: [1.0, 0.04],
        doubt_share: [0.1, 0.01],
        annealing_share: [0.6, 0.05, 0.04],
        sat_share: [2.0, 0.5, 0.02],
        lcg_share: [6.0, 0.5, 0.02],
        lcg_trial: 10_000_000,
        outrun: (2, 0.1),
        fewest_errors: [300_000_000, 20],
        tradeoff_round: [20_000, 60],
    };

    /// Whether the bounds are so far apart that the engines are unlikely to close them soon.
    pub fn is_far(&self, goal: Goal) -> bool {
        goal.ceiling >= self.far[0] * goal.floor && goal.ceiling >= goal.floor + self.far[1]
    }
}

//! The options, resolved once into what a search may do.

use super::options::{Engine, Options};
use super::stats::PlanStep;
use super::tuning::Tuning;
use crate::colouring::{Form, Problem};
use crate::heuristics::Algorithm;
use crate::sample::Kind;

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    pub counts_labels: bool,
    pub parts: bool,
    /// Whether the prefix tree is offered, so that there is an answer whenever the search is stopped.
    pub first_model: bool,
    pub csp: bool,
    pub looks_ahead: bool,
    /// Whether the CSP engine writes its refutations down.
    pub records: bool,
    pub sat: bool,
    pub lcg: bool,
    pub learners: Vec<Algorithm>,
    /// Whether it also looks for a smaller automaton that gets a few labels wrong.
    pub doubts: bool,
    /// Smaller sizes are skipped.
    pub min_states: usize,
    pub most_threads: usize,
    pub most_work: u64,
    /// The reasons for all this.
    pub steps: Vec<PlanStep>,
}

impl Plan {
    pub fn new(problem: Problem, options: &Options, tuning: &Tuning) -> Self {
        let mut steps = Vec::new();
        let mut choose = |method, purpose, obstacles: &[(bool, &'static str)]| {
            let obstacle = obstacles.iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1);
            steps.push(PlanStep { method, chosen: obstacle.is_none(), reason: obstacle.unwrap_or(purpose) });
            obstacle.is_none()
        };
        let only_sat = (options.engine == Engine::Sat, "the SAT engine was asked for");
        let only_csp = (options.engine == Engine::Csp, "the CSP engine was asked for");
        let budget = (!problem.conflicts_are_certain(), "under an error budget no conflict is certain");
        let two_labels = (problem.sample.kind() == Kind::Dfa, "a DFA has only two");
        let skips = (options.min_states > 1, "sizes are skipped");
        let small = (problem.sample.size() < tuning.smallest_part * tuning.part_saving, "the sample is small");
        let no_learner = (options.heuristics.is_empty(), "none was asked for");
        if problem.form != Form::Deterministic {
            let sat = choose("sat", "the one engine for this problem", &[]);
            choose("learners", "they give the first upper bound", &[no_learner]);
            let (learners, min_states) = (options.heuristics.clone(), options.min_states);
            let (most_threads, most_work) = (usize::MAX, u64::MAX);
            return Plan { sat, learners, min_states, most_threads, most_work, steps, ..Plan::default() };
        }
        if !problem.automata.is_empty() {
            let csp = choose("csp", "it leads on most automata", &[only_sat]);
            choose("words", "a few of their words may settle it", &[only_sat]);
            let sat = choose("sat", "it goes on past 64 states", &[only_csp]);
            choose("learners", "they lower the upper bound", &[no_learner]);
            let (learners, min_states) = (options.heuristics.clone(), options.min_states);
            return Plan { csp, sat, learners, min_states, steps, ..Plan::default() };
        }
        let counts_labels = choose("labels", "each label needs a state", &[two_labels]);
        let parts = choose("parts", "a few words may settle it", &[only_sat, budget, skips, small]);
        let csp = choose("csp", "it leads on most samples", &[only_sat]);
        choose("windows", "they show conflicts with no fold", &[only_sat, budget]);
        let looks_ahead = choose("look-ahead", "for traces and long words", &[only_sat, budget]);
        let sat = choose("sat", "it leads on some structured samples", &[only_csp]);
        let lcg = choose("lcg", "it leads on traces", &[only_sat, only_csp, budget]);
        choose("learners", "they lower the upper bound", &[no_learner]);
        let allowed = (budget.0, "wrong labels are already allowed");
        let unlikely = (!options.heuristics.contains(&Algorithm::Likely), "it needs the learner likely");
        let doubts = choose("near-miss", "a few wrong labels may be what is hard", &[allowed, unlikely]);
        Plan {
            doubts,
            counts_labels,
            parts,
            first_model: true,
            csp,
            looks_ahead,
            records: options.certificate,
            sat,
            lcg,
            learners: options.heuristics.clone(),
            min_states: options.min_states,
            // A SAT solver uses one thread, and the learners are worth no more than one other.
            most_threads: if csp { usize::MAX } else { 2 },
            most_work: u64::MAX,
            steps,
        }
    }

    /// For some of the sample's words: one thread, and only tasks that keep to `most_work`.
    pub fn for_part(&self, min_states: usize, most_work: u64) -> Self {
        let light = Plan { first_model: false, doubts: false, sat: false, lcg: false, ..self.clone() };
        Plan { min_states, most_threads: 1, most_work, ..light }
    }

    /// For a cube, where automata from outside it would prove nothing.
    pub fn for_cube() -> Self {
        Plan { csp: true, looks_ahead: true, most_threads: usize::MAX, most_work: u64::MAX, ..Plan::default() }
    }
}

//! The threads that search one size. Each has a solver for the same formula, and they pass on their best clauses.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};

use super::experiments::{Experiment, Experiments};
use super::formula::Formula;
use super::recorder::Recorder;
use super::solver::Lemma;
use crate::merging::Node;
use crate::proof::Derivation;

pub(super) struct Team<'a> {
    pub states: usize,
    experiments: Arc<Experiments<'a>>,
    clique: Vec<Node>,
    proof: Option<Arc<Mutex<Derivation>>>,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    /// The ends of the formula's paths. Every member adds them in this order, so all number their variables alike.
    ends: Vec<Node>,
    inboxes: Vec<Sender<Lemma>>,
}

impl<'a> Team<'a> {
    /// The size must be at least the clique's, and it and each slot's count of labels at most 64.
    pub fn new(experiments: Experiments<'a>, states: usize, clique: Vec<Node>, records: bool) -> Self {
        let longer = experiments.all.iter().filter_map(|&experiment| match experiment {
            Experiment::Label(_) => None,
            Experiment::After(symbol, rest) => Some((symbol, rest)),
        });
        let begin =
            || Derivation::new(&experiments.basis.colouring, &clique, longer.collect(), experiments.keys.clone());
        let proof = records.then(begin).map(Mutex::new).map(Arc::new);
        Team { states, experiments: Arc::new(experiments), clique, proof, board: Mutex::default() }
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().expect("no thread has panicked")
    }

    /// Adds the paths to `ends` to the formula.
    pub fn add(&self, ends: impl IntoIterator<Item = Node>) {
        self.board().ends.extend(ends);
    }
}

pub(super) struct Member<'a> {
    pub team: Arc<Team<'a>>,
    pub formula: Formula<'a>,
    /// How many of the team's ends its formula has.
    pub ends: usize,
    seat: usize,
    inbox: Receiver<Lemma>,
}

impl<'a> Member<'a> {
    pub fn new(team: Arc<Team<'a>>) -> Self {
        let (sender, inbox) = mpsc::channel();
        let seat = {
            let inboxes = &mut team.board().inboxes;
            inboxes.push(sender);
            inboxes.len() - 1
        };
        let recorder = team.proof.clone().map(Recorder::new);
        let mut formula = Formula::new(team.experiments.clone(), team.states, team.clique.clone(), recorder);
        formula.solver.vary(seat);
        Member { team, formula, ends: 0, seat, inbox }
    }

    /// Returns whether the formula, as far as this member has it, has a solution, unless its work reaches `until` first.
    pub fn solve(&mut self, until: u64) -> Option<bool> {
        loop {
            self.exchange();
            let answer = self.formula.solver.solve(until);
            if answer.is_some() || self.formula.solver.work() >= until {
                return answer;
            }
        }
    }

    /// Passes on what it has learned. Between two runs of the solver, it also takes in what the others have.
    fn exchange(&mut self) {
        let board = self.team.board();
        for lemma in self.formula.solver.outbox.drain(..) {
            let others = board.inboxes.iter().enumerate().filter(|&(seat, _)| seat != self.seat);
            // A member that has left needs nothing.
            others.for_each(|(_, inbox)| _ = inbox.send(lemma.clone()));
        }
        let ends = board.ends[self.ends..].to_vec();
        // These were sent while the board was held, so they have no variable beyond those of `ends`.
        let takes = !ends.is_empty() || self.formula.solver.is_at_root();
        let lemmas: Vec<_> = self.inbox.try_iter().take(if takes { usize::MAX } else { 0 }).collect();
        drop(board);
        self.ends += ends.len();
        self.formula.add(ends);
        lemmas.iter().for_each(|lemma| self.formula.solver.adopt(lemma));
    }
}

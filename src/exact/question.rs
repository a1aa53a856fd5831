//! Asking a SAT solver whether a model of one size exists, with words added as candidates get them wrong.

use super::memory::Reservation;
use super::sat::{BYTES_A_CLAUSE, start_solver};
use super::task::Context;
use crate::automaton::Nfa;
use crate::encoding::{Cost, Tables, WordEncoder, Words};
use crate::sample::ACCEPT;
use crate::sat::{Answer, Feed, Solver};
use crate::{Error, Result, Stop};

const WORK_A_CLAUSE: u64 = 25;
const WORK_A_CONFLICT: u64 = 4000;

pub(super) struct Question<'a, E> {
    words: &'a Words,
    stop: &'a Stop,
    solver: Box<dyn Solver>,
    encoder: E,
    cost: Cost,
    memory: Reservation<'a>,
    /// The words that the solver gets next, and by word whether it has it.
    wanted: Vec<usize>,
    given: Vec<bool>,
    /// How many it has, their size, and the fewest that refine it.
    count: usize,
    size: usize,
    counterexamples: usize,
    /// All but the solver's own.
    work: u64,
}

impl<'a, E: WordEncoder> Question<'a, E> {
    /// Begins with the formula that `begin` writes, and the shortest words.
    pub fn new(
        Context { options, memory, profile, .. }: Context<'a>,
        words: &'a Words,
        cost: Cost,
        stop: &'a Stop,
        begin: impl FnOnce(&mut Feed) -> E,
    ) -> Result<Self> {
        let memory = memory.reserve((cost.clauses(0) * BYTES_A_CLAUSE) as usize)?;
        let mut solver = start_solver(options, stop)?;
        // A small sample is best given whole: each word prunes, and its clauses are few.
        let mut left = if solver.is_incremental() { 16 * profile.tuning.first_nodes } else { usize::MAX };
        let fits = |&word: &usize| {
            left = left.saturating_sub(words.sample.word(word).symbols.len() + 1);
            left > 0
        };
        let wanted = (0..words.sample.len()).take_while(fits).collect();
        let mut feed = Feed { solver: &mut *solver, stop, clauses: 0 };
        let encoder = begin(&mut feed);
        let (work, counterexamples) = (WORK_A_CLAUSE * feed.clauses, profile.tuning.counterexamples);
        let given = vec![false; words.sample.len()];
        Ok(Question {
            words,
            stop,
            solver,
            encoder,
            cost,
            memory,
            wanted,
            given,
            count: 0,
            size: 0,
            counterexamples,
            work,
        })
    }

    pub fn work(&self) -> u64 {
        self.work + self.solver.work()
    }

    /// Searches for about `allowance` work. An assignment that it gives fits every word.
    pub fn step(&mut self, allowance: u64) -> Result<Answer> {
        self.give()?;
        // Stopping may have left the formula unfinished.
        if self.stop.is_stopped() {
            return Ok(Answer::Unknown);
        }
        let answer = self.solver.solve(None, Some((allowance / WORK_A_CONFLICT).clamp(200, 1 << 20) as u32))?;
        let Answer::Satisfiable(assignment) = &answer else { return Ok(answer) };
        let candidate = self.tables().acceptors(&self.words.sample, |literal| assignment.holds(literal));
        self.wanted = self.mistakes(&candidate.ok_or_else(undescribed)?);
        if self.wanted.iter().any(|&word| self.given[word]) {
            return Err(Error::Internal("the SAT solver's model does not fit the words that it was given".into()));
        }
        Ok(if self.wanted.is_empty() { answer } else { Answer::Unknown })
    }

    pub fn tables(&self) -> &Tables {
        self.encoder.tables()
    }

    fn give(&mut self) -> Result<()> {
        let mut feed = Feed { solver: &mut *self.solver, stop: self.stop, clauses: 0 };
        for index in std::mem::take(&mut self.wanted) {
            let word = self.words.sample.word(index);
            (self.given[index], self.count, self.size) = (true, self.count + 1, self.size + word.symbols.len() + 1);
            self.memory.grow_to((self.cost.clauses(self.size) * BYTES_A_CLAUSE) as usize)?;
            self.encoder.add_word(self.words, index, &mut feed);
        }
        self.work += WORK_A_CLAUSE * feed.clauses;
        Ok(())
    }

    /// The shortest words that the intersection of `acceptors` gets wrong. Short words make short conflicts.
    fn mistakes(&mut self, acceptors: &[Nfa]) -> Vec<usize> {
        let sample = &self.words.sample;
        let mut verdicts: Vec<_> = acceptors.iter().map(|acceptor| acceptor.verdicts(sample)).collect();
        let is_wrong = |&index: &usize| {
            let (word, accepting) = (sample.word(index), verdicts.iter_mut().filter_map(|all| all.next()?));
            self.work += (acceptors.len() * (word.symbols.len() + 1)) as u64;
            (accepting.filter(|&verdict| verdict == ACCEPT).count() == acceptors.len())
                != (word.label() == Some(ACCEPT))
        };
        (0..sample.len()).filter(is_wrong).take(self.counterexamples + self.count / 8).collect()
    }
}

pub(super) fn undescribed() -> Error {
    Error::Internal("the SAT solver's assignment describes no automaton".into())
}

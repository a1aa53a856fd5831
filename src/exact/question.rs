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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::colouring::{Form, Problem};
    use crate::encoding::{Family, Lit, Shape, Sink};
    use crate::merging::PrefixTree;
    use crate::testing::all_words;
    use crate::{Backend, Options, Sample};

    const SHAPES: [(Shape, Form); 4] = [
        (Shape::Nfa, Form::Nfa),
        (Shape::Parts(1), Form::Parts(1)),
        (Shape::Parts(2), Form::Parts(2)),
        (Shape::Parts(4), Form::Parts(4)),
    ];

    fn sample(words: &[(String, bool)]) -> Sample {
        let with = |label| words.iter().filter(move |word| word.1 == label).map(|word| word.0.as_str());
        Sample::from_strings(with(true), with(false))
    }

    #[test]
    fn whole_formulas_are_satisfiable_from_the_minimum_on() {
        for seed in 0..120 {
            let (mut random, (shape, form)) = (Pcg64Mcg::seed_from_u64(seed), SHAPES[seed as usize % 4]);
            let (symbols, longest) = [("", 0), ("a", 9), ("ab", 4), ("ab", 4), ("abc", 3)][seed as usize % 5];
            let share = random.random_range(0.0..0.7);
            let draw = |word| random.random_bool(share).then(|| (word, random.random_bool(0.4)));
            let sample = sample(&all_words(symbols, longest).into_iter().filter_map(draw).collect::<Vec<_>>());
            let (tree, mut options, stop) = (PrefixTree::new(&sample).unwrap(), Options::default(), &Stop::new());
            options.demands.form = form;
            let (minimum, problem) = (crate::solve(&sample, &options).unwrap().lower_bound, Problem::of(&tree));
            for states in (minimum - 1).max(1)..minimum + 3 {
                let mut solver = Backend::default().start(0, stop, None).unwrap();
                let mut feed = Feed { solver: &mut *solver, stop, clauses: 0 };
                let tables = shape.encode(&tree, states, &mut feed);
                assert!(feed.clauses as f64 <= shape.estimate(&tree, states));
                let answer = solver.solve(None, None).unwrap();
                assert_eq!(answer == Answer::Unsatisfiable, states < minimum, "{seed}");
                let Answer::Satisfiable(assignment) = answer else { continue };
                let (holds, problem) = (|literal| assignment.holds(literal), Problem { form, ..problem });
                if shape == Shape::Nfa {
                    let nfa = tables.nfa(&sample, holds).unwrap();
                    assert!(problem.is_solved_by_nfa(&nfa) && nfa.states() <= states);
                } else {
                    let parts = tables.parts(&sample, holds).unwrap();
                    assert!(problem.is_solved_by_parts(&parts));
                    assert!(parts.iter().map(|part| part.states()).sum::<usize>() <= states);
                }
            }
        }
    }

    impl Sink for Sha256 {
        fn clause(&mut self, _: Family, literals: &[Lit]) {
            literals.iter().chain(&[0]).for_each(|literal| self.update(literal.to_le_bytes()));
        }
    }

    /// Stored certificates refute these very clauses. The sample is large enough to meet every cap.
    #[test]
    fn whole_formulas_never_change_and_ignore_the_order_of_the_words() {
        let label = |(index, word)| (word, index * index % 7 < 2);
        let mut words: Vec<_> = all_words("ab", 8).into_iter().enumerate().map(label).collect();
        for _ in 0..2 {
            let sample = sample(&words);
            let hash = |(shape, _): (Shape, Form)| {
                let mut hash = Sha256::new();
                shape.encode(&PrefixTree::new(&sample).unwrap(), 16, &mut hash);
                u32::from_be_bytes(hash.finalize()[..4].try_into().unwrap())
            };
            assert_eq!(SHAPES.map(hash), [1_933_374_346, 2_672_796_356, 4_123_188_552, 1_912_925_625]);
            words.reverse();
        }
    }
}

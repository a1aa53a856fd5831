//! Solving again and again as words are added.

use super::ledger::Progress;
use super::options::Options;
use super::solution::Solution;
use super::solve::solve_from;
use super::tuning::Tuning;
use crate::Result;
use crate::automaton::Automaton;
use crate::colouring::Problem;
use crate::sample::{Sample, SampleBuilder};

/// A solver for learning loops. More words never lower the minimum, so each call starts from the
/// lower bound of the last, and ends at once if the last automaton still fits.
///
/// ```
/// use mindfa::{Incremental, Kind, Options, SampleBuilder};
///
/// let mut solver = Incremental::new(SampleBuilder::new(Kind::Dfa), Options::default());
/// solver.add(["a"], true)?;
/// assert_eq!(solver.solve()?.states(), Some(1));
/// solver.add(["a", "a"], false)?;
/// assert_eq!(solver.solve()?.states(), Some(2));
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Incremental {
    words: SampleBuilder,
    options: Options,
    lower_bound: usize,
    /// The error budget under which the lower bound was proved.
    max_errors: usize,
    automaton: Option<Automaton>,
}

impl Incremental {
    /// Starts from the words so far, which may be none.
    pub fn new(words: SampleBuilder, options: Options) -> Self {
        Incremental { words, options, lower_bound: 1, max_errors: 0, automaton: None }
    }

    /// Adds a word that is accepted or rejected.
    pub fn add(&mut self, word: impl IntoIterator<Item: AsRef<str>>, accepted: bool) -> Result<()> {
        self.words.add(word, accepted)
    }

    /// Adds a word with the labels of its last steps, as [`SampleBuilder::add_trace`] does.
    pub fn add_trace<'a>(
        &mut self,
        word: impl IntoIterator<Item: AsRef<str>>,
        labels: impl IntoIterator<Item = Option<&'a str>>,
    ) -> Result<()> {
        self.words.add_trace(word, labels)
    }

    /// The options of the next call.
    pub fn options(&mut self) -> &mut Options {
        &mut self.options
    }

    /// The sample so far.
    pub fn sample(&self) -> Sample {
        self.words.clone().build()
    }

    /// Solves the sample so far.
    pub fn solve(&mut self) -> Result<Solution> {
        let sample = self.sample();
        let problem = Problem::new(&sample, self.options.formula.max_errors);
        // A larger budget voids the bound, a certificate has to prove it again, and demands may have changed.
        let is_usual = self.options.demands.is_usual();
        if !problem.inherits_bounds_from(self.max_errors) || self.options.certificate || !is_usual {
            self.lower_bound = 1;
        }
        let earlier = (self.lower_bound, self.automaton.as_ref());
        let solution = solve_from(problem, &self.options, &Tuning::USUAL, &Progress::default(), earlier)?;
        (self.lower_bound, self.max_errors) = (if is_usual { solution.lower_bound } else { 1 }, problem.max_errors);
        self.automaton.clone_from(&solution.automaton);
        Ok(solution)
    }
}

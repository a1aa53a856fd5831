//! All the minimum automata of a sample: listing them, counting them, and telling them apart.

use num_bigint::BigUint;

use super::options::{Engine, Options};
use super::profile::Profile;
use super::solution::{Solution, Status};
use super::tuning::Tuning;
use super::{csp, sat};
use crate::automaton::{Automaton, State};
use crate::colouring::{Colouring, Problem};
use crate::merging::PrefixTree;
use crate::sample::{Label, Sample, Symbol};
use crate::{Error, Result};

/// The complete automata of minimum size that fit a sample, up to isomorphism.
///
/// The engines find each way to fold the prefix tree. What a folding leaves open, the transitions
/// that no word depends on and the labels that the error budget allows, is filled in here.
///
/// ```
/// use mindfa::{Minima, Options, Sample};
///
/// let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
/// let options = Options::default();
/// let solution = mindfa::solve(&sample, &options)?;
/// let minima = Minima::new(&sample, &solution, &options)?;
/// assert_eq!(minima.count()?.unwrap().to_string(), "18");
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Debug)]
pub struct Minima<'a> {
    tree: PrefixTree<'a>,
    known: &'a Automaton,
    options: &'a Options,
}

/// Whether a sample has one minimum automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uniqueness {
    /// It has just one.
    Unique,
    /// Two of them label this word differently.
    Differ(Vec<Symbol>),
    /// The search was stopped first.
    Unknown,
}

impl<'a> Minima<'a> {
    /// Goes on from the optimal `solution` of `sample` under `options`. Each method has the options'
    /// time limit to itself.
    pub fn new(sample: &'a Sample, solution: &'a Solution, options: &'a Options) -> Result<Self> {
        options.demands.allow("listing, counting or telling apart the minima")?;
        let problem = Problem::new(sample, options.formula.max_errors);
        let fits = |known: &&Automaton| known.alphabet() == sample.alphabet() && problem.is_solved_by(known);
        match solution.automaton.as_ref().filter(|_| solution.status == Status::Optimal).filter(fits) {
            Some(known) => Ok(Minima { tree: problem.tree()?, known, options }),
            None => Err(Error::Options(
                "the minimum automata can be listed only from an optimal solution of the same sample".into(),
            )),
        }
    }

    /// Calls `visit` with each one, for as long as it returns true. Returns whether all were visited.
    pub fn for_each(&self, mut visit: impl FnMut(Automaton) -> bool) -> Result<bool> {
        let stop = self.options.effort.start()?;
        self.each_folding(&mut |folding| {
            let mut odometer = Odometer::new(&self.tree, folding);
            loop {
                let automaton = odometer.automaton.breadth_first();
                if !Problem::of(&self.tree).is_solved_by(&automaton) {
                    return Err(Error::Internal("a listed automaton does not fit the sample".into()));
                }
                if stop.is_stopped() || !visit(automaton) {
                    return Ok(false);
                }
                if !odometer.advance() {
                    return Ok(true);
                }
            }
        })
    }

    /// How many there are, or `None` if the search was stopped first.
    pub fn count(&self) -> Result<Option<BigUint>> {
        let mut total = BigUint::ZERO;
        let finished = self.each_folding(&mut |folding| {
            total += Odometer::new(&self.tree, folding).count();
            Ok(true)
        })?;
        Ok(finished.then_some(total))
    }

    /// Whether there is only one, and if not, a short word whose label would rule some out.
    pub fn next_word(&self) -> Result<Uniqueness> {
        /// Rivals cost little once there is one, and more of them give a shorter word.
        const RIVALS: usize = 32;
        let mut found = Vec::new();
        let finished = self.each_folding(&mut |folding| {
            let mut odometer = Odometer::new(&self.tree, folding);
            found.push(odometer.automaton.clone());
            while found.len() < RIVALS && odometer.advance() {
                found.push(odometer.automaton.clone());
            }
            Ok(found.len() < 2)
        })?;
        let words = found.iter().skip(1).filter_map(|rival| found[0].difference(rival));
        Ok(words
            .min_by_key(Vec::len)
            .map_or(if finished { Uniqueness::Unique } else { Uniqueness::Unknown }, Uniqueness::Differ))
    }

    /// The known folding comes first, so that what it leaves open is seen with no search.
    fn each_folding(&self, visit: &mut dyn FnMut(Automaton) -> Result<bool>) -> Result<bool> {
        let (stop, states) = (self.options.effort.start()?, self.known.states());
        let known = self.known.refit(self.tree.sample());
        if !visit(known.clone())? {
            return Ok(false);
        }
        let others = &mut |folding: Automaton| match folding.states() {
            size if size < states => {
                Err(Error::Options(format!("the solution is not this sample's: {size} states are enough")))
            }
            _ if folding.transitions == known.transitions => Ok(true),
            _ => visit(folding),
        };
        if self.options.engine == Engine::Sat
            || (self.options.engine == Engine::Auto && Colouring::new(&self.tree).is_repetitive())
        {
            sat::each_folding(&self.tree, states, self.options, &stop, others)
        } else {
            csp::each_folding(&Profile::new(&self.tree, &Tuning::USUAL), states, &stop, others)
        }
    }
}

/// Steps through the ways to fill in what one folding leaves open.
struct Odometer {
    automaton: Automaton,
    /// The transitions whose targets are free.
    free: Vec<usize>,
    /// For each slot, its labels by the errors that they add to the best one's, within the budget.
    choices: Vec<Vec<(usize, Label)>>,
    chosen: Vec<usize>,
    /// The errors that the chosen labels leave unspent.
    spare: usize,
}

impl Odometer {
    fn new(tree: &PrefixTree, mut automaton: Automaton) -> Self {
        let sample = tree.sample();
        let spare = tree.max_errors().saturating_sub(automaton.mistakes(sample).len());
        let votes = automaton.votes(sample);
        let mut choices = Vec::new();
        for (slot, held) in automaton.labels.iter_mut().enumerate() {
            let support = |label| votes.get(&(slot, label)).copied().unwrap_or(0);
            let priced = (0..sample.labels().len() as Label).map(|label| (support(*held) - support(label), label));
            let mut affordable: Vec<_> = priced.filter(|&(errors, _)| errors <= spare).collect();
            affordable.sort_unstable();
            if affordable.is_empty() {
                affordable.push((0, *held));
            }
            *held = affordable[0].1;
            choices.push(affordable);
        }
        let free: Vec<_> = (0..automaton.unused.len()).filter(|&cell| automaton.unused[cell]).collect();
        free.iter().for_each(|&cell| automaton.transitions[cell] = 0);
        Odometer { automaton, free, chosen: vec![0; choices.len()], choices, spare }
    }

    /// Moves to the next completion, if there is one.
    fn advance(&mut self) -> bool {
        for (slot, choices) in self.choices.iter().enumerate() {
            self.spare += choices[self.chosen[slot]].0;
            let next = Some(self.chosen[slot] + 1)
                .filter(|&next| choices.get(next).is_some_and(|choice| choice.0 <= self.spare));
            self.chosen[slot] = next.unwrap_or(0);
            let (errors, label) = choices[self.chosen[slot]];
            self.spare -= errors;
            self.automaton.labels[slot] = label;
            if next.is_some() {
                return true;
            }
        }
        self.free.iter().any(|&cell| {
            let target = &mut self.automaton.transitions[cell];
            *target = (*target + 1) % self.automaton.states as State;
            *target != 0
        })
    }

    fn count(self) -> BigUint {
        // By errors spent, the ways to label the slots so far.
        let mut ways = vec![BigUint::ZERO; self.spare + 1];
        ways[0] = 1_u32.into();
        for choices in self.choices.iter().filter(|choices| choices.len() > 1) {
            let by_price = || choices.chunk_by(|a, b| a.0 == b.0);
            let after =
                |spent: usize| by_price().filter_map(|run| Some(&ways[spent.checked_sub(run[0].0)?] * run.len())).sum();
            ways = (0..ways.len()).map(after).collect();
        }
        ways.into_iter().sum::<BigUint>() * BigUint::from(self.automaton.states).pow(self.free.len() as u32)
    }
}

//! A short regular expression for an acceptor.
//!
//! The shortest is too hard to find. States are eliminated from several automata for the language, each
//! in several orders, and the cheapest result is kept.

mod eliminate;
mod expression;
mod text;

use super::{Automaton, Model, Nfa, State};
use crate::sample::{ACCEPT, Alphabet, Kind, Symbol};
use crate::{Error, Result, limits};
use expression::Expressions;

/// The most characters in an expression, and the most symbols in it once its repeats are written out.
const LONGEST: usize = 100_000;
/// Rust's `regex` reads 250 levels of groups, repeats, sequences and choices.
const DEEPEST: usize = 240;
/// What may stand between symbols that are not single characters: the first that none of them holds.
const SEPARATORS: [&str; 5] = [" ", ",", ";", "|", "\t"];

impl Model {
    /// A regular expression for the words of a DFA or NFA, which Python's `re` and Rust's `regex` both read.
    /// It has no anchors. Unless every symbol is one character, a space stands between symbols, or else
    /// the first of `,`, `;`, `|` and a tab that no symbol holds. One past 100,000 characters is an error.
    ///
    /// ```
    /// use mindfa::{Model, Options, Sample};
    ///
    /// let solution = mindfa::solve(&Sample::from_strings(["", "aa"], ["a"]), &Options::default())?;
    /// assert_eq!(Model::from(solution.automaton.unwrap()).to_regex()?, "(aa)*");
    /// # Ok::<(), mindfa::Error>(())
    /// ```
    pub fn to_regex(&self) -> Result<String> {
        if self.answers_as() != Some(Kind::Dfa) {
            let cause = format!("only a DFA or NFA has a regular expression, and this is {}", self.description());
            return Err(Error::Options(cause));
        }
        let given = match self {
            Model::Nfa(nfa) => nfa.trimmed(),
            _ => as_nfa(&self.deterministic()?.minimised()),
        };
        let given = separated(given)?;
        // A DFA, for the words or for their mirror images, gives an expression that matches in one way only.
        let smallest = |nfa: &Nfa, most: usize| {
            let most = most.min(2 * given.states() + 1000).min(limits::TRANSITIONS / 10 / nfa.alphabet.len().max(1));
            nfa.determinise_within(most).ok().map(|automaton| as_nfa(&automaton.minimised()))
        };
        let forward = smallest(&given, usize::MAX);
        // Read backwards, each subset may hold most of the states.
        let backward = smallest(&given.reversed(), (1_000_000 / given.states()).max(24)).map(|nfa| nfa.reversed());
        let is_new = forward.is_none() || matches!(self, Model::Nfa(_));
        let mut automata: Vec<_> = forward.into_iter().chain(backward).chain(is_new.then(|| given.clone())).collect();
        let fewest = automata.iter().map(Nfa::states).min().unwrap_or(0);
        automata.retain(|nfa| nfa.states() <= 2 * fewest + 4);

        let mut expressions = Expressions::new(&given.alphabet);
        let best = eliminate::cheapest(&automata, &mut expressions).map(|best| expressions.with_runs_counted(best));
        let fits = |&best: &_| expressions.size(best).written_out <= LONGEST && expressions.size(best).depth <= DEEPEST;
        let text = best.filter(fits).map(|best| text::write(&expressions, best));
        text.filter(|text| text.chars().count() <= LONGEST).ok_or_else(|| {
            Error::Limit(format!(
                "no regular expression was found within the limit of {LONGEST} characters and {DEEPEST} levels: \
                 use the model itself"
            ))
        })
    }
}

/// A DFA without the states that lead to no accepted word.
fn as_nfa(automaton: &Automaton) -> Nfa {
    let symbols = automaton.alphabet.len() as Symbol;
    let edges = (0..automaton.states as State).flat_map(|source| {
        (0..symbols).filter_map(move |symbol| Some((source, Some(symbol), automaton.next(source, symbol)?)))
    });
    let accepting = automaton.labels.iter().map(|&label| label == ACCEPT).collect();
    Nfa::new(automaton.alphabet.clone(), automaton.initial, accepting, edges.collect()).trimmed()
}

/// The acceptor of the words as they are written, with a separator between symbols if they need one.
/// Only classes of characters are left in it.
fn separated(nfa: Nfa) -> Result<Nfa> {
    let names = || nfa.alphabet.names();
    if nfa.alphabet.raw_names().all(|name| name.chars().count() == 1) {
        return Ok(nfa);
    }
    if nfa.alphabet.classes().is_some() {
        limits::transitions(nfa.states(), nfa.alphabet.raw_names().count())?;
        return separated(nfa.over(&nfa.alphabet.raw_names().collect()));
    }
    let is_free = |separator: &&str| names().all(|name| !name.is_empty() && !name.contains(separator));
    let separator = SEPARATORS.into_iter().find(is_free).ok_or_else(|| {
        Error::input(
            "the words cannot be written for a regular expression: a symbol is empty, or the symbols hold every \
             separator (space, comma, semicolon, bar and tab)",
        )
    })?;
    let alphabet: Alphabet = names().chain([separator]).collect();
    // Each state comes three times: before the first symbol, after a symbol, and after a separator.
    let (count, gap) = (nfa.states() as State, Some(nfa.alphabet.len() as Symbol));
    let mut edges: Vec<_> = (0..count).map(|state| (count + state, gap, 2 * count + state)).collect();
    for &(source, symbol, target) in &nfa.edges {
        match symbol {
            None => edges.extend([0, count].map(|copy| (copy + source, None, copy + target))),
            Some(_) => edges.extend([0, 2 * count].map(|copy| (copy + source, symbol, count + target))),
        }
    }
    let accepting = [nfa.accepting.repeat(2), vec![false; nfa.states()]].concat();
    Ok(Nfa::new(alphabet, nfa.initial, accepting, edges).trimmed())
}

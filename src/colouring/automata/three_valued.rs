//! DFAMiner's three-valued automata: `states symbols`, then `i q`, `t source symbol target`, `a q` and `r q`.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::product::check_size;
use super::specification::Specification;
use crate::automaton::{Automaton, NO_STATE, State};
use crate::sample::{ACCEPT, Alphabet, Kind, Parsed, REJECT, UNKNOWN};
use crate::{Error, Result, limits};

const NAME: &str = "the automaton";

impl Specification {
    /// Reads a three-valued automaton in DFAMiner's format. Its symbols are `0`, `1` and so on. With
    /// several initial states it demands what each of them does.
    pub fn parse(text: &str) -> Result<Parsed<Self>> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = text.split(['\n', '\r']).map(str::trim).zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let (header, first) = lines.next().ok_or_else(|| Error::input("the file is empty"))?;
        let sizes: Vec<_> = header.split_whitespace().take(3).map(|field| field.parse::<usize>().ok()).collect();
        let [Some(states @ 1..), Some(symbols)] = sizes[..] else {
            return Err(Error::at_line(first, "start with the number of states and of symbols, as in `3 2`"));
        };
        if symbols > limits::ALPHABET {
            return Err(Error::at_line(first, format!("the symbols pass the limit of {}", limits::ALPHABET)));
        }
        check_size(states, symbols)?;

        // Room is made for the states that the file mentions, each with its first line.
        let mut mentioned = IndexMap::<usize, usize, FxBuildHasher>::default();
        let (mut transitions, mut labels, mut initial) = (Vec::new(), Vec::new(), Vec::new());
        for (text, line) in lines {
            let number = |field: &str, count: usize, what: &str| {
                let cause = || format!("{field:.20} is not one of the {count} {what}, which are numbered from 0");
                field.parse().ok().filter(|&number| number < count).ok_or_else(|| Error::at_line(line, cause()))
            };
            let mut state = |field: &str| {
                let entry = mentioned.entry(number(field, states, "states")?);
                let index = entry.index();
                entry.or_insert(line);
                Ok::<_, Error>(index)
            };
            let (place, value, twice) = match text.split_whitespace().take(5).collect::<Vec<_>>()[..] {
                ["t", source, symbol, target] => {
                    let (cell, target) =
                        (state(source)? * symbols + number(symbol, symbols, "symbols")?, state(target)?);
                    transitions.resize(mentioned.len() * symbols, NO_STATE);
                    (&mut transitions[cell], target as State, "this state already has another target on this symbol")
                }
                [verdict @ ("a" | "r"), field] => {
                    let state = state(field)?;
                    labels.resize(mentioned.len(), UNKNOWN);
                    (
                        &mut labels[state],
                        if verdict == "a" { ACCEPT } else { REJECT },
                        "this state both accepts and rejects",
                    )
                }
                ["i", field] => {
                    initial.push(state(field)?);
                    continue;
                }
                [field] if field.starts_with(|first: char| first.is_ascii_digit()) => {
                    initial.push(state(field)?);
                    continue;
                }
                _ => {
                    return Err(Error::at_line(
                        line,
                        "expected `i state`, `t source symbol target`, `a state` or `r state`",
                    ));
                }
            };
            if ![State::MAX, value].contains(&std::mem::replace(place, value)) {
                return Err(Error::at_line(line, twice));
            }
        }
        if labels.is_empty() {
            return Err(Error::input("no state accepts or rejects: add lines `a state` and `r state`"));
        }
        let alphabet = (0..symbols).map(|symbol| symbol.to_string()).collect();
        let mut table = Automaton::blank(Kind::Moore, alphabet, Alphabet::verdicts(), mentioned.len());
        table.transitions[..transitions.len()].copy_from_slice(&transitions);
        table.labels[..labels.len()].copy_from_slice(&labels);

        let is_bare = |&state: &usize| {
            table.labels[state] == UNKNOWN
                && table.transitions[state * symbols..][..symbols].iter().all(|&to| to == NO_STATE)
        };
        let warnings =
            (0..table.states).find(is_bare).and_then(|state| mentioned.get_index(state)).map(|(state, line)| {
                format!("state {state}, on line {line}, has no label and no transition: the file may be cut off")
            });
        initial.sort_unstable();
        initial.dedup();
        let mut from = initial
            .into_iter()
            .map(|state| Specification::new(NAME, Kind::Dfa, Automaton { initial: state as State, ..table.clone() }));
        let first = from.next().ok_or_else(|| Error::input("no state is initial: add a line `i state`"))?;
        let value = from.try_fold(first, |all, next| {
            all.and(&next)?.map_err(|overlap| all.overlap(["one initial state", "another"], overlap))
        })?;
        Ok(Parsed { value, warnings: warnings.into_iter().collect() })
    }
}

//! The formula "DFAs of these sizes have a consistent intersection". `encodings/parts.md` explains each clause.

use super::clauses::{Clauses, FALSE, Family, Lit, Sink, TRUE};
use super::layout::HEAVY;
use super::shape::{Table, Tables};
use super::words::{COMMON, Cost, Trie, WordEncoder, Words};
use crate::sample::Symbol;

/// How large the parts may be.
pub(crate) struct Sizes {
    /// The most states of each, the largest first.
    each: Vec<usize>,
    /// The most states in all, if the split is left to the solver.
    total: Option<usize>,
}

impl Sizes {
    /// At most so many states in each part, the largest first.
    pub fn each(each: Vec<usize>) -> Self {
        Sizes { each, total: None }
    }

    /// At most `states` in all. A part has no more than those before it, and those after it have one at least.
    pub(super) fn in_all(parts: usize, states: usize) -> Self {
        Sizes { each: (1..=parts).map(|rank| 1 + states.saturating_sub(parts) / rank).collect(), total: Some(states) }
    }

    /// The sizes of the parts that need variables. A later part of one state may as well accept everything.
    fn free(&self) -> &[usize] {
        &self.each[..self.each.partition_point(|&states| states > 1).max(1)]
    }
}

/// One DFA, as a colouring of the prefixes and a marking of the suffixes.
struct Part {
    colours: Trie<Vec<Lit>>,
    /// By suffix and state, whether the suffix is accepted from there.
    marks: Trie<Vec<Lit>>,
    /// By state, whether one of the prefixes that are ordered so far has it.
    seen: Vec<Lit>,
    /// By state, whether it counts towards the total.
    counted: Vec<Lit>,
    /// Whether it has been given a word to reject.
    has_rejected: Lit,
}

pub(crate) struct PartsEncoder {
    tables: Tables,
    symbols: usize,
    parts: Vec<Part>,
    /// How many more rejected words are ordered, among parts that can change places.
    ordered: usize,
}

impl PartsEncoder {
    pub fn cost(symbols: usize, sizes: &Sizes) -> Cost {
        let sum = |power| sizes.free().iter().map(|&states| (states as f64 + 1.0).powi(power)).sum::<f64>();
        let (each, counter) = (3.0 * sum(2), sizes.total.map_or(0.0, |total| total as f64 * sum(1)));
        Cost { fixed: symbols as f64 * (sum(3) / 2.0 + sum(2)) + COMMON as f64 * each + counter, each }
    }

    /// A formula with the commonest prefixes, and no labels yet.
    pub fn new(words: &Words, sizes: &Sizes, sink: &mut impl Sink) -> Self {
        let (symbols, mut count) = (words.symbols(), 0);
        let out = &mut Clauses::new(sink, &mut count);
        let needless = Table { accepting: vec![TRUE], transitions: vec![vec![TRUE]; symbols] };
        let (mut automata, mut parts) = (vec![needless; sizes.each.len()], Vec::new());
        for (table, &states) in automata.iter_mut().zip(sizes.free()) {
            table.accepting = (0..states).map(|_| out.fresh()).collect();
            table.transitions = (0..states * symbols).map(|_| one_of(states, Family::AtLeastOneTarget, out)).collect();
            let initial: Vec<_> = (0..states).map(|state| if state == 0 { TRUE } else { FALSE }).collect();
            let counted = (0..states).map(|state| if state > 0 && sizes.total.is_some() { out.fresh() } else { TRUE });
            let (counted, seen): (Vec<_>, _) = (counted.collect(), initial.clone());
            for (&edge, &counts) in table.transitions.iter().flat_map(|targets| targets.iter().zip(&counted)) {
                out.add(Family::TotalStates, [-edge, counts]);
            }
            parts.push(Part {
                colours: Trie::new(initial),
                marks: Trie::new(table.accepting.clone()),
                seen,
                counted,
                has_rejected: FALSE,
            });
        }
        sizes.total.inspect(|&total| limit_total(&parts, total.checked_sub(sizes.each.len()), out));
        // Under a total the parts are already in order of size.
        let ordered = if sizes.total.is_some() { 0 } else { COMMON };
        let mut encoder = PartsEncoder { tables: Tables { variables: 0, automata }, symbols, parts, ordered };
        for (_, prefix) in &words.common[0] {
            (0..encoder.parts.len()).for_each(|part| _ = encoder.colour(part, prefix, out));
        }
        encoder.tables.variables = count;
        encoder
    }

    /// The node of `word` in a part, after writing the clauses of the prefixes that are new.
    fn colour<S: Sink>(&mut self, part: usize, word: &[Symbol], out: &mut Clauses<S>) -> usize {
        let Table { accepting, transitions } = &self.tables.automata[part];
        let Part { colours, seen, .. } = &mut self.parts[part];
        let mut node = 0;
        for &symbol in word {
            if out.sink.is_closed() {
                break;
            }
            let is_ordered = colours.nodes.len() <= HEAVY;
            node = colours.child(node, symbol, |parent| {
                let child = one_of(accepting.len(), Family::AtLeastOneColour, out);
                for (source, &at) in parent.iter().enumerate() {
                    for (&edge, &next) in transitions[source * self.symbols + symbol as usize].iter().zip(&child) {
                        out.add(Family::ChildColour, [-at, -edge, next]);
                        out.add(Family::ParentRelation, [-at, -next, edge]);
                    }
                }
                for state in (1..child.len()).rev().filter(|_| is_ordered) {
                    out.add(Family::Symmetry, [-child[state], seen[state - 1]]);
                    seen[state] = out.any(Family::Symmetry, [seen[state], child[state]]);
                }
                child
            });
        }
        node
    }

    /// The node of a suffix in a part, after writing the clauses of the suffixes that are new.
    fn mark<S: Sink>(&mut self, part: usize, suffix: &[Symbol], out: &mut Clauses<S>) -> usize {
        let (transitions, mut node) = (&self.tables.automata[part].transitions, 0);
        for &symbol in suffix.iter().rev() {
            if out.sink.is_closed() {
                break;
            }
            node = self.parts[part].marks.child(node, symbol, |rest| {
                let marks: Vec<_> = rest.iter().map(|_| out.fresh()).collect();
                for (source, &mark) in marks.iter().enumerate() {
                    for (&edge, &then) in transitions[source * self.symbols + symbol as usize].iter().zip(rest) {
                        out.add(Family::Closure, [-edge, -then, mark]);
                        out.add(Family::Support, [-edge, then, -mark]);
                    }
                }
                marks
            });
        }
        node
    }

    /// Of two parts of one size, the later rejects a word only after the earlier has rejected one.
    fn order<S: Sink>(&mut self, rejects: &[Lit], out: &mut Clauses<S>) {
        for (part, &rejects) in rejects.iter().enumerate().rev() {
            if part > 0 && self.parts[part - 1].seen.len() == self.parts[part].seen.len() {
                out.add(Family::Symmetry, [-rejects, self.parts[part - 1].has_rejected]);
            }
            self.parts[part].has_rejected = out.any(Family::Symmetry, [self.parts[part].has_rejected, rejects]);
        }
    }
}

/// New literals of which exactly one holds.
fn one_of<S: Sink>(count: usize, at_least: Family, out: &mut Clauses<S>) -> Vec<Lit> {
    if count == 2 {
        let first = out.fresh();
        return vec![first, -first];
    }
    let literals: Vec<_> = (0..count).map(|_| out.fresh()).collect();
    let at_most = if at_least == Family::AtLeastOneTarget { Family::AtMostOneTarget } else { Family::AtMostOneColour };
    out.add(at_least, literals.iter().copied());
    out.at_most_one(at_most, &literals, 0);
    literals
}

/// Keeps the counted states, beyond the initial ones, within `spare`; and the parts in order of size.
fn limit_total<S: Sink>(parts: &[Part], spare: Option<usize>, out: &mut Clauses<S>) {
    const FAMILY: Family = Family::TotalStates;
    let Some(spare) = spare else { return out.add(FAMILY, []) };
    // By number, whether the parts so far count at least so many.
    let mut sums = vec![TRUE];
    for (index, Part { counted, .. }) in parts.iter().enumerate() {
        let next: Vec<_> = (0..=spare).map(|sum| if sum == 0 { TRUE } else { out.fresh() }).collect();
        for (state, &counts) in counted.iter().enumerate() {
            if state > 0 {
                out.add(FAMILY, [-counts, counted[state - 1]]);
            }
            if index > 0 {
                out.add(Family::Symmetry, [-counts, parts[index - 1].counted[state]]);
            }
            for (sum, &reached) in sums.iter().enumerate() {
                out.add(FAMILY, [-reached, -counts, next.get(sum + state).copied().unwrap_or(FALSE)]);
            }
        }
        sums = next;
    }
}

impl WordEncoder for PartsEncoder {
    fn add_word(&mut self, words: &Words, index: usize, sink: &mut impl Sink) {
        let (((prefix, suffix), accepted), mut count) = (words.cut(index), self.tables.variables);
        let out = &mut Clauses::new(sink, &mut count);
        let mut rejects = Vec::new();
        for part in 0..self.parts.len() {
            let (prefix, suffix) = (self.colour(part, prefix, out), self.mark(part, suffix, out));
            let (Part { colours, marks, .. }, bound) = (&self.parts[part], if accepted { TRUE } else { out.fresh() });
            for (&at, &accepts) in colours.nodes[prefix].iter().zip(&marks.nodes[suffix]) {
                out.add(Family::Label, [-bound, -at, if accepted { accepts } else { -accepts }]);
            }
            rejects.push(bound);
        }
        if !accepted {
            out.add(Family::Label, rejects.iter().copied());
            if self.ordered > 0 {
                self.ordered -= 1;
                self.order(&rejects, out);
            }
        }
        self.tables.variables = count;
    }

    fn tables(&self) -> &Tables {
        &self.tables
    }
}

//! The formula "an NFA of at most n states is consistent". `encodings/nfa.md` explains each clause.

use std::cmp::Reverse;

use super::clauses::{Clauses, FALSE, Family, Lit, Sink, TRUE};
use super::shape::{Table, Tables};
use super::words::{COMMON, Cost, Cut, Trie, WordEncoder, Words};
use crate::merging::{PrefixTree, ROOT};
use crate::sample::{ACCEPT, REJECT, Symbol};

/// Accepted words, each cut in two, such that no two runs can be in one state at their cuts, and none
/// in the initial state: a rejected word would be accepted.
pub(crate) struct FoolingSet<'a>(Vec<Cut<'a>>);

impl<'a> FoolingSet<'a> {
    /// A large one among the cuts of the shortest words, by greedy search.
    pub fn of(words: &'a Words, tree: &PrefixTree) -> Self {
        const CUTS: usize = 800;
        const LONGEST: usize = 64;
        const STARTS: usize = 64;
        let accepted = words.sample.words().filter(|word| word.label() == Some(ACCEPT)).map(|word| word.symbols);
        let accepted = accepted.take_while(|word| word.len() <= LONGEST).take(CUTS);
        let cuts = accepted.clone().flat_map(|word| (1..=word.len()).map(|at| word.split_at(at)));
        let cuts: Vec<_> = cuts.take(CUTS).collect();
        let walk = |node, word: &[Symbol]| word.iter().try_fold(node, |node, &symbol| tree.child(node, symbol));
        let rejects = |node, suffix| walk(node, suffix).is_some_and(|end| tree.label(end) == Some(REJECT));
        let nodes: Vec<_> = cuts.iter().map(|cut| walk(ROOT, cut.0).expect("a prefix of the sample")).collect();
        let crossed: Vec<Vec<_>> =
            nodes.iter().map(|&node| cuts.iter().map(|cut| rejects(node, cut.1)).collect()).collect();
        let conflict = |one: usize, other: usize| crossed[one][other] || crossed[other][one];
        let degrees: Vec<_> =
            (0..cuts.len()).map(|one| (0..cuts.len()).filter(|&other| conflict(one, other)).count()).collect();

        // The initial state reads every accepted word, and the empty prefix leads to it.
        let not_initial =
            |&cut: &usize| rejects(ROOT, cuts[cut].1) || accepted.clone().any(|word| rejects(nodes[cut], word));
        let mut candidates: Vec<_> = (0..cuts.len()).filter(not_initial).collect();
        candidates.sort_by_key(|&cut| Reverse(degrees[cut]));
        let grow = |&first: &usize| {
            let (mut members, mut open, mut next) = (Vec::new(), candidates.clone(), Some(first));
            while let Some(member) = next {
                members.push(member);
                open.retain(|&cut| conflict(member, cut));
                let left = |cut: &usize| open.iter().filter(|&&other| conflict(*cut, other)).count();
                next = open.iter().take(STARTS).copied().rev().max_by_key(left);
            }
            members
        };
        // A set whose members conflict with many other cuts prunes more.
        let merit = |members: &Vec<usize>| (members.len(), members.iter().map(|&cut| degrees[cut]).sum::<usize>());
        let best = candidates.iter().take(STARTS).map(grow).max_by_key(merit).unwrap_or_default();
        FoolingSet(best.into_iter().map(|cut| cuts[cut]).collect())
    }

    /// How many states it proves to be needed.
    pub fn states(&self) -> usize {
        self.0.len() + 1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Prefix,
    Suffix,
}

/// How the variables of a prefix or suffix are tied to the automaton.
#[derive(Clone, Copy)]
enum Tie {
    /// Every state that a run gives is marked. A rejected word needs no more.
    Closure,
    /// Every marked state is given by a run. An accepted word needs no more.
    Support,
}

/// By state: whether a prefix leads there, or whether a suffix is accepted from there.
struct Marks {
    states: Vec<Lit>,
    /// By [`Tie`], whether its clauses are written.
    tied: [bool; 2],
}

pub(crate) struct NfaEncoder {
    tables: Tables,
    symbols: usize,
    /// By [`Side`]. Suffixes are read backwards.
    tries: [Trie<Marks>; 2],
}

impl NfaEncoder {
    pub fn cost(symbols: usize, states: usize) -> Cost {
        let (pairs, each) = ((states as f64).powi(2), 3.0 * (states as f64 + 1.0).powi(2));
        Cost { fixed: symbols as f64 * pairs + (COMMON as f64 + states.min(64) as f64 * 8.0) * each, each }
    }

    /// A formula with no words yet, but for what breaks the symmetry between states.
    pub fn new(words: &Words, fooling: &FoolingSet, states: usize, sink: &mut impl Sink) -> Self {
        let (symbols, mut count) = (words.symbols(), 0);
        let out = &mut Clauses::new(sink, &mut count);
        let mut row = || (0..states).map(|_| out.fresh()).collect::<Vec<_>>();
        let table = Table { accepting: row(), transitions: (0..states * symbols).map(|_| row()).collect() };
        let initial = (0..states).map(|state| if state == 0 { TRUE } else { FALSE }).collect();
        let tries = [initial, table.accepting.clone()].map(|states| Trie::new(Marks { states, tied: [true; 2] }));
        let mut encoder = NfaEncoder { tables: Tables { variables: 0, automata: vec![table] }, symbols, tries };
        if fooling.states() > states {
            out.add(Family::Symmetry, []);
        } else {
            encoder.anchor(fooling, out);
            encoder.order(words, fooling.states()..states, out);
        }
        encoder.tables.variables = count;
        encoder
    }

    /// Gives the cuts of a fooling set the states from 1 on.
    fn anchor<S: Sink>(&mut self, fooling: &FoolingSet, out: &mut Clauses<S>) {
        for (state, &(prefix, suffix)) in (1..).zip(&fooling.0) {
            for (side, half) in [(Side::Prefix, prefix), (Side::Suffix, suffix)] {
                let marks = self.exact(side, half, out);
                out.add(Family::Symmetry, [marks[state]]);
            }
        }
    }

    /// Sorts the `free` states by their marks for the commonest prefixes and suffixes.
    fn order<S: Sink>(&mut self, words: &Words, free: std::ops::Range<usize>, out: &mut Clauses<S>) {
        let sides = [Side::Prefix, Side::Suffix].into_iter().zip(&words.common);
        let mut keys: Vec<_> = sides.flat_map(|(side, ends)| ends.iter().map(move |end| (side, end))).collect();
        keys.sort_by_key(|(_, (count, _))| Reverse(count));
        let keys: Vec<_> = keys.iter().take(COMMON).map(|(side, (_, end))| self.exact(*side, end, out)).collect();
        for later in free.skip(1) {
            let mut equal = TRUE;
            for marks in keys.iter().filter(|marks| marks[later] != FALSE) {
                let (one, other, still) = (marks[later - 1], marks[later], out.fresh());
                out.add(Family::Symmetry, [-equal, one, -other]);
                out.add(Family::Symmetry, [-equal, one, still]);
                out.add(Family::Symmetry, [-equal, -other, still]);
                equal = still;
            }
        }
    }

    fn exact<S: Sink>(&mut self, side: Side, half: &[Symbol], out: &mut Clauses<S>) -> Vec<Lit> {
        self.marks(side, half, Tie::Closure, out);
        self.marks(side, half, Tie::Support, out)
    }

    /// The marks of a prefix or suffix, after writing whatever clauses of `tie` they lack.
    fn marks<S: Sink>(&mut self, side: Side, half: &[Symbol], tie: Tie, out: &mut Clauses<S>) -> Vec<Lit> {
        let Table { accepting, transitions } = &self.tables.automata[0];
        let (states, trie, mut node) = (accepting.len(), &mut self.tries[side as usize], 0);
        for step in 0..half.len() {
            if out.sink.is_closed() {
                break;
            }
            let symbol = half[if side == Side::Prefix { step } else { half.len() - 1 - step }];
            let edge = |near: usize, far: usize| {
                let (source, target) = if side == Side::Prefix { (near, far) } else { (far, near) };
                transitions[source * self.symbols + symbol as usize][target]
            };
            let child = trie.child(node, symbol, |_| match (side, step) {
                (Side::Prefix, 0) => Marks { states: transitions[symbol as usize].clone(), tied: [true; 2] },
                _ => Marks { states: (0..states).map(|_| out.fresh()).collect(), tied: [false; 2] },
            });
            if !std::mem::replace(&mut trie.nodes[child].tied[tie as usize], true) {
                for (far, &mark) in trie.nodes[child].states.iter().enumerate() {
                    let steps = trie.nodes[node].states.iter().enumerate().map(|(near, &at)| [at, edge(near, far)]);
                    match tie {
                        Tie::Closure => steps.for_each(|[at, edge]| out.add(Family::Closure, [-at, -edge, mark])),
                        Tie::Support => some_pair(Family::Support, mark, steps, out),
                    }
                }
            }
            node = child;
        }
        trie.nodes[node].states.clone()
    }
}

/// If `condition` holds, so do both literals of one of the pairs.
fn some_pair<S: Sink>(family: Family, condition: Lit, pairs: impl Iterator<Item = [Lit; 2]>, out: &mut Clauses<S>) {
    let both = |pair: [Lit; 2]| match pair {
        [TRUE, other] => other,
        [FALSE, _] => FALSE,
        _ => {
            let both = out.fresh();
            pair.into_iter().for_each(|literal| out.add(family, [-both, literal]));
            both
        }
    };
    let clause: Vec<_> = pairs.map(both).chain([-condition]).collect();
    out.add(family, clause);
}

impl WordEncoder for NfaEncoder {
    fn add_word(&mut self, words: &Words, index: usize, sink: &mut impl Sink) {
        let (((prefix, suffix), accepted), mut count) = (words.cut(index), self.tables.variables);
        let out = &mut Clauses::new(sink, &mut count);
        let tie = if accepted { Tie::Support } else { Tie::Closure };
        let (reached, accepts) =
            (self.marks(Side::Prefix, prefix, tie, out), self.marks(Side::Suffix, suffix, tie, out));
        let meetings = reached.into_iter().zip(accepts).map(<[Lit; 2]>::from);
        match tie {
            Tie::Support => some_pair(Family::Label, TRUE, meetings, out),
            Tie::Closure => meetings.for_each(|[reached, accepts]| out.add(Family::Label, [-reached, -accepts])),
        }
        self.tables.variables = count;
    }

    fn tables(&self) -> &Tables {
        &self.tables
    }
}

//! What the best automaton so far suggests for a formula. A poor guide costs time, and proves nothing.

use std::cmp::Reverse;

use super::experiments::Experiment;
use crate::automaton::{Automaton, State};
use crate::colouring::Colouring;
use crate::merging::{Node, ROOT};
use crate::sample::{Label, Symbol, UNKNOWN};

pub(super) struct Guide<'a> {
    automaton: &'a Automaton,
    colouring: &'a Colouring<'a>,
    /// The nodes that each state holds.
    nodes: Vec<Vec<Node>>,
}

impl<'a> Guide<'a> {
    pub fn new(automaton: &'a Automaton, colouring: &'a Colouring<'a>) -> Self {
        let tree = colouring.tree();
        let mut state = vec![automaton.initial(); tree.capacity()];
        let mut nodes = vec![Vec::new(); automaton.states()];
        for node in colouring.nodes() {
            if node != ROOT {
                state[node as usize] =
                    automaton.next(state[tree.parent(node) as usize], tree.column(node)).unwrap_or(0);
            }
            nodes[state[node as usize] as usize].push(node);
        }
        Guide { automaton, colouring, nodes }
    }

    /// An experiment for each slot, then up to `most` longer ones, shortest first, for the states that labels do not tell apart.
    pub fn experiments(&self, most: usize) -> Vec<Experiment> {
        /// Few nodes have the words that one long experiment takes, so each pair of states gets several.
        const ENOUGH: u8 = 8;
        /// A state with this many times fewer nodes than the mean is likely to be a learner's mistake.
        const RARE: usize = 20;
        let (automaton, total) = (self.automaton, self.nodes.iter().map(Vec::len).sum::<usize>());
        let (states, slots) = (0..automaton.states() as State, automaton.labels_of(0).len());
        let common: Vec<_> =
            (0..states.len()).filter(|&state| RARE * states.len() * self.nodes[state].len() >= total).collect();
        let differ = |answers: &[Label], one: usize, other: usize| {
            answers[one] != answers[other] && answers[one].max(answers[other]) != UNKNOWN
        };
        let labels = |slot| states.clone().map(|state| automaton.labels_of(state)[slot]).collect::<Vec<_>>();
        let mut chosen: Vec<_> = (0..slots).map(|slot| (Experiment::Label(slot), labels(slot))).collect();
        // Each pair that is still in need, and how many more experiments it is to get.
        let mut pairs: Vec<_> = (common.iter().enumerate())
            .flat_map(|(later, &one)| common[..later].iter().map(move |&other| (one, other, ENOUGH)))
            .filter(|&(one, other, _)| !chosen.iter().any(|(_, answers)| differ(answers, one, other)))
            .collect();
        let mut extended = 0;
        while extended < chosen.len() && chosen.len() < slots + most && !pairs.is_empty() {
            let served = |answers: &[Label], pairs: &[(usize, usize, u8)]| {
                pairs.iter().filter(|&&(one, other, _)| differ(answers, one, other)).count()
            };
            let mut longer = Vec::new();
            for (rest, (_, answers)) in chosen.iter().enumerate().skip(extended) {
                for symbol in 0..automaton.alphabet().len() as Symbol {
                    let next = |state| {
                        automaton.next(state, symbol).filter(|_| !automaton.unused[automaton.cell(state, symbol)])
                    };
                    let answers: Vec<_> = states
                        .clone()
                        .map(|state| next(state).map_or(UNKNOWN, |next| answers[next as usize]))
                        .collect();
                    longer.push((served(&answers, &pairs), Experiment::After(symbol, rest), answers));
                }
            }
            extended = chosen.len();
            longer.sort_by_key(|candidate| Reverse(candidate.0));
            for (_, experiment, answers) in longer {
                if chosen.len() < slots + most && served(&answers, &pairs) > 0 {
                    pairs
                        .iter_mut()
                        .for_each(|(one, other, wanted)| *wanted -= u8::from(differ(&answers, *one, *other)));
                    pairs.retain(|pair| pair.2 > 0);
                    chosen.push((experiment, answers));
                }
            }
        }
        chosen.into_iter().map(|(experiment, _)| experiment).collect()
    }

    /// A clique among about `candidates` nodes, the heaviest of each state. Rare states are not among the heaviest of all.
    ///
    /// It is the `known` one unless another is larger, or has heavier members, which conflict with more nodes.
    pub fn clique(&self, candidates: usize, known: &[Node]) -> Vec<Node> {
        let heaviest = |nodes: &Vec<Node>| {
            self.colouring.heaviest_of(nodes.iter().copied(), candidates.div_ceil(self.nodes.len()))
        };
        let nodes = self.colouring.heaviest_of(self.nodes.iter().flat_map(heaviest), usize::MAX);
        let weight = |&node: &Node| f64::from(self.colouring.tree().weight(node)).ln_1p();
        let merit = |clique: &[Node]| (clique.len(), clique.iter().map(weight).sum::<f64>());
        let found = self.colouring.conflicts_among(nodes).best_clique(merit);
        if merit(&found) > merit(known) { found } else { known.to_vec() }
    }
}

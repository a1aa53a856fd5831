//! What the best automaton so far suggests for a formula. A poor guide costs time, and proves nothing.

use std::cmp::Reverse;

use crate::automaton::{Automaton, State};
use crate::colouring::Colouring;
use crate::merging::{Node, ROOT};
use crate::sample::{Label, Symbol, UNKNOWN};

/// A question to put to a state.
#[derive(Clone, Copy)]
pub(super) enum Experiment {
    /// Its label in a slot: its own, or its output on a symbol.
    Label(usize),
    /// The answer of the state after a symbol to an earlier experiment.
    After(Symbol, usize),
}

/// An experiment for each slot, then up to `most` longer ones, shortest first, for the states that labels do not tell apart.
pub(super) fn experiments(guide: &Automaton, most: usize) -> Vec<Experiment> {
    /// Few nodes have the words that one long experiment takes, so each pair of states gets several.
    const ENOUGH: u8 = 8;
    let (states, slots) = (guide.states(), guide.labels_of(0).len());
    let mut wanted = vec![ENOUGH; states * states];
    let mut serves = |answers: &[Label], worth| {
        let mut served = false;
        for (wanted, &one) in wanted.chunks_mut(states).zip(answers).filter(|pair| *pair.1 != UNKNOWN) {
            for (wanted, _) in wanted.iter_mut().zip(answers).filter(|pair| ![one, UNKNOWN].contains(pair.1)) {
                served |= *wanted > 0;
                *wanted = wanted.saturating_sub(worth);
            }
        }
        served
    };
    let labels = |slot| (0..states as State).map(|state| guide.labels_of(state)[slot]).collect::<Vec<_>>();
    let mut chosen: Vec<_> = (0..slots).map(|slot| (Experiment::Label(slot), labels(slot))).collect();
    chosen.iter().for_each(|(_, answers)| _ = serves(answers, ENOUGH));
    let mut rest = 0;
    while rest < chosen.len() && chosen.len() < slots + most {
        for symbol in 0..guide.alphabet().len() as Symbol {
            let after = |state| guide.next(state, symbol).map_or(UNKNOWN, |next| chosen[rest].1[next as usize]);
            let answers: Vec<_> = (0..states as State).map(after).collect();
            if chosen.len() < slots + most && serves(&answers, 1) {
                chosen.push((Experiment::After(symbol, rest), answers));
            }
        }
        rest += 1;
    }
    chosen.into_iter().map(|(experiment, _)| experiment).collect()
}

/// A clique among the heaviest few nodes of each state. Rare states are not among the heaviest of all.
pub(super) fn clique(guide: &Automaton, colouring: &Colouring) -> Vec<Node> {
    const CANDIDATES: usize = 200;
    let tree = colouring.tree();
    let (mut state, mut by_state) = (vec![guide.initial(); tree.capacity()], vec![Vec::new(); guide.states()]);
    for node in colouring.nodes() {
        if node != ROOT {
            state[node as usize] = guide.next(state[tree.parent(node) as usize], tree.column(node)).unwrap_or(0);
        }
        by_state[state[node as usize] as usize].push((Reverse(tree.weight(node)), node));
    }
    let each = CANDIDATES.div_ceil(guide.states());
    for nodes in by_state.iter_mut().filter(|nodes| nodes.len() > each) {
        nodes.select_nth_unstable(each);
        nodes.truncate(each);
    }
    let mut candidates = by_state.concat();
    candidates.sort_unstable();
    colouring.conflicts_among(candidates.into_iter().map(|(_, node)| node).collect()).clique()
}

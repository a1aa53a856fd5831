//! The lists of sizes in order of their total, shared between threads.

use std::sync::{Mutex, MutexGuard};

use crate::automaton::Automaton;

/// The most states of each part, the largest first.
pub(super) type Split = Vec<usize>;

pub(super) fn total(split: &Split) -> usize {
    split.iter().sum()
}

/// Whether no part of `one` is larger than that of `other`.
fn is_within(one: &Split, other: &Split) -> bool {
    one.iter().zip(other).all(|(one, other)| one <= other)
}

/// The most even way to share `states` between `parts`.
fn even(states: usize, parts: usize) -> impl Iterator<Item = usize> {
    (0..parts).rev().map(move |part| (states + part) / parts)
}

/// The next list in lexicographic order with the same total, or else the first with one more.
fn after(split: &Split) -> Split {
    let rest = |at: usize| split[at + 1..].iter().sum::<usize>();
    let can_grow = |&at: &usize| (at == 0 || split[at] < split[at - 1]) && rest(at) > split.len() - at - 1;
    match (0..split.len()).rev().find(can_grow) {
        Some(at) => {
            split[..at].iter().copied().chain([split[at] + 1]).chain(even(rest(at) - 1, split.len() - at - 1)).collect()
        }
        None => even(total(split) + 1, split.len()).collect(),
    }
}

pub(super) struct Sweep(Mutex<Lists>);

struct Lists {
    first: usize,
    next: Split,
    /// The largest total of a list that was handed out.
    reached: usize,
    /// Those handed out and not yet settled.
    open: Vec<Split>,
    /// The decompositions found, under their own sizes. None is within another.
    found: Vec<(Split, Vec<Automaton>)>,
}

impl Lists {
    fn is_beaten(&self, split: &Split) -> bool {
        self.found.iter().any(|(found, _)| is_within(found, split))
    }

    /// Whether every list of one total was beaten, and so every later one is.
    fn is_exhausted(&self) -> bool {
        total(&self.next) > self.reached + 1
    }

    /// Every list with a smaller total than this is settled.
    fn frontier(&self) -> usize {
        self.open.iter().chain([&self.next]).map(total).min().expect("a next list")
    }
}

impl Sweep {
    /// Begins at a total of `states`, which is at least `parts`.
    pub fn new(parts: usize, states: usize) -> Self {
        let next = even(states, parts).collect();
        Sweep(Mutex::new(Lists { first: states, next, reached: states - 1, open: Vec::new(), found: Vec::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, Lists> {
        self.0.lock().expect("no thread has panicked")
    }

    /// The next list of at most `ceiling` states that no decomposition found so far is within.
    pub fn take(&self, ceiling: usize) -> Option<Split> {
        let mut lists = self.lock();
        while total(&lists.next) <= ceiling && !lists.is_exhausted() {
            let next = after(&lists.next);
            let split = std::mem::replace(&mut lists.next, next);
            if !lists.is_beaten(&split) {
                lists.reached = total(&split);
                lists.open.push(split.clone());
                return Some(split);
            }
        }
        None
    }

    pub fn is_beaten(&self, split: &Split) -> bool {
        self.lock().is_beaten(split)
    }

    /// Closes a list that is refuted or beaten, or that `parts` are within.
    pub fn settle(&self, split: &Split, parts: Option<Vec<Automaton>>) {
        let mut lists = self.lock();
        lists.open.retain(|open| open != split);
        let Some(parts) = parts else { return };
        let mut sizes: Split = parts.iter().map(Automaton::states).collect();
        sizes.sort_unstable_by(|one, other| other.cmp(one));
        if !lists.is_beaten(&sizes) {
            lists.found.retain(|(found, _)| !is_within(&sizes, found));
            lists.found.push((sizes, parts));
        }
    }

    /// The largest total of which every list is refuted, if there is one.
    pub fn refuted(&self) -> Option<usize> {
        let lists = self.lock();
        let unrefuted = lists.found.iter().map(|found| total(&found.0)).fold(lists.frontier(), usize::min);
        (unrefuted > lists.first).then(|| unrefuted - 1)
    }

    /// The decompositions that are proved to be on the Pareto front, and whether they are all of it.
    pub fn front(&self) -> (Vec<Vec<Automaton>>, bool) {
        let lists = self.lock();
        let proved = lists.found.iter().filter(|found| total(&found.0) <= lists.frontier());
        (proved.map(|found| found.1.clone()).collect(), lists.open.is_empty() && lists.is_exhausted())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sorted_list_comes_once_in_order_of_its_total() {
        for parts in 1..=4 {
            let all = (0..9_usize.pow(parts)).map(|code| (0..parts).map(|at| code / 9_usize.pow(at) % 9 + 1).collect());
            let sorted = |split: &Split| split.is_sorted_by(|one, other| one >= other) && total(split) <= 9;
            let mut expected: Vec<Split> = all.filter(sorted).collect();
            expected.sort_by_key(|split| (total(split), split.clone()));
            let sweep = Sweep::new(parts as usize, parts as usize);
            assert_eq!(std::iter::from_fn(|| sweep.take(9)).collect::<Vec<_>>(), expected);
            assert_eq!(sweep.refuted(), None);
            expected.iter().for_each(|split| sweep.settle(split, None));
            assert_eq!((sweep.refuted(), sweep.front().1), (Some(9), false));
        }
    }
}

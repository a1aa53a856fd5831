//! The rules of cliques, counts of labels and refutation trees.
//!
//! With `hypothesis`, `tables` and `steps`, this is what has to be trusted. They use nothing of the
//! crate but the sample.

use rustc_hash::FxHashMap;

use super::hypothesis::{Hypothesis, Mark, ROOT};
use super::steps::Step;
use super::tables::Tables;
use crate::sample::{Kind, Sample, Word};

/// Checks that a common suffix tells each two of `prefixes` apart. `suffixes` go with the pairs
/// (0, 1), (0, 2), (1, 2), (0, 3) and so on.
pub(super) fn check_clique(tree: &Hypothesis, prefixes: &[Vec<u32>], suffixes: &[Vec<u32>]) -> Result<(), String> {
    let mut suffixes = suffixes.iter();
    for (later, prefix) in prefixes.iter().enumerate() {
        for (earlier, other) in prefixes[..later].iter().enumerate() {
            let suffix = suffixes.next().ok_or("a pair of the clique has no suffix")?;
            let labels = tree.label(&[&prefix[..], suffix].concat()).zip(tree.label(&[&other[..], suffix].concat()));
            // A Mealy output belongs to the last step, which must lie within the suffix.
            if (tree.mealy && suffix.is_empty()) || labels.is_none_or(|(one, other)| one == other) {
                return Err(format!("the sample does not tell prefixes {earlier} and {later} of the clique apart"));
            }
        }
    }
    Ok(())
}

/// Checks that `most_states` states cannot show enough labels: each shows one, or one on each symbol.
pub(super) fn check_labels(sample: &Sample, most_states: usize, max_errors: usize) -> Result<(), String> {
    let mut counts = vec![FxHashMap::default(); sample.alphabet().len().max(1)];
    for word in sample.words() {
        for (length, label) in word.observations() {
            let symbol = if sample.kind() == Kind::Mealy { word.symbols[length - 1] } else { 0 };
            *counts[symbol as usize].entry(label).or_insert(0) += 1;
        }
    }
    let unshown = |counts: FxHashMap<_, usize>| {
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_unstable();
        counts.iter().rev().skip(most_states).sum::<usize>()
    };
    let proved = most_states == 0 || counts.into_iter().map(unshown).sum::<usize>() > max_errors;
    if proved { Ok(()) } else { Err("the sample has too few labels".into()) }
}

/// A split that is being checked.
#[derive(Clone)]
struct Open {
    node: u32,
    mark: Mark,
    /// Where its branches begin among all those of the open splits.
    branches: usize,
}

/// Checks that segments of a tree leave no automaton of at most `most_states` states.
#[derive(Clone)]
pub(super) struct Checker<'a> {
    tree: Hypothesis,
    tables: Tables<'a>,
    most_states: usize,
    /// The nodes, by the names that the proof has for their prefixes.
    named: FxHashMap<u32, u32>,
    /// Whether completions by no words stand for a cube that is said to be refuted. Never so for a certificate.
    pub trusting: bool,
}

impl<'a> Checker<'a> {
    /// Each of `prefixes` is a name, the name of its parent and its last symbol. The empty prefix is 0.
    pub fn new(
        mut tree: Hypothesis,
        words: &'a [Word<'a>],
        prefixes: &[[u32; 3]],
        most_states: usize,
    ) -> Result<Self, String> {
        let mut named = FxHashMap::from_iter([(0, ROOT)]);
        for &[name, parent, symbol] in prefixes {
            let parent = named.get(&parent).filter(|_| symbol < tree.symbols).ok_or("a prefix does not exist")?;
            named.insert(name, tree.extend(*parent, symbol));
        }
        Ok(Checker { tree, tables: Tables::new(words), most_states, named, trusting: false })
    }

    /// A split names a node. That is in one of the states so far or in another, and each of these
    /// cases must have a branch, break the error budget, or need too many states.
    pub fn check(&mut self, segment: &[Step]) -> Result<(), String> {
        let root = self.tree.mark();
        let (mut path, mut branches, mut members) = (Vec::<Open>::new(), Vec::new(), Vec::new());
        // How many splits are open in a branch that needs no proof.
        let mut idle = 0;
        for &step in segment {
            match step {
                Step::Transition(_) | Step::Prefix(_) if idle > 0 => idle += 1,
                Step::Close if idle > 0 => idle -= 1,
                _ if idle > 0 => {}
                Step::Branch(target) => branches.push(target as usize),
                Step::Member(name) => members.push(self.node(name)?),
                Step::Close => {
                    let open = path.pop().expect("the parser has seen it open");
                    self.tree.undo(open.mark);
                    self.close(self.tree.find(open.node), &branches[open.branches..])?;
                    branches.truncate(open.branches);
                }
                _ if !self.enter(path.last().zip(branches.last()))? => {
                    idle = usize::from(matches!(step, Step::Transition(_) | Step::Prefix(_)));
                    members.clear();
                }
                Step::Transition(transition) => {
                    path.push(Open { node: self.after(transition)?, mark: self.tree.mark(), branches: branches.len() });
                }
                Step::Prefix(name) => {
                    path.push(Open { node: self.node(name)?, mark: self.tree.mark(), branches: branches.len() });
                }
                Step::Clique => self.clique(&mut members).map(|()| members.clear())?,
                Step::Completions(0) if self.trusting => {}
                Step::Completions(words) => self.tables.check(&self.tree, self.most_states, words as usize)?,
            }
        }
        self.tree.undo(root);
        Ok(())
    }

    /// Goes down a branch. Returns whether an automaton may still lie there.
    fn enter(&mut self, branch: Option<(&Open, &usize)>) -> Result<bool, String> {
        let Some((open, &target)) = branch else { return Ok(self.most_states > 0) };
        self.tree.undo(open.mark);
        match self.tree.states.get(target) {
            Some(&state) => Ok(self.tree.unite(state, open.node)),
            None if target == self.tree.states.len() => Ok(target < self.most_states && self.tree.promote(open.node)),
            None => Err("a branch leads to a state that does not exist".into()),
        }
    }

    /// Checks that `node` can be in no state but those of `branches`.
    fn close(&mut self, node: u32, branches: &[usize]) -> Result<(), String> {
        let states = self.tree.states.len();
        let is_covered = |tree: &mut Hypothesis, target| match tree.states.get(target) {
            _ if branches.contains(&target) => true,
            Some(&state) => tree.conflict(state, node),
            None => states >= self.most_states || tree.states.contains(&node),
        };
        if (0..=states).all(|target| is_covered(&mut self.tree, target)) {
            Ok(())
        } else {
            Err("a branch is missing".into())
        }
    }

    /// Checks that the members conflict pairwise, and that with the states that conflict with them all they are too many.
    fn clique(&mut self, members: &mut [u32]) -> Result<(), String> {
        let tree = &mut self.tree;
        members.iter_mut().for_each(|member| *member = tree.find(*member));
        for (later, &member) in members.iter().enumerate() {
            if !members[..later].iter().all(|&earlier| tree.conflict(earlier, member)) {
                return Err("two nodes of a clique do not conflict".into());
            }
        }
        let states = 0..tree.states.len();
        let is_apart = |&state: &usize| members.iter().all(|&member| tree.conflict(tree.states[state], member));
        let size = members.len() + states.filter(is_apart).count();
        if size > self.most_states { Ok(()) } else { Err("a clique is too small".into()) }
    }

    fn node(&self, name: u32) -> Result<u32, String> {
        self.named.get(&name).copied().ok_or_else(|| "a prefix does not exist".into())
    }

    fn after(&self, transition: u32) -> Result<u32, String> {
        let tree = &self.tree;
        let source = transition.checked_div(tree.symbols).and_then(|source| tree.states.get(source as usize));
        let child = source.and_then(|&source| tree.child(source, transition % tree.symbols));
        child.ok_or_else(|| "a split is on a transition that no word takes".into())
    }
}

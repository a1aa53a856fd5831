//! Writing a refutation tree down as the search goes.

use rustc_hash::FxHashSet;

use super::steps::{self, CLIQUE, COMPLETIONS, PREFIX, TRANSITION};
use super::tree::{Terms, Tree};
use crate::automaton::State;
use crate::merging::{Node, PrefixTree, ROOT};

/// The refutation of one cube, less the branches that were given away as cubes of their own.
///
/// A node of the prefix tree stands for all that have been folded together with it. Two nodes
/// *conflict* if folding them together fails, as it does if they are different reds, or if a common
/// suffix leads them to different labels in the folded tree.
#[derive(Clone, Default)]
pub(crate) struct Transcript {
    text: Vec<u8>,
    /// Where a branch belongs, its target, and the number of its cube.
    gaps: Vec<(usize, State, u32)>,
    named: FxHashSet<Node>,
}

impl Transcript {
    /// Splits on the target of a transition, `state * symbols + symbol`. A target that conflicts needs no branch.
    pub fn open(&mut self, transition: usize) {
        steps::write(&mut self.text, 4 * transition as u64 + TRANSITION);
    }

    /// Splits on the state of any node: one of the reds, or the next, which makes it red.
    pub fn open_node(&mut self, node: Node) {
        let name = self.name(node);
        steps::write(&mut self.text, 4 * name + PREFIX);
    }

    pub fn descend(&mut self, target: State) {
        steps::write(&mut self.text, u64::from(target) + 1);
    }

    pub fn close(&mut self, donated: &[(State, u32)]) {
        self.gaps.extend(donated.iter().map(|&(target, cube)| (self.text.len(), target, cube)));
        steps::write(&mut self.text, 0);
    }

    /// Refutes a search node: `nodes` conflict pairwise, and together with the reds that conflict
    /// with all of them, they are more than the states allowed. Reds may be listed, and need not be.
    pub fn clique(&mut self, nodes: impl ExactSizeIterator<Item = Node>) {
        steps::write(&mut self.text, 4 * nodes.len() as u64 + CLIQUE);
        for node in nodes {
            let name = self.name(node);
            steps::write(&mut self.text, name);
        }
    }

    /// Refutes a search node: in every completion of its table, two of the `words` shortest words conflict.
    pub fn completions(&mut self, words: usize) {
        steps::write(&mut self.text, 4 * words as u64 + COMPLETIONS);
    }

    fn name(&mut self, node: Node) -> u64 {
        self.named.insert(node);
        (node - ROOT).into()
    }

    pub fn footprint(&self) -> usize {
        2 * self.text.capacity()
    }

    /// The whole tree, from the transcripts of all cubes by number. The first is the root's.
    pub fn join(cubes: &[Transcript], tree: &PrefixTree) -> Tree {
        let mut text = Vec::with_capacity(cubes.iter().map(|cube| cube.text.len() + 4).sum());
        // A cube, and how much of its text and how many of its gaps are written.
        let mut stack = vec![(0, 0, 0)];
        while let Some((cube, written, gaps)) = stack.pop() {
            let transcript: &Transcript = &cubes[cube];
            let gap = transcript.gaps.get(gaps);
            text.extend_from_slice(&transcript.text[written..gap.map_or(transcript.text.len(), |gap| gap.0)]);
            if transcript.text.is_empty() {
                // The cube's own decisions conflict, so any leaf will do.
                steps::write(&mut text, CLIQUE);
            }
            if let Some(&(position, target, below)) = gap {
                steps::write(&mut text, u64::from(target) + 1);
                stack.extend([(cube, position, gaps + 1), (below as usize, 0, 0)]);
            }
        }
        let (mut seen, mut prefixes) = (FxHashSet::default(), Vec::new());
        for mut node in cubes.iter().flat_map(|cube| cube.named.iter().copied()) {
            while node != ROOT && seen.insert(node) {
                prefixes.push([node - ROOT, tree.parent(node) - ROOT, tree.column(node)]);
                node = tree.parent(node);
            }
        }
        prefixes.sort_unstable();
        Tree { terms: Terms { words: Vec::new(), prefixes }, steps: String::from_utf8(text).expect("ASCII") }
    }
}

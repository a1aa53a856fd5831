//! The constraints on a colouring.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::classes::subtree_classes;
use super::problem::Problem;
use crate::merging::{Node, PrefixTree, ROOT};
use crate::sample::{Label, Symbol};

/// The constraints on a colouring of a prefix tree whose colours are the states of an automaton.
///
/// ```
/// use mindfa::{Colouring, PrefixTree, Sample};
///
/// let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
/// let tree = PrefixTree::new(&sample)?;
/// let colouring = Colouring::new(&tree);
/// assert_eq!(colouring.global().count(), 6);
/// assert_eq!(colouring.propagation().count(), 5);
/// assert_eq!(colouring.determinism().count(), 12);
/// assert_eq!(colouring.conflict_graph(100).clique().len(), 2);
/// # Ok::<(), mindfa::Error>(())
/// ```
#[derive(Debug)]
pub struct Colouring<'a> {
    tree: &'a PrefixTree<'a>,
    class: Vec<u32>,
}

impl<'a> Colouring<'a> {
    /// States the problem. The constraints are worked out on demand, since there are quadratically many.
    pub fn new(tree: &'a PrefixTree<'a>) -> Self {
        Colouring { tree, class: subtree_classes(tree) }
    }

    /// The pairs that must differ because their own labels do.
    pub fn global(&self) -> impl Iterator<Item = (Node, Node)> {
        self.pairs().filter(|&(one, other)| self.labels_differ(one, other))
    }

    /// The further pairs that must differ because a common suffix leads them to labels that do.
    pub fn propagation(&self) -> impl Iterator<Item = (Node, Node)> {
        self.pairs().filter(|&(one, other)| !self.labels_differ(one, other) && self.conflict(one, other))
    }

    /// The dynamic constraints: if the first pair share a colour, so do their children in the second.
    pub fn determinism(&self) -> impl Iterator<Item = [(Node, Node); 2]> {
        self.pairs().flat_map(move |parents| {
            let children = self.common_children(parents.0, parents.1).filter(|&(child, _)| self.tree.is_state(child));
            children.map(move |children| [parents, children])
        })
    }

    /// A suffix that leads the two nodes to different labels, if there is one.
    pub(crate) fn witness(&self, one: Node, other: Node) -> Option<Vec<Symbol>> {
        let clash = self.clash(one, other, &mut Vec::new(), &mut 0)?;
        Some(self.tree.prefix(clash).split_off(self.tree.prefix(one).len()))
    }

    pub(crate) fn tree(&self) -> &'a PrefixTree<'a> {
        self.tree
    }

    /// The same number for nodes with equal subtrees.
    pub(crate) fn class(&self, node: Node) -> u32 {
        self.class[node as usize]
    }

    /// Whether so many subtrees are equal that the sample has structure, and sharing them pays.
    pub(crate) fn is_repetitive(&self) -> bool {
        let classes: FxHashSet<_> = self.nodes().map(|node| self.class(node)).collect();
        Problem::of(self.tree).subtrees_can_be_shared() && 4 * classes.len() < self.tree.weight(ROOT) as usize
    }

    /// The nodes that take a colour.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> + Clone + use<'a> {
        let tree = self.tree;
        tree.nodes().filter(move |&node| tree.is_state(node))
    }

    /// The `count` nodes that most words pass through, heaviest first. Each follows its parent.
    pub(crate) fn heaviest(&self, count: usize) -> Vec<Node> {
        self.heaviest_of(self.nodes(), count)
    }

    pub(crate) fn heaviest_of(&self, nodes: impl Iterator<Item = Node>, count: usize) -> Vec<Node> {
        let mut nodes: Vec<_> = nodes.map(|node| (Reverse(self.tree.weight(node)), node)).collect();
        if count < nodes.len() {
            nodes.select_nth_unstable(count);
            nodes.truncate(count);
        }
        nodes.sort_unstable();
        nodes.into_iter().map(|(_, node)| node).collect()
    }

    /// The labels that the state of `node` must show: the slot within the state, the node of the
    /// tree that holds the label, and the label.
    pub(crate) fn demands(&self, node: Node) -> impl Iterator<Item = (usize, Node, Label)> + use<'a> {
        let tree = self.tree;
        let outputs = tree.children(node).filter(move |&child| !tree.is_state(child));
        let holders = outputs.map(move |child| (tree.column(child) as usize - tree.symbols(), child));
        holders.chain([(0, node)]).filter_map(move |(slot, holder)| Some((slot, holder, tree.label(holder)?)))
    }

    /// Whether the two nodes must differ, by a global or a propagation constraint.
    pub(crate) fn conflict(&self, one: Node, other: Node) -> bool {
        self.clash(one, other, &mut Vec::new(), &mut 0).is_some()
    }

    pub(crate) fn labels_differ(&self, one: Node, other: Node) -> bool {
        self.demands(one)
            .any(|(slot, _, label)| self.demands(other).any(|theirs| theirs.0 == slot && theirs.2 != label))
    }

    /// A node under `one` whose label differs from its counterpart's under `other`. Under an error
    /// budget no conflict is certain, and there is none.
    pub(super) fn clash(
        &self,
        one: Node,
        other: Node,
        pending: &mut Vec<(Node, Node)>,
        steps: &mut u64,
    ) -> Option<Node> {
        pending.clear();
        let mut next = Some((one, other)).filter(|_| Problem::of(self.tree).conflicts_are_certain());
        while let Some((one, other)) = next {
            *steps += 1;
            if self.tree.label(one).zip(self.tree.label(other)).is_some_and(|(a, b)| a != b) {
                return Some(one);
            }
            if self.class(one) != self.class(other) {
                pending.extend(self.common_children(one, other));
            }
            next = pending.pop();
        }
        None
    }

    fn common_children(&self, one: Node, other: Node) -> impl Iterator<Item = (Node, Node)> + use<'a> {
        let tree = self.tree;
        tree.children(one).filter_map(move |child| Some((child, tree.child(other, tree.column(child))?)))
    }

    fn pairs(&self) -> impl Iterator<Item = (Node, Node)> + use<'a> {
        let nodes = self.nodes();
        nodes
            .clone()
            .flat_map(move |one| nodes.clone().filter(move |&other| one < other).map(move |other| (one, other)))
    }
}

//! The sample as the learner reads it: a prefix tree over classes of symbols, with its counts.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::table::Transitions;
use crate::merging::{Edges, Node, PrefixTree, ROOT, Shape, Table, with_table};
use crate::sample::{ACCEPT, Kind, Label};

/// A label in a slot. A state has one slot, or in a Mealy machine one for each class.
pub(super) type Outcome = u32;

/// How many words give an outcome to the state of a node.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub node: Node,
    pub outcome: Outcome,
    pub count: u32,
}

/// A node, and what passes through it. Repeats of a word count once: a few short words make up most.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix {
    pub parent: Node,
    pub class: u32,
    pub length: u32,
    /// The labels that depend on its state.
    pub weight: u32,
    /// The accepted words that pass through it or end at it.
    pub walks: u32,
    /// What they count for as steps into it: their square root. Where many words share a prefix, nearly every short way
    /// on has been drawn, and the counts no longer follow the chances.
    pub steps: u32,
    /// The prefixes of accepted words that it stands for. Each is one chance to stop, however many pass through it.
    pub chances: u32,
    /// The labelled words that end at it.
    pub ends: u32,
    /// The accepted ones among them.
    pub stops: u32,
}

/// A prefix tree in which the symbols of one class share an edge. Parents come before children.
pub(super) struct Trie {
    pub kind: Kind,
    pub class_of: Vec<u32>,
    /// How many symbols each class has.
    pub sizes: Vec<u32>,
    pub prefixes: Vec<Prefix>,
    pub votes: Vec<Vote>,
    /// For each vote, the node that carries it in a fold: the vote's own, or a Mealy transition's child.
    pub carriers: Vec<Node>,
    /// The slot and label of each outcome, sorted.
    pub outcomes: Vec<(u32, Label)>,
    /// The share of its slot's labelled nodes that have each outcome.
    pub rates: Vec<f32>,
    first_outcome: Vec<Outcome>,
    /// All the votes together.
    pub observations: u64,
    /// How many labels the sample knows.
    pub labels: usize,
}

impl Trie {
    /// The trie with a class for each symbol. See [`Trie::new`].
    pub fn plain(tree: &PrefixTree, left_out: &FixedBitSet) -> Self {
        Trie::new(tree, left_out, (0..tree.symbols() as u32).collect())
    }

    /// The trie of `tree` less some subtrees. `class_of` numbers its classes from 0 with no gap.
    pub fn new(tree: &PrefixTree, left_out: &FixedBitSet, class_of: Vec<u32>) -> Self {
        let nodes = || tree.nodes().filter(|&node| !left_out.contains(node as usize));
        let kind = tree.sample().kind();
        let mut sizes = vec![0; class_of.iter().max().map_or(0, |&last| last as usize + 1)];
        class_of.iter().for_each(|&class| sizes[class as usize] += 1);
        let mut prefixes = vec![Prefix::default(); 2];
        // A Mealy output's image is the child on its input.
        let mut image = vec![ROOT; tree.capacity()];
        with_table!(&mut Edges::new(Shape { nodes: tree.capacity(), leaves: 0, width: sizes.len() }), table => {
            for node in nodes().skip(1) {
                let (parent, column) = (image[tree.parent(node) as usize], tree.column(node) as usize);
                let class = class_of[if column < class_of.len() { column } else { column - class_of.len() }];
                if table.get(parent, class) < ROOT {
                    table.set(parent, class, prefixes.len() as Node);
                    let length = prefixes[parent as usize].length + 1;
                    prefixes.push(Prefix { parent, class, length, ..Prefix::default() });
                }
                image[node as usize] = table.get(parent, class);
            }
        });

        let holder = |prefixes: &[Prefix], carrier: Node| match kind {
            Kind::Mealy => (prefixes[carrier as usize].parent, prefixes[carrier as usize].class),
            _ => (carrier, 0),
        };
        let slots = if kind == Kind::Mealy { sizes.len() } else { 1 };
        let mut seen = rustc_hash::FxHashMap::<(u32, Label), u32>::default();
        if kind == Kind::Dfa {
            seen.extend([((0, 0), 0), ((0, 1), 0)]);
        }
        // A tree with no error budget keeps one label a node.
        let labelled = || nodes().filter_map(|node| Some((node, tree.label(node)?)));
        let alone = || {
            labelled().map(|(node, label)| (node, label, 1)).take(if tree.votes().is_empty() { usize::MAX } else { 0 })
        };
        let given = || tree.votes().iter().copied().filter(|vote| !left_out.contains(vote.0 as usize)).chain(alone());
        for (node, label, _) in given() {
            *seen.entry((holder(&prefixes, image[node as usize]).1, label)).or_default() += 1;
        }
        let mut outcomes: Vec<_> = seen.keys().copied().collect();
        outcomes.sort_unstable();
        let smoothed = |outcome| seen[outcome] as f32 + 0.5;
        let rates = outcomes.chunk_by(|a, b| a.0 == b.0).flat_map(|slot| {
            let total: f32 = slot.iter().map(smoothed).sum();
            slot.iter().map(move |outcome| smoothed(outcome) / total)
        });
        let rates = rates.collect();
        let first_outcome: Vec<_> =
            (0..=slots as u32).map(|slot| outcomes.partition_point(|outcome| outcome.0 < slot) as Outcome).collect();
        seen.extend(outcomes.iter().copied().zip(0..));

        let mut cast: Vec<_> = given()
            .map(|(node, label, count)| {
                let carrier = image[node as usize];
                (carrier, seen[&(holder(&prefixes, carrier).1, label)], count)
            })
            .collect();
        cast.sort_unstable();
        let (mut votes, mut carriers) = (Vec::new(), Vec::new());
        for run in cast.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let count = run.iter().map(|vote| vote.2).sum();
            votes.push(Vote { node: holder(&prefixes, run[0].0).0, outcome: run[0].1, count });
            carriers.push(run[0].0);
        }
        for (node, label) in labelled() {
            let end = holder(&prefixes, image[node as usize]).0;
            let (end, accepted) = (&mut prefixes[end as usize], u32::from(kind == Kind::Dfa && label == ACCEPT));
            (end.ends, end.stops) = (end.ends + 1, end.stops + accepted);
            (end.weight, end.walks) = (end.ends, end.stops);
        }
        for node in (ROOT as usize + 1..prefixes.len()).rev() {
            let Prefix { parent, weight, walks, .. } = prefixes[node];
            prefixes[parent as usize].weight += weight;
            prefixes[parent as usize].walks += walks;
        }
        if kind == Kind::Dfa {
            prefixes[ROOT as usize].chances = 1;
            let mut walks: Vec<_> =
                (0..tree.nodes().end).map(|node| u32::from(tree.label(node) == Some(ACCEPT))).collect();
            for node in nodes().rev().filter(|&node| node != ROOT) {
                walks[tree.parent(node) as usize] += walks[node as usize];
                prefixes[image[node as usize] as usize].chances += u32::from(walks[node as usize] > 0);
                prefixes[image[node as usize] as usize].steps += match walks[node as usize] {
                    few @ 0..=2 => few,
                    many => f64::from(many).sqrt().round() as u32,
                };
            }
        }
        let observations = votes.iter().map(|vote| u64::from(vote.count)).sum();
        let labels = tree.sample().labels().len();
        Trie { kind, class_of, sizes, prefixes, votes, carriers, outcomes, rates, first_outcome, observations, labels }
    }

    /// Its shape, with room for this many more nodes.
    pub fn shape(&self, spare: usize) -> Shape {
        let mut is_leaf = vec![true; self.prefixes.len()];
        self.prefixes.iter().for_each(|prefix| is_leaf[prefix.parent as usize] = false);
        let leaves = is_leaf.into_iter().filter(|&is_leaf| is_leaf).count();
        Shape { nodes: self.prefixes.len() + spare, leaves, width: self.width() }
    }

    /// The most states that a hypothesis may have: each round clears tables of that many rows.
    pub fn most_states(&self) -> usize {
        ((1 << 25) / (self.outcomes.len() + 8 * self.width()).max(1 << 12)).min(self.prefixes.len()).max(1)
    }

    /// The length of the longest prefix.
    pub fn longest(&self) -> usize {
        self.prefixes.last().map_or(0, |prefix| prefix.length as usize)
    }

    /// A table over its classes, with a column for each symbol instead.
    pub fn by_symbol(&self, table: &Transitions) -> Transitions {
        let rows = (0..table.states).map(|state| table.row(state));
        let next = rows.flat_map(|row| self.class_of.iter().map(|&class| row[class as usize])).collect();
        Transitions { states: table.states, width: self.class_of.len(), next }
    }

    /// How many classes there are.
    pub fn width(&self) -> usize {
        self.sizes.len()
    }

    /// How many labels a state has.
    pub fn slots(&self) -> usize {
        self.first_outcome.len() - 1
    }

    /// The outcomes that the sample shows in a slot.
    pub fn outcomes_of(&self, slot: usize) -> Range<usize> {
        self.first_outcome[slot] as usize..self.first_outcome[slot + 1] as usize
    }

    /// The nodes below the root, with their numbers.
    pub fn below_root(&self) -> impl Iterator<Item = (Node, &Prefix)> {
        (0..).zip(&self.prefixes).skip(ROOT as usize + 1)
    }

    /// The chance that a label turns into one given other, if a share of `noise` turn at all.
    pub fn slip(&self, noise: f64) -> f64 {
        noise / (self.labels.max(2) - 1) as f64
    }
}

/// The nodes to leave out of `tree` so that about `size` remain: all but the paths to a few leaves,
/// and the far end of a long trace.
pub(super) fn thinning(tree: &PrefixTree, size: usize) -> FixedBitSet {
    let mut left_out = FixedBitSet::with_capacity(tree.capacity());
    left_out.insert_range(ROOT as usize + 1..);
    let is_leaf = |&node: &Node| tree.is_state(node) && !tree.children(node).any(|child| tree.is_state(child));
    let mut leaves: Vec<_> = tree.nodes().filter(is_leaf).collect();
    leaves.sort_by_key(|leaf| leaf.wrapping_mul(0x9E37_79B9));
    take_in(tree, &mut left_out, leaves, size);
    tree.children(ROOT).filter(|&child| !tree.is_state(child)).for_each(|output| left_out.remove(output as usize));
    left_out
}

/// Takes the paths to `ends` off those that are left out, up to `room` nodes.
pub(super) fn take_in(
    tree: &PrefixTree,
    left_out: &mut FixedBitSet,
    ends: impl IntoIterator<Item = Node>,
    mut room: usize,
) {
    for end in ends {
        let above = std::iter::successors(Some(end), |&node| Some(tree.parent(node)));
        let path: Vec<_> = above.take_while(|&node| left_out.contains(node as usize)).collect();
        for &node in path.iter().rev().take(room) {
            let outputs = tree.children(node).filter(|&child| !tree.is_state(child));
            outputs.chain([node]).for_each(|kept| left_out.remove(kept as usize));
        }
        room = room.saturating_sub(path.len());
        if room == 0 {
            break;
        }
    }
}

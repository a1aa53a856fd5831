//! The checker's own prefix tree, in which any two nodes can be made one state.
//!
//! It uses nothing of the crate but the sample.

use rustc_hash::FxHashMap;

use crate::sample::{Kind, Label, Word};

/// In place of a node or a label.
const NONE: u32 = 0;
pub(super) const ROOT: u32 = 1;

/// The labels of short suffixes: a bit for each in one half if its label is even, or in the other if odd.
/// It only shows early a conflict that the fold would come to.
type Signature = [[u64; 4]; 2];

#[derive(Clone, Copy, Default)]
struct Node {
    /// The node that it has been made one with, if any.
    leader: u32,
    /// Its first child, and the next child of the node that it hangs under.
    first: u32,
    sibling: u32,
    /// The symbol that leads to it. A Mealy output hangs under its symbol plus the size of the alphabet.
    column: u32,
    /// With no error budget, its label plus one.
    label: u32,
    /// Whether it is one of the states.
    is_state: bool,
}

/// By node and column, the child.
#[derive(Clone)]
enum Edges {
    Dense(Vec<u32>, usize),
    Sparse(FxHashMap<(u32, u32), u32>),
}

#[derive(Clone)]
enum Change {
    Hung { parent: u32, child: u32, sibling: u32 },
    United { into: u32, from: u32, label: u32 },
    State,
}

/// A moment to return to.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize, usize);

/// The prefix tree, with the nodes that some decisions force together made one.
#[derive(Clone)]
pub(super) struct Hypothesis {
    pub symbols: u32,
    pub mealy: bool,
    pub max_errors: usize,
    /// Nodes that are known to be in different states.
    pub states: Vec<u32>,
    nodes: Vec<Node>,
    edges: Edges,
    signatures: Vec<Signature>,
    /// Under a budget, how many words give each node each label.
    tallies: Vec<Vec<(Label, isize)>>,
    /// The words that must be wrong whatever label each node takes.
    errors: usize,
    changes: Vec<Change>,
    /// For each union, the signature that it replaced.
    replaced: Vec<Signature>,
    pending: Vec<(u32, u32)>,
}

impl Hypothesis {
    pub fn new(kind: Kind, symbols: usize, words: &[Word], max_errors: usize) -> Self {
        let mealy = kind == Kind::Mealy;
        let width = symbols << usize::from(mealy);
        let length: usize = words.iter().map(|word| word.symbols.len()).sum();
        let dense = width <= 8 || length.saturating_mul(width) <= 1 << 24;
        let mut tree = Hypothesis {
            symbols: symbols as u32,
            mealy,
            max_errors,
            states: vec![ROOT],
            nodes: vec![Node::default(), Node { is_state: true, ..Node::default() }],
            edges: if dense { Edges::Dense(vec![NONE; 2 * width], width) } else { Edges::Sparse(FxHashMap::default()) },
            signatures: vec![Signature::default(); 2],
            tallies: vec![Vec::new(); 2],
            errors: 0,
            changes: Vec::new(),
            replaced: Vec::new(),
            pending: Vec::new(),
        };
        let mut path = vec![ROOT];
        for word in words {
            path.truncate(1);
            for (length, label) in word.observations() {
                while path.len() + usize::from(mealy) <= length {
                    path.push(tree.extend(path[path.len() - 1], word.symbols[path.len() - 1]));
                }
                let last = path[path.len() - 1];
                let holder = if mealy { tree.extend(last, tree.symbols + word.symbols[length - 1]) } else { last };
                if max_errors > 0 {
                    tree.count(holder, label, 1);
                } else if tree.nodes[holder as usize].label == NONE {
                    tree.nodes[holder as usize].label = label + 1;
                    // Each suffix has a number of its own, which grows with its length.
                    let mut suffix = 0;
                    for depth in (0..=length).rev() {
                        let node = if depth == length { holder } else { path[depth] };
                        let Some(bits) = tree.signatures[node as usize][label as usize % 2].get_mut(suffix / 64) else {
                            break;
                        };
                        *bits |= 1 << (suffix % 64);
                        suffix =
                            suffix * symbols + 1 + word.symbols.get(depth.wrapping_sub(1)).map_or(0, |&s| s as usize);
                    }
                }
            }
        }
        tree.errors = (0..tree.tallies.len()).map(|node| tree.wrong(node as u32)).sum();
        tree
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The child of a node, which is made if there is none. For use before any decision.
    pub fn extend(&mut self, node: u32, column: u32) -> u32 {
        self.child(node, column).unwrap_or_else(|| {
            let child = self.nodes.len() as u32;
            self.nodes.push(Node { column, ..Node::default() });
            self.signatures.push(Signature::default());
            self.tallies.extend((self.max_errors > 0).then(Vec::new));
            if let Edges::Dense(table, width) = &mut self.edges {
                table.resize(table.len() + *width, NONE);
            }
            self.hang(node, child);
            child
        })
    }

    #[inline(always)]
    pub fn child(&self, node: u32, column: u32) -> Option<u32> {
        match &self.edges {
            Edges::Dense(table, width) => Some(table[node as usize * width + column as usize]),
            Edges::Sparse(table) => table.get(&(node, column)).copied(),
        }
        .filter(|&child| child != NONE)
    }

    /// The node that stands for all that `node` has been made one with.
    #[inline(always)]
    pub fn find(&self, mut node: u32) -> u32 {
        while self.nodes[node as usize].leader != NONE {
            node = self.nodes[node as usize].leader;
        }
        node
    }

    /// The label that the sample gives a word, if there is no budget. For use before any decision.
    pub fn label(&self, word: &[u32]) -> Option<Label> {
        let mut node = ROOT;
        for (index, &symbol) in word.iter().enumerate() {
            let offset = if self.mealy && index + 1 == word.len() { self.symbols } else { 0 };
            node = self.child(node, Some(symbol).filter(|&symbol| symbol < self.symbols)? + offset)?;
        }
        self.label_of(node)
    }

    pub fn label_of(&self, node: u32) -> Option<Label> {
        self.nodes[node as usize].label.checked_sub(1)
    }

    /// Makes a node the next state, unless it is a state already.
    pub fn promote(&mut self, node: u32) -> bool {
        let node = self.find(node);
        let is_new = !std::mem::replace(&mut self.nodes[node as usize].is_state, true);
        if is_new {
            self.states.push(node);
            self.changes.push(Change::State);
        }
        is_new
    }

    /// Whether no automaton puts the two nodes in one state.
    #[inline(always)]
    pub fn conflict(&mut self, one: u32, other: u32) -> bool {
        self.differ(one, other) || {
            let mark = self.mark();
            let united = self.unite(one, other);
            self.undo(mark);
            !united
        }
    }

    /// Makes two nodes one, and so their children on each symbol. Returns false if that joins two
    /// states or breaks the error budget. Either way, only an undo takes it back.
    pub fn unite(&mut self, one: u32, other: u32) -> bool {
        self.pending.clear();
        self.pending.push((one, other));
        let mut next = 0;
        while let Some(&(one, other)) = self.pending.get(next) {
            next += 1;
            let (mut into, mut from) = (self.find(one), self.find(other));
            if into == from {
                continue;
            }
            if self.nodes[from as usize].is_state {
                (into, from) = (from, into);
            }
            let (held, given) = (self.nodes[into as usize], self.nodes[from as usize]);
            if given.is_state || (held.label != given.label && held.label.min(given.label) != NONE) {
                return false;
            }
            self.changes.push(Change::United { into, from, label: held.label });
            self.nodes[from as usize].leader = into;
            self.nodes[into as usize].label = held.label.max(given.label);
            if self.max_errors == 0 {
                let (more, signature) = (self.signatures[from as usize], &mut self.signatures[into as usize]);
                self.replaced.push(*signature);
                signature.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(bits, more)| *bits |= more);
            } else if !self.tallies[from as usize].is_empty() {
                self.errors -= self.wrong(into) + self.wrong(from);
                self.transfer(into, from, 1);
                self.errors += self.wrong(into);
                if self.errors > self.max_errors {
                    return false;
                }
            }
            let mut child = given.first;
            while child != NONE {
                let Node { sibling, column, .. } = self.nodes[child as usize];
                match self.child(into, column) {
                    Some(own) if self.differ(self.find(own), child) => return false,
                    Some(own) => self.pending.push((own, child)),
                    None => {
                        self.changes.push(Change::Hung { parent: into, child, sibling });
                        self.hang(into, child);
                    }
                }
                child = sibling;
            }
        }
        true
    }

    pub fn mark(&self) -> Mark {
        Mark(self.changes.len(), self.errors)
    }

    pub fn undo(&mut self, Mark(changes, errors): Mark) {
        self.errors = errors;
        while self.changes.len() > changes {
            match self.changes.pop().expect("a change") {
                Change::Hung { parent, child, sibling } => {
                    self.nodes[parent as usize].first =
                        std::mem::replace(&mut self.nodes[child as usize].sibling, sibling);
                    self.set_edge(parent, self.nodes[child as usize].column, NONE);
                }
                Change::United { into, from, label } => {
                    (self.nodes[from as usize].leader, self.nodes[into as usize].label) = (NONE, label);
                    match self.replaced.pop() {
                        Some(signature) => self.signatures[into as usize] = signature,
                        None => self.transfer(into, from, -1),
                    }
                }
                Change::State => self.nodes[self.states.pop().expect("a state") as usize].is_state = false,
            }
        }
    }

    /// Whether some short suffix has an even label after one node and an odd label after the other.
    #[inline(always)]
    fn differ(&self, one: u32, other: u32) -> bool {
        if self.max_errors > 0 {
            return false;
        }
        let ([even, odd], [other_even, other_odd]) = (&self.signatures[one as usize], &self.signatures[other as usize]);
        (0..even.len()).fold(0, |common, word| common | even[word] & other_odd[word] | odd[word] & other_even[word])
            != 0
    }

    #[inline(always)]
    fn hang(&mut self, parent: u32, child: u32) {
        self.nodes[child as usize].sibling = std::mem::replace(&mut self.nodes[parent as usize].first, child);
        self.set_edge(parent, self.nodes[child as usize].column, child);
    }

    #[inline(always)]
    fn set_edge(&mut self, node: u32, column: u32, child: u32) {
        match &mut self.edges {
            Edges::Dense(table, width) => table[node as usize * *width + column as usize] = child,
            Edges::Sparse(table) if child == NONE => drop(table.remove(&(node, column))),
            Edges::Sparse(table) => drop(table.insert((node, column), child)),
        }
    }

    /// Adds the tally of `from` to that of `into`, or with a `sign` of -1 takes it away.
    fn transfer(&mut self, into: u32, from: u32, sign: isize) {
        for position in 0..self.tallies[from as usize].len() {
            let (label, words) = self.tallies[from as usize][position];
            self.count(into, label, sign * words);
        }
    }

    fn count(&mut self, node: u32, label: Label, words: isize) {
        let tally = &mut self.tallies[node as usize];
        match tally.iter_mut().find(|entry| entry.0 == label) {
            Some(entry) => entry.1 += words,
            None => tally.push((label, words)),
        }
    }

    /// The words of a node that do not have its commonest label.
    fn wrong(&self, node: u32) -> usize {
        let words = self.tallies[node as usize].iter().map(|entry| entry.1 as usize);
        words.clone().sum::<usize>() - words.max().unwrap_or(0)
    }
}

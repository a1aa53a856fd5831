//! Looking ahead by colouring nodes that lie far below the blue ones.
//!
//! In a trace every prefix has a label, so a node deep in the tree can conflict with all the reds
//! long before it turns blue. Such nodes that also conflict with each other need a new state each.

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::propagator::Propagator;
use crate::automaton::State;
use crate::bits::members;
use crate::merging::{Mark, Merger, Node, PrefixTree};
use crate::proof::Transcript;

const WORDS: usize = 8;

/// A set of probes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(64))]
struct Set([u64; WORDS]);

impl Set {
    const NONE: Set = Set([0; WORDS]);
    const ALL: Set = Set([u64::MAX; WORDS]);

    #[inline(always)]
    fn with(mut self, other: Set, operation: impl Fn(u64, u64) -> u64) -> Set {
        (0..WORDS).for_each(|word| self.0[word] = operation(self.0[word], other.0[word]));
        self
    }

    #[inline(always)]
    fn or(self, other: Set) -> Set {
        self.with(other, |a, b| a | b)
    }

    #[inline(always)]
    fn and(self, other: Set) -> Set {
        self.with(other, |a, b| a & b)
    }

    #[inline(always)]
    fn without(self, other: Set) -> Set {
        self.with(other, |a, b| a & !b)
    }

    /// The probes of `among` that come just before one of these in the same word of the set.
    #[inline(always)]
    fn parents(self, among: Set) -> Set {
        self.with(among, |a, b| a >> 1 & b)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    fn first(self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    #[inline(always)]
    fn each(self, mut visit: impl FnMut(usize)) {
        (0..WORDS).for_each(|word| members(self.0[word]).for_each(|bit| visit(64 * word + bit)));
    }

    #[inline(always)]
    fn find(self, test: impl Fn(usize) -> bool) -> Option<usize> {
        (0..WORDS).find_map(|word| members(self.0[word]).map(|bit| 64 * word + bit).find(|&probe| test(probe)))
    }

    #[inline(always)]
    fn contains(&self, probe: usize) -> bool {
        self.0[probe / 64] >> (probe % 64) & 1 == 1
    }

    fn insert(&mut self, probe: usize) {
        self.0[probe / 64] |= 1 << (probe % 64);
    }
}

/// Some hundreds of nodes, the probes, and for every node those that it is known to conflict with.
///
/// The probes are whole paths of the tree, one after another, so a shift steps along all at once.
pub(super) struct Probes {
    nodes: Vec<Node>,
    /// By symbol, the probes whose child on it is the next probe.
    steps: Vec<Set>,
    /// By node of the hypothesis.
    conflicts: Vec<Set>,
    /// By probe, its conflicts in the unfolded tree.
    neighbours: Box<[Set; 64 * WORDS]>,
    trail: Vec<(Node, Set)>,
    /// How far the merger had come when `conflicts` were last brought up to date.
    seen: Mark,
    /// The conflicts of each red, and of each state that a probe calls for.
    colours: Vec<Set>,
    /// The probes that fit no red nor each other.
    homeless: Vec<usize>,
    /// By round and then colour, the probes that had no other.
    forced: Vec<Set>,
    /// After a failure, the probes with no colour left. None, if the homeless were too many.
    colourless: Set,
    work: u64,
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn propagate(probes: &mut Probes, merger: &Merger, states: usize) -> bool {
    probes.catch_up(merger);
    probes.can_colour(states)
}

impl Propagator for Probes {
    fn propagate(&mut self, merger: &Merger, states: usize) -> bool {
        propagate(self, merger, states)
    }

    /// Each homeless probe is a new state, and each forced one goes to the only state that it has left.
    fn explain(&mut self, merger: &Merger, proof: &mut Transcript) {
        let Some(last) = self.colourless.first() else {
            return proof.clique(self.homeless.iter().map(|&probe| self.nodes[probe]));
        };
        let reds = merger.reds().len();
        let state = |colour| if colour < reds { reds - 1 - colour } else { colour } as State;
        let forced = self.reasons(merger, last).into_iter().map(|(place, probe)| (probe, place % self.colours.len()));
        let mut splits = 1;
        for (probe, colour) in self.homeless.iter().copied().zip(reds..).chain(forced) {
            proof.open_node(self.nodes[probe]);
            proof.descend(state(colour));
            splits += 1;
        }
        proof.open_node(self.nodes[last]);
        (0..splits).for_each(|_| proof.close(&[]));
    }

    fn checkpoint(&self) -> usize {
        self.trail.len()
    }

    fn undo(&mut self, checkpoint: usize, merger: Mark) {
        for (node, before) in self.trail.drain(checkpoint..).rev() {
            self.conflicts[node as usize] = before;
        }
        self.seen = merger;
    }

    fn work(&self) -> u64 {
        self.work
    }
}

impl Probes {
    /// `merger` must be at the root of the search.
    pub fn new(merger: &Merger) -> Self {
        let tree = merger.tree();
        let probes = paths(tree);
        let mut steps = vec![Set::NONE; tree.symbols()];
        for (probe, pair) in probes.windows(2).enumerate().filter(|(_, pair)| tree.parent(pair[1]) == pair[0]) {
            steps[tree.column(pair[1]) as usize].insert(probe);
        }
        // A label belongs to a state itself, or to one of its Mealy outputs.
        let slot = |node| (!tree.is_state(node)).then(|| tree.column(node));
        let mut labelled: FxHashMap<_, Set> = FxHashMap::default();
        for (probe, &node) in probes.iter().enumerate() {
            for holder in tree.children(node).filter(|&child| !tree.is_state(child)).chain([node]) {
                if let Some(label) = tree.label(holder) {
                    labelled.entry((slot(holder), None)).or_default().insert(probe);
                    labelled.entry((slot(holder), Some(label))).or_default().insert(probe);
                }
            }
        }
        let mut conflicts = vec![Set::NONE; tree.capacity()];
        for node in tree.nodes().rev() {
            let having = |label| labelled.get(&(slot(node), label)).copied().unwrap_or_default();
            let own = having(None).without(having(tree.label(node)));
            conflicts[node as usize] = tree.children(node).fold(own, |set, child| {
                let below = conflicts[child as usize];
                set.or(steps.get(tree.column(child) as usize).map_or(below, |&among| below.parents(among)))
            });
        }
        Probes {
            neighbours: Box::new(std::array::from_fn(|probe| {
                probes.get(probe).map_or(Set::NONE, |&node| conflicts[node as usize])
            })),
            nodes: probes,
            steps,
            conflicts,
            trail: Vec::new(),
            seen: merger.mark(),
            colours: Vec::new(),
            homeless: Vec::new(),
            forced: Vec::new(),
            colourless: Set::NONE,
            work: 4 * tree.capacity() as u64,
        }
    }

    #[inline(always)]
    fn add(&mut self, node: Node, more: Set) {
        let held = &mut self.conflicts[node as usize];
        self.trail.push((node, *held));
        *held = held.or(more);
    }

    /// A node takes on the conflicts of those folded into it, and a red those that its children imply.
    #[inline(always)]
    fn catch_up(&mut self, merger: &Merger) {
        let before = self.trail.len();
        for (into, from) in merger.united_since(std::mem::replace(&mut self.seen, merger.mark())) {
            self.add(into, self.conflicts[from as usize]);
        }
        self.colours.clear();
        for &red in merger.reds().iter().rev() {
            let mut implied = Set::NONE;
            merger.each_child(red, |symbol, child| {
                implied = implied.or(self.conflicts[child as usize].parents(self.steps[symbol as usize]));
            });
            self.add(red, implied);
            self.colours.push(self.conflicts[red as usize]);
        }
        self.work += 5 + (self.trail.len() - before) as u64 / 2;
    }

    /// Gives a colour to each of a clique of probes that fit no red. If that leaves no colour
    /// spare, it colours every probe that has one choice, until one has none or all have two.
    #[inline(always)]
    fn can_colour(&mut self, states: usize) -> bool {
        let mut homeless = self.colours.iter().fold(Set::ALL, |set, &colour| set.and(colour));
        self.homeless.clear();
        self.forced.clear();
        while let Some(probe) = homeless.first() {
            self.homeless.push(probe);
            if self.colours.len() == states {
                self.colourless = Set::NONE;
                return false;
            }
            self.colours.push(self.neighbours[probe]);
            homeless = homeless.and(self.neighbours[probe]);
        }
        let mut coloured = Set::NONE;
        while self.colours.len() == states {
            let (mut one, mut two) = (Set::NONE, Set::NONE);
            for &colour in &self.colours {
                (one, two) = (one.or(Set::ALL.without(colour)), two.or(one.without(colour)));
            }
            if one != Set::ALL {
                self.colourless = Set::ALL.without(one);
                return false;
            }
            let forced = one.without(two).without(coloured);
            if forced.is_empty() {
                break;
            }
            coloured = coloured.or(forced);
            for colour in &mut self.colours {
                let mut held = *colour;
                self.forced.push(forced.without(held));
                forced.without(held).each(|probe| held = held.or(self.neighbours[probe]));
                *colour = held;
            }
            self.work += 2 * states as u64;
        }
        true
    }

    /// The forced probes that it takes to leave `last` no colour, each after its place in `forced`, in order.
    fn reasons(&self, merger: &Merger, last: usize) -> Vec<(usize, usize)> {
        let of_reds = merger.reds().iter().rev().map(|&red| &self.conflicts[red as usize]);
        let at_first = of_reds.chain(self.homeless.iter().map(|&probe| &self.neighbours[probe]));
        let colours = self.colours.len();
        let (mut needed, mut seen, mut next) = (vec![(self.forced.len(), last)], Set::NONE, 0);
        while let Some(&(place, probe)) = needed.get(next) {
            next += 1;
            for (colour, _) in at_first.clone().enumerate().filter(|(_, conflicts)| !conflicts.contains(probe)) {
                let rules_out = |other: usize| self.neighbours[other].contains(probe);
                let mut earlier = (colour..place - place % colours).step_by(colours);
                // Nothing rules out the probe's own colour.
                let reason = earlier.find_map(|place| Some((place, self.forced[place].find(rules_out)?)));
                if let Some((place, other)) = reason.filter(|reason| !seen.contains(reason.1)) {
                    seen.insert(other);
                    needed.push((place, other));
                }
            }
        }
        needed.swap_remove(0);
        needed.sort_unstable();
        needed
    }
}

/// As many nodes as a set holds: paths that follow the heaviest child, from the top of the tree down.
fn paths(tree: &PrefixTree) -> Vec<Node> {
    let states = |node| tree.children(node).filter(|&child| tree.is_state(child));
    let heaviest = |&node: &Node| states(node).max_by_key(|&child| tree.weight(child));
    let heads = tree.nodes().flat_map(|node| {
        let first = heaviest(&node);
        states(node).filter(move |&child| Some(child) != first)
    });
    let path = |head| std::iter::successors(Some(head), heaviest);
    tree.nodes().take(1).chain(heads).flat_map(path).take(64 * WORDS).collect()
}

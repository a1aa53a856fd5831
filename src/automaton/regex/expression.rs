//! Regular expressions that simplify themselves as they are built. Equal ones are stored once.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::sample::{Alphabet, Symbol};

/// The position of an expression among the [`Expressions`].
pub(super) type Id = u32;

/// Matches no word.
pub(super) const NOTHING: Id = 0;
/// Matches the empty word.
pub(super) const EMPTY: Id = 1;

/// What a symbol or a class costs a reader. The costs of the operators are set against it.
pub(super) const SYMBOL_COST: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// Any one of these symbols, which are sorted.
    Set(Vec<Symbol>),
    Sequence(Vec<Id>),
    /// Between branches that are sorted.
    Choice(Vec<Id>),
    /// From a least to a most number of times.
    Repeat(Id, usize, Option<usize>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// How much there is to read.
    pub cost: usize,
    /// The symbols and classes, with each repeat written out as a matcher does.
    pub written_out: usize,
    /// The levels of its syntax tree, groups included.
    pub depth: usize,
}

pub(super) struct Expressions<'a> {
    pub alphabet: &'a Alphabet,
    nodes: IndexMap<Node, Size, FxBuildHasher>,
    /// How many parts have been handled: a clock that runs alike on every machine.
    pub work: usize,
}

impl<'a> Expressions<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Self {
        let nodes = [Node::Set(vec![]), Node::Sequence(vec![])].map(|node| (node, Size::default()));
        Expressions { alphabet, nodes: nodes.into_iter().collect(), work: 0 }
    }

    pub fn node(&self, id: Id) -> &Node {
        self.nodes.get_index(id as usize).expect("a stored expression").0
    }

    pub fn size(&self, id: Id) -> Size {
        self.nodes[id as usize]
    }

    fn store(&mut self, node: Node) -> Id {
        let together = |parts: &[Id], cost, levels| {
            parts.iter().map(|&part| self.size(part)).fold(Size { cost, written_out: 0, depth: 0 }, |sum, part| Size {
                cost: sum.cost.saturating_add(part.cost),
                written_out: sum.written_out.saturating_add(part.written_out),
                depth: sum.depth.max(part.depth + levels),
            })
        };
        let (size, parts) = match &node {
            Node::Set(symbols) => {
                let is_long = |&&symbol: &&Symbol| self.alphabet.members(symbol)[0].chars().nth(1).is_some();
                let long = symbols.iter().filter(is_long).count();
                let pieces = long + usize::from(long < symbols.len());
                (Size { cost: SYMBOL_COST * pieces, written_out: pieces, depth: 4 }, symbols.len())
            }
            Node::Sequence(parts) => (together(parts, 0, 1), parts.len()),
            Node::Choice(branches) => (together(branches, branches.len(), 2), branches.len()),
            &Node::Repeat(body, least, most) => {
                let is_grouped = matches!(self.node(body), Node::Sequence(_) | Node::Repeat(..));
                let size = together(&[body], if least == 0 { 2 } else { 0 }, 1 + usize::from(is_grouped));
                // Of two that are as long, the one with less under a star is the easier to follow.
                let starred = usize::from(most.is_none() && matches!(self.node(body), Node::Choice(_)));
                let written_out = size.written_out.saturating_mul(most.unwrap_or(least.max(1)));
                (Size { cost: size.cost + starred, written_out, ..size }, 1)
            }
        };
        self.work += 8 + parts;
        self.nodes.insert_full(node, size).0 as Id
    }

    /// The parts of a sequence, or anything else as the only part.
    fn parts(&self, id: Id) -> Vec<Id> {
        if let Node::Sequence(parts) = self.node(id) { parts.clone() } else { vec![id] }
    }

    /// The body and the counts of a repeat, or anything else as taken once.
    fn counted(&self, id: Id) -> (Id, usize, Option<usize>) {
        if let Node::Repeat(body, least, most) = *self.node(id) { (body, least, most) } else { (id, 1, Some(1)) }
    }

    pub fn set(&mut self, mut symbols: Vec<Symbol>) -> Id {
        symbols.sort_unstable();
        symbols.dedup();
        self.store(Node::Set(symbols))
    }

    pub fn repeat(&mut self, body: Id, least: usize, most: Option<usize>) -> Id {
        match self.counted(body) {
            _ if body == EMPTY || most == Some(0) => EMPTY,
            _ if body == NOTHING => [EMPTY, NOTHING][least.min(1)],
            _ if (least, most) == (1, Some(1)) => body,
            // The counts multiply where they leave no gap.
            (inner, fewest, utmost) if inner != body && (fewest <= 1 || most == Some(least)) => {
                self.repeat(inner, fewest * least, utmost.zip(most).map(|(a, b)| a * b))
            }
            _ => self.store(Node::Repeat(body, least, most)),
        }
    }

    pub fn sequence(&mut self, pieces: &[Id]) -> Id {
        if pieces.contains(&NOTHING) {
            return NOTHING;
        }
        let mut parts = Vec::new();
        for &piece in pieces {
            self.parts(piece).into_iter().for_each(|part| self.append(&mut parts, part));
        }
        if let [only] = parts[..] { only } else { self.store(Node::Sequence(parts)) }
    }

    /// Adds a part to a sequence, and counts it together with the parts before it if it repeats them.
    fn append(&mut self, parts: &mut Vec<Id>, mut part: Id) {
        while let Some(&last) = parts.last() {
            let ((body, least, most), (before, fewest, utmost)) = (self.counted(part), self.counted(last));
            if body == before {
                // x* x is x+.
                parts.pop();
                part = self.repeat(body, least + fewest, most.zip(utmost).map(|(a, b)| a + b));
            } else if let Node::Sequence(inner) = self.node(body)
                && parts.ends_with(inner)
            {
                // xy (xy)* is (xy)+.
                parts.truncate(parts.len() - inner.len());
                part = self.repeat(body, least + 1, most.map(|most| most + 1));
            } else if let Node::Sequence(inner) = self.node(before)
                && inner[0] == part
            {
                // (xy)* x is x (yx)*, which is how people write a list, and which a y may then join.
                let turned = [&inner[1..], &[part]].concat();
                let turned = self.sequence(&turned);
                parts.pop();
                self.append(parts, part);
                part = self.repeat(turned, fewest, utmost);
            } else {
                break;
            }
        }
        parts.push(part);
    }

    pub fn choice(&mut self, options: &[Id]) -> Id {
        let mut pending: Vec<_> = options.iter().copied().filter(|&option| option != NOTHING).collect();
        if pending.len() < 2 {
            return pending.pop().unwrap_or(NOTHING);
        }
        let (mut branches, mut is_optional) = (Vec::new(), false);
        while let Some(option) = pending.pop() {
            match *self.node(option) {
                _ if option == EMPTY => is_optional = true,
                Node::Choice(ref inner) => pending.extend(inner),
                Node::Repeat(body, 0, most) => {
                    is_optional = true;
                    pending.push(self.repeat(body, 1, most));
                }
                _ => branches.push(option),
            }
        }
        loop {
            branches.sort_unstable();
            branches.dedup();
            let before = branches.len();
            branches = self.factored(branches, false);
            branches = self.factored(branches, true);
            branches = self.with_sets_joined(branches);
            if branches.len() == before {
                break;
            }
        }
        branches.sort_unstable();
        let choice = match branches[..] {
            [] => NOTHING,
            [only] => only,
            _ => self.store(Node::Choice(branches)),
        };
        self.repeat(choice, usize::from(!is_optional), Some(1))
    }

    fn with_sets_joined(&mut self, mut branches: Vec<Id>) -> Vec<Id> {
        let mut symbols = Vec::new();
        branches.retain(|&branch| {
            let Node::Set(set) = self.node(branch) else { return true };
            symbols.extend(set);
            false
        });
        branches.extend((!symbols.is_empty()).then(|| self.set(symbols)));
        branches
    }

    /// The branches, with those that start alike, or end alike, made one: xy|xz is x(y|z).
    fn factored(&mut self, branches: Vec<Id>, at_end: bool) -> Vec<Id> {
        let mut groups: IndexMap<Id, Vec<Id>, FxBuildHasher> = IndexMap::default();
        self.work += branches.len();
        for branch in branches {
            let outer = match self.node(branch) {
                Node::Sequence(parts) => parts[if at_end { parts.len() - 1 } else { 0 }],
                _ => branch,
            };
            let (body, least, _) = self.counted(outer);
            groups.entry(if least > 0 { body } else { outer }).or_default().push(branch);
        }
        groups
            .into_values()
            .map(|group| if let [only] = group[..] { only } else { self.factor(&group, at_end) })
            .collect()
    }

    /// The choice between branches whose outer parts are equal, or repeat one body at least once.
    fn factor(&mut self, group: &[Id], at_end: bool) -> Id {
        let turned = |mut parts: Vec<Id>| {
            if at_end {
                parts.reverse();
            }
            parts
        };
        let mut rests: Vec<_> = group.iter().map(|&branch| turned(self.parts(branch))).collect();
        let is_shared = |&at: &usize| rests.iter().all(|rest| rest.get(at) == Some(&rests[0][at]));
        let shared = (0..rests[0].len()).take_while(is_shared).count();
        let mut common = rests[0][..shared].to_vec();
        rests.iter_mut().for_each(|rest| drop(rest.drain(..shared)));
        if shared == 0 {
            let taken = rests.iter().map(|rest| self.counted(rest[0]).1).min().expect("two branches");
            common.push(self.repeat(self.counted(rests[0][0]).0, taken, Some(taken)));
            for rest in &mut rests {
                let (body, least, most) = self.counted(rest[0]);
                rest[0] = self.repeat(body, least - taken, most.map(|most| most - taken));
            }
        }
        let rests: Vec<_> = rests.into_iter().map(|rest| self.sequence(&turned(rest))).collect();
        common.push(self.choice(&rests));
        self.sequence(&turned(common))
    }

    /// The expression with each long run of one phrase as a counted repeat. That comes last, since it hides
    /// the parts that branches share.
    pub fn with_runs_counted(&mut self, id: Id) -> Id {
        self.count_runs(id, &mut FxHashMap::default())
    }

    fn count_runs(&mut self, id: Id, done: &mut FxHashMap<Id, Id>) -> Id {
        const LONGEST_PHRASE: usize = 16;
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let node = self.node(id).clone();
        let mut all = |parts: Vec<Id>| parts.into_iter().map(|part| self.count_runs(part, done)).collect::<Vec<_>>();
        let counted = match node {
            Node::Set(_) => id,
            Node::Repeat(body, least, most) => {
                let body = all(vec![body])[0];
                self.repeat(body, least, most)
            }
            Node::Choice(branches) => {
                let branches = all(branches);
                self.store(Node::Choice(branches))
            }
            Node::Sequence(parts) => {
                let (parts, mut shorter, mut at) = (all(parts), Vec::new(), 0);
                while at < parts.len() {
                    let rest = &parts[at..];
                    let run = (2..=LONGEST_PHRASE.min(rest.len() / 2)).find_map(|length| {
                        let times = rest.chunks(length).take_while(|chunk| **chunk == rest[..length]).count();
                        let cost: usize = rest[..length].iter().map(|&part| self.size(part).cost).sum();
                        (cost * (times - 1) > 3 * SYMBOL_COST).then_some((length, times))
                    });
                    let (length, times) = run.unwrap_or((1, 1));
                    let phrase = self.sequence(&rest[..length]);
                    shorter.push(self.repeat(phrase, times, Some(times)));
                    at += length * times;
                }
                self.sequence(&shorter)
            }
        };
        done.insert(id, counted);
        counted
    }
}

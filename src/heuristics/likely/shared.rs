//! What the threads of one search have in common.

use std::sync::{Arc, Mutex, MutexGuard};

use fixedbitset::FixedBitSet;

use super::Noise;
use super::champions::Champions;
use super::classes::Usage;
use super::drawing::Background;
use super::hypothesis::Hypothesis;
use super::trie::{Trie, take_in, thinning};
use crate::merging::PrefixTree;

/// The sample, and the best hypotheses so far.
pub(super) struct Shared<'a> {
    pub tree: &'a PrefixTree<'a>,
    pub left_out: FixedBitSet,
    /// With a class for each symbol.
    pub trie: Arc<Trie>,
    pub background: Arc<Background>,
    pub noise: Noise,
    /// Whether no word has two labels.
    pub can_fit: bool,
    pub usage: Usage<'a>,
    champions: Mutex<Champions>,
    /// The same for a part of a large sample, on which each round is much quicker.
    thinned: Mutex<Option<Arc<Shared<'a>>>>,
}

impl<'a> Shared<'a> {
    /// The nodes of the thinned sample. One of over twice as many gets one.
    const THINNED: usize = 20_000;

    pub fn new(tree: &'a PrefixTree<'a>, noise: Noise) -> Arc<Self> {
        let is_large = tree.states() > 2 * Self::THINNED;
        let thinned = is_large.then(|| Self::of_part(tree, noise, thinning(tree, Self::THINNED), None));
        Self::of_part(tree, noise, FixedBitSet::new(), thinned)
    }

    fn of_part(tree: &'a PrefixTree<'a>, noise: Noise, left_out: FixedBitSet, thinned: Option<Arc<Self>>) -> Arc<Self> {
        let trie = Arc::new(Trie::plain(tree, &left_out));
        let (background, usage) = (Arc::new(Background::new(&trie)), Usage::new(tree.sample()));
        let (can_fit, champions) = (tree.unavoidable_errors() == 0, Mutex::new(Champions::new(noise)));
        Arc::new(Shared {
            tree,
            left_out,
            trie,
            background,
            noise,
            can_fit,
            usage,
            champions,
            thinned: Mutex::new(thinned),
        })
    }

    pub fn thinned(&self) -> MutexGuard<'_, Option<Arc<Self>>> {
        self.thinned.lock().expect("no thread has panicked")
    }

    /// This part of the sample with some of the other words that `hypothesis` gets wrong, while it is still a small part.
    pub fn with_counterexamples(&self, hypothesis: &Hypothesis) -> Option<Arc<Self>> {
        let (tree, sample, mut left_out) = (self.tree, self.tree.sample(), self.left_out.clone());
        (self.trie.prefixes.len() < 2 * Self::THINNED).then_some(())?;
        let mut mistakes = hypothesis.automaton(tree).mistakes(sample);
        mistakes.sort_by_key(|mistake| mistake.length);
        let ends = mistakes.iter().map(|mistake| tree.holder(&sample.word(mistake.word).symbols[..mistake.length]));
        take_in(tree, &mut left_out, ends, Self::THINNED / 16);
        (left_out != self.left_out).then(|| Self::of_part(tree, self.noise, left_out, None))
    }

    pub fn champions(&self) -> MutexGuard<'_, Champions> {
        self.champions.lock().expect("no thread has panicked")
    }
}

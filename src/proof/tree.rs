//! A refutation tree as a certificate holds it, and checking one on every core.

use std::sync::mpsc::{self, TrySendError};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::checker::Checker;
use super::hypothesis::Hypothesis;
use super::steps::{self, Parser, Step, TRANSITION};
use crate::sample::{Sample, Symbol};
use crate::{Effort, Result, Stop, runner};

/// Gives the text of a tree, piece by piece, to the function that it is called with.
pub(super) type Text<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&str));

/// What the text of a tree refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Terms {
    /// The hashes of the words that the tree needs, unless it needs them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<u64>,
    /// For each prefix that it names and each of their parents: its name, its parent's, and its last symbol.
    pub prefixes: Vec<[u32; 3]>,
}

/// The refutation of one size, or of a cube.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tree {
    #[serde(flatten)]
    pub(super) terms: Terms,
    pub(super) steps: String,
}

impl Tree {
    /// Says that the tree was found for these words alone.
    pub(super) fn confine(&mut self, part: &Sample) {
        self.terms.words = part.words().map(|word| hash(word.symbols)).collect();
    }

    /// Checks a tree from [`cover`](super::cover), and takes the cubes that came with no tree on trust.
    pub fn check_trusting(&self, sample: &Sample, most_states: usize, max_errors: usize) -> Result<Result<(), String>> {
        self.terms.check(sample, (most_states, max_errors), true, &mut |read| read(&self.steps))
    }
}

/// The upper 53 bits of 64-bit FNV-1a, a symbol at a time: no reader of JSON rounds it.
fn hash(word: &[Symbol]) -> u64 {
    let step = |hash: u64, &symbol| (hash ^ u64::from(symbol)).wrapping_mul(0x100_0000_01b3);
    word.iter().chain(&[0]).fold(0xcbf2_9ce4_8422_2325, step) >> 11
}

/// The text of a tree in format 1, which is a list of numbers and splits only on transitions.
pub(super) fn read_numbers(numbers: &[u32], read: &mut dyn FnMut(&str)) {
    let (mut text, mut is_node) = (Vec::new(), true);
    for numbers in numbers.chunks(1 << 16) {
        text.clear();
        for &number in numbers {
            steps::write(&mut text, if is_node { 4 * u64::from(number) + TRANSITION } else { number.into() });
            is_node = !is_node && number > 0;
        }
        read(str::from_utf8(&text).expect("ASCII"));
    }
}

impl Terms {
    /// Checks the text as it comes. The inner error is a proof that is wrong.
    pub fn check(
        &self,
        sample: &Sample,
        (most_states, max_errors): (usize, usize),
        trusting: bool,
        text: Text,
    ) -> Result<Result<(), String>> {
        // What some of the words refute, all of them refute.
        let wanted: FxHashSet<_> = self.words.iter().collect();
        let words = sample.words().filter(|word| wanted.is_empty() || wanted.contains(&hash(word.symbols)));
        let words: Vec<_> = words.collect();
        let tree = Hypothesis::new(sample.kind(), sample.alphabet().len(), &words, max_errors);
        // A segment starts with the folds that lead to it, which may take a step for every node.
        let length = 256 + tree.size() / 2;
        let mut first = match Checker::new(tree, &words, &self.prefixes, most_states) {
            Ok(checker) => checker,
            Err(why) => return Ok(Err(why)),
        };
        first.trusting = trusting;
        let (threads, failure) = (Effort::default().threads(), OnceLock::new());
        let (sender, receiver) = mpsc::sync_channel::<Vec<Step>>(2 * threads);
        let receiver = Mutex::new(receiver);
        let next = || receiver.lock().expect("no thread has panicked").recv().ok();
        let worker = || {
            let (mut own, first, failure) = (None, &first, &failure);
            move |segment: Vec<Step>| {
                if failure.get().is_none()
                    && let Err(why) = own.get_or_insert_with(|| first.clone()).check(&segment)
                {
                    failure.get_or_init(|| why);
                }
            }
        };
        let read = |_| {
            let (mut parser, mut check) = (Parser::default(), worker());
            let mut share = |segment| {
                if let Err(TrySendError::Full(segment)) = sender.try_send(segment) {
                    check(segment);
                }
            };
            text(&mut |text| {
                if failure.get().is_none()
                    && let Err(why) = parser.read(text.as_bytes(), length, &mut share)
                {
                    failure.get_or_init(|| why);
                }
            });
            drop(sender);
            std::iter::from_fn(next).for_each(check);
            Ok(parser.is_finished())
        };
        let help = |_| {
            std::iter::from_fn(next).for_each(worker());
            Ok(true)
        };
        let finished = runner::run(threads, &Stop::new(), read, help)?[0];
        Ok(failure.into_inner().or((!finished).then(|| "a branch is missing".into())).map_or(Ok(()), Err))
    }
}

//! Each rule of the checker against brute force.

use proptest::prelude::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::brute_force::{problems, problems_of_lengths, seeded};
use super::checker::{Checker, check_labels};
use super::drat::Lemmas;
use super::hypothesis::Hypothesis;
use super::steps::{Parser, Step};
use crate::Sample;
use crate::encoding::Family;
use crate::merging::{PrefixTree, ROOT};

#[allow(dead_code, reason = "the searches' tests use the rest")]
mod brute_force {
    use crate as mindfa;
    include!("../../tests/suite/brute_force.rs");
}

/// Splits on every prefix in turn, and stops wherever the checker lets a random leaf pass.
struct Prover<'a> {
    checker: Checker<'a>,
    names: Vec<u32>,
    random: Pcg64Mcg,
    /// How many cliques and how many completions have passed.
    passed: [usize; 2],
}

impl Prover<'_> {
    fn passes(&self, path: &[Step], leaf: &[Step]) -> bool {
        self.checker.clone().check(&[path, leaf].concat()).is_ok()
    }

    fn refutes(&mut self, path: &[Step], states: u32) -> bool {
        // This passes only in a branch that needs no proof.
        if self.passes(path, &[Step::Clique]) {
            return true;
        }
        let mut name = || self.names[self.random.random_range(0..self.names.len())];
        let mut clique: Vec<_> = (0..1 + name() % 3).map(|_| Step::Member(name())).collect();
        clique.push(Step::Clique);
        let (prefix, number) = (name(), name());
        for (rule, leaf) in [clique, vec![Step::Completions(1 + number)]].iter().enumerate() {
            if self.passes(path, leaf) {
                self.passed[rule] += 1;
                return true;
            }
        }
        if [Step::Prefix(prefix), Step::Transition(number % 8)]
            .iter()
            .any(|&split| self.passes(path, &[split, Step::Close]))
        {
            return true;
        }
        let Some(&next) = self.names.get(path.len() / 2) else { return false };
        (0..=states).all(|target| {
            self.refutes(&[path, &[Step::Prefix(next), Step::Branch(target)]].concat(), states.max(target + 1))
        })
    }
}

/// Whether the checker can be brought to accept that `states` are too few, and how often each leaf passed.
fn prove(sample: &Sample, max_errors: usize, states: usize, seed: u64) -> (bool, [usize; 2]) {
    let (tree, words) = (PrefixTree::with_budget(sample, max_errors).unwrap(), sample.words().collect::<Vec<_>>());
    let nodes = tree.nodes().skip(1).filter(|&node| tree.is_state(node));
    let prefixes: Vec<_> = nodes.map(|node| [node - ROOT, tree.parent(node) - ROOT, tree.column(node)]).collect();
    let (mut names, mut random) = (vec![0], Pcg64Mcg::seed_from_u64(seed));
    names.extend(prefixes.iter().map(|prefix| prefix[0]));
    // A few deep nodes come first, and make cycles below the states.
    let mut deep = names.clone();
    deep.shuffle(&mut random);
    names.splice(..0, deep.into_iter().take(2));
    let hypothesis = Hypothesis::new(sample.kind(), sample.alphabet().len(), &words, max_errors);
    let checker = Checker::new(hypothesis, &words, &prefixes, states).unwrap();
    let mut prover = Prover { checker, names, random, passed: [0; 2] };
    (prover.refutes(&[], 1), prover.passed)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_rules_refute_exactly_the_sizes_that_brute_force_does(
        case in prop_oneof![problems(), problems_of_lengths(2..5)],
        seed in any::<u64>(),
    ) {
        let minimum = case.minimum().0;
        for states in [minimum - 1, minimum] {
            prop_assert_eq!(prove(&case.sample, case.max_errors, states, seed).0, states < minimum);
        }
        prop_assert!(check_labels(&case.sample, minimum, case.max_errors).is_err());
    }
}

#[test]
fn the_random_prover_makes_use_of_each_leaf() {
    let sample = Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]);
    let runs: Vec<_> = (0..40).map(|seed| prove(&sample, 0, 2, seed)).collect();
    assert!(runs.iter().all(|run| run.0) && (0..2).all(|rule| runs.iter().any(|run| run.1[rule] > 0)));
}

#[test]
fn a_clique_must_conflict_pairwise_and_counts_only_the_states_that_conflict_with_all_of_it() {
    // `a`, `b` and `c` conflict pairwise, and the root conflicts with `b` alone. Nothing is known of `d`.
    let sample = Sample::from_strings(["", "a", "ad", "c"], ["b", "cd"]);
    let symbol = |name| sample.alphabet().names().position(|other| other == name).unwrap() as u32;
    let prefixes = [[1, 0, symbol("a")], [2, 0, symbol("b")], [3, 0, symbol("c")], [4, 0, symbol("d")]];
    let words: Vec<_> = sample.words().collect();
    let passes = |members: &[u32], states| {
        let steps: Vec<_> = members.iter().map(|&name| Step::Member(name)).chain([Step::Clique]).collect();
        let mut checker =
            Checker::new(Hypothesis::new(sample.kind(), 4, &words, 0), &words, &prefixes, states).unwrap();
        checker.check(&steps).is_ok()
    };
    assert!(passes(&[1, 2, 3], 2) && passes(&[2], 1) && passes(&[0, 2], 1));
    for (members, states) in
        [(&[1, 2, 3][..], 3), (&[1, 2, 4], 2), (&[1, 2, 2], 2), (&[0, 2], 2), (&[1], 1), (&[1, 2, 9], 2)]
    {
        assert!(!passes(members, states), "{members:?}");
    }
}

/// The proof is long enough to be shared between threads.
#[test]
fn a_false_lemma_is_refused_in_every_thread_s_share() {
    let verify = |proof: String| {
        let lemmas: Lemmas = serde_json::from_value(proof.into()).unwrap();
        lemmas.verify(|sink| {
            [[1, 2], [1, -2], [-1, 2]].iter().for_each(|clause| sink.clause(Family::AtLeastOneColour, clause))
        })
    };
    for before in 0..4 {
        let proof = format!("{}-1 0{}", "1 2 0 ".repeat(before), " ".repeat(1 << 19));
        assert!(verify(proof).unwrap_err().contains(&format!("lemma {} ", before + 1)));
    }
}

/// Wherever a tree is cut, every split is closed once, with all its branches before it.
#[test]
fn each_segment_brings_the_open_splits_along() {
    let text = concat!("A", "BEBDA", "CFA", "DEBKBCCDA", "A");
    for length in [0, 3, 100] {
        let (mut parser, mut closed) = (Parser::default(), Vec::new());
        let mut check = |segment: Vec<Step>| {
            let mut open: Vec<Vec<u32>> = Vec::new();
            for step in segment {
                match step {
                    Step::Transition(_) | Step::Prefix(_) => open.push(Vec::new()),
                    Step::Branch(target) => open.last_mut().unwrap().push(target),
                    Step::Close => closed.extend(open.pop()),
                    _ => {}
                }
            }
        };
        text.as_bytes().chunks(1).for_each(|piece| parser.read(piece, length, &mut check).unwrap());
        assert!(parser.is_finished() && parser.read(b"A", length, &mut check).is_err());
        assert_eq!(closed, [vec![0], vec![], vec![0, 1], vec![0, 1, 2]]);
    }
}

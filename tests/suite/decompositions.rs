//! The smallest DFAs whose intersection fits.

use std::collections::BTreeSet;

use mindfa::{Automaton, Form, Options, Status};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::nfas::labelled;
use crate::support::{all_words, backends, hopeless, letters};

fn options(parts: usize) -> Options {
    let mut options = Options::default();
    (options.demands.form, options.front, options.effort.threads) = (Form::Parts(parts), true, Some(1));
    options
}

/// The sizes on the front, after a replay of each decomposition.
fn front(words: &[(String, bool)], options: &Options) -> Vec<Vec<usize>> {
    let solution = mindfa::solve(&labelled(words), options).unwrap();
    let front = solution.front.as_ref().unwrap();
    assert!(solution.status == Status::Optimal && front.complete);
    for parts in front.decompositions.iter().chain(&solution.parts) {
        assert!(words.iter().all(|(word, label)| parts.iter().all(|part| part.accepts(letters(word))) == *label));
    }
    let sizes = |parts: &Vec<Automaton>| parts.iter().map(Automaton::states).collect::<Vec<_>>();
    let sizes: Vec<_> = front.decompositions.iter().map(sizes).collect();
    assert_eq!(solution.states(), Some(sizes[0].iter().sum()));
    sizes
}

/// For each DFA over `a` and `b` that accepts the accepted words and as little else as it can, the words that it rejects.
fn rejections(words: &[(String, bool)], states: usize) -> BTreeSet<u64> {
    let rejected = |code: usize| {
        let next = |state: usize, symbol: u8| code / states.pow(2 * state as u32 + u32::from(symbol - b'a')) % states;
        let ends: Vec<_> = words.iter().map(|word| word.0.bytes().fold(0, next)).collect();
        let accepting = ends.iter().zip(words).fold(0, |set, (end, word)| set | u32::from(word.1) << end);
        ends.iter().enumerate().fold(0, |set, (word, end)| set | u64::from(accepting >> end & 1 == 0) << word)
    };
    (0..states.pow(2 * states as u32)).map(rejected).collect()
}

#[test]
fn the_front_is_that_of_brute_force() {
    const MOST: usize = 4;
    let mut several = 0;
    for seed in 0..90 {
        let (mut random, parts) = (Pcg64Mcg::seed_from_u64(seed), 1 + seed as usize % 3);
        let share = random.random_range(0.0..0.5);
        let draw = |word| random.random_bool(share).then(|| (word, random.random_bool(0.3)));
        let words: Vec<_> = all_words("ab", 4).into_iter().filter_map(draw).collect();
        let all = words.iter().enumerate().fold(0, |set, (index, word)| set | u64::from(!word.1) << index);
        let largest = |sets: BTreeSet<u64>| -> Vec<u64> {
            sets.iter().copied().filter(|&set| !sets.iter().any(|&other| other != set && other & set == set)).collect()
        };
        let by_size: Vec<_> = (1..=MOST).map(|states| largest(rejections(&words, states))).collect();
        let fits = |sizes: &Vec<usize>| {
            let join = |sets: Vec<u64>, &size: &usize| {
                largest(sets.iter().flat_map(|set| by_size[size - 1].iter().map(move |other| set | other)).collect())
            };
            sizes.iter().fold(vec![0], join).contains(&all)
        };
        let lists = (0..MOST.pow(parts as u32))
            .map(|code| (0..parts).map(|at| code / MOST.pow(at as u32) % MOST + 1).collect());
        let enough: Vec<_> = lists.filter(|sizes: &Vec<_>| sizes.is_sorted()).filter(fits).collect();
        let beats = |one: &Vec<usize>, other: &Vec<usize>| one != other && one.iter().zip(other).all(|(a, b)| a <= b);
        let expected: BTreeSet<_> =
            enough.iter().filter(|sizes| !enough.iter().any(|other| beats(other, sizes))).collect();
        several += usize::from(expected.len() > 1);

        let mut options = options(parts);
        options.effort.threads = Some(1 + seed as usize / 3 % 3);
        options.backend = backends()[seed as usize / 9 % backends().len()];
        let found = front(&words, &options);
        assert_eq!(
            found.iter().filter(|sizes| sizes[parts - 1] <= MOST).collect::<BTreeSet<_>>(),
            expected,
            "{words:?}"
        );
    }
    assert!(several >= 8, "{several}");
}

/// Each of the first symbols occurs an even number of times.
fn parities(symbols: &str, longest: usize) -> Vec<(String, bool)> {
    let label = |word: String| (word.clone(), symbols.chars().all(|symbol| word.matches(symbol).count() % 2 == 0));
    all_words(symbols, longest).into_iter().map(label).collect()
}

#[test]
fn independent_rules_come_apart() {
    let words = parities("abc", 6);
    assert_eq!(front(&words, &options(3)), [[2, 2, 2], [1, 2, 4], [1, 1, 8]]);
    assert_eq!(front(&words, &options(2)), [[2, 4], [1, 8]]);
    let mut options = options(100);
    options.front = false;
    assert_eq!(mindfa::solve(&labelled(&words), &options).unwrap().states(), Some(103));
    options.max_states = Some(102);
    assert_eq!(mindfa::solve(&labelled(&words), &options).unwrap().status, Status::Infeasible);
}

#[test]
fn a_needless_part_has_one_state() {
    for words in [vec![], vec![(String::new(), true)], vec![(String::new(), false)], vec![("ab".into(), false)]] {
        assert_eq!(front(&words, &options(3)), [[1, 1, 1]]);
    }
    assert_eq!(front(&[(String::new(), false), ("a".into(), true)], &options(3)), [[1, 1, 2]]);
}

#[test]
fn a_search_that_is_stopped_has_both_bounds_and_no_front() {
    let mut options = options(2);
    (options.effort.timeout, options.effort.threads) = (Some(0.3), Some(2));
    let solution = mindfa::solve(&hopeless(), &options).unwrap();
    assert!(solution.status == Status::Bounded && solution.lower_bound >= 2 && solution.front.is_none());
}

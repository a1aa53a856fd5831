//! The smallest NFA.

use mindfa::learners::Parameters;
use mindfa::{Algorithm, Effort, Form, Model, Options, Sample, Solution, Status};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{all_words, backends, hopeless};

/// An NFA over `a` and `b` in the bits of a number: the accepting states, then the targets of each state and symbol.
fn accepts(code: u64, states: usize, word: &str) -> bool {
    let field = |index: usize| code >> (index * states) & ((1 << states) - 1);
    let step = |set: u64, symbol: u8| {
        let sources = (0..states).filter(|source| set >> source & 1 == 1);
        sources.fold(0, |next, source| next | field(1 + 2 * source + usize::from(symbol - b'a')))
    };
    word.bytes().fold(1, step) & field(0) != 0
}

pub fn labelled(words: &[(String, bool)]) -> Sample {
    let with = |label| words.iter().filter(move |word| word.1 == label).map(|word| word.0.as_str());
    Sample::from_strings(with(true), with(false))
}

fn options() -> Options {
    let mut options = Options::default();
    (options.demands.form, options.effort.threads) = (Form::Nfa, Some(1));
    options
}

fn solve(sample: &Sample, options: &Options) -> Solution {
    let solution = mindfa::solve(sample, options).unwrap();
    assert!(solution.models().iter().all(|model| matches!(model, Model::Nfa(_)) && model.mistakes(sample).is_empty()));
    solution
}

fn minimum(sample: &Sample, options: &Options) -> usize {
    let solution = solve(sample, options);
    assert_eq!(solution.status, Status::Optimal);
    solution.states().unwrap()
}

#[test]
fn the_minimum_is_that_of_brute_force() {
    let mut sizes = [0; 5];
    for seed in 0..60 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let share = random.random_range(0.0..0.5);
        let draw = |word| random.random_bool(share).then(|| (word, random.random_bool(0.5)));
        let words: Vec<_> = all_words("ab", 4).into_iter().filter_map(draw).collect();
        let fits = |&states: &usize| {
            let mut codes = 0..1 << (states * (2 * states + 1));
            codes.any(|code| words.iter().all(|(word, label)| accepts(code, states, word) == *label))
        };
        let expected = (1..=3).find(fits).unwrap_or(4);
        sizes[expected] += 1;
        let mut options = options();
        options.effort.threads = Some(1 + seed as usize % 3);
        assert_eq!(minimum(&labelled(&words), &options).min(4), expected, "{words:?}");
        options.heuristics.clear();
        options.backend = backends()[seed as usize % backends().len()];
        assert_eq!(minimum(&labelled(&words), &options).min(4), expected, "{words:?}");
    }
    assert!(sizes[1..].iter().all(|&count| count >= 3), "{sizes:?}");
}

#[test]
fn no_size_is_refuted_that_made_the_sample() {
    let mut reached = 0;
    for seed in 0..40 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let code =
            random.random::<u64>() & (random.random::<u64>() | random.random::<u64>()) & random.random::<u64>() | 2;
        let label = |word: String| (word.clone(), accepts(code, 5, &word));
        // The longest make a sample whose words are added as they are needed.
        let words: Vec<_> = all_words("ab", 5 + seed as usize % 5).into_iter().map(label).collect();
        let mut options = options();
        options.heuristics.clear();
        let states = minimum(&labelled(&words), &options);
        assert!(states <= 5, "{seed}");
        reached += usize::from(states >= 4);
    }
    assert!(reached >= 10, "{reached}");
}

/// The fifth symbol from the end is `a`. That takes a DFA 32 states.
fn fifth_from_last() -> Sample {
    let label = |word: String| (word.clone(), word.bytes().rev().nth(4) == Some(b'a'));
    labelled(&all_words("ab", 9).into_iter().map(label).collect::<Vec<_>>())
}

#[test]
fn it_can_be_far_smaller_than_the_dfa_and_keeps_to_the_sizes_asked_for() {
    let (sample, mut options) = (fifth_from_last(), options());
    assert_eq!(minimum(&sample, &options), 6);
    assert_eq!(solve(&sample, &options).nfa, solve(&sample, &options).nfa);
    options.max_states = Some(5);
    assert_eq!(solve(&sample, &options).status, Status::Infeasible);
    (options.min_states, options.max_states) = (8, None);
    let solution = solve(&sample, &options);
    assert!(solution.lower_bound <= 6 && solution.states().unwrap() <= 8);
}

#[test]
fn it_needs_no_sink() {
    let cases: [(&[&str], &[&str], usize); 5] =
        [(&[], &[], 1), (&[""], &[], 1), (&[], &["", "a"], 1), (&["", "aa"], &["b", "ba"], 1), (&["a"], &[""], 2)];
    for (accepted, rejected, states) in cases {
        assert_eq!(minimum(&Sample::from_strings(accepted.to_vec(), rejected.to_vec()), &options()), states);
    }
}

#[test]
fn a_search_that_meets_a_limit_has_both_bounds() {
    let mut options = options();
    (options.effort.timeout, options.effort.threads) = (Some(0.3), Some(2));
    assert_eq!(solve(&hopeless(), &options).status, Status::Bounded);
    (options.effort.timeout, options.memory_limit) = (None, 1 << 20);
    let solution = solve(&fifth_from_last(), &options);
    assert!(solution.lower_bound <= 6 && solution.states().unwrap() >= 6);
    assert!(solution.warnings.iter().any(|warning| warning.contains("memory limit")), "{:?}", solution.warnings);
}

#[test]
fn tabu_and_ga_come_near_the_smallest_nfa_of_random_labels() {
    let mut gaps = [0; 2];
    for seed in 0..4 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let draw = |word| random.random_bool(0.1).then(|| (word, random.random_bool(0.5)));
        let sample = labelled(&all_words("abc", 5).into_iter().filter_map(draw).collect::<Vec<_>>());
        let states = minimum(&sample, &options());
        for (gap, algorithm) in gaps.iter_mut().zip([Algorithm::Tabu, Algorithm::Ga]) {
            let learned = mindfa::learn(&sample, algorithm, &Parameters::default(), &Effort::default()).unwrap();
            assert_eq!(learned.errors, 0);
            *gap += learned.states - states;
        }
    }
    assert!(gaps[0] <= 1 && gaps[1] <= 4, "{gaps:?}");
}

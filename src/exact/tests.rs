//! Whole searches against brute force, with the tuning shrunk until small problems take every path.

use std::collections::HashSet;

use proptest::prelude::*;

use self::brute_force::{problems, problems_of_lengths, seeded};
use super::solve::solve_from;
use super::tuning::Tuning;
use super::*;
use crate::colouring::Problem;
use crate::merging::PrefixTree;
use crate::{Algorithm, ErrorBudget, Generator, Kind, Model, Sample, SampleBuilder};

pub(super) mod brute_force {
    use crate as mindfa;
    include!("../../tests/suite/brute_force.rs");
}

const SHRUNK: Tuning = Tuning {
    smallest_part: 4,
    part_saving: 1,
    head_start: [0, 0],
    turn: [50, 500],
    easy_round: [0, 0],
    smallest_race: 0,
    race_margin: 0.0,
    stride: 1,
    first_nodes: 2,
    counterexamples: 1,
    lcg_trial: 0,
    ..Tuning::USUAL
};

proptest! {
    #![proptest_config(seeded(1500))]

    /// Long words call for completions, and short ones for probes. Unused symbols change the layout of edges.
    #[test]
    fn every_path_finds_the_minimum(
        case in prop_oneof![problems(), problems_of_lengths(2..5), problems_of_lengths(8..30)],
        unused_symbols in prop::sample::select(&[0, 0, 0, 0, 3, 70][..]),
        [always_shares, large, certificate, learners, whole, carried, counts] in any::<[bool; 7]>(),
        threads in 1..4_usize,
    ) {
        let (minimum, mut builder) = (case.minimum().0, SampleBuilder::from(case.sample.clone()));
        let fewest = if case.max_errors > 0 { case.fewest_errors(minimum) } else { 0 };
        (0..unused_symbols).for_each(|symbol| _ = builder.symbol(&format!("unused {symbol}")));
        let sample = builder.build();
        let problem = Problem::new(&sample, case.options().formula.max_errors);
        let large_sample = if large { 0 } else { usize::MAX };
        let most_suffixes = if counts { usize::MAX } else { 0 };
        let tuning = Tuning { always_shares, large_sample, most_suffixes, smallest_part: if whole { 1 << 20 } else { 4 }, ..SHRUNK };
        // With no learner and no first model, a branch that is wrongly pruned shows as a wrong minimum.
        let bare = Tuning { large_sample: usize::MAX, largest_first_model: 0, ..tuning };
        for (engine, tuning) in [(Engine::Csp, bare), (Engine::Sat, bare), (Engine::Auto, tuning)] {
            let mut options = Options { engine, certificate, ..case.options() };
            options.heuristics.retain(|&learner| learners && engine == Engine::Auto && learner != Algorithm::Annealing);
            options.effort.threads = Some(threads);
            // As from an earlier solve: a bound that is true of the whole, and maybe not of a part.
            let known = if carried && engine == Engine::Auto && !certificate { minimum } else { 1 };
            let solution = solve_from(problem, &options, &tuning, &Progress::default(), (known, None)).unwrap();
            prop_assert_eq!((solution.status, solution.states()), (Status::Optimal, Some(minimum)), "{:?}", engine);
            prop_assert_eq!(solution.automaton.unwrap().mistakes(&sample).len(), fewest);
            let proved = ErrorBounds { count: fewest, lower_bound: fewest };
            prop_assert_eq!(solution.errors, (problem.max_errors > 0).then_some(proved));
            prop_assert_eq!(solution.certificate.map(|proof| proof.verify(&sample).unwrap()), options.certificate.then_some(minimum));
        }
        // A sample too large for its tree still gets a model, and no bound that is not true.
        let options = Options { memory_limit: 0, certificate, ..case.options() };
        let solution = solve_from(problem, &options, &tuning, &Progress::default(), (1, None)).unwrap();
        prop_assert_eq!(solution.certificate.map(|proof| proof.verify(&sample).unwrap() >= solution.lower_bound), certificate.then_some(true));
        prop_assert!(solution.lower_bound <= minimum && problem.is_solved_by(&solution.automaton.unwrap()));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    /// The labels are scrambled, so that errors fall slowly with size. The first rounds have too little work to settle any.
    #[test]
    fn the_tradeoff_has_the_fewest_errors_at_each_size(case in problems(), wrong in 0..6_usize, threads in 1..3_usize) {
        let case = brute_force::Problem { sample: Generator::new(1).corrupt(&case.sample, wrong), max_errors: 0 };
        let (sample, mealy) = (&case.sample, case.sample.kind() == Kind::Mealy);
        let largest = if mealy { 3 } else { [6, 6, 3, 2, 2][sample.alphabet().len()] };
        let mut options = Options { tradeoff: true, max_states: Some(largest), ..Options::default() };
        options.effort.threads = Some(threads);
        let (problem, tuning) = (Problem::new(sample, ErrorBudget::Count(0)), Tuning { tradeoff_round: [1, 0], ..SHRUNK });
        let solution = solve_from(problem, &options, &tuning, &Progress::default(), (1, None)).unwrap();
        let fits = &solution.tradeoff.as_ref().unwrap().fits;
        let least = PrefixTree::with_budget(sample, usize::MAX).unwrap().unavoidable_errors();
        for (states, fit) in (1..).zip(fits) {
            let fewest = case.fewest_errors(states);
            prop_assert_eq!((fit.states, fit.errors, fit.lower_bound), (states, fewest, fewest));
            prop_assert!(fit.automaton.states() <= states && fit.automaton.mistakes(sample).len() == fewest);
            prop_assert_eq!(states == fits.len(), states == largest || fewest == least);
        }
        let ends = fits.last().is_some_and(|fit| fit.errors == least);
        let expected = if ends { (Status::Optimal, Some(fits.len())) } else { (Status::Infeasible, None) };
        prop_assert_eq!((solution.status, solution.states()), expected);
    }

    #[test]
    fn both_engines_count_and_list_the_minima(problem in problems()) {
        let (states, count) = problem.minimum();
        for engine in [Engine::Csp, Engine::Sat] {
            let options = Options { engine, heuristics: Vec::new(), ..problem.options() };
            let solution = solve(&problem.sample, &options).unwrap();
            let minima = Minima::new(&problem.sample, &solution, &options).unwrap();
            prop_assert_eq!(minima.count().unwrap(), Some(count.into()));
            let mut listed = Vec::new();
            let finished = minima.for_each(|automaton| {
                listed.push(automaton);
                listed.len() <= 3000
            });
            if finished.unwrap() {
                prop_assert!(listed.iter().all(|automaton| automaton.states() == states));
                let distinct: HashSet<_> = listed.iter().map(|automaton| Model::from(automaton.minimised()).to_json()).collect();
                prop_assert_eq!((listed.len() as u64, distinct.len() as u64), (count, count));
                match minima.next_word().unwrap() {
                    Uniqueness::Differ(word) => {
                        let labels: HashSet<_> = listed.iter().map(|automaton| automaton.label(problem.sample.alphabet().spelt(&word))).collect();
                        prop_assert!(labels.len() > 1);
                    }
                    other => prop_assert_eq!((other, count), (Uniqueness::Unique, 1)),
                }
            }
        }
    }

    #[test]
    fn the_planner_leads_cubes_to_the_minimum_and_refuses_another_budget(problem in problems(), certified in any::<bool>()) {
        let (sample, mut options) = (&problem.sample, problem.options());
        (options.effort.timeout, options.certificate) = (Some(0.0), certified);
        let mut planner = Planner::new(sample, &options).unwrap();
        let search = |cube| [solve_cube(sample, &cube, &Options::default()).unwrap()];
        let [laxer, own] = [1, 0].map(|more| Cube::whole(sample, 1, ErrorBudget::Count(problem.max_errors + more)).unwrap());
        prop_assert!(laxer == own || planner.record(sample, &search(laxer)).is_err());
        while let Some(cube) = planner.next_cube(&[]) {
            planner.record(sample, &search(cube)).unwrap();
        }
        prop_assert_eq!((planner.solution().status, planner.solution().states()), (Status::Optimal, Some(problem.minimum().0)));
        let shown = planner.solution().certificate.as_ref().map(|proof| proof.verify(sample).unwrap());
        prop_assert_eq!(shown, planner.solution().states().filter(|_| certified));
    }

    #[test]
    fn cubes_cover_the_search(problem in problems(), parts in 1..12_usize, certified in any::<bool>()) {
        let (sample, minimum) = (&problem.sample, problem.minimum().0);
        for states in (minimum - 1).max(1)..=minimum {
            let whole = Cube::whole(sample, states, ErrorBudget::Count(problem.max_errors)).unwrap();
            let whole = if certified { whole.certified() } else { whole };
            let cubes = split(sample, &whole, parts).unwrap().into_iter().flat_map(|cube| split(sample, &cube, 2).unwrap());
            let results: Vec<_> = cubes.map(|cube| solve_cube(sample, &cube, &Options::default()).unwrap()).collect();
            let joined = join(sample, &results, None).unwrap();
            prop_assert_eq!((joined.states(), joined.lower_bound), if states < minimum { (None, minimum) } else { (Some(minimum), 1) });
            let shown = joined.certificate.map(|proof| proof.verify(sample).unwrap());
            prop_assert_eq!(shown, (certified && states < minimum).then_some(minimum));
        }
    }
}

#[test]
fn a_contradiction_is_an_error_even_with_no_room_for_the_tree() {
    let (sample, options) =
        (Sample::from_strings(["a", "b"], ["a"]), Options { memory_limit: 0, ..Options::default() });
    for (large_sample, cause) in [(0, "contradict"), (100, "as word 3")] {
        let (problem, tuning) = (Problem::new(&sample, ErrorBudget::Count(0)), Tuning { large_sample, ..SHRUNK });
        let error = solve_from(problem, &options, &tuning, &Progress::default(), (1, None)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

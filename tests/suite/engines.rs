//! The exact engines, against brute force and each other.

use mindfa::{
    Colouring, Cube, Engine, ErrorBudget, Generator, Incremental, Kind, Minima, Options, PrefixTree, Progress, Sample,
    SampleBuilder, Solution, Status, Tradeoff, Verdict,
};
use proptest::prelude::*;

use crate::brute_force::{problems, seeded};
use crate::support::{all_words, backends, hopeless, letters, random_sample, textbook};

fn alone(engine: Engine, mut options: Options) -> Options {
    (options.engine, options.heuristics) = (engine, Vec::new());
    options
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_engine_and_back_end_finds_the_minimum(problem in problems()) {
        let minimum = problem.minimum().0;
        let mut settings = vec![problem.options(), alone(Engine::Csp, problem.options())];
        for backend in backends() {
            settings.push(alone(Engine::Sat, problem.options()));
            settings.last_mut().unwrap().backend = backend;
        }
        for options in settings {
            let solution = mindfa::solve(&problem.sample, &options).unwrap();
            prop_assert_eq!((solution.status, solution.states(), solution.lower_bound), (Status::Optimal, Some(minimum), minimum), "{:?}", options);
            prop_assert!(solution.automaton.unwrap().mistakes(&problem.sample).len() <= problem.max_errors);
        }
    }

    #[test]
    fn a_search_with_no_time_still_gives_a_model(problem in problems()) {
        let mut options = problem.options();
        options.effort.timeout = Some(0.0);
        let automaton = mindfa::solve(&problem.sample, &options).unwrap().automaton.unwrap();
        prop_assert!(automaton.mistakes(&problem.sample).len() <= problem.max_errors);
    }
}

#[test]
fn the_worked_samples_have_their_constraints_minima_and_counts() {
    let expected =
        [(10, [8, 3, 16], 3, "18"), (10, [10, 3, 16], 3, "15"), (9, [6, 5, 12], 2, "1"), (10, [6, 5, 16], 3, "18")];
    for (sample, (nodes, constraints, states, count)) in textbook().iter().zip(expected) {
        let tree = PrefixTree::new(sample).unwrap();
        let colouring = Colouring::new(&tree);
        assert_eq!(tree.nodes().len(), nodes);
        assert_eq!(
            [colouring.global().count(), colouring.propagation().count(), colouring.determinism().count()],
            constraints
        );
        assert_eq!(colouring.conflict_graph(nodes).edges().count(), constraints[0] + constraints[1]);
        let options = Options::default();
        let solution = mindfa::solve(sample, &options).unwrap();
        assert_eq!(solution.states(), Some(states));
        assert_eq!(Minima::new(sample, &solution, &options).unwrap().count().unwrap().unwrap().to_string(), count);
    }
}

#[test]
fn the_worked_samples_have_their_propagated_pairs_and_static_colourings() {
    let expected = [
        ("λ-ab a-aba b-aba", 2),
        ("λ-ab a-aba b-aba", 3),
        ("λ-ab a-b a-ab a-aba ab-bb", 2),
        ("λ-ab a-ab a-bb a-aba aa-aba", 2),
    ];
    for (sample, (pairs, colours)) in textbook().iter().zip(expected) {
        let tree = PrefixTree::new(sample).unwrap();
        let colouring = Colouring::new(&tree);
        let name = |node| {
            Some(sample.alphabet().spelt(&tree.prefix(node)).collect::<String>())
                .filter(|name| !name.is_empty())
                .unwrap_or("λ".into())
        };
        assert_eq!(
            colouring
                .propagation()
                .map(|(one, other)| format!("{}-{}", name(one), name(other)))
                .collect::<Vec<_>>()
                .join(" "),
            pairs
        );
        let edges: Vec<_> = colouring.conflict_graph(10).edges().collect();
        let suffices = |colours: u32| {
            (0..colours.pow(11)).any(|digits| {
                edges
                    .iter()
                    .all(|&(one, other)| digits / colours.pow(one) % colours != digits / colours.pow(other) % colours)
            })
        };
        assert_eq!((1..).find(|&colours| suffices(colours)), Some(colours));
    }
}

#[test]
fn engines_agree_on_samples_that_take_threads_races_and_added_words() {
    for (seed, (states, symbols, words, longest)) in (0..).zip(
        [(11, 2, 500, 12), (10, 2, 110, 10), (5, 2, 120, 20), (5, 5, 300, 5), (4, 12, 500, 3), (3, 80, 900, 2)]
            .repeat(2),
    ) {
        let sample = random_sample(seed, states, symbols, words, longest);
        let minimum = mindfa::solve(&sample, &Options::default()).unwrap().lower_bound;
        assert!(minimum <= states);
        for (engine, threads) in [(Engine::Csp, 1), (Engine::Csp, 4), (Engine::Sat, 1)]
            .into_iter()
            .filter(|setting| setting.0 == Engine::Csp || (seed < 6 && seed != 2 && cfg!(feature = "cadical")))
        {
            let mut options = alone(engine, Options::default());
            options.effort.threads = Some(threads);
            let solution = mindfa::solve(&sample, &options).unwrap();
            assert_eq!(
                (solution.status, solution.states()),
                (Status::Optimal, Some(minimum)),
                "seed {seed}, {engine:?}"
            );
        }
    }
}

#[test]
fn a_large_sample_is_not_judged_by_a_part_of_its_words() {
    let common = random_sample(1, 5, 2, 4000, 14);
    let mut builder = SampleBuilder::from(common.clone());
    // Only the longest word has this symbol, and it needs no further state.
    builder.add(["0"; 20].into_iter().chain(["rare"]), true).unwrap();
    let with_a_rare_symbol = builder.clone().build();
    builder.add(["0"; 20].into_iter().chain(["rare", "rare"]), false).unwrap();
    for sample in [common.clone(), with_a_rare_symbol, builder.build(), random_sample(2, 4, 3, 600, 90)] {
        let mut whole = Options::default();
        whole.certificate = true;
        let [quick, whole] = [Options::default(), whole].map(|options| mindfa::solve(&sample, &options).unwrap());
        assert_eq!((quick.status, quick.states()), (Status::Optimal, whole.states()));
        assert!(quick.automaton.unwrap().mistakes(&sample).is_empty());
    }
    let longest = common.words().max_by_key(|word| word.symbols.len()).unwrap();
    let mut builder = SampleBuilder::from(common.clone());
    builder.add(common.alphabet().spelt(longest.symbols), longest.label() != Some(mindfa::ACCEPT)).unwrap();
    assert!(mindfa::solve(&builder.build(), &Options::default()).unwrap_err().to_string().contains("is labelled"));
}

#[test]
fn there_is_no_limit_at_64_states() {
    let mut generator = Generator::new(3);
    let target = generator.target(Kind::Dfa, 150, 2, 2).unwrap();
    let sample = generator.words(&target, (1 << 17) - 1, 16).unwrap();
    let solution = mindfa::solve(&sample, &alone(Engine::Csp, Options::default())).unwrap();
    assert_eq!((solution.status, solution.automaton.unwrap().minimised()), (Status::Optimal, target));
}

#[test]
fn one_thread_gives_the_same_model_every_time() {
    let sample = random_sample(5, 11, 2, 100, 10);
    let mut options = Options::default();
    options.effort.threads = Some(1);
    let [first, second] = [(); 2].map(|()| mindfa::solve(&sample, &options).unwrap().automaton);
    assert!(first.is_some() && first == second);
}

#[test]
fn a_search_that_runs_out_of_time_gives_both_bounds() {
    let sample = hopeless();
    for (engine, timeout) in [(Engine::Auto, 0.0), (Engine::Auto, 0.3), (Engine::Csp, 0.2), (Engine::Sat, 0.3)] {
        let mut options = Options::default();
        (options.engine, options.effort.timeout) = (engine, Some(timeout));
        let solution = mindfa::solve(&sample, &options).unwrap();
        assert_eq!(solution.status, Status::Bounded);
        assert!(solution.lower_bound < solution.states().unwrap());
        assert!(solution.automaton.unwrap().mistakes(&sample).is_empty());
    }
}

#[test]
fn limits_on_size_claim_only_what_is_proved() {
    let sample = random_sample(2, 7, 2, 1500, 10);
    for engine in [Engine::Csp, Engine::Sat] {
        let solve = |min_states, max_states| {
            let mut options = alone(engine, Options::default());
            (options.min_states, options.max_states) = (min_states, max_states);
            mindfa::solve(&sample, &options).unwrap()
        };
        let too_few = solve(1, Some(6));
        assert_eq!((too_few.status, too_few.lower_bound, too_few.states()), (Status::Infeasible, 7, None));
        assert_eq!(solve(6, Some(7)).status, Status::Optimal);
        assert!(solve(9, None).lower_bound <= 7);
    }
    let mut options = alone(Engine::Csp, Options::default());
    options.min_states = 7;
    let skipped = mindfa::solve(&sample, &options).unwrap();
    assert_eq!((skipped.status, skipped.lower_bound, skipped.states()), (Status::Bounded, 1, Some(7)));
}

#[test]
fn an_engine_steps_aside_at_the_memory_limit() {
    let mut options = Options::default();
    options.memory_limit = 1000;
    let solution = mindfa::solve(&hopeless(), &options).unwrap();
    assert_eq!(solution.status, Status::Bounded);
    assert!(solution.automaton.is_some() && solution.warnings[0].contains("`memory_limit`"));
}

#[test]
fn a_very_long_word_needs_no_deep_stack() {
    let words = [300_000, 300_001].map(|length| "a".repeat(length));
    let sample = Sample::from_strings([&*words[0]], [&*words[1]]);
    let mut options = Options::default();
    options.certificate = true;
    let solution = mindfa::solve(&sample, &options).unwrap();
    assert_eq!((solution.states(), solution.certificate.unwrap().verify(&sample).unwrap()), (Some(2), 2));
}

#[test]
fn the_incremental_solver_agrees_with_fresh_solves_and_drops_a_void_bound() {
    let sample = random_sample(4, 6, 3, 80, 5);
    for max_errors in [ErrorBudget::Count(0), ErrorBudget::Percent(4.0)] {
        let mut options = Options::default();
        options.formula.max_errors = max_errors;
        let mut solver = Incremental::new(SampleBuilder::new(Kind::Dfa), options.clone());
        for word in sample.words() {
            solver.add(sample.alphabet().spelt(word.symbols), word.label() == Some(mindfa::ACCEPT)).unwrap();
            let (solution, fresh) = (solver.solve().unwrap(), mindfa::solve(&solver.sample(), &options).unwrap());
            assert_eq!((solution.status, solution.states()), (Status::Optimal, fresh.states()));
        }
    }
    let mut solver = Incremental::new(SampleBuilder::new(Kind::Dfa), Options::default());
    solver.add(letters("a"), true).unwrap();
    solver.add(letters("a"), false).unwrap();
    assert!(solver.solve().unwrap_err().to_string().contains("as word 2"));
}

#[test]
fn a_bound_that_is_carried_over_is_not_held_against_a_part() {
    let mut solver = Incremental::new(SampleBuilder::new(Kind::Dfa), Options::default());
    all_words("ab", 11).iter().for_each(|word| solver.add(letters(word), true).unwrap());
    for last in ["c", "d"] {
        solver.add(letters(&("a".repeat(12) + last)), false).unwrap();
        let solution = solver.solve().unwrap();
        assert_eq!((solution.status, solution.states()), (Status::Optimal, Some(2)));
    }
}

#[test]
fn each_label_needs_a_state_unless_the_budget_excuses_it() {
    for (kind, max_errors, minimum) in [(Kind::Moore, 0, 300), (Kind::Mealy, 0, 300), (Kind::Moore, 2, 298)] {
        let (mut builder, mut options) = (SampleBuilder::new(kind), Options::default());
        for length in 1..=300 {
            builder.add_trace(vec!["a"; length], [Some(&*length.to_string())]).unwrap();
        }
        (options.formula.max_errors, options.effort.timeout) = (ErrorBudget::Count(max_errors), Some(0.0));
        assert_eq!(mindfa::solve(&builder.build(), &options).unwrap().lower_bound, minimum);
    }
}

#[test]
fn a_budget_is_spent_only_on_labels_that_save_a_state() {
    for seed in 0..6 {
        let clean = random_sample(seed, 6, 2, 500, 10);
        let (noisy, mut options) = (Generator::new(seed).corrupt(&clean, 4), Options::default());
        (options.formula.max_errors, options.certificate) = (ErrorBudget::Count(9), true);
        for (sample, wrong) in [(&clean, 0), (&noisy, 4)] {
            let solution = mindfa::solve(sample, &options).unwrap();
            let (states, errors) = (solution.states().unwrap(), solution.errors.unwrap());
            assert!(errors.is_proved() && (states < 6 || errors.count == wrong), "seed {seed}: {errors:?}");
            assert_eq!(solution.automaton.unwrap().mistakes(sample).len(), errors.count);
            assert_eq!(solution.certificate.unwrap().verify_within(sample, ErrorBudget::Count(9)).unwrap(), states);
        }
    }
}

/// Stops a search as soon as it shows what is `wanted`.
fn solve_until(sample: &Sample, mut options: Options, wanted: impl Fn(&Solution) -> bool) -> Solution {
    let progress = Progress::default();
    (options.effort.threads, options.effort.timeout) = (Some(1), Some(60.0));
    std::thread::scope(|scope| {
        let search = scope.spawn(|| mindfa::solve_with_progress(sample, &options, &progress).unwrap());
        while !search.is_finished() && !wanted(&progress.solution()) {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        options.effort.stop.stop();
        search.join().unwrap()
    })
}

#[test]
fn a_few_wrong_labels_show_as_a_near_miss_and_in_an_unfinished_tradeoff() {
    let sample = Generator::new(3).corrupt(&random_sample(3, 9, 2, 800, 12), 40);
    let near = |solution: &Solution| solution.near_miss.map(|near| (near.states, near.errors));
    let solution = solve_until(&sample, Options::default(), |solution| near(solution) == Some((9, 40)));
    assert_eq!((solution.status, near(&solution)), (Status::Bounded, Some((9, 40))));

    let mut options = Options::default();
    options.tradeoff = true;
    let bounded = |tradeoff: &Tradeoff| {
        tradeoff.most_probable == Some(9)
            && tradeoff.fits.get(8).is_some_and(|fit| fit.errors == 40 && fit.lower_bound > 0)
    };
    let solution = solve_until(&sample, options, |solution| solution.tradeoff.as_ref().is_some_and(bounded));
    let tradeoff = solution.tradeoff.unwrap();
    assert!(bounded(&tradeoff) && !tradeoff.is_proved(), "{tradeoff}");
    assert!(tradeoff.fits.is_sorted_by(|a, b| a.errors >= b.errors && a.lower_bound >= b.lower_bound));
    assert!(tradeoff.fits.iter().all(|fit| fit.automaton.mistakes(&sample).len() == fit.errors));
}

#[test]
fn the_statistics_give_the_plan_and_who_gave_each_bound() {
    let options = alone(Engine::Csp, Options::default());
    let stats = mindfa::solve(&random_sample(2, 7, 2, 1500, 10), &options).unwrap().stats;
    let sat = stats.plan.iter().find(|step| step.method == "sat").unwrap();
    assert!(!sat.chosen && sat.reason.contains("CSP") && stats.to_string().contains(sat.reason));
    let csp = stats.tasks.iter().find(|task| task.task == "csp").unwrap();
    assert_eq!((csp.work > 0, csp.lower_bound, csp.upper_bound), (true, Some(7), Some(7)));
}

#[test]
fn a_missing_repeated_unfinished_or_foreign_cube_never_proves_a_bound() {
    let sample = random_sample(1, 8, 2, 90, 9);
    let best = mindfa::solve(&sample, &Options::default()).unwrap().automaton.unwrap();
    let results_of = |sample: &Sample, states| -> Vec<_> {
        let cubes = mindfa::split(sample, &Cube::whole(sample, states, Default::default()).unwrap(), 8).unwrap();
        cubes.iter().map(|cube| mindfa::solve_cube(sample, cube, &Options::default()).unwrap()).collect()
    };
    let results = results_of(&sample, best.states() - 1);
    let proves = |results: &[_]| {
        mindfa::join(&sample, results, Some(&best)).is_ok_and(|solution| solution.status == Status::Optimal)
    };
    assert!(results.len() >= 8 && proves(&results));
    let strangers =
        [results_of(&random_sample(2, 8, 2, 90, 9), best.states() - 1), results_of(&sample, best.states() - 2)];
    for index in 0..results.len() {
        let mut missing = results.clone();
        let mut unfinished = missing.remove(index);
        unfinished.verdict = Verdict::Unknown;
        assert!(!proves(&missing), "cube {index}");
        for extra in [&missing[0], &unfinished, &strangers[0][0], &strangers[1][0]] {
            assert!(!proves(&[&missing[..], std::slice::from_ref(extra)].concat()));
        }
    }
}

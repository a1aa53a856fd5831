//! Each task alone, against brute force and against the others.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::automaton::{Automaton, NO_STATE, State};
use crate::colouring::{Problem, Specification};
use crate::exact::ledger::Progress;
use crate::exact::solution::Solution;
use crate::sample::{Alphabet, Kind, UNKNOWN};

const PROVERS: [&str; 4] = ["csp", "csp-clique", words::NAME, sat::NAME];

/// Most edges lead a little way on, so that many vertices are reached, and by several words.
fn random(seed: u64, vertices: u32, symbols: usize) -> Specification {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let kind = [Kind::Dfa, Kind::Moore, Kind::Mealy][seed as usize % 3];
    let names = if kind == Kind::Dfa { Alphabet::verdicts() } else { ["x", "y", "z"].into_iter().collect() };
    let (labels, alphabet) = (names.len() as u32, (0..symbols).map(|symbol| symbol.to_string()).collect());
    let mut table = Automaton::blank(kind, alphabet, names, vertices as usize);
    let (known, cycles) = (random.random_range(0.2..0.8), random.random_range(0.0..0.3));
    for label in &mut table.labels {
        *label = if random.random_bool(known) { random.random_range(0..labels) } else { UNKNOWN };
    }
    for (cell, target) in table.transitions.iter_mut().enumerate() {
        let onward = (cell / symbols) as State + random.random_range(1..3 + vertices / 8);
        *target = if random.random_bool(cycles) { random.random_range(0..vertices) } else { onward };
        *target = if *target >= vertices || random.random_bool(0.15) { NO_STATE } else { *target };
    }
    Specification::new("random", kind, table)
}

/// Runs the named tasks, with every chance to share work, and checks the certificate.
fn run(specification: &Specification, names: &[&str], threads: usize) -> Solution {
    let (sample, mut options) = (&Sample::default(), Options { certificate: true, ..Options::default() });
    options.demands.automata.push(specification.clone());
    options.effort.threads = Some(if names == [words::NAME] { 1 } else { threads });
    let tuning = &Tuning { always_shares: true, stride: 1, turn: [500, 50_000], counterexamples: 1, ..Tuning::USUAL };
    let (problem, progress) =
        (Problem::new(sample, Default::default()).under(&options.demands, sample), Progress::default());
    let (ledger, plan) =
        (&Ledger::new(problem, 1, None, &progress, &Stop::new()), &Plan::new(problem, &options, tuning));
    let (product, memory) = (&options.demands.product(sample).unwrap(), &Memory::new(options.memory_limit));
    let shared = &Shared::new(product, ledger, plan, &options, tuning, memory);
    let mut entries = tasks(shared).unwrap();
    entries.keep_only(names);
    take_turns(entries, shared).unwrap();
    let certificate = certify(shared, &Stop::new()).unwrap();
    assert_eq!(certificate.verify_for(sample, &options.demands).unwrap(), ledger.lower(), "{names:?}");
    let bound = |bound: usize| format!("\"lower_bound\":{bound},");
    let inflated = certificate.to_json().replace(&bound(ledger.lower()), &bound(ledger.lower() + 1));
    assert!(Certificate::from_json(&inflated).unwrap().verify_for(sample, &options.demands).is_err(), "{names:?}");
    assert_eq!(ledger.lower(), ledger.upper(), "{names:?}");
    progress.solution()
}

/// Tries every table, and shares nothing with the search.
fn is_enough(specification: &Specification, states: usize) -> bool {
    let (table, symbols) = (&specification.table, specification.symbols());
    (0..states.pow((states * symbols) as u32)).any(|code| {
        let mut labels = vec![UNKNOWN; states * symbols.max(1)];
        let (mut reached, mut done) = (vec![(0, 0)], 0);
        while let Some(&(vertex, state)) = reached.get(done) {
            for (slot, &label) in table.labels_of(vertex).iter().enumerate().filter(|own| *own.1 != UNKNOWN) {
                if ![UNKNOWN, label].contains(&std::mem::replace(&mut labels[state * symbols.max(1) + slot], label)) {
                    return false;
                }
            }
            for symbol in 0..symbols {
                let target = code / states.pow((state * symbols + symbol) as u32) % states;
                let next = table.next(vertex, symbol as u32).map(|next| (next, target));
                reached.extend(next.filter(|next| !reached.contains(next)));
            }
            done += 1;
        }
        true
    })
}

#[test]
fn each_engine_finds_the_minimum_of_brute_force() {
    for seed in 0..240 {
        let specification = random(seed, 3 + seed as u32 % 7, [2, 2, 1, 2, 0][seed as usize % 5]);
        let minimum = (1..=4).find(|&states| is_enough(&specification, states));
        for name in PROVERS {
            let found = run(&specification, &[name], 1).lower_bound;
            assert_eq!(Some(found).filter(|&found| found <= 4), minimum, "{name}, seed {seed}");
        }
    }
}

#[test]
fn the_engines_agree_where_they_must_search() {
    let mut searched = 0;
    for seed in 0..90 {
        let specification = random(seed, 14 + seed as u32 % 8, 2 + seed as usize % 2);
        let solution = run(&specification, &["csp-clique"], 1);
        searched +=
            usize::from(solution.stats.tasks.iter().any(|it| it.task == "csp-clique" && it.lower_bound.is_some()));
        for names in [&["csp"][..], &[sat::NAME], &["csp-clique", cover::NAME, rounds::DESCENT]] {
            assert_eq!(
                run(&specification, names, 1 + seed as usize % 2).states(),
                solution.states(),
                "{names:?}, seed {seed}"
            );
        }
        // Words alone are a hard way to a large minimum.
        if solution.lower_bound <= 9 {
            assert_eq!(run(&specification, &[words::NAME], 1).states(), solution.states(), "seed {seed}");
        }
    }
    assert!(searched > 15, "cliques settled all but {searched}");
}

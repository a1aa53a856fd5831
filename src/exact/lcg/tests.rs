//! The formula and its solver, against brute force and against the CSP engine.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::colouring::Problem;
use crate::exact::tests::brute_force::{problems, seeded};
use crate::exact::tuning::Tuning;
use crate::merging::PrefixTree;
use crate::{Engine, Generator, Kind, Options, Sample, SampleBuilder, solve};

/// The refutation of the formula for all the words, unless it has a solution, which must then fit them.
fn refute(sample: &Sample, guide: &Automaton, states: usize, anchors: usize) -> Option<Certificate> {
    let tree = PrefixTree::new(sample).unwrap();
    let basis @ Basis { colouring, .. } = &Basis::new(&Profile::new(&tree, &Tuning::USUAL));
    let guide = Guide::new(guide, colouring);
    let mut clique = guide.clique(30, &[]);
    clique.truncate(anchors.min(states));
    // The order of the keys is arbitrary too.
    let history = (0..4).map(|slot| (vec![(sample.len() + slot) % 3, slot % 2], slot as u64)).collect();
    let team = Arc::new(Team::new(Experiments::new(basis, guide.experiments(12), &history), states, clique, true));
    // The second half comes after a first answer, as counterexamples do, and so do the other members.
    team.add(colouring.nodes().take(tree.capacity() / 2));
    let mut members = vec![Member::new(team.clone())];
    members[0].solve(u64::MAX);
    members.extend((0..(sample.len() + anchors) % 3).map(|_| Member::new(team.clone())));
    team.add(colouring.nodes());
    let turn = |seat: usize| {
        let until = members[seat].formula.solver.work() + 50;
        Some((seat, members[seat].solve(until)?))
    };
    let (seat, fits) = (0..=(sample.len() + anchors) % 3).rev().cycle().find_map(turn).unwrap();
    let formula = &mut members[seat].formula;
    assert!(!fits || formula.candidate().mistakes(sample).is_empty());
    // The checker must take the steps if they are a refutation, and else not.
    let recorder = formula.solver.recorder().unwrap();
    let certificate = Certificate::from_derivation(Problem::of(&tree), states + 1, &recorder.proof());
    assert_eq!(certificate.verify(sample).is_err(), fits);
    (!fits).then_some(certificate)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_formula_has_a_solution_from_the_minimum_on(case in problems(), anchors in 0..4_usize, seed in any::<u64>()) {
        if case.max_errors > 0 {
            return Ok(());
        }
        let (sample, minimum) = (&case.sample, case.minimum().0);
        // Any automaton may be the guide.
        let guide = Generator::new(seed).target(sample.kind(), 4, 4, 2).unwrap().refit(sample);
        for states in 1..minimum + 2 {
            prop_assert_eq!(refute(sample, &guide, states, anchors).is_none(), states >= minimum);
        }
    }
}

fn few_walks(seed: u64) -> Sample {
    let mut generator = Generator::new(seed);
    let (kind, symbols) = ([Kind::Mealy, Kind::Moore, Kind::Dfa][seed as usize % 3], 2 + seed as usize % 4);
    let target = generator.target(kind, 9, symbols, 2).unwrap();
    generator.walks(&target, if kind == Kind::Mealy { 10 } else { 45 }, 12).unwrap()
}

fn smallest(sample: &Sample) -> Automaton {
    solve(sample, &Options { engine: Engine::Csp, ..Options::default() }).unwrap().automaton.unwrap()
}

/// Some of these take thousands of conflicts, so clauses are also minimised, forgotten and passed on.
#[test]
fn it_agrees_with_the_csp_engine_on_few_walks() {
    for seed in 0..60 {
        let (sample, anchors) = (few_walks(seed), seed as usize % 5);
        let best = smallest(&sample);
        assert!(refute(&sample, &best, best.states(), anchors).is_none(), "seed {seed}");
        assert!(best.states() == 1 || refute(&sample, &best, best.states() - 1, anchors).is_some(), "seed {seed}");
    }
}

#[test]
fn a_refutation_proves_nothing_of_words_that_need_fewer_states_even_when_damaged() {
    let (mut random, mut tried) = (rand_pcg::Pcg64Mcg::seed_from_u64(1), 0);
    for seed in (0..60).step_by(3) {
        let sample = few_walks(seed);
        let best = smallest(&sample);
        let Some(certificate) = refute(&sample, &best, (best.states() - 1).max(1), 1) else { continue };
        // The same prefixes, with the outputs of an automaton that has a state fewer.
        let table: Vec<_> = best.transitions.iter().map(|&target| target % (best.states() as u32 - 1)).collect();
        let (smaller, mut builder) =
            (Automaton::fit(&sample, best.states(), 0, &table), SampleBuilder::new(Kind::Mealy));
        sample.alphabet().names().for_each(|name| _ = builder.symbol(name));
        for word in sample.words() {
            let word: Vec<_> = sample.alphabet().spelt(word.symbols).collect();
            builder.add_trace(&word, smaller.outputs(&word)).unwrap();
        }
        let (easier, saved) = (builder.build(), certificate.to_json());
        assert!(certificate.verify(&easier).is_err(), "seed {seed}");
        for _ in 0..20 {
            let mut damaged = saved.clone().into_bytes();
            damaged[random.random_range(saved.find("steps").unwrap()..saved.len())] = random.random_range(b'A'..=b'z');
            let Ok(damaged) = Certificate::from_json(str::from_utf8(&damaged).unwrap()) else { continue };
            tried += usize::from(damaged.verify(&sample).is_err());
            assert!(damaged.verify(&easier).is_err(), "seed {seed}");
        }
    }
    assert!(tried > 50, "{tried}");
}

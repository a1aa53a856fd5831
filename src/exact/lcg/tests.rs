//! The formula and its solver, against brute force and against the CSP engine.

use proptest::prelude::*;

use super::*;
use crate::colouring::Problem;
use crate::exact::tests::brute_force::{problems, seeded};
use crate::exact::tuning::Tuning;
use crate::merging::PrefixTree;
use crate::{Certificate, Engine, Generator, Kind, Options, Sample, solve};

/// Whether the formula for all the words has a solution, which must then fit them.
fn fits(sample: &Sample, guide: &Automaton, states: usize, anchors: usize) -> bool {
    let tree = PrefixTree::new(sample).unwrap();
    let Basis { colouring, labels } = &Basis::new(&Profile::new(&tree, &Tuning::USUAL));
    let mut clique = guide::clique(guide, colouring);
    clique.truncate(anchors.min(states));
    let mut formula = Formula::new(colouring, labels, states, guide::experiments(guide, 12), clique, true);
    // The second half comes after a first answer, as counterexamples do.
    formula.add(colouring.nodes().take(tree.capacity() / 2));
    formula.solver.solve(u64::MAX);
    formula.add(colouring.nodes());
    let fits = std::iter::repeat_with(|| formula.solver.solve(formula.solver.work() + 50)).flatten().next().unwrap();
    assert!(!fits || formula.candidate().mistakes(sample).is_empty());
    // The checker must take the steps if they are a refutation, and else not.
    let certificate = Certificate::from_derivation(Problem::of(&tree), states + 1, formula.solver.derivation().unwrap());
    assert_eq!(certificate.verify(sample).is_err(), fits);
    fits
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
            prop_assert_eq!(fits(sample, &guide, states, anchors), states >= minimum);
        }
    }
}

/// These take thousands of conflicts, so clauses are also minimised and forgotten.
#[test]
fn it_agrees_with_the_csp_engine_on_few_walks() {
    for seed in 0..60 {
        let mut generator = Generator::new(seed);
        let (kind, symbols) = ([Kind::Mealy, Kind::Moore, Kind::Dfa][seed as usize % 3], 2 + seed as usize % 4);
        let target = generator.target(kind, 9, symbols, 2).unwrap();
        let sample = generator.walks(&target, if kind == Kind::Mealy { 10 } else { 45 }, 12).unwrap();
        let best = solve(&sample, &Options { engine: Engine::Csp, ..Options::default() }).unwrap().automaton.unwrap();
        let anchors = seed as usize % 5;
        assert!(fits(&sample, &best, best.states(), anchors), "seed {seed}");
        assert!(best.states() == 1 || !fits(&sample, &best, best.states() - 1, anchors), "seed {seed}");
    }
}

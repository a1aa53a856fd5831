//! Every strategy against a search with no pruning but the fold.

use super::propagator::Propagator;
use super::strategy::Blame;
use super::*;
use crate::exact::tuning::Tuning;
use crate::merging::{Blue, Merger, PrefixTree, Windows};
use crate::proof::{Certificate, Transcript};
use crate::{Generator, Kind, Sample, SampleBuilder};

/// Every folding, with the work given away at each `donate_every` nodes and taken up later.
fn foldings(tree: &PrefixTree, states: usize, strategy: Strategy, donate_every: usize) -> Vec<Vec<u32>> {
    let profile = Profile::new(tree, &Tuning::USUAL);
    let (mut search, mut cubes, mut found) = (Search::new(&profile, states, strategy), vec![Vec::new()], Vec::new());
    while let Some(cube) = cubes.pop() {
        assert!(search.start(&cube, states, strategy));
        for node in 1.. {
            match search.run(0) {
                Pause::Exhausted => break,
                Pause::Found => found.push(search.hypothesis.automaton().unwrap().transitions),
                Pause::OutOfWork => cubes.extend((node % donate_every == 0).then(|| search.donate(0)).flatten()),
            }
        }
    }
    found.sort();
    found
}

fn words(seed: u64, kind: Kind, (symbols, states, count, longest): (usize, usize, usize, usize)) -> Sample {
    let mut generator = Generator::new(seed);
    let target = generator.target(kind, states, symbols, 3).unwrap();
    generator.words(&target, count, longest).unwrap()
}

/// Words with a label on every prefix.
fn traces(seed: u64, kind: Kind, shape: (usize, usize, usize, usize)) -> Sample {
    let target = Generator::new(seed).target(kind, shape.1, shape.0, 3).unwrap();
    let (sample, mut builder) = (words(seed, kind, shape), SampleBuilder::new(kind));
    for word in sample.words() {
        let word: Vec<_> = sample.alphabet().spelt(word.symbols).collect();
        builder.add_trace(&word, (1..=word.len()).map(|length| target.label(&word[..length]))).unwrap();
    }
    builder.build()
}

fn minimum(tree: &PrefixTree) -> usize {
    let profile = Profile::new(tree, &Tuning::USUAL);
    let strategy = Strategy::initial(&profile);
    let mut search = Search::new(&profile, 1, strategy);
    let mut suffices = |states| search.start(&[], states, strategy) && search.run(u64::MAX) == Pause::Found;
    (1..).find(|&states| suffices(states)).unwrap()
}

#[test]
fn every_strategy_and_every_way_of_sharing_finds_the_same_foldings() {
    for seed in 0..25 {
        let sample = match seed % 3 {
            _ if seed == 0 => words(0, Kind::Dfa, (2, 70, 65_000, 15)),
            0 => words(seed as u64, Kind::Dfa, (2, 6, 60, 8)),
            1 => words(seed as u64, Kind::Dfa, (3, 4, 70, 5)),
            _ => traces(seed as u64, Kind::Dfa, (2, 9, 8, 20)),
        };
        let tree = PrefixTree::new(&sample).unwrap();
        let states = minimum(&tree);
        let expected = foldings(&tree, states, Strategy { trials: 64, ..Strategy::default() }, usize::MAX);
        for depth in Windows::depths(&tree) {
            let strategy = Strategy {
                depth,
                trials: [0, 2, 8][(seed / 3 + depth) % 3],
                blame: [Blame::Nodes, Blame::Nothing, Blame::Transitions][(seed / 4 + depth) % 3],
                look_ahead: [None, Some(LookAhead::Probes), Some(LookAhead::Completions)][(seed / 2 + depth) % 3],
                counts: false,
            };
            assert_eq!(foldings(&tree, states, strategy, 3 + depth), expected, "seed {seed}, {strategy:?}");
        }
    }
}

/// Repeated words give margins above 1, and short words over few symbols make conflicts that share a word.
#[test]
fn counting_conflicts_finds_the_foldings_that_folding_does() {
    let small = [(2, 5, 90, 7), (3, 4, 90, 4), (1, 6, 30, 40), (2, 3, 400, 9), (2, 4, 40, 14), (9, 2, 60, 2)];
    // The last two take the wider vectors.
    let cases =
        (0..36).map(|seed| (small[seed % 6], 1 + seed / 6)).chain([((1, 20, 90, 99), 2), ((1, 40, 150, 170), 1)]);
    for (seed, (shape, errors)) in (0..).zip(cases) {
        let clean = words(seed, Kind::Dfa, shape);
        let repeated = clean.part(clean.words().chain(clean.words().step_by(1 + seed as usize % 5 * 3)));
        let sample = Generator::new(seed).corrupt(&repeated, errors);
        let tree = PrefixTree::with_budget(&sample, errors).unwrap();
        assert!(Profile::new(&tree, &Tuning::USUAL).suffixes.is_some());
        let (states, folding) = (minimum(&tree), Strategy { trials: 4, ..Strategy::default() });
        let counting = Strategy { counts: true, blame: [Blame::Nothing, Blame::Transitions][errors % 2], ..folding };
        assert!(states == 1 || foldings(&tree, states - 1, folding, usize::MAX).is_empty(), "seed {seed}");
        for states in [states, states + 1] {
            assert_eq!(
                foldings(&tree, states, counting, 5),
                foldings(&tree, states, folding, usize::MAX),
                "seed {seed}"
            );
        }
    }
}

/// Tries every target of every blue node, and asks `ahead` at each search node. Returns whether any
/// automaton completes the hypothesis, and counts the refutations that no single blue node shows.
fn brute_force(merger: &mut Merger, ahead: &mut dyn Propagator, states: usize, fired: &mut usize) -> bool {
    let refuted = !ahead.propagate(merger, states);
    let (reds, mark, checkpoint) = (merger.reds().len(), merger.mark(), ahead.checkpoint());
    let mut blues: Vec<Blue> = Vec::new();
    merger.each_blue(0, |blue| blues.push(blue));
    let mut fits = |blue| reds < states || (0..reds as u32).any(|red| merger.try_merge(blue, red).is_some());
    *fired += usize::from(refuted && blues.iter().all(|&blue| fits(blue)));
    let mut possible = blues.is_empty();
    if let Some(blue) = blues.into_iter().max_by_key(|blue| merger.weight(blue.node)) {
        for target in 0..states.min(reds + 1) {
            possible |= merger.assign(blue, target as u32) && brute_force(merger, ahead, states, fired);
            merger.undo(mark);
            ahead.undo(checkpoint, mark);
        }
    }
    assert!(!(refuted && possible), "a hypothesis that can be completed was refuted");
    possible
}

/// Whether the checker accepts the search's refutation of the size below `minimum`, as one of `claimed` states.
fn checks(tree: &PrefixTree, look_ahead: LookAhead, minimum: usize, claimed: usize) -> bool {
    let profile = Profile::new(tree, &Tuning::USUAL);
    let strategy = Strategy { look_ahead: Some(look_ahead), ..Strategy::initial(&profile) };
    let mut search = Search::new(&profile, minimum - 1, strategy);
    search.transcript = Some(Transcript::default());
    assert!(search.start(&[], minimum - 1, strategy) && search.run(u64::MAX) == Pause::Exhausted);
    let proof = Transcript::join(search.transcript.as_slice(), tree);
    Certificate::from_tree(profile.problem, claimed + 1, proof).verify(tree.sample()).is_ok()
}

fn assert_sound_and_useful(look_ahead: LookAhead, name: &str, sample: impl Fn(u64) -> Sample) {
    let mut fired = 0;
    for seed in 0..8 {
        let sample = sample(seed);
        let tree = PrefixTree::new(&sample).unwrap();
        let (mut merger, minimum) = (Merger::new(&tree), minimum(&tree));
        for states in [1, minimum.max(2) - 1, minimum] {
            let mut ahead = look_ahead.start(&merger);
            assert_eq!(brute_force(&mut merger, &mut *ahead, states, &mut fired), states == minimum);
        }
        if minimum > 1 {
            let verdicts = [minimum - 1, minimum].map(|claimed| checks(&tree, look_ahead, minimum, claimed));
            assert_eq!(verdicts, [true, false], "the explanations of {look_ahead:?} on {name}, seed {seed}");
        }
    }
    assert!(fired >= 8, "{look_ahead:?} fired {fired} times on {name}");
}

#[test]
fn probes_refute_only_what_has_no_completion() {
    for kind in [Kind::Dfa, Kind::Moore, Kind::Mealy] {
        // The last has more nodes than there are probes.
        for shape in [(2, 9, 6, 20), (3, 6, 10, 14), (2, 12, 30, 30)] {
            assert_sound_and_useful(LookAhead::Probes, &format!("{kind:?} {shape:?}"), |seed| {
                traces(seed, kind, shape)
            });
        }
    }
}

#[test]
fn completions_refute_only_what_has_no_completion() {
    for kind in [Kind::Dfa, Kind::Moore] {
        for shape in [(1, 7, 30, 60), (2, 4, 40, 16), (2, 5, 500, 12), (3, 3, 100, 9), (4, 3, 150, 6), (2, 11, 300, 8)]
        {
            assert_sound_and_useful(LookAhead::Completions, &format!("{kind:?} {shape:?}"), |seed| {
                words(seed, kind, shape)
            });
        }
    }
}

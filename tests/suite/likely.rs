//! The most probable automaton: recovery of known sources, noise, and what it says of itself.

use mindfa::learners::{DataModel, Diagnosis, Noise, Parameters};
use mindfa::{Algorithm, Automaton, Effort, Kind, Model, Sample, SampleBuilder};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn learn(sample: &Sample, noise: Noise, threads: usize) -> mindfa::Result<(Automaton, Diagnosis)> {
    let (mut parameters, mut effort) = (Parameters::default(), Effort::default());
    (parameters.likely.noise, effort.threads) = (noise, Some(threads));
    let learned = mindfa::learn(sample, Algorithm::Likely, &parameters, &effort)?;
    let (Model::Automaton(automaton), Some(diagnosis)) = (learned.automaton, learned.diagnosis) else { panic!() };
    assert_eq!(automaton.mistakes(sample).len(), diagnosis.mislabelled.len());
    Ok((automaton, diagnosis))
}

fn word(random: &mut Pcg64Mcg, symbols: usize, lengths: std::ops::Range<usize>) -> Vec<usize> {
    (0..random.random_range(lengths)).map(|_| random.random_range(0..symbols)).collect()
}

fn names(word: &[usize]) -> Vec<String> {
    word.iter().map(|symbol| format!("s{symbol}")).collect()
}

/// Uniform words labelled by `rule`, every `flip`th one wrongly.
fn labelled(seed: u64, symbols: usize, words: usize, flip: usize, rule: impl Fn(&[usize]) -> bool) -> Sample {
    let (mut random, mut sample) = (Pcg64Mcg::seed_from_u64(seed), SampleBuilder::new(Kind::Dfa));
    for index in 1..=words {
        let word = word(&mut random, symbols, 3..14);
        sample.add(names(&word), rule(&word) != (index % flip == 0)).unwrap();
    }
    sample.build()
}

fn is_multiple_of_five(bits: &[usize]) -> bool {
    bits.iter().fold(0, |number, bit| (2 * number + bit) % 5) == 0
}

/// Traces of a store that is opened by 0 and closed by 1, and keeps what 2 puts in until 3 takes it out.
fn traces(seed: u64, count: usize, length: usize, flip: usize) -> Sample {
    let (mut random, mut sample, mut steps) = (Pcg64Mcg::seed_from_u64(seed), SampleBuilder::new(Kind::Mealy), 0);
    for _ in 0..count {
        let (inputs, mut open, mut full) = (word(&mut random, 4, length..length + 1), false, false);
        let answer = |&input: &usize| {
            let output = match input {
                0 | 1 => ["same", "done"][usize::from(std::mem::replace(&mut open, input == 0) != (input == 0))],
                _ if !open => "closed",
                2 => (full = true, "done").1,
                _ => ["empty", "item"][usize::from(std::mem::take(&mut full))],
            };
            steps += 1;
            Some(if steps % flip == 0 { "lost" } else { output })
        };
        let outputs: Vec<_> = inputs.iter().map(answer).collect();
        sample.add_trace(names(&inputs), outputs).unwrap();
    }
    sample.build()
}

#[test]
fn clean_samples_give_their_source_and_no_accusation() {
    let words = |seed| labelled(seed, 2, 300, usize::MAX, is_multiple_of_five);
    let (many, long) = (|seed| traces(seed, 60, 12, usize::MAX), |seed| traces(seed, 1, 900, usize::MAX));
    for (draw, states) in [(&words as &dyn Fn(u64) -> Sample, 5), (&many, 4), (&long, 4)] {
        let (automaton, diagnosis) = learn(&draw(1), Noise::Auto, 2).unwrap();
        assert_eq!((automaton.states(), diagnosis.noise), (states, 0.0));
        assert_eq!(automaton.mistakes(&draw(2)), []);
        assert!(diagnosis.estimated_accuracy.unwrap() > 0.9);
    }
}

#[test]
fn a_large_sample_is_searched_in_part_and_fitted_in_full() {
    for sample in [traces(1, 2500, 25, usize::MAX), traces(1, 1, 200_000, usize::MAX)] {
        let (automaton, diagnosis) = learn(&sample, Noise::Auto, 1).unwrap();
        assert_eq!((automaton.states(), diagnosis.noise), (4, 0.0));
    }
}

#[test]
fn wrong_labels_are_found_at_an_unknown_rate() {
    let (automaton, diagnosis) = learn(&labelled(1, 2, 500, 10, is_multiple_of_five), Noise::Auto, 1).unwrap();
    let mut accused: Vec<_> = diagnosis.mislabelled.iter().map(|mistake| mistake.word).collect();
    accused.sort_unstable();
    assert_eq!((automaton.states(), diagnosis.noise), (5, 0.1));
    assert_eq!(accused, (9..500).step_by(10).collect::<Vec<_>>());
    assert!(diagnosis.estimated_accuracy.unwrap() > 0.9);

    let (automaton, diagnosis) = learn(&traces(1, 60, 12, 41), Noise::Auto, 1).unwrap();
    assert_eq!((automaton.states(), diagnosis.mislabelled.len()), (4, 60 * 12 / 41));
    assert_eq!(automaton.mistakes(&traces(2, 100, 12, usize::MAX)), []);
}

#[test]
fn a_few_wrong_labels_do_not_leave_a_bloated_automaton() {
    for (seed, noise) in (1..=4).zip([Noise::Auto, Noise::Rate(0.02)].into_iter().cycle()) {
        let folder = crate::support::Folder::new();
        let drawn = folder.run(&format!("mindfa generate --states 12 --words 1500 --noise 2% --seed {seed}")).out;
        let (automaton, diagnosis) = learn(&mindfa::Reader::default().parse(&drawn).unwrap().value, noise, 1).unwrap();
        assert!(automaton.states() <= 12 && diagnosis.mislabelled.len() == 30, "seed {seed}");
    }
}

#[test]
fn two_wrong_labels_in_a_large_sample_get_no_states() {
    let mut generator = mindfa::Generator::new(77);
    let target = generator.target(Kind::Dfa, 8, 3, 2).unwrap();
    let words = generator.words(&target, 20_000, 11).unwrap();
    let (automaton, diagnosis) = learn(&generator.corrupt(&words, 2), Noise::Auto, 1).unwrap();
    assert_eq!((automaton.states(), diagnosis.mislabelled.len()), (8, 2));
}

/// There are so many traces that a part is searched first, and few of them open the lock.
#[test]
fn rare_behaviour_is_learned_from_a_large_sample() {
    let (mut random, mut sample) = (Pcg64Mcg::seed_from_u64(1), SampleBuilder::new(Kind::Mealy));
    for _ in 0..4000 {
        let (word, mut right) = (word(&mut random, 5, 15..25), 0);
        let outputs = word.iter().map(|&symbol| {
            let output = if right == 4 { "open" } else { "shut" };
            right = if symbol == right && right < 4 { right + 1 } else { 0 };
            Some(output)
        });
        sample.add_trace(names(&word), outputs.collect::<Vec<_>>()).unwrap();
    }
    let (automaton, diagnosis) = learn(&sample.build(), Noise::Auto, 1).unwrap();
    assert_eq!((automaton.states(), diagnosis.mislabelled.len()), (5, 0));
}

#[test]
fn the_noise_can_be_stated() {
    let mut words = SampleBuilder::new(Kind::Dfa);
    (0..40).for_each(|length| words.add(vec!["a"; length], (length % 2 == 0) != (length == 21)).unwrap());
    let sample = words.clone().build();
    let accused =
        |noise| learn(&sample, noise, 1).unwrap().1.mislabelled.iter().map(|wrong| wrong.word).collect::<Vec<_>>();
    assert_eq!((accused(Noise::Rate(0.0)), accused("5%".parse().unwrap())), (vec![], vec![21]));
    assert!(["50%", "-0.1", "nan", "some"].iter().all(|text| text.parse::<Noise>().is_err()));

    words.add(["a"; 4], false).unwrap();
    let contradictory = words.build();
    assert!(learn(&contradictory, Noise::Rate(0.0), 1).unwrap_err().to_string().contains("aaaa"));
    assert_eq!(learn(&contradictory, Noise::Auto, 1).unwrap().0.states(), 2);
}

#[test]
fn symbols_that_act_alike_are_learned_as_one() {
    // Only 2 symbols of 30 matter, and most transitions are seldom or never seen.
    let rule = |word: &[usize]| word.iter().rfind(|&&symbol| symbol < 2) == Some(&0);
    let (automaton, _) = learn(&labelled(1, 30, 150, usize::MAX, rule), Noise::Auto, 1).unwrap();
    assert_eq!((automaton.states(), automaton.mistakes(&labelled(2, 30, 500, usize::MAX, rule)).len()), (2, 0));
}

#[test]
fn accepted_words_alone_are_read_as_walks() {
    let (mut random, mut words) = (Pcg64Mcg::seed_from_u64(1), SampleBuilder::new(Kind::Dfa));
    for index in 0..100 {
        let mut session = |_| {
            let uses = word(&mut random, 2, 0..5).into_iter().map(|symbol| ["read", "write"][symbol]);
            ["open"].into_iter().chain(uses).chain(["close"])
        };
        words.add((0..1 + index % 3).flat_map(&mut session), true).unwrap();
    }
    let (automaton, diagnosis) = learn(&words.build(), Noise::Auto, 1).unwrap();
    let accepts = |text: &str| automaton.accepts(text.split(' '));
    assert_eq!((diagnosis.data_model, diagnosis.noise), (DataModel::Walks, 0.0));
    assert!(accepts("open write read close open close open read read write close"));
    assert!(!["open", "read", "open close close", "open open close", "open close write"].into_iter().any(accepts));
}

#[test]
fn labels_with_no_pattern_are_fitted_but_not_trusted() {
    let coin = |word: &[usize]| Pcg64Mcg::seed_from_u64(word.iter().fold(1, |key, &bit| 2 * key + bit as u64)).random();
    let (_, diagnosis) = learn(&labelled(1, 2, 100, usize::MAX, coin), Noise::Auto, 1).unwrap();
    assert_eq!(diagnosis.noise, 0.0);
    assert!(diagnosis.estimated_accuracy.unwrap() < 0.8, "{diagnosis:?}");
}

#[test]
fn any_small_sample_is_fitted_alike_on_every_run() {
    for seed in 0..90 {
        let (mut random, kind) =
            (Pcg64Mcg::seed_from_u64(seed), [Kind::Dfa, Kind::Moore, Kind::Mealy][seed as usize % 3]);
        let (mut words, symbols) = (SampleBuilder::new(kind), [1, 2, 3, 70][seed as usize % 4]);
        let label = |word: &[usize]| {
            Pcg64Mcg::seed_from_u64(word.iter().fold(seed, |key, &symbol| 71 * key + symbol as u64 + 1))
                .random_range(0..3)
        };
        for _ in 0..random.random_range(0..8) {
            let word = word(&mut random, symbols, 0..5);
            let outputs =
                (1..=word.len()).map(|length| Some(["x", "y", "z"][label(&word[..length])]).filter(|_| length != 2));
            match kind {
                Kind::Dfa => words.add(names(&word), label(&word) > 0),
                Kind::Moore => words.add_labelled(names(&word), ["x", "y", "z"][label(&word)]),
                Kind::Mealy => words.add_trace(names(&word), outputs),
            }
            .unwrap();
        }
        let sample = words.build();
        let [(one, diagnosis), (other, _)] = [0; 2].map(|_| learn(&sample, Noise::Auto, 1).unwrap());
        assert_eq!((one, diagnosis.mislabelled), (other, vec![]), "seed {seed}");
    }
}

#[test]
fn the_command_lists_the_lines_that_it_overrules() {
    let folder = crate::support::Folder::new();
    let rows: String = (0..200)
        .map(|length| format!("{},{}\n", "a".repeat(length + 1), u8::from((length % 2 == 0) != (length % 40 == 30))))
        .collect();
    let ran = folder.run(&format!("printf '{rows}' > s.csv; mindfa learn --threads 1 s.csv --json"));
    let answer: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let mut lines: Vec<_> =
        answer["mislabelled"].as_array().unwrap().iter().map(|wrong| wrong["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(
        (&answer["algorithm"], &answer["noise"], lines),
        (&"likely".into(), &0.025.into(), vec![31, 71, 111, 151, 191])
    );
    assert!(folder.run("mindfa learn --threads 1 s.csv").out.contains("5: 2.5% of the labels are overruled"));
}

#[test]
fn a_stopped_learner_still_gives_a_model() {
    let (sample, effort, mut parameters) = (traces(1, 30, 12, usize::MAX), Effort::default(), Parameters::default());
    effort.stop.stop();
    let learned = mindfa::learn(&sample, Algorithm::Likely, &parameters, &effort).unwrap();
    assert_eq!(learned.diagnosis.unwrap().estimated_accuracy, None);
    parameters.likely.noise = Noise::Rate(0.0);
    assert_eq!(mindfa::learn(&sample, Algorithm::Likely, &parameters, &effort).unwrap().errors, 0);
}

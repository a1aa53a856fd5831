//! `suggest`: new words, which lead a loop to the source.

use std::collections::HashSet;

use mindfa::{Automaton, Effort, Generator, Kind, Model, Sample, SampleBuilder, Suggester, Suggestions};

use crate::support::{Folder, PARITY, all_words, hopeless, letters};

fn suggest(sample: &Sample, words: usize, seed: u64) -> Suggestions {
    let (mut suggester, mut effort) = (Suggester::default(), Effort::default());
    (suggester.words, effort.threads, effort.seed) = (words, Some(1), seed);
    suggester.suggest(sample, &effort).unwrap()
}

/// The sample with the target's answers to some words: at every step, or at the last.
fn answered(sample: Sample, target: &Automaton, words: &[Vec<String>], as_traces: bool) -> Sample {
    let mut builder = SampleBuilder::from(sample);
    for word in words {
        match as_traces && !word.is_empty() {
            true => builder.add_trace(word, target.outputs(word)).unwrap(),
            false => builder.add_labelled(word, target.label(word).unwrap()).unwrap(),
        }
    }
    builder.build()
}

/// Loops until the model is the target, and checks that each word is news. Returns how many it took.
fn words_to_recover(target: &Automaton, mut sample: Sample, as_traces: bool) -> usize {
    let source = Model::from(target.clone());
    for round in 0..20 {
        let Suggestions { words, automaton, .. } = suggest(&sample, 10, round);
        if Model::from(automaton).diff(&source).unwrap().equivalent {
            return 10 * round as usize;
        }
        let mut known = HashSet::new();
        for word in sample.words() {
            let names: Vec<_> = sample.alphabet().spelt(word.symbols).map(String::from).collect();
            known.extend(word.observations().map(|(length, _)| names[..length].to_vec()));
        }
        assert!(words.len() == 10 && words.iter().all(|word| known.insert(word.clone())), "{words:?}");
        sample = answered(sample, target, &words, as_traces);
    }
    panic!("200 words did not recover {}", source.to_json());
}

#[test]
fn a_loop_recovers_random_machines_of_every_kind_and_asks_nothing_twice() {
    let shapes =
        [(Kind::Dfa, false), (Kind::Moore, false), (Kind::Moore, true), (Kind::Mealy, false), (Kind::Mealy, true)];
    for (seed, (kind, as_traces)) in (0..).zip(shapes) {
        let target = Generator::new(seed).target(kind, 6, 2, 2).unwrap();
        let first = [target.alphabet().names().map(String::from).collect()];
        let sample = answered(SampleBuilder::new(kind).build(), &target, &first, as_traces);
        assert!(words_to_recover(&target, sample, as_traces) > 0);
    }
}

#[test]
fn it_finds_states_that_a_unique_minimum_hides() {
    // Four a's in a row are rejected, and no word has more than three.
    let rows = r#"[[1,0],[2,0],[3,0],[4,0],[4,4]]"#;
    let json = format!(
        r#"{{"format":1,"kind":"dfa","alphabet":["a","b"],"initial":0,"accepting":[0,1,2,3],"transitions":{rows}}}"#
    );
    let Model::Automaton(target) = Model::parse(&json).unwrap() else { unreachable!() };
    let words: Vec<Vec<_>> = all_words("ab", 3).iter().map(|word| letters(word).collect()).collect();
    let sample = answered(Sample::default(), &target, &words, false);
    let folder = Folder::new().with_sample("s.txt", &sample);
    assert_eq!(folder.run("mindfa solve s.txt --next-word --json").exits(0).json()["unique"], true);
    assert!(words_to_recover(&target, sample, false) <= 100);
}

#[test]
fn the_first_word_tries_the_one_transition_that_no_trace_has() {
    let rows =
        "input\toutput\na a a a b a a b a\t0 0 0 0 1 2 2 3 0\nb a b c a b b c b a\t1 2 3 4 0 1 3 4 1 2\nc c b\t4 4 1\n";
    let folder = Folder::new().with("s.tsv", rows);
    let result = folder.run("mindfa suggest s.tsv --kind mealy --words 1 --json").exits(0).json();
    assert_eq!((&result["states"], &result["unconfirmed"]), (&2.into(), &1.into()));
    let word: Vec<_> = result["words"][0].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    let is_tried = |at: usize| word[at] == "c" && word[..at].iter().filter(|&&name| name == "b").count() % 2 == 1;
    assert!((0..word.len()).any(is_tried), "{word:?}");
}

#[test]
fn it_is_never_silent() {
    let long = "a".repeat(300);
    let samples =
        [Sample::from_strings(["a"], []), Sample::from_strings([], ["ab"]), Sample::from_strings([&*long], [""])];
    for sample in samples {
        assert_eq!(suggest(&sample, 50, 0).words.into_iter().collect::<HashSet<_>>().len(), 50);
    }
    let folder = Folder::new().with_sample("s.txt", &hopeless()).with("empty.txt", "1 1\n1 0\n");
    assert_eq!(folder.run("mindfa suggest s.txt --timeout 0 --words 7").exits(0).out.lines().count(), 7);
    folder.run("mindfa suggest empty.txt").exits(1).says(&["no symbols"]);
    folder.run("mindfa suggest s.txt --words 0").exits(2).says(&["--words must be from 1"]);
}

#[test]
fn a_seed_gives_one_batch_and_a_word_left_unanswered_does_not_come_back() {
    let sample = Sample::from_strings(["aa", "bba", "abab"], ["ab", "aba"]);
    let words = suggest(&sample, 20, 1).words;
    assert_eq!(words, suggest(&sample, 20, 1).words);
    assert_ne!(words, suggest(&sample, 20, 2).words);
    let mut builder = SampleBuilder::from(sample);
    words.iter().for_each(|word| builder.add_trace(word, [None]).unwrap());
    assert!(suggest(&builder.build(), 20, 1).words.iter().all(|word| !words.contains(word)));
}

#[test]
fn words_are_written_as_in_the_sample_so_that_they_can_be_added_to_it() {
    let tables = [
        ("aa,1\nab,0\nbba,1\n", ""),
        ("a a,1\na b,0\nb b a,1\n", ""),
        ("log in;log out,1\nlog out,0\n", "--separator ';'"),
    ];
    for (rows, options) in tables {
        let folder = Folder::new().with("s.csv", format!("word,label\n{rows}"));
        folder.run(&format!("mindfa suggest s.csv {options} | sed 's/$/,1/' > new; cat new >> s.csv")).exits(0);
        let result = folder.run(&format!("mindfa learn s.csv {options} -a edsm --json")).exits(0).json();
        assert_eq!((result["automaton"]["alphabet"].as_array().unwrap().len(), &result["errors"]), (2, &0.into()));
    }
    let folder = Folder::new().with("s.txt", PARITY);
    let ran = folder.run("mindfa solve s.txt -o m.json >&2; mindfa suggest s.txt | mindfa run m.json - --json");
    assert_eq!(ran.exits(0).json()["words"], 20);
}

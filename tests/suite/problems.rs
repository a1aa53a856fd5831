//! Automata as input, and what the command does for every problem but the usual one.

use mindfa::{
    Algorithm, Automaton, Certificate, Choice, Decoded, Engine, Formula, Incremental, Kind, Model, Options, Sample,
    SampleBuilder, Specification, Status,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use crate::support::{Folder, PARITY, all_words, installed, letters, root};

/// Accepts 0*, and rejects the words with an odd number of 1s that end in 1 and have no 0 after an odd one.
const LOOPS: &str = "3 2\ni 0\nt 0 0 0\nt 0 1 1\nt 1 1 2\nt 2 0 2\nt 2 1 1\na 0\nr 1\n";

fn dfa_text(alphabet: &[&str], accepting: &[usize], transitions: serde_json::Value) -> String {
    json!({"format": 1, "kind": "dfa", "alphabet": alphabet, "initial": 0, "accepting": accepting, "transitions": transitions})
        .to_string()
}

/// The words of `a` whose length leaves `rest` on division by `modulus`.
fn counter(modulus: usize, rest: usize) -> String {
    dfa_text(&["a"], &[rest], (0..modulus).map(|state| json!([(state + 1) % modulus])).collect())
}

/// A three-valued automaton that no clique settles: three interleaved counts, and a label now and then.
fn tangled() -> String {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    let mut text = "30 2\ni 0\n".to_owned();
    for state in 0..27 {
        (0..2).for_each(|symbol| text += &format!("t {state} {symbol} {}\n", state + random.random_range(1..4)));
        text += &[format!("a {state}\n"), format!("r {state}\n")]
            .get(random.random_range(0..5))
            .cloned()
            .unwrap_or_default();
    }
    text + "a 27\nr 28\na 29\n"
}

fn with(automata: impl IntoIterator<Item = Specification>) -> Options {
    let mut options = Options::default();
    options.demands.automata.extend(automata);
    options.effort.threads = Some(1);
    options
}

fn random_dfa(random: &mut Pcg64Mcg, states: usize) -> Automaton {
    let transitions =
        (0..states).map(|_| json!([random.random_range(0..states), random.random_range(0..states)])).collect();
    let accepting: Vec<_> = (0..states).filter(|_| random.random_bool(0.4)).collect();
    let Ok(Model::Automaton(dfa)) = Model::parse(&dfa_text(&["a", "b"], &accepting, transitions)) else { panic!() };
    dfa
}

/// The fewest states, up to 3, of a DFA over `a` and `b` that `fits` as a test of words.
fn brute_force(fits: impl Fn(&dyn Fn(&str) -> bool) -> bool) -> Option<usize> {
    (1..=3_usize).find(|&states| {
        (0..states.pow(2 * states as u32) << states).any(|code| {
            let step = |state: usize, byte: u8| {
                (code >> states) / states.pow((2 * state) as u32 + u32::from(byte - b'a')) % states
            };
            fits(&|word| code >> word.bytes().fold(0, step) & 1 == 1)
        })
    })
}

#[test]
fn words_languages_and_prefix_closure_together_give_the_minimum_of_brute_force() {
    // Long enough to reach every pair of a demand's state and a candidate's.
    let (words, mut solved, mut refused) = (all_words("ab", 8), 0, 0);
    for seed in 0..150 {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut labelled: Vec<_> =
            (0..seed % 6).map(|_| (&*words[random.random_range(0..40)], random.random_bool(0.6))).collect();
        let side = |wanted| labelled.iter().filter(move |word| word.1 == wanted).map(|word| word.0);
        let mut sample = SampleBuilder::from(Sample::from_strings(side(true), side(false)));
        _ = ["a", "b"].map(|name| sample.symbol(name));
        let (sample, mut options) = (sample.build(), with([]));
        for accepts in [true, false] {
            if random.random_bool(0.45) {
                let dfa = random_dfa(random, 3);
                labelled.extend(words.iter().filter(|word| dfa.accepts(letters(word))).map(|word| (&**word, accepts)));
                let demand = if accepts { Specification::accept_all } else { Specification::reject_all };
                options.demands.automata.push(demand(&dfa.into()).unwrap());
            }
        }
        let closed = options.demands.automata.is_empty() || seed % 2 == 0;
        (options.demands.prefix_closed, options.certificate) = (closed, true);
        options.engine = Engine::ALL[seed as usize / 2 % 3];
        let fits = |accepts: &dyn Fn(&str) -> bool| {
            labelled.iter().all(|&(word, label)| accepts(word) == label)
                && (!closed || words[1..31].iter().all(|word| accepts(&word[..word.len() - 1]) || !accepts(word)))
        };
        let minimum = brute_force(fits);
        let Ok(solution) = mindfa::solve(&sample, &options) else {
            let clash = |one: &str, other: &str| if closed { other.starts_with(one) } else { one == other };
            let side = |wanted| labelled.iter().filter(move |word| word.1 == wanted).map(|word| word.0);
            assert!(side(false).any(|one| side(true).any(|other| clash(one, other))), "seed {seed}");
            refused += 1;
            continue;
        };
        let automaton = solution.automaton.as_ref().unwrap();
        assert!(solution.status == Status::Optimal && fits(&|word| automaton.accepts(letters(word))), "seed {seed}");
        assert_eq!(solution.states().filter(|&states| states <= 3), minimum, "seed {seed}");
        assert!(options.demands.judge(&sample, &solution.models()).unwrap().is_consistent());
        assert_eq!(solution.certificate.unwrap().verify_for(&sample, &options.demands).unwrap(), solution.lower_bound);
        solved += usize::from(solution.lower_bound > 1);
    }
    assert!(solved > 20 && refused > 20, "{solved} and {refused}");
}

#[test]
fn every_learner_can_seed_a_prefix_closed_search() {
    let words = all_words("ab", 7);
    let (good, bad): (Vec<_>, Vec<_>) =
        words.iter().step_by(3).map(String::as_str).partition(|word| !word.contains("abba"));
    for &algorithm in Algorithm::ALL {
        let mut options = with([]);
        (options.demands.prefix_closed, options.engine, options.heuristics) = (true, Engine::Sat, vec![algorithm]);
        let solution = mindfa::solve(&Sample::from_strings(good.clone(), bad.clone()), &options).unwrap();
        assert_eq!(solution.states(), Some(5), "{algorithm:?}");
        assert!(!solution.automaton.unwrap().accepts(letters("babbaaaaaaaab")));
    }
}

#[test]
fn a_three_valued_automaton_is_read_however_it_is_written() {
    let clean = Specification::parse(LOOPS).unwrap().value;
    for text in [
        LOOPS.replace("i 0", "0"),
        LOOPS.replace('\n', "\r\n"),
        LOOPS.replace('\n', "\r"),
        LOOPS.replace(' ', "\t"),
        format!("\u{feff}# made by hand\n\n{}", LOOPS.replace('\n', "  \n\n")),
        format!("{LOOPS}t 0 0 0\na 0\ni 0"),
    ] {
        assert!(Specification::is_in(&text, "s.txt".as_ref()), "{text:?}");
        assert_eq!(Specification::parse(&text).unwrap().value, clean, "{text:?}");
    }
    for words in [PARITY, "2 2\n0\n1 0\n", "2 2\nt 2 0 1\nf 2 1 1\n"] {
        assert!(!Specification::is_in(words, "s.txt".as_ref()), "{words:?}");
    }
    for (from, to, cause) in [
        ("t 1 1 2", "t 1 1 3", "line 5: 3 is not one of the 3 states"),
        ("t 1 1 2", "t 1 2 2", "line 5: 2 is not one of the 2 symbols"),
        ("t 1 1 2", "t 0 1 2", "line 5: this state already has another target"),
        ("t 1 1 2", "t 1 1", "line 5: expected"),
        ("r 1", "r 0", "line 9: this state both accepts and rejects"),
        ("i 0\n", "", "no state is initial"),
        ("a 0\nr 1\n", "", "no state accepts or rejects"),
        ("3 2", "3 2000000", "limit"),
        ("3 2", "3000000000 2", "limit"),
        ("i 0", "i 0\ni 1", "one initial state wants the word λ accepted, and another wants it rejected"),
    ] {
        let text = LOOPS.replace(from, to);
        let error = Specification::parse(&text).unwrap_err().to_string();
        assert!(Specification::is_in(&text, "s.txt".as_ref()) && error.contains(cause), "{error}");
    }
    assert!(Specification::parse("2 1\n0\na 0\nt 0 0 1\n").unwrap().warnings[0].contains("cut off"));
}

#[test]
fn two_initial_states_and_huge_languages_are_never_expanded() {
    // One chain accepts the 2^60 words of length 60, and the other rejects those of length 62.
    let chains: String =
        (0..123).filter(|&state| state != 60).map(|at| format!("t {at} 0 {0}\nt {at} 1 {0}\n", at + 1)).collect();
    let folder = Folder::new().with("s.txt", format!("124 2\ni 0\ni 61\n{chains}a 60\nr 123\n"));
    let result = folder.run("mindfa solve s.txt --json -o m.json --certificate c.json").exits(0).json();
    assert_eq!(result["states"], 3);
    assert_eq!(
        folder.run("mindfa check - m.json --certificate c.json --json < s.txt").exits(0).json()["minimal"],
        true
    );
    folder.run("mindfa solve s.txt --max-states 2").exits(4);
}

#[test]
fn languages_are_separated_or_their_overlap_is_named() {
    // The product has 3 × 101 × 103 states, too many for a table of conflicts.
    let folder = Folder::new().with("yes.json", counter(303, 0)).with("no.json", counter(309, 1));
    let demands = "--accept-all yes.json --reject-all no.json";
    let result = folder.run(&format!("mindfa solve {demands} --json -o m.json --certificate c.json")).exits(0).json();
    assert_eq!(result["states"], 3);
    folder.run(&format!("mindfa check {demands} m.json --certificate c.json")).exits(0);
    folder.run(&format!("mindfa solve {demands} -o no.json")).exits(1).says(&["is an input"]);
    let wrong = folder.run("mindfa check --reject-all yes.json m.json --json").exits(1).json();
    assert_eq!(wrong["violations"], json!([{"demand": "yes.json", "word": [], "label": "reject"}]));

    let folder = folder.with("two.json", counter(2, 1)).with("three.json", counter(3, 2)).with("s.csv", "b,1\naaa,0\n");
    let both = "two.json wants the word aaaaa accepted, and three.json wants it rejected";
    folder.run("mindfa solve --accept-all two.json --reject-all three.json").exits(1).says(&[both]);
    folder
        .run("mindfa solve s.csv --accept-all two.json")
        .exits(1)
        .says(&["aaa accepted", "the sample wants it rejected"]);
    let result = folder.run("mindfa solve s.csv --reject-all three.json --json").exits(0).json();
    assert_eq!((&result["states"], &result["automaton"]["alphabet"]), (&json!(2), &json!(["a", "b"])));
}

#[test]
fn rejection_for_ever_is_found_checked_and_contradicted_by_two_words() {
    let folder = Folder::new().with("s.csv", "abab,1\nb,0\naa,0\n").with("bad.csv", "ab,0\nb,1\nabba,1\n");
    assert_eq!(folder.run("mindfa solve s.csv --json -o free.json").exits(0).json()["states"], 2);
    folder.run("mindfa solve s.csv --prefix-closed -o m.json --certificate c.json").exits(0);
    folder.run("mindfa check s.csv m.json --prefix-closed --certificate c.json").exits(0);
    let failed = folder.run("mindfa check s.csv free.json --prefix-closed --json").exits(1).json();
    assert_eq!((&failed["errors"], &failed["violations"][0]["demand"]), (&json!(0), &json!("--prefix-closed")));
    folder.run("mindfa solve bad.csv --prefix-closed").exits(1).says(&["bad.csv", "ab on line 1", "abba on line 3"]);
    folder
        .with("s.txt", "3 1\n0\nt 0 0 1\nt 1 0 2\nr 1\na 2\n")
        .run("mindfa solve s.txt --prefix-closed")
        .exits(1)
        .says(&["word 0 is rejected", "00 starts"]);
}

#[test]
fn a_partial_machine_is_shrunk_in_any_format() {
    let mealy = json!({"format": 1, "kind": "mealy", "alphabet": ["a", "b"], "initial": 0, "output_alphabet": ["x", "y"],
        "outputs": [["x", null], ["y", "x"], [null, "y"], ["y", null]], "transitions": [[1, null], [2, 3], [3, 0], [null, null]]});
    let moore = json!({"format": 1, "kind": "moore", "alphabet": ["a"], "initial": 0, "output_alphabet": ["x", "y"],
        "outputs": ["x", null, null, "y", "x"], "transitions": [[1], [2], [3], [4], [null]]});
    for model in [mealy, moore] {
        let folder = Folder::new().with("p.json", model.to_string());
        folder.run("mindfa convert p.json -o p.dot").exits(0);
        for name in ["p.json", "p.dot"] {
            let result =
                folder.run(&format!("mindfa solve {name} --json -o m.json --certificate c.json")).exits(0).json();
            assert_eq!((&result["states"], &result["automaton"]["kind"]), (&json!(2), &model["kind"]));
            folder.run("mindfa check p.json m.json --certificate c.json").exits(0);
        }
        folder.run("mindfa solve p.json --prefix-closed").exits(2).says(&["--prefix-closed"]);
        folder.run("mindfa solve --accept-all p.json").exits(1).says(&["p.json", "DFA"]);
    }
}

#[test]
fn more_than_64_states_are_proved_too() {
    let mut options = with([Specification::of(&Model::parse(&counter(70, 0)).unwrap()).unwrap()]);
    options.certificate = true;
    for &engine in Engine::ALL {
        options.engine = engine;
        let solution = mindfa::solve(&Sample::default(), &options).unwrap();
        assert_eq!(solution.certificate.unwrap().verify_for(&Sample::default(), &options.demands).unwrap(), 70);
    }
}

#[test]
fn a_stopped_search_has_both_bounds() {
    let options = with([Specification::parse(&tangled()).unwrap().value]);
    options.effort.stop.stop();
    let solution = mindfa::solve(&Sample::default(), &options).unwrap();
    assert_eq!(solution.status, Status::Bounded);
    assert!(options.demands.judge(&Sample::default(), &solution.models()).unwrap().is_consistent());
}

#[test]
fn a_learning_loop_keeps_no_bound_from_other_demands() {
    let mut solver =
        Incremental::new(SampleBuilder::new(Kind::Dfa), with([Specification::parse(LOOPS).unwrap().value]));
    assert_eq!(solver.solve().unwrap().states(), Some(2));
    solver.options().demands.automata.clear();
    solver.add(["0"], true).unwrap();
    assert_eq!(solver.solve().unwrap().states(), Some(1));
}

/// A question of each kind, as the command takes it.
const QUESTIONS: [&str; 5] = [
    "tangled.txt",
    "safe.csv --prefix-closed",
    "safe.csv --prefix-closed --reject-all no.json",
    "words.txt --kind nfa",
    "words.txt --parts 2",
];

fn questions() -> Folder {
    let (words, no) =
        (root().join("tests/stored/problems-1/words.txt"), dfa_text(&["a"], &[2], json!([[1], [2], [2]])));
    let folder = Folder::new().with("tangled.txt", tangled()).with("safe.csv", "abab,1\nb,0\naba,1\nabb,0\n");
    folder.with("no.json", no).with("words.txt", std::fs::read(words).unwrap())
}

#[test]
fn a_certificate_holds_for_its_own_problem_and_no_other() {
    let folder = questions();
    for question in QUESTIONS {
        for engine in ["auto", "sat"] {
            folder.run(&format!("mindfa solve {question} --engine {engine} -o m.json --certificate c.json")).exits(0);
            let checked =
                folder.run(&format!("mindfa check {question} m.json --certificate c.json --json")).exits(0).json();
            assert_eq!(checked["lower_bound"], checked["states"]);
        }
        let (certificate, sample) =
            (Certificate::from_json(&folder.read("c.json")).unwrap(), Sample::from_strings(["a"], ["b"]));
        assert!(certificate.verify(&sample).is_err(), "{question}");
        for (form, automata) in
            [(mindfa::Form::Nfa, None), (mindfa::Form::Parts(2), None), (Default::default(), Some(LOOPS))]
        {
            let mut demands = with(automata.map(|text| Specification::parse(text).unwrap().value)).demands;
            demands.form = form;
            assert!(certificate.verify_for(&Sample::default(), &demands).is_err(), "{question}");
        }
    }
}

#[test]
fn a_formula_is_satisfiable_from_the_minimum_on_and_decodes_to_a_solution() {
    if !installed("cadical") {
        return;
    }
    let folder = questions();
    for question in QUESTIONS {
        let minimum =
            folder.run(&format!("mindfa solve {question} --json")).exits(0).json()["states"].as_u64().unwrap();
        for states in [1, minimum - 1, minimum, minimum + 2] {
            folder
                .run(&format!("mindfa encode {question} -n {states} -o f.cnf; cadical f.cnf > answer.txt || true"))
                .exits(0);
            let decoded = folder.run("mindfa decode f.cnf answer.txt -o m.json --json").exits(if states < minimum {
                4
            } else {
                0
            });
            if states >= minimum {
                assert!(decoded.json()["states"].as_u64().unwrap() <= states);
                folder.run(&format!("mindfa check {question} m.json")).exits(0);
            }
        }
    }
}

#[test]
fn an_nfa_and_parts_are_printed_saved_and_checked() {
    // The third symbol from the end is a: 4 states for an NFA, and 8 for a DFA.
    let words = all_words("ab", 6);
    let split = |test: &dyn Fn(&str) -> bool| {
        let (good, bad): (Vec<_>, Vec<_>) = words.iter().map(String::as_str).partition(|word| test(word));
        Sample::from_strings(good, bad)
    };
    let counts =
        |word: &str| word.matches('a').count().is_multiple_of(2) && word.matches('b').count().is_multiple_of(3);
    let folder = Folder::new()
        .with_sample("third.csv", &split(&|word| word.bytes().rev().nth(2) == Some(b'a')))
        .with_sample("counts.csv", &split(&counts));
    let nfa = folder.run("mindfa solve third.csv --kind nfa --json -o n.json --certificate n.proof").exits(0).json();
    assert_eq!((&nfa["states"], &nfa["automaton"]["kind"]), (&json!(4), &json!("nfa")));
    folder.run("mindfa solve third.csv -o d.json --certificate d.proof").exits(0);
    // The DFA's bound is not an NFA's, nor the other way round.
    folder.run("mindfa check third.csv d.json --kind nfa --certificate d.proof").exits(1).says(&["another kind"]);
    folder.run("mindfa check third.csv d.json --certificate n.proof").exits(1).says(&["another problem"]);
    assert_eq!(
        folder.run("mindfa check third.csv d.json --kind nfa --certificate n.proof --json").exits(1).json()["minimal"],
        false
    );

    let parts =
        folder.run("mindfa solve counts.csv --parts 2 --json -o p.json -o p.dot --certificate p.proof").exits(0).json();
    assert_eq!((&parts["states"], &parts["automaton"]), (&json!(5), &json!(null)));
    assert_eq!(parts["parts"][1], serde_json::from_str::<serde_json::Value>(&folder.read("p-2.json")).unwrap());
    folder.run("mindfa check counts.csv p.dot --parts 2 --certificate p.proof").exits(0);
    folder
        .run("cp p-1.json p-3.json; mindfa check counts.csv p.json --parts 3 --certificate p.proof")
        .exits(1)
        .says(&["number of parts"]);
    folder.run("cp p-1.json p-2.json; mindfa check counts.csv p.json --parts 2").exits(1);
    let front = folder.run("mindfa solve counts.csv --parts 2 --all").exits(0).out;
    let sizes: Vec<_> =
        front.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["sizes"].take()).collect();
    assert_eq!(sizes, [json!([2, 3]), json!([1, 6])]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let folder = questions();
    for (question, own) in [
        ("tangled.txt", "an automaton as input"),
        ("safe.csv --prefix-closed", "--prefix-closed"),
        ("safe.csv --kind nfa", "--kind nfa"),
        ("safe.csv --parts 2", "--parts"),
    ] {
        for other in ["--max-errors 1", "--tradeoff", "--count", "--next-word", "--cube no.json"] {
            folder
                .run(&format!("mindfa solve {question} {other}"))
                .exits(2)
                .says(&[own, other.split(' ').next().unwrap()]);
        }
        folder.run(&format!("mindfa encode {question} -n 2 --max-errors 1")).exits(2).says(&[own, "--max-errors"]);
    }
    for (options, cause) in [
        ("--kind nfa --parts 2", "--parts"),
        ("--kind nfa --all", "--all"),
        ("--kind nfa --engine csp", "--engine csp"),
        ("--kind nfa --reject-all no.json", "an automaton as input"),
        ("--parts 2 --prefix-closed", "--prefix-closed"),
        ("--parts 2 --kind moore", "--kind moore"),
        ("--parts 0", "from 1 to 100"),
        ("--reject-all no.json --symmetry bfs", "--symmetry"),
    ] {
        folder.run(&format!("mindfa solve safe.csv {options}")).exits(2).says(&[cause]);
    }
}

#[test]
fn stored_certificates_and_formulas_open() {
    let folder = Folder::new();
    let stored = format!("cd '{}'", root().join("tests/stored/problems-1").display());
    for line in std::fs::read_to_string(root().join("tests/stored/problems-1/commands.txt")).unwrap().lines() {
        folder.run(&format!("{stored}; {line}")).exits(0);
    }
}

#[test]
fn a_damaged_product_in_a_formula_is_refused() {
    let (sample, demands) = (Sample::default(), with([Specification::parse("1 1\n0\na 0\n").unwrap().value]).demands);
    let mut text = Vec::new();
    Formula::with_demands(&sample, &demands, 1, Default::default()).unwrap().write(&mut text).unwrap();
    let (text, answer) = (String::from_utf8(text).unwrap(), b"s SATISFIABLE\nv 1 2 0\n");
    assert_eq!(Decoded::read(text.as_bytes(), answer).unwrap().models[0].states(), 1);
    for (from, to) in [("c product {", "c product"), ("c variables", "c"), ("[[1]]", "[]"), ("\"dfa\"", "\"mealy\"")] {
        assert!(text.contains(from) && Decoded::read(text.replace(from, to).as_bytes(), answer).is_err(), "{from}");
    }
}

//! Folders of samples with their test samples and targets, and the learners compared on them.

use mindfa::{Algorithm, Case, CaseFiles, Drawing, Experiment, Grid, Kind, Model, Reader, Report, Sample};
use serde_json::{Value, json};

use crate::support::{Folder, all_words, letters};

const EVEN: &str = r#"{"format": 1, "kind": "dfa", "alphabet": ["a"], "initial": 0, "accepting": [0],
                       "transitions": [[1], [0]]}"#;

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_generated_folder_is_summed_up_by_size_and_by_each_setting_that_varies() {
    let folder = Folder::new();
    folder.run("mindfa generate -n 10,3 --density 60,2.5 --seed 1-2,7 -o grid").exits(0);
    let report = folder.run("mindfa compare grid --algorithms rpni --json --html grid/report.html").exits(0).json();
    assert_eq!(column(&report["groups"], "by"), json!(["states", "states", "density", "density"]));
    assert_eq!(column(&report["groups"], "value"), json!(["3", "10", "2.5", "60"]));
    let (samples, dense) = (report["samples"].as_array().unwrap(), &report["groups"][3]);
    assert_eq!((samples.len(), &samples[0]["sample"]), (12, &json!("grid/states=3_density=2.5_noise=0_seed=1.txt")));
    let is_dense = |sample: &&Value| sample["words"].as_u64() > Some(100);
    let recovered = samples.iter().filter(is_dense).filter(|sample| sample["recovered"] == true).count();
    assert!(recovered > 3 && dense["exact"]["recovered"] == recovered && dense["exact"]["mean_accuracy"] == 1.0);
    let large = samples.iter().filter(|sample| sample["target_states"] == 10);
    let mean = large.map(|sample| sample["learners"][0]["accuracy"].as_f64().unwrap()).sum::<f64>() / 6.0;
    assert!(mean < 1.0 && (report["groups"][1]["summary"][0]["mean_accuracy"].as_f64().unwrap() - mean).abs() < 1e-9);
    let page = folder.read("grid/report.html");
    assert!(page.matches("<svg class=curve").count() == 8 && !page.contains("NaN") && !page.contains("<script"));

    // The page is no sample, and a pattern that takes in the test samples changes nothing.
    for samples in ["grid", "grid/*.txt"] {
        let text = folder.run(&format!("mindfa compare {samples} --algorithms rpni")).exits(0).out;
        assert!(text.contains("By states\n") && text.contains("By density\n") && text.contains("All 12 samples\n"));
    }
    assert_eq!(folder.run("mindfa benchmark grid --json").exits(0).json().as_array().unwrap().len(), 12);
}

#[test]
fn a_case_of_a_grid_is_what_generate_writes_alone() {
    let folder = Folder::new();
    for drawing in ["", "--walks --kind moore", "--stamina --symbols 4"] {
        folder.run(&format!("mindfa generate {drawing} -n 4,6 --words 80 --noise 0,5% --seed 1,2 -o grid/")).exits(0);
        let alone = "-n 6 --words 80 --noise 5% --seed 2 -o s.txt --test s.test.txt --target s.target.json";
        folder.run(&format!("mindfa generate {drawing} {alone}")).exits(0);
        for ending in ["txt", "test.txt", "target.json"] {
            let in_grid = folder.read(&format!("grid/states=6_words=80_noise=5%_seed=2.{ending}"));
            assert_eq!(in_grid, folder.read(&format!("s.{ending}")));
        }
        let case = CaseFiles::find(&[folder.path("s.txt")]).unwrap().value[0].read(&Reader::default()).unwrap().value;
        let (target, labels) = (case.target.unwrap(), case.sample.label_counts().iter().sum::<usize>());
        assert_eq!((target.mistakes(&case.sample).len(), target.mistakes(&case.test.unwrap()).len()), (labels / 20, 0));
    }
    folder.run("mindfa generate -n 4,6").exits(2).says(&["-o grid/"]);
    folder.run("mindfa generate -n 4,6 -o s.txt").exits(2).says(&["-o grid/"]);
    folder.run("mindfa generate -n 4 --words 9 --density 2").exits(2).says(&["not both"]);
    folder.run("mindfa generate -n 4,5 --seed 1-999999 -o grid").exits(2).says(&["1000000 cases"]);
    folder.run("mindfa generate -n 4 --stamina --kind moore").exits(2).says(&["DFA"]);
}

#[test]
fn recovery_is_agreement_on_every_short_word() {
    let (mut grid, mut experiment) = (Grid::default(), Experiment::default());
    (grid.states, grid.density, grid.seed) = (vec![3, 4], vec![3.0, 12.0], (0..6).collect());
    experiment.algorithms = vec![Algorithm::Rpni, Algorithm::Edsm];
    let mut outcomes = [0, 0];
    for case in grid.cases().unwrap().map(Result::unwrap) {
        for row in experiment.run(&case).unwrap().learners {
            let (model, target) = (row.model.unwrap(), case.target.as_ref().unwrap());
            let words = all_words("01", model.states() + target.states());
            let agree = words.iter().all(|word| model.answer(letters(word)) == target.answer(letters(word)));
            assert_eq!(row.recovered, Some(agree));
            outcomes[usize::from(agree)] += 1;
        }
    }
    assert!(outcomes[0] > 5 && outcomes[1] > 5, "{outcomes:?}");
}

#[test]
fn files_are_paired_by_name_and_a_stray_one_is_never_learned_from() {
    let folder = Folder::new().with("even.csv", "aa,1\na,0\n").with("even.target.json", EVEN);
    let folder =
        folder.with("lost.test.csv", "a,1\n").with("bare", "2 1\n1 0\n0 1 a\n").with("bare.test", "1 1\n1 1 a\n");
    folder.run("printf 'aaa,0\\naaaa,0\\n' | gzip > even.test.csv.gz").exits(0);
    let ran = folder.run("mindfa compare . --algorithms rpni --json").exits(0).says(&["lost.test.csv: skipped"]);
    let samples = &ran.json()["samples"];
    assert_eq!(column(samples, "sample"), json!(["./bare", "./even.csv"]));
    assert_eq!((column(samples, "accuracy"), column(samples, "recovered")), (json!([0.0, 0.5]), json!([null, true])));
    folder.run("mindfa compare even.csv --html even.target.json").exits(1).says(&["input"]);
}

#[test]
fn a_command_of_the_users_is_scored_as_a_learner_is_and_sees_only_the_sample() {
    let model = r#"{"format": 1, "kind": "mealy", "alphabet": ["put coin", "push"], "initial": 0,
                    "output_alphabet": ["ok / open", "locked", "="], "transitions": [[1, 0], [1, 0]],
                    "outputs": [["=", "locked"], ["=", "ok / open"]]}"#;
    let folder = Folder::new().with("gate.json", model).with("spy", "ls \"${1%/*}\" >> seen; cat \"$1\" >> seen");
    folder.run("mindfa generate --model gate.json --walks --words 12 -o grid/").exits(0);
    let learn = "mindfa learn {} --kind mealy -a edsm";
    let rivals =
        [&format!("{learn} --json"), &format!("{learn} -o {{out}}"), "sh spy", "false", "no-such-tool", "echo"];
    let against = rivals.map(|rival| format!("--against '{rival}'")).join(" ");
    let report = folder.run(&format!("mindfa compare grid --algorithms edsm {against} --json")).exits(0).json();
    let rows = &report["samples"][0]["learners"];
    assert_eq!(column(rows, "recovered"), json!([true, true, true, false, false, false, false]));
    assert_eq!(column(rows, "accuracy"), json!([1.0, 1.0, 1.0, null, null, null, null]));
    assert_eq!(column(&report["summary"], "failed"), json!([0, 0, 0, 1, 1, 1, 1]));
    for (row, note) in (3..).zip(["no model", "exit status: 1", "no-such-tool", "not a model"]) {
        assert!(rows[row]["note"].as_str().unwrap().contains(note), "{}", rows[row]);
    }
    let seen = folder.read("seen");
    let seen: Vec<_> = seen.lines().filter(|line| !line.starts_with("printed")).collect();
    assert_eq!((&seen[..2], seen.len()), (&["sample.txt", "12 2"][..], 14));

    let slow =
        folder.run("mindfa compare grid --algorithms edsm --timeout 0.1 --against 'sh -c \"sleep 60\"'").exits(0);
    assert!(slow.out.contains("cut off"), "{}", slow.out);
}

#[test]
fn a_learner_of_nfas_is_set_beside_the_smallest_nfa() {
    let mut experiment = Experiment::default();
    experiment.algorithms = vec![Algorithm::Tabu, Algorithm::Edsm];
    let case = Case::new("A", Sample::from_strings(["a", "aaa", "bba", "abab"], ["ab", "bb"]));
    let comparison = experiment.run(&case).unwrap();
    let (smallest, rows) = (comparison.nfa_optimum.unwrap().states().unwrap(), comparison.learners);
    assert_eq!((rows[0].nfa_gap, rows[1].nfa_gap), (Some(rows[0].states.unwrap() - smallest), None));
}

#[test]
fn names_stay_text_in_the_page() {
    let (name, mut experiment) = ("<b>\"&", Experiment::default());
    experiment.algorithms = vec![Algorithm::Rpni];
    let compare = |value| {
        let case = Case::new(format!("{name}={name}{value}"), Sample::from_strings(["aa"], ["a"]));
        let mut comparison = experiment.run(&case).unwrap();
        assert_eq!(comparison.add_learner(&case, name, |_| Model::parse(EVEN)).gap, Some(0));
        comparison
    };
    for report in [Report::new(vec![compare(1), compare(2)]), Report::new(vec![compare(1)])] {
        let page = report.to_html();
        assert!(page.contains("&lt;b&gt;&quot;&amp;") && !page.contains("<b>"));
    }
}

#[test]
fn stamina_samples_are_balanced_walks_through_a_sparse_target_of_the_right_size() {
    let mut grid = Grid::default();
    (grid.drawing, grid.states, grid.words, grid.seed) =
        (Drawing::Stamina, vec![2, 3, 9, 50, 700], vec![200], vec![1, 2, 3]);
    for symbols in [2, 5, 50] {
        grid.symbols = symbols;
        for (index, case) in grid.cases().unwrap().map(Result::unwrap).enumerate() {
            let (Some(Model::Automaton(target)), Some(test)) = (&case.target, &case.test) else { panic!("no target") };
            assert_eq!((target.kind(), target.minimised().states()), (Kind::Dfa, grid.states[index / 3]));
            assert_eq!(case.sample.label_counts(), [100, 100]);
            assert!(target.mistakes(&case.sample).is_empty() && target.mistakes(test).is_empty());
            let mut words: Vec<_> = test.words().map(|word| word.symbols).collect();
            assert!(case.sample.words().all(|word| !words.contains(&word.symbols)));
            words.sort();
            words.dedup();
            assert_eq!(words.len(), test.len());
            if target.states() >= 50 {
                assert_eq!(test.label_counts(), [100, 100]);
                let mut entries = vec![0; target.states()];
                let cells =
                    (0..target.states() as u32).flat_map(|state| (0..symbols as u32).map(move |on| (state, on)));
                cells.for_each(|(state, symbol)| entries[target.next(state, symbol).unwrap() as usize] += 1);
                assert!(entries.iter().sum::<usize>() - entries.iter().max().unwrap() < 4 * target.states());
            }
        }
    }
    let everything = EVEN.replace("[0],\n", "[0, 1],\n");
    Folder::new()
        .with("m.json", everything)
        .run("mindfa generate --model m.json --stamina")
        .exits(2)
        .says(&["rejects"]);
}

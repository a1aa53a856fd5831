//! Certificates verify, and damaged ones do not.

use mindfa::{Certificate, Engine, ErrorBudget, Kind, Options, Reader, Sample, SampleBuilder};
use proptest::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::brute_force::{problems, seeded};
use crate::support::{Folder, all_words, backends, hopeless, letters, random_sample, root};

fn certify(sample: &Sample, mut options: Options) -> Value {
    options.certificate = true;
    serde_json::from_str(&mindfa::solve(sample, &options).unwrap().certificate.unwrap().to_json()).unwrap()
}

fn verify(certificate: &Value, sample: &Sample) -> Option<usize> {
    Certificate::from_json(&certificate.to_string()).and_then(|certificate| certificate.verify(sample)).ok()
}

/// The extent of each branch of a refutation tree in format 1: its target, and the node below.
fn branches(tree: &[u64]) -> Vec<std::ops::Range<usize>> {
    let (mut branches, mut open, mut position) = (Vec::new(), Vec::new(), 1);
    while position < tree.len() {
        if tree[position] > 0 {
            open.push(position);
            position += 1;
        } else if let Some(start) = open.pop() {
            branches.push(start..position + 1);
        }
        position += 1;
    }
    branches
}

fn stored_text(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/stored").join(name)).unwrap()
}

fn stored_sample(name: &str, kind: Kind) -> Sample {
    let mut reader = Reader::default();
    reader.kind = Some(kind);
    reader.read(root().join("tests/stored").join(name)).unwrap().value
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_certificate_proves_the_minimum_and_no_more(problem in problems(), other in problems()) {
        let mut certificate = certify(&problem.sample, problem.options());
        let minimum = problem.minimum().0;
        prop_assert_eq!(verify(&certificate, &problem.sample), Some(minimum));
        let read = Certificate::from_json(&certificate.to_string()).unwrap();
        prop_assert_eq!(read.verify_within(&problem.sample, ErrorBudget::Count(problem.max_errors)).ok(), Some(minimum));
        if other.max_errors <= problem.max_errors && other.minimum().0 < minimum {
            prop_assert_eq!(verify(&certificate, &other.sample), None);
        }
        certificate["lower_bound"] = json!(minimum + 1);
        prop_assert_eq!(verify(&certificate, &problem.sample), None);
    }
}

#[test]
fn a_tree_with_any_branch_removed_or_for_another_sample_is_refused() {
    let sample = stored_sample("format-1/sample.txt", Kind::Dfa);
    let mut certificate: Value = serde_json::from_str(&stored_text("format-1/tree.json")).unwrap();
    assert_eq!(verify(&certificate, &random_sample(1, 3, 2, 45, 8)), None);
    let tree: Vec<u64> = serde_json::from_value(certificate["proof"]["tree"].take()).unwrap();
    for branch in branches(&tree) {
        certificate["proof"]["tree"] = json!([&tree[..branch.start], &tree[branch.end..]].concat());
        assert_eq!(verify(&certificate, &sample), None);
    }
    certificate["proof"]["tree"] = json!([u32::MAX]);
    assert_eq!(verify(&certificate, &sample), None);
}

/// The stored trees of format 2, which between them use every rule, with their bounds.
const TREES: [(&str, Kind, usize); 3] =
    [("traces", Kind::Mealy, 15), ("long-words", Kind::Dfa, 6), ("part", Kind::Dfa, 6)];

#[test]
fn stored_trees_verify_and_no_change_to_them_proves_more() {
    for (name, kind, bound) in TREES {
        let sample = stored_sample(&format!("certificate-2/{name}.txt.gz"), kind);
        let mut certificate: Value = serde_json::from_str(&stored_text(&format!("certificate-2/{name}.json"))).unwrap();
        assert_eq!(verify(&certificate, &sample), Some(bound), "{name}");
        let steps = certificate["steps"][0].as_str().unwrap().to_owned();
        // A leaf alone, a tree that is cut short, one that goes on, and what is no tree.
        for broken in
            ["", "C", "D", "AA", "BA", &steps[..steps.len() - 1], &(steps.clone() + "A"), "é", "////////////A"]
        {
            certificate["steps"] = json!([broken]);
            assert_eq!(verify(&certificate, &sample), None, "{name}: {broken}");
        }
        // An automaton of this size exists.
        certificate["lower_bound"] = json!(bound + 1);
        for position in (0..steps.len()).step_by(1 + steps.len() / 40) {
            for put in ["", "A", "C", "D", "F", "G", "/"] {
                certificate["steps"] = json!([&steps[..position], put, &steps[position + 1..]]);
                assert_eq!(verify(&certificate, &sample), None, "{name}: {put} at {position}");
            }
        }
    }
}

#[test]
fn stored_nogoods_verify_and_prove_no_more() {
    let (sample, folder) = (stored_sample("certificate-2/walks.tsv.gz", Kind::Mealy), Folder::new());
    std::fs::copy(root().join("tests/stored/certificate-2/walks.json.gz"), folder.path("c.json.gz")).unwrap();
    let streamed = Certificate::verify_file(folder.path("c.json.gz"), &sample, ErrorBudget::default()).unwrap();
    let stored: Value = folder.run("gzip -dc c.json.gz").json();
    assert_eq!((streamed.lower_bound, verify(&stored, &sample)), (10, Some(10)));
    for (place, value) in [
        ("/lower_bound", json!(11)),
        ("/lower_bound", json!(1000)),
        ("/max_errors", json!(1)),
        ("/steps", json!([stored["steps"][0]])),
        ("/proof/nogoods/experiments/0", json!([0, 999])),
        ("/proof/nogoods/experiments/0", json!([999, 0])),
        ("/proof/nogoods/clique/prefixes/1", json!([])),
    ] {
        let mut certificate = stored.clone();
        *certificate.pointer_mut(place).unwrap() = value;
        assert_eq!(verify(&certificate, &sample), None, "{place}");
    }
}

#[test]
fn a_tree_is_refused_with_other_prefixes_or_too_few_words() {
    let read = |name| serde_json::from_str::<Value>(&stored_text(&format!("certificate-2/{name}.json"))).unwrap();
    let traces = stored_sample("certificate-2/traces.txt.gz", Kind::Mealy);
    for (field, value) in [(0, 0), (1, 0), (1, 999_999), (2, 0), (2, 7)] {
        let mut certificate = read("traces");
        let prefixes = certificate["proof"]["splits"]["prefixes"].as_array_mut().unwrap();
        prefixes.iter_mut().for_each(|prefix| prefix[field] = json!(value));
        assert_eq!(verify(&certificate, &traces), None);
    }
    let mut certificate = read("part");
    certificate["proof"]["splits"]["words"].as_array_mut().unwrap().truncate(3);
    assert_eq!(verify(&certificate, &stored_sample("certificate-2/part.txt.gz", Kind::Dfa)), None);
}

#[test]
fn labels_prove_only_what_the_budget_leaves() {
    let mut certificate: Value = serde_json::from_str(&stored_text("certificate-2/labels.json")).unwrap();
    let sample = Sample::from_strings(["a", "aaa"], ["aa", ""]);
    assert_eq!(certify(&sample, Options::default()), certificate);
    for (max_errors, bound, holds) in [(0, 2, true), (1, 2, true), (2, 2, false), (0, 3, false), (2, 1, true)] {
        (certificate["max_errors"], certificate["lower_bound"]) = (json!(max_errors), json!(bound));
        assert_eq!(verify(&certificate, &sample), holds.then_some(bound));
    }
}

#[test]
fn a_saved_certificate_is_read_however_it_was_saved_again() {
    let (folder, text) = (Folder::new(), stored_text("certificate-2/traces.json"));
    let (sample, value) =
        (stored_sample("certificate-2/traces.txt.gz", Kind::Mealy), serde_json::from_str::<Value>(&text).unwrap());
    let check = |bytes: &[u8]| {
        std::fs::write(folder.path("c.json"), bytes).unwrap();
        Certificate::verify_file(folder.path("c.json"), &sample, ErrorBudget::default()).map(|found| found.lower_bound)
    };
    let wide: Vec<_> =
        format!("\u{feff}{value:#}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let steps_first = format!("{{\"steps\":{},{}}}", value["steps"], &text[1..text.find(",\"steps\"").unwrap()]);
    for saved in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), &wide, steps_first.as_bytes()] {
        assert_eq!(check(saved).unwrap(), TREES[0].2);
    }
    for (saved, cause) in [
        (&text[..text.len() - 9], "not a valid certificate"),
        (&text.repeat(2), "not a valid certificate"),
        (&text.replace("\"format\":2", "\"format\":3"), "upgrade mindfa"),
        (&text.replace("\"mealy\"", "\"moore\""), "another alphabet or kind"),
    ] {
        assert!(check(saved.as_bytes()).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_search_that_is_stopped_leaves_a_certificate() {
    let sample = hopeless();
    for engine in [Engine::Auto, Engine::Csp, Engine::Sat] {
        let mut options = Options::default();
        (options.engine, options.effort.timeout) = (engine, Some(0.0));
        // Labels alone would show 2.
        assert!(verify(&certify(&sample, options), &sample).unwrap() > 2);
    }
}

#[test]
fn certified_cubes_are_checked_and_make_a_certificate() {
    let folder = stored().with("stored.jsonl", stored_text("certificate-2/cubes.jsonl"));
    let each = "while read -r cube; do echo \"$cube\" | mindfa solve sample.txt --cube -; done";
    folder.run("mindfa solve sample.txt -o m.json").exits(0);
    folder.run(&format!("mindfa split sample.txt -n 5 --cubes 4 --certify | {each} > new.jsonl")).exits(0);
    for results in ["stored.jsonl", "new.jsonl"] {
        folder.run(&format!("mindfa join sample.txt {results} --model m.json --certificate c.json")).exits(0);
        folder.run("mindfa check sample.txt m.json --certificate c.json").exits(0);
    }
    folder.run("mindfa join sample.txt refuted.jsonl --certificate c.json").exits(1).says(&["--certify"]);
    // Six states are enough, and only the proofs show up the false verdicts.
    let raised = folder.read("new.jsonl").replace("\"states\":5", "\"states\":6");
    folder.feed("mindfa join sample.txt -", &raised).exits(3).says(&["does not prove"]);
    folder.feed("mindfa join sample.txt -", &raised.replace("\"proof\"", "\"lost\"")).exits(1).says(&["no proof"]);
}

#[test]
fn a_tree_over_a_wide_alphabet_verifies() {
    let mut builder = SampleBuilder::from(random_sample(3, 8, 2, 100, 10));
    (0..30_000).for_each(|symbol| _ = builder.symbol(&format!("unused {symbol}")));
    let (sample, mut options) = (builder.build(), Options::default());
    options.engine = Engine::Csp;
    let mut certificate = certify(&sample, options);
    let bound = verify(&certificate, &sample).unwrap();
    certificate["lower_bound"] = json!(bound + 1);
    assert!(certificate["steps"].is_array() && verify(&certificate, &sample).is_none());
}

#[test]
fn a_tree_put_together_from_several_threads_verifies() {
    for seed in 0..4 {
        let sample = random_sample(seed, 11, 2, 120, 10);
        let mut options = Options::default();
        options.effort.threads = Some(4);
        assert_eq!(
            verify(&certify(&sample, options), &sample),
            mindfa::solve(&sample, &Options::default()).unwrap().states()
        );
    }
}

#[test]
fn drat_proofs_verify_only_with_their_lemmas_and_bound() {
    let sample = random_sample(3, 6, 2, 50, 8);
    let minimum = mindfa::solve(&sample, &Options::default()).unwrap().lower_bound;
    for backend in backends() {
        let mut options = Options::default();
        (options.engine, options.backend) = (Engine::Sat, backend);
        let certificate = certify(&sample, options);
        assert_eq!(verify(&certificate, &sample), Some(minimum), "{backend:?}");
        let (mut emptied, mut raised) = (certificate.clone(), certificate.clone());
        *emptied.pointer_mut("/proof/drat/lemmas").unwrap() = json!("0\n");
        raised["lower_bound"] = json!(minimum + 1);
        assert_eq!([verify(&emptied, &sample), verify(&raised, &sample)], [None, None]);
    }
}

#[test]
fn a_formula_with_an_empty_clause_needs_no_lemma() {
    // The word with a label of its own is too light for the clique, and can take none of its colours.
    let mut builder = SampleBuilder::new(Kind::Moore);
    for word in all_words("ab", 9) {
        builder.add_labelled(letters(&word), ["whole", "broken", "broken"][word.len() % 3]).unwrap();
    }
    builder.add_labelled(letters("aaaaaaaaac"), "rare").unwrap();
    let (sample, mut options) = (builder.build(), Options::default());
    options.engine = Engine::Sat;
    let mut certificate = certify(&sample, options);
    assert!(certificate["proof"]["drat"].is_object());
    assert_eq!(verify(&certificate, &sample), Some(4));
    certificate["lower_bound"] = json!(5);
    assert_eq!(verify(&certificate, &sample), None);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_sat_engines_certificates_verify(seed in any::<u64>(), symbols in 2..5_usize, words in 10..300_usize) {
        let sample = random_sample(seed, 7, symbols, words, 12 / symbols + 2);
        let mut options = Options::default();
        (options.engine, options.backend) = (Engine::Sat, backends()[seed as usize % 2]);
        let minimum = mindfa::solve(&sample, &Options::default()).unwrap().lower_bound;
        prop_assert_eq!(verify(&certify(&sample, options), &sample), Some(minimum));
    }
}

/// These files stand for what users have stored. They are never written again.
#[test]
fn stored_certificates_and_models_still_open() {
    let stored = root().join("tests/stored/format-1");
    let sample = Reader::default().read(stored.join("sample.txt")).unwrap().value;
    for (name, bound) in [("tree", 6), ("drat", 6), ("clique", 2)] {
        let certificate =
            Certificate::from_json(&std::fs::read_to_string(stored.join(format!("{name}.json"))).unwrap()).unwrap();
        assert_eq!(certificate.verify(&sample).unwrap(), bound, "{name}");
    }
    for kind in ["dfa", "moore", "mealy", "nfa", "transducer"] {
        let path = stored.join(format!("{kind}.json"));
        assert_eq!(mindfa::Model::load(&path).unwrap().to_json(), std::fs::read_to_string(&path).unwrap());
    }
}

/// A folder with a copy of the stored files.
fn stored() -> Folder {
    let folder = Folder::new();
    folder.run(&format!("cp '{}'/* .", root().join("tests/stored/format-1").display())).exits(0);
    folder
}

#[test]
fn a_stored_formula_still_decodes() {
    let folder = stored();
    assert_eq!(folder.run("mindfa decode formula.cnf.gz assignment.txt -o m.json --json").exits(0).json()["states"], 6);
    folder.run("mindfa check sample.txt m.json --certificate tree.json").exits(0);
}

#[test]
fn stored_cubes_are_still_searched_and_their_results_joined() {
    let folder = stored();
    let each =
        "while read -r cube; do echo \"$cube\" | mindfa solve sample.txt --cube -; done < cubes.jsonl > new.jsonl";
    folder.run(each).exits(0);
    for results in ["new.jsonl", "refuted.jsonl"] {
        assert_eq!(folder.run(&format!("mindfa join sample.txt {results} --json")).exits(4).json()["lower_bound"], 6);
    }
    assert_eq!(folder.run("mindfa join sample.txt found.jsonl --json").exits(3).json()["states"], 6);
    // The Python package reads a journal whole. Its results are those of the command.
    folder.run("grep verdict journal.jsonl | mindfa join sample.txt -").exits(4);
}

#[test]
fn a_stored_drat_proof_that_needs_its_lemmas_still_verifies() {
    let folder = stored();
    let sample = Reader::default().read(folder.path("large-sample.txt")).unwrap().value;
    let mut certificate: Value = folder.run("gzip -dc large-drat.json.gz").json();
    assert_eq!(verify(&certificate, &sample), Some(6));
    certificate["proof"]["drat"]["lemmas"] = json!("0\n");
    assert_eq!(verify(&certificate, &sample), None);
}

/// The clauses of a DIMACS file, with its header.
fn clauses(dimacs: &str) -> &str {
    &dimacs[dimacs.find("p cnf").unwrap()..]
}

/// Random words of a five-state machine, in Abbadingo format. It uses no generator from elsewhere,
/// since that may change.
fn pinned_sample(kind: Kind, symbols: usize, words: usize, longest: usize) -> String {
    let mut seed = words as u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    let targets: Vec<_> =
        (0..5 * symbols).map(|cell| if cell % symbols == 0 { (cell / symbols + 1) % 5 } else { below(5) }).collect();
    let mut text = format!("{words} {symbols}\n");
    for _ in 0..words {
        let (length, mut state, mut steps) = (longest - below(longest / 2), 0, String::new());
        for _ in 0..length {
            let symbol = below(symbols);
            steps += &if kind == Kind::Mealy {
                format!(" {symbol}/{}", (state * symbol + state) % 3)
            } else {
                format!(" {symbol}")
            };
            state = targets[state * symbols + symbol];
        }
        text += &format!("{} {length}{steps}\n", if kind == Kind::Moore { state % 3 } else { state % 2 });
    }
    text
}

/// A DRAT certificate holds only for the formula that is rebuilt for it, clause for clause. These
/// are the hashes of encoding version 1: a change that alters one needs a new version beside it.
///
/// The one exception is a better search for cliques, since a certificate brings its own. That may
/// alter the second hash of a sample, which covers the symmetries that anchor a clique.
#[test]
fn the_formulas_of_encoding_version_1_never_change() {
    const RELEASED: &str = "\
606c3da1455833e4 7e5bbb50a3c493c2 every node is heavy
28f3dc5e983eacbb 5315df5debc2c120 an eighth of the nodes is kept apart
b31ceaadba4b46b5 80fea80742da3917 only heavy nodes are kept apart
956c90ba2208e103 e0317f09df0bad47 most subtrees are equal
598b64018e1e20db 5cf9956b6f0ae42e edges lie in a hash table
1954789a199a5b55 260bdc25b89b33cd labels take two bits
217c333d0f02ba48 c6440fdb4e843a59 outputs are leaves
c9e98e97425cd7c0 102d1870299550b7 repeated words have votes
3ec253094750d5b8 2359fe602e36aacc walks cut the conflict graph short
";
    let chain =
        [(1, 3000), (0, 2999), (0, 2990)].map(|(label, length)| format!("{label} {length}{}\n", " 0".repeat(length)));
    let complete = all_words("01", 7).into_iter().map(|word| {
        let label = u8::from(word.matches('1').count() % 3 == 0);
        format!("{label} {} {}\n", word.len(), letters(&word).collect::<Vec<_>>().join(" "))
    });
    let (all, shared) = (&["direct", "compact", "dag"][..], &["compact", "dag"][..]);
    let cases = [
        ("every node is heavy", pinned_sample(Kind::Dfa, 2, 14, 7), "", all),
        ("an eighth of the nodes is kept apart", pinned_sample(Kind::Dfa, 2, 120, 10), "", shared),
        ("only heavy nodes are kept apart", pinned_sample(Kind::Dfa, 3, 500, 8), "", shared),
        ("most subtrees are equal", format!("255 2\n{}", complete.collect::<String>()), "", shared),
        ("edges lie in a hash table", pinned_sample(Kind::Dfa, 300, 700, 4), "", &["dag"]),
        ("labels take two bits", pinned_sample(Kind::Moore, 3, 100, 7), "--kind moore", shared),
        ("outputs are leaves", pinned_sample(Kind::Mealy, 3, 50, 8), "--kind mealy", all),
        ("repeated words have votes", pinned_sample(Kind::Dfa, 2, 60, 6), "--max-errors 3", all),
        ("walks cut the conflict graph short", format!("3 1\n{}", chain.concat()), "", &["dag"]),
    ];
    let mut hashes = String::new();
    for (name, sample, options, encodings) in cases {
        let (large, folder) = (encodings.len() == 1, Folder::new().with("s.txt", sample));
        let plain = if large { &["none"][..] } else { &["none", "bfs", "tight-bfs", "dfs"] };
        for symmetries in [plain, &["clique", "clique-order"]] {
            let mut hash = Sha256::new();
            for (encoding, symmetry) in
                encodings.iter().flat_map(|one| symmetries.iter().map(move |other| (one, other)))
            {
                let line = format!("mindfa encode s.txt -n 6 {options} --encoding {encoding} --symmetry {symmetry}");
                hash.update(clauses(&folder.run(&line).exits(0).out));
            }
            hashes.extend(hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).chain([" ".into()]));
        }
        hashes += &format!("{name}\n");
    }
    assert_eq!(hashes, RELEASED);
}

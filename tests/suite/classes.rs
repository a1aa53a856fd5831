//! Classes of symbols: reading them, learning with them, and keeping their meaning in every format.

use mindfa::learners::Parameters;
use mindfa::{Algorithm, Choice, Classes, Effort, Model, Options, Pairs, Reader, Sample, SampleBuilder, View};

use crate::support::{Folder, all_words, letters, root};

/// A vowel and some digits, any number of times with a hyphen between.
fn stored() -> Model {
    Model::load(root().join("tests/stored/model-2/dfa.json")).unwrap()
}

fn is_code(word: &str) -> bool {
    regex::Regex::new("^[aeiou][0-9]+(-[aeiou][0-9]+)*$").unwrap().is_match(word)
}

fn accepts(model: &Model, word: &str) -> bool {
    model.run(letters(word)).to_string() == "accept"
}

fn members(text: &str) -> Vec<String> {
    Classes::parse(text).unwrap().iter().map(|(symbol, members)| format!("{symbol} {}", members.join("|"))).collect()
}

/// The file stands for what users have stored. It is never written again.
#[test]
fn a_stored_model_with_classes_opens_whole_and_others_keep_format_1() {
    let (model, text) = (stored(), std::fs::read_to_string(root().join("tests/stored/model-2/dfa.json")).unwrap());
    assert_eq!(model.to_json(), text);
    assert!(accepts(&model, "u90-a3") && !accepts(&model, "b1"));
    let raw = model.without_classes().unwrap().to_json();
    assert!(raw.starts_with(r#"{"format":1,"#) && !raw.contains("classes"));
    let refusal = |from, to| Model::parse(&text.replace(from, to)).unwrap_err().to_string();
    assert!(refusal("\"format\":2", "\"format\":3").contains("upgrade mindfa"));
    assert!(refusal("\"classes\"", "\"other\"").contains("classes"));
    assert!(refusal("[\"-\"", "[\"7\"").contains("in a class"));
}

#[test]
fn every_format_keeps_the_meaning_of_the_classes() {
    let (folder, model) = (Folder::new(), stored());
    let expression = model.to_regex().unwrap();
    assert!(expression.contains("[aeiou][0-9]+"), "{expression}");
    let expression = regex::Regex::new(&format!("^{expression}$")).unwrap();
    let words: Vec<_> = all_words("au09-x", 4).into_iter().chain(["e5-i77".into()]).collect();
    words.iter().for_each(|word| assert_eq!(expression.is_match(word), is_code(word), "{word}"));
    for name in ["m.json", "m.dot", "m.att"] {
        model.save(folder.path(name)).unwrap();
        let loaded = Model::load(folder.path(name)).unwrap();
        assert!(loaded.diff(&model).unwrap().equivalent && model.diff(&loaded).unwrap().equivalent);
        words.iter().for_each(|word| assert_eq!(accepts(&loaded, word), expression.is_match(word), "{name} {word}"));
    }
    let tokens = Model::parse(&model.to_json().replace(r#""a","e","i","o","u""#, r#""get","put""#)).unwrap();
    let expression = regex::Regex::new(&format!("^{}$", tokens.to_regex().unwrap())).unwrap();
    assert!(expression.is_match("put 4 2 - get 1") && !expression.is_match("put 42"));
    let grouped = View { group: true, ..View::default() };
    for picture in [model.to_svg().unwrap(), model.to_dot_with(&grouped), model.to_html(&grouped).unwrap()] {
        assert!(picture.contains("[vowel] is a, e, i, o, u") && !picture.contains("[0-9] is"));
    }
}

#[test]
fn a_diff_between_other_classes_speaks_of_raw_text() {
    let text = stored().to_json().replace(r#","9"]"#, "]").replace(r#""u"]"#, r#""u","y"]"#);
    let (left, right) = (stored(), Model::parse(&text).unwrap());
    let diff = left.diff(&right).unwrap();
    assert_eq!((&diff.only_left, &diff.only_right), (&vec!["9"], &vec!["y"]));
    assert!(!diff.witnesses.is_empty());
    for word in diff.witnesses.iter().map(|witness| witness.word.concat()) {
        assert!(accepts(&left, &word) != accepts(&right, &word) && word.contains(['9', 'y']), "{word}");
    }
}

#[test]
fn every_learner_and_the_search_keep_the_classes() {
    let digits = Classes::load("digits").unwrap();
    let sample = Sample::from_strings(["1", "23", "456"], ["x", "x4", "5x", "1x1"]).with_classes(&digits);
    let mut effort = Effort::default();
    effort.threads = Some(1);
    let mut parameters = Parameters::default();
    (parameters.beam.beam_work, parameters.annealing.annealing_work) = (Some(1), Some(1));
    let learn = |&algorithm| mindfa::learn(&sample, algorithm, &parameters, &effort).unwrap().automaton;
    let solved = mindfa::solve(&sample, &Options::default()).unwrap().automaton.unwrap().into();
    for model in Algorithm::ALL.iter().map(learn).chain([solved]) {
        let raw = model.without_classes().unwrap();
        assert_eq!(Model::parse(&model.to_json()).unwrap().alphabet().classes(), Some(&digits));
        assert!(accepts(&model, "90") && accepts(&raw, "90") && raw.diff(&model).unwrap().equivalent);
        assert_eq!(raw.mistakes(&sample), model.mistakes(sample.raw()));
    }
    let mut builder = SampleBuilder::from(sample);
    builder.add(["7", "y"], false).unwrap();
    assert_eq!(builder.build().alphabet().names().collect::<Vec<_>>(), ["[0-9]", "x", "y"]);

    let mut pairs = Pairs::default();
    [("1", "n"), ("x2", "xn"), ("34", "nn")].into_iter().for_each(|(word, to)| pairs.add(letters(word), letters(to)));
    let model = mindfa::learn_transducer(&pairs.with_classes(&digits), &effort).unwrap().automaton;
    assert_eq!(model.run(["x", "9"]).to_string(), "x n");
}

#[test]
fn a_file_of_classes_may_be_typed_in_many_ways() {
    let plain = ["[hex] 0|1|2|a|b", "[read] ,|GET /a|head"];
    for text in [
        "hex: 0-2 a b\nread: \"GET /a\" head \",\"",
        "\u{feff}# digits\r\n\r\n  [hex] = 0–2, a, b,\r\nread:\t\"GET /a\",head,\",\"\r\n",
        "hex:0-2a-b b\nread : head \",\" \"GET /a\"",
        r#"{"hex": ["0", "1", "2", "a", "b"], "[read]": ["GET /a", "head", ","]}"#,
    ] {
        assert_eq!(members(text), plain, "{text}");
    }
    assert_eq!(members("mark: - : e\u{301}"), ["[mark] -|:|é"]);
    assert_eq!(Classes::load("upper, Digits").unwrap(), Classes::parse("0-9: 0-9\nA-Z: A-Z").unwrap());
    for (text, cause) in [
        ("a: 1\nb: 0-2", "line 2: \"1\" is in both [a] and [b]"),
        ("a: 1\na: 2", "line 2: the class [a] is named twice"),
        (r#"{"a": ["1"], "a": ["2"]}"#, "named twice"),
        ("a:", "has no symbols"),
        ("\n", "no class is given"),
        ("vowel,a,e", "line 1: \"vowel,a,e\" is not a class"),
        ("a: . , ;", "a lone ,"),
        ("a: 1 2 # small", "a lone #"),
        ("a: \"x y", "a quote is not closed"),
        ("a: [a-z]", "brackets"),
        ("a: !-\u{10ffff}", "limit of 100000"),
    ] {
        let error = Classes::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Classes::load("digit").unwrap_err().to_string().contains("digits, letters"));
    assert!(Classes::load("letters,lower").unwrap_err().to_string().contains("in both"));
}

#[test]
fn with_classes_of_characters_words_are_text_and_only_spaces_are_in_doubt() {
    let read = |classes: &str, rows: &str| {
        let mut reader = Reader::default();
        reader.classes = Some(Classes::parse(classes).unwrap());
        let read = reader.parse(&format!("word,label\n{rows}")).map_err(|error| error.to_string())?;
        Ok::<_, String>((read.value.alphabet().names().collect::<Vec<_>>().join("|"), read.warnings.concat()))
    };
    assert_eq!(read("d: 0-9", "2026-01-31,1\n1.0,0\n"), Ok(("-|.|[d]".into(), "".into())));
    assert_eq!(read("d: 0-9", "1 x 2,1\n[d] x,0\n"), Ok(("[d]|x".into(), "".into())));
    assert_eq!(read("d: 0-9\ns: \" \"", "31 J,1\n"), Ok(("J|[d]|[s]".into(), "".into())));
    assert!(read("d: 0-9", "31 Jan,1\n").unwrap_err().contains("line 2: the word \"31 Jan\" has a space"));
    assert_eq!(read("r: get head", "get put,1\nhead get,0\n"), Ok(("[r]|put".into(), "".into())));
    assert!(read("d: 0-9", "ab,1\n").unwrap().1.contains("no word has a symbol of the class [d]"));
    assert!(read("v: aeiou y", "ay,1\n").unwrap().1.contains("put spaces between"));
}

#[test]
fn run_check_and_diff_take_raw_text() {
    let folder = Folder::new().with("m.json", stored().to_json()).with("s.csv", "word,label\ne42-o7,1\n42,0\nx1,0\n");
    assert_eq!(folder.feed("mindfa run m.json -", "u8\n88\n").exits(0).out, "u8\taccept\n88\treject\n");
    folder.run("mindfa check s.csv m.json; mindfa convert m.json -o m.dot").exits(0);
    assert_eq!(folder.run("mindfa diff m.json m.dot --sample s.csv --json").exits(0).json()["sample"]["both"], 3);
}

/// Dates whose digits are only 0 to 2, and near misses: a character dropped, doubled, changed or added.
fn dates() -> Folder {
    let mut rows = String::from("word,label\n2021-10-22,1\n1201-02-11,1\n");
    let (date, shape) = ("2012-11-20", regex::Regex::new(r"^\d{4}-\d\d-\d\d$").unwrap());
    for (start, end) in (0..=10).flat_map(|start| (start..=10).map(move |end| (start, end))) {
        for put in ["", "1", "-", "-2", "00"] {
            let word = format!("{}{put}{}", &date[..start], &date[end..]);
            rows += &format!("{word},{}\n", u8::from(shape.is_match(&word)));
        }
    }
    Folder::new().with("s.csv", rows)
}

#[test]
fn a_date_format_is_learned_from_raw_strings_and_holds_for_digits_never_seen() {
    let folder = dates();
    folder.run("mindfa learn s.csv --classes digits --threads 1 -o m.json -o m.regex").exits(0);
    assert_eq!(folder.read("m.regex"), "[0-9]{4}-[0-9]{2}-[0-9]{2}\n");
    assert_eq!(
        folder.feed("mindfa run m.json -", "1987-06-35\n1987-6-5\n").out,
        "1987-06-35\taccept\n1987-6-5\treject\n"
    );
    let words = folder.run("mindfa suggest s.csv --classes digits").exits(0).out;
    assert!(words.contains('9') && words.chars().all(|letter| "0123456789-\n ".contains(letter)), "{words}");
    folder.run("mindfa check s.csv m.json --classes letters").exits(2).says(&["leave out --classes"]);
    let wrong = folder.feed("mindfa check - m.json --json", "word,label\n1999-12-31,0\n").exits(1).json();
    assert_eq!(wrong["mislabelled"][0]["word"][1], "9");
}

#[test]
fn proofs_and_formulas_keep_the_classes_and_their_file_is_not_overwritten() {
    let folder = Folder::new()
        .with("s.csv", "word,label\n1,1\n23,1\nx,0\n4x,0\n")
        .with("c.json", r#"{"n": ["1", "2", "3", "4", "9"]}"#);
    folder.run("mindfa solve s.csv --classes c.json -o m.json --certificate p.json").exits(0);
    folder.run("mindfa check s.csv m.json --certificate p.json").exits(0);
    assert_ne!(folder.run("mindfa learn s.csv --classes c.json -o c.json").code, 0);
    if crate::support::installed("cadical") {
        folder.run("mindfa encode s.csv --classes c.json --states 2 -o f.cnf").exits(0);
        folder.run("cadical f.cnf | mindfa decode f.cnf - -o d.json").exits(0);
        assert_eq!(folder.feed("mindfa run d.json -", "9\n").out, "9\taccept\n");
    }
}

/// These files stand for what users have stored. They are never written again.
#[test]
fn a_stored_formula_with_classes_still_decodes() {
    let stored = root().join("tests/stored/model-2");
    let automaton = mindfa::decode_files(&stored.join("formula.cnf"), &stored.join("assignment.txt")).unwrap().unwrap();
    assert!(automaton.accepts(["9"]) && !automaton.accepts(["x"]));
}

//! Model files.

mod diff;
mod expressions;
mod pictures;

use mindfa::{Generator, Kind, Model, View};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::brute_force::seeded;
use crate::support::{Folder, all_words, installed, letters, root};

/// Distinct names, made of everything that some format gives a meaning to.
fn names() -> impl Strategy<Value = Vec<String>> {
    let parts = [
        "a", "b", " ", "\"", "\\", "<", ">", "&", ";", "|", "/", "\n", "\r", "\t", "\0", "->", "?", "λ", "ε", "=", "%",
        "{", "}", "&amp;", "&#65;", "&empty;", "label", "__start0", "é", ",", "0", "1", "²", "<empty>", "<mealy>",
        "@0@", "%20", "\u{a0}", "<eps>",
    ];
    let name = prop::collection::vec(prop::sample::select(parts.to_vec()), 0..4).prop_map(|parts| parts.concat());
    prop::collection::btree_set(name, 1..4).prop_map(Vec::from_iter).prop_shuffle()
}

/// Models of all five kinds, partial and with unknown outputs.
fn models() -> impl Strategy<Value = Model> {
    (0..5_usize, names(), names(), 1..5_usize, prop::collection::vec(0..60_usize, 100)).prop_map(|(kind, alphabet, outputs, states, dice)| {
        let mut dice = dice.into_iter().cycle();
        let mut roll = |sides: usize| Some(dice.next().unwrap()).filter(|die| die / 12 > 0).map(|die| die % sides);
        let mut table = |sides| (0..states).map(|_| (0..alphabet.len()).map(|_| roll(sides)).collect()).collect::<Vec<Vec<_>>>();
        let (targets, labels, more) = (table(states), table(outputs.len()), table(outputs.len()));
        let cells = || (0..states).flat_map(|state| (0..alphabet.len()).map(move |symbol| (state, symbol))).filter(|&(state, symbol)| targets[state][symbol].is_some());
        let string = |state: usize, symbol: usize| labels[state][symbol].into_iter().chain(more[state][symbol]).collect::<Vec<_>>();
        let name = |state: usize, symbol: usize| labels[state][symbol].map(|label| &outputs[label]);
        let all = |each: &dyn Fn(usize) -> Value| (0..states).map(each).collect::<Vec<_>>();
        let mut file = json!({
            "format": 1, "kind": (["dfa", "moore", "mealy", "nfa", "transducer"][kind]), "alphabet": alphabet, "output_alphabet": outputs, "initial": states / 2, "states": states,
            "transitions": targets, "accepting": (0..states).filter(|&state| more[state][0] == Some(0)).collect::<Vec<_>>(),
            "unused": cells().filter(|&(state, symbol)| more[state][symbol].is_none()).collect::<Vec<_>>(),
            "finals": all(&|state| json!(targets[state][0].map(|_| string(state, 0)))),
        });
        match kind {
            1 => file["outputs"] = json!(all(&|state| json!(name(state, 0)))),
            2 => file["outputs"] = json!(all(&|state| json!((0..alphabet.len()).map(|symbol| targets[state][symbol].and(name(state, symbol))).collect::<Vec<_>>()))),
            3 => file["edges"] = cells().map(|(state, symbol)| json!([state, more[state][symbol].map(|_| symbol / 2), targets[state][symbol]])).collect(),
            _ => file["edges"] = cells().map(|(state, symbol)| json!([state, symbol, string(state, symbol), targets[state][symbol]])).collect(),
        }
        Model::parse(&file.to_string()).unwrap()
    })
}

/// Every word of at most `longest` of these symbols, shortest first.
fn words_over<'a>(names: &[&'a str], longest: usize) -> Vec<Vec<&'a str>> {
    let spelt = |word: String| word.bytes().map(|digit| names[usize::from(digit - b'0')]).collect();
    all_words(&"0123456789"[..names.len()], longest).into_iter().map(spelt).collect()
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn json_and_dot_give_back_the_model(model in models()) {
        prop_assert_eq!(&Model::parse(&model.to_json()).unwrap(), &model);
        prop_assert_eq!(&Model::parse(&model.to_dot()).unwrap(), &model, "{}", model.to_dot());
    }

    #[test]
    fn a_damaged_file_is_a_model_or_an_error(model in models(), at in any::<prop::sample::Index>(), noise in "[0-9\"\\[\\]{},:;<>/|a-z -]{0,3}") {
        let foreign = model.to_dot().replace("// mindfa", "//");
        let att = "0 1 <eps> x\n1 2 a y\n2 1 b <eps>\n2 3 <eps> z\n1\n3 0\n".to_owned();
        for text in [model.to_json(), model.to_dot(), foreign, att] {
            let mut characters: Vec<_> = text.chars().collect();
            let at = at.index(characters.len());
            characters.splice(at..=at, noise.chars());
            if let Ok(read) = Model::parse(&String::from_iter(characters)) {
                prop_assert_eq!(Model::parse(&read.to_json()).unwrap(), read);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn att_text_gives_back_the_behaviour(model in models()) {
        let folder = Folder::new();
        model.save(folder.path("m.att")).unwrap();
        let read = Model::load(folder.path("m.att")).unwrap();
        for word in words_over(&Vec::from_iter(model.alphabet().names()), 4) {
            prop_assert_eq!(read.answer(&word), model.answer(&word), "{:?} in {}", word, folder.read("m.att"));
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn other_tools_open_what_is_written(model in models()) {
        let folder = Folder::new();
        ["m.dot", "m.att", "m.svg"].into_iter().for_each(|name| model.save(folder.path(name)).unwrap());
        model.save_with(folder.path("grouped.dot"), &View { group: true, ..View::default() }).unwrap();
        let checks = [("dot", "dot -Tplain m.dot grouped.dot"), ("fstcompile", "fstcompile --isymbols=m.syms --osymbols=m.syms m.att m.fst"), ("xmllint", "xmllint --noout m.svg")];
        for (_, line) in checks.into_iter().filter(|check| installed(check.0)) {
            let ran = folder.run(line);
            prop_assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{}", model.to_dot());
        }
    }
}

#[test]
fn minimising_keeps_the_language_and_undoes_duplicated_states() {
    for seed in 0..40 {
        let target = Generator::new(seed).target(Kind::Dfa, 1 + seed as usize % 8, 2, 2).unwrap();
        let mut file: Value = serde_json::from_str(&Model::from(target.clone()).to_json()).unwrap();
        let states = target.states() as u32;
        // Each state twice, the copy telling how many 1s there have been.
        file["transitions"] =
            (0..2 * states)
                .map(|state| {
                    json!([0, 1].map(|symbol| target.next(state % states, symbol).unwrap()
                        + states * ((state / states + symbol) % 2)))
                })
                .collect();
        file["accepting"] = file["accepting"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|state| [0, states.into()].map(|copy: u64| state.as_u64().unwrap() + copy))
            .collect();
        let Model::Automaton(doubled) = Model::parse(&file.to_string()).unwrap() else { panic!("not a DFA") };
        assert!(all_words("01", 6).iter().all(|word| doubled.accepts(letters(word)) == target.accepts(letters(word))));
        assert_eq!(doubled.minimised(), target);
    }
}

#[test]
fn the_dot_of_other_tools_is_read() {
    let automaton = |text: &str| match Model::parse(text).unwrap() {
        Model::Automaton(automaton) => automaton,
        other => panic!("{other:?}"),
    };
    let spaced = automaton(
        "digraph g {\n__start0 [label=\"\" shape=\"none\"];\ns0 [label=s0]; s1\ns0 -> s1[label=\"go(1,2) / ok / more\"];\ns0 -> s1[label=\"go(1,2) / ok / more\"];\n__start0 -> s0;}",
    );
    assert_eq!((spaced.kind(), spaced.outputs(["go(1,2)", "go(1,2)"])), (Kind::Mealy, vec![Some("ok / more"), None]));
    let html =
        automaton("digraph { 0; 1; 1 -> 0 [label=<a | b &amp; c<br />x / y>]; __start0 -> 1 [label=<a<br />x>] }");
    assert_eq!((html.states(), html.label(["b & c"])), (2, Some("x / y")));
    let moore = automaton("digraph { s0 [label=\"{ s0 | on }\", shape=record]; s0 -> s0 [label=a]; __start0 -> s0 }");
    assert_eq!((moore.kind(), moore.label(["a"])), (Kind::Moore, Some("on")));
    let classic = automaton(
        "/* by hand */ digraph { rankdir=LR; i [shape=point]; node [shape=doublecircle]; q; node [shape=circle]; i -> p; p -> q -> p [label=\"GET /b\"] }",
    );
    assert!(classic.accepts(["GET /b"]) && !classic.accepts(["GET /b", "GET /b"]));
    assert!(matches!(
        Model::parse("digraph { q [shape=doublecircle]; __start0 -> q; q -> q [label=a]; q -> r [label=a] }"),
        Ok(Model::Nfa(_))
    ));
}

/// What a file answers to a word with `;` between its symbols, or why it is refused.
fn answer(name: &str, text: &str, kind: Option<Kind>, word: &str) -> Result<String, String> {
    let folder = Folder::new().with(name, text);
    let model = Model::load_as(folder.path(name), kind).map_err(|error| error.to_string())?;
    let outputs = model.answer(word.split_terminator(';')).unwrap_or(vec![None]);
    Ok(outputs.iter().map(|output| output.unwrap_or("?")).collect::<Vec<_>>().join(";"))
}

/// A graph that starts at `p`, marked as tools mark it unless the body has a marker `i`.
fn graph(body: &str) -> String {
    let start = if body.contains("i -> p") { "" } else { "__start0 -> p" };
    format!("digraph {{\n{body}\n{start}\n}}")
}

#[test]
fn each_dialect_of_dot_gives_its_own_answers() {
    let (dfa, moore, mealy) = (Some(Kind::Dfa), Some(Kind::Moore), Some(Kind::Mealy));
    let cases = [
        // Outputs on states.
        (r#"p [label="0 / shut"]; q [label="1 / a|b"]; p -> q [label=go]"#, None, "go", "a|b"),
        (r#"p [label="p/0"]; q [label="q/1"]; p -> q [label=go]"#, None, "go", "1"),
        (
            r#"p [label="{ p | shut }"]; q [label="{ q | a / b }", shape=doublecircle]; p -> q [label=go]"#,
            None,
            "go",
            "a / b",
        ),
        (r#"p [label="p|0"]; q [label="q|1", shape=doublecircle]; p -> q [label=go]"#, dfa, "go", "accept"),
        (r#"p [label=shut]; q [label=ajar]; p -> q [label=go]"#, moore, "go", "ajar"),
        (r#"p [label="p\nshut"]; q [label=<q<BR/><b>ajar</b>>]; p -> q [label=go]"#, moore, "go", "ajar"),
        (r#"p [label="p|x"]; q [label="q|y"]; p -> q [label="tcp/ip"]"#, moore, "tcp/ip", "y"),
        (
            r#"i [shape=point]; i -> p; p [label="0\n---\nFalse"]; q [label="1\n---\nTrue"]; p -> q [label=a]"#,
            None,
            "a",
            "accept",
        ),
        (
            r#"i [shape=point]; i -> p; p [label="0\n---\nred"]; q [label="1\n---\nblue"]; p -> q [label=a]"#,
            None,
            "a",
            "blue",
        ),
        (
            r#"p [label="0 / ε"]; q [label="1 / y z"]; p -> q [label="a / x"]; q -> p [label="a / ε"]"#,
            None,
            "a;a;a",
            "x;x;y;z",
        ),
        // Outputs on edges.
        (r#"p -> p [label="PUT /a/b / 201"]; p -> p [label="GET / / 200"]"#, None, "PUT /a/b", "201"),
        (r#"p -> p [label="GET / / 200"]; p -> p [label="GET /a / 404"]"#, None, "GET /;GET /a", "200;404"),
        (r#"p -> p [label="PUT /a/201"]; p -> p [label="/b/404"]"#, None, "PUT /a;/b", "201;404"),
        (r#"p -> q [label="get/text/html"]; q -> p [label="get/none"]"#, None, "get;get", "text/html;none"),
        (r#"p -> p [label="a/0, b/1\nc/2"]"#, None, "c;b;a", "2;1;0"),
        (r#"p -> p [label="a, b /\nx, y"]"#, None, "b", "x, y"),
        (r#"p -> p [label=<<table><tr><td>a</td><td>/</td><td>x</td></tr></table>>]"#, None, "a", "x"),
        (r#"p [shape=doublecircle]; p -> p [label="a/x"]"#, mealy, "a", "x"),
        (r#"p [shape=doublecircle]; p -> p [label="a/x"]"#, dfa, "a/x", "accept"),
        (r#"p -> p [label="read/volts:0.5"]"#, None, "read", "volts:0.5"),
        // Lists of symbols, and commas within one.
        (
            r#"i -> p; q [shape=doublecircle]; p -> q [label="go,stop"]; q -> q [label="x | y,\nz"]"#,
            None,
            "stop;y;z",
            "accept",
        ),
        (r#"q [shape=doublecircle]; p -> q [label="a,b"]; q -> p [label="a,b"]"#, None, "b", "accept"),
        (r#"q [shape=doublecircle]; p -> p [label="a,b"]; p -> q [label=a]"#, None, "b;a", "accept"),
        (r#"i -> p; p [shape=doublecircle]; p -> p [label="f(1,2), (3, 4)"]"#, None, "f(1,2);(3, 4)", "accept"),
        (r#"p [shape=doublecircle]; p -> p [label="0,0"]; p -> p [label="0,1"]"#, None, "0,1", "accept"),
        (r#"p [shape=doublecircle]; p -> p [label="hello, world"]"#, None, "hello, world", "accept"),
        (r#"i -> p; p [shape=doublecircle]; p -> p [label=","]; p -> p [label="a&#44;b"]"#, None, ",;a,b", "accept"),
        // The rest of the language.
        (r#"p, q [shape=doublecircle]; p, q -> r [label=a]; r -> {p q} [label=b]"#, None, "a;b", "accept"),
        (r#"p, q [peripheries=2]; p -> q [label=a]"#, None, "", "accept"),
        (
            r#"node [shape=plaintext]; i -> p; q [peripheries=2]; p -> q [xlabel=a]; q -> p [style=invis]"#,
            None,
            "a",
            "accept",
        ),
        (r#"q [shape=doublecircle]; q -> p [label=a, dir=back]; q -> r [label=b, dir=both]"#, None, "a;b;b", "accept"),
        (r#"q [shape=doublecircle]; p -> q [label="&epsilon;"]"#, None, "", "accept"),
        ("p [shape=doublecircle]; p -> p [label=\"e\u{301}\"]", None, "é", "accept"),
        (r#"p -> q [label=a]"#, dfa, "a", "reject"),
    ];
    for (body, kind, word, expected) in cases {
        for text in [graph(body), graph(body).replace('\n', "\r\n")] {
            assert_eq!(answer("m.dot", &text, kind, word).as_deref(), Ok(expected), "{body}");
        }
    }
}

#[test]
fn dot_that_is_in_doubt_or_of_no_known_kind_is_refused() {
    let (dfa, moore) = (Some(Kind::Dfa), Some(Kind::Moore));
    let cases = [
        (r#"p [label=shut]; q [label=ajar]; p -> q [label=go]"#, None, "kind: Moore"),
        (r#"p -> q [label="GET /in"]"#, None, "no state has a double circle"),
        (r#"q [style=filled, fillcolor=green]; p -> q [label=a]"#, dfa, "drawn unlike"),
        (r#"p [label="p|on"]; p -> q [label=a]"#, None, "\"q\" has no output"),
        (r#"p [shape=doublecircle]; p -> p [label="a/x"]"#, None, "kind: Mealy"),
        (r#"p [label="p|on"]; p -> p [label="a/x"]"#, None, "both the states and the edges"),
        (r#"p [shape=doublecircle]; p -> p [label="a / pop(x)"]; p -> p [label=b]"#, None, "kind: Dfa"),
        (r#"p -> p [label="a/b/c"]"#, None, "several slashes"),
        (r#"p -> p [label="a/x"]; p -> p [label="b/x"]; p -> p [label=c]"#, None, "has no output"),
        (r#"q [shape=doublecircle]; p -> p [label="a,b"]; p -> q [label="a,c"]"#, None, "one symbol or a list"),
        (r#"p [label="3 #5 fin: 1:2 ,\n path: 0:3 ,"]; p -> p [label="a "]"#, dfa, "FlexFringe"),
        (r#"p -> p [label="go:0.25"]; p -> q [label="go:0.75"]"#, moore, "stochastic"),
        (r#"p -> p [label="go/x:0.5"]; p -> q [label="go/y:0.5"]"#, None, "stochastic"),
        (r#"p -> p [label=0.5]; p -> q [label=0.5]"#, None, "stochastic"),
        (r#"p -> p [label="a/x"]"#, dfa, "but a Mealy machine"),
        (r#"p [label="p|on"]; p -> p [label=a]"#, dfa, "but a Moore machine"),
        (r#"p [label=p, shape=doublecircle]; p -> p [label=a]"#, moore, "but a DFA"),
    ];
    for (body, kind, cause) in cases {
        let refusal = answer("m.dot", &graph(body), kind, "").expect_err(body);
        assert!(refusal.contains(cause), "{body}: {refusal}");
    }
}

#[test]
fn the_att_text_of_other_tools_is_read_or_refused() {
    let cases = [
        ("7 900 a\n900 7 b 0\n900\n", "a;b;a", Ok("accept")),
        ("0\t1\ta\ta\r\n\r\n1\t0.000000\r\n0\tInfinity\r\n", "", Ok("reject")),
        ("0 1 @0@ @0@\n1 2 % %\n1 1 % %\n2\n", "%;%", Ok("accept")),
        ("0\t1\t \t \n1\t2\t@_SPACE_@\t@_SPACE_@\n2\n", " ; ", Ok("accept")),
        ("0 0 0 0\n0 1 1 1\n1 1 0 0\n1 0 1 1\n1\n", "0;1", Ok("accept")),
        ("0 1 a x\n1 0 a y\n0\n1\n", "a;a", Ok("x;y")),
        ("0 1 a x\n1 2 <eps> y\n2 2 a <eps>\n2 3 <eps> z\n3\n", "a;a", Ok("x;y;z")),
        ("0 1 0 0\n1 1 2 2\n1\n", "", Err("number for ε")),
        ("0 1 a a 0.5\n1\n", "", Err("weighted")),
        ("0 1 a 0.5\n1\n", "", Err("may be a weight")),
        ("0 1 a a\n1 2.5\n", "", Err("line 2")),
        ("0 0 @_IDENTITY_SYMBOL_@ @_IDENTITY_SYMBOL_@\n0\n", "", Err("wildcard")),
        ("0 1 a x\n0 0 a y\n1\n", "", Err("two edges")),
        ("0 1 a x\n0 1 <eps> y\n1 1 a x\n1\n", "", Err("subsequential")),
        ("0 1 <eps> x\n1 0 <eps> y\n", "", Err("subsequential")),
        ("p q a a\n", "", Err("not AT&T text")),
        ("", "", Err("empty")),
    ];
    for (text, word, expected) in cases {
        match (answer("m.att", text, None, word), expected) {
            (Err(refusal), Err(cause)) => assert!(refusal.contains(cause), "{text}: {refusal}"),
            (found, _) => assert_eq!(found.as_deref().ok(), Some(expected.unwrap()), "{text}: {found:?}"),
        }
    }
    let numbered = Folder::new().with("m.att", "0 1 0 0\n1 2 2 2\n2\n").with("m.syms", "nil 0\nshut 1\nopen 2\n");
    assert_eq!(Model::load(numbered.path("m.att")).unwrap().answer(["open"]), Some(vec![Some("accept")]));
    assert_eq!(Model::parse("0 1 a a\n1\n").unwrap().answer(["a"]), Some(vec![Some("accept")]));
}

#[test]
fn the_command_reads_a_model_as_the_kind_that_is_asked_for() {
    let folder = Folder::new()
        .with("bare.dot", graph("p [label=shut]; q [label=ajar]; p -> q [label=go]"))
        .with("choice.att", "0 0 a a\n0 1 a a\n1\n")
        .with("words.txt", "go\n");
    folder.run("mindfa convert bare.dot -o m.json").exits(1).says(&["bare.dot", "--kind moore"]);
    folder.run("touch none.json && mindfa convert none.json -o -").exits(1).says(&["empty"]);
    folder.run("mindfa convert bare.dot --kind moore -o m.json").exits(0);
    for model in ["m.json", "bare.dot --kind moore"] {
        assert_eq!(folder.run(&format!("mindfa run {model} words.txt")).exits(0).out, "go\tajar\n");
    }
    folder.run("mindfa convert m.json --kind mealy -o m.dot").exits(2).says(&["a Moore machine"]);
    assert_eq!(folder.run("mindfa convert choice.att -o -").exits(0).json()["kind"], "nfa");
    assert_eq!(folder.run("mindfa convert choice.att --kind dfa -o -").exits(0).json()["kind"], "dfa");
}

#[test]
fn graphviz_takes_a_large_alphabet_and_a_long_name() {
    let mut alphabet: Vec<_> = (0..4000).map(|number| format!("é {number}")).collect();
    alphabet[0] = "long \"é\" ".repeat(3000);
    let row: Vec<_> = (0..4000).map(|symbol| (symbol < 2).then_some(0)).collect();
    let file = json!({"format": 1, "kind": "moore", "alphabet": alphabet, "initial": 0, "outputs": [alphabet[0]], "transitions": [row]});
    let model = Model::parse(&file.to_string()).unwrap();
    let dot = model.to_dot();
    assert!(dot.lines().all(|line| line.len() < 16_384));
    assert_eq!(Model::parse(&format!("// Drawn\n// by\n// someone\n{dot}").replace('\n', "\r\n")).unwrap(), model);
    if installed("dot") {
        Folder::new().with("m.dot", dot).run("dot -Tcanon m.dot").exits(0);
    }
}

/// These files stand for what users have stored. They are never written again.
#[test]
fn stored_dot_still_reads_back_whole() {
    for name in ["dfa.dot", "moore.dot", "mealy.dot", "nfa.dot", "transducer.dot", "wide.dot.gz"] {
        let load = |name: &str| Model::load(root().join("tests/stored/dot-1").join(name)).unwrap();
        assert_eq!(load(name), load(&name.replace("dot", "json")), "{name}");
    }
}

#[test]
fn a_wrong_model_gets_its_cause() {
    let dfa = |rest: &str| {
        format!(r#"{{"format": 1, "kind": "dfa", "alphabet": ["a"], "initial": 0, "accepting": [], {rest}}}"#)
    };
    let cases = [
        (r#"{"format": 3}"#.to_owned(), "format 3"),
        (dfa(r#""transitions": [[1]]"#), "target"),
        (dfa(r#""transitions": [[0, 0]]"#), "one target a symbol"),
        (dfa(r#""transitions": []"#), "initial"),
        ("digraph { a -> b [label=x] }".into(), "initial state"),
        ("digraph {\n__start0 -> a\na -> a [label=\"x/1\"]\na -> a [label=\"x/2\"] }".into(), "line 4"),
        ("digraph { __start0 -> a; a -> a [label=x]".into(), "cut off"),
        (format!("digraph {}", "{".repeat(100_000)), "cut off"),
    ];
    for (text, cause) in cases {
        assert!(Model::parse(&text).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

import doctest
import itertools
import json
import os
import pathlib
import pickle
import re
import signal
import subprocess
import sys
import threading

import pytest
from aalpy.utils import load_automaton_from_file

import mindfa

ROOT = pathlib.Path(__file__).parents[2]
PARITY = {"accepting": ["aa", "bba", "abab"], "rejecting": ["ab", "aba"]}
TEXTBOOK_A = {"accepting": ["a", "aaa", "bba", "abab"], "rejecting": ["ab", "bb"]}
TRACES = [("aab", [0, 0, 1]), ("baa", [1, (2,), (2,)]), ("bb", [None, 0])]


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "mindfa", *map(str, arguments)], capture_output=True, text=True)


def test_a_result_has_the_fields_of_the_command():
    path = ROOT / "instances/textbook-c.txt"
    printed = json.loads(command("solve", path, "--json").stdout)
    for result in (mindfa.solve(**PARITY), mindfa.solve(path, engine="sat", heuristics="none", threads=1)):
        assert (result.status, result.states, result.lower_bound) == ("optimal", 2, 2)
        assert json.loads(result.automaton.to_json()) == printed["automaton"]
        assert all(hasattr(result, name) for name in printed)
    assert command("solve", path, "--max-states", 1).returncode == 4
    assert mindfa.solve(**PARITY, max_states=1).automaton is None


@pytest.mark.filterwarnings("ignore:a word has the symbol")
def test_symbols_come_back_as_they_went_in():
    one, other = 1, "1"
    words = {name: [[{"a": one, "b": other}[c] for c in word] for word in words] for name, words in TEXTBOOK_A.items()}
    model = mindfa.solve(**words).automaton
    assert model.states == 3 and sorted(map(repr, model.alphabet)) == ["'1'", "1"]
    assert model([one]) and not model([one, other]) and not model([None]) and not model(["1′"])
    assert set(mindfa.next_word(**words)) <= {one, other}
    assert isinstance(mindfa.next_word(**TEXTBOOK_A), str)
    mixed = mindfa.solve(accepting=[[1]], rejecting=["1"]).automaton
    assert mixed([1]) and not mixed("1")


@pytest.mark.filterwarnings("ignore:a word has the symbol")
def test_moore_and_mealy_machines_keep_their_outputs():
    moore = mindfa.solve(labelled={"": 1.5, "a": ("y",), "aa": ("y",)}).automaton
    assert (moore.kind, moore.outputs, moore("aaa"), moore("z")) == ("moore", [1.5, ("y",)], ("y",), None)
    mealy = mindfa.solve(traces=TRACES).automaton
    assert mealy("baa") == (1, (2,), (2,)) and mealy.mistakes(mindfa.Sample(traces=TRACES[::-1])) == []


def test_models_and_samples_are_compared_pickled_saved_and_shown(tmp_path):
    sample = mindfa.Sample(traces=TRACES)
    assert list(pickle.loads(pickle.dumps(sample))) == list(sample) == [(w, tuple(o)) for w, o in TRACES]
    mealy = mindfa.solve(sample)
    assert pickle.loads(pickle.dumps(mealy)) == mealy and pickle.loads(pickle.dumps(mealy)).automaton("b") == (1,)
    model = mindfa.solve(**PARITY).automaton
    assert len({model, mindfa.learn(**PARITY).automaton, mealy.automaton}) == 2
    for name in ("m.json", "m.dot"):
        model.save(tmp_path / name)
        assert mindfa.Model.load(tmp_path / name) == model
    assert model._repr_svg_().startswith("<svg")


def test_other_packages_label_the_sample_with_our_models(tmp_path):
    sample = mindfa.read_sample(ROOT / "instances/door.csv")
    for model in (mindfa.solve(sample).automaton, *(mindfa.learn(sample, name).automaton for name in ("mdl", "ga"))):
        theirs, dfa = model.to_aalpy(), model.to_dfa()
        model.minimised().save(tmp_path / "m.dot")
        loaded = load_automaton_from_file(tmp_path / "m.dot", "dfa")
        for word, label in sample:
            assert dfa.label(word) == label
            for copy in (theirs, loaded):
                assert (copy.execute_sequence(copy.initial_state, word)[-1] if word else copy.step(None)) == label
                copy.reset_to_initial()
    mealy = mindfa.solve(traces=[("aab", "xxy"), ("baa", "yzz")]).automaton
    moore = mindfa.solve(labelled={"": "x", "a": "y", "aa": "y"}).automaton
    for model, word, outputs in ((mealy, "baa", "yzz"), (moore, "aa", "yy")):
        model.save(tmp_path / "m.dot")
        for copy in (model.to_aalpy(), load_automaton_from_file(tmp_path / "m.dot", model.kind)):
            assert copy.execute_sequence(copy.initial_state, word) == list(outputs)
    assert moore.to_dfa().label("a") == "y"


def test_minima_are_listed_and_counted():
    assert len(set(mindfa.minima(**TEXTBOOK_A))) == mindfa.count_minima(**TEXTBOOK_A) == 18
    with pytest.warns(UserWarning, match="more than 5"):
        assert len(mindfa.minima(**TEXTBOOK_A, limit=5)) == 5
    assert mindfa.next_word(**PARITY) is None


def test_min_states_does_not_keep_the_minima_from_being_proved():
    assert len(mindfa.minima(**TEXTBOOK_A, min_states=3)) == mindfa.count_minima(**TEXTBOOK_A, min_states=2) == 18
    assert mindfa.count_minima(**TEXTBOOK_A, max_states=2) == 0
    with pytest.raises(mindfa.Error, match="minimum is 3 states"):
        mindfa.next_word(**TEXTBOOK_A, min_states=5)


def test_aalpy_keeps_apart_the_symbols_that_it_would_read_alike(tmp_path):
    names = ["1", "01", "001", "0", "00", "007", "a", "{a}", "²", "١"]
    labelled = {(): "-", **{(name,): name for name in names}}
    for words in ({"labelled": labelled}, {"traces": [([name], [name]) for name in names]}):
        model = mindfa.solve(**words).automaton
        model.save(tmp_path / "m.dot")
        assert mindfa.Model.load(tmp_path / "m.dot") == model
        loaded = load_automaton_from_file(tmp_path / "m.dot", model.kind)
        outputs = {loaded.execute_sequence(loaded.initial_state, [symbol])[0] for symbol in loaded.get_input_alphabet()}
        assert len(outputs) == len(names) and {0, 1, 7, "a"} < set(loaded.get_input_alphabet())


def test_noise_certificates_and_formulas():
    sample = mindfa.Sample(["ab", "ab"], ["ab", "b"])
    result = mindfa.solve(sample, max_errors=1, certificate=True)
    assert (result.states, result.mislabelled, mindfa.verify(sample, result.certificate)) == (2, ["ab"], 2)
    strict = mindfa.solve(**PARITY, certificate=True).certificate
    with pytest.raises(mindfa.Error):
        mindfa.verify(mindfa.Sample(**PARITY), strict, max_errors=1)
    formula = mindfa.encode(**PARITY, states=1, symmetry="bfs")
    assert "p cnf" in formula and mindfa.decode(formula, "s UNSATISFIABLE") is None


def test_learners_and_their_comparison():
    assert mindfa.learn(accepting=["ab", "abab"], algorithm="k-testable", k=2).automaton("ababab")
    assert mindfa.learn(pairs={"": "", "a": "xy", "aa": "xyxy"}).automaton("aaa") == "xyxyxy"
    assert mindfa.learn(**PARITY, algorithm="ostia").automaton("aa") == ("accept",)
    comparison = mindfa.compare(**PARITY, test=mindfa.Sample(["bb"], ["b"]), algorithms=["edsm"])
    assert (comparison.learners[0]["gap"], comparison.learners[0]["accuracy"]) == (0, 1.0)
    assert "edsm" in str(comparison) and comparison.html.startswith("<!doctype html>")


def test_a_loop_on_suggest_recovers_a_machine():
    case = mindfa.generate(6, kind="mealy", symbols=3, outputs=3, walks=True, words=2, max_length=4, seed=1)
    traces = list(case.sample)
    for turn in range(4):
        found = mindfa.suggest(traces=traces, alphabet="012", words=15, noise=0, threads=1, seed=turn)
        assert len(set(found.words)) == 15 and found.states == found.automaton.states
        traces += zip(found.words, case.target.predict(found.words), strict=True)
    assert mindfa.learn(traces=traces).automaton.diff(case.target).equivalent


@pytest.mark.filterwarnings("error")
def test_classes_stay_with_the_sample_and_the_model(tmp_path):
    words = {"accepting": ["1", "23", "45"], "rejecting": ["", "x", "x4", "5x"]}
    sample = pickle.loads(pickle.dumps(mindfa.Sample(**words, classes="digits")))
    assert [word for word, _ in sample] == [*words["accepting"], *words["rejecting"]]
    model = mindfa.solve(sample).automaton
    model.save(tmp_path / "m.json")
    for copy in (model, pickle.loads(pickle.dumps(model)), mindfa.Model.load(tmp_path / "m.json")):
        assert len(copy.alphabet) == 2 and copy("9") and copy.predict(["90", "x9"]) == [True, False] and copy == model
        assert copy.mistakes(mindfa.Sample(["x7"], ["8"])) == ["x7", "8"]
    assert model.to_dfa().label("90") and mindfa.learn(pairs={"1": "d"}, classes="digits").automaton("8") == "d"
    assert all(set(word) <= set("0123456789x") for word in mindfa.suggest(sample, words=5).words)
    own = f"'{sys.executable}' -m mindfa learn {{}} -a rpni --json"
    rows = mindfa.compare(sample, test=mindfa.Sample(["9"]), algorithms="rpni", against=own).learners
    assert [row["accuracy"] for row in rows] == [1, 1]
    drawn = mindfa.generate(model=model, words=50).sample
    assert "9" in drawn.alphabet and not model.mistakes(drawn)
    (path := tmp_path / "s.csv").write_text("1,1\nx,0\n")
    assert mindfa.learn(path, classes="digits").automaton("7")
    codes = mindfa.solve(accepting=[[200]], rejecting=[[404], []], classes={"ok": range(200, 300)}).automaton
    assert codes([204]) and not codes([404])


def test_automata_stand_beside_the_words_or_in_their_place(tmp_path):
    def multiples(number, rest=0):
        return mindfa.solve(labelled={(7,) * length: length % number == rest for length in range(3 * number)}).automaton

    problem = {"accept_all": multiples(4), "reject_all": [multiples(4, 1), multiples(4, 3)]}
    result = mindfa.solve(**problem, certificate=True)
    assert result.automaton == multiples(2) and mindfa.verify(None, result.certificate, **problem) == 2
    assert mindfa.solve(**problem, rejecting=[(7, 7)]).automaton == multiples(4)
    assert "p cnf" in mindfa.encode(**problem, states=2)
    assert mindfa.solve(multiples(3)).automaton == multiples(3)
    (path := tmp_path / "both.txt").write_text("3 2\ni 0\nt 0 0 0\nt 0 1 1\nt 1 1 2\nt 2 0 2\nt 2 1 1\na 0\nr 1\n")
    assert mindfa.solve(path).automaton.predict(["00", "01"]) == [True, False]
    monitor = mindfa.solve(accepting=["aba"], rejecting=["aa"], prefix_closed=True).automaton
    assert monitor.predict(["a", "ab", "aab"]) == [True, True, False]


def test_the_incremental_solver():
    solver = mindfa.Incremental()
    solver.add((0,), True)
    assert solver.solve().states == 1
    solver.add((0, 0), False)
    assert solver.solve().automaton((0,)) and solver.solve().states == 2


def test_an_nfa_and_a_decomposition_are_other_answers_to_a_sample():
    words = ["".join(word) for length in range(6) for word in itertools.product("ab", repeat=length)]
    sample = mindfa.Sample(labelled={word: word[-2:-1] == "a" for word in words})
    nfa = mindfa.solve(sample, kind="nfa")
    assert (nfa.status, nfa.states, nfa.automaton.kind, nfa.automaton.mistakes(sample)) == ("optimal", 3, "nfa", [])
    labelled = {"a" * length: length % 6 == 0 for length in range(14)}
    split = mindfa.solve(labelled=labelled, parts=2, front=True)
    assert (split.states, split.automaton, sorted(part.states for part in split.parts)) == (5, None, [2, 3])
    assert all(all(part(word) for part in split.parts) == label for word, label in labelled.items())
    assert [[part.states for part in parts] for parts in split.front] == [[2, 3], [1, 6]]
    with pytest.raises(mindfa.Error, match="does not go with"):
        mindfa.minima(sample, kind="nfa")


def test_each_front_end_words_its_own_remedy_and_leaves_the_users_text_alone(tmp_path):
    (path := tmp_path / "s.csv").write_text("ab,1\nb,0\nba,--kind kind=\n")
    with pytest.raises(mindfa.Error, match='"--kind kind=" is not a label.* kind="moore" for'):
        mindfa.solve(path)
    assert re.search('"--kind kind=" is not a label.* --kind moore for', command("solve", path).stderr)


def test_the_fewest_errors_come_with_a_budget_and_at_each_size():
    words = {"accepting": ["a", "aaa", "bba", "abab"], "rejecting": ["ab", "bb"]}
    result = mindfa.solve(**words, max_errors=3)
    assert (result.states, result.errors, result.errors_proved, len(result.mislabelled)) == (1, 2, True, 2)
    fits = mindfa.solve(**words, tradeoff=True).tradeoff
    assert [(fit.states, fit.errors, fit.proved) for fit in fits] == [(1, 2, True), (2, 1, True), (3, 0, True)]
    assert len(fits[1].automaton.mistakes(mindfa.Sample(**words))) == 1
    compared = mindfa.compare(**words, algorithms=["rpni"], tradeoff=True, max_states=2)
    assert [fit.errors for fit in compared.optimum.tradeoff] == [2, 1]
    assert "<polyline" in compared.html


def test_every_option_of_the_command_is_a_keyword():
    apart = {"help", "quiet", "json", "output", "positive", "negative", "algorithm", "stats"}
    apart |= {"all", "limit", "count", "next_word", "cube", "html"}
    known = {}
    for name, call in (
        ("read", mindfa.read_sample),
        ("solve", mindfa.solve),
        ("learn", mindfa.learn),
        ("suggest", mindfa.suggest),
    ):
        with pytest.raises(mindfa.Error, match='no option "x"') as raised:
            call("s.txt" if name == "read" else mindfa.Sample(**PARITY), x=1)
        known[name] = set(str(raised.value).split(": use ")[1].split(", "))
    for name in ("solve", "learn", "suggest"):
        flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^ +(?:-., )?--(\S+)", command(name, "-h").stdout)}
        assert flags - known["read"] - apart == known[name] - {"kind", "front", "automaton"}


@pytest.mark.parametrize("option", [{"threads": -1}, {"timeout": "1"}, {"max_errors": 0.5}, {"heuristics": "edsm,x"}])
def test_a_wrong_value_is_refused_with_the_name_of_its_keyword(option):
    with pytest.raises(mindfa.Error, match=f"^{next(iter(option))}="):
        mindfa.solve(**PARITY, **option)


def test_errors_are_exceptions_with_the_messages_of_the_command(tmp_path):
    (path := tmp_path / "s.csv").write_text("ab,1\nab,0\n")
    with pytest.raises(mindfa.Error) as raised:
        mindfa.solve(path)
    assert command("solve", path).stderr == f"error: {raised.value}\n".replace("max_errors=", "--max-errors")
    with pytest.raises(FileNotFoundError):
        mindfa.read_sample(tmp_path / "absent")
    for call, options in ((mindfa.solve, {"timeot": 1}), (mindfa.solve, {"engine": "x"}), (mindfa.learn, {"kk": 1})):
        with pytest.raises(mindfa.Error):
            call(**PARITY, **options)
    for words in ({"accepting": "abab"}, {"labelled": {"a": "no"}, "kind": "dfa"}, {"accepting": [[[]]]}, {}):
        with pytest.raises(TypeError):
            mindfa.solve(**words)


def test_other_threads_run_during_a_search_and_ctrl_c_ends_it(tmp_path):
    command("generate", "--states", 300, "--words", 1500, "--max-length", 16, "-o", tmp_path / "s.txt")
    # A shell starts a background job with SIGINT ignored, and Python then installs no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        mindfa.solve(tmp_path / "s.txt")


def test_ctrl_c_ends_a_long_search_of_a_small_sample_and_a_loop_of_short_ones():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    small = mindfa.generate(200, words=125, max_length=7).sample
    for sample, options in ((small, {"heuristics": "none"}), (mindfa.Sample(**PARITY), {})):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            while mindfa.solve(sample, **options).status == "optimal":
                pass


def test_a_small_sample_that_needs_more_than_a_moment_gives_the_model_of_the_command(tmp_path):
    for case in mindfa.generate(30, words=[20, 50], seed=range(3), max_length=8, folder=tmp_path):
        printed = json.loads(command("solve", tmp_path / f"{case.name}.txt", "--threads", 1, "--json").stdout)
        result = mindfa.solve(case.sample, threads=1)
        assert (result.status, json.loads(result.automaton.to_json())) == ("optimal", printed["automaton"])


def test_the_examples_in_the_manual_run(tmp_path):
    assert doctest.testmod(mindfa) == (0, 2)
    (tmp_path / "instances").symlink_to(ROOT / "instances")
    pages = [page.read_text() for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    scripts = [block for page in pages for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL)]
    assert len(scripts) > 3
    for script in scripts:
        (tmp_path / "example.py").write_text(script)
        subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)

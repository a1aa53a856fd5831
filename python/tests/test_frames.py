"""Data frames, batches of words, and scikit-learn."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import mindfa
from mindfa.sklearn import AutomatonClassifier


def test_a_frame_of_words_is_read_as_its_file_is(tmp_path):
    (path := tmp_path / "s.csv").write_text('note,word,label\n"a;b\nc",open close,yes\n#,,yes\nx,open,no\n')
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    rows = [(("open", "close"), True), ((), True), (("open",), False)]
    assert list(mindfa.read_sample(path)) == list(mindfa.read_sample(frame)) == rows
    assert mindfa.solve(frame).automaton == mindfa.solve(path).automaton
    for labels in ([True, True, False], [1.0, 1.0, 0.0], pd.Categorical(["+", "+", "-"])):
        assert list(mindfa.read_sample(frame.assign(label=labels).set_index("word"))) == rows
    assert list(mindfa.read_sample(frame.rename(columns={"word": "w"}), word_column="w")) == rows
    assert list(mindfa.read_sample(pd.DataFrame([("01", 7), ("1", 0)]), kind="moore")) == [("01", 7), ("1", 0)]
    with pytest.warns(UserWarning, match="unknown label"):
        assert [label for _, label in mindfa.read_sample(frame.assign(label=[1, None, 0]))] == [True, None, False]


def test_words_that_pandas_has_changed_are_refused():
    for text in ("word,label\n0010,1\n01,0\n", "word,label\nNA,1\nAN,0\n"):
        with pytest.raises(TypeError, match="keep_default_na"):
            mindfa.solve(pd.read_csv(io.StringIO(text)))


def test_cells_may_hold_sequences():
    frame = pd.DataFrame({"id": [5, 6], "word": [[1, "a b"], []], "label": [True, False]})
    assert list(mindfa.read_sample(frame)) == [((1, "a b"), True), ((), False)]
    for words, spelt in (([(1, 2), (2,)], [(1, 2), (2,)]), (["ab", "b"], ["ab", "b"])):
        frame = pd.DataFrame({"input": words, "output": [[0, 1], [1]]})
        assert list(mindfa.read_sample(frame, kind="mealy")) == list(zip(spelt, [(0, 1), (1,)], strict=True))


def test_a_frame_of_events_is_grouped_and_ordered_and_keeps_its_types():
    times = pd.to_datetime(["2026-01-02 10:00", "2026-01-02 09:00", "2026-01-01 23:00"], utc=True)
    log = pd.DataFrame({"case": [7, 8, 7], "event": [404, 404, 200], "timestamp": times, "label": [True, False, True]})
    assert list(mindfa.read_sample(log)) == [((200, 404), True), ((404,), False)]
    model = mindfa.solve(log).automaton
    assert model.predict(log.drop(columns="label")) == model.predict([[200, 404], [404]]) == [True, False]
    steps = pd.DataFrame({"id": [1, 1, 2], "input": ["put coin", "push", "push"], "output": [0, 1, 0]})
    assert mindfa.solve(steps, kind="mealy").automaton(["put coin", "push"]) == (0, 1)


@pytest.mark.parametrize("kind", ["dfa", "moore", "mealy"])
def test_a_batch_gets_the_answers_of_single_calls(kind):
    case = mindfa.generate(6, kind=kind, symbols=3, outputs=3, words=40)
    model, words = case.target, [word for word, _ in case.sample]
    answers = list(map(model, words))
    spaced, tuples = [" ".join(word) for word in words], list(map(tuple, words))
    columns = (pd.Series(words), pd.DataFrame({"any": words}), np.array(words))
    for batch in (words, spaced, tuples, map(iter, words), case.sample, *columns):
        assert model.predict(batch) == answers
    with pytest.warns(UserWarning, match="'x'") as caught:
        assert model.predict(["0x", ["x", "1"]]) == [model("0x"), model(["x", "1"])]
    assert caught[0].filename == __file__
    for wrong in ("01", [1.5], [[["0"]]]):
        with pytest.raises(TypeError):
            model.predict(wrong)


@parametrize_with_checks([AutomatonClassifier()])
def test_the_classifier_passes_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", ["dfa", "moore"])
def test_the_classifier_is_cross_validated_on_words_in_any_form(kind):
    words, labels = zip(*mindfa.generate(4, kind=kind, outputs=3, words=300, seed=2).sample, strict=True)
    padded = np.array([list(word.ljust(12, ".")) for word in words])
    for X in (list(words), np.array(words), pd.Series(words), pd.DataFrame({"w": words}), list(map(list, words))):
        assert cross_val_score(AutomatonClassifier("edsm"), X, np.array(labels), cv=3).min() > 0.98
    assert AutomatonClassifier("exact").fit(padded, labels).score(padded, labels) == 1
    algorithms = {"algorithm": ["likely", "exact", "ostia"]}
    search = GridSearchCV(AutomatonClassifier(), algorithms, cv=2, error_score="raise").fit(words, labels)
    assert search.cv_results_["mean_test_score"].min() > 0.9 and search.best_estimator_.automaton_.states == 4


def test_the_classifier_accepts_the_positive_class_and_has_a_class_for_any_word():
    words = ["aa", "", "a"]
    for labels, options in (
        (["accept", "accept", "reject"], {}),
        (["a", "a", "b"], {"pos_label": "a"}),
        ([1, 1, 0], {}),
    ):
        fitted = AutomatonClassifier("exact", **options).fit(words, labels)
        assert fitted.automaton_("aaaa") and list(fitted.predict(["aaaa", "a a", "z"])) == [labels[0], *labels[2:] * 2]
    assert list(AutomatonClassifier("exact").fit([*words, "b"], [5, 6, 7, 6]).predict(["z", "a"])) == [6, 7]
    digits = AutomatonClassifier("exact", options={"classes": "digits"}).fit(["1", "23", "x", ""], [1, 1, 0, 0])
    assert list(digits.predict(["9", "x"])) == [1, 0]


def test_neither_pandas_nor_scikit_learn_is_needed():
    script = "import sys, mindfa; mindfa.compare(mindfa.generate(2), algorithms='rpni')\n"
    script += "assert not {'pandas', 'numpy', 'sklearn', 'IPython'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)

"""Generated cases, comparisons on them, and progress."""

import json
import pickle
import subprocess
import sys

import pytest
from jupyter_client.manager import run_kernel

import mindfa

HOPELESS = {"states": 300, "words": 1500, "max_length": 16}


def command(*arguments):
    ran = subprocess.run([sys.executable, "-m", "mindfa", *map(str, arguments)], capture_output=True, check=True)
    return ran.stdout


@pytest.mark.parametrize("drawing", ["walks", "stamina"])
def test_generate_writes_the_folder_of_the_command(drawing, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    cases = mindfa.generate([4, 6], density=10, noise=[0, "5%"], seed=range(2), folder=ours, **{drawing: True})
    command("generate", *f"-n 4,6 --density 10 --noise 0,5% --seed 0-1 --{drawing} -o".split(), theirs)
    files = [{path.name: path.read_text() for path in folder.iterdir()} for folder in (ours, theirs)]
    assert files[0] == files[1] and len(files[0]) == 3 * len(cases) == 24
    alone = mindfa.generate(6, density=10, noise="5%", seed=1, **{drawing: True})
    assert (alone.name, list(alone.sample), alone.target) == (cases[-1].name, list(cases[-1].sample), cases[-1].target)
    assert alone.target.mistakes(alone.sample) and not alone.target.mistakes(alone.test)


def test_generate_keeps_the_symbols_of_a_model():
    model = mindfa.solve(traces=[((1, 1, 2), (0, 0, None)), ((2, 1, 2), (1.5, 0, 0))]).automaton
    case = mindfa.generate(model=model, walks=True, words=5, test_words=0)
    assert len(case.sample) == 5 and case.test is None
    assert all(model(word) == outputs for word, outputs in case.sample)
    for wrong in ({}, {"states": 3, "noise": 0.01}, {"states": 3, "walks": True, "stamina": True}, {"states": [-1]}):
        with pytest.raises(mindfa.Error):
            mindfa.generate(**wrong)


def test_a_folder_and_a_list_of_cases_give_the_report_of_the_command(tmp_path):
    def untimed(groups):
        tallies = [tally for group in groups for tally in (group["exact"], *group["summary"])]
        return [{name: value for name, value in tally.items() if "seconds" not in name} for tally in tallies]

    cases = mindfa.generate([3, 5], kind="mealy", density=[2, 30], seed=[1, 2], folder=tmp_path)
    printed = json.loads(command("compare", tmp_path, "--algorithms", "rpni", "--threads", 1, "--json"))
    for samples in (tmp_path, cases, sorted(tmp_path.glob("*.csv"))):
        report = pickle.loads(pickle.dumps(mindfa.compare(samples, algorithms=["rpni"], threads=1)))
        assert untimed(report.groups) == untimed(printed["groups"]) and len(report.groups) == 4
        assert all(hasattr(report, name) for name in printed)
    assert "By states" in str(report) and report.to_frame().shape[0] == 16
    assert mindfa.compare(tmp_path / f"{cases[-1].name}.csv", algorithms="rpni").recovered is True


def test_functions_are_scored_and_see_only_the_sample():
    case, seen = mindfa.generate(4, density=40, seed=1), []

    def edsm(sample):
        seen.extend(sample)
        return mindfa.learn(sample, "edsm")

    def aalpy(sample):
        return edsm(sample).automaton.to_aalpy()

    own = f"'{sys.executable}' -m mindfa learn {{}} -a edsm --json"
    against = [own, edsm, aalpy, lambda sample: lambda word: True, lambda sample: 1 / 0, lambda sample: None]
    _, *good, constant, broken, empty = mindfa.compare(case, algorithms="rpni", against=against).learners
    assert [(row["algorithm"], row["accuracy"], row["recovered"], row["gap"]) for row in good] == [
        (name, 1.0, True, 0) for name in (own, "edsm", "aalpy")
    ]
    assert seen == 2 * list(case.sample)
    assert constant["accuracy"] == sum(label for _, label in case.test) / len(case.test)
    assert (constant["errors"], constant["note"]) == (sum(not label for _, label in case.sample), None)
    assert "ZeroDivisionError" in broken["note"] and "no model" in empty["note"]
    assert len({row["algorithm"] for row in (constant, broken, empty)}) == 3
    named = mindfa.compare(case.sample, target=case.target, algorithms="rpni", against={"mine": edsm})
    assert (named.learners[1]["algorithm"], named.learners[1]["recovered"]) == ("mine", True)


def test_ctrl_c_in_a_function_ends_the_comparison():
    def interrupted(sample):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mindfa.compare(mindfa.generate(2), algorithms="rpni", against=interrupted)


def test_a_function_hears_of_progress_and_can_end_the_search():
    def enough(progress):
        if progress.states is not None:
            raise StopIteration(progress)

    sample = mindfa.generate(**HOPELESS).sample
    with pytest.raises(StopIteration) as raised:
        mindfa.solve(sample, progress=enough)
    assert 1 <= raised.value.value.lower_bound < raised.value.value.states
    with pytest.raises(StopIteration) as raised:
        mindfa.learn(sample, timeout=600, progress=enough)
    assert raised.value.value.errors is not None
    heard = []
    mindfa.compare(mindfa.generate(2, seed=[1, 2]), algorithms="rpni", progress=heard.append)
    assert heard[-1].sample.endswith("seed=2 (2 of 2)")


def test_progress_is_shown_in_a_notebook_and_elsewhere_only_if_asked_for(capsys):
    search = f"import mindfa; _ = mindfa.solve(mindfa.generate(**{HOPELESS}).sample, timeout=1.5)"
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(search, output_hook=messages.append, timeout=120)
    lines = [message["content"]["data"]["text/plain"] for message in messages if "display" in message["msg_type"]]
    assert lines[0].startswith("at least") and lines[-1] == ""
    sample = mindfa.generate(**HOPELESS).sample
    mindfa.solve(sample, timeout=0.8)
    assert capsys.readouterr().err == ""
    mindfa.solve(sample, timeout=1.5, progress=True)
    assert "\rat least" in capsys.readouterr().err

import json
import os
import pathlib
import signal
import threading
import time

import distributed
import pytest

import mindfa
import mindfa.distributed
from mindfa import _native
from mindfa._journal import Journal

STORED = pathlib.Path(__file__).parents[2] / "tests/stored/format-1"


@pytest.fixture(scope="module")
def client():
    """A client that is not the default one."""
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(n_workers=2, threads_per_worker=1, set_as_default=False, **local) as client:
        yield client


def generate(folder, states, words, seed=1):
    path = str(folder / f"{states}-{seed}.txt")
    shape = ["--states", str(states), "--words", str(words), "--max-length", "10", "--seed", str(seed)]
    assert _native.main(["mindfa", "generate", *shape, "-o", path]) == 0
    return mindfa.read_sample(path)


def entries(journal):
    return [json.loads(line) for line in journal.read_text().splitlines()[1:]]


def assert_proved(result, sample):
    assert (result.status, result.states) == ("optimal", mindfa.solve(sample).states)
    assert result.automaton.mistakes(sample) == []


def test_cubes_that_run_long_are_cut_again(client, tmp_path, monkeypatch):
    monkeypatch.setattr(mindfa.distributed, "_CUBES_A_THREAD", 1)
    sample, journal = generate(tmp_path, 4, 20), tmp_path / "journal"
    # No machine finishes a cube in a nanosecond.
    assert_proved(mindfa.distributed.solve(sample, client, journal=journal, warm_up=0, cube_seconds=1e-9), sample)
    assert any("parts" in entry and entry["cube"]["decisions"] for entry in entries(journal))


def test_workers_do_the_cutting_for_a_large_cluster(client, tmp_path, monkeypatch):
    monkeypatch.setattr(mindfa.distributed, "_CUT_BY_CLIENT", 3)
    sample, journal = generate(tmp_path, 8, 90), tmp_path / "journal"
    assert_proved(mindfa.distributed.solve(sample, client, journal=journal, warm_up=0), sample)
    assert any("parts" in entry and entry["cube"]["decisions"] for entry in entries(journal))


def test_the_cubes_come_back_with_proofs_that_make_a_certificate(client, tmp_path):
    sample, journal = generate(tmp_path, 8, 90), tmp_path / "journal"
    for _ in ("run", "resume"):
        result = mindfa.distributed.solve(sample, client, journal=journal, warm_up=0, certificate=True)
        assert_proved(result, sample)
        assert mindfa.verify(sample, result.certificate) == result.states
    assert any("proof" in entry for entry in entries(journal))


def test_a_stopped_run_resumes_and_repeats_no_finished_cube(client, tmp_path):
    sample, journal = generate(tmp_path, 8, 90), tmp_path / "journal"
    assert_proved(mindfa.distributed.solve(sample, client, journal=journal, warm_up=0), sample)
    text = journal.read_text()
    journal.write_text(text[: len(text) * 2 // 3])
    assert_proved(mindfa.distributed.solve(sample, client, journal=journal, warm_up=0), sample)
    cubes = [json.dumps(entry["cube"]) for entry in entries(journal) if "verdict" in entry]
    assert len(cubes) == len(set(cubes))


def open_stored_journal(folder, change=bytes):
    sample, path = mindfa.read_sample(STORED / "sample.txt")._native, folder / "journal"
    path.write_bytes(change((STORED / "journal.jsonl").read_bytes()))
    return sample, path, lambda: Journal(path, _native.whole_cube(sample, 1, "0"))


@pytest.mark.parametrize(
    "change",
    [
        bytes,
        bytes.rstrip,
        lambda text: text.replace(b"\n", b"\r\n\r\n"),
        lambda text: text + b'{"cube":{"form',
        lambda text: text + b'{"cube":{"form\n\n',
        lambda text: text + b'{"cube":"\xc3',
        lambda text: text + bytes(100),
    ],
)
def test_a_stored_journal_opens_whole_however_it_ends(tmp_path, change):
    sample, _, opened = open_stored_journal(tmp_path, change)
    record = opened()
    leaves = record.leaves(_native.whole_cube(sample, 5, "0"))
    assert record.sizes == [5] and len(leaves) > 1
    planner = _native.Planner(sample, {"timeout": 0})
    planner.record(sample, [record.results[cube] for cube in leaves])
    assert planner.solution().fields()[1] == 6
    record.record({"cube": json.loads(_native.whole_cube(sample, 6, "0")), "parts": []})
    assert (opened().sizes, opened().results) == ([5, 6], record.results)


def test_a_journal_that_is_damaged_within_is_refused_and_kept(tmp_path):
    _, path, opened = open_stored_journal(tmp_path, lambda text: text.replace(b"\n", b'\n{"cu\n', 1))
    before = path.read_bytes()
    with pytest.raises(mindfa.Error, match="line 2"):
        opened()
    assert path.read_bytes() == before


def test_a_killed_worker_costs_only_time(client, tmp_path):
    sample, journal = generate(tmp_path, 12, 110, seed=2), tmp_path / "journal"
    victim = next(iter(client.run(os.getpid).values()))

    def kill():
        while not journal.exists() or journal.read_text().count("refuted") < 30:
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)

    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    assert_proved(mindfa.distributed.solve(sample, client, journal=journal, warm_up=0), sample)
    assert not killer.is_alive()


def test_a_foreign_or_incomplete_journal_proves_nothing(client, tmp_path):
    sample, journal = generate(tmp_path, 8, 90), tmp_path / "journal"
    mindfa.distributed.solve(sample, client, journal=journal, warm_up=0)
    with pytest.raises(mindfa.Error, match="not a journal of this sample"):
        mindfa.distributed.solve(generate(tmp_path, 8, 90, seed=2), client, journal=journal, warm_up=0)
    thinned = [
        {**entry, "parts": entry["parts"][1:] or entry["parts"]} if "parts" in entry else entry
        for entry in entries(journal)
    ]
    journal.write_text("\n".join([journal.read_text().splitlines()[0], *map(json.dumps, thinned)]) + "\n")
    with pytest.raises(mindfa.Error, match="neither cover.*new journal"):
        mindfa.distributed.solve(sample, client, journal=journal, warm_up=0)


def test_a_time_limit_gives_both_bounds(client, tmp_path):
    result = mindfa.distributed.solve(generate(tmp_path, 100, 500), client, warm_up=0.3, timeout=3)
    assert result.status == "bounded" and 1 < result.lower_bound < result.states

"""Hard proofs on a Dask cluster. This needs `pip install 'mindfa[distributed]'`."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import queue
import time
import uuid
from typing import Any

import distributed

from . import _native
from ._exact import Result, result_of
from ._journal import Journal
from ._sample import Path, Sample, Source, take_sample

__all__ = ["solve"]

# Cubes for each thread of the cluster at first, and the pieces of one that runs long.
_CUBES_A_THREAD = 12
_PIECES = 8
# Cutting takes time too, so the client cuts only this many and the workers cut those further.
_CUT_BY_CLIENT = 96


def solve(
    sample: Source | None = None,
    client: distributed.Client | None = None,
    *,
    journal: Path | None = None,
    warm_up: float = 2.0,
    cube_seconds: float = 60.0,
    timeout: float | None = None,
    max_errors: int | str = 0,
    certificate: bool = False,
    **words: Any,
) -> Result:
    """Find and prove the minimum, with each size's refutation cut into cubes for the workers.

    A local search of `warm_up` seconds gives the first bounds. A cube that takes `cube_seconds` is
    cut again. Finished cubes go to the file `journal`, and a later call goes on from there. With no
    client, a cluster is started on this machine's loopback address. With `certificate`, each cube comes
    back with a proof that is checked, and the result has the certificate of its bound.
    """
    start = time.monotonic()
    sample = take_sample(sample, words)
    if words:
        raise TypeError(f"unknown options: {', '.join(words)}")
    if not cube_seconds > 0:
        raise ValueError("cube_seconds must be above 0")
    record = Journal(journal, _native.whole_cube(sample._native, 1, max_errors))
    deadline = None if timeout is None else start + timeout
    options = {"max_errors": max_errors, "timeout": warm_up if timeout is None else min(warm_up, timeout)}
    planner = _native.Planner(sample._native, {**options, "certificate": certificate})
    best = result_of(planner.solution(), sample, options)
    with contextlib.ExitStack() as stack:
        while (whole := planner.next_cube(record.sizes)) and (deadline is None or time.monotonic() < deadline):
            if client is None:
                client = distributed.Client(host="127.0.0.1", dashboard_address=None, set_as_default=False)
                stack.enter_context(client)
            results = _search(client, sample, whole, record, cube_seconds, deadline)
            if results is None:
                break
            try:
                planner.record(sample._native, results)
            except _native.Error as error:
                raise _native.Error(f"{error}: start a new journal") from None
            best = result_of(planner.solution(), sample, options)
    return dataclasses.replace(best, seconds=time.monotonic() - start)


def _search(
    client: distributed.Client, sample: Sample, whole: str, record: Journal, seconds: float, deadline: float | None
) -> list[str] | None:
    """The results of all cubes of one size, or of one that holds an automaton; `None` if time runs out."""
    wanted = _CUBES_A_THREAD * max(2, sum(client.nthreads().values()))
    if whole not in record.parts:
        record.record(_cut(sample, whole, min(wanted, _CUT_BY_CLIENT)))
    pieces = wanted // len(record.parts[whole])
    to_cut = set(record.parts[whole] if pieces > 1 else ())
    for cube in record.leaves(whole):
        if cube in record.results and json.loads(record.results[cube])["verdict"] == "found":
            return [record.results[cube]]

    over = distributed.Event(f"mindfa-{uuid.uuid4()}", client=client)
    # As the result of a task, and not scattered, the sample is made again if its worker dies.
    shared = client.submit(_keep, sample, pure=False)
    running: set[distributed.Future[Any]] = set()
    # `distributed.wait` would wait on the default client, which need not be this one.
    done: queue.SimpleQueue[distributed.Future[Any]] = queue.SimpleQueue()

    def submit(cubes: list[str]) -> None:
        for rank, cube in enumerate(cube for cube in cubes if cube not in record.results):
            task = (_cut, shared, cube, pieces) if cube in to_cut else (_work, shared, cube, seconds, over.name)
            to_cut.discard(cube)
            future = client.submit(*task, pure=False, retries=2, priority=-rank)
            running.add(future)
            future.add_done_callback(done.put)

    try:
        submit(record.leaves(whole))
        while running:
            left = None if deadline is None else max(0.01, deadline - time.monotonic())
            future = done.get(timeout=left)
            running.remove(future)
            entry = future.result()
            record.record(entry)
            if entry.get("verdict") == "found":
                return [json.dumps(entry)]
            if "parts" in entry:
                submit(record.leaves(json.dumps(entry["cube"], separators=(",", ":"))))
    except queue.Empty:
        return None
    finally:
        # Cancelling drops the cubes that wait, and the event ends those that run.
        if running:
            over.set()
            client.cancel(running)
    return [record.results[cube] for cube in record.leaves(whole)]


def _keep(sample: Sample) -> Sample:
    return sample


def _cut(sample: Sample, cube: str, pieces: int) -> dict[str, Any]:
    return {"cube": json.loads(cube), "parts": list(map(json.loads, _native.split(sample._native, cube, pieces)))}


def _work(sample: Sample, cube: str, seconds: float, event: str) -> dict[str, Any]:
    """On a worker: the result of a cube, or its parts if it runs long."""
    over = distributed.Event(event)
    last_look = time.monotonic()

    def cancelled() -> bool:
        nonlocal last_look
        if time.monotonic() < last_look + 1:
            return False
        last_look = time.monotonic()
        return bool(over.is_set())

    while True:
        options = {"threads": 1, "timeout": seconds}
        result: dict[str, Any] = json.loads(_native.solve_cube(sample._native, cube, options, cancelled))
        if result["verdict"] != "unknown" or over.is_set():
            return result
        cut = _cut(sample, cube, _PIECES)
        if len(cut["parts"]) > 1:
            return cut
        if result["seconds"] < seconds / 2:
            raise _native.Error("a cube passes the memory limit and cannot be cut")
        seconds *= 2

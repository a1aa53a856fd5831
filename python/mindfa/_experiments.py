"""Cases to learn from, and how learners do on them."""

from __future__ import annotations

import io
import json
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, overload

from . import _native
from ._exact import Result, result_of
from ._model import Model
from ._names import Vocabulary, is_frame
from ._progress import Listener, Watch
from ._sample import Frame, Path, Sample, Source, take_sample, warn

Learner = str | Callable[[Sample], Any]
Learners = Learner | Iterable[Learner] | Mapping[str, Callable[[Sample], Any]]


@dataclass(frozen=True)
class Case:
    """A sample to learn from, with the test words and the source that a learner is judged by."""

    sample: Sample
    test: Sample | None = None
    target: Model | None = None
    name: str = "sample"


@dataclass(frozen=True)
class _Tables:
    csv: str = field(repr=False, kw_only=True)
    html: str = field(repr=False, kw_only=True)
    _text: str = field(repr=False, kw_only=True)

    def __str__(self) -> str:
        return self._text

    def to_frame(self) -> Any:
        """The rows of `csv`, one for each sample and learner, as a data frame of pandas."""
        import pandas

        return pandas.read_csv(io.StringIO(self.csv))


@dataclass(frozen=True)
class Comparison(_Tables):
    """The learners beside the optimum on one sample. It prints as a table."""

    optimum: Result
    learners: list[dict[str, Any]]
    """One row a learner, as in `mindfa compare --json`."""
    accuracy: float | None
    """That of the optimum's automaton on the test sample."""
    recovered: bool | None
    """Whether that automaton is equivalent to the target."""


@dataclass(frozen=True)
class Report(_Tables):
    """The learners on several samples: the fields of `mindfa compare --json`. It prints as tables."""

    samples: list[dict[str, Any]] = field(repr=False)
    exact: dict[str, Any]
    summary: list[dict[str, Any]]
    groups: list[dict[str, Any]] = field(repr=False)


def _case_of(parts: _native._Case, vocabulary: Vocabulary | None = None) -> Case:
    name, sample, test, target = parts
    names = [*sample.alphabet(), *(test.alphabet() if test else ())]
    shared = vocabulary or Vocabulary.plain(names)
    held_out = None if test is None else Sample._wrap(test, shared)
    return Case(Sample._wrap(sample, shared), held_out, None if target is None else Model(target, vocabulary), name)


@overload
def generate(
    states: int | None = None,
    *,
    words: int | None = None,
    density: float | None = None,
    noise: int | str = 0,
    seed: int = 0,
    **options: Any,
) -> Case: ...
@overload
def generate(states: int | Iterable[int] | None = None, **options: Any) -> Any: ...
def generate(
    states: int | Iterable[int] | None = None,
    *,
    model: Model | Path | None = None,
    folder: Path | None = None,
    **options: Any,
) -> Any:
    """Draw a `Case` from a random minimal target, or from `model`.

    If any of `states`, `words`, `density`, `noise` and `seed` is a list, the result is a list with a case for each
    combination. `folder` also gets their files. The other keywords are those of `mindfa generate`: `kind`,
    `symbols`, `outputs`, `max_length`, `test_words`, `walks`, `stamina` and `characteristic`.
    """
    options = {name: value for name, value in {"states": states, **options}.items() if value is not None}
    several = any(isinstance(value, Iterable) and not isinstance(value, str) for value in options.values())
    if model is not None and not isinstance(model, Model):
        model = Model.load(model, options.get("kind"))
    native, vocabulary = (None, None) if model is None else (model._native, model._vocabulary)
    cases = [_case_of(parts, vocabulary) for parts in _native.generate(native, folder, options)]
    return cases if several else cases[0]


@overload
def compare(sample: Sample | Case | Frame | None = None, **options: Any) -> Comparison: ...
@overload
def compare(sample: Path | Iterable[Case | Sample | Path], **options: Any) -> Any: ...
def compare(
    sample: Source | Case | Iterable[Case | Sample | Path] | None = None,
    *,
    test: Source | None = None,
    target: Model | Path | None = None,
    against: Learners = (),
    progress: Listener = None,
    **options: Any,
) -> Any:
    """Run the exact search and the `algorithms`, by default all that suit. `timeout` applies to each.

    One sample gives a `Comparison`. A folder, or a list of cases, samples or paths, gives a `Report`.
    `against` adds your own learners: commands, or functions of a `Sample`, which a dict can name. A function returns a
    `Model`, a result that holds one, an AALpy automaton, or a function that answers a word as a model would.
    """
    items: list[Any]
    is_path = isinstance(sample, str | os.PathLike)
    several = isinstance(sample, Iterable) and not (is_path or isinstance(sample, Sample) or is_frame(sample))
    if isinstance(sample, str | os.PathLike):
        items, several = [sample], os.path.isdir(sample)
    elif several:
        items = list(sample)  # type: ignore[arg-type]
    else:
        items = [sample if isinstance(sample, Case) else take_sample(sample, options)]  # type: ignore[arg-type]
    if several and (test is not None or target is not None):
        raise TypeError("each of several samples has its own test and target: give a list of Case, or a folder")
    paths, notes = _native.find_cases([item for item in items if not isinstance(item, Case | Sample)])
    warn(notes)
    items = [*(item for item in items if isinstance(item, Case | Sample)), *paths]
    reading: dict[str, Any] = {name: options.pop(name) for name in ("kind", "classes") if paths and name in options}
    commands, functions = _sorted(against)
    comparisons = []
    with Watch(progress) as watch:
        for number, item in enumerate(items, 1):
            if not isinstance(item, Case | Sample):
                parts, notes = _native.read_case(item, reading)
                warn(notes)
                item = _case_of(parts)
            case = item if isinstance(item, Case) else Case(item, name=f"sample {number}" if several else "sample")
            if test is not None:
                case = replace(
                    case, test=take_sample(test, {} if isinstance(test, Sample) else {"kind": case.sample.kind})
                )
            if target is not None:
                case = replace(case, target=target if isinstance(target, Model) else Model.load(target))
            if several:
                watch.sample = f"{case.name} ({number} of {len(items)})"
                watch()
            own = [(name, partial(_attempt, function, case)) for name, function in functions]
            comparisons.append(_native.Comparison(_native_case(case), commands, own, options, watch))
    fields, csv, html, text = _native.report(comparisons)
    if several:
        return Report(**json.loads(fields), csv=csv, html=html, _text=text)
    only, optimum = json.loads(fields)["samples"][0], result_of(comparisons[0].optimum(), case.sample, {})
    return Comparison(optimum, only["learners"], only["accuracy"], only["recovered"], csv=csv, html=html, _text=text)


def _native_case(case: Case) -> _native._Case:
    sample, test = case.sample, case.test
    held_out = None if test is None else test._in_terms_of(sample._vocabulary)
    if held_out is not None and (stranger := sample._native.stranger(held_out)) is not None:
        warnings.warn(f"the test words have the symbol {stranger!r}, which no model can know", stacklevel=3)
    return case.name, sample._native, held_out, None if case.target is None else case.target._native


def _sorted(against: Learners) -> tuple[list[str], list[tuple[str, Callable[[Sample], Any]]]]:
    """The commands, and the functions with a name each of its own."""
    learners: list[Any] = [against] if isinstance(against, str) or callable(against) else list(against)
    commands, functions = [], dict(against) if isinstance(against, Mapping) else {}
    for learner in () if functions else learners:
        if isinstance(learner, str):
            commands.append(learner)
            continue
        name = getattr(learner, "__name__", type(learner).__name__)
        functions[f"{name} {len(functions) + 1}" if name in functions else name] = learner
    if not all(map(callable, functions.values())):
        raise TypeError("against takes commands, functions of a sample, or a dict of such functions")
    return commands, list(functions.items())


def _attempt(learner: Callable[[Sample], Any], case: Case) -> _native._Outcome:
    start, seconds = time.perf_counter(), None
    try:
        found = learner(case.sample)
        seconds = time.perf_counter() - start
        found = getattr(found, "automaton", found)
        if isinstance(found, Model):
            return found._native, None, seconds, None
        if hasattr(found, "initial_state") and hasattr(found, "execute_sequence"):
            return _native.Model(str(found)), None, seconds, None
        if not callable(found):
            return None, f"gave {type(found).__name__}, and no model", seconds, None
        marks = [] if case.test is None else _marks(found, case.test)
        accuracy = sum(marks) / len(marks) if marks else None
        return None, None, seconds, (_marks(found, case.sample).count(False), accuracy)
    except Exception as error:
        return None, f"{type(error).__name__}: {error}", seconds or time.perf_counter() - start, None


def _marks(predict: Callable[[Any], Any], sample: Sample) -> list[bool]:
    """For each known label, whether a function gives it."""
    pairs = ((predict(word), label) for word, label in sample)
    if sample.kind == "mealy":
        pairs = (pair for outputs, labels in pairs for pair in zip(outputs, labels, strict=True))
    return [bool(answer == label) for answer, label in pairs if label is not None]

"""The exact search, and what follows from it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._model import Model
from ._names import Vocabulary, Word
from ._progress import Listener, Watch
from ._sample import Path, Sample, Source, read_sample, take_sample, warn


@dataclass(frozen=True)
class Fit:
    """The best automaton known of at most `states` states. None that small has fewer errors than `lower_bound`."""

    states: int
    errors: int
    proved: bool
    lower_bound: int
    automaton: Model = field(repr=False)


@dataclass(frozen=True)
class NearMiss:
    """The size of a much smaller automaton that fits all but `errors` labels."""

    states: int
    errors: int


@dataclass(frozen=True)
class Result:
    """What a search established: the fields of `mindfa solve --json`."""

    status: str
    """"optimal", "bounded" or "infeasible"."""
    states: int | None
    lower_bound: int
    seconds: float
    automaton: Model | None
    found_by: str | None
    mislabelled: list[Any] = field(default_factory=list)
    """The words that an error budget was spent on."""
    certificate: str | None = field(default=None, repr=False)
    """With `certificate=True`, the proof of the lower bound as JSON, for `verify` or `mindfa check`."""
    errors: int | None = None
    """Under an error budget, the labels that the automaton gets wrong."""
    errors_lower_bound: int | None = None
    errors_proved: bool | None = None
    """Whether no automaton of this size has fewer errors."""
    near_miss: NearMiss | None = None
    """After a bounded search with no budget, a sign that some labels are wrong."""
    tradeoff: list[Fit] | None = None
    """With `tradeoff=True`, the fewest errors at each size from 1."""
    most_probable: int | None = None
    """With `tradeoff=True`, the size of the most probable automaton."""
    parts: list[Model] | None = None
    """With `parts=K`, the DFAs whose intersection fits. `states` is their total, and there is no `automaton`."""
    front: list[list[Model]] | None = None
    """With `front=True` too, one decomposition for each list of sizes that no other improves on in every part."""


def result_of(solution: _native.Solution, sample: Sample, options: dict[str, Any]) -> Result:
    status, lower_bound, seconds, found_by, notes = solution.fields()
    warn(notes, stacklevel=4)
    errors, fewest = solution.errors() or (None, None)
    native, near_miss = solution.automaton(), solution.near_miss()
    model = None if native is None else Model(native, sample._vocabulary)
    parts, front = None, None
    if "parts" in options and (found := solution.parts()):
        parts = [Model(part, sample._vocabulary) for part in found]
        if listed := solution.front():
            front = [[Model(part, sample._vocabulary) for part in parts] for parts in listed[0]]
        if options.get("front") and not (listed and listed[1]):
            warnings.warn("the front is not complete: the search ended early", stacklevel=3)
    fits, most_probable = None, None
    if tradeoff := solution.tradeoff():
        fits = [
            Fit(states, wrong, wrong == bound, bound, Model(best, sample._vocabulary))
            for states, wrong, bound, best in tradeoff[0]
        ]
        most_probable = tradeoff[1]
    return Result(
        status=status,
        states=solution.states(),
        lower_bound=lower_bound,
        seconds=seconds,
        automaton=model,
        found_by=found_by,
        mislabelled=model.mistakes(sample) if model and (errors or options.get("max_errors")) else [],
        certificate=solution.certificate(),
        errors=errors,
        errors_lower_bound=fewest,
        errors_proved=None if errors is None else errors == fewest,
        near_miss=NearMiss(*near_miss) if near_miss else None,
        tradeoff=fits,
        most_probable=most_probable,
        parts=parts,
        front=front,
    )


def take_problem(source: Source | Model | None, arguments: dict[str, Any]) -> Sample:
    """`take_sample`, where automata may stand beside the words or in their place. They go to `arguments`."""
    models: list[Model] = []
    for name in ("accept_all", "reject_all"):
        if (given := arguments.pop(name, None)) is not None:
            listed = [given] if isinstance(given, Model | str | os.PathLike) else given
            loaded = [each if isinstance(each, Model) else Model.load(each) for each in listed]
            arguments[name] = [model._native for model in loaded]
            models += loaded
    if isinstance(source, Model):
        arguments["automaton"] = source._native
        models.append(source)
        source = None
    if source is None and models:
        arguments.setdefault("accepting", ())
    try:
        if models and isinstance(source, str | os.PathLike):
            source = read_sample(source, alphabet=[name for model in models for name in model._native.raw_names()])
        sample = take_sample(source, arguments)
    except _native.Error:
        if not isinstance(source, str | os.PathLike) or not _native.Sample.is_automaton(source):
            raise
        arguments["automaton"], sample = source, Sample()
        sample._vocabulary.textual = False
    for model in models:
        sample = Sample._wrap(sample._native, sample._vocabulary.merged(model._vocabulary))
    return sample


def solve(sample: Source | Model | None = None, *, progress: Listener = None, **options: Any) -> Result:
    """Find a smallest automaton that agrees with a sample, and prove it smallest.

    Give a `Sample`, a file, a data frame, or the keywords of `Sample`, such as `accepting` and `rejecting`.
    `progress` is a bool, or a function of a `Progress`; by default it is shown in a notebook. The other
    keywords are the options of `mindfa solve`: `timeout`, `threads`, `seed`, `engine`, `heuristics`,
    `min_states`, `max_states`, `max_errors`, `tradeoff`, `certificate`, `encoding`, `symmetry`, `backend`,
    `solver_command`, `restart_solver`, `memory_limit`, `kind="nfa"`, `parts`, `front`,
    `accept_all`, `reject_all` and `prefix_closed`. A model, or a file with an automaton, may stand for the sample.
    """
    sample = take_problem(sample, options)
    with Watch(progress) as watch:
        solution = _native.solve(sample._native, options, watch)
    return result_of(solution, sample, options)


def _ask(
    question: str, sample: Sample, options: dict[str, Any], limit: int | None = None
) -> tuple[list[_native.Model] | None, str | None, list[str] | None]:
    # Skipped sizes are not proved, and the minima are known only once the smaller sizes are.
    smallest = options.pop("min_states", 1)
    with Watch(options.pop("progress", None)) as watch:
        solution = _native.solve(sample._native, options, watch)
    status, lower_bound, _, _, notes = solution.fields()
    warn(notes, stacklevel=4)
    if status == "infeasible":
        return None, None, None
    if status == "optimal":
        if lower_bound < smallest:
            raise _native.Error(f"the minimum is {lower_bound} states, which is below min_states: leave that out")
        finished, answers = _native.minima(sample._native, solution, options, question, limit)
        if finished:
            return answers
    raise TimeoutError("the search ended before the minimum automata were known")


def minima(sample: Source | None = None, *, limit: int | None = 100_000, **options: Any) -> list[Model]:
    """Every minimum complete automaton once up to isomorphism, or the first `limit`, with a warning."""
    sample = take_sample(sample, options)
    found = _ask("list", sample, options, None if limit is None else limit + 1)[0] or []
    if limit is not None and len(found) > limit:
        warnings.warn(f"there are more than {limit} minimum automata: the list is cut there", stacklevel=2)
    return [Model(native, sample._vocabulary) for native in found[:limit]]


def count_minima(sample: Source | None = None, **options: Any) -> int:
    """How many minimum complete automata there are, up to isomorphism."""
    return int(_ask("count", take_sample(sample, options), options)[1] or "0", 16)


def next_word(sample: Source | None = None, **options: Any) -> Any:
    """A short word that two minimum automata label differently, or `None` if the minimum is unique."""
    sample = take_sample(sample, options)
    word = _ask("word", sample, options)[2]
    return None if word is None else sample._vocabulary.word(word)


def verify(sample: Source | Model | None, certificate: str, *, max_errors: int | str = 0, **problem: Any) -> int:
    """Check a certificate, and return the lower bound that it proves for automata with up to `max_errors` errors.

    The other keywords state the problem, as they did for `solve`.
    """
    return _native.verify(take_problem(sample, problem)._native, certificate, max_errors, problem)


def encode(
    sample: Source | Model | None = None, *, states: int, path: Path | None = None, **options: Any
) -> str | None:
    """DIMACS that is satisfiable exactly when `states` states are enough: returned, or written to `path`.

    The options are `encoding`, `symmetry`, `max_errors`, and those of `solve` that state the problem.
    """
    sample = take_problem(sample, options)
    return _native.encode(sample._native, states, options, path)


def decode(formula: str, solver_output: str) -> Any:
    """The automaton in a solver's output for the text of a formula, or `None` if it is unsatisfiable.

    A decomposition into several parts is a list of them.
    """
    models = list(map(Model, _native.decode(formula, solver_output.encode())))
    return models if len(models) > 1 else next(iter(models), None)


class Incremental:
    """A solver for learning loops: add words and solve again. It takes the options of `solve`."""

    def __init__(self, kind: str = "dfa", **options: Any) -> None:
        self._native = _native.Incremental(kind, options)
        self._kind, self._options, self._vocabulary = kind, options, Vocabulary()

    def add(self, word: Word, label: Hashable) -> None:
        """Add a word with its label: a bool for a DFA."""
        self.add_trace(word, [label])

    def add_trace(self, word: Word, outputs: Iterable[Hashable]) -> None:
        """Add a word with the outputs of its last steps."""
        vocabulary = self._vocabulary
        labels = [vocabulary.label(self._kind, output) for output in outputs]
        self._native.add([vocabulary.inputs[symbol] for symbol in word], labels)
        vocabulary.textual &= isinstance(word, str)
        vocabulary.has_strings |= isinstance(word, str)

    def solve(self) -> Result:
        """Solve the words so far, starting from what the last call proved."""
        solution, sample = self._native.solve()
        return result_of(solution, Sample._wrap(sample, self._vocabulary), self._options)

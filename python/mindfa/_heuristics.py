"""The learners that prove nothing, and what to ask next."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._model import Model
from ._names import Vocabulary, Word, check_words, rows
from ._progress import Listener, Watch
from ._sample import Source, take_sample


@dataclass(frozen=True)
class Learned:
    """A learner's model, with how it did: the fields of `mindfa learn --json`."""

    algorithm: str
    states: int
    errors: int
    seconds: float
    automaton: Model
    data_model: str | None = None
    """How the words seem to have been drawn. This and the fields below come from "likely" alone."""
    noise: float | None = None
    estimated_accuracy: float | None = None
    mislabelled: list[Any] = field(default_factory=list)
    """The words whose labels the model overrules, the surest first."""


@dataclass(frozen=True)
class Suggestions:
    """Words to label or try next, and the model that they test: the fields of `mindfa suggest --json`."""

    words: list[Any]
    states: int
    unconfirmed: int
    """The model's transitions that could have another target or output, for all that the sample shows."""
    automaton: Model


def suggest(sample: Source | None = None, *, progress: Listener = None, **options: Any) -> Suggestions:
    """The words whose answers would teach the most. It needs no proof.

    The sample and `progress` are given as for `solve`. The other keywords are `words`, which is how many, `noise`,
    `timeout`, `threads`, `seed` and `memory_limit`.
    """
    sample = take_sample(sample, options)
    with Watch(progress) as watch:
        words, unconfirmed, native = _native.suggest(sample._native, options, watch)
    vocabulary = sample._vocabulary
    return Suggestions(list(map(vocabulary.word, words)), native.states(), unconfirmed, Model(native, vocabulary))


def learn(
    sample: Source | None = None,
    algorithm: str | None = None,
    *,
    pairs: Mapping[Any, Word] | Iterable[tuple[Word, Word]] | None = None,
    progress: Listener = None,
    **options: Any,
) -> Learned:
    """Learn a model with one heuristic: "likely" by default, or "ostia" from `pairs` of words and translations.

    The sample and `progress` are given as for `solve`. The other keywords are `timeout`, `threads`, `seed`,
    `memory_limit`, and the parameters of `mindfa learn`, such as `noise` and `k`.
    """
    if pairs is None:
        sample, algorithm = take_sample(sample, options), algorithm or "likely"
        vocabulary = sample._vocabulary
        with Watch(progress) as watch:
            (errors, seconds, native), diagnosis = _native.learn(sample._native, algorithm, options, watch)
        if diagnosis is not None:
            data_model, noise, accuracy, words = diagnosis
            model, mislabelled = Model(native, vocabulary), list(map(vocabulary.word, words))
            return Learned(algorithm, model.states, errors, seconds, model, data_model, noise, accuracy, mislabelled)
    elif sample is None and algorithm in (None, "ostia"):
        examples = rows(pairs, "pairs")
        check_words({type(word) for example in examples for word in example})
        algorithm, vocabulary = "ostia", Vocabulary(textual=all(isinstance(word, str) for word, _ in examples))
        vocabulary.textual_outputs = all(isinstance(output, str) for _, output in examples)
        vocabulary.has_strings = any(isinstance(word, str) for word, _ in examples)
        inputs, outputs = vocabulary.inputs.__getitem__, vocabulary.outputs.__getitem__
        named = [(list(map(inputs, word)), list(map(outputs, output))) for word, output in examples]
        classes = vocabulary.named_classes(options.pop("classes", None))
        errors, seconds, native = _native.learn_pairs(named, classes, options)
    else:
        raise TypeError("pairs are for ostia alone, which takes no other sample")
    return Learned(algorithm, native.states(), errors, seconds, Model(native, vocabulary))

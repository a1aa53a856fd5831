"""Samples."""

from __future__ import annotations

import csv
import itertools
import json
import os
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from ._names import Names, Vocabulary, Word, check_words, is_frame, is_missing, rows
from ._native import Sample as _NativeSample

Path = str | os.PathLike[str]
Labelled = Mapping[Any, Hashable] | Iterable[tuple[Word, Hashable]]
Traces = Mapping[Any, Iterable[Hashable]] | Iterable[tuple[Word, Iterable[Hashable]]]
Classes = Path | Mapping[str, Word]


class Frame(Protocol):
    """A data frame of pandas, or one with `to_pandas`."""

    @property
    def columns(self) -> Any: ...


class Sample:
    """Labelled words. A word is a string, or any sequence of hashable symbols.

    `labelled` gives each word one label, and `traces` gives each step of a word an output; `None` and
    NaN are unknown. The kind is "mealy" if there are traces, "moore" if some label is not a bool, else "dfa".
    `classes` makes groups of symbols count as one: names such as "digits,letters", a file, or a dict of groups.
    """

    _native: _NativeSample
    _vocabulary: Vocabulary

    def __init__(
        self,
        accepting: Iterable[Word] = (),
        rejecting: Iterable[Word] = (),
        *,
        labelled: Labelled = (),
        traces: Traces = (),
        kind: str | None = None,
        alphabet: Word = (),
        classes: Classes | None = None,
    ) -> None:
        self._build(Vocabulary(), accepting, rejecting, labelled, traces, kind, alphabet)
        if classes is not None:
            self._native = self._with_classes(classes)._native

    def _with_classes(self, classes: Classes) -> Sample:
        return Sample._wrap(self._native.with_classes(self._vocabulary.named_classes(classes)), self._vocabulary)

    def _build(
        self,
        vocabulary: Vocabulary,
        accepting: Iterable[Word] = (),
        rejecting: Iterable[Word] = (),
        labelled: Labelled = (),
        traces: Traces = (),
        kind: str | None = None,
        alphabet: Word = (),
    ) -> None:
        if isinstance(accepting, str) or isinstance(rejecting, str):
            raise TypeError("accepting and rejecting are collections of words: put a single word in a list")
        if is_frame(accepting) or is_frame(rejecting):
            raise TypeError("accepting and rejecting are collections of words: give one column of the data frame")
        labelled, traces = rows(labelled, "labelled"), rows(traces, "traces")
        if kind is None:
            binary = not labelled or all(is_missing(label) or label in (True, False, None) for _, label in labelled)
            kind = "mealy" if traces else "dfa" if binary else "moore"
        named: list[tuple[list[Word], list[str | None]]] = []
        for words, verdict in ((list(accepting), True), (list(rejecting), False)):
            if words:
                named.append((words, [vocabulary.label(kind, verdict)]))
        for word, label in labelled:
            named.append(([word], [vocabulary.label(kind, label)]))
        for word, outputs in traces:
            named.append(([word], [vocabulary.label(kind, output) for output in outputs]))
        types = {type(word) for words, _ in named for word in words}
        check_words(types)
        inputs = vocabulary.inputs
        self._native = _NativeSample(kind, named, inputs, list(map(inputs.__getitem__, alphabet)))
        for each in types:
            is_string = issubclass(each, str)
            vocabulary.has_strings |= is_string
            vocabulary.textual &= is_string
        for symbol in inputs:
            vocabulary.textual &= isinstance(symbol, str) and len(symbol) == 1
        self._vocabulary = vocabulary

    @classmethod
    def _wrap(cls, native: _NativeSample, vocabulary: Vocabulary) -> Sample:
        sample = cls.__new__(cls)
        sample._native, sample._vocabulary = native, vocabulary
        return sample

    def _in_terms_of(self, vocabulary: Vocabulary) -> _NativeSample:
        """The sample with its symbols named as another sample's, or a model's, are."""
        ours, native = self._vocabulary, self._native
        if vocabulary is ours or (
            ours.inputs.agrees_with(vocabulary.inputs, native.alphabet())
            and (self.kind == "dfa" or ours.outputs.agrees_with(vocabulary.outputs, native.labels()))
        ):
            return native
        renamed = Sample.__new__(Sample)
        renamed._build(
            Vocabulary(Names(vocabulary.inputs.items()), Names(vocabulary.outputs.items())),
            traces=self._traces(),
            kind=self.kind,
        )
        return renamed._native

    def _traces(self) -> Iterator[tuple[Any, list[Any]]]:
        verdicts = {"accept": True, "reject": False, None: None}
        label = verdicts.__getitem__ if self.kind == "dfa" else self._vocabulary.outputs.symbol
        return ((self._vocabulary.word(word), list(map(label, labels))) for word, labels in self._native.rows())

    @property
    def kind(self) -> str:
        """One of "dfa", "moore" and "mealy"."""
        return self._native.kind()

    @property
    def alphabet(self) -> list[Any]:
        """The input symbols."""
        return list(map(self._vocabulary.inputs.symbol, self._native.alphabet()))

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        """Each word with its label, or for a Mealy machine with the output of each step."""
        mealy = self.kind == "mealy"
        for word, labels in self._traces():
            yield word, (None,) * (len(word) - len(labels)) + tuple(labels) if mealy else (labels or [None])[-1]

    def __repr__(self) -> str:
        return f"<mindfa.Sample: {len(self)} words over {len(self._native.alphabet())} symbols, kind {self.kind}>"

    def __reduce__(self) -> tuple[Any, ...]:
        native = self._native
        return _restore, (self.kind, native.alphabet(), native.rows(), self._vocabulary, native.classes())

    def save(self, path: Path) -> None:
        """Save as .csv, .tsv, .json, or else in Abbadingo format."""
        self._native.save(path)


def _restore(
    kind: str,
    alphabet: list[str],
    rows: list[tuple[list[str], list[str | None]]],
    vocabulary: Vocabulary,
    classes: str | None = None,
) -> Sample:
    groups = (([word], labels) for word, labels in rows)
    native = _NativeSample(kind, groups, Names.plain(alphabet), alphabet)
    return Sample._wrap(native if classes is None else native.with_classes(json.loads(classes)), vocabulary)


def read_sample(
    path: Path | Frame | None = None,
    *,
    positive: Path | None = None,
    negative: Path | None = None,
    **options: Any,
) -> Sample:
    """Read a sample file of any format, a data frame of words or events, or two lists of words, as the command does.

    The options are the command's, such as `kind`, `separator` and `word_column`. Its warnings are Python's.
    """
    if (path is None) == (positive is None and negative is None):
        raise TypeError("give either a path, or positive and negative")
    if not isinstance(path, str | os.PathLike | None):
        return _read_frame(path, options)
    native, notes = _NativeSample.read(path, positive, negative, options)
    warn(notes)
    return Sample._wrap(native, Vocabulary.plain(native.alphabet()))


def _read_frame(frame: Any, options: dict[str, Any]) -> Sample:
    """The library reads the frame as CSV, and what was not text in it gets its type back."""
    if not is_frame(frame):
        raise TypeError(f"a sample is read from a path or a data frame, not from {type(frame).__name__}")
    frame = frame if hasattr(frame, "iloc") else frame.to_pandas()
    frame = frame.reset_index([name for name in frame.index.names if name is not None and name not in frame.columns])
    if list(frame.columns) == [0, 1]:
        frame = frame.set_axis(["word", "output" if options.get("kind") == "mealy" else "label"], axis="columns")
    # A missing value turns a column of whole numbers into floats.
    floats = [name for name, dtype in frame.dtypes.items() if dtype.kind == "f"]
    frame = frame.astype({name: frame[name].convert_dtypes().dtype for name in floats})
    text = frame.to_csv(index=False, quoting=csv.QUOTE_ALL)
    positions = _NativeSample.columns(text, options)
    words, events, answers = (None if at is None else frame.iloc[:, at] for at in positions)
    cells = [] if words is None else words.tolist()
    values = [] if words is None or answers is None else answers.tolist()
    has_steps = any(hasattr(value, "__len__") and not isinstance(value, str) for value in values)
    if has_steps or not all(isinstance(word, str) for word in cells):
        pairs: dict[str, Any] = {"traces" if has_steps else "labelled": itertools.zip_longest(cells, values)}
        return Sample(**pairs, kind=options.get("kind"), classes=options.get("classes"))
    if answers is not None and (missing := answers.isna()).any():
        # In a log, a trace's label may stand on any of its rows, and is unknown only if it is on none.
        blank = "" if events is not None and options.get("kind", "dfa") == "dfa" else "?"
        frame = frame.assign(**{answers.name: answers.astype(object).mask(missing, blank)})
        text = frame.to_csv(index=False, quoting=csv.QUOTE_ALL)
    native, notes = _NativeSample.parse_csv(text, options)
    warn(notes, stacklevel=4)

    def restored(names: list[str], column: Any) -> Names:
        values = {} if column is None else {str(value): value for value in column.dropna().drop_duplicates().tolist()}
        return Names((values.get(name, name), name) for name in names)

    inputs = restored(native.alphabet(), events)
    textual = all(isinstance(symbol, str) and len(symbol) == 1 for symbol in inputs)
    return Sample._wrap(native, Vocabulary(inputs, restored(native.labels(), answers), textual))


def warn(notes: Iterable[str], stacklevel: int = 3) -> None:
    """Pass on the library's warnings, as from the user's own call."""
    for note in notes:
        warnings.warn(note, stacklevel=stacklevel)


Source = Sample | Path | Frame
WORDS = frozenset(("accepting", "rejecting", "labelled", "traces", "kind", "alphabet", "classes"))


def take_sample(sample: Source | None, arguments: dict[str, Any]) -> Sample:
    """The sample of a call: given whole, as a file or a frame, or in keywords, which are taken out of `arguments`."""
    words = {name: arguments.pop(name) for name in WORDS.intersection(arguments)}
    if words.get("kind") == "nfa":
        # An NFA is another answer to a DFA's sample.
        arguments["kind"] = words.pop("kind")
    if isinstance(sample, Sample) and words.keys() <= {"classes"}:
        return sample if words.get("classes") is None else sample._with_classes(words["classes"])
    if sample is None and words:
        return Sample(**words)
    is_readable = isinstance(sample, str | os.PathLike) or is_frame(sample)
    if is_readable and not isinstance(sample, Sample) and words.keys() <= {"kind", "classes"}:
        return read_sample(sample, **words)
    raise TypeError(
        "give one of a Sample, a path, a data frame, or words by keyword, as in accepting=[...], rejecting=[...]"
    )

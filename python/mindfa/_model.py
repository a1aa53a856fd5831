"""Models."""

from __future__ import annotations

import json
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import _native
from ._names import Vocabulary, Word, check_words, is_frame
from ._sample import Frame, Path, Sample, read_sample


@dataclass(frozen=True)
class Witness:
    """A word that two models answer differently, with the answer of each as calling it gives."""

    word: Any
    left: Any
    right: Any


@dataclass(frozen=True)
class Diff:
    """How two models differ: up to ten witnesses, a shortest first, and the symbols that only one knows."""

    equivalent: bool
    witnesses: list[Witness]
    only_left: list[Any]
    only_right: list[Any]


@dataclass(frozen=True)
class Support:
    """How many labels of a sample fit only one of two models, both or neither. `supports` names the better side."""

    supports: str | None
    left: int
    right: int
    both: int
    neither: int


class Model:
    """A DFA, Moore machine, Mealy machine, NFA or transducer. Call it on a word.

    Two deterministic models are equal if they differ only in how states and symbols are numbered, and
    in parts that no answer comes from. Their `minimised()` forms are equal exactly if they behave alike.
    """

    def __init__(self, native: _native.Model, vocabulary: Vocabulary | None = None) -> None:
        self._native = native
        if vocabulary is None:
            vocabulary = Vocabulary.plain(native.raw_names(), self._file.get("output_alphabet", ()))
        self._vocabulary = vocabulary

    @classmethod
    def load(cls, path: Path, kind: str | None = None) -> Model:
        """Read JSON, DOT or AT&T text. Its symbols are strings. `kind` settles what another tool's file leaves open."""
        return cls(_native.Model.load(path, kind))

    def save(
        self,
        path: Path,
        *,
        sample: Sample | None = None,
        hide_sink: bool = False,
        hide_loops: bool = False,
        group: bool = False,
    ) -> None:
        """Write a .json, .dot, .svg, .html, .regex or .att file, with each symbol as its `str`.

        The keywords are for pictures, as in `to_dot`, `to_svg` and `to_html`.
        """
        self._native.save(path, (self._evidence(sample), hide_sink, hide_loops, group))

    def _evidence(self, sample: Sample | None) -> _native.Sample | None:
        return None if sample is None else sample._in_terms_of(self._vocabulary)

    @cached_property
    def _file(self) -> dict[str, Any]:
        return dict(json.loads(self._native.to_json()))

    @property
    def kind(self) -> str:
        """One of "dfa", "moore", "mealy", "nfa" and "transducer"."""
        return str(self._file["kind"])

    @property
    def states(self) -> int:
        """How many states there are."""
        return self._native.states()

    @property
    def alphabet(self) -> list[Any]:
        """The input symbols. A class of them is one, named in brackets."""
        return list(map(self._vocabulary.inputs.symbol, self._file["alphabet"]))

    @property
    def initial(self) -> int:
        """The initial state."""
        return int(self._file["initial"])

    @property
    def transitions(self) -> list[list[int | None]]:
        """The targets of a DFA, Moore or Mealy machine, by state and position in the alphabet."""
        return [list(row) for row in self._field("transitions")]

    @property
    def accepting(self) -> list[int]:
        """The accepting states of a DFA or NFA."""
        return list(self._field("accepting"))

    @property
    def outputs(self) -> list[Any]:
        """A Moore machine's output for each state, or a Mealy machine's row of them; `None` is unknown."""
        output = self._vocabulary.outputs.symbol
        return [list(map(output, row)) if isinstance(row, list) else output(row) for row in self._field("outputs")]

    def _field(self, name: str) -> Any:
        if name not in self._file:
            raise AttributeError(f"a model of kind {self.kind} has no {name}")
        return self._file[name]

    def __call__(self, word: Word) -> Any:
        """Whether an acceptor accepts; a Moore machine's label; a Mealy machine's or transducer's outputs."""
        symbols = self._symbols(word)
        self._warn_of_strangers(symbols)
        return self._answer(self._spelt(symbols))

    def predict(self, words: Iterable[Word] | Sample | Frame) -> list[Any]:
        """What calling it gives for each word: of a collection, a column, a `Sample`, or a frame of words or events."""
        if isinstance(words, str):
            raise TypeError("predict takes a collection of words: call the model on a single one")
        batch: Any = words
        if is_frame(batch) and len(batch.columns) == 1:
            batch = batch[batch.columns[0]]
        elif is_frame(batch):
            batch = read_sample(
                batch, allow_unlabelled=True, kind=self.kind if self.kind in ("moore", "mealy") else "dfa"
            )
        others: dict[Hashable, None] = {}

        def spell(word: Word) -> list[str]:
            symbols = self._symbols(word)
            others.update(dict.fromkeys(symbols))
            return self._spelt(symbols)

        plain = self._vocabulary.has_strings or self._has_only_letters
        letters = "".join(name for symbol, name in self._names.items() if plain and symbol == name and len(name) == 1)
        if isinstance(batch, Sample):
            others = dict.fromkeys(batch.alphabet)
            answers = self._native.answers_to(batch._in_terms_of(self._vocabulary))
        else:
            batch = batch.tolist() if hasattr(batch, "tolist") else batch
            answers = self._native.answers(batch, letters, self._names, spell)
        self._warn_of_strangers(others)
        return answers if self.kind in ("dfa", "nfa") else list(map(self._decoded, answers))

    def _spelt(self, symbols: list[Hashable]) -> list[str]:
        return [self._names.get(symbol, self._stranger) for symbol in symbols]

    def _answer(self, names: list[str]) -> Any:
        return self._decoded(self._native.answer(names))

    def _decoded(self, answer: bool | list[str | None] | None) -> Any:
        if not isinstance(answer, list):
            return answer
        outputs = tuple(map(self._vocabulary.outputs.symbol, answer))
        if self.kind == "moore":
            return outputs[0]
        return "".join(outputs) if self._vocabulary.textual_outputs else outputs

    def _symbols(self, word: Word) -> list[Hashable]:
        """The symbols of a word. A string that is not plainly characters is split as the command splits it."""
        known = self._names
        if isinstance(word, str):
            if all(letter in known for letter in word) and (self._vocabulary.has_strings or self._has_only_letters):
                return list(word)
            return [word] if word in known else list(word if (split := self._native.symbols(word)) is None else split)
        check_words([type(word)])
        symbols = list(word)
        # A column may hold the symbols of one word, or whole words.
        is_column = hasattr(word, "ndim")
        if is_frame(word) or any(
            not isinstance(each, Hashable) or is_column and each not in known and self._is_word(each)
            for each in symbols
        ):
            raise TypeError("a model takes one word, and these are several: use model.predict(words)")
        return symbols

    def _is_word(self, value: object) -> bool:
        return isinstance(value, str | tuple) and all(symbol in self._names for symbol in self._symbols(value))

    def _warn_of_strangers(self, symbols: Iterable[Hashable]) -> None:
        for symbol in symbols:
            if symbol not in self._names:
                effect = "the word is rejected" if self.kind in ("dfa", "nfa") else "its answer is None"
                if self._is_word(symbol):
                    effect += "; if that is a word, call the model on one word at a time"
                warnings.warn(
                    f"a word has the symbol {symbol!r}, which the model does not know: {effect}", stacklevel=3
                )
                return

    @cached_property
    def _names(self) -> dict[Hashable, str]:
        return {self._vocabulary.inputs.symbol(name): name for name in self._native.raw_names()}

    @cached_property
    def _has_only_letters(self) -> bool:
        return not any(isinstance(symbol, str) and len(symbol) > 1 for symbol in self._names)

    @cached_property
    def _stranger(self) -> str:
        """A name that is in no alphabet of the model, being longer than any."""
        return "?" * (1 + max(map(len, [*self._file["alphabet"], *self._names.values()]), default=0))

    def mistakes(self, sample: Sample) -> list[Any]:
        """The words of a sample that it mislabels."""
        self._warn_of_strangers(sample.alphabet)
        return [self._vocabulary.word(word) for word in self._native.mistakes(sample._in_terms_of(self._vocabulary))]

    def diff(self, other: Model) -> Diff:
        """Compare it, on the left, with a model of its kind. Symbols and outputs match by their `str`, as in files."""
        found = json.loads(self._native.diff(other._native))
        both = self._vocabulary.merged(other._vocabulary)
        words = [witness["word"] for witness in found["witnesses"]]
        return Diff(
            found["equivalent"],
            [Witness(both.word(word), self._answer(word), other._answer(word)) for word in words],
            *(list(map(both.inputs.symbol, found[side])) for side in ("only_left", "only_right")),
        )

    def support(self, other: Model, sample: Sample) -> Support:
        """Which of the two, with this one on the left, the labels of a sample side with."""
        native = sample._in_terms_of(self._vocabulary.merged(other._vocabulary))
        return Support(**json.loads(self._native.support(other._native, native)))

    def minimised(self) -> Model:
        """The smallest complete deterministic automaton that behaves the same."""
        return Model(self._native.minimised(), self._vocabulary)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        if "transitions" not in self._file:
            outputs = map(self._vocabulary.outputs.symbol, self._file.get("output_alphabet", ()))
            return self.to_json(), tuple(self.alphabet), tuple(outputs)
        alphabet, transitions, is_mealy = self.alphabet, self.transitions, self.kind == "mealy"
        accepting = set(self._file.get("accepting", ()))
        labels: list[Any] = (
            [state in accepting or None for state in range(self.states)] if self.kind == "dfa" else self.outputs
        )
        # A sink answers as a missing transition and an unknown symbol do.
        sinks = {None} | {
            state
            for state, row in enumerate(transitions)
            if set(row) <= {state, None}
            and all(label is None for label in (labels[state] if is_mealy else [labels[state]]))
        }
        # Equal symbols hash alike, whatever they are named and whether or not they can be ordered.
        columns = sorted(range(len(alphabet)), key=lambda column: (hash(alphabet[column]), repr(alphabet[column])))
        order, numbers, parts = [self.initial], {self.initial: 0}, []
        for state in order:
            edges = []
            for column in columns:
                target, output = transitions[state][column], labels[state][column] if is_mealy else None
                number = None if target is None or target in sinks else numbers.setdefault(target, len(order))
                if target is not None and number == len(order):
                    order.append(target)
                if number is not None or output is not None:
                    edges.append((alphabet[column], output, number))
            parts.append((None if is_mealy else labels[state], tuple(edges)))
        return self.kind, json.dumps(self._file.get("classes"), sort_keys=True), *parts

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.to_json(), self._vocabulary)

    def __repr__(self) -> str:
        return f"<mindfa.Model: {self.kind} of {self.states} states over {len(self._file['alphabet'])} symbols>"

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg() if self.states <= 100 else None
        except _native.Error:
            return None

    def to_json(self) -> str:
        """The model as it is saved."""
        return self._native.to_json()

    def to_dot(self, *, hide_sink: bool = False, hide_loops: bool = False, group: bool = False) -> str:
        """The model for Graphviz. With any keyword, symbols share arrows, and the text no longer loads as a model."""
        return self._native.to_dot((None, hide_sink, hide_loops, group))

    def to_svg(self, *, sample: Sample | None = None, hide_sink: bool = False, hide_loops: bool = False) -> str:
        """A picture of the model. Transitions that no word of `sample` takes are dashed."""
        return self._native.to_svg((self._evidence(sample), hide_sink, hide_loops, False))

    def to_html(self, *, sample: Sample | None = None, hide_sink: bool = False, hide_loops: bool = False) -> str:
        """A page to explore the model in, which shows what `sample` supports and which labels are overruled."""
        return self._native.to_html((self._evidence(sample), hide_sink, hide_loops, False))

    def to_regex(self) -> str:
        """A regular expression for `re.fullmatch`. Unless every symbol is one character, spaces stand between them."""
        return self._native.to_regex()

    def _completed(self) -> tuple[Model, list[dict[Any, Any]]]:
        """An equivalent model with every transition and no classes, and its targets by state and symbol."""
        if "classes" in self._file:
            return Model(self._native.without_classes(), self._vocabulary)._completed()
        is_complete = "transitions" in self._file and all(None not in row for row in self.transitions)
        model = self if is_complete else self.minimised()
        return model, [dict(zip(model.alphabet, row, strict=True)) for row in model.transitions]

    def to_aalpy(self) -> Any:
        """The model as AALpy's `Dfa`, `MooreMachine` or `MealyMachine`."""
        from aalpy import automata

        model, targets = self._completed()
        if model.kind == "dfa":
            accepting = set(model.accepting)
            states = [automata.DfaState(f"s{state}", state in accepting) for state in range(model.states)]
        elif model.kind == "moore":
            states = [automata.MooreState(f"s{state}", output) for state, output in enumerate(model.outputs)]
        else:
            states = [automata.MealyState(f"s{state}") for state in range(model.states)]
            for state, outputs in zip(states, model.outputs, strict=True):
                state.output_fun.update(zip(model.alphabet, outputs, strict=True))
        for state, row in zip(states, targets, strict=True):
            state.transitions.update((symbol, states[target]) for symbol, target in row.items())
        machine = {"dfa": automata.Dfa, "moore": automata.MooreMachine, "mealy": automata.MealyMachine}[model.kind]
        return machine(states[model.initial], states)

    def to_dfa(self) -> Any:
        """An acceptor or Moore machine as the `dfa` package's `DFA`."""
        from dfa import DFA

        model, targets = self._completed()
        if model.kind == "mealy":
            raise _native.Error("the dfa package has no Mealy machines: use to_aalpy")
        accepting = set(model.accepting) if model.kind == "dfa" else None
        labels = model.outputs if accepting is None else [state in accepting for state in range(model.states)]
        return DFA(
            start=model.initial,
            inputs=model.alphabet,
            outputs=set(labels) if accepting is None else {True, False},
            label=lambda state: labels[state],
            transition=lambda state, symbol: targets[state][symbol],
        )


def _restore(text: str, vocabulary: Vocabulary) -> Model:
    return Model(_native.Model(text), vocabulary)

"""Any hashable symbol goes to the library as a name, and comes back as it was."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Number
from typing import Any

from ._native import Error

Word = Iterable[Hashable]


def is_missing(value: object) -> bool:
    """Whether a value is NaN, or the `NA` or `NaT` of pandas: these are not equal to themselves."""
    try:
        return bool(value != value)
    except TypeError:
        return True


def is_frame(value: object) -> bool:
    """Whether a value is a data frame, which yields no rows when it is iterated."""
    return hasattr(value, "columns")


def rows(pairs: Any, name: str) -> list[tuple[Any, Any]]:
    """Each word with its value: from pairs, a mapping, a pandas Series indexed by word, or a frame of two columns."""
    if isinstance(pairs, tuple) and not pairs:
        return []
    if is_frame(pairs):
        pairs = pairs.to_numpy(dtype=object) if hasattr(pairs, "itertuples") else [()]
    elif isinstance(pairs, Mapping) or hasattr(pairs, "items") and not isinstance(next(iter(pairs.keys()), 0), Number):
        pairs = pairs.items()
    found = []
    for pair in pairs:
        if isinstance(pair, str) or not hasattr(pair, "__iter__") or len(pair := tuple(pair)) != 2:
            raise TypeError(f"{name} pairs each word with a value: give a dict, or zip(words, values)")
        found.append(pair)
    return found


def check_words(types: Iterable[type]) -> None:
    """Refuse what is left of a word once a table's reader has taken it for a number or a blank."""
    for each in types:
        if each in (str, list, tuple):
            continue
        if not issubclass(each, Iterable) and not hasattr(each, "__getitem__") or issubclass(each, Number):
            raise TypeError(
                f"a word is a string or a sequence of symbols, not {each.__name__}: "
                "with pandas, read the words with dtype=str and keep_default_na=False"
            )


class Names(dict[Hashable, str]):
    """Gives each symbol a name on first sight: its `str`, with primes if that is taken."""

    def __init__(self, known: Iterable[tuple[Hashable, str]] = ()) -> None:
        super().__init__(known)
        self.symbols: dict[str, Hashable] = {name: symbol for symbol, name in self.items()} if self else {}

    @classmethod
    def plain(cls, names: Iterable[str]) -> Names:
        """For symbols that are their own names."""
        return cls((name, name) for name in names)

    def __missing__(self, symbol: Hashable) -> str:
        if is_missing(symbol):
            raise Error(f"a word has the missing value {symbol} for a symbol: fill it in, or drop the word")
        name = str(symbol)
        while name in self.symbols:
            name += "′"
        self[symbol] = name
        self.symbols[name] = symbol
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        return Names, (list(self.items()),)

    def agrees_with(self, other: Names, names: Iterable[str]) -> bool:
        """Whether `other` would give the symbols of these names the same ones."""
        return all(
            other[symbol] == name if (symbol := self.symbol(name)) in other else name not in other.symbols
            for name in names
        )

    def symbol(self, name: str | None) -> Any:
        """The symbol of that name. A name from a file stands for itself."""
        return None if name is None else self.symbols.get(name, name)

    def word(self, names: Iterable[str], textual: bool) -> Any:
        """A word as a string if words were given as strings, else as a tuple."""
        symbols = tuple(map(self.symbol, names))
        return "".join(symbols) if textual else symbols


class Vocabulary:
    """The names of one sample's symbols and outputs, and whether its words are strings."""

    has_strings = False
    """Whether some word was given as a string, so that its symbols were its characters."""

    def __init__(self, inputs: Names | None = None, outputs: Names | None = None, textual: bool = True) -> None:
        self.inputs = Names() if inputs is None else inputs
        self.outputs = Names() if outputs is None else outputs
        self.textual = textual
        self.textual_outputs = False

    @classmethod
    def plain(cls, inputs: Collection[str], outputs: Iterable[str] = ()) -> Vocabulary:
        """For symbols and outputs that are their own names, as in a file."""
        return cls(Names.plain(inputs), Names.plain(outputs), all(len(name) == 1 for name in inputs))

    def word(self, names: Iterable[str]) -> Any:
        return self.inputs.word(names, self.textual)

    def merged(self, other: Vocabulary) -> Vocabulary:
        """The symbols and outputs of both. Where they share a name, it stands for ours."""
        both = Vocabulary(
            Names([*other.inputs.items(), *self.inputs.items()]),
            Names([*other.outputs.items(), *self.outputs.items()]),
            self.textual and other.textual,
        )
        both.has_strings = self.has_strings or other.has_strings
        return both

    def named_classes(self, classes: Any) -> Any:
        """A dict of classes with names for its symbols. Classes that are given in another way stay as they are."""
        if not isinstance(classes, Mapping):
            return classes
        return {name: [self.inputs[symbol] for symbol in group] for name, group in classes.items()}

    def label(self, kind: str, label: Hashable) -> str | None:
        """The name of a label; `None` and NaN are unknown."""
        if label is None or is_missing(label):
            return None
        if kind != "dfa":
            return self.outputs[label]
        if label not in (True, False):
            raise TypeError(f"a DFA's label is True or False, not {label!r}: use kind='moore' for other labels")
        return "accept" if label else "reject"

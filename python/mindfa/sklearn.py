"""A classifier for scikit-learn. This needs `pip install 'mindfa[sklearn]'`."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._exact import Result, solve
from ._heuristics import Learned, learn
from ._native import Error
from ._sample import Sample

__all__ = ["AutomatonClassifier"]


class AutomatonClassifier(ClassifierMixin, BaseEstimator):
    """Classifies words with a DFA, or with a Moore machine if there are not two classes.

    `X` is a list or column of words, each a string of characters or a sequence of symbols. In an array or
    frame of several columns, each row is a word. A word on which the model is silent, as with a symbol that
    it has not seen, gets the commonest class, or from a DFA the rejected one.

    `algorithm` is a learner of `mindfa.learn`, or "exact" for `mindfa.solve`. `noise` is for "likely", `max_errors`
    for "exact", and `options` holds any other keywords. A DFA accepts the class `pos_label`: by default the last
    in order, unless the first is "accept" or "+". With one thread and no `timeout`, fitting is repeatable.

    Fitting sets `automaton_`, `result_` and `classes_`.
    """

    def __init__(
        self,
        algorithm: str = "likely",
        *,
        noise: float | str = "auto",
        max_errors: int | str = 0,
        timeout: float | None = None,
        threads: int | None = 1,
        pos_label: Any = None,
        options: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.algorithm = algorithm
        self.noise = noise
        self.max_errors = max_errors
        self.timeout = timeout
        self.threads = threads
        self.pos_label = pos_label
        self.options = options
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> AutomatonClassifier:
        """Learn an automaton from the words `X` and their classes `y`."""
        y = column_or_1d(validate_data(self, y=y), warn=True)
        words = self._words(X, reset=True)
        check_consistent_length(words, y)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        classes = self.classes_.tolist()
        if len(classes) == 2:
            if self.pos_label is not None and self.pos_label not in classes:
                raise Error(f"pos_label={self.pos_label!r} is not one of the classes {classes}")
            accepted = int(classes[0] not in (("accept", "+") if self.pos_label is None else (self.pos_label,)))
            self._positions: dict[Any, int] = {True: accepted, False: 1 - accepted}
            sample = Sample(labelled=zip(words, (positions == accepted).tolist(), strict=True))
        else:
            self._positions = {None: int(np.bincount(positions).argmax())} | {c: at for at, c in enumerate(classes)}
            sample = Sample(labelled=zip(words, y.tolist(), strict=True), kind="moore")
        state = self.random_state
        seed = state if isinstance(state, int) else int(check_random_state(state).randint(2**31 - 1))
        options: dict[str, Any] = {"timeout": self.timeout, "threads": self.threads, "seed": seed, "progress": False}
        options |= {"max_errors": self.max_errors} if self.algorithm == "exact" else {"noise": self.noise}
        options |= self.options or {}
        self.result_: Result | Learned = (
            solve(sample, **options) if self.algorithm == "exact" else learn(sample, self.algorithm, **options)
        )
        if self.result_.automaton is None:
            raise Error("no automaton fits within these options")
        self.automaton_ = self.result_.automaton
        return self

    def predict(self, X: Any) -> Any:
        """The class of each word."""
        check_is_fitted(self, "automaton_")
        # As in fitting, a string is its characters, whatever spaces or commas it has.
        words = [tuple(word) if isinstance(word, str) else word for word in self._words(X, reset=False)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "a word has the symbol")
            answers = self.automaton_.predict(words)
        if self.automaton_.kind == "transducer":
            answers = [answer[0] if answer else None for answer in answers]
            answers = [answer == "accept" for answer in answers] if len(self.classes_) == 2 else answers
        return self.classes_[np.array([self._positions[answer] for answer in answers], dtype=int)]

    def _words(self, X: Any, *, reset: bool) -> list[Any]:
        if isinstance(X, str):
            raise TypeError("X is a collection of words: put a single word in a list")
        if hasattr(X, "__array__") and not hasattr(X, "shape"):
            X = np.asarray(X)
        if len(getattr(X, "shape", ())) > 1:
            table = validate_data(self, X, dtype=None, reset=reset)
            holds_words = table.shape[1] == 1 and hasattr(table[0, 0], "__len__")
            return list((table[:, 0] if holds_words else table).tolist())
        words = list(X)
        if words and np.isscalar(words[0]) and not isinstance(words[0], str | bytes):
            raise Error(
                "X holds numbers, and a word is a string or a sequence. Reshape your data to one row a word, "
                "or with pandas read the words with dtype=str and keep_default_na=False"
            )
        if reset:
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
            if words and all(isinstance(word, list) and len(word) == len(words[0]) for word in words):
                self.n_features_in_ = len(words[0])
        return words

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = True
        # The checks score it on points in space, where each coordinate is a symbol that is never seen again.
        tags.classifier_tags.poor_score = True
        return tags

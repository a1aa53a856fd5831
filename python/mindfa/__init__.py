"""Find the smallest DFA that agrees with labelled words, and prove it smallest.

>>> result = solve(accepting=["aa", "bba", "abab"], rejecting=["ab", "aba"])
>>> result.status, result.states, result.automaton("bb")
('optimal', 2, True)
"""

from ._exact import Fit, Incremental, NearMiss, Result, count_minima, decode, encode, minima, next_word, solve, verify
from ._experiments import Case, Comparison, Report, compare, generate
from ._heuristics import Learned, Suggestions, learn, suggest
from ._model import Diff, Model, Support, Witness
from ._native import VERSION, Error
from ._progress import Progress
from ._sample import Sample, read_sample

__version__ = VERSION

__all__ = [
    "Case",
    "Comparison",
    "Diff",
    "Error",
    "Fit",
    "Incremental",
    "Learned",
    "Model",
    "NearMiss",
    "Progress",
    "Report",
    "Result",
    "Sample",
    "Suggestions",
    "Support",
    "Witness",
    "compare",
    "count_minima",
    "decode",
    "encode",
    "generate",
    "learn",
    "minima",
    "next_word",
    "read_sample",
    "solve",
    "suggest",
    "verify",
]

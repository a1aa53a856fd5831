"""Showing how a search is going."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A call that ends sooner shows nothing.
_QUIET_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    """Where a call stands. What it has no figure for is `None`. It prints as one line."""

    seconds: float
    lower_bound: int | None = None
    states: int | None = None
    """The size of the best model so far."""
    errors: int | None = None
    """From "likely", the labels which that model overrules."""
    sample: str | None = None
    """From `compare`, the sample in hand and its place among the others."""

    def __str__(self) -> str:
        parts = {
            "{}": self.sample,
            "at least {} states": self.lower_bound,
            "best model {} states": self.states,
            "{} errors": self.errors,
            "{:.1f} s": self.seconds,
        }
        return ", ".join(form.format(value) for form, value in parts.items() if value is not None)


Listener = bool | Callable[[Progress], object] | None


class Watch:
    """What the library calls ten times a second. As a context, it clears its line at the end."""

    sample: str | None = None
    _shown = ""
    _display: Any = None

    def __init__(self, listener: Listener) -> None:
        self._listener, self._start = listener, time.monotonic()

    def __call__(self, lower_bound: int | None = None, states: int | None = None, errors: int | None = None) -> None:
        progress = Progress(time.monotonic() - self._start, lower_bound, states, errors, self.sample)
        if callable(self._listener):
            self._listener(progress)
        elif progress.seconds >= _QUIET_SECONDS and (_in_notebook() if self._listener is None else self._listener):
            self._show(str(progress))

    def _show(self, line: str) -> None:
        if not _in_notebook():
            print(f"\r{line:{len(self._shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
        elif self._display is None:
            from IPython.display import display

            self._display = display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._display.update({"text/plain": line}, raw=True)
        self._shown = line

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._show("")


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")

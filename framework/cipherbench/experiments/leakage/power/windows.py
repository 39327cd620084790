"""Chooses the instructions of a call that a power test looks at."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherbench.errors import suggest
from cipherbench.model.failure import CellFailure
from cipherbench.model.image import Image

MASKED, UNMASKED, WHOLE_CALL = "masked", "unmasked", "all"
_ENTRY_INSTRUCTIONS = 64

#: Says which steps of a trace are inside. It keeps state, so it must be given them in order.
Selector = Callable[[NDArray[Any]], NDArray[np.bool_]]


@dataclass(frozen=True)
class Window:
    name: str | None = None  # a mark or a function; None leaves the choice to the test
    opening: int | None = None  # from 1; None: each time that it opens
    limit: int | None = None  # of instructions

    def __str__(self) -> str:
        return f"{self.name}:{self.opening}" if self.opening else str(self.name)


def names(image: Image) -> set[str]:
    """Returns the names of the image's marked windows and of its functions."""
    return {*_marks(image), *_functions(image)}


def selector(image: Image, window: Window) -> Selector:
    """Returns the selector of a window that has a name. Raises CellFailure if it is unknown."""
    marks, functions = _marks(image), _functions(image)
    if window.name in marks:
        return _Marked(window.opening, **marks[window.name])
    if window.name == WHOLE_CALL:
        return lambda steps: np.ones(len(steps), bool)
    if window.name == UNMASKED:
        masked = _Marked(None, **marks[MASKED])
        return lambda steps: ~masked(steps)
    if window.name in functions:
        return _Called(window.opening, functions[window.name], set().union(*functions.values()))
    near = suggest(str(window.name), [*marks, WHOLE_CALL, UNMASKED, *functions])
    raise CellFailure(
        "unsupported", f"the variant has no window or function '{window.name}'. {near}"
    )


def trim(window: Window, inside: NDArray[np.bool_]) -> None:
    """Takes a function's entry and exit out of its unmasked part, unless they are all of it.

    The masked rounds before and after that part then need not be traced.
    """
    masked = np.flatnonzero(~inside)
    if window.name == UNMASKED and len(masked) and inside[masked[0] : masked[-1]].any():
        for end in (inside[: masked[0]], inside[masked[-1] + 1 :]):
            end &= len(end) > _ENTRY_INSTRUCTIONS


def _marks(image: Image) -> dict[str, dict[str, set[int]]]:
    marks: dict[str, dict[str, set[int]]] = {}
    for symbol in image.all_symbols:
        match symbol.name.split("."):
            case ["cb_window", "open" | "close" as edge, name, _]:
                edges = marks.setdefault(name, {"opens": set(), "closes": set()})
                edges[f"{edge}s"].add(symbol.value & ~1)
    return marks


def _functions(image: Image) -> dict[str, set[int]]:
    functions: dict[str, set[int]] = {}
    for symbol in image.all_symbols:
        if symbol.is_function:
            functions.setdefault(symbol.name.partition(".")[0], set()).add(symbol.value & ~1)
    return functions


class _Marked:
    """Selects what lies between CB_WINDOW_OPEN and CB_WINDOW_CLOSE."""

    def __init__(self, wanted: int | None, opens: set[int], closes: set[int]) -> None:
        self._wanted, self._opens, self._closes = wanted, opens, closes
        self._is_open, self._openings = False, 0

    def __call__(self, steps: NDArray[Any]) -> NDArray[np.bool_]:
        pcs = steps["pc"]
        inside = np.full(len(pcs), self._is_inside())
        for at in np.flatnonzero(np.isin(pcs, [*self._opens, *self._closes])):
            self._is_open = self._is_open and int(pcs[at]) not in self._closes
            if not self._is_open and int(pcs[at]) in self._opens:
                self._is_open, self._openings = True, self._openings + 1
            inside[at:] = self._is_inside()
        return inside

    def _is_inside(self) -> bool:
        return self._is_open and self._wanted in (None, self._openings)


class _Called:
    """Selects a function and all that it calls.

    Any jump to the start of a function counts as a call. It ends when control comes back behind
    that jump, or behind an earlier one, which covers tail calls.
    """

    def __init__(
        self, wanted: int | None, entries: Collection[int], all_entries: Collection[int]
    ) -> None:
        self._wanted, self._entries, self._all_entries = wanted, entries, all_entries
        self._returns: list[int] = []
        self._depth: int | None = None  # of the call that is open
        self._openings = 0
        self._following = -1  # the address behind the last instruction

    def __call__(self, steps: NDArray[Any]) -> NDArray[np.bool_]:
        pcs = steps["pc"].astype(np.int64)
        following = np.append(self._following, pcs + steps["size"])
        self._following = int(following[-1])
        inside = np.full(len(pcs), self._is_inside())
        for at in np.flatnonzero(pcs != following[:-1]).tolist():
            self._jump(int(pcs[at]), int(following[at]))
            inside[at:] = self._is_inside()
        return inside

    def _jump(self, to: int, behind: int) -> None:
        returns = self._returns
        if to in self._all_entries:
            returns.append(behind)
            if self._depth is None and to in self._entries:
                self._depth, self._openings = len(returns), self._openings + 1
        elif to in returns:
            del returns[len(returns) - 1 - returns[::-1].index(to) :]
            if self._depth is not None and len(returns) < self._depth:
                self._depth = None

    def _is_inside(self) -> bool:
        return self._depth is not None and self._wanted in (None, self._openings)

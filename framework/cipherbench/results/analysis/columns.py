"""Turns records into the columns of a frame, a batch at a time, and checks their types."""

from __future__ import annotations

import functools
import gc
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import itemgetter
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cipherbench.errors import CipherbenchError
from cipherbench.model.failure import Failure
from cipherbench.model.record import SCHEMA, Clock
from cipherbench.results.analysis.frame import NUMBERS, TEXT, complete, pairs

BATCH = 200  # records, few enough to stay in the processor's cache
REQUIRED = ("variant", "cipher", "scenario", "platform", "status")
CHOICES = {"status": ("ok", *get_args(Failure)), "clock": (*get_args(Clock), None)}
LISTS = {"claims": " ", "provenance.warnings": "; "}  # and what joins each
NESTED = ("params", "settings", "phases", "provenance")
PHASE_ORDER = (
    *("setup", "encrypt_key", "encrypt", "decrypt_key", "decrypt"),
    *("keypair", "shared_secret", "encapsulate", "decapsulate", "sign", "verify"),
    *("add", "subtract", "multiply", "square", "invert"),
)

Numbered = tuple[int, dict[str, Any]]
Column = NDArray[Any]


class Columns(NamedTuple):
    length: int
    by_name: dict[str, Column]


def columns_of(records: Iterable[Numbered], place: str) -> Columns:
    """Returns the records' fields as columns.

    An error names `place`, such as `run.jsonl, line`, and then the record's number.
    """
    remaining = iter(records)
    batches = []
    with _no_collection():
        while batch := list(itertools.islice(remaining, BATCH)):
            batches.append(Columns(len(batch), _Batch(batch, place).flattened()))
    return _joined(batches)


def frame_of(parts: Sequence[Columns], file: str) -> pd.DataFrame:
    """Returns the parts as one frame. Their columns are moved, so they cannot be used again."""
    length, columns = _joined(parts)
    series = {name: pd.Series(each, dtype=each.dtype, copy=False) for name, each in columns.items()}
    return complete(pd.DataFrame(series | {"file": file}, pd.RangeIndex(length), copy=False))


def _joined(parts: Sequence[Columns]) -> Columns:
    """One part below the other. Each column leaves the parts as it is joined, to spare memory."""
    if len(parts) == 1:
        return parts[0]
    starts = [0, *itertools.accumulate(part.length for part in parts)]
    whole = Columns(starts[-1], {})
    for name in dict.fromkeys(name for part in parts for name in part.by_name):
        held = zip(starts, (part.by_name for part in parts), strict=False)
        pieces = [(start, columns.pop(name)) for start, columns in held if name in columns]
        kind = float if all(values.dtype == float for _, values in pieces) else object
        column = whole.by_name[name] = np.full(whole.length, np.nan, dtype=kind)
        for start, values in pieces:
            column[start : start + len(values)] = values
    return whole


@contextmanager
def _no_collection() -> Iterator[None]:
    """Records hold no cycles, and scanning them for some doubles the time to load."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class _Batch:
    """Flattens and checks records column by column, which is far faster than one by one."""

    def __init__(self, batch: Sequence[Numbered], origin: str) -> None:
        self.numbers = [number for number, _ in batch]
        self.records = [record for _, record in batch]
        self.origin = origin
        self.columns: dict[str, Column] = {}

    def flattened(self) -> dict[str, Column]:
        fields = _transpose(self.records)
        self._check_schema(fields.pop("schema", [None]))
        for name in REQUIRED:
            values = fields.get(name, [None])
            self._require(name, values, {str}, "text")
        for name, values in fields.items():
            self._add(name, values)
        for name, choices in CHOICES.items():
            for index, value in enumerate(fields.get(name, ())):
                if value not in choices:
                    known = ", ".join(filter(None, choices))
                    raise self._error(index, f"{name} '{value}' is none of {known}")
        return self.columns

    def _check_schema(self, schemas: Sequence[Any]) -> None:
        self._require("schema", schemas, {int, float}, "a number")
        for index, schema in enumerate(schemas):
            if schema > SCHEMA:
                raise CipherbenchError(
                    f"{self.origin} {self.numbers[index]}: this record has schema {schema}, and "
                    f"this cipherbench reads up to schema {SCHEMA}. Upgrade cipherbench."
                )

    def _add(self, name: str, values: Sequence[Any]) -> None:
        if values[0] is None and values.count(None) == len(values):
            return
        kinds = set(map(type, values)) - {type(None)}
        if name in TEXT and name not in NESTED and name not in LISTS:
            self._refuse(name, values, kinds - {str}, "text")
            self.columns[name] = _shared(values)
        elif name in NUMBERS or _is_figure(name):
            self._refuse(name, values, kinds - {int, float}, "a number")
            self._add_figures(name, values)
        elif name in LISTS:
            self._refuse(name, values, kinds - {list, tuple}, "a list")
            self.columns[name] = _shared(
                [LISTS[name].join(map(str, value or ())) for value in values]
            )
        elif name in NESTED or kinds == {dict}:
            self._refuse(name, values, kinds - {dict}, "an object")
            self._add_object(name, [value or {} for value in values])
        elif kinds <= {int, float}:
            self.columns[name] = self._floats(name, values)
        elif kinds == {str}:
            self.columns[name] = _shared(values)
        elif kinds <= {str, bool, int, float}:
            self.columns[name] = np.array(values, dtype=object)

    def _add_object(self, name: str, values: Sequence[dict[str, Any]]) -> None:
        if name == "phases":
            self.columns[name] = _shared([_phase_list(*each) for each in values])
        elif name in ("params", "settings"):
            self.columns[name] = _shared(_spelled(values))
        for key, inner in _transpose(values).items():
            if name == "phases":
                self._require(f"phase {key}", inner, {dict, type(None)}, "an object")
                self._add_object(key, [value or {} for value in inner])
            else:
                self._add(f"{name}.{key}", inner)

    def _add_figures(self, name: str, values: Sequence[Any]) -> None:
        figures = self._floats(name, values)
        if (wrong := (figures < 0) | np.isinf(figures)).any():
            index = int(np.argmax(wrong))
            raise self._error(index, f"{name} cannot be {values[index]}")
        self.columns[name] = figures

    def _floats(self, name: str, values: Sequence[Any]) -> NDArray[np.float64]:
        try:
            return np.fromiter(values, float, len(values))
        except OverflowError:
            index = max(range(len(values)), key=lambda index: abs(values[index] or 0))
            raise self._error(index, f"{name} is too large") from None

    def _refuse(self, name: str, values: Sequence[Any], wrong: set[type], what: str) -> None:
        if wrong:
            self._require(name, values, set(map(type, values)) - wrong, what)

    def _require(self, name: str, values: Sequence[Any], allowed: set[type], what: str) -> None:
        if set(map(type, values)) <= allowed:
            return
        index = next(index for index, value in enumerate(values) if type(value) not in allowed)
        if values[index] is None:
            raise self._error(index, f"it has no '{name}', so it is not a record")
        raise self._error(index, f"{name} must be {what}, not {values[index]!r:.60}")

    def _error(self, index: int, problem: str) -> CipherbenchError:
        return CipherbenchError(
            f"{self.origin} {self.numbers[index]}: {problem}. Correct or remove it."
        )


@functools.lru_cache(maxsize=1024)
def _phase_list(*names: str) -> str:
    """Returns the names in the order of running, even after a tool has sorted a record's keys."""
    is_sorted = list(names) == sorted(names)
    if is_sorted and set(names) <= set(PHASE_ORDER):
        return " ".join(sorted(names, key=PHASE_ORDER.index))
    return " ".join(names)


@functools.lru_cache(maxsize=1024)
def _is_figure(name: str) -> bool:
    figures = ("cycles", "cycles_per_byte", "instructions", "nanoseconds")
    prefix, _, last = name.rpartition(".")
    return prefix not in NESTED and (last in figures or last.endswith("_bytes"))


def _transpose(objects: Sequence[dict[str, Any]]) -> dict[str, Sequence[Any]]:
    fullest = max(objects, key=len)
    if len(fullest) > 1:  # the usual case, in which each has the same keys or none
        blank = dict.fromkeys(fullest)
        with suppress(KeyError):
            flat: list[Any] = []
            for row in map(itemgetter(*fullest), [each or blank for each in objects]):
                flat += row
            return {key: flat[at :: len(fullest)] for at, key in enumerate(fullest)}
    keys = dict.fromkeys(itertools.chain.from_iterable(objects))
    return {key: list(map(dict.get, objects, itertools.repeat(key))) for key in keys}


def _spelled(objects: Sequence[dict[str, Any]]) -> list[str]:
    try:
        return [_pairs(*each.items()) for each in objects]
    except TypeError:  # a list among the values, which no cache can hold
        return [pairs(each) for each in objects]


@functools.lru_cache(maxsize=1024)
def _pairs(*items: tuple[str, Any]) -> str:
    return pairs(dict(items))


def _shared(texts: Sequence[str | None]) -> Column:
    """A column that holds each distinct string once."""
    seen: dict[str | None, str | None] = {}
    return np.fromiter(map(seen.setdefault, texts, texts), object, len(texts))

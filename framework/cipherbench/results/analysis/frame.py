"""The results frame: one row per cell, with nested fields flattened to dotted columns.

A phase's figures are `encrypt.cycles` and so on; other nested fields keep their own prefix, as in
`params.shares` or `provenance.clock_hz`. Missing text is "" and a missing figure is NaN.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from cipherbench.model.record import CELL_FIELDS
from cipherbench.results.ties import TIE_FIELDS, natural, tie_key

Row = Mapping[str, Any]

LENGTHS = ["message_bytes", "ad_bytes"]
CELL_NAMES = [name for name in CELL_FIELDS if name not in LENGTHS]  # those that are text
CELL = CELL_NAMES + LENGTHS
TEXT = [
    *CELL_NAMES,
    *("cipher", "status", "reason", "clock", "claims", "description", "phases", "file"),
    *("source", "source_table", "board", "compares_with", "note"),  # of published figures
    *("provenance.host", "provenance.cpu", "provenance.accuracy", "provenance.warnings"),
    "outdated",  # a sentence, if a later record of the variant is from other sources
]
NUMBERS = [
    *("block_bits", "key_bits", "parallel_blocks", *LENGTHS),
    *("cycles", "rom_bytes", "ram_bytes", "provenance.clock_hz"),
]


class ResultsWarning(UserWarning):
    """Part of the input was left out, and the rest was read."""


def warn(message: str) -> None:
    warnings.warn(message, ResultsWarning, stacklevel=2)


def complete(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with every standard column present, first, and of its standard type."""
    blank = pd.Series("", index=frame.index, dtype=object)
    text = {name: _text(frame[name]) if name in frame else blank for name in TEXT}
    numbers = {name: column(frame, name) for name in NUMBERS}
    standard = pd.DataFrame({**text, **numbers}, index=frame.index, copy=False)
    return _joined([standard, frame.drop(columns=TEXT + NUMBERS, errors="ignore")], "columns")


def _text(values: pd.Series[Any]) -> pd.Series[Any]:
    whole = pd.api.types.infer_dtype(values.to_numpy(), skipna=False) == "string"  # a quick test
    return values.astype(object) if whole else values.astype(object).fillna("")


def combine(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    if len(filled) == 1:
        return filled[0].reset_index(drop=True)
    return _joined(filled, "index").reset_index(drop=True) if filled else complete(pd.DataFrame())


def _joined(frames: Sequence[pd.DataFrame], axis: Literal["index", "columns"]) -> pd.DataFrame:
    """Concatenates the frames, and copies a wide result, which merges its columns in memory.

    Otherwise pandas would warn when a column is added to over 100 separate ones.
    """
    joined = pd.concat(frames, axis=axis)
    return joined.copy() if len(joined.columns) > 80 else joined


def column(frame: pd.DataFrame, name: str) -> pd.Series[float]:
    """A column of figures, all NaN if the results do not have it."""
    if name not in frame:
        return pd.Series(np.nan, index=frame.index, dtype=float)
    return pd.to_numeric(frame[name], errors="coerce").astype(float)


def labels(frame: pd.DataFrame, name: str) -> pd.Series[str]:
    """A column as text, "" where it has no value."""
    if name not in frame:
        return pd.Series("", index=frame.index, dtype=object)
    codes, values = pd.factorize(frame[name])
    spelled = np.array([*(spell(value) for value in values), ""], dtype=object)
    return pd.Series(spelled[codes], index=frame.index, dtype=object)


def warnings_of(frame: pd.DataFrame) -> pd.Series[str]:
    """Returns what a reader must be told about each row's figures, or "" if there is nothing."""
    recorded, outdated = frame["provenance.warnings"], frame["outdated"]
    if (outdated == "").all():
        return recorded
    return (outdated + "; " + recorded).str.removeprefix("; ").str.removesuffix("; ")


def rows(frame: pd.DataFrame, names: Iterable[str] | None = None) -> list[dict[str, Any]]:
    """Plain dictionaries, with None for a missing figure and `int` for a whole one."""
    chosen = dict.fromkeys(frame.columns if names is None else names)
    present = [name for name in chosen if name in frame]
    columns = [
        values if name in TEXT else [plain(value) for value in values]
        for name in present
        for values in [frame[name].tolist()]
    ]
    return [dict(zip(present, values, strict=True)) for values in zip(*columns, strict=True)]


def plain(value: Any) -> Any:
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else value
    return value


def spell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(int(value))  # as Python has it, True and 1 are one setting
    value = plain(value)
    return "" if value is None else str(value)


def pairs(values: Mapping[str, Any]) -> str:
    """Parameters or settings as one string, the same whatever their order."""
    return " ".join(f"{name}={spell(value)}" for name, value in sorted(values.items()))


def unpair(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\S+?)=(.*?)(?= \S+=|$)", text))


def ranks(values: pd.Series[str], first: Sequence[str] = ()) -> pd.Series[int]:
    """Each value's place in natural order, after the values named as `first`."""
    rest = sorted(set(values.unique()) - set(first), key=natural)
    places = {value: place for place, value in enumerate(dict.fromkeys([*first, *rest]))}
    return values.map(places).astype(int)


def tie_ranks(frame: pd.DataFrame) -> pd.Series[int]:
    """Returns each result's place in the order that breaks ties."""
    builds = list(zip(*(frame[name] for name in TIE_FIELDS), strict=True))
    order = sorted(set(builds), key=lambda each: tie_key(dict(zip(TIE_FIELDS, each, strict=True))))
    places = {build: place for place, build in enumerate(order)}
    return pd.Series([places[build] for build in builds], frame.index, int)


def phase_names(frame: pd.DataFrame) -> list[str]:
    """Every phase in the results, in the order in which scenarios run them."""
    lists = sorted((text.split() for text in frame["phases"].unique()), key=len, reverse=True)
    return list(dict.fromkeys(name for names in lists for name in names))

"""Reads a JSON Lines file of records."""

from __future__ import annotations

import codecs
import functools
import itertools
import multiprocessing
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic_core import from_json

from cipherbench.errors import CipherbenchError
from cipherbench.limits import TEXT_FILE_BYTES
from cipherbench.results.analysis.columns import Columns, Numbered, columns_of, frame_of
from cipherbench.results.analysis.frame import warn
from cipherbench.tools import usable_cores

PART_BYTES = 2**24  # the least that is worth a process


def read_records(path: Path) -> pd.DataFrame:
    parts = _side_by_side(path) or [columns_of(_parse(path), f"{path}, line")]
    return frame_of(parts, str(path))


def read_last_records(path: Path, key_of: Callable[[dict[str, Any]], str | None]) -> pd.DataFrame:
    """Returns the last record that has each key. Those whose key is None are left out."""
    last_line = {key_of(record): number for number, record in _parse(path)}
    wanted = {number for key, number in last_line.items() if key is not None}
    records = ((number, record) for number, record in _parse(path) if number in wanted)
    return frame_of([columns_of(records, f"{path}, line")], str(path))


def _side_by_side(path: Path) -> list[Columns] | None:
    """Reads a large file in parts, one on each core.

    Returns None if that is not worth it or not possible, or if the file has a flaw. Only `_parse`
    counts lines, and so can say where the flaw is.
    """
    size = path.stat().st_size
    count = min(usable_cores(), size // PART_BYTES)
    if count < 2 or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return None
    first, *rest = itertools.pairwise(size * part // count for part in range(count + 1))
    try:
        with ProcessPoolExecutor(len(rest), multiprocessing.get_context("fork")) as pool:
            others = [pool.submit(_part, path, *span) for span in rest]
            return [_part(path, *first), *(other.result() for other in others)]
    except (ValueError, CipherbenchError, BrokenExecutor, OSError):
        return None


def _part(path: Path, start: int, stop: int) -> Columns:
    """Reads the lines that begin from the byte `start` to before `stop`."""

    def records() -> Iterator[Numbered]:
        with path.open("rb", buffering=2**18) as file:
            at = file.seek(start - 1) + len(file.readline(TEXT_FILE_BYTES)) if start else 0
            while at < stop:
                line = file.readline(TEXT_FILE_BYTES)
                if not isinstance(record := from_json(line, allow_inf_nan=False), dict):
                    raise ValueError
                yield 0, record
                at += len(line)

    return columns_of(records(), "")


def _parse(path: Path) -> Iterator[Numbered]:
    with path.open("rb") as raw:
        wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)  # PowerShell's `>`
    damaged = None
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
        lines = iter(functools.partial(file.readline, TEXT_FILE_BYTES), "")
        for number, line in enumerate(lines, 1):
            if not line.lstrip("\0\x1a \t\n"):
                continue
            if damaged:
                raise CipherbenchError(f"{path}, line {damaged}: not a record. Delete that line.")
            try:
                record = from_json(line, allow_inf_nan=False)
            except ValueError:
                record = None
            if isinstance(record, dict):
                yield number, record
            elif line.endswith("}\n") and line.count("{") == line.count("}"):
                raise CipherbenchError(
                    f"{path}, line {number}: not valid JSON. Correct or delete that line."
                )
            elif line.lstrip().startswith("{"):
                damaged = number
            else:
                raise CipherbenchError(
                    f"{path}, line {number}: not a record. A file of records has one JSON object "
                    "on each line, as `cipherbench run` writes it."
                )
    if damaged:
        warn(
            f"{path}, line {damaged}: the last record is cut off, and was left out. "
            f"`cipherbench run --resume --out {path}` with the same arguments redoes it."
        )

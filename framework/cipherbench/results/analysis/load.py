"""Turns whatever holds results into the one frame that everything else reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.model.record import Record
from cipherbench.resources import runs_folder
from cipherbench.results.analysis import felics_csv, figures_csv, pqm4_csv
from cipherbench.results.analysis.columns import columns_of, frame_of
from cipherbench.results.analysis.frame import combine, complete, warn
from cipherbench.results.analysis.jsonl import read_records
from cipherbench.results.analysis.latest import latest
from cipherbench.results.analysis.spreadsheet import UnknownSheet, read_sheet
from cipherbench.results.analysis.unused import LINES, with_row_numbers
from cipherbench.results.ties import natural

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Record | Mapping[str, Any]"
Results: TypeAlias = "Source | Iterable[Source]"

_GIVEN = "the given records"
SUFFIXES = (".jsonl", ".csv", ".tsv")
RECORD_START = b'{"schema":'
EXPECTED = (
    "Results are a file of records, a CSV of FELICS or pqm4, or a CSV of published figures with "
    "the columns source, cipher, variant, platform, scenario, phase, time and unit."
)


class Loaded(NamedTuple):
    frame: pd.DataFrame  # with the line of each figure from a CSV, for messages
    files: list[Path]  # all that were read, even if later records replace all of theirs


def load(*results: Results) -> pd.DataFrame:
    """Results as a DataFrame with one row per cell; without arguments, those of the newest run.

    Each argument is a file of records, a CSV of FELICS, pqm4 or published figures, a folder of
    them, a DataFrame from `load`, or the records that `run` returns. Nested fields become columns
    such as `encrypt.cycles` and `params.shares`. Of two records of one cell, the later in time is
    kept, also if it is a failure.
    """
    return read_results(*results).frame.drop(columns=LINES, errors="ignore")


def read_results(*results: Results) -> Loaded:
    """Does the work of `load`, and also returns where the results came from."""
    if len(results) == 1 and isinstance(results[0], pd.DataFrame):
        return Loaded(_checked(results[0]), [])
    parts: list[Loaded] = []
    for each in results or [newest_run()]:
        single = isinstance(each, str | os.PathLike | pd.DataFrame | Record | Mapping)
        parts += _parts([each] if single else each)  # type: ignore[list-item, arg-type]
    frame = latest(combine([part.frame for part in parts]))
    for part in parts if len(frame) else ():
        if part.files and part.frame.empty:
            warn(f"{part.files[0]} holds no results.")
    if variants := list(frame.loc[frame["outdated"] != "", "variant"].unique()):
        warn(
            f"these results mix records from different sources of {', '.join(variants)}, or from "
            "different timing models. Older figures are marked, and give way to newer ones."
        )
    return Loaded(frame, list(dict.fromkeys(file for part in parts for file in part.files)))


def newest_run() -> Path:
    runs = sorted(runs_folder().glob("*.jsonl"), key=lambda path: (path.stat().st_mtime_ns, path))
    if not runs:
        raise CipherbenchError(
            f"there is no run in {runs_folder()}. Make one with `cipherbench run`, or name a file."
        )
    return runs[-1]


def _parts(sources: Iterable[Source]) -> Iterator[Loaded]:
    records: list[dict[str, Any]] = []
    for source in sources:
        if isinstance(source, pd.DataFrame):
            yield Loaded(_checked(source), [])
        elif isinstance(source, str | os.PathLike):
            yield from _read(Path(source))
        else:
            records.append(source.to_dict() if isinstance(source, Record) else dict(source))
    yield Loaded(frame_of([columns_of(enumerate(records, 1), f"{_GIVEN}, number")], _GIVEN), [])


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in ("variant", "cipher", "status") if name not in frame]:
        raise CipherbenchError(f"the DataFrame has no column {missing[0]}. Get it from `load`.")
    return with_row_numbers(complete(frame.reset_index(drop=True)))


def _read(path: Path) -> Iterator[Loaded]:
    try:
        if not path.is_dir():
            yield Loaded(_read_file(path), [path])
            return
        files = [file for file in path.iterdir() if _may_hold_results(file)]
        if not files:
            raise CipherbenchError(f"{path}: this folder holds no .jsonl or .csv file.")
        for file in sorted(files, key=lambda file: natural(file.stem)):
            try:
                yield Loaded(_read_file(file), [file])
            except UnknownSheet:
                warn(f"{file}: left out, because it is not a table of results.")
    except OSError as error:
        raise CipherbenchError(f"cannot read {error.filename or path}: {error.strerror}.") from None


def _may_hold_results(file: Path) -> bool:
    """`run --out` takes any name. A backup, such as run.jsonl.old, is not read."""
    if not file.is_file() or file.name.startswith((".", "~$")):
        return False
    if file.suffix.lower() in SUFFIXES:
        return True
    return ".jsonl" not in file.name.lower() and os.access(file, os.R_OK) and holds_records(file)


def holds_records(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(RECORD_START)) == RECORD_START


def _read_file(path: Path) -> pd.DataFrame:
    if path.exists() and not path.is_file():
        raise CipherbenchError(f"{path} is a pipe or a device. Save the results to a file first.")
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise CipherbenchError(f"{path} is a workbook or an archive. Save the sheet as CSV.")
    if _is_our_table(start):
        raise UnknownSheet(
            f"{path} is a table that cipherbench made from results, and it lacks much of them. "
            "Name the file of records that it was made from."
        )
    first = start.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")[:1]
    if first in (b"{", b"") or (first == b"[" and path.suffix.lower().startswith(".json")):
        return read_records(path)
    if path.suffix.lower() == ".jsonl" and b'"schema"' in start:
        return read_records(path)  # which names the line that is not a record
    sheet = read_sheet(
        path,
        lambda names: felics_csv.is_header(names) or figures_csv.is_header(names),
        EXPECTED,
        pqm4_csv.is_header,
    )
    if pqm4_csv.is_header(sheet.names):
        return pqm4_csv.read_pqm4(sheet)
    if felics_csv.is_header(sheet.names):
        return felics_csv.read_felics(sheet)
    return figures_csv.read_figures(sheet)


def _is_our_table(start: bytes) -> bool:
    """Whether a file begins as the JSON or CSV of `table`, `fom` or `compare` does."""
    first_line = start.partition(b"\n")[0]
    names = set(re.findall(rb"\w+", first_line))
    marks = ({b"phase", b"counts"}, {b"rank", b"fom"}, {b"metric", b"caveat"})
    starts = (b'{"variant": ', b'{"rank": ', b"variant,", b"rank,")
    return start.startswith(starts) and b"schema" not in names and any(m <= names for m in marks)

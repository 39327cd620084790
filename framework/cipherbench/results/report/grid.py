"""A laid-out table, in no format yet. Its text is plain: each format escapes it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cipherbench.results.report.names import Names


class Cell(NamedTuple):
    text: str
    value: float | None = None
    bold: bool = False
    mark: str = ""  # points to a note
    cite: str = ""  # a BibTeX key, where there are no notes to point to
    record: int | None = None  # the number of the result behind a figure, in a report


class Note(NamedTuple):
    text: str
    mark: str = ""
    cite: str = ""  # a BibTeX key
    essential: bool = False  # a format without footnotes says it on stderr
    is_method: bool = False  # it says how a platform was measured, so a report has it once


class Column(NamedTuple):
    name: str
    group: tuple[Cell, ...] = ()  # the headings above it, outermost first
    numeric: bool = True


class Section(NamedTuple):
    title: str
    rows: Sequence[Sequence[Cell]]


WARNED = "?"  # the mark of a figure whose record has a warning
MISSING = Cell("-")
FAILED = Cell("failed")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    sections: Sequence[Section]
    stub: int = 1  # how many of the first columns name the row
    notes: Sequence[Note] = ()
    label: str = ""  # for LaTeX's \ref
    data: Callable[[], Sequence[dict[str, Any]]] = list  # makes the rows of JSON and CSV
    caption: str = ""  # a whole sentence, which stands for the title in a paper
    names: Names = field(default_factory=Names)
    shows_notes: bool = True

    @property
    def rows(self) -> list[Sequence[Cell]]:
        return [row for section in self.sections for row in section.rows]

    def headings(self) -> list[list[tuple[Cell, int]]]:
        """The rows above the columns' names: each heading with how many columns it spans."""
        depth = max(len(column.group) for column in self.columns)
        return [
            [
                (group[level] if level < len(group) else Cell(""), len(list(run)))
                for group, run in itertools.groupby(c.group[: level + 1] for c in self.columns)
            ]
            for level in range(depth)
        ]

    def panels(self, widths: Sequence[float], limit: float) -> Iterator[Table]:
        """The table cut between groups of columns, each part within `limit` if it can be."""
        stub = list(range(self.stub))
        room = limit - sum(widths[: self.stub])
        body = range(self.stub, len(self.columns))
        groups = [list(run) for _, run in itertools.groupby(body, lambda i: self.columns[i].group)]
        parts: list[list[int]] = [[]]
        for group in groups:
            if parts[-1] and sum(widths[index] for index in parts[-1] + group) > room:
                parts.append([])
            parts[-1] += group
        if len(parts) == 1:
            yield self
            return
        for part in parts:
            yield self._only(stub, part)

    def _only(self, stub: list[int], part: list[int]) -> Table:
        sections = [
            Section(
                section.title,
                [
                    [row[index] for index in stub + part]
                    for row in section.rows
                    if any(row[index] != MISSING for index in part)
                ],
            )
            for section in self.sections
        ]
        columns = [self.columns[index] for index in stub + part]
        return replace(self, columns=columns, sections=[each for each in sections if each.rows])


def number(
    value: float | None,
    decimals: int = 0,
    *,
    bold: bool = False,
    mark: str = "",
    record: int | None = None,
) -> Cell:
    if value is None:
        return MISSING
    return Cell(f"{value:,.{decimals}f}", value, bold, mark, record=record)


def one_line(text: str) -> str:
    """Text without line breaks or the control characters that would steer a terminal."""
    if text.isprintable():
        return text
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())

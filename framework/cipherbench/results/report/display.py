"""Prepares a table for its readers: the caption, display names, and notes or none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from cipherbench.results.report.grid import WARNED, Cell, Section, Table
from cipherbench.results.report.names import Names
from cipherbench.results.report.spec import Presentation


def names_for(frame: pd.DataFrame, asked: Presentation) -> Names:
    """Published work keeps the words of its paper, unless they are `CIPHER/VARIANT`."""
    pairs = frame[["variant", "cipher", "clock"]].drop_duplicates()
    has_cipher = pairs["variant"].map(lambda name: name.split("/")[0]) == pairs["cipher"]
    return Names(pairs.loc[(pairs["clock"] != "published") | has_cipher, "variant"], asked.names)


def presented(tables: Sequence[Table], frame: pd.DataFrame, asked: Presentation) -> list[Table]:
    """Returns the tables with the user's choices attached. `frame` holds their results."""
    names = names_for(frame, asked)
    if asked.names:
        names.check_used(text for table in tables for text in _texts(table))
    return [replace(table, names=names, shows_notes=not asked.no_notes) for table in tables]


def titled(tables: Sequence[Table], title: str | None) -> list[Table]:
    """Returns the tables under the user's title, which several follow with their own."""
    if not title:
        return list(tables)
    titles = [title] if len(tables) == 1 else [f"{title} ({table.title})" for table in tables]
    return [
        replace(table, title=text, caption="") for table, text in zip(tables, titles, strict=True)
    ]


def displayed(table: Table, *, for_paper: bool, cites: bool = False) -> Table:
    """Returns the table as a format writes it. A paper gets the caption and all display names.

    `cites` says that the format cites a source by its key, in place of a note's mark.
    """
    keys = {note.mark: note.cite for note in table.notes if note.mark.isdigit()}
    cited = {mark for mark, key in keys.items() if cites and key}

    def rename(text: str) -> str:
        return table.names.in_text(text, for_paper=for_paper)

    def show(cell: Cell) -> Cell:
        if cell.value is None:
            cell = cell._replace(text=rename(cell.text))
        if cell.mark in cited:
            return cell._replace(mark="", cite=keys[cell.mark])
        if table.shows_notes or not cell.mark:
            return cell
        if cell.mark in keys:
            return cell._replace(mark="", text=f"{cell.text} [{keys[cell.mark] or 'published'}]")
        return cell._replace(mark=WARNED * (WARNED in cell.mark))

    notes = [
        note._replace(text=rename(note.text), mark="" if note.mark in cited else note.mark)
        for note in table.notes
    ]
    return replace(
        table,
        title=rename(table.caption) if for_paper and table.caption else table.title,
        columns=[each._replace(group=tuple(map(show, each.group))) for each in table.columns],
        sections=[
            Section(rename(section.title), [[show(cell) for cell in row] for row in section.rows])
            for section in table.sections
        ],
        notes=notes if table.shows_notes else [],
    )


def _texts(table: Table) -> Iterator[str]:
    yield table.caption
    yield from (cell.text for column in table.columns for cell in column.group)
    yield from (cell.text for row in table.rows for cell in row if cell.value is None)
    yield from (note.text for note in table.notes)

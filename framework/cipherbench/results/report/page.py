"""One HTML page with everything about some results. It loads nothing from anywhere."""

from __future__ import annotations

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from cipherbench import __version__
from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import metrics
from cipherbench.results.analysis.fom import default_scenarios, rank, unranked_scenarios
from cipherbench.results.analysis.frame import (
    CELL,
    ResultsWarning,
    labels,
    rows,
    warnings_of,
)
from cipherbench.results.analysis.lengths import with_lengths
from cipherbench.results.analysis.places import with_places
from cipherbench.results.analysis.versus_published import against_published
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import listed
from cipherbench.results.report import notes, wording
from cipherbench.results.report.changes import standing_table
from cipherbench.results.report.display import displayed, names_for
from cipherbench.results.report.formats.markup import environment
from cipherbench.results.report.grid import WARNED, Cell, Column, Note, Section, Table, number
from cipherbench.results.report.leaders import leaders_table
from cipherbench.results.report.names import Names
from cipherbench.results.report.page_plots import Image, plots
from cipherbench.results.report.ranking import ranking_table
from cipherbench.results.report.spec import Presentation, TableSpec
from cipherbench.results.report.tables import build_tables
from cipherbench.results.ties import natural

MOST_ROWS = 5000  # in the lists of cells and failures; a browser sorts that many at once


@dataclass
class Part:
    name: str
    tables: list[Table] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # on what is left out


def render_page(frame: pd.DataFrame, asked: Presentation, files: Sequence[Path]) -> str:
    """`files` are those that the results were read from."""
    if frame.empty:
        raise CipherbenchError("there is nothing to report: the results hold no record.")
    frame = frame.assign(record=range(len(frame)))
    placed = with_lengths(with_places(frame))
    failed = placed[~placed["status"].isin(["ok", "unsupported"])]
    names = names_for(frame, asked)
    names.check_used([*frame["variant"], *frame["cipher"], *frame["platform"]])
    images, left_out = plots(frame, names)
    figures = [
        Part("Fastest and smallest", leaders_table(placed)),
        _rankings(frame),
        Part("Plots", [], images, left_out),
        Part("Results", build_tables(TableSpec(), frame)),
        _related_work(frame, placed),
        Part("All cells", [_cells(placed[placed["status"] == "ok"])]),
    ]
    _prepare(figures, names)
    method = [names.in_text(note.text) for note in notes.method(placed)]
    parts = [*figures, Part("Provenance", [_provenance(placed), _files(frame, files)], [], method)]
    unsupported = placed[placed["status"] == "unsupported"]
    tally = frame["status"].value_counts()
    return (
        environment("html")
        .get_template("page.html")
        .render(
            records=_records(frame, figures),
            title=asked.title or "cipherbench results",
            version=__version__,
            tally=", ".join(f"{n:,} {status}" for status, n in tally.items()),
            cells=wording.count(len(frame), "cell"),
            clocks=[wording.CLOCKS[clock] for clock in frame["clock"].unique() if clock],
            parts=[part for part in parts if part.tables or part.images or part.remarks],
            failed=len(failed),
            failures=rows(failed.head(MOST_ROWS), [*CELL, "length", "status", "reason"]),
            unsupported=rows(
                unsupported[["variant", "place", "reason"]].drop_duplicates().head(MOST_ROWS)
            ),
            cell_name=wording.cell_name,
        )
    )


def _prepare(parts: Sequence[Part], names: Names) -> None:
    """Gives the tables their display names, and leaves each note that has no mark only once."""
    seen: set[Note] = set()
    for part in parts:
        for index, table in enumerate(part.tables):
            kept = [n for n in table.notes if not n.is_method and (n.mark or n not in seen)]
            seen.update(kept)
            part.tables[index] = displayed(replace(table, names=names, notes=kept), for_paper=True)


def _records(frame: pd.DataFrame, parts: Sequence[Part]) -> dict[str, Any]:
    """Returns the fields of each record that a figure links to, for record.js."""
    cells = (cell for part in parts for table in part.tables for row in table.rows for cell in row)
    linked = frame[frame["record"].isin({cell.record for cell in cells})].set_index("record")
    split = json.loads(linked.to_json(orient="split", default_handler=str))
    return {
        "fields": split["columns"],
        "rows": dict(zip(split["index"], split["data"], strict=True)),
    }


def _related_work(frame: pd.DataFrame, placed: pd.DataFrame) -> Part:
    try:
        return Part("Related work", [standing_table(against_published(frame), placed)])
    except CipherbenchError:  # there is no figure for the same work
        return Part("Related work")


def _rankings(frame: pd.DataFrame) -> Part:
    part = Part("Figure of merit")
    if not (frame["status"] == "ok").any():
        return part
    scenarios = default_scenarios(frame)
    for scenario in scenarios:
        try:
            # The table's own notes say what is left out.
            with warnings.catch_warnings(action="ignore", category=ResultsWarning):
                part.tables += map(ranking_table, rank(frame, scenario))
        except CipherbenchError as error:
            part.remarks.append(f"{scenario} is not ranked: {error}")
    part.remarks += unranked_scenarios(frame, scenarios)
    return part


def _cells(good: pd.DataFrame) -> Table:
    shown = good.sort_values(CELL).head(MOST_ROWS)
    shown = shown.assign(
        name=(shown["variant"] + " " + shown["params"]).str.strip(),
        time=metrics.values(shown, "cycles"),
        unit=shown["clock"].map(time_unit),
        scenario=(shown["scenario"] + " " + shown["length"]).str.strip(),
        mark=(warnings_of(shown) != "").map({True: WARNED, False: ""}),
    )
    before = {"name": "variant", "scenario": "scenario", "place": "platform", "flags": "flags"}
    figures = {"rom_bytes": "ROM", "ram_bytes": "RAM", "time": "time"}
    after = {name: name for name in ("unit", "compiler")}
    headings = before | figures | after
    lines = [
        [
            number(row[n], mark=row["mark"], record=row["record"]) if n in figures else Cell(row[n])
            for n in headings
        ]
        for row in rows(shown, [*headings, "mark", "record"])
    ]
    cut = f" These are the first {MOST_ROWS:,} of {len(good):,}." if len(good) > MOST_ROWS else ""
    columns = [Column(heading, numeric=name in figures) for name, heading in headings.items()]
    note = Note(f"Figures are of the whole scenario; ROM and RAM in bytes.{cut}")
    footnotes = [note, *notes.warnings(shown, MOST_ROWS)]
    return Table("Every build that ran", columns, [Section("", lines)], notes=footnotes)


def _files(frame: pd.DataFrame, files: Sequence[Path]) -> Table:
    counts = frame["file"].value_counts().to_dict()
    lines = [[Cell(str(file)), number(counts.get(str(file), 0))] for file in files]
    columns = [Column("file", numeric=False), Column("cells")]
    note = Note("A record that a later one replaces, or that a filter leaves out, is not counted.")
    return Table("The files that were read", columns, [Section("", lines)], notes=[note])


def _provenance(frame: pd.DataFrame) -> Table:
    fields = {
        "clock": "clock",
        "provenance.warnings": "warnings",
        "compiler": "compilers",
        "flags": "flags",
        "settings": "settings",
        "provenance.cpu": "processor",
        "provenance.runner": "runner",
        "provenance.cipherbench": "cipherbench",
        "source": "published in",
        "file": "files",
    }
    sections = []
    for place, part in sorted(frame.groupby("place"), key=lambda each: natural(str(each[0]))):
        facts = {words: listed(labels(part, name).unique()) for name, words in fields.items()}
        times: Sequence[str] = sorted(filter(None, labels(part, "provenance.time").unique()))
        facts["time"] = " to ".join(dict.fromkeys([*times[:1], *times[-1:]]))
        lines = [[Cell(words), Cell(text)] for words, text in facts.items() if text]
        sections.append(Section(str(place), lines))
    columns = [Column("what", numeric=False), Column("value", numeric=False)]
    return Table("How each platform was measured", columns, sections)

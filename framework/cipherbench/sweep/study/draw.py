"""Draws a study's tables, rankings and plots from its records."""

from __future__ import annotations

from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis.fom import rank
from cipherbench.results.analysis.frame import warn
from cipherbench.results.analysis.jsonl import read_last_records
from cipherbench.results.analysis.selection import select
from cipherbench.results.report import output
from cipherbench.results.report.display import presented, titled
from cipherbench.results.report.grid import Table
from cipherbench.results.report.ranking import ranking_table
from cipherbench.results.report.render import render_plot
from cipherbench.results.report.spec import Presentation
from cipherbench.results.report.tables import build_tables
from cipherbench.sweep.runfile import cell_key
from cipherbench.sweep.study.file import Study

TABLE_SUFFIXES = (".md", ".tex")
PLOT_SUFFIXES = (".pdf", ".png")
REPORT = "report.html"


def tables_of(study: Study, frame: pd.DataFrame) -> Iterator[tuple[str, list[Table]]]:
    """Yields the name and the tables of each `[[tables]]` and `[[rankings]]` entry."""
    for table in study.tables:
        yield table.name, list(build_tables(table.spec(), frame))
    for each in study.rankings:
        chosen = select(frame, scenarios=[each.scenario], platforms=each.platforms)
        rankings = rank(chosen, each.scenario, each.ranking, None, each.platforms)
        yield (
            each.name,
            presented(titled([*map(ranking_table, rankings)], each.title), chosen, each),
        )


def draw(study: Study, records: Path, cell_keys: Set[str], folder: Path) -> list[Table]:
    """Writes everything into the folder, and returns the tables.

    Only the records with one of `cell_keys` are drawn. After `--resume`, the file may also hold
    cells that the study no longer has.
    """

    def own_key(record: dict[str, Any]) -> str | None:
        key = cell_key(record, record["provenance"])
        return key if key in cell_keys else None

    frame = read_last_records(records, own_key)
    if absent := len(cell_keys) - len(frame):
        warn(f"{records} has no record for {absent:,} of the study's cells, which are not drawn.")
    drawn: list[Table] = []
    files: dict[Path, str | bytes] = {}
    try:
        for name, tables in tables_of(study, frame):
            drawn += tables
            for suffix in TABLE_SUFFIXES:
                files[folder / f"{name}{suffix}"] = output.as_text(tables, output.SUFFIXES[suffix])
        for plot in study.plots:
            for suffix in PLOT_SUFFIXES:
                files[folder / f"{plot.name}{suffix}"] = render_plot(plot.spec(), frame, suffix[1:])
        if study.report:
            from cipherbench.results.report.page import render_page  # which imports matplotlib

            files[folder / REPORT] = render_page(
                frame, Presentation(title=study.description), [records]
            )
    except CipherbenchError:
        remove_drawings(study, folder)
        raise
    finally:
        output.write_outputs(files)
    return drawn


def remove_drawings(study: Study, folder: Path) -> None:
    """Removes what an earlier run drew, so that its figures are not taken for this run's."""
    named = [each.name for each in study.tables] + [each.name for each in study.rankings]
    names = [name + suffix for name in named for suffix in TABLE_SUFFIXES]
    names += [plot.name + suffix for plot in study.plots for suffix in PLOT_SUFFIXES]
    for name in names + [REPORT] * study.report:
        if (folder / name).is_file():
            (folder / name).unlink()

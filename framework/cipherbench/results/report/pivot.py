"""Puts labelled figures into a grid: one result for each cell, the best in bold, and notes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cipherbench.model.record import MASKING_TEST_TRACES
from cipherbench.results.analysis import metrics
from cipherbench.results.analysis.frame import (
    LENGTHS,
    Row,
    labels,
    ranks,
    rows,
    tie_ranks,
    warnings_of,
)
from cipherbench.results.analysis.lengths import one_block_remarks
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import listed
from cipherbench.results.report import notes, wording
from cipherbench.results.report.grid import (
    FAILED,
    MISSING,
    WARNED,
    Cell,
    Column,
    Note,
    Section,
    Table,
)

NAMES = {"variant", "technique"}
DATA = ["variant", "cipher", "params", "scenario", "phase", "platform", "settings"]
DATA_AFTER = ["status", "reason", "clock", "compiler", "flags", "source", *LENGTHS, "warnings"]


@dataclass(frozen=True)
class TableLayout:
    rows: list[str]
    columns: list[str]
    metrics: list[str]
    best_of: list[str]  # the fields across which figures compete for bold
    notes: list[Note]


def pivot(
    long: pd.DataFrame, layout: TableLayout, title: str, label: str
) -> tuple[Table, pd.DataFrame]:
    """Returns the table, and the rows of `long` that it shows.

    `long` has `label:FIELD` and `order:FIELD` for each field, and `value:METRIC`.
    """
    sources = long.loc[long["related"], "source"].unique()
    marks = {source: str(number) for number, source in enumerate(sources, 1)}
    cite = long["source"].map(marks).astype(object).fillna("").where(long["related"], "")
    across = bool(NAMES & set(layout.columns))  # related work then gets columns, not a block
    long = long.assign(
        cite=cite,
        row=_positions(long, layout.rows, None if across else cite),
        column=_positions(long, layout.columns, cite if across else None),
    )
    cells = _choose(long, layout)
    cells = cells.assign(warnings=warnings_of(cells))
    passed_over = long.drop(cells.index)
    cells, chosen_notes = _mark_choices(cells, layout)
    cells = _mark_best(cells, layout)
    checks = [str(name) for name in cells if str(name).startswith("checks.")]
    blocks = [_Block(part, layout, checks, across) for _, part in cells.groupby("column")]

    sections: dict[str, list[list[Cell]]] = {}
    heads = cells.drop_duplicates("row").sort_values("row")
    for head in rows(heads, ["row", "cite", *(f"label:{name}" for name in layout.rows)]):
        mark = "" if across else head["cite"]
        line = _labels(head, layout.rows, mark)
        for block in blocks:
            line += block.cells.get(head["row"], block.empty)
        sections.setdefault("Related work" if mark else "", []).append(line)

    stub = [Column(name.rpartition(".")[2], numeric=False) for name in layout.rows]
    columns = stub + [column for block in blocks for column in block.columns]
    footnotes = [
        *layout.notes,
        *_legend(columns, cells),
        *notes.method(cells),
        *_other_boards(cells, layout),
        *chosen_notes,
        *notes.warnings(cells),
        *map(Note, one_block_remarks(cells[~cells["related"]])),
        *notes.left_out(passed_over[passed_over["outdated"] != ""], "they are from older sources"),
        *notes.left_out(
            passed_over[~passed_over["row"].isin(cells["row"])], "they are unsupported"
        ),
        *notes.failures(long),
        *notes.citations(cells, marks),
    ]
    body = [Section(name, lines) for name, lines in sections.items()]
    table = Table(
        title, columns, body, len(stub), footnotes, label, lambda: _data(cells, layout, checks)
    )
    return table, cells


def _positions(long: pd.DataFrame, fields: Sequence[str], cite: pd.Series[str] | None) -> Any:
    keys = [long[f"order:{name}"] for name in fields]
    if cite is not None:
        keys.insert(0, ranks(cite, [""]))
    return long.groupby(keys).ngroup() if keys else 0


def _choose(long: pd.DataFrame, layout: TableLayout) -> pd.DataFrame:
    """Of the results for one cell, the best by the first metric; a failure only if none ran.

    A result from older sources is shown only if there is none from the current ones.
    """
    standing = long["status"].map({"ok": 0, "unsupported": 2}).fillna(1)
    long = long.assign(
        standing=standing,
        is_outdated=long["outdated"] != "",
        tie=tie_ranks(long),
        some_failed=(standing == 1).groupby([long["row"], long["column"]]).transform("any"),
    )
    figures = [f"value:{name}" for name in layout.metrics]
    order = ["standing", "is_outdated", *figures, "tie"]
    keys = long[[*dict.fromkeys(order), "row", "column"]]
    best = keys.sort_values(order, kind="stable").drop_duplicates(["row", "column"])
    attempted = (best["standing"] < 2).groupby(best["row"]).transform("any")
    best = (best[attempted] if attempted.any() else best).sort_values(["row", "column"])
    return long.loc[best.index]


def _mark_choices(cells: pd.DataFrame, layout: TableLayout) -> tuple[pd.DataFrame, list[Note]]:
    """Letters for what differs between cells and is neither a row nor a column."""
    shown = set(layout.rows + layout.columns)
    ours = cells[(cells["standing"] == 0) & ~cells["related"]]
    hidden = []
    if not NAMES & shown:
        hidden += ["variant", "params"]
    if "compiler" not in shown and (ours.groupby("place")["compiler"].nunique() > 1).any():
        hidden.append("compiler")
    if "flags" not in shown and ours["flags"].nunique() > 1:
        hidden.append("flags")
    choice = pd.Series("", index=ours.index, dtype=object)
    for name in hidden:
        choice = (choice + " " + ours[name]).str.strip()
    order = ranks(choice).groupby(choice).first().sort_values()
    letters = {text: notes.letters(place) for text, place in order.items()} if hidden else {}
    mark = choice.map(letters).reindex(cells.index).astype(object).fillna("")
    warned = cells["some_failed"] & (cells["standing"] == 0)
    found = [Note(str(text) or "no flags", letter) for text, letter in letters.items()]
    if warned.any():
        found.append(Note("Another build for this cell failed.", "!"))
    return cells.assign(mark=mark.mask(warned, mark + "!")), found


def _mark_best(cells: pd.DataFrame, layout: TableLayout) -> pd.DataFrame:
    """Figures compete only for the same work at the same place, so never across clocks."""
    rivals = {*layout.best_of, "flags", "compiler"}
    fields = [f"label:{name}" for name in layout.rows + layout.columns if name not in rivals]
    keys = [cells[name] for name in [*fields, "place", "clock", "scenario", "length", "phase"]]
    best = {}
    for name in layout.metrics:
        values = cells[f"value:{name}"].where(~cells["related"] & ~cells["is_outdated"])
        groups = values.groupby(keys)
        best[f"best:{name}"] = (values == groups.transform("min")) & (groups.transform("count") > 1)
    return cells.assign(**best)


def _labels(row: Row, fields: Sequence[str], mark: str) -> list[Cell]:
    marked = next((name for name in fields if name in NAMES), fields[0] if fields else "")
    return [
        Cell(row[f"label:{name}"] or "-", mark=mark if name == marked else "") for name in fields
    ]


#: The heading of each check's column, and its legend.
_CHECKS = {
    "constant-time": ("CT", "the constant-time claim, tested on the timed binary"),
    "masking": (
        "masking",
        f"a first-order test of {MASKING_TEST_TRACES} simulated power traces of the masked "
        "code, in the Hamming-weight model only",
    ),
}


class _Block:
    """The columns under one heading, such as a platform's, and their cells by row."""

    def __init__(
        self, part: pd.DataFrame, layout: TableLayout, checks: list[str], across: bool
    ) -> None:
        first = rows(part.head(1))[0]
        group = tuple(
            cell._replace(text=f"{name.partition('.')[2]}={cell.text}")
            if "." in name and cell.text != "-"
            else cell
            for name, cell in zip(
                layout.columns,
                _labels(first, layout.columns, first["cite"] if across else ""),
                strict=True,
            )
        )
        units = {time_unit(clock) for clock in part["clock"].unique() if clock}
        filled = [name for name in layout.metrics if part[f"value:{name}"].notna().any()]
        self.columns: list[Column] = []
        by_column: list[list[Cell]] = []
        for index, name in enumerate(filled or layout.metrics[:1]):
            self.columns.append(Column(wording.metric_heading(name, units), group))
            by_column.append(_figures(part, name, first=index == 0))
            for check in checks if index == 0 else ():
                if (verdicts := labels(part, check)).any():
                    claims = part["claims"].str.contains(check.partition(".")[2], regex=False)
                    verdicts = verdicts.mask(claims & part["related"] & (verdicts == ""), "claimed")
                    self.columns.append(Column(_check_heading(check), group, numeric=False))
                    by_column.append([Cell(text) if text else MISSING for text in verdicts])
        self.cells = dict(zip(part["row"].tolist(), zip(*by_column, strict=True), strict=True))
        self.empty = (MISSING,) * len(self.columns)


def _figures(part: pd.DataFrame, name: str, *, first: bool) -> list[Cell]:
    values = part[f"value:{name}"]
    decimals = wording.decimals(name)
    if decimals is None:
        decimals = 0 if (values.dropna() % 1 == 0).all() else 2
    style = f",.{decimals}f"
    marks = part["mark"] if first else pd.Series("", index=part.index, dtype=object)
    marks = marks.mask(part["warnings"] != "", marks + WARNED)
    records = part.get("record", pd.Series(index=part.index)).astype(object)
    each = (
        values,
        part[f"best:{name}"],
        marks,
        part["standing"],
        records.where(records.notna(), None),
    )
    return [
        FAILED
        if standing == 1 and first
        else MISSING
        if value != value
        else Cell(
            format(value, style), value, best, mark, record=None if record is None else int(record)
        )
        for value, best, mark, standing, record in zip(
            *(series.tolist() for series in each), strict=True
        )
    ]


def _check_heading(check: str) -> str:
    claim = check.partition(".")[2]
    return _CHECKS[claim][0] if claim in _CHECKS else claim


def _legend(columns: Sequence[Column], cells: pd.DataFrame) -> list[Note]:
    names = {column.name for column in columns}
    sizes = [s for s in ("ROM", "RAM", "stack") if any(name.endswith(s) for name in names)]
    of_phase = {"ROM", "RAM"} & names and (cells["phase"] != metrics.TOTAL).all()
    parts = [f"{', '.join(sizes)} in bytes{', by phase' if of_phase else ''}."] if sizes else []
    for check in (str(name) for name in cells if str(name).startswith("checks.")):
        if _check_heading(check) in names:
            heading, meaning = _CHECKS.get(check.partition(".")[2], ("", ""))
            parts += [f"{heading}: {meaning}."] if meaning else []
    text = " ".join(parts)
    return [Note(re.sub("^stack", "Stack", text))] if parts else []


def _other_boards(cells: pd.DataFrame, layout: TableLayout) -> list[Note]:
    moved = cells.loc[cells["place"] != cells["processor"], "place"]
    if moved.empty or "processor" not in layout.rows + layout.columns:
        return []
    boards = listed(moved)
    return [notes.remark(f"Published figures from {boards} may include other flash wait states.")]


def _data(cells: pd.DataFrame, layout: TableLayout, checks: list[str]) -> list[dict[str, Any]]:
    fields = [name for name in layout.rows + layout.columns if name in cells]
    before = cells[list(dict.fromkeys(DATA + fields))]
    figures = pd.DataFrame({name: cells[f"value:{name}"] for name in layout.metrics})
    counts = cells["clock"].map({c: time_unit(c) for c in cells["clock"].unique() if c})
    after = cells[[n for n in checks + DATA_AFTER if n not in before and n not in figures]]
    figures = figures.drop(columns=list(before.columns), errors="ignore")
    return rows(pd.concat([before, figures, counts.rename("counts"), after], axis=1))

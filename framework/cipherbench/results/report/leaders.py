"""The table that opens a report: the fastest and the smallest build for each piece of work."""

from __future__ import annotations

import pandas as pd

from cipherbench.results.analysis import metrics
from cipherbench.results.analysis.frame import Row, rows, tie_ranks, warnings_of
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.lengths import one_block_remarks
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import scenario_title
from cipherbench.results.report import notes, wording
from cipherbench.results.report.grid import (
    MISSING,
    WARNED,
    Cell,
    Column,
    Note,
    Section,
    Table,
    number,
)
from cipherbench.results.ties import natural

_WORK = ["place", "scenario", "length"]


def leaders_table(placed: pd.DataFrame) -> list[Table]:
    """Returns the table, or none if nothing was measured. `placed` has places and lengths."""
    good = placed[(placed["status"] == "ok") & ~placed["clock"].isin(["published", ""])]
    if good.empty:
        return []
    good = without_outdated(good, ["variant", "params", *_WORK, "settings"])
    phases = good["phases"].map(lambda names: len(names.split()))
    is_whole = phases == phases.groupby([good[name] for name in _WORK]).transform("max")
    rivals = good[is_whole]
    rivals = rivals.assign(
        time=metrics.values(rivals, "cycles"), tie=tie_ranks(rivals), warned=warnings_of(rivals)
    )
    sections: dict[str, list[list[Cell]]] = {}
    shown = []
    for (place, scenario, length), part in sorted(
        rivals.groupby(_WORK), key=lambda group: natural(" ".join(map(str, group[0])))
    ):
        line = [Cell(scenario_title(str(scenario), str(length)))]
        for figure in ("time", "rom_bytes"):
            best = part.dropna(subset=figure).sort_values([figure, "tie"]).head(1)
            shown += list(best.index)
            line += _leader(rows(best)[0], figure) if len(best) else [MISSING] * 2
        sections.setdefault(str(place), []).append(line)
    units = {time_unit(clock) for clock in rivals["clock"].unique()}
    columns = [
        Column("scenario", numeric=False),
        Column("fastest", numeric=False),
        Column(wording.metric_heading("cycles", units)),
        Column("smallest", numeric=False),
        Column("ROM"),
    ]
    leaders = rivals.loc[sorted(set(shown))]
    footnotes = [
        Note("Figures are of the whole scenario; ROM in bytes."),
        *notes.warnings(leaders),
        *map(Note, one_block_remarks(rivals)),
        *notes.left_out(good[~is_whole], "they lack a phase of the scenario"),
    ]
    body = [Section(place, lines) for place, lines in sections.items()]
    return [Table("The best builds on each platform", columns, body, notes=footnotes)]


def _leader(row: Row, figure: str) -> list[Cell]:
    name = " ".join(filter(None, [row["variant"], row["params"], row["flags"]]))
    mark = WARNED * bool(row["warned"])
    return [Cell(name), number(row[figure], mark=mark, record=row["record"])]

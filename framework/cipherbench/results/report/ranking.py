"""The table of a figure-of-merit ranking."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from cipherbench.results.analysis.fom import WEIGHTS, Ranking
from cipherbench.results.analysis.frame import rows
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import scenario_title
from cipherbench.results.report import notes, wording
from cipherbench.results.report.captions import simulation_remark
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

TITLES = {"balanced": "balanced", "small": "small ROM and RAM", "fast": "best execution time"}


def _fom_decimals(ranking: Ranking) -> int:
    return 5 if ranking.kind == "small" else 2


def ranking_table(ranking: Ranking) -> Table:
    names = cipher_names(ranking)
    columns = [Column("#"), Column("cipher", numeric=False), Column("FOM")]
    units = {
        place: time_unit(choice["clock"])
        for entry in ranking.entries
        for place, choice in entry["platforms"].items()
    }
    for place in ranking.places:
        group = (Cell(place),)
        columns.append(Column("variant", group, numeric=False))
        columns += [Column(name, group) for name in ("ROM", "RAM", wording.UNITS[units[place]])]
    numbered = (
        rows(ranking.chosen, ["place", "variant", "record"]) if "record" in ranking.chosen else []
    )
    records = {
        (row["place"], row["variant"]): int(row["record"])
        for row in numbered
        if row["record"] is not None
    }
    sections: dict[str, list[list[Cell]]] = {}
    among_published = any(entry["source"] for entry in ranking.entries)
    for entry, name in zip(ranking.entries, names, strict=True):
        stands_out = not entry["source"] if among_published else entry["rank"] == 1
        row = [
            number(entry["rank"]),
            Cell(name, mark="1" if entry["source"] else ""),
            number(entry["fom"], _fom_decimals(ranking), bold=stands_out, mark=mark_of(entry)),
        ]
        for place in ranking.places:
            choice = entry["platforms"].get(place)
            row += (
                _choice(entry, choice, units[place], records.get((place, choice["variant"])))
                if choice
                else [MISSING] * 4
            )
        title = "Not ranked: missing on a platform" if entry["missing"] else ""
        sections.setdefault(title, []).append(row)
    footnotes = [
        Note(_definition(ranking)),
        *map(notes.remark, ranking.notes),
        *notes.method(ranking.chosen),
        *notes.warnings(ranking.chosen),
        *notes.failures(ranking.failed),
        *notes.citations(ranking.chosen, {"felics": "1"} if among_published else {}),
    ]
    work = scenario_title(ranking.scenario, ranking.length)
    return Table(
        f"Figure of merit: {work}, {TITLES[ranking.kind]}",
        columns,
        [Section(title, lines) for title, lines in sections.items()],
        stub=3,
        notes=footnotes,
        label="-".join(
            ["tab:fom", ranking.scenario, *re.findall(r"\w+", ranking.length), ranking.kind]
        ),
        data=lambda: ranking.entries,
        caption=f"Ciphers by FELICS's figure of merit ({TITLES[ranking.kind]}) in the scenario "
        f"{work}. Lower is better.{simulation_remark(ranking.chosen)}",
    )


def mark_of(entry: dict[str, Any]) -> str:
    """Returns the mark of a warning if any build behind an entry has one."""
    return WARNED * any(choice["warnings"] for choice in entry["platforms"].values())


def cipher_names(ranking: Ranking) -> list[str]:
    """Each entry's name, with its sizes where another has the same name."""
    keys = [(entry["source"], entry["cipher"]) for entry in ranking.entries]
    uses = Counter(keys)
    return [
        f"{entry['cipher']} {entry['block_bits']}/{entry['key_bits']}"
        if uses[key] > 1
        else entry["cipher"]
        for key, entry in zip(keys, ranking.entries, strict=True)
    ]


def _choice(
    entry: dict[str, Any], choice: dict[str, Any], unit: str, record: int | None
) -> list[Cell]:
    variant = choice["variant"].removeprefix(f"{entry['cipher']}/")
    variant = variant.rpartition(f"_{entry['block_bits']}_{entry['key_bits']}_")[2]
    mark = WARNED * bool(choice["warnings"])
    return [
        Cell(" ".join(filter(None, [variant, choice["params"], choice["flags"]]))),
        *(
            number(choice[name], mark=mark, record=record)
            for name in ("rom_bytes", "ram_bytes", unit)
        ),
    ]


def _definition(ranking: Ranking) -> str:
    terms = " + ".join(
        name if weight == 1 else f"{weight:g} x {name}"
        for name, weight in zip(("ROM", "RAM", "time"), ranking.weights, strict=True)
        if weight
    )
    scale = "the chip's capacity" if ranking.kind == "small" else "the least on its platform"
    weighted = "" if ranking.weights == WEIGHTS[ranking.kind] else " The weights are not FELICS's."
    return (
        f"Lower is better. A build's score is {terms}, each divided by {scale}; the FOM is the "
        f"mean of a cipher's best scores. It is relative to this set: "
        f"{wording.count(ranking.candidates, 'build')} of "
        f"{wording.count(len(ranking.entries), 'cipher')}. ROM and RAM in bytes.{weighted}"
    )

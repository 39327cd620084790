"""The short form of what `run` prints, for a sweep too large to show each build."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cipherbench.results.clocks import time_unit
from cipherbench.results.report.grid import (
    FAILED,
    MISSING,
    WARNED,
    Cell,
    Column,
    Section,
    Table,
    number,
)
from cipherbench.results.ties import natural, tie_key

Plain = Mapping[str, Any]

MOST_VARIANTS = 24  # in one table; beyond this, only the fastest of each cipher


def warnings_of(record: Plain) -> Sequence[str]:
    return (record.get("provenance") or {}).get("warnings") or ()


def overview(title: str, records: Sequence[Plain], name: Callable[[Plain], str]) -> Table:
    """Returns a table with variants down and platforms across, each at its fastest."""
    fastest: dict[tuple[str, str], Plain] = {}
    of_cipher: dict[tuple[str, str], str] = {}
    for record in sorted(records, key=lambda r: (r["status"] != "ok", _time(r), tie_key(r))):
        fastest.setdefault((name(record), record["platform"]), record)
        of_cipher.setdefault((record["cipher"], record["platform"]), name(record))
    names = {variant for variant, _ in fastest}
    if len(names) > MOST_VARIANTS:
        title += f": the fastest variant of each cipher, out of {len(names)}"
        names = set(of_cipher.values())
    platforms = sorted({record["platform"] for record in records}, key=natural)
    units = {r["platform"]: time_unit(r["clock"]) for r in records if r["status"] == "ok"}
    columns = [Column("variant", numeric=False)]
    for platform in platforms:
        columns += [
            Column(each, (Cell(platform),)) for each in (units.get(platform, "cycles"), "ROM")
        ]
    lines = [
        [Cell(variant), *(c for p in platforms for c in _figures(fastest.get((variant, p))))]
        for variant in sorted(names, key=natural)
    ]
    return Table(title, columns, [Section("", lines)])


def _time(record: Plain) -> float:
    phases = record["phases"].values() if record["status"] == "ok" else ()
    return float(sum(phase.get(time_unit(record["clock"])) or 0 for phase in phases))


def _figures(record: Plain | None) -> list[Cell]:
    if record is None or record["status"] != "ok":
        return [FAILED if record else MISSING, MISSING]
    mark = WARNED * bool(warnings_of(record))
    return [number(_time(record) or None, mark=mark), number(record["rom_bytes"], mark=mark)]

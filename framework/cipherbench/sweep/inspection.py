"""Profiles cells and checks them for leaks, for both the commands and the Python API."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from cipherbench.errors import CipherbenchError
from cipherbench.experiments.leakage.verdict import Verdict
from cipherbench.experiments.profile.rows import Breakdown
from cipherbench.experiments.provenance import identify
from cipherbench.experiments.run_cell import Experiment, run_cell
from cipherbench.model.cell import Cell
from cipherbench.model.failure import CellFailure
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import isa_of
from cipherbench.targets.trace.isa import Isa


def traced_isa(cell: Cell) -> Isa:
    """Returns the instruction set of a cell that can be profiled, and raises for another."""
    if isa := isa_of(cell.build.platform):
        return isa
    raise CipherbenchError(
        f"{cell.build.platform.name} cannot be profiled: only the simulated microcontrollers give "
        "a trace. Try -p cortex-m4."
    )


def profile_rows(
    cell: Cell, phase: str, reported_cycles: int, breakdown: Breakdown, listing: bool
) -> Iterator[dict[str, Any]]:
    """Yields a row for the phase, and one for each function, line and perhaps instruction."""
    about = identify(cell).cell
    kinds = {"phase": [breakdown.total], "function": breakdown.functions, "line": breakdown.lines}
    if listing:
        kinds["instruction"] = breakdown.listing
    for kind, rows in kinds.items():
        for row in rows:
            figures = asdict(row)
            place = {key: value for key, value in figures.pop("place").items() if value is not None}
            if kind == "phase":
                figures["reported_cycles"] = reported_cycles
            yield {"kind": kind, **about, "phase": phase, **place, **figures}


def examine_cell(
    check: str, cell: Cell, experiment: Experiment[Verdict], site: Site, timeout_s: float | None
) -> tuple[Verdict, dict[str, Any]]:
    """Returns a side-channel check's verdict, and the same as a row that also names the cell."""
    record, status = identify(cell), "ok"
    warnings: list[str] = []
    try:
        verdict, warnings = run_cell(cell, site, experiment, timeout_s)
    except CellFailure as failure:
        verdict, status = Verdict("unchecked", failure.reason), failure.status
    about = {"check": check, **record.cell, "claims": record.claims, "status": status}
    return verdict, {**about, **asdict(verdict), **({"warnings": warnings} if warnings else {})}

"""Metrics by name: any column of figures, and a few that follow from those.

A name is `cycles` for the whole scenario or `encrypt.cycles` for one phase. Where a platform counts
instructions or nanoseconds instead of cycles, a metric of cycles gives those (see `time_unit`).
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import pandas as pd

from cipherbench.errors import CipherbenchError, suggest
from cipherbench.results.analysis.frame import column, phase_names
from cipherbench.results.analysis.phases import MESSAGE_PHASES, has_rate
from cipherbench.results.clocks import INSTEAD_OF_CYCLES

TOTAL = "total"
RATES = {"cycles_per_byte": 1, "cycles_per_128_bits": 16}
TIMES = ("cycles", "cycles_per_byte", "nanoseconds", "instructions")  # those that are stored
DERIVED = (*RATES, "milliseconds", "rom_kib", "hashing_percent")
ALIASES = {"cpb": "cycles_per_byte", "rom": "rom_bytes", "ram": "ram_bytes", "stack": "stack_bytes"}


def canonical(metric: str) -> str:
    prefix, dot, name = metric.rpartition(".")
    return prefix + dot + ALIASES.get(name, name)


def is_time(metric: str) -> bool:
    return metric.rpartition(".")[2].startswith(("cycles", "instructions", "nano", "milli"))


def values(frame: pd.DataFrame, metric: str) -> pd.Series[float]:
    metric = metric.removeprefix(f"{TOTAL}.")
    prefix, dot, name = metric.rpartition(".")

    def sibling(other: str) -> pd.Series[float]:
        return values(frame, prefix + dot + other)

    stored = column(frame, metric)
    if name in RATES and not prefix:
        rates = (values(frame, f"{phase}.{name}") for phase in MESSAGE_PHASES)
        return functools.reduce(lambda found, other: found.fillna(other), rates)
    if name == "cycles_per_byte":
        counts_other = frame["clock"].isin(list(INSTEAD_OF_CYCLES))
        if counts_other.any() and has_rate(prefix):
            return stored.mask(counts_other, sibling("cycles") / frame["message_bytes"])
    elif name in RATES:
        return sibling("cycles_per_byte") * RATES[name]
    elif name == "cycles":
        for clock, other in INSTEAD_OF_CYCLES.items():
            if (counts_other := frame["clock"] == clock).any():
                stored = stored.mask(counts_other, sibling(other))
    elif name == "milliseconds":
        from_cycles = column(frame, f"{prefix}{dot}cycles") / frame["provenance.clock_hz"] * 1e3
        return (sibling("nanoseconds") / 1e6).fillna(from_cycles)
    elif name == "hashing_percent":
        return stored.fillna(100 * sibling("hashing_cycles") / sibling("cycles"))
    elif metric == "own_size.total_bytes":
        return stored.fillna(sibling("text_bytes") + sibling("data_bytes") + sibling("bss_bytes"))
    elif name == "rom_kib":
        return sibling("rom_bytes") / 1024
    elif not prefix and name not in ("rom_bytes", "ram_bytes"):
        each = frame.reindex(columns=[f"{phase}.{name}" for phase in phase_names(frame)])
        each = each.astype(float)
        whole = each.max(axis=1) if name == "stack_bytes" else each.sum(axis=1, min_count=1)
        return stored.fillna(whole)
    return stored


def of_phase(frame: pd.DataFrame, metric: str, phase: str) -> pd.Series[float]:
    """A phase's metric. One that names its own phase, or belongs to the cell, stays as it is."""
    of_cell = metric in frame and not is_time(metric) and metric not in ("rom_bytes", "ram_bytes")
    if "." in metric or (of_cell and f"{phase}.{metric}" not in frame):
        return values(frame, metric)
    return values(frame, f"{phase}.{metric}")


def check(frame: pd.DataFrame, wanted: Sequence[str]) -> None:
    figures = [str(name) for name in frame.select_dtypes("number").columns]
    names = {"cycles", "instructions", "stack_bytes", "rom_bytes", "ram_bytes", *DERIVED}
    phases = phase_names(frame)
    names |= {name.split(".")[1] for name in figures if name.rpartition(".")[0] in phases}
    known = {*figures, *names, *(f"{phase}.{name}" for phase in phases for name in names)}
    for metric in wanted:
        if metric.removeprefix(f"{TOTAL}.") not in known:
            raise CipherbenchError(
                f"the results have no metric '{metric}'. {suggest(metric, known)}"
            )

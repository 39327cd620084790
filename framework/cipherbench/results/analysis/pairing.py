"""Finds, for each cell of an old run, the cell of a new run to compare it with."""

from __future__ import annotations

import functools
import itertools
import re

import pandas as pd

from cipherbench.results.analysis.frame import CELL_NAMES, pairs, rows, unpair
from cipherbench.results.ties import natural

#: Two cells must agree in these. Their settings, compilers, clocks and machines may differ.
SAME = [*(name for name in CELL_NAMES if name not in ("settings", "compiler")), "length"]
_SETTINGS: tuple[list[str], ...] = (["settings"], ["shared_settings"], [])
_COMPILERS: tuple[list[str], ...] = (["compiler"], ["family"], [])
_SITES: tuple[list[str], ...] = (["clock", "provenance.host"], ["clock"], [])


def pair_cells(old: pd.DataFrame, new: pd.DataFrame) -> tuple[list[int], list[int]]:
    """Returns the index in `old` and in `new` of each pair.

    Cells that agree in everything are paired first, then those that agree in less and leave no
    choice. Where only the compiler leaves a choice, they are paired in the order of its versions,
    so a cell may be in two pairs.
    """
    fields = [*SAME, "settings", "compiler", *_SITES[0]]
    left_over = [
        run[fields].assign(family=_families(run["compiler"]), shared_settings=_shared(run, other))
        for run, other in ((old, new), (new, old))
    ]
    found: list[tuple[int, int]] = []
    for settings, compiler, site in itertools.product(_SETTINGS, _COMPILERS, _SITES):
        if left_over[0].empty or left_over[1].empty:
            break
        by_version = settings and site != _SITES[0] and compiler != ["compiler"]
        pair = _in_version_order if by_version else _without_choice
        paired = pair(left_over, SAME + settings + compiler + site)
        found += paired
        left_over = [
            run.drop([each[side] for each in paired]) for side, run in enumerate(left_over)
        ]
    return [each[0] for each in found], [each[1] for each in found]


def _families(compilers: pd.Series[str]) -> pd.Series[str]:
    """Returns each compiler without its version, so that `clang-14 14.0.6` is `clang`."""
    names = {name: re.sub(r"(-[0-9.]+)?( .*)?$", "", name) for name in compilers.unique()}
    return compilers.map(names).astype(object)


def _shared(run: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    """Returns each cell's settings, without those that its platform lacks in the other run."""
    known: dict[str, set[str]] = {}
    for row in rows(other[["platform", "settings"]].drop_duplicates()):
        known.setdefault(row["platform"], set()).update(unpair(row["settings"]))

    @functools.cache
    def shared(platform: str, settings: str) -> str:
        names = known.get(platform, set())
        return pairs({name: value for name, value in unpair(settings).items() if name in names})

    return list(map(shared, run["platform"], run["settings"]))


def _without_choice(runs: list[pd.DataFrame], keys: list[str]) -> list[tuple[int, int]]:
    old, new = (run[keys].drop_duplicates(keep=False).reset_index() for run in runs)
    both = old.merge(new, on=keys)
    return list(zip(both["index_x"].tolist(), both["index_y"].tolist(), strict=True))


def _in_version_order(runs: list[pd.DataFrame], keys: list[str]) -> list[tuple[int, int]]:
    """Where one run has more compilers than the other, the other's newest is used again."""
    groups: dict[tuple[str, ...], tuple[list[int], list[int]]] = {}
    for side, run in enumerate(runs):
        for row in sorted(rows(run.reset_index()), key=_version_order):
            groups.setdefault(tuple(row[name] for name in keys), ([], []))[side].append(
                row["index"]
            )
    return [
        (old[min(place, len(old) - 1)], new[min(place, len(new) - 1)])
        for old, new in groups.values()
        if old and new
        for place in range(max(len(old), len(new)))
    ]


def _version_order(row: dict[str, str]) -> tuple[object, ...]:
    return row["family"], natural(row["compiler"].partition(" ")[2]), row["provenance.host"]

"""Choosing among results, in the same way for every table, ranking and plot."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

import pandas as pd

from cipherbench.errors import CipherbenchError, suggest
from cipherbench.results.analysis.felics_csv import SCENARIOS
from cipherbench.results.analysis.frame import labels
from cipherbench.results.ties import natural


def matches(values: pd.Series[str], patterns: Sequence[str]) -> pd.Series[bool]:
    """Which values equal one of the patterns, or match it as a glob in any letter case."""
    return values.isin([value for value in values.unique() if _matches(value, patterns)])


def _matches(value: str, patterns: Sequence[str]) -> bool:
    return any(value == each or fnmatchcase(value.casefold(), each.casefold()) for each in patterns)


def in_order(values: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """The values that match, in the order in which the user named them."""
    ordered = sorted(values, key=natural)
    return list(dict.fromkeys(v for each in patterns for v in ordered if _matches(v, [each])))


def scenario_names(scenarios: Sequence[str]) -> list[str]:
    return [SCENARIOS.get(name, name) for name in scenarios]


def select(
    frame: pd.DataFrame,
    *,
    variants: Sequence[str] = (),
    scenarios: Sequence[str] = (),
    platforms: Sequence[str] = (),
    flags: Sequence[str] = (),
    where: Sequence[str] = (),
    strict: bool = True,
) -> pd.DataFrame:
    """The rows that match every given filter. `where` holds `FIELD=GLOB` or `FIELD!=GLOB`.

    When strict, a name that matches nothing in the results is an error.
    """
    filters = [
        ("variant", ["variant", "cipher"], variants),
        ("scenario", ["scenario"], scenario_names(scenarios)),
        ("platform", ["platform"], platforms),
        ("flags", ["flags"], flags),
    ]
    keep = pd.Series(True, index=frame.index)
    wanted: dict[str, list[str]] = {}
    for condition in where:
        field, equals, pattern = condition.partition("=")
        name = field.removesuffix("!")
        if not equals or not name:
            raise CipherbenchError(f"write '{condition}' as FIELD=VALUE, as in params.shares=2.")
        if strict and name not in frame:
            raise CipherbenchError(f"the results have no '{name}'. {suggest(name, frame.columns)}")
        if field.endswith("!"):
            keep &= ~matches(labels(frame, name), [pattern])
        else:
            wanted.setdefault(name, []).append(pattern)
    filters += [(name, [name], patterns) for name, patterns in wanted.items()]
    for kind, fields, patterns in filters:
        if not patterns:
            continue
        columns = [labels(frame, field) for field in fields]
        known = {value for values in columns for value in values.unique()}
        for pattern in patterns if strict else ():
            if not any(_matches(value, [pattern]) for value in known):
                hint = suggest(pattern, known - {""})
                raise CipherbenchError(f"the results have no {kind} '{pattern}'. {hint}")
        keep &= pd.concat([matches(values, patterns) for values in columns], axis=1).any(axis=1)
    return frame if keep.all() else frame[keep]

"""Gives the counts in a DataFrame a type of integers, so that 1,024 does not show as 1024.0."""

from __future__ import annotations

import re

import pandas as pd

_COUNT = re.compile(
    r"(.*[._])?(cycles|instructions|bytes|bits|rank|line|address|old|new|traces|inputs|clock_hz"
    r"|wait_states|steps|schema)|(params|settings|lost)\..*"
)


def with_integers(frame: pd.DataFrame, *, keep_nan: bool = False) -> pd.DataFrame:
    """A column with gaps becomes `Int64` unless `keep_nan`. One with a fraction stays as it is."""
    types = {}
    for name, column in frame.select_dtypes("float").items():
        known = column.dropna()
        if _COUNT.fullmatch(str(name)) and (known % 1 == 0).all() and (known.abs() < 2**53).all():
            types[name] = "int64" if len(known) == len(column) else "float" if keep_nan else "Int64"
    return frame.astype(types)

"""Says which of two builds with equal figures is shown. It does not import pandas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

FLAG_ORDER = ("-O3", "-O2", "-O1", "-Os")  # as FELICS has it
TIE_FIELDS = ("variant", "params", "flags", "compiler")


def natural(text: str) -> tuple[Any, ...]:
    """A sort key that puts `shares=2` before `shares=10`."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return (*(int(part) if index % 2 else part for index, part in enumerate(parts)),), text


def tie_key(build: Mapping[str, Any]) -> tuple[Any, ...]:
    """Returns a sort key: by variant and parameters, then -O3, -O2, -O1, -Os, then fewer flags."""
    variant, params, flags, compiler = (str(build.get(name) or "") for name in TIE_FIELDS)
    level = FLAG_ORDER.index(flags) if flags in FLAG_ORDER else len(FLAG_ORDER)
    return (
        natural(variant),
        natural(params),
        level,
        flags.count(" "),
        natural(flags),
        natural(compiler),
    )

"""Requests for tables and plots as plain data. Flags, presets and studies all fill these in."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from cipherbench.errors import unknown
from cipherbench.schema import Strict, validate
from cipherbench.textfile import read_toml

PRESETS = Path(__file__).with_name("presets.toml")


class Presentation(Strict):
    """How any table or plot is shown."""

    title: str | None = None
    names: dict[str, str] = Field(default_factory=dict)  # display names, by the names in records
    no_notes: bool = False


class Request(Presentation):
    """What tables and plots share. A field that is set overrides the preset's."""

    preset: str | None = None
    variants: list[str] = Field(default_factory=list)  # globs over variants and ciphers
    scenarios: list[str] = Field(default_factory=list)
    platforms: list[str] = Field(default_factory=list)
    flags: list[str] = Field(default_factory=list)
    where: list[str] = Field(default_factory=list)  # FIELD=GLOB or FIELD!=GLOB
    published: bool | list[str] = False  # all related work, or these sources: KEY or KEY:TABLE
    against: list[str] = Field(default_factory=list)  # other ciphers or sources; may be globs
    metrics: list[str] = Field(default_factory=list)

    def resolved(self) -> Self:
        """The request with its preset's values under its own. `where` adds to the preset's."""
        if self.preset is None:
            return self
        known = presets(type(self))
        if self.preset not in known:
            raise unknown("preset", self.preset, known)
        base = validate(type(self), known[self.preset], PRESETS)
        own = self.model_dump(exclude_unset=True) | {"where": base.where + self.where}
        return base.model_copy(update=own)


class TableSpec(Request):
    rows: list[str] = Field(default_factory=lambda: ["variant"])
    columns: list[str] = Field(default_factory=lambda: ["platform"])
    phases: list[str] = Field(default_factory=list)  # PHASE, SCENARIO:PHASE, a glob, or "total"
    best_of: list[str] = Field(default_factory=lambda: ["variant", "technique", "cipher"])
    notes: list[str] = Field(default_factory=list)
    label: str | None = None  # for LaTeX's \ref


class PlotSpec(Request):
    kind: Literal["pareto", "fom", "length", "parameter"] = "pareto"
    parameter: str | None = None  # across, in a plot of kind "parameter"
    degree: int = Field(default=2, ge=0, le=5)  # of its fitted polynomial
    log: bool | None = None  # by default, if the figures span a factor of over 30 (pareto: 10)
    width: float = Field(default=3.4, ge=2, le=20)  # of one panel, in inches


@functools.cache
def presets(kind: type[Request]) -> dict[str, dict[str, Any]]:
    return dict(read_toml(PRESETS)["plots" if kind is PlotSpec else "tables"])

"""Reads a study's file."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from cipherbench import limits
from cipherbench.errors import CipherbenchError
from cipherbench.model.record import Setting
from cipherbench.results.report.spec import PlotSpec, Presentation, TableSpec
from cipherbench.schema import Strict, validate
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.values import parse_values
from cipherbench.targets.sites.base import Site
from cipherbench.textfile import read_toml

FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$")]


class Cells(Strict):
    variants: list[str] = Field(default_factory=list)
    platforms: list[str] = Field(default_factory=list)
    scenarios: list[str] = Field(default_factory=list)
    flags: list[str] = Field(default_factory=list)
    compilers: list[str] = Field(default_factory=list)
    params: dict[str, int | str | list[int]] = Field(default_factory=dict)
    settings: dict[str, Setting | list[Setting]] = Field(default_factory=dict)
    bytes: int | str | list[int] = Field(default_factory=list)
    ad_bytes: int | str | list[int] = Field(default_factory=list)
    inputs: int | None = None
    protect: list[Annotated[int, Field(ge=1, lt=limits.SHARES)]] = Field(default_factory=list)


class StudyTable(TableSpec):
    name: FileName

    def spec(self) -> TableSpec:
        return TableSpec(**self.model_dump(exclude_unset=True, exclude={"name"}))


class StudyPlot(PlotSpec):
    name: FileName

    def spec(self) -> PlotSpec:
        return PlotSpec(**self.model_dump(exclude_unset=True, exclude={"name"}))


class StudyRanking(Presentation):
    name: FileName
    scenario: str
    platforms: list[str] = Field(default_factory=list)
    ranking: Literal["balanced", "small", "fast"] = "balanced"


class Study(Cells):
    """A study file. The keys of `Cells` at its top level are defaults for each `[[cells]]`."""

    description: str = ""
    timeout: float | None = None
    cells: list[Cells] = Field(default_factory=list)
    tables: list[StudyTable] = Field(default_factory=list)
    rankings: list[StudyRanking] = Field(default_factory=list)
    plots: list[StudyPlot] = Field(default_factory=list)
    report: bool = False


def read_study(path: Path) -> Study:
    study = validate(Study, read_toml(path), path)
    drawn: list[StudyTable | StudyRanking | StudyPlot] = [
        *study.tables,
        *study.rankings,
        *study.plots,
    ]
    for name, count in Counter(each.name for each in drawn).items():
        if count > 1:
            raise CipherbenchError(f"{path}: two drawings are called '{name}'; rename one.")
    try:
        for table in study.tables:
            table.spec().resolved()
        for plot in study.plots:
            plot.spec().resolved()
    except CipherbenchError as error:
        raise CipherbenchError(f"{path}: {error}") from None
    return study


def plans_of(path: Path, study: Study, site: Site) -> list[Plan]:
    shared = study.model_dump(include=set(Cells.model_fields))
    plans = []
    for number, group in enumerate(study.cells or [Cells()], 1):
        keys = shared | group.model_dump(exclude_unset=True)
        try:
            for table in ("params", "settings"):
                keys[table] = {name: _values(name, v) for name, v in keys[table].items()}
            keys["message_bytes"] = _values("bytes", keys.pop("bytes"))
            keys["ad_bytes"] = _values("ad_bytes", keys["ad_bytes"])
            for variants in _variants(keys.pop("variants"), keys.pop("protect")):
                plans.append(Plan(Request(variants, **keys), site))
        except CipherbenchError as error:
            place = f"{path}: [[cells]] number {number}" if study.cells else path
            raise CipherbenchError(f"{place}: {error}") from None
    return plans


def _variants(named: list[str], orders: list[int]) -> list[list[str]]:
    """Returns one list of masked variants for each order, or with no orders the plain variants."""
    if not orders:
        return [named]
    from cipherbench.sweep.protection import protected_folders

    return protected_folders(named, orders)


def _values(name: str, given: Any) -> list[Any]:
    if isinstance(given, str):
        return parse_values(name, given)
    return given if isinstance(given, list) else [given]

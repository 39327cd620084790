"""What a plot shows, as plain series of points. charts.py makes it, and drawing.py draws it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cipherbench.errors import CipherbenchError
from cipherbench.results.report.spec import PlotSpec

Point = tuple[float, float]


class NothingToPlot(CipherbenchError):
    """The results hold nothing for this kind of plot."""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    names: Sequence[str] = ()  # of the points
    line: Sequence[Point] = ()
    cited: bool = False
    warned: Sequence[Point] = ()  # the points whose records have warnings


@dataclass(frozen=True)
class Panel:
    title: str
    x_name: str
    y_name: str
    series: Sequence[Series]
    front: Sequence[Point] = ()
    metrics: Sequence[str] = ()
    results: Sequence[int] = ()  # the index of each result that had a part in it
    key: Sequence[str] = ()  # what the numbers and letters at its points stand for


@dataclass(frozen=True)
class Chart:
    spec: PlotSpec
    panels: Sequence[Panel]
    footnote: str
    remarks: Sequence[str] = ()  # on warnings and on what is left out; they follow the footnote

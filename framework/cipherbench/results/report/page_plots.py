"""The plots of a report, each panel as an image of its own so that they wrap."""

from __future__ import annotations

import base64
import warnings
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis.frame import ResultsWarning
from cipherbench.results.report import drawing
from cipherbench.results.report.chart_data import Chart, NothingToPlot
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.names import Names
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.ties import natural

MOST_PLOTS = 36


class Image(NamedTuple):
    description: str
    data_uri: str


def plots(frame: pd.DataFrame, names: Names) -> tuple[list[Image], list[str]]:
    """Returns each plot that the results allow, and remarks on what the plots leave out."""
    params = [name.removeprefix("params.") for name in frame.columns if name.startswith("params.")]
    specs = [PlotSpec(kind="fom")] if (frame["status"] == "ok").any() else []
    for platform in sorted(frame["platform"].unique(), key=natural):
        specs += [PlotSpec(kind=kind, platforms=[platform]) for kind in ("pareto", "length")]
        specs += [PlotSpec(kind="parameter", parameter=p, platforms=[platform]) for p in params]
    charts: list[Chart] = []
    remarks: list[str] = []
    for spec in specs:
        try:
            with warnings.catch_warnings(action="ignore", category=ResultsWarning):
                chart = build_chart(spec.model_copy(update={"no_notes": True}), frame, names)
        except NothingToPlot:
            continue
        except CipherbenchError as error:
            where = "".join(f" for {name}" for name in spec.platforms)
            remarks.append(f"No {spec.kind} plot{where}: {error}")
        else:
            charts += [replace(chart, panels=[panel]) for panel in chart.panels]
            remarks += chart.remarks
    if len(charts) > MOST_PLOTS:
        remarks.append(f"These are the first {MOST_PLOTS} plots of {len(charts)}.")
    return [_image(chart) for chart in charts[:MOST_PLOTS]], list(dict.fromkeys(remarks))


def _image(chart: Chart) -> Image:
    panel = chart.panels[0]
    axes = " against ".join(filter(None, [panel.y_name, panel.x_name]))
    data = base64.b64encode(drawing.draw(chart, "svg")).decode()
    return Image(f"{panel.title}: {axes}", f"data:image/svg+xml;base64,{data}")

"""Draws a chart at the width of a paper's column. Shapes and dashes tell series apart in grey."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from cipherbench.results.report.chart_data import Chart, Panel, Point
from cipherbench.results.report.grid import WARNED, one_line
from cipherbench.results.report.labelling import place_labels
from cipherbench.results.ties import natural

FORMATS = ("pdf", "svg", "png")
COLORS = ("#000000", "#d55e00", "#0072b2", "#009e73", "#8e4585", "#7f7f7f", "#b8860b")
MARKERS = "osD^vPX<>p*h"
DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
FILLS = (
    ("#2b4a6f", ""),
    ("#8fb3d9", ""),
    ("#ffffff", "////"),
    ("#e0e0e0", ""),
    ("#ffffff", "...."),
    ("#ffffff", "xxxx"),
)
PANELS_ACROSS = 2
LOG_BEYOND = 30
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "text.parse_math": False,  # a $ in a name is a $
    "text.hinting": "none",  # so that a label is as wide in a PDF as when it was placed
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "cipherbench",
}
UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def draw(chart: Chart, format: str) -> bytes:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        file = io.BytesIO()
        figure(chart).savefig(file, format=format, dpi=300, metadata=UNDATED[format])
    return file.getvalue()


def figure(chart: Chart) -> Figure:
    spec, panels = chart.spec, chart.panels
    across = min(len(panels), PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    width = spec.width * across
    names = list(dict.fromkeys(series.name for panel in panels for series in panel.series))
    entries = len(names) + any(panel.front for panel in panels)
    columns = max(1, min(entries, int(width / (0.42 + 0.054 * max(12, *map(len, names))))))
    footnote = [
        line
        for paragraph in (() if spec.no_notes else (chart.footnote, *chart.remarks))
        for line in textwrap.wrap(one_line(paragraph), int(width * 21), break_on_hyphens=False)
    ]
    key = sorted({one_line(line) for panel in panels for line in panel.key}, key=_key_order)
    key_columns = max(1, int(width / (0.1 + 0.046 * max(map(len, key), default=1))))
    key_rows = math.ceil(len(key) / key_columns)
    height = (0.95 if key else 0.72) * spec.width
    if spec.kind == "fom":
        height = 0.65 + 0.15 * max(len(panel.series[0].points) for panel in panels)
    legend_height = 0.145 * math.ceil(entries / columns) + 0.08
    key_top = 0.104 * key_rows + 0.11 * len(footnote) + 0.04 + 0.05 * bool(key)
    below = legend_height + key_top
    total = height * down + below + 0.2 * bool(spec.title)
    made = Figure(figsize=(width, total))
    FigureCanvasAgg(made)
    made.set_layout_engine("constrained", rect=(0, below / total, 1, 1 - below / total))
    if spec.title:
        made.suptitle(one_line(spec.title), fontsize=9)

    handles: dict[str, Any] = {}
    axes = [made.add_subplot(down, across, index + 1) for index in range(len(panels))]
    for each, panel in zip(axes, panels, strict=True):
        each.set(title=one_line(panel.title), xlabel=panel.x_name, ylabel=panel.y_name)
        handles |= (
            _bars(each, panel, names) if spec.kind == "fom" else _points(each, panel, names, chart)
        )
    if any(panel.front for panel in panels):
        names.append("Pareto front")
        handles[names[-1]] = Line2D([], [], color="#555555", linewidth=0.8)
    made.legend(
        [handles[name] for name in names],
        [
            one_line(name).replace("_", "\N{ZERO WIDTH SPACE}_", name.startswith("_"))
            for name in names
        ],
        loc="upper center",
        bbox_to_anchor=(0.5, below / total),
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        columnspacing=1,
        handletextpad=0.4,
    )
    for column in range(key_columns if key else 0):
        lines = "\n".join(key[column * key_rows : (column + 1) * key_rows])
        made.text(0.03 + 0.97 * column / key_columns, key_top / total, lines, va="top", fontsize=6)
    made.text(0.5, 0.04 / total, "\n".join(footnote), ha="center", va="bottom", fontsize=6)
    if any(panel.front for panel in panels):
        made.draw_without_rendering()
        made.set_layout_engine("none")
        for each, panel in zip(axes, panels, strict=True):
            place_labels(each, _labels(panel))
    return made


def _key_order(line: str) -> tuple[Any, ...]:
    return not line[0].isdigit(), natural(line)


def _points(axes: Axes, panel: Panel, names: list[str], chart: Chart) -> dict[str, Any]:
    handles = {}
    for series in panel.series:
        index = names.index(series.name)
        color = COLORS[index % len(COLORS)]
        hollow = series.cited or (index // len(MARKERS)) % 2
        marker: dict[str, Any] = {
            "color": color,
            "marker": MARKERS[index % len(MARKERS)],
            "markersize": 3.5,
            "markeredgewidth": 0.6,
            "markerfacecolor": "white" if hollow else color,
        }
        line: dict[str, Any] = {"linestyle": DASHES[index % len(DASHES)], "linewidth": 0.8}
        axes.plot(*zip(*series.points, strict=True), linestyle="none", zorder=3, **marker)
        if series.line:
            axes.plot(*zip(*series.line, strict=True), color=color, **line)
        for point in series.warned:
            axes.annotate(
                WARNED,
                point,
                (2.5, 0),
                textcoords="offset points",
                color=color,
                weight="bold",
                va="center",
            )
        handles[series.name] = Line2D([], [], **marker, **(line if series.line else {"ls": "none"}))
    x, y = zip(*(point for series in panel.series for point in series.points), strict=True)
    kind = chart.spec.kind
    if kind == "pareto":
        axes.margins(0.12)  # for the names
    if _logarithmic(y, chart.spec.log, LOG_BEYOND if kind != "pareto" else 10):
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, max(y) * 1.08 or 1)
    if kind == "length" and min(x) == 0:  # an empty message has no place on a logarithmic axis
        axes.set_xscale("symlog", linthresh=min(each for each in x if each))
    elif kind == "length" or (kind == "pareto" and _logarithmic(x, chart.spec.log, 10)):
        axes.set_xscale("log")
    for axis in (axes.xaxis, axes.yaxis):
        _plain_ticks(axis)
    if kind == "length" or (kind == "parameter" and len(set(x)) <= 12):
        axes.set_xticks(sorted(set(x)))
        axes.xaxis.set_minor_locator(MaxNLocator(1, prune="both"))
        axes.tick_params(axis="x", which="minor", length=0)
    if panel.front:  # the staircase runs out to the edges: all above it is beaten
        (_, right), (_, top) = axes.set_xlim(axes.get_xlim()), axes.set_ylim(axes.get_ylim())
        steps = [(panel.front[0][0], top), *panel.front, (right, panel.front[-1][1])]
        axes.step(*zip(*steps, strict=True), where="post", color="#555555", linewidth=0.8)
    axes.grid(True)
    return handles


def _logarithmic(values: tuple[float, ...], asked: bool | None, beyond: float) -> bool:
    return min(values) > 0 and (max(values) > beyond * min(values) if asked is None else asked)


def _plain_ticks(axis: Axis) -> None:
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else tuple(range(1, 10))
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def _bars(axes: Axes, panel: Panel, names: list[str]) -> dict[str, Any]:
    handles = {}
    ends = [0.0] * len(panel.series[0].points)
    for series in panel.series:
        lengths, positions = zip(*series.points, strict=True)
        color, hatch = FILLS[names.index(series.name) % len(FILLS)]
        bars = axes.barh(
            positions, lengths, 0.7, ends, color=color, hatch=hatch, ec="black", lw=0.4
        )
        ends = [end + length for end, length in zip(ends, lengths, strict=True)]
        handles[series.name] = bars
    axes.bar_label(bars, [f"{end:.1f}" for end in ends], padding=2, fontsize=7)
    axes.set_yticks(positions, [one_line(name) for name in panel.series[0].names])
    axes.set(xlim=(0, max(ends) * 1.18), ylim=(len(ends) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    return handles


def _labels(panel: Panel) -> dict[Point, str]:
    """Builds with the same figures share one label."""
    names: dict[Point, list[str]] = {}
    for series in panel.series:
        for point, name in zip(series.points, series.names, strict=True):
            names.setdefault(point, []).append(one_line(name))
    between = "," if panel.key else "\n"
    return {point: between.join(sorted(set(each), key=natural)) for point, each in names.items()}

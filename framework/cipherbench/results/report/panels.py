"""Makes the panels of each kind of plot."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import metrics, published
from cipherbench.results.analysis.fom import Ranking
from cipherbench.results.analysis.frame import (
    column,
    phase_names,
    unpair,
)
from cipherbench.results.analysis.phases import message_phase
from cipherbench.results.clocks import time_unit
from cipherbench.results.phrases import scenario_title
from cipherbench.results.report import wording
from cipherbench.results.report.chart_data import NothingToPlot, Panel, Point, Series
from cipherbench.results.report.point_names import name_points
from cipherbench.results.report.ranking import cipher_names, mark_of
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.ties import natural

MOST_SERIES = 24


def _pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on one axis without losing on the other."""
    front: list[Point] = []
    for point in sorted(points):
        if not front or point[1] < front[-1][1]:
            front.append(point)
    return front


def _time_metric(frame: pd.DataFrame) -> str:
    return "cycles_per_byte" if metrics.values(frame, "cycles_per_byte").notna().any() else "cycles"


def _axis(frame: pd.DataFrame, metric: str) -> str:
    if metric in metrics.RATES:
        metric = f"{message_phase(phase_names(frame))}.{metric}"
    name = wording.metric_heading(metric, {time_unit(clock) for clock in frame["clock"].unique()})
    return f"{name} (bytes)" if metric.endswith(("rom_bytes", "ram_bytes", "stack_bytes")) else name


def _groups(frame: pd.DataFrame, fields: list[str]) -> list[tuple[tuple[str, ...], pd.DataFrame]]:
    groups = [(tuple(map(str, key)), part) for key, part in frame.groupby(fields)]
    return sorted(groups, key=lambda group: natural(" ".join(group[0])))


def _pareto(frame: pd.DataFrame, spec: PlotSpec, wanted: list[str]) -> list[Panel]:
    panels = []
    cited = frame[frame["related"]]
    work = ["scenario", "length", "place"]
    for (scenario, length, place), ours in _groups(frame[~frame["related"]], work):
        part = frame.loc[[*ours.index, *published.related(cited, ours, any_cipher=True).index]]
        up = wanted[0] if wanted else _time_metric(part)
        rated = message_phase(phase_names(part))
        phase = rated if up in metrics.RATES else up.rpartition(".")[0]
        across = wanted[1] if len(wanted) > 1 else f"{phase}.rom_bytes".lstrip(".")
        part = part.assign(x=metrics.values(part, across), y=metrics.values(part, up))
        part = part.dropna(subset=["x", "y"])
        front = _pareto_front(_points(part[~part["related"]]))
        other_length = (", " + part["length"]).where(part["length"] != length, "")
        theirs = "published, " + part["platform"] + other_length
        group = part["cipher"].where(~part["related"], theirs)
        names, key = name_points(part, frame)
        part = part.assign(group=group, name=names)
        series = [
            Series(
                name,
                _points(own),
                own["name"].tolist(),
                (),
                bool(own["related"].any()),
                _points(own[own["warned"]]),
            )
            for (name,), own in _groups(part, ["group"])
        ]
        series.sort(key=lambda each: each.cited)
        if series:
            title = f"{scenario_title(scenario, length)} on {place}"
            axes = _axis(part, across), _axis(part, up)
            panels.append(Panel(title, *axes, series, front, [across, up], list(part.index), key))
    return panels


def _length(frame: pd.DataFrame, spec: PlotSpec, wanted: list[str]) -> list[Panel]:
    frame = frame.assign(mode=frame["scenario"].str.partition("-")[0], x=frame["message_bytes"])
    panels = []
    for (mode, place), part in _groups(frame, ["mode", "place"]):
        metric = wanted[0] if wanted else "cycles_per_byte"
        names = _names(part, None)
        if part["ad_bytes"].fillna(0).nunique() > 1:
            names += part["ad_bytes"].fillna(0).map(", {:.0f} B AD".format)
        part = part.assign(y=metrics.values(part, metric), name=names).dropna(subset=["x", "y"])
        series, results = [], []
        for (name,), own in _groups(part, ["name"]):
            points, warned = _least(own)
            if len(points) > 1:
                series.append(Series(name, points, (), points, bool(own["related"].any()), warned))
                results += list(own.index)
        if series:
            title, axes = f"{mode} on {place}", ("message (bytes)", _axis(part, metric))
            panels.append(Panel(title, *axes, _few(series), (), [metric], results))
    return panels


def _parameter(frame: pd.DataFrame, spec: PlotSpec, wanted: list[str]) -> list[Panel]:
    parameter, field = _varied(frame, spec.parameter)
    panels = []
    frame = frame.assign(x=column(frame, field))
    for (scenario, length, place), part in _groups(frame, ["scenario", "length", "place"]):
        shown = wanted or ["encrypt.cycles" if "encrypt" in phase_names(part) else "cycles"]
        series, results = [], []
        for (name,), own in _groups(part.assign(name=_names(part, parameter)), ["name"]):
            for index, metric in enumerate(shown):
                known = own.assign(y=metrics.values(own, metric)).dropna(subset=["x", "y"])
                points, warned = _least(known)
                if len(points) > 1:
                    words = wording.metric_heading(metric.rpartition(".")[2])
                    label = f"{name}, {words}" if index else name
                    curve, cited = _fit(points, spec.degree), bool(own["related"].any())
                    series.append(Series(label, points, (), curve, cited, warned))
                    results += list(known.index)
        if series:
            title = f"{scenario_title(scenario, length)} on {place}"
            axes = parameter, _axis(part, shown[0])
            panels.append(Panel(title, *axes, _few(series), (), shown, results))
    return panels


def _varied(frame: pd.DataFrame, name: str | None) -> tuple[str, str]:
    """The parameter or setting that goes across, and its column."""
    fields = [str(each) for each in frame.columns if str(each).startswith(("params.", "settings."))]
    by_platform = frame[~frame["related"]].groupby("platform")
    varied = [f for f in fields if (by_platform[f].nunique() > 1).any() or f.startswith("params.")]
    varied = [field for field in varied if column(frame, field).nunique() > 1]
    found = [field for field in varied if name in (None, field.partition(".")[2])]
    if len(found) != 1:
        known = ", ".join(field.partition(".")[2] for field in varied) or "none"
        raise NothingToPlot(
            f"name what goes across with --parameter. Those that vary in these results: {known}. "
            "`run --param shares=2..10` varies one."
        )
    return found[0].partition(".")[2], found[0]


def _names(frame: pd.DataFrame, across: str | None) -> pd.Series[str]:
    params = {
        text: " ".join(f"{k}={v}" for k, v in unpair(text).items() if k != across)
        for text in frame["params"].unique()
    }
    cited = ("[" + frame["source"] + "]").where(frame["related"], "")
    names = frame["variant"].mask(frame["related"], published.names_with_ciphers(frame))
    words = names + " " + frame["params"].map(params) + " " + cited
    return words.str.split().str.join(" ")


def _points(frame: pd.DataFrame) -> list[Point]:
    return list(zip(frame["x"].tolist(), frame["y"].tolist(), strict=True))


def _least(frame: pd.DataFrame) -> tuple[list[Point], list[Point]]:
    """Returns the best of the flags and compilers at each x, and those of them with warnings."""
    best = frame[["x", "y", "warned"]].sort_values(["x", "y", "warned"]).drop_duplicates("x")
    return _points(best), _points(best[best["warned"]])


def _fit(points: Sequence[Point], degree: int) -> list[Point]:
    """The least-squares polynomial; a lower degree where too few points would make it exact."""
    x, y = zip(*points, strict=True)
    curve = np.polynomial.Polynomial.fit(x, y, min(degree, max(1, len(points) - 2)))
    return [(float(along), float(curve(along))) for along in np.linspace(min(x), max(x), 64)]


def _few(series: list[Series]) -> list[Series]:
    if len(series) > MOST_SERIES:
        raise CipherbenchError(
            f"that makes {len(series)} lines, and {MOST_SERIES} fit. Choose with --variant."
        )
    return series


def fom_panel(ranking: Ranking) -> Panel | None:
    """Returns a bar for each ranked cipher, or None if no cipher is ranked.

    A bar has a part for each place, and each place is a series. A point is the part's length, and
    then the bar's position.
    """
    entries = zip(cipher_names(ranking), ranking.entries, strict=True)
    ranked = [(name, entry) for name, entry in entries if entry["fom"] is not None]
    if not ranked:
        return None
    among = any(entry["source"] for entry in ranking.entries)
    names = [
        " ".join(filter(None, [name, "(ours)" * (among and not entry["source"]), mark_of(entry)]))
        for name, entry in ranked
    ]
    series = [
        Series(
            place,
            [
                (entry["platforms"][place]["score"] / len(ranking.places), position)
                for position, (_, entry) in enumerate(ranked)
            ],
            names,
        )
        for place in ranking.places
    ]
    title = scenario_title(ranking.scenario, ranking.length)
    return Panel(title, "figure of merit (lower is better)", "", series)


#: The kinds of plot that show results as points, and what makes the panels of each.
KINDS: dict[str, Callable[[pd.DataFrame, PlotSpec, list[str]], list[Panel]]] = {
    "pareto": _pareto,
    "length": _length,
    "parameter": _parameter,
}
#: What a result lacks if it was measured and is in no panel.
LACKS = {
    "pareto": "one of the two figures",
    "length": "the figure, or a second length with as much associated data",
    "parameter": "the figure, or a second value of the parameter",
}
#: Why a kind of plot has no panel at all.
NEEDS = {
    "pareto": "no cell has both a time and a size",
    "length": "no variant ran at two lengths of one mode; `run --bytes 16,64,256` varies it",
    "parameter": "no variant ran with two values of the parameter",
}

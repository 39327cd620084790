"""What a plot shows, as plain series of points. drawing.py draws them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import metrics, published
from cipherbench.results.analysis.fom import default_scenarios, rank, unranked_scenarios
from cipherbench.results.analysis.frame import (
    column,
    phase_names,
    unpair,
    warnings_of,
)
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.lengths import one_block_remarks, with_lengths
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.analysis.phases import message_phase
from cipherbench.results.analysis.places import with_places
from cipherbench.results.phrases import scenario_title
from cipherbench.results.report import notes, wording
from cipherbench.results.report.display import names_for
from cipherbench.results.report.gather import gather
from cipherbench.results.report.grid import Note
from cipherbench.results.report.names import Names
from cipherbench.results.report.point_names import name_points
from cipherbench.results.report.published_lines import PublishedLines
from cipherbench.results.report.ranking import cipher_names, mark_of
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.ties import natural

MOST_PANELS = 12
MOST_SERIES = 24
LISTED = 3  # of names or warnings in a footnote, which has little room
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


def build_chart(asked: PlotSpec, results: Results, names: Names | None = None) -> Chart:
    """A report passes its own `names`, of which one plot need not use all."""
    spec, everything = asked.resolved(), read_results(results).frame
    if spec.kind == "fom":
        chart = _fom(gather(everything, asked.model_copy(update={"published": False})), spec)
    else:
        chart = _points_chart(everything, asked)
    if names is None:
        names = names_for(everything, spec)
        names.check_used(_texts(chart))
    return _renamed(chart, names)


def _texts(chart: Chart) -> Iterator[str]:
    for panel in chart.panels:
        yield from (panel.title, *panel.key)
        for series in panel.series:
            yield from (series.name, *series.names)


def _renamed(chart: Chart, names: Names) -> Chart:
    rename = names.in_text
    panels = [
        replace(
            panel,
            title=rename(panel.title),
            series=[
                replace(each, name=rename(each.name), names=[*map(rename, each.names)])
                for each in panel.series
            ],
            key=[*map(rename, panel.key)],
        )
        for panel in chart.panels
    ]
    return replace(chart, panels=panels, footnote=rename(chart.footnote))


def _points_chart(everything: pd.DataFrame, asked: PlotSpec) -> Chart:
    spec = asked.resolved()
    gathered = with_lengths(gather(everything, asked))
    wanted = [metrics.canonical(name) for name in spec.metrics]
    if asked.metrics:
        metrics.check(gathered, wanted)
    measured = gathered[(gathered["status"] == "ok") & (gathered["clock"] != "")]
    if measured.empty:
        raise NothingToPlot("there is nothing to plot: none of these cells was measured.")
    across = [f"settings.{spec.parameter}"] if spec.kind == "parameter" else []
    measured = with_places(measured, across).assign(warned=warnings_of(measured) != "")
    same_point = ["variant", "params", "scenario", "length", "place", "settings"]
    frame = without_outdated(measured, same_point)
    panels = KINDS[spec.kind](frame, spec, wanted)
    _report_lines(frame, panels, spec)
    if not panels:
        raise NothingToPlot(f"there is nothing to plot: {NEEDS[spec.kind]}.")
    if len(panels) > MOST_PANELS:
        raise CipherbenchError(
            f"that makes {len(panels)} panels, and {MOST_PANELS} fit. Choose with -p and -s."
        )
    is_drawn = frame.index.isin([index for panel in panels for index in panel.results])
    remarks = [
        *notes.warnings(frame[is_drawn], LISTED),
        *map(Note, one_block_remarks(frame[is_drawn])),
        *_failures(gathered),
        *notes.left_out(measured.drop(frame.index), "they are from older sources", LISTED),
        *notes.left_out(
            frame[~is_drawn & ~frame["related"]], f"they lack {LACKS[spec.kind]}", LISTED
        ),
    ]
    remarks += notes.published_left_out(
        frame[~is_drawn], f"they lack {LACKS[spec.kind]}, or are for other work"
    )
    return Chart(spec, panels, _footnote(frame[is_drawn | ~frame["related"]]), _sentences(remarks))


def _sentences(remarks: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(f"{note.mark} {note.text}".lstrip() for note in remarks))


def _failures(frame: pd.DataFrame) -> list[Note]:
    """Returns notes on the cells that failed, and on variants that are supported nowhere."""
    unsupported = frame["status"] == "unsupported"
    nowhere = unsupported & ~frame["variant"].isin(frame.loc[~unsupported, "variant"])
    return [
        *notes.left_out(frame[~unsupported & (frame["status"] != "ok")], "they failed", LISTED),
        *notes.left_out(frame[nowhere], "they are unsupported", LISTED),
    ]


def _report_lines(frame: pd.DataFrame, panels: Sequence[Panel], spec: PlotSpec) -> None:
    """Warns of the lines of the user's published figures that no panel shows."""
    lines = PublishedLines(frame, phases_chosen=False)
    cited = frame[frame["related"]]
    if spec.kind == "pareto":
        unrelated = cited.drop(
            published.related(cited, frame[~frame["related"]], any_cipher=True).index
        )
        reason = "the results do not have its scenario or platform"
        lines.leave_out(unrelated.index, None, reason)
        cited = cited.drop(unrelated.index)
    for panel in panels:
        lines.offer(
            [*cited.index, *panel.results], metrics.TOTAL, panel.metrics, set(panel.results)
        )
    shown = {(metrics.TOTAL, metric) for panel in panels for metric in panel.metrics}
    lines.warn(shown, f"it lacks {LACKS[spec.kind]}")


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on one axis without losing on the other."""
    front: list[Point] = []
    for point in sorted(points):
        if not front or point[1] < front[-1][1]:
            front.append(point)
    return front


def _footnote(frame: pd.DataFrame) -> str:
    clocks = frame[~frame["clock"].isin(["published", ""])].groupby("clock")["platform"].unique()
    parts = [f"{wording.listed(names)}: {wording.CLOCKS[str(c)]}" for c, names in clocks.items()]
    parts.append(wording.listed(frame.loc[frame["clock"] != "published", "compiler"]))
    if sources := wording.listed(frame["source"]):
        parts.append(f"published: {sources}")
    return "; ".join(filter(None, parts)) + "."


def _time_metric(frame: pd.DataFrame) -> str:
    return "cycles_per_byte" if metrics.values(frame, "cycles_per_byte").notna().any() else "cycles"


def _axis(frame: pd.DataFrame, metric: str) -> str:
    if metric in metrics.RATES:
        metric = f"{message_phase(phase_names(frame))}.{metric}"
    name = wording.metric_heading(
        metric, {metrics.unit(clock) for clock in frame["clock"].unique()}
    )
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
        front = pareto_front(_points(part[~part["related"]]))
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


def _fom(frame: pd.DataFrame, spec: PlotSpec) -> Chart:
    """A bar is a point: its length, then its position. Its parts are one series for each place."""
    panels, chosen, remarks = [], [], []
    scenarios = sorted(frame["scenario"].unique()) if spec.scenarios else default_scenarios(frame)
    rankings = [
        ranking
        for name in scenarios
        for ranking in rank(
            frame, name, platforms=spec.platforms, with_published=bool(spec.published)
        )
    ]
    for ranking in rankings:
        entries = list(zip(cipher_names(ranking), ranking.entries, strict=True))
        among = any(entry["source"] for _, entry in entries)
        ranked = [entry for _, entry in entries if entry["fom"] is not None]
        names = [
            " ".join(filter(None, [name, "(ours)" * (among and not each["source"]), mark_of(each)]))
            for name, each in entries[: len(ranked)]
        ]
        series = [
            Series(
                place,
                [
                    (e["platforms"][place]["score"] / len(ranking.places), i)
                    for i, e in enumerate(ranked)
                ],
                names,
            )
            for place in ranking.places
        ]
        title = scenario_title(ranking.scenario, ranking.length)
        if ranked:
            panels.append(Panel(title, "figure of merit (lower is better)", "", series))
            chosen.append(ranking.chosen)
        if missing := [f"{n} (on {', '.join(e['missing'])})" for n, e in entries[len(ranked) :]]:
            listed = wording.listed(missing, notes.NAMES_LISTED)
            remarks.append(Note(f"Left out of {title}, because figures are missing: {listed}."))
        remarks += map(Note, ranking.notes)
    if not panels:
        raise CipherbenchError("there is nothing to plot: no cipher ran on every platform.")
    remarks += _failures(frame[frame["scenario"].isin(scenarios)])
    remarks += map(Note, unranked_scenarios(frame, scenarios))
    drawn = pd.concat(chosen, ignore_index=True)
    return Chart(
        spec, panels, _footnote(drawn), _sentences([*notes.warnings(drawn, LISTED), *remarks])
    )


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
NEEDS = {
    "pareto": "no cell has both a time and a size",
    "length": "no variant ran at two lengths of one mode; `run --bytes 16,64,256` varies it",
    "parameter": "no variant ran with two values of the parameter",
}

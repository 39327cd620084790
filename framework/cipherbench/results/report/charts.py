"""Assembles a chart from results: its panels, its footnote, and remarks on what it leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from cipherbench.errors import CipherbenchError
from cipherbench.results.analysis import metrics, published
from cipherbench.results.analysis.fom import default_scenarios, rank, unranked_scenarios
from cipherbench.results.analysis.frame import (
    warnings_of,
)
from cipherbench.results.analysis.latest import without_outdated
from cipherbench.results.analysis.lengths import one_block_remarks, with_lengths
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.analysis.places import with_places
from cipherbench.results.phrases import listed, scenario_title
from cipherbench.results.report import notes, wording
from cipherbench.results.report.chart_data import Chart, NothingToPlot, Panel
from cipherbench.results.report.display import names_for
from cipherbench.results.report.gather import gather
from cipherbench.results.report.grid import Note
from cipherbench.results.report.names import Names
from cipherbench.results.report.panels import KINDS, LACKS, NEEDS, fom_panel
from cipherbench.results.report.published_lines import PublishedLines
from cipherbench.results.report.ranking import cipher_names
from cipherbench.results.report.spec import PlotSpec

MOST_PANELS = 12
LISTED = 3  # of names or warnings in a footnote, which has little room


def build_chart(asked: PlotSpec, results: Results, names: Names | None = None) -> Chart:
    """A report passes its own `names`, of which one plot need not use all."""
    spec, everything = asked.resolved(), read_results(results).frame
    if spec.kind == "fom":
        chart = _fom_chart(gather(everything, asked.model_copy(update={"published": False})), spec)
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


def _footnote(frame: pd.DataFrame) -> str:
    clocks = frame[~frame["clock"].isin(["published", ""])].groupby("clock")["platform"].unique()
    parts = [f"{listed(names)}: {wording.CLOCKS[str(c)]}" for c, names in clocks.items()]
    parts.append(listed(frame.loc[frame["clock"] != "published", "compiler"]))
    if sources := listed(frame["source"]):
        parts.append(f"published: {sources}")
    return "; ".join(filter(None, parts)) + "."


def _fom_chart(frame: pd.DataFrame, spec: PlotSpec) -> Chart:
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
        title = scenario_title(ranking.scenario, ranking.length)
        if panel := fom_panel(ranking):
            panels.append(panel)
            chosen.append(ranking.chosen)
        if missing := [
            f"{name} (on {', '.join(entry['missing'])})"
            for name, entry in zip(cipher_names(ranking), ranking.entries, strict=True)
            if entry["missing"]
        ]:
            names = listed(missing, notes.NAMES_LISTED)
            remarks.append(Note(f"Left out of {title}, because figures are missing: {names}."))
        remarks += map(Note, ranking.notes)
    if not panels:
        raise CipherbenchError("there is nothing to plot: no cipher ran on every platform.")
    remarks += _failures(frame[frame["scenario"].isin(scenarios)])
    remarks += map(Note, unranked_scenarios(frame, scenarios))
    drawn = pd.concat(chosen, ignore_index=True)
    return Chart(
        spec, panels, _footnote(drawn), _sentences([*notes.warnings(drawn, LISTED), *remarks])
    )

import matplotlib
import pytest

from cipherbench.results.report import drawing
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.spec import PlotSpec
from support.samples import command, record, save

TRADES = [
    record(f"alpha/{name}", cycles * 16, rom)
    for name, cycles, rom in [
        ("small", 90, 500),
        ("beaten", 95, 800),
        ("even", 40, 900),
        ("$fast_&", 10, 4000),
    ]
]
MASKED = [
    record("fantomas/masked", 3 * n * n + 5 * n + 7, scenario="block", params={"shares": n})
    for n in range(2, 8)
]
LENGTHS = [
    record(cycles=cycles, scenario=name) for name, cycles in (("ctr", 1600), ("ctr-1k", 10240))
]


def test_the_front_is_what_nothing_beats():
    (panel,) = build_chart(PlotSpec(), TRADES).panels
    assert panel.front == [(500, 90), (900, 40), (4000, 10)]
    assert set(panel.series[0].names) == {"small", "beaten", "even", "$fast &"}


def test_the_curve_recovers_a_quadratic():
    (series,) = build_chart(PlotSpec(kind="parameter"), MASKED).panels[0].series
    assert all(y == pytest.approx(3 * x * x + 5 * x + 7) for x, y in series.line)


def test_a_setting_can_go_across():
    records = [record(cycles=100 + n, settings={"wait_states": n}) for n in range(3)]
    (panel,) = build_chart(PlotSpec(kind="parameter", parameter="wait_states"), records).panels
    assert panel.series[0].points == [(0, 100), (1, 101), (2, 102)]


def test_cost_against_length():
    (panel,) = build_chart(PlotSpec(kind="length"), LENGTHS).panels
    assert panel.series[0].points == [(16, 100), (1024, 10)]


def test_the_papers_curves_stand_beside_ours():
    theirs, ours = build_chart(PlotSpec(preset="fantomas-shares"), MASKED).panels
    assert (theirs.title, ours.title) == ("block on Cortex-A15", "block on Cortex-M3")
    assert theirs.series[1].points[-1] == (10, 169223)


def test_with_and_without_randomness():
    records = [record("fantomas/m", 10 * n, scenario="block", params={"shares": n}) for n in (2, 3)]
    for each in records:
        each["phases"]["encrypt"]["cycles_with_randomness"] = 999
    (panel,) = build_chart(PlotSpec(preset="fantomas-randomness"), records).panels
    assert [series.points[0] for series in panel.series] == [(2, 20), (2, 999)]


def test_bars_add_up_to_the_figure_of_merit():
    records = [
        record(f"{c}/ref", cycles, platform=p)
        for c, cycles in (("a", 100), ("b", 300))
        for p in "xy"
    ]
    (panel,) = build_chart(PlotSpec(kind="fom"), records).panels
    assert [sum(series.points[i][0] for series in panel.series) for i in (0, 1)] == [3, 5]


@pytest.mark.parametrize("kind", ["pareto", "fom", "length", "parameter"])
def test_a_plot_fits_a_column_and_needs_no_colour(kind):
    records = [
        *TRADES,
        *LENGTHS[1:],
        record("beta/ref"),
        record("beta/ref", scenario="ctr-1k"),
        *MASKED,
        LENGTHS[0],
    ]
    scenarios = {"pareto": ["ctr"], "fom": ["ctr"]}.get(kind, [])
    with matplotlib.rc_context(drawing.STYLE):
        figure = drawing.figure(build_chart(PlotSpec(kind=kind, scenarios=scenarios), records))
        figure.draw_without_rendering()
        box = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    assert width == 3.4 and min(box.x0, box.y0, width - box.x1, height - box.y1) >= 0
    if kind != "fom":
        markers = [handle.get_marker() for handle in figure.legends[0].legend_handles]
        assert len(set(markers)) == len(markers)


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
def test_each_format(workspace, suffix, start):
    save(workspace.path / "run.jsonl", TRADES)
    assert command("plot", "run.jsonl", "--format", suffix).status == 0
    assert (workspace.path / f"results/pareto.{suffix}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--kind", "length"], "two lengths"),
        (["--parameter", "shares"], "vary"),
        (["--out", "a.gif"], ".pdf"),
    ],
)
def test_what_cannot_be_plotted(workspace, arguments, words):
    outcome = command("plot", save(workspace.path / "run.jsonl", TRADES), *arguments)
    assert outcome.status == 2 and words in outcome.err

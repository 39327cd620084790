"""Which records count: the later in time, from the current sources, at each length apart."""

import os

import pytest

import cipherbench
from cipherbench.results.analysis.frame import ResultsWarning
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.report.summary import summarize
from support.samples import command, failure, record, save


def at(second, **facts):
    return {"time": f"2026-03-01T10:00:{second:02}+00:00", **facts}


def counted(*results):
    return cipherbench.load(*results)[["status", "cycles"]].fillna(0).to_numpy().tolist()


@pytest.mark.parametrize("names", [("old", "new"), ("1", "2")])
@pytest.mark.parametrize(
    ("earlier", "later", "kept"),
    [
        (record(cycles=1), record(cycles=2), ["ok", 2]),
        (record(cycles=1), failure(), ["wrong_output", 0]),
        (record(cycles=1), failure(status="unsupported"), ["unsupported", 0]),
        (failure(), record(cycles=2), ["ok", 2]),
        (
            record(scenario="block"),
            failure(scenario="block", message_bytes=None),
            ["wrong_output", 0],
        ),
    ],
)
def test_the_later_in_time_wins_whatever_the_order_of_reading(
    tmp_path, names, earlier, later, kept
):
    both = [earlier | {"provenance": at(1)}, later | {"provenance": at(2)}]
    files = [save(tmp_path / f"{n}.jsonl", [each]) for n, each in zip(names, both, strict=True)]
    assert counted(tmp_path) == counted(*files[::-1]) == counted(both[::-1]) == [kept]


def test_times_are_compared_as_instants():
    times = {1: "2026-03-01T12:00:00+05:30", 2: "2026-03-01T08:00:00Z"}
    assert counted([record(cycles=n, provenance={"time": times[n]}) for n in (2, 1)]) == [["ok", 2]]


def test_within_one_second_the_file_written_later_wins(tmp_path):
    for name, cycles in (("old", 1), ("new", 2)):
        path = save(tmp_path / f"{name}.jsonl", [record(cycles=cycles, provenance=at(1))])
        os.utime(path, (cycles, cycles))
    assert counted(tmp_path) == [["ok", 2]]


@pytest.mark.parametrize(("sources", "kept"), [("a", ["ok", "crashed"]), ("b", ["crashed"])])
def test_a_failure_on_a_board_leaves_the_simulation_of_the_same_sources(sources, kept):
    simulated = record(provenance=at(1, runner="cortex_m", source_digest="a"))
    board = failure(status="crashed", provenance=at(2, runner="board", source_digest=sources))
    assert list(cipherbench.load([simulated, board])["status"]) == kept


EDITED = [
    record(cycles=160, flags="-O2", provenance=at(1, source_digest="before")),
    record(cycles=640, flags="-O3", provenance=at(2, source_digest="after")),
    record("beta/ref", cycles=320, provenance=at(1, source_digest="beta")),
]


def test_a_build_from_older_sources_gives_way(tmp_path):
    path = save(tmp_path / "run.jsonl", EDITED)
    table = command("table", path, "--format", "json")
    assert [row["cycles_per_byte"] for row in table.objects] == [40, 20]
    assert "different sources of alpha/ref" in table.err
    assert "from older sources: alpha/ref" in command("table", path).out
    with pytest.warns(ResultsWarning):
        assert list(cipherbench.fom(path)["cipher"]) == ["beta", "alpha"]
        assert build_chart(PlotSpec(), path).panels[0].front == [(1000, 20)]


def test_a_build_from_older_sources_is_marked_and_never_best(tmp_path):
    text = command("table", save(tmp_path / "run.jsonl", EDITED), "--rows", "variant,flags").out
    assert "10.00 ?" in text and "20.00*" in text and "older sources" in text


def test_an_edit_between_platforms_is_noticed():
    records = [
        record(platform=platform, provenance=at(n, source_digest=platform, variant_digest=digest))
        for n, (platform, digest) in enumerate([("a", "before"), ("b", "after"), ("c", "after")])
    ]
    with pytest.warns(ResultsWarning):
        assert list(cipherbench.load(records)["outdated"] != "") == [True, False, False]


LENGTHS = [
    record("alpha/ref", 100, message_bytes=64),
    record("beta/ref", 200, message_bytes=64),
    record("alpha/ref", 9000, message_bytes=1024),
    record("beta/ref", 8000, message_bytes=1024),
    record("beta/ref", 8500, message_bytes=1024) | {"ad_bytes": 16},
]


def test_each_length_is_a_row_with_its_own_best(tmp_path):
    path = save(tmp_path / "run.jsonl", LENGTHS)
    lines = command("table", path, "--metric", "cycles").out.splitlines()
    assert [" ".join(line.split()) for line in lines if "/ref" in line] == [
        "alpha/ref 64 B 100*",
        "alpha/ref 1024 B 9,000",
        "beta/ref 64 B 200",
        "beta/ref 1024 B 8,000*",
        "beta/ref 1024 B + 16 B AD 8,500",
    ]
    data = command("table", path, "--format", "json").objects
    assert (data[-1]["message_bytes"], data[-1]["ad_bytes"]) == (1024, 16)


def test_each_length_has_its_own_ranking_panel_and_summary():
    with pytest.warns(ResultsWarning, match="Each message length is ranked by itself"):
        ranked = cipherbench.fom(LENGTHS)
    winners = ranked[ranked["rank"] == 1].set_index("length")["cipher"].to_dict()
    assert winners == {"64 B": "alpha", "1024 B": "beta", "1024 B + 16 B AD": "beta"}
    titles = {f"ctr ({length}) on Cortex-M3" for length in winners}
    assert {panel.title for panel in build_chart(PlotSpec(), LENGTHS).panels} == titles
    assert {title.replace("Cortex-M", "cortex-m") for title in titles} <= set(
        summarize(LENGTHS).splitlines()
    )


def test_no_associated_data_is_the_same_as_none_recorded():
    assert counted([record(cycles=1), record(cycles=2) | {"ad_bytes": 0}]) == [["ok", 2]]


def test_blocks_of_different_sizes_are_ranked_together_with_a_remark():
    small = record("beta/ref", scenario="block", block_bits=64, message_bytes=8)
    with pytest.warns(ResultsWarning, match="8 or 16 bytes"):
        assert list(cipherbench.fom([record(scenario="block"), small])["rank"]) == [1, 2]


def test_felics_is_no_rival_at_another_length(tmp_path):
    path = save(tmp_path / "run.jsonl", [record(platform="arduino-due", message_bytes=64)])
    for arguments in (["fom", "--published"], ["table", "--format", "felics"]):
        outcome = command(*arguments, path)
        assert outcome.status == 2 and "lengths" in outcome.err


def test_the_files_that_were_read_are_named(workspace):
    names = [f"results/runs/{n}.jsonl" for n in range(8)]
    for second, name in enumerate(names):
        save(workspace.path / name, [failure(provenance=at(second))])
    assert f"Read {names[-1]}" in command("table").err
    said = command("report", "results/runs").err
    page = (workspace.path / "results/report.html").read_text()
    assert all(name in page and name in said for name in names)


def test_real_records_are_outdated_by_an_edit_and_by_nothing_else(workspace):
    """This fails if a digest starts to depend on the flags, compiler, scenario or platform."""
    name = workspace.speck("mine")
    options = {"scenarios": "ctr", "jobs": 1, "checks": False}
    before = cipherbench.run(name, flags=["-O1", "-O2"], cc=["gcc", "clang"], **options)
    before += cipherbench.run(name, **options | {"platforms": "cortex-m4", "scenarios": "encrypt"})
    assert list(cipherbench.load(before)["outdated"]) == [""] * 5
    workspace.speck("mine", encrypt="/* edited */")
    with pytest.warns(ResultsWarning, match="different sources"):
        frame = cipherbench.load(before + cipherbench.run(name, **options))
    assert list(frame["outdated"] != "") == [True] * 5 + [False]


def test_a_record_of_an_older_timing_model_is_marked():
    old = record("alpha/a", provenance=at(1, model_revision="2"))
    new = record("alpha/b", provenance=at(2, model_revision="3"))
    with pytest.warns(ResultsWarning, match="different timing models"):
        assert (cipherbench.load([old, new])["outdated"] != "").tolist() == [True, False]

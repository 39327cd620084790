"""Whatever a table, plot, ranking or comparison leaves out or doubts, it says so."""

import openpyxl
import pytest

import cipherbench
from cipherbench.results.report import drawing
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.report.summary import summarize
from support.samples import command, failure, record, save

HEADER = "source,cipher,variant,claims,platform,scenario,phase,time,unit,rom_bytes,clock_hz\n"
SLOW = "roe,alpha,slow,constant-time,cortex-m3,ctr,encrypt,900,cycles/byte,100,\n"
OURS = [
    record(claims=["constant-time"]),
    record(scenario="cbc"),
    record(scenario="mine", message_bytes=50, times={"encrypt": 500}),
]
OURS[-1]["phases"]["encrypt"]["cycles_per_byte"] = 10


@pytest.fixture
def beside(workspace):
    """Runs a command on our records, and a CSV whose line 2 is the given row."""

    def run(row, *arguments):
        save(workspace.path / "run.jsonl", OURS)
        workspace.write("mine.csv", f"{HEADER}doe,{row}\n{SLOW}")
        return command(*arguments, "run.jsonl", "mine.csv")

    return run


@pytest.mark.parametrize(
    ("row", "rate"),
    [
        ("Constant Time,cortex-m3,ctr,Encryption,10,cycles/byte,9,", 10),
        ("CT,cortex-m3,ctr,ENC,160,cycles,9,", 10),
        ("constant_time; masked,cortex-m3,ctr,,160,cycles,9,", 10),
        ("constant-time,cortex-m3,ctr,encrypt,20,us,9,8000000", 10),
        (",cortex-m3,mine,encrypt,150,cycles,9,", 3),
        (",cortex-m3,mine,total,150,cycles,9,", 3),
    ],
)
def test_a_published_row_gives_one_rate_everywhere(beside, row, rate):
    row = f"alpha,fast,{row}"
    compared = beside(row, "compare", "--published", "--format", "json").objects
    assert [each["published"] for each in compared if each["source"] == "doe"] == [rate]
    table = beside(row, "table", "--format", "json")
    assert [each["cycles_per_byte"] for each in table.objects if each["source"] == "doe"] == [rate]
    assert table.err == ""
    panels = build_chart(PlotSpec(), ["run.jsonl", "mine.csv"]).panels
    assert (9, rate) in [point for p in panels for series in p.series for point in series.points]


@pytest.mark.parametrize(
    ("written", "phase"),
    [("Key Schedule", "encrypt_key"), ("decryption", "decrypt"), ("", "total")],
)
def test_other_phases_and_totals_are_compared(beside, written, phase):
    row = f"alpha,fast,,cortex-m3,cbc,{written},128,cycles,,"
    compared = beside(row, "compare", "--published", "--format", "json").objects
    assert [each["phase"] for each in compared if each["source"] == "doe"] == [phase]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("alpha,v,constant-time,cortex-m3,ctr,encrypt,7,us,9,", "clock_hz"),
        ("alpha,v,constant-time,cortex-m3,ctr,encrypt,7,instructions,9,", "instruction counts"),
        ("alpha,v,constant-time,cortex-m3,ctr,encrypt,,,9,", "no time"),
        ("alpha,v,not constant time,cortex-m3,ctr,encrypt,7,cycles,9,", "claims constant time"),
        ("alpha,v,timing-safe,cortex-m3,ctr,encrypt,7,cycles,9,", "known claims"),
        ("alpha,v,,cortex-m3,ctr,scramble,7,cycles,9,", "no phase 'scramble'"),
        ("alhpa,v,,cortex-m3,ctr,encrypt,7,cycles,9,", "its cipher"),
    ],
)
def test_a_row_that_is_not_compared_gets_its_line_and_reason(beside, row, reason):
    outcome = beside(row, "compare", "--published", "--format", "json")
    assert [each["source"] for each in outcome.objects] == ["roe"]
    assert any("mine.csv, line 2" in line and reason in line for line in outcome.err.splitlines())
    assert "line 3" not in outcome.err


@pytest.mark.parametrize(
    ("name", "row", "reason"),
    [
        ("table", "alpha,v,,cortex-m3,ctr,encrypt,7,us,9,", "clock_hz"),
        ("table", "alpha,v,,cortex-m3,ctr,encrypt,7,us,,", "clock_hz"),
        ("table", "alpha,v,,cortex-m3,cbc,encrypt_key,7,cycles,,", "its phase"),
        ("plot", "alpha,v,,cortex-m3,ctr,encrypt,7,cycles,,", "one of the two figures"),
        ("plot", "alpha,v,,teensy32,ctr,encrypt,7,cycles,9,", "or platform"),
        ("fom", "alpha,v,,cortex-m3,cbc,total,7,cycles,9,", "--mix-clocks"),
    ],
)
def test_a_row_that_is_not_shown_gets_its_line_and_reason(beside, name, row, reason):
    said = beside(row, name, "-s", row.split(",")[4]).err
    assert any("mine.csv, line 2" in line and reason in line for line in said.splitlines())


def test_a_row_for_a_phase_is_not_dropped_from_a_table_of_totals(beside):
    said = beside("alpha,v,,cortex-m3,cbc,encrypt,7,cycles,,", "table", "--metric", "cycles").err
    assert "line 2, line 3: not shown" in said  # the second gives only a rate


def test_a_row_of_a_dataframe_is_named_too(workspace):
    workspace.write("mine.csv", HEADER + SLOW + SLOW.replace("alpha", "zeta"))
    with pytest.warns(UserWarning, match="mine.csv, row 2: not compared"):
        cipherbench.compare(cipherbench.load([record()], "mine.csv"), published=True)


def test_two_files_that_disagree_on_one_figure(workspace):
    workspace.write("a.csv", HEADER + SLOW)
    workspace.write("b.csv", HEADER + SLOW.replace("900", "800"))
    assert "a.csv, line 2: not used" in command("table", "a.csv", "b.csv").err


def test_a_figure_for_another_length_says_so(workspace):
    workspace.write(
        "mine.csv",
        "source,cipher,platform,scenario,phase,time,unit,message_bytes\n"
        "doe,alpha,cortex-m3,ctr,encrypt,4096,cycles,4096\n",
    )
    (row,) = cipherbench.compare([record()], "mine.csv", published=True).to_dict("records")
    assert row["published"] == 1 and "a message of 4096 B" in row["caveat"]


PATCHY = [
    *(record(f"{name}/ref", platform=p) for name in ("alpha", "beta") for p in "xy"),
    record("gamma/ref", platform="x"),
    failure("gamma/ref", platform="y"),
    record("alpha/library", rom=None, ram=None, platform="x"),
    failure("alpha/avx2", "unsupported", platform="x"),
]


@pytest.mark.parametrize("kind", ["pareto", "fom"])
def test_a_plot_names_what_it_leaves_out(kind):
    chart = build_chart(PlotSpec(kind=kind), PATCHY)
    footnote = " ".join(drawing.figure(chart).texts[-1].get_text().split())
    assert all(name in footnote for name in ("gamma/ref", "alpha/library", "alpha/avx2"))


@pytest.mark.parametrize("format", ["terminal", "json"])
@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["table", "--metric", "rom_bytes"], ["alpha/library", "alpha/avx2"]),
        (["fom"], ["alpha/library", "gamma/ref", "not ranked: ctr-1k"]),
    ],
)
def test_a_table_names_what_it_leaves_out(tmp_path, format, arguments, names):
    path = save(tmp_path / "run.jsonl", [*PATCHY, record(scenario="ctr-1k")])
    outcome = command(*arguments, path, "--format", format)
    assert all(name in outcome.out + outcome.err for name in names)


BUSY = {"warnings": ["the machine was busy"]}
DUE = {"scenario": "cbc", "platform": "arduino-due"}
WARNED = [
    record("fantomas/noisy", 1280, 1111, provenance=BUSY, **DUE),
    record("beta/quiet", 2560, 2222, **DUE),
]


@pytest.mark.parametrize(
    ("format", "marked", "plain"),
    [
        ("terminal", "10.00*?", "20.00  "),
        ("markdown", "**10.00**<sup>?</sup>", "20.00 |"),
        ("latex", r"{10.00}\rlap{\textsuperscript{?}}", "20.00 &"),
        ("html", "<b>10.00</b><sup>?</sup>", "20.00</td>"),
        ("mediawiki", "'''10.00'''<sup>?</sup>", "20.00\n"),
        ("csv", ",the machine was busy\n", ",128,,\n"),
        ("json", '"warnings": "the machine was busy"', '"warnings": ""'),
        ("felics", '"noisy","Warning: the machine was busy"', '"quiet",""'),
    ],
)
def test_a_warning_marks_its_figures_in_every_format(tmp_path, format, marked, plain):
    text = command("table", save(tmp_path / "run.jsonl", WARNED), "--format", format).out
    assert marked in text and plain in text and "the machine was busy" in text


def test_a_warning_marks_its_figures_in_a_workbook(tmp_path):
    command("table", save(tmp_path / "run.jsonl", WARNED), "--out", tmp_path / "t.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows()
    marked = {row[0].value for row in rows if all("?" in c.number_format for c in row[2:])}
    assert marked == {"fantomas/noisy"}


def test_a_warning_reaches_rankings_comparisons_and_the_summary(tmp_path):
    path = save(tmp_path / "run.jsonl", WARNED)
    old = save(
        tmp_path / "old.jsonl", [each | {"rom_bytes": 5, "provenance": {}} for each in WARNED]
    )
    for arguments in (["fom", path], ["compare", old, path], ["compare", path, "--published"]):
        assert "machine was busy" in command(*arguments, "--format", "json").out
        text = command(*arguments).out
        figures = [line for line in text.splitlines() if "?" in line[1:] and "Warning" not in line]
        assert figures and all("noisy" in line for line in figures) and "machine was busy" in text
    assert "1,111 ?" in summarize(WARNED) and "2,222 ?" not in summarize(WARNED)


@pytest.mark.parametrize("kind", ["pareto", "fom", "length", "parameter"])
def test_a_warning_marks_its_point_in_every_plot(kind):
    records = [
        record(scenario=scenario, params={"shares": n}, provenance=BUSY if warned else {})
        for scenario, n, warned in [("ctr", 2, True), ("ctr", 3, False), ("ctr-1k", 2, False)]
    ]
    figure = drawing.figure(build_chart(PlotSpec(kind=kind), records))
    texts = [t for axes in figure.axes for t in (*axes.texts, *axes.get_yticklabels())]
    assert sum("?" in text.get_text() for text in texts) == 1
    assert "the machine was busy" in " ".join(figure.texts[-1].get_text().split())

import pytest

from cipherbench.results.report.spec import TableSpec
from cipherbench.results.report.summary import summarize
from cipherbench.results.report.tables import build_tables
from support.samples import ACCURACY, command, failure, record, save


def grid(records, **spec):
    """The one table's headings, and its rows with * for bold and ^ before a mark."""
    (table,) = build_tables(TableSpec(**spec), records)
    heads = [" ".join([*(cell.text for cell in each.group), each.name]) for each in table.columns]
    rows = [
        [cell.text + "*" * cell.bold + (cell.mark and f"^{cell.mark}") for cell in row]
        for row in table.rows
    ]
    return heads, rows, " ".join(f"{note.mark} {note.text}" for note in table.notes)


def test_variants_down_and_platforms_across():
    records = [
        record("alpha/fast", 160, 3000),
        record("alpha/small", 800, 500),
        record("alpha/small", 700, 510, platform="cortex-m4"),
        failure("alpha/wrong"),
        failure("alpha/fast", "unsupported", platform="cortex-m4"),
    ]
    heads, rows, notes = grid(records, metrics=["cpb", "rom"])
    assert heads == [
        "variant",
        "cortex-m3 cycles/B",
        "cortex-m3 ROM",
        "cortex-m4 cycles/B",
        "cortex-m4 ROM",
    ]
    assert rows == [
        ["alpha/fast", "10.00*", "3,000", "-", "-"],
        ["alpha/small", "50.00", "500*", "43.75", "510"],
        ["alpha/wrong", "failed", "-", "-", "-"],
    ]
    for words in (
        "arm-none-eabi-gcc 12.2.1",
        "-O3",
        "84 MHz",
        "0 wait states",
        "timing model",
        ACCURACY,
        "block 2 differs",
    ):
        assert words in notes


def test_warnings_about_the_machine_reach_the_footnote():
    assert "boost is on" in grid([record(provenance={"warnings": ["boost is on"]})])[2]


def test_a_cell_is_one_build_and_says_which():
    records = [
        record(cycles=100, rom=900),
        record(cycles=200, rom=300, flags="-Os"),
        record("beta/ref", 300, 400, flags="-Os"),
        failure("beta/ref"),
    ]
    _, rows, notes = grid(records, metrics=["cycles", "rom_bytes"])
    assert rows == [["alpha/ref", "100*^a", "900"], ["beta/ref", "300^b!", "400*"]]
    assert "a -O3 b -Os" in notes and "Failed: beta/ref ctr cortex-m3 -O3" in notes
    assert grid(records, metrics=["rom_bytes", "cycles"])[1][0] == ["alpha/ref", "300*", "200*"]


@pytest.mark.parametrize(
    ("other", "heads"),
    [
        ({"clock": "counter"}, ["cortex-m3 (counter) cycles", "cortex-m3 (model) cycles"]),
        (
            {"settings": {"flash_bytes": 1}},
            ["cortex-m3 (flash_bytes=1) cycles", "cortex-m3 (flash_bytes=524288) cycles"],
        ),
        (
            {"platform": "mips32", "clock": "instructions"},
            ["cortex-m3 cycles", "mips32 (instructions) instr."],
        ),
    ],
)
def test_other_clocks_and_settings_never_compete(other, heads):
    found, rows, _ = grid([record(), record("beta/ref", 10, **other)], metrics=["cycles"])
    assert found[1:] == heads and "*" not in str(rows)


def test_instruction_counts_stand_in_for_cycles_under_their_own_name():
    heads, rows, _ = grid([record(clock="instructions")])
    assert (heads[1], rows[0][1]) == ("cortex-m3 (instructions) instr./B", "50.00")


def test_parameters_are_rows_or_a_dimension_of_their_own():
    records = [record(cycles=100 * n, params={"shares": n}) for n in (10, 2)]
    assert grid(records, metrics=["cycles"])[1] == [
        ["alpha/ref shares=2", "200*"],
        ["alpha/ref shares=10", "1,000"],
    ]
    heads, rows, _ = grid(records, rows=["params.shares"], columns=["variant"], metrics=["cycles"])
    assert (heads, rows) == (["shares", "alpha/ref cycles"], [["2", "200"], ["10", "1,000"]])


def test_any_phases_and_checks():
    signing = record(
        scenario="signature", times={"sign": 5, "verify": 9}, checks={"constant-time": "broken"}
    )
    heads, rows, _ = grid([signing])
    assert heads[2:4] == ["cortex-m3 cycles", "cortex-m3 CT"]
    assert [row[1:4] for row in rows] == [["sign", "5", "broken"], ["verify", "9", "broken"]]


def test_felics_preset_has_the_totals():
    assert grid([record(scenario="cbc", cycles=1000)], preset="felics")[1] == [
        ["alpha/ref", "3,100", "1,000", "200"]
    ]


def test_related_work_stands_under_ours_with_its_citation():
    ours = record("fantomas/mine", 1024 * 100, scenario="cbc-1k", platform="arduino-due")
    heads, rows, notes = grid([ours], preset="fantomas-decrypt", platforms=["arduino-due"])
    assert heads[2:] == ["arduino-due cycles/B", "arduino-due ROM"]
    assert rows[:2] == [
        ["fantomas/mine", "cbc-1k", "200.00", "250"],
        ["32/64^1", "cbc-1k", "182.18", "1,598"],
    ]
    assert "1 Published figures. Cruz, Guimarães, Aranha" in notes and "GCC 4.8.4" in notes


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-p", "cortex-m33"], "Did you mean cortex-m3?"),
        (["-s", "cbc"], "no scenario 'cbc'"),
        (["--metric", "cycels"], "Did you mean cycles"),
        (["--rows", "varient"], "Did you mean variant"),
        (["--rows", "flags", "--columns", "flags"], "both a row and a column"),
        (["--phase", "sign"], "They have encrypt"),
        (["--preset", "felix"], "Did you mean felics"),
        (["--format", "latx"], "Did you mean latex"),
        (["--format", "xlsx"], "--out"),
        (["--where", "shares"], "FIELD=VALUE"),
        (["--out", "table.doc"], "tells no format"),
        (["--out", "run.jsonl"], "one of the results"),
        (["--out", "older.jsonl"], "holds results"),
    ],
)
def test_a_mistake_gets_its_remedy(workspace, arguments, words):
    for name in ("run.jsonl", "older.jsonl"):
        save(workspace.path / name, [record()])
    outcome = command("table", "run.jsonl", *arguments)
    assert outcome.status == 2 and words in outcome.err


def test_a_narrow_terminal_gets_panels_and_whole_figures(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    records = [record(cycles=123456780 + n, platform=f"chip-{n}") for n in range(6)]
    text = command("table", save(tmp_path / "run.jsonl", records), "--preset", "felics").out
    assert max(map(len, text.splitlines())) <= 60
    assert all(f"123,456,78{n}" in text for n in range(6))


def test_the_summary_shows_figures_and_reasons():
    text = summarize(
        [record(), failure("beta/ref"), failure("gamma/sse", "unsupported", "needs ssse3")]
    )
    assert "1,600" in text and "100.00" in text and ACCURACY in text
    assert "wrong_output: beta/ref with arm-none-eabi-gcc" in text and "needs ssse3" in text
    assert "3 cells: 1 ok, 1 wrong_output, 1 unsupported" in text


def test_of_equal_builds_the_one_with_fewest_flags_is_shown():
    builds = [record(flags=flags) for flags in ("-O2 -falign-loops -flto", "-O2 -flto")]
    (table,) = build_tables(TableSpec(), builds)
    assert [each["flags"] for each in table.data()] == ["-O2 -flto"]

"""A new cipher stands beside the published figures of other ciphers."""

import re

import pytest

from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.spec import PlotSpec, TableSpec
from cipherbench.results.report.tables import build_tables
from support.samples import command, record, save

HEADER = "source,cipher,variant,claims,platform,scenario,phase,time,unit,rom_bytes,message_bytes\n"
OURS = [
    record(
        "wren/ref",
        scenario="aead",
        platform=platform,
        message_bytes=128,
        ad_bytes=16,
        times={"encrypt": 6400},
        checks={"constant-time": "checked"},
    )
    for platform in ("cortex-m0plus", "cortex-m4")
]


@pytest.fixture
def run(workspace):
    return save(workspace.path / "run.jsonl", OURS)


def table(**keys):
    (found,) = build_tables(TableSpec(phases=["encrypt"], metrics=["cycles"], **keys), OURS)
    return found


def test_published_says_what_ships_for_other_ciphers(run):
    assert re.search("--against .*ascon-aead128", command("table", run, "--published").err)


def test_against_takes_a_cipher_or_a_source(run):
    def ciphers(*names):
        options = [word for name in names for word in ("--against", name)]
        outcome = command("table", run, *options, "--format", "json")
        assert "warning" not in outcome.err
        return {each["cipher"] for each in outcome.objects}

    assert ciphers("Xoodyak") == {"wren", "xoodyak"}
    assert ciphers("nist-lwc", "xoodyak") > {"wren", "xoodyak", "gift-cofb"}
    misspelt = command("table", run, "--against", "xodyak")
    assert misspelt.status == 2 and "xoodyak" in misspelt.err


def test_a_board_follows_the_platform_that_it_is_like():
    headings = [cell.text for cell, _ in table(against=["xoodyak"]).headings()[0]]
    assert headings[1:] == ["cortex-m0plus", "arduino-zero", "cortex-m4", "arduino-nano-33-ble"]


def test_boards_can_share_their_processors_column():
    found = table(against=["ascon-aead128"], rows=["cipher"], columns=["processor"])
    assert [cell.text for cell, _ in found.headings()[0]][1:] == ["cortex-m0plus", "cortex-m4"]
    assert [row[1].value for row in found.rows] == [6400, 24828]  # NIST's, on the MKR Zero
    assert any("arduino-zero" in note.text and "wait states" in note.text for note in found.notes)


def test_latex_cites_in_the_row_and_tells_a_claim_from_a_check(workspace, run):
    workspace.write("b.csv", HEADER + "doe,finch,finch/asm,CT,cortex-m4,aead,encrypt,9,cycles,9,\n")
    outcome = command("table", run, "b.csv", "--label", "tab:mine", "--out", "t.tex")
    text = (workspace.path / "t.tex").read_text()
    assert re.search(r"^finch \(asm\)~\\cite\{doe\} .* claimed", text, re.MULTILINE)
    assert "\\label{tab:mine}" in text
    assert "needs an entry for doe" in outcome.err and "sources.bib" not in outcome.err


def test_a_plot_shows_another_ciphers_point(workspace, run):
    workspace.write("b.csv", HEADER + "doe,finch,asm,,cortex-m4,aead,encrypt,1280,cycles,900,\n")
    (panel,) = build_chart(PlotSpec(platforms=["cortex-m4"]), [run, "b.csv"]).panels
    assert [(s.names, s.points) for s in panel.series if s.cited] == [
        (["finch asm [doe]"], [(900, 10)])
    ]


def test_two_ciphers_with_one_variant_name_have_two_lines(workspace, run):
    lines = [
        f"doe,{cipher},asm,,cortex-m4,aead,encrypt,{rate},cycles/byte,,{length}\n"
        for cipher, rate in (("finch", 10), ("heron", 20))
        for length in (16, 128)
    ]
    workspace.write("b.csv", HEADER + "".join(lines))
    (panel,) = build_chart(PlotSpec(kind="length"), [run, "b.csv"]).panels
    assert {each.name: each.points for each in panel.series} == {
        "finch asm [doe]": [(16, 10), (128, 10)],
        "heron asm [doe]": [(16, 20), (128, 20)],
    }

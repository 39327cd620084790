"""Tables and plots as a paper needs them: names, captions, notes, and a fit to the page."""

import re
import subprocess

import pytest

import cipherbench
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.names import Names
from cipherbench.results.report.spec import PlotSpec
from cipherbench.results.report.summary import summarize
from support.samples import command, failure, record, save

AES = [record("aes-128/ttable_armv7m"), record("aes-128/mine", 800)]
CORES = ["cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "arduino-due", "teensy32"]


def latex(tmp_path, records, *options, name="table"):
    outcome = command(name, save(tmp_path / "r.jsonl", records), "--format", "latex", *options)
    assert outcome.status == 0, outcome.err
    return outcome.out


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("aes-128/ttable_armv7m shares=2", "AES-128 (ttable armv7m) shares=2"),
        ("AES_128_128_v01", "AES-128 (v01)"),
        ("Speck_64_96_v07", "Speck-64/96 (v07)"),
        ("cortex-m0plus (wait_states=1)", "Cortex-M0+ (wait_states=1)"),
        ("32/64 -I/usr/include", "32/64 -I/usr/include"),
    ],
)
def test_display_names(name, shown):
    assert Names(["aes-128/ttable_armv7m"]).in_text(name) == shown


def test_a_paper_gets_a_caption_and_names_and_data_keeps_its_own(tmp_path):
    text = latex(tmp_path, AES)
    assert (
        "\\caption{Cycles per byte, ROM and RAM of AES-128 on Cortex-M3: encryption of 16 bytes "
        "in CTR mode. Our times are simulated.}"
    ) in text
    assert "AES-128 (ttable armv7m) &" in text
    table = cipherbench.table(AES, names={"aes-128/mine": "This work"})
    assert set(table.frame["variant"]) == {"aes-128/mine", "aes-128/ttable_armv7m"}
    assert "This work" in table.text("markdown")
    assert "aes-128/ttable_armv7m" in table.text("markdown")


def test_a_board_is_not_called_simulated(tmp_path):
    assert "simulated" not in latex(tmp_path, [record(clock="counter")])


def test_the_user_renames_a_variant_a_cipher_or_a_platform(tmp_path):
    names = ["aes-128/mine=This work", "aes-128=Rijndael", "cortex-m3=LPC1768"]
    text = latex(tmp_path, AES, *(f"--name={each}" for each in names))
    assert "This work &" in text and "Rijndael (ttable armv7m) &" in text
    assert "LPC1768" in text and "Cortex-M3" not in text


@pytest.mark.parametrize("name", ["table", "fom", "plot", "report"])
def test_a_name_for_nothing_is_refused(tmp_path, name):
    out = tmp_path / ("out.svg" if name == "plot" else "out.html")
    outcome = command(name, save(tmp_path / "r.jsonl", AES), "--name=aes-12=A", "--out", out)
    assert outcome.status == 2 and "'aes-12'" in outcome.err and not out.exists()


def test_without_notes_nothing_points_to_one_and_sources_are_still_cited(tmp_path):
    records = [
        record("aes-128/a", scenario="ctr-1k", flags="-O2"),
        record("aes-128/b", scenario="ctr-1k", provenance={"warnings": ["It uses the heap."]}),
    ]
    path = save(tmp_path / "r.jsonl", records)
    outcome = command("table", path, "--format=latex", "--published", "--no-notes")
    assert "raggedright" not in outcome.out and "~\\cite{" in outcome.out
    assert set(re.findall(r"textsuperscript{(.*?)}", outcome.out)) == {"?"}
    assert "It uses the heap." in outcome.err


def test_a_note_quotes_no_output(tmp_path):
    reason = f"known answer vectors.rsp:3: encrypt gave {'3a' * 16}, not {'0f' * 16}"
    text = latex(tmp_path, [*AES, failure("aes-128/bad", "wrong_output", reason)])
    assert "vectors.rsp:3" in text and "3a3a" not in text


@pytest.mark.parametrize("document", ["llncs", "IEEEtran"])
def test_tables_fit_the_publishers_classes(tmp_path, document):
    parts = []
    for count in (1, 30, 37, 80):
        records = [
            record(f"aes-128/masked_{n}_armv7m", 12345 * (n + 1), platform=core, flags=f"-O{n % 3}")
            for n in range(count)
            for core in CORES[: 1 if count == 1 else 6]
        ]
        text = latex(tmp_path, records)
        floats = re.findall(r"\\begin{table\*?}.*?\\end{table", text, re.DOTALL)
        assert floats and all("\\begin{tabular}" in each for each in floats)
        assert len(set(re.findall(r"\\centering\\(\w+)", text))) == 1
        parts += [text, latex(tmp_path, records, name="fom")]
    body = "\\clearpage\n".join(parts)
    preamble = f"\\documentclass{{{document}}}\\usepackage{{booktabs,graphicx}}"
    (tmp_path / "p.tex").write_text(f"{preamble}\\begin{{document}}x\n{body}\\end{{document}}")
    run = ["pdflatex", "-interaction=nonstopmode", "p.tex"]
    done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and not re.findall("Overfull.*|Float too large.*", done.stdout)


def test_every_point_of_a_crowded_plot_can_be_looked_up():
    records = [
        record(f"aes-128/v{n}", 900 * n + len(flags), 5000 - n, scenario="ctr-1k", flags=flags)
        for n in range(1, 7)
        for flags in ("-O2", "-Os -flto")
    ]
    (panel,) = build_chart(PlotSpec(published=True), records).panels
    key = dict(line.split(" ", 1) for line in panel.key)
    meant = {
        point: [key[sign] for sign in re.findall(r"\d+|[a-z]+", name)]
        for series in panel.series
        for point, name in zip(series.points, series.names, strict=True)
    }
    assert meant[4997, (900 * 3 + 9) / 1024] == ["AES-128 (v3)", "-Os -flto"]
    cited = [point for series in panel.series if series.cited for point in series.points]
    assert cited and all(re.search(r"\[.+\]$", meant[point][0]) for point in cited)


def test_a_plots_footer_can_be_left_to_the_caption(tmp_path):
    out = tmp_path / "p.svg"
    path = save(tmp_path / "r.jsonl", AES)
    command("plot", path, "--out", out)
    assert "timing model" in out.read_text()
    outcome = command("plot", path, "--no-notes", "--out", out)
    assert "timing model" not in out.read_text() and "timing model" in outcome.err


def test_ties_go_the_same_way_everywhere():
    tied = [record(f"alpha/{v}", flags=f) for v in ("v10", "v9") for f in ("-O1", "-Os", "-O2")]
    (cell,) = cipherbench.table(tied, rows="cipher").frame.to_dict("records")
    (entry,) = cipherbench.fom(tied).to_dict("records")
    assert (cell["variant"], cell["flags"]) == ("alpha/v9", "-O2")
    assert (entry["cortex-m3.variant"], entry["cortex-m3.flags"]) == ("alpha/v9", "-O2")


def test_a_large_sweep_prints_its_outcome_first_and_fits_a_screen():
    records = [
        record(f"c{n % 5}/v{n}", platform=core, scenario=scenario, flags=flags)
        for n in range(20)
        for core in CORES[:3]
        for scenario in ("cbc", "ctr")
        for flags in ("-O2", "-Os")
    ]
    lines = summarize([*records, failure("c0/bad", "build_failed", "error")]).splitlines()
    assert lines[0] == "241 cells: 240 ok, 1 build_failed."
    assert lines[1].startswith("build_failed: c0/bad with arm-none-eabi-gcc")
    assert len(lines) < 65 and max(map(len, lines)) <= 100

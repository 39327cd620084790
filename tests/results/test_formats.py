"""Each format is read back by something else, and has to give the text that went in."""

import csv
import html
import io
import re
import subprocess
from html.parser import HTMLParser

import openpyxl
import pytest
from markdown_it import MarkdownIt

from cipherbench.resources import bundled
from cipherbench.results.report.render import render_table
from cipherbench.results.report.spec import TableSpec, presets
from support.samples import command, failure, record, save

NAMES = ["=1+1", "a_b&c%d#e<f>g|h", "[x]*y*_z_`w`", "<script>$^~\\{}", "''a''{{b}}[[c]]", "@d--e"]
RECORDS = [record(name, cipher="x", description=name, platform="p|<&") for name in NAMES]
RECORDS.append(failure("x/bad", reason=NAMES[1], platform="p|<&"))


class Cells(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_names_stay_text_in_a_browser(format):
    text = render_table(TableSpec(rows=["variant", "description"]), RECORDS, format)
    page = Cells(MarkdownIt().enable("table").render(text) if format == "markdown" else text)
    assert all(page.texts.count(name) == 2 for name in NAMES)
    assert "p|<&" in page.texts and not page.tags & {"script", "em", "code", "a"}


def test_names_stay_text_in_mediawiki():
    cells = re.findall(r"^\| (?!align)(.*)", render_table(TableSpec(), RECORDS, "mediawiki"), re.M)
    assert set(NAMES) <= set(map(html.unescape, cells))
    assert not any(re.search(r"[|<>\[\]{}']", cell) for cell in cells)


def test_names_are_not_formulas_in_csv():
    rows = list(csv.DictReader(io.StringIO(render_table(TableSpec(), RECORDS, "csv"))))
    assert {row["variant"] for row in rows} >= {"'=1+1", "'@d--e", *NAMES[1:5]}
    assert (rows[0]["flags"], rows[0]["cycles_per_byte"], rows[0]["clock"]) == (
        "'-O3",
        "100",
        "model",
    )
    assert '\n"x","128","128","\'=1+1"' in render_table(TableSpec(), RECORDS[:1], "felics")


def test_names_are_not_formulas_in_a_workbook(tmp_path):
    out = tmp_path / "table.xlsx"
    assert command("table", save(tmp_path / "run.jsonl", RECORDS), "--out", out).status == 0
    cells = [cell for row in openpyxl.load_workbook(out).active.iter_rows() for cell in row]
    assert {*NAMES, 100, 1000, "failed"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" for cell in cells)


def test_json_and_the_terminal(tmp_path):
    path = save(tmp_path / "run.jsonl", [*RECORDS, record("\x1b[2Jevil\nname")])
    assert {each["variant"] for each in command("table", path, "--format", "json").objects} > set(
        NAMES
    )
    text = command("table", path).out
    assert all(name in text for name in NAMES) and "\x1b" not in text


def test_a_template_is_escaped_for_its_language(workspace):
    save(workspace.path / "run.jsonl", RECORDS[1:2])
    workspace.write(
        "mine.tex", "{% for r in data %}{{ r.variant }} & {{ r.rom_bytes }}\\\\{% endfor %}"
    )
    outcome = command("table", "run.jsonl", "--template", "mine.tex")
    assert outcome.out == r"a\_b\&c\%d\#e\textless{}f\textgreater{}g\textbar{}h & 1000\\"
    for broken, words in (("\n{% for %}", "line 2"), ("{{ rows }}", "'rows' is undefined")):
        workspace.write("mine.tex", broken)
        assert words in command("table", "run.jsonl", "--template", "mine.tex").err


def large_study():
    """More variants and platforms than any page holds."""
    ciphers = ["fantomas"] * 24 + ["aes-128", "anubis", "serpent-128", "misty1", "present-80"] * 2
    platforms = ["arduino-zero", "arduino-due", "teensy32", "cortex-m4", "vexriscv", "host"]
    records = [
        record(
            f"{cipher}/technique{n}_ssse3",
            99991 * (n + 1),
            scenario=scenario,
            platform=platform,
            flags=f"-O{n % 3}",
            checks={"constant-time": "unchecked"},
        )
        for n, cipher in enumerate(ciphers)
        for scenario in ("block", "ctr", "cbc-1k", "ctr-1k", "ctr-16k")
        for platform in platforms
    ]
    records += [
        record("fantomas/masked", 9000 * n, scenario="block", params={"shares": n})
        for n in range(2, 11)
    ]
    return [
        *records,
        record("x25519/ref", scenario="key-exchange", times={"shared_secret": 650000}),
        record(
            "mine/clean", scenario="kem", times={"keypair": 1_000_000, "encapsulate": 2_000_000}
        ),
    ]


def pdflatex(folder, body, options=""):
    preamble = f"\\documentclass[{options}]{{article}}\\usepackage{{booktabs,graphicx}}"
    document = f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "paper.tex").write_text(document)
    arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(
        arguments, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search(r"Overfull|too large|Missing character", done.stdout), done.stdout


@pytest.mark.parametrize("options", ["a4paper", "twocolumn"])
def test_every_preset_compiles_and_fits(tmp_path, options):
    path = save(tmp_path / "run.jsonl", large_study())
    requests = [["table", "--preset", name] for name in presets(TableSpec)]
    requests += [
        ["fom", "-s", "ctr", "--with-published"],
        ["compare", "--published", "-p", "teensy32"],
    ]
    outcomes = [command(*request, path, "--format", "latex") for request in requests]
    assert [each.status for each in outcomes] == [0] * len(requests)
    pdflatex(tmp_path, "\\clearpage\n".join(each.out for each in outcomes), options)


def test_names_stay_text_in_latex(tmp_path):
    records = [*RECORDS, record("Käsper/速", platform="p|<&")]
    pdflatex(tmp_path, render_table(TableSpec(title="50% & more"), records, "latex"))
    read = ["pdftotext", "-layout", "paper.pdf", "-"]
    text = subprocess.run(read, cwd=tmp_path, capture_output=True, text=True, timeout=60).stdout
    for words in (
        "50% & more",
        "=1+1",
        "b&c%d#e<f>g|h",
        "[x]*y*",
        "<script>$",
        "@d--e",
        "[U+901F]",
    ):
        assert words in text


def test_the_bibliography_compiles(tmp_path):
    (tmp_path / "sources.bib").write_bytes((bundled("published") / "sources.bib").read_bytes())
    body = "\\def\\url#1{}\\nocite{*}\\sloppy\\bibliographystyle{plain}\\bibliography{sources} x"
    pdflatex(tmp_path, body)
    done = subprocess.run(
        ["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout
    pdflatex(tmp_path, body)

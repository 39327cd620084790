"""CSV files as people and spreadsheets save them: the same result, or a message."""

import csv
import io
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cipherbench
from cipherbench import CipherbenchError
from cipherbench.results.report.render import render_table
from cipherbench.results.report.spec import TableSpec
from support.samples import command, record, save

HEADER = "source,cipher,variant,platform,scenario,phase,time,unit,rom_bytes"
ROWS = [
    HEADER.split(","),
    [
        "müller24",
        "alpha",
        "fast, big",
        "cortex-m3",
        "ctr-1k",
        "encrypt",
        1132.75,
        "cycles/byte",
        12120,
    ],
    ["müller24", "alpha", "small", "cortex-m3", "ctr", "encrypt", 1607860, "cycles", 870],
]


def saved(rows, delimiter=",", decimal=".", thousands="", end="\n", encoding="utf-8", top=""):
    def spell(value):
        if isinstance(value, str):
            return value
        return f"{value:,}".translate({ord(","): thousands, ord("."): decimal})

    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator=end).writerows(map(spell, r) for r in rows)
    return (top + file.getvalue()).encode(encoding)


def loaded(tmp_path, content, name="figures.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return cipherbench.load(path).drop(columns="file")


WAYS = {
    "semicolons": {"delimiter": ";"},
    "tabs": {"delimiter": "\t", "encoding": "utf-16"},
    "german": {"delimiter": ";", "decimal": ",", "thousands": ".", "encoding": "cp1252"},
    "french": {"delimiter": ";", "decimal": ",", "thousands": "\N{NARROW NO-BREAK SPACE}"},
    "swiss": {"delimiter": ";", "thousands": "'"},
    "decimal commas in quotes": {"decimal": ","},
    "thousands": {"thousands": ","},
    "excel": {"end": "\r\n", "encoding": "utf-8-sig"},
    "old mac": {"end": "\r"},
    "titles": {"top": "Results, as of May; draft\n,,\n\n"},
    "sep line": {"delimiter": ";", "top": "sep=;\n"},
}


def test_a_clean_file(tmp_path):
    frame = loaded(tmp_path, saved(ROWS))
    assert list(frame["encrypt.cycles_per_byte"]) == [1132.75, 1607860 / 16]
    assert list(frame["encrypt.rom_bytes"]) == [12120, 870]


@pytest.mark.parametrize("way", WAYS)
def test_published_figures_however_saved(tmp_path, way):
    assert loaded(tmp_path, saved(ROWS, **WAYS[way]), "Copy of x.TXT").equals(
        loaded(tmp_path, saved(ROWS))
    )


def test_headings_in_any_case_and_order_with_blank_rows(tmp_path):
    header = [name.replace("_", " ").title() for name in ROWS[0]]
    shouting = [*ROWS[1][:3], *(name.upper() for name in ROWS[1][3:6]), *ROWS[1][6:]]
    rows = [["", *row[::-1]] for row in (header, [], shouting, [""] * 9, header, ROWS[2])]
    assert loaded(tmp_path, saved(rows)).equals(loaded(tmp_path, saved(ROWS)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("s;a;v;p;ctr;encrypt;1.234;cycles/byte;870", "Write 1234 or 1.2340"),
        ('s,a,v,p,ctr,encrypt,"1,234",cycles/byte,870', "decimal mark or a thousands"),
        ("s,a,v,p,ctr,encrypt,12,cycles,426.000", "decimal mark or a thousands"),
        ("s,a,v,p,ctr,encrypt,12,cycles,1,272", "without a heading"),
        ("s,a,v,p,ctr,encrypt,12,cycles,2,", "10 cells, and the header has 9"),
        ("#REF!,a,v,p,ctr,encrypt,12,cycles,8", "a spreadsheet's error"),
        ("s,a,v,p,ctr,encrypt,1.5,cycles,1.272", "Write 1272"),
        ("s,a,v,p,ctr,encrypt,15,cycles,1.5", "not a whole number"),
        ("s,a,v,p,ctr,encrypt,1.23E+07,cycles,8", "not a plain number"),
        ("s,a,v,p,ctr,encrypt,228.96\N{SUPERSCRIPT ONE},cycles,8", "not a plain number"),
        ("s,a,v,p,ctr,encrypt,-5,cycles,8", "not a plain number"),
        ("s,a,v,p,ctr,encrypt,12,kcycles,8", "the unit is 'kcycles'"),
        ("s,a,v,p,ctr,,12,cycles/byte,8", "need a phase"),
        (",a,v,p,ctr,encrypt,12,cycles,8", "the source is empty"),
        ("s,a,v,p,ctr,encrypt,,,", "no time"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, words):
    header = HEADER.replace(",", ";") if ";" in text else HEADER
    with pytest.raises(CipherbenchError, match=f"figures.csv, line 2: .*{words}"):
        loaded(tmp_path, f"{header}\n{text}\n")


def test_other_spellings_of_the_same_values(tmp_path):
    first = [*ROWS[1][:6], "1.13275E+03", "cycles per byte", "\N{FULLWIDTH DIGIT ONE}2120.0"]
    second = ["MU\N{COMBINING DIAERESIS}LLER24", "Alpha", "small", "cortex-m3.", *ROWS[2][4:]]
    assert loaded(tmp_path, saved([ROWS[0], first, second])).equals(loaded(tmp_path, saved(ROWS)))


def test_a_mistyped_column_and_a_repeated_row(tmp_path):
    with pytest.raises(CipherbenchError, match="Did you mean rom_bytes"):
        loaded(tmp_path, saved(ROWS).replace(b"rom_bytes", b"rom"))
    with pytest.raises(CipherbenchError, match=r"line 4: .* same work as line 3"):
        loaded(tmp_path, saved([*ROWS, ROWS[2]]))


def felics_text(scenario):
    records = [record(f"{name}/ref", 12345, 5042, 400, scenario=scenario) for name in "ab"]
    return render_table(TableSpec(), records, "felics")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("scenario", "number"), [("cbc", 1), ("ctr", 2)])
def test_felics_tables_however_saved(tmp_path, way, scenario, number):
    text = felics_text(scenario)
    clean = loaded(tmp_path, text, f"ARM_scenario{number}.csv")
    assert (clean["rom_bytes"][0], clean["ram_bytes"][0], clean["encrypt.cycles"][0]) == (
        5042,
        400,
        12345,
    )
    rows = [
        [int(cell) if cell.isdigit() else cell.removeprefix("=").strip('"') for cell in row]
        for row in csv.reader(text.splitlines())
    ]
    assert loaded(tmp_path, saved(rows, **WAYS[way]), f"my arm Scenario {number} (1).CSV").equals(
        clean
    )


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("results.csv", None, "architecture"),
        ("alarm_scenario1.csv", None, "architecture"),
        ("ARM_vs_AVR_scenario1.csv", None, "architecture"),
        ("ARM.csv", None, "scenario 0 or 1"),
        ("ARM_scenario2.csv", None, "the name says scenario 2"),
        ("ARM_scenario1.csv", ('="-O3"', "#NAME?"), "took them for a formula"),
        ("ARM_scenario1.csv", (',"Common (bytes)"', ""), "column"),
        ("ARM_scenario1.csv", ('"12345"', '""'), "is empty"),
    ],
)
def test_an_ambiguous_felics_table_names_the_cause(tmp_path, name, change, words):
    with pytest.raises(CipherbenchError, match=words):
        loaded(tmp_path, felics_text("cbc").replace(*change or ("", "")), name)


def test_felics_format_writes_a_file_for_each_table(tmp_path):
    records = [record(scenario=s, platform=p) for s in ("cbc", "ctr") for p in ("atmega128", "x")]
    path = save(tmp_path / "run.jsonl", records)
    assert "--out" in command("table", path, "--format", "felics").err
    assert command("table", path, "--format", "felics", "--out", tmp_path / "out").status == 0
    names = {f"{name}_scenario{number}.csv" for name in ("AVR", "x") for number in (1, 2)}
    assert {file.name for file in (tmp_path / "out").iterdir()} == names


def test_a_dash_in_a_felics_table_is_a_missing_figure_and_no_zero(tmp_path):
    text = felics_text("cbc").replace('"24690"', '"-"', 1)
    frame = loaded(tmp_path, text, "ARM_scenario1.csv")
    assert list(frame["encrypt.cycles"]) == [12345, 12345]
    assert list(frame["cycles"].isna()) == [True, False]
    ranked = command("fom", tmp_path / "ARM_scenario1.csv", "--format", "json")
    assert [(row["cipher"], row["rank"]) for row in ranked.objects] == [("b", 1), ("a", None)]
    assert "line 4: not ranked" in ranked.err


@pytest.mark.parametrize("out", ["folder", "mine.csv", "AVR_scenario2.csv"])
@pytest.mark.parametrize("platform", ["cortex-m3", "my-arm-board", "arduino-due"])
def test_a_felics_table_of_ours_reads_back_under_its_name(tmp_path, platform, out):
    records = [
        record(cycles=n, scenario="cbc", platform=platform, compiler=f"cc {n}") for n in (10, 20)
    ]
    path = save(tmp_path / "run.jsonl", records)
    assert command("table", path, "--format", "felics", "--out", tmp_path / out).status == 0
    figures = ["platform", "scenario", "cycles", "rom_bytes", "ram_bytes"]
    back = cipherbench.load(tmp_path / out)
    assert back[figures].equals(cipherbench.load(path)[figures])
    assert "felics" not in set(back["source"])  # which would cite FELICS for our figures


def test_rows_for_other_lengths_or_key_sizes_are_other_cells(tmp_path):
    header = "source,cipher,key_bits,platform,scenario,phase,time,unit,message_bytes\n"
    rows = [(96, "encrypt", 64), (128, "decrypt", 64), (128, "decrypt", 256)]
    text = "".join(f"s,speck,{k},p,cbc,{phase},512,cycles,{n}\n" for k, phase, n in rows)
    frame = loaded(tmp_path, header + text)
    assert list(frame["decrypt.cycles_per_byte"].fillna(0)) == [0, 8, 2]


@settings(max_examples=max(100, settings.default.max_examples))
@given(
    st.booleans(), st.integers(0, 999), st.integers(0, 6), st.text(',;"\n.0179-=# e\t', max_size=5)
)
def test_a_damaged_file_loads_or_is_refused(tmp_path_factory, felics, where, length, text):
    clean = FELICS if felics else saved(ROWS).decode()
    start = where * len(clean) // 1000
    folder = tmp_path_factory.getbasetemp()
    with warnings.catch_warnings(action="ignore"):
        try:
            frame = loaded(folder, clean[:start] + text + clean[start + length :], "ARM.csv")
        except CipherbenchError as error:
            assert "ARM.csv" in str(error)
        else:
            assert len(frame) <= 2 and not (frame["rom_bytes"] < 0).any()


FELICS = felics_text("ctr")


def test_felics_csv_names_the_language_of_our_records(cli):
    variants = ("aes-128/ttable", "aes-128/ttable_armv7m")
    cli("run", *variants, "-p", "cortex-m3", "-s", "cbc", "--out", "run.jsonl")
    rows = cli("table", "run.jsonl", "--format", "felics").stdout.splitlines()[3:5]
    assert [row.split(",")[4] for row in rows] == ['"C"', '"C+ASM"']
